"""Judge one photo before the user takes thirty more like it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from piecework.core.arrays import Floats, Pixels
from piecework.core.files import StrPath
from piecework.core.photos import PictureLike, one_photo
from piecework.core.pictures import Picture, write_picture
from piecework.core.plane import as_xy, outward_normals, project
from piecework.drawing.colours import BLUE, RED
from piecework.drawing.marks import stroke, with_legend
from piecework.jigsaw.draw.labels import Badge, draw_badges
from piecework.jigsaw.draw.page import photo_for_marking
from piecework.jigsaw.finding import find_pieces
from piecework.jigsaw.outlines import sample
from piecework.jigsaw.sighting import Findings, Sighting, whereabouts

AdviceKind = Literal["no pieces", "too small", "blurred", "poor contrast", "touching", "cut off", "unreadable"]

_LEAST_SIDE_PX = 50
_MOST_BLUR = 0.06  # The width of an edge, as a share of a side.
_PROFILE = np.linspace(-0.15, 0.15, 31)  # Across an outline, in sides.
_CLEAREST_SHARE = 0.3
_FAINT_STEP = 9.0  # In Lab units, between the print and the ground.
_FAINT_SHARE = 0.4  # Of a piece's outline.
_CONTACT = 0.03  # In sides.
_POINT_STEP = 2
_MOST_PLACES = 3

_REMEDIES: dict[AdviceKind, str] = {
    "no pieces": "Lay them apart on a plain ground that is unlike them in colour, and shoot from above.",
    "too small": "Move closer, with fewer pieces in each photo.",
    "blurred": "Add light, tap a piece to focus, and hold the phone still.",
    "poor contrast": "Use a ground of another colour.",
    "touching": "Move them a finger's width apart.",
    "cut off": "Leave a margin round the pieces, unless another photo shows these whole.",
    "unreadable": "Clear away other things, and keep glare off the pieces.",
}
_SYMPTOMS: dict[AdviceKind, str] = {
    "poor contrast": "The print is too like the ground",
    "touching": "Pieces touch or overlap",
    "cut off": "The edge of the photo cuts through a piece",
    "unreadable": "Something has no clear four-sided outline",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    kind: AdviceKind
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Inspection:
    source: str
    pieces: int  # Those with a whole, four-sided outline.
    advice: tuple[Advice, ...]  # None for a good photo.


def inspect(photo: PictureLike, *, output: StrPath | None = None) -> Inspection:
    """Count the pieces in a photo, and say what to do better. `output` is a picture file for the marked-up photo."""
    given = one_photo(photo, "array")
    given.check_output(output)
    picture = given.load()
    return judge(given.source, picture, find_pieces(picture), None if output is None else Path(output))


def judge(source: str, picture: Picture, found: Findings, output: Path | None) -> Inspection:
    faults = [_fault(sighting, touches) for sighting, touches in zip(found.sightings, _touching(found), strict=True)]
    symptoms = _of_the_whole(picture, found)
    for kind, symptom in _SYMPTOMS.items():
        if culprits := [each for each, fault in zip(found.sightings, faults, strict=True) if fault == kind]:
            places = list(dict.fromkeys(whereabouts(each, found.size_px) for each in culprits))
            where = ", ".join(places) if len(places) <= _MOST_PLACES else "all over"
            symptoms[kind] = f"{symptom} ({len(culprits)} marked: {where})"
    if output is not None:
        write_picture(output, _marked_up(picture, found, faults))
    return Inspection(
        source=source,
        pieces=sum(sighting.flaw is None for sighting in found.sightings),
        advice=tuple(Advice(kind=kind, message=f"{text}. {_REMEDIES[kind]}") for kind, text in symptoms.items()),
    )


def _of_the_whole(picture: Picture, found: Findings) -> dict[AdviceKind, str]:
    if not found.sightings:
        return {"no pieces": "No jigsaw pieces were found"}
    side_px = np.median([sighting.side_px for sighting in found.sightings])
    if side_px < _LEAST_SIDE_PX:
        return {"too small": f"The pieces are only {side_px:.0f} pixels across, and need {_LEAST_SIDE_PX} or more"}
    if np.median([_edge_width(picture, sighting) for sighting in found.sightings]) > _MOST_BLUR:
        return {"blurred": "The photo is blurred"}
    return {}


def _touching(found: Findings) -> list[bool]:
    """Tell which outlines meet another. Pieces that could be parted still lose the outline along their contact."""
    if not found.sightings:
        return []
    outlines = np.array([sighting.outline_px[::_POINT_STEP] for sighting in found.sightings])
    reach_px = _CONTACT * np.median([sighting.side_px for sighting in found.sightings])
    owners = KDTree(as_xy(outlines.ravel())).query_pairs(reach_px, output_type="ndarray") // outlines.shape[1]
    return list(np.isin(np.arange(len(outlines)), owners[owners[:, 0] != owners[:, 1]]))


def _fault(sighting: Sighting, touches: bool) -> AdviceKind | None:
    if sighting.flaw == "cut off":
        return "cut off"
    if touches or sighting.flaw == "touching":
        return "touching"
    if (np.linalg.norm(sighting.edge_lab - sighting.ground_lab, axis=1) < _FAINT_STEP).mean() > _FAINT_SHARE:
        return "poor contrast"
    return "unreadable" if sighting.flaw else None


def _edge_width(picture: Picture, sighting: Sighting) -> float:
    """Return the step across the outline over its steepest slope, where the step is large. A shake blurs one way."""
    outline = project(np.linalg.inv(picture.to_full_size), sighting.outline_px)
    zoom = picture.to_full_size[0, 0]
    across = outline[:, None] + outward_normals(outline)[:, None] * _PROFILE * sighting.side_px / zoom
    profiles: Floats = sample(picture.pixels, across).astype(np.float32)
    steps = np.linalg.norm(np.ptp(profiles, axis=1), axis=1)
    slopes = np.linalg.norm(np.gradient(profiles, _PROFILE, axis=1), axis=2).max(axis=1)
    clear = steps >= np.quantile(steps, _CLEAREST_SHARE)
    return float(np.quantile(steps[clear] / (slopes[clear] + 1), 1 - _CLEAREST_SHARE))


def _marked_up(picture: Picture, found: Findings, faults: list[AdviceKind | None]) -> Pixels:
    page = photo_for_marking(picture, found)
    pairs = list(zip(found.sightings, faults, strict=True))
    badges = [Badge(sighting=each, lines=fault.split(), colour=RED, outlined=True) for each, fault in pairs if fault]
    canvas = draw_badges(page, badges)
    for sighting in (each for each, fault in pairs if not fault):
        stroke(canvas, page.locate(sighting.outline_px), BLUE, 3, closed=True)
    return with_legend(canvas, [(BLUE, "a clear piece"), (RED, "to put right")])
