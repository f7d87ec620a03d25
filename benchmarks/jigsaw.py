"""Time and score `piecework solve` beside its border-first baseline, as whole commands in one run.

Each set is a folder of photos with a truth.json (see docs/figures.md). With none, puzzles are simulated.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
from skimage import data

from piecework.assembly.strategies import Strategy
from piecework.jigsaw import Solution
from piecework.simulate.demo import cut_to_suit
from piecework.simulate.shoot import Conditions, shoot
from piecework.simulate.truth import TruePiece, score

SIMULATED_PIECES = (48, 300, 1000)
HELP_REPEATS = 9
# A child starts with its parent's peak memory on record, so each command is started by a small process of its own.
MEASURE = """
import resource, subprocess, sys, time
start_s = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start_s, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)
sys.exit(status > 1)
"""


@dataclass(frozen=True)
class PhotoSet:
    name: str
    photos: list[Path]
    truth: list[TruePiece]


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_gb: float


def read_set(folder: Path) -> PhotoSet:
    facts = json.loads((folder / "truth.json").read_text())
    truth = [
        TruePiece(
            source=piece["photo"],
            centre_px=complex(piece["x"], piece["y"]),
            side_px=facts["piece_side_px"],
            row=piece["row"],
            col=piece["col"],
            turn_deg=piece.get("turn_deg", 0),
        )
        for piece in facts["placements"] or []
    ]
    return PhotoSet(folder.name, [folder / photo for photo in facts["photos"]], truth)


def simulate_set(pieces: int, folder: Path) -> PhotoSet:
    rng, picture = np.random.default_rng(0), data.coffee()
    truth = shoot(picture, cut_to_suit(picture, pieces, rng), folder, Conditions(), rng)
    return PhotoSet(f"simulated {len(truth)}", sorted(folder.iterdir()), truth)


def run(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "piecework", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def solve(photo_set: PhotoSet, *options: str, **environment: str) -> tuple[Cost, Solution]:
    with tempfile.TemporaryDirectory() as folder:
        cost = run("solve", *photo_set.photos, *options, "-o", folder, **environment)
        return cost, msgspec.json.decode(Path(folder, "solution.json").read_bytes(), type=Solution)


def report_start_up(photo_set: PhotoSet) -> None:
    print(f"--help: {statistics.median(run('--help').wall_s for _ in range(HELP_REPEATS)):.2f} s")
    with tempfile.TemporaryDirectory() as cache:
        first, second = (solve(photo_set, NUMBA_CACHE_DIR=cache)[0] for _ in range(2))
    print(f"Compiling, on the first run: {first.wall_s - second.wall_s:.1f} s\n")
    solve(photo_set)  # Fills the usual cache.


def report_set(photo_set: PhotoSet, strategy: str, repeats: int) -> None:
    runs = sorted((solve(photo_set, "--strategy", strategy) for _ in range(repeats)), key=lambda run: run[0].wall_s)
    cost, solution = runs[len(runs) // 2]
    joins = score(solution, photo_set.truth)
    share = f"{100 * joins.right / joins.wanted:.1f}" if joins.wanted else "unknown"
    figures = f"{cost.wall_s:.1f} | {cost.cpu_s:.1f} | {cost.peak_gb:.2f}"
    print(f"| {photo_set.name} | {strategy} | {share} | {solution.status} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        sets = [read_set(folder) for folder in options.sets]
        sets = sets or [simulate_set(pieces, Path(scratch, str(pieces))) for pieces in SIMULATED_PIECES]
        report_start_up(min(sets, key=lambda each: len(each.photos)))
        print("| Set | Strategy | Joins right, % | Status | Wall, s | CPU, s | Peak, GB |")
        print("|---|---|---|---|---|---|---|")
        for photo_set in sets:
            for strategy in get_args(Strategy):
                report_set(photo_set, strategy, options.repeats)


if __name__ == "__main__":
    main()
