"""Solve files of 9x9 sudokus beside OR-Tools' CP-SAT, on one core. Usage: sudoku.py [FILE...]

Ours also proves each solution the only one. Without a file, it makes expert puzzles.
"""

import sys
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from commands import heading, row
from ortools.sat.python import cp_model

from piecework import sudoku
from piecework.sudoku.lanes import solve_batch

PEER_PUZZLES = 100
LEAST_PUZZLES = 20_000


def by_cp_sat(puzzle: sudoku.Puzzle) -> None:
    model = cp_model.CpModel()
    cells = [model.new_int_var(int(value) or 1, int(value) or 9, "") for value in puzzle.values]
    for unit in puzzle.units:
        model.add_all_different(cells[cell] for cell in unit)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL


def rate(count: int, work) -> float:
    start_s = time.process_time()
    work()
    return count / (time.process_time() - start_s)


def compare(name: str, puzzles: list[sudoku.Puzzle]) -> None:
    many = list(islice(cycle(puzzles), max(LEAST_PUZZLES, len(puzzles))))
    givens = np.array([each.values for each in many])
    few = puzzles[:: len(puzzles) // PEER_PUZZLES + 1]
    kernel = rate(len(many), lambda: solve_batch(givens, 2))
    library = rate(len(many), lambda: sum(answer.count for answer in sudoku.solve_all(many)))
    peer = rate(len(few), lambda: list(map(by_cp_sat, few)))
    row(name, f"{kernel:,.0f}", f"{library:,.0f}", f"{peer:.0f}", f"{library / peer:.0f}")


def main() -> None:
    sets = {Path(name).name: list(sudoku.load(name)) for name in sys.argv[1:]} or {
        "made": sudoku.make(50, grade="expert")
    }
    first = next(iter(sets.values()))
    sudoku.solve(first[0])  # Compiles.
    heading("Puzzles a CPU second", "Kernel", "`solve_all`", "CP-SAT", "Times CP-SAT")
    for name, puzzles in sets.items():
        compare(name, puzzles)


if __name__ == "__main__":
    main()
