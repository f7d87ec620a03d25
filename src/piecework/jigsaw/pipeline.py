"""From photos to the place of every piece."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from piecework.assembly.assemble import Search
from piecework.assembly.rules import ContradictionError
from piecework.assembly.solution import Placement, Problem, Solution
from piecework.core.choices import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.photos import Photo, PictureLike, list_photos, one_photo
from piecework.core.progress import Progress, silent
from piecework.jigsaw.box.placing import place_on_box
from piecework.jigsaw.box.reading import read_box
from piecework.jigsaw.detect.detection import Key
from piecework.jigsaw.detect.photos import DetectedPhotos, Pictures, detect_in_photos
from piecework.jigsaw.identity.duplicates import name_pieces
from piecework.jigsaw.identity.history import History, newly_laid
from piecework.jigsaw.identity.parts import find_shared_parts
from piecework.jigsaw.report.outcomes import decide_outcomes, summarise
from piecework.jigsaw.results import Results, write_results
from piecework.jigsaw.solvers import CachedFeatures, match_pieces, recall_match
from piecework.jigsaw.store.cache import FEATURES, Cache, fingerprint
from piecework.jigsaw.store.copies import checked, stored_photo
from piecework.jigsaw.store.corrections import Pair, as_rules, corrected, forgotten, key_of, refusal
from piecework.jigsaw.store.folder import SOLUTION, check_unused_or_ours, open_folder, read_record, read_solution
from piecework.jigsaw.store.record import NEW_PUZZLE, Laid, Mention, PuzzleRecord, with_distinct_sources
from piecework.jigsaw.store.transaction import locked
from piecework.jigsaw.upright import turn_upright

_MOST_PIECES_WITH_PICTURES = 4000  # A larger puzzle needs the memory of the decoded photos for its matching.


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
    """Find where each loose piece of a jigsaw goes, and how it joins what is built already.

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
    if output is None:
        return _solve(replace(NEW_PUZZLE, grid=grid), given, box, None, search, explain, progress)
    folder = Path(output)
    check_unused_or_ours(folder)
    with locked(folder, progress):
        record = open_folder(folder, given)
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

    If another solve is at work in the folder, this one waits for it, and then adds to its result.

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
    read_record(folder)  # So that no lock is left in a folder that is not a puzzle's.
    with locked(folder, progress):
        record = read_record(folder)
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
    """Run the stages in turn. Each takes what the ones before it returned."""
    if record.corrections and search.strategy != "merge":
        raise InputError(f"The {search.strategy} strategy cannot obey corrections. Use the default strategy.")
    record, box = _choose_box(record, new_box, folder)
    box_picture = checked(box).load() if box else None
    cache = Cache(folder)

    # Detect the pieces in each photo.
    detected = _detect([each for each in photos if not box or each.digest != box.digest], cache, progress)
    record = record.with_photos(
        detected.photos, unread={each.source for each in detected.problems if each.kind != "duplicate"}
    )
    detected = detected.sorted_by(lambda photo: record.photos.index(record.entry(photo)))
    letters = [record.entry(photo).letter for photo in detected.photos]
    cached = cache.read(FEATURES, _inputs(record, detected.photos, search), CachedFeatures)

    # Count each thing once, and work out how the pieces join.
    record, history = _follow_history(record, detected, folder, cached is None, progress)
    if cached:
        match = recall_match(detected, cached)
    else:
        older = [
            photo for photo, batch in zip(detected.photos, history.batches, strict=True) if batch < max(history.batches)
        ]
        earlier = cache.read(FEATURES, _inputs(record, older, search), CachedFeatures)
        is_prefix = list(detected.photos[: len(older)]) == older
        match = match_pieces(detected, history, earlier if is_prefix else None, search, progress)
        cache.keep(FEATURES, _inputs(record, detected.photos, search), CachedFeatures.of(match))

    # Lay them out, with what the box shows and what the user has said.
    reading = read_box(box_picture, detected, match.draft(), progress) if box_picture else None
    rules, unused = as_rules(record, detected, match.keys, match.features.duplicates)
    try:
        layout = match.lay_out(list(rules), reading.candidates if reading else None, search, progress)
    except ContradictionError as error:
        raise refusal(rules[rule] for rule in error.rules) from None
    names = name_pieces(detected, letters, history.batches, layout.duplicates)
    layout = turn_upright(layout, search.grid, _earlier_placements(folder, detected, names))
    on_box, layout = place_on_box(reading, layout) if reading else (None, layout)

    # Report, from the layout alone.
    outcomes = decide_outcomes(detected, names, layout, on_box.places if on_box else {}, history.laid)
    solution = summarise(
        detected, outcomes, layout, [*detected.problems, *unused, *([_wrong_box(box)] if box and not reading else [])]
    )
    if folder is not None:
        results = Results(
            record=record,
            box=box,
            detected=detected,
            layout=layout,
            on_box=on_box,
            outcomes=outcomes,
            solution=solution,
        )
        write_results(folder, results, cache, explain, progress)
    return solution


