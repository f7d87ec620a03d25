"""The photos that a user hands over, as files, folders or arrays."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np

from piecework.core.arrays import Pixels
from piecework.core.pictures import Picture, distinct_names, find_pictures, load_picture, picture_from_array

PhotoLike: TypeAlias = str | os.PathLike[str] | Pixels

_ENOUGH_PX = 4000  # Along the long side: room for fifty pieces in a row, at the size that the segmenter likes.


@dataclass(frozen=True, eq=False)
class Photo:
    source: str  # What the user knows it as.
    origin: Path | Pixels

    def load(self, enough_px: int = _ENOUGH_PX) -> Picture:
        if isinstance(self.origin, Path):
            return load_picture(self.origin, enough_px=enough_px)
        return picture_from_array(self.origin, self.source)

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


def list_photos(given: PhotoLike | Iterable[PhotoLike]) -> list[Photo]:
    """Return the files first, with folders opened, and then the arrays."""
    items = [given] if isinstance(given, str | os.PathLike | np.ndarray) else list(given)
    paths = find_pictures(Path(item) for item in items if not isinstance(item, np.ndarray))
    arrays = [item for item in items if isinstance(item, np.ndarray)]
    return [
        *map(Photo, distinct_names(paths), paths),
        *(Photo(f"array {number}", array) for number, array in enumerate(arrays, start=1)),
    ]


def one_photo(given: PhotoLike, name: str) -> Photo:
    """Return a file, or an array under that name."""
    return Photo(name, given) if isinstance(given, np.ndarray) else Photo(Path(given).name, Path(given))


def with_distinct_sources(old: Sequence[Photo], new: Sequence[Photo]) -> list[Photo]:
    """Return the old photos, and the new ones that differ. A name that a camera has used again is lengthened."""
    photos = list(old)
    for photo in new:
        if photo.digest is None or all(photo.digest != each.digest for each in old):
            taken = any(photo.source == each.source for each in photos)
            photos.append(replace(photo, source=f"{(photo.digest or 'new')[:8]}/{photo.source}") if taken else photo)
    return photos


def letters(index: int) -> str:
    """Return A for 0, Z for 25, AA for 26, and so on."""
    leading, last = divmod(index, 26)
    return (letters(leading - 1) if leading else "") + chr(ord("A") + last)
