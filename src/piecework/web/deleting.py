"""Delete what the page keeps, on systems where a file that is open cannot be deleted."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from piecework.core.errors import OutputError, reason
from piecework.core.files import patiently


def delete_folder(folder: Path, refusal: str) -> None:
    """Delete all of a folder, or else none of it, and raise an OutputError that begins with `refusal`."""
    deleted = folder.with_name(f".deleted-{secrets.token_hex(8)}")
    _insist(lambda: folder.rename(deleted), refusal)
    clear_deleted(folder.parent)  # Once renamed it is gone, even if some files must wait for the next time.


def clear_deleted(parent: Path) -> None:
    """Remove what is left of the folders that were deleted from `parent`."""
    for leftover in parent.glob(".deleted-*"):
        shutil.rmtree(leftover, ignore_errors=True)


def delete_file(path: Path, refusal: str) -> None:
    """Delete a file if it is there, or raise an OutputError that begins with `refusal`."""
    _insist(lambda: path.unlink(missing_ok=True), refusal)


def discard(path: Path) -> None:
    """Delete a scratch file if that can be done. The next start clears those that stay."""
    with suppress(OSError):
        patiently(path.unlink)


def _insist(action: Callable[[], object], refusal: str) -> None:
    try:
        patiently(action)
    except OSError as error:
        raise OutputError(f"{refusal} ({reason(error)}). Close its files, and try again.") from error
