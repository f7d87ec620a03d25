"""Read text as people, Windows and spreadsheets save it."""

import codecs
import io
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from piecework.core.errors import InputError, unreadable
from piecework.core.limits import MAX_LINE_CHARACTERS

_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00b7\u2022", ".")
    | dict.fromkeys("\u200b\ufeff\x1a", "")
)


def read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            yield from decoded_lines(file, str(path))
    except OSError as error:
        raise InputError(unreadable(path, error)) from error


def decoded_lines(stream: io.BufferedReader, name: str) -> Iterator[str]:
    """Yield lines without their ends, with what word processors put for dashes, dots, quotes and spaces put back."""
    is_wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Only titles and names can hold anything but ASCII, so an old code page does no harm.
    text = io.TextIOWrapper(stream, "utf-16" if is_wide else "utf-8-sig", errors="replace")
    try:
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            if "\0" in line:
                raise InputError(f"{name}: is not a text file. Save it as plain text.")
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"{name}: has a line over the limit of {MAX_LINE_CHARACTERS} characters. Split it.")
            if not line.isascii() or "\x1a" in line:
                line = unicodedata.normalize("NFKC", line).translate(_LOOKALIKES)
            yield line.rstrip("\n")
    finally:
        if not stream.closed:
            text.detach()
