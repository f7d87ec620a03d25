"""Make a network of anyone's lines, whose ends may miss and whose shared edges may be drawn twice."""

from collections.abc import Sequence

import numpy as np
import shapely

from piecework.core.arrays import Bools, Ints, Points
from piecework.core.plane import arc_lengths, from_xy, length, subdivide
from piecework.cut.faults.detection import Fault, FaultKind, fault_at
from piecework.cut.faults.sizes import absorb
from piecework.cut.geometry.gaps import HAIR_MM, bridge_gaps, segments_of
from piecework.cut.geometry.network import Markers, Network, from_edges, split_at_crossings
from piecework.cut.geometry.shapes import as_lines, as_points

# These are definitions of the faults, chosen by judgement and not fitted to data.
_WIDEST_GAP_NECKS = 2  # A line that stops further than this from another is not led on to it.
_LEAST_FAULT_MM = 0.5  # Of a line that is doubled, or that leads nowhere.
_SLIVER_PASSES = 4


def clean_up(lines: Sequence[Points], markers: Markers, neck_mm: float) -> tuple[Network, list[Fault]]:
    """Return the network that the lines were meant to be, and what had to be changed beyond a hair."""
    lines, doubled = _drawn_once(lines, max(neck_mm / 2, 4 * HAIR_MM))
    edges = split_at_crossings(lines)
    bridges = bridge_gaps(edges, _WIDEST_GAP_NECKS * neck_mm)
    edges = split_at_crossings([*edges, *bridges]) if bridges else edges
    network = from_edges(edges, markers)
    faults = [
        *(_on_line("gap", line, "lines miss by") for line in bridges if length(line) > 2 * HAIR_MM),
        *(_on_line("stray line", line, "parts no two pieces for") for line in _strays(edges, network)),
        *(_on_line("cut twice", line, "drawn again for") for line in doubled if length(line) > _LEAST_FAULT_MM),
    ]
    for _ in range(_SLIVER_PASSES):
        slivers = 2 * network.areas < HAIR_MM * shapely.length(network.polygons)
        network = absorb(network, slivers, np.inf) if slivers.any() else network
    return network, faults


def _drawn_once(lines: Sequence[Points], step_mm: float) -> tuple[list[Points], list[Points]]:
    """Return the stretches of the lines that are new, and those that run within a hair of an earlier one."""
    lines = [subdivide(line, step_mm) for line in lines]
    segments, owners, arcs = segments_of(lines)
    ends = from_xy(shapely.get_coordinates(segments)).reshape(-1, 2)
    tree = shapely.STRtree(segments)
    covered = np.arange(len(segments))
    for share in (0.5, 0, 1):
        probes = as_points(ends[covered] @ np.array([1 - share, share]))
        probed, near = tree.query(probes, predicate="dwithin", distance=HAIR_MM)
        probed = covered[probed]
        is_apart = (owners[near] != owners[probed]) | (arcs[probed, 0] - arcs[near, 1] > 4 * HAIR_MM)
        covered = np.unique(probed[(near < probed) & is_apart])

    new, doubled = [], []
    is_covered = np.split(np.isin(np.arange(len(segments)), covered), np.cumsum([len(line) - 1 for line in lines]))
    for line, flags in zip(lines, is_covered, strict=False):
        for start, end in runs_of(flags):
            # Where two lines merely cross or meet, a very short stretch is covered too.
            flags[start:end] = length(line[start : end + 1]) > 4 * HAIR_MM or flags.all()
        new += [line[start : end + 1] for start, end in runs_of(~flags)]
        doubled += [line[start : end + 1] for start, end in runs_of(flags)]
    return new, doubled


def runs_of(flags: Bools) -> Ints:
    """Return where each run of true flags starts, and where it has ended."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _strays(edges: Sequence[Points], network: Network) -> list[Points]:
    """Return the edges that the network left out, because they part no two pieces."""
    long = [edge for edge in edges if length(edge) > _LEAST_FAULT_MM]
    middles = [subdivide(edge, length(edge) / 2) for edge in long]
    probes = as_points(np.array([edge[len(edge) // 2] for edge in middles], complex))
    on_network = shapely.STRtree(as_lines(network.edges)).query(probes, predicate="dwithin", distance=1e-6)[0]
    return [long[index] for index in np.setdiff1d(np.arange(len(long)), on_network)]


def _on_line(kind: FaultKind, line: Points, words: str) -> Fault:
    """Return a fault at the middle of a line, whose message ends with the length of that line."""
    arcs = arc_lengths(line)
    return fault_at(kind, complex(np.interp(arcs[-1] / 2, arcs, line)), f"{words} {arcs[-1]:.1f} mm")
