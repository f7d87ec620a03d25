"""Improve a full frame with a genetic algorithm, after Sholomon, David and Netanyahu (2013).

A child grows from one tile, and prefers the joins that its two parents have. It learns where its border lies only as it
reaches its full size. So it can move a whole picture that lies askew in its frame, which no local move does.
"""

from typing import NamedTuple

import numpy as np

from piecework.assembly.layout import NO_SIDE
from piecework.core.arrays import Bools, Floats, Ints
from piecework.core.jit import inlined, kernel, lean_kernel
from piecework.core.progress import Progress, map_in_threads
from piecework.tiles.frames import UNITS_PER_LOG_ODDS, JoinTable, mates_in

# Tuned on McGill's pictures as JPEG.
_POPULATION, _GENERATIONS = 40, 40
_ONE_PARENT_BONUS, _BOTH_PARENTS_BONUS = 3 * UNITS_PER_LOG_ODDS, 7 * UNITS_PER_LOG_ODDS  # For a join that they have.
_MOST_TILES_LAID = 24_000  # Over the generations, for each of the population. It bounds the time of a large picture.
_MUTATION_SHARE = 0.05  # Of the tiles on offer, which get no bonus.
_NOISE = 2 * UNITS_PER_LOG_ODDS
_HOPELESS_JOIN = -5 * UNITS_PER_LOG_ODDS  # A cell with no better offer waits...
_LOOSE_TILES_TRIED = 32  # ...and then tries so many others.
_LOOSE_MATES_TRIED = 2  # For each side that faces a cell, besides its mates in the parents.

_NO_TILE = -1


class _Child(NamedTuple):
    """A frame as it grows on a canvas of twice its rows and columns. Cells are numbered row after row."""

    canvas: Ints
    steps: Ints  # To the next cell in each direction.
    is_laid: Bools  # For each tile.
    parents: Ints  # (2, sides): the mate of each side in each.
    table: Ints
    mates: Ints


