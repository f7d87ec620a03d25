"""Choose the solver from the pieces: the grid solver where it explains them, and else the free-form one."""

from dataclasses import dataclass

import numpy as np

from piecework.assembly.assemble import Search
from piecework.assembly.boards import SURE
from piecework.core.progress import Progress
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.freeform.solver import FreeformFeatures, FreeformMatch, match_freeform
from piecework.jigsaw.grid.features import GridFeatures
from piecework.jigsaw.grid.solver import GridMatch, extend_grid, match_grid, recall_grid
from piecework.jigsaw.identity.history import History
from piecework.jigsaw.layout import Layout

_SIDES = 4  # Of a piece of a grid.
_WORTH_EXTENDING_PIECES = 150  # A smaller puzzle is matched afresh when photos are added.
# Tuned on the real jigsaws and the simulated random cuts of docs/figures.md.
_ODD_SHARE = 0.04  # Of the unflawed outlines. With more than this not four-sided, the free-form solver has a try.
_LEAST_CORNER_PIECES = 3  # So it has if this many corner pieces are there, and yet most pieces join no one board.
_GATHERED_SHARE = 0.8  # Of the pieces. With fewer on the largest board, they are scattered.
_CELLS_THAT_PROVE_A_GRID = 40  # In built parts.
_CHEAP_TRY_PIECES = 150  # Beyond this, the free-form solver has a try only if the pieces are scattered, and...
_MANY_ODD_SHARE = 0.2  # ...this many are not four-sided, or the border is whole.
_WHOLE_BORDER = 3.7  # In flat sides for each root of the number of pieces. A whole square has four.
_CLEAR_LEAD = 1.25  # The free-form solver wins with this many times the sure pieces on its largest board...
_LEAST_LEAD_PIECES = 2  # ...and more than this many besides.


@dataclass(frozen=True, slots=True)
class CachedFeatures:
    """What the chosen solver keeps from one solve for the next, while the photos stay the same."""

    grid: GridFeatures | None = None
    freeform: FreeformFeatures | None = None

    @classmethod
    def of(cls, match: GridMatch | FreeformMatch) -> "CachedFeatures":
        return cls(grid=match.features) if isinstance(match, GridMatch) else cls(freeform=match.features)


def recall_match(detected: DetectedPhotos, cached: CachedFeatures) -> GridMatch | FreeformMatch:
    """Return the match that an earlier solve made of the same photos."""
    if cached.grid:
        return recall_grid(detected, cached.grid)
    assert cached.freeform
    return FreeformMatch(detected, cached.freeform)


def match_pieces(
    detected: DetectedPhotos, history: History, earlier: CachedFeatures | None, search: Search, progress: Progress
) -> GridMatch | FreeformMatch:
    """Work out from the photos alone how the pieces join. Either match can then `lay_out` the puzzle.

    `earlier` comes from a solve of all but the last photos. A large grid of loose pieces goes on from it.
    """
    if earlier and earlier.grid and len(earlier.grid.pieces) > _WORTH_EXTENDING_PIECES and not detected.parts:
        grid = extend_grid(detected, history, earlier.grid, search, progress)
    else:
        grid = match_grid(detected, history, search, progress)
    if grid is None:
        return match_freeform(detected, history, progress)
    if (
        search.grid
        or search.strategy != "merge"
        or grid.features.assembly.is_settled
        or not _may_be_no_grid(detected, grid)
    ):
        return grid
    freeform = match_freeform(detected, history, progress)
    return freeform if _is_better(freeform.draft(), grid.draft()) else grid


def _may_be_no_grid(detected: DetectedPhotos, grid: GridMatch) -> bool:
    """Odd pieces suggest another cut. So do four-sided ones that will not make a grid, as with staggered rows."""
    boards, features = grid.features.assembly.boards, grid.features
    unflawed = {key for key in detected.keys if not detected.at(key).flaw} - features.duplicates.keys() - features.laid
    explained = {piece.key for piece in features.pieces if piece.is_clear} | set(features.built.keys)
    undoubted_count = sum(not detected.at(key).may_be_a_reflection for key in unflawed)
    if boards and boards[0].complete and boards[0].pieces >= undoubted_count:
        return False
    if len(features.built.keys) >= _CELLS_THAT_PROVE_A_GRID:
        return False
    flat_counts = (grid.matching.sides.border_log_odds > 0).reshape(-1, 4).sum(axis=1)
    is_scattered = not boards or boards[0].pieces < _GATHERED_SHARE * len(flat_counts)
    has_corners = (flat_counts >= 2).sum() >= _LEAST_CORNER_PIECES
    odd_share = len(unflawed - explained) / max(len(unflawed), 1)
    if len(flat_counts) <= _CHEAP_TRY_PIECES:
        return odd_share > _ODD_SHARE or bool(is_scattered and has_corners)
    # A try costs minutes here, so it takes many odd pieces, or a border that shows the set to be whole.
    has_whole_border = flat_counts.sum() > _WHOLE_BORDER * len(flat_counts) ** 0.5
    return bool(is_scattered and (odd_share > _MANY_ODD_SHARE or (has_corners and has_whole_border)))


def _is_better(freeform: Layout, grid: Layout) -> bool:
    """Rows and columns are a help to the user, so they are given up only for a whole puzzle or a much larger board."""
    neighbour_counts = np.bincount(freeform.joins.ravel(), minlength=1)
    has_found_a_grid = neighbour_counts.max() <= _SIDES and all(place.sides for place in grid.places)
    if has_found_a_grid and not freeform.is_settled:
        # Where all tabs are alike, the grid solver knows better what to doubt.
        return False
    ours, theirs = _sure_on_largest(freeform), _sure_on_largest(grid)
    has_every_piece = len(freeform.boards) == 1 and all(place.board == 0 for place in freeform.places)
    return (
        ours > _CLEAR_LEAD * theirs + _LEAST_LEAD_PIECES
        or (has_every_piece and len(grid.boards) != 1 and ours > theirs / 2)
        or (freeform.is_settled and ours > theirs)
    )


def _sure_on_largest(layout: Layout) -> int:
    return sum(place.board == 0 and place.confidence >= SURE for place in layout.places)
