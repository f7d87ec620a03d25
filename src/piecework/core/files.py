"""Reading files within a limit, and writing them whole or not at all."""

import gzip
import json
import tempfile
import uuid
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from piecework.core.errors import InputError, OutputError, reason

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", ".ds_store"}

_GZIP = b"\x1f\x8b"

_Stored = TypeVar("_Stored")


def read_bytes(path: Path, limit_bytes: int) -> bytes:
    """Return a file's content, unpacked if it is gzipped. Refuse an empty one, and one past the limit."""
    try:
        with path.open("rb") as file:
            content = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file).read(limit_bytes + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: is cut short or damaged. Copy it again.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be opened ({reason(error)}). Check its name and permissions.") from error
    if not content.strip():
        raise InputError(f"{path}: is empty. Save it again.")
    if len(content) > limit_bytes:
        raise InputError(f"{path}: is over the limit of {limit_bytes // 10**6} MB. Give a smaller one.")
    return content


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


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
        raise OutputError(f"{output}: is also an input, and would be lost. Choose another name.")


def _unwritable(path: Path, error: OSError) -> OutputError:
    return OutputError(f"{path}: cannot be written ({reason(error)}). Choose another folder.")


def read_json(path: Path, kind: type[_Stored], newest_format: int, remedy: str) -> _Stored:
    """Read a file of ours that carries a format number."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > newest_format:
            raise InputError(f"{path}: has format {content['format']}, from a newer piecework. Upgrade to open it.")
        return msgspec.convert(content, kind)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({reason(error)}). {remedy}") from error
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is damaged, or is not piecework's. {remedy}") from error


def user_files(folder: Path) -> list[Path]:
    """Return what a folder for results holds, but for the litter of file managers. Check that it can be written."""
    check_writable(folder)
    try:
        entries = sorted(folder.iterdir()) if folder.exists() else []
    except OSError as error:
        raise OutputError(f"{folder}: cannot be read ({reason(error)}). Choose another folder.") from error
    return [each for each in entries if each.name.lower() not in _SYSTEM_FILES and not each.name.startswith("._")]
