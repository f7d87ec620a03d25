"""Trace again the pieces that do not fit, and give each the outline that finds the best mates."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from piecework.assembly.boards import SURE, Assembly
from piecework.assembly.evidence import Evidence
from piecework.assembly.layout import NO_SIDE, mates_of
from piecework.core.arrays import Floats, Ints
from piecework.core.pictures import Picture
from piecework.core.progress import Progress, map_in_threads, thread_count
from piecework.jigsaw.detect.colours import for_colours
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.detect.retracing import CLOSE_UP_SIDE_PX, other_outlines
from piecework.jigsaw.grid.matching import Matching, match_sides
from piecework.jigsaw.grid.parameters import Parameters
from piecework.jigsaw.grid.pieces import Piece, with_outline
from piecework.jigsaw.grid.scoring import WORST_LOG_ODDS, PairFeatures, log_odds
from piecework.jigsaw.grid.shortlist import best_mates
from piecework.jigsaw.grid.sides import Sides, split_sides

# Tuned on the real jigsaws of docs/figures.md.
_MOST_ROUNDS = 3
_MOST_SUSPECTS = 150  # Pieces that are traced again in one round.
_FULL_FRAME = 1.05  # A frame with no more cells than this times the pieces at hand lacks few of them.
_MATES_TRIED = 16  # For each side of a new outline.
_LEAST_GAIN = 2.0  # In log-odds: the best of several retracings gains about this much by chance.
_NEIGHBOURHOOD = 3.0  # In sides. A new outline keeps off the detections whose middles are this near...
_SAME_PIECE = 0.75  # ...but one that is nearer than this is the piece itself.


def assemble_and_refine(
    detected: DetectedPhotos,
    pieces: Sequence[Piece],
    built_sides: Sides,
    assemble: Callable[[Matching], Assembly],
    progress: Progress,
    earlier: Parameters | None = None,
) -> tuple[Sequence[Piece], Matching, Assembly]:
    """Return the pieces with better outlines for some, their matching, and their assembly."""
    retracings: dict[int, list[Piece]] = {}
    matching = match_sides(split_sides(pieces).joined(built_sides), progress, earlier)
    assembly = assemble(matching)
    for _ in range(_MOST_ROUNDS):
        suspects = [
            each for each in _suspects(matching.evidence, assembly, len(pieces)) if not pieces[each].is_turned_over
        ]
        retracings |= retrace_pieces(
            detected, pieces, [index for index in suspects if index not in retracings], progress
        )
        better = _better_retracings({index: [pieces[index], *retracings[index]] for index in suspects}, matching)
        if not better:
            break
        pieces = [better.get(index, piece) for index, piece in enumerate(pieces)]
        earlier = matching.parameters.without_mates_of(np.array(list(better)))
        matching = match_sides(split_sides(pieces).joined(built_sides), progress, earlier)
        assembly = assemble(matching)
    return pieces, matching, assembly


def _suspects(evidence: Evidence, assembly: Assembly, loose_count: int) -> list[int]:
    """Return the pieces that are in doubt, hang by one side, or fit badly on several; the worst first."""
    joins = assembly.layout.joins()
    fits = np.zeros((evidence.piece_count, 4))
    fits[joins // 4, joins % 4] = evidence.log_odds(joins)[:, None]
    good_sides = ((fits > 0) | (evidence.border_log_odds > 0).reshape(-1, 4)).sum(axis=1)
    suspects = np.flatnonzero((assembly.confidences < SURE) | (good_sides < 2) | ((fits < 0).sum(axis=1) > 1))
    suspects = suspects[suspects < loose_count]
    # Among leftovers a piece that fits nowhere is no surprise, and other outlines would only give chance more tries.
    most = round(_MOST_SUSPECTS * evidence.mated_share**4)
    if (
        assembly.boards
        and assembly.boards[0].framed
        and assembly.boards[0].rows * assembly.boards[0].cols <= _FULL_FRAME * evidence.piece_count
    ):
        most = _MOST_SUSPECTS
    return [int(index) for index in suspects[np.argsort(fits[suspects].sum(axis=1), kind="stable")][:most]]


def retrace_pieces(
    detected: DetectedPhotos, pieces: Sequence[Piece], suspects: list[int], progress: Progress
) -> dict[int, list[Piece]]:
    """Return the other retracings of each suspect."""
    suspects = sorted(suspects, key=lambda index: pieces[index].photo)
    loading = threading.Lock()

    @lru_cache(maxsize=thread_count())
    def views(photo: int) -> tuple[Picture, Picture, float]:
        picture = detected.pictures.of(detected.photos[photo])
        side_px = detected.detections[photo].side_px
        close = picture.resized(max(picture.full_size_px) * CLOSE_UP_SIDE_PX / side_px)
        return close, for_colours(picture, side_px), side_px

    def retracings(index: int) -> list[Piece]:
        piece = pieces[index]
        with loading:
            close, colours, side_px = views(piece.photo)
        neighbours = [
            other
            for other in detected.detections[piece.photo].pieces
            if _SAME_PIECE < abs(other.centre_px - piece.detection.centre_px) / side_px < _NEIGHBOURHOOD
        ]
        drafts = (
            with_outline(piece, detection)
            for detection in other_outlines(close, colours, piece.detection, piece.flattening, neighbours)
        )
        return [draft for draft in drafts if draft is not None]

    return dict(zip(suspects, map_in_threads(retracings, suspects, "Refining outlines", progress), strict=True))


def _better_retracings(choices: dict[int, list[Piece]], matching: Matching) -> dict[int, Piece]:
    """Return the best of each piece's choices, where it clearly beats the first."""
    if not choices:
        return {}
    owners = np.array([index for index, drafts in choices.items() for _ in drafts])
    merits = _merits([draft for drafts in choices.values() for draft in drafts], owners, matching)
    better = {}
    for index, drafts in choices.items():
        own_merits = merits[owners == index]
        if own_merits.max() > own_merits[0] + _LEAST_GAIN:
            better[index] = drafts[own_merits.argmax()]
    return better


