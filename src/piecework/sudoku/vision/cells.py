"""Read each cell of a grid, and find which way up the grid is."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from piecework.core.arrays import Bools, Floats, Pixels
from piecework.core.networks import run_network
from piecework.sudoku.vision import inputs
from piecework.sudoku.vision.finding import Grid
from piecework.sudoku.vision.inputs import CROP_CELLS, CROP_PX, SYMBOLS

_CELL_PX = round(CROP_PX / CROP_CELLS)
FLAT_CELL_PX = 2 * _CELL_PX

_PLAINLY_UPRIGHT = 1.5  # Mean log-odds over the digits.
_MOST_UPRIGHT = 4.0
_CELLS_FOR_A_TURN = 24
_SHIFTS_PX = ((1, 1), (-1, -1), (1, -1), (-1, 1))
_SURE_LOG_ODDS = 9.0  # Below this a cell is read again, shifted.
# As shares of what is usual in the grid.
_PENCIL_HEIGHT = 0.62
_SMALLEST_HAND = 0.7
_FAINTEST_INK = 0.22

_USUAL_PERCENTILE = 70
_SLOPE = 40.0  # In log-odds.


@dataclass(frozen=True, slots=True, kw_only=True)
class Cells:
    grid: Grid  # Upright.
    flat: Pixels  # The upright grid, with a cell's width round it.
    crops: Pixels
    log_chances: Floats  # (cells, size + 1): of a blank, and then of each digit.
    is_handwritten: Bools  # If it holds a digit.


def read_cells(pixels: Pixels, grid: Grid) -> Cells:
    flat = grid.surface.flatten(pixels, -1 - 1j, grid.size + 2, FLAT_CELL_PX)
    small = cv2.resize(flat, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    crops = _crops(small, grid.size)
    contrast = inputs.ink_contrast(crops)
    answers = _ask(crops, contrast)
    if turns := _turns_to_upright(crops, answers, contrast):
        flat, small = (np.ascontiguousarray(np.rot90(each, turns)) for each in (flat, small))
        grid, crops = Grid(grid.size, grid.surface.turned(turns, grid.size), grid.seen_share), _crops(small, grid.size)
        answers = _ask(crops, contrast)

    best_two = np.sort(answers[:, : len(SYMBOLS)], axis=1)[:, -2:]
    if len(unsure := np.flatnonzero(best_two[:, 1] - best_two[:, 0] < _SURE_LOG_ODDS)):
        again = [_ask(_crops(small, grid.size, shift)[unsure], contrast) for shift in _SHIFTS_PX]
        answers[unsure] = np.mean([answers[unsure], *again], axis=0)
    is_handwritten = answers[:, inputs.HANDWRITTEN] > 0
    log_odds = _by_digit(answers[:, : len(SYMBOLS)], grid.size)
    log_odds[:, 0] += _smallness(answers[:, inputs.HEIGHT], log_odds.argmax(axis=1) > 0, is_handwritten)
    log_odds[:, 0] += _faintness(inputs.contrasts(crops) / max(contrast, 1)) * is_handwritten
    return Cells(grid=grid, flat=flat, crops=crops, log_chances=normalised(log_odds), is_handwritten=is_handwritten)


def normalised(log_odds: Floats) -> Floats:
    return np.asarray(log_odds - np.logaddexp.reduce(log_odds, axis=1, keepdims=True))


def _crops(small: Pixels, size: int, shift_px: tuple[int, int] = (0, 0)) -> Pixels:
    top, left = (_CELL_PX - (CROP_PX - _CELL_PX) // 2 + shift for shift in shift_px)
    windows = sliding_window_view(small[top:, left:], (CROP_PX, CROP_PX, 3))[::_CELL_PX, ::_CELL_PX]
    return windows[:size, :size].reshape(-1, CROP_PX, CROP_PX, 3)


def _ask(crops: Pixels, contrast: float) -> Floats:
    return run_network(__package__, "reader.onnx", inputs.reader_input(crops, contrast))


def _turns_to_upright(crops: Pixels, answers: Floats, contrast: float) -> int:
    inked = np.flatnonzero(answers[:, : len(SYMBOLS)].argmax(axis=1) > 0)
    inked = inked[:: len(inked) // _CELLS_FOR_A_TURN + 1]

    def uprightness(answers: Floats) -> float:
        return float(np.clip(answers[:, inputs.UPRIGHT], -_MOST_UPRIGHT, _MOST_UPRIGHT).mean())

    if not len(inked) or uprightness(answers[inked]) > _MOST_UPRIGHT - _PLAINLY_UPRIGHT:
        return 0
    turned = (_ask(np.rot90(crops[inked], turns, axes=(1, 2)), contrast) for turns in (1, 2, 3))
    return int(np.argmax([uprightness(each) for each in (answers[inked], *turned)]))


def _by_digit(log_odds: Floats, size: int) -> Floats:
    """A large grid goes on from 9 with letters, with numbers, or with letters and a zero, which is read as G."""
    if size <= 9:
        return log_odds[:, : size + 1].astype(float)
    letters = [*SYMBOLS[:10], *"ABCDEFG"]
    numbers = [*SYMBOLS[:10], *map(str, range(10, 17))]
    choices = [
        log_odds[:, [SYMBOLS.index(each) for each in symbols]] for symbols in (letters, numbers, [*letters[:-1], "0"])
    ]
    return max(choices, key=lambda each: each.max(axis=1).sum()).astype(float)


def _smallness(heights: Floats, is_inked: Bools, is_handwritten: Bools) -> Floats:
    """Return the log-odds that each digit is only a pencil mark, by its height beside the others of its kind."""
    if not (is_inked & ~is_handwritten).any():
        return np.zeros(len(heights))
    printed = np.percentile(heights[is_inked & ~is_handwritten], _USUAL_PERCENTILE)
    written = np.percentile(np.append(heights[is_inked & is_handwritten], printed), _USUAL_PERCENTILE)
    usual = np.where(is_handwritten, max(written, _SMALLEST_HAND * printed), printed)
    return np.asarray(_SLOPE * np.maximum(_PENCIL_HEIGHT - heights / usual, 0) * is_inked)


def _faintness(contrasts: Floats) -> Floats:
    """Return the log-odds that what looks handwritten only shows through from the back, or has been rubbed out."""
    return np.asarray(2 * _SLOPE * np.maximum(_FAINTEST_INK - contrasts, 0))
