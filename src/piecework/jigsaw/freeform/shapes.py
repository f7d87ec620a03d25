"""Each detection as evenly spaced points round its own centre, seen from above.

Lengths are in *sides*: about the root of a typical piece's area.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import (
    MIRROR,
    arc_lengths,
    area,
    as_xy,
    centroid,
    is_mirroring,
    length,
    outward_normals,
    project,
    similarity,
    tilt_homography,
)
from piecework.jigsaw.detect.detection import Detection, Detections, Key, Part, Rim
from piecework.jigsaw.detect.segmenter import CLASSIC_PERIMETER
from piecework.jigsaw.distortion import distort, spot_of

STEP = 0.025
"""The distance between neighbouring points of a shape."""

_LEAST_PIECES_FOR_TILT = 8
# Tuned on the simulated cuts of docs/figures.md.
_FINENESS_POWER = 0.3  # Errors of tilt grow with a piece's size, so fine fingers shorten a side only a little.
_SLOPE_NOISE = 5.0  # A trend in size whose chi-square is below this is taken for the pieces' own variety.
_STRETCH_SPREAD = 0.015  # How far a photo is typically stretched one way, as a share.
_ZOOM_SPREAD = 0.15  # Of the log of the scale, between photos.
_LEAST_SIZE_SPREAD = 0.05  # The log of the pieces' sides is taken to vary by at least this.
_UNTIED_WEIGHT = 0.2  # Of a photo's own estimate of its scale, beside one piece that it shares with another.
_COLOUR_SMOOTHING_POINTS = 1.5
_BEND_REACH_POINTS = 4  # The bend at a point is measured over this many either way.


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape:
    key: Key
    flattening: Floats  # The homography from its photo to its own frame.
    points: Points  # Of all its rims, one after another.
    normals: Points
    lab: Floats
    bends_rad: Floats  # How far the outline turns round each point.
    rim_sizes: Ints
    spot: complex  # Where it lies in its photo, from -1 to 1 both ways.
    is_part: bool

    @property
    def rims(self) -> list[Ints]:
        """The indices of the points of each rim."""
        return list(np.split(np.arange(len(self.points)), np.cumsum(self.rim_sizes)[:-1]))

    @property
    def is_turned_over(self) -> bool:
        """Whether it is taken to lie face down, so that its flattening mirrors it and its colours say nothing."""
        return is_mirroring(self.flattening)

    def turned_over(self) -> "Shape":
        order = np.concatenate([rim[::-1] for rim in self.rims])
        return replace(
            self,
            flattening=MIRROR @ self.flattening,
            points=-self.points[order].conj(),
            normals=-self.normals[order].conj(),
            lab=self.lab[order],
            bends_rad=self.bends_rad[order],
        )

    def corrected(self, distortions: Floats, lab_shift: Floats) -> "Shape":
        """Return the shape with some of its photo's distortion and colour cast undone."""
        scale, stretch, shear = distortions[:3]
        linear = np.eye(3) + np.array([[scale + stretch, shear, 0], [shear, scale - stretch, 0], [0, 0, 0]])
        points = distort(self.points, self.normals, distortions)
        normals = np.concatenate([outward_normals(points[rim]) for rim in self.rims])
        return replace(
            self, flattening=linear @ self.flattening, points=points, normals=normals, lab=self.lab + lab_shift
        )


def make_shape(key: Key, detection: Detection, flattening: Floats, size_px: tuple[int, int]) -> Shape:
    """Return a detection as evenly spaced points, seen through its photo's flattening and centred on zero."""
    flattening = similarity(shift=-complex(project(flattening, np.array(detection.centre_px)))) @ flattening
    rims = [_resampled(rim, flattening) for rim in detection.rims]
    normals = [outward_normals(points) for points, _ in rims]
    bends_rad = np.concatenate(
        [np.angle(np.roll(each, -_BEND_REACH_POINTS) / np.roll(each, _BEND_REACH_POINTS)) for each in normals]
    )
    return Shape(
        key=key,
        flattening=flattening,
        points=np.concatenate([points for points, _ in rims]),
        normals=np.concatenate(normals),
        lab=np.concatenate([lab for _, lab in rims]),
        bends_rad=np.abs(bends_rad),
        rim_sizes=np.array([len(points) for points, _ in rims]),
        spot=spot_of(detection.centre_px, size_px),
        is_part=isinstance(detection, Part),
    )


