"""Reading files within a limit, and writing them whole or not at all."""

import gzip
import os
import threading
import uuid
import zlib
from pathlib import Path
from typing import TypeAlias

from piecework.core.errors import InputError, unreadable, unwritable

StrPath: TypeAlias = str | os.PathLike[str]

WRITING = threading.Lock()
"""Held while a file is half written. Whoever holds it can end the process, and leave no draft behind."""

_GZIP = b"\x1f\x8b"


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """Return a file's content, unpacked if it is gzipped. Refuse an empty one, and one past the limit."""
    try:
        with path.open("rb") as file:
            content = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file).read(limit_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: is cut short or damaged. Copy it again.") from error
    except OSError as error:
        raise InputError(unreadable(path, error)) from error
    if not content.strip():
        raise InputError(f"{path}: is empty. Save it again.")
    if len(content) > limit_bytes:
        raise InputError(f"{path}: is over the limit of {limit_bytes // 10**6} MB. Give a smaller one.")
    return content


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    draft = path.parent.joinpath(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with WRITING:
            try:
                draft.write_bytes(content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error
