"""Plane geometry on complex points."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from piecework.core.arrays import Floats, Points

UNIT_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
"""The corners of a square of side one round the origin, clockwise from the top left."""

MIRROR = np.diag([-1.0, 1, 1])
"""The homography that flips the plane from left to right."""


def as_xy(points: Points) -> Floats:
    """Return complex points as (x, y) pairs on a new last axis."""
    return np.stack([points.real, points.imag], axis=-1)


def nearest_pixels(points_px: Points) -> NDArray[np.int32]:
    """Return points as whole (x, y) pairs, which is how OpenCV takes a polygon."""
    return np.round(as_xy(points_px)).astype(np.int32)


def from_xy(pairs: NDArray[np.number]) -> Points:
    """Return (x, y) pairs on the last axis as complex points."""
    return cast(Points, pairs[..., 0] + 1j * pairs[..., 1])


def cross(first: Points, second: Points) -> Floats:
    """Return the cross product: positive where `second` points clockwise of `first`."""
    return (np.conj(first) * second).imag


def dot(first: Points, second: Points) -> Floats:
    return (np.conj(first) * second).real


def unit(vectors: Points) -> Points:
    """Scale vectors to length one; a zero vector stays zero."""
    return np.asarray(vectors / np.maximum(np.abs(vectors), 1e-12))


def rolled(points: Points, steps: int) -> Points:
    """Do as `np.roll` does on the last axis, in a fifth of its time for a short outline."""
    return np.concatenate([points[..., -steps:], points[..., :-steps]], axis=-1)


def bounds(points: Points) -> tuple[complex, complex]:
    """Return the top left corner of the box round some points, and its width and height."""
    x, y = points.real, points.imag
    corner = complex(x.min(), y.min())
    return corner, complex(x.max(), y.max()) - corner


def area(outline: Points) -> Floats:
    """Return the area inside closed outlines on the last axis: positive if they run clockwise."""
    return np.asarray(cross(outline, rolled(outline, -1)).sum(axis=-1) / 2)


def centroid(outline: Points) -> complex:
    """Return the centre of mass of the region inside a closed outline."""
    following = rolled(outline, -1)
    wedges = cross(outline, following)
    return complex(((outline + following) * wedges).sum() / (3 * wedges.sum()))


def arc_lengths(path: Points) -> Floats:
    """Return how far along an open path each of its points is."""
    return np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])


def length(path: Points) -> float:
    return float(np.abs(np.diff(path)).sum())


def end_to_end(paths: Sequence[Points]) -> Points:
    """Join paths of which each starts where the last one ends."""
    return np.concatenate([paths[0][:1], *(path[1:] for path in paths)])


def subdivide(path: Points, step: float) -> Points:
    """Return the same path, with points added wherever two are more than `step` apart."""
    parts = np.ceil(np.abs(np.diff(path)) / step).astype(int)
    if (parts == 1).all():
        return path
    places = np.concatenate([[0], np.cumsum(parts)])
    return np.asarray(np.interp(np.arange(places[-1] + 1), places, path))


def resample(path: Points, count: int) -> Points:
    """Return `count` points evenly spaced along an open path, both ends included."""
    travelled = arc_lengths(path)
    return np.asarray(np.interp(np.linspace(0, travelled[-1], count), travelled, path))


def resample_loop(outline: Points, count: int) -> Points:
    """Return `count` points evenly spaced round a closed outline."""
    return resample(np.append(outline, outline[0]), count + 1)[:-1]


def project(homography: Floats, points: Points) -> Points:
    """Send points through a 3x3 homography."""
    (xx, xy, x_shift), (yx, yy, y_shift), (x_slope, y_slope, depth) = homography.tolist()
    x, y = points.real, points.imag
    moved = complex(xx, yx) * x + complex(xy, yy) * y + complex(x_shift, y_shift)
    return np.asarray(moved * (1 / (x_slope * x + y_slope * y + depth)))


def magnification(homography: Floats, points: Points) -> Floats:
    """Return by how much a homography enlarges small lengths round each point, on average."""
    depths = homography[2, 0] * points.real + homography[2, 1] * points.imag + homography[2, 2]
    return np.asarray(np.sqrt(np.abs(np.linalg.det(homography) / depths**3)))


def is_mirroring(homography: Floats) -> bool:
    return bool(np.linalg.det(homography) < 0)


def turn_at_deg(homography: Floats, point: complex) -> float:
    """Return the clockwise turn that a homography gives to small shapes at a point.

    If it mirrors them, this is the turn after they have been flipped from left to right.
    """
    origin, right, below = project(homography, point + np.array([0, 1, 1j]))
    across, down = right - origin, below - origin
    return float(np.angle(across * np.sign(cross(across, down)) + down / 1j, deg=True)) % 360


def similarity(factor: complex = 1, shift: complex = 0) -> Floats:
    """Return the homography of `point * factor + shift`."""
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1.0]])


def fit_similarity(here: Points, there: Points) -> Floats:
    """Return the homography that turns, scales and shifts one set of points most nearly onto another."""
    factor, shift = np.linalg.lstsq(np.column_stack([here, np.ones_like(here)]), there)[0]
    return similarity(factor, shift)


def fit_quadrilateral(here: Points, there: Points) -> Floats:
    """Return the homography that takes four points exactly onto four others."""
    homogeneous = [np.array([points.real, points.imag, np.ones(4)]) for points in (here, there)]
    # Each basis takes the axes to the first three points, and their sum to the fourth.
    source, target = (each[:, :3] * (_pseudo_inverse(each[:, :3]) @ each[:, 3]) for each in homogeneous)
    return np.asarray(target @ _pseudo_inverse(source))


def _pseudo_inverse(matrix: Floats) -> Floats:
    """On so small a matrix, OpenCV's is many times as quick as NumPy's."""
    import cv2  # Slow to import, and cuts need none of it.

    return np.asarray(cv2.invert(matrix, flags=cv2.DECOMP_SVD)[1], float)


def outward_normals(outline: Points) -> Points:
    """Return the unit normals of clockwise outlines on the last axis."""
    return -1j * unit(rolled(outline, -1) - rolled(outline, 1))


def tilt_homography(tilt: Floats) -> Floats:
    """Return the homography of two stretches and two perspective terms, which is the identity when all are zero."""
    upright_stretch, diagonal_stretch, recede_x, recede_y = tilt
    return np.array(
        [
            [1 + upright_stretch, diagonal_stretch, 0],
            [diagonal_stretch, 1 - upright_stretch, 0],
            [recede_x, recede_y, 1],
        ]
    )
