"""Sound, damaged and oversized files of every kind that a command takes."""

import gzip
import io
import struct
import zlib
from functools import cache
from pathlib import Path

from PIL import Image
from sudoku_pictures import PUZZLE, page

from piecework.core import limits

SAMPLES = Path(__file__).parent / "released" / "format-1"
SUFFIXES = {"picture": ".png", "drawing": ".svg", "sudokus": ".txt", "logic": ".txt", "stored": ".json"}


@cache
def sound(kind):
    if kind == "picture":
        Image.fromarray(page()).save(encoded := io.BytesIO(), "png")
        return encoded.getvalue()
    if kind == "sudokus":
        return PUZZLE.grid.encode()
    return (SAMPLES / {"drawing": "cut.svg", "logic": "tiles.txt", "stored": "truth.json"}[kind]).read_bytes()


def truncated(kind):
    whole = sound(kind).strip()
    return whole[:-4] if kind == "logic" else whole[: len(whole) // 2]


def wrong_kind(kind):
    return sound("drawing" if kind == "picture" else "picture")


@cache
def oversized(kind):
    if kind == "picture":
        return png_that_claims(20_000, 20_000)
    if kind == "sudokus":
        return b"1" * (limits.MAX_LINE_CHARACTERS + 1)
    return packed(sound(kind), megabytes=4000)


def png_that_claims(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + sound("picture")[24:29]
    return sound("picture")[:12] + header + struct.pack(">I", zlib.crc32(header)) + sound("picture")[33:]


def packed(start, megabytes):
    """Return a small gzip file that unpacks to this, and then to that many megabytes of spaces."""
    return gzip.compress(start) + gzip.compress(b" " * 10**6) * megabytes
