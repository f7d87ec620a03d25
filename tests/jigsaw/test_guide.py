"""The saved guide, in a browser, at two sizes."""

import base64
import io
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from bad_files import SAMPLES
from helpers import names_by_cell
from page_actions import SCREENS, lay, on_screen, tap
from PIL import Image
from playwright.sync_api import expect

from piecework.assembly.solution import Gap
from piecework.cut.styles.classic import Style
from piecework.jigsaw import solve, solve_again
from piecework.jigsaw.guide.hints import Hints
from piecework.jigsaw.guide.page import guide_page, read_contents
from piecework.jigsaw.store.folder import read_solution

MARK, LESSER_MARK = (255, 45, 135), (11, 99, 197)
on_a_phone = pytest.mark.parametrize("screen", ["phone"], indirect=True)


@pytest.fixture(params=[pytest.param("desktop", marks=pytest.mark.slow), "phone"])
def screen(request, browser):
    """A page on which any error, or any request beyond the file itself, fails the test."""
    context = browser.new_context(**SCREENS[request.param], offline=True)
    page, troubles = context.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))
    yield page
    context.close()
    assert troubles == []


def open_guide(screen, folder):
    screen.goto((folder / "guide.html").as_uri())
    return {piece["placement"]["name"]: piece for piece in json.loads(screen.text_content("#contents"))["pieces"]}


def tap_piece(screen, canvas, piece):
    outline = piece["in_photo" if canvas == "#photo" else "in_picture"]
    screen.click(canvas, position=on_screen(screen, canvas, outline))


def settle(screen):
    screen.evaluate("new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)))")


def show_all(screen, pane):
    settle(screen)
    if screen.inner_text(f"#{pane}-zoom") == "Show all":
        screen.click(f"#{pane}-zoom")


def pixels_of(screen, canvas):
    settle(screen)
    url = screen.eval_on_selector(canvas, "(canvas) => canvas.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"), dtype=int)


def rewrite_guide(solved, folder, change):
    """Write a guide whose contents differ by the fields that `change` returns for them."""
    contents = read_contents(solved / "guide.html")
    (folder / "guide.html").write_text(guide_page(replace(contents, **change(contents))), "utf-8")


def middle_of_the_mark(screen, canvas):
    rows, cols = np.transpose(
        screen.eval_on_selector(
            canvas,
            """(canvas, mark) => {
              const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
              const isMarked = (at) => mark.every((level, channel) => data[4 * at + channel] === level);
              return [...Array(data.length / 4).keys()].filter(isMarked).map((at) => [at / width, at % width]);
            }""",
            MARK,
        )
    )
    return {"x": np.median(cols), "y": np.median(rows)}


def quarter_of(outline, sheet):
    x, y = np.reshape(outline, (-1, 2)).mean(axis=0)
    return f"{'top' if y < sheet['height'] / 2 else 'bottom'} {'left' if x < sheet['width'] / 2 else 'right'}"


def test_a_tap_in_either_picture_marks_the_piece_in_the_other(screen, solved):
    pieces = open_guide(screen, solved)
    tap(screen, "Look up")
    tap_piece(screen, "#picture", pieces["B7"])
    expect(screen.locator("#name")).to_have_text("B7")
    expect(screen.locator("#take")).to_have_text("It is in photo B.")
    lying = on_screen(screen, "#photo", pieces["B7"]["in_photo"])
    assert middle_of_the_mark(screen, "#photo") == pytest.approx(lying, abs=15)

    show_all(screen, "photo")
    tap_piece(screen, "#photo", pieces["B2"])
    placement = pieces["B2"]["placement"]
    expect(screen.locator("#cell")).to_have_text(f"row {placement['row'] + 1}, column {placement['col'] + 1}")
    placed = on_screen(screen, "#picture", pieces["B2"]["in_picture"])
    assert middle_of_the_mark(screen, "#picture") == pytest.approx(placed, abs=15)


