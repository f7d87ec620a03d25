"""Pictures that are their own mask: a transparent background, or pure black and white. These need no network."""

from collections.abc import Iterator

import cv2
import numpy as np

from piecework.core.arrays import Pixels
from piecework.core.pictures import Picture
from piecework.core.plane import similarity
from piecework.core.rasters import blur, distance_to, edge_pixels, resize
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX, CERTAIN_LOG_ODDS, CLASSIC_PERIMETER, Planes
from piecework.jigsaw.detect.views import LARGEST_VIEW_PX, View

_PROBE_PX = 400  # The long side of the copy on which a picture is judged to be a mask.
_MARGIN_PX = 6  # Added round the view, as a piece may touch the edge.
_CORE_INSET_PX = 2.5  # A core is the face, less a rim this wide.
_SMOOTHING_PX = 0.6  # The sigma that takes the steps out of a mask's edge.
# These were chosen on simulated masks.
_LEVEL_TOLERANCE = 24  # In 8-bit levels, from pure black or pure white.
_BACKDROP_TOLERANCE = 3  # In 8-bit levels, within a backdrop of one colour.
_PURE_SHARE = 0.96  # Of a mask's pixels, at least this many are black or white.
_LEAST_AREA_PX2 = 40  # A smaller shape is a speck.
_EVEN_AREA_RATIO = 1.6  # A shape this many times the median may be several pieces.
_PERIMETER_RANGE = (4.3, 10.5)  # In roots of the area. Less is a plain shape, and more may be several pieces.


def silhouette_view(photo: Picture) -> View | None:
    """Return a view of a picture that is a mask of separate pieces, or None if the network must judge it."""
    opacity = _opacity(photo)
    return None if opacity is None else _view_of(opacity, photo)


def backdrop_views(photo: Picture) -> Iterator[View]:
    """Yield a view of all that differs from the backdrop, if that is one exact colour, as only a program makes it."""
    pixels = photo.pixels
    rim = edge_pixels(pixels)
    if np.ptp(rim, axis=0).max() <= _BACKDROP_TOLERANCE:
        differences = cv2.absdiff(pixels, np.full_like(pixels, rim[0])).max(axis=2)
        if view := _view_of(255 * (differences > 2 * _BACKDROP_TOLERANCE).astype(np.uint8), photo):
            yield view


def _view_of(opacity: Pixels, photo: Picture) -> View | None:
    """Return a view of a mask, or None unless its shapes are as even in size and as ragged as pieces are."""
    probe = Picture(opacity, None, photo.full_size_px).resized(min(photo.long_side_px, 3 * _PROBE_PX))
    contours, _ = cv2.findContours((probe.pixels > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_TC89_L1)
    shapes = np.array([(cv2.contourArea(each), cv2.arcLength(each, True)) for each in contours]).reshape(-1, 2)
    areas_px2, perimeters_px = shapes[shapes[:, 0] > max(_LEAST_AREA_PX2, shapes[:, 0].max(initial=0) / 100)].T
    if not len(areas_px2) or areas_px2.max() > _EVEN_AREA_RATIO * np.median(areas_px2):
        return None
    perimeter = float(np.median(perimeters_px / np.sqrt(areas_px2)))
    if not _PERIMETER_RANGE[0] < perimeter < _PERIMETER_RANGE[1]:
        return None
    side_px = np.sqrt(np.median(areas_px2)) * min(1, CLASSIC_PERIMETER / perimeter)
    long_side_px = min(probe.long_side_px * BEST_SIDE_PX / side_px, LARGEST_VIEW_PX)
    mask = Picture(opacity, None, photo.full_size_px).resized(long_side_px)
    return View(
        pixels=np.pad(mask.pixels, _MARGIN_PX),
        planes=_planes(np.pad(mask.pixels, _MARGIN_PX)),
        to_photo=mask.to_full_size @ similarity(shift=-_MARGIN_PX * (1 + 1j)),
        in_frame=np.pad(np.ones(mask.pixels.shape, bool), _MARGIN_PX),
    )


def _opacity(photo: Picture) -> Pixels | None:
    """Return 255 on the pieces and 0 off them, if the picture says so outright."""
    if photo.alpha is not None:
        return photo.alpha
    step = max(1, photo.long_side_px // _PROBE_PX)
    probe = resize(photo.pixels, [-(-length // step) for length in photo.pixels.shape[1::-1]], cv2.INTER_NEAREST)
    is_black = cv2.inRange(probe, np.zeros(3), np.full(3, _LEVEL_TOLERANCE - 1.0)) > 0
    is_white = cv2.inRange(probe, np.full(3, 256.0 - _LEVEL_TOLERANCE), np.full(3, 255.0)) > 0
    if (is_black | is_white).mean() < _PURE_SHARE or not (is_black.any() and is_white.any()):
        return None
    grey = np.asarray(cv2.cvtColor(photo.pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    # Even a crop with no margin shows more table than piece along its rim.
    rim = edge_pixels(is_white)
    return np.asarray(255 - grey, np.uint8) if rim.mean() > 0.5 else grey


def _planes(opacity: Pixels) -> Planes:
    face = blur((opacity.astype(np.float32) / 255 - 0.5) * 2 * CERTAIN_LOG_ODDS, _SMOOTHING_PX)
    never = np.full([-(-length // 2) for length in face.shape], -CERTAIN_LOG_ODDS, np.float32)
    core = distance_to(face <= 0) - _CORE_INSET_PX
    return Planes(face=face, core=core, seam=never, crossing=never, built=never, cover=never, log_scale=0 * never)
