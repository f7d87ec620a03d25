"""Find the rows and columns of a built part, from the crossings that the detector saw in it and the tabs on its rim.

A node of the lattice is a complex number, `column + 1j * row`. The lattice may bend, as a puzzle on a table does.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import label
from scipy.spatial import KDTree

from piecework.core.arrays import Ints, Points
from piecework.core.plane import area, as_xy, cross, dot, unit
from piecework.jigsaw.detect.cardboard import Cardboard
from piecework.jigsaw.detect.detection import Part
from piecework.jigsaw.grid.corners import find_corners
from piecework.jigsaw.grid.tabs import Tabs, find_tabs

CORNER_NODES = np.array([0, 1, 1 + 1j, 1j])
"""From the node at the top left of a cell to its corners, clockwise."""

_STEPS = (1, 1j, -1, -1j)
_BODY = np.append([0, 0.08, -0.08, 0.08j, -0.08j], 0.65 * (CORNER_NODES - 0.5 - 0.5j))  # Points that no tab reaches.
# These bound the time. A seed is four crossings that may be a cell.
_NEIGHBOURS_TRIED = 7  # The nearest crossings, itself included, among which a crossing's seeds are sought.
_MOST_SEEDS = 400  # Crossings at which seeds are sought.
_SEEDS_GROWN = 4  # The best ones.
# Tuned on simulated half-done tables, and on the real ones of docs/figures.md. Lengths are in sides.
_EDGE_RANGE = (0.55, 1.65)  # The shortest and the longest edge of a seed.
_MOST_SKEW = 0.45  # The cosine of the angle at a seed's corner.
_CLOSURE = 0.2  # How far its fourth corner may be from where the other three put it.
_SNAP = 0.24  # A node moves to a crossing that is this near...
_TAB_SNAP = 0.32  # ...and a side takes a tab whose foot is this near its middle.
_TAB_ALIGNMENT = 0.85  # The cosine between a tab's neck and its side.
_TAB_CLEARANCE = 0.2  # A crossing that is nearer to a tab is false.
_TAB_WEIGHT = 2.0  # Of a tab in predicting a node, where a crossing has one.
_OFF_CARDBOARD = 0.35  # A node that is further from the part is not placed.
_FIT_REACH_CELLS = 2.5  # What was seen counts less and less towards a node, over this distance.
_SEED_WEIGHT = 0.3  # Of the seed's axes in that prediction.
_MOST_GUESSES = 5  # Nodes in a row with no crossing or tab seen, as on a part whose seams do not show.
_LAID_SHARE = 0.7  # Of the points of a cell's body, more than this are cardboard if a piece is there.
_AREA_TOLERANCE = 0.2  # If the cells' area misses the part's by this share, their seed was false.
_EXPLAINED_SHARE = 0.88  # Once this share of the crossings and tabs lies on a lattice, no more seeds are grown...
_FEW_CROSSINGS = 8  # ...unless the part has no more crossings than this.
_LARGEST_PAIR = 3.0  # In square sides. A part up to this size may be two pieces that show no seam.
_LEAST_SEEN_SHARE = 0.3  # Crossings and tabs, as a share of the nodes. With fewer, the cut may have no grid.
_LEAST_FINISHED_LINES = 5  # The rows, and the columns, of a part that is taken for a finished puzzle.
_SCRAP_SHARE = 0.25  # A separate group of cells up to this share of the largest is clutter.


@dataclass(frozen=True, slots=True)
class Lattice:
    cells: Ints  # (pieces, 2): the row and column of each piece in the part.
    corners_px: Points  # (pieces, 4), clockwise from the top left.
    is_finished: bool = False  # Whether it is a full rectangle with no tabs round it.


def fit_lattice(part: Part) -> Lattice | None:
    """Return the cells of a part, or None if it shows no grid."""
    cardboard, tabs = Cardboard.of(part), find_tabs(part, part.side_px)
    # No corner lies on a tab, though the network now and then sees one there.
    on_tabs_px = np.concatenate([tabs.feet_px, (tabs.feet_px + tabs.heads_px) / 2, tabs.heads_px])
    to_tabs_px = np.abs(part.crossings_px[:, None] - on_tabs_px).min(axis=1, initial=np.inf)
    crossings_px = part.crossings_px[to_tabs_px > _TAB_CLEARANCE * part.side_px]
    best, best_count = None, -1
    for corners_px in [*_seeds(crossings_px, part.side_px)[:_SEEDS_GROWN], *_seeds_of_a_pair(part, tabs)]:
        growth = _Growth(crossings_px, tabs, corners_px, cardboard)
        lattice = growth.cells()
        is_whole = abs(area(lattice.corners_px).sum() / part.area_px2 - 1) < _AREA_TOLERANCE and len(lattice.cells) > 1
        is_seen = len(growth.seen) > _LEAST_SEEN_SHARE * len(growth.places_px)
        if is_whole and is_seen and growth.explained_count > best_count:
            best, best_count = _without_scraps(lattice), growth.explained_count
            best = replace(best, is_finished=_is_finished(best.cells, growth.tab_count))
        if (
            best_count > _EXPLAINED_SHARE * (len(crossings_px) + len(tabs.feet_px))
            and len(crossings_px) > _FEW_CROSSINGS
        ):
            break
    return best


def _is_finished(cells: Ints, tab_count: int) -> bool:
    """A pale border on a pale table is traced raggedly, but an unfinished edge would have a tab on every side."""
    rows, cols = (np.ptp(cells, axis=0) + 1).tolist()
    return bool(
        len(cells) == rows * cols and min(rows, cols) >= _LEAST_FINISHED_LINES and tab_count < min(rows, cols) / 2
    )


def _without_scraps(lattice: Lattice) -> Lattice:
    """Leave out small groups of cells that share no side with the rest: they are clutter that touches the part."""
    rows, cols = (lattice.cells - lattice.cells.min(axis=0)).T
    is_laid = np.zeros((rows.max() + 1, cols.max() + 1), bool)
    is_laid[rows, cols] = True
    groups = label(is_laid)[0][rows, cols]
    sizes = np.bincount(groups)
    is_kept = sizes[groups] > _SCRAP_SHARE * sizes.max()
    return Lattice(lattice.cells[is_kept], lattice.corners_px[is_kept])


def _seeds_of_a_pair(part: Part, tabs: Tabs) -> list[Points]:
    """Return the squarer half of a small part, in case it is a pair that shows no seam."""
    if part.area_px2 > _LARGEST_PAIR * part.side_px**2:
        return []
    rectangles = [corners.points] if (corners := find_corners(part.outline_px)) else []
    if len(tabs.feet_px):
        rectangles.append(_rectangle_under(tabs, part))
    seeds = []
    for rectangle in rectangles:
        rolled = (np.roll(rectangle, turn) for turn in range(2))
        halves = [np.array([a, (a + b) / 2, (c + d) / 2, d]) for a, b, c, d in rolled]
        seeds.append(min(halves, key=lambda half: abs(np.log(abs((half[1] - half[0]) / (half[3] - half[0]))))))
    return seeds


def _rectangle_under(tabs: Tabs, part: Part) -> Points:
    """Return the corners of the rectangle on whose sides the tabs stand. A side with no tab lies on the outline."""
    # The fourth power is the same for all four sides.
    axis = np.exp(1j * np.angle((tabs.headings**4).sum()) / 4)
    reaches_px = []
    for outward in axis * np.array(_STEPS):
        feet_px = dot(tabs.feet_px - part.centre_px, outward)
        is_on_side = (feet_px > 0) & (np.abs(cross(tabs.headings, outward)) > _TAB_ALIGNMENT)
        outline_px = dot(part.outline_px - part.centre_px, outward)
        reaches_px.append(np.median(feet_px[is_on_side]) if is_on_side.any() else outline_px.max())
    right, down, left, up = reaches_px
    corners = np.array([-left - 1j * up, right - 1j * up, right + 1j * down, -left + 1j * down])
    return np.asarray(part.centre_px + axis * corners)


def _seeds(crossings_px: Points, side_px: float) -> list[Points]:
    """Return foursomes of crossings that make a cell, clockwise. The most typical and regular come first."""
    if len(crossings_px) < 4:
        return []
    tree = KDTree(as_xy(crossings_px))
    origins = np.arange(len(crossings_px))[:: 1 + len(crossings_px) // _MOST_SEEDS]
    near = np.asarray(tree.query(as_xy(crossings_px[origins]), min(_NEIGHBOURS_TRIED, len(crossings_px)))[1])[:, 1:]
    first, right, below = (
        each.ravel() for each in np.broadcast_arrays(origins[:, None, None], near[:, :, None], near[:, None])
    )
    across, down = ((crossings_px[each] - crossings_px[first]) / side_px for each in (right, below))
    misses_px, opposite = map(np.asarray, tree.query(as_xy(crossings_px[first] + side_px * (across + down))))
    skews = np.abs(np.cos(np.angle(down / across)))
    lengths = np.abs([across, down])
    is_cell = (cross(across, down) > 0) & (skews < _MOST_SKEW) & (misses_px < _CLOSURE * side_px)
    is_cell &= (lengths.min(axis=0) > _EDGE_RANGE[0]) & (lengths.max(axis=0) < _EDGE_RANGE[1])
    if not is_cell.any():
        return []
    log_areas = np.log(cross(across, down)[is_cell])
    # Two cells side by side, or a cell's diagonals, also make a rectangle, but a larger one.
    costs = np.abs(log_areas - np.quantile(log_areas, 0.35)) + skews[is_cell] + misses_px[is_cell] / side_px
    return list(
        crossings_px[np.column_stack([first, right, opposite, below])[is_cell][np.argsort(costs, kind="stable")]]
    )


class _Growth:
    """Spreads from one cell, node by node. Each node is predicted by what was seen round it, and snaps to a crossing.

    A tab is seen at the point midway between two nodes.
    """

    def __init__(self, crossings_px: Points, tabs: Tabs, seed_px: Points, cardboard: Cardboard) -> None:
        self._crossings_px, self._tabs, self._cardboard = crossings_px, tabs, cardboard
        self._axes_px = np.array([seed_px[1] - seed_px[0], seed_px[3] - seed_px[0]])
        self._side_px = float(np.sqrt(area(seed_px)))
        self.places_px: dict[complex, complex] = dict(zip(CORNER_NODES.tolist(), seed_px.tolist(), strict=True))
        self.seen = dict(self.places_px)
        self._is_used = np.abs(crossings_px[:, None] - seed_px).min(axis=1) < _SNAP * self._side_px
        self._is_tab_used = np.zeros(len(tabs.feet_px), bool)
        for node, step, start_px, stop_px in zip(CORNER_NODES, _STEPS, seed_px, np.roll(seed_px, -1), strict=True):
            self._snap_tab(complex(node + step / 2), start_px, stop_px)
        self._grow()
        for node in self.places_px.keys() - self.seen.keys():
            self.places_px[node] = self._predict(node)

    @property
    def explained_count(self) -> int:
        """How many crossings and tabs lie on the lattice."""
        return int(self._is_used.sum()) + self.tab_count

    @property
    def tab_count(self) -> int:
        return int(self._is_tab_used.sum())

    def cells(self) -> Lattice:
        """Return the cells whose bodies are cardboard."""
        candidates = sorted(
            {node - corner for node in self.places_px for corner in CORNER_NODES.tolist()},
            key=lambda node: (node.imag, node.real),
        )
        origins = np.array(
            [each for each in candidates if sum(each + corner in self.places_px for corner in CORNER_NODES) >= 3]
        )
        corners_px = np.array(
            [
                [self.places_px.get(node) or self._predict(node) for node in (origin + CORNER_NODES).tolist()]
                for origin in origins
            ]
        )
        across, down = corners_px @ np.array([-1, 1, 1, -1]) / 2, corners_px @ np.array([-1, -1, 1, 1]) / 2
        bodies_px = corners_px.mean(axis=1, keepdims=True) + across[:, None] * _BODY.real + down[:, None] * _BODY.imag
        is_laid = (self._cardboard.distances_px(bodies_px) == 0).mean(axis=1) > _LAID_SHARE
        return Lattice(as_xy(origins)[is_laid, ::-1].astype(int), corners_px[is_laid])

    def _grow(self) -> None:
        # Nodes that were reached with the fewest guesses go first, and of those the nearest to the seed.
        waiting = [(0, 0.0, (node + step).real, (node + step).imag) for node in self.places_px for step in _STEPS]
        heapq.heapify(waiting)
        tried = set(self.places_px)
        while waiting:
            guesses, _, col, row = heapq.heappop(waiting)
            node = complex(col, row)
            if node in tried:
                continue
            tried.add(node)
            if (is_seen := self._place(node)) is None or (guesses := 0 if is_seen else guesses + 1) > _MOST_GUESSES:
                continue
            for onward in {node + step for step in _STEPS} - tried:
                heapq.heappush(waiting, (guesses, abs(onward), onward.real, onward.imag))

    def _place(self, node: complex) -> bool | None:
        """Place a node, and tell whether anything was seen there. Return None if it is off the part."""
        place_px = self._predict(node)
        sides = [step for step in _STEPS if node - step in self.places_px]
        has_tab = sum(self._snap_tab(node - step / 2, self.places_px[node - step], place_px) for step in sides) > 0
        place_px = self._predict(node) if has_tab else place_px
        distances_px = np.where(self._is_used, np.inf, np.abs(self._crossings_px - place_px))
        if distances_px.min(initial=np.inf) < _SNAP * self._side_px:
            self._is_used[distances_px.argmin()] = True
            self.places_px[node] = self.seen[node] = complex(self._crossings_px[distances_px.argmin()])
            return True
        if self._cardboard.distances_px(np.array([[place_px]]))[0, 0] > _OFF_CARDBOARD * self._side_px:
            return None
        self.places_px[node] = place_px
        return has_tab

    def _snap_tab(self, middle: complex, start_px: complex, stop_px: complex) -> bool:
        """Take note of the tab that stands on a side, if one does."""
        is_along = np.abs(dot(self._tabs.headings, unit(np.array(stop_px - start_px)))) > _TAB_ALIGNMENT
        distances_px = np.where(
            is_along & ~self._is_tab_used, np.abs(self._tabs.feet_px - (start_px + stop_px) / 2), np.inf
        )
        if distances_px.min(initial=np.inf) > _TAB_SNAP * self._side_px:
            return False
        self._is_tab_used[distances_px.argmin()] = True
        self.seen[middle] = complex(self._tabs.feet_px[distances_px.argmin()])
        return True

    def _predict(self, node: complex) -> complex:
        """Return where an affine fit to what was seen near a node puts it. The seed's axes steady the fit."""
        offsets = np.fromiter(self.seen, complex) - node
        distances = np.abs(offsets)
        near = np.flatnonzero(distances < distances.min() + 2 * _FIT_REACH_CELLS)
        weights = np.exp(-(((distances[near] - distances.min()) / _FIT_REACH_CELLS) ** 2))
        weights *= np.where((offsets[near].real + offsets[near].imag) % 1 == 0, 1, _TAB_WEIGHT)
        terms = np.column_stack([np.ones(len(near)), offsets[near].real, offsets[near].imag])
        prior = np.diag([0, _SEED_WEIGHT, _SEED_WEIGHT])
        pulls = (terms.T * weights) @ np.fromiter(self.seen.values(), complex)[near] + prior[:, 1:] @ self._axes_px
        return complex(np.linalg.solve((terms.T * weights) @ terms + prior, pulls)[0])
