"""Score the sides against each other, learning from the puzzle's own sure joins until little changes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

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
class Lessons:
    """What a puzzle has taught about itself."""

    calibration: Calibration
    weights: Floats
    mated_share: float
    sure_joins: Ints


@dataclass(frozen=True, slots=True, kw_only=True)
class Matching:
    lessons: Lessons
    sides: Sides  # As calibrated.
    evidence: Evidence


def match_sides(as_seen: Sides, progress: Progress, earlier: Lessons | None = None) -> Matching:
    """The lessons of the same pieces, with other outlines for some, give a head start."""
    progress(_STAGE, 0, _MOST_ROUNDS)
    none = Calibration.none(len(as_seen))
    lessons = earlier or Lessons(
        calibration=none, weights=PRIOR_WEIGHTS, mated_share=1, sure_joins=np.empty((0, 2), int)
    )
    matching = _learn(as_seen, lessons)
    for done in range(1, _MOST_ROUNDS):
        known = len(lessons.sure_joins)
        joins = matching.lessons.sure_joins
        if len(joins) <= known * _LEAST_GROWTH or 2 * known > _NEARLY_ALL * (as_seen.border_log_odds < 0).sum():
            break
        progress(_STAGE, done, _MOST_ROUNDS)
        lessons = replace(matching.lessons, calibration=lessons.calibration + calibrate(matching.sides, joins))
        matching = _learn(as_seen, lessons)
    progress(_STAGE, _MOST_ROUNDS, _MOST_ROUNDS)
    return matching


def match_by(lessons: Lessons, as_seen: Sides) -> Matching:
    """Return again the matching that taught these lessons."""
    candidates = _Candidates(lessons.calibration.applied_to(as_seen))
    evidence = candidates.evidence(lessons.weights, lessons.mated_share)
    return Matching(lessons=lessons, sides=candidates.sides, evidence=evidence)


class _Candidates:
    """The shortlisted pairs and their clues, ready to be weighed in any way."""

    def __init__(self, sides: Sides) -> None:
        self.sides = sides
        self._clues = Clues(sides)
        self._pairs = shortlist(sides, _MATES_PER_SIDE)
        self._pair_clues = self._clues.of(self._pairs)

    def weights_taught_by(self, joins: Ints) -> Floats:
        mates = mates_of(joins, len(self.sides))
        settled = (mates[self._pairs] != NO_SIDE).any(axis=1)
        are_mates = mates[self._pairs[settled, 0]] == self._pairs[settled, 1]
        return learn_weights(self._pair_clues[settled], are_mates, rivals_per_side=len(self.sides) // 2)

    def evidence(self, weights: Floats, mated_share: float) -> Evidence:
        clues = self._clues
        return Evidence(
            pairs=self._pairs,
            pair_log_odds=log_odds(self._pair_clues, weights),
            score=lambda wanted: log_odds(clues.of(wanted), weights),
            border_log_odds=self.sides.border_log_odds,
            score_crossings=partial(crossing_log_odds, self.sides.corner_angles_rad),
            mated_share=mated_share,
        )


def _learn(as_seen: Sides, earlier: Lessons) -> Matching:
    """Score once, with the weights that the earlier sure joins teach."""
    candidates = _Candidates(earlier.calibration.applied_to(as_seen))
    sides = candidates.sides
    weights = candidates.weights_taught_by(earlier.sure_joins)

    # Hope that all the pieces are there. Luck may then make loose joins, but hardly a solid stretch of board.
    evidence = candidates.evidence(weights, 1)
    joins = believed_joins(evidence)
    proven_share = _PROOF_BY_SOLID_JOINS * solid_share(joins, sides.border_log_odds)
    if proven_share < 1:
        luck = measure_luck(sides, weights)
        weights = marked_down(weights, luck.overconfidence * (1 - proven_share))
        evidence = candidates.evidence(weights, max(luck.mated_share, proven_share))
        joins = believed_joins(evidence)
    lessons = replace(earlier, weights=weights, mated_share=evidence.mated_share, sure_joins=joins)
    return Matching(lessons=lessons, sides=sides, evidence=evidence)
