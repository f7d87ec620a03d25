"""Find the loose pieces and the built parts in one photo. This is where a photo becomes outlines.

Nothing here assumes a number of sides, or that the pieces have one size.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from piecework.core.pictures import Picture
from piecework.core.plane import magnification
from piecework.jigsaw.detect.candidates import Candidate, find_candidates
from piecework.jigsaw.detect.colours import describe_piece, for_colours
from piecework.jigsaw.detect.detection import Detection, Detections
from piecework.jigsaw.detect.flaws import CRUMB_AREA, mark_faint, with_flaws
from piecework.jigsaw.detect.heaps import find_heaps
from piecework.jigsaw.detect.parts import describe_part
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX
from piecework.jigsaw.detect.silhouettes import backdrop_views, silhouette_view
from piecework.jigsaw.detect.views import View, fine_views

_CRUMB_PX2 = CRUMB_AREA * BEST_SIDE_PX**2
# These were tuned on the real photos of docs/figures.md.
_FEW_THINGS = 3  # A view with no more than this in it is doubted...
_FIRM_CERTAINTY = 3.0  # ...unless the mean log-odds of one's core reach this.
_ENOUGH_SURE_SHARE = 0.5  # Of the cardboard in a view, for its scale to be believed.


def detect_pieces(photo: Picture) -> Detections:
    """Return all that is in a photo. It is empty if the photo shows no piece."""
    best = _best_view(photo)
    return _describe(photo, *best) if best else Detections(size_px=photo.full_size_px)


def _best_view(photo: Picture) -> tuple[View, list[Candidate]] | None:
    """Try views until one is convincing. Return the one with the most sure cardboard, and what is in it."""
    silhouettes = silhouette_view(photo)
    best, best_share = None, 0.0
    for view in [silhouettes] if silhouettes else chain(fine_views(photo), backdrop_views(photo)):
        candidates = find_candidates(view)
        sure = [each for each in candidates if each.is_sure]
        sure_px2 = sum(each.area_px2 for each in sure if each.is_sharp)
        sure_share = sum(each.area_px2 * each.region.certainty for each in sure) / np.count_nonzero(view.in_frame)
        if sure_px2 > _CRUMB_PX2 and sure_share > best_share:
            best, best_share = (view, candidates), sure_share
        # A busy print can give a lone piece a false scale, at which the network is less sure of it.
        is_doubted = len(candidates) <= _FEW_THINGS and all(
            each.region.certainty < _FIRM_CERTAINTY for each in candidates
        )
        cardboard_px2 = np.count_nonzero(view.planes.face > 0)
        if not is_doubted and sure_px2 > max(_ENOUGH_SURE_SHARE * cardboard_px2, _CRUMB_PX2):
            break
    return best


def _describe(photo: Picture, view: View, candidates: Sequence[Candidate]) -> Detections:
    middles = np.array([each.outlines[0].points_px.mean() for each in candidates])
    colours = for_colours(photo, view.scale_px * float(np.median(magnification(view.to_photo, middles))))
    loose = with_flaws([each for each in candidates if not each.region.is_built], view)
    pieces = [
        describe_piece(each.outlines, view.to_photo, colours, min(view.scale_px, np.sqrt(each.area_px2)), flaw)
        for each, flaw in loose
    ]
    built = sorted((each for each in candidates if each.is_part), key=lambda each: -each.area_px2)
    explained = [*(each for each, _ in loose), *built]
    return Detections(
        size_px=photo.full_size_px,
        pieces=_in_reading_order(mark_faint(pieces)),
        parts=tuple(describe_part(each, view, colours) for each in built),
        heaps_px=find_heaps(view, (each.outlines[0].points_px for each in explained)),
    )


def _in_reading_order(pieces: list[Detection]) -> tuple[Detection, ...]:
    """Sort into lines from the top, each from the left, so that a piece's number says where to look."""
    lines: list[list[Detection]] = []
    for piece in sorted(pieces, key=lambda each: each.centre_px.imag):
        if not lines or piece.centre_px.imag > lines[-1][0].centre_px.imag + lines[-1][0].side_px:
            lines.append([])
        lines[-1].append(piece)
    return tuple(each for line in lines for each in sorted(line, key=lambda each: each.centre_px.real))
