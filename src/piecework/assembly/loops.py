"""Closed loops of four joins round one corner: far stronger evidence than any join alone."""

import numpy as np

from piecework.assembly.evidence import Evidence, best_rivals, next_side, ranks
from piecework.assembly.layout import NO_SIDE, Layout
from piecework.core.arrays import Floats, Ints

_MATES_TRIED = 6
_LEAST_LEAD = 3.0
_CUT_DEPTH = 3


def sure_loops(evidence: Evidence) -> Ints:
    """Return the joins of the loops that clearly beat every rival for each of their corners, best first."""
    sides, mates, scores = _loops(evidence)
    claims, claimants = sides.ravel(), np.repeat(np.arange(len(sides)), 4)
    # Three joins can be picked at will, so a loop must outscore the best of that many strangers.
    by_chance = 3 * np.log(evidence.piece_count)
    leads = scores - np.maximum(best_rivals(claims, claimants, scores), by_chance)
    sure = np.flatnonzero(leads > _LEAST_LEAD)
    sure = sure[np.argsort(-leads[sure])]
    return np.column_stack([sides[sure].ravel(), mates[sure].ravel()])


def _loops(evidence: Evidence) -> tuple[Ints, Ints, Floats]:
    """Return each loop once: the four sides by which it leaves a piece, their mates, and its total log-odds."""
    side_count = 4 * evidence.piece_count
    seekers, offered = np.concatenate([evidence.pairs, evidence.pairs[:, ::-1]]).T
    log_odds = np.tile(evidence.pair_log_odds, 2)
    rank = ranks(seekers, log_odds)
    kept = (rank < _MATES_TRIED) & (log_odds > 0)
    mates, scores = np.full((side_count, _MATES_TRIED), NO_SIDE), np.zeros((side_count, _MATES_TRIED))
    mates[seekers[kept], rank[kept]], scores[seekers[kept], rank[kept]] = offered[kept], log_odds[kept]

    starts = np.arange(side_count)
    path, totals, leaving = np.empty((side_count, 0), int), np.zeros(side_count), starts
    for step in range(4):
        onward = next_side(mates[leaving])
        # Starting only from a loop's lowest side finds it once.
        wanted = onward == starts[:, None] if step == 3 else onward > starts[:, None]
        rows, choices = np.nonzero((mates[leaving] != NO_SIDE) & wanted)
        path = np.column_stack([path[rows], leaving[rows]])
        totals = totals[rows] + scores[leaving[rows], choices]
        starts, leaving = starts[rows], onward[rows, choices]
    distinct = (path[:, 0] // 4 != path[:, 2] // 4) & (path[:, 1] // 4 != path[:, 3] // 4)
    return path[distinct], next_side(np.roll(path[distinct], -1, axis=1), -1), totals[distinct]


def join_support(layout: Layout, evidence: Evidence) -> tuple[Ints, Floats]:
    """Return the joins, and for each the least log-odds that must be given up to tear the board through it.

    A tear that reaches a closed loop must go on through one of its other joins. It is followed a few loops deep.
    """
    mates, joins = layout.mates(), layout.joins()
    log_odds = np.zeros(len(mates))
    log_odds[joins] = evidence.log_odds(joins)[:, None]

    ring = [np.arange(len(mates))]
    for _ in range(4):
        ring.append(np.where((ring[-1] == NO_SIDE) | (mates[ring[-1]] == NO_SIDE), NO_SIDE, next_side(mates[ring[-1]])))
    closed = ring[4] == ring[0]
    others = np.column_stack(ring[1:4])

    beyond = np.zeros(len(mates))  # The cost of tearing on from the end of each side at which its loop lies.
    for _ in range(_CUT_DEPTH):
        beyond = np.where(closed, (log_odds[others] + np.maximum(beyond[mates[others]], 0)).min(axis=1), 0)
    return joins, log_odds[joins[:, 0]] + beyond[joins].sum(axis=1)
