"""All of the user's jigsaws, and the work that is asked for on them."""

import datetime
import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from piecework.core.errors import InputError, OutputError, reason
from piecework.core.files import patiently
from piecework.core.limits import MAX_PHOTOS_IN_A_PUZZLE
from piecework.jigsaw.intake import record_so_far
from piecework.web.deleting import clear_deleted, delete_folder
from piecework.web.jobs import Job, Jobs
from piecework.web.links import linked_folders, unlink
from piecework.web.puzzles import Arrival, PageState, SolveRequest, StoredPuzzle
from piecework.web.scratch import Upload
from piecework.web.tasks import jigsaw as tasks
from piecework.web.worker import Task

_NOTICES_KEPT = 20


class Library:
    """Lists the puzzles and queues their jobs. On starting, it takes up what the last run left unfinished."""

    def __init__(self, home: Path, jobs: Jobs) -> None:
        self._home, self._folder = home, home / "puzzles"
        self._jobs = jobs
        self._writing, self._naming = threading.Lock(), threading.Lock()
        clear_deleted(self._folder)
        for puzzle in self._puzzles():
            with suppress(InputError):  # The list says what is wrong with it.
                self._resume(puzzle)

    def puzzle(self, puzzle_id: str) -> StoredPuzzle:
        """An id is only ever looked up, and never made into a path."""
        if puzzle := next((each for each in self._puzzles() if each.id == puzzle_id), None):
            return puzzle
        raise HTTPException(404, "There is no such puzzle. It may have been deleted.")

    def summaries(self) -> list[dict[str, Any]]:
        """Return the newest first. A damaged puzzle is listed too, so that it can be downloaded or deleted."""
        summaries = []
        for puzzle in self._puzzles():
            try:
                summaries.append({"id": puzzle.id} | puzzle.summary())
            except InputError as error:
                summaries.append({"id": puzzle.id, "name": puzzle.folder.name, "error": str(error)})
        return summaries

    def details(self, puzzle: StoredPuzzle) -> dict[str, Any]:
        # The jobs come first: one that ends in between is then asked about once more.
        jobs = [job.view() for job in self._jobs.active(puzzle.id)]
        return {"id": puzzle.id, "jobs": jobs} | puzzle.details()

    def create(self, *, sample: bool) -> str:
        self._jobs.check_room()
        now = datetime.datetime.now()
        puzzle = StoredPuzzle(self._folder / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
        with self._naming:
            name = self._unused_name("Sample" if sample else "Jigsaw")
            puzzle.write_state(
                PageState(name=name, wants_sample=sample, wants_solve=SolveRequest() if sample else None)
            )
        self._resume(puzzle)
        return puzzle.id

    def delete(self, puzzle: StoredPuzzle) -> None:
        """A folder that is only linked leaves the list, and keeps its files."""
        for job in reversed(self._jobs.active(puzzle.id)):
            self._jobs.cancel(job)
        if puzzle.link:
            unlink(self._home, puzzle.link)
            return
        delete_folder(puzzle.folder, "The puzzle cannot be deleted")

    def change(self, puzzle: StoredPuzzle, how: Callable[[PageState], PageState]) -> None:
        with self._writing:
            if puzzle.folder.exists():
                puzzle.write_state(how(puzzle.read_state()))

    def add(self, puzzle: StoredPuzzle, upload: Upload, *, is_box: bool, replaces: str | None) -> None:
        self._jobs.check_room()
        if len(record_so_far(puzzle.folder).photos) + len(puzzle.read_state().arrivals) >= MAX_PHOTOS_IN_A_PUZZLE:
            raise InputError(f"This puzzle is at the limit of {MAX_PHOTOS_IN_A_PUZZLE} photos. Start another.")
        try:
            puzzle.inbox.mkdir(parents=True, exist_ok=True)
            shutil.move(upload.path, puzzle.inbox / upload.path.name)
        except OSError as error:
            raise OutputError(
                f"{upload.name}: cannot be stored ({reason(error)}). Make room on the computer."
            ) from error
        arrival = Arrival(file=upload.path.name, name=upload.name, is_box=is_box, replaces=replaces)
        self.change(puzzle, lambda state: replace(state, arrivals=(*state.arrivals, arrival)))
        self._take_in(puzzle, arrival)

    def drop(self, puzzle: StoredPuzzle, letter: str | None) -> Job:
        """Stop using the photo with a letter, or else the box picture."""
        self._jobs.check_room()
        task = partial(tasks.drop_photo, puzzle, letter)
        return self._submit(puzzle, task, "photo", lambda state, _: replace(state, is_stale=True))

    def solve(self, puzzle: StoredPuzzle, request: SolveRequest) -> Job:
        self._jobs.check_room()
        if any(job.kind == "solve" for job in self._jobs.active(puzzle.id)):
            raise HTTPException(409, "This puzzle is being solved already. Wait for it, or cancel it.")
        self.change(puzzle, lambda state: replace(state, wants_solve=request))
        return self._solve(puzzle, request)

    def _puzzles(self) -> list[StoredPuzzle]:
        own = [StoredPuzzle(path) for path in self._folder.glob("*/") if not path.name.startswith(".")]
        linked = [StoredPuzzle(path, name) for name, path in linked_folders(self._home).items()]
        return [*linked, *sorted(own, key=lambda puzzle: puzzle.id, reverse=True)]

    def _unused_name(self, noun: str) -> str:
        taken = {summary["name"] for summary in self.summaries()}
        return next(name for number in count(1) if (name := f"{noun} {number}") not in taken)

    def _resume(self, puzzle: StoredPuzzle) -> None:
        """Queue all that the puzzle's state says was asked for and is not yet done."""
        state = puzzle.read_state()
        if state.wants_sample:
            self._lay_out_sample(puzzle)
        for arrival in state.arrivals:
            self._take_in(puzzle, arrival)
        if state.wants_solve:
            self._solve(puzzle, state.wants_solve)

    def _lay_out_sample(self, puzzle: StoredPuzzle) -> None:
        def settle(state: PageState, job: Job) -> PageState:
            return replace(state, wants_sample=False, wants_solve=state.wants_solve if job.state == "done" else None)

        self._submit(puzzle, partial(tasks.add_sample, puzzle), "sample", settle)

    def _take_in(self, puzzle: StoredPuzzle, arrival: Arrival) -> None:
        def settle(state: PageState, job: Job) -> PageState:
            with suppress(OSError):  # A spare copy does no harm, and an error here would end the queue's thread.
                patiently((puzzle.inbox / Path(arrival.file).name).unlink)
            others = tuple(each for each in state.arrivals if each != arrival)
            return replace(state, arrivals=others, is_stale=state.is_stale or job.state == "done")

        self._submit(puzzle, partial(tasks.take_in, puzzle, arrival), "photo", settle)

    def _solve(self, puzzle: StoredPuzzle, request: SolveRequest) -> Job:
        def settle(state: PageState, job: Job) -> PageState:
            return replace(state, wants_solve=None, is_stale=state.is_stale and job.state != "done")

        return self._submit(puzzle, partial(tasks.solve, puzzle, request), "solve", settle)

    def _submit(
        self, puzzle: StoredPuzzle, task: Task, kind: str, settle: Callable[[PageState, Job], PageState]
    ) -> Job:
        """Queue a task. When it ends, `settle` updates the puzzle's state, and any error becomes a notice."""

        def on_end(job: Job) -> None:
            errors = (puzzle.without_paths(job.error),) if job.error else ()

            def noted(state: PageState) -> PageState:
                return replace(state, notices=tuple(dict.fromkeys((*state.notices, *errors)))[-_NOTICES_KEPT:])

            self.change(puzzle, lambda state: noted(settle(state, job)))
            job.error = errors[0] if errors else None

        return self._jobs.submit(task, kind, puzzle.id, on_end)
