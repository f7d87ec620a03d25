"""Find how the box picture is turned, scaled and skewed, from the features that it shares with the pieces."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.optimize import least_squares

from piecework.core.arrays import Bools, Floats, Ints, Pixels, Points
from piecework.core.pictures import Picture
from piecework.core.plane import nearest_pixels, project, similarity, tilt_homography, unit
from piecework.core.rasters import resize
from piecework.jigsaw.box.patches import RIM
from piecework.jigsaw.layout import Layout
from piecework.jigsaw.report.cutouts import Cutout, blank_canvas, paste_cutouts
from piecework.jigsaw.report.sheet import Sheet

# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_BOX_PX = 1600  # Features are found on a copy of the box with this long side...
_PIECE_SIDE_PX = 90  # ...and on pieces of this size...
_PIECES_PIXELS = 3e6  # ...or smaller, if the picture of them all would have more pixels than this.
_MOST_FEATURES = 9000  # In each of the two pictures.
_FAINTEST_FEATURE = 0.012  # SIFT's contrast threshold.
_DISTINCT_RATIO = 0.85  # Lowe's test of the best match against the second.
_MOST_MATCHES = 1200
# Two matches agree if each predicts the other, and are then a link. Distances are in sides.
_SPAN = (0.08, 3.0)  # The least and the most between the two.
_POSE_TOLERANCE = 0.35  # Between their turns, in radians, and their scales, as a share.
_PLACE_TOLERANCE = 0.25  # Per side of their distance.
_LEAST_AGREEING = 2  # A match with fewer links is dropped.
_COMMON_TOLERANCE = 0.35  # As _POSE_TOLERANCE, between a link and the turn and scale that most links share.
_FACTORS_TRIED = 200  # Links that are tried as that common turn and scale.
_MOST_LINKS = 4000
_LINK_NOISE = 0.04  # The error of a short link. It grows by as much again for each side of length.
_SKEW_SPREADS = np.array([0.15, 0.15, 0.4, 0.4])  # Of two stretches and two perspective terms.


def rectify(box: Picture, cutouts: Sequence[Cutout], sheet: Sheet, layout: Layout) -> Floats | None:
    """Return the homography from the box's file to a square-on view, measured in sides; None if nothing matches."""
    pieces, groups, side_px = _without_rims(cutouts, sheet, layout.groups)
    small = box.resized(min(_BOX_PX, 2 * box.long_side_px))
    on_pieces, on_box, factors = _matches(pieces, groups >= 0, small.on_background())
    owners = groups[on_pieces.imag.astype(int), on_pieces.real.astype(int)]
    on_pieces, factors = on_pieces / side_px, factors * side_px
    first, second = _links(on_pieces, on_box, factors, owners)
    if not len(first):
        return None

    # Whichever way a piece lies, its map to the box has the same scale, and the same turn but for quarters.
    steps = on_pieces[second] - on_pieces[first]
    box_steps = on_box[second] - on_box[first]
    factors = box_steps / steps
    if not any(place.sides for place in layout.places):
        # With no grid a piece may lie at any turn, so the box is taken to be upright.
        factors, steps = np.abs(factors).astype(complex), steps * unit(factors)
    sample = factors[:: 1 + len(factors) // _FACTORS_TRIED, None]
    common = complex(
        sample[(np.abs(_log_but_for_quarters(factors / sample)) < _COMMON_TOLERANCE).sum(axis=1).argmax(), 0]
    )
    common = complex(np.exp(_log_but_for_quarters(np.array(common))))
    residues = _log_but_for_quarters(factors / common)
    kept = np.flatnonzero(np.abs(residues) < 2 * _COMMON_TOLERANCE)
    upright_steps = steps * unit(factors / common / np.exp(residues))

    return fit_view(
        box, project(small.to_full_size, on_box[np.stack([first[kept], second[kept]])]), upright_steps[kept]
    )


def fit_view(box: Picture, ends_px: Points, steps: Points) -> Floats:
    """Return the homography from the box's file under which the two ends of each link lie a given step apart."""
    span_px = max(box.full_size_px)
    to_unit = similarity(1 / span_px, -ends_px.mean() / span_px)
    ends = project(to_unit, ends_px)
    rough_factor = np.linalg.lstsq((ends[1] - ends[0])[:, None], steps)[0][0]

    def view(unknowns: Floats) -> Floats:
        return np.asarray(similarity(rough_factor * np.exp(complex(*unknowns[4:]))) @ tilt_homography(unknowns[:4]))

    def misfits(unknowns: Floats) -> Floats:
        starts, stops = project(view(unknowns), ends)
        errors = (stops - starts - steps) / (_LINK_NOISE * (1 + np.abs(steps)))
        return np.concatenate([errors.real, errors.imag, unknowns[:4] / _SKEW_SPREADS])

    return np.asarray(view(least_squares(misfits, np.zeros(6), loss="soft_l1").x) @ to_unit)


def _without_rims(cutouts: Sequence[Cutout], sheet: Sheet, groups: Ints) -> tuple[Pixels, Ints, float]:
    """Return a picture of all the pieces with no contrast at their rims, each pixel's group or -1, and a side there."""
    zoom = min(_PIECE_SIDE_PX / sheet.side_px, np.sqrt(_PIECES_PIXELS / np.prod(sheet.size_px)))
    picture = resize(paste_cutouts(cutouts, blank_canvas(sheet)), [round(zoom * length) for length in sheet.size_px])
    owners = np.zeros(picture.shape[:2], np.int32)
    for cutout, group in zip(cutouts, groups, strict=True):
        cv2.fillPoly(owners, [nearest_pixels(cutout.outline_px * zoom)], int(group) + 1)
    side_px = zoom * sheet.side_px
    rim = np.ones((2 * round(RIM * side_px) + 1,) * 2, np.uint8)
    inside = cv2.erode(cv2.morphologyEx((owners > 0).astype(np.float32), cv2.MORPH_CLOSE, rim), rim)
    window = (round(side_px / 2) | 1,) * 2
    nearby = cv2.blur(picture * inside[..., None], window) / (cv2.blur(inside, window)[..., None] + 1e-4)
    picture = np.where(inside[..., None] > 0, picture, np.clip(nearby, 0, 255).astype(np.uint8))
    return picture.astype(np.uint8), np.where(inside > 0, owners - 1, -1), float(side_px)


def _matches(pieces: Pixels, on_face: Bools, box: Pixels) -> tuple[Points, Points, Points]:
    """Return matching points by SIFT (Lowe, 2004), and the turn and scale that each match implies."""
    sift = cv2.SIFT.create(_MOST_FEATURES, contrastThreshold=_FAINTEST_FEATURE)
    ours, our_descriptors = sift.detectAndCompute(pieces, on_face.astype(np.uint8))
    theirs, their_descriptors = sift.detectAndCompute(box, None)
    matches = []
    if len(ours) and len(theirs) > 1:
        nearest = cv2.BFMatcher().knnMatch(our_descriptors, their_descriptors, k=2)
        ranked = sorted(nearest, key=lambda two: two[0].distance / (two[1].distance + 1))[:_MOST_MATCHES]
        matches = [best for best, second in ranked if best.distance < _DISTINCT_RATIO * second.distance]
    here, here_frames = _points_and_frames([ours[match.queryIdx] for match in matches])
    there, there_frames = _points_and_frames([theirs[match.trainIdx] for match in matches])
    return here, there, there_frames / here_frames


def _points_and_frames(features: list[cv2.KeyPoint]) -> tuple[Points, Points]:
    x, y, size, angle_deg = np.array([(*each.pt, each.size, each.angle) for each in features]).reshape(-1, 4).T
    return x + 1j * y, size * np.exp(1j * np.radians(angle_deg))


def _links(here: Points, there: Points, factors: Points, owners: Ints) -> tuple[Ints, Ints]:
    """Return the pairs of nearby matches that agree, among the matches that several others agree with."""
    steps = here - here[:, None]
    first, second = np.nonzero((owners == owners[:, None]) & (np.abs(steps) > _SPAN[0]) & (np.abs(steps) < _SPAN[1]))
    implied = (there[second] - there[first]) / steps[first, second]
    agree = np.abs(factors[second] / factors[first] - 1) < _POSE_TOLERANCE
    agree &= np.abs(2 * implied / (factors[first] + factors[second] + 1e-9) - 1) < _PLACE_TOLERANCE
    first, second = first[agree], second[agree]
    sound = np.bincount(first, minlength=len(here))[first] >= _LEAST_AGREEING
    stride = 1 + sound.sum() // _MOST_LINKS
    return first[sound][::stride], second[sound][::stride]


def _log_but_for_quarters(factors: Points) -> Points:
    """Return the complex logarithm, with the turn reduced to within 45 degrees."""
    return np.asarray(np.log(factors**4) / 4)
