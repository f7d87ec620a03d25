"""Differential growth: the edges of a cut lengthen and buckle, like elastic rods that may not touch.

A step moves each point outwards where its rod is bent, so that a wave swells into a lobe. Rods that come close push
each other away, which keeps every neck open. Smoothing then stands for the stiffness of the rod. The ends stay put.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.jit import kernel
from piecework.core.plane import cross, dot, length, resample
from piecework.cut.geometry.network import Network

# Lengths are in gaps: a gap is the distance from which two rods push each other away.
# These were tuned by eye, together with the recipes in growth.py, on boards of 14 pieces of 18, 28 and 45 mm.
_SPACING = 0.33  # Between the points of a rod.
_OWN_POINTS = 4  # A rod does not push on this many of its own points, either side.
_CONTACT = 0.22  # How far a unit of force between rods moves a point in one step.
_SOFT_CORE = 0.1  # Keeps the push between two points finite.
_LONGEST_PUSH = 0.25  # In one step.
_PUSH_AT_ENDS = 0.3  # With the full push, the three rods at a junction wind each other into a spiral.
_BEND_REACH = 3  # A bend is measured over this many times the smoothing, so that long waves grow and short ones die.
_STOPPING = 4  # How sharply the drive falls off as a rod nears its full length.
_AREA_PULL = 0.1  # How strongly the pieces are held to their areas.
_REFINEMENT = 3.5  # Keeps the chords of the tightest lobe within about 0.01 mm of it.
_LEAST_POINTS = 3  # Of a rod.


@dataclass(frozen=True, slots=True, kw_only=True)
class Phase:
    """A spell of growth at one scale."""

    steps: int
    gap: float  # As a multiple of the gap that `grow` is given.
    stiffness: int  # Passes of smoothing in a step. More make wider lobes.
    drive: float  # How strongly a bend swells. At zero, the rods only shrink.
    stretch: float  # An edge stops growing at this many times its length at the start of the phase.
    clamp: float = 1.5  # How far from its ends a rod is held still.
    ripple: float = 0.3  # The height of the random waves that it starts with, in gaps.


def grow(
    network: Network,
    edges: Ints,
    phases: Sequence[Phase],
    gap_mm: float,
    rng: np.random.Generator,
    on_step: Callable[[], None] = lambda: None,
) -> Network:
    """Return the network with these edges grown. The other edges of their pieces stand as walls."""
    owners = network.owners[edges]
    walls = np.setdiff1d(np.flatnonzero(network.borders(owners)), edges)
    paths = [network.edges[number] for number in edges]
    if not paths:
        return network
    areas = _Areas(network, owners, paths)
    for phase in phases:
        phase_gap_mm = phase.gap * gap_mm
        wall_paths = [_evenly(network.edges[number], phase_gap_mm) for number in walls]
        wall_points = np.concatenate([np.zeros(0, complex), *wall_paths])
        paths = _run(
            phase, [_evenly(path, phase_gap_mm) for path in paths], wall_points, phase_gap_mm, areas, rng, on_step
        )
    refined = [_refined(path, phases[-1].gap * gap_mm) for path in paths]
    return network.reshaped(dict(zip(edges.tolist(), refined, strict=True)))


class _Areas:
    """Follows the area of each piece as its edges move, so that none is squeezed out by its neighbours."""

    def __init__(self, network: Network, owners: Ints, paths: list[Points]) -> None:
        self._owners, self._first_areas = owners, network.areas
        self._typical = np.median(network.areas)
        self._first_swept = _swept_areas(*_flat(paths))

    def pressures(self, points: Points, starts: Ints) -> Floats:
        """Return by how much the piece on the right of each edge is larger than that on its left, in typical pieces."""
        gains = _swept_areas(points, starts) - self._first_swept
        areas = self._first_areas.copy()
        np.add.at(areas, self._owners, np.column_stack([gains, -gains]))
        right, left = areas[self._owners].T
        return np.asarray((right - left) / self._typical)


def _run(
    phase: Phase,
    paths: list[Points],
    walls: Points,
    gap_mm: float,
    areas: _Areas,
    rng: np.random.Generator,
    on_step: Callable[[], None],
) -> list[Points]:
    """Take the steps of one phase. It works in gaps, and takes and returns millimetres."""
    points, starts = _flat(paths)
    points, starts, lengths = _respaced(points / gap_mm, starts)
    full_lengths = phase.stretch * lengths
    noise = _smoothed(rng.standard_normal(len(points)) + 0j, np.array([0, len(points)]), 2 * phase.stiffness).real
    for step in range(phase.steps):
        normals, freedoms = _normals_and_freedoms(points, starts, phase.clamp)
        counts = np.diff(starts)
        drives = phase.drive * np.clip(0.5 + _STOPPING * (1 - lengths / full_lengths), 0, 1)
        bends = dot(normals, points - _smoothed(points, starts, _BEND_REACH * phase.stiffness))
        swells = drives.repeat(counts) * bends + (0 if step else phase.ripple * noise / noise.std())
        contacts = _CONTACT * dot(normals, _contact_forces(points, starts, walls / gap_mm))
        pushes = np.clip(contacts, -_LONGEST_PUSH, _LONGEST_PUSH) * (_PUSH_AT_ENDS + (1 - _PUSH_AT_ENDS) * freedoms)
        pulls = _AREA_PULL * np.clip(areas.pressures(gap_mm * points, starts), -0.5, 0.5)
        moved = points + normals * (freedoms * swells + pushes + pulls.repeat(counts))
        points, starts, lengths = _respaced(_smoothed(moved, starts, phase.stiffness), starts)
        on_step()
    grown = np.split(gap_mm * points, starts[1:-1])
    for path, before in zip(grown, paths, strict=True):
        path[[0, -1]] = before[[0, -1]]  # Scaling has rounded them, and edges must meet exactly.
    return grown


def _refined(path: Points, gap_mm: float) -> Points:
    """Add points between those of a rod, on a smooth curve, until the chords could not be told from it."""
    factor = int(np.ceil(np.sqrt(gap_mm * _REFINEMENT)))
    places = factor * np.arange(len(path))
    fine = np.asarray(np.interp(np.arange(places[-1] + 1), places, path))
    return _smoothed(fine, np.array([0, len(fine)]), factor**2 // 2)


def _flat(paths: list[Points]) -> tuple[Points, Ints]:
    """Return all the points in one array, and where each path starts in it. The last start is the end of all."""
    return np.concatenate(paths), np.cumsum([0, *map(len, paths)])


def _evenly(path: Points, gap_mm: float) -> Points:
    return resample(path, max(round(length(path) / (_SPACING * gap_mm)) + 1, _LEAST_POINTS))


def _swept_areas(points: Points, starts: Ints) -> Floats:
    """Return what each rod adds to the area of the piece on its right, by the shoelace formula."""
    wedges = np.append(cross(points[:-1], points[1:]) / 2, 0)
    wedges[starts[1:] - 1] = 0
    return np.add.reduceat(wedges, starts[:-1])


@kernel
def _smoothed(points: Points, starts: Ints, passes: int) -> Points:
    """Blur each rod along its length by passes of the weights 1, 2, 1."""
    result = points.copy()
    for rod in range(len(starts) - 1):
        for _ in range(passes):
            behind = result[starts[rod]]
            for index in range(starts[rod] + 1, starts[rod + 1] - 1):
                here = result[index]
                total = behind + here + here + result[index + 1]
                result[index] = complex(0.25 * total.real, 0.25 * total.imag)
                behind = here
    return result


@kernel
def _normals_and_freedoms(points: Points, starts: Ints, clamp: float) -> tuple[Points, Floats]:
    """Return each point's normal towards the right of its rod, and how free it is of the clamps. Ends have neither."""
    normals, freedoms = np.zeros(len(points), np.complex128), np.zeros(len(points))
    for rod in range(len(starts) - 1):
        first, last = starts[rod], starts[rod + 1] - 1
        for index in range(first + 1, last):
            along = points[index + 1] - points[index - 1]
            normals[index] = along * (1j / np.sqrt(along.real**2 + along.imag**2 + 1e-12))
            freedoms[index] = min(min(index - first, last - index) * _SPACING / clamp, 1.0)
    return normals, freedoms


