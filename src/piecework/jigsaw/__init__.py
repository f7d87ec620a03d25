"""Solve a real jigsaw from photos of its loose pieces."""

from piecework.assembly.boards import Board
from piecework.assembly.solution import Placement, Problem, Solution
from piecework.jigsaw.solver import solve

__all__ = ["Board", "Placement", "Problem", "Solution", "solve"]
