"""Read the lines of other programs' drawings."""

from pathlib import Path

import numpy as np

from piecework.core.errors import InputError
from piecework.core.files import read_bytes
from piecework.core.limits import MAX_DRAWING_BYTES
from piecework.drawing.reading.artwork import Artwork, lines_of

_SNIFFED_BYTES = 2000


@np.errstate(invalid="ignore", over="ignore")  # Infinite coordinates are refused below.
def read_artwork(path: Path) -> Artwork:
    """Read an SVG or DXF file, told apart by content."""
    content = read_bytes(path, MAX_DRAWING_BYTES)
    start = content[:_SNIFFED_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"<"):
        from piecework.drawing.reading.svg import read_svg

        artwork = read_svg(content, path)
    elif b"SECTION" in start:
        from piecework.drawing.reading.dxf import read_dxf

        artwork = read_dxf(content, path)
    else:
        raise InputError(f"{path}: is neither SVG nor DXF. Save the drawing as one of these.")
    if not artwork.figures:
        raise InputError(f"{path}: has no visible lines or shapes. Turn any text or picture in it into paths.")
    if not np.isfinite(np.concatenate([*lines_of(artwork.figures), *artwork.notes.values(), [artwork.page_mm]])).all():
        raise InputError(f"{path}: has coordinates that are not numbers. Save it again.")
    return artwork
