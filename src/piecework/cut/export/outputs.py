"""The files that a cut is written to."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.core.files import StrPath, write_bytes
from piecework.core.outputs import check_output
from piecework.cut.export.pieces import pieces_json
from piecework.cut.export.sheets import Pen, cut_sheet, engraving_layers, preview_sheet, separate_sheet
from piecework.cut.faults.finishing import Finished
from piecework.cut.geometry.network import Network
from piecework.cut.report import Report, report_on
from piecework.drawing.sheet import Sheet
from piecework.drawing.writing import SHEET_SUFFIXES, write_sheet

if TYPE_CHECKING:
    from piecework.cut.export.profiles import PrintPicture

PathsLike: TypeAlias = StrPath | Iterable[StrPath]

VIEW_SUFFIXES = (".png", ".json")
"""Files to look at, which no laser is given."""

_SEPARATE_WIDENING = 1.5  # The page of separate pieces is this many times as wide as the board.


def checked_paths(
    paths: PathsLike | None, inputs: Sequence[StrPath], suffixes: Sequence[str] = (*SHEET_SUFFIXES, ".json")
) -> list[Path]:
    """Accept one path, several or none. Make sure that each can be written, and is none of the inputs."""
    listed = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths or ()]
    for path in listed:
        check_output(path, suffixes, inputs)
    return listed


def write_each(
    paths: Sequence[Path],
    network: Network,
    engraving: Sequence[Points],
    for_the_laser: Callable[[], Sheet],
    for_the_eye: Callable[[], Sheet],
) -> tuple[str, ...]:
    """Write to each file what its suffix stands for, and return their names."""
    for path in paths:
        match path.suffix.lower():
            case ".json":
                write_bytes(path, pieces_json(network, engraving))
            case ".png":
                write_sheet(path, for_the_eye())
            case _:
                write_sheet(path, for_the_laser())
    return tuple(map(str, paths))


@dataclass(frozen=True, slots=True, kw_only=True)
class Outputs:
    """The files that were asked for, and how a new cut is to be drawn in them."""

    paths: list[Path]
    picture: "PrintPicture | None"
    separate: bool
    polylines: bool
    pen: Pen


def print_picture(picture: StrPath, paths: Sequence[Path], inputs: Sequence[StrPath], separate: bool) -> "PrintPicture":
    """Load the picture to print, and find out now, before any long work, whatever would stop it being written."""
    from piecework.cut.export.profiles import load_print_picture  # Slow to import.

    if separate:
        raise InputError("Separate pieces would not match a printed picture. Leave out one of the two.")
    checked_paths(_picture_paths(paths[0]) if paths else None, inputs)
    return load_print_picture(Path(picture))


def write_design(
    cut: Finished, engraving: Sequence[Points], size_mm: complex, outputs: Outputs, kerf_mm: float
) -> Report:
    """Write a new cut of a board of this size, and return its report. The places of faults are those on the page."""
    page_mm, layers, notes, extras = size_mm, [], list[str](), {}
    if outputs.picture and outputs.paths:
        from piecework.cut.export import printing  # Slow to import.

        pixels, notes = printing.cropped_to(outputs.picture.pixels, size_mm)
        picture = replace(outputs.picture, pixels=pixels)
        notes += picture.notes
        cut, engraving = cut.shifted(printing.MARGIN_MM), [line + printing.MARGIN_MM for line in engraving]
        page_mm, layers = size_mm + 2 * printing.MARGIN_MM, [printing.registration_marks(size_mm)]
        print_path, preview_path = _picture_paths(outputs.paths[0])
        extras[print_path] = printing.print_sheet(pixels, size_mm, picture.icc_profile)
        extras[preview_path] = printing.finished_sheet(cut.network, engraving, picture.in_srgb(), size_mm, kerf_mm)

    @cache
    def for_the_laser() -> Sheet:
        if outputs.separate:
            width_mm = _SEPARATE_WIDENING * size_mm.real
            return separate_sheet(cut.network, engraving, width_mm, outputs.pen, kerf_mm, outputs.polylines)
        return cut_sheet(cut, page_mm, outputs.pen, [*layers, *engraving_layers(engraving)])

    files = write_each(
        outputs.paths, cut.network, engraving, for_the_laser, lambda: preview_sheet(cut.network, cut.faults, engraving)
    )
    for path, sheet in extras.items():
        write_sheet(path, sheet)
    return replace(report_on(cut.network, cut.faults, notes), files=(*files, *map(str, extras)))


def _picture_paths(cut_path: Path) -> tuple[Path, Path]:
    """Return the names of the print and the preview that go with a cut file."""
    return cut_path.with_name(f"{cut_path.stem}-print.pdf"), cut_path.with_name(f"{cut_path.stem}-preview.png")
