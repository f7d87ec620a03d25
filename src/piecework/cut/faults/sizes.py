"""Repair pieces of the wrong size: merge the small, and split the large at their narrowest bridge."""

from collections import Counter

import numpy as np
import shapely

from piecework.core.arrays import Bools, Floats, Ints, Points
from piecework.core.plane import arc_lengths, as_xy, cross, subdivide
from piecework.cut.geometry.mesh import mesh_of
from piecework.cut.geometry.network import Network, from_lines
from piecework.cut.geometry.thickness import thin_chords

# As shares of a typical piece's area. They define the faults, and are a judgement of what a buyer would notice.
SCRAP = 0.1
SMALL = 0.5
LARGE = 1.7
_BRIDGED = 1.4  # From this, two halves that hang on a thin bridge are two pieces.

LEAST_SIDE_NECKS = 7.5
"""A smaller piece has no room for four tabs with a whole neck between them."""

# These were chosen by judgement and are checked only on generated cuts.
_POINTS_FOR_A_SPLIT = 400  # Round a piece. A chord between two of them may split it.
_CHORDS_TRIED = 300  # The cheapest ones.
_IMBALANCE_COST = 2.0  # A chord's length counts for more by this times what its smaller part lacks of a half.


def typical_area(network: Network) -> float:
    """Return the median area of the pieces, but for scraps, however many there are."""
    areas = np.sort(network.areas)
    by_material = areas[np.searchsorted(np.cumsum(areas), areas.sum() / 2)]
    return float(np.median(areas[areas >= SCRAP * by_material]))


def small_pieces(network: Network, share: float) -> Bools:
    """Return which pieces have less than this share of the typical area. Whimsies may be small."""
    return np.asarray((network.areas < share * typical_area(network)) & ~network.is_whimsy)


def merged_pieces(network: Network, neck_mm: float) -> Bools:
    """Return the pieces that are nearly as large as two, or are two halves on a thin bridge."""
    typical = typical_area(network)
    merged = network.areas > LARGE * typical
    if len(suspects := np.flatnonzero(network.areas > _BRIDGED * typical)):
        chords = thin_chords(mesh_of(network, neck_mm, suspects), neck_mm)
        merged[chords.pieces[chords.held_areas > SMALL * typical]] = True
    return np.asarray(merged & ~network.is_any_size)


def absorb(network: Network, pieces: Bools, enough_area: float) -> Network:
    """Merge each of these pieces with a neighbour, the smallest first, unless it has grown enough by then."""
    groups, areas = np.arange(len(network)), network.areas.copy()
    typical, free = typical_area(network), ~network.is_fixed
    for piece in np.flatnonzero(pieces)[np.argsort(areas[pieces], kind="stable")]:
        own = groups[piece]
        shared: Counter[int] = Counter()
        for number in (edge for member in np.flatnonzero(groups == own).tolist() for edge in network.edges_of(member)):
            for other in groups[network.owners[number]] if free[number] else ():
                shared[other] += network.lengths[number] * (other != own)
        if areas[own] >= enough_area or not +shared:
            continue
        # A scrap goes where it leaves the least edge; a larger piece also to a neighbour that has room for it.
        crowding = 0 if areas[own] < SCRAP * typical else 3
        merits = {
            other: edge_mm / max(areas[other] + areas[own], typical) ** crowding for other, edge_mm in shared.items()
        }
        host = max(merits, key=merits.__getitem__)
        areas[host] += areas[own]
        groups[groups == own] = host
    dropped = np.flatnonzero(free & (groups[network.owners[:, 0]] == groups[network.owners[:, 1]]))
    return network.without(dropped) if len(dropped) else network


def split(network: Network, pieces: Ints, least_share: float = 0.3) -> Network:
    """Cut each of these pieces in two, leaving that share of it or more on either side."""
    chords = [chord for piece in pieces if (chord := _bridge(network, piece, least_share)) is not None]
    return from_lines([*network.edges, *chords], network.markers) if chords else network


def with_count(network: Network, count: int) -> Network:
    """Merge the smallest pairs or halve the largest pieces, towards that count, while sizes stay within bounds."""
    typical, spare = typical_area(network), len(network) - count
    if spare < 0:
        largest = np.argsort(-np.where(network.is_whimsy, 0, network.areas), kind="stable")[:-spare]
        return split(network, largest[network.areas[largest] > 2.3 * SMALL * typical], least_share=0.46)
    sums: Floats = np.where(network.is_fixed, np.inf, network.areas[network.owners].sum(axis=1))
    # A short edge would leave a waist.
    sums[network.lengths < np.sqrt(typical) / 3] = np.inf
    pairs: list[list[int]] = []
    for number in np.argsort(sums, kind="stable"):
        pair = sorted(network.owners[number].tolist())
        if len(pairs) < spare and sums[number] < 0.95 * LARGE * typical and not np.isin(pair, pairs).any():
            pairs.append(pair)
    dropped = [number for number, owners in enumerate(network.owners.tolist()) if sorted(owners) in pairs]
    return network.without(dropped) if dropped else network


def _bridge(network: Network, piece: int, least_share: float) -> Points | None:
    """Return the shortest chord through a piece that parts it fairly evenly."""
    outline = network.outlines(piece)[0]
    outline = subdivide(outline, arc_lengths(outline)[-1] / _POINTS_FOR_A_SPLIT)
    swept = np.concatenate([[0], np.cumsum(cross(outline[:-1], outline[1:]) / 2)])
    arcs = arc_lengths(outline)
    stops = np.unique(np.searchsorted(arcs, np.linspace(0, arcs[-1], _POINTS_FOR_A_SPLIT, endpoint=False)))
    ones, others = stops[np.array(np.triu_indices(len(stops), 1))]
    shares = (swept[others] - swept[ones] + cross(outline[others], outline[ones]) / 2) / swept[-1]
    imbalances = np.abs(shares - 0.5)
    costs = np.abs(outline[ones] - outline[others]) * (1 + _IMBALANCE_COST * imbalances)
    fair = np.flatnonzero(imbalances <= 0.5 - least_share)
    best = fair[np.argsort(costs[fair], kind="stable")][:_CHORDS_TRIED]
    chords = np.column_stack([outline[ones[best]], outline[others[best]]])
    # Their ends lie on the outline, give or take rounding.
    shortened = chords + 1e-3 * (chords[:, ::-1] - chords)
    inside = shapely.contains_properly(network.polygons[piece], shapely.linestrings(as_xy(shortened)))
    return chords[np.argmax(inside)] if np.any(inside) else None
