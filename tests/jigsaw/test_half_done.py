"""Puzzles of which a part is built already."""

import json
import shutil

import cv2
import numpy as np
import pytest
from free_cuts import round_cut
from PIL import Image
from skimage import data

from piecework.cli.summary import summary
from piecework.core.plane import as_xy
from piecework.cut.styles.classic import classic_cut
from piecework.jigsaw import inspect, solve, solve_again
from piecework.jigsaw.guide.page import read_contents
from piecework.simulate.cuts import Cut
from piecework.simulate.demo import built_first
from piecework.simulate.shoot import Conditions, shoot_built
from piecework.simulate.truth import identify, score_destinations

ROWS, COLS = 7, 9
CUT = Cut.of(classic_cut(ROWS, COLS, 22 * complex(COLS, ROWS), np.random.default_rng(0)))
PICTURE = data.coffee()
CELL_ROWS, CELL_COLS = np.array(CUT.cells).T


def block(rows, cols):
    return np.isin(CELL_ROWS, rows) & np.isin(CELL_COLS, cols)


HOLE = block(range(2, 5), range(2, 6))


def photograph_built(path, is_built, seed=0, cut=CUT, **changes):
    conditions = Conditions(**{"px_per_mm": 3.6, "tilt_deg": 12} | changes)
    return shoot_built(PICTURE, cut, is_built, path, conditions, np.random.default_rng(seed))


def assert_all_placed(solution, truth, places_px):
    result = score_destinations(solution, truth, places_px)
    assert result.right == result.made == result.wanted


@pytest.fixture(scope="module")
def hole(photograph, tmp_path_factory):
    """A puzzle with a hole of twelve pieces: its folder, the solution, the loose pieces' truth, and their places."""
    folder = tmp_path_factory.mktemp("hole")
    table = photograph(cut=CUT, picture=PICTURE, is_loose=HOLE)
    places_px = photograph_built(table.folder / "built.jpg", ~HOLE)
    return folder, solve(table.folder, output=folder), table, places_px


def test_loose_pieces_are_sent_to_their_places_in_the_users_photo(hole):
    _, solution, table, places_px = hole
    assert_all_placed(solution, table.truth, places_px)
    assert (solution.status, solution.gaps) == ("solved", ())
    assert [(part.name, part.count, part.goes) for part in solution.parts] == [("A-1", 51, None)]
    for true, piece in identify(solution, table.truth).items():
        assert (piece.row, piece.col, piece.goes.source) == (true.row, true.col, "built.jpg")
        across = places_px[true.number + 1] - places_px[true.number - 1]
        assert abs((piece.goes.turn_deg - true.turn_deg - np.angle(across, deg=True) + 180) % 360 - 180) < 15


def test_the_guide_starts_from_what_is_built(hole):
    contents = read_contents(hole[0] / "guide.html")
    assert (len(contents.steps), len(contents.built)) == (12, 2)
    for number, step in enumerate(contents.steps):
        assert set() < set(step.neighbours) - {None} <= {"", *(earlier.name for earlier in contents.steps[:number])}


@pytest.mark.slow
def test_a_finished_puzzle_is_called_finished(tmp_path):
    photograph_built(tmp_path / "done.jpg", np.ones(ROWS * COLS, bool))
    solution = solve(tmp_path / "done.jpg", output=tmp_path / "out")
    assert (solution.status, solution.pieces, [part.count for part in solution.parts]) == ("solved", (), [63])
    assert summary(solution, tmp_path, False)[0].startswith("It is finished")
    assert (inspect(tmp_path / "done.jpg").parts, inspect(tmp_path / "done.jpg").advice) == (1, ())


@pytest.mark.slow
def test_gaps_that_no_piece_fills_are_named_by_row_and_column(photograph, tmp_path):
    lost, loose = block([1], [6]) | block([4], [2]), block([4], [3]) | block([2, 3], [5])
    table = photograph(cut=CUT, picture=PICTURE, is_loose=loose)
    places_px = photograph_built(table.folder / "built.jpg", ~lost & ~loose)
    solution = solve(table.folder, output=tmp_path)
    assert_all_placed(solution, table.truth, places_px)
    assert [(gap.row, gap.col) for gap in solution.gaps] == [(1, 6), (4, 2)]
    assert np.abs([complex(gap.x, gap.y) for gap in solution.gaps] - places_px[lost]).max() < 25
    assert any("row 2, column 7; row 5, column 3" in line for line in summary(solution, tmp_path, False))
    guide = read_contents(tmp_path / "guide.html")
    in_cells = np.array(sorted(guide.gaps_in_picture)) / guide.picture.side - 1  # The margin, and half a cell.
    assert np.abs(in_cells - [(2, 4), (6, 1)]).max() < 0.5


