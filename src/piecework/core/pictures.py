"""The one picture loader, and its counterpart for writing."""

import contextlib
import io
import struct
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from piecework.core import tiffs
from piecework.core.arrays import Floats, Pixels
from piecework.core.errors import OutputError, PictureError, note, unreadable
from piecework.core.files import write_bytes
from piecework.core.limits import MAX_PICTURE_PIXELS, MAX_PNG_METADATA_BYTES
from piecework.core.pdfs import count_pdf_pages, is_pdf, render_pdf_page
from piecework.core.rasters import resize

FORMAT_NAMES = "JPEG, PNG, HEIC, AVIF, WebP, GIF, TIFF, BMP or PDF"
WRITTEN_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp")

_SUFFIXES = {*WRITTEN_SUFFIXES, ".jpe", ".jfif", ".heic", ".heif", ".hif", ".avif", ".gif"}
_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "GIF", "TIFF", "BMP")
_WHITE = 255
_JPEG_QUALITY = 90
_PNG_EFFORT = 2  # Of nine: several times quicker than the default, for a tenth more bytes.
_LONGEST_SIDE_PX = {".webp": 16_383, ".jpg": 65_500, ".jpeg": 65_500}  # That their encoders take.
_GENTLE_SHRINK = 1.25
_DECODING_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, KeyError, struct.error)

pillow_heif.register_heif_opener()
# Pillow's own guards are process-wide. They would refuse a 200-megapixel photo, and a megabyte of metadata.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PICTURE_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, MAX_PNG_METADATA_BYTES)
PngImagePlugin.MAX_TEXT_MEMORY = max(PngImagePlugin.MAX_TEXT_MEMORY, MAX_PNG_METADATA_BYTES)
warnings.filterwarnings("ignore", message=".*(EXIF|Truncated File Read|decompression bomb)", module=r"PIL\.")


@dataclass(frozen=True, slots=True)
class Picture:
    """An upright picture, perhaps smaller than the file that it came from."""

    pixels: Pixels  # RGB. Under a transparent pixel they mean nothing.
    alpha: Pixels | None  # None where the whole picture is opaque.
    full_size_px: tuple[int, int]  # Width and height in the file, after EXIF rotation.

    @property
    def long_side_px(self) -> int:
        return int(max(self.pixels.shape[:2]))

    @property
    def to_full_size(self) -> Floats:
        """The homography from these pixels to those of the file."""
        x_scale, y_scale = np.divide(self.full_size_px, self.pixels.shape[1::-1])
        return np.array([[x_scale, 0, (x_scale - 1) / 2], [0, y_scale, (y_scale - 1) / 2], [0, 0, 1]])

    def resized(self, long_side_px: float, *, quickly: bool = False) -> "Picture":
        """`quickly` is good enough to look at, but not to measure."""
        factor = long_side_px / self.long_side_px
        size = [max(1, round(length * factor)) for length in self.pixels.shape[1::-1]]
        alpha = None if self.alpha is None else _resize(self.alpha, size, quickly)
        return Picture(_resize(self.pixels, size, quickly), alpha, self.full_size_px)

    def on_background(self, grey: int = _WHITE) -> Pixels:
        """Return the pixels as they look over a plain background."""
        if self.alpha is None:
            return self.pixels
        opacity = self.alpha.astype(np.float32) / 255
        return np.asarray(cv2.blendLinear(self.pixels, np.full_like(self.pixels, grey), opacity, 1 - opacity), np.uint8)


def load_picture(path: Path, *, enough_px: int | None = None, page: int | None = None) -> Picture:
    """Read any ordinary picture file, or a page of a PDF, as upright 8-bit RGB.

    With `enough_px`, a much larger picture is shrunk as it is read, to a long side no shorter than that.
    `page` counts from 1. Without it the first is read, and a note says if there are more.
    """
    name = f"{path}, page {page}" if page else str(path)
    try:
        with path.open("rb") as file:
            picture = _decode(file, path, name, page or 1, enough_px)
    except OSError as error:
        raise PictureError(unreadable(path, error)) from error
    if page is None and (count := count_pages(path)) > 1:
        note(f"{path}: has {count} pages, and only the first is used here. Save another by itself to use that.")
    return picture


def count_pages(path: Path) -> int:
    """Return the pages of a PDF or a TIFF. Any other file has one, and so has one that `load_picture` will refuse."""
    with contextlib.suppress(PictureError, Image.DecompressionBombError, *_DECODING_ERRORS):
        if is_pdf(path):
            return count_pdf_pages(path)
        if path.is_file():
            with path.open("rb") as file:
                if tiffs.is_tiff(file):
                    return len(tiffs.page_frames(Image.open(file, formats=["TIFF"]), path))
    return 1


def picture_from_array(pixels: Pixels, name: str) -> Picture:
    """Accept an 8-bit grey, RGB or RGBA array in place of a file."""
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)) or not pixels.size:
        raise PictureError(
            f"{name}: an array of {pixels.dtype} with shape {pixels.shape} is not a picture. "
            "Pass uint8 with shape (rows, cols), (rows, cols, 3) or (rows, cols, 4)."
        )
    size = (pixels.shape[1], pixels.shape[0])
    _check_size(size, name)
    return _as_picture(Image.fromarray(pixels), size)


