"""Trace each piece in the segmenter's planes, to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from piecework.core.arrays import Floats, Ints, Pixels, Points
from piecework.core.plane import area, from_xy, outward_normals, resample_loop

OUTLINE_POINTS = 384

_LEAST_CORE_PX2 = 150
_RIM_PX = 5  # How far a face may reach beyond its core.
_ZOOM = 3
_SMOOTHING_POINTS = 0.9
_SLOPE_REACH_PX = 1.0
_CERTAIN_LOG_ODDS = 8
_CORE_INSET_PX = 2.5


@dataclass(frozen=True, slots=True)
class Blob:
    """Something that looks like a piece, or like several that touch."""

    outline_px: Points  # Clockwise, evenly spaced.
    sharpness: Floats  # At each point, the fall in log-odds per pixel across the outline.
    at_frame: bool


def planes_from_alpha(alpha: Pixels) -> Floats:
    """Return the planes that the segmenter would, for a picture whose ground is transparent."""
    face = (alpha.astype(np.float32) / 255 - 0.5) * 2 * _CERTAIN_LOG_ODDS
    depth_px = cv2.distanceTransform((face > 0).astype(np.uint8), cv2.DIST_L2, 3)
    return np.stack([cv2.GaussianBlur(face, (0, 0), 0.6), depth_px - _CORE_INSET_PX])


def trace_blobs(planes: Floats) -> list[Blob]:
    """Return a blob for each core. Pieces that touch have one face between them, but a core each."""
    face, core = planes
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((core > 0).astype(np.uint8), connectivity=4)
    is_piece = boxes[:, cv2.CC_STAT_AREA] >= _LEAST_CORE_PX2
    is_piece[0] = False
    labels = np.where(is_piece[labels], labels, 0)
    blobs = (_trace(face, labels, int(label), boxes[label]) for label in np.flatnonzero(is_piece))
    return [blob for blob in blobs if blob is not None]


def sample(plane: Floats, points_px: Points) -> Floats:
    """Return a picture's values between its pixels, at a 2-D array of points."""
    x, y = points_px.real.astype(np.float32), points_px.imag.astype(np.float32)
    return cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _trace(face: Floats, labels: Ints, label: int, box: Ints) -> Blob | None:
    left, top = np.maximum(box[:2] - 2 * _RIM_PX, 0)
    right, bottom = box[:2] + box[2:4] + 2 * _RIM_PX
    window = np.s_[top:bottom, left:right]
    own = _own_face(face[window], labels[window], label)

    zoomed = cv2.resize(own, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_LINEAR)
    contours, _ = cv2.findContours((zoomed > 0).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    outline = (from_xy(max(contours, key=cv2.contourArea)[:, 0]) + 0.5 + 0.5j) / _ZOOM - (0.5 + 0.5j)
    if abs(area(outline)) < _LEAST_CORE_PX2:
        return None
    outline = _smooth(outline if area(outline) > 0 else outline[::-1])

    # A contour runs through the last pixels inside; one Newton step puts it on the zero level.
    normals = outward_normals(outline)
    inside, on, outside = sample(own, outline + normals * _SLOPE_REACH_PX * np.array([[-1], [0], [1]]))
    sharpness = np.maximum(inside - outside, 0.1) / (2 * _SLOPE_REACH_PX)
    outline = _smooth(outline + normals * np.clip(on / sharpness, -0.5, 0.5)) + complex(left, top)

    height, width = face.shape
    gaps_px = (outline.real.min(), outline.imag.min(), width - 1 - outline.real.max(), height - 1 - outline.imag.max())
    return Blob(outline, sharpness, at_frame=min(gaps_px) < 0.5)


def _own_face(face: Floats, labels: Ints, label: int) -> Floats:
    """Return the face's log-odds, pushed below zero far from this core and where another core is nearer."""
    to_own_px = cv2.distanceTransform((labels != label).astype(np.uint8), cv2.DIST_L2, 3)
    to_other_px = cv2.distanceTransform(((labels == label) | (labels == 0)).astype(np.uint8), cv2.DIST_L2, 3)
    room_px = np.minimum(np.minimum(to_other_px, 4 * _RIM_PX) - to_own_px, 2 * _RIM_PX - 1 - to_own_px)
    return np.asarray(np.minimum(face, room_px * 2), np.float32)


def _smooth(outline: Points) -> Points:
    return resample_loop(gaussian_filter1d(outline, _SMOOTHING_POINTS, mode="wrap"), OUTLINE_POINTS)