@kernel
def _respaced(points: Points, starts: Ints) -> tuple[Points, Ints, Floats]:
    """Space the points of each rod evenly again, on a Catmull-Rom spline. Return the new starts and lengths too."""
    rods = len(starts) - 1
    arcs, lengths, new_starts = np.zeros(len(points)), np.zeros(rods), np.zeros(rods + 1, np.int64)
    for rod in range(rods):
        for index in range(starts[rod] + 1, starts[rod + 1]):
            step = points[index] - points[index - 1]
            lengths[rod] += np.sqrt(step.real**2 + step.imag**2) + 1e-12
            arcs[index] = lengths[rod]
        new_starts[rod + 1] = new_starts[rod] + max(int(lengths[rod] / _SPACING + 1.5), _LEAST_POINTS)

    result = np.empty(new_starts[rods], np.complex128)
    for rod in range(rods):
        first, last = starts[rod], starts[rod + 1] - 1
        index, spans = first, new_starts[rod + 1] - new_starts[rod] - 1
        for number in range(spans):
            arc = lengths[rod] * number / spans
            while arcs[index + 1] < arc:
                index += 1
            share = (arc - arcs[index]) / (arcs[index + 1] - arcs[index])
            chord = points[index + 1] - points[index]
            before = points[index] - points[index - 1] if index > first else chord
            after = points[index + 2] - points[index + 1] if index + 1 < last else chord
            bulge = (1 - share) * (before - chord) + share * (chord - after)
            result[new_starts[rod] + number] = points[index] + share * (chord + 0.5 * (1 - share) * bulge)
        result[new_starts[rod] + spans] = points[last]
    return result, new_starts, lengths


