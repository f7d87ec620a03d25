"""Read all the photos. A bad one costs itself, never the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from piecework.assembly.solution import Problem
from piecework.core.errors import InputError, PictureError
from piecework.core.limits import MAX_JIGSAW_PIECES
from piecework.core.photos import Photo
from piecework.core.pictures import Picture
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.detect.detection import Detection, Detections, Key, Part

_KEPT_BYTES = 350e6  # Of decoded photos, which spare later stages from decoding them again.
_ADVICE = "Lay the pieces apart on something that is unlike them in colour, and shoot from above."


class Pictures:
    """Decodes photos, and keeps as many as a budget allows for the stages that want them again."""

    def __init__(self) -> None:
        self._kept: dict[Photo, Picture] = {}
        self._budget_bytes = _KEPT_BYTES

    def of(self, photo: Photo) -> Picture:
        if picture := self._kept.get(photo):
            return picture
        picture = photo.load()
        if sum(each.pixels.nbytes for each in [*self._kept.values(), picture]) <= self._budget_bytes:
            self._kept[photo] = picture
        return picture

    def stop_keeping(self) -> None:
        self._kept, self._budget_bytes = {}, 0


@dataclass(frozen=True, slots=True)
class DetectedPhotos:
    photos: tuple[Photo, ...]  # Those in which pieces were seen...
    detections: tuple[Detections, ...]  # ...and what was seen in each.
    problems: tuple[Problem, ...]  # With the others.
    pictures: Pictures = field(default_factory=Pictures)

    @property
    def keys(self) -> list[Key]:
        """Those of all the loose pieces and parts, photo by photo."""
        return [
            (photo, number)
            for photo, found in enumerate(self.detections)
            for number in range(len(found.pieces) + len(found.parts))
        ]

    @property
    def parts(self) -> dict[Key, Part]:
        return {key: part for key in self.keys if isinstance(part := self.at(key), Part)}

    def at(self, key: Key) -> Detection:
        found, number = self.detections[key[0]], key[1]
        return found.pieces[number] if number < len(found.pieces) else found.parts[number - len(found.pieces)]

    def sorted_by(self, place: Callable[[Photo], int]) -> "DetectedPhotos":
        photos, detections = zip(
            *sorted(zip(self.photos, self.detections, strict=True), key=lambda both: place(both[0])), strict=True
        )
        return replace(self, photos=photos, detections=detections)


def detect_in_photos(
    photos: Sequence[Photo], detect: Callable[[Photo], Detections], progress: Progress
) -> DetectedPhotos:
    """Run `detect` on each photo. Raise InputError if none shows a piece, or as soon as they show too many."""
    if not photos:
        raise InputError("No photos were given. Name at least one photo, or a folder of them.")
    distinct, problems = _without_copies(photos)
    counts: list[int] = []

    def read(photo: Photo) -> Detections | Problem:
        try:
            found = detect(photo)
        except PictureError as error:
            return Problem(kind="bad file", source=photo.source, message=str(error))
        if found.is_empty:
            message = f"{photo.source}: no jigsaw pieces were found. {_ADVICE}"
            return Problem(kind="no pieces", source=photo.source, message=message)
        counts.append(len(found.pieces))
        if sum(counts) > MAX_JIGSAW_PIECES:
            raise InputError(
                f"{photo.source}: this photo takes the count past the limit of {MAX_JIGSAW_PIECES:,} pieces. "
                "Solve one part of the puzzle at a time."
            )
        return found

    results = map_in_threads(read, distinct, "Finding pieces", progress)
    problems += [result for result in results if isinstance(result, Problem)]
    useful = [(photo, found) for photo, found in zip(distinct, results, strict=True) if isinstance(found, Detections)]
    if not useful:
        raise InputError("\n".join(problem.message for problem in problems))
    return DetectedPhotos(tuple(photo for photo, _ in useful), tuple(found for _, found in useful), tuple(problems))


def _without_copies(photos: Sequence[Photo]) -> tuple[list[Photo], list[Problem]]:
    originals: dict[str, Photo] = {}
    problems = []
    for photo in photos:
        original = originals.setdefault(photo.digest or photo.source, photo)
        if original is not photo:
            message = f"{photo.source}: is a copy of {original.source}, so it was left out."
            problems.append(Problem(kind="duplicate", source=photo.source, message=message))
    return list(originals.values()), problems
