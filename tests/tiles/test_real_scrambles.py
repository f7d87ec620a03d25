"""Scrambles as people have them: compressed, resized, ruled, printed or shredded, and with no size given."""

import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from piecework import tiles
from piecework.assembly.boards import SURE
from piecework.assembly.layout import Layout
from piecework.cli import main
from piecework.core.progress import silent
from piecework.tiles import jpeg
from piecework.tiles.breeding import breed
from piecework.tiles.damage import Damage, is_print
from piecework.tiles.evidence import weigh_seams
from piecework.tiles.frames import layout_of_frame, tabulate
from piecework.tiles.loading import cut_pictures, load_tiles
from piecework.tiles.refining import refine
from piecework.tiles.seams import Seams
from piecework.tiles.tours import best_path

SAMPLES = Path(__file__).with_name("samples")
PICTURE = data.coffee()[60:300, 140:460]


def shuffled(picture, width, height, gutter=0):
    """Return a scramble, and the true row and column of each of its tiles."""
    rows, cols = picture.shape[0] // height, picture.shape[1] // width
    cells = np.random.default_rng(0).permutation(np.argwhere(np.ones((rows, cols))))
    parts = [picture[row * height :, col * width :][:height, :width] for row, col in cells]
    parts = np.pad(parts, [(0, 0), (0, gutter), (0, gutter), (0, 0)]).reshape(rows, cols, height + gutter, -1, 3)
    return np.vstack([np.hstack(row) for row in parts]), cells


def saved(picture, kind, **options):
    file = io.BytesIO()
    Image.fromarray(picture).save(file, kind, **options)
    return np.asarray(Image.open(file).convert("RGB"))


def cells_of(solution):
    return np.array([(piece.row, piece.col) for piece in solution.pieces])


def solved_sample(name, folder, **options):
    solution = tiles.solve(SAMPLES / f"tiles-{name}.png", output=folder, **options)
    return solution, np.asarray(Image.open(folder / "board-0.png").convert("L"))


DAMAGES = {
    "JPEG": lambda each: saved(each, "JPEG", quality=80),
    "WebP": lambda each: saved(each, "WEBP", quality=85),
    "shrunk": lambda each: cv2.resize(each, None, fx=0.81, fy=0.81, interpolation=cv2.INTER_AREA),
    "enlarged": lambda each: cv2.resize(each, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC),
}


@pytest.mark.parametrize(("damage", "size"), [*((each, 35) for each in DAMAGES), ("JPEG", 32)])
def test_a_damaged_scramble_comes_back(damage, size):
    scramble, cells = shuffled(PICTURE, size, size)
    assert np.array_equal(cells_of(tiles.solve(DAMAGES[damage](scramble))), cells)


@pytest.mark.parametrize("is_drawn_over", [False, True])
def test_gutters_are_found_and_left_out(is_drawn_over):
    scramble, cells = shuffled(PICTURE, 40, 40, gutter=0 if is_drawn_over else 2)
    if is_drawn_over:
        scramble[38::40] = scramble[39::40] = scramble[:, 38::40] = scramble[:, 39::40] = 0
    solution = tiles.solve(scramble)
    assert (solution.tile_px, solution.gutter_px) == ((38, 38) if is_drawn_over else (40, 40), 2)
    assert np.array_equal(cells_of(solution), cells)
    assert cut_pictures({"": scramble}, 40).gutter_px == 2


@pytest.mark.parametrize("quality", [40, 85, 92])
def test_the_quality_of_a_jpeg_is_read_from_its_pixels(quality):
    assert jpeg.jpeg_quality(saved(PICTURE, "JPEG", quality=quality)) == pytest.approx(quality, abs=2)


@pytest.mark.parametrize("subsampling", ["4:2:0", "4:4:4"])
def test_restoring_a_jpeg_brings_its_rims_nearer_the_truth(subsampling):
    scramble, _ = shuffled(PICTURE, 28, 28)
    truth = cut_pictures({"": scramble}, 28).pixels
    given = cut_pictures({"": saved(scramble, "JPEG", quality=85, subsampling=subsampling)}, 28)
    before, after = (np.abs(each - truth.astype(float))[:, 0].mean() for each in (given.pixels, given.damage.restored))
    assert after < 0.9 * before


@pytest.mark.parametrize("size", [28, 32])
def test_a_lossless_scramble_of_a_jpeg_is_trusted_to_its_edge(size):
    scramble, _ = shuffled(saved(PICTURE, "JPEG", quality=75), size, size)
    assert cut_pictures({"": scramble}, size).damage.state == "whole"


def test_a_photograph_with_a_white_sky_is_not_print():
    assert not is_print(cut_pictures({"": np.vstack([np.full_like(PICTURE, 255), PICTURE])}, 28).pixels)


@pytest.mark.slow
def test_tiles_of_five_pixels_are_found_and_mostly_laid():
    scramble, cells = shuffled(data.astronaut()[40:160, 160:280], 5, 5)
    solution = tiles.solve(scramble)
    assert solution.tile_px == (5, 5)
    # The picture may lie a tile askew in its frame, so the joins are counted.
    first, second = np.nonzero(np.abs(cells[:, None] - cells).sum(axis=2) == 1)
    found = cells_of(solution)
    assert (found[first] - found[second] == cells[first] - cells[second]).all(axis=1).mean() > 0.65


