"""Settle by colour what the network is unsure of inside a built part: which patches are holes, and which are print.

The network sees only a few pieces at a time. The bare table round a large part, which it cannot see from the middle,
shows what a hole must look like.
"""

from dataclasses import replace

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Pixels
from piecework.core.rasters import blur, resize
from piecework.jigsaw.detect.contrast import LOG_COLOUR, estimate_background
from piecework.jigsaw.detect.segmenter import CERTAIN_LOG_ODDS, Planes

_SAMPLES_PER_SIDE = 16
# Tuned on simulated half-done tables, and on the real ones of docs/figures.md. Lengths are in sides.
_LEAST_BUILT_AREA = 12.0  # In square sides. With less than this built, the network's word stands.
_OPEN_TABLE_WIDTH = 1.6  # A bare patch as wide as this shows what the table is like.
_SURELY_BARE_LOG_ODDS = -3.0  # Of the face plane, as are the other log-odds.
_HUE_TOLERANCE, _LIGHT_TOLERANCE = 0.13, 0.5  # How far a hole may differ from the table, in log colour.
_LEAST_ROUGHNESS = 0.03  # In log colour. A hole may have this much fine detail...
_ROUGHNESS_RATIO = 2.5  # ...or this many times what the open table has.
_PLAIN_WIDTH = 0.2  # A narrower patch that looks like the table is print.
_SEAMLESS_WIDTH = 1.3  # A wider one is table...
_SURE_FACE_LOG_ODDS = 5.0  # ...unless the network is as sure as this that it is cardboard.
_PART_REACH = 1.5  # A part takes in holes up to twice this wide, and the table within twice this is beside it.
_UNSURE_LOG_ODDS = -2.5  # From here up, a patch of a part may yet be cardboard...
_UNSURE_WIDTH_PX = 7  # ...if it is at least this wide.


def rough_faces(pixels: Pixels, planes: Planes, side_px: float) -> Floats:
    """Return the mask of cardboard from a coarse pass, for the next pass to estimate the table's colour by."""
    is_face = planes.face > 0
    if (seen := _table_in_parts(pixels, planes, side_px)) is None:
        return is_face.astype(np.float32)
    is_near_part, is_table = seen
    small_face = resize(is_face.astype(np.float32), is_table.shape[::-1])
    return resize(
        np.where(is_near_part, ~is_table, small_face).astype(np.float32), is_face.shape[::-1], cv2.INTER_LINEAR
    )


def with_doubts_settled(pixels: Pixels, planes: Planes, side_px: float) -> Planes:
    """Take a wide patch of a part that the network is unsure of for cardboard, unless it is plainly bare table."""
    if (seen := _table_in_parts(pixels, planes, side_px)) is None:
        return planes
    is_near_part, is_table = seen
    may_be_print = is_near_part & ~_dilated(is_table, 4 * _PLAIN_WIDTH)
    is_unsure = (planes.face > _UNSURE_LOG_ODDS) & (planes.core < -_UNSURE_LOG_ODDS / 2)
    is_unsure &= resize(may_be_print.view(np.uint8), planes.face.shape[::-1], cv2.INTER_NEAREST) > 0
    is_unsure &= resize(planes.built, planes.face.shape[::-1], cv2.INTER_NEAREST) > 0
    wide = cv2.morphologyEx(is_unsure.view(np.uint8), cv2.MORPH_OPEN, np.ones(2 * (_UNSURE_WIDTH_PX,), np.uint8))
    lift = -_UNSURE_LOG_ODDS * np.minimum(2 * blur(wide.astype(np.float32), _UNSURE_WIDTH_PX / 2), 1)
    # No piece is as wide as this and shows no seam.
    is_wide_table = _dilated(_opened(is_table, _SEAMLESS_WIDTH), _SEAMLESS_WIDTH) & is_table
    table_shares = resize(is_wide_table.astype(np.float32), planes.face.shape[::-1], cv2.INTER_LINEAR)
    lift += 2 * _SURELY_BARE_LOG_ODDS * table_shares * (planes.face < _SURE_FACE_LOG_ODDS)
    return replace(planes, face=planes.face + lift, core=planes.core + 2 * lift)


def _table_in_parts(pixels: Pixels, planes: Planes, side_px: float) -> tuple[Bools, Bools] | None:
    """Return small masks of where the built parts lie, holes and all, and of what there looks like bare table."""
    size = [max(1, round(length * _SAMPLES_PER_SIDE / side_px)) for length in planes.face.shape[::-1]]
    face = resize(planes.face.clip(-CERTAIN_LOG_ODDS, CERTAIN_LOG_ODDS), size)
    is_built = (face > 0) & (resize(planes.built, size) > 0)
    is_open_table = _opened(face < _SURELY_BARE_LOG_ODDS, _OPEN_TABLE_WIDTH)
    if is_built.sum() < _LEAST_BUILT_AREA * _SAMPLES_PER_SIDE**2:
        return None
    is_near_part = ~_dilated(~_dilated(is_built, 2 * _PART_REACH), 2 * _PART_REACH)
    is_beside = is_open_table & _dilated(is_built, 4 * _PART_REACH)
    if not is_beside.any():
        return is_near_part, face < _SURELY_BARE_LOG_ODDS

    small = resize(pixels, size)
    contrast = LOG_COLOUR[small] - estimate_background(small, 1 - is_beside.astype(np.float32))
    light = contrast.mean(axis=2)
    hue = np.linalg.norm(contrast - light[..., None], axis=2)
    roughness = np.abs(light - blur(light, 1))
    is_plain = roughness < max(_LEAST_ROUGHNESS, _ROUGHNESS_RATIO * float(np.median(roughness[is_beside])))
    is_table = _opened((hue < _HUE_TOLERANCE) & (np.abs(light) < _LIGHT_TOLERANCE) & is_plain, _PLAIN_WIDTH)
    return is_near_part, _dilated(is_table, _PLAIN_WIDTH) | is_open_table


def _dilated(mask: Bools, width: float) -> Bools:
    return cv2.dilate(mask.view(np.uint8), np.ones(2 * (round(width * _SAMPLES_PER_SIDE) | 1,), np.uint8)) > 0


def _opened(mask: Bools, width: float) -> Bools:
    return _dilated(~_dilated(~mask, width), width)
