"""What is true of simulated photos, and how much of it a solution got."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.jigsaw import Placement, Solution

_Cell = tuple[int, int, int]  # Board, row and column.


@dataclass(frozen=True, slots=True, kw_only=True)
class TruePiece:
    source: str
    centre_px: complex
    side_px: float
    row: int
    col: int
    turn_deg: float  # Clockwise, from how it lies to how it sits in the picture.
    board: int = 0


@dataclass(frozen=True, slots=True)
class Score:
    """Counts of joins. A join is two pieces in neighbouring cells, so a board may lie any way up."""

    right: int
    wanted: int
    made: int


def identify(solution: Solution, truth: Sequence[TruePiece]) -> dict[TruePiece, Placement]:
    """Return the reported piece that lies where each true one does."""
    by_source: dict[str, list[Placement]] = {}
    for piece in solution.pieces:
        by_source.setdefault(piece.source, []).append(piece)
    found = {}
    for true in truth:
        nearby = by_source.get(true.source, [])
        distances_px = [abs(complex(piece.x, piece.y) - true.centre_px) for piece in nearby]
        if nearby and min(distances_px) < true.side_px / 2:
            found[true] = nearby[int(np.argmin(distances_px))]
    return found


def score(solution: Solution, truth: Sequence[TruePiece]) -> Score:
    wanted = _joins({(true.board, true.row, true.col): (true.board, true.row, true.col) for true in truth})
    made = _joins(
        {
            (piece.board, piece.row, piece.col): (true.board, true.row, true.col)
            for true, piece in identify(solution, truth).items()
            if piece.board is not None and piece.row is not None and piece.col is not None
        }
    )
    return Score(right=len(wanted & made), wanted=len(wanted), made=len(made))


def _joins(true_cell_at: dict[_Cell, _Cell]) -> set[frozenset[_Cell]]:
    return {
        frozenset((piece, true_cell_at[neighbour]))
        for (board, row, col), piece in true_cell_at.items()
        for neighbour in ((board, row + 1, col), (board, row, col + 1))
        if neighbour in true_cell_at
    }
