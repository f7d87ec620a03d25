"""Find the scale of a photo in coarse passes, and run the network once more at the scale that suits it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Pixels
from piecework.core.pictures import Picture
from piecework.core.plane import as_xy, magnification, project, similarity
from piecework.core.rasters import edge_pixels, resize, warp
from piecework.jigsaw.detect.holes import rough_faces, with_doubts_settled
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX, CERTAIN_LOG_ODDS, CLASSIC_PERIMETER, Planes, segment

FRAME_MARGIN_PX = 2
LARGEST_VIEW_PX = 5000  # On its long side. It bounds the time and the memory taken.

_LARGEST_ENLARGEMENT = 4.5  # The network makes nothing of pieces that need more.
_NEUTRAL_GREY = 128  # What shows through a transparent picture.
_SAMPLE_STEP = 2  # Of the cells that are read for the scale.
# These were tuned on the real photos of docs/figures.md.
_COARSE_SIZES_PX = (448, 160, 1024, 2048)  # Long sides at which to look for the scale, the likeliest first.
_LEAST_SURE_AREA = 0.25  # In square sides. Less sure cardboard than this gives no scale.
_SURE_LOG_ODDS = 1.5  # Nearer to zero than this, the network is in doubt.
_TRUSTED_SIDE_PX = 13  # A coarse pass that finds smaller pieces, as in a photo of very many, is not believed.
_SCALE_TOLERANCE = 1.22  # Two scales within this factor are as good as the same.
_MOST_FINE_PASSES = 3  # After each coarse one.
_OVERLOOKED_SHARE = 0.2  # If the coarse pass missed more of the cardboard than this, the fine one is repeated.
_CLOSE_UP_PX = 300  # A view as small as this holds a piece or two, and gets a margin.
_CLOSE_UP_MARGIN_PX = 40
_HOPELESS_LOG_ODDS = -2.5  # Where the coarse pass gives a face less than this, the fine one need not look...
_WORTH_SKIPPING_PIXELS = 2e6  # ...in a view that is larger than this.
_STEEP_SCALE_RATIO = 1.7  # If near pieces are this many times as large as far ones, the view is levelled.
_FRAME_SAMPLES = 32  # Along each side of the frame, to find how far a levelled view reaches.
_MOST_LEVELLING_ZOOM = 3.0  # What would be enlarged more is cropped from a levelled view.
_OVERSAMPLING = 1.2  # A levelled view is drawn from a copy this many times as large as the slanted one.
_MANY_PIECES = 15  # A view is clear enough for the 8-bit network if it has more pieces than this...
_CLEAR_BAND_PX = 0.97  # ...and the band of doubt along their outlines is narrower than this.


@dataclass(frozen=True, kw_only=True)
class View:
    """The photo at one size or from one angle, and what the network sees in it."""

    pixels: Pixels
    planes: Planes
    to_photo: Floats  # The homography from its pixels to the file's.
    in_frame: Bools  # Which of its pixels the photo shows.
    rough_faces: Floats | None = None  # What the network was told beforehand of where the cardboard is.

    def scale_samples(self) -> tuple[Floats, Floats, Floats]:
        """Return x, y and the log of the scale over BEST_SIDE_PX, at points that are surely on cardboard."""
        step = 2 * _SAMPLE_STEP
        rows, cols = np.nonzero(self.planes.core[::step, ::step] > _SURE_LOG_ODDS)
        log_scales = self.planes.log_scale[_SAMPLE_STEP * rows, _SAMPLE_STEP * cols]
        return step * cols.astype(float), step * rows.astype(float), log_scales

    @cached_property
    def side_px(self) -> float | None:
        """The side of a classic piece with tabs like those in view, or None if there is too little cardboard to say."""
        log_scales = self.scale_samples()[2]
        if not len(log_scales):
            return None
        side_px = BEST_SIDE_PX * float(np.exp(np.median(log_scales)))
        return side_px if len(log_scales) * (2 * _SAMPLE_STEP / side_px) ** 2 > _LEAST_SURE_AREA else None

    @property
    def scale_px(self) -> float:
        """That side, or failing that the one which the view was sized for."""
        return self.side_px or BEST_SIDE_PX

    @cached_property
    def frame_with_margin(self) -> Floats:
        """One where the photo shows, and zero elsewhere, with FRAME_MARGIN_PX more on every side."""
        return np.pad(self.in_frame, FRAME_MARGIN_PX).astype(np.float32)


def fine_views(photo: Picture) -> Iterator[View]:
    """Yield a view at the network's best scale, and then other guesses at that scale for as long as they are wanted."""
    tried_px: list[float] = []
    for long_side_px in _COARSE_SIZES_PX:
        if long_side_px > max(2 * photo.long_side_px, _COARSE_SIZES_PX[0]):
            continue
        view = _view_at(photo, long_side_px, None)
        side_px = view.side_px
        if side_px is None or side_px < _TRUSTED_SIDE_PX:
            continue
        for _ in range(_MOST_FINE_PASSES):
            wanted_px = min(
                long_side_px * BEST_SIDE_PX / side_px, LARGEST_VIEW_PX, _LARGEST_ENLARGEMENT * photo.long_side_px
            )
            if any(abs(np.log(wanted_px / other_px)) < np.log(_SCALE_TOLERANCE) for other_px in tried_px):
                break
            long_side_px = max(round(wanted_px), 1)
            tried_px.append(long_side_px)
            view = _view_at(photo, long_side_px, view)
            if (side_px := view.side_px) is None:
                break
            if abs(np.log(side_px / BEST_SIDE_PX)) < np.log(_SCALE_TOLERANCE) or long_side_px == LARGEST_VIEW_PX:
                break
        if side_px is not None and long_side_px in tried_px:
            view = _from_above(photo, _corrected(view))
            yield replace(view, planes=with_doubts_settled(view.pixels, view.planes, view.scale_px))