def to_lab(pixels: Pixels | Floats) -> Floats:
    """Return an RGB picture, with levels from 0 to 255, in CIELAB."""
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def encode_picture(pixels: Pixels, suffix: str, quality: int = _JPEG_QUALITY) -> bytes:
    """Return the content of a file in the format that `suffix` names."""
    if Image.registered_extensions()[suffix.lower()] == "JPEG" and pixels.shape[2:] == (3,):
        # Pillow holds the GIL while it encodes, and a solve writes many large JPEGs at once.
        bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        is_encoded, content = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])
        if not is_encoded:
            raise OutputError(f"A picture of {bgr.shape[1]} by {bgr.shape[0]} pixels is too large for JPEG. Use PNG.")
        return content.tobytes()
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(
        encoded, Image.registered_extensions()[suffix.lower()], quality=quality, compress_level=_PNG_EFFORT
    )
    return encoded.getvalue()


def decode_jpeg(content: bytes) -> Pixels:
    """Return the pixels of a JPEG that `encode_picture` made."""
    return np.asarray(Image.open(io.BytesIO(content)))


def write_picture(path: Path, pixels: Pixels) -> None:
    """Write a picture in the format that its suffix names, which is one of WRITTEN_SUFFIXES."""
    if (limit_px := _LONGEST_SIDE_PX.get(path.suffix.lower())) and max(pixels.shape[:2]) > limit_px:
        raise OutputError(f"{path}: this format holds no more than {limit_px} pixels a side. End the name with .png.")
    write_bytes(path, encode_picture(pixels, path.suffix))


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _decode(file: io.BufferedReader, path: Path, name: str, page: int, enough_px: int | None) -> Picture:
    try:
        image = render_pdf_page(path, page) if is_pdf(path) else _open(file, path, page)
        stored_size = image.size
        _check_size(stored_size, name)
        if enough_px and (shrink := max(stored_size) // enough_px) > 1:
            image.draft(None, (max(1, stored_size[0] // shrink), max(1, stored_size[1] // shrink)))
        image.load()
        _turn_upright(image)
        image = _eight_bit(image)
    except UnidentifiedImageError:
        if tiffs.is_tiff(file):
            cause = "is damaged, or is a rare kind of TIFF, such as 32-bit colour or 16-bit grey with transparency"
            raise PictureError(f"{name}: {cause}. Copy it again, or save it as PNG.") from None
        cause = "is empty" if path.stat().st_size == 0 else "is not a picture, or is damaged"
        raise PictureError(f"{name}: {cause}. Copy it again, or save it as {FORMAT_NAMES}.") from None
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except _DECODING_ERRORS as error:
        if "MAX_TEXT_" in str(error):
            limit = f"{MAX_PNG_METADATA_BYTES // 10**6} MB"
            raise PictureError(f"{name}: its metadata is over the limit of {limit}. Save it without.") from None
        raise PictureError(f"{name}: is cut short or damaged. Copy it from the camera again.") from error

    if enough_px and (shrink := max(image.size) // enough_px) > 1:
        image = image.reduce(shrink)
    short_px, long_px = sorted(stored_size)
    return _as_picture(image, (long_px, short_px) if image.width > image.height else (short_px, long_px))


def _open(file: io.BufferedReader, path: Path, page: int) -> Image.Image:
    image = Image.open(file, formats=_FORMATS)
    if image.format == "TIFF":
        tiffs.turn_to_page(image, path, page)
    elif image.format != "MPO" and getattr(image, "is_animated", False):  # A JPEG's other frames only serve its first.
        note(f"{path}: is an animation or a burst, and only one frame of it is used.")
    return image


def _turn_upright(image: Image.Image) -> None:
    # Viewers show a picture with broken EXIF as it is stored.
    with contextlib.suppress(*_DECODING_ERRORS):
        ImageOps.exif_transpose(image, in_place=True)


def _check_size(size: tuple[int, int], name: str) -> None:
    if size[0] * size[1] > MAX_PICTURE_PIXELS:
        raise _too_large(name)


def _too_large(name: str) -> PictureError:
    return PictureError(f"{name}: is over the limit of {MAX_PICTURE_PIXELS // 10**6} megapixels. Save a smaller copy.")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Return the image as RGB, or as RGBA if it can be transparent."""
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep grey to white.
        levels = np.nan_to_num(np.asarray(image, np.float32))
        full_scale = (
            65535
            if image.mode.startswith("I;16")
            else next((limit for limit in (1, 255, 65535) if levels.max() <= limit), levels.max())
        )
        black, white = tiffs.black_and_white(image, full_scale)
        image = Image.fromarray(np.clip((levels - black) * (255 / (white - black)) + 0.5, 0, 255).astype(np.uint8))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _as_picture(image: Image.Image, full_size_px: tuple[int, int]) -> Picture:
    alpha = np.asarray(image.getchannel("A")) if image.mode == "RGBA" else None
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return Picture(pixels, None if alpha is None or alpha.min() == 255 else alpha, full_size_px)


def _resize(pixels: Pixels, size: list[int], quickly: bool) -> Pixels:
    if size == list(pixels.shape[1::-1]):
        return pixels
    # Exact halving is many times quicker than averaging by any other factor.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), cv2.INTER_LINEAR)
    if quickly:
        return resize(pixels, size, cv2.INTER_LINEAR)
    skips_pixels = pixels.shape[1] > _GENTLE_SHRINK * size[0]
    return resize(pixels, size, cv2.INTER_AREA if skips_pixels else cv2.INTER_CUBIC)
