"""From photos to the place of every piece."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from piecework.assembly.assemble import Search
from piecework.assembly.solution import Solution
from piecework.core.choices import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.outputs import check_writable
from piecework.core.photos import Photo, PictureLike, list_photos, one_photo
from piecework.core.progress import Progress, silent
from piecework.jigsaw.arranging import arrange
from piecework.jigsaw.cache import read_study, write_findings, write_study
from piecework.jigsaw.corrections import Pair, corrected, forgotten
from piecework.jigsaw.folder import open_folder, read_record, read_solution, stored_photo
from piecework.jigsaw.record import NEW_PUZZLE, PuzzleRecord, with_distinct_sources
from piecework.jigsaw.results import Work, write_results
from piecework.jigsaw.survey import survey_photos
from piecework.jigsaw.verdict import decide_fates, summarise


def solve(
    photos: PictureLike | Iterable[PictureLike],
    *,
    output: StrPath | None = None,
    box: PictureLike | None = None,
    grid: tuple[int, int] | None = None,
    strategy: Strategy = "merge",
    time_limit_s: float = DEFAULT_TIME_LIMIT_S,
    seed: int = 0,
    explain: bool = False,
    progress: Progress = silent,
) -> Solution:
    """Find where each loose piece of a jigsaw goes.

    Args:
        photos: Picture files, folders of them, or 8-bit RGB or RGBA arrays.
        output: The puzzle's folder, for the guide, the pictures and `solution.json`. Without one, nothing is written.
        box: The picture on the box: a scan, or a photo of the lid.
        grid: The puzzle's rows and columns, if they are known.
        strategy: "merge", or the classic "border-first" for comparison.
        time_limit_s: How long the border-first search may take.
        seed: The same photos and seed give the same solution.
        explain: Also write numbered pictures of each stage into `output`.
        progress: Called with a stage's name, the steps done and the steps in all. Raise from it to cancel.

    Raises:
        InputError: No photo shows a piece. A bad photo among good ones is listed in `Solution.problems`.
        OutputError: `output` cannot be written, or holds something other than this puzzle.
    """
    search = Search(strategy=strategy, grid=grid, seed=seed, time_limit_s=time_limit_s)
    given = list_photos(photos)
    folder = None if output is None else Path(output)
    record = NEW_PUZZLE if folder is None else open_folder(folder, given)
    return _solve(replace(record, grid=grid), given, box, folder, search, explain, progress)


def solve_again(
    folder: StrPath,
    photos: PictureLike | Iterable[PictureLike] = (),
    *,
    fits: Iterable[Pair] = (),
    not_fits: Iterable[Pair] = (),
    forget: Iterable[Pair] = (),
    drop: Iterable[str] = (),
    box: PictureLike | None = None,
    grid: tuple[int, int] | None = None,
    strategy: Strategy = "merge",
    time_limit_s: float = DEFAULT_TIME_LIMIT_S,
    seed: int = 0,
    explain: bool = False,
    progress: Progress = silent,
) -> Solution:
    """Add to the puzzle in a folder that `solve` wrote, and solve it again. Only new photos are searched.

    Args:
        folder: The puzzle's folder.
        photos: More photos. They may show pieces that the others do.
        fits: Pairs of names of pieces that are neighbours. They are stored, and always obeyed.
        not_fits: Pairs that are not.
        forget: Pairs whose stored correction is withdrawn.
        drop: The letters of photos to use no more. Their copies stay.

    The other arguments are those of `solve`; a box picture or a grid takes the place of the stored one.

    Raises:
        InputError: A name is unknown, or the corrections contradict each other. Nothing is changed.
    """
    folder = Path(folder)
    record = read_record(folder)
    check_writable(folder)
    record = replace(record, grid=grid or record.grid, corrections=forgotten(record.corrections, forget))
    search = Search(strategy=strategy, grid=record.grid, seed=seed, time_limit_s=time_limit_s)
    fits, not_fits = list(fits), list(not_fits)
    if fits or not_fits:
        record = replace(record, corrections=corrected(record, read_solution(folder).pieces, fits, not_fits))
    given = with_distinct_sources(_stored_photos(folder, record, drop), list_photos(photos))
    return _solve(record, given, box, folder, search, explain, progress)


def _solve(
    record: PuzzleRecord,
    photos: Sequence[Photo],
    new_box: PictureLike | None,
    folder: Path | None,
    search: Search,
    explain: bool,
    progress: Progress,
) -> Solution:
    if record.corrections and search.strategy != "merge":
        raise InputError(f"The {search.strategy} strategy cannot obey corrections. Use the default strategy.")
    if new_box is not None:
        box: Photo | None = one_photo(new_box, "box picture")
    else:
        box = stored_photo(folder, record.box) if folder and record.box else None
    box_picture = box.load() if box else None

    survey = survey_photos([photo for photo in photos if not box or photo.digest != box.digest], folder, progress)
    record = record.with_photos(survey.photos)
    survey = survey.sorted_by(lambda photo: record.photos.index(record.entry(photo)))
    record = record.with_box(box) if box and new_box is not None else record
    study = read_study(folder, record, survey.photos, search.seed) if folder else None
    arrangement = arrange(survey, record, study, box_picture, search, progress)
    fates = decide_fates(survey, record, arrangement)
    solution = summarise(survey, fates, arrangement)
    if folder is not None:
        write_results(folder, Work(record, box, survey, arrangement, fates, solution), explain, progress)
        for photo, found in zip(survey.photos, survey.findings, strict=True):
            write_findings(folder, photo, found)
        write_study(folder, record, survey.photos, search.seed, arrangement.study)
    return solution


def _stored_photos(folder: Path, record: PuzzleRecord, drop: Iterable[str]) -> list[Photo]:
    in_use = {photo.letter: photo for photo in record.photos if photo.in_use}
    dropped = {letter.strip().upper() for letter in drop}
    if unknown := sorted(dropped - in_use.keys()):
        raise InputError(f"{folder}: has no photo {unknown[0]} in use. Give one of the letters {', '.join(in_use)}.")
    return [stored_photo(folder, photo) for letter, photo in in_use.items() if letter not in dropped]
