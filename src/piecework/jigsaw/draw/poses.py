"""Work out where each piece lies in the assembled picture, so that neighbours meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from piecework.assembly.boards import Assembly
from piecework.core.arrays import Ints, Points
from piecework.core.plane import unit
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.sides import Sides

_PICTURE_PIXELS = 12e6
_SIDE_RANGE_PX = (100, 240)
_MARGIN = 0.5  # Round each board, in sides.
_CORNER_OFFSETS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])  # Row and column, clockwise from the top left.
_ROUNDS = 4
_GRID_PULL = 1e-4  # Only holds a board in place: any stronger, and it would squeeze oblong pieces square.


@dataclass(frozen=True, slots=True)
class Poses:
    corners_px: Points  # (pieces, 4), in each piece's own order of corners.
    size_px: tuple[int, int]
    side_px: float


def pose_pieces(
    pieces: Sequence[Piece], sides: Sides, assembly: Assembly, on_box: tuple[Points, complex] | None = None
) -> Poses:
    """Lay the boards out in lines, from the largest, and then the loose pieces.

    `on_box` is the corners of the pieces on the box picture, or NaN, and its size. The others go below it.
    """
    corners, box_size = on_box or (np.full((len(pieces), 4), complex(np.nan, np.nan)), 0j)
    corners = corners.copy()
    own_corners = sides.curves[:, 0].reshape(-1, 4)
    groups = assembly.layout.groups
    line_width = 1.5 * np.sqrt(len(pieces) + 3 * groups.max())
    cursor = 1j * box_size.imag
    width = box_size.real
    height = box_size.imag
    for group in np.unique(groups[np.isnan(corners[:, 0])]):
        members = groups == group
        board = _knit(own_corners[members], assembly.cells[members], assembly.turns[members])
        board += complex(_MARGIN - board.real.min(), _MARGIN - board.imag.min())
        if cursor.real and cursor.real + board.real.max() > max(line_width, width):
            cursor = 1j * height
        corners[members] = board + cursor
        cursor += board.real.max() + _MARGIN
        width = max(width, cursor.real)
        height = max(height, cursor.imag + board.imag.max() + _MARGIN)

    sharpest_px = np.clip(np.median([piece.sighting.side_px for piece in pieces]), *_SIDE_RANGE_PX)
    side_px = float(min(sharpest_px, np.sqrt(_PICTURE_PIXELS / (width * height))))
    return Poses(corners * side_px, (round(width * side_px), round(height * side_px)), side_px)


def _knit(own_corners: Points, cells: Ints, turns: Ints) -> Points:
    """Return the corners moved onto shared crossings, placed by least squares so that each piece keeps its shape."""
    offsets = _CORNER_OFFSETS[(np.arange(4) + turns[:, None]) % 4]
    crossings, crossing_of = np.unique((cells[:, None] + offsets) @ np.array([1j, 1]), return_inverse=True)
    crossing_of = crossing_of.reshape(-1, 4)
    at_corners = sparse.eye_array(len(crossings), format="csr")[crossing_of.ravel()]
    centred = sparse.kron(sparse.eye_array(len(cells)), np.eye(4) - 1 / 4) @ at_corners
    solver = splu(sparse.csc_array(centred.T @ centred + _GRID_PULL * sparse.eye_array(len(crossings)), dtype=complex))

    places = crossings
    for _ in range(_ROUNDS):
        rotations = unit((places[crossing_of] * own_corners.conj()).sum(axis=1, keepdims=True))
        places = solver.solve(centred.T @ (own_corners * rotations).ravel() + _GRID_PULL * crossings)
    return np.asarray(places[crossing_of])
