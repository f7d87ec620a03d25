"""From a maker's settings to a cut."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from piecework.core.choices import CutStyle, Growth, MaterialName, TabShape
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.options import check_grid, check_seed
from piecework.core.progress import Progress, silent
from piecework.cut.board.lettering import Lettering
from piecework.cut.board.materials import choose_material
from piecework.cut.board.outline import make_outline
from piecework.cut.board.silhouettes import read_silhouette
from piecework.cut.board.whimsies import Whimsy
from piecework.cut.export.outputs import VIEW_SUFFIXES, Outputs, PathsLike, checked_paths, print_picture, write_design
from piecework.cut.export.sheets import Pen
from piecework.cut.faults.detection import Requirements
from piecework.cut.faults.finishing import Finished, finish
from piecework.cut.faults.locks import held_by_one
from piecework.cut.faults.repairing import best_round, repair_rounds
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.shapes import Region, corner_and_size
from piecework.cut.report import Report
from piecework.cut.room import Plan, lay_out
from piecework.cut.styles import style_named
from piecework.cut.styles.base import Look, Request, StyleSpec

# These are judgements, with no tuning on record.
_MOST_ATTEMPTS, _LEAST_ATTEMPTS = 12, 3
_PIECES_ATTEMPTED = 900  # Between those two, a larger cut is attempted less often, so that the wait stays short.
_USUAL_SIDE_NECKS = 20  # Of a piece, on a board whose size is left to us. Every style has room in it.
_MOST_OBLONG = 2.0  # A longer cell of a grid has no room for its tabs.


def make(
    output: PathsLike | None = None,
    *,
    pieces: int | tuple[int, int],
    size_mm: tuple[float, float] | None = None,
    board: StrPath = "rectangle",
    style: CutStyle = "classic",
    growth: Growth | None = None,
    tab_size: float = 1.0,
    tab_shape: TabShape = "round",
    jitter: float = 1.0,
    whimsies: Iterable[Whimsy | Lettering | StrPath] = (),
    material: MaterialName = "plywood-3",
    kerf_mm: float | None = None,
    min_neck_mm: float | None = None,
    picture: StrPath | None = None,
    separate: bool = False,
    polylines: bool = False,
    pen: Pen | None = None,
    rough: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Design a jigsaw, repair it, check it as it will be written, and write it.

    Args:
        output: One or more files: SVG, DXF or PDF to cut, PNG to look at, or JSON for the outline of each piece.
        pieces: How many, whimsies included. A classic grid may come to a few more or less, or be (rows, columns).
        size_mm: Width and height. An outline from a file is scaled to fit, and by default stays as drawn.
        board: "rectangle", "circle", or a drawing or a picture of an outline.
        style: "classic", "rings", "hexagons" and "random" have tabs. "organic" pieces are grown into each other.
        growth: How organic pieces look. By default, the richest that their size allows.
        tab_size: From 0.6 to 1.4 times the usual.
        tab_shape: "round", "ball", "square" or "arrow".
        jitter: How much tabs and corners vary, from 0 to 2 times the usual.
        whimsies: Pieces shaped like things.
        material: Gives the kerf and the least neck, unless `kerf_mm` or `min_neck_mm` does.
        picture: Adds a file to print and a preview beside the first output, and registration marks.
        separate: Write each piece closed and apart, enlarged to make up for the kerf.
        polylines: Write curves as short straight lines, for a program that reads nothing else.
        pen: The colours and width of the lines.
        rough: Only draw a first attempt, to look at. It is not repaired or checked, and cannot be written for a laser.
        seed: The same arguments and seed give the same cut.
        progress: Called with a stage's name, the steps done and the steps in all. Raise from it to cancel.
    """
    check_seed(seed)
    spec, look = style_named(style), Look(growth=growth, tab_size=tab_size, tab_shape=tab_shape, jitter=jitter)
    spec.joins.check(look)
    grid, total = _grid_and_total(pieces, spec, style)
    requirements = Requirements(choose_material(material, kerf_mm, min_neck_mm))
    neck_mm, kerf_mm = requirements.material.min_neck_mm, requirements.material.kerf_mm
    asked = [each if isinstance(each, Whimsy) else Whimsy(each) for each in whimsies]

    outline, notes = make_outline(board, size_mm, total * (_USUAL_SIDE_NECKS * neck_mm) ** 2)
    inputs = [board, *filter(None, [picture, *map(_file_of, asked)])]
    paths = checked_paths(output, inputs, VIEW_SUFFIXES) if rough else checked_paths(output, inputs)
    to_print = print_picture(picture, paths, inputs, separate) if picture and not rough else None
    outputs = Outputs(paths=paths, picture=to_print, separate=separate, polylines=polylines, pen=pen or Pen())

    if grid:
        total = _pieces_in_grid(grid, outline, len(asked), spec.joins.least_side_necks(look) * neck_mm)
    plan = Plan(
        outline=outline,
        whimsies=[(each, read_silhouette(each.source)) for each in asked],
        pieces=total,
        neck_mm=neck_mm,
        least_side_necks=spec.joins.least_side_necks(look),
        seed=seed,
    )
    laid_out, placed, layout_notes = lay_out(plan, growth or style, spec.joins.most_line_in_sides, kerf_mm)
    request, rng = Request(laid_out, plan.count, requirements, look, grid), np.random.default_rng([seed, 1])
    if rough:
        network, style_notes = _drawn(spec, request, rng, progress)
        cut = Finished(network, [], [])
    else:
        cut, style_notes = _best_attempt(spec, request, polylines, rng, progress)
    if len(cut.network) != total and not grid:
        notes.append(f"{total} pieces of a fair shape do not fill this board, so it has {len(cut.network)}.")

    report = write_design(cut, laid_out.engraving, corner_and_size(outline)[1], outputs, kerf_mm)
    all_notes = (*notes, *layout_notes, *style_notes, *report.notes)
    return replace(report, whimsies=tuple(placed), notes=all_notes, checked=not rough)


