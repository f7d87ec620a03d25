"""Two sides are likely mates if their pieces' places on the box put them against each other."""

import numpy as np
from scipy.spatial import KDTree

from piecework.assembly.evidence import Evidence
from piecework.core.arrays import Floats, Ints
from piecework.core.plane import as_xy
from piecework.jigsaw.box.reading import BoxReading

_MEETING_SPREAD = 0.2  # In sides.
_MISLEADING_CHANCE = 0.1  # Lettering on a lid, or a repeated motif, can put a piece in a wrong place.
_WORTH_TRYING = 0.1


def with_box(evidence: Evidence, reading: BoxReading) -> Evidence:
    side_count = 4 * evidence.piece_count
    place_count = reading.chances.shape[1]
    # By side and place.
    middles = ((reading.corners + np.roll(reading.corners, -1, axis=2)) / 2).transpose(0, 2, 1).reshape(side_count, -1)
    directions = (np.arange(4)[:, None] + reading.turns[:, None]).reshape(side_count, -1) % 4
    chances = np.repeat(reading.chances, 4, axis=0) * (1 - _MISLEADING_CHANCE)

    def log_odds(pairs: Ints) -> Floats:
        first, second = pairs.T
        gaps = np.abs(middles[first, :, None] - middles[second, None])
        facing = (directions[first, :, None] - directions[second, None]) % 4 == 2
        both = chances[first, :, None] * chances[second, None]
        meeting = (both * facing * np.exp(-((gaps / _MEETING_SPREAD) ** 2) / 2)).sum(axis=(1, 2))
        return np.asarray(np.log(1 - both.sum(axis=(1, 2)) + meeting * side_count / 2))

    likely = np.flatnonzero(chances > _WORTH_TRYING)
    close = KDTree(as_xy(middles.ravel()[likely])).query_pairs(2 * _MEETING_SPREAD, output_type="ndarray")
    suggested = likely[close] // place_count
    return evidence.with_bonus(log_odds, suggested[suggested[:, 0] // 4 != suggested[:, 1] // 4])
