"""What the exit status means."""

from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    NO_FULL_ANSWER = 1
    BAD_INPUT = 2
    INTERRUPTED = 130
