"""Choose the four corners of an outline."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy.ndimage import maximum_filter1d

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import area, cross, project, rolled, unit

FOUR_SIDED_MISFIT = 16.0
"""An outline whose corners have a larger misfit is no piece of a grid, or was badly traced."""

# Tuned on the real jigsaws of docs/figures.md.
# Lengths are shares of a side, which is taken as the root of the piece's area.
_MOST_CANDIDATES = 18  # The sharpest peaks of an outline, among which four corners are chosen.
_TIP_REACH = 0.06  # The turn at a point is measured over this length either way.
_ARM_START, _ARM_END = 0.04, 0.16  # The stretch from a corner that gives a side's heading there.
_LEAST_TURN_RAD = 0.25  # Of a peak.
_SHORTEST_SIDE = 0.4
_MOST_SHARPENING = 0.1  # How far a worn tip may be moved, to where its two arms cross.

# How far true corners typically stray from the ideal. A cost is a misfit in these units, squared.
_ARM_SPREAD_RAD = 0.28  # Of an arm from the line to the next corner.
_SQUARENESS_SPREAD_RAD = 0.2  # Of the angle between two such lines from a right angle.
_AREA_SPREAD = 0.17  # Of the log of the area between the corners.
_LENGTH_SPREAD = 0.3  # Of the log of a side's length.
_BLUNTNESS_SPREAD_RAD = 0.3  # Of what a tip's turn lacks of _SHARP_TURN_RAD.
_BEND_SPREAD_RAD = 0.35  # Of what the arms turn beyond the tip's own turn, as they do round a tab.
_SHARP_TURN_RAD = 1.25


@dataclass(frozen=True, slots=True)
class Corners:
    indices: Ints  # Of four points on the outline, in its order.
    points: Points  # Where the sides would meet if the tips were not worn round.
    misfit: float  # Near 5 for a typical piece, and several times that for most other shapes.

    def projected(self, homography: Floats) -> "Corners":
        return Corners(self.indices, project(homography, self.points), self.misfit)


def find_corners(outline: Points) -> Corners | None:
    """Return the convex peaks that best make a rectangle of the piece's area, with arms along its sides."""
    side = float(np.sqrt(abs(area(outline))))
    shape = outline / side
    spacing = np.abs(np.diff(shape)).mean()

    def along(indices: Ints, distance: float) -> Points:
        steps = int(np.copysign(max(1, round(abs(distance) / spacing)), distance))
        return np.asarray(shape.take(indices + steps, mode="wrap"))

    everywhere = np.arange(len(shape))
    turns_rad = np.angle((along(everywhere, _TIP_REACH) - shape) * np.conj(shape - along(everywhere, -_TIP_REACH)))
    peaks = _peaks(turns_rad, round(2 * _TIP_REACH / spacing))
    if len(peaks) < 4:
        return None

    before = along(peaks, -_ARM_START)
    after = along(peaks, _ARM_START)
    arriving = unit(before - along(peaks, -_ARM_END))
    leaving = unit(along(peaks, _ARM_END) - after)
    # A corner turns all at its tip; the head of a tab goes on turning along the arms.
    bend_rad = np.maximum(np.angle(leaving * np.conj(arriving)) - turns_rad[peaks], 0)
    bluntness_rad = np.maximum(_SHARP_TURN_RAD - turns_rad[peaks], 0)
    tip_costs = _cost(bluntness_rad / _BLUNTNESS_SPREAD_RAD) + _cost(bend_rad / _BEND_SPREAD_RAD)

    chosen, misfit = _best_four(shape[peaks], arriving, leaving, tip_costs)
    if not np.isfinite(misfit):
        return None
    tips = _sharpen(shape[peaks], before, arriving, after, leaving)
    return Corners(peaks[chosen], tips[chosen] * side, misfit)


def _cost(misfit: Floats) -> Floats:
    """Return a square that flattens far out, so that one damaged corner does not outweigh three sound ones."""
    return np.asarray(4 * np.log1p(misfit**2 / 8))


def _peaks(turns_rad: Floats, window: int) -> Ints:
    highest = maximum_filter1d(turns_rad, max(window, 3) | 1, mode="wrap")
    peaks = np.flatnonzero((turns_rad == highest) & (turns_rad > _LEAST_TURN_RAD))
    return np.sort(peaks[np.argsort(-turns_rad[peaks])[:_MOST_CANDIDATES]])


@cache
def _foursomes(count: int) -> tuple[Ints, Ints]:
    """Return every choice of four tips, and in four rows where its sides stand in a flat table of all the chords."""
    starts = np.array(list(combinations(range(count), 4)))
    return starts, np.ascontiguousarray((starts * count + np.roll(starts, -1, axis=1)).T)


def _best_four(tips: Points, arriving: Points, leaving: Points, tip_costs: Floats) -> tuple[Ints, float]:
    chords = tips - tips[:, None]  # [from, to]
    side_costs = (
        _cost(np.angle(leaving[:, None] * np.conj(chords)) / _ARM_SPREAD_RAD)
        + _cost(np.angle(arriving * np.conj(chords)) / _ARM_SPREAD_RAD)
        + _cost(np.log(np.maximum(np.abs(chords), _SHORTEST_SIDE)) / _LENGTH_SPREAD)
        + np.where(np.abs(chords) < _SHORTEST_SIDE, np.inf, tip_costs)
    )
    starts, sides = _foursomes(len(tips))
    costs = side_costs.take(sides).sum(axis=0)
    if not np.isfinite(costs.min()):
        return starts[0], np.inf

    # No other four can win whose sides alone cost more than the likeliest four do in all.
    hopeful = np.flatnonzero(costs <= costs.min() + _shape_costs(tips[starts[costs.argmin()]]))
    costs = costs[hopeful] + _shape_costs(tips[starts[hopeful]])
    return starts[hopeful[costs.argmin()]], float(costs.min())


def _shape_costs(corners: Points) -> Floats:
    """Return how far quadrilaterals, on the last axis, are from rectangles of area one."""
    sides = rolled(corners, -1) - corners
    off_square_rad = np.angle(rolled(sides, -1) * np.conj(sides) / 1j)
    off_area = np.log(np.maximum(area(corners), 1e-3))
    return np.asarray(_cost(off_square_rad / _SQUARENESS_SPREAD_RAD).sum(axis=-1) + _cost(off_area / _AREA_SPREAD))


def _sharpen(tips: Points, before: Points, arriving: Points, after: Points, leaving: Points) -> Points:
    """Return where each tip's arms cross, if that is near the tip."""
    crossing = before + arriving * cross(after - before, leaving) / np.maximum(cross(arriving, leaving), 1e-3)
    return np.where(np.abs(crossing - tips) < _MOST_SHARPENING, crossing, tips)
