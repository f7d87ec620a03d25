"""Two sides are likely mates if their pieces' places on the box put them against each other."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from piecework.assembly.evidence import Evidence
from piecework.core.arrays import Floats, Ints
from piecework.core.plane import as_xy, project
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.layout import BoxCandidates

# Tuned on the real jigsaws that have a box picture, and on simulated lids.
_MEETING_SPREAD = 0.2  # In sides: how far apart the box typically puts two sides that meet.
_MISLEADING_CHANCE = 0.1  # Lettering on a lid, or a repeated motif, can put a piece in a wrong place.
_LEAST_CHANCE_TRIED = 0.1  # A less likely place proposes no joins.


def with_box(evidence: Evidence, pieces: Sequence[Piece], box: BoxCandidates) -> Evidence:
    """Return the evidence with more log-odds for sides that meet on the box, and fewer for those that do not."""
    side_count = 4 * len(pieces)
    place_count = box.chances.shape[1]
    corners = np.array(
        [[project(pose, piece.corners_px) for pose in poses] for piece, poses in zip(pieces, box.poses, strict=False)]
    )
    # By side and place.
    starts, ends = (each.transpose(0, 2, 1).reshape(side_count, -1) for each in (corners, np.roll(corners, -1, axis=2)))
    middles = (starts + ends) / 2
    directions = np.round(np.angle(ends - starts) / (np.pi / 2)).astype(int)
    chances = np.repeat(box.chances[: len(pieces)], 4, axis=0) * (1 - _MISLEADING_CHANCE)

    def log_odds(pairs: Ints) -> Floats:
        first, second = pairs.T
        gaps = np.abs(middles[first, :, None] - middles[second, None])
        facing = (directions[first, :, None] - directions[second, None]) % 4 == 2
        both = chances[first, :, None] * chances[second, None]
        meeting = (both * facing * np.exp(-((gaps / _MEETING_SPREAD) ** 2) / 2)).sum(axis=(1, 2))
        return np.asarray(np.log(1 - both.sum(axis=(1, 2)) + meeting * 2 * max(len(pieces), box.area)))

    likely = np.flatnonzero(chances > _LEAST_CHANCE_TRIED)
    close = KDTree(as_xy(middles.ravel()[likely])).query_pairs(2 * _MEETING_SPREAD, output_type="ndarray")
    suggested = likely[close] // place_count

    def bonus(pairs: Ints) -> Floats:
        """The cells of built parts come after the loose pieces, and have no places of their own on the box."""
        are_loose = (pairs < side_count).all(axis=1)
        bonuses = np.zeros(len(pairs))
        bonuses[are_loose] = log_odds(pairs[are_loose])
        return bonuses

    return evidence.with_bonus(bonus, suggested[suggested[:, 0] // 4 != suggested[:, 1] // 4])
