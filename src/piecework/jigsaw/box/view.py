"""The box picture seen square on. Lengths in this view are in sides."""

from dataclasses import dataclass

import cv2
import numpy as np

from piecework.core.arrays import Floats, Pixels, Points
from piecework.core.pictures import Picture
from piecework.core.plane import as_xy, magnification, project, similarity
from piecework.drawing.colours import BACKDROP

# These are judgements, with no tuning on record.
_MARGIN = 0.5  # A border piece's patch reaches beyond the picture.
_MOST_REACH = 1.3  # The far end of a skewed photo is cropped at this many times the size that it would have unskewed.
_LEAST_SIZE = 2.5  # A narrower view has no room for a patch to slide in.
_LARGEST_AREA = 40_000  # In square sides. A larger view comes from a false fit, and would exhaust the memory.


@dataclass(frozen=True, slots=True, kw_only=True)
class BoxView:
    picture: Picture
    from_file: Floats
    size: complex

    @classmethod
    def framing(cls, picture: Picture, from_file: Floats) -> "BoxView | None":
        """Return the view that holds the picture, unless that is absurdly small or large."""
        width, height = picture.full_size_px
        middle_px = np.array(complex(width, height) / 2)
        corners = project(from_file, np.array([0, width, 1j * height, 2 * middle_px]))
        middle = project(from_file, middle_px)
        reach = _MOST_REACH * magnification(from_file, middle_px) * max(width, height) / 2
        extent = as_xy(middle) + np.clip(as_xy(corners - middle), -reach, reach)
        low = extent.min(axis=0) - _MARGIN
        size = np.ptp(extent, axis=0) + 2 * _MARGIN
        if not (size.min() > _LEAST_SIZE and size.prod() < _LARGEST_AREA):
            return None
        return cls(picture=picture, from_file=similarity(1, -complex(*low)) @ from_file, size=complex(*size))

    def depths(self, points: Points) -> Floats:
        """Return how far inside the picture's edge each point is."""
        points_px = project(np.linalg.inv(self.from_file), points)
        xy = as_xy(points_px)
        depths_px = np.minimum(xy, self.picture.full_size_px - xy).min(axis=-1)
        return np.asarray(depths_px * magnification(self.from_file, points_px))

    def drawn(self, side_px: float, border: int = cv2.BORDER_CONSTANT) -> Pixels:
        """Return the view as a picture with this many pixels to a side."""
        to_view = similarity(side_px) @ self.from_file
        middle_px = np.array(complex(*self.picture.full_size_px) / 2)
        wanted_px = max(self.picture.full_size_px) * float(magnification(to_view, middle_px))
        source = self.picture.resized(min(wanted_px, self.picture.long_side_px))
        size_px = np.ceil(as_xy(np.array(self.size * side_px))).astype(int).tolist()
        pixels = source.on_background()
        to_view = to_view @ source.to_full_size
        return np.asarray(
            cv2.warpPerspective(pixels, to_view, size_px, None, cv2.INTER_CUBIC, border, BACKDROP), np.uint8
        )
