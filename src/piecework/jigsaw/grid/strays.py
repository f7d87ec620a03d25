"""Take off the boards what does not belong to the puzzle: a stranger in a hole, and groups of clutter."""

from collections.abc import Sequence

import numpy as np

from piecework.assembly.boards import Assembly, number_boards
from piecework.assembly.evidence import Evidence
from piecework.assembly.groups import layout_of
from piecework.core.arrays import Bools, Ints
from piecework.jigsaw.grid.matching import Matching
from piecework.jigsaw.grid.pieces import Piece
from piecework.jigsaw.grid.scoring import colour_log_odds

# Tuned on simulated strangers, and so that the real jigsaws of docs/figures.md lose no piece.
_MOST_FAINT_SHARE = 0.1  # An outline with more than this of it lost against the table may simply be wrong.
_LEAST_MEAN_LOG_ODDS = 1.0  # Over the joins of one piece...
_LEAST_MEAN_IF_BROKEN = 5.0  # ...and of one that breaks the print.
_BAD_LOG_ODDS = -2.0  # A join below this is a plain misfit.
_MOST_BAD_SIDES = 8  # In a tidy puzzle.
_BROKEN_PRINT_LOG_ODDS = 4.0  # Colours this far below those of a typical join break the print.


def without_strays(
    assembly: Assembly, matching: Matching, evidence: Evidence, pieces: Sequence[Piece], vouched_for: set[int]
) -> Assembly:
    """`vouched_for` are the pieces that the user has said fit somewhere. Built cells come after the loose pieces.

    A piece with a sound outline that does not suit its hole is from another puzzle, even if no other is left.
    """
    joins = assembly.layout.joins()
    strangers = [
        index
        for index in np.flatnonzero(_misfits(joins, matching, evidence)).tolist()
        if index < len(pieces) and index not in vouched_for and _is_well_seen(pieces[index])
    ]
    if strangers:
        assembly = number_boards(layout_of(joins[~np.isin(joins // 4, strangers).any(axis=1)], evidence), evidence)
    return _without_clutter(assembly, pieces, vouched_for)


def _misfits(joins: Ints, matching: Matching, evidence: Evidence) -> Bools:
    """Tell for each piece whether its joins are poor, or are only fair and break the print."""
    owners = (joins // 4).ravel()
    fits = np.repeat(evidence.log_odds(joins), 2)
    counts = np.bincount(owners, minlength=evidence.piece_count)
    means = np.bincount(owners, fits, evidence.piece_count) / np.maximum(counts, 1)
    bad_counts = np.bincount(owners, fits < _BAD_LOG_ODDS, evidence.piece_count)
    # A true piece may have one badly traced side. Where nearly every join is good, two are too many.
    is_tidy = bad_counts.sum() <= _MOST_BAD_SIDES
    least_means = np.where(_breaks_the_print(joins, matching), _LEAST_MEAN_IF_BROKEN, _LEAST_MEAN_LOG_ODDS)
    return np.asarray(((counts > 0) & (means < least_means)) | (is_tidy & (bad_counts > 1)))


def _breaks_the_print(joins: Ints, matching: Matching) -> Bools:
    """Tell for each piece whether the print runs on across none of its joins, if it has two or more.

    Makers cut many pictures with one die, so a stranger's shape can fit perfectly.
    """
    sides, piece_count = matching.sides, matching.evidence.piece_count
    joins = joins[~(sides.is_hidden | sides.is_back)[joins].any(axis=1)]
    colours = colour_log_odds(matching.features.of(joins), matching.parameters.weights)
    # The colours of a built part are seen less well, so its joins are judged among themselves.
    built_counts = sides.is_built[joins].sum(axis=1)
    for count in np.unique(built_counts):
        colours[built_counts == count] -= np.median(colours[built_counts == count])
    is_broken = colours < -_BROKEN_PRINT_LOG_ODDS
    broken, sound = (np.bincount(joins[each].ravel() // 4, minlength=piece_count) for each in (is_broken, ~is_broken))
    return np.asarray((broken > 1) & (sound == 0))


def _is_well_seen(piece: Piece) -> bool:
    return piece.is_clear and piece.detection.faint_share < _MOST_FAINT_SHARE


def _without_clutter(assembly: Assembly, pieces: Sequence[Piece], vouched_for: set[int]) -> Assembly:
    """Once a puzzle is whole, undo the lesser groups that hold no clear piece, such as reflections make."""
    if not any(board.complete for board in assembly.boards):
        return assembly
    is_real = np.ones(len(assembly.board_numbers), bool)
    is_real[: len(pieces)] = [
        (piece.is_clear and not piece.detection.may_be_a_reflection) or index in vouched_for
        for index, piece in enumerate(pieces)
    ]
    return assembly.keeping(
        [number for number in range(len(assembly.boards)) if number in assembly.board_numbers[is_real]]
    )
