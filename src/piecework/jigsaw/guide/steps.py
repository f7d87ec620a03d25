"""The order in which a person lays the pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

from piecework.assembly.boards import SURE, Board
from piecework.assembly.layout import STEPS
from piecework.assembly.solution import Placement

_Cell = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    on_frame: bool
    neighbours: tuple[str | None, ...]  # Those laid already: above, right, below and left.


def order_steps(placements: Sequence[Placement], boards: Sequence[Board]) -> list[Step]:
    """Return board after board, and then the lone pieces that the box picture places."""
    steps = []
    for number, board in enumerate(boards):
        cells = {(each.row or 0, each.col or 0): each for each in placements if each.board == number}
        steps += _board_steps(cells, board)
    return steps + [Step(each.name, False, (None,) * 4) for each in placements if each.board is None and each.on_box]


def _board_steps(cells: dict[_Cell, Placement], board: Board) -> list[Step]:
    """Go clockwise round the frame, and then along the rows. Each piece joins one that is laid."""

    def urgency(cell: _Cell) -> tuple[int, float]:
        if board.framed and (place := _place_round_rim(cell, board)) is not None:
            return 0, place
        # A doubtful piece is easier to judge once its neighbours are in.
        return 1 if cells[cell].confidence >= SURE else 2, cell[0] * board.cols + cell[1]

    laid: dict[_Cell, str] = {}
    steps, within_reach = [], {min(cells, key=urgency)}
    while len(laid) < len(cells):
        cell = min(within_reach or cells.keys() - laid.keys(), key=urgency)
        around = [(cell[0] + down, cell[1] + right) for down, right in STEPS.tolist()]
        steps.append(Step(cells[cell].name, urgency(cell)[0] == 0, tuple(map(laid.get, around))))
        laid[cell] = cells[cell].name
        within_reach = {each for each in (*within_reach, *around) if each in cells and each not in laid}
    return steps


def _place_round_rim(cell: _Cell, board: Board) -> int | None:
    row, col = cell
    if row == 0 or col == board.cols - 1:
        return row + col
    if row == board.rows - 1 or col == 0:
        return 2 * (board.rows + board.cols - 2) - row - col
    return None
