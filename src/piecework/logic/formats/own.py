"""Our own text format: a keyword on each line, with drawings under `board` and `piece`. See docs/logic.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import cast

from piecework.core.errors import InputError, from_the_future
from piecework.core.limits import MAX_LOGIC_CELLS, MAX_LOGIC_TILES
from piecework.logic.formats.lines import Line, LineError, drawn_cells, is_drawing, whole_number
from piecework.logic.puzzles import Puzzle
from piecework.logic.puzzles.cells import Cell, Cells, Placement, box, shape_of, size_of
from piecework.logic.puzzles.edges import FLAT, EdgePuzzle, Matching, Sides
from piecework.logic.puzzles.lists import ExactCover, Partition
from piecework.logic.puzzles.packing import Packing, Piece

FORMAT = 1

_EDGE_KEYWORDS = ("board", "border", "turning", "mate", "tile")
_KEYWORDS = {
    **dict.fromkeys(("unsigned", "signed", "jigsaw"), _EDGE_KEYWORDS),
    "polyomino": ("board", "turning", "flips", "gaps", "piece"),
    "3-partition": ("numbers",),
}
_REPEATED = ("mate", "tile", "piece", "numbers")
_SIZE = re.compile(r"([0-9]{1,6})[xX\N{MULTIPLICATION SIGN}]([0-9]{1,6})")
_TILE_EXTRAS = re.compile(r"(?:x([0-9]{1,6})|at ([0-9]{1,6}) ([0-9]{1,6})(?: turn (0|90|180|270))?)?")
_YES_OR_NO = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


@dataclass(frozen=True, slots=True)
class _Entry:
    line: Line
    keyword: str
    words: list[str]
    drawing: list[Line] = field(default_factory=list)


def parse(lines: list[Line]) -> Puzzle:
    entries = list(_entries(lines))
    for entry in (each for each in entries if each.keyword == "piecework"):
        if whole_number("".join(entry.words), entry.line) > FORMAT:
            raise LineError(entry.line, from_the_future(entry.words[0]))
    kind = "".join(_only(entries, "kind").words).lower()
    if kind not in _KEYWORDS:
        raise LineError(_only(entries, "kind").line, f"there is no kind {kind!r}. Choose from: {', '.join(_KEYWORDS)}.")
    seen = set()
    for entry in entries:
        if entry.keyword not in ("piecework", "kind", *_KEYWORDS[kind]) or entry.keyword in seen:
            raise LineError(entry.line, f"{entry.keyword!r} is unknown or repeated. Use: {', '.join(_KEYWORDS[kind])}.")
        seen |= {entry.keyword} - set(_REPEATED)
    if kind == "3-partition":
        return Partition(
            numbers=tuple(whole_number(word, each.line) for each in _all(entries, "numbers") for word in each.words)
        )
    return _packing(entries) if kind == "polyomino" else _edge_puzzle(entries, cast(Matching, kind))


def as_text(puzzle: Puzzle) -> str:
    if isinstance(puzzle, ExactCover):
        items = (*puzzle.primary, "|", *puzzle.secondary) if puzzle.secondary else puzzle.primary
        return "".join(" ".join(words) + "\n" for words in (items, *puzzle.options))
    if isinstance(puzzle, Partition):
        body = [f"numbers {' '.join(map(str, puzzle.numbers))}"]
    else:
        body = _packing_lines(puzzle) if isinstance(puzzle, Packing) else _edge_lines(puzzle)
    return "\n".join([f"piecework {FORMAT}", f"kind {puzzle.kind}", *body, ""])


def _entries(lines: list[Line]) -> Iterator[_Entry]:
    drawing: list[Line] | None = None
    for line in (line for line in lines if line.words):
        if is_drawing(line.text) and drawing is not None:
            drawing.append(line)
        else:
            entry = _Entry(
                line, line.words[0].lower().rstrip(":="), [word for word in line.words[1:] if word not in ":="]
            )
            drawing = entry.drawing if entry.keyword in ("board", "piece") else None
            yield entry


def _all(entries: list[_Entry], keyword: str) -> list[_Entry]:
    return [entry for entry in entries if entry.keyword == keyword]


def _only(entries: list[_Entry], keyword: str) -> _Entry:
    if not (found := _all(entries, keyword)):
        raise InputError(f"It has no line for its {keyword}. Add one.")
    return found[0]


def _flag(entries: list[_Entry], keyword: str, default: bool) -> bool:
    for entry in _all(entries, keyword):
        if (answer := _YES_OR_NO.get("".join(entry.words).lower())) is None:
            raise LineError(entry.line, f"{keyword} takes yes or no. Correct it.")
        return answer
    return default


def _size(text: str, line: Line) -> Cell:
    if not (match := _SIZE.fullmatch(text)) or not 0 < int(match[1]) * int(match[2]) <= MAX_LOGIC_CELLS:
        raise LineError(line, f"{text!r} is no size within the limit. Give rows and columns, such as 6x10, or draw it.")
    return int(match[1]), int(match[2])


def _edge_puzzle(entries: list[_Entry], kind: Matching) -> EdgePuzzle:
    board = _only(entries, "board")
    tiles = list[Sides]()
    pins = []
    for entry in _all(entries, "tile"):
        if len(entry.words) < 4 or not (extras := _TILE_EXTRAS.fullmatch(" ".join(entry.words[4:]).lower())):
            raise LineError(
                entry.line, "a tile is four colours, and then perhaps x2, or at ROW,COL turn 90. Correct it."
            )
        if extras[2]:
            pins.append(Placement(len(tiles), ((int(extras[2]) - 1, int(extras[3]) - 1),), int(extras[4] or 0) // 90))
        tiles += [tuple(entry.words[:4])] * int(extras[1] or 1)
        if len(tiles) > MAX_LOGIC_TILES:
            raise LineError(entry.line, f"the tiles are over the limit of {MAX_LOGIC_TILES}. Give fewer.")
    for entry in (*_all(entries, "border"), *_all(entries, "mate")):
        if len(entry.words) != 1 + (entry.keyword == "mate"):
            raise LineError(entry.line, "border takes one colour, and mate takes two. Correct it.")
    border = next((entry.words[0] for entry in _all(entries, "border")), FLAT if kind == "jigsaw" else "none")
    rows, cols = _size("".join(board.words), board.line)
    return EdgePuzzle(
        rows=rows,
        cols=cols,
        tiles=tuple(tiles),
        kind=kind,
        border=None if border == "none" else border,
        turning=_flag(entries, "turning", True),
        mates=tuple((entry.words[0], entry.words[1]) for entry in _all(entries, "mate")),
        pins=tuple(pins),
    )


def _packing(entries: list[_Entry]) -> Packing:
    board, pieces = _only(entries, "board"), list[Piece]()
    cells = drawn_cells(board.drawing, "#+") or box(*_size("".join(board.words), board.line))
    area = 0
    for entry in _all(entries, "piece"):
        words = list(entry.words)
        copies = int(words.pop()[1:]) if words and re.fullmatch(r"x[0-9]{1,6}", words[-1]) else 1
        shape = drawn_cells(entry.drawing, "#") or box(*_size(words[-1] if words else "", entry.line))
        name = " ".join(words if entry.drawing else words[:-1] or words)
        pieces.append(Piece(name or str(len(pieces) + 1), shape_of(shape), copies))
        area += len(shape)
        if area > MAX_LOGIC_CELLS:
            raise LineError(entry.line, f"the pieces are over the limit of {MAX_LOGIC_CELLS} cells. Give fewer.")
    return Packing(
        board=cells,
        pieces=tuple(pieces),
        optional=cells if _flag(entries, "gaps", False) else drawn_cells(board.drawing, "+"),
        turning=_flag(entries, "turning", True),
        flips=_flag(entries, "flips", True),
    )


def _edge_lines(puzzle: EdgePuzzle) -> list[str]:
    pins = {
        pin.piece: f" at {pin.cells[0][0] + 1},{pin.cells[0][1] + 1} turn {90 * (pin.turn % 4)}" for pin in puzzle.pins
    }
    return [
        f"board {puzzle.rows}x{puzzle.cols}",
        f"border {'none' if puzzle.border is None else puzzle.border}",
        f"turning {_word(puzzle.turning)}",
        *(f"mate {one} {other}" for one, other in puzzle.mates),
        *(f"tile {' '.join(tile)}{pins.get(number, '')}" for number, tile in enumerate(puzzle.tiles)),
    ]


def _packing_lines(puzzle: Packing) -> list[str]:
    has_gaps = len(puzzle.optional) == len(puzzle.board)
    lines = [f"turning {_word(puzzle.turning)}", f"flips {_word(puzzle.flips)}", f"gaps {_word(has_gaps)}"]
    lines += _shape_lines("board", puzzle.board, () if has_gaps else puzzle.optional, "")
    for piece in puzzle.pieces:
        lines += _shape_lines(f"piece {piece.name}", piece.cells, (), f" x{piece.copies}" if piece.copies > 1 else "")
    return lines


def _shape_lines(heading: str, cells: Cells, optional: Cells, ending: str) -> list[str]:
    rows, cols = size_of(cells)
    marks = dict.fromkeys(cells, "#") | dict.fromkeys(optional, "+")
    if len(cells) == rows * cols and not optional:
        return [f"{heading.removesuffix(f' {rows}x{cols}')} {rows}x{cols}{ending}"]
    return [heading + ending, *("".join(marks.get((row, col), ".") for col in range(cols)) for row in range(rows))]


def _word(flag: bool) -> str:
    return "yes" if flag else "no"
