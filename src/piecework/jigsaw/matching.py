"""Score the sides against each other, learning from the puzzle's own sure joins until little changes."""

from dataclasses import dataclass
from functools import partial

from piecework.assembly.beliefs import believed_joins
from piecework.assembly.evidence import Evidence
from piecework.assembly.layout import NO_SIDE, mates_of
from piecework.assembly.support import solid_share
from piecework.core.arrays import Floats, Ints
from piecework.core.progress import Progress
from piecework.jigsaw.calibration import Calibration, calibrate
from piecework.jigsaw.decoys import measure_luck
from piecework.jigsaw.scoring import PRIOR_WEIGHTS, Clues, crossing_log_odds, learn_weights, log_odds, marked_down
from piecework.jigsaw.shortlist import shortlist
from piecework.jigsaw.sides import Sides

_STAGE = "Matching sides"
_MATES_PER_SIDE = 40
_MOST_ROUNDS = 8
_LEAST_GROWTH = 1.03
_PROOF_BY_SOLID_JOINS = 2.0  # Only a whole puzzle has half of its sides in solid joins.
_NEARLY_ALL = 0.95  # Of the sides that can have a mate.


@dataclass(frozen=True, slots=True, kw_only=True)
class Matching:
    calibration: Calibration
    sides: Sides  # As calibrated.
    weights: Floats
    evidence: Evidence
    sure_joins: Ints


def match_sides(as_seen: Sides, progress: Progress, earlier: Matching | None = None) -> Matching:
    """An earlier matching of the same pieces, with other outlines for some, gives a head start."""
    progress(_STAGE, 0, _MOST_ROUNDS)
    if earlier is None:
        matching = _match(as_seen, Calibration.none(len(as_seen)), PRIOR_WEIGHTS, None)
    else:
        matching = _match(as_seen, earlier.calibration, earlier.weights, earlier.sure_joins)
    known = 0 if earlier is None else len(earlier.sure_joins)
    for done in range(1, _MOST_ROUNDS):
        joins = matching.sure_joins
        if len(joins) <= known * _LEAST_GROWTH or 2 * known > _NEARLY_ALL * (as_seen.border_log_odds < 0).sum():
            break
        progress(_STAGE, done, _MOST_ROUNDS)
        known = len(joins)
        matching = _match(as_seen, matching.calibration + calibrate(matching.sides, joins), matching.weights, joins)
    progress(_STAGE, _MOST_ROUNDS, _MOST_ROUNDS)
    return matching


def _match(as_seen: Sides, calibration: Calibration, weights: Floats, lessons: Ints | None) -> Matching:
    """Score once, with these weights or, given joins to learn from, with new ones."""
    sides = calibration.applied_to(as_seen)
    clues, pairs = Clues(sides), shortlist(sides, _MATES_PER_SIDE)
    pair_clues = clues.of(pairs)
    if lessons is not None:
        mates = mates_of(lessons, len(sides))
        settled = (mates[pairs] != NO_SIDE).any(axis=1)
        are_mates = mates[pairs[settled, 0]] == pairs[settled, 1]
        weights = learn_weights(pair_clues[settled], are_mates, rivals_per_side=len(sides) // 2)

    def evidence_by(weights: Floats, mated_share: float) -> Evidence:
        return Evidence(
            pairs=pairs,
            pair_log_odds=log_odds(pair_clues, weights),
            score=lambda wanted: log_odds(clues.of(wanted), weights),
            border_log_odds=sides.border_log_odds,
            score_crossings=partial(crossing_log_odds, sides.corner_angles_rad),
            mated_share=mated_share,
        )

    # Hope that all the pieces are there. Luck may then make loose joins, but hardly a solid stretch of board.
    evidence = evidence_by(weights, 1)
    joins = believed_joins(evidence)
    proven_share = _PROOF_BY_SOLID_JOINS * solid_share(joins, sides.border_log_odds)
    if proven_share < 1:
        luck = measure_luck(sides, weights)
        weights = marked_down(weights, luck.overconfidence * (1 - proven_share))
        evidence = evidence_by(weights, max(luck.mated_share, proven_share))
        joins = believed_joins(evidence)
    return Matching(calibration=calibration, sides=sides, weights=weights, evidence=evidence, sure_joins=joins)
