"""Write a solved puzzle into its folder: the pictures, the guide and `solution.json`."""

import math
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as once
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from piecework.assembly.solution import Solution
from piecework.core.arrays import Pixels
from piecework.core.photos import Photo
from piecework.core.pictures import encode_picture
from piecework.core.progress import Progress, map_in_threads
from piecework.core.rasters import warp
from piecework.core.stored import to_json
from piecework.jigsaw.box.placing import OnBox
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.guide.contents import GuidePhoto, guide_contents, guide_photo
from piecework.jigsaw.guide.page import guide_page
from piecework.jigsaw.guide.progress import with_progress
from piecework.jigsaw.layout import Layout
from piecework.jigsaw.report import explain
from piecework.jigsaw.report.cutouts import Cutout, blank_canvas, cut_out, paste_cutouts
from piecework.jigsaw.report.labels import label_photo, mark_table, name_lone_pieces, outcome_badge
from piecework.jigsaw.report.outcomes import Outcome, heaps_to_report
from piecework.jigsaw.report.page import Page, photo_for_marking
from piecework.jigsaw.report.redrawing import Drawn, plan_redrawing
from piecework.jigsaw.report.sheet import Sheet, arrange_boards, arrange_on_table
from piecework.jigsaw.store import folder as names
from piecework.jigsaw.store.cache import Cache, digest_of
from piecework.jigsaw.store.record import PuzzleRecord, file_stem
from piecework.jigsaw.store.transaction import Transaction, transaction

_ASSEMBLED = "assembled"  # The name of its entry in the cache.
_SHEETS = (names.ASSEMBLED, names.ON_BOX)
_ROOM_STEP = 1.25


@dataclass(frozen=True, slots=True, kw_only=True)
class Results:
    """What the stages returned."""

    record: PuzzleRecord
    box: Photo | None
    detected: DetectedPhotos
    layout: Layout
    on_box: OnBox | None
    outcomes: Sequence[Outcome]
    solution: Solution


@dataclass(frozen=True, slots=True, kw_only=True)
class _DrawnPhoto:
    """What the cache keeps of a photo, so that it need not be opened while its labels stay the same."""

    in_guide: GuidePhoto
    labels_digest: str  # Of the badges together with the file that shows them.


def write_results(folder: Path, results: Results, cache: Cache, explained: bool, progress: Progress) -> None:
    """Draw what has changed, and store it with the record in one step. The folder must be locked."""
    with transaction(folder) as change:
        cache.write(change)  # The large entries go first, while the pictures take no memory.
        drawing = _Drawing(folder, change, results, cache, explained)
        drawing.draw(progress)
        names.write_record(change, folder, results.record, [*results.detected.photos, *filter(None, [results.box])])
        change.write(names.SOLUTION, to_json(results.solution).encode())
        cache.write(change)
        for pattern in names.PICTURES_OF_A_SOLVE:
            for name in {path.relative_to(folder).as_posix() for path in folder.glob(pattern)} - drawing.current:
                change.remove(name)


