"""Add tabs to plain edges, wherever one fits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from piecework.core.arrays import Points
from piecework.core.plane import arc_lengths
from piecework.cut.board.materials import Material
from piecework.cut.faults.locks import LEAST_GRIP_MM, blocked_slides, locked_groups, locked_pairs, loose_pieces
from piecework.cut.geometry.mesh import mesh_of
from piecework.cut.geometry.network import Network
from piecework.cut.geometry.thickness import thin_chords
from piecework.drawing.tab import Tab, tab_curve

# These were chosen by judgement and are checked only on generated cuts, and the shape of the knob by eye.
_KNOB = Tab(neck=0.26, head=0.68, height=0.58, foot=-0.02, flare=0.09)  # A tab with hardly any shoulders.
_WIDEST = 0.5  # As a share of a typical piece's side.
_NARROWEST = 3.6  # In necks.
_SIZES = 3  # How many widths between those two are tried.
_PLACES = (0.5, 0.3, 0.7, 0.1, 0.9)  # Along the room that the edge leaves.
_LEAST_STRAIGHTNESS = 0.8  # Of the stretch that a tab replaces: the way between its ends over its length.
_MENDABLE = 0.85  # The share of the needed thickness from which relaxing can be left to do the rest.


def add_tabs(network: Network, material: Material, rng: np.random.Generator) -> Network:
    """Add as many tabs as will hold the loose pieces, on the longest edges first."""
    pairs = locked_pairs(network, material.kerf_mm)
    side_mm = float(np.sqrt(np.median(network.areas)))
    loose = loose_pieces(network, pairs)
    groups = locked_groups(len(network), pairs)
    free_edges = np.flatnonzero(~network.is_fixed)
    for number in free_edges[np.argsort(-network.lengths[free_edges], kind="stable")].tolist():
        one, other = sorted(network.owners[number].tolist())
        helps = loose[one] or loose[other] or groups[one] != groups[other]
        if (one, other) in pairs or not helps:
            continue
        for path in _with_a_tab(network.edges[number], side_mm, material, rng):
            trial = network.reshaped({number: path})
            if _is_no_worse(trial, network, [one, other], material.min_neck_mm):
                network, pairs = trial, pairs | {(one, other)}
                loose = loose_pieces(network, pairs)
                groups = locked_groups(len(network), pairs)
                break
    return network


def _with_a_tab(edge: Points, side_mm: float, material: Material, rng: np.random.Generator) -> Iterator[Points]:
    """Yield ways to lock an edge, the largest tab first."""
    arcs = arc_lengths(edge)
    narrowest_mm = _NARROWEST * material.min_neck_mm
    room_mm = arcs[-1] - material.min_neck_mm / 2
    if room_mm < narrowest_mm:
        return
    for width_mm in np.unique(np.linspace(narrowest_mm, np.clip(_WIDEST * side_mm, narrowest_mm, room_mm), _SIZES))[
        ::-1
    ]:
        neck = max(_KNOB.neck, 1.05 * material.min_neck_mm / width_mm)
        lean = rng.uniform(-0.15, 0.15)
        crown = rng.uniform(0.35, 0.55)
        curve = tab_curve(replace(_KNOB, neck=neck, head=_KNOB.head + neck - _KNOB.neck, lean=lean, crown=crown))
        for place in _PLACES:
            first_mm = material.min_neck_mm / 4 + place * (room_mm - width_mm)
            start, end = np.interp([first_mm, first_mm + width_mm], arcs, edge)
            if abs(end - start) < _LEAST_STRAIGHTNESS * width_mm:
                continue
            before = edge[arcs < first_mm - 1e-6]
            after = edge[arcs > first_mm + width_mm + 1e-6]
            for way in rng.permutation([curve, np.conj(curve)]):
                path = np.concatenate([before, start + (end - start) * way, after])
                if blocked_slides(path, material.kerf_mm + 2 * LEAST_GRIP_MM).all():
                    yield path


def _is_no_worse(trial: Network, network: Network, pieces: list[int], neck_mm: float) -> bool:
    """Whether a trial leaves these pieces whole, with no more badly thin points than they had."""
    if not all(trial.polygon(piece).is_valid for piece in pieces):
        return False
    after, before = (thin_chords(mesh_of(each, neck_mm, pieces), neck_mm) for each in (trial, network))
    bad_after, bad_before = ((each.widths_mm < _MENDABLE * each.needed_mm).sum() for each in (after, before))
    return bool(bad_after <= bad_before)
