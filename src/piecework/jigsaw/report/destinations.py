"""Where things go in the user's own photo of what they have built."""

import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.plane import UNIT_SQUARE, fit_quadrilateral, project
from piecework.jigsaw.layout import Layout, Place


def view_of(layout: Layout, board: int | None, point: complex) -> Place | None:
    """Return the view of the main part that lies nearest to a point of a board, or None if it is on another board."""
    if layout.main_part is None or board is None or board != layout.places[layout.main_part].board:
        return None
    main = layout.places[layout.main_part]
    views = [main, *(place for place in layout.places if layout.duplicates.get(place.key) == main.key)]
    return min(views, key=lambda view: np.abs(_points_of(view) - point).min())


def pose_in_photo(place: Place, view: Place) -> Floats:
    """Return the homography from a piece's own photo to where it goes in the photo of a part."""
    square = place.centre + UNIT_SQUARE * np.sqrt(place.count)
    return np.asarray(fit_quadrilateral(square, view.in_photo(square)) @ place.pose)


def _points_of(part: Place) -> Points:
    return part.anchors[1] if part.anchors else project(part.pose, part.detection.outline_px)
