"""Find pieces that have one shape and one print."""

from collections.abc import Sequence

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.jigsaw.grid.fit import Fitter, Measure
from piecework.jigsaw.grid.index import cheapest, squared_distances
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.grid.shortlist import as_vectors, coarse_colours, coarse_shapes, shape_costs
from piecework.jigsaw.grid.sides import Sides, split_sides
from piecework.jigsaw.identity.resemblance import DISTANT, PATTERN_OVER_SCATTER, Resemblance

# Tuned on the real jigsaws of docs/figures.md.
# In the coarse pass, two views of one piece differ by less than these: in typical sides, and in Lab units.
_ROUGH_SHAPE = 0.045
_ROUGH_COLOUR = 20.0
_TRIED_PER_TURN = 3  # The best rough matches of a piece, which get the fine pass.
# In the fine pass they typically differ by these.
_TYPICAL_GAP = 0.003
_TYPICAL_CORNER_GAP = 0.015
_TYPICAL_SCATTER = 8.0


def find_resemblances(pieces: Sequence[Piece], first_photo: int = 0) -> list[Resemblance]:
    """Return pairs from different photos that look alike at some quarter turn, the closest first.

    Pairs whose photos both come before `first_photo` are left out.
    """
    if len({piece.photo for piece in pieces}) < 2:
        return []
    sides = split_sides(pieces)
    seconds, turns, firsts = _rough_resemblances(sides, first_photo)
    means = _mean_measures(sides, firsts, seconds, turns)
    scatters = means[:, Measure.LIGHTNESS_SCATTER] + means[:, Measure.CHROMA_SCATTER]
    of_shape = np.sqrt(means[:, Measure.MEAN_GAP] / _TYPICAL_GAP * means[:, Measure.CORNER_GAP] / _TYPICAL_CORNER_GAP)
    # Like colours say little, as all of a blank puzzle's pieces have them.
    differences = of_shape * np.hypot(1, scatters / _TYPICAL_SCATTER)
    same_prints = sides.variety.reshape(-1, 8).sum(axis=1)[firsts] / 4 > PATTERN_OVER_SCATTER * scatters
    return [
        _resemblance(pieces[firsts[each]], pieces[seconds[each]], turns[each], differences[each], same_prints[each])
        for each in np.argsort(differences, kind="stable")
        if differences[each] < DISTANT
    ]


def rough_differences(pieces: Sides, others: Sides) -> Floats:
    """Return an array by piece, turn and other piece. Two views of one piece mostly differ by less than one."""
    differences = _differences(*_at_every_turn(pieces), *_coarse(others))
    return differences.reshape(len(pieces) // 4, 4, -1)


def _coarse(sides: Sides) -> tuple[Points, Floats]:
    """Return the coarse shape and colours of each whole piece."""
    count = len(sides) // 4
    return coarse_shapes(sides.curves.reshape(count, -1)), coarse_colours(sides.lab.reshape(count, -1, 3))


def _at_every_turn(sides: Sides) -> tuple[Points, Floats]:
    """Return the same with four rows for each piece, which start from each of its corners."""
    shapes, colours = _coarse(sides)
    turned_shapes = [np.roll(shapes, -turn * shapes.shape[1] // 4, axis=1) for turn in range(4)]
    turned_colours = [np.roll(colours, -turn * colours.shape[1] // 4, axis=1) for turn in range(4)]
    return np.hstack(turned_shapes).reshape(len(sides), -1), np.hstack(turned_colours).reshape(len(sides), -1)


def _differences(shapes: Points, colours: Floats, other_shapes: Points, other_colours: Floats) -> Floats:
    of_shape = shape_costs(shapes, other_shapes) / _ROUGH_SHAPE**2
    return np.asarray((of_shape + squared_distances(colours, other_colours) / _ROUGH_COLOUR**2) / 2)


def _resemblance(first: Piece, second: Piece, turn: int, difference: float, same_print: bool) -> Resemblance:
    """Side k of the first piece is side k + turn of the second."""
    return Resemblance(
        first=first.key,
        second=second.key,
        landmarks_px=(first.corners_px, np.roll(second.corners_px, -turn)),
        flattenings=(first.flattening, second.flattening),
        difference=difference,
        same_print=same_print,
    )


def _rough_resemblances(sides: Sides, first_photo: int) -> tuple[Ints, Ints, Ints]:
    """Return pieces, turns, and the pieces from earlier photos that they then resemble."""
    seekers = np.flatnonzero(sides.photos >= first_photo)
    shapes, colours = _at_every_turn(sides)
    shapes, colours = shapes[seekers], colours[seekers]
    offered_shapes, offered_colours = _coarse(sides)

    def costs(rows: Ints, cols: Ints) -> Floats:
        differences = _differences(shapes[rows], colours[rows], offered_shapes[cols], offered_colours[cols])
        differences[sides.photos[seekers[rows], None] <= sides.photos[4 * cols]] = np.inf
        return differences

    vectors = as_vectors(shapes, colours), as_vectors(offered_shapes, offered_colours)
    best, differences = cheapest(costs, *vectors, _TRIED_PER_TURN)
    rows, ranks = np.nonzero(differences <= 1)
    return seekers[rows] // 4, seekers[rows] % 4, best[rows, ranks]


def _mean_measures(sides: Sides, firsts: Ints, seconds: Ints, turns: Ints) -> Floats:
    both_ways = sides.joined(sides.backwards())
    first_sides = 4 * firsts[:, None] + np.arange(4)
    second_sides = len(sides) + 4 * seconds[:, None] + (np.arange(4) + turns[:, None]) % 4
    measures = Fitter(both_ways).fit(np.column_stack([first_sides.ravel(), second_sides.ravel()])).measures
    return np.asarray(np.abs(measures).reshape(-1, 4, len(Measure)).mean(axis=1))
