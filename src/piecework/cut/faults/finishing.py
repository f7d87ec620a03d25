"""Turn a network's edges into the curves that will be written, and find the faults of those very curves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from piecework.core.arrays import Points
from piecework.core.plane import arc_lengths, length
from piecework.core.progress import map_in_threads
from piecework.cut.faults.detection import Fault, Requirements, find_faults
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.shapes import simplified
from piecework.drawing.curves import FLATNESS_MM, Curve, flattened, is_straight, straight_curve
from piecework.drawing.fitting import fit_curve

# A written curve is within 0.02 mm of the designed line. Sampling, idle points and rounding take the rest of that.
_TOLERANCE_MM = 0.0155
_CLOSE_TOLERANCE_MM = 0.004  # For the outline, which gives the size, and round a neck that would be too thin.
_IDLE_POINT_MM = 0.001  # A point this near the line between its neighbours adds nothing.
_DECIMALS = 3  # As SVG files are written.
_POLYLINE_FLATNESS_MM = 0.005  # How far straight segments may be from the curve that they stand for.
_SAME_LENGTH_MM = 0.01  # A stretch this near in length to a segment between the same two nodes is that segment.


@dataclass(frozen=True, slots=True)
class Finished:
    """A cut as it will be written."""

    network: Network  # Its edges follow the curves.
    curves: list[Curve]  # One for each edge.
    faults: list[Fault]

    def shifted(self, by_mm: complex) -> "Finished":
        faults = [replace(each, x_mm=each.x_mm + by_mm.real, y_mm=each.y_mm + by_mm.imag) for each in self.faults]
        return Finished(self.network.shifted(by_mm), [curve + by_mm for curve in self.curves], faults)


class KnownCurves:
    """The bent segments of a file that is being changed. What was not changed is written again exactly as it was."""

    def __init__(self, curves: Sequence[Curve] = ()) -> None:
        bent = [segment for curve in curves for segment in curve[~is_straight(curve)].round(_DECIMALS)]
        self._segments = {(each[0], each[-1]): each for segment in bent for each in (segment, segment[::-1])}
        self._nodes = {start for start, _ in self._segments}

    def fit(self, edge: Points, tolerance_mm: float) -> Curve:
        """Return a curve along an edge, made of known segments wherever the edge still follows one."""
        if not self._nodes:
            return curve_along(edge, tolerance_mm)
        rounded, arcs = edge.round(_DECIMALS).tolist(), arc_lengths(edge)
        parts, done = [], 0
        for start, end in pairwise(index for index, point in enumerate(rounded) if point in self._nodes):
            segment, along_mm = self._segments.get((rounded[start], rounded[end])), arcs[end] - arcs[start]
            if segment is not None and abs(length(flattened(segment[None])) - along_mm) < _SAME_LENGTH_MM:
                parts += [curve_along(edge[done : start + 1], tolerance_mm), segment[None]]
                done = end
        return np.concatenate([*parts, curve_along(edge[done:], tolerance_mm)])


def finish(
    network: Network, requirements: Requirements, *, polylines: bool = False, known: KnownCurves | None = None
) -> Finished:
    """Fit every edge. If the curves have thin necks, fit the pieces that have them again more closely."""
    fit, tolerances_mm = (known or KnownCurves()).fit, np.where(network.is_outer, _CLOSE_TOLERANCE_MM, _TOLERANCE_MM)
    curves = map_in_threads(lambda number: fit(network.edges[number], tolerances_mm[number]), range(len(network.edges)))
    usual = _checked(network, curves, requirements, polylines)
    thin = {usual.network.piece_at(complex(each.x_mm, each.y_mm)) for each in usual.faults if each.kind == "thin neck"}
    if not thin:
        return usual
    is_near = network.borders([piece for piece in thin if piece is not None])
    closer = [
        curve_along(edge, _CLOSE_TOLERANCE_MM) if near else curve
        for edge, curve, near in zip(network.edges, curves, is_near, strict=True)
    ]
    return min(usual, _checked(network, closer, requirements, polylines), key=lambda each: len(each.faults))


def curve_along(path: Points, tolerance_mm: float = _TOLERANCE_MM) -> Curve:
    """Return a curve along a line, rounded as it will be written. A single point gives no segments."""
    if len(path) < 2:
        return np.zeros((0, 4), complex)
    path = simplified([path], _IDLE_POINT_MM)[0] if len(path) > 2 else path
    curve = fit_curve(path, tolerance_mm, keep_bounds=tolerance_mm <= _CLOSE_TOLERANCE_MM)
    straight, curve = is_straight(curve), curve.round(_DECIMALS)
    curve[straight] = straight_curve(np.append(curve[:, 0], curve[-1, -1]))[straight]
    return curve


def as_polyline(curve: Curve) -> Curve:
    """Return a curve as straight segments, for programs that read nothing else."""
    return straight_curve(flattened(curve, _POLYLINE_FLATNESS_MM).round(_DECIMALS))


def _checked(network: Network, curves: list[Curve], requirements: Requirements, polylines: bool) -> Finished:
    curves = [as_polyline(curve) for curve in curves] if polylines else curves
    lines = (flattened(curve, FLATNESS_MM) for curve in curves)
    # An edge so short that rounding has made it a point keeps its two ends.
    written = network.reshaped({number: line if len(line) > 1 else line.repeat(2) for number, line in enumerate(lines)})
    return Finished(written, curves, find_faults(written, requirements))
