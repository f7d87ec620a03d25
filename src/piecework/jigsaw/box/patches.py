"""Small pictures of the pieces, and of the box, in the forms in which the two are compared."""

from dataclasses import dataclass

import cv2
import numpy as np

from piecework.core.arrays import Floats, Pixels
from piecework.core.pictures import to_lab
from piecework.core.plane import similarity
from piecework.core.rasters import blur, distance_to, resize, warp
from piecework.jigsaw.report.cutouts import Cutout

# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
PATCH_SIDES = 1.9  # The width of the square that is cut out round a piece, in sides.
RIM = 0.035
"""The bevel, which the box does not show, as a share of a side."""

_MASTER_SAMPLES_PER_SIDE = 40  # Of the copy from which each patch is drawn.
_SMOOTHING_SAMPLES = 0.7  # Just enough that lying between two samples costs a piece little.
_TEXTURE_REACH_SAMPLES = 2.5  # The sigma of the blur that parts fine detail from the rest.
_TEXTURE_FLOOR_LAB = 1.5  # Fainter detail is noise, and is not brought up to full strength.
_COVER_POWER = 6  # Where the face covers only a part of a sample, the box shows other print too.


@dataclass(frozen=True, slots=True)
class Patch:
    lab: Floats  # (size, size, 3)
    weights: Floats  # (size, size): they add up to one over the piece's face.
    samples_per_side: float

    @property
    def texture(self) -> Floats:
        return texture_of(self.lab[..., 0], self.weights / self.weights.max())

    @property
    def variance(self) -> float:
        mean = np.tensordot(self.weights, self.lab, 2)
        return float(np.tensordot(self.weights, (self.lab - mean) ** 2, 2).sum())


@dataclass(frozen=True, slots=True)
class Print:
    """The print on one piece, as it sits on its board."""

    layers: Floats  # Red, green and blue, each times the opacity; and the opacity.
    centre_px: complex  # The point of the sheet that is at its middle.

    @classmethod
    def of(cls, cutout: Cutout, centre_px: complex | None, side_px: float) -> "Print":
        """With no centre given, as for a built part, the print is taken where the cardboard is widest."""
        face = cv2.erode(cutout.face, np.ones((2 * round(RIM * side_px) + 1,) * 2, np.uint8))
        origin_px = complex(cutout.left, cutout.top)
        if centre_px is None:
            row, col = np.unravel_index(distance_to(face == 0).argmax(), face.shape)
            centre_px = origin_px + complex(col, row)
        span_px = round(PATCH_SIDES * side_px)
        to_patch = similarity(1, origin_px - centre_px + (span_px - 1) * (0.5 + 0.5j))
        layers = warp(np.dstack([cutout.pixels, face]).astype(np.uint8), to_patch, (span_px, span_px)).astype(
            np.float32
        )
        layers[..., 3] /= 255
        layers[..., :3] *= layers[..., 3:]
        return cls(resize(layers, 2 * (round(PATCH_SIDES * _MASTER_SAMPLES_PER_SIDE),)), centre_px)

    def patch(self, samples_per_side: float, factor: complex = 1) -> Patch:
        """Return it at some resolution, turned and scaled about its middle by a factor."""
        size, master_size = round(PATCH_SIDES * samples_per_side), len(self.layers)
        middle = (master_size - 1) * (0.5 + 0.5j)
        factor *= PATCH_SIDES * samples_per_side / size  # The size was rounded.
        layers = warp(self.layers, similarity(factor, middle * (1 - factor)), (master_size, master_size))
        layers = blur(resize(layers, (size, size)), _SMOOTHING_SAMPLES)
        cover = layers[..., 3] ** _COVER_POWER + 1e-9
        return Patch(to_lab(layers[..., :3] / (layers[..., 3:] + 1e-6)), cover / cover.sum(), samples_per_side)


def box_lab(pixels: Pixels) -> Floats:
    """Return a drawing of the box, smoothed as a patch is."""
    return blur(to_lab(pixels), _SMOOTHING_SAMPLES)


def texture_of(lightness: Floats, known: Floats) -> Floats:
    """Return the fine detail of a picture at one strength everywhere, which light and gloss hardly change."""
    support = blur(known, _TEXTURE_REACH_SAMPLES) + 1e-6
    detail = lightness - blur(lightness * known, _TEXTURE_REACH_SAMPLES) / support
    return np.asarray(
        detail / np.sqrt(blur(detail**2 * known, _TEXTURE_REACH_SAMPLES) / support + _TEXTURE_FLOOR_LAB**2)
    )
