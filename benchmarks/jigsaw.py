"""Time and score `piecework solve`, as whole commands in one run.

A set is a folder of photos with a truth.json (see docs/figures.md), or the name of a simulation.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import msgspec
from commands import Cost, run
from jigsaw_sets import SIMULATIONS, PhotoSet, read_set, simulate_set

from piecework.jigsaw import Solution
from piecework.simulate.truth import score

HELP_REPEATS = 9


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
    figures = f"{len(solution.pieces)} of {photo_set.piece_count} | {share} | {solution.status}"
    costs = f"{cost.wall_s:.1f} | {cost.cpu_s:.1f} | {cost.peak_gb:.2f}"
    print(f"| {photo_set.name} | {strategy} | {figures} | {costs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SIMULATIONS), help=f"default: {' '.join(SIMULATIONS)}")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument("--seed", type=int, default=0, help="of the simulations")
    parser.add_argument("--no-baseline", action="store_true", help="leave out the border-first strategy")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        report_start_up(simulate_set("small", Path(scratch, "start-up"), options.seed))
        print("| Set | Strategy | Pieces found | Joins right, % | Status | Wall, s | CPU, s | Peak, GB |")
        print("|---|---|---|---|---|---|---|---|")
        for name in options.sets:
            simulated = name in SIMULATIONS
            photo_set = simulate_set(name, Path(scratch, name), options.seed) if simulated else read_set(Path(name))
            for strategy in ["merge"] if options.no_baseline else ["merge", "border-first"]:
                report_set(photo_set, strategy, options.repeats)


if __name__ == "__main__":
    main()