def _choose_box(
    record: PuzzleRecord, new_box: PictureLike | None, folder: Path | None
) -> tuple[PuzzleRecord, Photo | None]:
    """Return the box picture that was just given, or else the stored one, and the record that names it."""
    if new_box is None:
        return record, stored_photo(folder, record.box) if folder and record.box else None
    box = one_photo(new_box, "box picture")
    return record.with_box(box), box


def _detect(photos: Sequence[Photo], cache: Cache, progress: Progress) -> DetectedPhotos:
    pictures = Pictures()
    detected = detect_in_photos(photos, lambda photo: cache.detections_of(checked(photo), pictures.of), progress)
    if len(detected.keys) > _MOST_PIECES_WITH_PICTURES:
        pictures.stop_keeping()
    return replace(detected, pictures=pictures)


def _inputs(record: PuzzleRecord, photos: Sequence[Photo], search: Search) -> tuple[str, str]:
    """Return all that the matching of these photos depends on."""
    return fingerprint(record, photos), str((search.seed, search.grid))


def _follow_history(
    record: PuzzleRecord, detected: DetectedPhotos, folder: Path | None, has_changed: bool, progress: Progress
) -> tuple[PuzzleRecord, History]:
    """Return how the photos follow each other, and the record with the pieces that new photos show to be laid."""
    entries = [record.entry(photo) for photo in detected.photos]
    batches, letters = [entry.batch for entry in entries], {entry.source: entry.letter for entry in entries}
    shared_parts = find_shared_parts(detected, progress) if has_changed else []
    if shared_parts and folder and (folder / SOLUTION).exists():
        earlier = [piece for piece in read_solution(folder).pieces if piece.source in letters]
        laid = (
            Laid(
                piece=Mention(name=piece.name, photo=letters[piece.source], x=piece.x, y=piece.y),
                seen_in=entries[photo].letter,
            )
            for piece, photo in newly_laid(earlier, detected, batches, shared_parts)
        )
        record = replace(record, laid=tuple(dict.fromkeys([*record.laid, *laid])))
    keys = (key_of(each.piece, record, detected) for each in record.laid if each.seen_in in letters.values())
    return record, History(batches=batches, shared_parts=shared_parts, laid=frozenset(filter(None, keys)))


def _earlier_placements(folder: Path | None, detected: DetectedPhotos, names: dict[Key, str]) -> dict[Key, Placement]:
    """Return what the last solve in the folder said of the same detections."""
    if folder is None:
        return {}
    try:
        earlier = {(piece.name, piece.source): piece for piece in read_solution(folder).pieces}
    except InputError:  # There is none, or it is damaged, and this solve will replace it.
        return {}
    mentions = {key: (name, detected.photos[key[0]].source) for key, name in names.items()}
    return {key: earlier[mention] for key, mention in mentions.items() if mention in earlier}


def _wrong_box(box: Photo) -> Problem:
    message = (
        f"{box.source}: the pieces were not found in this picture, so it was ignored. "
        "If it is their box, photograph it closer and without glare."
    )
    return Problem(kind="wrong box", source=box.source, message=message)


def _stored_photos(folder: Path, record: PuzzleRecord, drop: Iterable[str]) -> list[Photo]:
    in_use = {photo.letter: photo for photo in record.photos if photo.in_use}
    dropped = {letter.strip().upper() for letter in drop}
    if unknown := sorted(dropped - in_use.keys()):
        raise InputError(f"{folder}: has no photo {unknown[0]} in use. Give one of the letters {', '.join(in_use)}.")
    return [stored_photo(folder, photo) for letter, photo in in_use.items() if letter not in dropped]
