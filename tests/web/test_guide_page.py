"""The guide as the page serves it: it never loses its place."""

import re
import shutil

import pytest
from bad_files import SAMPLES
from helpers import names_by_cell
from hypothesis import given
from hypothesis import strategies as st
from page_actions import lay, tap
from playwright.sync_api import expect

from piecework.core.stored import to_json_line
from piecework.jigsaw import solve_again
from piecework.jigsaw.guide.hints import Hints
from piecework.jigsaw.guide.marks import Mark, marked
from piecework.jigsaw.guide.page import read_contents
from piecework.jigsaw.guide.progress import read_marks, set_laid
from piecework.jigsaw.store.folder import read_solution

pytestmark = pytest.mark.slow
on_a_phone = pytest.mark.parametrize("screen", ["phone"], indirect=True)

# Does what it is told to a guide's state, and then lays all that is offered. A number is a solution to change to.
PLAY = """async (actions) => {
  const { GuideState } = await import("/guide-code/state.js");
  const { nextHandful, nextToSort } = await import("/guide-code/order.js");
  localStorage.clear();
  let contents = solutions[0];
  let state = new GuideState(contents, "played");
  const offers = actions.map((action) => {
    const { offered } = state;
    if (action === "lay" && offered) state.lay(offered);
    if (action === "put off" && offered) state.putOff(offered);
    if (action === "pick" && offered) state.pick(state.handful.at(-1));
    if (action === "sort") state.moveToPiles(nextToSort(state));
    if (action === "undo") state.undo();
    if (action === "reload") state = new GuideState(contents, "played");
    if (Number.isInteger(action)) state.load((contents = solutions[action]));
    return offered?.name;
  });
  const [marks, next, rest] = [state.progress.unshared, nextHandful(state)[0]?.name, []];
  while (state.offered && rest.length < 100) {
    rest.push(state.offered.name);
    state.lay(state.offered);
  }
  return { offers, marks, next, rest };
}"""


def laid_after(actions, offers, solutions):
    """Work out without the guide's code which pieces are on the table."""
    laid, undoable, contents = [], [], solutions[0]
    for action, offered in zip(actions, offers, strict=True):
        if action == "sort" or (offered and action in ("lay", "put off")):
            undoable.append(action)
            laid += [offered] * (action == "lay")
        elif action == "reload":
            undoable = []
        elif action == "undo" and undoable:
            del laid[len(laid) - (undoable.pop() == "lay") :]
        elif action == "undo":  # After a reload, it takes out the last piece that this solution knows.
            known = [name for name in laid if any(piece.name == name for piece in contents.pieces)]
            laid = [name for name in laid if name not in known[-1:]]
        elif isinstance(action, int):
            contents = solutions[action]
    return laid


@on_a_phone
def test_after_any_steps_corrections_undos_and_reloads_each_unlaid_piece_is_offered_once(screen, own_copy):
    names = names_by_cell(read_solution(own_copy))
    solutions = [read_contents(own_copy / "guide.html")]
    for change in ({"not_fits": [(names[0, 0], names[0, 1]), (names[1, 2], names[2, 2])]}, {"drop": ["A"]}):
        solve_again(own_copy, **change)
        solutions.append(read_contents(own_copy / "guide.html"))
    assert len({tuple(step.name for step in each.steps) for each in solutions}) == 3
    screen.evaluate("(text) => void (window.solutions = JSON.parse(text))", to_json_line(solutions))
    choices = [*["lay"] * 4, "put off", "pick", "sort", "undo", "undo", "reload", 0, 1, 2]

    @given(st.lists(st.sampled_from(choices), min_size=15, max_size=60), st.integers(0, 2))
    def play(actions, last):
        actions = [*actions, last, "undo", "lay"]
        played, contents = screen.evaluate(PLAY, actions), solutions[last]
        laid = laid_after(actions, played["offers"], solutions)
        assert len(set(laid)) == len(laid)
        assert sorted(played["rest"]) == sorted(step.name for step in contents.steps if step.name not in laid)
        hint = Hints(contents, [Mark(**mark) for mark in played["marks"]]).one_piece()
        assert hint.pieces == tuple(filter(None, [played["next"]]))  # The command gives the same hint.

    play()


def test_progress_outlasts_a_lost_connection_and_merges_with_another_devices(screen, moved_in):
    screen.may_fail_to_load = True
    screen.goto(moved_in.guide)
    expect(screen.locator("#laid-count")).to_have_text("0 of 24 laid")
    screen.route("**/progress", lambda route: route.abort())
    here = lay(screen, 3)
    expect(screen.get_by_text("No connection.")).to_be_in_viewport()
    screen.seen("offline")
    elsewhere = names_by_cell(read_solution(moved_in.folder))[3, 5]
    set_laid(moved_in.folder, {elsewhere: True})
    screen.reload()
    expect(screen.get_by_role("alert")).to_contain_text("does not answer")
    screen.unroute("**/progress")
    tap(screen, "Try again")
    expect(screen.locator("#laid-count")).to_have_text("4 of 24 laid")
    screen.wait_for_function("() => Object.values(localStorage).includes('[]')")
    assert set(marked(read_marks(moved_in.folder), "laid")) == {*here, elsewhere}


def test_a_correction_says_what_changed_and_can_be_undone_after_going_back(screen, moved_in):
    screen.goto(moved_in.page)
    tap(screen, "Open the guide", "link")
    laid = lay(screen, 3)
    misfit = screen.inner_text("#name")
    screen.seen("guide")
    tap(screen, "No fit?")
    screen.seen("misfit")
    tap(screen, re.compile("The one"))
    told = screen.get_by_role("dialog", name="What has changed")
    expect(told).to_contain_text(f"You said that {misfit} does not fit")
    expect(told).to_contain_text(re.compile(r"With (a new place|no place now): [AB]\d"))
    screen.seen("corrected")
    tap(screen, "Go on")
    screen.go_back()
    expect(screen.get_by_text("You said:")).to_contain_text(misfit)
    screen.go_forward()
    tap(screen, "More")
    tap(screen, re.compile("Undo “"))
    expect(told).to_contain_text(re.compile("You took back.*(With a new place|Newly placed)"))
    tap(screen, "Go on")
    expect(screen.locator("#laid-count")).to_have_text("3 of 24 laid")
    assert len(set(laid + lay(screen, 21))) == 24


@on_a_phone
def test_a_new_solution_keeps_the_close_view_of_the_piece(screen, moved_in):
    screen.goto(moved_in.guide)
    expect(screen.locator("#picture-zoom")).to_have_text("Show all")
    offered, names = screen.inner_text("#name"), names_by_cell(read_solution(moved_in.folder))
    solve_again(moved_in.folder, not_fits=[(names[3, 4], names[3, 5])])
    tap(screen, "Go on")
    expect(screen.locator("#name")).to_have_text(offered)
    screen.wait_for_timeout(400)
    assert screen.inner_text("#picture-zoom") == "Show all"


@on_a_phone
def test_a_folder_of_the_first_release_opens_at_its_step(screen, server):
    folder = shutil.copytree(SAMPLES / "puzzle", server.home / "puzzles" / "first")
    screen.goto(f"{server.address}guide?puzzle=first")
    expect(screen.locator("#laid-count")).to_have_text("2 of 6 laid")
    assert sorted(lay(screen, 4)) == sorted(step.name for step in read_contents(folder / "guide.html").steps[2:])
