"""Tell where two photos show the same built part, from the print and the seams that they share."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import as_xy, from_xy, magnification, project
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.detect.cardboard import Cardboard
from piecework.jigsaw.detect.detection import Key
from piecework.jigsaw.detect.photos import DetectedPhotos

_SIDE_PX = 48  # The size of a piece in the copy on which features are found.
_MOST_FEATURES = 6000  # In each photo.
# Chosen on simulated tables.
_FAINTEST_FEATURE = 0.015  # SIFT's contrast threshold.
_DISTINCT_RATIO = 0.8  # Lowe's test of the best match against the second.
_TOLERANCE = 0.15  # In sides: how far a match may be from a homography and still agree with it.
_LEAST_AGREEING = 12  # Matches, for two parts to be the same.
_SCALE_TOLERANCE = 1.5  # The factor by which the homography may change the size of a piece.


@dataclass(frozen=True, slots=True)
class SharedPart:
    """Two parts, in different photos, that have pieces in common."""

    first: Key
    second: Key
    homography: Floats  # From the first photo to the second.
    points_px: Points  # Where they were seen to agree, in the first photo.


@dataclass(frozen=True, slots=True)
class _Features:
    points_px: Points
    descriptors: Floats
    owners: Ints  # The number of the detection that each lies on.


def find_shared_parts(detected: DetectedPhotos, progress: Progress) -> list[SharedPart]:
    """Return every two parts, from different photos, that show some of the same pieces."""
    photos = [photo for photo, found in enumerate(detected.detections) if found.parts]
    if len(photos) < 2:
        return []
    features = map_in_threads(lambda photo: _features(detected, photo), photos, "Comparing built parts", progress)
    pairs = combinations(zip(photos, features, strict=True), 2)
    return [shared for first, second in pairs for shared in _shared(detected, *first, *second)]


def _features(detected: DetectedPhotos, photo: int) -> _Features:
    """Return the SIFT features (Lowe, 2004) of all the parts in a photo."""
    found = detected.detections[photo]
    picture = detected.photos[photo].load()
    picture = picture.resized(min(max(found.size_px) * _SIDE_PX / found.parts[0].side_px, picture.long_side_px))
    mask = np.zeros(picture.pixels.shape[:2], np.uint8)
    for part in found.parts:
        rims = [project(np.linalg.inv(picture.to_full_size), rim.outline_px) for rim in part.rims]
        cv2.fillPoly(mask, [as_xy(rim).astype(np.int32) for rim in rims], 1)
    sift = cv2.SIFT.create(_MOST_FEATURES, contrastThreshold=_FAINTEST_FEATURE)
    keypoints, descriptors = sift.detectAndCompute(picture.pixels, mask)
    if len(keypoints) < _LEAST_AGREEING:
        return _Features(np.empty(0, complex), np.empty((0, 0)), np.empty(0, int))
    points_px = project(picture.to_full_size, from_xy(np.array([each.pt for each in keypoints])))
    nearest = np.argmin([Cardboard.of(part).distances_px(points_px[None])[0] for part in found.parts], axis=0)
    return _Features(points_px, np.asarray(descriptors, np.float32), len(found.pieces) + nearest)


def _shared(detected: DetectedPhotos, first: int, ours: _Features, second: int, theirs: _Features) -> list[SharedPart]:
    """Return the pairs of parts in two photos whose matched features agree on one homography."""
    if not len(ours.points_px) or not len(theirs.points_px):
        return []
    nearest = cv2.BFMatcher().knnMatch(ours.descriptors, theirs.descriptors, k=2)
    distinct = [
        (best.queryIdx, best.trainIdx) for best, other in nearest if best.distance < _DISTINCT_RATIO * other.distance
    ]
    here, there = np.array(distinct, int).reshape(-1, 2).T
    shared = []
    match_counts = Counter(zip(ours.owners[here].tolist(), theirs.owners[there].tolist(), strict=True))
    for (own, other), count in match_counts.items():
        if count < _LEAST_AGREEING:
            continue
        chosen = (ours.owners[here] == own) & (theirs.owners[there] == other)
        from_px, to_px = ours.points_px[here[chosen]], theirs.points_px[there[chosen]]
        own_side_px, side_px = detected.at((first, own)).side_px, detected.at((second, other)).side_px
        homography, agree = cv2.findHomography(as_xy(from_px), as_xy(to_px), cv2.RANSAC, _TOLERANCE * side_px)
        if homography is None:
            continue
        agreeing = agree.ravel() > 0
        link = SharedPart((first, own), (second, other), np.asarray(homography, float), from_px[agreeing])
        zooms = magnification(link.homography, link.points_px) * own_side_px / side_px
        distinct_count = len(np.unique(to_px[agreeing].round()))
        if distinct_count >= _LEAST_AGREEING and np.abs(np.log(zooms)).max() < np.log(_SCALE_TOLERANCE):
            shared.append(link)
    return shared