def _view_at(photo: Picture, long_side_px: int, coarse: View | None) -> View:
    picture = photo.resized(long_side_px)
    pixels = picture.on_background(_NEUTRAL_GREY)
    margin_px = _CLOSE_UP_MARGIN_PX if long_side_px < _CLOSE_UP_PX else 0
    in_frame = np.pad(np.ones(pixels.shape[:2], bool), margin_px)
    if margin_px:
        rim = edge_pixels(pixels)
        colour = np.median(rim, axis=0).tolist()
        pixels = np.asarray(cv2.copyMakeBorder(pixels, *4 * (margin_px,), cv2.BORDER_CONSTANT, value=colour), np.uint8)
    return _segmented(pixels, picture.to_full_size @ similarity(shift=-margin_px * (1 + 1j)), in_frame, coarse)


def _segmented(pixels: Pixels, to_photo: Floats, in_frame: Bools, coarse: View | None) -> View:
    """Run the network on some pixels. A coarse view tells it where the table is bare, and what can be skipped."""
    rough, wanted = None, None
    if coarse is not None:
        # The rough mask need be no sharper than the coarse pass was.
        zoom = min(1, max(coarse.in_frame.shape) / max(in_frame.shape))
        size = [max(1, round(zoom * length)) for length in in_frame.shape[::-1]]
        from_coarse = similarity(zoom) @ np.linalg.inv(to_photo) @ coarse.to_photo
        log_odds = warp(coarse.planes.face, from_coarse, size, border=cv2.BORDER_REPLICATE)
        rough = rough_faces(coarse.pixels, coarse.planes, coarse.scale_px)
        rough = warp(rough, from_coarse, size, border=cv2.BORDER_REPLICATE)
        wanted = log_odds > _HOPELESS_LOG_ODDS if in_frame.size > _WORTH_SKIPPING_PIXELS else None
    planes = segment(pixels, rough, wanted, in_8_bits=coarse is not None and _is_clear(coarse))
    if not in_frame.all():
        outside = ~in_frame
        face, core = (
            np.where(outside, np.minimum(plane, -CERTAIN_LOG_ODDS / 2), plane) for plane in (planes.face, planes.core)
        )
        planes = replace(planes, face=face, core=core)
    return View(pixels=pixels, planes=planes, to_photo=to_photo, in_frame=in_frame, rough_faces=rough)


