"""All that the guide's script is given. Positions are in the pixels of the pictures that come with it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from piecework.assembly.boards import SURE
from piecework.assembly.solution import Gap, Placement, Solution
from piecework.core.arrays import Floats, Pixels, Points
from piecework.core.pictures import Picture, encode_picture
from piecework.core.plane import as_xy, from_xy, project, resample_loop
from piecework.jigsaw.guide.marks import Mark
from piecework.jigsaw.guide.piles import edge_pieces, sort_into_piles
from piecework.jigsaw.guide.steps import BUILT, Step, names_in_guide, order_steps
from piecework.jigsaw.layout import Layout
from piecework.jigsaw.report.outcomes import Outcome
from piecework.jigsaw.report.page import Page
from piecework.jigsaw.report.sheet import Sheet as PictureSheet

GUIDE_FORMAT = 2

_OUTLINE_POINTS = 72
_POINTS_SKIPPED = 6
_PHOTO_SIDE_PX = 120
_ALL_PHOTOS_PIXELS = 60e6
_LARGEST_PIXELS = 12e6  # Phones refuse to draw much larger pictures.
_PICTURE_BYTES, _ALL_PHOTOS_BYTES = 4e6, 12e6  # As text they grow by a third.
_QUALITIES = (75, 60, 40, 20)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sheet:
    url: str
    width: int
    height: int
    side: float  # Of a typical piece.


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownPhoto:
    letter: str
    source: str
    sheet: Sheet


@dataclass(frozen=True, slots=True, kw_only=True)
class ShownPiece:
    placement: Placement
    photo: int
    in_photo: list[int]  # The outline: x, y, x, y...
    in_picture: list[int] | None
    doubtful: bool
    problem: str | None
    is_face_down: bool = False
    is_edge: bool = False
    count: int = 1  # The pieces in it, if it is a lesser part.
    touches: tuple[str, ...] = ()  # Its neighbours once it is laid, with BUILT for the main part.
    pile: int | None = None  # Where it goes if the pieces are sorted.

    @property
    def name(self) -> str:
        return self.placement.name


@dataclass(frozen=True, slots=True, kw_only=True)
class Contents:
    format: int = GUIDE_FORMAT  # The web page reads these contents back, for its own copy of the script.
    key: str  # Under which a browser remembers the progress.
    board_count: int
    picture: Sheet
    photos: list[ShownPhoto]
    pieces: list[ShownPiece]
    steps: list[Step]
    built: list[list[int]] = field(default_factory=list)  # The rims, in the picture, of what the guide starts from.
    gaps: tuple[Gap, ...] = ()
    gaps_in_picture: tuple[tuple[int, int], ...] = ()  # The middles of those in the main part, as x and y.
    grids: tuple[tuple[int, int], ...] = ()  # The rows and columns of each board.
    marks: tuple[Mark, ...] = ()  # The progress when the guide was written.
    numbered_order: tuple[str, ...] = ()  # The steps of an earlier guide of format 1.

    @property
    def sheets(self) -> list[Sheet]:
        return [self.picture, *(photo.sheet for photo in self.photos)]

    def with_urls(self, urls: Sequence[str]) -> "Contents":
        """Return it with other addresses for its `sheets`."""
        picture, *sheets = (replace(sheet, url=url) for sheet, url in zip(self.sheets, urls, strict=True))
        photos = [replace(photo, sheet=sheet) for photo, sheet in zip(self.photos, sheets, strict=True)]
        return replace(self, picture=picture, photos=photos)


GuidePhoto = tuple[ShownPhoto, Floats]
"""A photo for the guide, and the homography to it from the user's file."""


def guide_photo(letter: str, source: str, page: Page, photo_count: int) -> GuidePhoto:
    height, width = page.pixels.shape[:2]
    most_pixels = min(_ALL_PHOTOS_PIXELS / photo_count, _LARGEST_PIXELS)
    zoom = min(1, _PHOTO_SIDE_PX / page.side_px, np.sqrt(most_pixels / (width * height)))
    small = Picture(page.pixels, None, (width, height)).resized(zoom * max(width, height), quickly=True)
    shown = ShownPhoto(
        letter=letter, source=source, sheet=_sheet(small.pixels, zoom * page.side_px, _ALL_PHOTOS_BYTES / photo_count)
    )
    return shown, np.linalg.inv(small.to_full_size) @ page.from_photo


