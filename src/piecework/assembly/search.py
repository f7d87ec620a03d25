"""The default strategy: merge sure groups, then tear the result at its weak joins and merge again."""

import numpy as np

from piecework.assembly.evidence import Evidence
from piecework.assembly.exchanges import make_exchanges, place_last_pieces
from piecework.assembly.groups import Groups
from piecework.assembly.layout import Layout
from piecework.assembly.loops import join_support, sure_loops
from piecework.assembly.merging import chance_level, merge_groups
from piecework.core.arrays import Ints
from piecework.core.progress import Progress

_STAGE = "Assembling"
_MOST_ATTEMPTS = 12
_PATIENCE = 3  # Attempts in a row that gain nothing.
_TEAR_BELOW = (3.0, 25.0)  # The range of support, above chance, below which an attempt undoes a join.
_OPTIMISM = 2.0  # A wrong join costs nothing here, as it will close no loop.
_SURE_SUPPORT = 3.0


def sure_joins(evidence: Evidence) -> Ints:
    """Return, quickly, joins that are nearly all right. A matcher can learn from them."""
    groups = Groups(evidence, None)
    groups.join_all(sure_loops(evidence))
    merge_groups(groups, evidence, _OPTIMISM, lambda: None)
    joins, support = join_support(groups.layout, evidence)
    in_loop = support != evidence.log_odds(joins)
    return np.asarray(joins[in_loop & (support > chance_level(4 * evidence.piece_count) + _SURE_SUPPORT)])


def merge_and_mend(
    evidence: Evidence, grid: tuple[int, int] | None, rng: np.random.Generator, progress: Progress
) -> Layout:
    count = evidence.piece_count
    chance = chance_level(4 * count)

    def grow_from(joins: Ints) -> Layout:
        groups = Groups(evidence, grid)
        groups.join_all(joins)
        merge_groups(groups, evidence, 0, lambda: progress(_STAGE, int(groups.layout.group_sizes.max()), count))
        return make_exchanges(groups.layout, evidence)

    def worth(layout: Layout) -> float:
        _, borders = layout.rims(evidence.border_log_odds)
        return float((evidence.log_odds(layout.joins()) - chance / 2).sum() + np.maximum(borders, 0).sum())

    best, failures = grow_from(sure_loops(evidence)), 0
    for _ in range(_MOST_ATTEMPTS):
        joins, support = join_support(best, evidence)
        flawless = best.group_sizes.min() == count and (evidence.log_odds(joins) > 0).all()
        if flawless or failures == _PATIENCE:
            break
        kept = np.flatnonzero(support > chance + rng.uniform(*_TEAR_BELOW))
        attempt = grow_from(joins[kept[np.argsort(-support[kept])]])
        if worth(attempt) > worth(best) + 1e-6:
            best, failures = attempt, 0
        else:
            failures += 1
    progress(_STAGE, count, count)
    return place_last_pieces(best, evidence)
