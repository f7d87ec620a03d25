"""Trace the regions of a view, and tell those that may be pieces or parts from clutter."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from scipy.spatial import ConvexHull

from piecework.core.plane import as_xy
from piecework.jigsaw.detect.outlines import Outline, trace
from piecework.jigsaw.detect.regions import Region, find_regions
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX
from piecework.jigsaw.detect.views import View

# These were tuned on the real photos of docs/figures.md. Lengths are in sides, and areas in square sides.
SURE_CERTAINTY = 2.0  # Certainty is the mean log-odds of a region's core.
_LEAST_CERTAINTY = 1.2  # A region that is less certain is dropped...
_LEAST_PLAIN_CERTAINTY = 0.6  # ...unless the pieces have no tabs, which makes the network less sure.
_LONE_PART_SHARPNESS = 2.2  # With no loose piece in view, a part needs an edge of this many log-odds per pixel...
_LONE_PART_CROSSING_LOG_ODDS = 1.5  # ...or one crossing as clear as this.
_LEAST_AREA = 0.08  # Anything smaller is a speck.
_LEAST_HOLE_AREA = 0.35
_LEAST_FINISHED_AREA = 4.0  # Of a built region with a plain outline, for it to be a finished puzzle.
_PLAIN_RAGGEDNESS = 19.0  # An outline as plain as this has no tab or socket.
_LEAST_PLAIN_COUNT = 4  # So many plain outlines, if they are half of all, show a cut with no tabs.
_LEAST_BAY = 0.2  # How far an unfinished part's outline falls inside its hull: less than a socket is deep.
_LEAST_SHARPNESS = 0.9  # In log-odds per pixel across the outline. Clutter is often more blurred.


@dataclass(frozen=True, slots=True)
class Candidate:
    """A region and its outlines, in the pixels of a view."""

    region: Region
    outlines: list[Outline]  # The outer one first.
    is_of_plain_cut: bool = False  # Whether the pieces round it have no tabs.

    @property
    def area_px2(self) -> float:
        return sum(outline.area_px2 for outline in self.outlines)

    @property
    def is_sure(self) -> bool:
        # A finished puzzle has a plain outline, but so has a patch of parquet that is the size of two pieces.
        may_be_finished = self.region.is_built and self.area_px2 > _LEAST_FINISHED_AREA * BEST_SIDE_PX**2
        return self.region.certainty > SURE_CERTAINTY and (may_be_finished or self.is_of_plain_cut or not self.is_plain)

    @property
    def is_plain(self) -> bool:
        return self.outlines[0].raggedness < _PLAIN_RAGGEDNESS

    @property
    def is_part(self) -> bool:
        """Whether it is built, and not some blurred clutter that looks so."""
        return self.region.is_built and self.is_sure and self.is_sharp

    @property
    def is_sharp(self) -> bool:
        return bool(self.outlines[0].typical_sharpness > _LEAST_SHARPNESS)


def find_candidates(view: View) -> list[Candidate]:
    """Return the regions that look enough like cardboard to be kept."""
    side_px = view.scale_px
    traced = (
        Candidate(region, trace(region.log_odds, region.origin_px, _LEAST_HOLE_AREA * side_px**2))
        for region in find_regions(view.planes, side_px)
        if region.certainty > _LEAST_PLAIN_CERTAINTY
    )
    kept = [each for each in traced if each.outlines and each.area_px2 > _LEAST_AREA * side_px**2]
    are_plain = [each.is_plain for each in kept if each.region.certainty > SURE_CERTAINTY and not each.region.is_built]
    loose_count = sum(each.is_sure and each.is_sharp and not each.region.is_built for each in kept)
    kept = [each for each in kept if not each.region.is_built or _may_be_built(each, view, loose_count)]
    is_plain_cut = sum(are_plain) >= max(_LEAST_PLAIN_COUNT, len(are_plain) / 2)
    if is_plain_cut:
        return [replace(each, is_of_plain_cut=not each.region.is_built) for each in kept]
    return [each for each in kept if each.region.certainty > _LEAST_CERTAINTY]


def _may_be_built(part: Candidate, view: View, loose_count: int) -> bool:
    """Tell a part from the picture on a lid, and from a patch of scenery in a picture that shows no piece at all."""
    if loose_count:
        # A finished puzzle has no pieces left to lie round it.
        return len(part.outlines) > 1 or _deepest_bay_px(part.outlines[0]) > _LEAST_BAY * view.scale_px
    half_px = as_xy(part.outlines[0].points_px) / 2
    (left, top), (right, bottom) = np.maximum([half_px.min(axis=0), half_px.max(axis=0) + 1], 0).astype(int)
    has_crossings = view.planes.crossing[top:bottom, left:right].max(initial=-np.inf) > _LONE_PART_CROSSING_LOG_ODDS
    return bool(has_crossings or part.outlines[0].typical_sharpness > _LONE_PART_SHARPNESS)


def _deepest_bay_px(outline: Outline) -> float:
    """Return how far an outline falls inside its convex hull."""
    xy = as_xy(outline.points_px)
    return float(shapely.distance(shapely.points(xy), shapely.LinearRing(xy[ConvexHull(xy).vertices])).max())