@pytest.mark.parametrize(("width", "height"), [(1, 240), (320, 1), (2, 240), (320, 12)])
def test_strips_of_any_width_either_way(width, height):
    scramble, cells = shuffled(PICTURE, width, height)
    solution = tiles.solve(scramble)
    assert solution.tile_px == (width, height)
    order = cells[np.argsort(cells_of(solution).sum(axis=1))].sum(axis=1)
    if min(width, height) == 1:  # They may be mirrored, and a few columns are nearly the same.
        assert (np.abs(np.diff(order)) == 1).mean() > 0.98
    else:
        assert set(np.diff(order)) == {1}


def test_the_best_path_turns_things_round():
    rng = np.random.default_rng(0)
    entries = 2 * rng.permutation(30) + rng.integers(2, size=30)
    merits = rng.random((60, 60))
    merits[entries[:-1] ^ 1, entries[1:]] = 3
    path, losses = best_path(merits + merits.T, rng, silent)
    assert path.tolist() in (entries.tolist(), (entries[::-1] ^ 1).tolist())
    assert losses.min() > 0


def test_no_tile_of_a_noisy_sky_is_sure_but_wrong():
    sky = np.linspace((150, 180, 220), (160, 186, 222), 168)[:, None] + np.random.default_rng(0).normal(
        size=(168, 320, 1)
    )
    scramble, cells = shuffled(np.vstack([sky.astype(np.uint8), PICTURE]), 28, 28)
    solution = tiles.solve(saved(scramble, "JPEG", quality=85))
    is_sure = np.array([piece.confidence >= SURE for piece in solution.pieces])
    assert is_sure[cells[:, 0] < 6].sum() == 0
    assert is_sure.sum() > 30
    assert (solution.boards[0].rows, solution.boards[0].cols) == (14, 11)


@pytest.mark.slow
def test_a_page_of_print_comes_back_from_tiles_and_from_strips(tmp_path):
    from_tiles, page = solved_sample("doc-100", tmp_path / "tiles")
    from_strips, other_page = solved_sample("doc-strips20", tmp_path / "strips")
    assert (len(from_tiles.pieces), from_tiles.tile_px) == (48, (100, 100))
    assert (len(from_strips.pieces), from_strips.tile_px, from_strips.runner_up_tile_px) == (40, (20, 600), None)
    assert np.array_equal(*(each[:, (each < 255).any(axis=0)] for each in (page, other_page)))


def test_a_code_scans_again_and_its_size_is_printed(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["tiles", "solve", str(SAMPLES / "tiles-qr100.png"), "-o", str(tmp_path)])
    assert "Tile size: 100 px\n  300x100 px shows nearly as well" in capsys.readouterr().out
    assert json.loads((tmp_path / "solution.json").read_text())["tile_px"] == [100, 100]
    code = np.pad(np.asarray(Image.open(tmp_path / "board-0.png").convert("L")), 40, constant_values=255)
    assert cv2.QRCodeDetector().detectAndDecode(code)[0]


def test_most_joins_in_one_shredded_line_of_print_are_made(tmp_path):
    solution, line = solved_sample("flag-strips10", tmp_path)
    original = np.asarray(Image.open(SAMPLES / "tiles-flag-original.png").convert("L"))
    assert (len(solution.pieces), solution.tile_px) == (60, (10, 80))
    made, wanted = ({each[:, x - 1 : x + 1].tobytes() for x in range(10, 600, 10)} for each in (line, original))
    assert len(made & wanted) > 0.9 * len(wanted)


def test_single_columns_of_print_are_all_laid_and_none_is_sure(tmp_path):
    solution, _ = solved_sample("flag-cols1", tmp_path, tile=(1, 80))
    assert sorted(piece.col for piece in solution.pieces) == list(range(600))
    assert max(piece.confidence for piece in solution.pieces) < SURE


def test_breeding_moves_a_picture_that_lies_askew_in_its_frame():
    scramble, cells = shuffled(PICTURE, 32, 32)
    seams = Seams(load_tiles(scramble, 32, False, silent).pixels, "learned", False, Damage())
    truth = np.empty(cells.max(axis=0) + 1, int)
    truth[tuple(cells.T)] = 4 * np.arange(len(cells))
    askew = np.roll(truth, (2, 3), axis=(0, 1))
    table = tabulate(layout_of_frame(askew), np.arange(seams.side_count), seams, weigh_seams(seams, silent))
    np.testing.assert_array_equal(breed(askew, table, np.random.default_rng(0), silent), truth)


def test_a_picture_that_merging_left_in_two_boards_gets_its_frame_back():
    scramble, cells = shuffled(PICTURE, 32, 32)
    given = load_tiles(saved(scramble, "JPEG", quality=85), 32, False, silent)
    seams = Seams(given.pixels, "learned", False, given.damage)
    zeros = np.zeros(len(cells), int)
    in_two = Layout((cells[:, 0] > 2).astype(int), cells, zeros)
    layout = refine(in_two, given.grid, seams, weigh_seams(seams, silent), np.random.default_rng(0), silent)
    np.testing.assert_array_equal(layout.mates(), Layout(zeros, cells, zeros).mates())
