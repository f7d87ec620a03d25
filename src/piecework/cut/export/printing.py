"""The picture for a cut: a file to print, marks to line the two up by, and a look at the finished puzzle."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from piecework.core.arrays import Pixels, Points
from piecework.core.lengths import MM_PER_INCH
from piecework.core.plane import as_xy, subdivide
from piecework.cut.export.sheets import MARKS_LAYER
from piecework.cut.faults.cleanup import runs_of
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.shapes import rings_of
from piecework.drawing.colours import BACKDROP, INK, WHITE
from piecework.drawing.sheet import Backdrop, Layer, Shape, Sheet, circle, polyline, rectangle

MARGIN_MM = 12 + 12j
"""Round the board, on the pages of both the print and the cut."""

# The bleed and the least resolution are what print shops usually ask for. The rest were chosen by eye.
_BLEED_MM = 3.0
_MARK_RADIUS_MM = 2.0
_MARK_OFFSET_MM = 7.0  # Of a registration mark from the board's corner, both ways.
_LEAST_LINE = 0.0009  # The width of a line in the preview, as a share of the long side.
_PATCHES = 40  # Along each side of the picture. Each is judged light or dark as a whole.
_DARK = 80  # In 8-bit levels.
_LEAST_DPI = 150
_NOTICEABLE_CROP = 0.03  # The user is told if more of the picture than this share is lost.


def cropped_to(pixels: Pixels, size_mm: complex) -> tuple[Pixels, list[str]]:
    """Return the middle of a picture, in the board's proportions, and what the maker should be told."""
    height, width = pixels.shape[:2]
    px_per_mm = min(width / size_mm.real, height / size_mm.imag)
    rows, cols = (max(round(side * px_per_mm), 1) for side in (size_mm.imag, size_mm.real))
    top = (height - rows) // 2
    left = (width - cols) // 2
    notes = []
    if (lost := 1 - rows * cols / (height * width)) > _NOTICEABLE_CROP:
        notes.append(f"{lost:.0%} of the picture was cropped, to suit the board's proportions.")
    if (dpi := px_per_mm * MM_PER_INCH) < _LEAST_DPI:
        notes.append(f"The picture has only {dpi:.0f} pixels an inch at this size, and will print soft.")
    return pixels[top : top + rows, left : left + cols], notes


def registration_marks(size_mm: complex) -> Layer:
    """Return crosshairs off three corners of a board, so that a print turned round cannot match them."""
    lines = []
    for corner_mm, outwards in ((0, -1 - 1j), (size_mm.real, 1 - 1j), (1j * size_mm.imag, -1 + 1j)):
        centre_mm = MARGIN_MM + corner_mm + _MARK_OFFSET_MM * outwards
        arm_mm = 1.5 * _MARK_RADIUS_MM
        lines += [circle(centre_mm, _MARK_RADIUS_MM)]
        lines += [polyline(centre_mm - arm_mm * way, centre_mm + arm_mm * way) for way in (1, 1j)]
    return Layer(MARKS_LAYER, [Shape(lines, INK, 0.1)])


def print_sheet(pixels: Pixels, size_mm: complex, icc_profile: bytes | None) -> Sheet:
    """Return the page to print. Its bleed is the picture mirrored, so that the board loses none of it."""
    bleed_px = max(round(_BLEED_MM * pixels.shape[1] / size_mm.real), 1)
    bleed_mm = bleed_px * complex(size_mm.real / pixels.shape[1], size_mm.imag / pixels.shape[0])
    bled = cv2.copyMakeBorder(pixels, bleed_px, bleed_px, bleed_px, bleed_px, cv2.BORDER_REFLECT)
    backdrop = Backdrop(np.asarray(bled, np.uint8), MARGIN_MM - bleed_mm, size_mm + 2 * bleed_mm, icc_profile)
    return Sheet(size_mm + 2 * MARGIN_MM, [registration_marks(size_mm)], backdrop)


def finished_sheet(
    network: Network, engraving: Sequence[Points], pixels: Pixels, size_mm: complex, kerf_mm: float
) -> Sheet:
    """Show the picture with the burnt lines on it, and nothing beyond the outline. The network is within the margin.

    A line is dark where the picture is light and light where it is dark, so that it always shows.
    """
    page = Sheet(size_mm + 2 * MARGIN_MM, [], Backdrop(pixels, MARGIN_MM, size_mm))
    outline = rings_of(shapely.union_all(shapely.make_valid(network.polygons)))
    surround = Shape([rectangle(0, page.size_mm), *outline], None, fill=BACKDROP)
    width_mm = max(kerf_mm, _LEAST_LINE * max(size_mm.real, size_mm.imag))
    lines = [subdivide(line, 5 * width_mm) for line in (*network.edges, *engraving)]
    on_dark = _stretches_on_dark(lines, pixels, size_mm)
    return replace(
        page, layers=[Layer("puzzle", [surround, Shape(lines, INK, width_mm), Shape(on_dark, WHITE, width_mm)])]
    )


def _stretches_on_dark(lines: Sequence[Points], pixels: Pixels, size_mm: complex) -> list[Points]:
    """Return the stretches of lines on the page that run over dark parts of the board's picture."""
    levels = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (_PATCHES, _PATCHES), interpolation=cv2.INTER_AREA)
    stretches = []
    for line in lines:
        shares = as_xy(line - MARGIN_MM) / (size_mm.real, size_mm.imag)
        cols, rows = np.clip(shares * _PATCHES, 0, _PATCHES - 1).astype(int).T
        stretches += [line[max(start - 1, 0) : end + 1] for start, end in runs_of(levels[rows, cols] < _DARK)]
    return stretches
