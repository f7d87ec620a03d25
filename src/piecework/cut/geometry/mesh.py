"""A network as flat arrays of closely spaced points, for measuring and moving."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.core.arrays import Bools, Ints, Points
from piecework.core.plane import subdivide
from piecework.cut.geometry.network import Network, half_edge

SMOOTH_STEP_NECKS = 0.14
"""Between the points of a line that we shape, which then looks smooth."""

_POINTS_PER_NECK = 4  # Along each neck's length of edge.


@dataclass(frozen=True, slots=True, kw_only=True)
class Mesh:
    """The points along the edges of some pieces. A junction is one point, which all of its edges share."""

    points: Points
    is_fixed: Bools
    on_edges: dict[int, Ints]  # The points of each edge.
    pieces: Ints
    on_rings: Ints  # The points round each ring of each piece in turn. An index into this is a *stop*.
    ring_starts: Ints  # (rings + 1,): the first stop of each ring.
    first_rings: Ints  # (pieces + 1,)

    def pieces_at(self, stops: Ints) -> Ints:
        """Return the piece that each of these indices into `on_rings` belongs to."""
        return np.asarray(self.pieces[np.searchsorted(self.ring_starts[self.first_rings], stops, side="right") - 1])


def mesh_of(network: Network, neck_mm: float, pieces: Sequence[int] | Ints | None = None) -> Mesh:
    """Return the mesh of some pieces, or of all."""
    chosen = np.arange(len(network)) if pieces is None else np.asarray(pieces)
    numbers = np.flatnonzero(network.borders(chosen))
    paths = [subdivide(network.edges[number], neck_mm / _POINTS_PER_NECK) for number in numbers]
    counts = np.array([len(path) for path in paths])
    points, stops = np.concatenate(paths), np.cumsum(counts)

    ends = np.concatenate([stops - counts, stops - 1])
    shared = np.arange(len(points))
    _, firsts, places = np.unique(points[ends], return_index=True, return_inverse=True)
    shared[ends] = ends[firsts][places]
    is_fixed = np.zeros(len(points), bool)
    is_fixed[shared[np.repeat(network.is_fixed[numbers], counts)]] = True

    on_edges: dict[int, Ints] = dict(zip(numbers.tolist(), np.split(shared, stops[:-1]), strict=True))
    every_edge = [on_edges.get(number, shared[:0]) for number in range(len(network.edges))]
    rings = [
        np.concatenate([half_edge(every_edge, half)[:-1] for half in ring.tolist()])
        for piece in chosen
        for ring in network.rings[piece]
    ]
    return Mesh(
        points=points,
        is_fixed=is_fixed,
        on_edges=on_edges,
        pieces=chosen,
        on_rings=np.concatenate(rings),
        ring_starts=np.cumsum([0, *map(len, rings)]),
        first_rings=np.cumsum([0, *(len(network.rings[piece]) for piece in chosen)]),
    )
