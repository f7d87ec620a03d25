"""The designs of the cut page, which outlast the server.

Each is a folder: `design.json` has the settings as they were last typed, `files/` has the maker's own files, and
`versions/` has a folder for each cut that was made. A version counts once its `version.json` is written, which is last.
"""

import re
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from piecework.core.choices import CutStyle, Growth, MaterialName, TabShape
from piecework.core.files import write_bytes
from piecework.core.stored import read_json, write_json
from piecework.web.deleting import delete_file, delete_folder
from piecework.web.scratch import Upload

_FORMAT = 1
_VERSIONS_KEPT = 20
_ID = re.compile(r"[0-9a-f]{12}")
_SUFFIX = re.compile(r"\.[a-z0-9]{1,4}$")
_REMEDY = "Delete this design, or restore the file from a backup."

Typed: TypeAlias = Annotated[str, msgspec.Meta(max_length=200)]


@dataclass(frozen=True, slots=True)
class KeptFile:
    file: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{12}(\.[a-z0-9]{1,4})?$")]  # Its name in `files/`.
    name: Typed  # The maker's, only ever shown as text.


@dataclass(frozen=True, slots=True)
class WhimsySetting:
    kind: Literal["shipped", "file", "text"]
    name: Typed  # Of a shipped whimsy, or the words of a text.
    file: KeptFile | None = None
    at_mm: tuple[float, float] | None = None
    size: Typed = ""
    turn: Typed = ""


@dataclass(frozen=True, slots=True)
class Settings:
    """The form as the maker left it. Numbers stay text, so that a half-typed one is kept too."""

    size: Typed = "300 x 200 mm"
    pieces: Typed = "30"
    style: CutStyle = "organic"
    shape: Literal["rectangle", "round", "oval", "own"] = "rectangle"
    outline: KeptFile | None = None
    growth: Growth | Literal[""] = ""
    tab_shape: TabShape = "round"
    tab_size: float = 1.0
    jitter: float = 1.0
    material: MaterialName = "plywood-3"
    neck: Typed = ""
    kerf: Typed = ""
    polylines: bool = False
    whimsies: Annotated[tuple[WhimsySetting, ...], msgspec.Meta(max_length=30)] = ()
    font: KeptFile | None = None
    picture: KeptFile | None = None
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0


@dataclass(frozen=True, slots=True)
class Version:
    format: int
    folder: str
    settings: Settings  # Those that it was made with.
    report: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Record:
    format: int
    name: str
    settings: Settings


@dataclass(frozen=True, slots=True)
class Design:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def changed_s(self) -> float:
        return (self.folder / "design.json").stat().st_mtime

    def read(self) -> tuple[str, Settings]:
        """Return the design's name and its settings."""
        record = read_json(self.folder / "design.json", _Record, _FORMAT, _REMEDY)
        return record.name, record.settings

    def write(self, name: str, settings: Settings) -> None:
        write_json(self.folder / "design.json", _Record(_FORMAT, name, settings))

    def keep(self, upload: Upload) -> KeptFile:
        """Copy an upload into the design, under a name of our own."""
        suffix = _SUFFIX.search(upload.name.lower())
        kept = KeptFile(secrets.token_hex(6) + (suffix[0] if suffix else upload.path.suffix), upload.name)
        write_bytes(self.file(kept).path, upload.path.read_bytes())
        return kept

    def file(self, kept: KeptFile) -> Upload:
        return Upload(self.folder / "files" / kept.file, kept.name)

    def version_folders(self) -> list[Path]:
        """Return the folders of the finished versions, the oldest first."""
        return sorted(each.parent for each in self.folder.glob("versions/*/version.json"))

    def latest(self) -> Version | None:
        folders = self.version_folders()
        return read_json(folders[-1] / "version.json", Version, _FORMAT, _REMEDY) if folders else None

    def next_folder(self) -> Path:
        """Return where the next version's files go. No name is used twice, so a browser never shows an old file."""
        numbers = [int(each.name.partition("-")[0]) for each in self.version_folders()]
        return self.folder / "versions" / f"{max(numbers, default=0) + 1:06}-{secrets.token_hex(4)}"

    def commit(self, folder: Path, settings: Settings, report: dict[str, Any]) -> None:
        """Make a folder the latest version. Remove the oldest, and any that was left unfinished."""
        write_json(folder / "version.json", Version(_FORMAT, folder.name, settings, report))
        for stale in set(folder.parent.iterdir()).difference(self.version_folders()[-_VERSIONS_KEPT:]):
            shutil.rmtree(stale, ignore_errors=True)

    def take_back(self, version: str) -> None:
        """Go back to the version before, and to its settings, if `version` is the latest and not the only one."""
        folders = self.version_folders()
        if len(folders) > 1 and folders[-1].name == version:
            delete_file(folders[-1] / "version.json", "This cut cannot be undone")
            if earlier := self.latest():
                self.write(self.read()[0], earlier.settings)

    def delete(self) -> None:
        delete_folder(self.folder, "The design cannot be deleted")


class Designs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def all(self) -> list[Design]:
        """Return every design, the one that was changed last first."""
        found = [Design(each.parent) for each in self._folder.glob("*/design.json") if _ID.fullmatch(each.parent.name)]
        return sorted(found, key=lambda design: -design.changed_s)

    def new(self) -> Design:
        return Design(self._folder / secrets.token_hex(6))

    def find(self, design_id: str) -> Design | None:
        is_known = _ID.fullmatch(design_id) and (self._folder / design_id / "design.json").exists()
        return Design(self._folder / design_id) if is_known else None