@pytest.mark.slow
def test_the_steps_outlast_a_reload_and_come_to_an_end(screen, solved):
    pieces = open_guide(screen, solved)
    laid = lay(screen, 6)
    assert laid[0] == names_by_cell(read_solution(solved))[0, 0]
    screen.reload()
    expect(screen.locator("#laid-count")).to_have_text("6 of 24 laid")
    assert min(screen.locator(canvas).bounding_box()["height"] for canvas in ("#photo", "#picture")) > 160
    assert screen.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert screen.evaluate("document.body.scrollHeight <= innerHeight")

    tap(screen, "Undo")
    expect(screen.locator("#name")).to_have_text(laid.pop())
    screen.wait_for_timeout(400)
    laid.append(screen.inner_text("#name"))
    screen.get_by_role("button", name="Laid it").dblclick()
    expect(screen.locator("#laid-count")).to_have_text("6 of 24 laid")
    assert sorted(laid + lay(screen, 18)) == sorted(pieces)
    expect(screen.locator("#finished")).to_have_text("That was the last piece.")


@on_a_phone
@pytest.mark.slow
def test_the_end_names_and_rings_the_gaps_that_no_piece_fills(screen, solved, tmp_path):
    gap = Gap(source="table.jpg", x=0, y=0, row=6, col=2)
    rewrite_guide(solved, tmp_path, lambda _: {"gaps": (gap,), "gaps_in_picture": ((300, 200),)})
    lay(screen, len(open_guide(screen, tmp_path)))
    expect(screen.locator("#finished")).to_contain_text("One piece is missing: row 7, column 3.")
    ringed = on_screen(screen, "#picture", [300, 200])
    assert middle_of_the_mark(screen, "#picture") == pytest.approx(ringed, abs=3)


@on_a_phone
def test_a_close_view_has_a_map_that_spoils_no_hint_and_can_be_left_and_come_back_to(screen, solved):
    def map_from_close_up():
        """Return a part of the map that is far from the first piece."""
        screen.hover("#picture", position=on_screen(screen, "#picture", outline))
        before = screen.get_attribute("#picture", "data-framing")
        screen.mouse.wheel(0, -1000)
        expect(screen.locator("#picture")).not_to_have_attribute("data-framing", before)
        return pixels_of(screen, "#picture")[20:40, 45:62]

    pieces = open_guide(screen, solved)
    expect(screen.locator("#take")).to_have_text(re.compile(r"Take (number 1|the ringed piece) from photo .\."))
    outline = pieces[screen.inner_text("#name")]["in_picture"]
    show_all(screen, "picture")
    expect(screen.locator("#picture-zoom")).to_have_text("Zoom in")
    whole = json.loads(screen.get_attribute("#picture", "data-framing"))
    screen.wait_for_timeout(400)
    screen.click("#picture-zoom")
    expect(screen.locator("#picture-zoom")).to_have_text("Show all")
    assert json.loads(screen.get_attribute("#picture", "data-framing"))["scale"] > 1.9 * whole["scale"]
    assert middle_of_the_mark(screen, "#picture") == pytest.approx(on_screen(screen, "#picture", outline), abs=25)
    assert np.ptp(map_from_close_up(), axis=(0, 1)).max() > 60

    tap(screen, "Hints")
    tap(screen, "One piece")
    assert (map_from_close_up() == 255).all()


@on_a_phone
def test_the_last_gaps_of_a_large_puzzle_can_be_seen_and_tapped_and_need_no_sorting(screen, solved, tmp_path):
    def nearly_done(contents):
        last = next(piece for piece in contents.pieces if piece.name == "B7")
        sheet = replace(contents.picture, side=contents.picture.side / 10)  # As small as one of a thousand.
        speck = (np.reshape(last.in_picture, (-1, 2)) + 9 * np.reshape(last.in_picture, (-1, 2)).mean(axis=0)) / 10
        return {
            "picture": sheet,
            "pieces": [replace(last, in_picture=speck.astype(int).ravel().tolist(), touches=("",))],
            "steps": [step for step in contents.steps if step.name == "B7"],
            "built": [piece.in_picture for piece in contents.pieces if piece is not last],
        }

    rewrite_guide(solved, tmp_path, nearly_done)
    screen.goto((tmp_path / "guide.html").as_uri() + "#hints")
    expect(screen.locator("#photo-choice")).to_have_value("1")  # Photo A holds no loose piece.
    gap = on_screen(screen, "#picture", read_contents(tmp_path / "guide.html").pieces[0].in_picture)
    around = pixels_of(screen, "#picture")[int(gap["y"]) - 5 :, int(gap["x"]) - 5 :][:11, :11]
    assert np.abs(around - LESSER_MARK).sum(axis=2).min() < 90
    screen.click("#picture", position={"x": gap["x"] + 12, "y": gap["y"]})
    expect(screen.locator("#words")).to_have_text("The piece for the ringed gap is in photo B.")
    tap(screen, "Sort")
    expect(screen.locator("#words")).to_contain_text("Leave them where they lie")
    expect(screen.get_by_role("button", name="Moved them")).to_be_disabled()


