"""Each small stage is given a known transform, and must recover it."""

import numpy as np
import pytest

from piecework.core.photos import Photo
from piecework.core.pictures import picture_from_array
from piecework.core.plane import area, centroid, fit_quadrilateral, project, resample_loop, similarity
from piecework.cut.styles.classic import classic_cut
from piecework.jigsaw.detect.colours import describe_piece
from piecework.jigsaw.detect.detection import Detections, Part
from piecework.jigsaw.detect.outlines import Outline, trace
from piecework.jigsaw.detect.splitting import split_pinched
from piecework.jigsaw.grid.decoys import fit_null_model
from piecework.jigsaw.grid.lattice import fit_lattice
from piecework.jigsaw.grid.pieces import gather_pieces
from piecework.jigsaw.grid.resemblances import find_resemblances
from piecework.jigsaw.grid.scoring import PRIOR_WEIGHTS
from piecework.jigsaw.grid.sides import split_sides
from piecework.jigsaw.identity import duplicates
from piecework.jigsaw.identity.registration import Tracing, shared_detections
from piecework.jigsaw.store import cache
from piecework.jigsaw.store.transaction import locked, transaction
from piecework.simulate.cuts import Cut
from piecework.simulate.raster import coverage

CLASSIC = classic_cut(8, 8, 800 + 800j, np.random.default_rng(0))
CUT = Cut.of(CLASSIC)
GREY = picture_from_array(np.full((20, 20), 128, np.uint8), "")
TILT = np.array([[0.9, 0.15, 30], [-0.1, 0.95, 120], [1e-4, 5e-5, 1]])


def detection(*rims_px):
    outlines = [Outline(rim, np.full(len(rim), 5.0)) for rim in rims_px]
    return describe_piece(outlines, np.eye(3), GREY, 100, None)


def on_a_table(numbers, view=None):
    """Return exact detections of some pieces, which lie in lines of eight by their numbers."""
    outlines = [resample_loop(CUT.outlines_mm[number], 384) for number in numbers]
    spots = [200 * complex(number % 8 + 1, number // 8 + 1) for number in numbers]
    laid = [
        (outline - centroid(outline)) * np.exp(1j * number) + spot
        for outline, number, spot in zip(outlines, numbers, spots, strict=True)
    ]
    return Detections(
        size_px=(2200, 2200), pieces=tuple(detection(each if view is None else project(view, each)) for each in laid)
    )


@pytest.mark.parametrize(
    ("numbers", "mated"), [(range(64), True), ([number for number in range(64) if (number + number // 8) % 2], False)]
)
def test_decoys_tell_whether_the_mates_are_present(numbers, mated):
    null_model = fit_null_model(split_sides(gather_pieces([on_a_table(numbers)])), PRIOR_WEIGHTS)
    assert null_model.mated_share > 0.85 if mated else null_model.mated_share < 0.3


def test_registration_pairs_off_the_pieces_of_two_overlapping_photos():
    first, second = on_a_table(range(24)), on_a_table(range(8, 40), similarity(0.9, -270j))
    seed = next(
        each for each in find_resemblances(gather_pieces([first, second])) if each.first[1] == each.second[1] + 8
    )
    assert sorted(shared_detections(seed, Tracing.of(first), Tracing.of(second))) == [
        (8 + each, each) for each in range(16)
    ]


def test_a_close_resemblance_is_followed_up_however_many_photos_there_are(monkeypatch):
    monkeypatch.setattr(duplicates, "_MOST_PHOTO_PAIRS", 0)
    photos = [on_a_table(range(24)), on_a_table(range(8, 40), similarity(0.9, -270j))]
    found = duplicates.find_duplicates(photos, [0, 0], find_resemblances(gather_pieces(photos)))
    assert sorted(sorted(both) for both in found.items()) == [[(0, 8 + each), (1, each)] for each in range(16)]


def test_registration_refuses_a_piece_whose_company_has_changed():
    first, moved = on_a_table(range(24)), on_a_table(range(24), similarity(1, 200))
    second = Detections(
        size_px=first.size_px,
        pieces=(first.pieces[10], *(each for number, each in enumerate(moved.pieces) if number not in (9, 10))),
    )
    seed = next(
        each for each in find_resemblances(gather_pieces([first, second])) if (each.first[1], each.second[1]) == (10, 0)
    )
    assert shared_detections(seed, Tracing.of(first), Tracing.of(second)) == []


def test_splitting_parts_pieces_that_touch_and_spares_a_large_one():
    left, right = (resample_loop(CUT.outlines_mm[number], 800) for number in (18, 27))
    left, right = left - centroid(left) + 100 + 110j, (right - centroid(right)) * np.exp(0.6j) + 300 + 110j
    while np.abs(left[:, None] - right).min() > 0.5:
        right = right - 0.5
    labels = split_pinched(coverage([left, right - 3], (220, 400)) > 0.5, 100**2)
    assert np.sort(np.bincount(labels.ravel())[1:]) == pytest.approx(np.sort(area(np.array([left, right]))), rel=0.03)
    assert split_pinched(coverage([1.6 * left], (360, 360)) > 0.5, 100**2).max() == 1


@pytest.mark.parametrize("seen_share", [1, 0.5])
def test_the_lattice_of_a_tilted_part_with_a_hole_is_recovered(seen_share):
    cells = [cell for cell in CUT.cells if not (1 < cell[0] < 6 and 0 < cell[1] < 6)]
    mask = coverage([project(TILT, CUT.outlines_mm[CUT.cells.index(cell)]) for cell in cells], (950, 950))
    whole = detection(*(each.points_px for each in trace(mask - 0.5, 0, 1000)))
    corners = project(
        TILT,
        np.unique(
            [
                side[end]
                for row, col in cells
                for side in (CLASSIC.across_mm[row][col], CLASSIC.across_mm[row + 1][col])
                for end in (0, -1)
            ]
        ),
    )
    seen = corners[np.random.default_rng(0).random(len(corners)) < seen_share]
    fields = {name: getattr(whole, name) for name in whole.__dataclass_fields__} | {"side_px": 95}
    lattice = fit_lattice(Part(**fields, area_px2=mask.sum(), crossings_px=seen))
    assert (len(lattice.cells), np.ptp(lattice.cells, axis=0).tolist()) == (len(cells), [7, 7])
    assert np.abs(lattice.corners_px.reshape(-1, 1) - corners).min(axis=1).max() < 22


def test_four_points_give_their_homography():
    points = np.array([0, 300, 280 + 200j, 10 + 250j])
    recovered = fit_quadrilateral(points, project(TILT, points))
    np.testing.assert_allclose(recovered / recovered[2, 2], TILT, atol=1e-9)


def test_detections_come_back_from_the_cache_as_they_went_in(tmp_path):
    photo, found = Photo("one", np.zeros((2, 2), np.uint8)), on_a_table([9])
    entries = cache.Cache(tmp_path)
    entries.keep(photo.digest, (), found)
    with locked(tmp_path), transaction(tmp_path) as change:
        entries.write(change)
    (piece,) = cache.Cache(tmp_path).detections_of(photo).pieces
    np.testing.assert_array_equal(piece.outline_px, found.pieces[0].outline_px)
    assert (piece.centre_px, piece.flaw) == (found.pieces[0].centre_px, None)
