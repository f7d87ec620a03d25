"""JSON, for other programs and for the files that piecework keeps. Each of those carries a format number."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from piecework.core.errors import InputError, from_the_future
from piecework.core.files import read_bytes, write_bytes
from piecework.core.limits import MAX_STORED_BYTES

_Stored = TypeVar("_Stored")


def to_json(value: object) -> str:
    """Return indented JSON in ASCII, which also carries file names that are not valid Unicode."""
    return json.dumps(msgspec.to_builtins(value), indent=1) + "\n"


def to_json_line(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def write_json(path: Path, value: object) -> None:
    write_bytes(path, to_json(value).encode())


def read_json(path: Path, kind: type[_Stored], newest_format: int, remedy: str) -> _Stored:
    """Read a file of ours. `remedy` is what to do if it is damaged."""
    return parse_json(read_bytes(path, MAX_STORED_BYTES), path, kind, newest_format, remedy)


def parse_json(text: bytes, path: Path, kind: type[_Stored], newest_format: int, remedy: str) -> _Stored:
    try:
        content = json.loads(text, parse_constant=int)  # NaN is no int, and is refused.
        if content["format"] > newest_format:
            raise InputError(f"{path}: {from_the_future(content['format'])}")
        return msgspec.convert(content, kind)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: is damaged, or is not piecework's. {remedy}") from error
