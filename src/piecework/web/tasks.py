"""What the workers do. Each is a call or two of the library, with the progress callback last."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from piecework import cut, jigsaw, sudoku
from piecework.core.errors import InputError, PieceworkError
from piecework.core.photos import Photo
from piecework.core.pictures import load_picture, write_picture
from piecework.core.progress import Progress
from piecework.core.stored import write_json
from piecework.jigsaw import intake
from piecework.simulate.demo import demo_photos
from piecework.web.puzzles import Arrival, Shelf, SolveRequest, Verdict
from piecework.web.scratch import Upload

_THUMBNAIL_PX = 640
_SAMPLE_PIECES = 48


def take_in(shelf: Shelf, arrival: Arrival, _progress: Progress) -> None:
    upload = Upload(shelf.inbox / arrival.file, arrival.name)
    with _named([upload]):
        _store(shelf, Photo(upload.name, upload.path), arrival.is_box, arrival.replaces)


def drop_photo(shelf: Shelf, letter: str, _progress: Progress) -> None:
    intake.drop_photo(shelf.folder, letter)


def add_sample(shelf: Shelf, progress: Progress) -> None:
    with tempfile.TemporaryDirectory() as table:
        demo_photos(Path(table), None, _SAMPLE_PIECES, 0, progress)
        paths = sorted(Path(table).iterdir())
        for done, path in enumerate(paths):
            progress("Finding pieces", done, len(paths))
            _store(shelf, Photo(path.name, path), False, None)


def solve(shelf: Shelf, request: SolveRequest, progress: Progress) -> None:
    # After a restart, a correction may have been withdrawn already.
    stored = [each.names for each in intake.record_so_far(shelf.folder).corrections]
    forget = [pair for pair in request.forget if set(pair) in stored]
    jigsaw.solve_again(shelf.folder, not_fits=request.not_fits, forget=forget, progress=progress)


def find(shelf: Shelf, upload: Upload, folder: Path, progress: Progress) -> dict[str, Any]:
    with _named([upload]):
        found = jigsaw.find(upload.path, shelf.folder, output=folder / "found.jpg", progress=progress)
    return {"known": len(found.pieces), "unknown": len(found.unknown), "picture": _address(folder / "found.jpg")}


def read_sudoku(upload: Upload, corrections: dict[tuple[int, int], int], folder: Path, _progress: Progress) -> Any:
    with _named([upload]):
        reading = sudoku.read(upload.path, corrections=corrections)
    answer = sudoku.solve(reading.without_mistakes)
    solution = answer.solution if answer.status == "unique" else None
    write_picture(folder / "photo.jpg", reading.draw(None))
    write_picture(folder / "answer.jpg", reading.draw(solution))
    return msgspec.to_builtins(
        {
            "grid": reading.puzzle.grid,
            "regions": reading.puzzle.region_numbers.ravel().tolist(),
            "handwritten": reading.handwritten,
            "doubtful": reading.doubtful,
            "mistakes": sorted({*reading.mistakes, *answer.clashes}),
            "status": answer.status,
            "solution": solution,
            "hint": sudoku.hint(reading.without_mistakes),
            "photo": _address(folder / "photo.jpg"),
            "answer": _address(folder / "answer.jpg"),
        }
    )


def make_cut(options: dict[str, Any], uploads: Sequence[Upload], folder: Path, progress: Progress) -> Any:
    with _named(uploads):
        report = cut.make(
            [folder / f"puzzle{suffix}" for suffix in (".svg", ".dxf", ".pdf", ".png")], progress=progress, **options
        )
    return _cut_result(report, uploads)


def mend_cut(upload: Upload, options: dict[str, Any], repair: bool, folder: Path, progress: Progress) -> Any:
    with _named([upload]):
        if repair:
            paths = [folder / f"repaired{suffix}" for suffix in (".svg", ".dxf", ".pdf", ".png")]
            return _cut_result(cut.repair(upload.path, paths, progress=progress, **options), [upload])
        return _cut_result(cut.check(upload.path, folder / "checked.png", progress=progress, **options), [upload])


def _store(shelf: Shelf, photo: Photo, is_box: bool, replaces: str | None) -> None:
    large, small, verdict = shelf.files_of(photo.digest or "")
    if is_box:
        intake.set_box(shelf.folder, photo)
    else:
        inspection = intake.add_photo(shelf.folder, photo, large, replaces)
        write_json(verdict, Verdict(pieces=inspection.pieces, advice=inspection.advice))
    picture = photo.load(_THUMBNAIL_PX) if is_box else load_picture(large, enough_px=_THUMBNAIL_PX)
    write_picture(small, picture.resized(_THUMBNAIL_PX).on_ground())


def _cut_result(report: cut.Report, uploads: Sequence[Upload]) -> Any:
    notes = tuple(_renamed(note, uploads) for note in report.notes)
    return msgspec.to_builtins(
        replace(report, notes=notes, whimsies=(), files=tuple(_address(Path(each)) for each in report.files))
    )


def _address(path: Path) -> str:
    return f"/api/results/{path.parent.name}/{path.name}"


@contextmanager
def _named(uploads: Sequence[Upload]) -> Iterator[None]:
    """Let errors speak of files by the names that the user knows."""
    try:
        yield
    except PieceworkError as error:
        raise InputError(_renamed(str(error), uploads)) from error


def _renamed(text: str, uploads: Sequence[Upload]) -> str:
    for upload in uploads:
        text = text.replace(str(upload.path), upload.path.name).replace(upload.path.name, upload.name)
    return text
