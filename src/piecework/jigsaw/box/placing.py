"""Lay each group, and each lone piece, where the votes of its members put it on the box."""

from dataclasses import dataclass

import cv2
import numpy as np

from piecework.assembly.solution import BoxPlace
from piecework.core.arrays import Floats, Ints
from piecework.core.plane import UNIT_SQUARE, as_xy, project, similarity, unit
from piecework.jigsaw.box.reading import BoxReading
from piecework.jigsaw.box.view import BoxView
from piecework.jigsaw.layout import BoxCandidates, Layout

_MOST_VOTES = 400  # Bounds the time, as each vote is compared with every other.
# These were tuned on the real sets that have a box picture.
_AGREEMENT = 0.5  # In sides: how far two votes may differ and still agree...
_DRIFT = 0.08  # ...and how much further for each side between the voters.
_TURN_AGREEMENT_RAD = 0.5
_LEAST_VOTERS_FOR_TURN = 3  # So many fit the turn of a board with no grid.
_LEAST_VOTES_FOR_HOMOGRAPHY = 12
_LEAST_CHANCE = 0.3  # A group whose place is less likely than this is left off the box.


@dataclass(frozen=True, slots=True, kw_only=True)
class OnBox:
    """Where the pieces are laid on the box picture."""

    view: BoxView
    poses: Floats  # (pieces, 3, 3): from each piece's photo to the view. NaN for a piece that was not found.
    places: dict[int, BoxPlace]  # Of the pieces that were found.


def place_on_box(reading: BoxReading, layout: Layout) -> tuple[OnBox, Layout]:
    """Return where the pieces are on the box, and the layout with the box's way up."""
    poses = np.full((len(layout.places), 3, 3), np.nan)
    to_file = np.linalg.inv(reading.view.from_file)
    places, turns_deg = {}, {}
    groups = layout.groups
    for group in np.unique(groups).tolist():
        members = np.flatnonzero(groups == group)
        to_view, turn, chance = _vote(reading.candidates, layout, members)
        if chance < _LEAST_CHANCE:
            continue
        turns_deg[group] = float(np.angle(turn, deg=True))
        for index in members.tolist():
            place = layout.places[index]
            poses[index] = to_view @ place.pose
            x, y = as_xy(project(to_file @ to_view, np.array(place.centre))).round(1).tolist()
            places[index] = BoxPlace(x=x, y=y, confidence=round(chance, 3))
    return OnBox(view=reading.view, poses=poses, places=places), layout.turned(turns_deg)


def _vote(candidates: BoxCandidates, layout: Layout, members: Ints) -> tuple[Floats, complex, float]:
    """Return a group's homography to the view, its turn there, and the chance that they are right."""
    strongest = np.argsort(-candidates.chances[members], axis=None, kind="stable")[:_MOST_VOTES]
    rows, ranks = np.unravel_index(strongest, candidates.chances[members].shape)
    voters = [layout.places[index] for index in members[rows]]
    chances = candidates.chances[members[rows], ranks]
    # A square round each voter, on its board and on the box.
    here = np.array([place.centre for place in voters])[:, None] + UNIT_SQUARE
    moves = candidates.poses[members[rows], ranks] @ np.linalg.inv([place.pose for place in voters])
    there = np.array([project(move, square) for move, square in zip(moves, here, strict=True)])
    turns = unit(there @ UNIT_SQUARE.conj())
    has_grid = voters[0].board is not None and layout.boards[voters[0].board].rows
    if has_grid:
        turns = 1j ** np.round(np.angle(turns) / (np.pi / 2))

    centres, targets = here.mean(axis=1), there.mean(axis=1)
    apart = centres - centres[:, None]
    agree = np.abs(targets - targets[:, None] - turns[:, None] * apart) < _AGREEMENT + _DRIFT * np.abs(apart)
    agree &= np.abs(np.angle(turns * turns[:, None].conj())) < _TURN_AGREEMENT_RAD
    winner = (agree @ chances).argmax()
    party, turn = agree[winner], complex(turns[winner])
    factor = turn
    if not has_grid and len(np.unique(rows[party])) >= _LEAST_VOTERS_FOR_TURN:
        # Where several voters lie tells the turn and the size better than any one of them does.
        covariances = np.cov(targets[party], centres[party], aweights=chances[party] + 1e-9)
        factor = complex(covariances[0, 1] / covariances[1, 1])
        turn = factor / abs(factor)
    to_view = similarity(factor, np.average((targets - factor * centres)[party], weights=chances[party] + 1e-9))
    if party.sum() >= _LEAST_VOTES_FOR_HOMOGRAPHY:
        fitted, _ = cv2.findHomography(as_xy(here[party].ravel()), as_xy(there[party].ravel()))
        to_view = to_view if fitted is None else np.asarray(fitted, float)

    chance = float(1 - np.prod(1 - chances[party]))
    if len(members) > 1:
        support = chances[party].sum()
        opposition = (agree[~party][:, ~party] @ chances[~party]).max(initial=0)
        chance *= float(support**2 / (support**2 + opposition**2 + 1e-9))
    return to_view, turn, chance
