"""Where every piece goes. A solver returns this, and it is all that the box, the report and the guide see of one.

Lengths on a board are in *sides*: a typical piece has an area of one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.boards import SURE, Board
from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import area, project, similarity
from piecework.jigsaw.detect.detection import Detection, Key, Part

_BEND_REACH = 1.0  # In sides: how far round it an anchor bends a part.
_BEND_FADING = 0.01  # Far from every anchor, the homography alone holds.


@dataclass(frozen=True, slots=True)
class FourSides:
    """The shape of a piece of a grid. Side k runs clockwise from corner k."""

    corners_px: Points
    kinds: Ints  # 1 for a tab, -1 for a socket, and 0 for a flat side.
    is_clear: bool  # Whether the outline really has four corners.


@dataclass(frozen=True, slots=True)
class Gap:
    """A place inside a board that nothing fills."""

    board: int
    centre: complex
    cell: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """One loose piece or built part, and how it sits on its board. One that joins nothing has a pose, but no board."""

    key: Key
    detection: Detection
    pose: Floats  # The homography from its photo to its board.
    turn_deg: float  # Clockwise, from how it lies to how it sits.
    board: int | None
    confidence: float  # The chance that it has the right neighbours.
    runners_up: tuple[int, ...] = ()  # The pieces that would next best take its place, the best first.
    gain: float = 1.0  # What its lightness is multiplied by, to match the light on the others.
    cell: tuple[int, int] | None = None  # Its row and column, if its board has a grid.
    sides: FourSides | None = None
    count: int = 1  # The pieces in it.
    # A large part bends, which no homography can follow. These points of it, in its photo and on its board, do.
    anchors: tuple[Points, Points] | None = None

    @property
    def is_part(self) -> bool:
        return isinstance(self.detection, Part)

    @property
    def photo(self) -> int:
        return self.key[0]

    @property
    def centre(self) -> complex:
        """The middle of its body on the board: between its corners if it has any, as tabs pull a centroid aside."""
        points_px = self.sides.corners_px if self.sides else np.array([self.detection.centre_px])
        return complex(project(self.pose, points_px).mean())

    @property
    def is_face_down(self) -> bool:
        """Whether it must be turned over, from left to right, before it is turned and laid."""
        return bool(area(self.detection.outline_px) < 0)

    def in_photo(self, points: Points) -> Points:
        """Return where points of the board would be in this part's photo."""
        if self.anchors is not None:
            anchors_px, anchors = self.anchors
            weights = 1 / (1 + (np.abs(points[..., None] - anchors) / _BEND_REACH) ** 2) ** 2
            points = points + weights @ (project(self.pose, anchors_px) - anchors) / (
                weights.sum(axis=-1) + _BEND_FADING
            )
        return project(np.linalg.inv(self.pose), points)

    @property
    def outline(self) -> Points:
        return project(self.pose, self.detection.outline_px)


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    boards: tuple[Board, ...]  # From the largest.
    places: tuple[Place, ...]  # Joins and runners-up name them by their index here.
    joins: Ints  # (joins, 2): the pairs of pieces that are neighbours.
    join_log_odds: Floats
    rival_log_odds: Floats  # Those of the best joins that were not made.
    duplicates: Mapping[Key, Key]  # The detections that were passed over, each with a better one of the same piece.
    gaps: tuple[Gap, ...] = ()

    @property
    def main_part(self) -> int | None:
        """The index of the largest built part, if there is any."""
        parts = [index for index, place in enumerate(self.places) if place.is_part and place.key not in self.duplicates]
        return max(parts, key=lambda index: self.places[index].count, default=None)

    @property
    def neighbours(self) -> list[list[int]]:
        """For each place, those that it touches."""
        touching: list[list[int]] = [[] for _ in self.places]
        for first, second in np.unique(np.sort(self.joins, axis=1), axis=0).tolist():
            touching[first].append(second)
            touching[second].append(first)
        return touching

    @property
    def is_whole(self) -> bool:
        """Whether there are boards, and each has a border all round and no gap."""
        return bool(self.boards) and all(board.complete for board in self.boards)

    @property
    def is_settled(self) -> bool:
        """Whether it is whole, and every piece is placed and believed."""
        return self.is_whole and all(
            place.confidence >= SURE for place in self.places if place.key not in self.duplicates
        )

    @property
    def groups(self) -> Ints:
        """Each piece's board, with a further number for each piece that has none."""
        is_alone = np.array([place.board is None for place in self.places], bool)
        boards = [place.board or 0 for place in self.places]
        return np.where(is_alone, len(self.boards) + np.cumsum(is_alone) - 1, boards).astype(int)

    def turned(self, turns_deg: Mapping[int, float]) -> "Layout":
        """Return the layout with some groups turned clockwise. A board with a grid must turn by whole quarters."""
        boards = list(self.boards)
        for number, board in enumerate(boards):
            if round(turns_deg.get(number, 0) / 90) % 2:
                boards[number] = replace(board, rows=board.cols, cols=board.rows)
        places = (
            self._turned_place(place, turns_deg.get(group, 0))
            for place, group in zip(self.places, self.groups.tolist(), strict=True)
        )
        gaps = (self._turned_gap(gap, turns_deg.get(gap.board, 0)) for gap in self.gaps)
        return replace(self, boards=tuple(boards), places=tuple(places), gaps=tuple(gaps))

    def in_photo(self, photo: int) -> list[int]:
        """Return the indices of the places whose pieces lie in one photo."""
        return [index for index, place in enumerate(self.places) if place.photo == photo]

    def as_photographed(self) -> "Layout":
        """Return the layout with the main part's board turned as nearly as it can be to how its photo shows it."""
        if self.main_part is None:
            return self
        main = self.places[self.main_part]
        has_grid = main.board is not None and self.boards[main.board].rows > 0
        turn_deg = 90 * round(main.turn_deg / 90) if has_grid else main.turn_deg
        return self.turned({int(self.groups[self.main_part]): -turn_deg})

    def _turned_place(self, place: Place, turn_deg: float) -> Place:
        turn = np.exp(1j * np.radians(turn_deg))
        return replace(
            place,
            pose=similarity(turn) @ place.pose,
            turn_deg=(place.turn_deg + turn_deg) % 360,
            cell=self._turned_cell(place.board, place.cell, turn_deg),
            anchors=place.anchors and (place.anchors[0], place.anchors[1] * turn),
        )

    def _turned_gap(self, gap: Gap, turn_deg: float) -> Gap:
        return Gap(
            gap.board, gap.centre * np.exp(1j * np.radians(turn_deg)), self._turned_cell(gap.board, gap.cell, turn_deg)
        )

    def _turned_cell(self, board: int | None, cell: tuple[int, int] | None, turn_deg: float) -> tuple[int, int] | None:
        if cell is not None and board is not None:
            rows, cols = self.boards[board].rows, self.boards[board].cols
            for _ in range(round(turn_deg / 90) % 4):
                cell, rows, cols = (cell[1], rows - 1 - cell[0]), cols, rows
        return cell


@dataclass(frozen=True, slots=True)
class BoxCandidates:
    """The likeliest places of each piece of a layout on the box picture, seen square on and measured in sides."""

    poses: Floats  # (pieces, places, 3, 3): homographies from the piece's photo, the best first.
    chances: Floats  # (pieces, places)
    area: float  # Of the picture, and so about how many pieces it has room for.


def lone_place(key: Key, detection: Detection) -> Place:
    """Return the place of something that joins nothing, posed as its photo shows it."""
    pose = similarity(1 / detection.side_px, -detection.centre_px / detection.side_px)
    count = round(detection.area_px2 / detection.side_px**2) if isinstance(detection, Part) else 1
    return Place(key=key, detection=detection, pose=pose, turn_deg=0.0, board=None, confidence=0.0, count=count)
