"""The user's own photo, with each piece's name and place written on it."""

from collections.abc import Sequence

import numpy as np

from piecework.assembly.solution import SURE, Placement
from piecework.core.arrays import Pixels
from piecework.jigsaw.draw.marks import AMBER, INK, RED, WHITE, Page, dot, fill, stroke, with_legend, write
from piecework.jigsaw.verdict import Fate

# As shares of a side.
_BADGE_RADIUS = 0.31
_TEXT_SIZE = 0.135
_ARROW = np.array([0.56, 0.35 + 0.13j, 0.35 - 0.13j])
_LINE_WIDTH = 0.02


def label_photo(page: Page, fates: Sequence[Fate], several_boards: bool) -> Pixels:
    canvas, side_px = page.pixels.copy(), page.side_px
    for fate in fates:
        centre, placement = complex(page.locate(fate.sighting.centre_px)), fate.placement
        if fate.problem:
            stroke(canvas, page.locate(fate.sighting.outline_px), RED, _LINE_WIDTH * side_px, closed=True)
        if fate.problem and (placement is None or placement.board is None):
            lines, paper, ink = [fate.name, fate.problem.kind], RED, WHITE
        elif fate.same_as:
            lines, paper, ink = ["see", fate.same_as], INK, WHITE
        elif placement:
            lines, ink = _place(placement, several_boards), INK
            paper = WHITE if placement.confidence >= SURE else AMBER
            arrow = centre + _ARROW * side_px * -1j * np.exp(-1j * np.radians(placement.turn_deg))
            stroke(canvas, arrow, INK, _LINE_WIDTH * side_px, closed=True)
            fill(canvas, arrow, paper)
        dot(canvas, centre, (_BADGE_RADIUS + _LINE_WIDTH / 2) * side_px, INK)
        dot(canvas, centre, _BADGE_RADIUS * side_px, paper)
        write(canvas, lines, centre, _TEXT_SIZE * side_px * min(1, 7.5 / max(map(len, lines))), ink)
    legend = [(WHITE, "r: row, c: column, from 1. The arrow points up."), (AMBER, "doubtful"), (RED, "not placed")]
    return with_legend(canvas, legend)


def _place(placement: Placement, several_boards: bool) -> list[str]:
    if placement.board is None or placement.row is None or placement.col is None:
        return [placement.name]
    lines = [placement.name, f"r{placement.row + 1} c{placement.col + 1}"]
    return [*lines, f"grp {placement.board + 1}"] if several_boards else lines