@pytest.mark.slow
def test_a_frame_with_a_break_and_an_island_from_another_photo(photograph):
    frame = ~block(range(1, ROWS - 1), range(1, COLS - 1)) & ~block([0], [3, 4])
    island = block([2, 3], [3, 4, 5])
    table = photograph(cut=CUT, picture=PICTURE, is_loose=~frame & ~island)
    places_px = photograph_built(table.folder / "built.jpg", frame)
    photograph_built(table.folder / "island.jpg", island, seed=1, px_per_mm=4.5, tilt_deg=3)
    solution = solve(table.folder)
    assert_all_placed(solution, table.truth, places_px)
    assert (solution.status, [part.count for part in solution.parts]) == ("solved", [26, 6])
    goes = solution.parts[1].goes
    assert abs(complex(goes.x, goes.y) - places_px[island].mean()) < 25


@pytest.mark.slow
def test_a_later_photo_takes_the_laid_pieces_out_of_the_guide(hole, tmp_path):
    folder, before, table, _ = hole
    folder = shutil.copytree(folder, tmp_path / "puzzle")
    laid = block([2], range(2, 6)) | block([3], [2])
    places_px = photograph_built(tmp_path / "later.jpg", ~HOLE | laid, seed=2)
    after = solve_again(folder, tmp_path / "later.jpg")
    names = {true.number: piece.name for true, piece in identify(before, table.truth).items()}
    (part,) = after.parts
    assert (part.source, part.count, set(part.laid)) == (
        "later.jpg",
        56,
        {names[number] for number in np.flatnonzero(laid)},
    )
    assert_all_placed(after, [true for true in table.truth if not laid[true.number]], places_px)
    assert {step.name for step in read_contents(folder / "guide.html").steps} == {
        names[number] for number in np.flatnonzero(HOLE & ~laid)
    }
    assert len(json.loads((folder / "puzzle.json").read_text())["laid"]) == 5
    shutil.rmtree(folder / "cache")
    assert solve_again(folder) == after
    assert solve_again(folder, drop=["C"]).pieces == before.pieces


@pytest.mark.slow
def test_a_large_part_may_come_as_overlapping_photos(hole, tmp_path):
    _, _, table, places_px = hole
    whole = Image.open(table.folder / "built.jpg")
    whole.crop((0, 0, 0.65 * whole.width, whole.height)).save(tmp_path / "left.jpg", quality=95)
    whole.crop((int(0.35 * whole.width), 0, whole.width, whole.height)).save(tmp_path / "right.jpg", quality=95)
    solution = solve([tmp_path, table.photos[1]])
    assert (solution.status, [part.count for part in solution.parts]) == ("solved", [51])
    for true, piece in identify(solution, table.truth).items():
        left_px = int(0.35 * whole.width) * (piece.goes.source == "right.jpg")
        assert abs(complex(piece.goes.x + left_px, piece.goes.y) - places_px[true.number]) < 25


@pytest.mark.slow
def test_a_half_done_puzzle_with_no_grid(photograph):
    cut = round_cut(6, np.random.default_rng(0))
    is_built = np.array([abs(outline.mean() - cut.size_mm / 2) > 42 for outline in cut.outlines_mm])
    table = photograph(cut=cut, picture=PICTURE, is_loose=~is_built)
    places_px = photograph_built(table.folder / "built.jpg", is_built, cut=cut, tilt_deg=5)
    assert_all_placed(solve(table.folder), table.truth, places_px)


def test_the_frame_is_built_first():
    assert built_first(CUT, 0.5)[~block(range(1, ROWS - 1), range(1, COLS - 1))].all()


@pytest.mark.slow
def test_a_puzzle_that_lacks_one_border_piece_is_not_taken_for_a_lid():
    outlines = Cut.of(classic_cut(9, 12, 70 * (12 + 9j), np.random.default_rng(0))).outlines_mm
    built = [outline + 60 + 60j for number, outline in enumerate(outlines) if number != 5]
    laid = [*built, outlines[5] - outlines[5].mean() + 1030 + 300j]
    photo = np.full((750, 1150, 3), (50, 130, 90), np.uint8)
    for outline in laid:
        cv2.fillPoly(photo, [np.int32(as_xy(outline) * 16)], (220, 170, 150), cv2.LINE_AA, 4)
    cv2.polylines(photo, [np.int32(as_xy(each) * 16) for each in laid], True, (90, 70, 60), 1, cv2.LINE_AA, 4)
    result = inspect(np.uint8(np.clip(photo + np.random.default_rng(0).normal(0, 3, photo.shape), 0, 255)))
    assert (result.pieces, result.parts) == (1, 1)
