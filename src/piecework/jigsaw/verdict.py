"""Say what became of every sighting: where it goes, or what is wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.boards import SURE, UNPLACED
from piecework.assembly.solution import BoxPlace, Placement, Problem, ProblemKind, Solution, status_of
from piecework.core.arrays import Points
from piecework.core.plane import as_xy, project
from piecework.jigsaw.arranging import Arrangement
from piecework.jigsaw.overlaps import namesakes
from piecework.jigsaw.pieces import Key
from piecework.jigsaw.record import PuzzleRecord
from piecework.jigsaw.sighting import Sighting, whereabouts
from piecework.jigsaw.survey import Survey

_COMPLAINTS: dict[ProblemKind, str] = {
    "cut off": "is cut off by the edge of the photo. Retake it with a margin round the pieces",
    "touching": "looks like pieces that touch or overlap. Move them apart and retake the photo",
    "unreadable": "has no clear outline. If it is a piece, retake it on a ground of another colour",
    "not four-sided": "is not a four-sided piece, so it has no cell in a grid. Place it by eye",
    "off the ground": "lies on another surface than the rest. If it is a piece, retake it beside them",
    "unplaced": "fits nowhere. Its neighbours may be missing, or it may be face down or from another puzzle",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Fate:
    """What became of one sighting. Clutter has no fate."""

    photo: int
    name: str
    sighting: Sighting
    piece: int | None = None  # Among those that were matched.
    placement: Placement | None = None  # None for what does not count as one more whole piece.
    problem: Problem | None = None
    same_as: str | None = None  # The name of the piece in another photo that shows it better.


def decide_fates(survey: Survey, record: PuzzleRecord, arrangement: Arrangement) -> list[Fate]:
    pieces = arrangement.pieces
    repeats = arrangement.study.repeats
    assembly = arrangement.assembly
    entries = [record.entry(photo) for photo in survey.photos]
    elders = namesakes(survey.findings, [entry.batch for entry in entries], repeats)
    indices = {piece.key: index for index, piece in enumerate(pieces)}
    # Once the puzzle is whole, a poor outline that is left over was never one of its pieces.
    whole = bool(assembly.boards) and all(board.complete for board in assembly.boards)

    def name_of(key: Key) -> str:
        photo, number = elders.get(key, key)
        return f"{entries[photo].letter}{number + 1}"

    def placement_of(key: Key, sighting: Sighting) -> Placement:
        x, y = sighting.position
        source = survey.photos[key[0]].source
        loose = Placement(
            name=name_of(key), source=source, x=x, y=y, board=None, row=None, col=None, turn_deg=0.0, confidence=0.0
        )
        if key not in indices:
            return loose
        placed = _placed(loose, indices[key], arrangement)
        rivals = assembly.runners_up[indices[key]] if placed.board is not None and placed.confidence < SURE else ()
        return replace(placed, runners_up=tuple(name_of(pieces[rival].key) for rival in rivals))

    def decide(key: Key) -> Fate | None:
        found = survey.findings[key[0]]
        source = survey.photos[key[0]].source
        index = indices.get(key)
        sighting = found.sightings[key[1]] if index is None else pieces[index].sighting
        fate = Fate(photo=key[0], name=name_of(key), sighting=sighting, piece=index)
        if key in repeats:
            return replace(fate, same_as=name_of(repeats[key]))
        if index is not None and assembly.board_numbers[index] != UNPLACED:
            fate = replace(fate, placement=placement_of(key, sighting))
            if sighting.flaw == "touching" and not whole:  # A piece may be hidden in it.
                return replace(fate, problem=_problem("touching", fate.name, source, sighting, found.size_px))
            return fate
        kind: ProblemKind = sighting.flaw or ("unreadable" if index is None else "unplaced")
        if whole and kind != "unplaced":
            return None
        counted = kind == "not four-sided" or (index is not None and kind in ("unplaced", "unreadable"))
        placement = placement_of(key, sighting) if counted else None
        if kind == "unplaced" and placement and placement.on_box:
            return replace(fate, placement=placement)
        return replace(fate, placement=placement, problem=_problem(kind, fate.name, source, sighting, found.size_px))

    keys = [(photo, number) for photo, found in enumerate(survey.findings) for number in range(len(found.sightings))]
    return [fate for fate in map(decide, keys) if fate is not None]


def summarise(survey: Survey, fates: Sequence[Fate], arrangement: Arrangement) -> Solution:
    assembly = arrangement.assembly
    placements = tuple(fate.placement for fate in fates if fate.placement)
    return Solution(
        status=status_of(assembly.boards, placements),
        boards=assembly.boards,
        problems=(*survey.problems, *arrangement.problems, *(fate.problem for fate in fates if fate.problem)),
        pieces=placements,
    )


def _placed(loose: Placement, index: int, arrangement: Arrangement) -> Placement:
    assembly, on_box = arrangement.assembly, arrangement.on_box
    placement = replace(
        loose, turn_deg=turn_to_upright_deg(arrangement.pieces[index].corners_px, assembly.turns[index])
    )
    if on_box and on_box.confidences[index]:
        x, y = as_xy(project(np.linalg.inv(on_box.view.from_file), on_box.corners[index]).mean()).round(1).tolist()
        placement = replace(placement, on_box=BoxPlace(x=x, y=y, confidence=round(float(on_box.confidences[index]), 3)))
    if assembly.board_numbers[index] == UNPLACED:
        return placement if placement.on_box else loose
    row, col = assembly.cells[index].tolist()
    confidence = round(float(assembly.confidences[index]), 3)
    return replace(placement, board=int(assembly.board_numbers[index]), row=row, col=col, confidence=confidence)


def turn_to_upright_deg(corners_px: Points, quarter_turns: int) -> float:
    """Return the clockwise turn after which the side from corner k faces direction k + quarter_turns."""
    top_left, top_right, bottom_right, bottom_left = np.roll(corners_px, quarter_turns)
    rightwards = top_right - top_left + bottom_right - bottom_left
    downwards = bottom_left - top_left + bottom_right - top_right
    return round(-float(np.angle(rightwards + downwards / 1j, deg=True)) % 360, 1) % 360


def _problem(kind: ProblemKind, name: str, source: str, sighting: Sighting, size_px: tuple[int, int]) -> Problem:
    x, y = sighting.position
    message = f"{source}, {whereabouts(sighting, size_px)}: {name} {_COMPLAINTS[kind]}."
    return Problem(kind=kind, source=source, x=x, y=y, message=message)
