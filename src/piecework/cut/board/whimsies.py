"""Make silhouettes fit to cut, and find them places on the board."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.plane import as_xy, dot, length, subdivide
from piecework.cut.board.layout import Board
from piecework.cut.board.lettering import Lettering
from piecework.cut.board.silhouettes import Silhouette
from piecework.cut.geometry.shapes import (
    Region,
    as_paths,
    as_points,
    corner_and_size,
    long_side,
    opening,
    polygons_of,
    rings_of,
    transformed,
    without_holes,
)
from piecework.cut.geometry.thickness import thin_middles

CLEARANCE_NECKS = 3.0
"""The least room round a whimsy."""

# These are judgements, which the tests check on the shipped whimsies with necks of 2 mm.
# In necks.
_SLOT = 1.2  # Anything narrower is closed.
_LIMB = 1.12  # What a thin limb is thickened to.
_TIP = 0.3  # The radius that points are rounded to.
_ENGRAVING_INSET = 0.1  # Engraved lines stay this far inside the cut.
_LEAST_ENGRAVED = 3.0  # A shorter line may lie across a tie, and would weaken it.
_TIE = 1.3  # The width of the bar that holds a separate part.
_LETTER_HEIGHT = 15.0  # The least for a shape in several parts, which is most often a word.
_LEAST_SIZE = 6.0  # Of a whimsy's long side.
_DEFAULT_SIZE = 28.0  # Below this, legs and antlers turn to lumps.
# As shares of a typical piece's side.
_LONGEST = 2.5  # The most that the default size gives a thin whimsy's long side.
_AMPLE_CLEARANCE = 1.3  # More room than this round a whimsy makes a place no better.

_TIE_SAG = 0.3  # How much longer a tie may be for each millimetre lower, so that letters are tied at their feet.
_THICKENING_PASSES = 8
_SHRINKS = (1.0, 0.85, 0.7, 0.55, 0.4)  # Shares of the default size, which are tried in turn until a whimsy fits.
_PLACES_TRIED = 400
_NOTICEABLE = 0.5  # An area, in square necks.


@dataclass(frozen=True, slots=True)
class Whimsy:
    """A piece shaped like a thing."""

    source: StrPath | Lettering  # A drawing, a picture, some words, or the name of a whimsy that comes with piecework.
    at_mm: tuple[float, float] | None = None  # Its middle, from the board's top left. By default a place is found.
    size_mm: float | None = None  # Its long side. By default it has about the area of a piece.
    turn_deg: float = 0.0  # Clockwise.


@dataclass(frozen=True, slots=True, kw_only=True)
class PlacedWhimsy:
    """Where a whimsy was put, and how large it was made."""

    name: str
    x_mm: float
    y_mm: float
    size_mm: float
    covered_share: float  # Of its silhouette.


def place_whimsies(
    outline: Region,
    whimsies: Sequence[tuple[Whimsy, Silhouette]],
    side_mm: float,
    neck_mm: float,
    rng: np.random.Generator,
) -> tuple[Board, list[PlacedWhimsy], list[str]]:
    """Return the board with its whimsies, what became of each, and what the maker should be told."""
    board, placed, notes = Board(outline), {}, []
    # Those with a place of their own go first.
    for number, (whimsy, silhouette) in sorted(enumerate(whimsies), key=lambda each: each[1][0].at_mm is None):
        name = silhouette.name
        if not np.isfinite([whimsy.turn_deg, whimsy.size_mm or 0, *(whimsy.at_mm or ())]).all():
            raise InputError(f"{name}: its place, size or turn is not a number. Give finite ones.")
        turn = np.exp(1j * np.radians(whimsy.turn_deg))
        default_mm = _default_size(silhouette.solid, side_mm, neck_mm)
        turned = transformed(silhouette.solid, turn)
        size_mm, middle_mm = _size_and_place(board, turned, whimsy, name, default_mm, side_mm, neck_mm, rng)
        solid = transformed(turned, size_mm, middle_mm)
        shape, changes = cuttable(solid, neck_mm, 1j * turn)
        holes = [transformed(hole, turn * size_mm, middle_mm) for hole in silhouette.holes]
        engraving = [
            rings_of(hole)[0] for hole in holes if hole.area > _NOTICEABLE * neck_mm**2 and shape.contains(hole)
        ]
        changes += [f"holes are on the layer named engrave ({len(engraving)})"] if engraving else []
        engraving += _buried_outlines(solid, shape, neck_mm) if len(polygons_of(solid)) > 1 else []
        board = Board(outline, [*board.whimsies, shape], [*board.engraving, *engraving])
        notes += [*silhouette.notes, *([f"{name}: {', and '.join(changes)}."] if changes else [])]
        placed[number] = PlacedWhimsy(
            name=name,
            x_mm=round(middle_mm.real, 1),
            y_mm=round(middle_mm.imag, 1),
            size_mm=round(size_mm, 1),
            covered_share=round(shape.intersection(solid).area / solid.area, 3),
        )
    return board, [placed[number] for number in sorted(placed)], notes


def _buried_outlines(parts: Region, shape: Region, neck_mm: float) -> list[Points]:
    """Return where the outlines of separate parts run under filled slots. Engraved, they keep letters legible."""
    buried = shapely.line_merge(parts.boundary.intersection(shape.buffer(-_ENGRAVING_INSET * neck_mm)))
    return [line for line in as_paths(buried) if length(line) > _LEAST_ENGRAVED * neck_mm]


def _default_size(shape: Region, side_mm: float, neck_mm: float) -> float:
    """Return the long side that gives a shape about the area of a piece, but keeps its details large enough to cut."""
    size = corner_and_size(shape)[1]
    legible_mm = _LETTER_HEIGHT * neck_mm / min(size.real, size.imag) if len(polygons_of(shape)) > 1 else 0
    return float(max(min(side_mm / np.sqrt(shape.area), _LONGEST * side_mm), _DEFAULT_SIZE * neck_mm, legible_mm))


def cuttable(silhouette: Region, neck_mm: float, down: complex) -> tuple[Region, list[str]]:
    """Return one solid shape with no thin limb and no narrow slot, and what was done to it, in words."""
    joined, ties, left_out = _in_one_part(silhouette, neck_mm, down)
    shape = _without_slots(joined, neck_mm)
    slots, limbs = shape.difference(joined), []
    wanted_mm = neck_mm * (1 + _LIMB) / 2
    for _ in range(_THICKENING_PASSES):
        middles = thin_middles(shape, wanted_mm)
        # Blunting a point may leave a knob, which needs a neck too.
        middles = middles if len(middles) else thin_middles(_blunted(shape, neck_mm), wanted_mm, caution=_LIMB)
        if not len(middles):
            break
        limbs.append(shapely.union_all(shapely.buffer(as_points(middles), _LIMB * neck_mm / 2, quad_segs=12)))
        shape = _without_slots(shape.union(limbs[-1]), neck_mm)
    noticeable = sum(part.area > _NOTICEABLE * neck_mm**2 for part in polygons_of(slots))
    changes = {
        f"slots too narrow to cut were closed ({noticeable})": noticeable,
        "thin limbs were thickened": limbs,
        f"separate parts were tied on ({ties})": ties,
        f"specks were left out ({left_out})": left_out,
    }
    return _blunted(shape, neck_mm).simplify(neck_mm / 2000), [words for words, happened in changes.items() if happened]


def _blunted(shape: Region, neck_mm: float) -> Region:
    return polygons_of(opening(shape, _TIP * neck_mm))[0]


def _without_slots(shape: Region, neck_mm: float) -> Region:
    """Fill all that a disc cannot reach from outside: holes, slots, and pockets with a narrow mouth."""
    radius_mm = _SLOT * neck_mm / 2
    closed = without_holes(shape.buffer(radius_mm)).buffer(-radius_mm)
    return without_holes(closed.union(shape.buffer(-neck_mm / 100)))


def _in_one_part(silhouette: Region, neck_mm: float, down: complex) -> tuple[Region, int, int]:
    """Tie each part to the body, the nearest first. Return the whole, and how many were tied and left out."""
    body: Region
    body, *others = polygons_of(silhouette)
    parts = [part for part in others if part.area > _NOTICEABLE * neck_mm**2]
    ties = len(parts)
    while parts:
        part = parts.pop(shapely.distance(body, parts).argmin())
        body = shapely.union_all([body, part, _tie(body, part, _TIE * neck_mm, down)])
    return body, ties, len(others) - ties


def _tie(body: Region, part: Region, width_mm: float, down: complex) -> Region:
    """Return a short, low bar between places at which two shapes are thick enough to take one."""
    body, part = (each if (core := each.buffer(-width_mm / 2)).is_empty else core for each in (body, part))
    starts = np.concatenate([subdivide(ring, width_mm / 4) for ring in rings_of(part)])
    # Of places that are as near and as low, the most central is taken, as under the dot of an i.
    costs = shapely.distance(body, as_points(starts)) - _TIE_SAG * dot(np.array(down), starts)
    costs += _TIE_SAG / 4 * np.abs(starts - starts.mean())
    return shapely.shortest_line(body, shapely.Point(as_xy(starts[costs.argmin()]))).buffer(width_mm / 2)


def _size_and_place(
    board: Board,
    shape: Region,
    whimsy: Whimsy,
    name: str,
    default_mm: float,
    side_mm: float,
    neck_mm: float,
    rng: np.random.Generator,
) -> tuple[float, complex]:
    """Return the long side and the middle of a whimsy. A size that was not asked for shrinks until it fits."""
    least_mm = _LEAST_SIZE * neck_mm
    if whimsy.size_mm is not None and whimsy.size_mm < least_mm:
        raise InputError(f"{name}: {whimsy.size_mm:g} mm is too small for the neck. Give {least_mm:g} mm or more.")
    places = np.array([complex(*whimsy.at_mm)]) if whimsy.at_mm else rng.permutation(board.samples(_PLACES_TRIED))
    rough = shape.simplify(0.005)
    walls = board.free.boundary.simplify(neck_mm / 10)

    def best_place(size_mm: float) -> tuple[complex, float]:
        copies = np.array([transformed(rough, size_mm, place) for place in places], object)
        clearances_mm = np.where(shapely.contains(board.free, copies), shapely.distance(walls, copies), 0)
        best = np.minimum(clearances_mm, _AMPLE_CLEARANCE * side_mm).argmax()
        return complex(places[best]), clearances_mm[best]

    shapely.prepare(board.free)
    wanted_mm = (
        CLEARANCE_NECKS * neck_mm if whimsy.size_mm or whimsy.at_mm else max(CLEARANCE_NECKS * neck_mm, side_mm / 2)
    )
    for size_mm in [whimsy.size_mm] if whimsy.size_mm else [max(default_mm * share, least_mm) for share in _SHRINKS]:
        place, clearance_mm = best_place(size_mm)
        if clearance_mm >= wanted_mm:
            break
    if clearance_mm >= CLEARANCE_NECKS * neck_mm:
        return float(size_mm), place

    smaller = np.floor(np.geomspace(max(min(size_mm, long_side(board.outline)), least_mm), least_mm, 24))
    fitting = next(
        (each for each in smaller if each >= least_mm and best_place(each)[1] >= CLEARANCE_NECKS * neck_mm), None
    )
    where = f"at {place.real:g},{place.imag:g}" if whimsy.at_mm else "on the board"
    remedy = f"{fitting:g} mm would fit." if fitting else "Choose another place, fewer whimsies or a larger board."
    raise InputError(
        f"{name}: at {size_mm:.0f} mm it has no room {where}, with {CLEARANCE_NECKS * neck_mm:g} mm round it. {remedy}"
    )
