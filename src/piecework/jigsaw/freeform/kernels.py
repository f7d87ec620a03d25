"""The hot loops behind `fit.Fitter`: Gauss-Newton steps on a pose, and the score of each point of an outline."""

from typing import NamedTuple

import numpy as np

from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.jit import inlined, kernel
from piecework.jigsaw.freeform.shapes import STEP

NO_POINT = -1
CELL = 0.025  # Of a shape's raster.
REACH = 0.13  # Points further apart than this have nothing to do with each other.

_MOST_NEIGHBOURS = 64  # That one shape is fitted against.
_CLAIM_POINTS = 6  # The length of the stretches of outline for which candidates compete.
# Tuned on the simulated cuts of docs/figures.md. Lengths are in sides.
_TOLERANCES = np.array([0.04, 0.025, 0.016, 0.011, 0.008])  # Wider gaps pull less and less, round by round.
_PROBE_STRIDE = 2  # One point in so many pulls on a fit.
_OPPOSED = -0.6  # The cosine between the normals of outlines that face each other.
_CHANCE_GAP = 0.03  # How far a stranger's outline typically lies from one that it is fitted to.
_GAP_LENGTH, _COLOUR_LENGTH = 0.11, 0.3  # Over which errors are independent.
_SLIVER_WIDTH = 0.07  # A gap that is too wide for contact, and narrower than this, has room for no piece.
_SLIVER_LOG_ODDS = -1.5  # For each _GAP_LENGTH of it.
_OVERLAP_DEPTH = 0.03  # Outlines that cross by more than this overlap.
_OVERLAP_LOG_ODDS = -5.0  # For each _GAP_LENGTH of that.
_WORST_COLOUR_LOG_ODDS = -1.5  # For each _COLOUR_LENGTH, as the print may change right at a seam.
_LEAST_CONTACT = 0.12  # The user's word on two shapes counts once they touch along more than this.
_HOPELESS_OVERLAP = 0.15  # As a share of the probes, in any round.
CONTACT_NOISES = 3.0  # Outlines touch where their gap is within this many times its noise.
LEAST_WALL = 0.3  # A neighbour that is touched along more than this is a wall.
FURTHER_WALL_LOG_ODDS = 4.0  # For each wall after the first.
"""The first wall fixes the pose, so each further one that lies just where it should is evidence, even if straight."""


class Field(NamedTuple):
    """The shapes and the noise, as the kernels take them."""

    starts: Ints  # (shapes + 1,): the number of each shape's first point.
    points: Points
    normals: Points
    lab: Floats
    has_print: Bools
    weights: Floats
    radii: Floats
    scale_spreads: Floats
    rasters: Ints  # All the rasters, flattened and laid end to end.
    frames: Ints  # (shapes, 3): where each raster starts, and its width and height.
    origins: Points
    rules: Ints  # (rules, 2): pairs of shapes whose contact earns a bonus...
    bonuses: Floats  # ...and those bonuses.
    gap: float
    fatness: float
    colour_slope: float  # The log-odds of a step in colour are `colour_best - colour_slope * step`.
    colour_best: float


@kernel
def fit_all(
    field: Field, members: Ints, poses: Points, places: Points, roles: Ints,
    factors: Points, shifts: Points, scores: Floats, claims: Ints,
) -> None:  # fmt: skip
    """`poses` and `places` are the board's factors and shifts. `roles` holds a guest, its host and one left out."""
    neighbours = np.empty(_MOST_NEIGHBOURS, np.int64)
    for index in range(len(roles)):
        guest, host = roles[index, 0], roles[index, 1]
        neighbours[0], count = host, 1
        if host == NO_POINT:
            count = _find_neighbours(field, members, poses, places, guest, roles[index, 2], shifts[index], neighbours)
        claims[index], scores[index] = NO_POINT, -np.inf
        if count:
            near = neighbours[:count]
            factors[index], shifts[index], fatness, prior = _fit_one(
                field, near, poses, places, guest, factors[index], shifts[index]
            )
            if np.isfinite(prior):
                scores[index] = prior + _score(
                    field, near, poses, places, guest, factors[index], shifts[index], fatness, claims[index]
                )


