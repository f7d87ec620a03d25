"""What the pieces lie on."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from piecework.core.arrays import Floats
from piecework.core.plane import as_xy
from piecework.simulate.raster import Colour, blend, clouds, pixel_points

Material = Literal["paper", "cloth", "wood"]

_THREAD_MM = 0.8
_GROWTH_RING_MM = 5.0
_SPECK_MM = 0.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Ground:
    material: Material = "paper"
    colour: Colour = (0.2, 0.5, 0.35)
    roughness: float = 1.0  # Multiplies the contrast of the material's texture.
    specks_per_cm2: float = 0.03  # Dust and loose fibres.


def paint_ground(ground: Ground, shape: tuple[int, int], px_per_mm: float, rng: np.random.Generator) -> Floats:
    """Return the bare ground as a float picture."""
    texture = {"paper": _paper, "cloth": _cloth, "wood": _wood}[ground.material](shape, px_per_mm, rng)
    picture: Floats = np.array(ground.colour, np.float32) * (1 + ground.roughness * texture)[..., None]
    area_cm2 = shape[0] * shape[1] / (10 * px_per_mm) ** 2
    specks = _specks(shape, px_per_mm, rng.poisson(ground.specks_per_cm2 * area_cm2), rng)
    blend(picture, (0.6, 0.57, 0.52), specks)
    return picture


def _paper(shape: tuple[int, int], px_per_mm: float, rng: np.random.Generator) -> Floats:
    millimetre = px_per_mm * (1 + 1j)
    return 0.012 * clouds(shape, 0.4 * millimetre, rng) + 0.006 * clouds(shape, 8 * millimetre, rng)


def _cloth(shape: tuple[int, int], px_per_mm: float, rng: np.random.Generator) -> Floats:
    millimetre = px_per_mm * (1 + 1j)
    heading = np.exp(2j * np.pi * rng.random())
    phase = pixel_points(shape) * heading * 2 * np.pi / (_THREAD_MM * px_per_mm * rng.uniform(1, 2.5))
    slack = clouds(shape, 6 * millimetre, rng)
    weave = np.sin(phase.real + slack) + rng.random() * np.sin(phase.imag - slack)
    fluff = clouds(shape, 0.5 * millimetre, rng)
    folds = clouds(shape, px_per_mm * (60 + 15j), rng)
    return np.asarray(0.04 * weave + 0.04 * fluff + 0.03 * folds, np.float32)


def _wood(shape: tuple[int, int], px_per_mm: float, rng: np.random.Generator) -> Floats:
    # The grain is drawn level on a square that covers the photo at any turn.
    span = int(np.hypot(*shape)) + 2
    square = (span, span)
    rings = np.arange(span)[:, None] / (_GROWTH_RING_MM * px_per_mm * rng.uniform(0.5, 2))
    rings = rings + 0.8 * clouds(square, px_per_mm * (120 + 20j), rng)
    late_wood = (rings % 1) ** 3
    pores = clouds(square, px_per_mm * (6 + 0.3j), rng)
    streaks = clouds(square, px_per_mm * (80 + 3j), rng)
    grain = (0.04 - 0.16 * late_wood + 0.035 * pores + 0.04 * streaks).astype(np.float32)
    turn: Floats = cv2.getRotationMatrix2D((span / 2, span / 2), rng.uniform(0, 180), 1)
    turn[:, 2] -= (span - shape[1]) / 2, (span - shape[0]) / 2
    return cv2.warpAffine(grain, turn, shape[::-1])


def _specks(shape: tuple[int, int], px_per_mm: float, count: int, rng: np.random.Generator) -> Floats:
    """Return the opacity of dust and fibres: short random walks."""
    opacity = np.zeros(shape, np.uint8)
    for _ in range(count):
        headings = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.5, rng.choice([2, 2, 4, 16])))
        start = complex(rng.uniform(0, shape[1]), rng.uniform(0, shape[0]))
        path = start + np.cumsum(np.exp(1j * headings)) * _SPECK_MM * px_per_mm
        width_px = max(1, round(rng.random() * _SPECK_MM * px_per_mm))
        strength = int(rng.integers(40, 255))
        cv2.polylines(opacity, [as_xy(path).astype(np.int32)], False, strength, width_px, cv2.LINE_AA)
    return opacity.astype(np.float32) / 255
