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
from piecework.core.rasters import sample
from piecework.drawing.colours import BLUE, GREEN, RED
from piecework.drawing.marks import stroke, with_legend
from piecework.jigsaw.detect.detection import Detection, Detections, whereabouts
from piecework.jigsaw.detect.detector import detect_pieces
from piecework.jigsaw.report.labels import Badge, draw_badges, ring_heaps
from piecework.jigsaw.report.page import photo_for_marking

AdviceKind = Literal[
    "no pieces", "too small", "blurred", "poor contrast", "touching", "cut off", "hidden", "unreadable"
]

# Tuned on simulated photos with one fault each, and on the real jigsaws of docs/figures.md.
_LEAST_SIDE_PX = 50  # Smaller pieces are too small.
_MOST_BLUR = 0.06  # The width of an edge, as a share of a side.
_PROFILE = np.linspace(-0.15, 0.15, 31)  # Across an outline, in sides.
_CLEAREST_SHARE = 0.3  # Blur is judged on this share of the points, once as large a share of faint ones is left out.
_FAINT_SHARE = 0.4  # With more of a piece's outline faint than this, its contrast is poor.
_CONTACT = 0.03  # In sides. Outlines that are nearer touch.
_POINT_STEP = 2  # One point of an outline in so many is tried for that.
_MOST_PLACES = 3  # That a piece of advice names, before it says "all over".

_REMEDIES: dict[AdviceKind, str] = {
    "no pieces": "Lay them apart on something that is unlike them in colour, and shoot from above.",
    "too small": "Move closer, with fewer pieces in each photo.",
    "blurred": "Add light, tap a piece to focus, and hold the phone still.",
    "poor contrast": "Lay them on something of another colour.",
    "touching": "Move them a finger's width apart.",
    "cut off": "Leave a margin round the pieces, unless another photo shows these whole.",
    "hidden": "Take your hand, and anything else, away from the pieces.",
    "unreadable": "Clear away other things, and keep glare off the pieces.",
}
_SYMPTOMS: dict[AdviceKind, str] = {
    "poor contrast": "The print is too like the table",
    "touching": "Pieces touch or overlap",
    "cut off": "The edge of the photo cuts through a piece",
    "hidden": "Something hides part of a piece",
    "unreadable": "Something has no clear outline",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Advice:
    kind: AdviceKind
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Inspection:
    source: str
    pieces: int  # Those with a whole, clear outline.
    advice: tuple[Advice, ...]  # Empty for a good photo.
    parts: int = 0  # That are built already.


def inspect(photo: PictureLike, *, output: StrPath | None = None) -> Inspection:
    """Count the pieces in a photo, and say what to do better. `output` is a picture file for the marked-up photo."""
    given = one_photo(photo, "array")
    given.check_output(output)
    picture = given.load()
    return judge(given.source, picture, detect_pieces(picture), None if output is None else Path(output))


def judge(source: str, picture: Picture, found: Detections, output: Path | None) -> Inspection:
    """Do what `inspect` does, for a picture in which the pieces have been detected already."""
    faults = [_fault(detection, touches) for detection, touches in zip(found.pieces, _touching(found), strict=True)]
    symptoms = _of_the_whole(picture, found)
    for kind, symptom in _SYMPTOMS.items():
        if culprits := [each for each, fault in zip(found.pieces, faults, strict=True) if fault == kind]:
            places = list(dict.fromkeys(whereabouts(each.centre_px, found.size_px) for each in culprits))
            where = ", ".join(places) if len(places) <= _MOST_PLACES else "all over"
            symptoms[kind] = f"{symptom} ({len(culprits)} marked: {where})"
    if found.heaps_px:
        where = whereabouts(complex(found.heaps_px[0].mean()), found.size_px)
        symptoms.setdefault("touching", f"Pieces may lie in a heap (ringed: {where})")
    if output is not None:
        write_picture(output, _marked_up(picture, found, faults))
    return Inspection(
        source=source,
        pieces=sum(detection.flaw is None for detection in found.pieces),
        parts=len(found.parts),
        advice=tuple(Advice(kind=kind, message=f"{text}. {_REMEDIES[kind]}") for kind, text in symptoms.items()),
    )


def _of_the_whole(picture: Picture, found: Detections) -> dict[AdviceKind, str]:
    if found.is_empty:
        return {"no pieces": "No jigsaw pieces were found"}
    side_px = found.side_px
    if side_px < _LEAST_SIDE_PX:
        return {"too small": f"The pieces are only {side_px:.0f} pixels across, and need {_LEAST_SIDE_PX} or more"}
    if found.pieces and np.median([_edge_width(picture, detection) for detection in found.pieces]) > _MOST_BLUR:
        return {"blurred": "The photo is blurred"}
    return {}


def _touching(found: Detections) -> list[bool]:
    """Tell which outlines meet another. Pieces that could be parted still lose the outline along their contact."""
    if not found.pieces:
        return []
    outlines = [detection.outline_px[::_POINT_STEP] for detection in found.pieces]
    numbers = np.repeat(np.arange(len(outlines)), [len(outline) for outline in outlines])
    reach_px = _CONTACT * np.median([detection.side_px for detection in found.pieces])
    owners = numbers[KDTree(as_xy(np.concatenate(outlines))).query_pairs(reach_px, output_type="ndarray")]
    return list(np.isin(np.arange(len(outlines)), owners[owners[:, 0] != owners[:, 1]]))


def _fault(detection: Detection, touches: bool) -> AdviceKind | None:
    if detection.flaw in ("cut off", "hidden"):
        return detection.flaw
    if touches or detection.flaw == "touching":
        return "touching"
    if detection.faint_share > _FAINT_SHARE:
        return "poor contrast"
    return "unreadable" if detection.flaw else None


def _edge_width(picture: Picture, detection: Detection) -> float:
    """Return the step across the outline over its steepest slope, where the step is large. A shake blurs one way."""
    outline = project(np.linalg.inv(picture.to_full_size), detection.outline_px)
    zoom = picture.to_full_size[0, 0]
    across = outline[:, None] + outward_normals(outline)[:, None] * _PROFILE * detection.side_px / zoom
    profiles: Floats = sample(picture.pixels, across).astype(np.float32)
    steps = np.linalg.norm(np.ptp(profiles, axis=1), axis=1)
    slopes = np.linalg.norm(np.gradient(profiles, _PROFILE, axis=1), axis=2).max(axis=1)
    clear = steps >= np.quantile(steps, _CLEAREST_SHARE)
    return float(np.quantile(steps[clear] / (slopes[clear] + 1), 1 - _CLEAREST_SHARE))


def _marked_up(picture: Picture, found: Detections, faults: list[AdviceKind | None]) -> Pixels:
    page = photo_for_marking(picture, found)
    pairs = list(zip(found.pieces, faults, strict=True))
    badges = [Badge(detection=each, lines=fault.split(), colour=RED, outlined=True) for each, fault in pairs if fault]
    canvas = draw_badges(page, badges)
    ring_heaps(canvas, page, found.heaps_px)
    for detection in (each for each, fault in pairs if not fault):
        stroke(canvas, page.locate(detection.outline_px), BLUE, 3, closed=True)
    for rim in (rim for part in found.parts for rim in part.rims):
        stroke(canvas, page.locate(rim.outline_px), GREEN, 3, closed=True)
    return with_legend(canvas, [(BLUE, "a clear piece"), (GREEN, "built"), (RED, "to put right")])
