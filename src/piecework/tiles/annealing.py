"""Improve a full frame by simulated annealing, with moves that carry whole blocks of tiles."""

import numpy as np

from piecework.assembly.layout import STEPS
from piecework.core.arrays import Ints
from piecework.core.jit import inlined, lean_kernel
from piecework.core.progress import Progress
from piecework.tiles.frames import UNITS_PER_LOG_ODDS, JoinTable, layout_of_frame

# Set on scrambles of drawn pages, and of scikit-image's and Debian's photographs as JPEG.
_MATES_TRIED = 12
# In log-odds. Most of the time goes to those at which a region settles.
_TEMPERATURES = np.concatenate([np.geomspace(3.0, 1.2, 24), np.geomspace(1.0, 0.15, 6)])
_MOVES_PER_WEAK_SIDE, _MOST_MOVES = 60, 150_000  # At each temperature.
_ROLL_SHARE = 0.02
_NO_REACH, _SHORT_REACH, _ANY_REACH = 0.6, 0.82, 0.92  # The chances, added up, of how far a block extends one way.


def anneal(start: Ints, table: JoinTable, weak_sides: Ints, rng: np.random.Generator, progress: Progress) -> Ints:
    """Return the best frame that is met on the way from this one. The moves seek better mates for the weak sides."""
    best, frame, cells = start, start.copy(), layout_of_frame(start).cells
    mates = np.ascontiguousarray(table.likeliest_mates[:, :_MATES_TRIED])
    move_count = min(_MOVES_PER_WEAK_SIDE * len(weak_sides), _MOST_MOVES)
    for done, temperature in enumerate(_TEMPERATURES * UNITS_PER_LOG_ODDS):
        progress("Refining", done, len(_TEMPERATURES))
        seed = int(rng.integers(2**31))
        _run(frame, frame.copy(), cells, table.units, mates, weak_sides, temperature, move_count, seed)
        best = max(best, frame.copy(), key=table.worth)
    progress("Refining", 1, 1)
    return best


