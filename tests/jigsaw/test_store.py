"""A puzzle's folder loses nothing: to a kill, a full disk, a second solve or a damaged copy."""

import errno
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import contents, names_by_cell
from PIL import Image

from piecework import OutputError
from piecework.jigsaw import solve, solve_again
from piecework.jigsaw.store.folder import read_record, read_solution
from piecework.jigsaw.store.transaction import COMMITTED, DRAFT, WAITING, Transaction, locked, transaction


@pytest.fixture(scope="module")
def half(table, tmp_path_factory):
    """A folder that has only the first of the two photos. Tests must not change it."""
    folder = tmp_path_factory.mktemp("half")
    solve(table.photos[0], output=folder)
    return folder


def states_on_the_way(folder, change, copies, monkeypatch):
    """Return a copy of the folder from just after each step on the disk, which is what a kill there would leave."""
    states, one_at_a_time = [], threading.Lock()

    def watch(owner, name):
        step = getattr(owner, name)

        def watched(*given, **named):
            with one_at_a_time:
                result = step(*given, **named)
                states.append(shutil.copytree(folder, copies / str(len(states))))
                return result

        patches.setattr(owner, name, watched)

    with monkeypatch.context() as patches:
        for owner, name in ((Transaction, "create"), (Path, "rename"), (Path, "replace")):
            watch(owner, name)
        change()
    return states


def test_a_kill_at_any_step_leaves_the_old_answer_or_the_new(half, table, tmp_path, monkeypatch):
    folder = shutil.copytree(half, tmp_path / "puzzle")
    states = states_on_the_way(folder, lambda: solve_again(folder, table.photos[1], drop="A"), tmp_path, monkeypatch)
    were_committed = [(state / COMMITTED).exists() for state in states]
    assert min(were_committed.count(True), were_committed.count(False)) > 5
    for state, was_committed in zip(states, were_committed, strict=True):
        assert all((state / photo.file).exists() for photo in read_record(state).photos)
        with locked(state):
            assert contents(state) == contents(folder if was_committed else half)


def test_a_first_solve_that_was_killed_can_be_run_again(table, solved, tmp_path, monkeypatch):
    folder = tmp_path / "puzzle"
    states = states_on_the_way(folder, lambda: solve(table.folder, output=folder), tmp_path, monkeypatch)
    for state in (states[1], states[-4]):
        (state / f".{'0' * 32}.part").write_text("left by the first release")
        assert solve(table.folder, output=state) == read_solution(solved)


@pytest.mark.slow
def test_a_process_that_is_killed_frees_the_folder_and_loses_nothing(half, table, solved, tmp_path):
    folder = shutil.copytree(half, tmp_path / "puzzle")
    program = """
import os, sys
from piecework.jigsaw import solve_again
steps = iter(range(int(sys.argv[3]), -1, -1))
def die(event, given):
    if event in ("open", "os.rename") and ".piecework-" in str(given[0]) and not next(steps, 0):
        os._exit(9)
sys.addaudithook(die)
solve_again(sys.argv[1], sys.argv[2])
"""
    for step in sorted(np.random.default_rng(0).choice(20, 3, replace=False)):
        assert subprocess.run([sys.executable, "-c", program, folder, table.photos[1], str(step)]).returncode == 9
    assert names_by_cell(solve_again(folder, table.photos[1])) == names_by_cell(read_solution(solved))


@pytest.mark.parametrize("room", [0, 4, 9])
@pytest.mark.slow
def test_a_full_disk_changes_nothing(half, table, tmp_path, monkeypatch, room):
    folder, files, create = shutil.copytree(half, tmp_path / "puzzle"), iter(range(room)), Transaction.create

    def create_until_full(change, name):
        if next(files, None) is not None:
            return create(change, name)
        with create(change, name) as file:
            file.write(b"half of it")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patches:
        patches.setattr(Transaction, "create", create_until_full)
        with pytest.raises(OutputError, match=r"[Nn]o space"):
            solve_again(folder, table.photos[1])
    assert contents(folder) == contents(half)
    assert not (folder / DRAFT).exists()
    if not room:
        assert solve_again(folder, table.photos[1]).status == "solved"


def test_a_second_solve_waits_and_adds_to_the_first(half, table, tmp_path):
    folder, is_waiting = shutil.copytree(half, tmp_path / "puzzle"), threading.Event()
    tell = {"progress": lambda stage, *_: stage == WAITING and is_waiting.set()}
    second = threading.Thread(target=solve_again, args=(folder, table.photos[1]), kwargs=tell)
    with locked(folder):
        second.start()
        assert is_waiting.wait(60)
        solve_again(folder, not_fits=[("A1", "A2")])
    second.join()
    record = read_record(folder)
    assert ([photo.in_use for photo in record.photos], len(record.corrections)) == ([True, True], 1)
    assert len(read_solution(folder).pieces) == 24


def test_a_change_that_fails_leaves_no_new_folder(tmp_path):
    folder = tmp_path / "new" / "puzzle"
    with pytest.raises(KeyError), locked(folder), transaction(folder):
        raise KeyError
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-999] + bytes(999))])
def test_a_damaged_copy_stays_in_use_and_is_repaired_by_its_original(own_copy, solved, table, harm):
    harm(own_copy / "photos/B-simulated_02.jpg")
    solution = solve_again(own_copy)
    assert (len(solution.pieces), solution.problems[0].kind) == (12, "bad file")
    assert "Give the original again" in solution.problems[0].message
    assert read_record(own_copy) == read_record(solved)
    solve_again(own_copy, table.photos[1], explain=True)
    assert contents(own_copy) == contents(solved)


def test_an_original_that_cannot_be_read_once_is_not_dropped(own_copy, table, tmp_path):
    (unreadable := tmp_path / table.photos[1].name).write_bytes(b"still being copied")
    assert len(solve([table.photos[0], unreadable], output=own_copy).pieces) == 12
    assert solve_again(own_copy).status == "solved"


def test_a_photo_given_as_an_array_keeps_its_letter(table, tmp_path):
    first = solve(np.asarray(Image.open(table.photos[0])), output=tmp_path)
    assert solve_again(tmp_path) == first


def test_removing_a_picture_spares_the_new_one_whose_name_differs_only_in_case(tmp_path):
    with locked(tmp_path), transaction(tmp_path) as change:
        change.write("A-table.jpg", b"new")
        if not (other_name := tmp_path / DRAFT / "A-TABLE.jpg").exists():
            other_name.hardlink_to(tmp_path / DRAFT / "A-table.jpg")  # One file, as on macOS and Windows.
        change.remove("A-TABLE.jpg")
    assert (tmp_path / "A-table.jpg").read_bytes() == b"new"
