import numpy as np
import pytest

from piecework.core.plane import project
from piecework.jigsaw import Placement, Solution
from piecework.simulate.camera import Camera
from piecework.simulate.truth import Score, TruePiece, score

CELLS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)]
TRUTH = [
    TruePiece(source="a", centre_px=100 * index, side_px=50, row=row, col=col, turn_deg=0)
    for index, (row, col) in enumerate(CELLS)
]


def solution_with(cells):
    pieces = [
        Placement(name="", source="a", x=100 * index, y=0, board=0, row=row, col=col, turn_deg=0, confidence=1)
        for index, (row, col) in enumerate(cells)
    ]
    return Solution(status="partial", boards=(), problems=(), pieces=tuple(pieces))


def test_a_board_may_lie_any_way_up():
    assert score(solution_with([(col, 1 - row) for row, col in CELLS]), TRUTH) == Score(right=7, wanted=7, made=7)


def test_swapped_and_missing_pieces_lose_their_joins():
    assert score(solution_with([(0, 2), (0, 1), (0, 0), (1, 0), (1, 1)]), TRUTH) == Score(right=4, wanted=7, made=5)


def test_the_camera_shrinks_the_far_end_and_enlarges_what_is_raised():
    camera = Camera(shape=(101, 201), px_per_mm=2, distance_mm=100, tilt_deg=30)
    near, middle, far = project(camera.homography(), np.array([-20, 0, 20]) + 10j)
    assert (near.imag, middle, far.imag) == pytest.approx((50 + 20 / 0.9, 100 + 70j, 50 + 20 / 1.1))
    above = Camera(shape=(1, 1), px_per_mm=2, distance_mm=100)
    assert project(above.homography(height_mm=20), np.array(10)) == pytest.approx(25)