@kernel
def touch_all(
    field: Field, members: Ints, poses: Points, places: Points, nearest: Ints, gaps: Floats, scores: Floats
) -> None:
    neighbours = np.empty(_MOST_NEIGHBOURS, np.int64)
    for guest in members:
        near = neighbours[: _find_neighbours(field, members, poses, places, guest, guest, places[guest], neighbours)]
        for point in range(field.starts[guest], field.starts[guest + 1]):
            own_normal = field.normals[point] * poses[guest] / abs(poses[guest])
            other, _, gap, _, facing = _probe(
                field, near, poses, places, field.points[point] * poses[guest] + places[guest], own_normal
            )
            if other != NO_POINT:
                scores[point] = _point_score(field, point, other, gap, facing)
                nearest[point], gaps[point] = other, gap if facing < _OPPOSED else np.inf


@kernel
def _find_neighbours(
    field: Field, members: Ints, poses: Points, places: Points, guest: int, left_out: int, shift: complex, found: Ints
) -> int:
    count = 0
    for other in members:
        reach = field.radii[guest] + field.radii[other] + REACH
        offset = places[other] - shift
        if offset.real**2 + offset.imag**2 < reach**2 and other != guest and other != left_out and count < len(found):
            found[count] = other
            count += 1
    return count


@inlined
def _probe(
    field: Field, near: Ints, poses: Points, places: Points, point: complex, normal: complex
) -> tuple[int, int, float, complex, float]:
    """Return a neighbour's nearest point and its owner, the gap, the way across, and the cosine of the normals."""
    best, owner, best_gap, best_across, best_facing = NO_POINT, NO_POINT, REACH, 0j, 0.0
    for slot in range(len(near)):
        other = near[slot]
        size2 = poses[other].real ** 2 + poses[other].imag ** 2
        local = (point - places[other]) * poses[other].conjugate() * (1 / size2)
        cell = (local - field.origins[other]) * (1 / CELL) + (0.5 + 0.5j)
        if not (0 <= cell.real < field.frames[other, 1] and 0 <= cell.imag < field.frames[other, 2]):
            continue
        nearest = field.rasters[field.frames[other, 0] + int(cell.imag) * field.frames[other, 1] + int(cell.real)]
        offset, its_normal = (
            (local - field.points[nearest]) * poses[other],
            field.normals[nearest] * poses[other] * (1 / np.sqrt(size2)),
        )
        facing = (its_normal.conjugate() * normal).real
        # The mean of both normals makes the gap exact along an arc, however coarsely it is sampled.
        across = (its_normal - normal) * 0.5 if facing < _OPPOSED else its_normal
        gap, distance2 = (across.conjugate() * offset).real, offset.real**2 + offset.imag**2
        if distance2 > (2 * STEP) ** 2:
            gap = np.sqrt(distance2) if (its_normal.conjugate() * offset).real > 0 else -np.sqrt(distance2)
        if gap < best_gap:
            best, owner, best_gap, best_across, best_facing = nearest, slot, gap, across, facing
    return best, owner, best_gap, best_across, best_facing


@kernel
def _fit_one(
    field: Field, near: Ints, poses: Points, places: Points, guest: int, factor: complex, shift: complex
) -> tuple[complex, complex, float, float]:
    """Return the pose and the fatness after a few Gauss-Newton steps, and the log-odds of so much scale and fatness."""
    usual_scale, scale_spread = 0.0, field.scale_spreads[guest]
    for other in near:
        usual_scale += np.log(abs(poses[other])) / len(near)
        scale_spread = max(scale_spread, field.scale_spreads[other])
    equations, slopes = np.empty((5, 6)), np.empty(6)
    # Neighbouring probes err together, so the priors count for as many of them as make one independent length.
    scale_pull, fatness_pull = 3 * (field.gap / scale_spread) ** 2, 3 * (field.gap / field.fatness) ** 2
    fatness, first, stop = 0.0, field.starts[guest], field.starts[guest + 1]
    for tolerance in _TOLERANCES:
        equations[:] = 0
        equations[0, 0] = equations[1, 1] = equations[2, 2] = 0.02
        equations[3, 3], equations[3, 5] = scale_pull, scale_pull * (usual_scale - np.log(abs(factor)))
        equations[4, 4], equations[4, 5] = fatness_pull, -fatness_pull * fatness
        turn, buried = factor / abs(factor), 0
        for point in range(first, stop, _PROBE_STRIDE):
            arm = field.points[point] * factor
            other, _, gap, across, facing = _probe(field, near, poses, places, arm + shift, field.normals[point] * turn)
            buried += gap < -REACH
            if other != NO_POINT and facing < _OPPOSED:
                lever, gap = arm.conjugate() * across, gap + fatness
                slopes[0], slopes[1], slopes[2], slopes[3], slopes[4], slopes[5] = (
                    across.real,
                    across.imag,
                    lever.imag,
                    lever.real,
                    1.0,
                    -gap,
                )
                weight = 1 / (1 + (gap / (tolerance + field.gap)) ** 2) ** 2
                for row in range(5):
                    for col in range(row, 6):
                        equations[row, col] += weight * slopes[row] * slopes[col]
        if buried * _PROBE_STRIDE > _HOPELESS_OVERLAP * (stop - first):
            return factor, shift, fatness, -np.inf
        _solve_in_place(equations)
        shift += complex(equations[0, 5], equations[1, 5])
        factor *= np.exp(complex(equations[3, 5], equations[2, 5]))
        fatness += equations[4, 5]
    surprise = ((np.log(abs(factor)) - usual_scale) / scale_spread) ** 2 + (fatness / field.fatness) ** 2
    return factor, shift, fatness, -surprise / 2


