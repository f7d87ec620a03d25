"""Draw the scenes that the segmenter learns from. Usage: make_scenes.py PHOTOGRAPHS SCENES.npy"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track
from scenes import SHAPE, load_photographs, make_scene

_photographs = cache(load_photographs)


def _scene(folder: Path, seed: int) -> np.ndarray:
    cv2.setNumThreads(1)
    return make_scene(_photographs(folder), np.random.default_rng(seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder of JPEG photographs to print on the pieces")
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--count", type=int, default=5000)
    options = parser.parse_args()

    scenes = np.lib.format.open_memmap(options.scenes, "w+", np.uint8, (options.count, *SHAPE, 5))
    with ProcessPoolExecutor() as pool:
        drawn = pool.map(partial(_scene, options.photographs), range(options.count), chunksize=10)
        for index, scene in enumerate(track(drawn, "Drawing scenes", total=options.count)):
            scenes[index] = scene
    scenes.flush()


if __name__ == "__main__":
    main()
