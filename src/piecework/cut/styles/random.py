"""The random style: cells with no grid, whose edges curve, held together by tabs."""

import numpy as np

from piecework.core.arrays import Points
from piecework.core.plane import dot, subdivide
from piecework.cut.geometry.network import Network
from piecework.cut.styles.base import Request, StyleSpec
from piecework.cut.styles.cells import even_seeds, voronoi_lines
from piecework.cut.styles.tabbed import TabbedJoins

# These were chosen by eye, on boards of 60 pieces. Lengths are in sides of a piece.
_LLOYD_ROUNDS = 3  # With more, the cells settle into a honeycomb.
_SHEARS = 6  # Waves that bend the cells, each from another bearing.
_WAVELENGTHS = (1.5, 3.0)  # The shortest and the longest.
_SLOPE = 0.27  # The steepest that one shear gets.
_SHORTEST_EDGE = 0.25
_STEP = 0.02  # Between the points of a line that is bent.


def _divide(request: Request, rng: np.random.Generator) -> Network:
    side_mm = request.side_mm
    seeds = even_seeds(request.board, request.count, _LLOYD_ROUNDS + request.attempt, rng)
    bearings = np.exp(1j * np.pi * (np.arange(_SHEARS) + rng.random(_SHEARS)) / _SHEARS)
    wavenumbers = 2 * np.pi / (side_mm * rng.uniform(*_WAVELENGTHS, _SHEARS))
    shears = list(zip(bearings, wavenumbers, rng.uniform(0, 2 * np.pi, _SHEARS), strict=True))

    def warped(points: Points, way: int) -> Points:
        """Shear the plane along one wave after another, or back. This keeps areas, and makes no lines cross."""
        for bearing, wavenumber, phase in shears[::way]:
            points = points + way * 1j * bearing * _SLOPE / wavenumber * np.sin(
                wavenumber * dot(bearing, points) + phase
            )
        return points

    lines = voronoi_lines(request.board, warped(seeds, -1), _SHORTEST_EDGE * side_mm)
    return request.cells([warped(subdivide(line, _STEP * side_mm), 1).round(6) for line in lines])


STYLE = StyleSpec(divide=_divide, joins=TabbedJoins(scale=0.85, least_side_necks=9))
