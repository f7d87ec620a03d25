"""Solve and make puzzles. Each family is a subpackage, such as `piecework.jigsaw`."""

from piecework.core.errors import InputError, OutOfTimeError, OutputError, PieceworkError

__all__ = ["InputError", "OutOfTimeError", "OutputError", "PieceworkError"]
__version__ = "0.1.0"
