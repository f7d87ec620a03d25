"""The sides of all the pieces, in arrays that the matcher can sweep. Side k of piece p has index 4p + k."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import cross, project, unit
from piecework.core.progress import map_in_threads
from piecework.jigsaw.detect.detection import Rim
from piecework.jigsaw.grid.pieces import Piece

SIDE_POINTS = 64

_BATCH_PIECES = 100  # Cut at one time, which bounds the memory taken.
# Tuned on the real jigsaws of docs/figures.md.
# Heights are shares of a typical side.
_FLAT_HEIGHT = 0.1  # A side that bulges by this is as likely to be on the border as not.
_STRAIGHT_HEIGHT = 0.035  # One that bulges less is neither a tab nor a socket.
_LOG_ODDS_PER_HEIGHT = 130  # How quickly the odds of a border fall as a side bulges more.
_SUREST_BORDER = 9.0  # In log-odds, either way.
_COLOUR_SMOOTHING_POINTS = 1.3


@dataclass(frozen=True, kw_only=True)
class Sides:
    curves: Points  # (sides, points): clockwise round the piece's centre, seen from above, in typical sides.
    lab: Floats  # (sides, points, 3): the print just inside.
    sharpness: Floats  # (sides, points)
    photos: Ints  # (sides,)
    spots: Points  # (sides,): where the piece lies in its photo, from -1 to 1 both ways.
    is_back: Bools  # (sides,): whether its piece lies face down, so that its colours say nothing.
    is_built: Bools  # (sides,): whether its piece is a cell of a built part.
    is_hidden: Bools  # (sides,): whether it lies inside a part or out of the photo, so that it has no curve to match.
    mate_offsets: Ints  # (sides,): from a side inside a part to the side that it is joined to; zero for all others.

    def __len__(self) -> int:
        return len(self.curves)

    def joined(self, other: "Sides") -> "Sides":
        names = [field.name for field in fields(self)]
        return Sides(**{name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names})

    def of(self, sides: Ints) -> "Sides":
        return Sides(**{field.name: getattr(self, field.name)[sides] for field in fields(self)})

    def backwards(self) -> "Sides":
        """Return each side walked the other way, which makes it its own perfect mate."""
        return replace(self, curves=self.curves[:, ::-1], lab=self.lab[:, ::-1], sharpness=self.sharpness[:, ::-1])

    @property
    def built_joins(self) -> Ints:
        """The joins that the user has made already, each once, with the lower side first."""
        lower = np.flatnonzero(self.mate_offsets > 0)
        return np.column_stack([lower, lower + self.mate_offsets[lower]])

    @property
    def is_open(self) -> Bools:
        """Whether each side wants a mate."""
        return (self.border_log_odds < 0) & ~self.is_hidden

    @cached_property
    def normals(self) -> Points:
        return -1j * unit(np.gradient(self.curves, axis=1))

    @cached_property
    def heights(self) -> Floats:
        """How far each side strays from its chord: outwards for a tab, and negative for a socket."""
        starts, ends = self.curves[:, :1], self.curves[:, -1:]
        rises = cross(self.curves - starts, unit(ends - starts))
        return np.asarray(np.take_along_axis(rises, np.abs(rises).argmax(axis=1)[:, None], axis=1)[:, 0])

    @property
    def variety(self) -> Floats:
        """How far the lightness, and the chroma, stray along each side from their means."""
        deviations = self.lab - self.lab.mean(axis=1, keepdims=True)
        lightness = np.abs(deviations[..., 0])
        chroma = np.linalg.norm(deviations[..., 1:], axis=-1)
        return np.column_stack([lightness.mean(axis=1), chroma.mean(axis=1)])

    @property
    def corner_angles_rad(self) -> Floats:
        """The piece's inner angle at the start of each side, between its chord and the one before."""
        chords = (self.curves[:, -1] - self.curves[:, 0]).reshape(-1, 4)
        return np.asarray(np.pi - np.angle(chords / np.roll(chords, 1, axis=1))).ravel()

    @cached_property
    def kinds(self) -> Ints:
        """1 for a tab, -1 for a socket, and 0 for a side so flat that it can have no mate."""
        heights = self.heights
        return np.where((np.abs(heights) < _STRAIGHT_HEIGHT) | self.is_hidden, 0, np.sign(heights)).astype(int)

    @cached_property
    def border_log_odds(self) -> Floats:
        """The evidence that each side is on the puzzle's border. A rounded corner bends a flat side a little."""
        log_odds = (_FLAT_HEIGHT - np.abs(self.heights)) * _LOG_ODDS_PER_HEIGHT
        if_hidden = np.where(self.mate_offsets == 0, 0, -_SUREST_BORDER)
        return np.where(self.is_hidden, if_hidden, np.clip(log_odds, -_SUREST_BORDER, _SUREST_BORDER))


