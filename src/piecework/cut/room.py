"""Fit the whimsies on a board, and make sure that what is left has room for the pieces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from piecework.core.errors import InputError
from piecework.core.limits import MAX_BOARD_MM, MAX_CUT_LENGTH_IN_NECKS
from piecework.cut.board.layout import Board
from piecework.cut.board.materials import LEAST_NECK_MM
from piecework.cut.board.outline import round_off_tips
from piecework.cut.board.silhouettes import Silhouette
from piecework.cut.board.whimsies import PlacedWhimsy, Whimsy, place_whimsies
from piecework.cut.geometry.shapes import Region, corner_and_size, long_side, transformed

# These are judgements, with no tuning on record.
_MOST_STEPS = 8  # Towards a setting that works. Whimsies change their size with it, so one step may not be enough.
_CROWDED = 0.85  # The step when a whimsy finds no place at all.


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """The settings that decide how large the pieces are."""

    outline: Region
    whimsies: Sequence[tuple[Whimsy, Silhouette]]
    pieces: int  # Whimsies included.
    neck_mm: float
    least_side_necks: float
    seed: int

    @property
    def count(self) -> int:
        return self.pieces - len(self.whimsies)

    def laid_out(self) -> tuple[Board, list[PlacedWhimsy], list[str]]:
        """Return the board with its whimsies, what became of each, and what the maker should be told."""
        outline, notes = round_off_tips(self.outline, self.neck_mm)
        side_mm, rng = np.sqrt(outline.area / self.pieces), np.random.default_rng(self.seed)
        board, placed, whimsy_notes = place_whimsies(outline, self.whimsies, side_mm, self.neck_mm, rng)
        return board, placed, [*notes, *whimsy_notes]

    def roominess(self, free_area: float) -> float:
        """Return the side of a piece over the least that would do."""
        return float(np.sqrt(free_area / self.count) / (self.least_side_necks * self.neck_mm))


def lay_out(plan: Plan, kind: str, line_in_sides: float, kerf_mm: float) -> tuple[Board, list[PlacedWhimsy], list[str]]:
    """Return `plan.laid_out()`, or refuse pieces too small for their necks and say what would work."""
    if plan.count < 2:
        raise InputError(f"The count of pieces includes the whimsies. Give {len(plan.whimsies) + 2} or more.")
    side_mm = np.sqrt(plan.outline.area / plan.pieces)
    if (finest_mm := line_in_sides * side_mm * plan.pieces / MAX_CUT_LENGTH_IN_NECKS) > plan.neck_mm:
        raise InputError(
            f"Necks of {plan.neck_mm:g} mm are too fine to check on this board. Give {finest_mm + 0.05:.1f} mm."
        )
    free_area = plan.outline.area
    if plan.roominess(free_area) >= 1:
        board, placed, notes = plan.laid_out()
        if plan.roominess(free_area := board.free.area) >= 1:
            return board, placed, notes
    remedies = _remedies(plan, plan.roominess(free_area), kerf_mm)
    advice = f"These would work: {', or '.join(remedies)}." if remedies else "Give a larger board, or fewer whimsies."
    raise InputError(
        f"{plan.pieces} pieces would be {np.sqrt(free_area / plan.count):.1f} mm across, and {kind} pieces with necks "
        f"of {plan.neck_mm:g} mm need {plan.least_side_necks * plan.neck_mm:g} mm. {advice}"
    )


def _remedies(plan: Plan, roominess: float, kerf_mm: float) -> list[str]:
    """Return changes of one setting each. Every one has been tried, with the whimsies in place."""

    def fewer(tried: Plan, ratio: float) -> Plan | None:
        count = min(int(tried.count * ratio**2), tried.count - 1)
        return replace(tried, pieces=count + len(tried.whimsies)) if count >= 2 else None

    def larger(tried: Plan, ratio: float) -> Plan | None:
        long_mm = np.floor(long_side(tried.outline) / ratio) + 1
        outline = transformed(plan.outline, long_mm / long_side(plan.outline))
        return replace(tried, outline=outline) if long_mm <= MAX_BOARD_MM else None

    def finer(tried: Plan, ratio: float) -> Plan | None:
        neck_mm = (np.ceil(100 * tried.neck_mm * ratio) - 1) / 100
        return replace(tried, neck_mm=neck_mm) if neck_mm >= max(2 * kerf_mm, LEAST_NECK_MM) else None

    remedies = []
    if found := _working(plan, roominess, fewer):
        remedies.append(f"{found.pieces} pieces")
    if found := _working(plan, roominess, larger):
        size_mm = corner_and_size(found.outline)[1]
        remedies.append(f"a board of {np.ceil(round(size_mm.real, 6)):g}x{np.ceil(round(size_mm.imag, 6)):g} mm")
    if found := _working(plan, roominess, finer):
        remedies.append(f"necks of {found.neck_mm:g} mm")
    return remedies


def _working(plan: Plan, roominess: float, changed: Callable[[Plan, float], Plan | None]) -> Plan | None:
    """Change one setting by as much as the pieces are too small, again and again until they are not."""
    for _ in range(_MOST_STEPS):
        if (tried := changed(plan, roominess)) is None:
            return None
        plan = tried
        try:
            roominess = plan.roominess(plan.laid_out()[0].free.area)
        except InputError:
            roominess = _CROWDED
        if roominess >= 1:
            return plan
    return None
