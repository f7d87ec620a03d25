"""Lay one side against another, and measure how well their shapes and colours agree."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.jit import inlined, kernel
from piecework.core.progress import map_in_threads
from piecework.jigsaw.grid.sides import SIDE_POINTS, Sides

PROBES = np.arange(2, SIDE_POINTS - 1, 2)
"""The points of the second side that are tested against the first. The worn tips are left out."""

# Tuned on the real jigsaws of docs/figures.md.
_ROUNDS = 3  # Of ICP.
_OUTLIER_GAP = 0.012  # In typical sides. Wider gaps, such as fibres leave, pull less and less on the fit.
# Pull towards no change of each unknown: two shifts, turn, scale and fatness.
_STIFFNESS = np.array([1e-3, 1e-3, 1e-3, 0.05, 0.5])
_PAIRS_PER_TASK = 2_000


class Measure(IntEnum):
    """The columns of `Fits.measures`."""

    MEAN_GAP = 0
    RMS_GAP = 1
    SCALE = 2  # By how much the second side had to grow.
    FATNESS = 3  # By how much both outlines had to shrink.
    CORNER_GAP = 4
    LIGHTNESS_STEP = 5  # The mean difference across the join...
    CHROMA_STEP = 6
    LIGHTNESS_SCATTER = 7  # ...and how the difference varies along it.
    CHROMA_SCATTER = 8


_MEASURE_COUNT = len(Measure)


@dataclass(frozen=True, slots=True)
class Fits:
    measures: Floats  # (pairs, measures)
    turns: Points  # What turns the second side to lie against the first.
    nearest: Ints  # (pairs, probes): the point of the first side that each probe lands on.


class Fitter:
    """Fits any pairs out of a set of sides."""

    def __init__(self, sides: Sides) -> None:
        if sides.curves.shape[1:] != (SIDE_POINTS,) or sides.lab.shape != (*sides.curves.shape, 3):
            raise ValueError(f"sides must have {SIDE_POINTS} points, each with a colour")
        self._curves = np.ascontiguousarray(sides.curves, np.complex128)
        self._normals = np.ascontiguousarray(sides.normals, np.complex128)
        self._lab = np.ascontiguousarray(sides.lab, np.float32)

    def fit(self, pairs: Ints) -> Fits:
        """Fit each pair of an array of shape (pairs, 2), by point-to-line ICP (Chen and Medioni, 1992)."""
        pairs = np.ascontiguousarray(pairs, np.int64)
        if len(pairs) and not 0 <= pairs.min() <= pairs.max() < len(self._curves):
            raise ValueError("a pair names a side that does not exist")
        count = len(pairs)
        fits = Fits(
            np.empty((count, _MEASURE_COUNT)), np.empty(count, complex), np.empty((count, len(PROBES)), np.int8)
        )

        def fit_span(start: int) -> None:
            span = slice(start, start + _PAIRS_PER_TASK)
            outputs = fits.measures[span], fits.turns[span], fits.nearest[span]
            _fit_pairs(self._curves, self._normals, self._lab, pairs[span], *outputs)

        if count > _PAIRS_PER_TASK:
            map_in_threads(fit_span, range(0, count, _PAIRS_PER_TASK))
        else:
            fit_span(0)
        return fits


@kernel
def _fit_pairs(
    curves: Points, normals: Points, lab: Floats, pairs: Ints, measures: Floats, turns: Points, nearest: Ints
) -> None:
    equations = np.empty((5, 6))
    slopes = np.empty(6)
    for index in range(len(pairs)):
        first, second = pairs[index, 0], pairs[index, 1]
        turns[index] = _fit_shapes(
            curves[first], normals[first], curves[second], normals[second],
            equations, slopes, nearest[index], measures[index],
        )  # fmt: skip
        _compare_colours(lab[first], lab[second], nearest[index], measures[index])


@inlined
def _fit_shapes(
    fixed: Points,
    fixed_normals: Points,
    moving: Points,
    moving_normals: Points,
    equations: Floats,
    slopes: Floats,
    nearest: Ints,
    measures: Floats,
) -> complex:
    """Fill in `nearest` and the measures of shape, and return the turn. `equations` and `slopes` are scratch."""
    fixed_middle, moving_middle, turn = _rough_pose(fixed, moving)
    shift, scale, fatness = 0j, 0.0, 0.0
    for probe in range(len(PROBES)):
        nearest[probe] = SIDE_POINTS - 1 - PROBES[probe]

    for round_number in range(_ROUNDS + 1):
        _start_equations(equations, scale, fatness)
        gap_sum = squared_gap_sum = 0.0
        for probe in range(len(PROBES)):
            arm = (moving[PROBES[probe]] - moving_middle) * turn * (1 + scale)
            point = fixed_middle + shift + arm
            nearest[probe] = _walk_to_nearest(fixed, point, nearest[probe])
            # The mean of both normals makes the gap exact along an arc, however coarsely it is sampled.
            normal = (fixed_normals[nearest[probe]] - moving_normals[PROBES[probe]] * turn) * 0.5
            gap = (normal.conjugate() * (point - fixed[nearest[probe]])).real + fatness
            gap_sum += abs(gap)
            squared_gap_sum += gap * gap
            if round_number < _ROUNDS:
                lever = arm.conjugate() * normal
                slopes[0] = normal.real
                slopes[1] = normal.imag
                slopes[2] = lever.imag
                slopes[3] = lever.real
                slopes[4], slopes[5] = 1.0, -gap
                tolerance = _OUTLIER_GAP * (_ROUNDS - round_number)
                _add_equation(equations, slopes, 1 / (1 + (gap / tolerance) ** 2))
        if round_number < _ROUNDS:
            _solve_in_place(equations)
            shift += complex(equations[0, 5], equations[1, 5])
            turn *= complex(1, equations[2, 5]) / np.sqrt(1 + equations[2, 5] ** 2)
            scale += equations[3, 5]
            fatness += equations[4, 5]

    start_gap = fixed_middle + shift + (moving[-1] - moving_middle) * turn * (1 + scale) - fixed[0]
    end_gap = fixed_middle + shift + (moving[0] - moving_middle) * turn * (1 + scale) - fixed[-1]
    measures[Measure.MEAN_GAP.value] = gap_sum / len(PROBES)
    measures[Measure.RMS_GAP.value] = np.sqrt(squared_gap_sum / len(PROBES))
    measures[Measure.SCALE.value] = scale
    measures[Measure.FATNESS.value] = fatness
    measures[Measure.CORNER_GAP.value] = (abs(start_gap) + abs(end_gap)) / 2
    return turn


@inlined
def _rough_pose(fixed: Points, moving: Points) -> tuple[complex, complex, complex]:
    """Return both middles and the least-squares turn, pairing the points off in order."""
    fixed_middle = moving_middle = product = 0j
    for index in range(SIDE_POINTS):
        fixed_middle += fixed[index] * (1 / SIDE_POINTS)
        moving_middle += moving[index] * (1 / SIDE_POINTS)
        product += fixed[index] * moving[SIDE_POINTS - 1 - index].conjugate()
    product -= SIDE_POINTS * fixed_middle * moving_middle.conjugate()
    return fixed_middle, moving_middle, product * (1 / (abs(product) + 1e-12))


@inlined
def _walk_to_nearest(curve: Points, point: complex, start: int) -> int:
    index = np.int64(start)
    best = _squared(curve[index] - point)
    for step in (1, -1):
        while 0 < index + step < SIDE_POINTS - 1:
            distance = _squared(curve[index + step] - point)
            if not distance < best:
                break
            index, best = index + step, distance
    return index  # type: ignore[return-value]


@inlined
def _squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@inlined
def _start_equations(equations: Floats, scale: float, fatness: float) -> None:
    for row in range(5):
        for col in range(6):
            equations[row, col] = _STIFFNESS[row] if row == col else 0.0
    equations[3, 5] = -_STIFFNESS[3] * scale
    equations[4, 5] = -_STIFFNESS[4] * fatness


@inlined
def _add_equation(equations: Floats, slopes: Floats, weight: float) -> None:
    """Add to the upper triangle of the normal equations, whose last column is their right-hand side."""
    for row in range(5):
        weighted = weight * slopes[row]
        for col in range(row, 6):
            equations[row, col] += weighted * slopes[col]


@inlined
def _solve_in_place(equations: Floats) -> None:
    """Leave the solution in the last column, by Gaussian elimination on the upper triangle."""
    for pivot in range(5):
        for row in range(pivot + 1, 5):
            factor = equations[pivot, row] / equations[pivot, pivot]
            for col in range(row, 6):
                equations[row, col] -= factor * equations[pivot, col]
    for row in range(4, -1, -1):
        for col in range(row + 1, 5):
            equations[row, 5] -= equations[row, col] * equations[col, 5]
        equations[row, 5] /= equations[row, row]


@inlined
def _compare_colours(fixed: Floats, moving: Floats, nearest: Ints, measures: Floats) -> None:
    lightness_step, chroma_step = 0.0, 0j
    for probe in range(len(PROBES)):
        lightness, chroma = _colour_step(fixed, moving, nearest[probe], PROBES[probe])
        lightness_step += lightness * (1 / len(PROBES))
        chroma_step += chroma * (1 / len(PROBES))
    lightness_scatter = chroma_scatter = 0.0
    for probe in range(len(PROBES)):
        lightness, chroma = _colour_step(fixed, moving, nearest[probe], PROBES[probe])
        lightness_scatter += abs(lightness - lightness_step)
        chroma_scatter += np.sqrt(_squared(chroma - chroma_step))
    measures[Measure.LIGHTNESS_STEP.value] = abs(lightness_step)
    measures[Measure.CHROMA_STEP.value] = abs(chroma_step)
    measures[Measure.LIGHTNESS_SCATTER.value] = lightness_scatter / len(PROBES)
    measures[Measure.CHROMA_SCATTER.value] = chroma_scatter / len(PROBES)


@inlined
def _colour_step(fixed: Floats, moving: Floats, here: int, there: int) -> tuple[float, complex]:
    chroma = complex(fixed[here, 1] - moving[there, 1], fixed[here, 2] - moving[there, 2])
    return fixed[here, 0] - moving[there, 0], chroma
