"""Cells, shapes made of them, and the ways in which they turn and flip."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""A row and a column, from zero."""

Cells: TypeAlias = tuple[Cell, ...]

STEPS: Cells = ((-1, 0), (0, 1), (1, 0), (0, -1))
"""North, east, south and west."""


@dataclass(frozen=True, slots=True)
class Placement:
    """One part of a solution."""

    piece: int  # The index of a tile, a piece, a number or an option.
    cells: Cells = ()  # What it covers. For a number, its triple is the row.
    turn: int = 0  # A tile's quarter turns, clockwise.


Solution: TypeAlias = tuple[Placement, ...]


@dataclass(frozen=True, slots=True)
class Move:
    """A flip from left to right, or none, and then quarter turns clockwise."""

    turn: int = 0
    flip: bool = False

    def of(self, cells: Iterable[Cell], size: Cell) -> list[Cell]:
        """Move a box of that many rows and columns onto itself, or onto its transpose, with cells in it."""
        rows, cols = size
        moved = [(row, cols - 1 - col if self.flip else col) for row, col in cells]
        for _ in range(self.turn % 4):
            moved, rows, cols = [(col, rows - 1 - row) for row, col in moved], cols, rows
        return moved

    def of_shape(self, cells: Cells) -> Cells:
        return shape_of(self.of(cells, (0, 0)))


def allowed_moves(turning: bool, flips: bool) -> list[Move]:
    return [Move(turn, flip) for flip in (False, True)[: 1 + flips] for turn in range(4 if turning else 1)]


def shape_of(cells: Iterable[Cell]) -> Cells:
    """Return cells in reading order, moved as far up and left as they go."""
    ordered = sorted(cells)
    top, left = ordered[0][0], min(col for _, col in ordered)
    return shifted(ordered, (-top, -left))


def shifted(cells: Iterable[Cell], by: Cell) -> Cells:
    return tuple((row + by[0], col + by[1]) for row, col in cells)


def box(rows: int, cols: int) -> Cells:
    return tuple((row, col) for row in range(rows) for col in range(cols))


def size_of(cells: Iterable[Cell]) -> Cell:
    rows, cols = zip(*cells, strict=True)
    return max(rows) + 1, max(cols) + 1


def is_connected(cells: Iterable[Cell]) -> bool:
    unreached = set(cells)
    pending = [unreached.pop()]
    while pending:
        beside = unreached.intersection(shifted(STEPS, pending.pop()))
        unreached -= beside
        pending += beside
    return not unreached