def split_sides(pieces: Sequence[Piece]) -> Sides:
    """Cut the outline of every piece at its corners, as seen from above."""
    curves = np.empty((len(pieces), 4, SIDE_POINTS), complex)
    lab, sharpness = np.empty((*curves.shape, 3), np.float32), np.empty(curves.shape)
    point_counts = np.array([len(piece.detection.outline_px) for piece in pieces])

    def fill(batch: Ints) -> None:
        curves[batch], lab[batch], sharpness[batch] = _split([pieces[index] for index in batch])

    alike = (np.flatnonzero(point_counts == count) for count in np.unique(point_counts))
    map_in_threads(fill, [batch for each in alike for batch in np.array_split(each, 1 + len(each) // _BATCH_PIECES)])
    never = np.zeros(4 * len(pieces), bool)
    return Sides(
        curves=curves.reshape(-1, SIDE_POINTS),
        lab=lab.reshape(-1, SIDE_POINTS, 3),
        sharpness=sharpness.reshape(-1, SIDE_POINTS),
        photos=np.repeat([piece.photo for piece in pieces], 4).astype(int),
        spots=np.repeat([piece.spot for piece in pieces], 4).astype(complex),
        is_back=np.repeat([piece.is_turned_over for piece in pieces], 4).astype(bool),
        is_built=never,
        is_hidden=never,
        mate_offsets=never.astype(int),
    )


def _split(pieces: Sequence[Piece]) -> tuple[Points, Floats, Floats]:
    """Return the curves, colours and sharpness of pieces whose outlines have one number of points."""
    outlines = np.array([project(piece.flattening, piece.detection.outline_px) for piece in pieces])
    corners = np.array([project(piece.flattening, piece.corners_px) for piece in pieces])
    firsts = np.array([piece.corner_indices for piece in pieces])
    curves, lab, sharpness = along_outlines(
        [piece.detection for piece in pieces], outlines, firsts, np.roll(firsts, -1, axis=1)
    )
    curves[..., 0], curves[..., -1] = corners, np.roll(corners, -1, axis=1)
    return curves - corners.mean(axis=1)[:, None, None], lab, sharpness


def along_outlines(rims: Sequence[Rim], outlines: Points, firsts: Ints, lasts: Ints) -> tuple[Points, Floats, Floats]:
    """Return curves, colours and sharpness at even steps between points of some rims.

    `outlines` holds the rims as seen from above. `firsts` and `lasts` have shape (rims, stretches).
    """
    count = outlines.shape[1]
    steps = np.abs(np.roll(outlines, -1, axis=1) - outlines)
    # The rims are laid end to end, so that one search serves them all.
    travelled = np.append(0, np.cumsum(steps))
    offsets = count * np.arange(len(rims))[:, None]
    origins, perimeters = travelled[offsets][..., None], steps.sum(axis=1)[:, None, None]
    starts, stops = (travelled[offsets + ends][..., None] - origins for ends in (firsts, lasts))
    stations = (starts + (stops - starts) % perimeters * np.linspace(0, 1, SIDE_POINTS)) % perimeters
    places = np.interp(origins + stations, travelled, np.arange(len(travelled))) - offsets[..., None]
    before, after = (offsets[..., None] + (places.astype(int) + step) % count for step in (0, 1))
    share = places % 1

    points, sharpness = outlines.ravel(), np.concatenate([rim.sharpness for rim in rims])
    lab_by_rim = gaussian_filter1d([rim.edge_lab for rim in rims], _COLOUR_SMOOTHING_POINTS, axis=1, mode="wrap")
    lab = lab_by_rim.reshape(-1, 3)
    lab_share = share[..., None].astype(np.float32)
    return (
        points[before] * (1 - share) + points[after] * share,
        lab.take(before, axis=0) * (1 - lab_share) + lab.take(after, axis=0) * lab_share,
        sharpness[before] * (1 - share) + sharpness[after] * share,
    )
