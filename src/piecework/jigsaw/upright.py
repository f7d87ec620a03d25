"""Choose the way up of each board, where no box and no built part shows it.

A network judges the assembled picture. Its body is MobileNetV3, which knows faces and things from ImageNet. Its head
has learnt the way up of photographs, cartoons and lettering: see `training/train_upright.py`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from piecework.assembly.solution import Placement
from piecework.core.arrays import Floats, Pixels
from piecework.core.networks import run_network
from piecework.core.plane import as_xy, nearest_pixels, project, similarity
from piecework.core.rasters import resize, warp
from piecework.jigsaw.detect.detection import Key
from piecework.jigsaw.layout import Layout, Place

PICTURE_PX = 192

_MOSAIC_PX = 2 * PICTURE_PX
_OUTLINE_STEP = 4  # The mosaic is too small to need more of the points.
_SEAM_FILTER_PX = 5  # A median of this width wipes out the table that shows between the pieces.
_LEAST_PIECES = 4
_LANDSCAPE_LOG_ODDS = 0.7  # About two puzzles in three are wider than they are high.
_GREY = 128
_IMAGENET_MEANS = np.array([123.7, 116.3, 103.5], np.float32)
_IMAGENET_SPREADS = np.array([58.4, 57.1, 57.4], np.float32)


def turn_upright(layout: Layout, grid: tuple[int, int] | None, earlier: Mapping[Key, Placement]) -> Layout:
    """Turn each board by quarters to its likeliest way up, among those that agree with `grid`.

    The board of the main part is left as its photo shows it. One that an `earlier` solve showed keeps the way up that
    it had then, because the user may be laying it.
    """
    layout = layout.as_photographed()
    main_board = None if layout.main_part is None else layout.places[layout.main_part].board
    turns_deg = {}
    for number, board in enumerate(layout.boards):
        places = [place for place in layout.places if place.board == number]
        settled_turns = 0 if number == main_board else _turns_to_earlier(places, earlier)
        if settled_turns is not None or board.pieces < _LEAST_PIECES:
            log_odds = np.eye(4)[settled_turns or 0]
        else:
            mosaic = _mosaic(places)
            is_wide = mosaic.shape[1] > mosaic.shape[0]
            log_odds = upright_log_odds(mosaic) + _LANDSCAPE_LOG_ODDS * np.array([is_wide, not is_wide] * 2)
        if grid:
            log_odds[(board.shapes_by_turn > grid).any(axis=1)] = -np.inf
        turns_deg[number] = 90.0 * int(log_odds.argmax())
    return layout.turned(turns_deg)


def _turns_to_earlier(places: Sequence[Place], earlier: Mapping[Key, Placement]) -> int | None:
    """Return the quarter turns that show most of these places as one earlier board did, if any do."""
    votes = Counter(
        (before.board, round((before.turn_deg - place.turn_deg) / 90) % 4)
        for place in places
        if (before := earlier.get(place.key)) and before.board is not None
    )
    return next((turns for (_, turns), count in votes.items() if 2 * count > len(places)), None)


def upright_log_odds(picture: Pixels) -> Floats:
    """Return how upright a picture looks after none, one, two and three quarter turns clockwise."""
    square = resize(picture, (PICTURE_PX, PICTURE_PX))
    views = [np.rot90(square, -turns) for turns in range(4)]
    return np.asarray(run_network(__package__, "upright.onnx", as_planes(np.array(views))).ravel(), float)


def as_planes(pictures: Pixels) -> Floats:
    """Return square pictures as the network takes them."""
    standardised = (pictures - _IMAGENET_MEANS) / _IMAGENET_SPREADS
    return np.ascontiguousarray(standardised.transpose(0, 3, 1, 2), np.float32)


def _mosaic(places: Sequence[Place]) -> Pixels:
    """Return a small picture of a board, made of the thumbnails of its pieces."""
    outlines = [project(place.pose, place.detection.outline_px[::_OUTLINE_STEP]) for place in places]
    extent = as_xy(np.concatenate(outlines))
    zoom = _MOSAIC_PX / np.ptp(extent, axis=0).max()
    to_mosaic = similarity(zoom, -zoom * complex(*extent.min(axis=0)))
    width, height = np.maximum(zoom * np.ptp(extent, axis=0), 1).astype(int).tolist()
    mosaic = np.full((height, width, 3), _GREY, np.uint8)
    for place, outline in zip(places, outlines, strict=True):
        points = nearest_pixels(project(to_mosaic, outline))
        left, top = np.maximum(points.min(axis=0), 0).tolist()
        window = mosaic[top : points[:, 1].max() + 1, left : points[:, 0].max() + 1]
        if window.size:
            to_window = (
                similarity(shift=-complex(left, top)) @ to_mosaic @ place.pose @ place.detection.thumbnail_to_photo
            )
            face = np.zeros(window.shape[:2], np.uint8)
            cv2.fillPoly(face, [points], 1, offset=(-left, -top))
            window[face > 0] = warp(place.detection.thumbnail, to_window, face.shape[::-1])[face > 0]
    return np.asarray(cv2.medianBlur(mosaic, _SEAM_FILTER_PX), np.uint8)
