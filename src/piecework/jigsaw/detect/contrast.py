"""What the segmenter is shown of a photo: its colour, its contrast with the background, and its faint edges.

The constants here are part of the network's design: changing one means training again.
"""

import cv2
import numpy as np

from piecework.core.arrays import Floats, Pixels

_BLACK_LEVEL = 12  # Keeps the noise in near-black from swamping the logarithm.
LOG_COLOUR = np.log((np.arange(256, dtype=np.float32) + _BLACK_LEVEL) / 100)
"""For each 8-bit level. In log colour a shadow is a constant step, and dark print on a dark table stands out."""

_CELL_PX = 6  # The background is estimated on cells of this size.
# The background is averaged over three reaches: each one's width in cells, its coarsening, and its weight.
# The furthest carries the table's colour to the holes in the middle of a built puzzle.
_REACHES = ((5.0, 1, 1.0), (16.0, 3, 0.02), (60.0, 12, 1e-3))
_ANYWHERE_WEIGHT = 1e-5  # Of the mean over the whole picture, for cells that even that does not reach.
_COVERED_WEIGHT = 1e-9  # Of a cell under cardboard, so that the weights never add up to zero.
_BACKGROUND_TOLERANCE = 0.1  # In log colour. A cell that differs by this from its surroundings counts half.
_DETAIL_WINDOW_PX = (9, 9)  # Fine detail is the brightness less its mean over this window.
_BAND_ROWS = 48  # So that all the planes of a band stay in the processor's cache.
# The steps in log colour at which each plane is half saturated.
_CLEAR_CONTRAST = 0.25
_FAINT_CONTRAST = 0.08


def estimate_background(picture: Pixels, faces: Floats | None) -> Floats:
    """Return the log colour that the bare table would have at every pixel.

    `faces` is a rough mask of the pieces, of any size. Without one, the local majority is taken for the table.
    """
    background = fill_background(*as_cells(picture, faces))
    return np.asarray(cv2.resize(background, picture.shape[1::-1], interpolation=cv2.INTER_LINEAR), np.float32)


def as_cells(picture: Pixels, faces: Floats | None) -> tuple[Floats, Floats]:
    """Return the picture's log colour on a coarse grid, and how surely each cell of it is bare table."""
    height, width = picture.shape[:2]
    size = (-(-width // _CELL_PX), -(-height // _CELL_PX))
    cells = LOG_COLOUR[np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)]
    if faces is None:
        return cells, np.ones(cells.shape[:2], np.float32)
    covered = cv2.blur(cv2.resize(faces, size, interpolation=cv2.INTER_AREA), (3, 3))
    return cells, np.asarray((1 - covered) ** 4 + _COVERED_WEIGHT, np.float32)


def fill_background(cells: Floats, bare: Floats) -> Floats:
    """Return a smooth colour for every cell, from the bare ones near it that agree with their surroundings."""
    background = _local_mean(cells, bare)
    for _ in range(2):
        strangeness = ((cells - background) ** 2).sum(axis=2) / _BACKGROUND_TOLERANCE**2
        background = _local_mean(cells, bare / (1 + strangeness))
    return background


def contrast_with_background(picture: Pixels, faces: Floats) -> Floats:
    return np.asarray(LOG_COLOUR[picture] - estimate_background(picture, faces))


def network_input(picture: Pixels, background: Floats) -> Floats:
    """Return eight planes: three of colour, three of contrast with the background, its size, and fine detail."""
    planes = np.empty((8, *picture.shape[:2]), np.float32)
    for top in range(0, len(picture), _BAND_ROWS):
        band = slice(top, top + _BAND_ROWS)
        _fill_band(planes[:, band], picture[band], background[band])
    detail = planes[7]
    detail -= cv2.blur(detail, _DETAIL_WINDOW_PX)
    detail /= np.abs(detail) + _FAINT_CONTRAST
    return planes


def _fill_band(planes: Floats, picture: Pixels, background: Floats) -> None:
    """Fill all the planes in place, the last with the brightness that its detail is taken from."""
    colour, contrast, distance = planes[:3], planes[3:6], planes[6]
    for channel, (levels, bare) in enumerate(zip(cv2.split(picture), cv2.split(background), strict=True)):
        cv2.LUT(levels, LOG_COLOUR, dst=colour[channel])
        np.subtract(colour[channel], bare, out=contrast[channel])
    magnitude = np.abs(contrast)
    magnitude.max(axis=0, out=distance)
    magnitude += _CLEAR_CONTRAST
    contrast /= magnitude
    np.divide(distance - _FAINT_CONTRAST, distance + _FAINT_CONTRAST, out=distance)
    colour.mean(axis=0, out=planes[7])


def _local_mean(cells: Floats, weights: Floats) -> Floats:
    """Average over the neighbourhood, or further afield where nothing near has any weight."""
    weighted = np.dstack([cells * weights[..., None], weights]).astype(np.float32)
    size = weights.shape[::-1]
    sums = np.zeros_like(weighted) + _ANYWHERE_WEIGHT * np.array(cv2.mean(weighted), np.float32)
    for reach_cells, coarsening, weight in _REACHES:
        # A wide blur loses nothing on a coarser grid, and is many times quicker there.
        coarse = cv2.resize(weighted, [-(-length // coarsening) for length in size], interpolation=cv2.INTER_AREA)
        sums += weight * cv2.resize(cv2.GaussianBlur(coarse, (0, 0), reach_cells / coarsening), size)
    return np.asarray(sums[..., :3] / sums[..., 3:])
