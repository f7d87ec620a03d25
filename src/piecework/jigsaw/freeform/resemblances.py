"""Find two views of one piece by their whole outlines, with no corners to go by."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from piecework.core.arrays import Floats, Ints
from piecework.core.plane import as_xy, dot, project
from piecework.jigsaw.freeform.shapes import Shape
from piecework.jigsaw.identity.resemblance import DISTANT, PATTERN_OVER_SCATTER, Resemblance

_POINTS = 128  # Round each outline.
_HARMONICS = np.r_[-8:0, 2:10]  # Of an outline, whose strengths find its look-alikes.
_LANDMARKS = np.arange(4) * _POINTS // 4  # The points that are reported in both views.
# Tuned on simulated cuts that were photographed twice.
_TRIED = 6  # The nearest in those strengths, which get a fit.
_TYPICAL_GAP = 0.008  # Between two views of one piece, in sides.
_TYPICAL_SCATTER_LAB = 8.0  # Between their colours.
_MOST_ZOOM = 1.3  # The factor by which two views of one piece may differ in size and stretch.


def find_resemblances(shapes: Sequence[Shape]) -> list[Resemblance]:
    """Return pairs of loose pieces from different photos that look alike at some turn, the closest first."""
    shapes = [shape for shape in shapes if not shape.is_part]
    if len({shape.key[0] for shape in shapes}) < 2:
        return []
    chosen = [np.arange(_POINTS) * shape.rim_sizes[0] // _POINTS for shape in shapes]
    spectra = np.fft.fft([shape.points[own] for shape, own in zip(shapes, chosen, strict=True)])
    # The strengths of an outline's harmonics depend neither on its turn nor on where it starts.
    strengths = np.abs(spectra[:, _HARMONICS]) / np.abs(spectra[:, 1:2])
    nearest = np.asarray(KDTree(strengths).query(strengths, min(_TRIED, len(shapes)))[1])
    pairs = sorted(
        {(min(one, other), max(one, other)) for one, others in enumerate(nearest.tolist()) for other in others}
    )
    found = []
    for first, second in ((one, other) for one, other in pairs if shapes[one].key[0] != shapes[other].key[0]):
        lag = np.abs(np.fft.ifft(spectra[second] * spectra[first].conj())).argmax()
        resemblance = _compare(shapes[first], shapes[second], chosen[first], np.roll(chosen[second], -lag))
        if resemblance and resemblance.difference < DISTANT:
            found.append(resemblance)
    return sorted(found, key=lambda each: each.difference)


def _compare(first: Shape, second: Shape, ours: Ints, theirs: Ints) -> Resemblance | None:
    """Fit an affine map, which allows for the two cameras' tilts, from points that roughly correspond."""
    points = first.points[ours]
    terms = np.column_stack([points, points.conj(), np.ones(len(points))])
    tree = KDTree(as_xy(second.points))
    for _ in range(3):
        fit = np.linalg.lstsq(terms, second.points[theirs])[0]
        theirs = np.asarray(tree.query(as_xy(terms @ fit))[1])
    if abs(np.log(abs(fit[0]))) + abs(fit[1]) > np.log(_MOST_ZOOM):
        return None
    gaps = dot(second.normals[theirs], terms @ fit - second.points[theirs])
    scatter = _spread(first.lab[ours] - second.lab[theirs])
    return Resemblance(
        first=first.key,
        second=second.key,
        landmarks_px=(
            project(np.linalg.inv(first.flattening), points[_LANDMARKS]),
            project(np.linalg.inv(second.flattening), (terms @ fit)[_LANDMARKS]),
        ),
        flattenings=(first.flattening, second.flattening),
        difference=float(gaps.std() / _TYPICAL_GAP * np.hypot(1, scatter / _TYPICAL_SCATTER_LAB)),
        same_print=_spread(first.lab[ours]) > PATTERN_OVER_SCATTER * scatter,
    )


def _spread(lab: Floats) -> float:
    return float(np.linalg.norm(lab - lab.mean(axis=0), axis=1).mean())
