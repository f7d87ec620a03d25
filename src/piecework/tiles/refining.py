"""Search again over a whole picture whose joins are weak, as in compressed sky or between lines of print.

Merging leaves runs of such tiles in the wrong place, and may lay the sure ones askew in their frame.
"""

import numpy as np

from piecework.assembly.evidence import Evidence
from piecework.assembly.layout import Layout
from piecework.core.arrays import Pixels
from piecework.core.progress import Progress
from piecework.tiles.annealing import anneal
from piecework.tiles.breeding import breed
from piecework.tiles.confidence import join_leads
from piecework.tiles.damage import Damage
from piecework.tiles.frames import frame_of, layout_of_frame, tabulate
from piecework.tiles.merging import merge_tiles
from piecework.tiles.seams import Seams

_MOST_TILES = 2500  # The table of log-odds grows with their square.
# Set on scrambles of drawn pages, and of photographs as JPEG.
_CLEAR_LEAD = 3.0  # In log-odds, over a side's other joins.
_SHORT_SIDE_PX = 20  # A clean seam of this length is seldom in doubt.


def has_weak_seams(tiles: Pixels, damage: Damage) -> bool:
    """Tell whether refining may pay. On clean photographs it adds half to the time, and mends a join in 300."""
    return damage.state != "whole" or damage.is_print or min(tiles.shape[1:3]) < _SHORT_SIDE_PX


def refine(
    layout: Layout,
    likely_grid: tuple[int, int] | None,
    seams: Seams,
    evidence: Evidence,
    rng: np.random.Generator,
    progress: Progress,
) -> Layout:
    """Return a layout with a higher sum of log-odds if one is found, and else the same.

    A few wrong joins can make merging give up the scramble's own grid, which is `likely_grid`. It gets another try.
    """
    if evidence.piece_count > _MOST_TILES:
        return layout
    framed = layout
    if likely_grid and not layout.is_one_rectangle:
        framed = merge_tiles(evidence, likely_grid, likely_grid, 1, seams.rotated, rng, progress)
    if not framed.is_one_rectangle:
        return layout
    refined = _search_frame(framed, seams, evidence, rng, progress)
    return max(layout, framed, refined, key=lambda each: evidence.log_odds(each.joins()).sum())


def _search_frame(
    layout: Layout, seams: Seams, evidence: Evidence, rng: np.random.Generator, progress: Progress
) -> Layout:
    leads = join_leads(layout, evidence)
    if leads[layout.joins()].min(initial=np.inf) >= _CLEAR_LEAD:
        return layout
    weak_sides = np.argsort(leads, kind="stable")[: (leads < _CLEAR_LEAD).sum()]
    table = tabulate(layout, weak_sides, seams, evidence)
    return layout_of_frame(anneal(breed(frame_of(layout), table, rng, progress), table, weak_sides, rng, progress))
