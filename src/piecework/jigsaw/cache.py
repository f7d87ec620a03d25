"""What was found in each photo, kept so that no photo is searched twice. Anything here may be deleted."""

import hashlib
import io
import zipfile
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Literal

import numpy as np

from piecework import __version__
from piecework.core.files import write_bytes
from piecework.jigsaw.corners import Corners
from piecework.jigsaw.folder import CACHE
from piecework.jigsaw.photos import Photo
from piecework.jigsaw.sighting import Findings, Sighting

Stage = Literal["seen", "settled"]
"""The outlines as first found, or with the better ones that a second look gave."""

_ARRAYS = ("outline_px", "centre_px", "side_px", "sharpness", "edge_lab", "ground_lab")
_NO_CORNERS = Corners(np.zeros(4, int), np.zeros(4, complex), np.inf)


def read_findings(folder: Path, photo: Photo, stage: Stage) -> Findings | None:
    """Return None if they are not there, are damaged, or came from another version of the finder."""
    try:
        with _path(folder, photo, stage).open("rb") as file, np.load(file) as stored:
            columns = dict(stored)
        if columns["finder"] != _finder_stamp():
            return None
        corners = map(Corners, columns["corner_indices"], columns["corner_points"], columns["misfits"].tolist())
        sightings = tuple(
            Sighting(
                **{name: columns[name][index] for name in _ARRAYS},
                corners=own_corners if np.isfinite(own_corners.misfit) else None,
                flaw=columns["flaws"][index].item() or None,
            )
            for index, own_corners in enumerate(corners)
        )
        return Findings(tuple(columns["size_px"].tolist()), sightings)
    except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile):
        return None


def write_findings(folder: Path, photo: Photo, stage: Stage, found: Findings) -> None:
    corners = [sighting.corners or _NO_CORNERS for sighting in found.sightings]
    content = io.BytesIO()
    np.savez(
        content,
        allow_pickle=False,
        finder=_finder_stamp(),
        size_px=found.size_px,
        flaws=[sighting.flaw or "" for sighting in found.sightings],
        corner_indices=[each.indices for each in corners],
        corner_points=[each.points for each in corners],
        misfits=[each.misfit for each in corners],
        **{name: [getattr(sighting, name) for sighting in found.sightings] for name in _ARRAYS},
    )
    write_bytes(_path(folder, photo, stage), content.getvalue())


def _path(folder: Path, photo: Photo, stage: Stage) -> Path:
    return folder / CACHE / f"{photo.digest}-{stage}.npz"


@cache
def _finder_stamp() -> str:
    weights = resources.files(__package__).joinpath("segmenter.onnx").read_bytes()
    return f"{__version__} {hashlib.sha256(weights).hexdigest()}"
