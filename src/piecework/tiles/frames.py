"""A full rectangle of tiles, and a table of its joins, in the forms that the searches over whole pictures need.

A *frame* here holds, for each cell, the side of its tile that faces up.
"""

from dataclasses import dataclass

import numpy as np

from piecework.assembly.evidence import Evidence, next_side
from piecework.assembly.layout import NO_SIDE, Layout, mates_of
from piecework.assembly.ranking import ranks
from piecework.core.arrays import Ints
from piecework.tiles.evidence import IMPOSSIBLE_LOG_ODDS
from piecework.tiles.seams import Seams

UNITS_PER_LOG_ODDS = 16  # The table holds 16-bit integers.

_MOST_WEAK_PAIRS = 720_000  # Bounds the time.
# Set on scrambles of drawn pages, and of scikit-image's and Debian's photographs as JPEG.
_UNLISTED_LOG_ODDS = -5.0
_MATES_LISTED = 24


@dataclass(frozen=True, slots=True)
class JoinTable:
    units: Ints  # (sides, sides): the log-odds of every join.
    likeliest_mates: Ints  # (sides, ranks): those that are better than chance, and then NO_SIDE.

    def worth(self, frame: Ints) -> int:
        return int(self.units[tuple(_joins_in(frame).T)].sum())


def tabulate(layout: Layout, weak_sides: Ints, seams: Seams, evidence: Evidence) -> JoinTable:
    """Score the joins that are made, those that are listed, and all those between the first of the weak sides."""
    side_count = seams.side_count
    can_meet = seams.can_meet(np.arange(4)[:, None], np.arange(4, 8))
    weak = np.sort(weak_sides[: int(np.sqrt(2 * _MOST_WEAK_PAIRS / can_meet.mean()))])
    is_scored = np.zeros((side_count, side_count), bool)
    is_scored[np.ix_(weak, weak)] = np.triu(seams.can_meet(weak[:, None], weak))
    is_scored[tuple(np.sort(np.concatenate([layout.joins(), evidence.pairs])).T)] = True
    pairs = np.argwhere(is_scored)
    log_odds = evidence.score(pairs)

    unlisted = np.where(can_meet, _UNLISTED_LOG_ODDS, IMPOSSIBLE_LOG_ODDS) * UNITS_PER_LOG_ODDS
    units = np.tile(unlisted.astype(np.int16), (evidence.piece_count, evidence.piece_count))
    bounded = log_odds.clip(IMPOSSIBLE_LOG_ODDS, -IMPOSSIBLE_LOG_ODDS)
    units[tuple(pairs.T)] = units[tuple(pairs.T[::-1])] = (bounded * UNITS_PER_LOG_ODDS).round()

    hopeful = log_odds > 0
    seekers, offered = np.concatenate([pairs[hopeful], pairs[hopeful, ::-1]]).T
    rank = ranks(seekers, np.tile(log_odds[hopeful], 2))
    mates = np.full((side_count, _MATES_LISTED), NO_SIDE)
    mates[seekers[rank < _MATES_LISTED], rank[rank < _MATES_LISTED]] = offered[rank < _MATES_LISTED]
    return JoinTable(units, mates)


def frame_of(layout: Layout) -> Ints:
    """Return the frame of a layout that is one rectangle."""
    cells = layout.cells - layout.cells.min(axis=0)
    frame = np.empty(cells.max(axis=0) + 1, int)
    frame[tuple(cells.T)] = 4 * np.arange(len(cells)) + -layout.turns % 4
    return frame


def layout_of_frame(frame: Ints) -> Layout:
    places = np.argsort(frame.ravel())
    cells = np.column_stack(np.unravel_index(places, frame.shape))
    return Layout(np.zeros(frame.size, int), cells, -frame.ravel()[places] % 4)


def mates_in(frame: Ints) -> Ints:
    return mates_of(_joins_in(frame), 4 * frame.size)


def _joins_in(frame: Ints) -> Ints:
    across = next_side(frame[:, :-1], 1), next_side(frame[:, 1:], 3)
    down = next_side(frame[:-1], 2), frame[1:]
    return np.concatenate([np.column_stack([first.ravel(), second.ravel()]) for first, second in (across, down)])
