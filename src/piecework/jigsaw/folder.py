"""A puzzle's own folder: copies of the photos, the record of what the user gave, and the results."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from piecework.core.errors import OutputError, reason
from piecework.core.files import check_writable, write_bytes, write_json
from piecework.core.pictures import encode_picture
from piecework.jigsaw.photos import Photo, letters

PUZZLE_FORMAT = 1
RECORD = "puzzle.json"
SOLUTION = "solution.json"
ASSEMBLED = "assembled.jpg"
LABELLED = "labelled"
EXPLAINED = "explain"

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", ".ds_store"}
_LONGEST_STEM = 60
_REMEDY = "Choose a new or empty folder for the results."


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPhoto:
    letter: str  # Starts the name of each of its pieces.
    source: str
    file: str  # The copy, relative to the folder.
    sha256: str
    in_use: bool = True  # A photo that the last solve was not given stays here, so that nothing is lost.


@dataclass(frozen=True, slots=True, kw_only=True)
class PuzzleRecord:
    format: int
    photos: tuple[StoredPhoto, ...]

    def with_photos(self, photos: Sequence[Photo]) -> "PuzzleRecord":
        """Return the record with just these in use. A photo seen before keeps its letter."""
        stored = {each.sha256: replace(each, in_use=False) for each in self.photos}
        for photo in photos:
            digest = photo.digest or photo.source
            if digest not in stored:
                letter = letters(len(stored))
                suffix = photo.origin.suffix if isinstance(photo.origin, Path) else ".png"
                file = f"photos/{file_stem(letter, photo)}{_plain(suffix)}"
                stored[digest] = StoredPhoto(letter=letter, source=photo.source, file=file, sha256=digest)
            stored[digest] = replace(stored[digest], source=photo.source, in_use=True)
        return PuzzleRecord(format=PUZZLE_FORMAT, photos=tuple(stored.values()))

    def entry(self, photo: Photo) -> StoredPhoto:
        return next(each for each in self.photos if each.in_use and each.source == photo.source)


NEW_PUZZLE = PuzzleRecord(format=PUZZLE_FORMAT, photos=())


def file_stem(letter: str, photo: Photo) -> str:
    """Return a stem that any file system takes, and that sorts by the photo's letter."""
    return f"{letter}-{_plain(Path(photo.source).stem)}"


def open_folder(folder: Path, photos: Sequence[Photo]) -> PuzzleRecord:
    """Return what the folder has recorded. Raise OutputError unless it is unused, or shares a photo with these."""
    check_writable(folder)
    try:
        names = [entry.name for entry in folder.iterdir()] if folder.exists() else []
        if all(name.lower() in _SYSTEM_FILES or name.startswith("._") for name in names):
            return NEW_PUZZLE
        if RECORD not in names:
            raise OutputError(f"{folder}: already holds other files. {_REMEDY}")
        record = _read_record(folder / RECORD)
    except OSError as error:
        raise OutputError(f"{folder}: cannot be read ({reason(error)}). {_REMEDY}") from error
    if {each.sha256 for each in record.photos}.isdisjoint(photo.digest for photo in photos):
        raise OutputError(f"{folder}: holds another puzzle, with none of these photos. {_REMEDY}")
    return record


def store_photos(folder: Path, record: PuzzleRecord, photos: Sequence[Photo]) -> None:
    # The record goes first: it is what marks the folder as this puzzle's, should the copying be interrupted.
    write_json(folder / RECORD, record)
    for photo in photos:
        copy = folder / record.entry(photo).file
        if copy.exists():
            continue
        if isinstance(photo.origin, Path):
            write_bytes(copy, photo.origin.read_bytes())
        else:
            write_bytes(copy, encode_picture(photo.origin, copy.suffix))


def remove_stale_pictures(folder: Path, fresh: set[Path]) -> None:
    """Remove the pictures that an earlier solve drew and this one did not."""
    drawn = [*folder.glob(f"{LABELLED}/[A-Z]*-*.jpg"), *folder.glob(f"{EXPLAINED}/[1-9]-*.jpg")]
    for path in set(drawn) - fresh:
        path.unlink()


def _plain(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text)[:_LONGEST_STEM]


def _read_record(path: Path) -> PuzzleRecord:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > PUZZLE_FORMAT:
            raise OutputError(f"{path}: has format {content['format']}, from a newer piecework. Upgrade to open it.")
        record = msgspec.convert(content, PuzzleRecord)
        if not all(re.fullmatch(r"[A-Z]+ photos/[\w.-]+", f"{each.letter} {each.file}") for each in record.photos):
            raise ValueError("a photo is outside the folder")
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise OutputError(f"{path}: is damaged, or is not piecework's. {_REMEDY}") from error
    return record
