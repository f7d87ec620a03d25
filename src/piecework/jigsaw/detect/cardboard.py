"""A quick way to ask whether points of a photo lie on a built part."""

from dataclasses import dataclass

import cv2
import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.plane import as_xy, nearest_pixels
from piecework.core.rasters import distance_to, sample
from piecework.jigsaw.detect.detection import Part

_SAMPLES_PER_SIDE = 16
_MARGIN_SAMPLES = 2 * _SAMPLES_PER_SIDE


@dataclass(frozen=True, slots=True)
class Cardboard:
    """A coarse map of the distance to a part."""

    distances: Floats  # In samples.
    origin_px: complex
    step_px: float

    @classmethod
    def of(cls, part: Part) -> "Cardboard":
        step_px = part.side_px / _SAMPLES_PER_SIDE
        origin_px = complex(*as_xy(part.outline_px).min(axis=0) - _MARGIN_SAMPLES * step_px)
        rims = [nearest_pixels((rim.outline_px - origin_px) / step_px) for rim in part.rims]
        mask = np.zeros(rims[0].max(axis=0)[::-1] + _MARGIN_SAMPLES, np.uint8)
        cv2.fillPoly(mask, rims, 1)
        return cls(distance_to(mask > 0), origin_px, step_px)

    def distances_px(self, points_px: Points) -> Floats:
        """Return how far each of a 2-D array of points is from the part: zero on it, and at most about two sides."""
        return sample(self.distances, np.asarray(np.round((points_px - self.origin_px) / self.step_px))) * self.step_px
