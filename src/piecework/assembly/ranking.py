"""Rank scored candidates against the others that want the same thing."""

import numpy as np

from piecework.core.arrays import Floats, Ints


def ranks(owners: Ints, scores: Floats) -> Ints:
    """Return each entry's rank among the entries with the same owner: zero for the highest score."""
    by_score, places = np.argsort(-scores, kind="stable"), np.arange(len(scores))
    # The keys are distinct, so the quickest sort will do. This takes half the time of `np.lexsort`.
    order = by_score[np.argsort(owners[by_score].astype(np.int64) * len(scores) + places)]
    first_places = np.maximum.accumulate(np.where(np.diff(owners[order], prepend=-1) != 0, places, 0))
    result = np.empty_like(places)
    result[order] = places - first_places
    return result


def pair_ranks(pairs: Ints, scores: Floats) -> Ints:
    """Return the better of each pair's two ranks: among the pairs of its first member, and those of its second."""
    both = ranks(pairs.ravel(), np.repeat(scores, 2))
    return np.minimum(both[::2], both[1::2])


def best_rivals(claims: Ints, claimants: Ints, scores: Floats) -> Floats:
    """Return for each claimant the best score among the others that claim anything it does, or minus infinity."""
    offers = scores[claimants]
    claim_count = claims.max(initial=0) + 1
    best, second_best = np.full((2, claim_count), -np.inf)
    np.maximum.at(best, claims, offers)
    on_top = np.flatnonzero(offers == best[claims])
    leaders = np.full(claim_count, len(claims))
    np.minimum.at(leaders, claims[on_top], on_top)
    leads = leaders[claims] == np.arange(len(claims))
    np.maximum.at(second_best, claims[~leads], offers[~leads])
    rivals = np.full(len(scores), -np.inf)
    np.maximum.at(rivals, claimants, np.where(leads, second_best[claims], best[claims]))
    return rivals
