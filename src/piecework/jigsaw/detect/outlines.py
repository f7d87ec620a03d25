"""Trace the edge of a region in the network's log-odds, to a fraction of a pixel."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from piecework.core.arrays import Floats, Points
from piecework.core.plane import area, from_xy, length, outward_normals, resample_loop
from piecework.core.rasters import sample

OUTLINE_POINTS = 384
"""The points on the outline of an ordinary piece. A longer outline has more."""

_LEAST_AREA_PX2 = 150  # A smaller region is not traced.
_ZOOM = 2  # The contour is found on a plane that is enlarged so many times.
_SLOPE_REACH_PX = 1.0  # Sharpness is measured from this far inside an outline to this far outside.
# These were tuned on the real jigsaws of docs/figures.md.
_LONGEST_STEP_PX = 1.6  # Between two points of an outline.
_SMOOTHING_POINTS = 0.9  # The sigma of a Gaussian along it.
_LONGEST_NEWTON_STEP_PX = 0.6  # How far a point may move to reach the zero level.


@dataclass(frozen=True)
class Outline:
    points_px: Points  # Evenly spaced, with the cardboard on the right: clockwise, unless it is the rim of a hole.
    sharpness: Floats  # At each point, the fall in log-odds per pixel across it.

    @cached_property
    def area_px2(self) -> float:
        """The area inside it, which is negative for a hole."""
        return float(area(self.points_px))

    @cached_property
    def raggedness(self) -> float:
        """Perimeter squared over area: 12.6 for a coin, 16 for a square, and about 42 for a classic piece."""
        return length(self.points_px) ** 2 / abs(self.area_px2)

    @cached_property
    def normals(self) -> Points:
        return outward_normals(self.points_px)

    @cached_property
    def typical_sharpness(self) -> float:
        return float(np.median(self.sharpness))


def trace(log_odds: Floats, origin_px: complex, least_hole_px2: float = np.inf) -> list[Outline]:
    """Return the outline of the largest region above zero in a window, and then those of its large holes.

    The window's first pixel is at `origin_px`. The list is empty if there is no region to speak of.
    """
    log_odds = log_odds.astype(np.float32)
    zoomed = cv2.resize(log_odds, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_LINEAR)
    contours, hierarchy = cv2.findContours((zoomed > 0).astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    areas_px2 = np.array([cv2.contourArea(contour) for contour in contours]) / _ZOOM**2
    if areas_px2.max(initial=0) < _LEAST_AREA_PX2:
        return []
    parents = hierarchy[0, :, 3]
    outer = int(np.where(parents < 0, areas_px2, 0).argmax())
    holes = np.flatnonzero((parents == outer) & (areas_px2 > least_hole_px2))
    return [_refined(contours[index], log_odds, origin_px) for index in (outer, *holes)]


def _refined(contour: NDArray[np.number], log_odds: Floats, origin_px: complex) -> Outline:
    """Turn a contour of the zoomed window into a smooth outline on the zero level, in the view's pixels."""
    # OpenCV walks an outer contour anticlockwise.
    points = (from_xy(contour[::-1, 0]) + 0.5 + 0.5j) / _ZOOM - (0.5 + 0.5j)
    count = max(OUTLINE_POINTS, round(length(points) / _LONGEST_STEP_PX))
    points = _smooth(points, count)

    # A contour runs through the last pixels inside; one Newton step puts it on the zero level.
    normals = outward_normals(points)
    inside, on, outside = sample(
        log_odds, points[:, None] + normals[:, None] * _SLOPE_REACH_PX * np.array([-1, 0, 1])
    ).T
    sharpness = np.maximum(inside - outside, 0.1) / (2 * _SLOPE_REACH_PX)
    steps_px = np.clip(on / sharpness, -_LONGEST_NEWTON_STEP_PX, _LONGEST_NEWTON_STEP_PX)
    return Outline(_smooth(points + normals * steps_px, count) + origin_px, sharpness)


def _smooth(points: Points, count: int) -> Points:
    return resample_loop(gaussian_filter1d(points, _SMOOTHING_POINTS, mode="wrap"), count)
