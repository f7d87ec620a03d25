"""Hints that reveal in stages. The guide's scripts `order.js` and `hints.js` give the same ones in a browser."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.core.plane import bounds
from piecework.jigsaw.guide.contents import Contents, ShownPiece, middle_of, outline_of
from piecework.jigsaw.guide.marks import Mark, marked
from piecework.jigsaw.guide.steps import BUILT

_QUARTERS = (("top left", "top right"), ("bottom left", "bottom right"))
_NO_JOINS = "No two pieces of this puzzle are known to fit. Add more photos, and solve it again."
_REACH = 0.85  # From a point to the middle of the piece that it means, in sides.


@dataclass(frozen=True, slots=True, kw_only=True)
class Hint:
    stages: tuple[str, ...]  # Each says more than the one before.
    pieces: tuple[str, ...] = ()  # Those that the last stage reveals. Empty if there is no hint to give.


class Hints:
    """The questions that can be asked of a solved puzzle, given how far the user is."""

    def __init__(self, contents: Contents, marks: Sequence[Mark]) -> None:
        self._contents = contents
        self._pieces = {piece.name: piece for piece in contents.pieces}
        self._laid, self._piles, self._put_off = marked(marks, "laid"), marked(marks, "pile"), marked(marks, "put off")
        self._waiting = [self._pieces[step.name] for step in contents.steps if step.name not in self._laid]

    def one_piece(self) -> Hint:
        """Offer the piece that the guide's next step would."""
        if not self._contents.steps and self._contents.pieces:
            return Hint(stages=(_NO_JOINS,))
        if not self._waiting:
            return Hint(stages=("Every piece with a known place is laid.",))
        piece = self._next_piece()
        return self._of_one(piece, f"The piece for {self._place(piece)}")

    def at_cell(self, row: int, col: int) -> Hint:
        """Say what goes in a cell of the main board. Rows and columns count from 0."""
        if all(piece.placement.row is None for piece in self._contents.pieces):
            raise InputError("This puzzle has no rows and columns. Say how far across and down, such as 40%,25%.")
        board = self._main_board()
        if self._contents.grids:
            rows, cols = self._contents.grids[board[0].placement.board or 0]
            if row >= rows or col >= cols:
                raise InputError(f"This puzzle has {rows} rows and {cols} columns. Give the row first.")
        return self._of_a_gap([each for each in board if (each.placement.row, each.placement.col) == (row, col)])

    def at_share(self, across: float, down: float) -> Hint:
        """Say what goes at a point of the main board, given from 0 to 1 each way."""
        board = self._main_board()
        corner, size = self._bounds(board)
        point = corner + complex(across * size.real, down * size.imag)
        reach_px = _REACH * self._contents.picture.side
        near = [each for each in board if np.abs(outline_of(each.in_picture or []) - point).min() < reach_px]
        return self._of_a_gap(sorted(near, key=lambda each: abs(_goes(each) - point)))

    def edges(self) -> Hint:
        edges = [piece for piece in self._contents.pieces if piece.is_edge and piece.name not in self._laid]
        return self._of_several(edges, "edge pieces")

    def area(self, row: int, col: int) -> Hint:
        """Show the pieces of one ninth of the main board."""
        board = self._main_board()
        corner, size = self._bounds(board)
        inside = [each for each in board if _cell_of(_goes(each) - corner, size, 3) == (row, col)]
        return self._of_several([each for each in inside if each.name not in self._laid], "pieces of that area")

    def place_of(self, name: str) -> Hint:
        if name not in self._pieces:
            raise InputError(f"No piece is named {name}. The guide and the labels give the names.")
        piece = self._pieces[name]
        if piece.placement.board is None and piece.placement.on_box is None:
            return Hint(stages=(f"No place was found for {name}.",))
        board = [each for each in self._contents.pieces if each.placement.board == piece.placement.board]
        corner, size = self._bounds(board)
        row, col = _cell_of(_goes(piece) - corner, size, 4)
        whole = "the puzzle" if self._contents.board_count < 2 else f"group {(piece.placement.board or 0) + 1}"
        stages = (
            f"{name} goes in the {_QUARTERS[row // 2][col // 2]} quarter of {whole}.",
            f"It goes in the {_QUARTERS[row % 2][col % 2]} of that quarter.",
            f"It goes at {self._place(piece)}.{self._advice(piece)}",
        )
        return Hint(stages=stages, pieces=(name,))

    def _next_piece(self) -> ShownPiece:
        wanted = [piece for piece in self._waiting if piece.name not in self._put_off]
        if not wanted:
            return min(self._waiting, key=lambda piece: self._put_off[piece.name].at_ms)
        joining = [piece for piece in wanted if any(name == BUILT or name in self._laid for name in piece.touches)]
        last = max((each for each in self._laid.values() if each.name in self._pieces), key=_time, default=None)
        last_tray = last and self._tray(self._pieces[last.name])

        def rank(piece: ShownPiece) -> tuple[bool, bool, float]:
            pile = self._piles[piece.name].value if piece.name in self._piles else np.inf
            return bool(joining) and piece.doubtful, bool(joining) and self._tray(piece) != last_tray, pile

        return min(joining or wanted, key=rank)

    def _of_a_gap(self, nearest_first: Sequence[ShownPiece]) -> Hint:
        if not nearest_first:
            return Hint(stages=("No loose piece in the photos goes there.",))
        if nearest_first[0].name in self._laid:
            return Hint(stages=(f"{nearest_first[0].name} goes there, and it is laid already.",))
        return self._of_one(nearest_first[0], "The piece that goes there")

    def _of_one(self, piece: ShownPiece, subject: str) -> Hint:
        where = (
            "A pile has no corners to look in."
            if piece.name in self._piles
            else f"It lies in the {self._quarter(piece)} of that photo."
        )
        stages = f"{subject} is in {self._tray(piece)}.", where, f"It is {piece.name}.{self._advice(piece)}"
        return Hint(stages=stages, pieces=(piece.name,))

    def _of_several(self, pieces: Sequence[ShownPiece], noun: str) -> Hint:
        if not pieces:
            return Hint(stages=(f"No {noun} are left to lay.",))
        trays = Counter(map(self._tray, pieces))
        corners = Counter(
            self._tray(each) if each.name in self._piles else f"the {self._quarter(each)} of {self._tray(each)}"
            for each in pieces
        )
        stages = (
            "\n".join([f"The {noun} are in:", *(f"  {tray}: {count}" for tray, count in trays.items())]),
            "\n".join(["More exactly:", *(f"  {corner}: {count}" for corner, count in corners.items())]),
            f"They are {', '.join(piece.name for piece in pieces)}.",
        )
        return Hint(stages=stages, pieces=tuple(piece.name for piece in pieces))

    def _tray(self, piece: ShownPiece) -> str:
        if piece.name in self._piles:
            return f"pile {self._piles[piece.name].value}"
        photo = self._contents.photos[piece.photo]
        return f"photo {photo.letter} ({photo.source})"

    def _quarter(self, piece: ShownPiece) -> str:
        sheet = self._contents.photos[piece.photo].sheet
        row, col = _cell_of(middle_of(piece.in_photo), complex(sheet.width, sheet.height), 2)
        return _QUARTERS[row][col]

    def _place(self, piece: ShownPiece) -> str:
        placement = piece.placement
        group = f" of group {placement.board + 1}" if placement.board and self._contents.board_count > 1 else ""
        if placement.row is not None and placement.col is not None:
            return f"row {placement.row + 1}, column {placement.col + 1}{group}"
        corner, size = self._bounds([each for each in self._contents.pieces if each.placement.board == placement.board])
        offset = _goes(piece) - corner
        return f"{offset.real / size.real:.0%} across and {offset.imag / size.imag:.0%} down{group}"

    def _advice(self, piece: ShownPiece) -> str:
        joined = [name or "what is built" for name in piece.touches if name == BUILT or name in self._laid]
        sentences = [f" It joins {' and '.join(joined)}."] if joined else []
        if piece.name not in self._piles:
            sentences.append(f" {turn_words(piece)}")
        return "".join(sentences) + " This is doubtful, so check that it fits." * piece.doubtful

    def _main_board(self) -> list[ShownPiece]:
        """Return the loose pieces of the board that the guide starts with."""
        if not self._contents.steps:
            raise InputError(_NO_JOINS)
        number = self._pieces[self._contents.steps[0].name].placement.board
        return [each for each in self._contents.pieces if each.placement.board == number and each.in_picture]

    def _bounds(self, board: Sequence[ShownPiece]) -> tuple[complex, complex]:
        """Return the top left corner and the size of a board in the picture, with what is built of it."""
        built = self._contents.built if any(BUILT in each.touches for each in board) else []
        outlines: list[Points] = [outline_of(each) for each in (*built, *(each.in_picture for each in board)) if each]
        return bounds(np.concatenate(outlines))


def turn_words(piece: ShownPiece) -> str:
    """Say how to turn a piece, in eighths of a turn, which is as finely as a hand cares."""
    eighths = round(piece.placement.turn_deg / 45) % 8
    amounts = ("", "a little", "a quarter", "nearly half round,")
    if eighths in (0, 4):
        turn = "Turn it half round." if eighths else "It lies the right way up."
    else:
        turn = f"Turn it {amounts[min(eighths, 8 - eighths)]} {'clockwise' if eighths < 4 else 'anticlockwise'}."
    return f"It lies face down: turn it over from left to right. {turn}" if piece.is_face_down else turn


def _goes(piece: ShownPiece) -> complex:
    return middle_of(piece.in_picture or [0, 0])


def _cell_of(offset: complex, size: complex, count: int) -> tuple[int, int]:
    """Return the row and the column of a point, where a rectangle is cut into `count` of each."""
    row, col = np.clip([count * offset.imag / size.imag, count * offset.real / size.real], 0, count - 1).astype(int)
    return int(row), int(col)


def _time(mark: Mark) -> int:
    return mark.at_ms
