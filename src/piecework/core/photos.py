"""The pictures that a user hands over, as files, folders or arrays."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np

from piecework.core.arrays import Pixels
from piecework.core.errors import InputError, reason
from piecework.core.files import StrPath
from piecework.core.outputs import check_output
from piecework.core.pictures import (
    FORMAT_NAMES,
    WRITTEN_SUFFIXES,
    Picture,
    is_picture_file,
    load_picture,
    picture_from_array,
)

PictureLike: TypeAlias = StrPath | Pixels

_ENOUGH_PX = 4000  # Along the long side: room for fifty pieces in a row, of 80 pixels each.


@dataclass(frozen=True, eq=False)
class Photo:
    source: str  # What the user knows it as.
    origin: Path | Pixels

    def load(self, enough_px: int | None = _ENOUGH_PX) -> Picture:
        if isinstance(self.origin, Path):
            return load_picture(self.origin, enough_px=enough_px)
        return picture_from_array(self.origin, self.source)

    def check_output(self, output: StrPath | None) -> None:
        """Raise OutputError unless a marked-up copy can be written there, sparing the photo itself."""
        if output is not None:
            check_output(Path(output), WRITTEN_SUFFIXES, [self.origin] if isinstance(self.origin, Path) else [])

    @cached_property
    def digest(self) -> str | None:
        """The SHA-256 of its content, or None if it cannot be read."""
        if not isinstance(self.origin, Path):
            return hashlib.sha256(self.origin.tobytes()).hexdigest()
        try:
            with self.origin.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return None


def list_photos(given: PictureLike | Iterable[PictureLike]) -> list[Photo]:
    """Return the files first, with folders opened, and then the arrays."""
    items = [given] if isinstance(given, str | os.PathLike | np.ndarray) else list(given)
    paths = find_pictures(Path(item) for item in items if not isinstance(item, np.ndarray))
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    return [
        *map(Photo, distinct_names(paths), paths),
        *(Photo(f"array {number}", array) for number, array in enumerate(arrays, start=1)),
    ]


def one_photo(given: PictureLike, name: str) -> Photo:
    """Return a file, or an array under that name."""
    return Photo(name, given) if isinstance(given, np.ndarray) else Photo(Path(given).name, Path(given))


def find_pictures(paths: Iterable[Path]) -> list[Path]:
    """Replace each folder by the pictures directly in it, in the order that a person would number them."""
    found: dict[Path, Path] = {}
    for path in paths:
        for file in _pictures_in(path) if path.is_dir() else [path]:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """Return each file's name, with as much of its path as tells it from the others."""
    parts = [path.absolute().parts for path in paths]
    tails = Counter(whole[start:] for whole in parts for start in range(len(whole)))
    names = []
    for whole in parts:
        shortest_first = (whole[start:] for start in reversed(range(len(whole))))
        names.append(Path(*next((tail for tail in shortest_first if tails[tail] == 1), whole)).as_posix())
    return names


def _pictures_in(folder: Path) -> list[Path]:
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed ({reason(error)}). Check its permissions.") from error
    pictures = [entry for entry in entries if is_picture_file(entry) and not entry.is_dir()]
    if not pictures:
        raise InputError(
            f"{folder}: no {FORMAT_NAMES} pictures are directly in this folder. Name the one that holds them."
        )
    return sorted(pictures, key=_natural_order)


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name
