"""Turn cells and quarter turns into a layout, in which each piece has a pose that makes it meet its neighbours."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.ndimage import binary_fill_holes
from scipy.optimize import least_squares
from scipy.sparse.linalg import splu

from piecework.assembly.boards import UNPLACED, Assembly
from piecework.assembly.evidence import Evidence
from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import fit_quadrilateral, fit_similarity, project, tilt_homography, turn_at_deg, unit
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.grid.corners import FOUR_SIDED_MISFIT
from piecework.jigsaw.grid.features import GridFeatures
from piecework.jigsaw.grid.matching import Matching
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.layout import FourSides, Gap, Layout, Place, lone_place

_CORNER_OFFSETS = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])  # Row and column, clockwise from the top left.
# These are judgements, with no tuning on record. They decide how a board is drawn, and not which pieces join.
_ROUNDS = 4  # Of fitting the crossings to the pieces.
_MOST_REACH = 1.6  # Of an outline from the middle of its cell, in sides.
_ANCHOR_NOISE = 0.1  # In sides: how far a corner of a built cell typically is from its crossing.
_LEFTOVER_TILT = np.array([0.02, 0.02, 0.003, 0.003])  # What flattening may have missed: two stretches, and two slopes.
_BUILT_TRUST = 0.25  # The corners of a built cell are known far less exactly than those of a loose piece.
_BORDER_PULL = 3.0  # How strongly a flat side is held level or upright, beside the pull of a piece's shape.
_GRID_PULL = 1e-4  # Only holds a board in place: any stronger, and it would squeeze oblong pieces square.


def as_layout(detected: DetectedPhotos, features: GridFeatures, matching: Matching, assembly: Assembly) -> Layout:
    """In the matching and the assembly, the cells of the built parts come after the loose pieces."""
    pieces, built = features.pieces, features.built
    sides = matching.sides
    own_corners = sides.curves[:, 0].reshape(-1, 4)
    kinds = np.where(sides.border_log_odds > 0, 0, sides.kinds).reshape(-1, 4)
    trusts = np.where(sides.is_built[::4], _BUILT_TRUST, 1)
    corners = np.zeros_like(own_corners)
    groups = assembly.layout.groups
    for group in np.unique(groups):
        members = groups == group
        corners[members] = _knit(
            own_corners[members], assembly.cells[members], assembly.turns[members], kinds[members] == 0, trusts[members]
        )
    gains = matching.parameters.calibration.piece_gains

    def place(index: int, piece: Piece) -> Place:
        is_placed = assembly.board_numbers[index] != UNPLACED
        row, col = assembly.cells[index].tolist()
        return Place(
            key=piece.key,
            detection=piece.detection,
            pose=_fit_piece(piece, corners[index]),
            turn_deg=turn_to_upright_deg(
                -piece.corners_px.conj() if piece.is_turned_over else piece.corners_px, assembly.turns[index]
            ),
            board=int(assembly.board_numbers[index]) if is_placed else None,
            confidence=float(assembly.confidences[index]),
            runners_up=tuple(rival for rival in assembly.runners_up[index] if rival < len(pieces)),
            gain=float(gains[index]),
            cell=(row, col) if is_placed else None,
            sides=FourSides(piece.corners_px, kinds[index], piece.misfit < FOUR_SIDED_MISFIT),
        )

    places = [place(index, piece) for index, piece in enumerate(pieces)]
    owners = np.arange(len(groups))
    joins = assembly.layout.joins()
    joins = joins[~sides.is_hidden[joins].all(axis=1)]
    for key, part in detected.parts.items():
        own = np.array([number for number, shown_by in enumerate(built.keys) if shown_by == key], int)
        cells = len(pieces) + own
        if len(own):
            owners[cells] = len(places)
            joined = np.intersect1d(cells, joins // 4)
            pose = _fit_part(built.corners_px[own].ravel(), corners[cells].ravel(), features.flattenings[key[0]])
            places.append(
                Place(
                    key=key,
                    detection=part,
                    pose=pose,
                    turn_deg=turn_at_deg(pose, part.centre_px),
                    board=int(assembly.board_numbers[cells[0]]),
                    confidence=float(np.median(assembly.confidences[joined])) if len(joined) else 1.0,
                    count=int((built.groups == built.groups[own[0]]).sum()),
                    anchors=(built.corners_px[own].mean(axis=1), corners[cells].mean(axis=1)),
                )
            )
        elif key not in features.duplicates:
            places.append(lone_place(key, part))
    taken = {place.key for place in places} | features.duplicates.keys() | features.laid
    places += [
        lone_place(key, detected.at(key)) for key in detected.keys if key not in taken and not detected.at(key).flaw
    ]
    return Layout(
        boards=assembly.boards,
        places=tuple(places),
        joins=owners[joins // 4],
        join_log_odds=matching.evidence.log_odds(joins),
        rival_log_odds=_rival_log_odds(matching.evidence, assembly),
        duplicates=features.duplicates,
        gaps=tuple(_gaps(assembly, matching.evidence, corners.mean(axis=1))),
    )


def _fit_piece(piece: Piece, on_board: Points) -> Floats:
    """Return the homography that takes its corners to their crossings, unless misread corners would tear it apart."""
    pose = fit_quadrilateral(piece.corners_px, on_board)
    if np.abs(project(pose, piece.detection.outline_px) - on_board.mean()).max() < _MOST_REACH:
        return pose
    return np.asarray(fit_similarity(project(piece.flattening, piece.corners_px), on_board) @ piece.flattening)


def _fit_part(points_px: Points, on_board: Points, flattening: Floats) -> Floats:
    """Return the homography from a photo to the board. It stays near the flattening where a small part says little."""
    rough = fit_similarity(project(flattening, points_px), on_board - on_board.mean()) @ flattening
    points = project(rough, points_px)

    def pose(tilt: Floats) -> Floats:
        return np.asarray(fit_similarity(project(tilt_homography(tilt), points), on_board) @ tilt_homography(tilt))

    def misfits(tilt: Floats) -> Floats:
        errors = (project(pose(tilt), points) - on_board) / _ANCHOR_NOISE
        return np.concatenate([errors.real, errors.imag, tilt / _LEFTOVER_TILT])

    return np.asarray(pose(least_squares(misfits, np.zeros(4), x_scale=_LEFTOVER_TILT).x) @ rough)


def _gaps(assembly: Assembly, evidence: Evidence, centres: Points) -> Iterator[Gap]:
    """Yield the empty cells that pieces and known borders enclose."""
    _, borders = assembly.layout.rims(evidence.border_log_odds)
    for number, board in enumerate(assembly.boards):
        members = np.flatnonzero(assembly.board_numbers == number)
        is_wall = np.zeros((board.rows + 2, board.cols + 2), bool)
        is_wall[tuple(assembly.cells[members].T + 1)] = True
        is_wall[0], is_wall[-1] = borders[number, 0] > 0, borders[number, 2] > 0
        is_wall[:, 0] |= borders[number, 3] > 0
        is_wall[:, -1] |= borders[number, 1] > 0
        nodes = assembly.cells[members] @ np.array([1j, 1])
        terms = np.column_stack([np.ones(len(nodes)), nodes.real, nodes.imag])
        for row, col in np.argwhere((binary_fill_holes(is_wall) & ~is_wall)[1:-1, 1:-1]).tolist():
            # A board is not quite a grid of squares, so the nearest pieces say most about where a cell is.
            weights = 1 / np.abs(nodes - complex(col, row)) ** 2
            fit = np.linalg.lstsq(terms * weights[:, None], centres[members] * weights)[0]
            yield Gap(number, complex(fit @ np.array([1, col, row])), (row, col))


def turn_to_upright_deg(corners_px: Points, quarter_turns: int) -> float:
    """Return the clockwise turn after which the side from corner k faces direction k + quarter_turns."""
    top_left, top_right, bottom_right, bottom_left = np.roll(corners_px, quarter_turns)
    rightwards = top_right - top_left + bottom_right - bottom_left
    downwards = bottom_left - top_left + bottom_right - top_right
    return -float(np.angle(rightwards + downwards / 1j, deg=True)) % 360


def _rival_log_odds(evidence: Evidence, assembly: Assembly) -> Floats:
    """Return the log-odds of each side's best mate, apart from the one that it was given."""
    others = assembly.layout.mates()[evidence.pairs[:, 0]] != evidence.pairs[:, 1]
    best = np.full(4 * evidence.piece_count, -np.inf)
    np.maximum.at(best, evidence.pairs[others], evidence.pair_log_odds[others, None])
    return np.asarray(best[np.isfinite(best)])


