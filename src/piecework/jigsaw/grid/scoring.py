"""Turn the measures of a fit into log-odds, with weights that are fitted to each puzzle."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from piecework.core.arrays import Bools, Floats, Ints
from piecework.core.plane import unit
from piecework.jigsaw.grid.fit import Fitter, Measure
from piecework.jigsaw.grid.sides import Sides

# Tuned on the real jigsaws of docs/figures.md.
# Most features are log((value + floor) / (typical + floor)), which is zero for a typical true join.
# name: (floor, typical, weight before any fitting, how far fitting may move that weight)
_FEATURES = {
    "mean gap": (0.0005, 0.004, -4.0, 2.0),
    "rms gap": (0.0005, 0.005, -1.0, 1.5),
    "scale": (0.01, 0.015, -1.5, 1.5),
    "fatness": (0.004, 0.005, -0.7, 1.0),
    "corner gap": (0.005, 0.02, -2.0, 1.5),
    "lightness step": (2.0, 3.0, -0.8, 1.0),
    "chroma step": (1.0, 2.0, -1.2, 1.0),
    "lightness scatter": (0.5, 4.0, -1.5, 1.5),
    "chroma scatter": (0.5, 2.5, -2.0, 1.5),
    "lightness variety": (0.5, 6.0, 1.2, 1.5),
    "chroma variety": (0.5, 4.0, 1.6, 1.5),
    "kink": (0.05, 0.12, -0.7, 1.0),
    "outline blur": (0.05, 0.3, 0.5, 1.0),
}
_FLOORS, _TYPICAL, _WEIGHTS, _LEEWAY = np.array(list(_FEATURES.values())).T
_IS_COLOUR = np.array([name.startswith(("lightness", "chroma")) for name in _FEATURES])
_IS_AT_CORNERS = np.array([name in ("corner gap", "kink") for name in _FEATURES])
_BUILT_CORNER_TRUST = 0.5  # The share of their weight that the features at the corners keep on a built cell.
_UNKNOWN_COLOUR = 0.5  # Between a typical true join and a typical stranger.
# The plain features: borders that run on across the join, borders that stop at it, and a constant.
PRIOR_WEIGHTS = np.append(_WEIGHTS, [2.0, -5.0, 6.0])
_PRIOR_SPREADS = np.append(_LEEWAY, [1.0, 1.0, 3.0])

WORST_LOG_ODDS = -5.0
"""No join is ruled out more firmly than this, because now and then a true mate's outline is damaged."""

# A slightly damaged outline still says something: the same as a sound one, but less firmly.
_DAMAGE_LOG_CHANCE = -1.5
_DAMAGE_TEMPERING = 0.3
_SETTLED_SLOPE = 0.02  # At this slope of the loss, the weights are within about 0.01 of their best.
_ARM_POINTS = 7  # Of a side, from a corner, which give its heading there.
_CROSSING_NOISE_RAD = 0.06  # By how much the four corners at a true crossing typically miss a full turn.
_WORN_CORNER_CHANCE = 0.05  # That they miss it by any amount.


