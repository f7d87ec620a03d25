"""Find how large a piece is on a square-on box picture, by trying every size, where no features could be matched."""

from collections.abc import Sequence

import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.pictures import Picture
from piecework.core.plane import similarity
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.box.patches import PATCH_SIDES, Print, box_lab
from piecework.jigsaw.box.searching import TextureSearch

# These bound the sizes that are tried.
_PIECE_COUNTS = (12, 3500)  # The fewest and the most pieces that the picture may hold.
_SAMPLES_PER_SIDE = 13  # At which each size is tried.
_LEAST_SIDE_PX = 9  # In the box's file.
# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_SIZE_STEP = 1.08  # The factor from one size to the next.
_MOST_TEMPLATES = 40  # Tried at each size. A template is one piece at one turn.
_SIZES_KEPT = 2
_OTHER_SIZE_STEPS = 2  # A size that is kept rules out those within this many steps.


def likely_views(box: Picture, prints: Sequence[Print], turns: Sequence[Points], progress: Progress) -> list[Floats]:
    """Return homographies from the box's file to sides, the likeliest first. `prints` are in order of detail."""
    width, height = box.full_size_px
    largest_px, smallest_px = np.sqrt(width * height / np.array(_PIECE_COUNTS))
    largest_px, smallest_px = min(largest_px, min(width, height) / (PATCH_SIDES + 1)), max(smallest_px, _LEAST_SIDE_PX)
    sides_px = np.exp(np.arange(np.log(smallest_px), np.log(largest_px), np.log(_SIZE_STEP))).tolist()
    count = max(2, int((np.cumsum([len(each) for each in turns]) <= _MOST_TEMPLATES).sum()))

    def merit(side_px: float) -> float:
        """Return by how much the pieces' best places beat the best that so many places give by chance."""
        picture = box.resized(max(width, height) * _SAMPLES_PER_SIDE / side_px)
        search = TextureSearch(box_lab(picture.on_background()), _SAMPLES_PER_SIDE)
        maps = (search.scores(each, own) for each, own in zip(prints[:count], turns, strict=False))
        return sum(float(each.max() - np.sqrt(2 * np.log(each.size))) for each in maps)

    merits = np.array(map_in_threads(merit, sides_px, "Sizing the box", progress))
    views = []
    for _ in range(min(_SIZES_KEPT, len(merits))):
        best = int(merits.argmax())
        views.append(similarity(1 / sides_px[best]))
        merits[max(best - _OTHER_SIZE_STEPS, 0) : best + _OTHER_SIZE_STEPS + 1] = -np.inf
    return views
