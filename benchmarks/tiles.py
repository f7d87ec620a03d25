"""Time and score `piecework tiles solve` as whole commands, with every strategy and measure side by side.

The pictures are scrambled into turned tiles of 28 pixels. With none given, scikit-image's photographs are used.
"""

import argparse
import tempfile
from pathlib import Path
from typing import get_args

import cv2
import numpy as np
from commands import run
from skimage import data

from piecework import tiles
from piecework.core.choices import TileMeasure, TileStrategy
from piecework.core.photos import find_pictures
from piecework.core.pictures import load_picture

TILE_PX = 28
CONTENDERS = [("merge", measure) for measure in get_args(TileMeasure)]
CONTENDERS += [(strategy, "prediction") for strategy in get_args(TileStrategy) if strategy != "merge"]


def report(name: str, pictures: list[np.ndarray], strategy: str, measure: str) -> None:
    rows = []
    for picture in pictures:
        with tempfile.TemporaryDirectory() as scratch:
            puzzle, out = Path(scratch, "puzzle"), Path(scratch, "out")
            truth = tiles.scramble(picture, puzzle, tile=TILE_PX, rotated=True)
            options = ["--tile", TILE_PX, "--rotated", "--strategy", strategy, "--measure", measure]
            cost = run("tiles", "solve", puzzle / "scrambled.png", *options, "-o", out)
            rows.append(
                (
                    len(truth.pieces),
                    100 * tiles.score(out / "solution.json", truth)[0].neighbour,
                    cost.wall_s,
                    cost.peak_gb,
                )
            )
    count, joins, wall_s, peak_gb = np.mean(rows, axis=0)
    print(f"| {name} | {count:.0f} | {strategy} | {measure} | {joins:.1f} | {wall_s:.1f} | {peak_gb:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", type=Path, help="files or folders")
    parser.add_argument("--default-only", action="store_true", help="leave out the other strategies and measures")
    parser.add_argument("--enlarge", type=int, metavar="TILES", help="resize each picture to about this many tiles")
    options = parser.parse_args()

    pictures = [load_picture(path).pixels for path in find_pictures(options.pictures)]
    pictures = pictures or [data.coffee(), data.astronaut(), data.rocket()]
    if options.enlarge:
        zooms = [TILE_PX * np.sqrt(options.enlarge / np.prod(each.shape[:2])) for each in pictures]
        pictures = [
            cv2.resize(each, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            for each, zoom in zip(pictures, zooms, strict=True)
        ]
    with tempfile.TemporaryDirectory() as scratch:  # Compiles the kernels.
        tiles.scramble(data.coffee(), scratch)
        tiles.solve(Path(scratch, "scrambled.png"), rotated=True)
    print("| Pictures | Tiles | Strategy | Measure | Joins by id, % | Wall, s | Peak, GB |")
    print("|---|---|---|---|---|---|---|")
    for strategy, measure in CONTENDERS[:1] if options.default_only else CONTENDERS:
        report(str(len(pictures)), pictures, strategy, measure)


if __name__ == "__main__":
    main()
