"""Count a piece once, however many photos show it.

Looks alone cannot tell a second sight of a piece from its twin by a die that repeats. The neighbours can:
where two photos overlap, every piece in the shared part of the table lies in the same place in both.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from piecework.core.arrays import Floats, Points
from piecework.core.plane import as_xy, project, similarity
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.shortlist import coarse_colours, coarse_shapes, colour_costs, shape_costs
from piecework.jigsaw.sides import split_sides
from piecework.jigsaw.sighting import Findings

Key: TypeAlias = tuple[int, int]
"""A photo, and the number of a sighting in it."""

# Root mean squares between two sights of one piece stay below these: in typical sides, and in Lab units.
_SAME_SHAPE = 0.035
_SAME_COLOUR = 14.0
_BLOCK_PIECES = 512
_LOOKALIKES_PER_PIECE = 5
# In sides.
_SAME_SPOT = 0.55
_DRIFT = 0.1  # How far off a spot may be foretold, per side of distance from the pieces that foretell it.
_WELL_INSIDE = 1.0
_UNMOVED = 0.02
_LEAST_AGREEMENT = 0.7


@dataclass(frozen=True, slots=True)
class _Lookalike:
    first: Piece
    second: Piece
    corners_px: tuple[Points, Points]  # In matching order.


def find_repeats(findings: Sequence[Findings], pieces: Sequence[Piece]) -> dict[Key, Key]:
    """Return the sightings to pass over, each with the better sighting of the same piece."""
    by_photos = defaultdict(list)
    for pair in _lookalikes([piece for piece in pieces if piece.sighting.flaw != "cut off"]):
        by_photos[pair.first.photo, pair.second.photo].append(pair)
    links = [
        ((first, here), (second, there))
        for (first, second), pairs in by_photos.items()
        for here, there in _same_sightings(pairs, findings[first], findings[second])
    ]
    keys = sorted({key for link in links for key in link})
    if not keys:
        return {}
    numbers = {key: number for number, key in enumerate(keys)}
    ends = np.array([[numbers[key] for key in link] for link in links]).T
    _, labels = connected_components(coo_array((np.ones(len(links)), tuple(ends)), (len(keys), len(keys))))

    spots = {piece.key: abs(piece.spot) for piece in pieces}
    best: dict[int, Key] = {}
    for key in sorted(keys, key=lambda key: (findings[key[0]].sightings[key[1]].flaw is not None, spots.get(key, 9))):
        best.setdefault(labels[numbers[key]], key)
    return {key: best[label] for key, label in zip(keys, labels, strict=True) if best[label] != key}


def _lookalikes(pieces: Sequence[Piece]) -> list[_Lookalike]:
    """Return pairs of pieces from different photos that have one shape and one print, at some quarter turn."""
    photos = np.array([piece.photo for piece in pieces])
    if len(set(photos)) < 2:
        return []
    sides = split_sides(pieces)
    shapes = coarse_shapes(sides.curves.reshape(len(pieces), -1))
    colours = coarse_colours(sides.lab.reshape(len(pieces), -1, 3))
    pairs = []
    for turn in range(4):
        turned_shapes, turned_colours = (
            np.roll(each, -turn * each.shape[1] // 4, axis=1) for each in (shapes, colours)
        )
        for start in range(0, len(pieces), _BLOCK_PIECES):
            block = slice(start, start + _BLOCK_PIECES)
            costs = np.maximum(
                shape_costs(shapes[block], turned_shapes) / _SAME_SHAPE**2,
                colour_costs(colours[block], turned_colours) / _SAME_COLOUR**2,
            )
            costs[photos[block, None] >= photos] = np.inf
            count = min(_LOOKALIKES_PER_PIECE, len(pieces))
            limits = np.minimum(np.partition(costs, count - 1, axis=1)[:, count - 1 : count], 1)
            for row, column in np.argwhere(costs <= limits):
                first, second = pieces[start + row], pieces[column]
                pairs.append(_Lookalike(first, second, (first.corners_px, np.roll(second.corners_px, -turn))))
    return pairs


def _same_sightings(pairs: list[_Lookalike], first: Findings, second: Findings) -> list[tuple[int, int]]:
    """Return the sightings that two photos share, if any lookalike foretells the pieces round it."""
    flattenings = pairs[0].first.flattening, pairs[0].second.flattening
    corners = np.array([[project(*each) for each in zip(flattenings, pair.corners_px, strict=True)] for pair in pairs])
    here, there = corners.mean(axis=2).T
    arms = corners - corners.mean(axis=2, keepdims=True)
    factors = (arms[:, 1] * arms[:, 0].conj()).sum(axis=1) / (np.abs(arms[:, 0]) ** 2).sum(axis=1)
    steps = here - here[:, None]
    errors = np.abs(there[:, None] + factors[:, None] * steps - there)
    agree = (errors < _SAME_SPOT + _DRIFT * np.abs(steps)) & (np.abs(factors / factors[:, None] - 1) < 2 * _DRIFT)
    agreed = np.flatnonzero(agree[agree.sum(axis=1).argmax()])

    across = np.linalg.inv(flattenings[1]) @ _fit_map(corners[agreed, 0].ravel(), corners[agreed, 1].ravel())
    across = across @ flattenings[0]
    centres = [np.array([sighting.centre_px for sighting in found.sightings]) for found in (first, second)]
    side_px = pairs[agreed[0]].second.sighting.side_px
    foretold = project(across, centres[0])
    expected = max(_count_inside(foretold, second), _count_inside(project(np.linalg.inv(across), centres[1]), first))
    confirmed = len({pairs[index].first.number for index in agreed})
    if confirmed == 1:
        # With no neighbour to ask, only the same picture saved twice can be told from a twin.
        before, after = pairs[agreed[0]].corners_px
        unmoved = np.abs(before * second.size_px[0] / first.size_px[0] - after).max() < _UNMOVED * side_px
        if not unmoved or expected > 1:
            return []
    distances = np.abs(foretold[:, None] - centres[1]) / side_px
    shared = np.flatnonzero(distances.min(axis=1) < _SAME_SPOT)
    # Pieces in neat rows land on other pieces by chance, so most must also look the part.
    if confirmed < _LEAST_AGREEMENT * (expected - 1):
        return []
    return [(int(number), int(distances[number].argmin())) for number in shared]


def _fit_map(here: Points, there: Points) -> Floats:
    """Return the homography that takes four corners a piece from here to there, or for a few pieces a similarity."""
    if len(here) >= 4 * 4:
        homography, _ = cv2.findHomography(as_xy(here), as_xy(there), cv2.RANSAC, _SAME_SPOT / 2)
        if homography is not None:
            return np.asarray(homography)
    factor, shift = np.linalg.lstsq(np.column_stack([here, np.ones_like(here)]), there)[0]
    return similarity(factor, shift)


def _count_inside(points_px: Points, found: Findings) -> int:
    margin_px = _WELL_INSIDE * np.median([sighting.side_px for sighting in found.sightings])
    xy = as_xy(points_px)
    return int(((xy > margin_px) & (xy < np.array(found.size_px) - margin_px)).all(axis=1).sum())
