"""Count and solve beside xcover and OR-Tools' CP-SAT, once compiled. Usage: logic.py [SOLVABLE_TILES [HARD_TILES]]

The first file is solved, and the second gets two minutes for its best board. Without them, a puzzle is made.
"""

import sys
import time
from pathlib import Path

import commands
import xcover
from ortools.sat.python import cp_model

from piecework import logic
from piecework.logic.puzzles.edges import turned
from piecework.logic.trees.covers import placements_of

ONE, TWO = logic.Search(threads=1), logic.Search(threads=2)
BEST_S = 120


def timed(work, expected, runs: int = 3) -> float:
    """Return the median time."""
    times_s = []
    for _ in range(runs):
        start_s = time.perf_counter()
        assert work() == expected
        times_s.append(time.perf_counter() - start_s)
    return sorted(times_s)[runs // 2]


def as_cover(puzzle: logic.Packing) -> logic.ExactCover:
    options = [
        (piece.name, *(f"r{row}c{col}" for row, col in cells))
        for piece, poses in zip(puzzle.pieces, puzzle.poses, strict=True)
        for cells in placements_of(puzzle, poses)
    ]
    items = (
        *(piece.name for piece in puzzle.pieces),
        *(f"r{row}c{col}" for row, col in sorted(puzzle.board, key=lambda cell: cell[::-1])),
    )
    return logic.ExactCover(primary=items, options=tuple(options))


def by_cp_sat(puzzle: logic.EdgePuzzle) -> bool:
    """Each cell takes a tile and four colours from a table, and shares each colour with its neighbour."""
    model = cp_model.CpModel()
    colours = {colour: number for number, colour in enumerate(puzzle.colours)}
    table = sorted(
        {
            (number, *map(colours.get, turned(tile, turn)))
            for number, tile in enumerate(puzzle.tiles)
            for turn in range(4)
        }
    )
    sides = {}
    tiles = [model.new_int_var(0, len(puzzle.tiles) - 1, "") for _ in puzzle.cells]

    def side(row: float, col: float):
        if (row, col) not in sides:
            is_inside = 0 <= row <= puzzle.rows - 1 and 0 <= col <= puzzle.cols - 1
            sides[row, col] = model.new_int_var(0, len(colours) - 1, "")
            model.add(
                sides[row, col] != colours[puzzle.border] if is_inside else sides[row, col] == colours[puzzle.border]
            )
        return sides[row, col]

    for tile, (row, col) in zip(tiles, puzzle.cells, strict=True):
        model.add_allowed_assignments(
            [tile, side(row - 0.5, col), side(row, col + 0.5), side(row + 0.5, col), side(row, col - 0.5)], table
        )
    model.add_all_different(tiles)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    return solver.solve(model) == cp_model.OPTIMAL


def report(name: str, ours_s: float, peer: str, peer_s: float) -> None:
    commands.row(name, f"{ours_s:.3f} s", f"{peer}: {peer_s:.2f} s", f"{peer_s / ours_s:.1f}")


def main() -> None:
    packing = logic.example("pentominoes")
    cover = as_cover(packing)
    options = [list(option) for option in as_cover(packing).options]
    tiles = logic.load(sys.argv[1]) if sys.argv[1:] else logic.make("unsigned", grid=(6, 6))
    for puzzle in (packing, cover, tiles):
        logic.solve(puzzle)  # Compiles.
    next(xcover.covers(options))

    commands.heading("Work", "Ours", "Peer", "Times as fast")
    peer_s = timed(lambda: sum(1 for _ in xcover.covers(options)), 9356, runs=1)
    report("Count the 6x10 pentominoes", timed(lambda: logic.count(packing, ONE).solutions, 9356), "xcover", peer_s)
    report(
        "The same as a raw exact cover",
        one_s := timed(lambda: logic.count(cover, ONE).solutions, 9356),
        "xcover",
        peer_s,
    )
    report("That on two threads", timed(lambda: logic.count(cover, TWO).solutions, 9356), "one thread", one_s)
    peer_s = timed(lambda: by_cp_sat(tiles), True, runs=1)
    report("First solution of the tiles", timed(lambda: logic.solve(tiles, ONE).status, "solved"), "CP-SAT", peer_s)
    for name in sys.argv[2:]:
        hard = logic.load(name)
        misfits = hard.misfits(logic.best(hard, logic.Search(time_limit_s=BEST_S)).best)
        commands.row(
            f"Best board of {Path(name).stem} in {BEST_S} s",
            f"{hard.join_count - len(misfits)} of {hard.join_count} joins",
            "",
            "",
        )


if __name__ == "__main__":
    main()
