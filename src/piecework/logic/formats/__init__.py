"""Read a puzzle in any of the formats, told apart by content; and write one in ours."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from piecework.core.choices import LogicFormat
from piecework.core.errors import InputError
from piecework.core.files import StrPath, read_bytes, write_bytes
from piecework.core.limits import MAX_LOGIC_BYTES, MAX_LOGIC_LINES
from piecework.core.markup import parse_xml
from piecework.core.options import check_choice
from piecework.core.text import decoded_lines
from piecework.logic.formats import burrtools, own, plain
from piecework.logic.formats.lines import Line, LineError, is_drawing, numbered
from piecework.logic.puzzles import Puzzle

_READERS: dict[str, Callable[[list[Line]], Puzzle]] = {
    "piecework": own.parse,
    "eternity": plain.parse_eternity,
    "scramble": plain.parse_scramble,
    "tetravex": plain.parse_tetravex,
    "ascii": plain.parse_ascii,
    "dlx": plain.parse_dlx,
}


def load(file: StrPath, *, format: LogicFormat | None = None) -> Puzzle:
    """Read a puzzle. Only Tetravex has to be named, since nothing in its files gives the order of their sides."""
    path = Path(file)
    if format is not None:
        check_choice("format", format, get_args(LogicFormat))
    content = read_bytes(path, MAX_LOGIC_BYTES)
    is_xml = format == "burrtools" or (format is None and content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"))
    if content.count(b"\n") > MAX_LOGIC_LINES:
        raise InputError(f"{path}: is over the limit of {MAX_LOGIC_LINES} lines. Give a smaller puzzle.")
    root = parse_xml(content, path) if is_xml else None
    lines = [] if is_xml else numbered(decoded_lines(io.BufferedReader(io.BytesIO(content)), str(path)))
    try:
        if root is not None:
            return burrtools.parse(root)
        return _READERS[format or ("dlx" if path.suffix.lower() == ".dlx" else _format_of(lines))](lines)
    except LineError as error:
        raise InputError(f"{path}, line {error.number}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def save(puzzle: Puzzle, file: StrPath) -> None:
    """Write a puzzle in our own format; or an exact cover in Knuth's."""
    write_bytes(Path(file), own.as_text(puzzle).encode())


def _format_of(lines: list[Line]) -> str:
    texts = [line.text for line in lines if line.text]

    def share(pattern: str) -> float:
        return sum(bool(re.fullmatch(pattern, text)) for text in texts) / max(len(texts), 1)

    if any(re.match(r"(?i)piecework\W+\d|kind\W", text) for text in texts[:4]):
        return "piecework"
    if any(map(is_drawing, texts)):
        return "ascii"
    if share(r".*(/.*){3}") >= 0.5:
        return "scramble"
    if share(r"\d{4}[\s@,;]*") > 0.5:
        raise InputError(
            "Its tiles are four digits each. If they run top, left, right, bottom, give the format tetravex."
        )
    if share(r"\W*(\d+(\.0+)?\b\W*){4}") >= 0.5 and not texts[0].startswith("|"):
        return "eternity"
    if len(texts) < 2:
        raise InputError(f"It is in no known format. Use one of: {', '.join(get_args(LogicFormat))}.")
    return "dlx"
