"""Grow, learn from what is sure, undo what is not, and grow again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.boards import SURE
from piecework.assembly.rules import Rule
from piecework.core.arrays import Bools
from piecework.core.progress import Progress
from piecework.jigsaw.freeform.calibration import calibrated, measured_noise
from piecework.jigsaw.freeform.confidence import Assembled, judged, without_guesses
from piecework.jigsaw.freeform.fit import Board, Fitter, Noise
from piecework.jigsaw.freeform.growth import LEAST_CHANCE, fit_pairs, grow_boards
from piecework.jigsaw.freeform.joins import Joins, find_joins, relaxed
from piecework.jigsaw.freeform.kernels import NO_POINT
from piecework.jigsaw.freeform.shapes import Shape
from piecework.jigsaw.freeform.shortlist import Poses, shortlist
from piecework.jigsaw.freeform.support import hangs_together

_STAGE = "Fitting outlines together"
_RULE_LOG_ODDS = 200.0  # For the user's word on two shapes, which no evidence may outweigh.
# Tuned on the simulated cuts of docs/figures.md.
_MOST_PASSES = 8
_PATIENCE = 3  # Passes in a row that make no more shapes sure.
_SLOW_GAIN, _NEARLY_BUILT = 0.1, 0.8  # As shares of the shapes. Once both hold, gaps may be wider...
_LENIENCE, _LAST_GAIN = 1.5, 2  # ...by this factor, until a pass gains no more than this.
_CHANCE_PER_LOG_SHARE = 1.5  # What a stranger can score falls by this, times the log of the share of open outline.
_ILL_FITTING_SHARE = 0.2  # A shape that fits badly along more of its outline is laid again.
_KEPT_CONFIDENCE = 0.97  # The next pass learns from shapes as sure as this, and grows from them...
_LIKELY_CONFIDENCE = 0.7  # ...or from these, if that leads nowhere.
_COVERED_GAP = 0.05  # In sides. A point this near a neighbour seeks no other.


@dataclass(slots=True)
class _Passes:
    """How the passes have gone so far."""

    count: int = 0
    best: Assembled | None = None
    gain: float = np.inf  # How many more shapes the last pass made sure than the best one before it.
    stalls: int = 0  # Passes in a row with no gain.
    is_lenient: bool = False  # Whether gaps may be wider.

    def add(self, result: Assembled) -> None:
        self.count += 1
        self.gain = np.inf if self.best is None else result.sure_count - self.best.sure_count
        self.stalls = 0 if self.gain > 0 else self.stalls + 1
        if self.gain >= 0:
            self.best = result

    def should_stop(self, boards: Sequence[Board], result: Assembled) -> bool:
        """Tell whether the last pass, which gave these, has finished the puzzle or shown that more will not help."""
        is_finished = self.count > 1 and len(boards) == 1 and (result.confidences >= _KEPT_CONFIDENCE).all()
        is_spent = self.stalls == _PATIENCE or (self.is_lenient and self.gain <= _LAST_GAIN)
        return bool(not boards or is_finished or is_spent)


def assemble_shapes(
    shapes: Sequence[Shape],
    progress: Progress,
    earlier: Assembled | None = None,
    rules: Sequence[Rule] = (),
    most_passes: int = _MOST_PASSES,
) -> Assembled:
    """Put the shapes on boards. With an `earlier` result, only the shapes that the rules name are laid afresh."""
    bonuses = _bonuses(rules)
    vouched_for = [piece for rule in rules if rule.fits for piece in (rule.first, rule.second)]
    fitter = Fitter(shapes, earlier.noise if earlier else Noise(), bonuses)
    start = _first_board(fitter, earlier, list(bonuses))
    first_chance = earlier.chance if earlier else None
    passes = _Passes()
    while True:
        # Grow the boards, and judge them.
        is_open = _open_points(fitter, start)
        pairs = fit_pairs(fitter, shortlist(fitter.shapes, is_open).joined(_wished(fitter, rules)))
        first_chance = pairs.chance if first_chance is None else first_chance
        chance = _chance_among(is_open, first_chance)
        boards = grow_boards(fitter, pairs, start, chance, lambda done: progress(_STAGE, done, len(shapes)))
        joins = [find_joins(fitter, board) for board in boards]
        result = judged(fitter, boards, joins, pairs, chance, vouched_for)
        passes.add(result)
        if passes.count >= most_passes or passes.should_stop(boards, result):
            break

        # Learn from what is sure, and take up the rest.
        passes.is_lenient |= passes.gain < _SLOW_GAIN * len(shapes) and result.is_sure_on_largest.mean() > _NEARLY_BUILT
        is_trusted = _trusted(result, boards[0], passes)
        is_kept = is_trusted & ~_taken_up(fitter, joins[0], is_trusted, passes)
        fitter, start = _learnt(fitter, boards, joins, is_trusted, is_kept, bonuses)
        if passes.is_lenient:
            # What is left has poor outlines. A hole with several walls can still tell which of them is its own.
            fitter = fitter.with_noise(replace(fitter.noise, gap=_LENIENCE * fitter.noise.gap))
    progress(_STAGE, len(shapes), len(shapes))
    assert passes.best is not None
    return without_guesses(replace(passes.best, chance=float(first_chance)), rules, vouched_for)


def _bonuses(rules: Sequence[Rule]) -> dict[tuple[int, int], float]:
    """Return what is added to the score of each pair that a rule names, with the lower number first."""
    return {
        (min(rule.first, rule.second), max(rule.first, rule.second)): _RULE_LOG_ODDS * (1 if rule.fits else -1)
        for rule in rules
    }


def _first_board(fitter: Fitter, earlier: Assembled | None, ruled_pairs: Sequence[tuple[int, int]]) -> Board | None:
    """Return the board to grow from: what was sure before and no rule names, or else the largest built part."""
    if not (earlier and earlier.boards):
        return _largest_part(fitter.shapes)
    is_ruled = np.isin(np.arange(len(fitter.shapes)), ruled_pairs)
    return _kept(fitter, earlier.boards[0], ~is_ruled & (earlier.confidences >= SURE))


def _chance_among(is_open: Sequence[Bools], first_chance: float) -> float:
    """Return the score that a stranger can reach among the points that are still open.

    The first pass sees the most strangers, and so knows best what they can reach. Fewer of them reach less.
    """
    open_share = np.concatenate(is_open).mean()
    return float(max(first_chance + _CHANCE_PER_LOG_SHARE * np.log(open_share + 1e-3), LEAST_CHANCE))


def _trusted(result: Assembled, largest: Board, passes: _Passes) -> Bools:
    """Tell which shapes the next pass is to learn from."""
    is_sure = result.confidences >= _KEPT_CONFIDENCE
    are_too_few = 2 * is_sure.sum() < len(largest.members)
    has_led_nowhere = passes.stalls == 1 and not passes.is_lenient
    return result.confidences > _LIKELY_CONFIDENCE if are_too_few or has_led_nowhere else is_sure


def _taken_up(fitter: Fitter, joins: Joins, is_trusted: Bools, passes: _Passes) -> Bools:
    """Tell which shapes are laid again even if they are trusted. None is until two passes have run."""
    if passes.count == 1:
        return np.zeros(len(fitter.shapes), bool)
    # A doubtful piece that comes back to the same place may be held there by a neighbour that is wrong too.
    is_suspect = _fits_badly(fitter, joins) | (~is_trusted & (passes.stalls > 0))
    return _with_neighbours(fitter, joins, is_suspect, 1 + passes.stalls)


def _largest_part(shapes: Sequence[Shape]) -> Board | None:
    parts = [number for number, shape in enumerate(shapes) if shape.is_part]
    if not parts:
        return None
    largest = max(parts, key=lambda number: len(shapes[number].points))
    return Board(np.array([largest]), np.ones(len(shapes), complex), np.zeros(len(shapes), complex))


def _learnt(
    fitter: Fitter,
    boards: Sequence[Board],
    joins: Sequence[Joins],
    is_sure: Bools,
    is_kept: Bools,
    bonuses: dict[tuple[int, int], float],
) -> tuple[Fitter, Board | None]:
    """Return the fitter with what the sure joins teach, and the sure heart of the largest board to grow from again."""
    shapes, growths = calibrated(fitter, boards, joins, is_sure)
    fitter = Fitter(shapes, fitter.noise, bonuses)
    start = _kept(fitter, Board(boards[0].members, boards[0].factors / growths, boards[0].shifts), is_kept)
    if start is None:
        return fitter, None
    start = relaxed(fitter, relaxed(fitter, start))
    return fitter.with_noise(measured_noise(fitter, start, find_joins(fitter, start), is_sure)), start


def _fits_badly(fitter: Fitter, joins: Joins) -> Bools:
    """Tell which shapes fit badly along much of their outline, as at an early mistake or a crack that has opened."""
    touches = joins.touches
    is_poor = (touches.nearest != NO_POINT) & (touches.scores < 0) & (np.abs(touches.gaps) > fitter.contact_gap)
    return np.asarray(np.bincount(fitter.owners, is_poor) > _ILL_FITTING_SHARE * np.bincount(fitter.owners))


def _with_neighbours(fitter: Fitter, joins: Joins, is_suspect: Bools, rings: int) -> Bools:
    """Tell which loose pieces are suspect, or within some joins of one that is. They are taken up and laid again."""
    is_loose = np.array([not shape.is_part for shape in fitter.shapes])
    is_near = is_loose & is_suspect
    for _ in range(rings):
        is_near[joins.pairs[is_near[joins.pairs].any(axis=1)]] = True
        is_near &= is_loose
    return np.asarray(is_near)


def _kept(fitter: Fitter, board: Board, is_wanted: Bools) -> Board | None:
    """Return the wanted members of a board that still hang together."""
    board = Board(board.members[is_wanted[board.members]], board.factors, board.shifts)
    if len(board.members) < 2:
        return _largest_part(fitter.shapes)
    is_held = hangs_together(fitter, find_joins(fitter, board), board)[board.members]
    return Board(board.members[is_held], board.factors, board.shifts)


def _open_points(fitter: Fitter, board: Board | None) -> list[Bools]:
    """Tell, for each shape, which of its points no neighbour on the board covers."""
    is_open = np.ones(len(fitter.owners), bool)
    if board is not None:
        touches = fitter.touches(board)
        is_open = (touches.nearest == NO_POINT) | (touches.gaps > _COVERED_GAP)
    return list(np.split(is_open, fitter.field.starts[1:-1]))


def _wished(fitter: Fitter, rules: Sequence[Rule]) -> Poses:
    """Return the poses in which the pairs that the user says fit come nearest to doing so."""
    poses = shortlist([], [])
    for pair in (np.array([rule.first, rule.second]) for rule in rules if rule.fits):
        both = [fitter.shapes[number] for number in pair]
        own = shortlist(both, [np.ones(len(shape.points), bool) for shape in both])
        poses = poses.joined(Poses(pair[own.hosts], pair[own.guests], own.factors, own.shifts))
    return poses
