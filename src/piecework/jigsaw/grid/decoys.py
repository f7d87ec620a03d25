"""Measure how well strangers fit, by matching the sides against mirror images of the pieces.

Among leftovers most sides have no mate, and their best fits are chance. Mirror images are like the real pieces in
every way but that none is a mate, so they show what chance gives: the target-decoy method of Elias and Gygi (2007).
"""

from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Floats, Ints
from piecework.jigsaw.grid.scoring import PairFeatures, log_odds
from piecework.jigsaw.grid.shortlist import best_mates
from piecework.jigsaw.grid.sides import Sides

# Tuned on the real jigsaws of docs/figures.md.
_MOST_SEEKERS = 600  # Sides that are tried against the mirror images.
_MATES_TRIED = 12  # For each of those.
_NULL_QUANTILE = 0.9  # With honest odds, the mean over a side's strangers is below one at least this often.
_MOST_OVERCONFIDENCE = 4.0  # A die that is its own mirror image must not lose all its evidence.


@dataclass(frozen=True, slots=True)
class NullModel:
    overconfidence: float  # The log-odds by which these weights flatter every pair.
    mated_share: float  # Of the sides that are not flat, those whose mate is among the pieces.


def fit_null_model(sides: Sides, weights: Floats) -> NullModel:
    """Return how far these weights flatter strangers, and how many sides have a mate among the pieces."""
    both = sides.joined(_mirrored(sides))
    kinds = both.kinds
    is_decoy = np.arange(len(both)) >= len(sides)
    features = PairFeatures(both)
    seekers = np.flatnonzero(sides.is_open)
    if not len(seekers):
        return NullModel(0, 1)
    seekers = seekers[:: -(-len(seekers) // _MOST_SEEKERS) | 1]

    def mean_odds(among: Ints) -> Floats:
        by_kind = [(seekers[kinds[seekers] == kind], among[kinds[among] == -kind]) for kind in (1, -1)]
        pairs = np.concatenate([best_mates(both, *each, _MATES_TRIED) for each in by_kind])
        pairs = pairs[pairs[:, 0] // 4 != pairs[:, 1] % len(sides) // 4]
        odds = np.exp(log_odds(features.of(pairs), weights))
        return np.asarray(np.bincount(pairs[:, 0], odds, len(sides))[seekers] / ((~sides.is_hidden).sum() / 2))

    real = mean_odds(np.flatnonzero(~is_decoy))
    by_chance = mean_odds(np.flatnonzero(is_decoy))
    # Half of the sides without a mate fit worse than the decoys' median, and hardly any with one (Storey, 2002).
    mateless_share = 2 * (real < np.median(by_chance)).mean()
    mateless_share += 1 / np.sqrt(len(seekers))  # Its standard error: a few sides prove little.
    excess = np.log(max(float(np.quantile(by_chance, _NULL_QUANTILE)), 1))
    return NullModel(float(min(excess, _MOST_OVERCONFIDENCE)), float(max(1 - mateless_share, 0)))


def _mirrored(sides: Sides) -> Sides:
    order = np.arange(len(sides)).reshape(-1, 4)[:, ::-1].ravel()
    backwards = sides.of(order).backwards()
    return replace(backwards, curves=backwards.curves.conj())
