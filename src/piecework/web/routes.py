"""The addresses that the page calls. They are the page's own, and no API for other programs."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from piecework.core.choices import CutStyle, MaterialName
from piecework.core.errors import InputError
from piecework.core.lengths import parse_length_mm, parse_size_mm
from piecework.core.stored import to_json_line
from piecework.cut.silhouettes import shipped_whimsies
from piecework.jigsaw.folder import GUIDE
from piecework.jigsaw.guide.page import read_contents
from piecework.web import tasks
from piecework.web.jobs import Job, Jobs
from piecework.web.library import Library
from piecework.web.puzzles import Shelf, SolveRequest
from piecework.web.scratch import Scratch

_Body = TypeVar("_Body")

_LARGEST_BODY_BYTES = 100_000


@dataclass(frozen=True, slots=True)
class _Empty:
    pass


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


@dataclass(frozen=True, slots=True)
class _Sudoku:
    upload: str
    corrections: tuple[tuple[int, int, int], ...] = ()


@dataclass(frozen=True, slots=True)
class _Design:
    size: str
    pieces: int
    style: CutStyle
    material: MaterialName
    is_round: bool = False
    whimsies: Annotated[tuple[str, ...], msgspec.Meta(max_length=30)] = ()  # Shipped ones by name, and uploads.
    picture: str | None = None
    seed: int = 0


@dataclass(frozen=True, slots=True)
class _CutFile:
    upload: str
    material: MaterialName
    width: str = ""
    repair: bool = False


def as_response(value: object, status: int = 200) -> Response:
    return Response(
        to_json_line(value.view() if isinstance(value, Job) else value), status, media_type="application/json"
    )


class Api:
    """Each handler takes the request and its parsed body, and runs in a thread, so that none holds up the others."""

    def __init__(self, library: Library, jobs: Jobs, scratch: Scratch) -> None:
        self._library, self._jobs, self._scratch = library, jobs, scratch

    def routes(self) -> list[Route]:
        table: list[tuple[str, Callable[[Request, Any], object], type]] = [
            ("GET puzzles", lambda _request, _body: self._library.summaries(), _Empty),
            ("POST puzzles", lambda _request, body: {"id": self._library.create(sample=body.sample)}, _NewPuzzle),
            ("GET puzzles/{id}", lambda request, _body: self._library.details(self._shelf(request)), _Empty),
            ("PATCH puzzles/{id}", self._change, _Changes),
            ("DELETE puzzles/{id}", lambda request, _body: self._library.delete(self._shelf(request)), _Empty),
            ("POST puzzles/{id}/photos", self._add_photo, _Photo),
            ("DELETE puzzles/{id}/photos/{letter}", self._drop_photo, _Empty),
            (
                "POST puzzles/{id}/solve",
                lambda request, body: self._library.solve(self._shelf(request), body),
                SolveRequest,
            ),
            ("POST puzzles/{id}/find", self._find, _Photo),
            ("GET puzzles/{id}/pictures/{name}", self._picture, _Empty),
            ("GET puzzles/{id}/guide", self._guide, _Empty),
            ("GET puzzles/{id}/download", self._download, _Empty),
            ("GET jobs/{id}", lambda request, _body: self._job(request), _Empty),
            ("DELETE jobs/{id}", lambda request, _body: self._jobs.cancel(self._job(request)), _Empty),
            ("GET results/{folder}/{name}", self._result, _Empty),
            ("POST sudoku", self._read_sudoku, _Sudoku),
            ("GET whimsies", lambda _request, _body: shipped_whimsies(), _Empty),
            ("POST cut/make", self._make_cut, _Design),
            ("POST cut/mend", self._mend_cut, _CutFile),
        ]
        routes = [
            Route(f"/api/{each.split()[1]}", _endpoint(handler, body), methods=each.split()[:1])
            for each, handler, body in table
        ]
        return [*routes, Route("/api/uploads", self._upload, methods=["PUT"])]

    async def _upload(self, request: Request) -> Response:
        declared_bytes = int(request.headers.get("content-length", 0))
        upload_id = await self._scratch.receive(request.query_params.get("name", ""), declared_bytes, request.stream())
        return as_response({"upload": upload_id})

    def _shelf(self, request: Request) -> Shelf:
        return self._library.shelf(request.path_params["id"])

    def _job(self, request: Request) -> Job:
        if not (job := self._jobs.find(request.path_params["id"])):
            raise HTTPException(404, "That work was lost when piecework stopped. Try again.")
        return job

    def _start(self, kind: str, task: Callable[..., Any], *arguments: object, owner: str | None = None) -> Job:
        """Start a task whose last arguments are a folder for its results, and the progress callback."""
        self._jobs.check_room()
        return self._jobs.submit(partial(task, *arguments, self._scratch.new_folder()), kind, owner)

    def _change(self, request: Request, body: _Changes) -> None:
        changes = {name: value for name, value in asdict(body).items() if value is not None}
        self._library.change(self._shelf(request), lambda state: replace(state, **changes))

    def _add_photo(self, request: Request, body: _Photo) -> None:
        self._library.add(
            self._shelf(request), self._scratch.upload(body.upload), is_box=body.is_box, replaces=body.replaces
        )

    def _drop_photo(self, request: Request, _body: _Empty) -> Job:
        return self._library.drop(self._shelf(request), request.path_params["letter"])

    def _find(self, request: Request, body: _Photo) -> Job:
        shelf = self._shelf(request)
        return self._start("find", tasks.find, shelf, self._scratch.upload(body.upload), owner=shelf.folder.name)

    def _picture(self, request: Request, _body: _Empty) -> Response:
        if not (path := self._shelf(request).pictures().get(request.path_params["name"])):
            raise HTTPException(404, "There is no such picture.")
        return FileResponse(path)

    def _guide(self, request: Request, _body: _Empty) -> Response:
        if not (path := self._shelf(request).folder / GUIDE).exists():
            raise HTTPException(404, "This puzzle has no guide yet. Solve it first.")
        return as_response(read_contents(path))

    def _download(self, request: Request, _body: _Empty) -> Response:
        shelf = self._shelf(request)
        archive = self._scratch.new_folder() / "puzzle.zip"
        shelf.pack(archive)
        return FileResponse(archive, filename=f"{shelf.folder.name}.zip", background=BackgroundTask(archive.unlink))

    def _result(self, request: Request, _body: _Empty) -> Response:
        path = self._scratch.result(request.path_params["folder"], request.path_params["name"])
        return FileResponse(path, filename=None if path.suffix in (".jpg", ".png") else path.name)

    def _read_sudoku(self, _request: Request, body: _Sudoku) -> Job:
        corrections = {(row, col): digit for row, col, digit in body.corrections}
        return self._start("sudoku", tasks.read_sudoku, self._scratch.upload(body.upload), corrections)

    def _make_cut(self, _request: Request, body: _Design) -> Job:
        names = [each for each in (*body.whimsies, body.picture) if each and each not in shipped_whimsies()]
        uploads = {name: self._scratch.upload(name) for name in names}
        options = {
            "size_mm": parse_size_mm(body.size),
            "board": "circle" if body.is_round else "rectangle",
            "whimsies": [uploads[each].path if each in uploads else each for each in body.whimsies if each],
            "picture": uploads[body.picture].path if body.picture in uploads else None,
        } | {name: getattr(body, name) for name in ("pieces", "style", "material", "seed")}
        return self._start("cut", tasks.make_cut, options, list(uploads.values()))

    def _mend_cut(self, _request: Request, body: _CutFile) -> Job:
        options = {"material": body.material, "width_mm": parse_length_mm(body.width) if body.width.strip() else None}
        return self._start("cut", tasks.mend_cut, self._scratch.upload(body.upload), options, body.repair)


def _endpoint(
    handler: Callable[[Request, _Body], object], kind: type[_Body]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        content = b""
        async for chunk in request.stream():
            if len(content := content + chunk) > _LARGEST_BODY_BYTES:
                raise HTTPException(413, "The request is too large.")
        try:
            body = msgspec.json.decode(content or b"{}", type=kind)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"The request is not understood ({error}). Check what was typed.") from error
        result = await run_in_threadpool(handler, request, body)
        return result if isinstance(result, Response) else as_response(result)

    return endpoint
