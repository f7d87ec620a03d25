"""Say how far each shape on the grown boards can be believed, and take off those that are guesses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from piecework.assembly.boards import SURE
from piecework.assembly.ranking import ranks
from piecework.assembly.rules import Rule
from piecework.core.arrays import Bools, Floats, Ints
from piecework.core.plane import as_xy
from piecework.jigsaw.freeform.coverage import cardboard_of, is_whole
from piecework.jigsaw.freeform.fit import Board, Fitter, Noise
from piecework.jigsaw.freeform.growth import Pairs
from piecework.jigsaw.freeform.joins import Joins
from piecework.jigsaw.freeform.kernels import NO_POINT
from piecework.jigsaw.freeform.shapes import Shape
from piecework.jigsaw.freeform.support import holds

# Tuned on the simulated cuts of docs/figures.md.
_CAUTION = 0.5  # Real scores have heavier tails than their model, so a margin over chance counts for less.
_LEAST_PROVEN = 6  # A board of this many pieces proves its joins if it is whole.
_RIVALS_TRIED = 6  # For each place.


@dataclass(frozen=True, slots=True, kw_only=True)
class Assembled:
    """Shapes on their boards, with the joins between them and the confidence in each shape."""

    shapes: tuple[Shape, ...]  # As calibrated.
    noise: Noise
    chance: float  # The score that strangers reach.
    boards: tuple[Board, ...]  # From the largest.
    confidences: Floats  # (shapes,)
    is_held: Bools  # (shapes,): whether each is held on its board more firmly than by chance.
    runners_up: Ints  # (shapes,): the shape that would next best take each one's place, or NO_POINT.
    joins: Ints  # (joins, 2)
    join_scores: Floats
    rival_scores: Floats

    @property
    def is_sure_on_largest(self) -> Bools:
        members = self.boards[0].members if self.boards else np.zeros(0, int)
        return np.isin(np.arange(len(self.shapes)), members) & (self.confidences >= SURE)

    def of(self, is_kept: Bools) -> "Assembled":
        """Return the same with only some of the shapes, numbered afresh."""
        numbers = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, NO_POINT), NO_POINT)
        is_made = is_kept[self.joins].all(axis=1)
        boards = (
            Board(numbers[each.members[is_kept[each.members]]], each.factors[is_kept], each.shifts[is_kept])
            for each in self.boards
        )
        return replace(
            self,
            shapes=tuple(compress(self.shapes, is_kept)),
            boards=tuple(board for board in boards if len(board.members)),
            confidences=self.confidences[is_kept],
            is_held=self.is_held[is_kept],
            runners_up=numbers[self.runners_up[is_kept]],
            joins=numbers[self.joins[is_made]],
            join_scores=self.join_scores[is_made],
        )

    @property
    def sure_count(self) -> int:
        """How many shapes are sure. Those on the largest board count double."""
        return int((self.confidences >= SURE).sum() + self.is_sure_on_largest.sum())


def judged(
    fitter: Fitter, boards: Sequence[Board], joins: Sequence[Joins], pairs: Pairs, chance: float, vouched_for: list[int]
) -> Assembled:
    """Return the boards with a confidence for each shape.

    A shape is believed as far as it is held more firmly than by chance, and fits better than any other would.
    """
    confidences, runners_up = np.zeros(len(fitter.shapes)), np.full(len(fitter.shapes), NO_POINT)
    rival_scores, is_held = np.full(len(fitter.shapes), -np.inf), np.zeros(len(fitter.shapes), bool)
    for board, own in zip(boards, joins, strict=True):
        _find_runners_up(fitter, board, pairs, vouched_for, runners_up, rival_scores)
        # Wrong joins do not make a board with a smooth border and no gap, so there they need not beat chance.
        is_proven = len(board.members) >= _LEAST_PROVEN and is_whole(cardboard_of(fitter.shapes, board))
        over_chance = holds(fitter, own, board) - (0 if is_proven else chance)
        is_held[board.members] = over_chance[board.members] > 0
        margins = np.minimum(over_chance, own.totals - rival_scores)
        confidences[board.members] = expit(_CAUTION * margins[board.members])
        # What the user has built needs no proof.
        if fitter.shapes[first := board.members[0]].is_part:
            confidences[first], is_held[first] = 1, True
    return Assembled(
        shapes=tuple(fitter.shapes),
        noise=fitter.noise,
        chance=chance,
        boards=tuple(boards),
        confidences=confidences,
        is_held=is_held,
        runners_up=runners_up,
        joins=np.concatenate([np.empty((0, 2), int), *(own.pairs for own in joins)]),
        join_scores=np.concatenate([np.empty(0), *(own.scores for own in joins)]),
        rival_scores=rival_scores[np.isfinite(rival_scores)],
    )


def without_guesses(assembled: Assembled, rules: Sequence[Rule], vouched_for: list[int]) -> Assembled:
    """Take off the boards what is held less firmly than by chance, unless the user has said that it fits."""
    is_kept = assembled.is_held.copy()
    is_kept[vouched_for] = True
    # Two pieces that were parted can come back side by side on the strength of their other neighbours.
    joined = set(map(frozenset, assembled.joins.tolist()))
    for pair in ((rule.first, rule.second) for rule in rules if not rule.fits):
        if frozenset(pair) in joined and is_kept[list(pair)].all():
            is_kept[min(pair, key=lambda piece: (piece in vouched_for, assembled.confidences[piece]))] = False
    boards = [replace(board, members=board.members[is_kept[board.members]]) for board in assembled.boards]
    boards = [
        board
        for board in boards
        if len(board.members) > 1 or any(assembled.shapes[each].is_part for each in board.members)
    ]
    is_placed = np.isin(np.arange(len(is_kept)), [member for board in boards for member in board.members])
    is_made = is_placed[assembled.joins].all(axis=1)
    return replace(
        assembled,
        boards=tuple(boards),
        confidences=assembled.confidences * is_placed,
        joins=assembled.joins[is_made],
        join_scores=assembled.join_scores[is_made],
    )


def _find_runners_up(
    fitter: Fitter, board: Board, pairs: Pairs, vouched_for: list[int], runners_up: Ints, rival_scores: Floats
) -> None:
    """Try in each member's place the other shapes that its neighbours like best. Fill in the best, and its score."""
    poses = pairs.poses.joined(pairs.poses.swapped())
    # What the user has vouched for would win any place beside its partner.
    on_board = np.flatnonzero(np.isin(poses.hosts, board.members) & ~np.isin(poses.guests, vouched_for))
    poses, scores = poses.of(on_board), np.tile(pairs.scores, 2)[on_board]
    factors = board.factors[poses.hosts] * poses.factors
    shifts = board.factors[poses.hosts] * poses.shifts + board.shifts[poses.hosts]
    distances, nearest = map(np.asarray, KDTree(as_xy(board.shifts[board.members])).query(as_xy(shifts)))
    holders = board.members[nearest]
    tried = np.flatnonzero(
        (holders != poses.guests) & (holders != poses.hosts) & (distances < fitter.field.radii[holders] / 2)
    )
    tried = tried[ranks(holders[tried], scores[tried]) < _RIVALS_TRIED]
    fits = fitter.fit(poses.guests[tried], factors[tried], shifts[tried], board, left_out=holders[tried])
    is_best = (ranks(holders[tried], fits.scores) == 0) & (fits.scores > 0)
    best = tried[is_best]
    runners_up[holders[best]] = poses.guests[best]
    rival_scores[holders[best]] = fits.scores[is_best]
