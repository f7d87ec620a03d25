"""Tell which known piece each piece in a new photo is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.assembly.evidence import best_rivals
from piecework.core.arrays import Floats, Ints
from piecework.jigsaw.calibration import Calibration, calibrate
from piecework.jigsaw.fit import Fitter, Measure
from piecework.jigsaw.lookalikes import rough_differences
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.sides import Sides, split_sides

_TRIED = 12
_ROUNDS = 3
# A careful difference is the weighted mean of the logs of these measures, each over its typical value.
# measure: (typical between two sights of one piece, weight)
_CLUES = {
    Measure.MEAN_GAP: (0.003, 1.0),
    Measure.CORNER_GAP: (0.012, 0.7),
    Measure.SCALE: (0.012, 0.4),
    Measure.LIGHTNESS_STEP: (4.0, 0.25),
    Measure.CHROMA_STEP: (3.0, 0.35),
    Measure.LIGHTNESS_SCATTER: (1.5, 0.5),
    Measure.CHROMA_SCATTER: (1.5, 0.5),
}
_TYPICAL, _WEIGHTS = np.array(list(_CLUES.values())).T
_SCATTER_PER_VARIETY = 0.25
_TYPICAL_TWIST_RAD, _TWIST_WEIGHT = 0.008, 0.8
# The lead over the runner-up that names a piece: a small one if it fits very well, and a larger if not.
_DIFFERENCES, _LEADS_NEEDED = (0.0, 1.0, 3.0), (0.7, 1.6, 1.8)


@dataclass(frozen=True, slots=True)
class Match:
    known: int
    turn: int  # Side k of the known piece is side k + turn of the new one.


def recognise(new: Sequence[Piece], known: Sequence[Piece]) -> dict[int, Match]:
    """Return the new pieces that are clearly one known piece. A stranger, or a twin, is left out."""
    if not new or not known:
        return {}
    known_sides = split_sides(known)
    as_seen = known_sides.joined(split_sides(new).backwards())
    calibration = Calibration.none(len(as_seen))
    for remaining in reversed(range(_ROUNDS)):
        sides = calibration.applied_to(as_seen)
        candidates, side_pairs = _candidates(sides, len(known))
        differences = _differences(sides, side_pairs)
        # A rival is the same new piece as another known one, or the reverse.
        claims = (candidates[:, :2] + (0, len(new))).ravel()
        leads = -differences - best_rivals(claims, np.repeat(np.arange(len(candidates)), 2), -differences)
        clear = leads > np.interp(differences, _DIFFERENCES, _LEADS_NEEDED, right=np.inf)
        if remaining and clear.any():
            # The clear matches show how the new photo's angle and light differ from the old ones'.
            calibration += calibrate(sides, side_pairs[clear].reshape(-1, 2))
    global DEBUG
    DEBUG = candidates, differences, leads
    sure = candidates[clear].tolist()
    return {piece: Match(known_piece, turn) for piece, known_piece, turn in sure}


def _candidates(sides: Sides, known_count: int) -> tuple[Ints, Ints]:
    """Return rows of a new piece, a known one and a turn; and for each row, the four pairs of their sides."""
    everyone = np.arange(len(sides))
    rough = rough_differences(sides.of(everyone[4 * known_count :]).backwards(), sides.of(everyone[: 4 * known_count]))
    rough = rough.reshape(len(rough), -1)
    best = np.argpartition(rough, min(_TRIED, rough.shape[1]) - 1, axis=1)[:, :_TRIED]
    pieces, (turns, known) = np.repeat(np.arange(len(best)), best.shape[1]), np.divmod(best.ravel(), known_count)
    known_sides = 4 * known[:, None] + np.arange(4)
    new_sides = 4 * (known_count + pieces[:, None]) + (np.arange(4) + turns[:, None]) % 4
    return np.column_stack([pieces, known, turns]), np.stack([known_sides, new_sides], axis=-1)


def _differences(sides: Sides, side_pairs: Ints) -> Floats:
    fits = Fitter(sides).fit(side_pairs.reshape(-1, 2))
    typical = np.tile(_TYPICAL, (len(fits.turns), 1))
    typical[:, -2:] += _SCATTER_PER_VARIETY * sides.variety[side_pairs[..., 0].ravel()]
    # The four sides of one piece must all fit at one turn.
    turns = fits.turns.reshape(-1, 4)
    twists_rad = np.angle(turns / turns.mean(axis=1, keepdims=True)).ravel()
    ratios = np.column_stack([fits.measures[:, list(_CLUES)] / typical, twists_rad / _TYPICAL_TWIST_RAD])
    # Agreement far closer than usual, as of two blank backs, proves no more.
    logs = np.log(np.hypot(ratios, 0.5)).reshape(len(side_pairs), 4, -1).mean(axis=1)
    return np.asarray(logs @ np.append(_WEIGHTS, _TWIST_WEIGHT))
