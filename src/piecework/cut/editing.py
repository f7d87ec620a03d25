"""Change one part of a cut, and keep the rest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import shapely
from scipy.spatial import KDTree

from piecework.core.choices import CutStyle, Growth, MaterialName, TabShape
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.options import check_seed
from piecework.core.progress import Progress, silent
from piecework.cut.board.layout import Board
from piecework.cut.board.materials import choose_material
from piecework.cut.export.outputs import PathsLike, checked_paths, write_each
from piecework.cut.export.sheets import Pen, cut_sheet, preview_sheet
from piecework.cut.faults.detection import Requirements, find_faults
from piecework.cut.faults.finishing import finish
from piecework.cut.faults.sizes import typical_area
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.shapes import deep_point
from piecework.cut.opening import OpenCut, open_cut
from piecework.cut.report import Report, report_on
from piecework.cut.styles import style_named
from piecework.cut.styles.base import Joins, Look, Request
from piecework.cut.styles.recutting import has_room, with_joins_redrawn, with_whimsy_moved
from piecework.drawing.curves import Curve

Place: TypeAlias = tuple[float, float]

# These are judgements, with no tuning on record.
_ATTEMPTS = 12  # At drawing one change so that it adds no fault.
_SAME_PIECE = 0.05  # In millimetres, and square ones. Rounding changes a piece by less.
_GROWN_WINDING = 2.1  # Joins longer than this many times the way between their ends were grown. Tabs come to about 1.6.


def edit(
    file: StrPath,
    output: PathsLike,
    *,
    move_mm: Iterable[tuple[Place, Place]] = (),
    merge_mm: Iterable[tuple[Place, Place]] = (),
    redraw_mm: Iterable[Place] = (),
    style: CutStyle | None = None,
    growth: Growth | None = None,
    tab_size: float = 1.0,
    tab_shape: TabShape = "round",
    jitter: float = 1.0,
    material: MaterialName = "plywood-3",
    kerf_mm: float | None = None,
    min_neck_mm: float | None = None,
    polylines: bool = False,
    pen: Pen | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    """Change some pieces of a cut file, check it, and write it anew. The other arguments are those of `make`.

    Places are in millimetres from the top left of the page. Moves are made first, then merges, and then new joins.

    Args:
        move_mm: For each whimsy to move, a point on it and where that point is to go.
        merge_mm: For each two neighbours that are to be one piece, a point on each.
        redraw_mm: A point on each piece whose joins are to be drawn again.
        style: The style of new joins. By default they are grown if the cut's are, and classic if not.
    """
    check_seed(seed)
    look = Look(growth=growth, tab_size=tab_size, tab_shape=tab_shape, jitter=jitter)
    requirements = Requirements(choose_material(material, kerf_mm, min_neck_mm))
    moves, merges, redraws = list(move_mm), list(merge_mm), list(redraw_mm)
    if not (moves or merges or redraws):
        raise InputError(f"{file}: no change was asked for. Name a piece to redraw, two to merge, or a whimsy to move.")
    paths = checked_paths(output, [file])
    progress("Reading", 0, 1)
    opened = open_cut(Path(file), requirements.material.min_neck_mm)
    before = network = opened.network
    joins = style_named(style or ("organic" if growth or _is_grown(network) else "classic")).joins
    joins.check(look)
    editor = _Editor(file, joins, look, requirements, np.random.default_rng([seed, 2]), progress)

    for start, end in moves:
        opened = _with_engraving_moved(
            opened, network, editor.piece_at(network, start), complex(*end) - complex(*start)
        )
        network = editor.move(network, start, end)
    for one, other in merges:
        network = editor.merge(network, one, other)
    for place in redraws:
        network = editor.redraw(network, place)

    cut = finish(network, requirements, polylines=polylines, known=opened.known_curves())
    sheet = partial(cut_sheet, cut, opened.page_mm, pen or Pen(), opened.other_layers())
    picture = partial(preview_sheet, cut.network, cut.faults, opened.engraving)
    files = write_each(paths, cut.network, opened.engraving, sheet, picture)
    notes = list(opened.notes)
    if opened.line_faults:
        notes.append(f"Gaps, stray lines and doubled lines were repaired too ({len(opened.line_faults)}).")
    notes += opened.notes_on_writing()
    kept = _pieces_kept(before, network)
    changes = [f"{len(before) - kept} of the {len(before)} pieces were changed, and the other {kept} are as they were."]
    return replace(report_on(cut.network, cut.faults, notes), changes=tuple(changes), files=files)


@dataclass(frozen=True, slots=True)
class _Editor:
    """Makes one change at a time. Each takes a network and returns the changed one."""

    file: StrPath
    joins: Joins
    look: Look
    requirements: Requirements
    rng: np.random.Generator
    progress: Progress

    def piece_at(self, network: Network, place: Place) -> int:
        if (piece := network.piece_at(complex(*place))) is None:
            raise self._refusal(place, "is on no piece. Give millimetres from the top left of the page")
        return piece

    def merge(self, network: Network, one: Place, other: Place) -> Network:
        pair = sorted([self.piece_at(network, one), self.piece_at(network, other)])
        between = np.flatnonzero((np.sort(network.owners, axis=1) == pair).all(axis=1))
        if not len(between):
            raise self._refusal(
                other, f"is not on a neighbour of the piece at {one[0]:g},{one[1]:g}. Choose two that touch"
            )
        marker = deep_point(network.polygons[pair[0]])
        markers = replace(network.markers, merged=np.append(network.markers.merged, marker))
        return replace(network, markers=markers).without(between)

    def redraw(self, network: Network, place: Place) -> Network:
        piece = self.piece_at(network, place)
        if network.is_fixed[network.edges_of(piece)].all():
            raise self._refusal(place, "is on a whimsy, or a piece with no joins. Choose another piece")
        request = self._request(network)
        return self._best_of(network, place, lambda: with_joins_redrawn(network, piece, self.joins, request, self.rng))

    def move(self, network: Network, start: Place, end: Place) -> Network:
        piece, by_mm = self.piece_at(network, start), complex(*end) - complex(*start)
        if not network.is_whimsy[piece]:
            raise self._refusal(start, "is not on a whimsy. Only whimsies can be moved")
        if not has_room(network, piece, by_mm, self.requirements.material.min_neck_mm):
            raise self._refusal(end, "is too near the edge, or another whimsy. Choose a place with more room")
        request = self._request(network)
        return self._best_of(
            network, end, lambda: with_whimsy_moved(network, piece, by_mm, self.joins, request, self.rng)
        )

    def _request(self, network: Network) -> Request:
        """Return a request whose pieces have the size of this cut's, which is all that joins ask of it."""
        side_mm = np.sqrt(typical_area(network))
        return Request(Board(shapely.box(0, 0, side_mm, side_mm)), 1, self.requirements, self.look)

    def _best_of(self, network: Network, place: Place, attempt: Callable[[], Network | None]) -> Network:
        """Return the first attempt that keeps the count and adds no fault, or else the nearest to that."""
        allowed, tried = len(find_faults(network, self.requirements)), []
        for number in range(_ATTEMPTS):
            self.progress("Drawing", number, _ATTEMPTS)
            if (result := attempt()) is not None:
                added = max(len(find_faults(result, self.requirements)) - allowed, 0)
                tried.append(((added, abs(len(result) - len(network))), result))
                if not any(tried[-1][0]):
                    break
        if not tried:
            raise self._refusal(place, "has no room for new joins. Try another seed or style")
        return min(tried, key=lambda each: each[0])[1]

    def _refusal(self, place: Place, words: str) -> InputError:
        return InputError(f"{self.file}: the point {place[0]:g},{place[1]:g} {words}.")


def _pieces_kept(before: Network, after: Network) -> int:
    """Count the pieces that still have the same area and the same bounds."""
    old, new = (np.column_stack([each.areas, shapely.bounds(each.polygons)]) for each in (before, after))
    return int(np.count_nonzero(KDTree(new).query(old)[0] < _SAME_PIECE))


def _is_grown(network: Network) -> bool:
    inner = np.flatnonzero(~network.is_fixed)
    direct_mm = sum(abs(network.edges[number][-1] - network.edges[number][0]) for number in inner)
    return bool(network.lengths[inner].sum() > _GROWN_WINDING * direct_mm)


def _with_engraving_moved(opened: OpenCut, network: Network, piece: int, by_mm: complex) -> OpenCut:
    """Let what is engraved on a piece go with it."""

    def moved(curve: Curve) -> Curve:
        return curve + by_mm if network.piece_at(curve[0, 0]) == piece else curve

    return replace(
        opened, engraved=[replace(each, curves_mm=list(map(moved, each.curves_mm))) for each in opened.engraved]
    )
