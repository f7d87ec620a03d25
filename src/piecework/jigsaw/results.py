"""Write a solved puzzle into its folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from piecework.assembly.boards import Assembly
from piecework.assembly.solution import Solution
from piecework.core.arrays import Pixels
from piecework.core.files import write_bytes, write_json
from piecework.core.pictures import encode_picture
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw import folder as names
from piecework.jigsaw.draw import stages
from piecework.jigsaw.draw.assembled import Cutout, cut_out, paste_cutouts
from piecework.jigsaw.draw.labels import label_photo
from piecework.jigsaw.draw.marks import photo_for_marking
from piecework.jigsaw.draw.poses import pose_pieces
from piecework.jigsaw.folder import PuzzleRecord, file_stem, remove_stale_pictures, store_photos
from piecework.jigsaw.matching import Matching
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.survey import Survey
from piecework.jigsaw.verdict import Fate


@dataclass(frozen=True, slots=True)
class Work:
    """What every stage returned."""

    record: PuzzleRecord
    survey: Survey
    pieces: Sequence[Piece]
    matching: Matching
    assembly: Assembly
    fates: Sequence[Fate]
    solution: Solution


def write_results(folder: Path, work: Work, explain: bool, progress: Progress) -> None:
    """Draw everything before writing anything, so that an interrupt is unlikely to mix two solutions."""
    files = _draw(work, explain, progress)
    store_photos(folder, work.record, work.survey.photos)
    for name, content in files.items():
        write_bytes(folder / name, content)
    write_json(folder / names.SOLUTION, work.solution)
    remove_stale_pictures(folder, {folder / name for name in files})


def _draw(work: Work, explain: bool, progress: Progress) -> dict[str, bytes]:
    """Return the pictures by their paths in the folder."""
    poses = pose_pieces(work.pieces, work.matching.sides, work.assembly)
    files: dict[str, bytes] = {}

    def keep(name: str, pixels: Pixels) -> None:
        files[name] = encode_picture(pixels, ".jpg")

    def draw_photo(index: int) -> list[Cutout]:
        photo, found = work.survey.photos[index], work.survey.findings[index]
        stem = file_stem(work.record.entry(photo).letter, photo)
        picture = photo.load()
        page = photo_for_marking(picture, found)
        fates = [fate for fate in work.fates if fate.photo == index]
        keep(f"{names.LABELLED}/{stem}.jpg", label_photo(page, fates, several_boards=len(work.assembly.boards) > 1))
        own = [number for number, piece in enumerate(work.pieces) if piece.photo == index]
        if explain:
            keep(f"{names.EXPLAINED}/1-outlines-{stem}.jpg", stages.draw_outlines(page, found))
            keep(
                f"{names.EXPLAINED}/2-sides-{stem}.jpg", stages.draw_sides(page, work.pieces, own, work.matching.sides)
            )
        return cut_out(picture, work.pieces, own, poses, work.matching.calibration.piece_gains)

    by_photo = map_in_threads(draw_photo, range(len(work.survey.photos)), "Drawing pictures", progress)
    assembled = paste_cutouts([cutout for cutouts in by_photo for cutout in cutouts], poses)
    keep(names.ASSEMBLED, assembled)
    if explain:
        keep(f"{names.EXPLAINED}/3-scores.jpg", stages.draw_scores(work.matching.evidence, work.assembly))
        keep(
            f"{names.EXPLAINED}/4-joins.jpg", stages.draw_joins(assembled, poses, work.matching.evidence, work.assembly)
        )
        keep(f"{names.EXPLAINED}/5-confidence.jpg", stages.draw_confidence(assembled, poses, work.assembly))
    return files
