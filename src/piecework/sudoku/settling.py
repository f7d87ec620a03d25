"""Let the rules settle the cells that were hard to read, without overruling those that were clear."""

from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Bools, Floats, Ints
from piecework.sudoku.puzzle import Puzzle, values_of
from piecework.sudoku.solving import Answer, solve

# In log-odds, beside the likeliest reading of a cell.
_CLEAR_HAND = 5.0  # A player's mistake is about this unlikely.
_CLEAR_INK = 2.0  # Past this, handwriting is not taken for a smudge merely because it is wrong.
_CLEAR_PRINT = 14.0  # Print is never wrong, but a reading of it can be.
_WAVERING = 2.5

_TIME_LIMIT_S = 1.0
_MOST_ADDED = 4


@dataclass(frozen=True, slots=True)
class Settled:
    puzzle: Puzzle  # As it is on the page.
    doubtful: Bools
    mistakes: Bools  # Clear entries that the solution contradicts.


def settle(rules: Puzzle, log_chances: Floats, is_handwritten: Bools) -> Settled:
    costs = log_chances.max(axis=1, keepdims=True) - log_chances
    seen = log_chances.argmax(axis=1)
    values, mistakes = seen.copy(), np.zeros(len(seen), bool)
    answer = _solved(rules, seen)
    if answer.status == "many" and (as_diagonal := _solved(replace(rules, diagonal=True), seen)).status == "unique":
        rules, answer = as_diagonal.puzzle, as_diagonal
    if answer.status == "none":
        costs[is_handwritten & (costs[:, 0] > _CLEAR_INK), 0] += _CLEAR_HAND
        limits = np.where(is_handwritten, _CLEAR_HAND, _CLEAR_PRINT)
        if (solution := _likeliest_solution(rules, costs, limits)) is None:
            return Settled(rules.with_values(seen), np.isin(np.arange(len(seen)), answer.clashes), mistakes)
        as_digit = costs[np.arange(len(seen)), solution]
        as_blank = costs[:, 0]
        mistakes = np.minimum(as_digit, as_blank) >= limits
        values = np.where(mistakes, seen, np.where(as_digit <= as_blank, solution, 0))
        answer = _solved(rules, values * ~mistakes)
    if answer.status == "many":
        values, answer = _with_missed_digits(rules, values, mistakes, costs, answer)
    doubtful = (values != seen) | mistakes | _wavering(rules, values * ~mistakes, costs, answer)
    return Settled(rules.with_values(values), doubtful, mistakes)


def _solved(rules: Puzzle, values: Ints) -> Answer:
    return solve(rules.with_values(values), time_limit_s=_TIME_LIMIT_S)


def _likeliest_solution(rules: Puzzle, costs: Floats, limits: Floats) -> Ints | None:
    """Return the full grid that disagrees least with the page, by integer programming.

    A digit in it may be what a cell shows, or lie under a blank, or be contradicted by a mistake.
    """
    from scipy import optimize, sparse  # Slow to import, and seldom needed.

    size, units = rules.size, rules.units
    prices = np.minimum(np.minimum(costs[:, 1:], costs[:, :1]), limits[:, None])
    choices = np.arange(size**3).reshape(-1, size)
    groups = np.vstack([choices, choices[units].swapaxes(1, 2).reshape(-1, size)])
    starts = np.arange(0, groups.size + 1, size)
    matrix = sparse.csr_array((np.ones(groups.size), groups.ravel(), starts), dtype=np.float64)
    result = optimize.milp(
        prices.ravel(),
        constraints=optimize.LinearConstraint(matrix, 1, 1),
        integrality=np.ones(size**3, int),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": 3 * _TIME_LIMIT_S},
    )
    return None if result.status or result.x is None else result.x.reshape(-1, size).argmax(axis=1) + 1


def _with_missed_digits(
    rules: Puzzle, values: Ints, mistakes: Bools, costs: Floats, answer: Answer
) -> tuple[Ints, Answer]:
    """Add the likeliest faint digits, if a few of them leave one solution."""
    trial = values.copy()
    offers = np.argwhere((values[:, None] == 0) & (costs[:, 1:] < _CLEAR_HAND)) + np.array([0, 1])
    for cell, digit in offers[np.argsort(costs[tuple(offers.T)])][: 3 * _MOST_ADDED]:
        if not trial[cell] and (trial != values).sum() < _MOST_ADDED:
            trial[cell] = digit
            if (fuller := _solved(rules, trial * ~mistakes)).status == "unique":
                return trial, fuller
            trial[cell] *= fuller.status == "many"
    return values, answer


def _wavering(rules: Puzzle, values: Ints, costs: Floats, answer: Answer) -> Bools:
    """Return the cells that have a second reading which is nearly as likely, and which the rules allow as well."""
    rivals = costs < _WAVERING
    rivals[np.arange(len(values)), values] = False
    if answer.status != "unique":
        # Something was probably misread, so the least sure cell is worth a look in any case.
        margins = np.sort(costs, axis=1)[:, 1]
        return np.asarray(rivals.any(axis=1) | (margins == margins.min()) & (margins < _CLEAR_PRINT))
    wavering = np.zeros(len(values), bool)
    solution = values_of(answer.solution or "")
    for cell, digit in np.argwhere(rivals):
        other = np.where(np.arange(len(values)) == cell, digit, values)
        wavering[cell] |= digit == solution[cell] or _solved(rules, other).status == "unique"
    return wavering
