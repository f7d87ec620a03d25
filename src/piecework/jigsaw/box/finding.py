"""Find some pieces on a squared-up box picture, and learn from those found how to find the others better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from piecework.core.arrays import Bools, Floats, Points
from piecework.core.plane import UNIT_SQUARE, fit_quadrilateral, magnification, project, unit
from piecework.core.progress import Progress, map_in_threads
from piecework.jigsaw.box.aligning import align, chances_of
from piecework.jigsaw.box.patches import Print, box_lab, texture_of
from piecework.jigsaw.box.rectifying import fit_view
from piecework.jigsaw.box.searching import ColourSearch, Places, TextureSearch
from piecework.jigsaw.box.view import BoxView

PLACES_KEPT = 4  # For each piece.

_TEMPLATES_PER_TASK = 64  # A template is one piece at one turn and size.
# Tuned on the real box pictures of docs/figures.md, and on simulated lids.
_COARSE_SAMPLES_PER_SIDE = (4, 9)  # The least and the most for the search by colour...
_COARSE_SAMPLES_IN_BOX = 45_000  # ...which between those has this many samples in all.
_TEXTURE_SAMPLES_PER_SIDE = 15
_FINE_SAMPLES_PER_SIDE = (12, 26)  # The least and the most for the close fit, which follows the picture's own.
_PLACES_RANGE = (16, 80)  # How many places each search proposes for a piece.
_PLACES_IN_ALL = 1500  # A few pieces can each afford more.
_FOUND_CHANCE = 0.9  # A piece whose best place is likelier than this is found.
_DOUBTFUL_CHANCE = 0.75  # The most for a place at which the box does not show the piece's print.
_COLOUR_STIFFNESS = 10.0  # In square Lab units: the ridge that holds the map of colours where it was.
_OBLONG_SPREAD = 0.1  # Of the log of a piece's width over its height.
_AT_EDGE = 0.3  # In sides. A side this near the picture's edge lies at it.
_SAME_PLACE = 0.3  # In sides. The search by colour missed a place if it proposed none so near.
_SHAPE_LOG_ODDS = 3.0  # The most that one fact about a piece's shape counts for.
_SQUARE_ON_RAD = 0.2  # How far from a quarter turn a piece of a grid may seem to lie.


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    """One piece to find."""

    print: Print
    factors: Points  # The turns and sizes at which to try it.
    corners: Points | None  # If it has four clear ones: where they are, from the middle of its print...
    is_flat: Bools | None  # ...and which of its sides are flat.


@dataclass(frozen=True, slots=True, kw_only=True)
class BoxFit:
    """What has been fitted to the pieces that were found so far."""

    view: BoxView
    colour_map: Floats  # The 3x4 affine map from the box's colours to the pieces'.
    oblongness: float = 0.0  # The log of a piece's width over its height, in the view.
    by_texture: bool = True  # Whether to search by texture too, which is slow.


@dataclass(frozen=True, slots=True, kw_only=True)
class Match:
    """The likeliest places of one piece, the best first."""

    squares: Points  # (places, 4): where the corners of UNIT_SQUARE, round the middle of its print, lie in the view.
    chances: Floats
    colours: tuple[Floats, Floats]  # The box's and its own, at its best place.
    needed_texture: bool  # Whether the search by colour missed that place.

    @property
    def is_found(self) -> bool:
        return bool(self.chances[0] > _FOUND_CHANCE)


def find_pieces(box_fit: BoxFit, queries: Sequence[Query], progress: Progress) -> list[Match]:
    """Return the likeliest places of each piece: a coarse search proposes some, and a close fit weighs them."""
    view = box_fit.view
    coarse_samples = float(
        np.sqrt(_COARSE_SAMPLES_IN_BOX / (view.size.real * view.size.imag)).clip(*_COARSE_SAMPLES_PER_SIDE)
    )
    own_samples = 1 / magnification(view.from_file, np.array(complex(*view.picture.full_size_px) / 2))
    fine_samples = float(own_samples.clip(*_FINE_SAMPLES_PER_SIDE))
    texture_samples = min(fine_samples, _TEXTURE_SAMPLES_PER_SIDE)

    def drawn(samples_per_side: float) -> Floats:
        return np.asarray(
            cv2.transform(box_lab(view.drawn(samples_per_side, cv2.BORDER_REPLICATE)), box_fit.colour_map), np.float32
        )

    by_colour = ColourSearch(drawn(coarse_samples), coarse_samples)
    by_texture = TextureSearch(drawn(texture_samples), texture_samples) if box_fit.by_texture else None
    fine_lab = drawn(fine_samples)
    fine_box = np.dstack([fine_lab, texture_of(fine_lab[..., 0], np.ones(fine_lab.shape[:2], np.float32))])
    count = int(np.clip(_PLACES_IN_ALL // len(queries), *_PLACES_RANGE))

    def weigh(piece: Query, places: Places) -> Match:
        if by_texture:
            places = places.joined(by_texture.places(piece.print, piece.factors, count))
        fit = align(fine_box, piece.print.patch(fine_samples), places)
        chances = chances_of(fit.log_weights, _shape_log_odds(box_fit, piece, fit.squares))
        # A speck or two can put one place far ahead of the others tried, while the true one was never among them.
        chances = np.where(fit.shows_the_print, chances, np.minimum(chances, _DOUBTFUL_CHANCE))
        best = np.argsort(-chances, kind="stable")[:PLACES_KEPT]
        to_colour_places = np.abs(fit.squares[:count] - fit.squares[best[0]]).mean(axis=1)
        return Match(
            squares=fit.squares[best],
            chances=chances[best],
            colours=(fit.colours[best[0]], fit.own_colours),
            needed_texture=bool(to_colour_places.min() > _SAME_PLACE),
        )

    def find_some(some: Sequence[Query]) -> list[Match]:
        found = by_colour.places([each.print for each in some], [each.factors for each in some], count)
        return [weigh(piece, places) for piece, places in zip(some, found, strict=True)]

    step = max(1, _TEMPLATES_PER_TASK // max(len(each.factors) for each in queries))
    tasks = [queries[start : start + step] for start in range(0, len(queries), step)]
    return [match for some in map_in_threads(find_some, tasks, "Searching the box", progress) for match in some]


def refitted(box_fit: BoxFit, queries: Sequence[Query], matches: Sequence[Match]) -> BoxFit:
    """Return the view, the colours and the pieces' proportions as those found show them. There must be one."""
    found = [(piece, match) for piece, match in zip(queries, matches, strict=True) if match.is_found]
    squares = np.array([match.squares[0] for _, match in found])
    turns = unit(squares @ UNIT_SQUARE.conj())
    # A piece of a grid lies square on the box, which shows how the view is turned.
    quarters = 1j ** np.round(np.angle(turns) / (np.pi / 2))
    is_square_on = np.array([piece.corners is not None for piece, _ in found]) & (
        np.abs(np.angle(turns / quarters)) < _SQUARE_ON_RAD
    )
    upright = np.where(is_square_on, quarters, turns)[:, None] * UNIT_SQUARE
    squares_px = project(np.linalg.inv(box_fit.view.from_file), squares)
    ends_px = np.stack([squares_px, np.roll(squares_px, 1, axis=1)]).reshape(2, -1)
    from_file = fit_view(box_fit.view.picture, ends_px, (np.roll(upright, 1, axis=1) - upright).ravel())

    theirs, ours = (np.concatenate(each) for each in zip(*(match.colours for _, match in found), strict=True))
    terms = np.column_stack([theirs, np.ones(len(theirs))])
    stiffness = np.diag([_COLOUR_STIFFNESS] * 3 + [1 / len(found)])
    change = np.linalg.solve(terms.T @ terms / len(terms) + stiffness, terms.T @ (ours - theirs) / len(terms)).T
    shapes = [
        _oblongness(piece.corners * turn)
        for (piece, _), turn in zip(found, quarters, strict=True)
        if piece.corners is not None
    ]
    return replace(
        box_fit,
        view=BoxView.framing(box_fit.view.picture, from_file) or box_fit.view,
        colour_map=(np.eye(3, 4) + change) @ np.vstack([box_fit.colour_map, [0, 0, 0, 1]]),
        oblongness=float(np.sum(shapes) / (len(shapes) + 1)),
    )


