"""The real pieces, cut out of their photos and fitted together."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from piecework.core.arrays import Floats, Pixels, Points
from piecework.core.pictures import Picture
from piecework.core.plane import as_xy, from_xy, project, similarity
from piecework.core.progress import map_in_threads
from piecework.drawing.colours import BACKDROP
from piecework.drawing.marks import fill
from piecework.jigsaw.layout import Layout, Place
from piecework.jigsaw.report.sheet import Sheet

# Chosen by eye.
_SEAM = 0.035  # Half the width of the gaps that are closed, as a share of a side.
_MOST_REACH = 4
_GENTLE_SHRINK = 0.55
_FADED = 0.45
_SEAM_SHADE = 0.8
_GAMMA_OF_LIGHTNESS = 1.36  # A gain in CIELAB lightness is about this power of it in sRGB values.
_BAND_PX = 1000  # The rows that one thread pastes into.


@dataclass(frozen=True, slots=True)
class Cutout:
    left: int
    top: int
    outline_px: Points  # In the whole picture.
    pixels: Pixels  # Outside the face: the colour of the seam.
    face: Pixels  # Opacity.
    seam: Pixels


def cut_out(picture: Picture, wanted: Sequence[int], layout: Layout, sheet: Sheet) -> dict[int, Cutout]:
    """Return some pieces of the layout that lie in one photo, by their indices, turned and sized as on the sheet."""
    if not wanted:
        return {}
    photo_side_px = np.median([layout.places[index].detection.side_px for index in wanted])
    # Warping alone would skip pixels of a much larger photo, and make the print shimmer.
    wanted_px = max(picture.full_size_px) * sheet.side_px / photo_side_px
    picture = picture.resized(wanted_px, quickly=True) if wanted_px < _GENTLE_SHRINK * picture.long_side_px else picture
    return {
        index: _cut_out(picture, layout.places[index], sheet.poses[index], sheet.centres_px[index], sheet.side_px)
        for index in wanted
    }


def blank_canvas(sheet: Sheet) -> Pixels:
    width, height = sheet.size_px
    return np.tile(np.full((width, 3), BACKDROP, np.uint8), (height, 1, 1))


def paste_cutouts(cutouts: Sequence[Cutout], canvas: Pixels, under: Pixels | None = None) -> Pixels:
    """Paste in place, and return the canvas. `under` is laid, faded, in the top left corner first."""
    height, width = canvas.shape[:2]
    if under is not None:
        part = canvas[: under.shape[0], : under.shape[1]]
        part[:] = cv2.addWeighted(under[:height, :width], _FADED, part, 1 - _FADED, 0)

    def paste_band(top: int) -> None:
        band = canvas[top : top + _BAND_PX]
        inside = [each for each in cutouts if top - len(each.pixels) < each.top < top + _BAND_PX]
        for cutout in inside:
            _paste(band, top, cutout, cutout.seam)
        for cutout in inside:
            _paste(band, top, cutout, cutout.face)

    map_in_threads(paste_band, range(0, height, _BAND_PX))
    return canvas


def _cut_out(picture: Picture, place: Place, to_board: Floats, middle: complex, side_px: float) -> Cutout:
    seam_px = max(1, round(_SEAM * side_px))
    # A piece whose corners were misread can be flung far by its homography.
    reach_px = _MOST_REACH * place.count * side_px
    outline, *holes = (
        middle + from_xy(np.clip(as_xy(project(to_board, rim.outline_px) - middle), -reach_px, reach_px))
        for rim in place.detection.rims
    )
    left, top = np.floor(as_xy(outline).min(axis=0) - 2 * seam_px).astype(int).tolist()
    outline -= complex(left, top)
    size = np.ceil(as_xy(outline).max(axis=0) + 2 * seam_px).astype(int).tolist()

    to_cutout = similarity(shift=-complex(left, top)) @ to_board @ picture.to_full_size
    pixels = cv2.warpPerspective(picture.pixels, to_cutout, size, flags=cv2.INTER_LINEAR)
    pixels = cv2.convertScaleAbs(pixels, alpha=place.gain**_GAMMA_OF_LIGHTNESS)
    face = np.zeros(pixels.shape[:2], np.uint8)
    fill(face, outline[::2], (255,), [hole[::2] - complex(left, top) for hole in holes if place.sides is None])
    # The outermost pixels of a face have some of the table in them.
    seam = cv2.dilate(face, _disc(seam_px))
    face = cv2.erode(face, _disc(1))

    # The seam takes the darkest print beside it, and so no table shows between pieces.
    print_on_white = cv2.max(pixels, cv2.cvtColor(cv2.bitwise_not(face), cv2.COLOR_GRAY2RGB))
    nearby = cv2.erode(print_on_white, np.ones((2 * seam_px + 5,) * 2, np.uint8))
    opacity = face.astype(np.float32) / 255
    pixels = cv2.blendLinear(pixels, cv2.convertScaleAbs(nearby, alpha=_SEAM_SHADE), opacity, 1 - opacity)
    layers = (np.asarray(layer, np.uint8) for layer in (pixels, face, seam))
    return Cutout(left, top, outline + complex(left, top), *layers)


def _disc(radius_px: int) -> Pixels:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2), np.uint8)


def _paste(band: Pixels, band_top: int, cutout: Cutout, mask: Pixels) -> None:
    """Blend a cutout into some rows of the canvas, as far as it lies on them."""
    cutout_top = cutout.top - band_top
    top, left = max(cutout_top, 0), max(cutout.left, 0)
    under = band[top : max(cutout_top + mask.shape[0], 0), left : max(cutout.left + mask.shape[1], 0)]
    if under.size:
        part = np.s_[top - cutout_top :, left - cutout.left :]
        visible = np.s_[: under.shape[0], : under.shape[1]]
        opacity = mask[part][visible].astype(np.float32) / 255
        under[:] = cv2.blendLinear(cutout.pixels[part][visible], under, opacity, 1 - opacity)
