"""Printed and handwritten symbols, as masks from 0 to 255 in which a digit is GLYPH_PX high."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.interpolate import make_interp_spline

Rng = np.random.Generator

GLYPH_PX = 40
HAND_FONT_PACKAGES = ("bwht", "dkg", "breip", "humor", "kristi", "rufscript", "femkeklaver", "sjfonts")
UNUSED_FONTS = ("italic", "oblique", "ita.", "d050", "symbols", "thin", "hairline", "extralight")

# Ways to write each digit, which add the European ones that MNIST lacks. A digit is 6 wide and 9 high, and "xy" is a
# point. A stroke runs smoothly through its points, and a comma ends it.
STROKES = {
    1: ["30 39", "04 40,40 39", "06 23 40,40 49", "12 30,30 39,19 59", "13 22 30,30 25 29"],
    2: ["02 20 51 44 09,09 69", "11 30 52 36 19 08 17 48 69", "01 30 52 25 09,09 38 69", "00 50,50 09,09 69"],
    3: ["11 30 52 24,24 55 58 29 08", "00 50,50 24,24 55 58 29 08", "10 41 43 24,24 45 57 39 19"],
    4: ["20 06,06 66,43 49", "40 06,06 66,40 49", "10 03 15 54,50 49", "30 14 06 36 65,44 39", "10 05,05 55,50 59"],
    5: ["50 10,10 04,04 33 55 58 29 08", "10 14,14 44 56 48 19 08,11 60", "60 30 11 13 45 47 29 08"],
    6: ["50 22 06 29 58 55 35 17", "40 13 07 29 57 45 16", "51 30 12 06 29 58 56 35 06", "30 14 18 39 57 45 27 29"],
    7: ["00 60,60 29", "00 60,60 29,15 65", "01 30 50,50 44 39,15 64", "02 00,00 50,50 35 39", "10 31 50,50 29,05 55"],
    8: ["51 30 11 23 56 58 39 18 16 43 51", "30 11 13 34 53 51 30,34 16 18 39 58 56 34", "40 11 24 47 29 07 34 60"],
    9: [
        "51 30 02 14 43 51,51 55 48 29 08",
        "51 20 02 14 43 50,50 49",
        "41 20 02 24 52,51 46 29",
        "50 21 13 34 52,50 56 39 08",
    ],
}


@dataclass(frozen=True)
class Sources:
    fonts: Path  # A folder with a folder for each of Debian's font packages.
    mnist: Path  # A folder with MNIST's four idx files.
    part: str = "train"  # Or "t10k", for writers that training has not seen.


@cache
def font_families(folder: Path, handwritten: bool) -> list[list[Path]]:
    packages = [
        each
        for each in sorted(folder.iterdir())
        if any(name in each.name for name in HAND_FONT_PACKAGES) == handwritten
    ]
    families = [
        [
            path
            for path in sorted(package.rglob("*.[ot]tf"))
            if not any(word in path.name.lower() for word in UNUSED_FONTS)
        ]
        for package in packages
    ]
    # Most sudokus are set in something like Helvetica.
    return [
        family
        for family in families
        for _ in range(4 if "liberation" in str(family) or "urw" in str(family) else 1)
        if family
    ]


def pick_font(sources: Sources, rng: Rng, handwritten: bool = False) -> Path:
    families = font_families(sources.fonts, handwritten)
    family = families[rng.integers(len(families))]
    return family[rng.integers(len(family))]


@cache
def typeset(font_file: Path, symbol: str) -> np.ndarray:
    def drawn(text: str) -> np.ndarray:
        canvas = Image.new("L", (260, 200))
        ImageDraw.Draw(canvas).text((30, 20), text, 255, ImageFont.truetype(font_file, 90))
        return trimmed(np.asarray(canvas))

    scale = GLYPH_PX / len(drawn("8"))
    return cv2.resize(drawn(symbol), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def handwrite(digit: int, sources: Sources, pen_px: float, rng: Rng) -> np.ndarray:
    """Return a digit from MNIST, from our own strokes, or from a font that looks handwritten."""
    kind = rng.random()
    if kind < 0.62:
        examples = mnist(sources.mnist, sources.part)[digit]
        mask = cv2.resize(examples[rng.integers(len(examples))], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        if pen_px < 3:
            depths = cv2.distanceTransform(np.uint8(mask > 100), cv2.DIST_L2, 3)
            ridges = depths > cv2.dilate(depths, np.ones((3, 3))) - 0.8
            mask = cv2.GaussianBlur(np.uint8(255 * (ridges & (depths > 0))), (0, 0), 0.7)
        return trimmed(mask)
    return stroked(digit, pen_px, rng) if kind < 0.93 else typeset(pick_font(sources, rng, True), str(digit))


@cache
def mnist(folder: Path, part: str) -> list[np.ndarray]:
    images = np.fromfile(folder / f"{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)
    labels = np.fromfile(folder / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)
    return [images[labels == digit] for digit in range(10)]


def stroked(digit: int, pen_px: float, rng: Rng) -> np.ndarray:
    canvas, width = np.zeros((80, 80), np.uint8), rng.uniform(0.7, 1.25)
    shifts = rng.normal(0, 0.33, (7, 10, 2))
    for stroke in rng.choice(STROKES[digit]).split(","):
        knots = np.array([(int(point[0]), int(point[1])) for point in stroke.split()])
        points = knots + shifts[tuple(knots.T)] + rng.normal(0, 0.12, knots.shape)
        path = _spline(len(knots)) @ points * (width, 1) * GLYPH_PX / 9 + 20
        cv2.polylines(canvas, [np.int32(16 * path)], False, 255, max(round(pen_px * 0.7), 1), cv2.LINE_AA, 4)
    return trimmed(canvas)


@cache
def _spline(count: int) -> np.ndarray:
    return make_interp_spline(np.arange(count), np.eye(count), min(count - 1, 3))(np.linspace(0, count - 1, 6 * count))


def trimmed(mask: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(np.uint8(mask > 40))
    return mask[top : top + max(height, 1), left : left + max(width, 1)]