class PairFeatures:
    """Everything that speaks for or against any pair out of a set of sides."""

    def __init__(self, sides: Sides) -> None:
        self.fitter = Fitter(sides)
        self._variety, self._is_back, self._is_built = sides.variety, sides.is_back, sides.is_built
        self._blur = (1 / np.maximum(sides.sharpness, 0.3)).mean(axis=1)

        # What leaves each end of a side at a right angle: the piece's previous side, and its next.
        indices = np.arange(len(sides)).reshape(-1, 4)
        before = np.roll(indices, 1, axis=1).ravel()
        after = np.roll(indices, -1, axis=1).ravel()
        self._flanks_flat = sides.border_log_odds[np.column_stack([before, after])] > 0
        backwards = sides.curves[before, -1 - _ARM_POINTS] - sides.curves[before, -2]
        onwards = sides.curves[after, _ARM_POINTS] - sides.curves[after, 1]
        self._flanks = unit(np.column_stack([backwards, onwards]))

    def of(self, pairs: Ints) -> Floats:
        """Return a row of features for each pair. Their weighted sum is its log-odds."""
        fits = self.fitter.fit(pairs)
        first, second = pairs.T
        # A die's lines run smoothly through a crossing, so the flanks of true mates continue each other.
        kinks_rad = np.angle(-self._flanks[first] * np.conj(self._flanks[second, ::-1] * fits.turns[:, None]))
        values = np.column_stack(
            [
                np.abs(fits.measures[:, list(Measure)]),
                self._variety[first] + self._variety[second],
                np.abs(kinks_rad).mean(axis=1),
                self._blur[first] + self._blur[second],
            ]
        )
        first_flat = self._flanks_flat[first]
        second_flat = self._flanks_flat[second, ::-1]
        measured = np.log((values + _FLOORS) / (_TYPICAL + _FLOORS))
        measured[np.ix_(self._is_back[pairs].any(axis=1), _IS_COLOUR)] = _UNKNOWN_COLOUR
        # The flanks of a built cell are mostly inside its part, and its corners are known only roughly.
        measured[np.ix_(self._is_built[pairs].any(axis=1), _IS_AT_CORNERS)] *= _BUILT_CORNER_TRUST
        return np.column_stack(
            [
                measured,
                (first_flat & second_flat).any(axis=1),
                (first_flat != second_flat).any(axis=1),
                np.ones(len(pairs)),
            ]
        )


def log_odds(features: Floats, weights: Floats) -> Floats:
    """Return the log of how much likelier each row of features is for true mates than for strangers."""
    if_sound = features @ weights
    if_damaged = _DAMAGE_LOG_CHANCE + _DAMAGE_TEMPERING * if_sound
    return np.asarray(np.logaddexp(np.logaddexp(if_sound, if_damaged), WORST_LOG_ODDS))


def colour_log_odds(features: Floats, weights: Floats) -> Floats:
    """Return what the print alone adds to the log-odds of each row of features."""
    columns = np.flatnonzero(_IS_COLOUR)
    return np.asarray(features[:, columns] @ weights[columns])


def marked_down(weights: Floats, by_log_odds: float) -> Floats:
    """Return weights that give every pair this much less."""
    return np.append(weights[:-1], weights[-1] - by_log_odds)


def crossing_log_odds(angles_rad: Floats, is_built: Bools, crossings: Ints) -> Floats:
    """Return the evidence that four corners of loose pieces meet: true ones make a full turn, however skew each is."""
    if is_built.all():
        return np.zeros(len(crossings))
    misfits_rad = angles_rad[crossings].sum(axis=1) - 2 * np.pi
    by_chance_rad = max(2 * float(angles_rad[~is_built].std()), _CROSSING_NOISE_RAD)
    if_sound = np.log(by_chance_rad / _CROSSING_NOISE_RAD)
    if_sound += ((misfits_rad / by_chance_rad) ** 2 - (misfits_rad / _CROSSING_NOISE_RAD) ** 2) / 2
    allowing_for_wear = np.logaddexp(if_sound + np.log1p(-_WORN_CORNER_CHANCE), np.log(_WORN_CORNER_CHANCE))
    return np.where(is_built[crossings].any(axis=1), 0, allowing_for_wear)


def learn_weights(features: Floats, are_mates: Bools, rivals_per_side: int) -> Floats:
    """Fit the weights to known mates and strangers, by logistic regression drawn towards the prior."""
    signs = np.where(are_mates, 1, -1)

    def margins(weights: Floats) -> Floats:
        return np.asarray(signs * (features @ weights - np.log(rivals_per_side)))

    def loss_and_slope(weights: Floats) -> tuple[float, Floats]:
        own_margins, surprise = margins(weights), (weights - PRIOR_WEIGHTS) / _PRIOR_SPREADS
        loss = np.logaddexp(0, -own_margins).sum() + surprise @ surprise / 2
        return float(loss), surprise / _PRIOR_SPREADS - features.T @ (signs * expit(-own_margins))

    def curvature(weights: Floats) -> Floats:
        errors = expit(-margins(weights))
        return np.asarray((features.T * (errors * (1 - errors))) @ features + np.diag(_PRIOR_SPREADS**-2.0))

    fit = minimize(loss_and_slope, PRIOR_WEIGHTS, jac=True, hess=curvature, method="trust-exact", tol=_SETTLED_SLOPE)
    return np.asarray(fit.x)
