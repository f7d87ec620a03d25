"""What people's tables really hold: carpets, hands, lids, mirrors, masks, backs and strangers."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from free_cuts import round_cut
from helpers import assert_solved
from PIL import Image
from scipy.spatial import KDTree
from skimage import data

from piecework import InputError
from piecework.cli.summary import summary
from piecework.core.pictures import picture_from_array
from piecework.core.plane import as_xy, centroid, resample_loop, similarity
from piecework.cut.styles.classic import classic_cut
from piecework.jigsaw import inspect, solve, solve_again, upright
from piecework.jigsaw.detect.detector import detect_pieces
from piecework.jigsaw.store.folder import read_solution
from piecework.simulate import clutter
from piecework.simulate.background import Background
from piecework.simulate.camera import Camera, Sensor, expose
from piecework.simulate.cuts import Cut
from piecework.simulate.raster import coverage
from piecework.simulate.render import Cardboard, LaidPiece, Light, render
from piecework.simulate.table import spread
from piecework.simulate.truth import identify, score

CUT = Cut.of(classic_cut(4, 6, 22 * (6 + 4j), np.random.default_rng(0)))


def retouched(photo, retouch, wider_px=0):
    scene = np.pad(np.asarray(Image.open(photo)), ((0, 0), (0, wider_px), (0, 0)), mode="edge").astype(np.float32) / 255
    retouch(scene)
    return np.uint8(np.clip(scene, 0, 1) * 255)


@pytest.mark.parametrize("material", ["carpet", "felt", "tablecloth", "screen"])
@pytest.mark.slow
def test_other_things_to_lie_on(photograph, material):
    table = photograph(background=Background(material=material, colour=(0.45, 0.45, 0.42)))
    assert_solved(solve(table.folder), table.truth)


@pytest.mark.slow
def test_headlines_under_the_pieces_may_hide_a_dark_one_but_cause_no_false_join(photograph):
    table = photograph(background=Background(material="newsprint", colour=(0.45, 0.45, 0.42)))
    solution = solve(table.folder)
    result = score(solution, table.truth)
    assert len(solution.pieces) in (23, 24)
    assert result.right == result.made >= result.wanted - 4


def test_a_backlit_table_does_not_eat_into_the_outlines():
    rng, camera = np.random.default_rng(0), Camera(shape=(500, 650), px_per_mm=4.5)
    picture = data.coffee().astype(np.float32) / 600
    pieces = spread(
        [
            LaidPiece(picture=picture, picture_px_per_mm=4.5, outline_mm=each, pose=np.eye(3))
            for each in CUT.outlines_mm[6:12]
        ],
        0,
        rng,
    )
    scene = render(np.full((500, 650, 3), 0.9, np.float32), pieces, Cardboard(), Light(backlight=2), camera, rng)
    found = detect_pieces(picture_from_array(expose(scene, Sensor(), rng), "")).pieces
    true_points = KDTree(as_xy(np.concatenate([resample_loop(piece.outline_px(camera, 1), 4000) for piece in pieces])))
    assert len(found) == 6
    assert np.mean([true_points.query(as_xy(each.outline_px))[0].mean() for each in found]) < 1


@pytest.mark.slow
def test_mirror_images_beside_the_table_are_no_pieces(table):
    width = Image.open(table.photos[0]).width
    mirrored = retouched(table.photos[0], lambda scene: clutter.draw_reflection(scene, width, 1, 3, 0.5), width // 2)
    solution = solve([mirrored, table.photos[1]])
    assert (solution.status, len(solution.pieces)) == ("solved", 24)


def test_a_hand_over_a_piece_is_named_with_its_place(table):
    hidden = max(table.truth[:12], key=lambda true: true.centre_px.real + true.centre_px.imag)

    def reach_in(scene):
        clutter.draw_hand(scene, hidden.centre_px, 4.5, np.random.default_rng(1), heading=-1 - 0.3j)

    (problem,) = [each for each in solve(retouched(table.photos[0], reach_in)).problems if each.kind != "unplaced"]
    assert problem.kind == "hidden"
    assert abs(complex(problem.x, problem.y) - hidden.centre_px) < 0.6 * hidden.side_px


@pytest.mark.slow
def test_a_mug_a_pencil_and_a_lid_are_no_pieces(table):
    width, rng = Image.open(table.photos[0]).width, np.random.default_rng(0)

    def lay_things(scene):
        clutter.draw_mug(scene, width + 260 + 200j, 4, rng)
        clutter.draw_pencil(scene, width + 420 + 480j, 2.5, rng)
        clutter.draw_lid(scene, cv2.resize(data.chelsea(), (330, 220)) / np.float32(255), width + 720 + 300j, rng)

    result = inspect(retouched(table.photos[0], lay_things, 950))
    assert (result.pieces, result.parts, result.advice) == (12, 0, ())


@pytest.mark.parametrize("picture", [data.astronaut(), data.rocket(), data.page()])
@pytest.mark.slow
def test_a_picture_with_no_pieces_shows_no_ghosts(picture):
    with pytest.raises(InputError, match="no jigsaw pieces"):
        solve(picture)


@pytest.mark.slow
def test_crops_with_no_margin_are_whole_pieces(photograph):
    crops = []
    for photo in photograph(2, 3, pieces_per_photo=1, px_per_mm=12, zoom_spread=0, tilt_deg=0).photos:
        pixels = np.asarray(Image.open(photo))
        (piece,) = detect_pieces(picture_from_array(pixels, "")).pieces
        (left, top), (right, bottom) = (
            ends(as_xy(piece.outline_px), axis=0).round().astype(int) for ends in (np.min, np.max)
        )
        crops.append(pixels[top : bottom + 1, left : right + 1])
    solution = solve(crops)
    assert (solution.status, len(solution.pieces), solution.problems) == ("solved", 6, ())


@pytest.mark.parametrize("ink", [0, 255])
def test_black_and_white_masks_with_one_piece_each(ink):
    rng = np.random.default_rng(0)
    outlines = [
        (outline - centroid(outline)) * 6 * np.exp(7j * rng.random()) + 130 + 130j for outline in CUT.outlines_mm
    ]
    solution = solve(
        [np.where(coverage([outline], (260, 260)) > 0.5, ink, 255 - ink).astype(np.uint8) for outline in outlines]
    )
    assert (solution.status, len(solution.pieces)) == ("solved", 24)


@pytest.mark.slow
def test_a_piece_of_nearly_three_times_the_usual_area_is_kept(photograph):
    outlines = [*CUT.outlines_mm[:19], 1.65 * CUT.outlines_mm[8] - 40 - 20j]
    solution = solve(photograph(cut=Cut(outlines), pieces_per_photo=20, px_per_mm=3.5).folder)
    assert (len(solution.pieces), solution.parts) == (20, ())


def test_pieces_with_no_tabs_are_all_found(photograph):
    cut = round_cut(4, np.random.default_rng(0), has_tabs=False)
    assert inspect(photograph(cut=cut, pieces_per_photo=30).photos[0]).pieces == len(cut.outlines_mm)


def test_a_few_backs_are_named_and_placed_by_their_mirror_images(photograph, tmp_path):
    table = photograph(picture=data.coffee(), turned_share=0.2)
    solution = solve(table.folder, output=tmp_path)
    assert_solved(solution, table.truth)
    assert [problem.kind for problem in solution.problems] == ["face down"] * 5
    assert any(f"Turn over {solution.problems[0].name}," in line for line in summary(solution, tmp_path, False))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_a_stranger_that_misfits_on_two_sides_is_not_put_into_the_last_hole(photograph, seed):
    table = photograph(cut=CUT, is_loose=np.arange(24) != 8)
    stranger = photograph(seed=seed + 1, is_loose=np.arange(24) == 8).photos[0]
    solution = solve([table.folder, stranger.rename(stranger.with_name("stranger.jpg"))])
    assert [piece.board for piece in solution.pieces if piece.source == "stranger.jpg"] == [None]
    assert score(solution, table.truth).right == 34


@pytest.mark.slow
def test_a_stranger_from_the_same_die_is_known_by_its_print(photograph):
    table = photograph(cut=CUT, is_loose=np.arange(24) != 8)
    stranger = photograph(cut=CUT, picture=data.rocket(), is_loose=np.arange(24) == 8).photos[0]
    solution = solve([table.folder, stranger.rename(stranger.with_name("stranger.jpg"))])
    assert [piece.board for piece in solution.pieces if piece.source == "stranger.jpg"] == [None]
    assert score(solution, table.truth).right == 34


@pytest.mark.slow
def test_a_blank_tray_that_was_shuffled_counts_once(photograph):
    first, second = (
        photograph(die_seed=1, seed=seed, face_down=True, is_loose=np.arange(24) < 14, pieces_per_photo=14)
        for seed in (1, 2)
    )
    assert len(solve([first.folder, second.folder]).pieces) == 14


@pytest.mark.slow
def test_the_summary_stays_short_however_much_is_wrong(table, tmp_path):
    solution = solve(np.asarray(Image.open(table.photos[0]))[90:-90, 90:-90])
    lines = summary(replace(solution, problems=40 * solution.problems), tmp_path, True)
    assert len(lines) <= 10
    assert sum(line.lstrip().startswith("Next") for line in lines) == 1


def test_a_straight_border_is_drawn_straight(solved):
    drawn = np.asarray(Image.open(solved / "assembled.jpg")).astype(int)
    is_drawn = np.abs(drawn - drawn[0, 0]).max(axis=2) > 25
    height, width = is_drawn.shape
    assert np.ptp(is_drawn[:, width // 8 : -width // 8].argmax(axis=0)) <= 4
    assert np.ptp(is_drawn[height // 6 : -height // 6].argmax(axis=1)) <= 4


def test_the_way_up_stays_after_a_correction(own_copy, monkeypatch):
    before = {piece.name: piece for piece in read_solution(own_copy).pieces}
    names = {(piece.row, piece.col): name for name, piece in before.items()}
    judge = upright.upright_log_odds
    monkeypatch.setattr(upright, "upright_log_odds", lambda picture: np.roll(judge(picture), 2))
    after = [each for each in solve_again(own_copy, not_fits=[(names[1, 1], names[1, 2])]).pieces if each.board == 0]
    assert sum(each.turn_deg == before[each.name].turn_deg for each in after) > 12


@pytest.mark.slow
def test_the_way_up_is_taken_from_the_sky(photograph):
    table = photograph(5, 5)
    assert all(
        (piece.row, piece.col) == (true.row, true.col)
        for true, piece in identify(solve(table.folder), table.truth).items()
    )


@pytest.mark.slow
def test_many_large_cluttered_photos_stay_within_caps_on_time_and_memory(photograph, tmp_path):
    """The cap on time is a generous guard against a cost that grows with the clutter or with the frame."""
    rng = np.random.default_rng(0)
    room = np.full((1500, 2000, 3), (0.2, 0.5, 0.35), np.float32)
    room[:500, :700] = cv2.resize(data.gravel(), (700, 500))[..., None] / 255
    clutter.draw_mug(room, 1700 + 300j, 5, rng)
    clutter.draw_pencil(room, 500 + 1200j, 5, rng)
    table = photograph(4, 6, pieces_per_photo=1, px_per_mm=7, face_down=True, zoom_spread=0.01)
    for photo in table.photos:
        frame = Image.fromarray(np.uint8(np.clip(room, 0, 1) * 255))
        frame.paste(Image.open(photo), (900, 700))
        frame.save(tmp_path / photo.name)
    script = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_CPU, (240, 240)); from piecework.jigsaw import solve;"
        "print(len(solve(sys.argv[1]).pieces), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"
    )
    count, peak_mb = map(int, subprocess.check_output([sys.executable, "-c", script, tmp_path]).split())
    assert count == 24
    assert peak_mb < 1500


def test_a_heap_is_named_once_with_its_place():
    rng, camera = np.random.default_rng(0), Camera(shape=(700, 1200), px_per_mm=4.5)
    places_mm = [complex(x, y) for x in (-105, -65, -25) for y in (-45, 0, 45)]
    places_mm += [80 + complex(*rng.normal(scale=11, size=2)) for _ in range(15)]
    pieces = [
        LaidPiece(
            picture=data.coffee().astype(np.float32) / 255,
            picture_px_per_mm=4.5,
            outline_mm=outline,
            pose=similarity(np.exp(7j * rng.random()), place) @ similarity(shift=-centroid(outline)),
        )
        for outline, place in zip(CUT.outlines_mm, places_mm, strict=True)
    ]
    scene = render(np.full((700, 1200, 3), (0.1, 0.3, 0.5), np.float32), pieces, Cardboard(), Light(), camera, rng)
    solution = solve(expose(scene, Sensor(), rng))
    complaints = [each for each in solution.problems if each.kind != "unplaced"]
    assert sum(piece.x < 600 for piece in solution.pieces) == 9
    assert min(each.x for each in complaints) > 700
    assert re.search(r"Next .*[Ss]pread .*out", "\n".join(summary(solution, Path(), False)))
    assert "middle right" in "\n".join(summary(solution, Path(), False))
