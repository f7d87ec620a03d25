"""Small logic puzzles, by hand and at random."""

from piecework import logic
from piecework.logic.puzzles.cells import STEPS, Move, box, shape_of, shifted
from piecework.logic.puzzles.edges import turned


def tiles(rows, cols, *texts, **options):
    return logic.EdgePuzzle(rows=rows, cols=cols, tiles=tuple(tuple(text.split()) for text in texts), **options)


def pieces(*drawings):
    return tuple(
        logic.Piece(
            str(number),
            tuple(
                (row, col) for row, marks in enumerate(text.split("/")) for col, mark in enumerate(marks) if mark == "#"
            ),
        )
        for number, text in enumerate(drawings)
    )


def random_tiles(rng, kind, size, *, border):
    """With few colours, so that tiles repeat and are symmetric. A third are spoilt, and mostly have no solution."""

    def pair():
        colour, signs = (
            rng.integers(1, rng.choice([2, 3])),
            ("", "") if kind == "unsigned" else rng.permutation(["+", "-"]),
        )
        return [f"{sign}{colour}" for sign in signs]

    sides = {cell: ["0" if border else pair()[0] for _ in range(4)] for cell in box(*size)}
    inner = [(cell, way) for cell in sides for way, beside in enumerate(shifted(STEPS, cell)) if beside in sides]
    for cell, way in inner:
        sides[cell][way], sides[shifted(STEPS, cell)[way]][way - 2] = pair()
    if inner and rng.random() < 0.33:
        (one, way), (other, other_way) = (inner[index] for index in rng.integers(len(inner), size=2))
        sides[one][way], sides[other][other_way] = sides[other][other_way], sides[one][way]
    shuffled = [turned(tile, int(rng.integers(4)) * (rng.random() < 0.5)) for tile in sides.values()]
    return logic.EdgePuzzle(
        rows=size[0], cols=size[1], tiles=tuple(shuffled), kind=kind, border="0" if border else None
    )


def random_packing(rng):
    """A small board, perhaps notched, cut into pieces of which some are then flipped."""
    board = box(*rng.choice([(2, 3), (3, 3), (2, 4), (4, 2)]).tolist())[: -1 if rng.random() < 0.3 else None]
    regions = [[board[index]] for index in rng.choice(len(board), rng.integers(2, 5), replace=False)]
    while free := set(board) - {cell for region in regions for cell in region}:
        region = regions[rng.integers(len(regions))]
        region += sorted(free.intersection(shifted(STEPS, region[rng.integers(len(region))])))[:1]
    shapes = [Move(0, rng.random() < 0.4).of_shape(shape_of(region)) for region in regions]
    return logic.Packing(
        board=board, pieces=tuple(logic.Piece(str(number), shape) for number, shape in enumerate(shapes)), flips=False
    )
