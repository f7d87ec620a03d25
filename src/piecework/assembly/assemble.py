"""The entry to assembly."""

import numpy as np

from piecework.assembly.boards import Assembly, number_boards
from piecework.assembly.border_first import border_first
from piecework.assembly.evidence import Evidence
from piecework.assembly.search import merge_and_mend
from piecework.assembly.strategies import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.progress import Progress, silent


def assemble(
    evidence: Evidence,
    *,
    strategy: Strategy = "merge",
    grid: tuple[int, int] | None = None,
    seed: int = 0,
    time_limit_s: float = DEFAULT_TIME_LIMIT_S,
    progress: Progress = silent,
) -> Assembly:
    """Put the pieces on boards no larger than `grid`, if that is known. Only border-first needs the time limit."""
    if strategy == "border-first":
        layout = border_first(evidence, grid, time_limit_s, progress)
    else:
        layout = merge_and_mend(evidence, grid, np.random.default_rng(seed), progress)
    return number_boards(layout, evidence)
