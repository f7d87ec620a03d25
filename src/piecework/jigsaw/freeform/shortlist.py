"""Propose poses in which two shapes may meet, from short stretches of their outlines that have one curve.

Each stretch, or *window*, is reduced to a few numbers that do not depend on how it lies. A k-d tree then finds its
likeliest mates without comparing all pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from piecework.assembly.ranking import pair_ranks
from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import unit
from piecework.core.progress import thread_count
from piecework.jigsaw.distortion import LIGHTNESS_WEIGHT
from piecework.jigsaw.freeform.shapes import Shape

_WINDOW_POINTS = 9  # A window is a short stretch of outline.
_SEEKER_STRIDE, _OFFER_STRIDE = 3, 2  # Having no common factor, they line up every few points.
# Tuned on the simulated cuts of docs/figures.md.
_WINDOW_STRIDES = (3, 6)  # Between a window's points, in those of a shape: windows are 0.6 and 1.2 sides long.
_SHORT_STRIDE, _FEW_OPEN_POINTS = 2, 3000  # For the last small pieces, shorter windows can be afforded too.
_COMPONENTS = 7  # The principal ones of a window's shape, which the tree holds.
_LEAST_BEND = 0.012  # In sides. A straighter window would match anything.
_LAB_WEIGHTS = np.array([LIGHTNESS_WEIGHT, 1, 1]) * 0.0012  # What a unit of colour counts for, in sides.
_MATCHES_IN_ALL = 300_000  # Shared among the windows...
_MATES_RANGE = (10, 80)  # ...of which each gets between these.
_SEARCH_SLACK = 1.0  # The tree may return a mate that is further than the nearest by this share.
_DISTANCE_FLOOR = 0.012  # In sides. Windows that differ by much less vote as if they were alike.
_SAME_TURN_RAD, _SAME_SHIFT = 0.3, 0.3  # The bins in which votes for a pose are pooled. Shifts are in sides.
_POSES_IN_ALL = 60_000  # Shared among the shapes, for a close fit.
_LEAST_POSES_PER_SHAPE = 120  # So that a large puzzle is not left with too few.


@dataclass(frozen=True, slots=True)
class Poses:
    """Ways to lay a guest shape against a host: a point of the guest goes to `point * factor + shift`."""

    hosts: Ints
    guests: Ints
    factors: Points
    shifts: Points

    def of(self, chosen: Ints | Bools) -> "Poses":
        return Poses(self.hosts[chosen], self.guests[chosen], self.factors[chosen], self.shifts[chosen])

    def swapped(self) -> "Poses":
        return Poses(self.guests, self.hosts, 1 / self.factors, -self.shifts / self.factors)

    def joined(self, other: "Poses") -> "Poses":
        return Poses(
            np.append(self.hosts, other.hosts),
            np.append(self.guests, other.guests),
            np.append(self.factors, other.factors),
            np.append(self.shifts, other.shifts),
        )


@dataclass(frozen=True, slots=True)
class _Windows:
    owners: Ints
    middles: Points
    headings: Points
    curves: Points  # (windows, points): centred, and turned to run along the x axis.
    lab: Floats


def shortlist(shapes: Sequence[Shape], is_open: Sequence[Bools]) -> Poses:
    """Return likely poses between the open points of the shapes. The host is the one with the longer outline."""
    poses = Poses(np.empty(0, int), np.empty(0, int), np.empty(0, complex), np.empty(0, complex))
    votes = np.empty(0)
    is_near_the_end = sum(each.sum() for each in is_open) < _FEW_OPEN_POINTS
    for stride in (*_WINDOW_STRIDES, _SHORT_STRIDE) if is_near_the_end else _WINDOW_STRIDES:
        seekers, offers = (
            _windows(shapes, is_open, stride, _SEEKER_STRIDE),
            _windows(shapes, is_open, -stride, _OFFER_STRIDE),
        )
        if len(seekers.owners) and len(offers.owners):
            more_poses, distances = _nearest(seekers, offers)
            poses = poses.joined(more_poses)
            votes = np.append(votes, stride * (_DISTANCE_FLOOR / (distances + _DISTANCE_FLOOR)) ** 3)
    sizes = np.array([len(shape.points) for shape in shapes]) + np.arange(len(shapes)) / len(shapes)
    longer, shorter = sizes[poses.hosts] > sizes[poses.guests], sizes[poses.hosts] < sizes[poses.guests]
    poses, votes = poses.of(longer).joined(poses.of(shorter).swapped()), np.append(votes[longer], votes[shorter])
    return _most_voted(poses, votes, len(shapes))


def _windows(shapes: Sequence[Shape], is_open: Sequence[Bools], stride: int, start_stride: int) -> _Windows:
    """Return the windows that bulge to the left of their way. A negative stride walks backwards, as a mate does."""
    points, lab, owners = [np.empty((0, _WINDOW_POINTS), complex)], [np.empty((0, 3))], [np.empty(0, int)]
    for number, (shape, own_open) in enumerate(zip(shapes, is_open, strict=True)):
        for rim in shape.rims if own_open.any() else ():
            indices = rim[
                (np.arange(0, len(rim), start_stride)[:, None] + stride * np.arange(_WINDOW_POINTS)) % len(rim)
            ]
            indices = indices[own_open[indices[:, 1:-1]].all(axis=1)]
            points.append(shape.points[indices])
            lab.append(shape.lab[indices].mean(axis=1))
            owners.append(np.full(len(indices), number))
    curves = np.concatenate(points)
    middles, ramp = curves.mean(axis=1), np.linspace(-1, 1, _WINDOW_POINTS)
    headings = unit(curves @ ramp)
    curves = (curves - middles[:, None]) * headings.conj()[:, None]
    # A window and its mate bulge opposite ways, so one of the two is enough to find the pair.
    kept = (curves.imag.std(axis=1) > _LEAST_BEND) & (curves.imag @ (ramp**2 - (ramp**2).mean()) > -_LEAST_BEND)
    return _Windows(
        np.concatenate(owners)[kept], middles[kept], headings[kept], curves[kept], np.concatenate(lab)[kept]
    )


def _nearest(seekers: _Windows, offers: _Windows) -> tuple[Poses, Floats]:
    """Return the pose that each seeker's nearest offers imply, and how unlike the two windows are."""
    ours, theirs = (
        np.column_stack([each.curves.real, each.curves.imag]) / np.sqrt(_WINDOW_POINTS) for each in (seekers, offers)
    )
    axes = np.linalg.eigh(np.cov(np.concatenate([ours, theirs]).T))[1][:, -_COMPONENTS:]
    tree = KDTree(np.column_stack([theirs @ axes, offers.lab * _LAB_WEIGHTS]))
    count = min(int(np.clip(_MATCHES_IN_ALL // len(ours), *_MATES_RANGE)), len(theirs))
    wanted = np.column_stack([ours @ axes, seekers.lab * _LAB_WEIGHTS])
    distances, found = (np.ravel(each) for each in tree.query(wanted, count, eps=_SEARCH_SLACK, workers=thread_count()))
    asking = np.repeat(np.arange(len(ours)), count)
    factors = seekers.headings[asking] * offers.headings[found].conj()
    shifts = seekers.middles[asking] - factors * offers.middles[found]
    return Poses(seekers.owners[asking], offers.owners[found], factors, shifts), distances


def _most_voted(poses: Poses, votes: Floats, shape_count: int) -> Poses:
    """Pool the poses that are nearly one, and return the best of each pool that is among the best of either shape."""
    order = np.argsort(-votes, kind="stable")
    poses, votes = poses.of(order), votes[order]
    pools = poses.hosts * shape_count + poses.guests
    for value, width in (
        (np.angle(poses.factors), _SAME_TURN_RAD),
        (poses.shifts.real, _SAME_SHIFT),
        (poses.shifts.imag, _SAME_SHIFT),
    ):
        bins = np.floor(value / width).astype(int)
        pools = pools * (np.ptp(np.append(bins, 0)) + 1) + bins
    _, best, pool_of = np.unique(pools, return_index=True, return_inverse=True)
    poses, totals = poses.of(best), np.bincount(pool_of, votes).astype(float)
    owners = np.column_stack([poses.hosts, poses.guests])
    most = max(_LEAST_POSES_PER_SHAPE, _POSES_IN_ALL // max(len(np.unique(owners)), 1))
    return poses.of(np.flatnonzero(pair_ranks(owners, totals) < most))
