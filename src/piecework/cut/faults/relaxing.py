"""Push thin places apart, until thickening one piece no longer thins another."""

from collections.abc import Callable

import numpy as np
import shapely

from piecework.core.arrays import Bools, Ints, Points
from piecework.core.plane import length, resample, unit
from piecework.cut.geometry.mesh import SMOOTH_STEP_NECKS, Mesh, mesh_of
from piecework.cut.geometry.network import OUTSIDE, Network
from piecework.cut.geometry.thickness import ThinChords, thin_chords

ENOUGH = 1.02
"""The thickness, over that needed, which is left alone. The spare covers what writing curves rounds off."""

# These were chosen by judgement and are checked only on generated cuts. They trade time against smoothness.
_AIM = 1.07  # Necks are pushed towards this many times the width that they need.
_MOST_ROUNDS = 30
_PATIENCE = 4  # Rounds without a gain.
_LEAST_GAIN = 0.02  # The share by which the necks' shortfall must fall, for a round to be a gain.
_STEPS_PER_ROUND = 8
_LONGEST_STEP = 0.06  # In necks.
_SPREADING_PASSES = 8  # Each spreads a push one point further along the line.
_SMOOTHING = 0.7  # How far a point that takes the longest step is drawn towards its neighbours.


def relax(network: Network, neck_mm: float, on_round: Callable[[], None] = lambda: None) -> Network:
    """Return the network with its thin places widened.

    Fixed edges stay put, junctions stay joined, and a move that would make lines cross is undone.
    """
    suspects: Ints = np.arange(len(network))
    given_up = np.zeros(0, int)
    least_shortfall, failures = np.inf, 0
    for _ in range(_MOST_ROUNDS):
        on_round()
        if not len(suspects):
            break
        mesh = mesh_of(network, neck_mm, suspects)
        chords = thin_chords(mesh, neck_mm, ENOUGH)
        movable = _is_movable(chords, mesh)
        thin = np.setdiff1d(chords.pieces[movable], given_up)
        shortfall = (chords.needed_mm - chords.widths_mm)[movable].sum()
        failures = 0 if shortfall < (1 - _LEAST_GAIN) * least_shortfall else failures + 1
        least_shortfall = min(shortfall, least_shortfall)
        if not len(thin) or failures == _PATIENCE:
            break
        # A push runs on through a junction, so the mesh holds every piece that is beside a thin one.
        suspects = _with_neighbours(network, thin)
        moved = _pushed(network, mesh_of(network, neck_mm, suspects), thin, neck_mm)
        network, tangled = _untangled(network, moved, suspects)
        given_up = np.union1d(given_up, tangled) if failures else given_up
    return network


def _is_movable(chords: ThinChords, mesh: Mesh) -> Bools:
    """Return for each chord whether at least one of its ends may move."""
    return np.asarray(~(mesh.is_fixed[chords.starts] & mesh.is_fixed[chords.ends]))


def _with_neighbours(network: Network, pieces: Ints) -> Ints:
    """Return these pieces and all that share a junction with them."""
    ends = np.array([edge[[0, -1]] for edge in network.edges])
    touched = np.isin(ends, ends[network.borders(pieces)]).any(axis=1)
    return np.setdiff1d(network.owners[touched], [OUTSIDE])


def _pushed(network: Network, mesh: Mesh, thin: Ints, neck_mm: float) -> dict[int, Points]:
    """Take one round of small steps, moving the mesh's points. Return the new paths of the edges that moved."""
    before = mesh.points.copy()
    active = np.isin(mesh.pieces, thin)
    is_own = network.borders(thin)
    links = np.vstack([np.column_stack([path[:-1], path[1:]]) for path in mesh.on_edges.values()])
    # Only junctions that the mesh holds whole may move.
    may_move = np.zeros(len(before), bool)
    for number, path in mesh.on_edges.items():
        may_move[path if is_own[number] else path[1:-1]] = True
    may_move &= ~mesh.is_fixed
    for _ in range(_STEPS_PER_ROUND):
        chords = thin_chords(mesh, neck_mm, _AIM, active)
        _step(mesh.points, _pushes(chords, mesh), links, may_move, _LONGEST_STEP * neck_mm)

    spacing_mm = SMOOTH_STEP_NECKS * neck_mm
    paths = {number: mesh.points[path] for number, path in mesh.on_edges.items()}
    return {
        number: _respaced(path, path != before[mesh.on_edges[number]], spacing_mm)
        for number, path in paths.items()
        if (path != before[mesh.on_edges[number]]).any()
    }


