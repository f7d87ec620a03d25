"""Tabbed joins: a tab on each edge that has room, clear of the other lines and unlike every other tab."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from piecework.core.arrays import Ints, Points
from piecework.core.choices import TabShape
from piecework.core.errors import InputError
from piecework.core.limits import MAX_CLASSIC_PIECES
from piecework.core.plane import arc_lengths, end_to_end, length, resample, subdivide, unit
from piecework.core.progress import Progress
from piecework.cut.faults.locks import LEAST_GRIP_MM, blocked_slides
from piecework.cut.geometry.network import Network
from piecework.cut.styles.base import Look, Request
from piecework.cut.styles.similarity import MARGIN_MM, JoinIndex
from piecework.drawing.tab import Tab, tab_curve, varied

# The shapes were chosen by eye. Their heads are wider than a die's, since the kerf loosens every join.
_SHAPES: dict[TabShape, Tab] = {
    "round": Tab(head=0.37),
    "ball": Tab(neck=0.11, head=0.37, height=0.33, crown=0.55, waist=0.64),
    "square": Tab(neck=0.11, head=0.33, height=0.31, crown=1.1, waist=0.4),
    "arrow": Tab(neck=0.08, head=0.5, height=0.34, crown=0.06, waist=0.4),
}
# These were set on generated cuts of each tabbed style, with necks of 2 mm.
_CLEARANCE_NECKS = 1.35  # Between a knob and the other lines of the piece that it reaches into.
_TRIES = 60  # For each tab.
_TRIES_AT_FULL_SIZE = 8  # After so many collisions, the tab shrinks a little at each and may slide along its edge.
_SHRINKING = 0.97  # The factor by which it does.
_LEAST_TAB_NECKS = 4.5  # The size of a tab is the side of the classic piece that it would suit.
_LEAST_TAB_SHARE = 0.45  # Of the usual size. A smaller tab looks like a mistake.
_LARGEST_TAB_EDGES = 1.6  # The largest size, as a multiple of the stretch of edge that the tab stands on.
_KNOB_REACH = 0.24  # Half the width of a knob with its flares, as a share of its size.
_CORNER_RAD = 0.5  # A tab does not straddle a sharper turn.
_VARIETY = 1.15  # How widely the tabs' shapes vary, at the usual jitter.
# These were tuned on classic cuts of up to 5000 pieces.
_ROOMY_JOINS = 2000  # That variety holds this many distinct joins with ease.
_FREEDOMS = 6  # The distinct joins grow with about this power of the variety.
_POINTS, _POINTS_SUIT_MM = 96, 25  # So many points keep a tab of this size within 0.01 mm of its curve.
_SHOULDER = 0.14  # The share of an edge, at each end, that no tab reaches.


class TabbedJoins:
    """`scale` is the size of a tab against that on a square piece of the same area."""

    settings: tuple[str, ...] = ("tab_size", "tab_shape", "jitter")
    most_pieces = MAX_CLASSIC_PIECES
    most_line_in_sides = 4.0

    def __init__(self, *, scale: float, least_side_necks: float) -> None:
        self._scale, self._least_side_necks = scale, least_side_necks

    def check(self, look: Look) -> None:
        if look.growth:
            raise InputError(
                f"The growth {look.growth!r} is for the organic style. Choose that style, or leave it out."
            )

    def least_side_necks(self, look: Look) -> float:
        return self._least_side_necks

    def draw(
        self, network: Network, edges: Ints, request: Request, rng: np.random.Generator, progress: Progress
    ) -> tuple[Network, list[str]]:
        runs = {number: _runs(network.edges[number]) for number in edges.tolist()}
        placer = _Placer(network, request, self._scale, sum(map(len, runs.values())), rng)
        # Short edges have the least choice, so they go first.
        for done, number in enumerate(sorted(runs, key=lambda each: network.lengths[each]), start=1):
            progress("Drawing tabs", done, len(runs))
            for place, run in enumerate(runs[number]):
                runs[number][place] = placer.with_tab(run, number, runs[number][:place] + runs[number][place + 1 :])
            placer.record(number, end_to_end(runs[number]))
        remedy = "More jitter, or larger pieces, would tell them apart."
        notes = [f"{placer.alike} joins are so like another that a wrong piece fits. {remedy}"] if placer.alike else []
        return network.reshaped({number: end_to_end(parts) for number, parts in runs.items()}), notes

    def erase(self, network: Network, edges: Ints, request: Request) -> Network:
        plain = {number: end_to_end([_without_tab(run) for run in _runs(network.edges[number])]) for number in edges}
        return network.reshaped(plain)


class _Placer:
    """Offers random tabs to one edge after another, and remembers those that it has placed."""

    def __init__(self, network: Network, request: Request, scale: float, total: int, rng: np.random.Generator) -> None:
        self.alike = 0
        self._network, self._look, self._rng = network, request.look, rng
        self._material = request.requirements.material
        self._size_mm = scale * request.look.tab_size * request.side_mm
        self._variety = request.look.jitter * _VARIETY * max(total / _ROOMY_JOINS, 1) ** (1 / _FREEDOMS)
        self._joins = JoinIndex(total)
        self._obstacles: dict[int, Points] = {}

    def record(self, number: int, path: Points) -> None:
        """Note the present path of an edge, from which later tabs must keep clear."""
        step_mm = max(self._material.min_neck_mm / 2, self._size_mm / 30)
        self._obstacles[number] = resample(path, int(length(path) / step_mm) + 2)

    def with_tab(self, run: Points, number: int, other_runs: list[Points]) -> Points:
        """Return a smooth stretch of an edge with a tab on it, or as it is if none has room."""
        neck_mm, kerf_mm = self._material.min_neck_mm, self._material.kerf_mm
        beside = [subdivide(each, neck_mm / 2) for each in other_runs]
        walls = [np.concatenate([*beside, *self._walls(piece, number)]) for piece in self._network.owners[number]]
        collisions, chosen = 0, None
        for _ in range(_TRIES):
            if (tab := self._offer(length(run), collisions)) is None:
                break
            side = int(self._rng.integers(2))
            curve = _on_side(tab_curve(tab), side)
            path = _along(run, curve)
            knob = path[np.abs(curve.imag) > np.abs(curve.imag).max() / 4][::2]
            is_clear = np.abs(walls[side][:, None] - knob).min() > _CLEARANCE_NECKS * neck_mm
            if not is_clear or not blocked_slides(path, kerf_mm + 3 * LEAST_GRIP_MM).all():
                collisions += 1
                continue
            chosen = side, tab, path
            is_new = self._joins.is_new(path, kerf_mm + MARGIN_MM)
            if is_new or not self._variety:
                break
        if chosen is None:
            return run
        side, tab, path = chosen
        self.alike += not is_new
        self._joins.add(path)
        points = int(_POINTS * np.sqrt(max(self._size_mm / _POINTS_SUIT_MM, 1)))
        return path if points == _POINTS else _along(run, _on_side(tab_curve(tab, points), side))

    def _walls(self, piece: int, own_edge: int) -> list[Points]:
        numbers = [each for each in self._network.edges_of(piece).tolist() if each != own_edge]
        for number in numbers:
            if number not in self._obstacles:
                self.record(number, self._network.edges[number])
        return [np.full(1, np.inf + 0j), *(self._obstacles[number] for number in numbers)]

    def _offer(self, run_mm: float, collisions: int) -> Tab | None:
        """Return a random tab in shares of its run, or None if it would be too small to hold."""
        neck_mm, setbacks = self._material.min_neck_mm, max(collisions - _TRIES_AT_FULL_SIZE, 0)
        least_mm = max(_LEAST_TAB_NECKS * neck_mm, _LEAST_TAB_SHARE * self._size_mm)
        size_mm = max(min(self._size_mm, _LARGEST_TAB_EDGES * run_mm) * _SHRINKING**setbacks, least_mm)
        if size_mm > _LARGEST_TAB_EDGES * run_mm:
            return None
        tab = varied(_SHAPES[self._look.tab_shape], self._variety, self._rng)
        widening = max(1.1 * neck_mm / size_mm - tab.neck, 0)
        share = size_mm / run_mm
        room = max(0.5 - share * (_KNOB_REACH + widening / 2), 0)
        offset = self._rng.uniform(-room, room) if setbacks else np.clip(share * (tab.centre - 0.5), -room, room)
        return replace(
            tab,
            centre=0.5 + offset,
            neck=share * (tab.neck + widening),
            head=share * (tab.head + widening),
            height=share * (tab.height + widening / 2),
            foot=share * tab.foot,
            flare=share * tab.flare,
            shoulders=(min(share, 1) * tab.shoulders[0], min(share, 1) * tab.shoulders[1]),
        )


def _on_side(curve: Points, side: int) -> Points:
    """Turn a tab to stand into the piece on the right of its edge (side 0), or into that on the left."""
    return np.conj(curve) if side else curve


def _along(run: Points, curve: Points) -> Points:
    """Bend a curve from 0 to 1 so that its axis follows a run."""
    if len(run) == 2:
        path = run[0] + (run[1] - run[0]) * curve
    else:
        arcs = arc_lengths(run)
        places = curve.real * arcs[-1]
        # Directions are taken over a stretch, since the chords of a run that was cut at crossings may be very short.
        ahead, behind = (np.interp(places + way * arcs[-1] / 8, arcs, run) for way in (1, -1))
        path = np.interp(places, arcs, run) + 1j * unit(ahead - behind) * curve.imag * arcs[-1]
    path[[0, -1]] = run[[0, -1]]
    return np.asarray(path)


def _runs(edge: Points) -> list[Points]:
    """Split an edge at its corners."""
    chords = np.diff(edge)
    corners = 1 + np.flatnonzero(np.abs(np.angle(chords[1:] * np.conj(chords[:-1]))) > _CORNER_RAD)
    return [edge[start : end + 1] for start, end in pairwise([0, *corners, len(edge) - 1])]


def _without_tab(run: Points) -> Points:
    """Return the parabola between the ends of a run that lies nearest to its two shoulders."""
    if run[0] == run[-1]:
        return run
    flat = (resample(run, _POINTS) - run[0]) / (run[-1] - run[0])
    shoulders = flat[np.abs(np.linspace(-0.5, 0.5, _POINTS)) > 0.5 - _SHOULDER]
    bow = shoulders.real * (1 - shoulders.real)
    along = np.linspace(0, 1, _POINTS)
    return _along(run[[0, -1]], along + 1j * along * (1 - along) * (bow @ shoulders.imag) / (bow @ bow))
