"""Lay pieces out as a person would."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from piecework.core.plane import centroid, resample_loop, similarity
from piecework.simulate.render import LaidPiece

_GAP_MM = 2.0  # Between the circles that hold neighbouring pieces.
_TABLE_ASPECT = 4 / 3
_CONTACT_MM = 0.3
_CONTACT_POINTS = 300
_MOST_NUDGES = 30


def spread(pieces: Sequence[LaidPiece], touching_share: float, rng: np.random.Generator) -> list[LaidPiece]:
    """Lay the pieces in untidy lines round the table's origin, each at any turn, and some in pairs that touch."""
    centres = np.array([centroid(piece.outline_mm) for piece in pieces])
    radii_mm = np.array(
        [np.abs(piece.outline_mm - centre).max() for piece, centre in zip(pieces, centres, strict=True)]
    )
    pitch_mm = 2 * radii_mm.max() + _GAP_MM
    rows, cols = np.divmod(np.arange(len(pieces)), int(np.ceil(np.sqrt(len(pieces) * _TABLE_ASPECT))))
    spots = pitch_mm * (cols - cols.max() / 2 + 1j * (rows - rows.max() / 2))
    turns, nudges = np.exp(2j * np.pi * rng.random((2, len(pieces))))
    spots += nudges * (radii_mm.max() - radii_mm)
    poses = map(similarity, turns, spots - turns * centres)
    laid = [replace(piece, pose=pose) for piece, pose in zip(pieces, poses, strict=True)]

    for index in np.flatnonzero((cols % 2 == 1) & (rng.random(len(pieces)) < touching_share)):
        laid[index] = _slide_left(laid[index], laid[index - 1])
    return laid


def _slide_left(piece: LaidPiece, neighbour: LaidPiece) -> LaidPiece:
    moving, fixed = (resample_loop(each.on_table_mm, _CONTACT_POINTS) for each in (piece, neighbour))
    slid_mm = 0.0
    for _ in range(_MOST_NUDGES):
        gap_mm = np.abs(moving[:, None] - slid_mm - fixed).min()
        if gap_mm < _CONTACT_MM:
            break
        slid_mm += gap_mm
    return replace(piece, pose=similarity(shift=-slid_mm) @ piece.pose)
