"""Describe a built part: its rims, the size of its pieces, and where their corners meet."""

from dataclasses import fields, replace

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Points
from piecework.core.pictures import Picture
from piecework.core.plane import area, centroid, magnification, project
from piecework.core.rasters import blur
from piecework.jigsaw.detect.candidates import Candidate
from piecework.jigsaw.detect.colours import describe_piece
from piecework.jigsaw.detect.detection import Part
from piecework.jigsaw.detect.flaws import obstruction_of
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX
from piecework.jigsaw.detect.views import View

# These were tuned on the real photos of docs/figures.md.
_CROSSING_LOG_ODDS = -2.2  # A lower peak is no crossing.
_CROSSING_GAP = 0.5  # In sides: the width of the window in which a crossing is the highest point.


def describe_part(candidate: Candidate, view: View, colours: Picture) -> Part:
    """Return the part that a built region shows, in the pixels of the photo's file."""
    region = candidate.region
    height, width = region.log_odds.shape
    left, top = int(region.origin_px.real) // 2, int(region.origin_px.imag) // 2
    window = np.s_[top : top + height // 2, left : left + width // 2]
    is_own = region.log_odds[::2, ::2][: height // 2, : width // 2] > 0
    side_px = BEST_SIDE_PX * float(np.exp(np.median(view.planes.log_scale[window][is_own])))
    crossings = 2 * (_peaks(view.planes.crossing[window], is_own, side_px / 2) + complex(left, top)) + 0.5 + 0.5j

    flaw = obstruction_of(candidate.outlines[0], view, side_px)
    whole = describe_piece(candidate.outlines, view.to_photo, colours, side_px, flaw)
    zoom = float(magnification(view.to_photo, np.array(centroid(candidate.outlines[0].points_px))))
    whole = replace(whole, side_px=side_px * zoom)
    return Part(
        **{field.name: getattr(whole, field.name) for field in fields(whole)},
        area_px2=float(sum(area(rim.outline_px) for rim in whole.rims)),
        crossings_px=project(view.to_photo, crossings),
    )


def _peaks(log_odds: Floats, is_own: Bools, side_px: float) -> Points:
    """Return the highest points of a plane, on a region or at its edge, to a fraction of a pixel."""
    smooth = blur(log_odds, 1)
    gap = np.ones(2 * (int(_CROSSING_GAP * side_px) | 1,), np.uint8)
    is_near = cv2.dilate(is_own.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
    is_peak = (smooth >= cv2.dilate(smooth, gap)) & (smooth > _CROSSING_LOG_ODDS) & is_near
    rows, cols = np.nonzero(is_peak)
    padded = np.pad(smooth, 1, mode="edge")

    def vertex(before: Floats, after: Floats) -> Floats:
        return np.asarray((after - before) / np.maximum(2 * (2 * smooth[rows, cols] - before - after), 1e-6))

    x = cols + vertex(padded[rows + 1, cols], padded[rows + 1, cols + 2])
    y = rows + vertex(padded[rows, cols + 1], padded[rows + 2, cols + 1])
    return np.asarray(x + 1j * y)
