"""Fit how each photo distorts its pieces, from stretches of outline that are known to meet.

True mates share one curve, so whatever differs between them is the photos' doing. Every effect is modelled as a
smooth field over each photo, and all are fitted in one least-squares problem. The *owners* of the curves are whatever
gets a correction of its own: sides for the grid solver, and whole pieces for the free-form one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, cg

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import cross, dot, unit

# Tuned on the real jigsaws of docs/figures.md.
DISTORTION_SPREADS = np.array([0.03, 0.012, 0.012, 0.006, 0.003, 0.003])
"""How large each distortion typically is: scale, two stretches, fatness, and two terms of fatness by direction."""

LIGHTNESS_WEIGHT = 0.6
"""What a step in lightness counts for beside one in chroma, as light changes between photos more than hue does."""

# How large the terms of a field typically are, beside its constant: two slopes and three curvatures.
_TERM_SPREADS = np.array([1, 0.8, 0.8, 0.25, 0.25, 0.25])
_GAP_NOISE = 0.008  # In typical sides. It is several times a point's own, as neighbouring points err together.
_OUTLIER_GAP = 0.01  # In typical sides. A join with this gap counts half.
_TOLERANCE = 1e-6  # The share of the first residual at which the fit stops.


@dataclass(frozen=True, slots=True, kw_only=True)
class Meetings:
    """Pairs of points that should coincide, with shape (joins, points). Each is measured from its piece's centre."""

    joins: Ints  # (joins, 2): the owners of the fixed and the moving points.
    fixed: Points
    fixed_normals: Points
    moving: Points
    moving_normals: Points
    turns: Points  # (joins,): what turns the moving points to lie against the fixed ones.
    rms_gaps: Floats  # (joins,)


def spot_of(point_px: complex, size_px: tuple[int, int]) -> complex:
    """Return where a point lies in its photo, from -1 to 1 both ways."""
    return complex(2 * point_px.real / size_px[0] - 1, 2 * point_px.imag / size_px[1] - 1)


def fit_distortions(photos: Ints, spots: Points, meetings: Meetings, spreads: Floats = DISTORTION_SPREADS) -> Floats:
    """Return the amount of each distortion that would make the points meet, for owners in these photos and spots."""
    turns = meetings.turns[:, None]
    across = unit(meetings.fixed_normals - meetings.moving_normals * turns)
    offsets = meetings.moving * turns - meetings.fixed
    offsets -= offsets.mean(axis=1, keepdims=True)
    gaps = dot(across, offsets)
    # Both curves are distorted about the one midway between them, or shrinking everything would pass for a gain.
    fixed = meetings.fixed + offsets / 2
    moving = meetings.moving - offsets / 2 / turns

    # Where either curve grows, the gap closes. What a shift or a turn of the piece can explain is no distortion.
    closing = np.concatenate([_growth(fixed, across), _growth(moving, -across / turns)], axis=-1)
    rigid, _ = np.linalg.qr(np.stack([across.real, across.imag, cross(fixed, across)], axis=-1))
    system = np.concatenate([closing, gaps[..., None]], axis=-1)
    system -= rigid @ (rigid.transpose(0, 2, 1) @ system)

    trust = 1 / (1 + (meetings.rms_gaps / _OUTLIER_GAP) ** 2)
    system *= (np.sqrt(trust) / _GAP_NOISE)[:, None, None]
    return _fit_fields(photos, spots, meetings.joins, system, spreads)


def fit_colour_shifts(photos: Ints, spots: Points, joins: Ints, steps: Floats, noise: float, spread: float) -> Floats:
    """Return what to add to one channel of each owner's colour, as a column, to level its steps across the joins."""
    noises = np.hypot(noise, steps / 2)  # A large step is more likely the picture's own.
    system = np.column_stack([np.ones(len(steps)), -np.ones(len(steps)), steps]) / noises[:, None]
    return _fit_fields(photos, spots, joins, system[:, None], np.array([spread]))


def distort(points: Points, normals: Points, amounts: Floats) -> Points:
    """Return curves moved by so much of each distortion. `amounts` has a row for each curve."""
    moved = points.copy()
    for index, move in enumerate(_unit_moves(points, normals)):
        moved += move * amounts[..., index, None]
    return moved


def _unit_moves(points: Points, normals: Points) -> Iterator[Points]:
    """Yield how one unit of each distortion moves the points: one at a time, as together they take much memory."""
    yield points
    yield points.conj()
    yield 1j * points.conj()
    yield normals
    direction = normals**2  # A wall or a shadow on one flank is, up to a shift, half of it on both.
    yield normals * direction.real
    yield normals * direction.imag


def _growth(points: Points, normals: Points) -> Floats:
    return np.stack([dot(normals, move) for move in _unit_moves(points, normals)], axis=-1)


def _fit_fields(photos: Ints, spots: Points, joins: Ints, system: Floats, spreads: Floats) -> Floats:
    """Return the amount of each effect for each owner.

    `system` has shape (joins, equations, 2 * effects + 1): the coefficients of the amounts at the
    first owner, those at the second, and the right-hand side, all in units of the noise.
    """
    effects = len(spreads)
    x, y = spots.real, spots.imag
    terms = np.column_stack([np.ones_like(x), x, y, x * x - 1 / 3, x * y, y * y - 1 / 3]) * _TERM_SPREADS
    photo_count = photos.max() + 1
    term_count = terms.shape[1]
    columns = photos[:, None] * term_count + np.arange(term_count)
    rows = np.broadcast_to(np.arange(len(photos))[:, None], columns.shape)
    by_photo = sparse.csr_array(
        (terms.ravel(), (rows.ravel(), columns.ravel())), (len(photos), photo_count * term_count)
    )
    # Scaled like this, each unknown has a prior spread of one.
    amounts_of = sparse.csr_array(sparse.kron(by_photo, np.diag(spreads)))
    at_joins = amounts_of[(joins[..., None] * effects + np.arange(effects)).ravel()]

    products = system.transpose(0, 2, 1) @ system
    in_turn = np.arange(len(joins) + 1)
    per_join = sparse.bsr_array((products[:, :-1, :-1], in_turn[:-1], in_turn)).tocsr()
    unknowns = _solve_normal_equations(at_joins, per_join, products[:, :-1, -1].ravel())
    return np.asarray(amounts_of @ unknowns).reshape(len(photos), effects)


def _solve_normal_equations(design: sparse.csr_array, weights: sparse.csr_array, pulls: Floats) -> Floats:
    """Solve (design' weights design + I) x = design' pulls, by conjugate gradients.

    Nearly every photo has a join with every other, so the matrix itself would be dense, and is never formed.
    """
    to_joins, prior = aslinearoperator(design), aslinearoperator(sparse.eye_array(design.shape[1]))
    curvature = aslinearoperator(design.T) @ aslinearoperator(weights) @ to_joins + prior
    rough_diagonal = design.power(2).T @ weights.diagonal() + 1
    unknowns, _ = cg(curvature, design.T @ pulls, rtol=_TOLERANCE, M=sparse.diags_array(1 / rough_diagonal))
    return np.asarray(unknowns)
