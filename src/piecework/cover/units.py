"""The one form of resumable work: a place in a search tree, and how far up the tree the work may go.

A tree's children are numbered in a fixed order, so a few numbers stand for any stretch of a depth-first search.
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from piecework.core.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Unit:
    """Search from `path` on, to the end of the subtree that its first `floor` steps lead to."""

    path: tuple[int, ...] = (0,)  # The child taken at each depth. The last is the one to try next.
    degrees: tuple[int, ...] = (1,)  # How many children there are at each.
    floor: int = 0

    def shares(self, depth: int) -> Floats:
        """Return the share of the tree that is left at each depth, if siblings were all the same size."""
        left = np.subtract(self.degrees, self.path) - 1.0
        left[-1] += 1
        left[: self.floor] = 0
        return np.pad(left * np.cumprod(1 / np.maximum(self.degrees, 1)), (0, depth - len(left)))

    def halves(self) -> "tuple[Unit, Unit] | None":
        """Part the work at the shallowest step already taken that has siblings to come."""
        for depth in range(self.floor, len(self.path) - 1):
            if self.path[depth] + 1 < self.degrees[depth]:
                later = Unit((*self.path[:depth], self.path[depth] + 1), self.degrees[: depth + 1], depth)
                return replace(self, floor=depth + 1), later
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Slice:
    """What one spell of work on a unit came to. Solutions are lists of moves, whose meaning is the tree's."""

    rest: Unit | None
    count: int
    nodes: int
    solutions: list[Ints]
    deepest: Ints  # The longest list of moves that was reached.


class Tree(Protocol):
    def search(self, unit: Unit, effort: int, keep: int) -> Slice:
        """Do about `effort` microseconds of work, counted in steps so that it repeats. Stop at `keep` solutions.

        With `keep` zero, solutions are only counted.
        """


# Where a kernel leaves its tallies.
DEPTH, COUNT, NODES, KEPT, DEEPEST = range(5)


class Walk:
    """The arrays through which a tree's kernel takes a unit, and gives back a slice."""

    def __init__(self, unit: Unit, most_depth: int, keep: int) -> None:
        self._floor = unit.floor
        self.path, self.degrees = np.zeros((2, most_depth + 1), np.int64)
        self.path[: len(unit.path)] = unit.path
        self.solutions = np.empty((keep, most_depth + 1), np.int32)  # Each is ended by -1.
        self.deepest = np.zeros(most_depth + 1, np.int32)
        self.tallies = np.zeros(DEEPEST + 1, np.int64)
        self.tallies[DEPTH] = len(unit.path) - 1

    @property
    def arrays(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return self.path, self.degrees, self.solutions, self.deepest, self.tallies

    def result(self) -> Slice:
        """A kernel that has finished its unit leaves a depth below zero."""
        depth, count, nodes, kept, deepest = self.tallies.tolist()
        path, degrees = (tuple(each[: depth + 1].tolist()) for each in (self.path, self.degrees))
        return Slice(
            rest=Unit(path, degrees, self._floor) if depth >= 0 else None,
            count=count,
            nodes=nodes,
            solutions=[moves[: np.argmax(moves < 0)].copy() for moves in self.solutions[:kept]],
            deepest=self.deepest[:deepest].copy(),
        )
