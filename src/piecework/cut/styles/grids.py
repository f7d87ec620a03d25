"""Choose the rows and columns that give a board about so many pieces."""

from itertools import pairwise

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.cut.board.layout import Board
from piecework.cut.faults.sizes import SMALL
from piecework.cut.geometry.shapes import corner_and_size
from piecework.drawing.sheet import polyline

# These are judgements. Over a range of boards and counts, each cost changes about one grid in twenty.
_MOST_STRETCH = 1.5  # Of a cell, for the sake of an exact count.
_STRETCH_COST = 0.05  # What twice as long a cell is worth, as a share of the count.
_SHAPED_STRETCH_COST = 0.25  # The same on a shaped board.
_SAMPLES_PER_PIECE = 60  # Random points that stand for the board's area.


def grid_for(board: Board, count: int, attempt: int) -> tuple[int, int]:
    """Return rows and columns. On a shaped board, each new attempt takes the next best."""
    if board.is_rectangle:
        return _whole_grid(corner_and_size(board.outline)[1], count)
    return _shaped_grid(board, count, attempt)


def staggered_lines(board: Board, count: int, rng: np.random.Generator) -> list[Points]:
    """Return rows that are each divided by themselves, like courses of bricks, into `count` cells of equal area."""
    corner_mm, size_mm = corner_and_size(board.outline)
    samples = board.samples(_SAMPLES_PER_PIECE * max(count, 30))
    # Rounding up or down at random gives each attempt other rows.
    rows = np.clip(int(size_mm.imag / np.sqrt(board.free.area / count) + rng.random()), 1, count)
    filled = np.histogram(samples.imag, rows, (corner_mm.imag, corner_mm.imag + size_mm.imag))[0]
    totals = np.unique(np.append(0, (count * np.cumsum(filled) / len(samples) + rng.uniform(-0.3, 0.3)).round()))
    levels_mm = np.quantile(samples.imag, totals / count)
    levels_mm[[0, -1]] = corner_mm.imag - 1, corner_mm.imag + size_mm.imag + 1
    lines = [corner_mm.real + polyline(-1, size_mm.real + 1) + 1j * level for level in levels_mm[1:-1]]
    for (top_mm, bottom_mm), cells in zip(pairwise(levels_mm), np.diff(totals), strict=True):
        in_row = samples.real[(top_mm <= samples.imag) & (samples.imag <= bottom_mm)]
        lines += [x_mm + 1j * polyline(top_mm, bottom_mm) for x_mm in np.quantile(in_row, np.arange(1, cells) / cells)]
    return lines


def _whole_grid(size_mm: complex, count: int) -> tuple[int, int]:
    """Return the grid of that count with the squarest cells; or if those are too long, one of nearly that count."""
    rows, cols = _grids_near(size_mm, count, count)
    stretches = _stretches(size_mm, rows, cols)
    is_exact = (rows * cols == count) & (stretches <= np.log2(_MOST_STRETCH) + 1e-9)
    best = (np.abs(rows * cols / count - 1) + stretches * (_STRETCH_COST + stretches) - is_exact).argmin()
    return int(rows[best]), int(cols[best])


def _shaped_grid(board: Board, count: int, attempt: int) -> tuple[int, int]:
    """Return the grid that has most nearly that many cells with enough of the board in them to be a piece."""
    corner_mm, size_mm = corner_and_size(board.outline)
    cells = count * size_mm.real * size_mm.imag / board.free.area
    rows, cols = _grids_near(size_mm, 0.8 * cells, 1.1 * cells)
    stretches = _stretches(size_mm, rows, cols)
    fair = np.flatnonzero(stretches <= max(np.log2(_MOST_STRETCH) / 2, stretches.min()))
    fair = fair[np.argsort(stretches[fair], kind="stable")[:60]]
    samples = (board.samples(_SAMPLES_PER_PIECE * count) - corner_mm).view(float).reshape(-1, 2)
    shares = samples / (size_mm.real, size_mm.imag)

    def cost(index: int) -> float:
        places = (shares * (cols[index], rows[index])).astype(int)
        filled = np.bincount(places[:, 1] * cols[index] + places[:, 0])
        pieces = (filled > SMALL * len(samples) * cells / count / (rows[index] * cols[index])).sum()
        return float(abs(pieces / count - 1) + _SHAPED_STRETCH_COST * stretches[index] ** 2)

    best = sorted(fair.tolist(), key=cost)[attempt % len(fair)]
    return int(rows[best]), int(cols[best])


def _grids_near(size_mm: complex, fewest: float, most: float) -> tuple[Ints, Ints]:
    """Return the rows and columns of the grids with about that many cells, whose cells are not very long."""
    likely_rows = np.sqrt(most * size_mm.imag / size_mm.real)
    grids = [
        (rows, cols)
        for rows in range(max(int(likely_rows / _MOST_STRETCH), 1), int(likely_rows * _MOST_STRETCH) + 2)
        for cols in range(max(int(fewest / rows), 1), int(most / rows) + 2)
        if rows * cols > 1
    ]
    rows, cols = np.array(grids).T
    return rows, cols


def _stretches(size_mm: complex, rows: Ints, cols: Ints) -> Floats:
    """Return how far cells are from square: one for twice as long."""
    return np.asarray(np.abs(np.log2(size_mm.real * rows / (size_mm.imag * cols))))
