"""Say what became of every sighting: where it goes, or what is wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from piecework.assembly.boards import UNPLACED, Assembly
from piecework.assembly.solution import Placement, Problem, ProblemKind, Solution, status_of
from piecework.jigsaw.finding import Sighting
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.survey import Survey

_COMPLAINTS: dict[ProblemKind, str] = {
    "cut off": "is cut off by the edge of the photo. Retake it with a margin round the pieces",
    "touching": "looks like pieces that touch or overlap. Move them apart and retake the photo",
    "unreadable": "has no clear four-sided outline. If it is a piece, retake it on a ground of another colour",
    "unplaced": "fits nowhere. Its neighbours may be missing, or it may be face down or from another puzzle",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Fate:
    """What became of one sighting. Clutter has no fate."""

    photo: int
    name: str
    sighting: Sighting
    placement: Placement | None  # None for what cannot be counted as one whole piece.
    problem: Problem | None


def decide_fates(survey: Survey, letters: Sequence[str], pieces: Sequence[Piece], assembly: Assembly) -> list[Fate]:
    indices = {id(piece.sighting): index for index, piece in enumerate(pieces)}
    # Once the puzzle is whole, a poor outline that is left over was never one of its pieces.
    whole = bool(assembly.boards) and all(board.complete for board in assembly.boards)
    fates = []
    for photo, found in enumerate(survey.findings):
        source = survey.photos[photo].source
        for number, sighting in enumerate(found.sightings, start=1):
            name, index = f"{letters[photo]}{number}", indices.get(id(sighting))
            if index is not None and assembly.board_numbers[index] != UNPLACED:
                placement = _placed(name, source, pieces[index], index, assembly)
                fates.append(Fate(photo=photo, name=name, sighting=sighting, placement=placement, problem=None))
                continue
            kind: ProblemKind = sighting.flaw or ("unreadable" if index is None else "unplaced")
            if whole and kind != "unplaced":
                continue
            counted = index is not None and kind in ("unplaced", "unreadable")
            fates.append(
                Fate(
                    photo=photo,
                    name=name,
                    sighting=sighting,
                    placement=_unplaced(name, source, sighting) if counted else None,
                    problem=_problem(kind, name, source, sighting, found.size_px),
                )
            )
    return fates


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
