"""From what the photos show to the boards: match, assemble, look again, and heed the box and the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from piecework.assembly.assemble import Search, assemble
from piecework.assembly.boards import Assembly
from piecework.assembly.evidence import Evidence
from piecework.assembly.rules import ContradictionError
from piecework.assembly.solution import Problem
from piecework.core.pictures import Picture
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.box.evidence import with_box
from piecework.jigsaw.box.placing import OnBox, place_on_box
from piecework.jigsaw.box.reading import BoxReading, read_box
from piecework.jigsaw.cache import Study
from piecework.jigsaw.corrections import as_rules, refusal
from piecework.jigsaw.draw.assembled import Cutout, cut_out
from piecework.jigsaw.draw.poses import pose_pieces
from piecework.jigsaw.lookalikes import find_lookalikes
from piecework.jigsaw.matching import Matching, match_by, match_sides
from piecework.jigsaw.overlaps import find_repeats, find_spares
from piecework.jigsaw.pieces import Piece, gather_pieces, with_outlines
from piecework.jigsaw.record import PuzzleRecord
from piecework.jigsaw.second_look import assemble_and_look_again
from piecework.jigsaw.sides import split_sides
from piecework.jigsaw.survey import Survey
from piecework.jigsaw.upright import turn_upright


@dataclass(frozen=True, slots=True, kw_only=True)
class Arrangement:
    pieces: Sequence[Piece]
    study: Study
    matching: Matching
    assembly: Assembly
    on_box: OnBox | None
    problems: tuple[Problem, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class _FromPhotos:
    """What the photos alone say, before the box and the user are heeded."""

    pieces: Sequence[Piece]
    study: Study
    matching: Matching
    assembly: Callable[[], Assembly]  # On demand, since a correction replaces it.


def arrange(
    survey: Survey, record: PuzzleRecord, study: Study | None, box: Picture | None, search: Search, progress: Progress
) -> Arrangement:
    """`study` is what an earlier solve learnt from the same photos."""
    merging = replace(search, strategy="merge")
    first = _recalled(survey, study, merging, progress) if study else _studied(survey, record, merging, progress)
    pieces = first.pieces
    evidence = first.matching.evidence
    rules, problems = as_rules(record, survey, pieces, first.study.repeats)
    reading = _read_box(box, survey, first, progress) if box else None
    if record.box and box and not reading:
        message = (
            f"{record.box.source}: the pieces were not found in this picture, so it was ignored. "
            "If it is their box, photograph it closer and without glare."
        )
        problems.append(Problem(kind="wrong box", source=record.box.source, message=message))

    if reading:
        evidence = with_box(evidence, reading)
    if rules or search.strategy != "merge" or (reading and not first.assembly().is_settled):
        try:
            assembly = assemble(evidence, search, progress, list(rules))
        except ContradictionError as error:
            raise refusal(rules[rule] for rule in error.rules) from None
    else:
        assembly = first.assembly()
    vouched_for = {piece for rule in rules for piece in (rule.first, rule.second) if rule.fits}
    assembly = turn_upright(_without_clutter(assembly, pieces, vouched_for), first.matching.sides, search.grid)
    on_box = None
    if reading:
        poses = pose_pieces(pieces, first.matching.sides, assembly)
        on_box, assembly = place_on_box(reading, assembly, poses.corners_px / poses.side_px)
    return Arrangement(
        pieces=pieces,
        study=first.study,
        matching=first.matching,
        assembly=assembly,
        on_box=on_box,
        problems=tuple(problems),
    )


def _recalled(survey: Survey, study: Study, search: Search, progress: Progress) -> _FromPhotos:
    pieces = [
        each for each in with_outlines(gather_pieces(survey.findings), study.redrawn) if each.key not in study.repeats
    ]
    matching = match_by(study.lessons, split_sides(pieces))
    assembly = cache(lambda: assemble(matching.evidence, search, progress))
    return _FromPhotos(pieces=pieces, study=study, matching=matching, assembly=assembly)


def _studied(survey: Survey, record: PuzzleRecord, search: Search, progress: Progress) -> _FromPhotos:
    def assembler(evidence: Evidence) -> Assembly:
        return assemble(evidence, search, progress)

    pieces: Sequence[Piece] = gather_pieces(survey.findings)
    lookalikes = find_lookalikes(pieces)
    repeats = find_repeats(survey.findings, [record.entry(photo).batch for photo in survey.photos], lookalikes)
    while True:
        pieces = [piece for piece in pieces if piece.key not in repeats]
        matching = match_sides(split_sides(pieces), progress)
        pieces, matching, assembly = assemble_and_look_again(survey, pieces, matching, assembler, progress)
        spares = find_spares(pieces, lookalikes, assembly)
        if not spares:
            break
        repeats = {key: spares.get(best, best) for key, best in repeats.items()} | spares
    redrawn = {
        each.key: each.sighting
        for each in pieces
        if each.sighting is not survey.findings[each.photo].sightings[each.number]
    }
    study = Study(repeats=repeats, redrawn=redrawn, lessons=matching.lessons)
    return _FromPhotos(pieces=pieces, study=study, matching=matching, assembly=lambda: assembly)


def _read_box(box: Picture, survey: Survey, first: _FromPhotos, progress: Progress) -> BoxReading | None:
    poses = pose_pieces(first.pieces, first.matching.sides, first.assembly())

    def cutouts_of(photo: int) -> list[Cutout]:
        own = [index for index, piece in enumerate(first.pieces) if piece.photo == photo]
        return cut_out(
            survey.photos[photo].load(), first.pieces, own, poses, first.matching.lessons.calibration.piece_gains
        )

    by_photo = map_in_threads(cutouts_of, range(len(survey.photos)), "Reading the box", progress)
    cutouts = [cutout for cutouts in by_photo for cutout in cutouts]
    return read_box(box, cutouts, poses, first.assembly(), first.matching.sides.border_log_odds > 0, progress)


def _without_clutter(assembly: Assembly, pieces: Sequence[Piece], vouched_for: set[int]) -> Assembly:
    """Once a puzzle is whole, undo the lesser groups that hold no clear piece, such as reflections make."""
    if not any(board.complete for board in assembly.boards):
        return assembly
    clear = [index for index, piece in enumerate(pieces) if piece.sighting.flaw is None or index in vouched_for]
    return assembly.keeping(
        [number for number in range(len(assembly.boards)) if number in assembly.board_numbers[clear]]
    )
