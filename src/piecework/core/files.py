"""Writing files whole or not at all."""

import json
import tempfile
import uuid
from pathlib import Path

import msgspec

from piecework.core.errors import OutputError, reason


def write_bytes(path: Path, content: bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def to_json(value: object) -> str:
    """Return indented JSON in ASCII, which also carries file names that are not valid Unicode."""
    return json.dumps(msgspec.to_builtins(value), indent=1) + "\n"


def to_json_line(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def write_json(path: Path, value: object) -> None:
    write_bytes(path, to_json(value).encode())


def check_writable(folder: Path) -> None:
    """Raise OutputError now, before any long work, if files could not be written in a folder."""
    try:
        existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not existing.is_dir():
            raise OutputError(f"{existing}: is a file, not a folder. Choose another folder.")
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise _unwritable(folder, error) from error


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(f"{path}: cannot be written ({reason(error)}). Choose another folder.")
