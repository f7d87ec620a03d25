"""Find the cardboard that is in no piece and no part, so that nothing is passed over in silence."""

from collections.abc import Iterable

import cv2
import numpy as np
from cv2.typing import MatLike

from piecework.core.arrays import Points
from piecework.core.plane import from_xy, nearest_pixels, project
from piecework.core.rasters import resize
from piecework.jigsaw.detect.views import View

_SAMPLES_PER_SIDE = 12
# These were chosen on simulated heaps, and so that the tidy photos of docs/figures.md show none.
_FACE_LOG_ODDS = 0.5  # Above this, a sample is cardboard.
_LEAST_WIDTH_SAMPLES = 3  # Anything thinner is the fringe of an outline.
_LEAST_HEAP_AREA = 0.6  # In square sides.
_LEAST_LID_AREA = 3.0  # In square sides.
_LEAST_LID_SOLIDITY = 0.92  # The share of its convex hull that a lid fills.


def find_heaps(view: View, explained_px: Iterable[Points]) -> tuple[Points, ...]:
    """Return outlines, in the file's pixels, of the cardboard outside these outlines of the view, largest first."""
    zoom = _SAMPLES_PER_SIDE / view.scale_px
    size = [max(1, round(length * zoom)) for length in view.in_frame.shape[::-1]]
    is_left = (resize(view.planes.face, size, cv2.INTER_LINEAR) > _FACE_LOG_ODDS).astype(np.uint8)
    for outline_px in explained_px:
        cv2.fillPoly(is_left, [nearest_pixels(outline_px * zoom)], 0)
    wide = cv2.morphologyEx(is_left, cv2.MORPH_OPEN, np.ones(2 * (_LEAST_WIDTH_SAMPLES,), np.uint8))
    contours, _ = cv2.findContours(wide, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour for contour in contours if cv2.contourArea(contour) > _LEAST_HEAP_AREA * _SAMPLES_PER_SIDE**2]
    large = [contour for contour in large if not _is_a_lid(contour)]
    large.sort(key=cv2.contourArea, reverse=True)
    return tuple(project(view.to_photo, from_xy(contour[:, 0]) / zoom) for contour in large)


def _is_a_lid(contour: MatLike) -> bool:
    """A box's picture passes for cardboard, but it fills its convex hull, as no heap with tabs at its rim does."""
    area, hull_area = cv2.contourArea(contour), cv2.contourArea(cv2.convexHull(contour))
    return area > _LEAST_LID_AREA * _SAMPLES_PER_SIDE**2 and area > _LEAST_LID_SOLIDITY * hull_area