class _Drawing:
    """Draws the pictures and the guide. It opens each photo once at most, and only if something in it has changed."""

    def __init__(self, folder: Path, change: Transaction, results: Results, cache: Cache, explained: bool) -> None:
        self._folder, self._change, self._results, self._cache = folder, change, results, cache
        self._explained = explained
        self.current: set[str] = set()  # The pictures that belong to this solution, by their paths in the folder.
        self._main_photo: Pixels | None = None
        layout, photos = results.layout, results.detected.photos
        earlier = cache.read(_ASSEMBLED, (), Drawn)
        self._sheets = [arrange_on_table(layout, earlier.side_px if earlier else None)]
        if results.on_box:
            self._sheets.append(arrange_boards(layout, (results.on_box.poses, results.on_box.view.size)))
        pieces = [f"{photos[place.photo].digest} {place.key[1]}" for place in layout.places]
        self._redrawing = plan_redrawing(layout, self._sheets[0], pieces, earlier)

    def draw(self, progress: Progress) -> None:
        results, sheets = self._results, self._sheets
        by_photo = map_in_threads(self._draw_photo, range(len(results.detected.photos)), "Drawing pictures", progress)
        by_index = [ChainMap(*(by_sheet[view] for by_sheet, _ in by_photo)) for view in range(len(sheets))]
        cutouts = [[cutout for _, cutout in sorted(each.items())] for each in by_index]
        pictures = [paste_cutouts(cutouts[0], self._redrawing.canvas, self._main_photo)]
        if results.on_box:
            box = results.on_box.view.drawn(sheets[1].side_px)
            pictures.append(paste_cutouts(cutouts[1], blank_canvas(sheets[1]), box))
        jobs: list[Callable[[], None]] = [
            partial(self._write_guide, pictures, [photo for _, photo in by_photo]),
            *(partial(self._write_sheet, *each) for each in zip(_SHEETS, pictures, sheets, strict=False)),
            partial(self._remember, pictures[0]),
        ]
        map_in_threads(lambda job: job(), jobs)
        if self._explained:
            self._explain_assembly(pictures[0])

    def _write_guide(self, pictures: Sequence[Pixels], photos: Sequence[GuidePhoto]) -> None:
        results = self._results
        # A whole puzzle needs no box to show where its pieces go.
        view = 0 if results.layout.is_settled or results.solution.parts else -1
        key = results.record.photos[0].sha256[:16]
        contents = guide_contents(
            key, results.solution, results.outcomes, results.layout, photos, pictures[view], self._sheets[view]
        )
        self._change.write(names.GUIDE, guide_page(with_progress(contents, self._folder, results.solution)).encode())

    def _write_sheet(self, name: str, picture: Pixels, sheet: Sheet) -> None:
        outcomes = self._results.outcomes
        self._keep(name, mark_table(name_lone_pieces(picture, outcomes, sheet), outcomes, self._results.layout, sheet))

    def _remember(self, assembled: Pixels) -> None:
        if drawn := self._redrawing.to_keep(assembled):
            self._cache.keep(_ASSEMBLED, (), drawn)

    def _keep(self, name: str, pixels: Pixels) -> bytes:
        content = encode_picture(pixels, ".jpg")
        self._change.write(name, content)
        self.current.add(name)
        return content

    def _draw_photo(self, index: int) -> tuple[list[dict[int, Cutout]], GuidePhoto]:
        """Label one photo. Return its pieces cut out for each sheet, and its copy for the guide."""
        detected, layout, sheet = self._results.detected, self._results.layout, self._sheets[0]
        photo, detections = detected.photos[index], detected.detections[index]
        picture = once(lambda: detected.pictures.of(photo))
        page = once(lambda: photo_for_marking(picture(), detections))
        in_guide = self._label(index, page)
        if self._explained:
            stem = file_stem(self._results.record.entry(photo).letter, photo)
            places = [layout.places[each] for each in layout.in_photo(index)]
            self._keep(f"{names.EXPLAINED}/1-outlines-{stem}.jpg", explain.draw_outlines(page(), detections))
            self._keep(f"{names.EXPLAINED}/2-sides-{stem}.jpg", explain.draw_sides(page(), places))
        here = layout.in_photo(index)
        if layout.main_part in here and sheet.from_main_photo is not None:
            to_sheet = sheet.from_main_photo @ np.linalg.inv(page().from_photo)
            self._main_photo = warp(page().pixels, to_sheet, sheet.main_photo_size_px, border=cv2.BORDER_REPLICATE)
        wanted = [each for each in here if each in self._redrawing.wanted], here
        cutouts = [
            cut_out(picture(), pieces, layout, sheet) if pieces else {}
            for pieces, sheet in zip(wanted, self._sheets, strict=False)
        ]
        return cutouts, in_guide

    def _label(self, index: int, page: Callable[[], Page]) -> GuidePhoto:
        """Write the labelled photo, unless the folder has it as it should be. Return the copy for the guide."""
        results = self._results
        photo, layout = results.detected.photos[index], results.layout
        letter, room = results.record.entry(photo).letter, _with_room(len(results.detected.photos))
        name = f"{names.LABELLED}/{file_stem(letter, photo)}.jpg"
        badges = [outcome_badge(each, len(layout.boards) > 1) for each in results.outcomes if each.photo == index]
        heaps_px = heaps_to_report(results.detected, index, layout)
        entry, made_from = f"drawn-{photo.digest}", (name, ascii(photo.source), str(room))
        earlier = self._cache.read(entry, made_from, _DrawnPhoto)
        with suppress(OSError):
            if earlier and earlier.labels_digest == digest_of((badges, heaps_px, (self._folder / name).read_bytes())):
                self.current.add(name)
                return earlier.in_guide
        content = self._keep(name, label_photo(page(), badges, heaps_px))
        in_guide = earlier.in_guide if earlier else guide_photo(letter, photo.source, page(), room)
        labels_digest = digest_of((badges, heaps_px, content))
        self._cache.keep(entry, made_from, _DrawnPhoto(in_guide=in_guide, labels_digest=labels_digest))
        return in_guide

    def _explain_assembly(self, assembled: Pixels) -> None:
        layout, sheet = self._results.layout, self._sheets[0]
        self._keep(f"{names.EXPLAINED}/3-scores.jpg", explain.draw_scores(layout))
        self._keep(f"{names.EXPLAINED}/4-joins.jpg", explain.draw_joins(assembled, sheet, layout))
        self._keep(f"{names.EXPLAINED}/5-confidence.jpg", explain.draw_confidence(assembled, sheet, layout))


def _with_room(photo_count: int) -> int:
    """Round up the number of photos that share the guide's size, so that one more seldom shrinks the others."""
    return math.ceil(_ROOM_STEP ** math.ceil(math.log(photo_count, _ROOM_STEP)))
