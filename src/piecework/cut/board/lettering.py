"""A name or a word, as the shape of its letters."""

import io
import struct
import unicodedata
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from piecework.core.errors import InputError
from piecework.core.files import StrPath, read_bytes
from piecework.core.limits import MAX_FONT_BYTES, MAX_LETTERING_CHARACTERS
from piecework.cut.geometry.shapes import Region, polygons_of, transformed

_FONT_PX = 400  # The size at which letters are drawn to be traced.
_LETTER_GAP = 0.2  # As a share of the height. At the usual size, a neighbour can then reach in between two letters.


@dataclass(frozen=True, slots=True)
class Lettering:
    """Words for a whimsy. Their letters are tied into one piece, and the holes in them are engraved."""

    text: str
    font: StrPath | None = None  # A TrueType or OpenType file. By default, Bitstream Vera Sans Bold.


def letter_shapes(lettering: Lettering) -> Region:
    """Return the letters on one line, at any scale, with those that do not touch set a little apart."""
    from piecework.cut.board.tracing import trace_levels  # Slow to import.

    text = " ".join(unicodedata.normalize("NFC", lettering.text).split())
    if not 0 < len(text) <= MAX_LETTERING_CHARACTERS:
        raise InputError(
            f"A text of {len(text)} characters is outside the limits. Give 1 to {MAX_LETTERING_CHARACTERS}."
        )
    font = ImageFont.truetype(io.BytesIO(_font_with(text, lettering.font)), _FONT_PX)
    left, top, right, bottom = map(int, font.getbbox(text))
    margin = _FONT_PX // 10
    picture = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin))
    ImageDraw.Draw(picture).text((margin - left, margin - top), text, fill=255, font=font)
    letters = trace_levels(np.asarray(picture))
    if not letters.area:
        raise InputError(f"{text!r} shows nothing in this font. Give other words, or another font.")
    return _spaced(letters)


def _font_with(text: str, font: StrPath | None) -> bytes:
    """Return the content of a font's file, having made sure that it has every character."""
    from fontTools.ttLib import TTFont, TTLibError

    if font is None:
        content = resources.files("reportlab").joinpath("fonts/VeraBd.ttf").read_bytes()
    else:
        content = read_bytes(Path(font), MAX_FONT_BYTES)
    try:
        known = TTFont(io.BytesIO(content), fontNumber=0, lazy=True).getBestCmap() or {}
        ImageFont.truetype(io.BytesIO(content))
    except (TTLibError, OSError, LookupError, ValueError, AssertionError, ImportError, struct.error) as error:
        raise InputError(f"{font}: is not a font, or is damaged. Give a .ttf or .otf file.") from error
    if missing := [each for each in dict.fromkeys(text) if ord(each) not in known and each != " "]:
        name = font or "The default font"
        raise InputError(f"{name}: has no {', '.join(map(repr, missing))}. Give a font that has every letter.")
    return content


def _spaced(letters: Region) -> Region:
    """Move letters to the right until each is a gap from the last. A dot or an accent goes a gap above its own."""
    gap = _LETTER_GAP * (letters.bounds[3] - letters.bounds[1])
    groups: list[Region] = []
    for part in sorted(polygons_of(letters), key=lambda each: each.bounds[0]):
        (left, _, right, _), last = part.bounds, groups[-1].bounds if groups else None
        if last and min(right, last[2]) - left > min(right - left, last[2] - last[0]) / 2:
            lower, upper = sorted([groups[-1], part], key=lambda each: -each.bounds[3])
            is_above = upper.bounds[3] <= lower.bounds[1]
            lift = max(gap - lower.distance(upper), 0) if is_above else 0
            groups[-1] = lower.union(transformed(upper, 1, -1j * lift))
        else:
            groups.append(part)
    shifts = np.cumsum([0, *np.maximum(gap - shapely.distance(groups[:-1], groups[1:]), 0)]) if groups[1:] else [0]
    return shapely.union_all([transformed(group, 1, shift) for group, shift in zip(groups, shifts, strict=True)])
