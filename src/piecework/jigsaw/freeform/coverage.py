"""The region that a board covers: its gaps, and whether its outline can be the puzzle's border."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import shapely

from piecework.core.plane import as_xy, from_xy
from piecework.jigsaw.freeform.fit import Board
from piecework.jigsaw.freeform.shapes import Shape

# Tuned on the simulated cuts of docs/figures.md. Lengths are in sides, and areas in square sides.
_SEAM = 0.06  # A crack up to twice this wide is closed.
_LEAST_GAP = 0.12  # The area of the smallest hole that is taken for a missing piece.
_BORDER_SMOOTHING = 0.25  # The radius by which a border is smoothed.
_LEAST_TAB = 0.025  # What smoothing takes from a border, or adds to it, where it has a tab or a socket.
_RECTANGULAR_SHARE = 0.7  # A board that fills less of the rectangle round it is not squared to it.


def polygon_of(shape: Shape, factor: complex, shift: complex) -> shapely.Geometry:
    outer, *holes = (as_xy(shape.points[rim[::2]] * factor + shift) for rim in shape.rims)
    return shapely.make_valid(shapely.Polygon(outer, holes), method="structure")


def cardboard_of(shapes: Sequence[Shape], board: Board) -> shapely.Polygon:
    """Return the region that a board covers, with its seams closed."""
    pieces = [polygon_of(shapes[member], board.factors[member], board.shifts[member]) for member in board.members]
    closed = shapely.union_all(shapely.buffer(pieces, _SEAM, quad_segs=1)).buffer(-_SEAM, quad_segs=1)
    return cast(shapely.Polygon, max(shapely.get_parts(closed), key=lambda each: each.area))


def gaps_in(cardboard: shapely.Polygon) -> list[complex]:
    """Return a point in each hole that is large enough for a piece."""
    holes = [shapely.Polygon(ring) for ring in cardboard.interiors]
    return [complex(*hole.representative_point().coords[0]) for hole in holes if hole.area > _LEAST_GAP]


def is_whole(cardboard: shapely.Polygon) -> bool:
    return not gaps_in(cardboard) and _is_smooth(cardboard)


def _is_smooth(cardboard: shapely.Polygon) -> bool:
    """Tell whether a board's outline has no tab and no socket, and so can be the puzzle's border."""
    solid = shapely.Polygon(cardboard.exterior)
    for reach in (_BORDER_SMOOTHING, -_BORDER_SMOOTHING):
        smooth = solid.buffer(reach).buffer(-reach, join_style="mitre", mitre_limit=2)
        bumps = shapely.get_parts(shapely.symmetric_difference(solid, smooth).buffer(-_SEAM / 2))
        if shapely.area(shapely.buffer(bumps, _SEAM / 2)).max(initial=0) > _LEAST_TAB:
            return False
    return True


def squaring_turn(cardboard: shapely.Polygon) -> complex:
    """Return the turn that lays the longer side of a board's bounding rectangle level, if it fills most of one."""
    rectangle = shapely.minimum_rotated_rectangle(cardboard)
    if shapely.Polygon(cardboard.exterior).area < _RECTANGULAR_SHARE * rectangle.area:
        return 1
    edges = np.diff(from_xy(shapely.get_coordinates(rectangle)))
    longest = edges[np.abs(edges).argmax()]
    return complex(abs(longest) / longest)
