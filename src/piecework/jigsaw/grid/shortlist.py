"""Pick, for each side, the few mates that are worth a careful fit."""

import numpy as np

from piecework.assembly.evidence import distinct_pairs
from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import unit
from piecework.jigsaw.distortion import LIGHTNESS_WEIGHT
from piecework.jigsaw.grid.index import cheapest, squared_distances
from piecework.jigsaw.grid.sides import Sides

_SHAPE_POINTS = 32  # Along a side, for the rough fit.
_COLOUR_PATCHES = 8  # Along a side.
# Tuned on the real jigsaws of docs/figures.md.
# Differences below these floors are noise: mean squares, in typical sides and in Lab units.
_SHAPE_FLOOR = 0.008**2
_COLOUR_FLOOR = 4.0**2
_UNKNOWN_COLOUR = 8.0**2  # The difference that is assumed where one of the two is a back.
_COLOUR_WEIGHT = 0.7  # Of colour in the rough cost, where shape has one.
_SHAPE_UNIT, _COLOUR_UNIT = 0.01, 8.0  # Differences that an index takes for equally large.
_SCALE_FORGIVENESS = 0.7  # The share of a misfit in size alone that is overlooked.


def shortlist(sides: Sides, mates_per_side: int, is_seeking: Bools | None = None) -> Ints:
    """Return pairs of a tab and a socket of different pieces, each once, for the sides that seek a mate."""
    kinds = sides.kinds
    seeking = kinds if is_seeking is None else kinds * is_seeking
    found = [
        best_mates(sides, np.flatnonzero(seeking == kind), np.flatnonzero(kinds == -kind), mates_per_side)
        for kind in (1, -1)
    ]
    pairs = np.concatenate(found)
    return distinct_pairs(pairs[pairs[:, 0] // 4 != pairs[:, 1] // 4])


def best_mates(sides: Sides, seekers: Ints, offered: Ints, count: int) -> Ints:
    """Return pairs of each seeker with the `count` offered sides that roughly suit it best."""
    if not len(seekers) or not len(offered):
        return np.empty((0, 2), int)
    shapes, offered_shapes = coarse_shapes(sides.curves[seekers]), coarse_shapes(sides.curves[offered, ::-1])
    colours, offered_colours = coarse_colours(sides.lab[seekers]), coarse_colours(sides.lab[offered, ::-1])

    def costs(rows: Ints, cols: Ints) -> Floats:
        shape = shape_costs(shapes[rows], offered_shapes[cols])
        colour = squared_distances(colours[rows], offered_colours[cols])
        # A back has no colours to compare, so it counts as a fair match for all.
        colour[sides.is_back[seekers[rows]]] = colour[:, sides.is_back[offered[cols]]] = _UNKNOWN_COLOUR
        return np.asarray(np.log(shape + _SHAPE_FLOOR) + _COLOUR_WEIGHT * np.log(colour + _COLOUR_FLOOR))

    best, best_costs = cheapest(
        costs, as_vectors(shapes, colours), as_vectors(offered_shapes, offered_colours), min(count, len(offered))
    )
    rows, ranks = np.nonzero(np.isfinite(best_costs))
    return np.column_stack([seekers[rows], offered[best[rows, ranks]]])


def as_vectors(shapes: Points, colours: Floats) -> Floats:
    """Return coarse shapes, all turned one way, and their colours, as vectors that an index can sort."""
    headings = unit(shapes @ np.linspace(-1, 1, _SHAPE_POINTS))
    level = shapes * headings.conj()[:, None] / _SHAPE_UNIT
    return np.hstack([level.real, level.imag, colours / _COLOUR_UNIT], dtype=np.float32)


def coarse_shapes(curves: Points) -> Points:
    """Return each curve with fewer points, centred, and scaled so that a squared norm is a mean square."""
    coarse = curves.reshape(len(curves), _SHAPE_POINTS, -1).mean(axis=2)
    return np.asarray((coarse - coarse.mean(axis=1, keepdims=True)) / np.sqrt(_SHAPE_POINTS), np.complex64)


def coarse_colours(lab: Floats) -> Floats:
    """Return the mean colours of a few patches along each curve as one vector, scaled like `coarse_shapes`."""
    patches = lab.reshape(len(lab), _COLOUR_PATCHES, -1, 3).mean(axis=2) * (LIGHTNESS_WEIGHT, 1, 1)
    return np.asarray(patches.reshape(len(lab), -1) / np.sqrt(_COLOUR_PATCHES), np.float32)


def shape_costs(first: Points, second: Points) -> Floats:
    """Return the mean squared distance of all pairs under their best rigid fit: one complex matrix product."""
    first_sizes = np.linalg.norm(first, axis=1)[:, None]
    second_sizes = np.linalg.norm(second, axis=1)
    of_form = 2 * (first_sizes * second_sizes - np.abs(first @ second.conj().T))
    return np.asarray(np.maximum(of_form, 0) + (1 - _SCALE_FORGIVENESS) * (first_sizes - second_sizes) ** 2)
