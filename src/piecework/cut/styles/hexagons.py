"""The hexagon style: a honeycomb, held together by tabs."""

import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.shapes import corner_and_size
from piecework.cut.styles.base import Request, StyleSpec
from piecework.cut.styles.cells import SAMPLES_PER_CELL, voronoi_lines
from piecework.cut.styles.tabbed import TabbedJoins

# These were chosen by eye, on rectangles and circles of 12 to 200 pieces.
_MOST_LATTICES, _MOST_CELLS_TRIED = 300, 60_000  # The second bounds the cells of all the lattices together.
_PITCHES = (0.9, 1.12)  # Across and down, each as a share of that of regular hexagons with the area of a piece.
_STRETCH_COST = 4.0  # Times the squared log of the ratio of those two.
_WANDER = 0.03  # Of each cell's middle, in sides of a piece, at the usual jitter.
_ROW_PITCH = np.sqrt(3) / 2  # Of regular hexagons, over their pitch in a row.


def _divide(request: Request, rng: np.random.Generator) -> Network:
    """Try many lattices on the board. Take the one whose fullest cells, as many as are wanted, are most alike."""
    corner_mm, size_mm = corner_and_size(request.board.outline)
    middle_mm = corner_mm + size_mm / 2
    samples = request.board.samples(SAMPLES_PER_CELL * request.count) - middle_mm
    pitch_mm = request.side_mm / np.sqrt(_ROW_PITCH)
    tried = []
    for _ in range(min(_MOST_LATTICES, _MOST_CELLS_TRIED // request.count)):
        across, down = pitch_mm * rng.uniform(*_PITCHES, 2)
        # The board's middle is at that of a cell, of an edge or between two rows, so that its sides match.
        shift = rng.choice([0, 0.25, 0.5]) + 1j * rng.choice([0, _ROW_PITCH / 2])
        middles, shares = _cells(samples.real / across + 1j * samples.imag / down + shift)
        if len(middles) >= request.count:
            shares = np.append(shares * across * down / pitch_mm**2 / shares.max(), 0)
            spilt = shares[request.count :].sum() / np.sqrt(request.count)
            cost = shares[0] - shares[request.count - 1] + spilt + _STRETCH_COST * np.log(across / down) ** 2
            seeds = middles[: request.count] - shift
            tried.append((cost, middle_mm + across * seeds.real + 1j * down * seeds.imag))
    seeds = min(tried, key=lambda each: each[0])[1]
    wander = rng.uniform(-1, 1, (request.count, 2)) @ [1, 1j]
    return request.cells(voronoi_lines(request.board, seeds + _WANDER * request.look.jitter * request.side_mm * wander))


def _cells(points: Points) -> tuple[Points, Floats]:
    """Return the middles of the cells of the unit honeycomb that hold these points, and how many each holds.

    The fullest come first. The honeycomb's middles are two rectangular lattices, one between the other.
    """
    halves = 2 * points.real + 1j * points.imag / _ROW_PITCH
    even, odd = (2 * ((halves - offset) / 2).round() + offset for offset in (0, 1 + 1j))
    even, odd = (each.real / 2 + 1j * _ROW_PITCH * each.imag for each in (even, odd))
    middles, counts = np.unique(np.where(np.abs(even - points) < np.abs(odd - points), even, odd), return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return middles[order], counts[order].astype(float)


STYLE = StyleSpec(divide=_divide, joins=TabbedJoins(scale=0.78, least_side_necks=9))
