"""Checks of the options that several families take."""

import math
from collections.abc import Collection

from piecework.core.errors import InputError


def check_choice(kind: str, name: object, names: Collection[str]) -> None:
    if name not in names:
        raise InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(names)}.")


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed {seed} is negative. Give a whole number from 0 up.")


def check_grid(grid: tuple[int, int] | None) -> None:
    if grid is not None and (len(grid) != 2 or min(grid) < 1):
        raise InputError(f"The grid {grid} is impossible. Give the numbers of rows and columns, from 1 up.")


def check_time_limit(time_limit_s: float | None) -> None:
    if time_limit_s is not None and not 0 < time_limit_s < math.inf:
        raise InputError(f"A time limit of {time_limit_s} s cannot be kept. Give a positive number of seconds.")
