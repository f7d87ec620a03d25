"""Give the detections of all the photos their four corners, and bring them to one scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import MIRROR, area, is_mirroring, project
from piecework.jigsaw.detect.detection import Detection, Detections, Key
from piecework.jigsaw.distortion import spot_of
from piecework.jigsaw.grid.corners import FOUR_SIDED_MISFIT, Corners, find_corners
from piecework.jigsaw.grid.lattice import Lattice
from piecework.jigsaw.grid.perspective import flatten_tables

# Tuned on the real jigsaws of docs/figures.md. Areas are in typical pieces.
_POSSIBLE_AREA = (0.35, 2.2)  # The least of any piece, and the most of one that is not clear.
_LARGEST_CLEAR_AREA = 4.0  # The most of a piece with a clear outline and four good corners.
_NOTICEABLE_STRETCH = 0.03  # If flattening stretches a piece by more than this share, its corners are found again.


@dataclass(frozen=True, slots=True, kw_only=True)
class Piece:
    """A detection that has four corners and a piece's size, and so may be matched."""

    photo: int
    number: int  # Among the detections of its photo.
    detection: Detection
    flattening: Floats  # The homography from the photo to a view from above, in typical sides.
    corner_indices: Ints
    corners_px: Points
    misfit: float  # Of its corners.
    spot: complex  # Where it lies in its photo, from -1 to 1 both ways.

    @property
    def key(self) -> Key:
        return self.photo, self.number

    @property
    def is_clear(self) -> bool:
        """Whether nothing is wrong with its outline, and it has four good corners."""
        return self.detection.flaw is None and self.misfit < FOUR_SIDED_MISFIT

    @property
    def is_turned_over(self) -> bool:
        """Whether it is taken to lie face down, so that its flattening mirrors it."""
        return is_mirroring(self.flattening)

    def turned_over(self) -> "Piece":
        """Return its mirror image. The outline is walked the other way, so that the image runs clockwise."""
        return replace(
            self,
            detection=self.detection.backwards(),
            flattening=MIRROR @ self.flattening,
            corner_indices=len(self.detection.outline_px) - 1 - self.corner_indices[::-1],
            corners_px=self.corners_px[::-1],
        )


def gather_pieces(detections: Sequence[Detections]) -> list[Piece]:
    """Return the loose detections that can be pieces of a grid, photo by photo."""
    return flatten_and_gather(detections, {})[1]


def flatten_and_gather(
    detections: Sequence[Detections], lattices: Mapping[Key, Lattice]
) -> tuple[list[Floats], list[Piece]]:
    """Return each photo's homography to a view from above, and the pieces. Built cells help with the first."""
    corners = [[find_corners(each.outline_px) for each in found.pieces] for found in detections]
    loose = [_clear_corners(found.pieces, own) for found, own in zip(detections, corners, strict=True)]
    built: list[Points] = [np.empty((0, 4), complex) for _ in detections]
    for (photo, _), lattice in lattices.items():
        built[photo] = np.concatenate([built[photo], lattice.corners_px])
    if not any(len(each) for each in (*loose, *built)):
        return [], []
    flattenings = flatten_tables(loose, built, [found.size_px for found in detections])
    pieces = (
        _piece(
            (photo, number), each, corners[photo][number], flattenings[photo], spot_of(each.centre_px, found.size_px)
        )
        for photo, found in enumerate(detections)
        for number, each in enumerate(found.pieces)
    )
    return flattenings, [piece for piece in pieces if piece is not None]


def with_outline(piece: Piece, detection: Detection) -> Piece | None:
    """Return the same piece with another outline, if that outline has four good corners."""
    other = _piece(piece.key, detection, None, piece.flattening, piece.spot)
    return other if other and other.misfit < FOUR_SIDED_MISFIT else None


def _clear_corners(detections: Sequence[Detection], corners: Sequence[Corners | None]) -> Points:
    pairs = zip(detections, corners, strict=True)
    return np.array(
        [own.points for each, own in pairs if own and own.misfit < FOUR_SIDED_MISFIT and not each.flaw]
    ).reshape(-1, 4)


def _piece(key: Key, detection: Detection, corners: Corners | None, flattening: Floats, spot: complex) -> Piece | None:
    """`corners` are those of the outline as the photo shows it. They are found again if its tilt matters."""
    outline = project(flattening, detection.outline_px)
    if not _POSSIBLE_AREA[0] < area(outline) < _LARGEST_CLEAR_AREA:
        return None
    if corners is None or _stretch(flattening, detection.centre_px) > _NOTICEABLE_STRETCH:
        corners = find_corners(outline)
        corners = corners and corners.projected(np.linalg.inv(flattening))
    if corners is None:
        return None
    piece = Piece(
        photo=key[0],
        number=key[1],
        detection=detection,
        flattening=flattening,
        corner_indices=corners.indices,
        corners_px=corners.points,
        misfit=corners.misfit,
        spot=spot,
    )
    return piece if piece.is_clear or area(outline) < _POSSIBLE_AREA[1] else None


def _stretch(homography: Floats, point: complex) -> float:
    """Return how far a homography is from keeping angles at a point."""
    origin, right, below = project(homography, point + np.array([0, 1, 1j]))
    return float(abs((below - origin) / (right - origin) - 1j))
