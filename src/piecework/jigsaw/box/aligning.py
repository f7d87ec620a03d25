"""Fit a piece closely to each of its likely places on the box, and weigh the places by how well the print agrees."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from piecework.core.arrays import Bools, Floats, Points
from piecework.core.plane import UNIT_SQUARE
from piecework.core.rasters import sample
from piecework.jigsaw.box.patches import Patch
from piecework.jigsaw.box.searching import Places

_LEAST_WEIGHT = 0.02  # Of the greatest, for a sample to be used.
# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_ROUNDS = 6  # Of comparing, with a step of the fit between each two.
_WARP_SPREADS = np.array([0.2, 0.2, 0.08, 0.1, 0.04, 0.04])  # Two shifts in sides, scale, turn, and two stretches.
_INDEPENDENT_SAMPLES = 60.0  # What a patch's samples are worth against those spreads, as neighbours err together.
_CONTRAST_RANGE = (0.7, 1.45)  # Of the piece over the box. Gloss and another printer change it.
_ERROR_FLOOR = 1.0  # A mean square, in Lab units.
_SHARPNESS = 5.0  # A place's weight falls with this power of its error...
_TEXTURE_SHARPNESS = 8.0  # ...and with this power of the texture that it leaves unexplained.
_COLOUR_SPREADS = np.array([7.0, 4.0, 5.0])  # Of the difference in mean colour, under another light.
_LEAST_LEAD_OVER_BLANK = 3.5  # In log weight. With less, a plain patch of the piece's colour fits about as well.
_SAME_PLACE = 0.35  # In sides. Two fits whose corners end up nearer than this have found one place.
_TAIL_PLACES = 12  # The best places, whose runners-up show what a lead is worth.
_TAIL_RANGE = (0.3, 1.3)  # The limits on the spread of their log weights.
_UNTRIED_PLACES = 4  # Those not looked at closely count for this many of the median one that was.


@dataclass(frozen=True, slots=True)
class Alignment:
    """Arrays by place."""

    squares: Points  # (places, 4): where the corners of UNIT_SQUARE, round the print's middle, lie on the box.
    colours: Floats  # The box under each sample of the patch that was used...
    own_colours: Floats  # ...and the patch there.
    log_weights: Floats
    shows_the_print: Bools  # Whether the box there is clearly more like the piece than a blank of its colour is.


def align(box: Floats, patch: Patch, places: Places) -> Alignment:
    """Fit an affine warp at each place, by Lucas and Kanade's method. `box` has planes of Lab and of texture."""
    is_used = patch.weights > _LEAST_WEIGHT * patch.weights.max()
    weights = (patch.weights[is_used] / patch.weights[is_used].sum()).astype(np.float32)
    rows, cols = np.nonzero(is_used)
    points = (cols + 1j * rows - (len(is_used) - 1) * (0.5 + 0.5j)) / patch.samples_per_side
    own_mean = weights @ patch.lab[is_used]
    own = patch.lab[is_used] - own_mean
    slopes = np.array(np.gradient(patch.lab, axis=(0, 1)))
    down, right = slopes[:, is_used, :, None] * patch.samples_per_side
    moves = _moves(points)
    slopes = right * moves.real[:, None] + down * moves.imag[:, None]
    slopes -= np.tensordot(weights, slopes, 1)
    weighted_slopes = (slopes * weights[:, None, None]).reshape(-1, len(_WARP_SPREADS)).astype(np.float32)
    curvature = weighted_slopes.T @ slopes.reshape(weighted_slopes.shape)

    warps = np.zeros((len(places.centres), len(_WARP_SPREADS)))
    centres, factors = places.centres[:, None], places.factors[:, None]
    for remaining in reversed(range(_ROUNDS)):
        planes = sample(box, (centres + factors * (points + warps @ moves.T)) * patch.samples_per_side)
        means = weights @ planes
        pattern = planes[..., :3] - means[:, None, :3]
        contrasts = ((own**2).sum(axis=1) @ weights / ((pattern**2).sum(axis=2) @ weights + _ERROR_FLOOR)) ** 0.5
        differences = pattern * contrasts.clip(*_CONTRAST_RANGE)[:, None, None] - own
        # The mean of the distances, and not of their squares, so that a glint counts for little.
        errors = (np.sqrt(np.einsum("psk,psk->ps", differences, differences)) @ weights) ** 2 + _ERROR_FLOOR
        if remaining:
            stiffness = errors[:, None] / _INDEPENDENT_SAMPLES / _WARP_SPREADS**2
            pulls = differences.reshape(len(warps), -1) @ weighted_slopes + stiffness * warps
            stiffened = curvature + stiffness[:, None] * np.eye(len(_WARP_SPREADS))
            warps -= np.linalg.solve(stiffened, pulls[..., None])[..., 0]

    likeness = _correlations(planes[..., 3] - means[:, 3:], patch.texture[is_used], weights).clip(0, 0.98)
    log_weights = -_SHARPNESS * np.log(errors) - _TEXTURE_SHARPNESS * np.log1p(-(likeness**2))
    blank_error = (np.linalg.norm(own, axis=1) @ weights) ** 2 + _ERROR_FLOOR
    shows_the_print = log_weights > -_SHARPNESS * np.log(blank_error) + _LEAST_LEAD_OVER_BLANK
    log_weights -= ((warps / _WARP_SPREADS) ** 2).sum(axis=1) / 4
    log_weights -= 2 * np.log1p((((means[:, :3] - own_mean) / _COLOUR_SPREADS) ** 2).sum(axis=1) / 3)
    squares = centres + factors * (UNIT_SQUARE + warps @ _moves(UNIT_SQUARE).T)
    log_weights[_is_outdone(squares, log_weights)] = -np.inf
    return Alignment(squares, planes[..., :3], own + own_mean, log_weights, shows_the_print)


def chances_of(log_weights: Floats, priors: Floats) -> Floats:
    """Return the chance that each place is the true one.

    Nearly all the places are false, so the spread among the runners-up shows what a lead is worth for this print.
    """
    ranked = np.sort(log_weights[np.isfinite(log_weights)])[::-1]
    tail = ranked[1:_TAIL_PLACES]
    spread = np.clip((tail - tail.min()).mean() if len(tail) > 2 else np.inf, *_TAIL_RANGE)
    untried = np.median(ranked) / spread + np.log(_UNTRIED_PLACES)
    return np.asarray(softmax(np.append(log_weights / spread + priors, untried))[:-1])


def _correlations(centred: Floats, own: Floats, weights: Floats) -> Floats:
    own = own - weights @ own
    return np.asarray(centred @ (own * weights) / np.sqrt((centred**2 @ weights) * (own**2 @ weights) + 1e-6))


def _moves(points: Points) -> Points:
    """Return how one unit of each term of a warp moves each point, on a new last axis."""
    ones = np.ones_like(points)
    return np.column_stack([ones, 1j * ones, points, 1j * points, points.conj(), 1j * points.conj()])


def _is_outdone(squares: Points, log_weights: Floats) -> Bools:
    """Tell which places have slid onto a better one."""
    together = np.abs(squares[:, None] - squares).mean(axis=2) < _SAME_PLACE
    rank = np.argsort(np.argsort(-log_weights, kind="stable"))
    return np.asarray((together & (rank < rank[:, None])).any(axis=1))
