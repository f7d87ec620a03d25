"""The pictures that `--explain` writes: what each stage saw and decided."""

from collections.abc import Sequence

import cv2
import numpy as np

from piecework.assembly.boards import SURE, UNPLACED, Assembly
from piecework.assembly.evidence import Evidence
from piecework.core.arrays import Floats, Pixels
from piecework.drawing.colours import AMBER, BLUE, GREEN, INK, RED, WHITE
from piecework.drawing.marks import dot, fill, stroke, with_legend, write
from piecework.jigsaw.draw.page import Page
from piecework.jigsaw.draw.poses import Poses
from piecework.jigsaw.pieces import Piece
from piecework.jigsaw.sides import Sides
from piecework.jigsaw.sighting import Findings

_LINE_WIDTH = 0.02  # As a share of a side.
_STRONG_LOG_ODDS = 5
_CHART_PX = 1200 + 600j
_CHART_MARGIN_PX = 60
_CHART_LOG_ODDS = np.arange(-6, 31)


def draw_outlines(page: Page, found: Findings) -> Pixels:
    canvas = page.pixels.copy()
    for sighting in found.sightings:
        stroke(canvas, page.locate(sighting.outline_px), RED if sighting.flaw else BLUE, 2, closed=True)
    return with_legend(canvas, [(BLUE, "a clear piece"), (RED, "cut off, touching or oddly shaped")])


def draw_sides(page: Page, pieces: Sequence[Piece], wanted: Sequence[int], sides: Sides) -> Pixels:
    canvas = page.pixels // 2
    kinds = np.where(sides.border_log_odds > 0, 0, sides.kinds).reshape(-1, 4)
    for index in wanted:
        piece = pieces[index]
        outline = page.locate(piece.sighting.outline_px)
        for start, stop, kind in zip(
            piece.corner_indices, np.roll(piece.corner_indices, -1), kinds[index], strict=True
        ):
            side = np.roll(outline, -start)[: (stop - start) % len(outline) + 1]
            stroke(canvas, side, {1: AMBER, -1: BLUE, 0: GREEN}[kind], _LINE_WIDTH * page.side_px)
        for corner in page.locate(piece.corners_px):
            dot(canvas, corner, 2 * _LINE_WIDTH * page.side_px, WHITE)
    return with_legend(canvas, [(WHITE, "corner"), (AMBER, "tab"), (BLUE, "socket"), (GREEN, "flat")])


def draw_scores(evidence: Evidence, assembly: Assembly) -> Pixels:
    """Chart the log-odds of the joins made beside those of each side's best other mate. Overlap means doubt."""
    layout = assembly.layout
    others = layout.mates()[evidence.pairs[:, 0]] != evidence.pairs[:, 1]
    runners_up = np.full(4 * evidence.piece_count, -np.inf)
    np.maximum.at(runners_up, evidence.pairs[others], evidence.pair_log_odds[others, None])
    counts = [
        _histogram(np.repeat(evidence.log_odds(layout.joins()), 2)),
        _histogram(runners_up[np.isfinite(runners_up)]),
    ]

    canvas = np.full((int(_CHART_PX.imag), int(_CHART_PX.real), 3), INK, np.uint8)
    origin = complex(_CHART_MARGIN_PX, _CHART_PX.imag - _CHART_MARGIN_PX)
    step_px = (_CHART_PX.real - 2 * _CHART_MARGIN_PX) / (len(_CHART_LOG_ODDS) - 1)
    px_per_count = (origin.imag - _CHART_MARGIN_PX) / max(np.max(counts), 1)
    for series, colour in enumerate((GREEN, AMBER)):
        for index in np.flatnonzero(counts[series]):
            bar = (
                np.array([0, 0.42, 0.42, 0]) * step_px
                - 1j * np.array([0, 0, 1, 1]) * counts[series][index] * px_per_count
            )
            fill(canvas, origin + (index + 0.45 * series) * step_px + bar, colour)
    for index in np.flatnonzero(_CHART_LOG_ODDS % 5 == 0):
        write(canvas, [str(_CHART_LOG_ODDS[index])], origin + index * step_px + 25j, 20, WHITE)
    return with_legend(
        canvas, [(WHITE, "sides, by the log-odds of:"), (GREEN, "the join made"), (AMBER, "the runner-up")]
    )


def draw_joins(assembled: Pixels, poses: Poses, evidence: Evidence, assembly: Assembly) -> Pixels:
    canvas, joins = assembled // 2, assembly.layout.joins()
    centres = poses.corners_px.mean(axis=1)
    for (start, end), log_odds in zip(centres[joins // 4], evidence.log_odds(joins), strict=True):
        colour = GREEN if log_odds > _STRONG_LOG_ODDS else AMBER if log_odds > 0 else RED
        stroke(canvas, start + (end - start) * np.array([0.2, 0.8]), colour, 4 * _LINE_WIDTH * poses.side_px)
    return with_legend(canvas, [(GREEN, "fits well"), (AMBER, "fits weakly"), (RED, "does not fit")])


def draw_confidence(assembled: Pixels, poses: Poses, assembly: Assembly) -> Pixels:
    tints = assembled.copy()
    for index in np.flatnonzero(assembly.board_numbers != UNPLACED):
        confidence = assembly.confidences[index]
        fill(tints, poses.corners_px[index], GREEN if confidence >= SURE else AMBER if confidence >= 0.5 else RED)
    canvas = cv2.addWeighted(assembled, 0.45, tints, 0.55, 0)
    return with_legend(canvas, [(GREEN, "sure"), (AMBER, "more likely than not"), (RED, "a guess")])


def _histogram(log_odds: Floats) -> Floats:
    return np.histogram(np.clip(log_odds, _CHART_LOG_ODDS[0], _CHART_LOG_ODDS[-1]), _CHART_LOG_ODDS)[0]
