"""Rules for input that ordinary photos never show. Each is tried on both sides of its limit."""

import numpy as np
import pytest

from piecework.core.pictures import picture_from_array
from piecework.core.plane import similarity
from piecework.jigsaw.box.view import BoxView
from piecework.jigsaw.detect.candidates import find_candidates
from piecework.jigsaw.detect.flaws import with_flaws
from piecework.jigsaw.detect.heaps import find_heaps
from piecework.jigsaw.detect.segmenter import BEST_SIDE_PX, CERTAIN_LOG_ODDS, Planes
from piecework.jigsaw.detect.silhouettes import silhouette_view
from piecework.jigsaw.detect.splitting import split_pinched
from piecework.jigsaw.detect.views import View

SIDE_PX = BEST_SIDE_PX


def blank(rows, cols):
    return np.zeros((rows * SIDE_PX, cols * SIDE_PX), bool)


def box(row, col, height, width):
    """Return the slices of a rectangle that is measured in sides."""
    top, left, bottom, right = (round(SIDE_PX * each) for each in (row, col, row + height, col + width))
    return np.s_[top:bottom, left:right]


def add_cross(mask, row, col, size=1.0):
    """Draw a shape that is about as ragged as a piece with tabs."""
    mask[box(row + 0.6 * size, col, 0.4 * size, 1.6 * size)] = True
    mask[box(row, col + 0.6 * size, 1.6 * size, 0.4 * size)] = True


def view_of(is_face, is_built=None, core_log_odds=CERTAIN_LOG_ODDS):
    """Return the view that a network would give if it saw just this mask."""

    def plane(mask, log_odds=CERTAIN_LOG_ODDS):
        return np.where(mask, log_odds, -CERTAIN_LOG_ODDS).astype(np.float32)

    nowhere = np.zeros_like(is_face[::2, ::2])
    built, never = plane(nowhere if is_built is None else is_built[::2, ::2]), plane(nowhere)
    planes = Planes(
        face=plane(is_face),
        core=plane(is_face, core_log_odds),
        seam=built,
        crossing=never,
        built=built,
        cover=never,
        log_scale=0 * never,
    )
    pixels = np.zeros((*is_face.shape, 3), np.uint8)
    return View(pixels=pixels, planes=planes, to_photo=similarity(), in_frame=np.ones_like(is_face))


def test_a_large_plain_patch_is_a_lid_and_a_ragged_one_is_a_heap():
    lid, heap = blank(7, 7), blank(7, 7)
    lid[box(1, 1, 3, 4)] = True
    add_cross(heap, 1, 1, size=3)
    assert len(find_heaps(view_of(lid), [])) == 0
    assert len(find_heaps(view_of(heap), [])) == 1


@pytest.mark.parametrize(("bay_depth", "part_count"), [(0, 0), (0.5, 1)])
def test_among_loose_pieces_a_built_rectangle_is_a_lid_unless_it_has_a_bay(bay_depth, part_count):
    is_built = blank(6, 10)
    is_built[box(1, 1, 4, 5)] = True
    is_built[box(1, 3, bay_depth, 1)] = False
    is_face = is_built.copy()
    add_cross(is_face, 2, 7)
    assert sum(each.is_part for each in find_candidates(view_of(is_face, is_built))) == part_count


@pytest.mark.parametrize(("size", "flaws"), [(0.45, []), (1.0, ["unreadable"])])
def test_a_doubtful_crumb_is_left_out_and_a_doubtful_piece_is_named(size, flaws):
    is_face = blank(4, 4)
    add_cross(is_face, 1, 1, size)
    view = view_of(is_face, core_log_odds=1.4)
    (candidate,) = find_candidates(view)
    assert [flaw for _, flaw in with_flaws([candidate], view)] == flaws


@pytest.mark.parametrize(("count", "label_count"), [(30, 30), (50, 1)])
def test_a_row_of_touching_pieces_is_split_unless_it_is_as_large_as_a_heap(count, label_count):
    core = blank(1, count)
    core[box(0.48, 0, 0.04, count)] = True
    for col in range(count):
        core[box(0, col, 1, 0.9)] = True
    labels = split_pinched(core, 0.9 * SIDE_PX**2)
    assert len(np.unique(labels[labels > 0])) == label_count


@pytest.mark.parametrize(("size", "is_its_own_mask"), [(1.0, True), (1.5, False)])
def test_a_mask_with_one_far_larger_shape_is_left_to_the_network(size, is_its_own_mask):
    mask = blank(4, 9)
    for col, own_size in ((1, 1.0), (3, 1.0), (5, size)):
        add_cross(mask, 1, col, own_size)
    picture = picture_from_array(np.dstack(3 * [255 * mask.astype(np.uint8)]), "mask")
    assert (silhouette_view(picture) is not None) == is_its_own_mask


@pytest.mark.parametrize(("side_px", "is_viewed"), [(1, False), (40, True), (400, False)])
def test_a_fit_that_makes_the_box_absurdly_large_or_small_gives_no_view(side_px, is_viewed):
    picture = picture_from_array(np.zeros((300, 400, 3), np.uint8), "box")
    assert (BoxView.framing(picture, similarity(1 / side_px)) is not None) == is_viewed
