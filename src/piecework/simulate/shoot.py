"""Shuffle a puzzle's pieces, lay them out a batch at a time, and photograph each batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from piecework.core.arrays import Floats, Pixels
from piecework.core.files import write_bytes
from piecework.core.pictures import encode_picture
from piecework.core.plane import area, centroid, project, similarity
from piecework.core.progress import Progress, map_in_threads, silent
from piecework.cut.classic import ClassicCut
from piecework.simulate.camera import Camera, Sensor, expose
from piecework.simulate.ground import Ground, paint_ground
from piecework.simulate.render import Cardboard, LaidPiece, Light, render
from piecework.simulate.truth import TruePiece

_GAP_MM = 2.0  # Between the circles that hold neighbouring pieces.
_FRAME_MARGIN_MM = 8.0
_PHOTO_ASPECT = 4 / 3
_BACK_COLOUR = (0.45, 0.52, 0.66)


@dataclass(frozen=True, slots=True, kw_only=True)
class Conditions:
    """How the photos are taken."""

    pieces_per_photo: int = 35
    px_per_mm: float = 5.5
    zoom_spread: float = 0.08  # How far the camera's distance differs from photo to photo, as a share.
    distance_mm: float = 550.0
    tilt_deg: float = 3.0  # Towards a different heading in each photo.
    face_down: bool = False
    jpeg_quality: int = 88
    ground: Ground = field(default_factory=Ground)
    light: Light = field(default_factory=Light)
    cardboard: Cardboard = field(default_factory=Cardboard)
    sensor: Sensor = field(default_factory=Sensor)


def shoot(
    picture: Pixels,
    cut: ClassicCut,
    folder: Path,
    conditions: Conditions,
    rng: np.random.Generator,
    progress: Progress = silent,
) -> list[TruePiece]:
    """Write JPEG photos of all the pieces into a folder, and return where each piece is and belongs."""
    printed = _print(picture, cut, conditions, rng)
    cells = [divmod(int(index), cut.cols) for index in rng.permutation(cut.rows * cut.cols)]
    photo_count = -(-len(cells) // conditions.pieces_per_photo)
    generators = rng.spawn(photo_count)

    def shoot_batch(number: int) -> list[TruePiece]:
        batch, own_rng, source = (cells[number::photo_count], generators[number], f"simulated_{number + 1:02}.jpg")
        blanks = [
            LaidPiece(
                picture=printed,
                picture_px_per_mm=conditions.px_per_mm,
                outline_mm=cut.outline_mm(*cell),
                pose=np.eye(3),
            )
            for cell in batch
        ]
        pieces = _spread(blanks, own_rng)
        camera = _aim(pieces, conditions, own_rng)
        ground = paint_ground(conditions.ground, camera.shape, camera.px_per_mm, own_rng)
        scene = render(ground, pieces, conditions.cardboard, conditions.light, camera, own_rng)
        photo = expose(scene, conditions.sensor, own_rng)
        write_bytes(folder / source, encode_picture(photo, ".jpg", conditions.jpeg_quality))
        return [_truth(source, piece, cell, camera, conditions) for piece, cell in zip(pieces, batch, strict=True)]

    batches = map_in_threads(shoot_batch, range(photo_count), "Simulating photos", progress)
    return [piece for batch in batches for piece in batch]


def _print(picture: Pixels, cut: ClassicCut, conditions: Conditions, rng: np.random.Generator) -> Floats:
    """Return the board's upper face, at the scale of the photos."""
    width, height = (round(cut.size_mm.real * conditions.px_per_mm), round(cut.size_mm.imag * conditions.px_per_mm))
    if conditions.face_down:
        return paint_ground(Ground(colour=_BACK_COLOUR, roughness=2), (height, width), conditions.px_per_mm, rng)
    interpolation = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=interpolation).astype(np.float32) / 255


def _spread(pieces: Sequence[LaidPiece], rng: np.random.Generator) -> list[LaidPiece]:
    """Lay the pieces in untidy lines round the table's origin, each at any turn."""
    centres = np.array([centroid(piece.outline_mm) for piece in pieces])
    radii_mm = np.array(
        [np.abs(piece.outline_mm - centre).max() for piece, centre in zip(pieces, centres, strict=True)]
    )
    pitch_mm = 2 * radii_mm.max() + _GAP_MM
    rows, cols = np.divmod(np.arange(len(pieces)), int(np.ceil(np.sqrt(len(pieces) * _PHOTO_ASPECT))))
    spots = pitch_mm * (cols - cols.max() / 2 + 1j * (rows - rows.max() / 2))
    turns, nudges = np.exp(2j * np.pi * rng.random((2, len(pieces))))
    spots += nudges * (radii_mm.max() - radii_mm)
    poses = map(similarity, turns, spots - turns * centres)
    return [replace(piece, pose=pose) for piece, pose in zip(pieces, poses, strict=True)]


def _aim(pieces: Sequence[LaidPiece], conditions: Conditions, rng: np.random.Generator) -> Camera:
    """Return a camera whose frame just holds the pieces."""
    zoom = 1 + rng.uniform(-1, 1) * conditions.zoom_spread
    camera = Camera(
        shape=(1, 1),
        px_per_mm=conditions.px_per_mm * zoom,
        distance_mm=conditions.distance_mm / zoom,
        tilt_deg=conditions.tilt_deg,
        heading_deg=rng.uniform(0, 360),
    )
    points_px = np.concatenate([piece.outline_px(camera, 0) for piece in pieces])
    margin_px = _FRAME_MARGIN_MM * camera.px_per_mm
    height, width = (2 * round(np.abs(axis).max() + margin_px) for axis in (points_px.imag, points_px.real))
    return replace(camera, shape=(height, width))


def _truth(source: str, piece: LaidPiece, cell: tuple[int, int], camera: Camera, conditions: Conditions) -> TruePiece:
    height_mm = conditions.cardboard.thickness_mm
    outline_px = piece.outline_px(camera, height_mm)
    left, right = project(camera.homography(height_mm) @ piece.pose, centroid(piece.outline_mm) + np.array([-1, 1]))
    return TruePiece(
        source=source,
        centre_px=centroid(outline_px),
        side_px=float(np.sqrt(area(outline_px))),
        row=cell[0],
        col=cell[1],
        turn_deg=-float(np.angle(right - left, deg=True)) % 360,
    )
