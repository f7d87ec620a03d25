"""Puzzles that the page lists although their folders lie elsewhere, as those of `piecework solve` do."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from piecework.core.errors import InputError
from piecework.core.stored import read_json, write_json
from piecework.jigsaw.store.folder import RECORD, read_record
from piecework.web.deleting import delete_file

LINK_FORMAT = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class _Link:
    """The contents of one file in `links/`, whose stem is the puzzle's id."""

    format: int = LINK_FORMAT
    folder: str


def link(home: Path, folder: Path) -> str:
    """Put a puzzle's folder in the page's list, and return its id there."""
    read_record(folder)
    folder = folder.resolve()
    if folder.parent == (home / "puzzles").resolve():
        return folder.name
    puzzle_id = f"linked-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    write_json(home / "links" / f"{puzzle_id}.json", _Link(folder=str(folder)))
    return puzzle_id


def unlink(home: Path, puzzle_id: str) -> None:
    delete_file(home / "links" / f"{puzzle_id}.json", "The puzzle cannot be taken off the list")


def linked_folders(home: Path) -> dict[str, Path]:
    """Return the folders by their ids. One that has been moved, or is on a disk that is not in, is left out."""
    folders = {}
    for path in sorted(home.glob("links/*.json")):
        try:
            folder = Path(read_json(path, _Link, LINK_FORMAT, "Remove it.").folder)
        except InputError:
            continue  # It held nothing but a path, and `serve --in` writes it anew.
        if os.path.exists(folder / RECORD):  # noqa: PTH110 - unlike Path.exists, it never raises.
            folders[path.stem] = folder
    return folders
