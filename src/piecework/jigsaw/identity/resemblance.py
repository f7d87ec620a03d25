"""Two detections that look alike. Each solver finds these in its own way, from what it knows of the shapes."""

from dataclasses import dataclass

from piecework.core.arrays import Floats, Points
from piecework.jigsaw.detect.detection import Key

# Tuned on the real jigsaws of docs/figures.md, and on simulated cuts that were photographed twice.
DISTANT = 3.0  # A pair with a larger difference is no resemblance.
PATTERN_OVER_SCATTER = 2.5  # A print is a pattern if it varies this many times as much as the two views differ.

_CLOSE = 1.5  # A difference that only the same piece, or its twin, stays under. Tuned on simulated photos that overlap.


@dataclass(frozen=True, slots=True, kw_only=True)
class Resemblance:
    first: Key
    second: Key  # From a later photo.
    landmarks_px: tuple[Points, Points]  # The same few points of the piece, in each of the photos.
    flattenings: tuple[Floats, Floats]  # The homography from each photo to a view from above.
    difference: float  # One is typical of two views of one piece.
    same_print: bool  # Whether both bear one pattern, as a twin would not.

    @property
    def is_close(self) -> bool:
        """Whether only the same piece, or its twin, would look so alike."""
        return self.difference < _CLOSE
