"""Write a sheet in the format that a file's name asks for. Each format's library is imported only when used."""

from pathlib import Path

from piecework.core.errors import OutputError
from piecework.core.files import check_writable, write_bytes
from piecework.drawing.sheet import Sheet

SUFFIXES = (".svg", ".dxf", ".pdf", ".png")


def check_sheet_path(path: Path) -> None:
    """Raise OutputError now, before any long work, if a sheet could not be written there."""
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise OutputError(f"{path}: names no drawing. Give a file that ends in {', '.join(SUFFIXES[:-1])} or .png.")
    check_writable(path.parent)


def write_sheet(path: Path, sheet: Sheet) -> None:
    check_sheet_path(path)
    write_bytes(path, encode_sheet(sheet, path.suffix.lower()))


def encode_sheet(sheet: Sheet, suffix: str) -> bytes:
    match suffix:
        case ".svg":
            from piecework.drawing.svg import svg_of

            return svg_of(sheet)
        case ".dxf":
            from piecework.drawing.dxf import dxf_of

            return dxf_of(sheet)
        case ".pdf":
            from piecework.drawing.pdf import pdf_of

            return pdf_of([sheet])
        case _:
            from piecework.core.pictures import encode_picture
            from piecework.drawing.raster import picture_of

            return encode_picture(picture_of(sheet), suffix)