def test_a_taken_piece_looks_like_no_real_one(screen, solved):
    pieces = open_guide(screen, solved)
    (taken,) = (pieces[name] for name in lay(screen, 1))
    screen.select_option("#photo-choice", str(taken["photo"]))
    show_all(screen, "photo")
    outline = np.reshape(taken["in_photo"], (-1, 2))
    beside_the_tick = on_screen(screen, "#photo", outline + np.ptp(outline, axis=0) * (0.15, 0.05))
    red, green, blue, _ = screen.eval_on_selector(
        "#photo", "(canvas, { x, y }) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]", beside_the_tick
    )
    assert max(red, blue) < green < 100


def test_no_fit_asks_which_neighbour_and_can_wait(screen, solved):
    pieces, laid = open_guide(screen, solved), set()
    while len(suspects := laid.intersection(pieces[name := screen.inner_text("#name")]["touches"])) < 2:
        laid.update(lay(screen, 1))
    for other in sorted(suspects):
        tap(screen, "No fit?")
        tap(screen, re.compile(rf"The one .*\({other}\)"))
        expect(screen.locator("#misfit-command")).to_contain_text(f"--not-fits {name}:{other}")
        tap(screen, "Close")
    tap(screen, "No fit?")
    tap(screen, "Leave it for later")
    assert lay(screen, 24 - len(laid))[-1] == name


def test_what_goes_here_is_told_in_stages(screen, solved):
    pieces = open_guide(screen, solved)
    photo = json.loads(screen.text_content("#contents"))["photos"][1]
    tap(screen, "Hints")
    tap_piece(screen, "#picture", pieces["B7"])
    expect(screen.locator("#words")).to_have_text("The piece for the ringed gap is in photo B.")
    tap(screen, "Tell me more")
    corner = quarter_of(pieces["B7"]["in_photo"], photo["sheet"])
    expect(screen.locator("#words")).to_have_text(f"It lies in the {corner} of photo B.")
    tap(screen, "Tell me more")
    expect(screen.locator("#name")).to_have_text("B7")
    tap(screen, "Laid it")
    expect(screen.locator("#laid-count")).to_have_text("1 of 24 laid")

    tap(screen, "One piece")
    for _ in range(2):
        expect(screen.locator("#name")).to_have_count(0)
        tap(screen, "Tell me more")
    assert screen.inner_text("#name") in pieces["B7"]["touches"]


def test_where_a_piece_goes_and_where_several_lie_are_told_in_stages(screen, solved):
    pieces, names = open_guide(screen, solved), names_by_cell(read_solution(solved))
    corner = pieces[names[3, 5]]
    tap(screen, "Hints")
    screen.select_option("#photo-choice", str(corner["photo"]))
    tap_piece(screen, "#photo", corner)
    expect(screen.locator("#words")).to_have_text("It goes in the bottom right quarter.")
    tap(screen, "Tell me more")
    expect(screen.locator("#words")).to_have_text("It goes in the bottom right of that quarter.")
    tap(screen, "Close")

    tap(screen, "Edge pieces")
    in_a = sum(name[0] == "A" for (row, col), name in names.items() if row in (0, 3) or col in (0, 5))
    expect(screen.locator("#words")).to_contain_text(f"16 edge pieces to find: {in_a} in photo A")
    tap(screen, "Next tray")
    expect(screen.locator("#words")).to_contain_text(f"{16 - in_a} in photo B")
    tap(screen, "Close")

    tap(screen, "An area")
    tap_piece(screen, "#picture", corner)
    expect(screen.locator("#words")).to_contain_text("8 pieces to find")


