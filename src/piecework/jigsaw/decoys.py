"""Measure how well strangers fit, by matching the sides against mirror images of the pieces.

Among leftovers most sides have no mate, and their best fits are luck. Mirror images are like the real pieces in
every way but that none is a mate, so they show what luck gives: the target-decoy method of Elias and Gygi (2007).
"""

from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Floats, Ints
from piecework.jigsaw.scoring import Clues, log_odds
from piecework.jigsaw.shortlist import best_mates
from piecework.jigsaw.sides import Sides

_MOST_SEEKERS = 600
_MATES_TRIED = 12
_LUCKY_QUANTILE = 0.9  # With honest odds, the mean over a side's strangers is below one at least this often.
_MOST_OVERCONFIDENCE = 4.0  # A die that is its own mirror image must not lose all its evidence.


@dataclass(frozen=True, slots=True)
class Luck:
    overconfidence: float  # The log-odds by which these weights flatter every pair.
    mated_share: float  # Of the sides that are not flat, those whose mate is among the pieces.


def measure_luck(sides: Sides, weights: Floats) -> Luck:
    both = sides.joined(_mirrored(sides))
    kinds = both.kinds
    is_decoy = np.arange(len(both)) >= len(sides)
    clues = Clues(both)
    seekers = np.flatnonzero(sides.border_log_odds < 0)
    if not len(seekers):
        return Luck(0, 1)
    seekers = seekers[:: -(-len(seekers) // _MOST_SEEKERS) | 1]

    def mean_odds(among: Ints) -> Floats:
        by_kind = [(seekers[kinds[seekers] == kind], among[kinds[among] == -kind]) for kind in (1, -1)]
        pairs = np.concatenate([best_mates(both, *each, _MATES_TRIED) for each in by_kind])
        pairs = pairs[pairs[:, 0] // 4 != pairs[:, 1] % len(sides) // 4]
        odds = np.exp(log_odds(clues.of(pairs), weights))
        return np.asarray(np.bincount(pairs[:, 0], odds, len(sides))[seekers] / (len(sides) / 2))

    real = mean_odds(np.flatnonzero(~is_decoy))
    by_luck = mean_odds(np.flatnonzero(is_decoy))
    # Half of the sides without a mate fit worse than luck's median, and hardly any with one (Storey, 2002).
    mateless_share = 2 * (real < np.median(by_luck)).mean()
    mateless_share += 1 / np.sqrt(len(seekers))  # Its standard error: a few sides prove little.
    excess = np.log(max(np.quantile(by_luck, _LUCKY_QUANTILE), 1))
    return Luck(float(min(excess, _MOST_OVERCONFIDENCE)), float(max(1 - mateless_share, 0)))


def _mirrored(sides: Sides) -> Sides:
    order = np.arange(len(sides)).reshape(-1, 4)[:, ::-1].ravel()
    backwards = sides.of(order).backwards()
    return replace(backwards, curves=backwards.curves.conj())
