"""The addresses that the jigsaw page calls."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

import msgspec
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from piecework.core.errors import InputError
from piecework.jigsaw.guide.page import read_contents
from piecework.jigsaw.guide.progress import set_laid
from piecework.jigsaw.store.folder import GUIDE
from piecework.web.api.endpoints import Empty, Table
from piecework.web.api.work import WorkApi
from piecework.web.deleting import discard
from piecework.web.jobs import Job
from piecework.web.library import Library
from piecework.web.puzzles import SolveRequest, StoredPuzzle
from piecework.web.scratch import Scratch
from piecework.web.tasks import jigsaw as tasks
from piecework.web.tasks.files import file_name


@dataclass(frozen=True, slots=True)
class _NewPuzzle:
    sample: bool = False


@dataclass(frozen=True, slots=True)
class _Changes:
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=100)] | None = None
    step: Annotated[int, msgspec.Meta(ge=0)] | None = None
    notices: tuple[()] | None = None


@dataclass(frozen=True, slots=True)
class _Photo:
    upload: str
    is_box: bool = False
    replaces: str | None = None


class JigsawApi:
    def __init__(self, library: Library, work: WorkApi, scratch: Scratch) -> None:
        self._library, self._work, self._scratch = library, work, scratch

    def table(self) -> Table:
        return [
            ("GET puzzles", lambda _request, _body: self._library.summaries(), Empty),
            ("POST puzzles", lambda _request, body: {"id": self._library.create(sample=body.sample)}, _NewPuzzle),
            ("GET puzzles/{id}", lambda request, _body: self._library.details(self._puzzle(request)), Empty),
            ("PATCH puzzles/{id}", self._change, _Changes),
            ("DELETE puzzles/{id}", lambda request, _body: self._library.delete(self._puzzle(request)), Empty),
            ("POST puzzles/{id}/photos", self._add_photo, _Photo),
            ("DELETE puzzles/{id}/photos/{letter}", self._drop_photo, Empty),
            ("DELETE puzzles/{id}/box", self._drop_photo, Empty),
            (
                "POST puzzles/{id}/solve",
                lambda request, body: self._library.solve(self._puzzle(request), body),
                SolveRequest,
            ),
            ("POST puzzles/{id}/find", self._find, _Photo),
            ("GET puzzles/{id}/pictures/{name}", self._picture, Empty),
            ("GET puzzles/{id}/download", self._download, Empty),
        ]

    def _puzzle(self, request: Request) -> StoredPuzzle:
        return self._library.puzzle(request.path_params["id"])

    def _change(self, request: Request, body: _Changes) -> None:
        changes = {name: value for name, value in asdict(body).items() if value is not None}
        puzzle = self._puzzle(request)
        self._library.change(puzzle, lambda state: replace(state, **changes))
        if body.step is not None and puzzle.guide_version:
            steps = read_contents(puzzle.folder / GUIDE).steps
            set_laid(puzzle.folder, {step.name: number < body.step for number, step in enumerate(steps)})

    def _add_photo(self, request: Request, body: _Photo) -> None:
        self._library.add(
            self._puzzle(request), self._scratch.upload(body.upload), is_box=body.is_box, replaces=body.replaces
        )

    def _drop_photo(self, request: Request, _body: Empty) -> Job:
        return self._library.drop(self._puzzle(request), request.path_params.get("letter"))

    def _find(self, request: Request, body: _Photo) -> Job:
        puzzle = self._puzzle(request)
        return self._work.start("find", tasks.find, puzzle, self._scratch.upload(body.upload), owner=puzzle.id)

    def _picture(self, request: Request, _body: Empty) -> Response:
        if not (path := self._puzzle(request).pictures().get(request.path_params["name"])):
            raise HTTPException(404, "There is no such picture.")
        return FileResponse(path)

    def _download(self, request: Request, _body: Empty) -> Response:
        puzzle = self._puzzle(request)
        archive = self._scratch.new_folder() / "puzzle.zip"
        puzzle.pack(archive)
        try:
            title = puzzle.read_state().name
        except InputError:  # A damaged puzzle can still be downloaded.
            title = puzzle.folder.name
        return FileResponse(archive, filename=f"{file_name(title)}.zip", background=BackgroundTask(discard, archive))
