"""Repair a network's faults, each kind by its own means, round after round."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from piecework.core.progress import Progress
from piecework.cut.faults.crossings import lenses, uncross
from piecework.cut.faults.detection import APART_NECKS, Requirements
from piecework.cut.faults.finishing import Finished
from piecework.cut.faults.relaxing import relax
from piecework.cut.faults.sizes import absorb, merged_pieces, small_pieces, split, typical_area, with_count
from piecework.cut.faults.tabs import add_tabs
from piecework.cut.geometry.mesh import mesh_of
from piecework.cut.geometry.network import Network, from_lines
from piecework.cut.geometry.thickness import thin_chords, worst_chords

_STAGE = "Repairing"
# These were chosen by judgement and are checked only on generated cuts.
_MOST_ROUNDS = 5
_MOST_PASSES = 4  # Of merging and splitting pieces, in each round.
_LARGEST_STUMP = 0.25  # As a share of a typical piece.


def repair_rounds(
    network: Network, requirements: Requirements, rng: np.random.Generator, progress: Progress, count: int | None = None
) -> Iterator[Network]:
    """Yield the network after each round of repairs, for as long as rounds are asked for and change anything.

    A later round takes stronger measures, and may leave more faults than an earlier one. `count` is the pieces wanted.
    """
    neck_mm = requirements.material.min_neck_mm
    for number in range(_MOST_ROUNDS):
        progress(_STAGE, number, _MOST_ROUNDS)
        before = network
        network = repair_sizes(_without_stumps(network, neck_mm) if number else network, requirements, count)
        if number:
            network = add_tabs(network, requirements.material, rng)
        network = relax(network, neck_mm, partial(progress, _STAGE, number, _MOST_ROUNDS))
        if number and network is before:
            return
        yield network


def best_round(
    rounds: Iterable[Network], finish: Callable[[Network], Finished], accept: Callable[[Finished], bool] = bool
) -> Finished | None:
    """Return the accepted round with the fewest faults as written, or None. Stop at the first that has none."""
    best, last_faults = None, None
    for number, finished in enumerate(map(finish, rounds)):
        if accept(finished) and (best is None or len(finished.faults) < len(best.faults)):
            best = finished
        if (best and not best.faults) or (number > 1 and finished.faults == last_faults):
            break
        last_faults = finished.faults
    return best


def repair_sizes(network: Network, requirements: Requirements, count: int | None) -> Network:
    """Undo crossings, merge small pieces, split large ones, and work towards `count` pieces if it is given."""
    for _ in range(_MOST_PASSES):
        before = network
        network = uncross(network, lenses(network))
        share = requirements.least_share
        network = absorb(network, small_pieces(network, share), share * typical_area(network))
        if not requirements.any_size:
            network = split(network, np.flatnonzero(merged_pieces(network, requirements.material.min_neck_mm)))
        if count is not None and len(network) != count:
            network = with_count(network, count)
        if network is before:
            break
    return network


def _without_stumps(network: Network, neck_mm: float) -> Network:
    """Cut off the small parts that hang on necks which would not thicken, and give them to their neighbours."""
    mesh = mesh_of(network, neck_mm)
    largest = _LARGEST_STUMP * typical_area(network)
    chords = thin_chords(mesh, neck_mm, active=~network.is_whimsy)
    stumps = [
        mesh.points[[chords.starts[index], chords.ends[index]]]
        for index in worst_chords(chords, APART_NECKS * neck_mm)
        if chords.held_areas[index] < largest
    ]
    if not stumps:
        return network
    network = from_lines([*network.edges, *stumps], network.markers)
    return absorb(network, (network.areas < largest) & ~network.is_whimsy, np.inf)
