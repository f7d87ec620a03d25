"""The one way that time is limited."""

import math
import time


class Deadline:
    """Starts when it is made. With no limit, it never comes."""

    def __init__(self, limit_s: float | None) -> None:
        self._end_s = time.monotonic() + (math.inf if limit_s is None else limit_s)

    @property
    def left_s(self) -> float:
        return max(self._end_s - time.monotonic(), 0.0)

    def is_over(self) -> bool:
        return not self.left_s
