"""Change a puzzle's folder whole or not at all, and one program at a time.

A change is written into a draft folder. One renaming then commits it, and its files are moved into place.
If the program dies before that renaming, the next one throws the draft away. If it dies after, the next one moves
the rest.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from piecework.core.errors import OutputError, reason, unwritable
from piecework.core.files import WRITING, patiently
from piecework.core.outputs import check_writable
from piecework.core.progress import Progress, silent

LOCK = ".piecework.lock"
DRAFT = ".piecework-draft"
COMMITTED = ".piecework-committed"
WAITING = "Waiting for another solve of this puzzle"

_POLL_S = 0.1


class Transaction:
    """The files of one change, by their paths in the puzzle's folder. Threads may write side by side."""

    def __init__(self, draft: Path) -> None:
        self._draft = draft

    def create(self, name: str) -> BinaryIO:
        """Return a new file, open for writing."""
        path = self._draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb")

    def write(self, name: str, content: bytes, *, is_precious: bool = False) -> None:
        """A precious file cannot be made again, so it is forced onto the disk in case the power fails."""
        with self.create(name) as file:
            file.write(content)
            if is_precious:
                file.flush()
                os.fsync(file.fileno())

    def remove(self, name: str) -> None:
        """Remove a file, unless this change has written it. On macOS and Windows, two names can mean one file."""
        if not (self._draft / name).exists():
            self.write(name, b"")  # No real file is empty.


@contextmanager
def locked(folder: Path, progress: Progress = silent) -> Iterator[None]:
    """Wait for the folder, and hold it. It is made if need be, and removed again if nothing is written into it."""
    check_writable(folder)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    lock = _lock_of(folder)
    while not _try(lock):
        progress(WAITING, 0, 1)
    try:
        _recover(folder)
        yield
    finally:
        lock.release()
        with suppress(OSError):
            if made and all(path.name == LOCK for path in folder.iterdir()):
                (folder / LOCK).unlink(missing_ok=True)
                for path in made:
                    path.rmdir()


@contextmanager
def transaction(folder: Path) -> Iterator[Transaction]:
    """Commit what the block writes, unless it raises. The folder must be `locked`."""
    draft = folder / DRAFT
    try:
        draft.mkdir()
        yield Transaction(draft)
        with WRITING:
            patiently(lambda: draft.rename(folder / COMMITTED))
            _move_into_place(folder)
    except OSError as error:
        raise unwritable(folder, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def finish_committed(folder: Path) -> None:
    """Return once no committed change is left half moved. Call this before reading the folder."""
    while os.path.isdir(folder / COMMITTED):  # noqa: PTH112 - unlike Path.is_dir, it never raises.
        if _try(lock := _lock_of(folder)):
            try:
                _recover(folder)
            finally:
                lock.release()


def _lock_of(folder: Path) -> FileLock:
    """The system frees it when its holder dies. A thread that holds it may take it again."""
    return FileLock(folder.resolve() / LOCK, is_singleton=True)


def _try(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=_POLL_S)
    except Timeout:
        return False
    except OSError as error:
        raise unwritable(Path(lock.lock_file).parent, error) from error
    return True


def _recover(folder: Path) -> None:
    try:
        shutil.rmtree(folder / DRAFT, ignore_errors=True)
        if (folder / COMMITTED).is_dir():
            _move_into_place(folder)
    except OSError as error:
        raise unwritable(folder, error) from error


def _move_into_place(folder: Path) -> None:
    """Files in subfolders go first, so that the record never lists a photo whose copy is not there."""
    committed = folder / COMMITTED
    files = [path for path in committed.rglob("*") if path.is_file()]
    for path in sorted(files, key=lambda path: (path.parent == committed, path)):
        _move(path, folder / path.relative_to(committed))
    patiently(lambda: shutil.rmtree(committed))


def _move(path: Path, target: Path) -> None:
    try:
        if path.stat().st_size:
            target.parent.mkdir(parents=True, exist_ok=True)
            patiently(lambda: path.replace(target))
        else:
            patiently(lambda: target.unlink(missing_ok=True))
    except PermissionError as error:
        remedy = "Close any program that has it open, and try again. Nothing is lost."
        raise OutputError(f"{target}: cannot be replaced ({reason(error)}). {remedy}") from error
