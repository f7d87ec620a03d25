"""Read the box picture: square it up on a trial of some pieces, and then find every piece on it."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Floats, Ints
from piecework.core.pictures import Picture
from piecework.core.plane import UNIT_SQUARE, fit_quadrilateral, project, similarity
from piecework.core.progress import Progress, map_in_threads, silent
from piecework.jigsaw.box.finding import PLACES_KEPT, BoxFit, Query, find_pieces, refitted
from piecework.jigsaw.box.patches import Print
from piecework.jigsaw.box.rectifying import rectify
from piecework.jigsaw.box.scaling import likely_views
from piecework.jigsaw.box.view import BoxView
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.layout import BoxCandidates, Layout, Place
from piecework.jigsaw.report.cutouts import Cutout, cut_out
from piecework.jigsaw.report.sheet import Sheet, arrange_boards

_QUARTERS = 1j ** np.arange(4)
_ANY_TURN = np.exp(2j * np.pi * np.arange(32) / 32)
_DETAIL_SAMPLES_PER_SIDE = 10  # At which the pieces are ranked by how much their print varies.
# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_RETRY_SIZES = np.array([0.84, 1, 1.19])  # A piece that was missed is tried again at these times its size...
_MOST_RETRIED = 12  # ...if no more than this many were.
_FEW_PIECES = 30  # So few can all afford the search by texture.
_TEMPLATES_IN_A_TRIAL = 160  # A template is one piece at one turn.
_LEAST_TRIAL_PIECES = 8  # For a cut with no grid, whose pieces each take many turns.
_TRIALS = 2  # Rounds of finding the trial's pieces and fitting the view to them.
_LEAST_FOUND_SHARE = 0.3  # Of the trial's pieces. If no view finds so many, this is not their box.
_CONVINCING_SHARE = 0.5  # Once a view finds so many, no other is tried.
_TEXTURE_SHARE = 0.15  # Of the pieces found, those that the search by colour may miss before both are used for all.
_ENOUGH_OF_A_WHOLE_BOARD = 60  # So many pieces place a board that is solved already.


@dataclass(frozen=True, slots=True, kw_only=True)
class BoxReading:
    """The box picture squared up, and the likely places of the pieces on it."""

    view: BoxView
    candidates: BoxCandidates


def read_box(box: Picture, detected: DetectedPhotos, layout: Layout, progress: Progress) -> BoxReading | None:
    """Find the likely places of the pieces of a layout. Return None if the picture does not show these pieces."""
    sheet = arrange_boards(layout)

    def cutouts_of(photo: int) -> dict[int, Cutout]:
        return cut_out(detected.pictures.of(detected.photos[photo]), layout.in_photo(photo), layout, sheet)

    by_photo = map_in_threads(cutouts_of, range(len(detected.photos)), "Reading the box", progress)
    cutouts = [cutout for _, cutout in sorted(ChainMap(*by_photo).items())]
    queries = [
        _query(place, cutout, centre_px, sheet.side_px)
        for place, cutout, centre_px in zip(layout.places, cutouts, sheet.centres_px, strict=True)
    ]
    details = [-each.print.patch(_DETAIL_SAMPLES_PER_SIDE).variance for each in queries]
    by_detail = np.array(
        [index for index in np.argsort(details, kind="stable") if not layout.places[index].is_face_down], int
    )
    costs = np.cumsum([len(queries[index].factors) for index in by_detail])
    trial = [
        queries[index] for index in by_detail[: max(_LEAST_TRIAL_PIECES, int((costs <= _TEMPLATES_IN_A_TRIAL).sum()))]
    ]

    best_share, box_fit = _LEAST_FOUND_SHARE, None
    for from_file in _views_to_try(box, cutouts, sheet, layout, trial, progress):
        progress("Squaring up the box", 0, 1)
        share, tried = _tried(box, from_file, trial)
        if tried and share >= best_share:
            best_share, box_fit = share, tried
        if best_share >= _CONVINCING_SHARE:
            break
    if box_fit is None:
        return None

    wanted = _worth_searching(by_detail, layout)
    box_fit = replace(box_fit, by_texture=box_fit.by_texture or len(wanted) <= _FEW_PIECES)
    matches = dict(zip(wanted, find_pieces(box_fit, [queries[index] for index in wanted], progress), strict=True))
    missed = [index for index, match in matches.items() if not match.is_found]
    if 0 < len(missed) <= _MOST_RETRIED and not layout.is_settled:
        # Their corners, and so their turns and sizes, may have been misread.
        retried = [replace(queries[index], factors=np.outer(_RETRY_SIZES, _ANY_TURN).ravel()) for index in missed]
        matches.update(zip(missed, find_pieces(box_fit, retried, progress), strict=True))
    poses = np.repeat([[place.pose] for place in layout.places], PLACES_KEPT, axis=1)
    chances = np.zeros(poses.shape[:2])
    for index, match in matches.items():
        to_print = similarity(1 / sheet.side_px, -queries[index].print.centre_px / sheet.side_px) @ sheet.poses[index]
        poses[index] = [fit_quadrilateral(UNIT_SQUARE, square) @ to_print for square in match.squares]
        chances[index] = match.chances
    size = box_fit.view.size
    return BoxReading(view=box_fit.view, candidates=BoxCandidates(poses, chances, size.real * size.imag))


def _query(place: Place, cutout: Cutout, centre_px: complex, side_px: float) -> Query:
    own_print = Print.of(cutout, None if place.is_part else centre_px, side_px)
    if place.sides is None or not place.sides.is_clear:
        return Query(print=own_print, factors=_ANY_TURN, corners=None, is_flat=None)
    corners = project(place.pose, place.sides.corners_px) - place.centre
    return Query(print=own_print, factors=_QUARTERS, corners=corners, is_flat=place.sides.kinds == 0)


def _views_to_try(
    box: Picture, cutouts: Sequence[Cutout], sheet: Sheet, layout: Layout, trial: Sequence[Query], progress: Progress
) -> Iterator[Floats]:
    """Yield the view that matched features give, which allows for any skew, and then views of a square-on picture."""
    if (from_file := rectify(box, cutouts, sheet, layout)) is not None:
        yield from_file
    yield from likely_views(box, [each.print for each in trial], [each.factors for each in trial], progress)


def _tried(box: Picture, from_file: Floats, trial: Sequence[Query]) -> tuple[float, BoxFit | None]:
    """Return the share of the trial pieces that are found in a view, once it has been fitted to them, and the fit."""
    view = BoxView.framing(box, from_file)
    if view is None:
        return 0, None
    box_fit = BoxFit(view=view, colour_map=np.eye(3, 4))
    for _ in range(_TRIALS):
        matches = find_pieces(box_fit, trial, silent)
        found = [match for match in matches if match.is_found]
        if not found:
            return 0, None
        box_fit = refitted(box_fit, trial, matches)
    needs_texture = sum(each.needed_texture for each in found) > _TEXTURE_SHARE * len(found)
    return len(found) / len(trial), replace(box_fit, by_texture=needs_texture)


def _worth_searching(by_detail: Ints, layout: Layout) -> Ints:
    """Return all the pieces; of a puzzle that is solved already, only the most detailed of each board."""
    if not layout.is_settled:
        return by_detail
    by_board = (by_detail[layout.groups[by_detail] == number] for number in range(len(layout.boards)))
    return np.concatenate([members[:_ENOUGH_OF_A_WHOLE_BOARD] for members in by_board])
