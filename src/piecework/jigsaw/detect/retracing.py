"""Other outlines that a piece may have: the segmenter's opinion from other angles, and plain contrast."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Pixels
from piecework.core.pictures import Picture
from piecework.core.plane import as_xy, nearest_pixels, project, similarity
from piecework.core.rasters import blur, distance_to, resize, warp
from piecework.jigsaw.detect.colours import describe_piece
from piecework.jigsaw.detect.contrast import contrast_with_background
from piecework.jigsaw.detect.detection import Detection
from piecework.jigsaw.detect.outlines import trace
from piecework.jigsaw.detect.segmenter import segment

CLOSE_UP_SIDE_PX = 84

_CLOSE_UP_PX = 224  # The width and height of the picture in which one piece is traced again.
# Tuned on the real jigsaws of docs/figures.md.
# The size of the close-up, and its quarter turns, for each opinion.
_OPINIONS = ((224, 1), (160, 2))
_GENEROSITY_LOG_ODDS = (0.0, 2.5)  # Each is added to an opinion in turn, which moves its outline outwards.
# In log colour: the least change of hue, and the least darkening, that are not put down to a shadow.
_CONTRAST_LIMITS = ((0.05, 0.25), (0.12, 0.7), (0.3, 1.5))
_CONTRAST_LOG_ODDS = 4.0  # The most that contrast alone says of a pixel.
_FIBRE_PX = 3  # Anything thinner that stands out from a piece is a fibre.
_FRINGE_DEPTHS_PX = ((1.5, 3.5), (8, 12))  # In the band, and well past it.
_FRINGE_CONTRAST = 2.5  # The print must differ from a fringe by this many times the fringe's own spread...
_FRINGE_NOISE = 8.0  # ...to which this many 8-bit levels are added.


def other_outlines(
    photo: Picture, colours: Picture, detection: Detection, flattening: Floats, neighbours: Sequence[Detection]
) -> list[Detection]:
    """Return other outlines of one piece that keep off its neighbours. In `photo` a side is about CLOSE_UP_SIDE_PX."""
    shape = (_CLOSE_UP_PX, _CLOSE_UP_PX)
    centre = complex(project(flattening, np.array(detection.centre_px)))
    from_photo = similarity(CLOSE_UP_SIDE_PX, _CLOSE_UP_PX * (0.5 + 0.5j) - CLOSE_UP_SIDE_PX * centre) @ flattening
    to_close_up = from_photo @ photo.to_full_size
    close_up = warp(photo.pixels, to_close_up, shape, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)

    def mask(detections: Sequence[Detection]) -> Floats:
        canvas = np.zeros(shape, np.float32)
        for each in detections:
            cv2.fillPoly(canvas, [nearest_pixels(project(from_photo, each.outline_px))], 1)
        return canvas

    own, others = mask([detection]), mask(neighbours)
    room_px = distance_to(others > 0) - 1.5
    planes = (
        _part_at(np.minimum(log_odds, room_px), own)
        for log_odds in (*_alternatives(close_up, np.maximum(own, others)), *_inside_fringe(close_up, own > 0))
    )
    outlines = [outline for plane in planes for outline in trace(plane, 0)]
    whole = [
        each for each in outlines if (np.abs(as_xy(each.points_px) - _CLOSE_UP_PX / 2) < _CLOSE_UP_PX / 2 - 2).all()
    ]
    to_photo = np.linalg.inv(from_photo)
    retraced = (describe_piece([each], to_photo, colours, CLOSE_UP_SIDE_PX, detection.flaw) for each in whole)
    return [replace(each, may_be_a_reflection=detection.may_be_a_reflection) for each in retraced]


def _alternatives(close_up: Pixels, rough_faces: Floats) -> Iterator[Floats]:
    """Yield planes of log-odds that each pixel is on a face."""
    opinions = []
    for size_px, turns in _OPINIONS:
        view = resize(np.rot90(close_up, turns), (size_px, size_px))
        faces = segment(view, np.ascontiguousarray(np.rot90(rough_faces, turns))).face
        opinions.append(np.rot90(resize(faces, close_up.shape[:2], cv2.INTER_CUBIC), -turns))
    yield from opinions
    yield from (np.mean(opinions, axis=0) + generosity for generosity in _GENEROSITY_LOG_ODDS)

    contrast = blur(contrast_with_background(close_up, rough_faces), 0.7)
    brightening = contrast.mean(axis=2)
    hue_change = np.linalg.norm(contrast - brightening[..., None], axis=2)
    for hue_limit, shadow_limit in _CONTRAST_LIMITS:
        excess = np.max([hue_change / hue_limit, brightening / hue_limit / 2, -brightening / shadow_limit], axis=0)
        log_odds = _CONTRAST_LOG_ODDS * np.clip(excess - 1, -1, 1)
        yield np.asarray(
            cv2.morphologyEx(log_odds, cv2.MORPH_OPEN, np.ones((_FIBRE_PX, _FIBRE_PX), np.uint8)), np.float32
        )


def _inside_fringe(close_up: Pixels, own: Bools) -> Iterator[Floats]:
    """Take a band of one colour round the piece for the table. A glow or a rough cut-out leaves one."""
    depths_px = distance_to(~own)
    band, inside = (close_up[(depths_px > near) & (depths_px < far)].astype(float) for near, far in _FRINGE_DEPTHS_PX)
    if not len(inside):
        return
    colour = np.median(band, axis=0)
    band_spread, inside_step = (np.median(np.linalg.norm(each - colour, axis=1)) for each in (band, inside))
    if inside_step > _FRINGE_CONTRAST * (band_spread + _FRINGE_NOISE):
        flooded = np.where((depths_px < _FRINGE_DEPTHS_PX[0][1] - 1)[..., None], colour.astype(np.uint8), close_up)
        face = segment(flooded, (depths_px > _FRINGE_DEPTHS_PX[0][1]).astype(np.float32)).face
        yield from (face + generosity for generosity in _GENEROSITY_LOG_ODDS)


def _part_at(log_odds: Floats, own: Floats) -> Floats:
    """Keep only the region above zero that covers most of the piece as it was first seen."""
    _, labels = cv2.connectedComponents((log_odds > 0).astype(np.uint8))
    label = np.bincount(labels.ravel(), own.ravel() * (labels.ravel() > 0)).argmax()
    return np.where((labels == 0) | (labels == label), log_odds, -1)
