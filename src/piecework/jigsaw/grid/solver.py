"""Solve a puzzle of four-sided pieces in two steps: `match_grid` from the photos alone, and then `lay_out`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.assembly.assemble import Search, assemble
from piecework.assembly.boards import SURE, Assembly
from piecework.assembly.rules import Rule, check_rules
from piecework.core.arrays import Floats, Ints
from piecework.core.progress import Progress
from piecework.jigsaw.detect.detection import Key
from piecework.jigsaw.detect.photos import DetectedPhotos
from piecework.jigsaw.grid.backs import turn_backs_over
from piecework.jigsaw.grid.box_evidence import with_box
from piecework.jigsaw.grid.built import Built, built_sides, gather_built
from piecework.jigsaw.grid.features import GridFeatures
from piecework.jigsaw.grid.lattice import fit_lattice
from piecework.jigsaw.grid.matching import Matching, match_by, match_sides
from piecework.jigsaw.grid.parameters import Parameters
from piecework.jigsaw.grid.pieces import Piece, flatten_and_gather
from piecework.jigsaw.grid.poses import as_layout
from piecework.jigsaw.grid.refinement import assemble_and_refine
from piecework.jigsaw.grid.resemblances import find_resemblances
from piecework.jigsaw.grid.sides import split_sides
from piecework.jigsaw.grid.strays import without_strays
from piecework.jigsaw.identity.duplicates import chain_duplicates, find_duplicates, surplus_duplicates
from piecework.jigsaw.identity.history import History
from piecework.jigsaw.identity.resemblance import Resemblance
from piecework.jigsaw.layout import BoxCandidates, Layout

_RINGS_LIFTED = 2  # Of the neighbours round a corrected piece.
_PHOTOS_FOR_SCALE = 2  # Earlier ones that are measured again beside new ones, which may hold too few pieces to tell.
# Tuned on the real jigsaws and the simulated random cuts of docs/figures.md.
_LEAST_CLEAR_SHARE = 0.5  # Of the unflawed outlines. With fewer four-sided ones than this, the cut is no grid.


@dataclass(frozen=True, slots=True, kw_only=True)
class GridMatch:
    """What the photos alone say, before the box and the user are heeded."""

    detected: DetectedPhotos
    features: GridFeatures
    matching: Matching

    @property
    def keys(self) -> list[Key]:
        """Those of the loose pieces, in the order by which rules name them."""
        return [piece.key for piece in self.features.pieces]

    def draft(self) -> Layout:
        return as_layout(self.detected, self.features, self.matching, self.features.assembly)

    def lay_out(self, rules: Sequence[Rule], box: BoxCandidates | None, search: Search, progress: Progress) -> Layout:
        """Return the layout that obeys the rules, with help from the box. Raise ContradictionError if none can."""
        pieces, matching = self.features.pieces, self.matching
        check_rules(rules)
        evidence = matching.evidence
        if rules or search.strategy != "merge" or (box and pieces and not self.features.assembly.is_settled):
            evidence = with_box(evidence, pieces, box) if box else evidence
            assembly = assemble(evidence, search, progress, rules, self._undisturbed_joins(rules))
        else:
            assembly = self.features.assembly
        vouched_for = {piece for rule in rules for piece in (rule.first, rule.second) if rule.fits}
        assembly = without_strays(assembly, matching, evidence, pieces, vouched_for)
        return as_layout(self.detected, self.features, matching, assembly)

    def _undisturbed_joins(self, rules: Sequence[Rule]) -> Ints | None:
        """Return the sure joins of a large puzzle that lie well away from every piece that a rule names."""
        if self.matching.start is None:
            return None
        assembly = self.features.assembly
        joins = assembly.layout.joins()
        is_near = np.isin(np.arange(len(assembly.cells)), [(rule.first, rule.second) for rule in rules])
        for _ in range(_RINGS_LIFTED):
            is_near[joins[is_near[joins // 4].any(axis=1)] // 4] = True
        return np.asarray(joins[((assembly.confidences >= SURE) & ~is_near)[joins // 4].all(axis=1)])


def match_grid(detected: DetectedPhotos, history: History, search: Search, progress: Progress) -> GridMatch | None:
    """Score the sides against each other, and assemble them. Return None if the cut is plainly no grid."""
    lattices = {key: lattice for key, part in detected.parts.items() if (lattice := fit_lattice(part))}
    flattenings, pieces = flatten_and_gather(detected.detections, lattices)
    built = gather_built(lattices, history.shared_parts, history.batches)
    unflawed_count = sum(each.flaw is None for found in detected.detections for each in found.pieces)
    if not flattenings or sum(piece.is_clear for piece in pieces) < _LEAST_CLEAR_SHARE * unflawed_count:
        return None
    resemblances = find_resemblances(pieces)
    duplicates = find_duplicates(detected.detections, history.batches, resemblances) | built.duplicates
    table = _Table(detected, built, tuple(flattenings), history.laid, search, progress)
    return table.match_each_once(pieces, duplicates, resemblances, None)


def extend_grid(
    detected: DetectedPhotos, history: History, earlier: GridFeatures, search: Search, progress: Progress
) -> GridMatch | None:
    """Do as `match_grid` does, going on from an earlier solve of all but the last photos. No photo may show a part."""
    old_count = len(earlier.flattenings)
    first = max(old_count - _PHOTOS_FOR_SCALE, 0)
    flattenings, recent = flatten_and_gather(detected.detections[first:], {})
    if not flattenings:
        return match_grid(detected, history, search, progress)
    added = [replace(piece, photo=first + piece.photo) for piece in recent if first + piece.photo >= old_count]
    pieces = [*earlier.pieces, *added]
    resemblances = find_resemblances(pieces, first_photo=old_count)
    duplicates = chain_duplicates(
        earlier.duplicates, find_duplicates(detected.detections, history.batches, resemblances)
    )
    all_flattenings = (*earlier.flattenings, *flattenings[old_count - first :])
    table = _Table(detected, earlier.built, all_flattenings, history.laid, search, progress)
    return table.match_each_once(pieces, duplicates, resemblances, earlier)


def recall_grid(detected: DetectedPhotos, features: GridFeatures) -> GridMatch:
    """Return the match that an earlier solve made of the same photos."""
    sides = split_sides(features.pieces).joined(built_sides(features.built, detected, features.flattenings))
    return GridMatch(detected=detected, features=features, matching=match_by(features.parameters, sides))


@dataclass(frozen=True, slots=True)
class _Table:
    """What stays the same while the loose pieces are matched."""

    detected: DetectedPhotos
    built: Built
    flattenings: tuple[Floats, ...]
    laid: frozenset[Key]
    search: Search
    progress: Progress

    def match_each_once(
        self,
        pieces: Sequence[Piece],
        duplicates: dict[Key, Key],
        resemblances: Sequence[Resemblance],
        earlier: GridFeatures | None,
    ) -> GridMatch | None:
        """Match the pieces that are neither duplicates nor laid, and again whenever more duplicates show."""
        while True:
            pieces = [piece for piece in pieces if piece.key not in duplicates and piece.key not in self.laid]
            if not pieces and not self.built.keys:
                return None
            match = self._match(pieces, duplicates, earlier.parameters_for(pieces) if earlier else None)
            # Blank duplicates show themselves only once a board is complete without them.
            surplus = surplus_duplicates(resemblances, _on_complete_boards(match))
            if not surplus:
                return match
            pieces, earlier, duplicates = match.features.pieces, match.features, chain_duplicates(duplicates, surplus)

    def _match(self, pieces: Sequence[Piece], duplicates: dict[Key, Key], earlier: Parameters | None) -> GridMatch:
        def assembled(matching: Matching) -> Assembly:
            search = replace(self.search, strategy="merge")
            return assemble(matching.evidence, search, self.progress, start=matching.start)

        rims = built_sides(self.built, self.detected, self.flattenings)
        pieces, matching, assembly = assemble_and_refine(self.detected, pieces, rims, assembled, self.progress, earlier)
        if with_backs := turn_backs_over(pieces, matching, assembly):
            pieces, matching = with_backs, match_sides(split_sides(with_backs).joined(rims), self.progress)
            assembly = assembled(matching)
        features = GridFeatures(
            pieces=tuple(pieces),
            built=self.built,
            flattenings=self.flattenings,
            duplicates=duplicates,
            laid=self.laid,
            parameters=matching.parameters,
            assembly=assembly,
        )
        return GridMatch(detected=self.detected, features=features, matching=matching)


def _on_complete_boards(match: GridMatch) -> dict[Key, bool]:
    assembly = match.features.assembly
    complete = {number for number, board in enumerate(assembly.boards) if board.complete}
    return {key: number in complete for key, number in zip(match.keys, assembly.board_numbers, strict=False)}