def _pushes(chords: ThinChords, mesh: Mesh) -> Points:
    """Return how far each point would move to make its chords long enough, sharing the work with their other ends."""
    away = unit(mesh.points[chords.starts] - mesh.points[chords.ends])
    shares = np.where(mesh.is_fixed[chords.ends], 1, 0.5)
    pushes = np.zeros_like(mesh.points)
    np.add.at(pushes, chords.starts, away * shares * (chords.needed_mm - chords.widths_mm))
    return pushes


def _step(points: Points, pushes: Points, links: Ints, may_move: Bools, longest_mm: float) -> None:
    """Spread the pushes along the lines, apply them, and smooth each point as much as it moved."""
    is_near = pushes != 0
    for _ in range(_SPREADING_PASSES + 1):
        is_near[links[is_near[links].any(axis=1)]] = True
    near = np.flatnonzero(is_near)
    links = links[is_near[links].all(axis=1)]
    ones = np.searchsorted(near, links).ravel()
    others = np.searchsorted(near, links[:, ::-1]).ravel()
    degrees = np.bincount(ones, minlength=len(near))

    def neighbours_sum(values: Points) -> Points:
        real, imaginary = (np.bincount(ones, part[others], len(near)) for part in (values.real, values.imag))
        return np.asarray(real + 1j * imaginary)

    moves = pushes[near] * may_move[near]
    for _ in range(_SPREADING_PASSES):
        moves = (moves + neighbours_sum(moves)) / (degrees + 1) * may_move[near]
    sizes = np.minimum(np.abs(moves), longest_mm)
    moved = points[near] + unit(moves) * sizes
    smoothing = _SMOOTHING * (degrees == 2) * sizes / longest_mm
    points[near] = moved + smoothing * (neighbours_sum(moved) / 2 - moved)


def _respaced(path: Points, has_moved: Bools, spacing_mm: float) -> Points:
    """Space points evenly again along each stretch that moved and has grown crowded or sparse."""
    still = np.flatnonzero(~has_moved[1:-1]) + 1
    bounds = np.concatenate([[0], still, [len(path) - 1]])
    parts, done = [], 0
    for start, end in zip(bounds[:-1][np.diff(bounds) > 1], bounds[1:][np.diff(bounds) > 1], strict=True):
        stretch = path[start : end + 1]
        steps_mm = np.abs(np.diff(stretch))
        if steps_mm.min() < spacing_mm / 3 or steps_mm.max() > 1.5 * spacing_mm:
            parts += [path[done:start], resample(stretch, max(round(length(stretch) / spacing_mm), 2) + 1)[:-1]]
            done = end
    return np.concatenate([*parts, path[done:]])


def _untangled(network: Network, moved: dict[int, Points], suspects: Ints) -> tuple[Network, Ints]:
    """Apply the moves, but for those round any piece whose outline would cross itself. Return those pieces too."""
    was_simple = [piece for piece in suspects if shapely.is_valid(network.polygon(piece))]
    tangled = np.zeros(0, int)
    while True:
        result = network.reshaped(moved)
        newly = [piece for piece in was_simple if not shapely.is_valid(result.polygon(piece))]
        if not newly:
            return result, tangled
        tangled = np.union1d(tangled, newly)
        held = np.unique(np.concatenate([network.edges_of(piece) for piece in newly])).tolist()
        held_junctions = {complex(end) for number in held for end in network.edges[number][[0, -1]]}
        moved = {number: path.copy() for number, path in moved.items() if number not in held}
        for number, path in moved.items():
            for end in (0, -1):
                if network.edges[number][end] in held_junctions:
                    path[end] = network.edges[number][end]
