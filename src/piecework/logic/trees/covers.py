"""The puzzles that are searched as exact covers."""

from collections import Counter
from itertools import combinations

import numpy as np

from piecework.core.arrays import Ints
from piecework.core.errors import InputError
from piecework.core.limits import MAX_SEARCH_BYTES
from piecework.cover.exact import NO_COLOUR, Cover, CoverTree
from piecework.logic.puzzles.cells import Cells, Move, Placement, Solution, shifted
from piecework.logic.puzzles.lists import ExactCover, Partition
from piecework.logic.puzzles.packing import Packing

_BYTES_PER_CELL = 100


class OptionTree(CoverTree):
    def __init__(self, puzzle: ExactCover) -> None:
        numbers = {item: number for number, item in enumerate((*puzzle.primary, *puzzle.secondary))}
        entries = [entry.partition(":") for option in puzzle.options for entry in option]
        colours = {"": NO_COLOUR}
        super().__init__(
            Cover(
                np.ones(len(puzzle.primary), int),
                np.cumsum([0, *map(len, puzzle.options)]),
                np.array([numbers[item] for item, _, _ in entries], int),
                np.array([colours.setdefault(colour, len(colours)) for _, _, colour in entries], int),
            )
        )

    def solution(self, moves: Ints) -> Solution:
        return tuple(map(Placement, sorted(moves.tolist())))


class TripleTree(CoverTree):
    def __init__(self, puzzle: Partition) -> None:
        numbers = puzzle.numbers
        triples = [
            each for each in combinations(range(len(numbers)), 3) if sum(numbers[i] for i in each) == puzzle.target
        ]
        self._triples = np.array(triples, int).reshape(-1, 3)
        super().__init__(Cover.of_rows(np.ones(len(numbers), int), self._triples))

    def solution(self, moves: Ints) -> Solution:
        return as_triples(self._triples[moves].tolist())


def as_triples(triples: list[list[int]]) -> Solution:
    ordered = sorted(map(sorted, triples))
    return tuple(
        Placement(number, ((row, col),)) for row, triple in enumerate(ordered) for col, number in enumerate(triple)
    )


def placements_of(puzzle: Packing, poses: tuple[Cells, ...]) -> list[Cells]:
    board = set(puzzle.board)
    if _BYTES_PER_CELL * len(board) * len(poses) * len(poses[0]) > MAX_SEARCH_BYTES:
        raise InputError(
            "Its symmetric packings are over the limit for a search. Make the board or the pieces smaller."
        )
    offers = (shifted(pose, (row - pose[0][0], col - pose[0][1])) for pose in poses for row, col in puzzle.board)
    return [cells for cells in offers if board.issuperset(cells)]


def symmetric_packings(puzzle: Packing, symmetry: Move) -> CoverTree | None:
    """Return a tree of the packings that look the same after a move, or None if there plainly are none.

    Each option lays a piece together with all of its images.
    """
    # A piece that has no twin must be its own image.
    if any(
        copies == 1 and all(symmetry.of_shape(pose) != pose for pose in poses) for poses, copies in puzzle.types.items()
    ):
        return None
    optional = set(puzzle.optional)
    cells = sorted(puzzle.board, key=optional.__contains__)
    numbers = {cell: len(puzzle.types) + number for number, cell in enumerate(cells)}
    options = []
    for number, (poses, copies) in enumerate(puzzle.types.items()):
        for place in placements_of(puzzle, poses):
            orbit = [place]
            while (image := tuple(sorted(puzzle.moved(orbit[-1], symmetry)))) != place:
                orbit.append(image)
            covered = Counter(cell for each in orbit for cell in each)
            if place == min(orbit) and len(orbit) <= copies and max(covered.values()) == 1:
                options.append([number] * len(orbit) + [numbers[cell] for cell in covered])
    needs = np.array([*puzzle.types.values(), *[1] * (len(cells) - len(optional))])
    items = np.array([item for option in options for item in option], int)
    return CoverTree(Cover(needs, np.cumsum([0, *map(len, options)]), items, np.zeros_like(items)))
