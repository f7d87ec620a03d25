"""Time and score `piecework solve` on what people have at home: half-done puzzles, cuts with no grid, and clutter.

Usage: jigsaw_homes.py {half-done | any-cut | detection}
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from commands import Cost, heading, row, run
from jigsaw_sets import SIMULATIONS, natural_picture
from skimage import data

from piecework.core.pictures import load_picture, write_picture
from piecework.core.plane import centroid
from piecework.jigsaw import Solution
from piecework.jigsaw.store.folder import read_solution
from piecework.simulate import clutter
from piecework.simulate.cuts import Cut
from piecework.simulate.demo import SIDE_MM, built_first, cut_to_suit
from piecework.simulate.raster import coverage
from piecework.simulate.render import Cardboard
from piecework.simulate.shoot import Conditions, shoot, shoot_built
from piecework.simulate.truth import score, score_destinations, score_neighbours

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from free_cuts import round_cut

HANDHELD = SIMULATIONS["handheld"].conditions
SKY = (120, 165, 225)


def solve(photos: Path) -> tuple[Cost, Solution]:
    folder = photos.with_name(f"{photos.name}-solved")
    return run("solve", photos, "-o", folder), read_solution(folder)


def report_half_done(scratch: Path, rng: np.random.Generator) -> None:
    heading("Table", "Right, %", "Status", "Time, s", "Peak, GB")
    picture = natural_picture()
    picture[: len(picture) // 2] = SKY
    cut = Cut.of(cut_to_suit(picture, 1000, rng))
    is_built = built_first(cut, 0.9)
    tilted = Conditions(tilt_deg=15, cardboard=Cardboard(thickness_mm=0.1 * SIDE_MM))
    from_afar = replace(tilted, px_per_mm=3.6, distance_mm=1000)
    places_px = shoot_built(picture, cut, is_built, scratch / "half" / "built.jpg", from_afar, rng)
    for name, is_loose in (("half", ~is_built), ("all", None)):
        truth = shoot(picture, cut, scratch / name, tilted, rng, is_loose=is_loose)
        cost, solution = solve(scratch / name)
        if is_loose is None:
            label, result = "The same puzzle, all loose: joins", score(solution, truth)
        else:
            label = f"{is_built.sum()} built and {is_loose.sum()} loose: places"
            result = score_destinations(solution, truth, places_px)
        row(
            label,
            f"{100 * result.right / result.wanted:.1f}",
            solution.status,
            f"{cost.wall_s:.1f}",
            f"{cost.peak_gb:.2f}",
        )


def report_any_cut(scratch: Path, rng: np.random.Generator) -> None:
    heading("Random cut", "Pieces found", "Joins right, %", "Joins wrong", "Time, s", "Peak, GB")

    def report(name: str, count: int, conditions: Conditions, rng: np.random.Generator) -> None:
        cut, photos = round_cut(round(np.sqrt(4 * count / np.pi)), rng), scratch / f"{name}-{count}"
        truth = shoot(natural_picture(), cut, photos, conditions, rng)
        cost, solution = solve(photos)
        result = score_neighbours(solution, truth, cut.contacts())
        found, share = f"{len(solution.pieces)} of {len(cut.outlines_mm)}", f"{100 * result.right / result.wanted:.1f}"
        row(name, found, share, result.made - result.right, f"{cost.wall_s:.1f}", f"{cost.peak_gb:.2f}")

    for count in (100, 300, 1000):
        report("plain", count, Conditions(pieces_per_photo=60), rng)
    report("blank backs", 300, Conditions(pieces_per_photo=60, face_down=True), rng)
    report("handheld", 500, HANDHELD, rng)
    # Handheld results differ much from one cut to the next.
    for seed in (1, 2, 3):
        report(f"handheld, cut {seed + 1}", 500, HANDHELD, np.random.default_rng(seed))


def report_detection(scratch: Path, rng: np.random.Generator) -> None:
    heading("One piece a file", "Pieces found", "Status", "Time, s", "CPU, s", "Peak, GB")

    def report(name: str, count: int, photos: Path) -> None:
        cost, solution = solve(photos)
        row(
            name,
            f"{len(solution.pieces)} of {count}",
            solution.status,
            *(f"{each:.1f}" for each in (cost.wall_s, cost.cpu_s)),
            f"{cost.peak_gb:.2f}",
        )

    picture = natural_picture()
    masks = Cut.of(cut_to_suit(picture, 500, rng)).outlines_mm
    for number, outline in enumerate(masks):
        laid = (outline - centroid(outline)) * 12 * np.exp(7j * rng.random()) + 300 + 300j
        write_picture(scratch / "masks" / f"{number}.png", np.uint8(255 * (coverage([laid], (600, 600)) > 0.5)))
    report("Black-and-white masks", len(masks), scratch / "masks")

    room = np.full((1500, 2000, 3), Conditions().background.colour, np.float32)
    room[:500, :700] = cv2.resize(data.gravel(), (700, 500))[..., None] / 255
    clutter.draw_mug(room, 1700 + 300j, 5, rng)
    clutter.draw_pencil(room, 500 + 1200j, 5, rng)
    for count in (50, 220):
        cut, photos = cut_to_suit(picture, count, rng), scratch / f"room-{count}"
        shoot(picture, cut, photos, Conditions(pieces_per_photo=1, px_per_mm=8, face_down=True, zoom_spread=0.01), rng)
        for path in photos.iterdir():
            frame, close_up = np.uint8(np.clip(room, 0, 1) * 255), load_picture(path).pixels
            frame[700 : 700 + close_up.shape[0], 900 : 900 + close_up.shape[1]] = close_up
            write_picture(path, frame)
        report("Blank pieces in a cluttered frame of 3 megapixels", cut.rows * cut.cols, photos)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run("demo", "--organic", "--pieces", 8, "-o", Path(folder, "compiled"))
        run("demo", "--pieces", 12, "-o", Path(folder, "compiled-too"))
        reports = {"half-done": report_half_done, "any-cut": report_any_cut, "detection": report_detection}
        reports[sys.argv[1]](Path(folder), np.random.default_rng(0))
