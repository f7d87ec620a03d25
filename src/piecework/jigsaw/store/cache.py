"""What took long to work out, kept so that it is done once. Anything here may be deleted."""

import gzip
import hashlib
import io
import shutil
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from piecework.core.photos import Photo
from piecework.core.pictures import Picture
from piecework.jigsaw.detect.detection import Detections
from piecework.jigsaw.detect.detector import detect_pieces
from piecework.jigsaw.store.folder import CACHE
from piecework.jigsaw.store.record import PuzzleRecord
from piecework.jigsaw.store.transaction import Transaction

_Entry = TypeVar("_Entry")

FEATURES = "features"
"""The name of the entry in which the solver keeps what it has worked out from all the photos together."""

_CACHED_PACKAGES = ("jigsaw", "assembly", "drawing", "core")  # All whose code the cached results depend on.


class Cache:
    """The cache of a folder, if there is one, and the entries that the next change to that folder will add."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._new: dict[str, tuple[tuple[str, ...], object]] = {}

    def detections_of(self, photo: Photo, load: Callable[[Photo], Picture] = Photo.load) -> Detections:
        """Return what is in a photo, and search it only if that is not known."""
        detections = self.read(str(photo.digest), (), Detections)
        if detections is None:
            detections = detect_pieces(load(photo))
            if not detections.is_empty:
                self.keep(str(photo.digest), (), detections)
        return detections

    def read(self, name: str, made_from: tuple[str, ...], kind: type[_Entry]) -> _Entry | None:
        return read_entry(self._folder, name, made_from, kind) if self._folder else None

    def keep(self, name: str, made_from: tuple[str, ...], entry: object) -> None:
        """Add dataclasses that hold arrays. `made_from` names the inputs that they were worked out from."""
        self._new[name] = (_code_stamp(), *made_from), entry

    def write(self, change: Transaction) -> None:
        """Add to a change the entries that were kept since the last call."""
        entries, self._new = self._new, {}
        for name, stamped in entries.items():
            # Arrays of measurements hardly shrink, so gzip is here for its checksum alone.
            with change.create(_file(name)) as file, gzip.GzipFile("", "wb", 0, file, mtime=0) as packed:
                shutil.copyfileobj(io.BytesIO(_encoded(stamped)), packed)  # Bit by bit, to spare two more copies.


def fingerprint(record: PuzzleRecord, photos: Sequence[Photo]) -> str:
    """Return what tells these photos, and the order in which they were added, from any others."""
    return " ".join(f"{entry.sha256}:{entry.batch}" for entry in map(record.entry, photos))


def read_entry(folder: Path, name: str, made_from: tuple[str, ...], kind: type[_Entry]) -> _Entry | None:
    """Return None if the entry is not there, is damaged, or was made from other input or by other code.

    To accept an entry whatever the last of its inputs were, leave those out of `made_from`.
    """
    try:
        content = gzip.decompress((folder / _file(name)).read_bytes())
        stamp, entry = msgspec.msgpack.decode(content, type=tuple[tuple[str, ...], msgspec.Raw])
        is_fresh = stamp[: 1 + len(made_from)] == (_code_stamp(), *made_from)
        return msgspec.msgpack.decode(entry, type=kind, dec_hook=_from_plain) if is_fresh else None
    except (OSError, EOFError, zlib.error, msgspec.DecodeError):
        return None


def digest_of(entry: object) -> str:
    """Return a digest of whatever an entry could hold."""
    return hashlib.sha256(_encoded(entry)).hexdigest()


def stamp_of(packages: Iterable[Traversable]) -> str:
    """Return a digest that changes whenever code or weights in these packages do, however deep they lie."""
    digest = hashlib.sha256()
    for entry in packages:
        if entry.is_dir():
            children = sorted(entry.iterdir(), key=lambda child: child.name)
            digest.update(stamp_of(child for child in children if child.name != "__pycache__").encode())
        elif entry.name.endswith((".py", ".onnx")):
            digest.update(entry.name.encode() + entry.read_bytes())
    return digest.hexdigest()


@cache
def _code_stamp() -> str:
    return stamp_of(resources.files("piecework").joinpath(name) for name in _CACHED_PACKAGES)


def _file(name: str) -> str:
    return f"{CACHE}/{name}.msgpack.gz"


def _encoded(entry: object) -> bytes:
    return msgspec.msgpack.encode(entry, enc_hook=_to_plain)


def _to_plain(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    return (value.real, value.imag) if type(value) is complex else value.item()


def _from_plain(kind: type, plain: Any) -> object:
    if kind is complex:
        return complex(*plain)
    dtype, shape, content = plain
    return np.frombuffer(content, dtype).reshape(shape).copy()
