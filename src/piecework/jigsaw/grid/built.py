"""Turn the built parts into ready boards: a piece for each cell, joined already, with real sides along the rims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from piecework.assembly.layout import STEPS
from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import arc_lengths, as_xy, project
from piecework.jigsaw.detect.detection import Detection, Key
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.distortion import spot_of
from piecework.jigsaw.grid.lattice import Lattice
from piecework.jigsaw.grid.sides import SIDE_POINTS, Sides, along_outlines
from piecework.jigsaw.identity.parts import SharedPart

# Tuned on simulated half-done tables, and on the real ones of docs/figures.md. Lengths are in sides.
_CORNER_REACH = 0.25  # A side on the rim starts and stops within this of its cell's corners.
_SIDE_LENGTH = (0.6, 2.7)  # The least and the most along the rim from one corner to the next.
_FRAME_MARGIN = 0.05  # Nearer than this to the photo's edge, a rim may be cut off.
_LEAST_VOTES = 2  # Cells that must agree on the turn and the shift between two views of a part.


@dataclass(frozen=True, slots=True, kw_only=True)
class Built:
    """All the cells of all the parts. Views of one part from several photos share one set of rows and columns."""

    keys: tuple[Key, ...]  # For each cell, the part that shows it.
    groups: Ints  # For each cell, a number that it shares with those that it is built together with.
    cells: Ints  # (cells, 2): its row and column among them.
    corners_px: Points  # (cells, 4), clockwise from the top left.
    duplicates: dict[Key, Key]  # The further views of a part, each with the one that stands for it.
    finished: frozenset[Key] = frozenset()  # The parts that are whole puzzles.


def gather_built(lattices: Mapping[Key, Lattice], shared: Sequence[SharedPart], batches: Sequence[int]) -> Built:
    """Return each cell once. The latest view of a part stands for it, and of views taken together the largest."""
    waiting = sorted(lattices, key=lambda key: (-batches[key[0]], -len(lattices[key].cells)))
    rows: list[tuple[Key, int, tuple[int, int], Points]] = []
    duplicates: dict[Key, Key] = {}
    group = 0
    while waiting:
        views = _views_of(waiting[0], lattices, shared)
        waiting = [key for key in waiting if key not in views]
        duplicates |= dict.fromkeys(list(views)[1:], next(iter(views)))
        taken: set[tuple[int, int]] = set()
        for key in sorted(views, key=lambda key: -batches[key[0]]):
            for (row, col), corners_px in zip(views[key].cells.tolist(), views[key].corners_px, strict=True):
                if (row, col) not in taken:
                    taken.add((row, col))
                    rows.append((key, group, (row, col), corners_px))
        group += 1
    return Built(
        keys=tuple(row[0] for row in rows),
        groups=np.array([row[1] for row in rows], int),
        cells=np.array([row[2] for row in rows], int).reshape(-1, 2),
        corners_px=np.array([row[3] for row in rows], complex).reshape(-1, 4),
        duplicates=duplicates,
        finished=frozenset(key for key, lattice in lattices.items() if lattice.is_finished),
    )


def built_sides(built: Built, detected: DetectedPhotos, flattenings: Sequence[Floats]) -> Sides:
    """Return four sides for each cell. Those inside a part, and those that the photo does not show, are hidden."""
    count = len(built.keys)
    index_at = {
        (group, *cell): index
        for index, (group, cell) in enumerate(zip(built.groups.tolist(), built.cells.tolist(), strict=True))
    }
    curves = np.zeros((count, 4, SIDE_POINTS), complex)
    lab, sharpness = np.zeros((*curves.shape, 3), np.float32), np.ones(curves.shape)
    mate_offsets, is_hidden = np.zeros((count, 4), int), np.ones((count, 4), bool)
    rims = {
        key: _Rims(detected.at(key), flattenings[key[0]], detected.detections[key[0]].size_px)
        for key in set(built.keys)
    }
    for index, key in enumerate(built.keys):
        corners = project(flattenings[key[0]], built.corners_px[index])
        curves[index] = np.linspace(corners, np.roll(corners, -1), SIDE_POINTS, axis=1)
        for side, (row, col) in enumerate((built.cells[index] + STEPS).tolist()):
            if (neighbour := index_at.get((built.groups[index], row, col))) is not None:
                mate_offsets[index, side] = 4 * (neighbour - index) + (side + 2) % 4 - side
            elif key in built.finished:
                is_hidden[index, side] = False
            elif stretch := rims[key].between(corners[side], corners[(side + 1) % 4]):
                curves[index, side], lab[index, side], sharpness[index, side] = stretch
                is_hidden[index, side] = False
        curves[index] -= corners.mean()
    photos = [key[0] for key in built.keys]
    spots = [
        spot_of(middle_px, detected.detections[photo].size_px)
        for photo, middle_px in zip(photos, built.corners_px.mean(axis=1), strict=True)
    ]
    return Sides(
        curves=curves.reshape(-1, SIDE_POINTS),
        lab=lab.reshape(-1, SIDE_POINTS, 3),
        sharpness=sharpness.reshape(-1, SIDE_POINTS),
        photos=np.repeat(photos, 4).astype(int),
        spots=np.repeat(spots, 4),
        is_back=np.zeros(4 * count, bool),
        is_built=np.ones(4 * count, bool),
        is_hidden=is_hidden.ravel(),
        mate_offsets=mate_offsets.ravel(),
    )


def _views_of(first: Key, lattices: Mapping[Key, Lattice], shared: Sequence[SharedPart]) -> dict[Key, Lattice]:
    """Return every view that a chain of shared pieces ties to one part, with its cells counted as that part's are."""
    links = [(each.first, each.second, each.homography, each.points_px) for each in shared]
    links += [
        (there, here, np.linalg.inv(across), project(across, points_px)) for here, there, across, points_px in links
    ]
    views, queue = {first: lattices[first]}, [first]
    for known in queue:
        for here, there, across, points_px in links:
            if (
                there == known
                and here in lattices
                and here not in views
                and (aligned := _aligned(lattices[here], views[known], across, points_px))
            ):
                views[here] = aligned
                queue.append(here)
    return views


