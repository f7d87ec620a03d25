"""Slide each piece over a coarse copy of the box picture, and keep the places that are worth a close fit.

There are two searches. One compares colours, and the other fine texture, which is all that grass or gravel has.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from piecework.core.arrays import Floats, Points
from piecework.jigsaw.box.patches import PATCH_SIDES, Print, texture_of

# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_FORGIVENESS = (0.9, 0.75, 0.75)  # The share of a difference in mean colour that is put down to the light.
_SAME_PLACE = 0.3  # In sides, and in radians of turn. Of two dips that are nearer, only the deeper is kept.


@dataclass(frozen=True, slots=True)
class Places:
    """A point of the print, measured in sides from its middle, lies on the box at `centre + factor * point`."""

    centres: Points
    factors: Points

    def joined(self, other: "Places") -> "Places":
        return Places(np.append(self.centres, other.centres), np.append(self.factors, other.factors))


class ColourSearch:
    """Compares a patch with every window of the box. The weighted sums of squares are matrix products."""

    def __init__(self, lab: Floats, samples_per_side: float) -> None:
        self._samples_per_side, self._size = samples_per_side, round(PATCH_SIDES * samples_per_side)
        windows = sliding_window_view(lab, (self._size, self._size), axis=(0, 1))
        self._shape = windows.shape[:2]
        self._terms = np.empty((4, self._size**2, self._shape[0] * self._shape[1]), np.float32)
        self._terms[:3] = windows.reshape(-1, 3, self._size**2).transpose(1, 2, 0)
        self._terms[3] = np.einsum("kwp,kwp->wp", self._terms[:3], self._terms[:3])

    def places(self, prints: Sequence[Print], factors: Sequence[Points], count: int) -> list[Places]:
        """Return the best places of each print, at any of its factors."""
        patches = [
            each.patch(self._samples_per_side, factor)
            for each, own in zip(prints, factors, strict=True)
            for factor in own
        ]
        weights = np.array([patch.weights.ravel() for patch in patches], np.float32)
        weighted = np.array([patch.lab.reshape(-1, 3).T for patch in patches], np.float32) * weights[:, None]
        errors = np.column_stack([-2 * weighted.reshape(len(patches), -1), weights]) @ self._terms.reshape(
            4 * self._size**2, -1
        )
        errors += np.array([(patch.weights[..., None] * patch.lab**2).sum() for patch in patches], np.float32)[:, None]
        for channel, forgiveness in enumerate(_FORGIVENESS):
            steps = weights @ self._terms[channel] - weighted[:, channel].sum(axis=1, keepdims=True)
            errors -= forgiveness * steps * steps
        by_print = np.split(errors.reshape(-1, *self._shape), np.cumsum([len(own) for own in factors])[:-1])
        return [
            _deepest_dips(maps, own, count, self._samples_per_side) for maps, own in zip(by_print, factors, strict=True)
        ]


class TextureSearch:
    """Correlates the fine detail of a patch with that of the box."""

    def __init__(self, lab: Floats, samples_per_side: float) -> None:
        self._samples_per_side = samples_per_side
        self._texture = texture_of(lab[..., 0], np.ones(lab.shape[:2], np.float32))

    def scores(self, piece: Print, factors: Points) -> Floats:
        """Return a map for each factor, in standard deviations of what other places give."""
        patches = (piece.patch(self._samples_per_side, factor) for factor in factors)
        maps = np.array(
            [cv2.matchTemplate(self._texture, patch.texture * patch.weights, cv2.TM_CCORR) for patch in patches]
        )
        return np.asarray(maps / (maps.std() + 1e-9))

    def places(self, piece: Print, factors: Points, count: int) -> Places:
        return _deepest_dips(-self.scores(piece, factors), factors, count, self._samples_per_side)


def _deepest_dips(errors: Floats, factors: Points, count: int, samples_per_side: float) -> Places:
    """Return the lowest points of a print's maps of errors, no two of them close together at a like turn."""
    reach = round(_SAME_PLACE * samples_per_side)
    are_alike = np.abs(factors[:, None] - factors) < _SAME_PLACE
    corners, chosen = np.zeros(count, complex), np.zeros(count, int)
    lowest_in_rows = errors.min(axis=2)
    for place in range(count):
        number, row = divmod(int(lowest_in_rows.argmin()), errors.shape[1])
        col = int(errors[number, row].argmin())
        corners[place], chosen[place] = complex(col, row), number
        alike, rows = are_alike[number], slice(max(row - reach, 0), row + reach + 1)
        errors[alike, rows, max(col - reach, 0) : col + reach + 1] = np.inf
        lowest_in_rows[alike, rows] = errors[alike, rows].min(axis=2)
    middle = (round(PATCH_SIDES * samples_per_side) - 1) * (0.5 + 0.5j)
    return Places((corners + middle) / samples_per_side, factors[chosen])
