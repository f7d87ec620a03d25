"""Voronoi cells of even size, which several styles start from."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from piecework.core.arrays import Points
from piecework.core.plane import as_xy, unit
from piecework.cut.board.layout import Board
from piecework.cut.geometry.shapes import as_paths, long_side

# With these, the cells of a plain board are within about a quarter of their mean area after ten rounds.
SAMPLES_PER_CELL = 50  # Random points that stand for the board's area.
_OFFERS_PER_SEED = 10  # Random points, of which the furthest from the other seeds becomes the next.
_OVERSHOOT = 1.6  # A seed moves this many times the way to its cell's centroid, which halves the rounds needed.
_LENGTHENING_ROUNDS = 4  # Of moving apart the ends of edges that are too short.


def even_seeds(board: Board, count: int, rounds: int, rng: np.random.Generator) -> Points:
    """Scatter points over the free part of a board, and even them out by some rounds of Lloyd's method."""
    samples = board.samples(SAMPLES_PER_CELL * max(count, 10))
    seeds = _best_candidates(samples, count, rng)
    for _ in range(rounds):
        cells = KDTree(as_xy(seeds)).query(as_xy(samples))[1]
        offsets = np.zeros(count, complex)
        np.add.at(offsets, cells, samples - seeds[cells])
        seeds = seeds + _OVERSHOOT * offsets / np.maximum(np.bincount(cells, minlength=count), 1)
    return seeds


def voronoi_lines(board: Board, seeds: Points, shortest_mm: float = 0) -> list[Points]:
    """Return the straight borders between the cells of these seeds. They run on past the board.

    A border under `shortest_mm` is lengthened towards that, by moving its two junctions apart.
    """
    frame = board.outline.envelope.buffer(long_side(board.outline) / 10)
    # Rounding keeps the four cells at the corner of a lattice from meeting in two points a hair apart.
    borders = shapely.voronoi_polygons(shapely.MultiPoint(as_xy(seeds)), extend_to=frame, only_edges=True)
    junctions, ends = np.unique(np.array(as_paths(borders), complex).round(6), return_inverse=True)
    ends = ends.reshape(-1, 2)
    ends = ends[ends[:, 0] != ends[:, 1]]
    for _ in range(_LENGTHENING_ROUNDS):
        chords = junctions[ends[:, 1]] - junctions[ends[:, 0]]
        pushes = unit(chords) * np.maximum(shortest_mm - np.abs(chords), 0) / 3
        np.add.at(junctions, ends, np.column_stack([-pushes, pushes]))
    return list(junctions[ends])


def _best_candidates(samples: Points, count: int, rng: np.random.Generator) -> Points:
    """Pick each seed as the furthest from the others of a few random samples, as Mitchell does."""
    offers = rng.choice(samples, (count, _OFFERS_PER_SEED))
    seeds = offers[:, 0].copy()
    for number in range(1, count):
        distances = np.abs(offers[number, :, None] - seeds[:number]).min(axis=1)
        seeds[number] = offers[number, distances.argmax()]
    return seeds
