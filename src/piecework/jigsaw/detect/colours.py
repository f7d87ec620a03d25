"""Read the colours along an outline, inside it and round it."""

from collections.abc import Sequence

import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.pictures import Picture, to_lab
from piecework.core.plane import area, bounds, centroid, project, similarity
from piecework.core.rasters import resize, sample, warp
from piecework.jigsaw.detect.detection import Detection, Flaw, Rim
from piecework.jigsaw.detect.outlines import Outline

# These were tuned on the real jigsaws of docs/figures.md. Depths are shares of a side, inwards from the outline.
_PRINT_DEPTHS = (0.03, 0.05)  # Inside the bevel.
_FACE_DEPTHS = (0.08, 0.14, 0.2)  # For the colour of the face as a whole.
_BACKGROUND_DEPTH = -0.15  # Outside the shadow.
_COLOUR_SIDE_PX = 90  # A photo is shrunk by a whole factor, until a side is between this and twice this.
_FACE_POINT_STEP = 6  # The face is read under one point of the outline in so many.
_THUMBNAIL_PX, _THUMBNAIL_OVERSAMPLING = 40, 2


def for_colours(photo: Picture, side_px: float) -> Picture:
    """Return the photo at a size at which one pixel is a fair sample of the print."""
    shrink = int(side_px / photo.to_full_size[0, 0] / _COLOUR_SIDE_PX)
    return photo.resized(photo.long_side_px / shrink) if shrink > 1 else photo


def describe_piece(
    outlines: Sequence[Outline], to_photo: Floats, colours: Picture, side_px: float, flaw: Flaw | None
) -> Detection:
    """Return the detection with this outer outline and these holes.

    `to_photo` is the homography from the outlines' pixels to the file's, and `side_px` the scale in the former.
    """
    outline = outlines[0]
    from_photo = np.linalg.inv(colours.to_full_size)
    to_colours = from_photo @ to_photo
    rims = [
        Rim(
            outline_px=project(to_photo, each.points_px),
            sharpness=each.sharpness,
            edge_lab=_strips(each, to_colours, colours, side_px * np.array(_PRINT_DEPTHS)).mean(axis=1),
        )
        for each in outlines
    ]
    rims_px = [rim.outline_px for rim in rims]
    outline_px = rims_px[0]
    areas_px2 = np.array([area(rim) for rim in rims_px])
    close_up_px = _THUMBNAIL_OVERSAMPLING * _THUMBNAIL_PX
    corner_px, size_px = bounds(outline_px)
    close_up_to_photo = similarity(max(size_px.real, size_px.imag) / close_up_px, corner_px)
    close_up = warp(colours.pixels, np.linalg.inv(from_photo @ close_up_to_photo), (close_up_px, close_up_px))
    sparse = Outline(outline.points_px[::_FACE_POINT_STEP], outline.sharpness)
    inner = _strips(sparse, to_colours, colours, side_px * np.array([*_FACE_DEPTHS, _BACKGROUND_DEPTH]))
    face = inner[:, :-1].reshape(-1, 3)
    face_lab = _quantile(face, 0.5)
    return Detection(
        outline_px=outline_px,
        sharpness=outline.sharpness,
        edge_lab=rims[0].edge_lab,
        centre_px=complex(areas_px2 @ np.array([centroid(rim) for rim in rims_px]) / areas_px2.sum()),
        side_px=float(np.sqrt(abs(areas_px2[0]))),
        background_lab=_quantile(inner[:, -1], 0.5),
        face_lab=face_lab,
        face_spread=float(_quantile(np.linalg.norm(face - face_lab, axis=1), 0.75)),
        thumbnail=resize(close_up, (_THUMBNAIL_PX, _THUMBNAIL_PX)),
        thumbnail_to_photo=close_up_to_photo @ similarity(_THUMBNAIL_OVERSAMPLING),
        holes=tuple(rims[1:]),
        flaw=flaw,
    )


def _strips(outline: Outline, to_colours: Floats, colours: Picture, depths_px: Floats) -> Floats:
    """Return the colours at some depths under each point of an outline, with shape (points, depths, 3)."""
    points: Points = outline.points_px - outline.normals * depths_px[:, None]
    # OpenCV is quicker on a few long rows than on many short ones.
    return to_lab(sample(colours.pixels, project(to_colours, points))).swapaxes(0, 1)


def _quantile(values: Floats, share: float) -> Floats:
    """Return the nearest rank along the first axis. On so few values, NumPy's own spends most of its time on checks."""
    return np.asarray(np.sort(values, axis=0)[int(share * len(values))])
