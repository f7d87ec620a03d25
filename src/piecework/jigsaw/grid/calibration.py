"""Learn from sure joins how each photo distorts the shape and the light of its sides, and undo that."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from piecework.core.arrays import Floats, Ints
from piecework.core.progress import map_in_threads
from piecework.jigsaw.distortion import DISTORTION_SPREADS, Meetings, distort, fit_colour_shifts, fit_distortions
from piecework.jigsaw.grid.fit import PROBES, Fits, Fitter, Measure
from piecework.jigsaw.grid.sides import Sides

# Tuned on the real jigsaws of docs/figures.md.
_LIGHT_SPREADS = np.array([0.1, 2.0, 2.0])  # Of the light between photos: log brightness, and the two chromas.
_LIGHT_NOISE = np.array([0.08, 2.5, 2.5])  # Of the step in the same three across one true join.
_BLACK = np.array([16, 0, 0])  # With this added, CIELAB's lightness grows in proportion to its chroma under more light.


@dataclass(frozen=True, slots=True)
class Calibration:
    """The corrections to each side. They are small, so two sets of them simply add."""

    distortions: Floats  # (sides, distortions)
    light: Floats  # (sides, 3): the log of a gain, and a shift along each chroma axis.

    @classmethod
    def none(cls, side_count: int) -> "Calibration":
        return cls(np.zeros((side_count, len(DISTORTION_SPREADS))), np.zeros((side_count, len(_LIGHT_SPREADS))))

    def __add__(self, other: "Calibration") -> "Calibration":
        return Calibration(self.distortions + other.distortions, self.light + other.light)

    def of(self, sides: Ints) -> "Calibration":
        return Calibration(self.distortions[sides], self.light[sides])

    @property
    def piece_gains(self) -> Floats:
        return np.asarray(np.exp(self.light[::4, 0]))

    def applied_to(self, sides: Sides) -> Sides:
        lab = (sides.lab + _BLACK) * np.exp(self.light[:, None, :1]) - _BLACK
        lab[..., 1:] += self.light[:, None, 1:]
        return replace(sides, curves=distort(sides.curves, sides.normals, self.distortions), lab=lab.astype(np.float32))


def calibrate(sides: Sides, joins: Ints) -> Calibration:
    """Return what undoes the distortions of shape and light that these joins reveal."""
    fits = Fitter(sides).fit(joins)
    coloured = ~sides.is_back[joins].any(axis=1)
    shape = partial(_fit_distortions, sides, joins, fits)
    light = partial(_fit_light, sides, joins[coloured], fits.nearest[coloured])
    return Calibration(*map_in_threads(lambda fit: fit(), [shape, light]))


def _fit_distortions(sides: Sides, joins: Ints, fits: Fits) -> Floats:
    first, second, normals = joins[:, :1], joins[:, 1:], sides.normals
    meetings = Meetings(
        joins=joins,
        fixed=sides.curves[first, fits.nearest],
        fixed_normals=normals[first, fits.nearest],
        moving=sides.curves[second, PROBES],
        moving_normals=normals[second, PROBES],
        turns=fits.turns,
        rms_gaps=fits.measures[:, Measure.RMS_GAP],
    )
    return fit_distortions(sides.photos, sides.spots, meetings)


def _fit_light(sides: Sides, joins: Ints, nearest: Ints) -> Floats:
    lit = sides.lab + _BLACK
    first = lit[joins[:, :1], nearest].mean(axis=1)
    second = lit[joins[:, 1:], PROBES].mean(axis=1)

    def correction(channel: int, steps: Floats) -> Floats:
        return fit_colour_shifts(
            sides.photos, sides.spots, joins, steps, _LIGHT_NOISE[channel], _LIGHT_SPREADS[channel]
        )

    log_gains = correction(0, np.log(second[:, 0] / first[:, 0]))
    first = first * np.exp(log_gains[joins[:, 0]])
    second = second * np.exp(log_gains[joins[:, 1]])
    casts = [correction(channel, second[:, channel] - first[:, channel]) for channel in (1, 2)]
    return np.column_stack([log_gains, *casts])
