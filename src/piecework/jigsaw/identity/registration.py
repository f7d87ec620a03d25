"""Tell whether two photos show one part of the table, by laying the outlines of one over those of the other."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import as_xy, fit_similarity, project
from piecework.jigsaw.detect.detection import Detections
from piecework.jigsaw.identity.resemblance import Resemblance

_POINT_STEP = 8  # One point of an outline in so many is laid over the other photo.
# Tuned on simulated photos that overlap.
# In sides.
_REACHES = (2.5, 2.5, 4, 7, 12, 25, 100)  # From the matched piece: the fit takes in more at each round.
_PULL_DISTANCE = 0.15  # A point that lands this near an outline pulls on the fit...
_ON_OUTLINE = 0.04  # ...and one that lands this near lies on it.
_FRAME_MARGIN = 0.1  # A point that lands nearer to the photo's edge is not tried.
# Shares of the points that should lie on an outline.
_PROMISING = 0.7  # Must pull in each round.
_COINCIDING = 0.7  # Must lie on one at the end.
_SAME_PIECE = 0.35  # Of one detection must lie on another, for the two to be one piece.
_LEAST_COMPANY = 0.75  # In whole outlines, beside that of the piece which was matched by its looks.
_UNMOVED = 0.02  # In sides. A piece that has moved less is in the same picture, saved twice.


@dataclass(frozen=True, slots=True)
class Tracing:
    """The outlines of one photo, but for their parts along its frame."""

    found: Detections
    points_px: Points
    numbers: Ints  # Of the detection that each point is on.
    tree: KDTree
    side_px: float

    @classmethod
    def of(cls, found: Detections) -> "Tracing":
        outlines = [piece.outline_px for piece in found.pieces]
        points_px = np.concatenate(outlines)
        numbers = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
        kept = _inside(points_px, found, found.side_px)
        return cls(found, points_px[kept], numbers[kept], KDTree(as_xy(points_px[kept])), found.side_px)

    def covers(self, points_px: Points) -> Bools:
        return _inside(points_px, self.found, self.side_px)

    def nearest_to(self, points_px: Points) -> tuple[Floats, Ints]:
        """Return the gap to the nearest outline point, and its index. The gap is infinite if none is near enough."""
        gaps_px, nearest = self.tree.query(as_xy(points_px), distance_upper_bound=_PULL_DISTANCE * self.side_px)
        return np.asarray(gaps_px), np.asarray(nearest)


def shared_detections(seed: Resemblance, first: Tracing, second: Tracing) -> list[tuple[int, int]]:
    """Return the numbers of the detections that lie on each other, if the seed's company is the same in both photos."""
    points_px = first.points_px[::_POINT_STEP]
    numbers = first.numbers[::_POINT_STEP]
    piece = first.found.pieces[seed.first[1]]
    in_company = numbers != seed.first[1]
    distances = np.abs(points_px - piece.centre_px) / first.side_px
    across = _seed_homography(seed)
    whole_outline = len(piece.outline_px) / _POINT_STEP
    if (in_company & second.covers(project(across, points_px))).sum() < _LEAST_COMPANY * whole_outline:
        # With no neighbour to ask, only the same picture saved twice can be told from a twin.
        return [(seed.first[1], seed.second[1])] if _is_unmoved(seed, first, second) else []

    for reach in _REACHES:
        near = np.flatnonzero(distances < reach)
        landed_px = project(across, points_px[near])
        is_covered = second.covers(landed_px)
        tried = near[is_covered]
        gaps_px, nearest = second.nearest_to(landed_px[is_covered])
        pulled = np.isfinite(gaps_px)
        company = in_company[tried]
        if pulled[company].sum() < _PROMISING * company.sum() or pulled.sum() < 4:
            return []
        if company.any():
            across = _fit_homography(points_px[tried[pulled]], second.points_px[nearest[pulled]], across)

    on_outline = gaps_px < _ON_OUTLINE * second.side_px
    if on_outline[company].sum() <= _COINCIDING * company.sum():
        return []
    meetings = np.column_stack([numbers[tried[on_outline]], second.numbers[nearest[on_outline]]])
    pairs, counts = np.unique(meetings, axis=0, return_counts=True)
    visible = np.maximum(np.bincount(numbers[tried])[pairs[:, 0]], whole_outline / 2)
    return [(int(here), int(there)) for here, there in pairs[counts > _SAME_PIECE * visible]]


def _inside(points_px: Points, found: Detections, side_px: float) -> Bools:
    x, y, margin_px = points_px.real, points_px.imag, _FRAME_MARGIN * side_px
    width_px, height_px = found.size_px
    return np.asarray((x > margin_px) & (x < width_px - margin_px) & (y > margin_px) & (y < height_px - margin_px))


def _seed_homography(seed: Resemblance) -> Floats:
    """Return the map between the photos that is a similarity as seen from above."""
    from_first, from_second = seed.flattenings
    here, there = map(project, (from_first, from_second), seed.landmarks_px)
    return np.asarray(np.linalg.inv(from_second) @ fit_similarity(here, there) @ from_first)


def _fit_homography(here_px: Points, there_px: Points, fallback: Floats) -> Floats:
    homography, _ = cv2.findHomography(as_xy(here_px), as_xy(there_px))
    return fallback if homography is None else np.asarray(homography)


def _is_unmoved(seed: Resemblance, first: Tracing, second: Tracing) -> bool:
    before_px, after_px = seed.landmarks_px
    zoom = second.found.size_px[0] / first.found.size_px[0]
    return seed.is_close and bool(np.abs(before_px * zoom - after_px).max() < _UNMOVED * second.side_px)
