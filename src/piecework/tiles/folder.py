"""The folders that the tile commands write."""

from collections.abc import Sequence
from pathlib import Path

from piecework.core.errors import OutputError
from piecework.core.files import user_files


def claim_folder(folder: Path, own_patterns: Sequence[str]) -> Path:
    """Raise OutputError unless the folder is new, or holds nothing but what this command writes."""
    for path in user_files(folder):
        if not any(map(path.match, own_patterns)):
            raise OutputError(
                f"{folder}: already holds other files, such as {path.name}. Choose a new or empty folder."
            )
    return folder


def remove_stale(folder: Path, pattern: str, fresh: Sequence[Path]) -> None:
    for path in set(folder.glob(pattern)) - set(fresh):
        path.unlink()
