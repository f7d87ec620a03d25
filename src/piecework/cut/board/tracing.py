"""Trace the outline of the shape in a picture."""

from pathlib import Path

import cv2
import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from piecework.core.arrays import Pixels
from piecework.core.pictures import load_picture
from piecework.core.plane import from_xy
from piecework.core.rasters import edge_pixels
from piecework.cut.geometry.shapes import Region, enclosed

# These are judgements, checked on clip art and lettering of 200 to 1200 pixels.
_PICTURE_PX = 1200  # The long side at which a picture is traced.
_LEAST_CONTRAST = 30  # In 8-bit levels. A picture with less shows no shape.
_SMOOTHING_PX = 1.5
_ENLARGEMENT = 2  # The outline is traced on finer pixels than the picture's, so that it shows none of their steps.
_LEAST_OUTLINE_PX = 40  # A shorter one goes round a speck of dust or noise.


def trace_picture(path: Path) -> Region:
    """Return what is opaque; or in an opaque picture, what differs from the colour round the rim. It may be empty."""
    picture = load_picture(path, enough_px=_PICTURE_PX)
    enlargement = _PICTURE_PX / picture.long_side_px
    picture = picture.resized(_PICTURE_PX)
    if picture.alpha is not None and picture.alpha.min() < picture.alpha.max() / 2:
        strength = picture.alpha
    else:
        pixels = picture.pixels
        rim = edge_pixels(pixels)
        strength = np.abs(pixels - np.median(rim, axis=0)).max(axis=2).astype(np.uint8)
    if np.ptp(strength) < _LEAST_CONTRAST:
        return shapely.Polygon()
    return trace_levels(strength, max(_SMOOTHING_PX, enlargement))


def trace_levels(strength: Pixels, blur_px: float = _SMOOTHING_PX) -> Region:
    """Return the bright part of a grey picture, with its holes, at any scale."""
    blurred = cv2.GaussianBlur(strength, (0, 0), blur_px)
    enlarged = cv2.resize(blurred, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_LINEAR)
    mask = cv2.threshold(enlarged, 0, 1, cv2.THRESH_OTSU)[1]
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    rings = (from_xy(each[:, 0].astype(float)) for each in contours if len(each) > _LEAST_OUTLINE_PX)
    spread = 2 * _ENLARGEMENT * blur_px
    return enclosed(gaussian_filter1d(ring, spread, mode="wrap")[:: 2 * _ENLARGEMENT] for ring in rings)
