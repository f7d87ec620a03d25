"""The ring style: a round piece in the middle, and rings of pieces round it, held together by tabs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.cut.faults.sizes import SMALL
from piecework.cut.geometry.network import OVERSHOOT_MM, Network
from piecework.cut.geometry.shapes import corner_and_size, rings_of
from piecework.cut.styles.base import Request, StyleSpec
from piecework.cut.styles.cells import SAMPLES_PER_CELL
from piecework.cut.styles.tabbed import TabbedJoins
from piecework.drawing.curves import FLATNESS_MM
from piecework.drawing.sheet import circle, polyline

# These were chosen by eye, on circles of 12 to 200 pieces.
_LEAST_WITH_A_MIDDLE = 6  # Fewer pieces are plain sectors.
_LAYOUTS_TRIED = 40
_TURNS_TRIED = 24  # For each ring.
_ROUND_ENOUGH = 0.02  # A board whose area is this near that of an ellipse has rings of its own proportions.


@dataclass(frozen=True, slots=True)
class _Layout:
    """Cells of equal area in the unit disc."""

    counts: Ints  # In each ring, from the middle out.
    turns: Floats  # Where each ring's first spoke is, in whole turns.

    @property
    def radii(self) -> Floats:
        return np.asarray(np.sqrt(np.cumsum(self.counts) / self.counts.sum()))

    def cells_of(self, points: Points) -> Ints:
        rings = np.searchsorted(self.radii[:-1], np.abs(points))
        sectors = (np.angle(points) / (2 * np.pi) - self.turns[rings]) % 1 * self.counts[rings]
        return np.asarray((np.cumsum(self.counts) - self.counts)[rings] + sectors.astype(int))


def _divide(request: Request, rng: np.random.Generator) -> Network:
    board = request.board
    corner_mm, size_mm = corner_and_size(board.outline)
    middle_mm = corner_mm + size_mm / 2
    is_ellipse = abs(board.outline.area / board.outline.envelope.area / (np.pi / 4) - 1) < _ROUND_ENOUGH
    aspect = size_mm.imag / size_mm.real if is_ellipse else 1.0

    def rounded(points: Points) -> Points:
        return np.asarray((points - middle_mm).real + 1j * (points - middle_mm).imag / aspect)

    radius_mm = np.abs(rounded(rings_of(board.outline)[0])).max()
    cells = np.pi * radius_mm**2 * aspect / request.side_mm**2
    if abs(cells - request.count) < 0.5 or request.count < _LEAST_WITH_A_MIDDLE:
        layout = _layout(request.count, rng)
    else:
        layout = _best_layout(
            rounded(board.samples(SAMPLES_PER_CELL * request.count)) / radius_mm, cells, request.count, rng
        )
    lines = _lines(layout, radius_mm)
    return request.cells([middle_mm + line.real + 1j * aspect * line.imag for line in lines])


def _layout(total: int, rng: np.random.Generator) -> _Layout:
    """Share cells among rings about as wide as a cell. Turn each ring so that its spokes miss those of the last."""
    if total < _LEAST_WITH_A_MIDDLE:
        return _Layout(np.array([total]), rng.random(1))
    first_radius = 1 / np.sqrt(total)
    rings = max(round((1 - first_radius) * np.sqrt(total / np.pi)), 1)
    counts = np.diff((total * np.linspace(first_radius, 1, rings + 1) ** 2).round().astype(int), prepend=0)
    turns = [0.0]
    for inner, outer in pairwise(counts):
        offers = rng.random(_TURNS_TRIED)
        phases = (offers[:, None] + np.arange(outer) / outer - turns[-1]) * inner
        turns.append(offers[np.abs(phases - phases.round()).min(axis=1).argmax()])
    return _Layout(counts, np.array(turns))


def _best_layout(samples: Points, cells: float, count: int, rng: np.random.Generator) -> _Layout:
    """Return the layout, of about so many cells, in which most nearly `count` are full enough to be pieces."""

    def cost(layout: _Layout) -> float:
        shares = np.bincount(layout.cells_of(samples)) / len(samples) * count * layout.counts.sum() / cells
        awkward = (np.abs(shares - SMALL) < SMALL / 4).sum()
        return float(abs((shares > SMALL).sum() - count) + awkward / 4)

    totals = (cells * rng.uniform(0.88, 1.08, _LAYOUTS_TRIED)).round().astype(int)
    return min((_layout(max(total, count), rng) for total in totals), key=cost)


def _lines(layout: _Layout, radius_mm: float) -> list[Points]:
    """Return the circles and the spokes, about the origin. The last spokes run on past the board."""
    radii_mm = radius_mm * layout.radii
    lines = [circle(0, each, int(np.pi * np.sqrt(each / FLATNESS_MM)) + 8) for each in radii_mm[:-1]]
    bounds_mm = pairwise([0, *radii_mm[:-1], 1.1 * radius_mm])
    for count, turn, (inner_mm, outer_mm) in zip(layout.counts, layout.turns, bounds_mm, strict=True):
        ends_mm = polyline(max(inner_mm - OVERSHOOT_MM, 0), outer_mm + OVERSHOOT_MM)
        if count > 1:
            lines += [ends_mm * np.exp(2j * np.pi * (turn + spoke / count)) for spoke in range(count)]
    return lines


STYLE = StyleSpec(divide=_divide, joins=TabbedJoins(scale=0.85, least_side_necks=9))
