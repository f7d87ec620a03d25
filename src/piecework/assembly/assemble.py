"""The entry to assembly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from piecework.assembly.boards import Assembly, number_boards
from piecework.assembly.border_first import border_first
from piecework.assembly.evidence import Evidence
from piecework.assembly.rules import ContradictionError, Rule, broken_rules, enforced, hinted
from piecework.assembly.search import merge_and_mend
from piecework.core.choices import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.errors import InputError
from piecework.core.progress import Progress, silent


@dataclass(frozen=True, slots=True, kw_only=True)
class Search:
    """How to assemble."""

    strategy: Strategy = "merge"
    grid: tuple[int, int] | None = None  # No board may be larger.
    seed: int = 0
    time_limit_s: float = DEFAULT_TIME_LIMIT_S  # Only border-first needs it.

    def __post_init__(self) -> None:
        if self.grid is not None and (len(self.grid) != 2 or min(self.grid) < 1):
            raise InputError(f"The grid {self.grid} is impossible. Give the numbers of rows and columns, from 1 up.")
        if self.strategy not in get_args(Strategy):
            raise InputError(f"There is no strategy {self.strategy!r}. Choose from: {', '.join(get_args(Strategy))}.")
        if not self.time_limit_s > 0:
            raise InputError(f"A time limit of {self.time_limit_s} s leaves no time. Give a positive number.")
        if self.seed < 0:
            raise InputError(f"The seed {self.seed} is negative. Give a whole number from 0 up.")


def assemble(
    evidence: Evidence, search: Search | None = None, progress: Progress = silent, rules: Sequence[Rule] = ()
) -> Assembly:
    """Put the pieces on boards. Raise ContradictionError rather than break a rule."""
    search = search or Search()
    if search.strategy == "border-first":
        layout = border_first(evidence, search.grid, search.time_limit_s, progress)
    else:
        rng = np.random.default_rng(search.seed)
        evidence = hinted(evidence, rules) if rules else evidence
        layout = merge_and_mend(evidence, search.grid, rng, progress)
        if any(rule.fits for rule in rules):
            evidence = enforced(evidence, rules, layout)
            if broken_rules(layout, rules):
                layout = merge_and_mend(evidence, search.grid, rng, progress)
    if broken := broken_rules(layout, rules):
        raise ContradictionError(broken)
    return number_boards(layout, evidence)
