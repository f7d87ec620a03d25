"""Find the tabs and sockets along the rim of a built part. Each marks the middle of a side, seam or no seam."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from piecework.core.arrays import Points
from piecework.core.plane import length, resample_loop, unit
from piecework.jigsaw.detect.detection import Part

_STEP = 0.025  # Between the points of a rim, in sides.
# Tuned on simulated half-done tables, and on the real ones of docs/figures.md. Lengths are in sides.
_LENGTH_ROUND_A_TAB = (0.4, 1.15)  # The least and the most, from one side of its neck to the other.
_WIDEST_NECK = 0.42
_LEAST_DETOUR = 2.1  # The way round a tab, over the way across its neck.
_LEAST_APART = 0.6  # Two tabs, along the rim.
_NECK_HEIGHT = 0.05  # Above the side that the tab stands on.


@dataclass(frozen=True, slots=True)
class Tabs:
    """Both tabs and sockets: a socket is the tab of the piece that is not there."""

    feet_px: Points  # Where each stands on its side.
    heads_px: Points
    headings: Points  # Along its side, one way or the other.


def find_tabs(part: Part, side_px: float) -> Tabs:
    """A tab is a stretch of rim whose ends are close together, though the way between them is long."""
    feet, heads, headings = [], [], []
    for rim in part.rims:
        points = resample_loop(rim.outline_px, round(length(rim.outline_px) / (_STEP * side_px)) + 1) / side_px
        reaches = np.arange(*np.round(np.array(_LENGTH_ROUND_A_TAB) / (2 * _STEP)).astype(int))
        middles = np.arange(len(points))
        starts, stops = (points[(middles[:, None] + sign * reaches) % len(points)] for sign in (-1, 1))
        widths = np.abs(stops - starts)
        # A wide, shallow tab is worth as much as a slim one, so a little is added to every neck.
        detours = np.where(widths < _WIDEST_NECK, 2 * _STEP * reaches / (widths + _NECK_HEIGHT), 0)
        best, detour = detours.argmax(axis=1), detours.max(axis=1)
        is_tab = (detour > _LEAST_DETOUR) & (
            detour == maximum_filter1d(detour, round(2 * _LEAST_APART / _STEP), mode="wrap")
        )
        start, stop, head = starts[middles, best][is_tab], stops[middles, best][is_tab], points[is_tab]
        necks = (start + stop) / 2
        feet.append(necks - _NECK_HEIGHT * unit(head - necks))
        heads.append(head)
        headings.append(unit(stop - start))
    return Tabs(side_px * np.concatenate(feet), side_px * np.concatenate(heads), np.concatenate(headings))
