"""Solve a puzzle of any cut in two steps: `match_freeform` from the photos alone, and then `lay_out`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from piecework.assembly import boards as reported
from piecework.assembly.assemble import Search
from piecework.assembly.rules import ContradictionError, Rule
from piecework.core.arrays import Floats
from piecework.core.plane import similarity, turn_at_deg
from piecework.core.progress import Progress
from piecework.jigsaw.detect.detection import Key
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.freeform.confidence import Assembled
from piecework.jigsaw.freeform.coverage import cardboard_of, gaps_in, is_whole, polygon_of, squaring_turn
from piecework.jigsaw.freeform.kernels import NO_POINT
from piecework.jigsaw.freeform.resemblances import find_resemblances
from piecework.jigsaw.freeform.search import assemble_shapes
from piecework.jigsaw.freeform.shapes import Shape, make_shape, rough_flattenings, tied_flattenings
from piecework.jigsaw.identity.duplicates import chain_duplicates, find_duplicates, superseded_parts, surplus_duplicates
from piecework.jigsaw.identity.history import History
from piecework.jigsaw.layout import BoxCandidates, Gap, Layout, Place, lone_place

# Chosen on the simulated cuts of docs/figures.md.
_MOST_BACKS_SHARE = 0.3  # Of the shapes. If more might be backs, none is tried mirrored.
_FULL_BOARD_SHARE = 0.9  # With more of the shapes than this sure on one board, their look-alikes are duplicates.
_PASSES_TO_MEND = 1  # The photos are calibrated by then.


@dataclass(frozen=True, slots=True)
class FreeformFeatures:
    """What the free-form solver works out from the photos, and keeps from one solve for the next."""

    assembled: Assembled
    duplicates: dict[Key, Key]  # The detections that were passed over, each with a better one of the same thing.


@dataclass(frozen=True, slots=True)
class FreeformMatch:
    """What the photos alone say, before the user is heeded."""

    detected: DetectedPhotos
    features: FreeformFeatures

    @property
    def keys(self) -> list[Key]:
        """Those of the loose pieces, in the order by which rules name them."""
        return [shape.key for shape in self.features.assembled.shapes if not shape.is_part]

    def draft(self) -> Layout:
        return self._as_layout(self.features.assembled)

    def lay_out(self, rules: Sequence[Rule], box: BoxCandidates | None, search: Search, progress: Progress) -> Layout:
        """Return the layout that obeys the rules, or raise ContradictionError. The box places its boards later."""
        assembled = self.features.assembled
        if rules:
            assembled = assemble_shapes(assembled.shapes, progress, assembled, rules)
            joined = {frozenset(pair) for pair in assembled.joins.tolist()}
            if broken := [rule for rule in rules if (frozenset((rule.first, rule.second)) in joined) != rule.fits]:
                raise ContradictionError(broken)
        return self._as_layout(assembled)

    def _as_layout(self, assembled: Assembled) -> Layout:
        places = [lone_place(shape.key, self.detected.at(shape.key)) for shape in assembled.shapes]
        # A layout measures in roots of a typical piece's area, which fine fingers make larger than a side.
        areas = shapely.area([polygon_of(shape, 1, 0) for shape in assembled.shapes])
        is_part = np.array([shape.is_part for shape in assembled.shapes], bool)
        unit = 1.0 if is_part.all() else float(np.sqrt(np.median(areas[~is_part])))
        for index in np.flatnonzero(is_part).tolist():
            places[index] = replace(places[index], count=max(2, round(areas[index] / unit**2)))
        boards, gaps = [], []
        for number, board in enumerate(assembled.boards):
            cardboard = cardboard_of(assembled.shapes, board)
            factor = squaring_turn(cardboard) / unit
            for member in board.members.tolist():
                pose = (
                    similarity(factor)
                    @ similarity(board.factors[member], board.shifts[member])
                    @ assembled.shapes[member].flattening
                )
                places[member] = _placed(places[member], pose, number, assembled, member)
            gaps += [Gap(number, factor * centre) for centre in gaps_in(cardboard)]
            count = sum(places[member].count for member in board.members)
            boards.append(reported.Board(0, 0, count, framed=is_whole(cardboard)))
        return Layout(
            boards=tuple(boards),
            places=tuple(places),
            joins=assembled.joins,
            join_log_odds=assembled.join_scores,
            rival_log_odds=assembled.rival_scores,
            duplicates=self.features.duplicates,
            gaps=tuple(gaps),
        )


def match_freeform(detected: DetectedPhotos, history: History, progress: Progress) -> FreeformMatch:
    """Count each piece once, assemble the outlines, and turn over the pieces that lie face down."""
    flattenings = rough_flattenings(detected.detections)
    keys = [key for key in detected.keys if key not in history.laid]
    shapes = _shapes_of(keys, detected, flattenings)
    resemblances = find_resemblances(shapes)
    if duplicates := find_duplicates(detected.detections, history.batches, resemblances):
        shapes = _shapes_of(keys, detected, tied_flattenings(detected.detections, flattenings, duplicates))
    duplicates |= superseded_parts(detected, history.batches, history.shared_parts)
    shapes = sorted((shape for shape in shapes if shape.key not in duplicates), key=lambda shape: shape.is_part)
    assembled = _with_backs_turned(assemble_shapes(shapes, progress), detected, progress)
    match = FreeformMatch(detected, FreeformFeatures(assembled, duplicates))
    # Duplicates that their company does not give away show themselves once a board has no room for them.
    on_largest = assembled.is_sure_on_largest
    layout = match.draft()
    is_full = on_largest.mean() > _FULL_BOARD_SHARE
    has_its_place = {
        place.key: place.board is not None and (layout.boards[place.board].complete or bool(is_full and is_sure))
        for place, is_sure in zip(layout.places, on_largest, strict=True)
    }
    if surplus := surplus_duplicates(resemblances, has_its_place):
        duplicates = chain_duplicates(duplicates, surplus)
        is_kept = np.array([shape.key not in surplus for shape in assembled.shapes])
        rest = assembled.of(is_kept)
        assembled = assemble_shapes(rest.shapes, progress, rest, most_passes=_PASSES_TO_MEND)
        match = FreeformMatch(detected, FreeformFeatures(assembled, duplicates))
    return match


def _shapes_of(keys: Sequence[Key], detected: DetectedPhotos, flattenings: Sequence[Floats]) -> list[Shape]:
    return [make_shape(key, detected.at(key), flattenings[key[0]], detected.detections[key[0]].size_px) for key in keys]


def _with_backs_turned(assembled: Assembled, detected: DetectedPhotos, progress: Progress) -> Assembled:
    """Try the mirror images of the few plain pieces that have no sure place, and keep those that then find one."""
    shapes = assembled.shapes
    is_plain = np.array([not shape.is_part and detected.at(shape.key).may_be_a_back for shape in shapes])
    is_turned = is_plain & ~assembled.is_sure_on_largest
    while 0 < is_turned.sum() <= _MOST_BACKS_SHARE * len(shapes):
        mirrored = [shape.turned_over() if turned else shape for shape, turned in zip(shapes, is_turned, strict=True)]
        others = replace(assembled, confidences=assembled.confidences * ~is_turned)
        trial = assemble_shapes(mirrored, progress, others, most_passes=_PASSES_TO_MEND)
        if trial.is_sure_on_largest[is_turned].all():
            return trial
        is_turned &= trial.is_sure_on_largest
    return assembled


def _placed(lone: Place, pose: Floats, board: int, assembled: Assembled, member: int) -> Place:
    runner_up = int(assembled.runners_up[member])
    detection = lone.detection.backwards() if assembled.shapes[member].is_turned_over else lone.detection
    return replace(
        lone,
        detection=detection,
        pose=pose,
        turn_deg=turn_at_deg(pose, detection.centre_px),
        board=board,
        confidence=float(assembled.confidences[member]),
        runners_up=() if runner_up == NO_POINT else (runner_up,),
    )
