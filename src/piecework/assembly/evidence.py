"""What assembly is told about the pieces. Side k of piece p has index 4p + k, and k runs clockwise."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from piecework.core.arrays import Floats, Ints

_MATED_SHARE_RANGE = (0.1, 0.9)


def _no_opinion(crossings: Ints) -> Floats:
    return np.zeros(len(crossings))


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """Log-odds are the log of how much likelier what was seen is if the claim is true than if it is not."""

    pairs: Ints  # (pairs, 2): the likely mates, each pair once, with the lower side first.
    pair_log_odds: Floats
    score: Callable[[Ints], Floats]  # The log-odds of any pairs, given with the lower side first.
    border_log_odds: Floats  # (sides,): that a side lies on its picture's border. Zero where nothing is known.
    # The log-odds that four corners meet, beyond what their joins say. A corner is named by the side that it starts.
    score_crossings: Callable[[Ints], Floats] = _no_opinion
    mated_share: float = 1.0  # Of the sides that are not on a border, those whose mate is thought to be present.

    @property
    def piece_count(self) -> int:
        return len(self.border_log_odds) // 4

    @property
    def absence_odds(self) -> float:
        """The odds that a side's mate is missing, or too damaged to know."""
        share = float(np.clip(self.mated_share, *_MATED_SHARE_RANGE))
        return (1 - share) / share

    def chance_level(self, open_sides: int) -> float:
        """Return the log-odds at which a join among this many sides is as likely true as luck."""
        return float(np.log(max(open_sides, 2) / 2 * self.absence_odds))

    def log_odds(self, pairs: Ints) -> Floats:
        """Return the log-odds of any pairs, in either order, scoring each only once."""
        if not len(pairs):
            return np.empty(0)
        side_count = len(self.border_log_odds)
        keys, places = np.unique(pairs.min(axis=1) * side_count + pairs.max(axis=1), return_inverse=True)
        return self.score(np.column_stack(np.divmod(keys, side_count)))[places]


def next_side(sides: Ints, steps: int | Ints = 1) -> Ints:
    """Return the sides that lie `steps` further clockwise on the same pieces."""
    return np.asarray(sides - sides % 4 + (sides + steps) % 4)


def ranks(owners: Ints, scores: Floats) -> Ints:
    """Return each entry's rank among the entries with the same owner: zero for the highest score."""
    order = np.lexsort((-scores, owners))
    places = np.arange(len(order))
    first_places = np.maximum.accumulate(np.where(np.diff(owners[order], prepend=-1) != 0, places, 0))
    result = np.empty_like(places)
    result[order] = places - first_places
    return result


def best_rivals(claims: Ints, claimants: Ints, scores: Floats) -> Floats:
    """Return for each claimant the best score among the others that claim anything it does, or minus infinity."""
    claim_ranks = ranks(claims, scores[claimants])
    leaders = np.full((2, claims.max(initial=0) + 1), -np.inf)
    for rank in (0, 1):
        leaders[rank, claims[claim_ranks == rank]] = scores[claimants[claim_ranks == rank]]
    rivals = np.full(len(scores), -np.inf)
    np.maximum.at(rivals, claimants, leaders[(claim_ranks == 0).astype(int), claims])
    return rivals
