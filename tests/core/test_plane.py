import numpy as np
import pytest

from piecework.core.plane import area, centroid, outward_normals, project, resample_loop, similarity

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
