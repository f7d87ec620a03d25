"""Lay each group, and each lone piece, where the votes of its members put it on the box."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from piecework.assembly.boards import UNPLACED, Assembly
from piecework.core.arrays import Floats, Ints, Points
from piecework.core.plane import as_xy, project, similarity
from piecework.jigsaw.box.reading import BoxReading
from piecework.jigsaw.box.view import BoxView

_MOST_VOTES = 400
# In sides.
_AGREEMENT = 0.5
_DRIFT = 0.08  # Per side of distance between two voters.
_LEAST_FOR_HOMOGRAPHY = 12
_LEAST_CHANCE = 0.3


@dataclass(frozen=True, slots=True, kw_only=True)
class OnBox:
    view: BoxView
    corners: Points  # (pieces, 4), in the view. NaN for a piece that was not found.
    confidences: Floats


def place_on_box(reading: BoxReading, assembly: Assembly, corners: Points) -> tuple[OnBox, Assembly]:
    """Also return the assembly with the box's way up. `corners` are those of the assembled pieces, in sides."""
    on_box = np.full(corners.shape, complex(np.nan, np.nan))
    confidences = np.zeros(len(corners))
    groups = assembly.layout.groups
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        to_view, turn, chance = _vote(reading, members, corners, assembly.turns)
        if chance < _LEAST_CHANCE:
            continue
        on_box[members] = project(to_view, corners[members])
        confidences[members] = chance
        if assembly.board_numbers[members[0]] == UNPLACED:
            assembly = replace(assembly, turns=(assembly.turns + turn * (groups == group)) % 4)
        else:
            assembly = assembly.turned(int(group), turn)
    return OnBox(view=reading.view, corners=on_box, confidences=confidences), assembly


def _vote(reading: BoxReading, members: Ints, corners: Points, turns: Ints) -> tuple[Floats, int, float]:
    """Return a group's homography to the view, its quarter turns there, and the chance that they are right."""
    strongest = np.argsort(-reading.chances[members], axis=None, kind="stable")[:_MOST_VOTES]
    rows, places = np.unravel_index(strongest, reading.chances[members].shape)
    voters = members[rows]
    chances = reading.chances[voters, places]
    group_turns = (reading.turns[voters, places] - turns[voters]) % 4
    here = corners[voters].mean(axis=1)
    there = reading.corners[voters, places].mean(axis=1)
    shifts = there - here * 1j**group_turns
    agree = np.abs(shifts - shifts[:, None]) < _AGREEMENT + _DRIFT * np.abs(here - here[:, None])
    agree &= group_turns == group_turns[:, None]

    winner = (agree @ chances).argmax()
    party = agree[winner]
    turn = int(group_turns[winner])
    to_view = similarity(1j**turn, np.average(shifts[party], weights=chances[party] + 1e-9))
    if party.sum() >= _LEAST_FOR_HOMOGRAPHY:
        fitted, _ = cv2.findHomography(
            as_xy(corners[voters[party]].ravel()), as_xy(reading.corners[voters[party], places[party]].ravel())
        )
        to_view = to_view if fitted is None else fitted
    support = chances[party].sum()
    opposition = (agree[~party][:, ~party] @ chances[~party]).max(initial=0)
    chance = 1 - np.prod(1 - chances[party])
    return (
        to_view,
        turn,
        float(chance if len(members) == 1 else chance * support**2 / (support**2 + opposition**2 + 1e-9)),
    )
