"""The kinds of puzzle. Each knows its rules, its symmetries, and how to check an answer without searching."""

from typing import TypeAlias

from piecework.logic.puzzles.edges import EdgePuzzle
from piecework.logic.puzzles.lists import ExactCover, Partition
from piecework.logic.puzzles.packing import Packing

Puzzle: TypeAlias = EdgePuzzle | Packing | ExactCover | Partition