def rough_flattenings(detections: Sequence[Detections]) -> list[Floats]:
    """Return a first homography from each photo to a view from above, in sides.

    Pieces of unlike sizes say little about tilt and distance, so each estimate is drawn towards none as far as it is
    uncertain. Sure joins do the rest later.
    """
    levellings = [_levelling(found) for found in detections]
    log_sides = [
        np.log(
            [_side(project(levelling, each.outline_px)) for each in found.pieces if not each.flaw]
            or [each.side_px for each in found.parts or found.pieces]
        )
        for levelling, found in zip(levellings, detections, strict=True)
    ]
    middles = np.array([np.median(each) for each in log_sides])
    within = np.concatenate(
        [each - middle for each, middle in zip(log_sides, middles, strict=True) if len(each) > 2]
        or [middles - middles.mean()]
    )
    doubts = max(float(within.std()), _LEAST_SIZE_SPREAD) ** 2 / np.array([len(each) for each in log_sides])
    common = np.median(np.concatenate(log_sides))
    zoom_variance = max(float(np.mean((middles - common) ** 2 - doubts)), 0) + (_ZOOM_SPREAD / 10) ** 2
    own = common + (middles - common) * zoom_variance / (zoom_variance + doubts)
    return [similarity(np.exp(-log_side)) @ levelling for log_side, levelling in zip(own, levellings, strict=True)]


def tied_flattenings(
    detections: Sequence[Detections], flattenings: Sequence[Floats], duplicates: dict[Key, Key]
) -> list[Floats]:
    """Return the flattenings rescaled, so that a piece which two photos show is as large in both."""
    stiffness, pulls = _UNTIED_WEIGHT * np.eye(len(flattenings)), np.zeros(len(flattenings))
    for keys in duplicates.items():
        if any(index >= len(detections[photo].pieces) or detections[photo].pieces[index].flaw for photo, index in keys):
            continue
        photos = [photo for photo, _ in keys]
        sides = [
            _side(project(flattenings[photo], detections[photo].pieces[index].outline_px)) for photo, index in keys
        ]
        signs = np.zeros(len(flattenings))
        np.add.at(signs, photos, (1, -1))
        stiffness += np.outer(signs, signs)
        pulls += signs * np.log(sides[1] / sides[0])
    zooms = np.exp(np.linalg.solve(stiffness, pulls))
    return [similarity(zoom) @ flattening for zoom, flattening in zip(zooms, flattenings, strict=True)]


def _side(outline: Points) -> float:
    root = float(np.sqrt(abs(area(outline))))
    return float(root * min(1, CLASSIC_PERIMETER * root / length(outline)) ** _FINENESS_POWER)


def _levelling(found: Detections) -> Floats:
    """Return the homography after which pieces are as large at both ends of a photo, and as wide as they are high."""
    outlines = [each.outline_px for each in found.pieces if not each.flaw]
    if len(outlines) < _LEAST_PIECES_FOR_TILT:
        return np.eye(3)
    span_px, centres_px = max(found.size_px), np.array([centroid(each) for each in outlines])
    places = as_xy(centres_px - centres_px.mean()) / span_px
    log_sides = np.log([_side(each) for each in outlines])
    log_sides -= log_sides.mean()
    slopes = np.linalg.lstsq(places, log_sides)[0]
    chi_square = ((places @ slopes) ** 2).sum() / max(log_sides.var(), _LEAST_SIZE_SPREAD**2)
    slopes *= 1 - _SLOPE_NOISE / max(chi_square, _SLOPE_NOISE)
    # The pieces lie at any turn, so their mean elongation is the camera's.
    offsets = [each - centre_px for each, centre_px in zip(outlines, centres_px, strict=True)]
    elongations = np.array([(each**2).mean() / (np.abs(each) ** 2).mean() / 2 for each in offsets])
    stretch = elongations.sum() / (len(outlines) + elongations.var() / 2 / _STRETCH_SPREAD**2)
    # The scale goes with the depth to the power of one and a half.
    tilt = tilt_homography(np.array([-stretch.real, -stretch.imag, *slopes / 1.5]))
    return np.asarray(similarity(span_px) @ tilt @ similarity(1 / span_px, -centres_px.mean() / span_px))


def _resampled(rim: Rim, flattening: Floats) -> tuple[Points, Floats]:
    outline = project(flattening, rim.outline_px)
    travelled = arc_lengths(np.append(outline, outline[0]))
    stations = np.linspace(
        0, travelled[-1], max(round(travelled[-1] / STEP), 2 * _BEND_REACH_POINTS + 1), endpoint=False
    )
    lab = np.column_stack(
        [np.interp(stations, travelled[:-1], channel, period=travelled[-1]) for channel in rim.edge_lab.T]
    )
    points = np.interp(stations, travelled[:-1], outline, period=travelled[-1])
    return np.asarray(points), gaussian_filter1d(lab, _COLOUR_SMOOTHING_POINTS, axis=0, mode="wrap")
