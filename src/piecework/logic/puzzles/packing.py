"""Packing polyominoes, rectangles among them, into any board."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from piecework.core.errors import InputError
from piecework.core.limits import MAX_LOGIC_CELLS, MAX_LOGIC_TILES
from piecework.logic.puzzles.cells import Cell, Cells, Move, Placement, Solution, allowed_moves, shape_of, size_of


@dataclass(frozen=True, slots=True)
class Piece:
    name: str
    cells: Cells
    copies: int = 1


@dataclass(frozen=True, kw_only=True)
class Packing:
    """Every piece must be used. Pieces of one shape are interchangeable, whatever their names."""

    kind: ClassVar[str] = "polyomino"

    board: Cells
    pieces: tuple[Piece, ...]
    optional: Cells = ()  # The cells of the board that may stay empty.
    turning: bool = True
    flips: bool = True

    def __post_init__(self) -> None:
        shapes = [self.board, *(piece.cells for piece in self.pieces)]
        if not self.pieces or not all(shapes) or min(piece.copies for piece in self.pieces) < 1:
            raise InputError("The board or a piece is empty, or there is no piece. Give each at least one cell.")
        if any(len(set(cells)) < len(cells) or min(map(min, cells)) < 0 for cells in shapes) or not set(
            self.optional
        ) <= set(self.board):
            raise InputError("A cell is repeated, negative or off the board. Give each once, by row and column from 0.")
        extents = [rows * cols for rows, cols in map(size_of, shapes)]
        if max(*extents, self.area) > MAX_LOGIC_CELLS or sum(piece.copies for piece in self.pieces) > MAX_LOGIC_TILES:
            raise InputError(
                f"It is over the limit of {MAX_LOGIC_CELLS} cells or {MAX_LOGIC_TILES} pieces. Make it smaller."
            )

    @property
    def area(self) -> int:
        return sum(len(piece.cells) * piece.copies for piece in self.pieces)

    @cached_property
    def moves(self) -> list[Move]:
        return allowed_moves(self.turning, self.flips)

    @cached_property
    def poses(self) -> list[tuple[Cells, ...]]:
        """The different ways in which each piece may lie. Equal pieces have equal lists."""
        return [tuple(sorted({move.of_shape(piece.cells) for move in self.moves})) for piece in self.pieces]

    @cached_property
    def types(self) -> Counter[tuple[Cells, ...]]:
        """How many pieces there are of each shape."""
        types: Counter[tuple[Cells, ...]] = Counter()
        for piece, poses in zip(self.pieces, self.poses, strict=True):
            types[poses] += piece.copies
        return types

    def rules(self) -> list[str]:
        gaps = "gaps allowed" if len(self.optional) == len(self.board) else f"{len(self.optional)} cells may stay empty"
        return [
            "pieces turn" if self.turning else "pieces do not turn",
            "flips allowed" if self.flips else "no flips",
            gaps if self.optional else "no gaps",
        ]

    def obstacle(self) -> str | None:
        """Return a reason, that takes no search, why there is no solution."""
        if not len(self.board) - len(self.optional) <= self.area <= len(self.board):
            return f"The areas differ: the pieces have {self.area} cells, and the board has {len(self.board)}."
        rows, cols = size_of(shape_of(self.board))
        for piece, poses in zip(self.pieces, self.poses, strict=True):
            if not any(height <= rows and width <= cols for height, width in map(size_of, poses)):
                return f"Piece {piece.name} is too long for the board."
        # The bits of `reachable` are the sums of the excesses of those pieces that lie with theirs on black.
        reachable = 1
        excesses = [_excess(piece.cells) for piece in self.pieces for _ in range(piece.copies)]
        for excess in excesses:
            reachable |= reachable << excess
        if self.area == len(self.board) and not reachable >> (sum(excesses) + _excess(self.board)) // 2 & 1:
            return (
                f"Coloured as a checkerboard, the board has {_excess(self.board)} more cells of one colour than of the "
                "other, and no way of laying the pieces gives that."
            )
        return None

    def fault(self, solution: Solution) -> str | None:
        """Return what is wrong with a solution, if anything is."""
        if Counter(each.piece for each in solution) != {
            number: piece.copies for number, piece in enumerate(self.pieces)
        }:
            return "It does not use each piece as often as it should."
        for each in solution:
            if not each.cells or shape_of(each.cells) not in self.poses[each.piece]:
                return f"Piece {self.pieces[each.piece].name} has the wrong shape."
        covered = {cell for each in solution for cell in each.cells}
        if len(covered) != self.area:
            return "Two pieces overlap."
        return (
            None
            if set(self.board) - set(self.optional) <= covered <= set(self.board)
            else "It does not fill the board."
        )

    @cached_property
    def _type_by_pose(self) -> dict[Cells, int]:
        return {pose: number for number, poses in enumerate(self.types) for pose in poses}

    def laid(self, regions: Iterable[Iterable[Cell]]) -> Solution:
        """Return the solution whose pieces cover these regions, taking equal pieces in order."""
        stock: dict[int, list[int]] = defaultdict(list)
        for number, piece in reversed(list(enumerate(self.pieces))):
            stock[self._type_by_pose[self.poses[number][0]]] += [number] * piece.copies
        ordered = sorted(tuple(sorted(cells)) for cells in regions)
        return tuple(Placement(stock[self._type_by_pose[shape_of(cells)]].pop(), cells) for cells in ordered)

    def moved(self, cells: Iterable[Cell], move: Move) -> list[Cell]:
        """Move cells with the whole board, whose top and left stay where they are."""
        (top, left), size = self._frame
        return [(row + top, col + left) for row, col in move.of(((row - top, col - left) for row, col in cells), size)]

    @cached_property
    def _frame(self) -> tuple[Cell, Cell]:
        rows, cols = zip(*self.board, strict=True)
        return (min(rows), min(cols)), size_of(shape_of(self.board))

    def symmetries(self) -> list[Move]:
        return [
            move
            for move in self.moves
            if all(set(self.moved(cells, move)) == set(cells) for cells in (self.board, self.optional))
        ]

    def look(self, solution: Solution, move: Move) -> Hashable:
        """Return a value that is the same for solutions that look the same, after moving the whole board."""
        return frozenset(frozenset(self.moved(each.cells, move)) for each in solution)


def _excess(cells: Cells) -> int:
    return abs(sum(1 - 2 * ((row + col) % 2) for row, col in cells))