def breed(frame: Ints, table: JoinTable, rng: np.random.Generator, progress: Progress) -> Ints:
    """Return the best frame of a population, half of which descends from this one."""
    rows, cols = frame.shape

    def child_of(task: tuple[Ints, Ints, int, int]) -> tuple[int, Ints, Ints]:
        one, other, first_top, seed = task
        child = _grow(rows, cols, table.units, table.likeliest_mates, np.stack([one, other]), first_top, seed)
        return table.worth(child), mates_in(child), child

    def children_of(ones: list[Ints], others: list[Ints]) -> list[tuple[int, Ints, Ints]]:
        first_tops, seeds = rng.choice(frame.ravel(), len(ones)), rng.integers(2**31, size=len(ones))
        return map_in_threads(child_of, list(zip(ones, others, first_tops.tolist(), seeds.tolist(), strict=True)))

    nobody = np.full(4 * frame.size, NO_SIDE)
    population = children_of([mates_in(frame), nobody] * (_POPULATION // 2), [nobody] * _POPULATION)
    generations = min(_GENERATIONS, _MOST_TILES_LAID // frame.size)
    for done in range(generations):
        progress("Placing the frame", done, generations)
        parents = [mates for _, mates, _ in population]
        children = children_of(parents, [parents[each] for each in rng.permutation(_POPULATION)])
        # A child competes with one parent alone, which keeps the population varied.
        population = [max(pair, key=lambda each: each[0]) for pair in zip(population, children, strict=True)]
    progress("Placing the frame", 1, 1)
    return max([frame, *(child for *_, child in population)], key=table.worth)


@kernel
def _grow(rows: int, cols: int, table: Ints, mates: Ints, parents: Ints, first_top: int, seed: int) -> Ints:
    """Return a frame that is laid tile by tile, always in the empty cell that has the best offer."""
    np.random.seed(seed)  # noqa: NPY002
    width = 2 * cols + 1
    canvas = np.full((2 * rows + 1) * width, _NO_TILE)
    child = _Child(canvas, np.array([-width, 1, width, -1]), np.zeros(rows * cols, np.bool_), parents, table, mates)
    # The frontier lists the empty cells beside the laid ones. Each has a slot in it, a tile on offer, and its merit.
    frontier, offers, merits = np.empty_like(canvas), np.empty_like(canvas), np.empty(len(canvas))
    slots = np.full(len(canvas), -1)
    frontier[0], offers[0], merits[0], count = rows * width + cols, first_top, 0, 1
    top, bottom, left, right = rows, rows, cols, cols
    while count:
        slot = _highest(merits, count)
        cell, offer = frontier[slot], offers[slot]
        row, col = divmod(cell, width)
        is_inside = max(bottom, row) - min(top, row) < rows and max(right, col) - min(left, col) < cols
        if is_inside and (offer == _NO_TILE or child.is_laid[offer // 4]):
            offers[slot], merits[slot] = _best_of_some(child, cell) if offer == _NO_TILE else _best_offer(child, cell)
            continue
        count -= 1
        frontier[slot], offers[slot], merits[slot] = frontier[count], offers[count], merits[count]
        slots[frontier[slot]], slots[cell] = slot, -1
        if not is_inside:
            continue

        canvas[cell], child.is_laid[offer // 4] = offer, True
        top, bottom, left, right = min(top, row), max(bottom, row), min(left, col), max(right, col)
        for step in child.steps:
            near = cell + step
            if canvas[near] != _NO_TILE or not (0 < near // width < 2 * rows and 0 < near % width < 2 * cols):
                continue
            if slots[near] < 0:
                frontier[count], slots[near] = near, count
                count += 1
            offers[slots[near]], merits[slots[near]] = _best_offer(child, near)
    return canvas.reshape(-1, width)[top : bottom + 1, left : right + 1].copy()


@lean_kernel
def _best_offer(child: _Child, cell: int) -> tuple[int, float]:
    """Return the top side of the best tile that a cell's neighbours suggest, if any is not hopeless, and its merit."""
    best, best_merit = _NO_TILE, 0.0
    for direction in range(4):
        best_merit += _HOPELESS_JOIN * (_facing(child, cell, direction) != NO_SIDE)
    for direction in range(4):
        side = _facing(child, cell, direction)
        if side == NO_SIDE:
            continue
        tried = 0
        for rank in range(-len(child.parents), child.mates.shape[1]):
            mate = child.parents[rank, side] if rank < 0 else child.mates[side, rank]
            if mate == NO_SIDE or child.is_laid[mate // 4]:
                continue
            merit = _merit(child, cell, _turned(mate, -direction))
            if merit > best_merit:
                best, best_merit = _turned(mate, -direction), merit
            tried += rank >= 0
            if tried == _LOOSE_MATES_TRIED:
                break
    return best, best_merit


@lean_kernel
def _best_of_some(child: _Child, cell: int) -> tuple[int, float]:
    """Return the same of some loose tiles, from a random start. To try all would take minutes on a blank page."""
    best, best_merit, tried = _NO_TILE, -np.inf, 0
    tile_count = len(child.is_laid)
    start = int(tile_count * np.random.random())  # noqa: NPY002
    for step in range(tile_count):
        tile = start + step - tile_count  # A negative index wraps round.
        if child.is_laid[tile]:
            continue
        for turn in range(4):
            top = 4 * (tile % tile_count) + turn
            merit = _merit(child, cell, top)
            if merit > best_merit:
                best, best_merit = top, merit
        tried += 1
        if tried == _LOOSE_TILES_TRIED:
            break
    return best, best_merit


@inlined
def _merit(child: _Child, cell: int, top: int) -> float:
    """Return how well a tile fits the neighbours of a cell, with its bonuses and some noise."""
    fit, bonus = 0, 0
    for direction in range(4):
        side, mate = _facing(child, cell, direction), _turned(top, direction)
        if side != NO_SIDE:
            fit += child.table[side, mate]
            in_one, in_other = child.parents[0, side] == mate, child.parents[1, side] == mate
            bonus += _BOTH_PARENTS_BONUS if in_one and in_other else _ONE_PARENT_BONUS if in_one or in_other else 0
    if bonus and np.random.random() < _MUTATION_SHARE:  # noqa: NPY002
        bonus = 0
    return fit + bonus + _NOISE * np.random.random()  # noqa: NPY002


@inlined
def _facing(child: _Child, cell: int, direction: int) -> int:
    """Return the side that faces a cell from one direction, if a tile lies there."""
    top = child.canvas[cell + child.steps[direction]]
    return NO_SIDE if top == _NO_TILE else _turned(top, direction + 2)


@inlined
def _highest(values: Floats, count: int) -> int:
    best = 0
    for index in range(1, count):
        if values[index] > values[best]:
            best = index
    return best


@inlined
def _turned(side: int, steps: int) -> int:
    """This is also in `annealing`, because Numba's cache would miss an edit in another file."""
    return (side & ~3) | ((side + steps) & 3)
