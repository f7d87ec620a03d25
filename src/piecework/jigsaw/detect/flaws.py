"""Say what is wrong with an outline: it may be cut off, hidden, run together with another, or faint."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from piecework.core.arrays import Points
from piecework.core.plane import as_xy, length
from piecework.core.rasters import sample
from piecework.jigsaw.detect.candidates import SURE_CERTAINTY, Candidate
from piecework.jigsaw.detect.detection import Detection, Flaw
from piecework.jigsaw.detect.outlines import Outline
from piecework.jigsaw.detect.views import FRAME_MARGIN_PX, View

_FRAME_REACH_PX = 1.2  # An outline this near the frame touches it.
_COVER_REACHES_PX = np.array([5.0, 16.0])  # How far outside an outline to look for a hand or the like.
# These were tuned on the real photos of docs/figures.md. Lengths are in sides, and areas in square sides.
CRUMB_AREA = 0.3  # Anything smaller must be sure, and unflawed, or it is a scrap of card or of clutter.
_TABBED_RAGGEDNESS = 28.0  # A plain outline is no piece if the others are as ragged as this.
_CLUMP_AREA = 1.6  # Pieces that touch are this many times as large as a typical one...
_CLUMP_RAGGEDNESS = 1.35  # ...and this many times as ragged.
_CUT_OFF_LENGTH = 0.16  # With more of its outline than this along the frame, a piece is cut off.
_COVER_LOG_ODDS = -2.0  # Hands are rare in training, so the network is shy of them.
_HIDDEN_LENGTH = 0.2  # With more of its outline than this beside a cover, a piece is hidden.
_BLURRED_SHARE = 0.1  # With more of its points blurred than this, an outline is unreadable.
_CLEAR_SHARPNESS = 0.5  # In log-odds per pixel. A point of an outline that is less sharp is blurred.
_OTHER_BACKGROUND_LAB = 30.0  # A piece whose surroundings differ by this from the others' is not on their table.
_CLEAR_QUANTILE = 0.75  # Of the pieces' sharpness. A piece's clarity is its own sharpness over that.
_FAINT_CLARITY = 0.72  # Below this, it may be a reflection.
_UNREADABLE_CLARITY = 0.5


def with_flaws(loose: Sequence[Candidate], view: View) -> list[tuple[Candidate, Flaw | None]]:
    """Return what may be pieces, each with what is wrong with it. Crumbs and plain shapes are left out."""
    side_px = view.scale_px
    obstructions = [obstruction_of(each.outlines[0], view, side_px) for each in loose]
    whole = [each for each, obstruction in zip(loose, obstructions, strict=True) if each.is_sure and not obstruction]
    typical_px2 = float(np.median([each.area_px2 for each in whole] or [side_px**2]))
    typical_raggedness = float(np.median([each.outlines[0].raggedness for each in whole] or [np.inf]))

    kept: list[tuple[Candidate, Flaw | None]] = []
    for each, flaw in zip(loose, obstructions, strict=True):
        outline = each.outlines[0]
        is_ragged = outline.raggedness > _CLUMP_RAGGEDNESS * typical_raggedness
        if each.area_px2 > _CLUMP_AREA * typical_px2 and is_ragged:
            flaw = flaw or "touching"
        is_blurred = (outline.sharpness < _CLEAR_SHARPNESS).mean() > _BLURRED_SHARE
        if each.region.certainty < SURE_CERTAINTY or is_blurred:
            flaw = flaw or "unreadable"
        is_plain = each.is_plain and not each.is_of_plain_cut and (typical_raggedness > _TABBED_RAGGEDNESS or flaw)
        is_crumb = each.area_px2 < CRUMB_AREA * min(typical_px2, side_px**2) and flaw
        if not is_crumb and (not is_plain or flaw in ("cut off", "hidden")):
            kept.append((each, flaw))
    return kept


def obstruction_of(outline: Outline, view: View, side_px: float) -> Flaw | None:
    """Tell whether the frame, or something on the table, hides enough of a piece to change its outline."""
    points, normals = outline.points_px, outline.normals
    step = length(points) / len(points) / side_px
    beyond_px = points + _FRAME_REACH_PX * normals + FRAME_MARGIN_PX * (1 + 1j)
    is_at_frame = sample(view.frame_with_margin, np.asarray(beyond_px)[:, None]) < 0.5
    if is_at_frame.sum() * step > _CUT_OFF_LENGTH and not _is_cropped_to(points, view):
        return "cut off"
    beside_px = points[:, None] + _COVER_REACHES_PX * normals[:, None]
    looks_covered = sample(view.planes.cover, np.asarray(beside_px / 2)) > _COVER_LOG_ODDS
    is_covered = (looks_covered & (sample(view.planes.face, np.asarray(beside_px)) < 0)).all(axis=1)
    return "hidden" if is_covered.sum() * step > _HIDDEN_LENGTH else None


def _is_cropped_to(points_px: Points, view: View) -> bool:
    """Tell whether the picture is just this outline's bounding box, as when a program has cut each piece out."""
    frame_px = cv2.boundingRect(view.in_frame.view(np.uint8))[2:]
    return bool((np.ptp(as_xy(points_px), axis=0) > np.array(frame_px) - 4 * _FRAME_REACH_PX).all())


def mark_faint(pieces: list[Detection]) -> list[Detection]:
    """Doubt what is much fainter than the other pieces: it may be a reflection, or a pattern on a rug."""
    if not pieces:
        return []
    backgrounds = np.array([piece.background_lab for piece in pieces])
    distances = np.linalg.norm(backgrounds[:, None] - backgrounds, axis=2)
    # Reflections can be as many as the pieces, but they are fainter.
    clarity = np.array([np.median(piece.sharpness) for piece in pieces])
    is_elsewhere = distances[(distances @ clarity**2).argmin()] > _OTHER_BACKGROUND_LAB
    marked = []
    for piece, elsewhere, share in zip(
        pieces, is_elsewhere, clarity / np.quantile(clarity, _CLEAR_QUANTILE), strict=True
    ):
        flaw = piece.flaw
        if elsewhere and share < _FAINT_CLARITY:
            flaw = flaw or "off the ground"
        elif share < _UNREADABLE_CLARITY:
            flaw = flaw or "unreadable"
        marked.append(replace(piece, flaw=flaw, may_be_a_reflection=bool(elsewhere or share < _FAINT_CLARITY)))
    return marked
