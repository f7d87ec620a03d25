"""Which pieces hold each other: two are locked when no straight slide parts them, once the kerf is burnt away."""

from collections import defaultdict

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from piecework.core.arrays import Bools, Ints, Points
from piecework.core.jit import kernel
from piecework.cut.geometry.network import Network

LEAST_GRIP_MM = 0.1
"""By how much two pieces must overlap, seen along a slide, to stop it. A guess, not tried on cut pieces."""

_DIRECTIONS = 72  # A slide is tried every five degrees.
_LOCKS_NEEDED = 2  # For each piece, or as many as it has neighbours.


def locked_pairs(network: Network, kerf_mm: float) -> set[tuple[int, int]]:
    """Return the locked pairs of pieces, the lower number first."""
    blocked: dict[tuple[int, int], Bools] = defaultdict(lambda: np.zeros(_DIRECTIONS, bool))
    for number in np.flatnonzero(~network.is_outer):
        right, left = network.owners[number].tolist()
        edge = network.edges[number] if right < left else network.edges[number][::-1]
        blocked[min(right, left), max(right, left)] |= blocked_slides(edge, kerf_mm + LEAST_GRIP_MM)
    return {pair for pair, slides in blocked.items() if slides.all()}


def loose_pieces(network: Network, pairs: set[tuple[int, int]]) -> Bools:
    """Return the pieces that lock to fewer than two neighbours, or not to the main body. Whimsies may be loose."""
    count = len(network)
    if network.lies_apart:
        return np.zeros(count, bool)
    neighbours = np.unique(np.sort(network.owners[~network.is_outer], axis=1), axis=0)
    needed = np.minimum(np.bincount(neighbours.ravel(), minlength=count), _LOCKS_NEEDED)
    locks = np.bincount(np.array(list(pairs), int).ravel(), minlength=count)
    groups = locked_groups(count, pairs)
    return np.asarray(((locks < needed) | (groups != np.bincount(groups).argmax())) & ~network.is_whimsy)


def held_by_one(network: Network) -> int:
    """Count the pieces that have just one neighbour to lock to, as at the end of a limb. Whimsies hold nothing."""
    neighbours = np.unique(np.sort(network.owners[~network.is_fixed], axis=1), axis=0)
    return int((np.bincount(neighbours.ravel(), minlength=len(network)) == 1).sum())


def locked_groups(count: int, pairs: set[tuple[int, int]]) -> Ints:
    """Return the connected component of each piece, in the graph of locked pairs."""
    ones, others = np.array(list(pairs), int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(ones)), (ones, others)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def blocked_slides(edge: Points, overlap_mm: float) -> Bools:
    """Return for each direction whether the edge stops the piece on its right from sliding that way."""
    return _blocked_slides(np.ascontiguousarray(edge), overlap_mm)


@kernel
def _blocked_slides(edge: Points, overlap: float) -> Bools:
    """Do the work of `blocked_slides`. Where an edge runs across a slide, it blocks that slide or its opposite."""
    half = _DIRECTIONS // 2
    blocked = np.zeros(_DIRECTIONS, np.bool_)
    for direction in range(half):
        turn = np.exp(-1j * np.pi * direction / half)
        least, most = np.inf, -np.inf
        for point in edge:
            sideways = point.real * turn.imag + point.imag * turn.real
            least, most = min(least, sideways), max(most, sideways)
            blocked[direction] |= sideways - least > overlap
            blocked[direction + half] |= most - sideways > overlap
    return blocked
