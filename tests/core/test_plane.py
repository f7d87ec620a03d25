import numpy as np
import pytest

from piecework.core.plane import (
    MIRROR,
    UNIT_SQUARE,
    area,
    centroid,
    is_mirroring,
    nearest_pixels,
    outward_normals,
    project,
    resample_loop,
    similarity,
)

CLOCKWISE_L = np.array([0, 2, 2 + 1j, 1 + 1j, 1 + 2j, 2j])


def test_area_and_centroid():
    assert area(CLOCKWISE_L) == 3
    assert area(CLOCKWISE_L[::-1]) == -3
    assert centroid(CLOCKWISE_L) == pytest.approx(5 / 6 + 5j / 6)


def test_resampling_takes_even_steps_and_normals_point_outwards():
    points = resample_loop(CLOCKWISE_L, 8)
    np.testing.assert_allclose(points, [0, 1, 2, 2 + 1j, 1 + 1j, 1 + 2j, 2j, 1j])
    assert outward_normals(points)[1] == pytest.approx(-1j)


def test_a_similarity_multiplies_and_then_shifts():
    np.testing.assert_allclose(project(similarity(2j, 5), CLOCKWISE_L), CLOCKWISE_L * 2j + 5)


def test_the_unit_square_runs_clockwise_until_it_is_mirrored():
    assert area(UNIT_SQUARE) == 1
    assert area(project(MIRROR, UNIT_SQUARE)) == -1
    assert is_mirroring(MIRROR @ similarity(2j))
    assert not is_mirroring(similarity(-1))


def test_points_go_to_the_nearest_pixel_on_both_sides_of_zero():
    assert nearest_pixels(np.array([1.6 - 1.6j, 0.4 + 7j])).tolist() == [[2, -2], [0, 7]]