def test_sorted_pieces_are_offered_from_their_piles(screen, solved):
    open_guide(screen, solved)
    tap(screen, "Sort")
    moved = {"1": 0, "2": 0}
    while order := re.match(r"Move (?:these (\d+)|this piece) from photo . to pile (\d)", screen.inner_text("#words")):
        moved[order[2]] += int(order[1] or 1)
        tap(screen, "Moved them")
    assert moved == {"1": 16, "2": 8}
    tap(screen, "Steps")
    expect(screen.locator("#take")).to_have_text("It is in pile 1.")


@pytest.mark.parametrize("size", SCREENS)
def test_without_scripts_it_shows_the_labelled_pictures(browser, solved, size):
    with browser.new_context(**SCREENS[size], java_script_enabled=False) as context:
        preview = context.new_page()
        preview.goto((solved / "guide.html").as_uri())
        expect(preview.locator(".guide")).to_be_hidden()
        expect(preview.locator("svg image:visible")).to_have_count(3)
        expect(preview.locator("svg text", has_text="B7")).to_have_count(2)
        expect(preview.get_by_text("piecework serve --lan --in")).to_be_visible()


@on_a_phone
@pytest.mark.slow
def test_the_step_that_the_first_release_saved_in_a_browser_is_carried_over(screen, tmp_path):
    folder = shutil.copytree(SAMPLES / "puzzle", tmp_path / "puzzle", ignore=shutil.ignore_patterns("web"))
    old = json.loads(re.search(r'id="contents">(.*?)</script>', (folder / "guide.html").read_text("utf-8"))[1])
    solve_again(folder)
    open_guide(screen, folder)
    screen.evaluate("(key) => localStorage.setItem(key, 4)", f"piecework-{old['key']}")
    screen.reload()
    assert sorted(lay(screen, 2)) == sorted(step["name"] for step in old["steps"][4:])
    expect(screen.locator("#laid-count")).to_have_text("6 of 6 laid")


@on_a_phone
@pytest.mark.slow
def test_after_a_correction_on_the_computer_it_keeps_its_place_and_says_what_changed(screen, own_copy):
    open_guide(screen, own_copy)
    first, second = lay(screen, 2)
    solve_again(own_copy, not_fits=[(first, second)])
    screen.reload()
    expect(screen.get_by_role("dialog", name="What has changed")).to_contain_text(first)
    tap(screen, "Go on")
    tap(screen, "Look up")
    screen.fill("#search-name", first)
    screen.keyboard.press("Enter")
    expect(screen.locator("#take")).to_have_text("It is laid.")


@on_a_phone
@pytest.mark.slow
def test_a_doubtful_piece_offers_its_twin(screen, photograph, tmp_path):
    table = photograph(face_down=True, style=Style(half_turn_repeat=True))
    doubtful = next(piece for piece in solve(table.folder, output=tmp_path).pieces if piece.runners_up)
    open_guide(screen, tmp_path)
    tap(screen, "Look up")
    screen.fill("#search-name", doubtful.name.lower())
    screen.keyboard.press("Enter")
    expect(screen.locator("#doubt")).to_have_text("doubtful")
    tap(screen, "No fit?")
    tap(screen, re.compile("which might go here"))
    expect(screen.locator("#name")).to_have_text(doubtful.runners_up[0])


@on_a_phone
def test_a_files_name_stays_text_and_a_lone_piece_has_no_steps(screen, photograph, tmp_path):
    name = "<!--<script>$style<img src=x onerror=alert(1)>.jpg"
    shutil.copy(photograph(2, 2, pieces_per_photo=1).photos[0], tmp_path / name)
    solve(tmp_path / name, output=tmp_path / "out")
    open_guide(screen, tmp_path / "out")
    expect(screen.locator("#photo-choice")).to_have_text(f"Photo A: {name}")
    expect(screen.get_by_role("button", name="Steps")).to_be_disabled()
    expect(screen.locator("#words")).to_contain_text("there are no steps yet")
    (hint,) = Hints(read_contents(tmp_path / "out" / "guide.html"), []).one_piece().stages
    assert hint.startswith("No two pieces")
