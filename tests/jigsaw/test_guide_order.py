"""The order of the steps, and the piles."""

from itertools import groupby
from types import SimpleNamespace

import numpy as np

from piecework.assembly.boards import Board
from piecework.core.plane import similarity
from piecework.jigsaw.guide.piles import EDGE_PILE, sort_into_piles
from piecework.jigsaw.guide.steps import order_steps
from piecework.jigsaw.layout import Layout, Place


def steps_of(photos, doubtful=()):
    """Order a board whose cells say which photo shows each piece. A piece's name is its cell."""
    cells = list(np.ndindex(photos.shape))
    places = [
        Place(
            key=(int(photos[cell]), number),
            detection=SimpleNamespace(centre_px=0j),
            pose=similarity(shift=complex(*cell[::-1])),
            turn_deg=0,
            board=0,
            confidence=0.5 if cell in doubtful else 1,
            cell=cell,
        )
        for number, cell in enumerate(cells)
    ]
    layout = Layout(
        boards=(Board(*photos.shape, len(cells), framed=True),),
        places=places,
        joins=np.argwhere(np.abs(np.array(cells)[:, None] - cells).sum(axis=2) == 1),
        join_log_odds=None,
        rival_log_odds=None,
        duplicates={},
    )
    outcomes = [SimpleNamespace(piece=number, name=cell, placement=places[number]) for number, cell in enumerate(cells)]
    return order_steps(outcomes, layout)


def test_each_step_joins_what_is_laid_and_a_doubtful_piece_comes_last():
    steps = steps_of(np.random.default_rng(0).integers(4, size=(6, 7)), doubtful=[(1, 1)])
    assert sorted(step.name for step in steps) == list(np.ndindex(6, 7))
    assert (steps[0].name, steps[-1].name) == ((0, 0), (1, 1))
    for number, step in enumerate(steps[1:], start=1):
        assert set() < set(step.neighbours) - {None} <= {earlier.name for earlier in steps[:number]}


def test_a_photo_is_finished_before_the_next_where_joins_allow():
    photos = np.tile(np.arange(3).repeat(2), (4, 1))
    assert [photo for photo, _ in groupby(photos[step.name] for step in steps_of(photos))] == [0, 1, 2]


def test_shuffled_pieces_need_a_fifth_of_the_changes_of_photo_that_rows_would():
    photos = np.random.default_rng(0).integers(12, size=(20, 25))
    visits = list(groupby(photos[step.name] for step in steps_of(photos)))
    assert len(visits) < len(list(groupby(photos.ravel()))) / 5


def test_edges_get_a_pile_and_the_rest_are_sorted_by_area():
    centres = {f"{row} {col}": complex(col, row) for row, col in np.ndindex(10, 12)}
    edges = {name for name, centre in centres.items() if centre.real in (0, 11) or centre.imag in (0, 9)}
    expected = {name: EDGE_PILE if name in edges else 2 + (centre.real > 5) for name, centre in centres.items()}
    assert sort_into_piles(centres, edges) == expected
    assert set(sort_into_piles(centres, ()).values()) == {1, 2, 3}


def test_what_joins_nothing_has_no_step():
    assert steps_of(np.zeros((1, 1), int)) == []
