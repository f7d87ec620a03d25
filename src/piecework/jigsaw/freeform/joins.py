"""Which shapes of a board meet, and the small moves that close the gaps between them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from piecework.core.arrays import Bools, Floats, Ints
from piecework.core.plane import unit
from piecework.jigsaw.freeform.fit import Board, Fitter, Touches
from piecework.jigsaw.freeform.kernels import FURTHER_WALL_LOG_ODDS, LEAST_WALL, NO_POINT
from piecework.jigsaw.freeform.shapes import STEP

# Tuned on the simulated cuts of docs/figures.md. Lengths are in sides.
_LEAST_JOIN = 0.13  # Two shapes that touch along less are not joined.
_RELAX_REACH = 0.11  # A wider gap does not pull when a board is relaxed.
_RELAX_STRIDE = 3  # One point in so many pulls.
_STAY_PULL = 1e-3  # Holds each shape where it is, just enough that the fit has one answer.
_SCALE_PULL = 2.0  # Holds each loose piece at its own size.


@dataclass(frozen=True, slots=True)
class Joins:
    pairs: Ints  # (joins, 2), with the lower shape first.
    scores: Floats
    totals: Floats  # (shapes,): the score of each member against all the others.
    touches: Touches
    contacts: Ints  # (contacts, 2): the joins, and all other pairs that come near each other.
    contact_scores: Floats
    is_wall: Bools  # For each contact, whether it is long enough to fix a pose.


def find_joins(fitter: Fitter, board: Board) -> Joins:
    """Return which members of a board meet, and the score of each contact."""
    touches, count = fitter.touches(board), len(fitter.shapes)
    points = np.flatnonzero(touches.nearest != NO_POINT)
    ours, theirs = fitter.owners[points], fitter.owners[touches.nearest[points]]
    keys, join_of = np.unique(np.minimum(ours, theirs) * count + np.maximum(ours, theirs), return_inverse=True)
    # Each join is seen from both sides.
    lengths = np.bincount(join_of, np.abs(touches.gaps[points]) < fitter.contact_gap, len(keys)) * STEP / 2
    scores = np.bincount(join_of, touches.scores[points], len(keys)) / 2
    is_join = lengths > _LEAST_JOIN
    totals = np.bincount(fitter.owners, touches.scores, count).astype(float)
    wall_counts = np.bincount(np.concatenate(np.divmod(keys[lengths > LEAST_WALL], count)), minlength=count)
    totals += FURTHER_WALL_LOG_ODDS * np.maximum(wall_counts - 1, 0)
    contacts = np.column_stack(np.divmod(keys, count))
    return Joins(contacts[is_join], scores[is_join], totals, touches, contacts, scores, lengths > LEAST_WALL)


def relaxed(fitter: Fitter, board: Board) -> Board:
    """Move, turn and scale all the members at once, by least squares, so that the errors of growth are shared out."""
    touches, field = fitter.touches(board), fitter.field
    ours = np.flatnonzero((touches.nearest != NO_POINT) & (np.abs(touches.gaps) < _RELAX_REACH))[::_RELAX_STRIDE]
    points = np.column_stack([ours, touches.nearest[ours]])
    owners = fitter.owners[points]
    normals = unit(field.normals[points] * board.factors[owners])
    across = (normals[:, 1] - normals[:, 0])[:, None] * np.array([0.5, -0.5])
    levers = (field.points[points] * board.factors[owners]).conj() * across
    weights = 1 / np.hypot(1, touches.gaps[ours] / fitter.contact_gap)
    slopes = np.stack([across.real, across.imag, levers.imag, levers.real], axis=-1) * weights[:, None, None]
    rows, cols = np.repeat(np.arange(len(ours)), 8), (4 * owners[..., None] + np.arange(4)).ravel()
    system = sparse.csr_array((slopes.ravel(), (rows, cols)), (len(ours), 4 * len(fitter.shapes)))

    # Each piece keeps near the usual size, or a board with a wrong piece in it would shrink to make room.
    is_part = np.array([fitter.shapes[member].is_part for member in board.members])
    log_sizes = np.log(np.abs(board.factors))
    pulls, wishes = np.full((len(fitter.shapes), 4), _STAY_PULL), np.zeros((len(fitter.shapes), 4))
    pulls[:, 3], wishes[:, 3] = _SCALE_PULL, -log_sizes
    if is_part.any():
        # A built part was seen whole, so it is the measure of the pieces round it.
        wishes[:, 3] += 0 if is_part.all() else np.median(log_sizes[board.members[~is_part]])
        pulls[board.members[is_part], 3] = _STAY_PULL
        pulls[board.members[is_part.argmax()]], wishes[board.members[is_part]] = 1 / _STAY_PULL, 0
    curvature = sparse.csc_array(system.T @ system + sparse.diags_array(pulls.ravel()))
    moves = np.asarray(
        spsolve(curvature, (pulls * wishes).ravel() - system.T @ (touches.gaps[ours] * weights))
    ).reshape(-1, 4)
    return Board(
        board.members,
        board.factors * np.exp(moves[:, 3] + 1j * moves[:, 2]),
        board.shifts + moves[:, 0] + 1j * moves[:, 1],
    )
