"""Score the sides against each other, learning from the puzzle's own sure joins until nothing changes."""

from dataclasses import dataclass

import numpy as np

from piecework.assembly.evidence import Evidence
from piecework.assembly.search import sure_joins
from piecework.core.arrays import Floats, Ints
from piecework.core.progress import Progress
from piecework.jigsaw.calibration import brightness, calibrate
from piecework.jigsaw.scoring import PRIOR_WEIGHTS, Clues, learn_weights, log_odds
from piecework.jigsaw.shortlist import shortlist
from piecework.jigsaw.sides import Sides

_STAGE = "Matching sides"
_MATES_PER_SIDE = 40
_MOST_ROUNDS = 6
_LEAST_GROWTH = 1.03
_NEARLY_ALL = 0.95  # Of the sides that can have a mate.


@dataclass(frozen=True, slots=True)
class Matching:
    sides: Sides  # As calibrated.
    evidence: Evidence
    light_gains: Floats  # For each piece, the factor by which calibration lightened it.


def match_sides(sides: Sides, progress: Progress) -> Matching:
    progress(_STAGE, 0, _MOST_ROUNDS)
    as_seen, clues, pairs = sides, Clues(sides), shortlist(sides, _MATES_PER_SIDE)
    evidence = _evidence(sides, clues, pairs, clues.of(pairs), PRIOR_WEIGHTS)
    known = 0
    for done in range(1, _MOST_ROUNDS):
        joins = sure_joins(evidence)
        progress(_STAGE, done, _MOST_ROUNDS)
        if len(joins) <= known * _LEAST_GROWTH:
            break
        known = len(joins)
        sides = calibrate(sides, joins, clues.fitter.fit(joins))
        clues, pairs = Clues(sides), shortlist(sides, _MATES_PER_SIDE)
        pair_clues = clues.of(pairs)
        evidence = _evidence(sides, clues, pairs, pair_clues, _learn(joins, pairs, pair_clues, len(sides)))
        if 2 * known > _NEARLY_ALL * (sides.border_log_odds < 0).sum():
            break
    progress(_STAGE, _MOST_ROUNDS, _MOST_ROUNDS)
    return Matching(sides, evidence, brightness(sides) / brightness(as_seen))


def _learn(joins: Ints, pairs: Ints, pair_clues: Floats, side_count: int) -> Floats:
    """Learn from the shortlisted pairs that the sure joins prove right or wrong."""
    mates = np.full(side_count, -1)
    mates[joins] = joins[:, ::-1]
    settled = (mates[pairs] >= 0).any(axis=1)
    are_mates = mates[pairs[settled, 0]] == pairs[settled, 1]
    return learn_weights(pair_clues[settled], are_mates, rivals_per_side=side_count // 2)


def _evidence(sides: Sides, clues: Clues, pairs: Ints, pair_clues: Floats, weights: Floats) -> Evidence:
    return Evidence(
        pairs=pairs,
        pair_log_odds=log_odds(pair_clues, weights),
        score=lambda wanted: log_odds(clues.of(wanted), weights),
        border_log_odds=sides.border_log_odds,
    )