def _aligned(lattice: Lattice, other: Lattice, across: Floats, points_px: Points) -> Lattice | None:
    """Return a lattice turned and shifted to agree with another, by a vote of the cells that hold shared points."""
    own_middles, other_middles = lattice.corners_px.mean(axis=1), other.corners_px.mean(axis=1)
    nodes, other_nodes = (each.cells @ np.array([1j, 1]) for each in (lattice, other))
    votes: Counter[tuple[int, complex]] = Counter()
    for index in np.unique(np.abs(points_px[:, None] - own_middles).argmin(axis=1)):
        corners_px = project(across, lattice.corners_px[index])
        match = np.abs(other_middles - corners_px.mean()).argmin()
        turn = int(np.abs(other.corners_px[match] - corners_px[0]).argmin())
        votes[turn, complex(other_nodes[match] - nodes[index] * 1j**turn)] += 1
    (turn, shift), count = votes.most_common(1)[0]
    if count < max(_LEAST_VOTES, votes.total() / 2):
        return None
    return Lattice(
        as_xy(nodes * 1j**turn + shift)[:, ::-1].round().astype(int), np.roll(lattice.corners_px, turn, axis=1)
    )


class _Rims:
    """The rims of one part as seen from above, from which sides are cut."""

    def __init__(self, part: Detection, flattening: Floats, size_px: tuple[int, int]) -> None:
        self._part = part
        self._outlines = [project(flattening, rim.outline_px) for rim in part.rims]
        self._travelled = [arc_lengths(np.append(outline, outline[0])) for outline in self._outlines]
        margin_px = _FRAME_MARGIN * part.side_px
        self._at_frame = [
            ((as_xy(rim.outline_px) < margin_px) | (as_xy(rim.outline_px) > np.array(size_px) - margin_px)).any(axis=1)
            for rim in part.rims
        ]

    def between(self, start: complex, stop: complex) -> tuple[Points, Floats, Floats] | None:
        """Return the curve, colours and sharpness of the rim from one corner to the next, if it runs so."""
        options = [
            (*ends, number) for number in range(len(self._outlines)) if (ends := self._ends(number, start, stop))
        ]
        if not options:
            return None
        _, first, last, number = min(options)
        outline = self._outlines[number]
        if np.roll(self._at_frame[number], -first)[: (last - first) % len(outline)].any():
            return None
        firsts, lasts = np.array([[first]]), np.array([[last]])
        curves, lab, sharpness = along_outlines([self._part.rims[number]], outline[None], firsts, lasts)
        return curves[0, 0], lab[0, 0], sharpness[0, 0]

    def _ends(self, number: int, start: complex, stop: complex) -> tuple[float, int, int] | None:
        """Return how far one rim misses two corners, and its points there. It may pass each of them twice."""
        outline, travelled = self._outlines[number], self._travelled[number]
        to_start, to_stop = np.abs(outline - start), np.abs(outline - stop)
        firsts, lasts = np.flatnonzero(to_start < _CORNER_REACH), np.flatnonzero(to_stop < _CORNER_REACH)
        lengths = (travelled[lasts] - travelled[firsts, None]) % travelled[-1]
        misses = np.where(
            (lengths > _SIDE_LENGTH[0]) & (lengths < _SIDE_LENGTH[1]), to_start[firsts, None] + to_stop[lasts], np.inf
        )
        if not np.isfinite(misses).any():
            return None
        first, last = np.unravel_index(misses.argmin(), misses.shape)
        return float(misses.min()), int(firsts[first]), int(lasts[last])