def guide_contents(
    key: str,
    solution: Solution,
    outcomes: Sequence[Outcome],
    layout: Layout,
    photos: Sequence[GuidePhoto],
    picture: Pixels,
    sheet: PictureSheet,
) -> Contents:
    """`picture` is the sheet as it was drawn."""
    names, neighbours, edges = names_in_guide(outcomes, layout), layout.neighbours, edge_pieces(layout)
    views = [index for index, name in names.items() if name == BUILT]

    def shown(outcome: Outcome, placement: Placement) -> ShownPiece:
        piece = ShownPiece(
            placement=placement,
            photo=outcome.photo,
            in_photo=flat_outline(project(photos[outcome.photo][1], outcome.detection.outline_px)),
            in_picture=None,
            doubtful=_is_doubtful(placement),
            problem=outcome.problem.message if outcome.problem else None,
        )
        if (index := outcome.piece) is None:
            return piece
        return replace(
            piece,
            in_picture=flat_outline(project(sheet.poses[index], outcome.detection.outline_px)),
            is_face_down=layout.places[index].is_face_down,
            is_edge=index in edges,
            count=layout.places[index].count,
            touches=tuple(dict.fromkeys(names[other] for other in neighbours[index] if other in names)),
        )

    pieces = [shown(each, each.placement) for each in outcomes if each.placement and each.piece not in views]
    steps = order_steps(outcomes, layout)
    built = [
        flat_outline(project(sheet.poses[index], rim.outline_px))
        for index in views
        for rim in layout.places[index].detection.rims
    ]
    return Contents(
        key=key,
        board_count=len(solution.boards),
        picture=_sheet(picture, sheet.side_px, _PICTURE_BYTES),
        photos=[shown for shown, _ in photos],
        pieces=_with_piles(pieces, steps),
        steps=steps,
        built=built,
        gaps=tuple(solution.gaps),
        gaps_in_picture=_gaps_in_picture(layout, sheet),
        grids=tuple((board.rows, board.cols) for board in solution.boards),
    )


def upgraded(contents: Contents) -> Contents:
    """Return contents of format 1 with what it lacked, worked out from its steps."""
    touches: dict[str, list[str]] = {piece.name: [] for piece in contents.pieces}
    for step in contents.steps:
        for other in (each for each in step.neighbours if each is not None):
            touches[step.name].append(other)
            touches.setdefault(other, []).append(step.name)
    frame = {step.name for step in contents.steps if step.on_frame}
    pieces = [replace(each, touches=tuple(touches[each.name]), is_edge=each.name in frame) for each in contents.pieces]
    return replace(contents, format=GUIDE_FORMAT, pieces=_with_piles(pieces, contents.steps))


def outline_of(flat: Sequence[int]) -> Points:
    return from_xy(np.reshape(flat, (-1, 2)).astype(float))


def middle_of(flat: Sequence[int]) -> complex:
    return complex(sum(flat[::2]), sum(flat[1::2])) / (len(flat) / 2)


def jpeg_of(sheet: Sheet) -> bytes:
    return base64.b64decode(sheet.url.partition(",")[2])


def _gaps_in_picture(layout: Layout, sheet: PictureSheet) -> tuple[tuple[int, int], ...]:
    if layout.main_part is None or sheet.from_main_photo is None:
        return ()
    main = layout.places[layout.main_part]
    centres = np.array([gap.centre for gap in layout.gaps if gap.board == main.board], dtype=complex)
    return tuple(
        (round(each.real), round(each.imag)) for each in project(sheet.from_main_photo, main.in_photo(centres))
    )


def _with_piles(pieces: Sequence[ShownPiece], steps: Sequence[Step]) -> list[ShownPiece]:
    """A built part would come apart in a pile, and so stays where it is."""
    stepped = {step.name for step in steps}
    loose = [piece for piece in pieces if piece.name in stepped and piece.count == 1]
    centres = {piece.name: middle_of(piece.in_picture) for piece in loose if piece.in_picture}
    piles = sort_into_piles(centres, {piece.name for piece in loose if piece.is_edge})
    return [replace(piece, pile=piles.get(piece.name)) for piece in pieces]


def _is_doubtful(placement: Placement) -> bool:
    if placement.board is None:
        return placement.on_box is not None and placement.on_box.confidence < SURE
    return placement.confidence < SURE


def _sheet(pixels: Pixels, side_px: float, most_bytes: float) -> Sheet:
    height, width = pixels.shape[:2]
    for quality in _QUALITIES:
        jpeg = encode_picture(pixels, ".jpg", quality)
        if len(jpeg) <= most_bytes:
            break
    url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    return Sheet(url=url, width=width, height=height, side=round(float(side_px), 1))


def flat_outline(outline_px: Points) -> list[int]:
    """Return an outline with fewer points, in whole pixels, as x, y, x, y... for the guide's script."""
    count = max(_OUTLINE_POINTS, len(outline_px) // _POINTS_SKIPPED)
    return list(np.round(as_xy(resample_loop(outline_px, count))).astype(int).ravel().tolist())
