"""Numbered lines, and the errors that name them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from piecework.core.errors import InputError
from piecework.logic.puzzles.cells import Cells

_DRAWING = re.compile(r"[#.+_ ]*[#+][#.+_ ]*|[._]+")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str  # Without a comment, or space at either end.
    indent: int = 0

    @property
    def words(self) -> list[str]:
        """Words are parted by spaces, or as a spreadsheet parts them."""
        return [word for word in re.split(r'[\s,;"]+', self.text) if word]


class LineError(InputError):
    def __init__(self, line: Line, message: str) -> None:
        super().__init__(message)
        self.number = line.number


@contextmanager
def blaming(line: Line) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise LineError(line, str(error)) from None


def numbered(lines: Iterable[str]) -> list[Line]:
    """Drop comments: from // on, lines that start with # but are no drawing, and Markdown's fences."""
    kept = []
    for number, line in enumerate(lines, start=1):
        text = line.partition("//")[0].strip()
        is_comment = line.lstrip().startswith(("//", "```")) or (
            text.startswith("#") and re.search(r"^#+\s+\w|^#\w\w", text)
        )
        if not is_comment:
            kept.append(Line(number, text if text.strip(",;") else "", len(line) - len(line.lstrip(" "))))
    return kept


def is_drawing(text: str) -> bool:
    return bool(_DRAWING.fullmatch(text))


def drawn_cells(rows: list[Line], marks: str) -> Cells:
    """Return the cells that have one of these marks. Marks that all stand apart are spaced only to look square."""
    margin = min((row.indent for row in rows), default=0)
    texts = [" " * (row.indent - margin) + row.text for row in rows]
    step = 1 if any(text[1::2].strip() for text in texts) else 2
    return tuple((row, col) for row, text in enumerate(texts) for col, mark in enumerate(text[::step]) if mark in marks)


def whole_number(word: str, line: Line) -> int:
    if not re.fullmatch(r"[0-9]{1,9}(\.0+)?", word):
        raise LineError(line, f"{word!r} is not a whole number. Correct it.")
    return int(float(word))
