"""Time whole commands at a usual size and at ten times that, to show any cost that grows faster than the job."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from commands import Cost, heading, row, run

from piecework import cut, logic, sudoku
from piecework.core.pictures import load_picture, write_picture
from piecework.core.progress import silent
from piecework.logic.puzzles.cells import box
from piecework.simulate.demo import demo_photos

PIECE_MM = 20


def inspect_a_photo(folder: Path, megapixels: int) -> Cost:
    demo_photos(folder / "photos", None, 30, 0, silent)
    pixels = load_picture(min((folder / "photos").iterdir())).pixels
    zoom = np.sqrt(megapixels * 1e6 / np.prod(pixels.shape[:2]))
    write_picture(folder / "large.jpg", cv2.resize(pixels, None, fx=zoom, fy=zoom))
    return run("inspect", folder / "large.jpg", "-o", folder / "out")


def board_mm(pieces: int) -> tuple[float, float]:
    return PIECE_MM * np.sqrt(2 * pieces), PIECE_MM * np.sqrt(pieces / 2)


def make_a_cut(folder: Path, pieces: int) -> Cost:
    size = "{:.0f}x{:.0f}".format(*board_mm(pieces))
    return run("cut", "make", "--size", size, "--pieces", pieces, "-o", folder / "cut.svg")


def repair_a_cut(folder: Path, pieces: int) -> Cost:
    cut.make(folder / "cut.svg", size_mm=board_mm(pieces), pieces=pieces)
    return run("cut", "repair", folder / "cut.svg", "--min-neck", "2.6mm", "-o", folder / "mended.svg")


def solve_sudokus(folder: Path, lines: int) -> Cost:
    sudoku.save(sudoku.make(20, grade="expert") * (lines // 20), folder / "lines.txt")
    return run("sudoku", "solve", folder / "lines.txt")


def match_edges(folder: Path, tile_count: int) -> Cost:
    side, rng = round(np.sqrt(tile_count)), np.random.default_rng(0)
    across, down = rng.integers(1, 4 * side, (2, side + 1, side))
    across[[0, -1]] = down[[0, -1]] = 0
    sides = np.stack([across[:-1], down[1:].T, across[1:], down[:-1].T], axis=-1).reshape(-1, 4)
    tiles = tuple(map(tuple, rng.permutation(sides).astype(str).tolist()))
    logic.save(logic.EdgePuzzle(rows=side, cols=side, tiles=tiles, border="0", turning=False), folder / "tiles.txt")
    return run("logic", "solve", folder / "tiles.txt", "--time-limit", 60)


def pack_dominoes(folder: Path, cells: int) -> Cost:
    puzzle = logic.Packing(board=box(20, cells // 20), pieces=(logic.Piece("D", box(1, 2), cells // 2),))
    logic.save(puzzle, folder / "dominoes.txt")
    return run("logic", "solve", folder / "dominoes.txt", "--time-limit", 60)


JOBS = [
    ("`inspect`, megapixels", inspect_a_photo, 20),
    ("`cut make`, classic pieces", make_a_cut, 500),
    ("`cut repair`, pieces", repair_a_cut, 200),
    ("`sudoku solve`, lines", solve_sudokus, 100_000),
    ("`logic solve`, tiles of many colours", match_edges, 250),
    ("`logic solve`, cells for dominoes", pack_dominoes, 400),
]


def main() -> None:
    heading("Job", "Size", "Time, s", "Peak, GB", "Ten times the size: time, s", "Peak, GB")
    for name, job, size in JOBS:
        costs = []
        for factor in (1, 1, 10):  # The first run compiles.
            with tempfile.TemporaryDirectory() as scratch:
                costs.append(job(Path(scratch), factor * size))
        row(name, f"{size:,}", *(text for cost in costs[1:] for text in (f"{cost.wall_s:.1f}", f"{cost.peak_gb:.2f}")))


if __name__ == "__main__":
    main()
