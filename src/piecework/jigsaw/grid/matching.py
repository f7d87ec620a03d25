"""Score the sides against each other, learning from the puzzle's own sure joins until little changes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from piecework.assembly.beliefs import are_contenders, believed_joins
from piecework.assembly.evidence import Evidence, distinct_pairs, pair_keys
from piecework.assembly.layout import NO_SIDE, mates_of
from piecework.assembly.ranking import pair_ranks
from piecework.assembly.support import solid_share
from piecework.core.arrays import Floats, Ints
from piecework.core.progress import Progress
from piecework.jigsaw.grid.calibration import calibrate
from piecework.jigsaw.grid.decoys import fit_null_model
from piecework.jigsaw.grid.parameters import Parameters
from piecework.jigsaw.grid.scoring import (
    WORST_LOG_ODDS,
    PairFeatures,
    crossing_log_odds,
    learn_weights,
    log_odds,
    marked_down,
)
from piecework.jigsaw.grid.shortlist import shortlist
from piecework.jigsaw.grid.sides import Sides

_STAGE = "Matching sides"
# Tuned on the real jigsaws of docs/figures.md.
_MATES_PER_SIDE = 40  # On the shortlist.
_FIRST_PAIRS, _FEWEST_MATES = 40_000, 12  # The first round need only find enough joins to learn from.
_RIVALS_KEPT = 5  # A side's best pairs, which are carried into the next round.
_MOST_ROUNDS = 8
_MANY_JOINS = 300  # With more sure joins than this, an assembly starts from them.
_LEAST_GROWTH = 1.03  # The rounds stop when the sure joins grow by less than this factor.
_PROOF_BY_SOLID_JOINS = 2.0  # Only a whole puzzle has half of its sides in solid joins.
_MISREAD_FLATS = 0.15  # The share by which a whole set's flat sides may miss the perimeter of its rectangle.
_LEAST_WHOLE_SET = 12  # Fewer pieces have the right number of flat sides by chance.
_MARGIN_OF_A_MATE = 2.0  # In log-odds: by how much a side's best fit should beat chance in a whole set.
_BUILT_LOG_ODDS = 50.0  # For a join inside a built part, which no evidence may outweigh.


@dataclass(frozen=True, slots=True, kw_only=True)
class Matching:
    parameters: Parameters
    sides: Sides  # As calibrated.
    features: PairFeatures  # Of those sides.
    evidence: Evidence

    @property
    def start(self) -> Ints | None:
        """The joins for an assembly to start from. A small puzzle does better to weigh all its pairs afresh."""
        return self.parameters.sure_joins if len(self.parameters.sure_joins) > _MANY_JOINS else None


def match_sides(as_seen: Sides, progress: Progress, earlier: Parameters | None = None) -> Matching:
    """Score, fit the parameters to the sure joins, and repeat. `earlier` parameters of the same pieces give a start."""
    progress(_STAGE, 0, _MOST_ROUNDS)
    parameters = earlier or Parameters.unfitted(len(as_seen))
    matching = _score(as_seen, parameters)
    for done in range(1, _MOST_ROUNDS):
        known = len(parameters.sure_joins)
        joins = matching.parameters.sure_joins
        if len(joins) <= known * _LEAST_GROWTH:
            break
        progress(_STAGE, done, _MOST_ROUNDS)
        parameters = replace(matching.parameters, calibration=parameters.calibration + calibrate(matching.sides, joins))
        matching = _score(as_seen, parameters)
    progress(_STAGE, _MOST_ROUNDS, _MOST_ROUNDS)
    return matching


def match_by(parameters: Parameters, as_seen: Sides) -> Matching:
    """Return the matching that these parameters came from, with no more fitting."""
    sides = parameters.calibration.applied_to(as_seen)
    features = PairFeatures(sides)
    evidence = _evidence(sides, features, parameters)
    return Matching(parameters=parameters, sides=sides, features=features, evidence=evidence)


def _evidence(sides: Sides, features: PairFeatures, parameters: Parameters) -> Evidence:
    built_joins, known_keys = sides.built_joins, pair_keys(parameters.pairs)
    bulges = sides.kinds * (sides.border_log_odds < 0)

    def score(pairs: Ints) -> Floats:
        """A side inside a part has its own mate and no other. Of one out of the photo, nothing is known."""
        first, second = pairs.T
        scores = np.where((sides.mate_offsets[pairs] != 0).any(axis=1), -_BUILT_LOG_ODDS, 0)
        scores[first + sides.mate_offsets[first] == second] = _BUILT_LOG_ODDS
        # Only the pairs that are new, and are not two tabs or two sockets, need a fit.
        keys = pair_keys(pairs)
        places = np.searchsorted(known_keys, keys)
        is_known = places < np.searchsorted(known_keys, keys, side="right")
        is_hopeless = bulges[first] * bulges[second] > 0
        scores[is_known], scores[is_hopeless] = parameters.pair_log_odds[places[is_known]], WORST_LOG_ODDS
        if (is_new := ~(sides.is_hidden[first] | sides.is_hidden[second] | is_known | is_hopeless)).any():
            scores[is_new] = log_odds(features.of(pairs[is_new]), parameters.weights)
        return scores

    return Evidence(
        pairs=np.concatenate([parameters.pairs, built_joins]),
        pair_log_odds=np.append(parameters.pair_log_odds, np.full(len(built_joins), _BUILT_LOG_ODDS)),
        score=score,
        border_log_odds=sides.border_log_odds,
        score_crossings=partial(crossing_log_odds, sides.corner_angles_rad, sides.is_built),
        mated_share=parameters.mated_share,
        pinned=built_joins,
    )


def _shortlist_after(sides: Sides, earlier: Parameters) -> Ints:
    """Return the pairs to score. A side that has a sure mate keeps its closest rivals, and seeks no others."""
    if not len(earlier.pairs):
        return shortlist(sides, int(np.clip(_FIRST_PAIRS // len(sides), _FEWEST_MATES, _MATES_PER_SIDE)))
    is_seeking = mates_of(earlier.sure_joins, len(sides)) == NO_SIDE
    pairs, scores = earlier.pairs, earlier.pair_log_odds
    rivals = pairs[(pair_ranks(pairs, scores) < _RIVALS_KEPT) | are_contenders(pairs, scores)]
    rivals = rivals[sides.kinds[rivals].prod(axis=1) < 0]
    return distinct_pairs(np.concatenate([rivals, shortlist(sides, _MATES_PER_SIDE, is_seeking)]))


def _weights_fitted_to(joins: Ints, sides: Sides, pairs: Ints, pair_features: Floats) -> Floats:
    mates = mates_of(joins, len(sides))
    settled = (mates[pairs] != NO_SIDE).any(axis=1)
    are_mates = mates[pairs[settled, 0]] == pairs[settled, 1]
    return learn_weights(pair_features[settled], are_mates, rivals_per_side=max(int((~sides.is_hidden).sum()) // 2, 1))


def _is_whole_set(sides: Sides) -> bool:
    """Tell whether these are loose pieces with about the corners and flat sides of one whole rectangle."""
    flat_counts = (sides.border_log_odds > 0).reshape(-1, 4).sum(axis=1)
    count = len(flat_counts)
    perimeters = [2 * (rows + count // rows) for rows in range(2, int(np.sqrt(count)) + 1) if count % rows == 0]
    has_the_border = any(abs(flat_counts.sum() / each - 1) <= _MISREAD_FLATS for each in perimeters)
    if count < _LEAST_WHOLE_SET:
        return False
    return bool(has_the_border and 3 <= (flat_counts >= 2).sum() <= 6 and not sides.is_built.any())


def _typical_best(evidence: Evidence) -> float:
    """Return the median, over the sides, of the log-odds of their best mates."""
    best = np.full(len(evidence.border_log_odds), -np.inf)
    np.maximum.at(best, evidence.pairs, evidence.pair_log_odds[:, None])
    return float(np.median(best[np.isfinite(best)])) if len(evidence.pairs) else np.inf


def _score(as_seen: Sides, earlier: Parameters) -> Matching:
    """Score once, with the weights fitted to the earlier sure joins."""
    sides = earlier.calibration.applied_to(as_seen)
    features, pairs = PairFeatures(sides), _shortlist_after(sides, earlier)
    pair_features = features.of(pairs)

    def weighed(weights: Floats, mated_share: float) -> tuple[Parameters, Evidence, Ints]:
        scores = log_odds(pair_features, weights)
        parameters = replace(earlier, weights=weights, mated_share=mated_share, pairs=pairs, pair_log_odds=scores)
        evidence = _evidence(sides, features, parameters)
        return parameters, evidence, believed_joins(evidence)

    # Hope that all the pieces are there. Chance may then make loose joins, but hardly a solid stretch of board.
    weights = _weights_fitted_to(earlier.sure_joins, sides, pairs, pair_features)
    parameters, evidence, joins = weighed(weights, 1)
    proven_share = _PROOF_BY_SOLID_JOINS * solid_share(joins, sides.border_log_odds, ~sides.is_hidden)
    if proven_share < 1 and _is_whole_set(sides):
        # Every side has a mate, so poor fits mean poor outlines. They are judged by what this puzzle's best are like.
        shortfall = min(_typical_best(evidence) - np.log(len(sides)) - _MARGIN_OF_A_MATE, 0)
        parameters, evidence, joins = weighed(marked_down(weights, shortfall), 1)
    elif proven_share < 1:
        null_model = fit_null_model(sides, weights)
        weights = marked_down(weights, null_model.overconfidence * (1 - proven_share))
        parameters, evidence, joins = weighed(weights, max(null_model.mated_share, proven_share))
    parameters = replace(parameters, sure_joins=joins[~sides.is_hidden[joins].any(axis=1)])
    return Matching(parameters=parameters, sides=sides, features=features, evidence=evidence)
