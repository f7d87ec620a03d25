"""Say what became of every sighting: where it goes, or what is wrong with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.boards import UNPLACED, Assembly
from piecework.assembly.solution import Placement, Problem, ProblemKind, Solution, status_of
from piecework.jigsaw.pieces import Key, Piece
from piecework.jigsaw.sighting import Sighting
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
    placement: Placement | None = None  # None for what does not count as one more whole piece.
    problem: Problem | None = None
    same_as: str | None = None  # The name of the piece in another photo that shows it better.


def without_clutter(assembly: Assembly, pieces: Sequence[Piece]) -> Assembly:
    """Once a puzzle is whole, undo the lesser groups that hold no clear piece, such as reflections make."""
    if not any(board.complete for board in assembly.boards):
        return assembly
    clear = assembly.board_numbers[[piece.sighting.flaw is None for piece in pieces]]
    return assembly.keeping([number for number in range(len(assembly.boards)) if number in clear])


def decide_fates(
    survey: Survey, letters: Sequence[str], pieces: Sequence[Piece], repeats: Mapping[Key, Key], assembly: Assembly
) -> list[Fate]:
    indices = {piece.key: index for index, piece in enumerate(pieces)}
    # Once the puzzle is whole, a poor outline that is left over was never one of its pieces.
    whole = bool(assembly.boards) and all(board.complete for board in assembly.boards)

    def name_of(key: Key) -> str:
        return f"{letters[key[0]]}{key[1] + 1}"

    def decide(key: Key) -> Fate | None:
        found, source, index = survey.findings[key[0]], survey.photos[key[0]].source, indices.get(key)
        sighting = found.sightings[key[1]] if index is None else pieces[index].sighting
        fate = Fate(photo=key[0], name=name_of(key), sighting=sighting)
        if key in repeats:
            return replace(fate, same_as=name_of(repeats[key]))
        if index is not None and assembly.board_numbers[index] != UNPLACED:
            fate = replace(fate, placement=_placed(fate.name, source, pieces[index], index, assembly))
            if sighting.flaw == "touching" and not whole:  # A piece may be hidden in it.
                return replace(fate, problem=_problem("touching", fate.name, source, sighting, found.size_px))
            return fate
        kind: ProblemKind = sighting.flaw or ("unreadable" if index is None else "unplaced")
        if whole and kind != "unplaced":
            return None
        counted = kind == "not four-sided" or (index is not None and kind in ("unplaced", "unreadable"))
        placement = _unplaced(fate.name, source, sighting) if counted else None
        return replace(fate, placement=placement, problem=_problem(kind, fate.name, source, sighting, found.size_px))

    keys = [(photo, number) for photo, found in enumerate(survey.findings) for number in range(len(found.sightings))]
    return [fate for fate in map(decide, keys) if fate is not None]


def summarise(survey: Survey, fates: Sequence[Fate], assembly: Assembly) -> Solution:
    placements = tuple(fate.placement for fate in fates if fate.placement)
    return Solution(
        status=status_of(assembly.boards, placements),
        boards=assembly.boards,
        problems=(*survey.problems, *(fate.problem for fate in fates if fate.problem)),
        pieces=placements,
    )


def _unplaced(name: str, source: str, sighting: Sighting) -> Placement:
    x, y = _position(sighting)
    return Placement(name=name, source=source, x=x, y=y, board=None, row=None, col=None, turn_deg=0.0, confidence=0.0)


def _placed(name: str, source: str, piece: Piece, index: int, assembly: Assembly) -> Placement:
    top_left, top_right, bottom_right, bottom_left = np.roll(piece.corners_px, assembly.turns[index])
    rightwards = top_right - top_left + bottom_right - bottom_left
    downwards = bottom_left - top_left + bottom_right - top_right
    x, y = _position(piece.sighting)
    return Placement(
        name=name,
        source=source,
        x=x,
        y=y,
        board=int(assembly.board_numbers[index]),
        row=int(assembly.cells[index, 0]),
        col=int(assembly.cells[index, 1]),
        turn_deg=round(-float(np.angle(rightwards + downwards / 1j, deg=True)) % 360, 1) % 360,
        confidence=round(float(assembly.confidences[index]), 3),
    )


def _position(sighting: Sighting) -> tuple[float, float]:
    return round(sighting.centre_px.real, 1), round(sighting.centre_px.imag, 1)


def _problem(kind: ProblemKind, name: str, source: str, sighting: Sighting, size_px: tuple[int, int]) -> Problem:
    x, y = _position(sighting)
    band = ("top", "middle", "bottom")[min(int(3 * y / size_px[1]), 2)]
    column = (" left", "", " right")[min(int(3 * x / size_px[0]), 2)]
    message = f"{source}, {band}{column}: {name} {_COMPLAINTS[kind]}."
    return Problem(kind=kind, source=source, x=x, y=y, message=message)
