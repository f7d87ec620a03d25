"""Find each seeker's cheapest offers. Where both are many, an inverted file keeps the work far below all pairs.

The offers are clustered by k-means, and a seeker tries only the clusters nearest to it (Sivic and Zisserman, 2003).
"""

from collections.abc import Callable, Iterator

import numpy as np

from piecework.core.arrays import Floats, Ints
from piecework.core.progress import map_in_threads

Costs = Callable[[Ints, Ints], Floats]
"""Returns the cost of each of some seekers with each of some offers."""

_BLOCK_SEEKERS = 256  # Compared at one time, which bounds the memory taken.
_MOST_PAIRS = 2e7  # Up to this many, all are tried.
# Tuned on the largest simulated jigsaw of docs/figures.md.
_CLUSTERS_TRIED = 12  # The nearest ones, for each seeker.
_K_MEANS_ROUNDS = 4


def cheapest(costs: Costs, seekers: Floats, offers: Floats, count: int) -> tuple[Ints, Floats]:
    """Return `count` offers for each seeker, and their costs, which are infinite where too few were found.

    `seekers` and `offers` hold a vector for each, such that cheap pairs are near each other.
    """
    best, best_costs = np.zeros((len(seekers), count), int), np.full((len(seekers), count), np.inf, np.float32)

    def best_of(block: tuple[Ints, Ints]) -> tuple[Ints, Ints, Floats]:
        rows, cols = block
        table = costs(rows, cols)
        chosen = _lowest(table, count)
        return rows, cols[chosen], np.take_along_axis(table, chosen, axis=1)

    for rows, found, found_costs in map_in_threads(best_of, list(_blocks(seekers, offers))):
        found, found_costs = np.hstack([best[rows], found]), np.hstack([best_costs[rows], found_costs])
        chosen = _lowest(found_costs, count)
        best[rows], best_costs[rows] = (np.take_along_axis(each, chosen, axis=1) for each in (found, found_costs))
    return best, best_costs


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Return the squared distance between all pairs of rows."""
    distances = first @ (-2 * second.T)
    distances += (first**2).sum(axis=1)[:, None]
    distances += (second**2).sum(axis=1)
    return np.asarray(distances)


def _blocks(seekers: Floats, offers: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Yield seekers, and the offers that they are to try."""
    if len(seekers) * len(offers) <= _MOST_PAIRS:
        for start in range(0, len(seekers), _BLOCK_SEEKERS):
            yield np.arange(start, min(start + _BLOCK_SEEKERS, len(seekers))), np.arange(len(offers))
        return
    centres = offers[:: round(np.sqrt(len(offers)))]
    for _ in range(_K_MEANS_ROUNDS):
        clusters = np.unique(squared_distances(offers, centres).argmin(axis=1), return_inverse=True)[1]
        centres = np.array([offers[clusters == number].mean(axis=0) for number in range(clusters.max() + 1)])
    tried = _lowest(squared_distances(seekers, centres), _CLUSTERS_TRIED)
    for number in range(len(centres)):
        yield np.flatnonzero((tried == number).any(axis=1)), np.flatnonzero(clusters == number)


def _lowest(table: Floats, count: int) -> Ints:
    """Return the columns of each row's lowest values, in no order."""
    return np.argpartition(table, min(count, table.shape[1]) - 1, axis=1)[:, :count].copy()