@kernel
def _contact_forces(points: Points, starts: Ints, walls: Points) -> Points:
    """Return the push on each point from all others within one gap."""
    count = len(points) + len(walls)
    every, places = np.empty(count, np.complex128), np.empty(count, np.int64)
    for rod in range(len(starts) - 1):
        for index in range(starts[rod], starts[rod + 1]):
            every[index], places[index] = points[index], index + rod * _OWN_POINTS
    for index in range(len(walls)):
        every[len(points) + index], places[len(points) + index] = walls[index], -2 * _OWN_POINTS
    order, cells, cell_starts, width = _sorted_into_cells(every)
    every, places = every[order], places[order]

    forces = np.zeros(count, np.complex128)
    for one in range(count):
        cell = cells[order[one]]
        # Each pair is met once: in the rest of this cell and the next, or in the three cells below.
        for first, last in (
            (one + 1, cell_starts[cell + 2]),
            (cell_starts[cell + width - 1], cell_starts[cell + width + 2]),
        ):
            for other in range(first, last):
                away = every[one] - every[other]
                squared = away.real**2 + away.imag**2
                if squared < 1 and abs(places[one] - places[other]) > _OWN_POINTS:
                    strength = (1 - squared) ** 2 / (squared + _SOFT_CORE)
                    force = complex(strength * away.real, strength * away.imag)
                    forces[one] += force
                    forces[other] -= force
    result = np.empty(count, np.complex128)
    for one in range(count):
        result[order[one]] = forces[one]
    return result[: len(points)]


@kernel
def _sorted_into_cells(points: Points) -> tuple[Ints, Ints, Ints, int]:
    """Sort points by the unit square that they lie in, row by row.

    Return their order, the cell of each, where each cell starts in that order, and the cells in a row.
    """
    left = right = points[0].real
    top = bottom = points[0].imag
    for point in points:
        left, right = min(left, point.real), max(right, point.real)
        top, bottom = min(top, point.imag), max(bottom, point.imag)
    width = int(right - left) + 3
    cells = np.empty(len(points), np.int64)
    ends = np.zeros(width * (int(bottom - top) + 3) + 2, np.int64)
    for index in range(len(points)):
        cells[index] = int(points[index].imag - top) * width + int(points[index].real - left) + 1
        ends[cells[index] + 2] += 1
    for cell in range(1, len(ends)):
        ends[cell] += ends[cell - 1]
    order = np.empty(len(points), np.int64)
    for index in range(len(points)):
        order[ends[cells[index] + 1]] = index
        ends[cells[index] + 1] += 1
    return order, cells, ends, width
