import numpy as np
import pytest
from skimage import data
from sudoku_pictures import CELL_PX, PUZZLE, SOLUTION, page, photographed

from piecework import InputError, sudoku
from piecework.sudoku.puzzle import values_of
from piecework.sudoku.settling import settle

RULES = sudoku.Puzzle("." * 81)
ENTRIES = {cell: digit for cell, digit in enumerate(SOLUTION) if PUZZLE.grid[cell] == "." and digit in "1247"}


@pytest.mark.parametrize("turns", range(4))
def test_a_bent_page_at_a_low_angle_any_way_up(turns):
    reading = sudoku.read(np.rot90(photographed(page()), turns))
    assert (reading.puzzle, reading.doubtful, reading.handwritten) == (PUZZLE, (), ())


@pytest.mark.parametrize("dark", [False, True])
def test_a_screenshot_with_pencil_marks_and_no_frame(dark):
    picture = page(dark=dark, frame=False, notes=[0, 1, 10, 40, 80])[CELL_PX:-CELL_PX, CELL_PX:-CELL_PX]
    assert sudoku.read(picture).puzzle == PUZZLE


@pytest.mark.parametrize(
    ("size", "kind"), [(4, "classic"), (6, "classic"), (16, "classic"), (9, "jigsaw"), (9, "diagonal")]
)
def test_other_sizes_and_kinds(size, kind):
    (puzzle,) = sudoku.make(size=size, kind=kind, grade="easy")
    assert sudoku.read(page(puzzle), diagonal=kind == "diagonal").puzzle == puzzle


def test_handwriting_is_told_apart_and_a_wrong_entry_is_read_as_written():
    assert SOLUTION[0] == "4"
    reading = sudoku.read(photographed(page(written=ENTRIES | {0: "7"})))
    assert (reading.handwritten, reading.mistakes, reading.puzzle.grid[0]) == (tuple(ENTRIES), (0,), "7")
    assert sudoku.solve(reading.without_mistakes).solution == SOLUTION


def test_the_answer_is_drawn_where_it_can_be_read_again():
    drawn = sudoku.read(np.rot90(photographed(page()))).draw(SOLUTION)
    assert sudoku.read(drawn).puzzle.grid == SOLUTION


def test_a_correction_overrules_the_reading():
    assert sudoku.read(page(), corrections={(1, 1): 4, (1, 3): 0}).puzzle.grid[:3] == "4.."
    with pytest.raises(InputError, match="r10c1"):
        sudoku.read(page(), corrections={(10, 1): 4})


def test_taught_examples_are_used():
    """In this strange typeface, 3 and 8 have changed places."""
    swap = str.maketrans("38", "83")
    (other,) = sudoku.make(grade="easy")
    assert sudoku.teach(page(), PUZZLE.grid.translate(swap)) == 32
    assert sudoku.read(page(other)).puzzle.grid == other.grid.translate(swap)


@pytest.mark.parametrize(
    "picture",
    [data.coffee(), data.checkerboard(), data.brick(), data.page(), np.zeros((1, 1), np.uint8), page(RULES)],
    ids=len,
)
def test_no_grid_is_invented(picture):
    with pytest.raises(InputError, match=r"no sudoku|hardly a digit"):
        sudoku.read(picture)


def chances(grid, **rivals):
    log_chances = np.where(values_of(grid)[:, None] == np.arange(10), 0.0, -20.0)
    for name, (digit, log_chance) in rivals.items():
        log_chances[int(name[1:]), digit] = log_chance
    return log_chances


def test_the_rules_settle_a_doubtful_cell_and_say_so():
    misread = PUZZLE.grid.replace("3", "8", 1)
    settled = settle(RULES, chances(misread, c2=(3, -1.0)), np.zeros(81, bool))
    assert (settled.puzzle, np.flatnonzero(settled.doubtful).tolist(), settled.mistakes.any()) == (PUZZLE, [2], False)


def test_a_clear_digit_is_never_changed():
    wrong = "7" + SOLUTION[1:]
    settled = settle(RULES, chances(wrong), values_of(PUZZLE.grid) == 0)
    assert (settled.puzzle.grid, np.flatnonzero(settled.mistakes).tolist()) == (wrong, [0])