@lean_kernel
def _run(
    frame: Ints,
    trial: Ints,
    cells: Ints,
    table: Ints,
    mates: Ints,
    weak: Ints,
    temperature: float,
    count: int,
    seed: int,
) -> None:
    """Try so many moves on the frame, and keep `cells` in step with it. `trial` is a copy of it.

    Most moves bring one of a weak side's likely mates next to it, with a random block of the tiles round that mate.
    """
    np.random.seed(seed)  # noqa: NPY002
    rows, cols = frame.shape
    for _ in range(count):
        least_gain = temperature * np.log(_chance())
        if _chance() < _ROLL_SHARE:
            row, col = _below(rows), _below(cols)
            if _chance() < 0.5:
                band = (row - _extent(row), 0, row + 1 + _extent(rows - 1 - row), cols)
                _try_roll(frame, trial, cells, table, band, 0, col, least_gain)
            else:
                band = (0, col - _extent(col), rows, col + 1 + _extent(cols - 1 - col))
                _try_roll(frame, trial, cells, table, band, row, 0, least_gain)
            continue

        side = weak[_below(len(weak))]
        mate = mates[side, _below(1 + _below(mates.shape[1]))]
        if mate < 0:
            continue
        direction = (side - frame[cells[side // 4, 0], cells[side // 4, 1]]) % 4
        row, col = cells[side // 4, 0] + STEPS[direction, 0], cells[side // 4, 1] + STEPS[direction, 1]
        from_row, from_col = cells[mate // 4, 0], cells[mate // 4, 1]
        if not (0 <= row < rows and 0 <= col < cols):
            continue
        wanted_top = _turned(mate, 2 - direction)
        if wanted_top != frame[from_row, from_col]:
            trial[from_row, from_col] = _turned(frame[row, col], _below(4))
            trial[row, col] = wanted_top
            if abs(row - from_row) + abs(col - from_col) > 1:
                one, other = (row, col, row + 1, col + 1), (from_row, from_col, from_row + 1, from_col + 1)
                _settle(frame, trial, cells, table, one, other, least_gain)
            else:
                both = (min(row, from_row), min(col, from_col), max(row, from_row) + 1, max(col, from_col) + 1)
                _settle(frame, trial, cells, table, both, (0, 0, 0, 0), least_gain)
            continue
        down, right = from_row - row, from_col - col
        if down == 0 and right == 0:
            continue

        top = row - (0 if direction == 2 else _extent(min(row, from_row)))
        left = col - (0 if direction == 1 else _extent(min(col, from_col)))
        bottom = row + 1 + (0 if direction == 0 else _extent(rows - 1 - max(row, from_row)))
        end = col + 1 + (0 if direction == 3 else _extent(cols - 1 - max(col, from_col)))
        overlaps = abs(down) < bottom - top and abs(right) < end - left
        if (down == 0 or right == 0) and (overlaps or _chance() < 0.5):
            span = (top + min(down, 0), left + min(right, 0), bottom + max(down, 0), end + max(right, 0))
            _try_roll(frame, trial, cells, table, span, down, right, least_gain)
        elif not overlaps:
            for each_row in range(top, bottom):
                for each_col in range(left, end):
                    trial[each_row, each_col] = frame[each_row + down, each_col + right]
                    trial[each_row + down, each_col + right] = frame[each_row, each_col]
            source = (top + down, left + right, bottom + down, end + right)
            _settle(frame, trial, cells, table, (top, left, bottom, end), source, least_gain)


Block = tuple[int, int, int, int]
"""The first row and column of some cells, and the row and column after their last."""


@lean_kernel
def _try_roll(
    frame: Ints, trial: Ints, cells: Ints, table: Ints, block: Block, up: int, leftwards: int, least_gain: float
) -> None:
    """Try shifting the tiles in a block, with those that leave it at one end coming in at the other."""
    top, left, bottom, end = block
    for row in range(top, bottom):
        from_row = top + (row - top + up) % (bottom - top)
        from_col = left + leftwards % (end - left)
        for col in range(left, end):
            trial[row, col] = frame[from_row, from_col]
            from_col = from_col + 1 if from_col + 1 < end else left
    _settle(frame, trial, cells, table, block, (0, 0, 0, 0), least_gain)


@lean_kernel
def _settle(frame: Ints, trial: Ints, cells: Ints, table: Ints, one: Block, other: Block, least_gain: float) -> None:
    """The trial differs from the frame in two blocks. Keep it if it gains enough, and else undo it."""
    gain = _gain_in(frame, trial, table, one, (0, 0, 0, 0)) + _gain_in(frame, trial, table, other, one)
    is_kept = gain > least_gain
    for top, left, bottom, end in (one, other):
        for row in range(top, bottom):
            for col in range(left, end):
                if is_kept:
                    frame[row, col] = trial[row, col]
                    cells[frame[row, col] // 4, 0], cells[frame[row, col] // 4, 1] = row, col
                else:
                    trial[row, col] = frame[row, col]


@lean_kernel
def _gain_in(frame: Ints, trial: Ints, table: Ints, block: Block, counted: Block) -> int:
    """Return the trial's gain on the joins in and round a block, but for those with a block that is already counted."""
    top, left, bottom, end = block
    gain = 0
    for down, right, direction in ((1, 0, 2), (0, 1, 1)):
        for row in range(max(top - down, 0), min(bottom, frame.shape[0] - down)):
            for col in range(max(left - right, 0), min(end, frame.shape[1] - right)):
                if counted[0] - down <= row < counted[2] and counted[1] - right <= col < counted[3]:
                    continue
                after = _turned(trial[row, col], direction), _turned(trial[row + down, col + right], direction + 2)
                before = _turned(frame[row, col], direction), _turned(frame[row + down, col + right], direction + 2)
                gain += table[after] - table[before]
    return gain


@inlined
def _turned(side: int, steps: int) -> int:
    return (side & ~3) | ((side + steps) & 3)


@inlined
def _extent(room: int) -> int:
    """Return how far a block reaches one way: mostly not at all, and otherwise a little, some way or all the way."""
    draw = _chance()
    if draw < _NO_REACH:
        return 0
    if draw < _SHORT_REACH:
        return min(1 + _below(3), room)
    return _below(room + 1) if draw < _ANY_REACH else room


@inlined
def _below(limit: int) -> int:
    return int(_chance() * limit)


@inlined
def _chance() -> float:
    return np.random.random()  # noqa: NPY002 (Numba compiles this generator into the loop.)
