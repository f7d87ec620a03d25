"""Tell which known piece each piece in a new photo is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.ranking import best_rivals, ranks
from piecework.core.arrays import Floats, Ints
from piecework.jigsaw.grid.calibration import Calibration, calibrate
from piecework.jigsaw.grid.fit import Fitter, Measure
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.grid.resemblances import rough_differences
from piecework.jigsaw.grid.sides import Sides, split_sides

# Tuned on the real jigsaws of docs/figures.md.
_TRIED = 12  # The best rough matches of each piece, which get a careful fit.
_GOOD_DIFFERENCE = 0.4  # A match that differs by less needs no other pieces to vouch for it.
_NO_RIVAL = 4.0  # The difference that a stranger typically reaches.
_ROUNDS = 3  # Of comparing, with the new photo calibrated between each two.
# A careful difference is the weighted mean of the logs of these measures, each over its typical value.
# measure: (typical between two views of one piece, weight)
_FEATURES = {
    Measure.MEAN_GAP: (0.003, 1.0),
    Measure.CORNER_GAP: (0.012, 0.7),
    Measure.SCALE: (0.012, 0.4),
    Measure.LIGHTNESS_STEP: (4.0, 0.25),
    Measure.CHROMA_STEP: (3.0, 0.35),
    Measure.LIGHTNESS_SCATTER: (1.5, 0.5),
    Measure.CHROMA_SCATTER: (1.5, 0.5),
}
_TYPICAL, _WEIGHTS = np.array(list(_FEATURES.values())).T
_SCATTER_PER_VARIETY = 0.25  # A busy print scatters more, by this share of its own variety.
_TYPICAL_TWIST_RAD, _TWIST_WEIGHT = 0.008, 0.8  # One more measure: how far the four sides' turns disagree.
# The lead over the runner-up that names a piece: a small one if it fits very well, and a larger if not.
_DIFFERENCES, _LEADS_NEEDED = (0.0, 1.0, 3.0), (0.7, 1.6, 1.8)


@dataclass(frozen=True, slots=True)
class Match:
    known: int
    turn: int  # Side k of the known piece is side k + turn of the new one.


def recognise(new: Sequence[Piece], known: Sequence[Piece]) -> dict[int, Match]:
    """Return the new pieces that are clearly one known piece. A stranger, or a twin, is left out.

    A new piece may come several times, with different outlines. At most one of them is returned.
    """
    if not new or not known:
        return {}
    known_sides = split_sides(known)
    new_sides = replace(split_sides(new).backwards(), photos=np.full(4 * len(new), known_sides.photos.max() + 1))
    as_seen = known_sides.joined(new_sides)
    numbers = np.array([piece.number for piece in new])
    calibration = Calibration.none(len(as_seen))
    for remaining in reversed(range(_ROUNDS)):
        sides = calibration.applied_to(as_seen)
        candidates, side_pairs = _candidates(sides, len(known))
        differences = _differences(sides, side_pairs)
        leads = _leads(numbers[candidates[:, 0]], candidates[:, 1], differences)
        clear = leads > np.interp(differences, _DIFFERENCES, _LEADS_NEEDED, right=np.inf)
        # A poor fit is believed only among pieces that are mostly known: out of many strangers, one would pass.
        good = clear & (differences < _GOOD_DIFFERENCE)
        clear = clear if 2 * clear.sum() > len(set(numbers)) else good
        if remaining and clear.any():
            # The clear matches show how the new photo's angle and light differ from the old ones'.
            calibration += calibrate(sides, side_pairs[clear].reshape(-1, 2))
    sure = candidates[clear].tolist()
    return {piece: Match(known_piece, turn) for piece, known_piece, turn in sure}


def _leads(numbers: Ints, known: Ints, differences: Floats) -> Floats:
    """Return by how much each match beats every other of the same new piece, and of the same known one."""
    matches = np.unique(np.column_stack([numbers, known]), axis=0, return_inverse=True)[1].ravel()
    # A piece's other outlines and turns are no rivals: only the best of them stands.
    scores = np.where(ranks(matches, -differences) == 0, -differences, -np.inf)
    claims = np.column_stack([numbers, numbers.max() + 1 + known]).ravel()
    rivals = best_rivals(claims, np.repeat(np.arange(len(scores)), 2), scores)
    return np.asarray(scores - np.maximum(rivals, -_NO_RIVAL))


def _candidates(sides: Sides, known_count: int) -> tuple[Ints, Ints]:
    """Return rows of a new piece, a known one and a turn; and for each row, the four pairs of their sides."""
    everyone = np.arange(len(sides))
    rough = rough_differences(sides.of(everyone[4 * known_count :]).backwards(), sides.of(everyone[: 4 * known_count]))
    rough = rough.reshape(len(rough), -1)
    best = np.argpartition(rough, min(_TRIED, rough.shape[1]) - 1, axis=1)[:, :_TRIED]
    pieces = np.repeat(np.arange(len(best)), best.shape[1])
    turns, known = np.divmod(best.ravel(), known_count)
    known_sides = 4 * known[:, None] + np.arange(4)
    new_sides = 4 * (known_count + pieces[:, None]) + (np.arange(4) + turns[:, None]) % 4
    return np.column_stack([pieces, known, turns]), np.stack([known_sides, new_sides], axis=-1)


def _differences(sides: Sides, side_pairs: Ints) -> Floats:
    """Return how unlike two pieces are, for each row of four pairs of their sides. Lower is more alike."""
    fits = Fitter(sides).fit(side_pairs.reshape(-1, 2))
    typical = np.tile(_TYPICAL, (len(fits.turns), 1))
    typical[:, -2:] += _SCATTER_PER_VARIETY * sides.variety[side_pairs[..., 0].ravel()]
    # The four sides of one piece must all fit at one turn.
    turns = fits.turns.reshape(-1, 4)
    twists_rad = np.angle(turns / turns.mean(axis=1, keepdims=True)).ravel()
    ratios = np.column_stack([fits.measures[:, list(_FEATURES)] / typical, twists_rad / _TYPICAL_TWIST_RAD])
    # Agreement far closer than usual, as of two blank backs, proves no more.
    logs = np.log(np.hypot(ratios, 0.5)).reshape(len(side_pairs), 4, -1).mean(axis=1)
    return np.asarray(logs @ np.append(_WEIGHTS, _TWIST_WEIGHT))
