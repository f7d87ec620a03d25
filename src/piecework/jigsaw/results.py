"""Write a solved puzzle into its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from piecework.assembly.solution import Solution
from piecework.core.arrays import Pixels
from piecework.core.files import write_bytes
from piecework.core.outputs import remove_stale
from piecework.core.photos import Photo
from piecework.core.pictures import encode_picture
from piecework.core.progress import Progress, map_in_threads
from piecework.core.stored import write_json
from piecework.jigsaw import folder as names
from piecework.jigsaw.arranging import Arrangement
from piecework.jigsaw.draw import stages
from piecework.jigsaw.draw.assembled import Cutout, cut_out, paste_cutouts
from piecework.jigsaw.draw.labels import label_photo, name_lone_pieces
from piecework.jigsaw.draw.page import Page, photo_for_marking
from piecework.jigsaw.draw.poses import pose_pieces
from piecework.jigsaw.folder import store_record
from piecework.jigsaw.guide.contents import GuidePhoto, guide_contents, guide_photo
from piecework.jigsaw.guide.page import guide_page
from piecework.jigsaw.record import PuzzleRecord, file_stem
from piecework.jigsaw.survey import Survey
from piecework.jigsaw.verdict import Fate


@dataclass(frozen=True, slots=True)
class Work:
    """What every stage returned."""

    record: PuzzleRecord
    box: Photo | None
    survey: Survey
    arrangement: Arrangement
    fates: Sequence[Fate]
    solution: Solution


def write_results(folder: Path, work: Work, explain: bool, progress: Progress) -> None:
    """Draw everything before writing anything, so that an interrupt is unlikely to mix two solutions."""
    files = _Drawing(work, explain).all_files(progress)
    store_record(folder, work.record, [*work.survey.photos, *filter(None, [work.box])])
    for name, content in files.items():
        write_bytes(folder / name, content)
    write_json(folder / names.SOLUTION, work.solution)
    remove_stale(folder, names.PICTURES_OF_A_SOLVE, {folder / name for name in files})


class _Drawing:
    """Draws all the pictures and the guide, opening each photo once."""

    def __init__(self, work: Work, explain: bool) -> None:
        self._work, self._explain = work, explain
        self._files: dict[str, bytes] = {}
        arrangement = work.arrangement
        shown = (arrangement.pieces, arrangement.matching.sides, arrangement.assembly)
        self._poses = [pose_pieces(*shown)]
        if arrangement.on_box:
            self._poses.append(pose_pieces(*shown, (arrangement.on_box.corners, arrangement.on_box.view.size)))

    def all_files(self, progress: Progress) -> dict[str, bytes]:
        """Return the files by their paths in the folder."""
        work, on_box = self._work, self._work.arrangement.on_box
        by_photo = map_in_threads(self._draw_photo, range(len(work.survey.photos)), "Drawing pictures", progress)
        cutouts = [[each for by_pose, _ in by_photo for each in by_pose[view]] for view in range(len(self._poses))]
        pictures = [paste_cutouts(cutouts[0], self._poses[0])]
        if on_box:
            pictures.append(paste_cutouts(cutouts[1], self._poses[1], on_box.view.drawn(self._poses[1].side_px)))
        for name, picture, poses in zip((names.ASSEMBLED, names.ON_BOX), pictures, self._poses, strict=False):
            self._keep(name, name_lone_pieces(picture, work.fates, poses))
        if self._explain:
            self._explain_assembly(pictures[0])

        # A whole puzzle needs no box to show where its pieces go.
        view = 0 if work.arrangement.assembly.is_settled else -1
        outlines = [cutout.outline_px for cutout in cutouts[view]]
        photos = [photo for _, photo in by_photo]
        key = work.record.photos[0].sha256[:16]
        side_px = self._poses[view].side_px
        contents = guide_contents(key, work.solution, work.fates, photos, pictures[view], outlines, side_px)
        return self._files | {names.GUIDE: guide_page(contents).encode()}

    def _keep(self, name: str, pixels: Pixels) -> None:
        self._files[name] = encode_picture(pixels, ".jpg")

    def _draw_photo(self, index: int) -> tuple[list[list[Cutout]], GuidePhoto]:
        work, arrangement = self._work, self._work.arrangement
        photo = work.survey.photos[index]
        found = work.survey.findings[index]
        picture = photo.load()
        letter = work.record.entry(photo).letter
        page = photo_for_marking(picture, found)
        stem = file_stem(letter, photo)
        fates = [fate for fate in work.fates if fate.photo == index]
        self._keep(f"{names.LABELLED}/{stem}.jpg", label_photo(page, fates, len(arrangement.assembly.boards) > 1))
        own = [number for number, piece in enumerate(arrangement.pieces) if piece.photo == index]
        if self._explain:
            self._explain_photo(page, index, own, stem)
        gains = arrangement.matching.lessons.calibration.piece_gains
        cutouts = [cut_out(picture, arrangement.pieces, own, poses, gains) for poses in self._poses]
        return cutouts, guide_photo(letter, photo.source, page, len(work.survey.photos))

    def _explain_photo(self, page: Page, index: int, own: list[int], stem: str) -> None:
        pieces = self._work.arrangement.pieces
        sides = self._work.arrangement.matching.sides
        outlines = stages.draw_outlines(page, self._work.survey.findings[index])
        self._keep(f"{names.EXPLAINED}/1-outlines-{stem}.jpg", outlines)
        self._keep(f"{names.EXPLAINED}/2-sides-{stem}.jpg", stages.draw_sides(page, pieces, own, sides))

    def _explain_assembly(self, assembled: Pixels) -> None:
        evidence = self._work.arrangement.matching.evidence
        assembly = self._work.arrangement.assembly
        self._keep(f"{names.EXPLAINED}/3-scores.jpg", stages.draw_scores(evidence, assembly))
        self._keep(f"{names.EXPLAINED}/4-joins.jpg", stages.draw_joins(assembled, self._poses[0], evidence, assembly))
        self._keep(f"{names.EXPLAINED}/5-confidence.jpg", stages.draw_confidence(assembled, self._poses[0], assembly))
