"""Sort the pieces as a puzzler would: the edge pieces in one pile, and the rest by the area where they go."""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.spatial import ConvexHull

from piecework.core.plane import as_xy, length
from piecework.jigsaw.layout import Layout

EDGE_PILE = 1  # If there are any edge pieces.

_PIECES_IN_A_PILE = 40
_MOST_AREAS = 8  # A table has room for few piles.
# In sides. A tab touches the hull of a board at a point, and a border runs along it.
_NEAR_HULL = 0.04
_LEAST_BORDER = 0.5
_POINT_STEP = 4


def edge_pieces(layout: Layout) -> set[int]:
    """Return the places that have a flat side, or that form the outline of a board with no grid."""
    edges = {index for index, place in enumerate(layout.places) if place.sides and (place.sides.kinds == 0).any()}
    for number in (number for number, board in enumerate(layout.boards) if not board.rows):
        outlines = {
            index: place.outline[::_POINT_STEP] for index, place in enumerate(layout.places) if place.board == number
        }
        facets = ConvexHull(as_xy(np.concatenate(list(outlines.values())))).equations
        for index, outline in outlines.items():
            depths = -(as_xy(outline) @ facets[:, :2].T + facets[:, 2]).max(axis=1)
            if (depths < _NEAR_HULL).mean() * length(outline) > _LEAST_BORDER:
                edges.add(index)
    return edges


def sort_into_piles(centres: Mapping[str, complex], edges: Collection[str]) -> dict[str, int]:
    """Return a pile for each piece, given where it goes. The areas get about equal numbers of pieces."""
    inner = [name for name in centres if name not in edges]
    count = int(np.clip(round(len(inner) / _PIECES_IN_A_PILE), 1, _MOST_AREAS))
    areas = enumerate(_split(inner, centres, count), start=EDGE_PILE + 1 if edges else 1)
    return dict.fromkeys(edges, EDGE_PILE) | {name: pile for pile, area in areas for name in area}


def _split(names: list[str], centres: Mapping[str, complex], count: int) -> list[list[str]]:
    """Cut across the longer side, and then again in each half."""
    if count == 1:
        return [names]
    xy = as_xy(np.array([centres[name] for name in names]))
    ordered = [names[index] for index in np.argsort(xy[:, np.ptp(xy, axis=0).argmax()], kind="stable")]
    half = count // 2
    cut = len(names) * half // count
    return _split(ordered[:cut], centres, half) + _split(ordered[cut:], centres, count - half)
