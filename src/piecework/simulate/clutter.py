"""Things on a table that are no pieces. Each is drawn onto a float picture in place, and returns what it covers."""

import colorsys

import cv2
import numpy as np
import shapely

from piecework.core.arrays import Floats, Points
from piecework.core.plane import UNIT_SQUARE, as_xy, from_xy
from piecework.core.rasters import blur
from piecework.simulate.raster import Colour, blend, clouds, coverage, pixel_points

_CIRCLE = np.exp(2j * np.pi * np.arange(64) / 64)
# From the knuckle to the tip, in mm from the tip of the middle finger. The hand points along the x axis.
_FINGERS_MM = [
    (-140 - 35j, -85 - 70j),
    (-90 - 28j, -8 - 30j),
    (-90 - 8j, -7),
    (-90 + 12j, -10 + 26j),
    (-95 + 30j, -30 + 52j),
]
_FINGER_WIDTH_MM = 17.0
_ARM_MM = (-120, -500)
_ARM_WIDTH_MM = 75.0
_MUG_RADIUS_MM = 40.0
_PENCIL_MM = 170 + 7j


def draw_hand(
    scene: Floats, tip_px: complex, px_per_mm: float, rng: np.random.Generator, heading: complex | None = None
) -> Floats:
    """Draw a hand that points some way, or any way, with the tip of its middle finger at a point."""
    limbs = [shapely.LineString(as_xy(np.array(_ARM_MM, complex))).buffer(_ARM_WIDTH_MM / 2)]
    for knuckle, tip in _FINGERS_MM:
        finger = np.array([knuckle, tip + rng.normal(0, 3) * 1j])
        limbs.append(shapely.LineString(as_xy(finger)).buffer(_FINGER_WIDTH_MM / 2))
    heading = _any_heading(rng) if heading is None else heading / abs(heading)
    outlines = [tip_px + heading * px_per_mm * from_xy(shapely.get_coordinates(limb)) for limb in limbs]
    skin = colorsys.hsv_to_rgb(rng.uniform(0.02, 0.09), rng.uniform(0.2, 0.55), rng.uniform(0.3, 0.95))
    return draw_solid(scene, outlines, skin, 5 * px_per_mm, rng)


def draw_mug(scene: Floats, centre_px: complex, px_per_mm: float, rng: np.random.Generator) -> Floats:
    radius_px = _MUG_RADIUS_MM * px_per_mm * rng.uniform(0.7, 1.1)
    handle = _any_heading(rng) * (1.2 + 0.4 * _CIRCLE.real + 0.16j * _CIRCLE.imag)
    outlines = [centre_px + radius_px * shape for shape in (_CIRCLE, handle)]
    covered = draw_solid(scene, outlines, any_colour(rng), 4 * px_per_mm, rng)
    drink = coverage([centre_px + 0.85 * radius_px * _CIRCLE], scene.shape)
    blend(scene, colorsys.hsv_to_rgb(0.07, 0.7, rng.uniform(0.05, 0.6)), drink)
    return covered


def draw_pencil(scene: Floats, centre_px: complex, px_per_mm: float, rng: np.random.Generator) -> Floats:
    shape = np.array([-1 - 1j, 0.8 - 1j, 1, 0.8 + 1j, -1 + 1j]) / 2
    shape_mm = shape.real * _PENCIL_MM.real * rng.uniform(0.3, 1) + 1j * shape.imag * _PENCIL_MM.imag
    outline = centre_px + _any_heading(rng) * shape_mm * px_per_mm
    return draw_solid(scene, [outline], any_colour(rng), 1.5 * px_per_mm, rng)


def draw_lid(scene: Floats, picture: Floats, centre_px: complex, rng: np.random.Generator) -> Floats:
    """Draw the lid of a box that bears a float picture, pixel for pixel, at any turn."""
    height, width = picture.shape[:2]
    corners = UNIT_SQUARE.real * width + 1j * UNIT_SQUARE.imag * height
    outline = centre_px + _any_heading(rng) * corners
    covered = draw_solid(scene, [outline], any_colour(rng), 0.02 * width, rng)
    source, target = (as_xy(points).astype(np.float32) for points in (corners - corners[0], outline))
    printed = cv2.warpPerspective(picture, cv2.getPerspectiveTransform(source, target), scene.shape[1::-1])
    blend(scene, np.asarray(printed, np.float32), covered)
    return covered


def draw_reflection(scene: Floats, edge_px: complex, outward: complex, blur_px: float, strength: float) -> Floats:
    """Stand a dark, glossy surface along a line through `edge_px`, so that it mirrors what lies before it."""
    points = pixel_points(scene.shape)
    depth_px = ((points - edge_px) / outward).real
    mirrored = points - 2 * depth_px * outward
    x, y = (axis.astype(np.float32) for axis in (mirrored.real, mirrored.imag))
    image = np.asarray(cv2.remap(scene, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), np.float32)
    covered: Floats = np.clip(depth_px, 0, 1).astype(np.float32)
    blend(scene, strength * blur(image, blur_px), covered)
    return covered


def draw_solid(
    scene: Floats, outlines_px: list[Points], colour: Colour, rounding_px: float, rng: np.random.Generator
) -> Floats:
    """Draw a thing of one colour whose edges curve away from the light, and its soft shadow."""
    covered = coverage(outlines_px, scene.shape)
    fall_px = rounding_px * rng.uniform(0.3, 1.5) * _any_heading(rng)
    shadow = blur(coverage([outline + fall_px for outline in outlines_px], scene.shape), rounding_px)
    scene *= (1 - rng.uniform(0.1, 0.55) * shadow)[..., None]
    shading = 0.35 + 0.7 * blur(covered, rounding_px) - 0.1 * shadow
    shading += 0.02 * clouds(scene.shape, rounding_px * (1 + 1j), rng)
    blend(scene, np.array(colour, np.float32) * shading[..., None], covered)
    return covered


def any_colour(rng: np.random.Generator) -> Colour:
    return colorsys.hsv_to_rgb(rng.random(), rng.random(), rng.uniform(0.03, 1))


def _any_heading(rng: np.random.Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))
