"""Read all the photos. A bad one costs itself, never the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from piecework.assembly.solution import Problem
from piecework.core.errors import InputError, PictureError
from piecework.core.limits import MAX_JIGSAW_PIECES
from piecework.core.photos import Photo
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.cache import read_findings
from piecework.jigsaw.finding import find_pieces
from piecework.jigsaw.sighting import Findings

_ADVICE = "Lay the pieces apart on a plain ground that is unlike them in colour, and shoot from above."


@dataclass(frozen=True, slots=True)
class Survey:
    photos: tuple[Photo, ...]  # Those in which pieces were seen...
    findings: tuple[Findings, ...]  # ...and what was seen in each.
    problems: tuple[Problem, ...]  # With the others.

    def sorted_by(self, place: Callable[[Photo], int]) -> "Survey":
        photos, findings = zip(
            *sorted(zip(self.photos, self.findings, strict=True), key=lambda both: place(both[0])), strict=True
        )
        return Survey(photos, findings, self.problems)


def survey_photos(photos: Sequence[Photo], folder: Path | None, progress: Progress) -> Survey:
    """Raise InputError if no photo shows a piece, or as soon as they show too many. `folder` may hold a cache."""
    if not photos:
        raise InputError("No photos were given. Name at least one photo, or a folder of them.")
    distinct, problems = _without_copies(photos)
    counts: list[int] = []

    def read(photo: Photo) -> Findings | Problem:
        try:
            found = findings_of(photo, folder)
        except PictureError as error:
            return Problem(kind="bad file", source=photo.source, message=str(error))
        if not found.sightings:
            message = f"{photo.source}: no jigsaw pieces were found. {_ADVICE}"
            return Problem(kind="no pieces", source=photo.source, message=message)
        counts.append(len(found.sightings))
        if sum(counts) > MAX_JIGSAW_PIECES:
            raise InputError(
                f"{photo.source}: this photo takes the count past the limit of {MAX_JIGSAW_PIECES:,} pieces. "
                "Solve one part of the puzzle at a time."
            )
        return found

    results = map_in_threads(read, distinct, "Finding pieces", progress)
    problems += [result for result in results if isinstance(result, Problem)]
    useful = [(photo, found) for photo, found in zip(distinct, results, strict=True) if isinstance(found, Findings)]
    if not useful:
        raise InputError("\n".join(problem.message for problem in problems))
    return Survey(tuple(photo for photo, _ in useful), tuple(found for _, found in useful), tuple(problems))


def findings_of(photo: Photo, folder: Path | None) -> Findings:
    return (folder and read_findings(folder, photo)) or find_pieces(photo.load())


def _without_copies(photos: Sequence[Photo]) -> tuple[list[Photo], list[Problem]]:
    originals: dict[str, Photo] = {}
    problems = []
    for photo in photos:
        original = originals.setdefault(photo.digest or photo.source, photo)
        if original is not photo:
            message = f"{photo.source}: is a copy of {original.source}, so it was left out."
            problems.append(Problem(kind="duplicate", source=photo.source, message=message))
    return list(originals.values()), problems
