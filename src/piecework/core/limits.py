"""Stated limits. Past one, work is refused before it starts."""

MAX_PICTURE_PIXELS = 250_000_000
"""A little above the 200 megapixels of the largest phone sensors."""

MAX_JIGSAW_PIECES = 10_000
"""Every side is compared with every other, so the time grows with the square of this."""

MAX_TILES = 40_000
"""The time grows with the square of this, and the memory by about 60 kB a tile."""

MAX_TILES_IN_A_TABLE = 4_000
"""The published strategies keep the cost of every pair of sides: 1 GB at this size."""
