"""Slide each piece over a coarse copy of the box picture, at its four turns, and keep the places worth a close look."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.box.patches import Patches

_PLACES_RANGE = (16, 96)
_PLACES_IN_ALL = 1200  # A few pieces can each afford more.
_PIECES_PER_TASK = 16
_FORGIVENESS = (0.97, 0.85, 0.85)  # The share of a difference in mean colour that is put down to the light.
_SAME_PLACE = 0.3  # In sides.


def search(box_lab: Floats, patches: Patches, progress: Progress) -> tuple[Points, Ints]:
    """Return each piece's best centres, in sides, and its quarter turns clockwise there.

    Every patch is compared with every window of the box. The weighted sums of squares are matrix products.
    """
    size = patches.weights.shape[1]
    reach = round(_SAME_PLACE * patches.samples_per_side)
    count = int(np.clip(_PLACES_IN_ALL // len(patches.lab), *_PLACES_RANGE))
    windows = sliding_window_view(box_lab, (size, size), axis=(0, 1))
    shape = windows.shape[:2]
    channels = np.ascontiguousarray(windows.reshape(-1, 3, size * size).transpose(1, 2, 0))
    terms = np.concatenate([*channels, (channels**2).sum(axis=0)])

    def search_some(start: int) -> list[tuple[Points, Ints]]:
        some = patches.of(np.arange(start, min(start + _PIECES_PER_TASK, len(patches.lab))))
        lab = _at_four_turns(some.lab).reshape(-1, size * size, 3).transpose(0, 2, 1)
        weights = _at_four_turns(some.weights).reshape(-1, size * size)
        weighted = lab * weights[:, None]
        errors = np.column_stack([-2 * weighted.reshape(len(lab), -1), weights]) @ terms
        for channel, forgiveness in enumerate(_FORGIVENESS):
            steps = weights @ channels[channel] - weighted[:, channel].sum(axis=1, keepdims=True)
            errors -= forgiveness * steps * steps
        return [_deepest_dips(each, count, reach) for each in errors.reshape(-1, 4, *shape)]

    found = map_in_threads(search_some, range(0, len(patches.lab), _PIECES_PER_TASK), "Searching the box", progress)
    corners, turns = map(np.array, zip(*(places for some in found for places in some), strict=True))
    return (corners + (size - 1) * (0.5 + 0.5j)) / patches.samples_per_side, turns


def _at_four_turns(patches: Floats) -> Floats:
    return np.stack([np.rot90(patches, -turn, (1, 2)) for turn in range(4)], axis=1)


def _deepest_dips(errors: Floats, count: int, reach: int) -> tuple[Points, Ints]:
    """Return the lowest points of a piece's four maps of errors, no two of them within `reach` at one turn."""
    corners = np.zeros(count, complex)
    turns = np.zeros(count, int)
    lowest_in_rows = errors.min(axis=2)
    for place in range(count):
        turn, row = divmod(int(lowest_in_rows.argmin()), errors.shape[1])
        col = int(errors[turn, row].argmin())
        corners[place], turns[place] = complex(col, row), turn
        rows = slice(max(row - reach, 0), row + reach + 1)
        errors[turn, rows, max(col - reach, 0) : col + reach + 1] = np.inf
        lowest_in_rows[turn, rows] = errors[turn, rows].min(axis=1)
    return corners, turns
