"""Draw an answer on the picture of its puzzle, in the picture's perspective."""

from collections.abc import Sequence

import cv2
import numpy as np

from piecework.core.arrays import Pixels, Points
from piecework.core.plane import UNIT_SQUARE, as_xy
from piecework.drawing.colours import AMBER, Colour
from piecework.drawing.marks import stroke, write
from piecework.drawing.sheet import circle, rectangle
from piecework.sudoku.puzzle import Puzzle
from piecework.sudoku.vision.surface import Surface

_ON_LIGHT = (0, 96, 60)
_ON_DARK = (120, 240, 170)
_WRONG = (220, 30, 30)
_DARK_GREY = 80
_LEAST_CELL_PX = 48
_LONGEST_SIDE_PX = 4000
_GLYPH_PX = 96
# As shares of a cell.
_LINE = 0.045
_DIGIT = 0.72
_CORRECTION = 0.42
_CORRECTION_SHIFT = 0.27 - 0.25j


def draw_on(
    pixels: Pixels,
    surface: Surface,
    puzzle: Puzzle,
    solution: str | None,
    doubtful: Sequence[int],
    mistakes: Sequence[int],
) -> Pixels:
    """Return a copy of the picture with the solution's missing digits in it.

    A doubtful cell gets an amber frame. A mistake gets a red ring, with the right digit beside it.
    """
    zoom = max(min(_LEAST_CELL_PX / surface.cell_px, _LONGEST_SIDE_PX / max(pixels.shape)), 1)
    canvas = np.asarray(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8)
    surface = surface.scaled(zoom)
    is_dark = np.median(surface.flatten(canvas, 0, puzzle.size, 8).astype(float)) < _DARK_GREY
    for cell, symbol in enumerate(puzzle.grid):
        place = complex(cell % puzzle.size, cell // puzzle.size)
        if cell in mistakes:
            stroke(canvas, surface.at(circle(place, 0.42)), _WRONG, _LINE * surface.cell_px)
            if solution:
                corners_px = surface.at(place + _CORRECTION_SHIFT + _CORRECTION * UNIT_SQUARE)
                _letter(canvas, corners_px, solution[cell], _WRONG)
            continue
        if cell in doubtful:
            stroke(canvas, surface.at(rectangle(place - (0.43 + 0.43j), 0.86 + 0.86j)), AMBER, _LINE * surface.cell_px)
        if solution and symbol == ".":
            corners_px = surface.at(place + _DIGIT * UNIT_SQUARE)
            _letter(canvas, corners_px, solution[cell], _ON_DARK if is_dark else _ON_LIGHT)
    return canvas


def _letter(canvas: Pixels, corners_px: Points, symbol: str, colour: Colour) -> None:
    """Paint a symbol so that it fills a quadrilateral."""
    glyph = np.zeros((_GLYPH_PX, _GLYPH_PX, 3), np.uint8)
    write(glyph, [symbol], _GLYPH_PX * (0.5 + 0.5j), _GLYPH_PX, (255, 255, 255))
    left, top = np.maximum(as_xy(corners_px).min(axis=0).astype(int), 0)
    right, bottom = np.maximum(as_xy(corners_px).max(axis=0).astype(int) + 2, 0)
    if (window := canvas[top:bottom, left:right]).size:
        square, target = (
            as_xy(each).astype(np.float32)
            for each in (_GLYPH_PX * (UNIT_SQUARE + (0.5 + 0.5j)), corners_px - complex(left, top))
        )
        soft = cv2.GaussianBlur(glyph[..., 0], (0, 0), 0.35 * _GLYPH_PX / max(window.shape[:2]))
        opacity = cv2.warpPerspective(soft, cv2.getPerspectiveTransform(square, target), window.shape[1::-1]) / 255
        window[:] = window + opacity[..., None] * (np.array(colour) - window)
