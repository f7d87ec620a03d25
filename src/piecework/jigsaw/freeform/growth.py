"""Grow boards shape by shape. A candidate is fitted against all its neighbours, so holes with more walls fill first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.ranking import best_rivals, pair_ranks, ranks
from piecework.core.arrays import Bools, Floats, Ints
from piecework.jigsaw.freeform.fit import Board, Fits, Fitter
from piecework.jigsaw.freeform.joins import relaxed
from piecework.jigsaw.freeform.kernels import NO_POINT
from piecework.jigsaw.freeform.merging import merged
from piecework.jigsaw.freeform.shortlist import Poses

# Tuned on the simulated cuts of docs/figures.md. Scores are log-odds.
_HOPELESS_PAIR = 0.0  # A pose of two shapes that scores no more is dropped...
_HOPELESS_CANDIDATE = -8.0  # ...and so is a pose against the board.
_PAIRS_PER_SHAPE = 50  # The best ones, which are kept.
_SAME_SHIFT, _SAME_TURN_RAD = 0.25, 0.25  # Poses of one shape that are nearer are one. Shifts are in sides.
LEAST_CHANCE = 5.0  # "Chance" is the score that a stranger can reach. This floor is for sets with few rivals.
_CHANCE_QUANTILE = 0.85  # Of the scores of the runners-up, which gives chance.
# As shares of chance. A join below it is tried in the end, as its neighbours may yet prove it.
_CAUTIOUS, _DARING = 1.15, 0.7
_LEAST_KEPT = 5  # The members of a smaller board are freed before that.
_SURE_LEAD = 8.0  # A candidate with this lead over its rivals is laid at once...
_SHARE_OF_BEST_LEAD = 0.6  # ...and so is one with this share of the round's best lead.
_RELAX_GROWTH = 1.25  # A board is relaxed each time that it has grown by this factor.


@dataclass(frozen=True, slots=True)
class Pairs:
    """Fitted poses of one shape against another."""

    poses: Poses
    scores: Floats
    rivals: Floats  # The best score of another pair that wants the same stretch of either shape.

    @property
    def chance(self) -> float:
        """The score that strangers reach: the runner-up to each shape's best mate is one."""
        is_best = ranks(self.poses.guests, self.scores) == 0
        rivals = self.rivals[is_best & (self.rivals < self.scores)]
        return max(float(np.quantile(np.maximum(rivals, 0), _CHANCE_QUANTILE)) if len(rivals) else 0, LEAST_CHANCE)


def fit_pairs(fitter: Fitter, poses: Poses) -> Pairs:
    """Fit and score the shortlisted poses, and keep each shape's best."""
    fits = fitter.fit(poses.guests, poses.factors, poses.shifts, poses.hosts)
    poses = Poses(poses.hosts, poses.guests, fits.factors, fits.shifts)
    kept = np.flatnonzero(fits.scores > _HOPELESS_PAIR)
    kept = kept[_is_distinct(poses.hosts[kept] * len(fitter.shapes) + poses.guests[kept], fits.of(kept))]
    owners = np.column_stack([poses.hosts[kept], poses.guests[kept]])
    kept = kept[pair_ranks(owners, fits.scores[kept]) < _PAIRS_PER_SHAPE]
    poses, fits, back = poses.of(kept), fits.of(kept), poses.of(kept).swapped()
    claims = np.column_stack([fits.claims, fitter.fit(back.guests, back.factors, back.shifts, back.hosts).claims])
    return Pairs(poses, fits.scores, _rivals(replace(fits, claims=claims), None))


def grow_boards(
    fitter: Fitter, pairs: Pairs, start: Board | None, chance: float, on_round: Callable[[int], None]
) -> list[Board]:
    """Grow a board from `start`, and one from each clear pair that is left, and merge them.

    The largest comes first. Only firm joins are made at first, so that a false one cannot swallow a whole
    region that belongs elsewhere.
    """
    boards = [] if start is None else [start]
    for share_of_chance in (_CAUTIOUS, _DARING):
        boards = [board for number, board in enumerate(boards) if number == 0 or len(board.members) >= _LEAST_KEPT]
        grower = _Grower(fitter, pairs, boards, share_of_chance * chance, on_round)
        boards = grower.merged([*map(grower.grown, boards), *grower.seeded()], chance)
    return boards


class _Grower:
    """Grows boards from the shapes that are still free, with joins that score at least `least_score`."""

    def __init__(
        self, fitter: Fitter, pairs: Pairs, boards: list[Board], least_score: float, on_round: Callable[[int], None]
    ) -> None:
        self._fitter, self._pairs, self._least_score, self._on_round = fitter, pairs, least_score, on_round
        self._both_ways = pairs.poses.joined(pairs.poses.swapped())
        self._unrivalled = self._both_ways.of(np.tile(pairs.scores > pairs.rivals, 2))
        self._is_free = np.ones(len(fitter.shapes), bool)
        for board in boards:
            self._is_free[board.members] = False

    def grown(self, board: Board) -> Board:
        # A piece that fits some other better must not be used up before that other is within reach.
        for poses in (self._unrivalled, self._both_ways):
            board = _grow(self._fitter, poses, board, self._is_free, self._least_score, self._on_round)
        return board

    def seeded(self) -> Iterator[Board]:
        """Yield a board grown from each clear pair of free shapes."""
        poses, count = self._pairs.poses, len(self._is_free)
        leads = self._pairs.scores - np.maximum(self._pairs.rivals, self._least_score)
        for index in np.argsort(-leads, kind="stable")[: (leads > 0).sum()]:
            members = np.array([poses.hosts[index], poses.guests[index]])
            if self._is_free[members].all():
                seed = Board(members, np.ones(count, complex), np.zeros(count, complex))
                seed.factors[members[1]], seed.shifts[members[1]] = poses.factors[index], poses.shifts[index]
                yield self.grown(seed)

    def merged(self, boards: list[Board], chance: float) -> list[Board]:
        """Let each board, from the largest, take in the smaller ones that fit it, and grow into the corners made."""

        def size(board: Board) -> int:
            return int(self._fitter.point_counts[board.members].sum())

        scores = np.tile(self._pairs.scores, 2)
        waiting, done = sorted(boards, key=size, reverse=True), []
        while waiting:
            host, guests = waiting.pop(0), waiting
            count_before, waiting = len(host.members), []
            is_own = np.isin(self._both_ways.hosts, host.members)
            poses = self._both_ways.of(is_own)
            for guest in guests:
                both = merged(self._fitter, poses, scores[is_own], host, guest, chance)
                host = both or host
                waiting += [] if both else [guest]
            if len(host.members) > count_before:
                waiting.insert(0, self.grown(host))
            else:
                done.append(host)
        return sorted(done, key=size, reverse=True)