def _shape_log_odds(box_fit: BoxFit, piece: Query, squares: Points) -> Floats:
    """Weigh places by shape: a piece lies square, oblong ones all lie one way, and flat sides lie at the edge."""
    if piece.corners is None or piece.is_flat is None:
        return np.zeros(len(squares))
    corners = np.array([project(fit_quadrilateral(UNIT_SQUARE, square), piece.corners) for square in squares])
    crosswise = -2 * _oblongness(corners) * box_fit.oblongness / _OBLONG_SPREAD**2
    askew = (np.angle((squares @ UNIT_SQUARE.conj()) ** 4) / 4 / _SQUARE_ON_RAD) ** 2
    depths = box_fit.view.depths((corners + np.roll(corners, -1, axis=1)) / 2)
    # A lid may show more than the puzzle, so a flat side further in is not ruled out.
    at_edge = np.where(piece.is_flat, 1, -1) * (depths < _AT_EDGE) - (depths < -_AT_EDGE)
    return np.asarray(
        _SHAPE_LOG_ODDS * at_edge.sum(axis=1) - np.clip([crosswise, askew], 0, _SHAPE_LOG_ODDS).sum(axis=0)
    )


def _oblongness(corners: Points) -> Floats:
    """Return the log of width over height, for four corners on the last axis."""
    arms = corners - corners.mean(axis=-1, keepdims=True)
    return np.asarray(np.log(np.abs(arms.real).sum(axis=-1) / np.abs(arms.imag).sum(axis=-1)))
