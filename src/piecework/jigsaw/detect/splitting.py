"""Split a core that holds several loose pieces, which the network ran together where they touch."""

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from piecework.core.arrays import Bools, Ints, Points
from piecework.core.plane import area, cross, from_xy, nearest_pixels
from piecework.core.rasters import distance_to

_CUT_WIDTH_PX = 3  # Of the line that is erased between two pieces.
_MOST_NOTCHES = 200  # Bounds the time, as every pair of notches is tried.
_MOST_PIECES = 40  # A larger mass is a heap, whose pieces lie on each other.
# These were tuned on the real photos of docs/figures.md. Areas are in typical cores, and lengths in their roots.
_PIECE_AREA = (0.58, 1.5)  # The least and the most that one piece has.
_PINCHES = ((0.03, 0.2), (0.055, 0.2), (0.08, 0.2))  # How deep to wear a core away, and the least body to be left.
_WIDE_PINCHES = ((0.14, 0.15), (0.17, 0.08), (0.2, 0.04))  # The same, tried only on a core with a hole.
_LEAST_HOLE_AREA = 0.02
_LONGEST_CONTACT = 1.2  # Between two pieces that touch, and so the longest cut.
_LONGEST_CONTACT_IF_VARIED = 0.45  # Less than the waist of one large piece.
_NOTCH_REACH = 0.07  # The turn of an outline is measured over this length either way.
_NOTCH_TURN_RAD = 0.9  # The least inward turn of a notch.
# A cut's cost is its negative log-likelihood, with these spreads.
_AREA_SPREAD = 0.2  # Of the area cut off, about a whole number of pieces.
_CONTACT_SPREAD = 0.15  # Of the cut's length.
_SHARP_NOTCH_RAD = 1.7  # A notch that turns as far as this costs nothing.
_NOTCH_SPREAD_RAD = 0.3  # Of what a blunter one lacks.
_MOST_COST = 8.0  # A dearer cut is not made.


def split_pinched(core: Bools, typical_px2: float, sizes_vary: bool = False) -> Ints:
    """Return labels from one upwards for the pieces in a core. It has one label if no good cut is found."""
    if core.sum() > _MOST_PIECES * typical_px2:
        return core.astype(np.int32)
    remaining = np.pad(_without_pinches(core, typical_px2), 1).astype(np.uint8)
    longest_cut = _LONGEST_CONTACT_IF_VARIED if sizes_vary else _LONGEST_CONTACT
    for _ in range(2 * round(core.sum() / typical_px2)):
        contours, _ = cv2.findContours(remaining, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
        # OpenCV walks an outer contour anticlockwise.
        outlines = [from_xy(contour[::-1, 0]) for contour in contours]
        large = [each for each in outlines if area(each) > _PIECE_AREA[1] * typical_px2]
        cuts = [_best_cut(each, typical_px2, longest_cut) for each in large]
        cuts = [ends for ends in cuts if len(ends)]
        if not cuts:
            break
        cv2.polylines(remaining, [nearest_pixels(ends) for ends in cuts], False, 0, _CUT_WIDTH_PX)
    labels = np.asarray(cv2.connectedComponents(remaining[1:-1, 1:-1], connectivity=4)[1], np.int32)
    sizes_px2 = np.bincount(labels[labels > 0])
    return np.where((sizes_px2 >= min(_PIECE_AREA[0] * typical_px2 / 2, sizes_px2.max()))[labels], labels, 0)


def _without_pinches(core: Bools, typical_px2: float) -> Bools:
    """Open the narrow places that have a whole piece on either side. Two pieces may touch at several."""
    depths_px = distance_to(~np.pad(core, 1))[1:-1, 1:-1]
    best, best_count = core, 1
    # Two pieces that lie flush, socket to socket, enclose a hole and have a wide pinch on either side of it.
    is_near = distance_to(core) <= _CUT_WIDTH_PX
    has_hole = bool((binary_fill_holes(is_near) & ~is_near).sum() > _LEAST_HOLE_AREA * typical_px2)
    for wear, least_body in _PINCHES + _WIDE_PINCHES * has_hole:
        is_deep = depths_px > wear * np.sqrt(typical_px2)
        bodies = np.asarray(cv2.connectedComponents(is_deep.view(np.uint8), connectivity=4)[1], np.int32)
        bodies[(np.bincount(bodies.ravel()) < least_body * typical_px2)[bodies]] = 0
        if len(np.unique(bodies)) - 1 <= best_count:
            continue
        owners = np.where(core, nearest_label(bodies), 0)
        sizes_px2 = np.bincount(owners.ravel())[1:]
        if sizes_px2[sizes_px2 > 0].min() > _PIECE_AREA[0] * typical_px2:
            is_inside_one = owners == cv2.dilate(owners.astype(np.float32), np.ones((3, 3), np.uint8))
            best, best_count = core & is_inside_one, int((sizes_px2 > 0).sum())
    return best


def nearest_label(labels: Ints) -> Ints:
    """Return for every pixel the label of the nearest one that has a label."""
    _, nearest = cv2.distanceTransformWithLabels(
        (labels == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(labels[labels > 0][np.asarray(nearest, int) - 1])


def _best_cut(outline: Points, typical_px2: float, longest: float) -> Points:
    """Return the ends of a short line between two sharp notches that leaves whole pieces on both sides, or nothing."""
    side_px = np.sqrt(typical_px2)
    reach = max(2, round(_NOTCH_REACH * side_px))
    ahead, behind = np.roll(outline, -reach) - outline, outline - np.roll(outline, reach)
    inward_rad = -np.angle(ahead * np.conj(behind))
    is_peak = inward_rad >= np.max([np.roll(inward_rad, step) for step in range(-reach, reach + 1)], axis=0)
    notches = np.flatnonzero(is_peak & (inward_rad > _NOTCH_TURN_RAD))[:_MOST_NOTCHES]
    starts, stops = notches[np.array(np.triu_indices(len(notches), 1))]

    swept = np.append(0, np.cumsum(cross(outline, np.roll(outline, -1)))) / 2
    one_side = (swept[stops] - swept[starts] + cross(outline[stops], outline[starts]) / 2) / typical_px2
    smaller = np.minimum(one_side, swept[-1] / typical_px2 - one_side)
    chords = outline[stops] - outline[starts]
    lengths = np.abs(chords) / side_px
    # A cut must leave each notch into the cardboard, and not across a socket.
    inwards = behind - ahead
    is_inside = ((inwards[starts].conj() * chords).real > 0) & ((inwards[stops].conj() * chords).real < 0)
    possible = np.flatnonzero(is_inside & (smaller > _PIECE_AREA[0]) & (lengths < longest))

    bluntness = np.maximum(_SHARP_NOTCH_RAD - inward_rad, 0) / _NOTCH_SPREAD_RAD
    uneven = (smaller - np.maximum(np.round(smaller), 1)) / _AREA_SPREAD
    costs = (lengths / _CONTACT_SPREAD + uneven**2 / 2 + (bluntness[starts] ** 2 + bluntness[stops] ** 2) / 2)[possible]
    if not len(possible) or costs.min() > _MOST_COST:
        return outline[:0]
    best = possible[costs.argmin()]
    return outline[[starts[best], stops[best]]]
