"""Files that come in and go out, and need not outlast the server. Their names on disk are always our own."""

import re
import secrets
import shutil
import threading
import unicodedata
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.exceptions import HTTPException

from piecework.core.errors import OutputError, reason
from piecework.core.limits import MAX_UPLOAD_BYTES
from piecework.web.deleting import discard

# The limit is mostly on bytes, so that a run of small requests cannot push out what someone else is working on.
_KEPT_BYTES = 2_000_000_000
_KEPT_FOLDERS = 5_000
_LONGEST_NAME = 100
_SUFFIX = re.compile(r"\.(jpe?g|png|hei[cf]|avif|gif|webp|tiff?|bmp|pdf|svgz?|dxf)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Upload:
    path: Path
    name: str  # The user's, only ever shown as text.


class Scratch:
    """A folder of uploads and results, from which the least recently used go once it is large."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uploads = dict[str, Upload]()
        self._made = dict[Path, None]()  # The least recently used first.
        self._lock = threading.Lock()

    def new_folder(self) -> Path:
        """Return an empty folder, after making room for it."""
        folder = self._folder / secrets.token_hex(8)
        with self._lock:
            sizes = {each: _bytes_in(each) for each in self._made}
            total = sum(sizes.values())
            for oldest, size in sizes.items():
                if total <= _KEPT_BYTES and len(self._made) < _KEPT_FOLDERS:
                    break
                shutil.rmtree(oldest, ignore_errors=True)
                del self._made[oldest]
                total -= size
            folder.mkdir()
            self._made[folder] = None
        return folder

    async def receive(self, name: str, declared_bytes: int, chunks: AsyncIterator[bytes]) -> str:
        """Store an upload as it arrives, and return its id."""
        name, size = tidy_name(name), 0
        too_large = HTTPException(
            413, f"{name}: is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB. Save a smaller copy."
        )
        if declared_bytes > MAX_UPLOAD_BYTES:
            raise too_large
        folder, suffix = self.new_folder(), _SUFFIX.search(name)
        path = folder / f"upload-{folder.name}{suffix[0].lower() if suffix else '.jpg'}"
        try:
            with path.open("wb") as file:
                async for chunk in chunks:
                    if (size := size + len(chunk)) > MAX_UPLOAD_BYTES:
                        raise too_large
                    file.write(chunk)
            self._uploads[folder.name] = Upload(path, name)
        except OSError as error:
            raise OutputError(f"{name}: cannot be stored ({reason(error)}). Make room on the computer.") from error
        finally:
            if folder.name not in self._uploads:
                discard(path)  # Not in a thread, which a cancelled request would never start.
        return folder.name

    def upload(self, upload_id: str) -> Upload:
        """Return the upload that has an id, or raise a 404 if it is gone."""
        if upload_id not in self._uploads or not self._uploads[upload_id].path.exists():
            raise HTTPException(404, "That file is no longer here. Choose it again.")
        self._touch(self._folder / upload_id)
        return self._uploads[upload_id]

    def result(self, folder_name: str, name: str) -> Path:
        """Return a file that a job wrote, but never an upload."""
        is_made = self._folder / folder_name in self._made and folder_name not in self._uploads
        files = {path.name: path for path in (self._folder / folder_name).iterdir()} if is_made else {}
        if name not in files or name.startswith("upload-"):
            raise HTTPException(404, "That file is no longer here. Make it again.")
        self._touch(self._folder / folder_name)
        return files[name]

    def _touch(self, folder: Path) -> None:
        with self._lock:
            if folder in self._made:
                self._made[folder] = self._made.pop(folder)


def _bytes_in(folder: Path) -> int:
    with suppress(OSError):  # A job may be renaming a file in it.
        return sum(path.stat().st_size for path in folder.iterdir())
    return 0


def tidy_name(name: str) -> str:
    """Return the last part of a name, short and without control characters."""
    last = re.split(r"[/\\]", name)[-1]
    visible = "".join(each for each in last if not unicodedata.category(each).startswith("C"))
    return visible.strip()[-_LONGEST_NAME:] or "file"
