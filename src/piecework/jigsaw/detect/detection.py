"""What is found in a photo. Positions are in the pixels of the photo's file."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from piecework.core.arrays import Floats, Pixels, Points

Key: TypeAlias = tuple[int, int]
"""The number of a photo, and the number of a detection in it. Its parts are numbered after its loose pieces."""

_PLAIN_SPREAD_LAB = 9.0  # A face whose colours spread less may be a back. Chosen on simulated backs.
_FAINT_STEP_LAB = 9.0  # Between the print and the table. Tuned on the real jigsaws of docs/figures.md.

Flaw = Literal["cut off", "hidden", "touching", "unreadable", "off the ground"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Rim:
    """One closed edge of some cardboard."""

    outline_px: Points  # With the cardboard on the right: clockwise, unless it is the rim of a hole.
    sharpness: Floats  # Of the outline at each point.
    edge_lab: Floats  # The print just inside each point, in CIELAB.


@dataclass(frozen=True, slots=True, kw_only=True)
class Detection(Rim):
    """One loose piece as a photo shows it, or what may be one."""

    centre_px: complex
    side_px: float  # The root of its area.
    background_lab: Floats  # The table round it.
    face_lab: Floats  # Its median colour...
    face_spread: float  # ...and how far its print typically strays from that.
    thumbnail: Pixels  # A small square picture of it...
    thumbnail_to_photo: Floats  # ...and the homography from that.
    holes: tuple[Rim, ...] = ()
    flaw: Flaw | None
    may_be_a_reflection: bool = False  # It is fainter than most pieces of its photo, or lies on another surface.

    @property
    def rims(self) -> tuple[Rim, ...]:
        return self, *self.holes

    def backwards(self) -> "Detection":
        """Return it with its outline walked the other way, as suits a piece that is taken to lie face down."""
        return replace(
            self,
            outline_px=self.outline_px[::-1],
            sharpness=self.sharpness[::-1],
            edge_lab=self.edge_lab[::-1],
            holes=(),
        )

    @property
    def may_be_a_back(self) -> bool:
        return self.flaw is None and self.face_spread < _PLAIN_SPREAD_LAB

    @property
    def faint_share(self) -> float:
        """The share of its outline along which the print is too like the table to show an edge."""
        return float((np.linalg.norm(self.edge_lab - self.background_lab, axis=1) < _FAINT_STEP_LAB).mean())

    @property
    def position(self) -> tuple[float, float]:
        return position(self.centre_px)


@dataclass(frozen=True, slots=True, kw_only=True)
class Part(Detection):
    """Pieces that the user has joined already. Its `side_px` is that of one piece, judged by the tabs."""

    area_px2: float
    crossings_px: Points  # Where the corners of its pieces seem to meet, if it has a grid.


@dataclass(frozen=True, slots=True, kw_only=True)
class Detections:
    """All that was found in one photo."""

    size_px: tuple[int, int]
    pieces: tuple[Detection, ...] = ()  # In reading order.
    parts: tuple[Part, ...] = ()  # From the largest.
    heaps_px: tuple[Points, ...] = ()  # Outlines of what looks like cardboard, but is neither. From the largest.

    @property
    def side_px(self) -> float:
        """The side of a typical piece. There must be a piece or a part."""
        whole = [each.side_px for each in self.pieces if not each.flaw]
        return float(np.median(whole or [each.side_px for each in self.parts or self.pieces]))

    @property
    def is_empty(self) -> bool:
        return not (self.pieces or self.parts)

    def number_at(self, point_px: complex) -> int | None:
        """Return the piece whose centre is within half a side of a point."""
        distances = [abs(piece.centre_px - point_px) / piece.side_px for piece in self.pieces]
        return int(np.argmin(distances)) if min(distances, default=1) < 0.5 else None


def position(point_px: complex) -> tuple[float, float]:
    """Return a point as users are told it."""
    return round(float(point_px.real), 1), round(float(point_px.imag), 1)


def whereabouts(point_px: complex, size_px: tuple[int, int]) -> str:
    """Return the ninth of the photo that a point is in, such as "top left"."""
    row, col = np.clip([3 * point_px.imag / size_px[1], 3 * point_px.real / size_px[0]], 0, 2).astype(int).tolist()
    return f"{('top', 'middle', 'bottom')[row]}{(' left', '', ' right')[col]}"