@kernel
def _solve_in_place(equations: Floats) -> None:
    """Leave the solution in the last column, by Gaussian elimination on the upper triangle."""
    size = len(equations)
    for pivot in range(size):
        for row in range(pivot + 1, size):
            for col in range(row, size + 1):
                equations[row, col] -= equations[pivot, row] / equations[pivot, pivot] * equations[pivot, col]
    for row in range(size - 1, -1, -1):
        for col in range(row + 1, size):
            equations[row, size] -= equations[row, col] * equations[col, size]
        equations[row, size] /= equations[row, row]


@kernel
def _score(
    field: Field,
    near: Ints,
    poses: Points,
    places: Points,
    guest: int,
    factor: complex,
    shift: complex,
    fatness: float,
    claims: Ints,
) -> float:
    """Return the score of a pose, and fill `claims` with the stretches of the neighbours that it covers."""
    score, turn, contacts = 0.0, factor / abs(factor), np.zeros(len(near))
    claim_count, stretch, run = 0, NO_POINT, 0
    for point in range(field.starts[guest], field.starts[guest + 1]):
        other, slot, gap, _, facing = _probe(
            field, near, poses, places, field.points[point] * factor + shift, field.normals[point] * turn
        )
        if other == NO_POINT:
            continue
        score += _point_score(field, point, other, gap + fatness, facing)
        if facing < _OPPOSED and abs(gap + fatness) < CONTACT_NOISES * field.gap:
            contacts[slot] += STEP
            run = run + 1 if other // _CLAIM_POINTS == stretch else 1
            stretch = other // _CLAIM_POINTS
            # Two pieces that truly lie side by side never both cover nearly all of one stretch.
            if run == _CLAIM_POINTS - 1 and claim_count < len(claims):
                claims[claim_count] = stretch
                claim_count += 1
    score += FURTHER_WALL_LOG_ODDS * max((contacts > LEAST_WALL).sum() - 1, 0)
    for rule in range(len(field.rules)):
        for slot in range(len(near)):
            if (
                contacts[slot] > _LEAST_CONTACT
                and field.rules[rule, 0] == min(guest, near[slot])
                and field.rules[rule, 1] == max(guest, near[slot])
            ):
                score += field.bonuses[rule]
    return score


@inlined
def _point_score(field: Field, point: int, other: int, gap: float, facing: float) -> float:
    if gap < -_OVERLAP_DEPTH - field.gap or (facing > -_OPPOSED and abs(gap) < _OVERLAP_DEPTH):
        return _OVERLAP_LOG_ODDS * STEP / _GAP_LENGTH
    if facing >= _OPPOSED or gap > _SLIVER_WIDTH:
        return 0.0
    of_shape = np.log(_CHANCE_GAP / field.gap) - (gap / field.gap) ** 2 / 2
    if abs(gap) > CONTACT_NOISES * field.gap:
        return _SLIVER_LOG_ODDS * STEP / _GAP_LENGTH
    step2 = 0.0
    for channel in range(3):
        step2 += (field.lab[point, channel] - field.lab[other, channel]) ** 2
    of_colour = max(field.colour_best - field.colour_slope * np.sqrt(step2), _WORST_COLOUR_LOG_ODDS)
    of_colour *= field.has_print[point] and field.has_print[other]
    of_colour *= min(2 * field.weights[point], 1) if of_colour > 0 else 1  # Two borders often have one colour.
    of_shape = of_shape * field.weights[point] if of_shape > 0 else max(of_shape, _SLIVER_LOG_ODDS)
    return float(STEP * (of_shape / _GAP_LENGTH + of_colour / _COLOUR_LENGTH))
