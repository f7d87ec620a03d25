"""The order in which a person lays the pieces: each joins what is laid, and a photo is left as seldom as can be.

Choosing the photos is the game of Flood-It, whose best play is NP-hard, so this looks only one visit ahead.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from piecework.assembly.boards import SURE, Board
from piecework.jigsaw.layout import Layout, Place
from piecework.jigsaw.report.outcomes import Outcome

BUILT = ""
"""Stands for a neighbour that was built before the guide began."""

_PHOTOS_WEIGHED = 12  # Those with the largest share of their pieces within reach.


@dataclass(frozen=True, slots=True)
class Step:
    name: str
    on_frame: bool
    neighbours: tuple[str | None, ...]  # Those of earlier steps: above, right, below and left.


def names_in_guide(outcomes: Sequence[Outcome], layout: Layout) -> dict[int, str]:
    """Return the name of each place that counts, with BUILT for every view of the main part."""
    names = {outcome.piece: outcome.name for outcome in outcomes if outcome.piece is not None and outcome.placement}
    if layout.main_part is not None:
        main_key = layout.places[layout.main_part].key
        for index, place in enumerate(layout.places):
            if layout.duplicates.get(place.key, place.key) == main_key:
                names[index] = BUILT
    return names


def order_steps(outcomes: Sequence[Outcome], layout: Layout) -> list[Step]:
    """Return board after board, the main part's first, and then the lone pieces that the box picture places."""
    names, neighbours, places = names_in_guide(outcomes, layout), layout.neighbours, layout.places
    centres = {index: places[index].centre for index in names}
    laid = {index for index, name in names.items() if name == BUILT}
    main_board = None if layout.main_part is None else places[layout.main_part].board
    steps = []
    for number in sorted(range(len(layout.boards)), key=lambda number: number != main_board):
        members = {index: centres[index] for index in names if places[index].board == number}
        if not any(neighbours[index] for index in members):
            continue  # A built part that joins nothing has nowhere to go.
        for index in _Flood(members, neighbours, places).order(laid & members.keys()):
            earlier = sorted(laid.intersection(neighbours[index]), reverse=True)
            around = {_direction(centres[index], places[other], centres[other]): names[other] for other in earlier}
            on_frame = _is_on_frame(places[index], layout.boards[number])
            steps.append(Step(names[index], on_frame, tuple(map(around.get, range(4)))))
            laid.add(index)
    lone = (each.placement for each in outcomes if each.placement and each.placement.board is None)
    return steps + [Step(each.name, False, (None,) * 4) for each in lone if each.on_box]


class _Flood:
    """Grows one board, by all that one photo can add to it at a time."""

    def __init__(
        self, centres: Mapping[int, complex], neighbours: Sequence[list[int]], places: Sequence[Place]
    ) -> None:
        self._neighbours = {index: [other for other in neighbours[index] if other in centres] for index in centres}
        self._photos = {index: places[index].photo for index in centres}
        # A doubtful piece is easier to judge once its neighbours are in.
        self._doubtful = {index for index in centres if places[index].confidence < SURE}
        self._reading_order = {
            index: places[index].cell or (round(centre.imag), centre.real) for index, centre in centres.items()
        }
        self._waiting = set(centres)
        self._unreached = set(centres)
        self._waiting_counts = Counter(self._photos.values())
        self._within_reach: dict[int, set[int]] = defaultdict(set)  # By photo, and without the doubtful pieces.

    def order(self, built: set[int]) -> Iterator[int]:
        for index in built:
            self._lay(index)
        visit: list[int] = []
        while self._waiting:
            staying = visit and self._visit(self._photos[visit[-1]])
            visit = staying or self._best_visit() or [self._fresh_start()]
            for index in visit:
                self._lay(index)
            yield from visit

    def _lay(self, index: int) -> None:
        self._waiting.remove(index)
        self._waiting_counts[self._photos[index]] -= 1
        self._within_reach[self._photos[index]].discard(index)
        for other in self._unreached.intersection(self._neighbours[index]) - self._doubtful:
            self._within_reach[self._photos[other]].add(other)
        self._unreached.difference_update([index, *self._neighbours[index]])

    def _best_visit(self) -> list[int]:
        """Return a visit that empties its photo, or else the one that brings the most new pieces within reach."""
        shares = {photo: len(near) / self._waiting_counts[photo] for photo, near in self._within_reach.items() if near}

        def worth(visit: list[int]) -> tuple[bool, int, int]:
            reached = self._unreached.intersection(other for index in visit for other in self._neighbours[index])
            return len(visit) == self._waiting_counts[self._photos[visit[0]]], len(reached), len(visit)

        ripest = heapq.nlargest(_PHOTOS_WEIGHED, shares, key=shares.__getitem__)
        return max(map(self._visit, ripest), key=worth, default=[])

    def _visit(self, photo: int) -> list[int]:
        """Return all that can be laid from a photo without leaving it."""
        seen = set(self._within_reach[photo])
        queue, visit = sorted((self._reading_order[index], index) for index in seen), []
        while queue:
            visit.append(index := heapq.heappop(queue)[1])
            for other in self._waiting.intersection(self._neighbours[index]) - seen - self._doubtful:
                if self._photos[other] == photo:
                    seen.add(other)
                    heapq.heappush(queue, (self._reading_order[other], other))
        return visit

    def _fresh_start(self) -> int:
        """Return a doubtful piece that joins what is laid, or else the top left one of the rest."""
        choices = (self._waiting - self._unreached) or self._waiting
        return min(choices, key=lambda index: (index in self._doubtful, self._reading_order[index], index))


def _direction(centre: complex, other: Place, other_centre: complex) -> int:
    """Return where a neighbour lies: 0 above, 1 right, 2 below or 3 left. Of a part, its nearest point counts."""
    offsets = (other.anchors[1] if other.anchors else np.array([other_centre])) - centre
    return round(float(np.angle(offsets[np.abs(offsets).argmin()])) / (np.pi / 2) + 1) % 4


def _is_on_frame(place: Place, board: Board) -> bool:
    if place.cell is None or not board.framed:
        return False
    return place.cell[0] in (0, board.rows - 1) or place.cell[1] in (0, board.cols - 1)