def _grow(
    fitter: Fitter, poses: Poses, board: Board, is_free: Bools, chance: float, on_round: Callable[[int], None]
) -> Board:
    """Add the candidates that lead their rivals most clearly, round by round. `is_free` is kept up to date."""
    board = Board(board.members, board.factors.copy(), board.shifts.copy())
    newest, relaxed_at = board.members, len(board.members)
    guests = np.empty(0, int)
    fits = fitter.fit(guests, board.factors[:0], board.shifts[:0], board)
    while len(newest):
        is_free[newest] = False
        on_round(int((~is_free).sum()))
        if len(board.members) > _RELAX_GROWTH * relaxed_at + 4:
            board, relaxed_at, newest = relaxed(fitter, board), len(board.members), board.members
            guests, fits = guests[:0], fits.of(guests[:0])
        guests, fits = _updated(fitter, poses, board, newest, is_free, guests, fits)
        chosen = _clear_winners(fitter, guests, fits, chance)
        newest = guests[chosen]
        board.factors[newest], board.shifts[newest] = fits.factors[chosen], fits.shifts[chosen]
        board = Board(np.append(board.members, newest), board.factors, board.shifts)
    return relaxed(fitter, board) if len(board.members) > 2 else board


def _updated(
    fitter: Fitter, poses: Poses, board: Board, newest: Ints, is_free: Bools, guests: Ints, fits: Fits
) -> tuple[Ints, Fits]:
    """Return the candidates after shapes were laid: those beside them are fitted again, and their mates added."""
    radii = fitter.field.radii
    is_beside = (np.abs(fits.shifts[:, None] - board.shifts[newest]) < radii[guests, None] + radii[newest]).any(axis=1)
    stale, fresh = (np.flatnonzero(is_free[guests] & each) for each in (is_beside, ~is_beside))
    added = poses.of(np.isin(poses.hosts, newest) & is_free[poses.guests])
    tried = np.append(guests[stale], added.guests)
    factors = np.append(fits.factors[stale], board.factors[added.hosts] * added.factors)
    shifts = np.append(fits.shifts[stale], board.factors[added.hosts] * added.shifts + board.shifts[added.hosts])
    guests = np.append(guests[fresh], tried)
    fits = fits.of(fresh).joined(fitter.fit(tried, factors, shifts, board))
    kept = np.flatnonzero(fits.scores > _HOPELESS_CANDIDATE)
    kept = kept[_is_distinct(guests[kept], fits.of(kept))]
    return guests[kept], fits.of(kept)


def _clear_winners(fitter: Fitter, guests: Ints, fits: Fits, chance: float) -> Ints:
    """Return the candidates to lay now. No two of them are near each other, as each was fitted without the other."""
    leads = fits.scores - np.maximum(_rivals(fits, guests), chance)
    needed = max(0, min(_SURE_LEAD, _SHARE_OF_BEST_LEAD * leads.max(initial=0)))
    radii = fitter.field.radii[guests]
    chosen: list[int] = []
    for index in np.argsort(-leads, kind="stable")[: (leads > needed).sum()]:
        if (np.abs(fits.shifts[chosen] - fits.shifts[index]) > (radii[chosen] + radii[index]) / 2).all():
            chosen.append(index)
    return np.array(chosen, int)


def _rivals(fits: Fits, guests: Ints | None) -> Floats:
    """Return the best score of another fit that covers one of the same stretches, or that lays the same guest."""
    claimants, slots = np.nonzero(fits.claims != NO_POINT)
    claims = fits.claims[claimants, slots]
    if guests is not None:
        claims, claimants = (
            np.append(claims, claims.max(initial=0) + 1 + guests),
            np.append(claimants, np.arange(len(guests))),
        )
    # A fit may pass one stretch twice, and must not be its own rival.
    claims, claimants = np.divmod(np.unique(claims * (len(fits.scores) + 1) + claimants), len(fits.scores) + 1)
    return best_rivals(claims, claimants, fits.scores)


def _is_distinct(owners: Ints, fits: Fits) -> Bools:
    """Tell which fits are not just the best fit of their owner again, reached from another start."""
    is_best = ranks(owners, fits.scores) == 0
    order = np.flatnonzero(is_best)[np.argsort(owners[is_best])]
    best = order[np.searchsorted(owners[order], owners)]
    has_moved = np.abs(fits.shifts - fits.shifts[best]) > _SAME_SHIFT
    return np.asarray(is_best | has_moved | (np.abs(np.angle(fits.factors / fits.factors[best])) > _SAME_TURN_RAD))
