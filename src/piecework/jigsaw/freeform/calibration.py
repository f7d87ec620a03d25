"""Learn from sure joins each photo's tilt and light, how fat its outlines are, and how closely true mates agree."""

from collections.abc import Sequence

import numpy as np

from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import unit
from piecework.jigsaw.distortion import DISTORTION_SPREADS, Meetings, fit_colour_shifts, fit_distortions
from piecework.jigsaw.freeform.fit import Board, Fitter, Noise
from piecework.jigsaw.freeform.joins import Joins
from piecework.jigsaw.freeform.kernels import NO_POINT
from piecework.jigsaw.freeform.shapes import Shape

_PROBES = 24  # Points along each join, at which it is measured.
_LEAST_JOINS = 4  # With fewer sure ones, nothing is fitted.
_MEDIAN_TO_SPREAD = 1.48  # For the size of a normal error.
# Tuned on the simulated cuts of docs/figures.md. Lengths are in sides.
_REACH = 0.045  # A point with a wider gap is no part of a join.
_LEAST_POINTS = 20  # A shorter join is not measured.
_SPREADS = DISTORTION_SPREADS * (2, 2, 2, 1.5, 1, 1)  # Wider than the grid's, as the first flattening is rougher.
_LIGHT_SPREADS_LAB = (5.0, 2.0, 2.0)  # Of the light between photos.
_LIGHT_NOISE_LAB = 5.0  # Of the step in colour across one true join.
_GAP_RANGE = (0.003, 0.012)  # The limits on the measured noise of a gap.
_GAP_ALLOWANCE = 1.25  # Sure joins fit a little better than true ones do.
_SCALE_RANGE = (0.012, 0.05)  # The limits on that of a piece's scale, as a share.
_LEAST_COLOUR_LAB = 4.0  # The least on that of colour.
_SETTLED_FATNESS = 0.004  # How far an outline typically lies outside the true one, once its photo is calibrated.


def calibrated(
    fitter: Fitter, boards: Sequence[Board], joins: Sequence[Joins], is_sure: Bools
) -> tuple[list[Shape], Floats]:
    """Return the corrected shapes, and by what factor each has grown. Built parts are left as they are."""
    shapes, field = list(fitter.shapes), fitter.field
    is_loose = np.array([not shape.is_part for shape in shapes])
    is_front = np.array([not shape.is_turned_over for shape in shapes])
    probes = [_probes(fitter, own, is_sure & is_loose & is_front) for own in joins]
    if sum(len(each) for each in probes) < _LEAST_JOINS:
        return shapes, np.ones(len(shapes))
    points = np.concatenate(probes)
    pairs = fitter.owners[points[:, 0]]
    turns = np.concatenate([_turns(board, fitter.owners[own[:, 0]]) for board, own in zip(boards, probes, strict=True)])
    gaps = np.concatenate([own.touches.gaps[each[..., 0]] for own, each in zip(joins, probes, strict=True)])
    meetings = Meetings(
        joins=pairs,
        fixed=field.points[points[..., 0]],
        fixed_normals=field.normals[points[..., 0]],
        moving=field.points[points[..., 1]],
        moving_normals=field.normals[points[..., 1]],
        turns=turns,
        rms_gaps=gaps.std(axis=1),
    )
    photos, spots = np.array([shape.key[0] for shape in shapes]), np.array([shape.spot for shape in shapes])
    distortions = fit_distortions(photos, spots, meetings, _SPREADS) * (is_loose & is_front)[:, None]

    lab = np.concatenate([shape.lab for shape in shapes])
    steps = (lab[points[..., 1]] - lab[points[..., 0]]).mean(axis=1)
    casts = np.column_stack(
        [
            fit_colour_shifts(photos, spots, pairs, steps[:, channel], _LIGHT_NOISE_LAB, spread)
            for channel, spread in enumerate(_LIGHT_SPREADS_LAB)
        ]
    )
    corrected = [shape.corrected(*own) for shape, *own in zip(shapes, distortions, casts, strict=True)]
    return corrected, 1 + distortions[:, 0]


def measured_noise(fitter: Fitter, board: Board, joins: Joins, is_sure: Bools) -> Noise:
    """Return how far the sure mates on a board differ, or the noise as it was if they are too few to say."""
    points = _probes(fitter, joins, is_sure)
    if len(points) < _LEAST_JOINS:
        return fitter.noise
    pairs = fitter.owners[points[:, 0]]
    gap = _GAP_ALLOWANCE * _MEDIAN_TO_SPREAD * np.median(np.abs(joins.touches.gaps[points[..., 0]]))
    size_ratios = np.abs(board.factors[pairs[:, 0]] / board.factors[pairs[:, 1]])
    scale = 2 * _MEDIAN_TO_SPREAD * np.median(np.abs(np.log(size_ratios)))
    steps_lab = np.linalg.norm(fitter.field.lab[points[..., 0]] - fitter.field.lab[points[..., 1]], axis=-1)
    return Noise(
        gap=float(np.clip(gap, *_GAP_RANGE)),
        scale=float(np.clip(scale, *_SCALE_RANGE)),
        fatness=_SETTLED_FATNESS,
        colour_lab=max(float(steps_lab.mean()), _LEAST_COLOUR_LAB),
    )


def _probes(fitter: Fitter, joins: Joins, is_wanted: Bools) -> Ints:
    """Return pairs of points that meet, spread along each long join between wanted shapes: (joins, probes, 2)."""
    touches = joins.touches
    ours = np.flatnonzero((touches.nearest != NO_POINT) & (np.abs(touches.gaps) < _REACH))
    first, second = fitter.owners[ours], fitter.owners[touches.nearest[ours]]
    kept = (first < second) & is_wanted[first] & is_wanted[second]
    keys = (first * len(is_wanted) + second)[kept]
    ours = ours[kept][np.argsort(keys, kind="stable")]
    _, starts, counts = np.unique(np.sort(keys), return_index=True, return_counts=True)
    is_long = counts >= _LEAST_POINTS
    chosen = ours[starts[is_long, None] + np.arange(_PROBES) * counts[is_long, None] // _PROBES]
    return np.stack([chosen, touches.nearest[chosen]], axis=-1)


def _turns(board: Board, pairs: Ints) -> Points:
    return unit(board.factors[pairs[:, 1]] / board.factors[pairs[:, 0]])
