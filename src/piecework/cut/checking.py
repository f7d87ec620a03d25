"""Check and repair anyone's cut file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from piecework.core.choices import MaterialName
from piecework.core.files import StrPath
from piecework.core.options import check_seed
from piecework.core.progress import Progress, silent
from piecework.cut.board.materials import choose_material
from piecework.cut.export.outputs import PathsLike, checked_paths, write_each
from piecework.cut.export.sheets import Pen, cut_sheet, preview_sheet
from piecework.cut.faults.changes import changes_between
from piecework.cut.faults.detection import Fault, Requirements, find_faults
from piecework.cut.faults.finishing import Finished, finish
from piecework.cut.faults.relaxing import relax
from piecework.cut.faults.repairing import best_round, repair_rounds
from piecework.cut.faults.sizes import LEAST_SIDE_NECKS, typical_area
from piecework.cut.geometry.mesh import mesh_of
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.thickness import thin_chords
from piecework.cut.opening import OpenCut, open_cut
from piecework.cut.report import Report, report_on
from piecework.drawing.sheet import Sheet, side_by_side

_STAGE = "Checking"
# These are judgements, with no tuning on record.
_SAME_FAULT_NECKS = 5  # Two faults of one kind that are nearer than this are the same fault.
_SAME_WIDTH_MM = 0.04  # Writing curves may change the width of a neck by this much.
_LINE_REPAIRS = {
    "gap": "a gap was closed",
    "stray line": "a stray line was removed",
    "cut twice": "a doubled line was removed",
}


def check(
    file: StrPath,
    output: PathsLike | None = None,
    *,
    width_mm: float | None = None,
    whimsies_at_mm: Iterable[tuple[float, float]] = (),
    any_size: bool = False,
    material: MaterialName = "plywood-3",
    kerf_mm: float | None = None,
    min_neck_mm: float | None = None,
    progress: Progress = silent,
) -> Report:
    """Count the pieces of an SVG, DXF or PDF cut, and find its faults.

    Args:
        file: The lines in its group or layer named "cut" are read, or else all of its lines.
        output: Files for a picture of the pieces, with the faults numbered.
        width_mm: Scale the cut to this width first.
        whimsies_at_mm: A point in each piece that may be loose or odd in size. Our own files know theirs.
        any_size: Let pieces be as large or small as they like, short of scraps.
        material: Gives the kerf and the least neck, unless `kerf_mm` or `min_neck_mm` does.
        progress: Called with a stage's name, the steps done and the steps in all. Raise from it to cancel.
    """
    requirements = Requirements(choose_material(material, kerf_mm, min_neck_mm), any_size)
    paths = checked_paths(output, [file])
    opened, faults, notes = _inspect(Path(file), width_mm, whimsies_at_mm, requirements, progress)
    faults += opened.line_faults
    picture = partial(preview_sheet, opened.network, faults, opened.engraving)
    files = write_each(paths, opened.network, opened.engraving, picture, picture)
    return replace(report_on(opened.network, faults, notes), files=files)


def repair(
    file: StrPath,
    output: PathsLike,
    *,
    width_mm: float | None = None,
    whimsies_at_mm: Iterable[tuple[float, float]] = (),
    any_size: bool = False,
    material: MaterialName = "plywood-3",
    kerf_mm: float | None = None,
    min_neck_mm: float | None = None,
    polylines: bool = False,
    pen: Pen | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Repair a cut's faults, and write it anew. The other arguments are those of `check` and `make`.

    The result never has more faults of any kind than the file had, nor a thinner neck.

    Args:
        output: One or more files: SVG, DXF or PDF to cut, or PNG to see it before and after.
    """
    check_seed(seed)
    requirements = Requirements(choose_material(material, kerf_mm, min_neck_mm), any_size)
    neck_mm = requirements.material.min_neck_mm
    paths = checked_paths(output, [file])
    opened, faults, notes = _inspect(Path(file), width_mm, whimsies_at_mm, requirements, progress)
    before = opened.network
    as_written = partial(finish, requirements=requirements, polylines=polylines, known=opened.known_curves())
    cut = None
    if faults:
        is_better = partial(_is_better, before=before, faults_before=faults, neck_mm=neck_mm)
        cut = best_round(
            repair_rounds(before, requirements, np.random.default_rng(seed), progress), as_written, is_better
        )
        # Widening the necks alone may help where the stronger measures do harm.
        cut = cut or best_round([relax(before, neck_mm)], as_written, is_better)
        notes += [] if cut else ["No repair made the pieces better, so they were left as they were."]
    cut = cut or as_written(before)
    notes += opened.notes_on_writing()

    faults += opened.line_faults
    changes = changes_between(before, cut.network, neck_mm)

    def before_and_after() -> Sheet:
        after = preview_sheet(cut.network, cut.faults, opened.engraving, changes.new_lines)
        return side_by_side(preview_sheet(before, faults, opened.engraving), after, ("Before", "After"))

    sheet = partial(cut_sheet, cut, opened.page_mm, pen or Pen(), opened.other_layers())
    files = write_each(paths, cut.network, opened.engraving, sheet, before_and_after)
    mended = [fault for fault in faults if not any(_is_same(fault, left, neck_mm) for left in cut.faults)]
    cleaned = [f"At {each.x_mm:.0f},{each.y_mm:.0f}, {_LINE_REPAIRS[each.kind]}." for each in opened.line_faults]
    report = report_on(cut.network, cut.faults, notes)
    return replace(report, mended=tuple(mended), changes=(*changes.sentences, *cleaned), files=files)


def _inspect(
    path: Path,
    width_mm: float | None,
    whimsies_at_mm: Iterable[tuple[float, float]],
    requirements: Requirements,
    progress: Progress,
) -> tuple[OpenCut, list[Fault], list[str]]:
    """Open a file. Return it, the faults of its pieces, and what the maker should be told."""
    neck_mm = requirements.material.min_neck_mm
    progress(_STAGE, 0, 2)
    opened = open_cut(path, neck_mm, width_mm, whimsies_at_mm)
    progress(_STAGE, 1, 2)
    faults, notes = find_faults(opened.network, requirements), list(opened.notes)
    progress(_STAGE, 2, 2)
    if faults and (side_mm := np.sqrt(typical_area(opened.network))) < LEAST_SIDE_NECKS * neck_mm / 2:
        notes.append(f"Pieces of {side_mm:.1f} mm are too small for necks of {neck_mm:g} mm. Give a larger width.")
    return opened, faults, notes


def _is_better(cut: Finished, before: Network, faults_before: list[Fault], neck_mm: float) -> bool:
    """Whether a repair has fewer faults, no more of any one kind, and no neck thinner than the thinnest before."""
    if not cut.faults:
        return True
    if len(cut.faults) >= len(faults_before):
        return False
    if Counter(each.kind for each in cut.faults) - Counter(each.kind for each in faults_before):
        return False
    return _thinnest_mm(cut.network, neck_mm) >= _thinnest_mm(before, neck_mm) - _SAME_WIDTH_MM


def _thinnest_mm(network: Network, neck_mm: float) -> float:
    return float(thin_chords(mesh_of(network, neck_mm), neck_mm).widths_mm.min(initial=neck_mm))


def _is_same(one: Fault, other: Fault, neck_mm: float) -> bool:
    """Whether a fault from before a repair is the same as one that is left after it."""
    apart_mm = abs(complex(one.x_mm - other.x_mm, one.y_mm - other.y_mm))
    return one.kind == other.kind and apart_mm < _SAME_FAULT_NECKS * neck_mm
