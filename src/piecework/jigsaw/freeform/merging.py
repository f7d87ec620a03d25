"""Merge two boards where several pairs, each too weak to be believed alone, agree on how one lies against the other."""

import numpy as np

from piecework.core.arrays import Floats, Ints, Points
from piecework.jigsaw.freeform.fit import Board, Fitter
from piecework.jigsaw.freeform.joins import relaxed
from piecework.jigsaw.freeform.shortlist import Poses

# Tuned on the simulated cuts of docs/figures.md. Lengths are in sides.
_MOST_VOTERS = 1500  # The best poses between two boards, which vote on how they meet.
_SAME_TURN_RAD, _SAME_SHIFT = 0.15, 0.3  # Two votes agree if they differ by less.
_DRIFT = 0.05  # How much further two poses may disagree for each side between them, as a board bends a little.
_TRIES = 3  # The meetings with the most votes, which are fitted.
_PROOF_IN_CHANCES = 1.8  # A merge must score this many times what a stranger can reach.
_WORST_MEMBER_LOG_ODDS = -20.0  # One wrong piece on a rim must not outweigh a long seam.


def merged(fitter: Fitter, poses: Poses, scores: Floats, host: Board, guest: Board, chance: float) -> Board | None:
    """Return both boards as one, or None if no way to lay the guest against the host is proven."""
    across = np.flatnonzero(np.isin(poses.hosts, host.members) & np.isin(poses.guests, guest.members))
    across = across[np.argsort(-scores[across], kind="stable")[:_MOST_VOTERS]]
    poses, scores = poses.of(across), scores[across]
    # Each pair says where one member of the guest goes, and so how the whole guest turns.
    sources = guest.shifts[poses.guests]
    targets = host.factors[poses.hosts] * poses.shifts + host.shifts[poses.hosts]
    factors = host.factors[poses.hosts] * poses.factors / guest.factors[poses.guests]
    offsets = sources - sources[:, None]
    misses = np.abs(targets[:, None] + factors[:, None] * offsets - targets)
    agree = (misses < _SAME_SHIFT + _DRIFT * np.abs(offsets)) & (np.abs(factors - factors[:, None]) < _SAME_TURN_RAD)
    votes = np.where(agree.sum(axis=1) > 1, agree @ scores, 0)

    for _ in range(_TRIES):
        if votes.max(initial=0) < chance:
            break
        voters = np.flatnonzero(agree[votes.argmax()])
        votes[voters] = 0
        moved = _moved(guest, poses.guests[voters], factors[voters], targets[voters])
        if board := _if_it_fits(fitter, host, moved, chance):
            return board
    return None


def _moved(board: Board, members: Ints, factors: Points, targets: Points) -> Board:
    """Return the board moved as one, so that some members come nearest to their targets and turns."""
    sources, targets_middle = board.shifts[members], targets.mean()
    arms = sources - sources.mean()
    # Each turn counts as much as an arm of one side does.
    factor = (factors.sum() + (targets - targets_middle) @ arms.conj()) / (len(members) + (np.abs(arms) ** 2).sum())
    return Board(board.members, board.factors * factor, (board.shifts - sources.mean()) * factor + targets_middle)


def _if_it_fits(fitter: Fitter, host: Board, guest: Board, chance: float) -> Board | None:
    """Fit each member of the guest to the host. Return both as one if, taken together, they fit far beyond chance."""
    members = guest.members
    distances = np.abs(guest.shifts[members, None] - host.shifts[host.members])
    members = members[(distances < fitter.field.radii[members, None] + fitter.field.radii[host.members]).any(axis=1)]
    fits = fitter.fit(members, guest.factors[members], guest.shifts[members], host)
    if np.maximum(fits.scores, _WORST_MEMBER_LOG_ODDS).sum() < _PROOF_IN_CHANCES * chance:
        return None
    good = fits.scores > 0
    guest = _moved(guest, members[good], (fits.factors / guest.factors[members])[good], fits.shifts[good])
    factors, shifts = host.factors.copy(), host.shifts.copy()
    factors[guest.members], shifts[guest.members] = guest.factors[guest.members], guest.shifts[guest.members]
    return relaxed(fitter, Board(np.append(host.members, guest.members), factors, shifts))
