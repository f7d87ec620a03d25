"""Undo each photo's distance and tilt, from nothing but the pieces in it.

Seen from straight above, the corners of the pieces make near rectangles of even area.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares

from piecework.core.arrays import Floats, Points
from piecework.core.plane import area, project, similarity, tilt_homography, unit

_LEAST_PIECES_FOR_TILT = 5
_MOST_CELLS = 250  # Of a built part, which bounds the time that the fit takes.
# Tuned on the real jigsaws of docs/figures.md, tilted by up to 30 degrees.
# How far a real piece typically strays from the ideal, in radians or as a share of a side.
_SKEW_SPREAD = 0.05
_SIZE_SPREAD = 0.05
_ASPECT_SPREAD = 0.09
_ASPECT_NOISE = 0.035  # What the median piece shows when the die is square.
# How large the two stretches and the two perspective terms typically are.
_TILT_SPREADS = np.array([0.04, 0.04, 0.5, 0.5])
# An effect whose chi-square is below this is taken for the pieces' own variety, and left alone.
_TILT_NOISE = 7.0
_SCALE_NOISE = 3.0


def flatten_tables(
    loose_px: Sequence[Points], built_px: Sequence[Points], sizes_px: Sequence[tuple[int, int]]
) -> list[Floats]:
    """Do as `flatten_photos` does, from the corners of both the loose pieces and the built cells in each photo.

    The cells of a part all lie one way, so they cannot tell oblong pieces from a slanted view. Loose pieces can.
    """
    samples = [cells[:: 1 + len(cells) // _MOST_CELLS] for cells in built_px]
    flattenings = flatten_photos([np.concatenate(both) for both in zip(loose_px, samples, strict=True)], sizes_px)
    aspects = np.concatenate(
        [_log_shapes(project(each, corners)).real for each, corners in zip(flattenings, loose_px, strict=True)]
    )
    if len(aspects) < _LEAST_PIECES_FOR_TILT:
        return flattenings
    oblongness = np.sqrt(max(float(np.median(aspects**2)) - _ASPECT_NOISE**2, 0))
    for photo, cells_px in enumerate(samples):
        if len(cells_px) > 4 * len(loose_px[photo]):
            cells = project(flattenings[photo], cells_px)
            # Averaged as a stretch, so that parts which lie different ways each count along their own axes.
            axes = unit(cells[:, 1] - cells[:, 0] + cells[:, 2] - cells[:, 3]) ** 2
            seen = complex((_log_shapes(cells).real * axes).mean())
            excess = (seen - oblongness * np.exp(1j * np.angle(seen)) * abs(axes.mean())) / 2
            flattenings[photo] = tilt_homography(np.array([excess.real, excess.imag, 0, 0])) @ flattenings[photo]
    return flattenings


def flatten_photos(corners_px: Sequence[Points], sizes_px: Sequence[tuple[int, int]]) -> list[Floats]:
    """Return for each photo the homography to a view from above in which a typical side has length one.

    `corners_px` holds an array of shape (pieces, 4) for each photo.
    """
    untilts = [undo_tilt(corners, size) for corners, size in zip(corners_px, sizes_px, strict=True)]
    sizes = [_log_sizes(project(untilt, corners)) for untilt, corners in zip(untilts, corners_px, strict=True)]
    common = float(np.median(np.concatenate(sizes)))
    flattenings: list[Floats] = []
    for untilt, log_sizes in zip(untilts, sizes, strict=True):
        excess = _trimmed_mean(log_sizes) - common if len(log_sizes) else 0.0
        excess *= _credence(len(log_sizes) * (excess / _SIZE_SPREAD) ** 2, _SCALE_NOISE)
        flattenings.append(similarity(np.exp(-common - excess)) @ untilt)
    return flattenings


def undo_tilt(corners_px: Points, size_px: tuple[int, int]) -> Floats:
    """Return a homography that keeps the scale of the pixels amid the pieces."""
    if len(corners_px) < _LEAST_PIECES_FOR_TILT:
        return np.eye(3)
    span_px = max(size_px)
    to_unit = similarity(1 / span_px, -corners_px.mean() / span_px)
    corners = project(to_unit, corners_px)

    def misfits(unknowns: Floats) -> Floats:
        tilt = unknowns[:4]
        log_size = unknowns[4]
        oblongness = unknowns[5]
        flat = project(tilt_homography(tilt), corners)
        shape = _log_shapes(flat)
        return np.concatenate(
            [
                tilt / _TILT_SPREADS,
                shape.imag / _SKEW_SPREAD,
                (np.abs(shape.real) - oblongness) / _ASPECT_SPREAD,
                (_log_sizes(flat) - log_size) / _SIZE_SPREAD,
            ]
        )

    start = np.array([0, 0, 0, 0, np.median(_log_sizes(corners)), 0.1])
    fit = least_squares(misfits, start, loss="soft_l1", f_scale=1.5, ftol=1e-4)
    tilt, slopes = fit.x[:4], np.asarray(fit.jac)
    covariance = np.linalg.pinv(slopes.T @ slopes)[:4, :4]
    scatter = max(float(np.mean(np.minimum(fit.fun**2, 9))), 0.3)
    chi_square = float(tilt @ np.linalg.solve(covariance, tilt)) / scatter
    return np.asarray(similarity(span_px) @ tilt_homography(tilt * _credence(chi_square, _TILT_NOISE)) @ to_unit)


def _log_shapes(corners: Points) -> Points:
    """Return the log of each piece's height over its width, and as the imaginary part its skew in radians."""
    across = corners[:, 1] - corners[:, 0] + corners[:, 2] - corners[:, 3]
    down = corners[:, 3] - corners[:, 0] + corners[:, 2] - corners[:, 1]
    return np.asarray(np.log(down / across / 1j))


def _log_sizes(corners: Points) -> Floats:
    return np.asarray(np.log(np.abs(area(corners))) / 2)


def _trimmed_mean(log_sizes: Floats) -> float:
    middle = np.quantile(log_sizes, 0.5, method="nearest")
    return float(log_sizes[np.abs(log_sizes - middle) < 3 * _SIZE_SPREAD].mean())


def _credence(chi_square: float, noise: float) -> float:
    """Return the share of a measured effect to believe: James and Stein's shrinkage."""
    return 1 - noise / chi_square if chi_square > noise else 0.0
