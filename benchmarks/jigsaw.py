"""Time and score `piecework solve`, as whole commands in one run.

A set is a folder of photos with a truth.json (see docs/figures.md), or the name of a simulation.
With no set, it times the start-up.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import msgspec
import numpy as np
from commands import Cost, heading, row, run
from jigsaw_hardships import mixed, tilted, withheld
from jigsaw_sets import SIMULATIONS, PhotoSet, read_set, simulate_set

from piecework.jigsaw import Solution
from piecework.simulate.truth import score

HELP_REPEATS = 9


def solve(photo_set: PhotoSet, *options: str, **environment: str) -> tuple[Cost, Solution]:
    with tempfile.TemporaryDirectory() as folder:
        cost = run("solve", *photo_set.photos, *options, "-o", folder, **environment)
        return cost, msgspec.json.decode(Path(folder, "solution.json").read_bytes(), type=Solution)


def report_start_up(photo_set: PhotoSet) -> None:
    heading("Start-up", "Time, s")
    row("`--help`", f"{statistics.median(run('--help').wall_s for _ in range(HELP_REPEATS)):.2f}")
    with tempfile.TemporaryDirectory() as cache:
        first, second = (solve(photo_set, NUMBA_CACHE_DIR=cache)[0] for _ in range(2))
    row("Compiling, on the first solve", f"{first.wall_s - second.wall_s:.1f}")


def report_set(photo_set: PhotoSet, strategy: str) -> None:
    cost, solution = solve(photo_set, "--strategy", strategy)
    joins = score(solution, photo_set.truth)
    share = f"{100 * joins.right / joins.wanted:.1f}" if joins.wanted else "not labelled"
    name = photo_set.name if strategy == "merge" else f"{photo_set.name}, `{strategy}`"
    found = f"{len(solution.pieces)} of {photo_set.piece_count}"
    row(name, found, share, solution.status, f"{cost.wall_s:.1f}", f"{cost.peak_gb:.2f}")


def photo_sets(options: argparse.Namespace, scratch: Path) -> list[PhotoSet]:
    rng, chosen = np.random.default_rng(options.seed), []
    for name in options.sets:
        photo_set = simulate_set(name, scratch / name, options.seed) if name in SIMULATIONS else read_set(Path(name))
        if options.withhold:
            photo_set = withheld(photo_set, options.withhold)
        if options.tilt:
            photo_set = tilted(photo_set, options.tilt, options.quality, scratch / f"tilted-{len(chosen)}", rng)
        chosen.append(photo_set)
    return [mixed(chosen, scratch / "mixed")] if options.mix else chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"folders, or from: {' '.join(SIMULATIONS)}")
    parser.add_argument("--tilt", type=float, metavar="DEGREES", help="warp the photos, and save them as JPEG")
    parser.add_argument("--quality", type=int, default=95, help="of those")
    parser.add_argument("--withhold", type=int, metavar="PHOTOS")
    parser.add_argument("--mix", action="store_true", help="solve all the sets as one bag")
    parser.add_argument("--baseline", action="store_true", help="add the border-first strategy")
    parser.add_argument("--seed", type=int, default=0, help="of the simulations and tilts")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        small = simulate_set("small", Path(scratch, "start-up"), options.seed)
        if not options.sets:
            report_start_up(small)
            return
        solve(small)  # Compiles.
        heading("Set", "Pieces found", "Joins right, %", "Status", "Time, s", "Peak, GB")
        for photo_set in photo_sets(options, Path(scratch)):
            for strategy in ["merge", "border-first"] if options.baseline else ["merge"]:
                report_set(photo_set, strategy)


if __name__ == "__main__":
    main()
