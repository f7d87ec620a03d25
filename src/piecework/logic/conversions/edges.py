"""Between the three kinds of tiles: Demaine and Demaine's Theorems 4 and 5."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count

from piecework.core.limits import MAX_LOGIC_TILES
from piecework.logic.conversions.conversion import Conversion, require
from piecework.logic.puzzles.cells import Cell, Solution
from piecework.logic.puzzles.edges import FLAT, EdgePuzzle, Sides, period_of, turned

_QUARTERS = ((0, 0), (0, 1), (1, 1), (1, 0))  # Clockwise from the north-west.


def check_premises(source: EdgePuzzle) -> set[str]:
    """Return the colours that must face outwards."""
    require(source.turning, "the constructions hold only for tiles that turn. Let them turn.")
    require(not source.pins, "the constructions have no pinned tiles. Unpin them.")
    require(not source.mates, "the constructions give each side one mate. Leave out the others.")
    require(len(source.tiles) == len(source.cells), "it has not one tile for each cell. Correct the board's size.")
    require(
        source.outward_colours is not None,
        f"its boundary is free, so any side might face outwards. Give a border colour, or exactly {source.perimeter} "
        "sides that have no mate.",
    )
    return source.outward_colours or set()


def unsigned_to_signed(source: EdgePuzzle) -> Conversion:
    """Each tile becomes four, held together by colours of their own. A side reads -c and then +c, clockwise."""
    outward = check_premises(source)
    require(4 * len(source.tiles) <= MAX_LOGIC_TILES, f"it would be over the limit of {MAX_LOGIC_TILES} tiles.")
    fresh = count(1)

    def halves_of(colour: str) -> tuple[str, str]:
        if colour == source.border:
            return FLAT, FLAT
        number = next(fresh)
        # The halves of a side that has no mate must not meet each other.
        return f"-{number}", f"+{next(fresh) if colour in outward else number}"

    halves = {colour: halves_of(colour) for colour in source.colours}
    quarters_by_pose: dict[Sides, list[Sides]] = {}
    for sides in dict.fromkeys(map(source.type_of, source.tiles)):
        # A symmetric tile repeats its inner colours, or its turns would count as different.
        inner = [next(fresh) for _ in range(period_of(sides))] * 4
        parts = [(halves[sides[k]][0], f"+{inner[k]}", f"-{inner[k - 1]}", halves[sides[k - 1]][1]) for k in range(4)]
        for turn in range(4):
            quarters_by_pose[turned(sides, turn)] = [turned(parts[(place - turn) % 4], place) for place in range(4)]
    pose_by_first_quarter = {quarters[0]: sides for sides, quarters in quarters_by_pose.items()}
    image = EdgePuzzle(
        rows=2 * source.rows,
        cols=2 * source.cols,
        tiles=tuple(quarter for tile in source.tiles for quarter in quarters_by_pose[tuple(tile)]),
        kind="signed",
        border=None if source.border is None else FLAT,
    )

    def quartered(solution: Solution) -> Iterator[tuple[Cell, Sides]]:
        for (row, col), sides in source.picture(solution).items():
            for (down, right), quarter in zip(_QUARTERS, quarters_by_pose[sides], strict=True):
                yield (2 * row + down, 2 * col + right), quarter

    def decode(solution: Solution) -> Solution:
        picture = image.picture(solution)
        return source.laid(((row, col), pose_by_first_quarter[picture[2 * row, 2 * col]]) for row, col in source.cells)

    return Conversion(
        image=image, factor=Fraction(1), encode=lambda solution: image.laid(quartered(solution)), decode=decode
    )


def signed_to_jigsaw(source: EdgePuzzle) -> Conversion:
    """A colour is the shape of a tab, and whatever must face outwards is flat."""
    outward = check_premises(source)
    tiles = tuple(tuple(FLAT if colour in outward else colour for colour in tile) for tile in source.tiles)
    return _relabelled(source, replace(source, tiles=tiles, kind="jigsaw", border=FLAT))


def jigsaw_to_signed(source: EdgePuzzle) -> Conversion:
    """Each flat side gets a colour that occurs once."""
    outward = check_premises(source)
    flats = sum(source.colours[colour] for colour in outward)
    require(
        flats == source.perimeter, f"it has {flats} flat sides, and needs exactly its boundary's {source.perimeter}."
    )
    fresh = (f"+{number}" for number in count(1) if not source.colours[f"+{number}"] + source.colours[f"-{number}"])
    tiles = tuple(tuple(next(fresh) if colour in outward else colour for colour in tile) for tile in source.tiles)
    return _relabelled(source, replace(source, tiles=tiles, kind="signed", border=None))


def _relabelled(source: EdgePuzzle, image: EdgePuzzle) -> Conversion:
    """With every tile told apart, both have the same solutions. They differ in which tiles are equal."""
    return Conversion(image=image, factor=Fraction(source.labellings(), image.labellings()), encode=tuple, decode=tuple)
