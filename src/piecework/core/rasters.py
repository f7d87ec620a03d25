"""The OpenCV calls that every stage makes, with types that say a picture keeps its dtype."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from piecework.core.arrays import Bools, Floats, Points

_Level = TypeVar("_Level", np.uint8, np.floating)
_Value = TypeVar("_Value", bound=np.generic)


def resize(picture: NDArray[_Level], size_px: Sequence[int], interpolation: int = cv2.INTER_AREA) -> NDArray[_Level]:
    """`size_px` is the new width and height."""
    return np.asarray(cv2.resize(picture, size_px, interpolation=interpolation), picture.dtype)


def warp(
    picture: NDArray[_Level],
    homography: Floats,
    size_px: Sequence[int],
    interpolation: int = cv2.INTER_LINEAR,
    border: int = cv2.BORDER_CONSTANT,
) -> NDArray[_Level]:
    """Return the picture as a homography maps it, in a frame of this width and height."""
    return np.asarray(cv2.warpPerspective(picture, homography, size_px, None, interpolation, border), picture.dtype)


def blur(picture: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), max(sigma_px, 0.01)), picture.dtype)


def sample(picture: NDArray[_Level], points_px: Points) -> NDArray[_Level]:
    """Return a picture's values between its pixels, at a 2-D array of points."""
    x, y = points_px.real.astype(np.float32), points_px.imag.astype(np.float32)
    return np.asarray(cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), picture.dtype)


def edge_pixels(picture: NDArray[_Value]) -> NDArray[_Value]:
    """Return the pixels along the four edges of a picture, in one row. Each corner is there twice."""
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def distance_to(region: Bools) -> Floats:
    """Return how far each pixel is from the nearest one in the region."""
    return np.asarray(cv2.distanceTransform((~region).astype(np.uint8), cv2.DIST_L2, 3), np.float32)
