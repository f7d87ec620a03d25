"""Classic puzzles, by name."""

import datetime
import re
from itertools import product

from piecework.core.errors import InputError
from piecework.logic.puzzles import Puzzle
from piecework.logic.puzzles.cells import Cells, box
from piecework.logic.puzzles.edges import EdgePuzzle, turned
from piecework.logic.puzzles.packing import Packing, Piece

NAMES = ("pentominoes", "macmahon", "calendar")

_PENTOMINOES = {
    "F": ".##/##./.#.",
    "I": "#####",
    "L": "####/#...",
    "N": "###./..##",
    "P": "###/##.",
    "T": "###/.#./.#.",
    "U": "#.#/###",
    "V": "#../#../###",
    "W": "#../##./.##",
    "X": ".#./###/.#.",
    "Y": "####/.#..",
    "Z": "##./.#./.##",
}
_PENTOMINO_AREA = 60
_LEAP_YEAR = 2000


def example(name: str) -> Puzzle:
    """Return "pentominoes" or "pentominoes:4x15", "macmahon", or "calendar" for today or "calendar:12-25"."""
    base, _, detail = name.strip().lower().partition(":")
    if base == "pentominoes":
        return _pentominoes(detail or "6x10")
    if base == "calendar":
        return _calendar(_date(detail) if detail else datetime.date.today())
    if name.strip().lower() != "macmahon":
        raise InputError(f"There is no example {name!r}. Choose from: {', '.join(NAMES)}.")
    tiles = sorted({min(turned(sides, turn) for turn in range(4)) for sides in product("012", repeat=4)})
    return EdgePuzzle(rows=4, cols=6, tiles=tuple(tiles), border="0")


def _pentominoes(size: str) -> Packing:
    match = re.fullmatch(r"([0-9]{1,2})x([0-9]{1,2})", size)
    if not match or (size != "8x8" and int(match[1]) * int(match[2]) != _PENTOMINO_AREA):
        raise InputError(
            f"The pentominoes do not fill {size!r}. Give 3x20, 4x15, 5x12, 6x10, or 8x8 for one with a hole."
        )
    hole = set(product((3, 4), repeat=2)) if size == "8x8" else set()
    board = tuple(cell for cell in box(int(match[1]), int(match[2])) if cell not in hole)
    return Packing(board=board, pieces=tuple(Piece(name, _cells(name)) for name in _PENTOMINOES))


def _calendar(date: datetime.date) -> Packing:
    """Two rows of months above five of days, of which one month and one day stay uncovered."""
    months = [divmod(number, 6) for number in range(12) if number != date.month - 1]
    days = [divmod(14 + number, 7) for number in range(31) if number != date.day - 1]
    return Packing(
        board=(*months, *days), pieces=(Piece("O", box(2, 3)), *(Piece(name, _cells(name)) for name in "LNPUVYZ"))
    )


def _date(text: str) -> datetime.date:
    try:
        year, month, day = [_LEAP_YEAR, *map(int, text.split("-"))][-3:]
        return datetime.date(year, month, day)
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} is not a date. Give the month and then the day, such as 12-25.") from None


def _cells(name: str) -> Cells:
    rows = _PENTOMINOES[name].split("/")
    return tuple((row, col) for row, marks in enumerate(rows) for col, mark in enumerate(marks) if mark == "#")
