"""The names of measures and strategies. This module is light, so that a front end can list them at once."""

from typing import Literal

Strategy = Literal["merge", "border-first"]
TileMeasure = Literal["learned", "mahalanobis", "mgc", "prediction", "ssd"]
TileStrategy = Literal["merge", "paikin-tal", "best-buddy", "mixed-bag"]

DEFAULT_TIME_LIMIT_S = 60.0
