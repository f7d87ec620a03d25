from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from puzzle_stock import pieces, random_packing, random_tiles, tiles

from piecework import InputError, logic
from piecework.logic.puzzles.cells import Move, box, size_of

seeds, sizes = st.integers(0, 10**6), st.sampled_from([(1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)])


def assert_faithful(source, to):
    """Solvable alike; solutions carry both ways, and reach all there are; and the counts differ by the factor."""
    conversion = logic.convert(source, to)
    image, own = conversion.image, list(logic.solutions(source))
    for solution in own:
        assert image.fault(conversion.encode(solution)) is None
        assert source.look(conversion.decode(conversion.encode(solution)), Move()) == source.look(solution, Move())
    assert logic.count(image).solutions == len(own) * conversion.factor
    decoded = [conversion.decode(each) for each in islice(logic.solutions(image), 300)]
    assert not any(map(source.fault, decoded))
    if conversion.factor >= 1 and len(decoded) < 300:
        assert {source.look(each, Move()) for each in decoded} == {source.look(each, Move()) for each in own}
    return image


def with_lone_colours(puzzle):
    fresh, sign = count(100), "+" * (puzzle.kind != "unsigned")
    return replace(
        puzzle,
        border=None,
        tiles=tuple(tuple(f"{sign}{next(fresh)}" if each == "0" else each for each in tile) for tile in puzzle.tiles),
    )


@given(seed=seeds, size=sizes, lone=st.booleans())
def test_unsigned_to_signed(seed, size, lone):
    source = random_tiles(
        np.random.default_rng(seed), "unsigned", (size[0], min(size[1], 2)) if lone else size, border=True
    )
    source = with_lone_colours(source) if lone else source
    if source.outward_colours:
        image = assert_faithful(source, "signed")
        assert (image.rows, image.cols) == (2 * source.rows, 2 * source.cols)


@given(seed=seeds, size=sizes, lone=st.booleans())
def test_signed_to_jigsaw(seed, size, lone):
    source = random_tiles(np.random.default_rng(seed), "signed", (min(size[0], 2), size[1]), border=True)
    source = with_lone_colours(source) if lone else source
    if source.outward_colours:
        assert len(assert_faithful(source, "jigsaw").tiles) == len(source.tiles)


@given(seed=seeds, size=sizes)
def test_jigsaw_to_signed(seed, size):
    source = random_tiles(np.random.default_rng(seed), "jigsaw", (min(size[0], 2), size[1]), border=True)
    assert assert_faithful(source, "signed").border is None


@given(seed=seeds, size=sizes)
def test_jigsaw_to_polyomino(seed, size):
    source = random_tiles(np.random.default_rng(seed), "jigsaw", size, border=True)
    side = 4 + int(np.ceil(np.log2(len({colour[1:] for colour in source.colours}))))
    assert size_of(assert_faithful(source, "polyomino").board) == (side * size[0], side * size[1])


@given(seed=seeds)
def test_polyomino_to_unsigned(seed):
    source = random_packing(np.random.default_rng(seed))
    image = assert_faithful(source, "unsigned")
    assert (image.rows - 2, image.cols - 2) == size_of(source.board)


@settings(max_examples=15)
@given(seed=seeds)
def test_an_inexact_packing_is_padded(seed):
    source = random_packing(np.random.default_rng(seed))
    assert not assert_faithful(replace(source, pieces=source.pieces[1:], optional=source.board), "polyomino").optional


def test_a_solution_goes_round_the_whole_loop():
    source = tiles(2, 2, "0 1 2 0", "0 0 3 1", "2 4 0 0", "3 0 0 4", border="0")
    conversion, solution = logic.convert(source, "unsigned"), logic.solve(source).solutions[0]
    assert len(conversion.image.tiles) == 1444
    assert conversion.image.fault(conversion.encode(solution)) is None
    assert conversion.decode(conversion.encode(solution)) == solution


@pytest.mark.parametrize("to", ["polyomino", "unsigned", "signed"])
@pytest.mark.parametrize(
    ("numbers", "solvable"), [((4, 5, 6, 5, 4, 6), True), ((4, 4, 4, 6, 6, 6), False), ((1, 1, 1), True)]
)
def test_three_partition(numbers, solvable, to):
    source = logic.Partition(numbers=numbers)
    conversion = logic.convert(source, to)
    found = logic.solve(conversion.image).solutions
    assert [source.fault(conversion.decode(each)) for each in found] == [None] * solvable
    for solution in logic.solutions(source):
        assert conversion.image.fault(conversion.encode(solution)) is None
        assert conversion.decode(conversion.encode(solution)) == solution


def test_the_halves_of_a_lone_colour_do_not_meet():
    assert logic.count(logic.convert(tiles(1, 1, "1 2 3 4"), "signed").image).solutions == 4


def test_polyominoes_from_a_jigsaw_must_not_flip():
    image = logic.convert(
        tiles(2, 2, "0 -3 -2 0", "0 0 +2 +3", "-2 +1 0 0", "+2 0 0 -1", kind="jigsaw", border="0"), "polyomino"
    ).image
    assert (image.flips, logic.count(image).solutions) == (False, 0)


def test_each_copy_of_a_piece_has_its_own_joints():
    source = logic.Packing(board=box(2, 4), pieces=(replace(pieces("###/.#.")[0], copies=2),))
    assert logic.count(logic.convert(source, "unsigned").image).solutions == 0


RING = tuple(cell for cell in box(3, 3) if cell != (1, 1))


@pytest.mark.parametrize(
    ("source", "to", "reason"),
    [
        (tiles(2, 2, "3 7 3 4", "7 2 6 1", "3 3 7 1", "6 3 4 2"), "signed", "boundary is free"),
        (tiles(1, 2, "+a -a +a -a", "+a -a +a -a", kind="signed"), "jigsaw", "boundary is free"),
        (tiles(1, 2, "0 0 0 0", "0 0 0 0", kind="jigsaw", border="0"), "signed", "8 flat sides"),
        (tiles(1, 1, "0 0 0 0", border="0", turning=False), "signed", "tiles that turn"),
        (logic.Packing(board=box(2, 4), pieces=pieces("###/#..", "###/..#")), "unsigned", "cannot flip"),
        (logic.Packing(board=RING, pieces=pieces("##/##", "##", "##")), "unsigned", "hole"),
        (logic.Packing(board=box(1, 3), pieces=pieces("#.#", "#")), "unsigned", "several parts"),
        (logic.Partition(numbers=(1, 1, 8, 3, 3, 4)), "polyomino", "need not be a triple"),
        (logic.ExactCover(primary=("a",), options=(("a",),)), "signed", "no board"),
    ],
)
def test_a_puzzle_outside_the_premises_is_refused(source, to, reason):
    with pytest.raises(InputError, match=reason):
        logic.convert(source, to)