def _merits(drafts: Sequence[Piece], owners: Ints, matching: Matching) -> Floats:
    return np.asarray(best_free_fits(drafts, owners, matching).sum(axis=1))


def best_free_fits(drafts: Sequence[Piece], owners: Ints, matching: Matching, shunned: Ints | None = None) -> Floats:
    """Return the log-odds of the best mate of each side of each draft, among the sides that are free for it.

    A draft is another outline for its owner, a piece of the matching. The `shunned` pieces offer no mates.
    """
    count = len(matching.sides)
    owner_sides = (4 * owners[:, None] + np.arange(4)).ravel()
    sides = matching.sides.joined(matching.parameters.calibration.of(owner_sides).applied_to(split_sides(drafts)))
    kinds, is_draft = sides.kinds, np.arange(len(sides)) >= count
    is_offered = ~is_draft
    holders = mates_of(matching.parameters.sure_joins, count)
    if shunned is not None:
        is_offered[:count] = ~np.isin(np.arange(count) // 4, shunned) & (
            (holders == NO_SIDE) | np.isin(holders // 4, shunned)
        )
    pairs = np.concatenate(
        [
            best_mates(
                sides,
                np.flatnonzero(is_draft & (kinds == kind)),
                np.flatnonzero(is_offered & (kinds == -kind)),
                _MATES_TRIED,
            )
            for kind in (1, -1)
        ]
    )
    owner = owner_sides[pairs[:, 0] - count] // 4
    taken_by = holders[pairs[:, 1]]
    pairs = pairs[(pairs[:, 1] // 4 != owner) & ((taken_by == NO_SIDE) | (taken_by // 4 == owner))]

    # A flat side is worth a chance fit: less than a true tab, which a poor outline may have lost.
    merits = np.where(sides.border_log_odds > 0, np.log(count) / 2, WORST_LOG_ODDS)
    np.maximum.at(merits, pairs[:, 0], log_odds(PairFeatures(sides).of(pairs), matching.parameters.weights))
    return np.asarray(merits[count:].reshape(-1, 4))
