"""The names of the ways to assemble. This module is light, so that a front end can list them at once."""

from typing import Literal

Strategy = Literal["merge", "border-first"]

DEFAULT_TIME_LIMIT_S = 60.0
