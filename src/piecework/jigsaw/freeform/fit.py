"""Lay a shape against its neighbours, and score how well their whole outlines and their colours agree.

The points of all the shapes are numbered in one run. Each shape has a raster that names its nearest point, so that the
gap from anywhere to it takes one look-up. Scores are log-odds that the shapes were cut from each other.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import as_xy
from piecework.core.progress import map_in_threads
from piecework.jigsaw.distortion import LIGHTNESS_WEIGHT
from piecework.jigsaw.freeform.kernels import CELL, CONTACT_NOISES, NO_POINT, REACH, Field, fit_all, touch_all
from piecework.jigsaw.freeform.shapes import Shape

_MOST_CLAIMS = 32  # Stretches of its neighbours' outlines that one fit can claim.
_FITS_PER_TASK = 500
# Tuned on the simulated cuts of docs/figures.md.
# Straight contact proves little, so a point counts for more where its outline bends more than most of the puzzle's do.
_WEIGHT_RANGE = (0.2, 1.3)  # Of a point that is straight, and of one that is fully bent.
_STRAIGHT_RAD = 0.04  # A point that bends less is straight.
_FULL_BEND_QUANTILE = 0.55  # Of the bends of all the points. From there up, one is fully bent.
_PART_SCALE_SPREAD = 0.07  # How far a built part's scale may be wrong, as a share.


@dataclass(frozen=True, slots=True, kw_only=True)
class Noise:
    """How far true mates typically differ. The defaults suit photos that have not been corrected yet."""

    gap: float = 0.009
    scale: float = 0.035
    fatness: float = 0.008
    colour_lab: float = 10.0


@dataclass(frozen=True, slots=True)
class Board:
    """Shapes that are laid together. The poses of all other shapes mean nothing."""

    members: Ints
    factors: Points  # (shapes,): a point of a shape goes to `point * factor + shift`.
    shifts: Points


@dataclass(frozen=True, slots=True)
class Fits:
    factors: Points
    shifts: Points
    scores: Floats
    claims: Ints  # (fits, claims): the short stretches of the neighbours that it covers, padded with NO_POINT.

    def of(self, chosen: Ints) -> "Fits":
        return Fits(self.factors[chosen], self.shifts[chosen], self.scores[chosen], self.claims[chosen])

    def joined(self, other: "Fits") -> "Fits":
        return Fits(
            np.append(self.factors, other.factors),
            np.append(self.shifts, other.shifts),
            np.append(self.scores, other.scores),
            np.concatenate([self.claims, other.claims]),
        )


@dataclass(frozen=True, slots=True)
class Touches:
    """For every point of every shape on a board, how it meets the others."""

    nearest: Ints  # The point that it faces or overlaps, or NO_POINT.
    gaps: Floats
    scores: Floats  # What it adds to its shape's score.


class Fitter:
    def __init__(self, shapes: Sequence[Shape], noise: Noise, bonuses: dict[tuple[int, int], float]) -> None:
        """`bonuses` are log-odds that are added when two shapes touch."""
        self.shapes, self.noise = shapes, noise
        starts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
        rasters, origins = zip(
            *(_raster(shape, start) for shape, start in zip(shapes, starts, strict=False)), strict=True
        )
        raster_starts = np.cumsum([0, *(raster.size for raster in rasters)])
        lab = np.concatenate([shape.lab for shape in shapes]) * (LIGHTNESS_WEIGHT, 1, 1)
        self._strangers_step_lab = float(np.linalg.norm(lab - np.roll(lab, len(lab) // 3, axis=0), axis=1).mean())
        bends_rad = np.concatenate([shape.bends_rad for shape in shapes])
        self.field = Field(
            starts=starts,
            points=np.concatenate([shape.points for shape in shapes]),
            normals=np.concatenate([shape.normals for shape in shapes]),
            lab=lab,
            has_print=np.repeat([not shape.is_turned_over for shape in shapes], np.diff(starts)),
            weights=np.interp(
                bends_rad,
                (_STRAIGHT_RAD, max(float(np.quantile(bends_rad, _FULL_BEND_QUANTILE)), 2 * _STRAIGHT_RAD)),
                _WEIGHT_RANGE,
            ),
            radii=np.array([np.abs(shape.points).max() for shape in shapes]),
            rasters=np.concatenate([raster.ravel() for raster in rasters]),
            frames=np.array(
                [(start, *raster.shape[::-1]) for start, raster in zip(raster_starts, rasters, strict=False)]
            ),
            origins=np.array(origins),
            rules=np.array(list(bonuses), np.int64).reshape(-1, 2),
            bonuses=np.array(list(bonuses.values()), float),
            **self._noise_terms(),
        )
        self.point_counts = np.diff(starts)
        self.owners = np.repeat(np.arange(len(shapes)), self.point_counts)

    def with_noise(self, noise: Noise) -> "Fitter":
        """Return a fitter of the same shapes that expects true mates to differ by this much."""
        other = copy.copy(self)
        other.noise = noise
        other.field = self.field._replace(**other._noise_terms())
        return other

    def _noise_terms(self) -> dict[str, Any]:
        noise = self.noise
        # Steps in colour are taken to follow a gamma distribution of shape two, for mates and for strangers.
        by_chance = max(self._strangers_step_lab, noise.colour_lab)
        return {
            "scale_spreads": np.array([_PART_SCALE_SPREAD if each.is_part else noise.scale for each in self.shapes]),
            "gap": noise.gap,
            "fatness": noise.fatness,
            "colour_slope": 2 / noise.colour_lab - 2 / by_chance,
            "colour_best": 2 * float(np.log(by_chance / noise.colour_lab)),
        }

    @property
    def contact_gap(self) -> float:
        """The widest gap that still counts as contact."""
        return CONTACT_NOISES * self.noise.gap

    def fit(
        self, guests: Ints, factors: Points, shifts: Points, against: Board | Ints, left_out: Ints | None = None
    ) -> Fits:
        """Improve and score each guest's pose, against a board, or against one host each in that host's own frame.

        With `left_out`, one member of the board is ignored for each guest, as is the guest itself.
        """
        count = len(guests)
        fits = Fits(
            factors.astype(complex), shifts.astype(complex), np.empty(count), np.empty((count, _MOST_CLAIMS), np.int64)
        )
        nobody = np.full(count, NO_POINT)
        unmoved = Board(np.empty(0, int), np.ones(len(self.shapes), complex), np.zeros(len(self.shapes), complex))
        board, hosts = (against, nobody) if isinstance(against, Board) else (unmoved, against)
        roles = np.column_stack([guests, hosts, nobody if left_out is None else left_out]).astype(np.int64)

        def fit_span(start: int) -> None:
            span = slice(start, start + _FITS_PER_TASK)
            outputs = fits.factors[span], fits.shifts[span], fits.scores[span], fits.claims[span]
            fit_all(self.field, board.members, board.factors, board.shifts, roles[span], *outputs)

        if count > _FITS_PER_TASK:
            map_in_threads(fit_span, range(0, count, _FITS_PER_TASK))
        else:
            fit_span(0)
        return fits

    def touches(self, board: Board) -> Touches:
        count = len(self.owners)
        touches = Touches(np.full(count, NO_POINT), np.zeros(count), np.zeros(count))
        touch_all(self.field, board.members, board.factors, board.shifts, touches.nearest, touches.gaps, touches.scores)
        return touches


def _raster(shape: Shape, start: int) -> tuple[Ints, complex]:
    """Return the number of the nearest point for each cell round a shape, and where the first cell is."""
    origin = complex(*as_xy(shape.points).min(axis=0) - REACH)
    cols, rows = np.round(as_xy(shape.points - origin) / CELL).astype(int).T
    margin = round(REACH / CELL) + 1
    numbers = np.full((rows.max() + margin, cols.max() + margin), NO_POINT, np.int32)
    numbers[rows, cols] = start + np.arange(len(rows))
    is_empty = (numbers == NO_POINT).view(np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(is_empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(numbers[is_empty == 0][np.asarray(nearest, int) - 1]), origin
