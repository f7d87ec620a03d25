"""A small card to cut before a puzzle, which tells a material's least neck and a laser's kerf."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from piecework.core.arrays import Points
from piecework.core.files import StrPath
from piecework.cut.export.sheets import CUT_LAYER, ENGRAVE_LAYER, Pen
from piecework.cut.faults.finishing import as_polyline, curve_along
from piecework.drawing.sheet import Layer, Sheet, Text, polyline, rectangle
from piecework.drawing.tab import Tab, tab_curve
from piecework.drawing.writing import write_sheet

NECKS_MM = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5)

# The layout of the card is a matter of taste.
_MARGIN_MM = 4.0
_SIDE_MM = 16.0  # Of each pair of pieces.
_KERF_CUTS = 10  # The gap that so many cuts leave is wide enough to measure.
_STRIP_MM = 5.0  # The width of each strip between them.
_GAUGE_HEIGHT_MM = 10.0
_TEXT_MM = 3.0


def card(output: StrPath, *, pen: Pen | None = None, polylines: bool = False) -> None:
    """Write the test card: pairs of pieces with necks from 1 to 3.5 mm, and strips for measuring the kerf."""
    pen, corner_mm = pen or Pen(), _MARGIN_MM * (1 + 1j)
    pairs_mm = _SIDE_MM * complex(len(NECKS_MM), 1.5)
    lines, labels = [], []
    for number, neck_mm in enumerate(NECKS_MM):
        top_mm = corner_mm + number * _SIDE_MM
        lines.append(top_mm + 0.6j * _SIDE_MM + _side_with_neck(neck_mm))
        if number:
            lines.append(polyline(top_mm, top_mm + 1j * pairs_mm.imag))
        labels.append(Text(f"{neck_mm:g}", top_mm + _SIDE_MM * (0.5 + 0.25j), _TEXT_MM))

    gauge_mm = corner_mm + 1j * (pairs_mm.imag + _MARGIN_MM)
    strips_mm = complex(_STRIP_MM * (_KERF_CUTS - 1), _GAUGE_HEIGHT_MM)
    tops_mm = gauge_mm + _STRIP_MM * np.arange(1, _KERF_CUTS - 1)
    lines += [polyline(top_mm, top_mm + 1j * _GAUGE_HEIGHT_MM) for top_mm in tops_mm]
    lines += [rectangle(corner_mm, pairs_mm), rectangle(gauge_mm, strips_mm)]
    words_mm = gauge_mm + (strips_mm + pairs_mm.real) / 2
    labels.append(Text(f"kerf = gap / {_KERF_CUTS}", words_mm, _TEXT_MM))

    page_mm = pairs_mm + 2 * corner_mm + 1j * (_MARGIN_MM + _GAUGE_HEIGHT_MM)
    curves = [as_polyline(curve_along(line)) if polylines else curve_along(line) for line in lines]
    shapes = [replace(pen.draw([]), curves=curves), pen.draw([rectangle(0, page_mm)], outline=True)]
    write_sheet(Path(output), Sheet(page_mm, [Layer(ENGRAVE_LAYER, labels), Layer(CUT_LAYER, shapes)]))


def _side_with_neck(neck_mm: float) -> Points:
    """Return a side whose tab has this neck. The curve runs off its control points, so it is measured and corrected."""
    neck = neck_mm / _SIDE_MM
    for _ in range(4):
        side = _SIDE_MM * tab_curve(Tab(neck=neck, head=neck + 0.25, height=0.42, foot=0))
        stalk = side[side.imag < side.imag.max() / 2]
        neck += (neck_mm - 2 * np.abs(stalk.real - _SIDE_MM / 2).min()) / _SIDE_MM
    return side
