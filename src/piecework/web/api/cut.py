"""The addresses that the cut page calls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, get_args

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response

from piecework.core.choices import CutStyle, Growth, MaterialName, TabShape
from piecework.core.errors import InputError
from piecework.core.home import data_folder
from piecework.cut.board.materials import choose_material
from piecework.cut.board.silhouettes import shipped_whimsies
from piecework.cut.board.typed import parse_board_size_mm
from piecework.cut.styles import style_named
from piecework.web.api.endpoints import Empty, Table
from piecework.web.api.work import WorkApi
from piecework.web.designs import Design, Designs, Settings, Typed
from piecework.web.jobs import Job
from piecework.web.scratch import Scratch
from piecework.web.tasks import cut as tasks

_SHOWN_PICTURE_PX = 1600


@dataclass(frozen=True, slots=True)
class _Design:
    """A cut that is made once, and not kept."""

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
    neck: str = ""
    kerf: str = ""
    repair: bool = False


@dataclass(frozen=True, slots=True)
class _Form:
    name: Typed
    settings: Settings


@dataclass(frozen=True, slots=True)
class _Uploaded:
    upload: str


@dataclass(frozen=True, slots=True)
class _Undo:
    version: str  # The one to take back. A second press of the button then takes back no more.


class CutApi:
    def __init__(self, work: WorkApi, scratch: Scratch) -> None:
        self._work, self._scratch = work, scratch
        self._jobs: dict[str, Job] = {}  # The last that changes each design, for a page that is reloaded meanwhile.

    def table(self) -> Table:
        return [
            ("GET whimsies", lambda _request, _body: shipped_whimsies(), Empty),
            ("GET cut/choices", lambda _request, _body: _choices(), Empty),
            ("POST cut/make", self._make_cut, _Design),
            ("POST cut/mend", self._mend_cut, _CutFile),
            ("GET cut/designs", lambda _request, _body: [_card(each) for each in self._designs.all()], Empty),
            ("POST cut/designs", lambda _request, body: self._save(self._designs.new(), body), _Form),
            ("GET cut/designs/{id}", lambda request, _body: self._details(self._design(request)), Empty),
            ("PUT cut/designs/{id}", lambda request, body: self._save(self._design(request), body), _Form),
            ("DELETE cut/designs/{id}", lambda request, _body: self._idle(request).delete(), Empty),
            ("POST cut/designs/{id}/files", self._keep, _Uploaded),
            ("GET cut/designs/{id}/picture/{file}", self._picture, Empty),
            ("POST cut/designs/{id}/preview", self._preview, Settings),
            (
                "POST cut/designs/{id}/make",
                lambda request, body: self._change(request, tasks.make_design, body),
                Settings,
            ),
            (
                "POST cut/designs/{id}/edit",
                lambda request, body: self._change(request, tasks.edit_design, body),
                tasks.Edit,
            ),
            ("POST cut/designs/{id}/undo", self._undo, _Undo),
            ("GET cut/designs/{id}/versions/{version}/{name}", self._version_file, Empty),
        ]

    @cached_property
    def _designs(self) -> Designs:
        return Designs(data_folder() / "cuts")

    def _make_cut(self, _request: Request, body: _Design) -> Job:
        names = [each for each in (*body.whimsies, body.picture) if each and each not in shipped_whimsies()]
        uploads = {name: self._scratch.upload(name) for name in names}
        size_mm = parse_board_size_mm(body.size)
        options = {
            "size_mm": (min(size_mm), min(size_mm)) if body.is_round else size_mm,
            "board": "circle" if body.is_round else "rectangle",
            "whimsies": [uploads[each].path if each in uploads else each for each in body.whimsies if each],
            "picture": uploads[body.picture].path if body.picture in uploads else None,
        } | {name: getattr(body, name) for name in ("pieces", "style", "material", "seed")}
        return self._work.start("cut", tasks.make_cut, options, list(uploads.values()))

    def _mend_cut(self, _request: Request, body: _CutFile) -> Job:
        options = tasks.material_options(body.material, body.neck, body.kerf)
        options["width_mm"] = tasks.length_if_given(body.width)
        return self._work.start("cut", tasks.mend_cut, self._scratch.upload(body.upload), options, body.repair)

    def _design(self, request: Request) -> Design:
        if not (design := self._designs.find(request.path_params["id"])):
            raise HTTPException(404, "That design is no longer here. Start a new one.")
        return design

    def _active_job(self, design: Design) -> Job | None:
        return job if (job := self._jobs.get(design.id)) and job.is_active else None

    def _idle(self, request: Request) -> Design:
        if self._active_job(design := self._design(request)):
            raise HTTPException(409, "This design is being cut. Wait for that, or cancel it.")
        return design

    def _details(self, design: Design) -> dict[str, Any]:
        job = self._active_job(design)  # Asked first, so that a job which ends meanwhile is not missed.
        name, settings = design.read()
        details = {"id": design.id, "name": name, "settings": settings, "job": job and job.view()}
        return details | {"version": design.latest(), "can_undo": len(design.version_folders()) > 1}

    def _save(self, design: Design, body: _Form) -> dict[str, str]:
        design.write(body.name, body.settings)
        return {"id": design.id}

    def _keep(self, request: Request, body: _Uploaded) -> object:
        return self._design(request).keep(self._scratch.upload(body.upload))

    def _preview(self, request: Request, body: Settings) -> Job:
        return self._work.start("cut", tasks.preview_design, self._design(request), body)

    def _change(self, request: Request, task: Callable[..., None], body: object) -> Job:
        design = self._idle(request)
        self._jobs[design.id] = job = self._work.start("cut", task, design, body, owner=f"cut-{design.id}")
        return job

    def _undo(self, request: Request, body: _Undo) -> dict[str, Any]:
        design = self._idle(request)
        design.take_back(body.version)
        return self._details(design)

    def _version_file(self, request: Request, _body: Empty) -> Response:
        wanted = request.path_params["version"], request.path_params["name"]
        for path in self._design(request).folder.glob("versions/*/puzzle*"):
            if (path.parent.name, path.name) == wanted:
                return FileResponse(path, filename=None if path.suffix in (".png", ".json") else path.name)
        raise HTTPException(404, "That cut is no longer here. Reload the page.")

    def _picture(self, request: Request, _body: Empty) -> Response:
        """Return a small copy of a picture to print, as a browser can show it. The maker's own file is never served."""
        from piecework.core.pictures import Picture, write_picture  # Slow to import.
        from piecework.cut.export.profiles import load_print_picture

        folder = self._design(request).folder
        source = next((each for each in folder.glob("files/*") if each.name == request.path_params["file"]), None)
        if source is None:
            raise HTTPException(404, "That picture is no longer here. Choose it again.")
        if not (small := folder / "cache" / f"{source.stem}.jpg").exists():
            picture = Picture(load_print_picture(source).in_srgb(), None, (0, 0))
            write_picture(small, picture.resized(min(_SHOWN_PICTURE_PX, picture.long_side_px)).pixels)
        return FileResponse(small)


def _choices() -> dict[str, Any]:
    """Return what the form offers, so that a new style or material needs no change to the page."""
    return {
        "styles": {name: style_named(name).joins.settings for name in get_args(CutStyle)},
        "growths": get_args(Growth),
        "tab_shapes": get_args(TabShape),
        "materials": {name: choose_material(name, None, None) for name in get_args(MaterialName)},
        "whimsies": shipped_whimsies(),
        "settings": Settings(),
    }


def _card(design: Design) -> dict[str, Any]:
    """Describe a design for the list. One that is damaged is listed with what is wrong, and hides no other."""
    try:
        (name, settings), version = design.read(), design.latest()
    except InputError as error:
        return {"id": design.id, "error": str(error)}
    return {"id": design.id, "name": name, "settings": settings, "version": version and version.folder}
