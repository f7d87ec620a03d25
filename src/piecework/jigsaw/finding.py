"""Find the pieces in one photo, whatever their size in it."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.pictures import Picture
from piecework.core.plane import area, centroid, outward_normals, project
from piecework.jigsaw.corners import Corners, find_corners
from piecework.jigsaw.outlines import Blob, planes_from_alpha, sample, trace_blobs
from piecework.jigsaw.segmenter import BEST_SIDE_PX, segment

Flaw = Literal["cut off", "touching", "unreadable"]

_GLANCES_PX = (448, 1024, 192, 2048)  # Long sides at which to look for the pieces' size, likeliest first.
_ENOUGH_AT_A_GLANCE = 4
_LARGEST_VIEW_PX = 5000
_SIZE_TOLERANCE = 1.25
_PIECE_MISFIT = 16.0
_PIECE_RAGGEDNESS = (19.0, 110.0)  # Perimeter squared over area: 16 for a square, 12.6 for a coin.
_CRUMB_AREA = 0.3  # In typical pieces, as are the next two.
_CLUMP_AREA = 1.9
_FURNITURE_AREA = 12.0
_COLOUR_DEPTHS = (0.03, 0.05)  # Inside the bevel, as shares of a side.
_COLOUR_SIDE_PX = 110
_NEUTRAL_GREY = 128


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting:
    """One piece as a photo shows it, in the pixels of the photo's file."""

    outline_px: Points
    sharpness: Floats  # Of the outline at each point.
    edge_lab: Floats  # The print just inside each point, in CIELAB.
    corners: Corners | None
    flaw: Flaw | None

    @property
    def centre_px(self) -> complex:
        return centroid(self.outline_px)

    @property
    def side_px(self) -> float:
        return float(np.sqrt(area(self.outline_px)))


@dataclass(frozen=True, slots=True)
class Findings:
    size_px: tuple[int, int]
    sightings: tuple[Sighting, ...]  # In reading order.


@dataclass(frozen=True, slots=True)
class _View:
    """The photo at one size, and what was seen in it."""

    picture: Picture
    faces: Floats
    blobs: list[Blob]
    corners: list[Corners | None]

    @property
    def piece_sides_px(self) -> list[float]:
        pairs = zip(self.blobs, self.corners, strict=True)
        return [float(np.sqrt(area(blob.outline_px))) for blob, corners in pairs if _is_piece(blob, corners)]

    @property
    def side_px(self) -> float:
        """The side of the piece that a typical piece's pixel belongs to: specks have no say in it."""
        sides_px = np.array(self.piece_sides_px)
        return float(np.quantile(sides_px, 0.5, weights=sides_px**2, method="inverted_cdf"))

    @property
    def best_long_side_px(self) -> float:
        return min(self.picture.long_side_px * BEST_SIDE_PX / self.side_px, _LARGEST_VIEW_PX)


def find_pieces(photo: Picture) -> Findings:
    view = _best_view(photo, by_alpha=True) if photo.alpha is not None else None
    view = view or _best_view(photo, by_alpha=False)
    if view is None:
        return Findings(photo.full_size_px, ())

    typical_px2 = view.side_px**2
    colour_view = photo.resized(min(view.best_long_side_px * _COLOUR_SIDE_PX / BEST_SIDE_PX, photo.long_side_px))
    sightings = []
    for blob, corners in zip(view.blobs, view.corners, strict=True):
        size = float(area(blob.outline_px)) / typical_px2
        if _CRUMB_AREA < size < _FURNITURE_AREA and _raggedness(blob) > _PIECE_RAGGEDNESS[0]:
            outline_px = project(view.picture.to_full_size, blob.outline_px)
            if corners is not None:
                corners = Corners(corners.indices, project(view.picture.to_full_size, corners.points), corners.misfit)
            sightings.append(
                Sighting(
                    outline_px=outline_px,
                    sharpness=blob.sharpness,
                    edge_lab=_edge_colours(colour_view, outline_px),
                    corners=corners,
                    flaw=_flaw(blob, corners, size),
                )
            )
    return Findings(photo.full_size_px, _in_reading_order(sightings))


def _best_view(photo: Picture, by_alpha: bool) -> _View | None:
    """Glance at the photo to learn the pieces' size, then look at it at the size that suits the segmenter."""
    glances = []
    for long_side_px in _GLANCES_PX:
        glances.append(_look(photo, long_side_px, by_alpha))
        sides_px = glances[-1].piece_sides_px
        if len(sides_px) >= _ENOUGH_AT_A_GLANCE or (sides_px and glances[-1].side_px > BEST_SIDE_PX):
            break
    view = max(glances, key=lambda glance: len(glance.piece_sides_px))
    for _ in range(2):
        if not view.piece_sides_px:
            return None
        view = _look(photo, view.best_long_side_px, by_alpha, view.faces)
        if view.piece_sides_px and abs(np.log(view.side_px / BEST_SIDE_PX)) < np.log(_SIZE_TOLERANCE):
            break
    return view if view.piece_sides_px else None


def _look(photo: Picture, long_side_px: float, by_alpha: bool, rough_faces: Floats | None = None) -> _View:
    picture = photo.resized(long_side_px)
    if by_alpha and picture.alpha is not None:
        planes = planes_from_alpha(picture.alpha)
    else:
        planes = segment(picture.on_ground(_NEUTRAL_GREY), rough_faces)
    blobs = trace_blobs(planes)
    return _View(picture, (planes[0] > 0).astype(np.float32), blobs, [find_corners(blob.outline_px) for blob in blobs])


def _raggedness(blob: Blob) -> float:
    return float(np.abs(np.diff(blob.outline_px)).sum() ** 2 / area(blob.outline_px))


def _is_piece(blob: Blob, corners: Corners | None) -> bool:
    least, most = _PIECE_RAGGEDNESS
    four_sided = corners is not None and corners.misfit < _PIECE_MISFIT
    return four_sided and not blob.at_frame and least < _raggedness(blob) < most


def _flaw(blob: Blob, corners: Corners | None, size: float) -> Flaw | None:
    if blob.at_frame:
        return "cut off"
    if _is_piece(blob, corners):
        return None
    return "touching" if size > _CLUMP_AREA else "unreadable"


def _edge_colours(picture: Picture, outline_px: Points) -> Floats:
    outline = project(np.linalg.inv(picture.to_full_size), outline_px)
    depths_px = np.array(_COLOUR_DEPTHS)[:, None] * np.sqrt(area(outline))
    strips = sample(picture.pixels, outline - outward_normals(outline) * depths_px)
    return np.asarray(cv2.cvtColor(strips.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).mean(axis=0))


def _in_reading_order(sightings: list[Sighting]) -> tuple[Sighting, ...]:
    """Sort into lines from the top, each from the left, so that a piece's number says where to look."""
    lines: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda each: each.centre_px.imag):
        if not lines or sighting.centre_px.imag > lines[-1][0].centre_px.imag + lines[-1][0].side_px:
            lines.append([])
        lines[-1].append(sighting)
    return tuple(each for line in lines for each in sorted(line, key=lambda each: each.centre_px.real))