def _is_clear(view: View) -> bool:
    """Tell whether a view shows many loose pieces and nothing else, with outlines that leave no doubt."""
    face, built = view.planes.face, view.planes.built
    area = np.count_nonzero(face > 0) / view.scale_px**2
    doubtful_band_px = np.count_nonzero(np.abs(face) < _SURE_LOG_ODDS) / (CLASSIC_PERIMETER * view.scale_px * area or 1)
    has_parts = bool((built[face[::2, ::2] > 0] > 0).any())
    return bool(area > _MANY_PIECES and doubtful_band_px < _CLEAR_BAND_PX and not has_parts)


def _corrected(view: View) -> View:
    """Run the network again if the coarse pass took much cardboard for table, and so misjudged the table's colour."""
    if view.rough_faces is None:
        return view
    faces = resize((view.planes.face > 0).astype(np.float32), view.rough_faces.shape[::-1])
    overlooked = np.maximum(faces - view.rough_faces, 0).sum()
    return (
        _segmented(view.pixels, view.to_photo, view.in_frame, view)
        if overlooked > _OVERLOOKED_SHARE * faces.sum()
        else view
    )


def _levelling(view: View) -> Floats:
    """Return the homography of a view's pixels that makes the scale everywhere what it is amid the pieces."""
    x, y, log_scales = view.scale_samples()
    middle, span_px = complex(x.mean(), y.mean()), max(view.in_frame.shape)
    offsets = as_xy((x + 1j * y - middle) / span_px)
    # In a photo of a plane, the scale to the power of two thirds is linear. The ridge keeps a lone piece level.
    nearness = np.exp((log_scales - np.median(log_scales)) * 2 / 3)
    ridge = len(x) * (BEST_SIDE_PX / span_px) ** 2 * np.eye(2)
    slopes = np.linalg.solve(offsets.T @ offsets + ridge, offsets.T @ (nearness / nearness.mean() - 1)) / span_px
    return np.asarray(np.array([[1, 0, 0], [0, 1, 0], [*slopes, 1]]) @ similarity(shift=-middle))


def _from_above(photo: Picture, view: View) -> View:
    """Return a view in which near and far pieces have one size, if in this one they are far from it."""
    x, y, log_scales = view.scale_samples()
    levelling = _levelling(view)
    if np.ptp(np.log(magnification(levelling, x + 1j * y))) < np.log(_STEEP_SCALE_RATIO):
        return view
    levelling = similarity(float(np.exp(-np.median(log_scales)))) @ levelling

    # The frame, but no further out than pieces could have been overlooked: the horizon may be in it.
    height, width = view.in_frame.shape
    frame = (np.linspace(0, width, _FRAME_SAMPLES) + 1j * np.linspace(0, height, _FRAME_SAMPLES)[:, None]).ravel()
    is_ahead = levelling[2, 0] * frame.real + levelling[2, 1] * frame.imag + levelling[2, 2] > 0
    frame = frame[is_ahead & (magnification(levelling, frame) < _MOST_LEVELLING_ZOOM)]
    extent = as_xy(project(levelling, np.append(frame, x + 1j * y)))
    size = np.ceil(np.ptp(extent, axis=0)).astype(int).tolist()
    if max(size) > LARGEST_VIEW_PX:
        return view
    from_view = similarity(shift=-complex(*extent.min(axis=0))) @ levelling
    from_photo = from_view @ np.linalg.inv(view.to_photo)

    source = photo.resized(min(max(width, height) * _OVERSAMPLING, photo.long_side_px))
    pixels = warp(
        source.on_background(_NEUTRAL_GREY),
        from_photo @ source.to_full_size,
        size,
        cv2.INTER_CUBIC,
        cv2.BORDER_REPLICATE,
    )
    in_frame = warp(view.in_frame.astype(np.uint8), from_view, size, cv2.INTER_NEAREST) > 0
    above = _segmented(pixels, np.linalg.inv(from_photo), in_frame, view)
    return above if above.side_px else view
