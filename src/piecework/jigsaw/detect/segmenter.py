"""The small network that tells cardboard from table, shadow and clutter, and how large the tabs are.

It has learnt from simulated photos alone: see `training/`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Pixels
from piecework.core.networks import run_network
from piecework.core.rasters import resize
from piecework.jigsaw.detect.contrast import estimate_background, network_input

BEST_SIDE_PX = 68
"""The scale at which the network sees best: that of tabs on a piece with this side. It has seen 15 to 170."""

CLASSIC_PERIMETER = 6.5
"""The length of a classic piece's outline, in roots of its area."""

CERTAIN_LOG_ODDS = 8.0
"""What stands for certainty in a plane, where the network was not asked or is overruled."""

_STRIDE_PX = 32  # The network halves a picture five times.
_TILE_PX = 1280  # Bounds the memory taken.
_TILE_OVERLAP_PX = 96  # What the network is shown beyond the part of its answer that is kept.
_FINE_PLANES, _CELL_PLANES = 2, 5  # How many of the Planes have the picture's size, and half of it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Planes:
    """What the network says of a picture, in log-odds. All but the first two planes have half its size."""

    face: Floats  # That a pixel is on the upper face of cardboard.
    core: Floats  # That it is well inside one loose piece or one built part. Things that touch have separate cores.
    seam: Floats  # That it is on the line between two joined pieces.
    crossing: Floats  # That it is at a corner of joined pieces of a grid.
    built: Floats  # That its piece is joined to others.
    cover: Floats  # That it shows a hand, a mug or the like, lying over the table.
    log_scale: Floats  # No log-odds: the log of the scale there, over BEST_SIDE_PX.


def segment(
    picture: Pixels, rough_faces: Floats | None = None, wanted: Bools | None = None, *, in_8_bits: bool = False
) -> Planes:
    """Run the network over a picture of any size.

    A rough mask from a coarse pass shows it what the bare table is like. With `wanted`, only the regions round its
    true pixels are looked at. Both masks may have any size. In 8 bits the network takes two thirds of the time, and
    its log-odds move by about 0.4: nothing at a clear edge, but enough to change a doubtful one.
    """
    weights = "segmenter_8_bit.onnx" if in_8_bits else "segmenter.onnx"
    height, width = picture.shape[:2]
    padding = (0, -height % _STRIDE_PX, 0, -width % _STRIDE_PX)
    background = estimate_background(picture, rough_faces)
    padded = np.asarray(cv2.copyMakeBorder(picture, *padding, cv2.BORDER_REPLICATE), np.uint8)
    background = np.asarray(cv2.copyMakeBorder(background, *padding, cv2.BORDER_REPLICATE), np.float32)
    blocks = np.ones((len(padded) // _STRIDE_PX, padded.shape[1] // _STRIDE_PX), bool)
    if wanted is not None:
        blocks = resize(wanted.astype(np.float32), blocks.shape[::-1]) > 0

    # The network works at half size, and answers for the four pixels of each cell in separate planes.
    shape = (4 * _FINE_PLANES + _CELL_PLANES, len(padded) // 2, padded.shape[1] // 2)
    cells = np.full(shape, -CERTAIN_LOG_ODDS, np.float32)
    for seen, kept in _tiles(blocks):
        answers = run_network(__package__, weights, network_input(padded[seen], background[seen])[None])[0]
        inner = [
            slice((own.start - outer.start) // 2, (own.stop - outer.start) // 2)
            for own, outer in zip(kept, seen, strict=True)
        ]
        rows, cols = (slice(span.start // 2, span.stop // 2) for span in kept)
        cells[:, rows, cols] = answers[:, inner[0], inner[1]]
    fine = cells[: 4 * _FINE_PLANES].reshape(_FINE_PLANES, 2, 2, *cells.shape[1:]).transpose(0, 3, 1, 4, 2)
    face, core = fine.reshape(_FINE_PLANES, *padded.shape[:2])[:, :height, :width]
    seam, crossing, built, cover, log_scale = cells[4 * _FINE_PLANES :, : -(-height // 2), : -(-width // 2)].copy()
    return Planes(face=face, core=core, seam=seam, crossing=crossing, built=built, cover=cover, log_scale=log_scale)


def _tiles(wanted_blocks: Bools) -> Iterator[tuple[tuple[slice, ...], tuple[slice, ...]]]:
    """Yield the pixels that the network is shown at one time, and those of them for which its answer is kept."""
    overlap = _TILE_OVERLAP_PX // _STRIDE_PX
    wanted_blocks = cv2.dilate(wanted_blocks.astype(np.uint8), np.ones((3, 3), np.uint8), iterations=overlap - 1) > 0
    cuts = [
        np.linspace(0, count, -(-count * _STRIDE_PX // _TILE_PX) + 1).astype(int).tolist()
        for count in wanted_blocks.shape
    ]
    for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
        x, y, width, height = cv2.boundingRect(wanted_blocks[top:bottom, left:right].astype(np.uint8))
        if width:
            spans = ((top + y, top + y + height), (left + x, left + x + width))
            seen = tuple(
                slice(max(start - overlap, 0) * _STRIDE_PX, (stop + overlap) * _STRIDE_PX) for start, stop in spans
            )
            yield seen, tuple(slice(start * _STRIDE_PX, stop * _STRIDE_PX) for start, stop in spans)
