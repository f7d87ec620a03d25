"""Read folders of sudoku pictures, and count the whole grids that are right. Usage: sudoku_reading.py FOLDER...

Beside a picture, NAME.txt holds its grid and NAME.regions any regions; or `sha256:` and the digest of these.
"""

import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from commands import heading, row

from piecework.sudoku.puzzle import named_regions


def agrees(read: str | None, truth_file: Path) -> bool:
    if not truth_file.exists():
        return read is None
    truth = "".join(truth_file.read_text().split())
    if truth.startswith("sha256:"):
        return truth.endswith(hashlib.sha256((read or "").encode()).hexdigest())
    return read == (named_regions(np.array(list(truth))) if truth_file.suffix == ".regions" else truth)


def report(folder: Path) -> None:
    start_s = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "piecework", "sudoku", "read", "--json", folder], capture_output=True)
    readings = list(map(json.loads, done.stdout.splitlines()))
    each_s = (time.perf_counter() - start_s) / len(readings)
    right, wrong = [], []
    for reading in readings:
        grid_file, regions_file = (Path(reading["source"]).with_suffix(suffix) for suffix in (".txt", ".regions"))
        is_right = agrees(reading["grid"], grid_file) and agrees(reading["regions"], regions_file)
        (right if is_right else wrong).append(bool(reading["doubtful"]) or reading["grid"] is None)
    row(folder.name, f"{len(right)} of {len(readings)}", sum(right), wrong.count(False), f"{each_s:.2f}")


if __name__ == "__main__":
    heading("Pictures", "Whole grids right", "Right, with doubt", "Wrong, with no doubt", "Time each, s")
    for name in sys.argv[1:]:
        report(Path(name))