def _knit(own_corners: Points, cells: Ints, turns: Ints, is_flat: Bools, trusts: Floats) -> Points:
    """Move the corners onto shared crossings, by least squares: pieces keep their shape, and borders run straight."""
    own_corners = own_corners - own_corners.mean(axis=1, keepdims=True)
    directions = (np.arange(4) + turns[:, None]) % 4
    crossings, crossing_of = np.unique(
        (cells[:, None] + _CORNER_OFFSETS[directions]) @ np.array([1j, 1]), return_inverse=True
    )
    crossing_of = crossing_of.reshape(-1, 4)
    if len(cells) == 1:
        return np.asarray(own_corners * unit((crossings[crossing_of] * own_corners.conj()).sum()))
    at_corners = sparse.eye_array(len(crossings), format="csr")[crossing_of.ravel()]
    centred = sparse.kron(sparse.diags_array(trusts), np.eye(4) - 1 / 4) @ at_corners
    along_sides = at_corners - sparse.eye_array(len(crossings), format="csr")[np.roll(crossing_of, -1, axis=1).ravel()]
    stiffness = centred.T @ centred + _GRID_PULL * sparse.eye_array(len(crossings))
    # Both ends of a flat side on the left or right have one x, and of one at the top or bottom one y.
    borders = (along_sides[np.flatnonzero(is_flat & (directions % 2 == parity))] for parity in (1, 0))
    for_x, for_y = (splu(sparse.csc_array(stiffness + _BORDER_PULL * each.T @ each)) for each in borders)

    places = crossings
    for _ in range(_ROUNDS):
        rotations = unit((places[crossing_of] * own_corners.conj()).sum(axis=1, keepdims=True))
        pulls = centred.T @ (own_corners * rotations * trusts[:, None]).ravel() + _GRID_PULL * crossings
        places = for_x.solve(pulls.real.copy()) + 1j * for_y.solve(pulls.imag.copy())
    return np.asarray(places[crossing_of])
