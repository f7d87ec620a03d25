"""Find the few pieces that lie face down among the rest, by how well their mirror images fit."""

from collections.abc import Sequence

import numpy as np

from piecework.assembly.boards import SURE, Assembly
from piecework.core.arrays import Bools, Ints
from piecework.jigsaw.grid.matching import Matching
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.grid.refinement import best_free_fits

# Chosen on simulated puzzles with some pieces face down.
_SAME_COLOUR_LAB = 9.0  # Two backs differ by less, with lightness counted half.
_LEAST_PROVEN_SIDES = 2  # A back has this many sides that fit better than chance when it is mirrored...
_LEAD_LOG_ODDS = 4.0  # ...and in all they fit better by this than as it was seen.
_PROVEN_SHARE = 0.5  # Of the strays of one colour, for the rest of them to be backs too.
_MOST_TRIED = 300  # Pieces that are mirrored.


def turn_backs_over(pieces: Sequence[Piece], matching: Matching, assembly: Assembly) -> list[Piece] | None:
    """Return the pieces with those that lie face down mirrored, or None if none does.

    Backs are plain. They fit nothing, or only each other, and then they make a group apart that is a mirror image.
    """
    is_plain = np.array([piece.is_clear and piece.detection.may_be_a_back for piece in pieces], bool)
    is_stray = is_plain & ~_is_among_fronts(is_plain, assembly)
    suspects = np.flatnonzero(is_stray)[:_MOST_TRIED]
    if not len(suspects) or is_stray.all():
        return None
    mirrored = [pieces[index].turned_over() for index in suspects]
    drafts = [pieces[index] for index in suspects] + mirrored
    as_seen, turned = best_free_fits(drafts, np.tile(suspects, 2), matching, shunned=suspects).reshape(2, -1, 4)
    chance = np.log(len(matching.sides))
    proofs, flukes = (np.maximum(fits - chance, 0) for fits in (turned, as_seen))
    is_proven = ((proofs > 0).sum(axis=1) >= _LEAST_PROVEN_SIDES) & (
        proofs.sum(axis=1) > flukes.sum(axis=1) + _LEAD_LOG_ODDS
    )

    colours = np.array([piece.detection.face_lab for piece in mirrored])
    alike = np.linalg.norm((colours[:, None] - colours) * (0.5, 1, 1), axis=2) < _SAME_COLOUR_LAB
    is_back = alike @ is_proven.astype(int) >= _PROVEN_SHARE * alike.sum(axis=1)
    if not is_back.any():
        return None
    backs = {int(index): piece for index, piece, wanted in zip(suspects, mirrored, is_back, strict=True) if wanted}
    return [backs.get(index, piece) for index, piece in enumerate(pieces)]


def _is_among_fronts(is_plain: Bools, assembly: Assembly) -> Bools:
    """Tell which pieces are surely placed on the largest board, or on one with some print on it."""
    numbers: Ints = assembly.board_numbers[: len(is_plain)]
    is_sure = assembly.confidences[: len(is_plain)] >= SURE
    return np.asarray(is_sure & np.isin(numbers, np.append(numbers[is_sure & ~is_plain], 0)))