def _drawn(
    spec: StyleSpec, request: Request, rng: np.random.Generator, progress: Progress
) -> tuple[Network, list[str]]:
    """Divide the board into cells, and draw their joins. Lines that have run over each other are cut where they do."""
    cells = spec.divide(request, rng)
    network, notes = spec.joins.draw(cells, np.flatnonzero(~cells.is_fixed), request, rng, progress)
    return network.untangled(), notes


def _best_attempt(
    spec: StyleSpec, request: Request, polylines: bool, rng: np.random.Generator, progress: Progress
) -> tuple[Finished, list[str]]:
    """Start afresh if repair leaves faults, the wrong count, or a piece that only one other holds."""
    is_count_free = request.grid or (spec.has_grid and request.board.is_rectangle)
    total = None if is_count_free else request.count + len(request.board.whimsies)
    as_written = partial(finish, requirements=request.requirements, polylines=polylines)
    attempts = []
    for attempt in range(np.clip(_PIECES_ATTEMPTED // request.count, _LEAST_ATTEMPTS, _MOST_ATTEMPTS)):
        network, notes = _drawn(spec, replace(request, attempt=attempt), rng, progress)
        cut = best_round(repair_rounds(network, request.requirements, rng, progress, total), as_written)
        assert cut is not None  # Every round is accepted, and there is always one.
        miscount = abs(len(cut.network) - total) if total else 0
        # With a few pieces, or in a single row, the ends can only have one neighbour.
        dangling = 0 if is_count_free or request.count < 4 else held_by_one(cut.network)
        if dangling:
            notes.append(f"Pieces at the end of a narrow part are held by one neighbour only ({dangling}).")
        attempts.append(((len(cut.faults), miscount, dangling), cut, notes))
        if not any(attempts[-1][0]):
            break
    return min(attempts, key=lambda each: each[0])[1:]


def _grid_and_total(pieces: int | tuple[int, int], spec: StyleSpec, style: str) -> tuple[tuple[int, int] | None, int]:
    """Return the rows and columns if they were given, and the number of pieces. Refuse what is past the limits."""
    grid = (pieces[0], pieces[-1]) if isinstance(pieces, tuple | list) else None
    check_grid(grid)
    if grid and not spec.has_grid:
        raise InputError(f"The {style} style has no rows and columns. Give a number of pieces, or the classic style.")
    total = int(np.prod(pieces, dtype=object))
    if not 2 <= total <= spec.joins.most_pieces:
        raise InputError(
            f"{total} pieces is outside the limits of the {style} style. Give 2 to {spec.joins.most_pieces}."
        )
    return grid, total


def _pieces_in_grid(grid: tuple[int, int], outline: Region, whimsies: int, least_side_mm: float) -> int:
    """Return about how many pieces a grid makes of a board. Refuse cells that are too narrow for tabs."""
    (rows, cols), size_mm = grid, corner_and_size(outline)[1]
    narrow_mm, wide_mm = sorted([size_mm.real / cols, size_mm.imag / rows])
    if narrow_mm < least_side_mm or wide_mm > _MOST_OBLONG * narrow_mm:
        side_mm = max(np.sqrt(narrow_mm * wide_mm), least_side_mm)
        fitting = f"{max(int(size_mm.imag / side_mm), 1)}x{max(int(size_mm.real / side_mm), 1)}"
        raise InputError(
            f"{rows} rows by {cols} columns makes cells of {size_mm.real / cols:.1f}x{size_mm.imag / rows:.1f} mm. "
            f"They must be {least_side_mm:g} mm or more, and at most twice as long as wide. Try {fitting}."
        )
    return max(round(rows * cols * outline.area / outline.envelope.area), whimsies + 2)


def _file_of(whimsy: Whimsy) -> StrPath | None:
    return whimsy.source.font if isinstance(whimsy.source, Lettering) else whimsy.source
