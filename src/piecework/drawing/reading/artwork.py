"""What is read from a drawing."""

from dataclasses import dataclass, replace

import numpy as np

from piecework.core.arrays import Floats, Points
from piecework.core.plane import area, as_xy
from piecework.drawing.colours import Colour

FLATNESS_MM = 0.003
"""The most that a polyline strays from the curve that it was read from."""

_NEARLY_ALL = 0.99
_PAPER = 240


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    """One drawn object, flattened. A closed line ends with its first point."""

    lines_mm: list[Points]
    groups: frozenset[str]  # The names of the groups or layers that hold it, in lower case.
    stroke: Colour | None
    width_mm: float = 0.0
    fill: Colour | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Artwork:
    figures: list[Figure]
    page_mm: complex
    notes: dict[str, Points]
    assumed_unit: str | None  # What a unit was taken for, if the file does not say.

    def scaled(self, factor: float) -> "Artwork":
        figures = [
            replace(each, lines_mm=[line * factor for line in each.lines_mm], width_mm=each.width_mm * factor)
            for each in self.figures
        ]
        notes = {name: points * factor for name, points in self.notes.items()}
        return Artwork(figures=figures, page_mm=self.page_mm * factor, notes=notes, assumed_unit=None)

    def without_background(self) -> "Artwork":
        """Leave out what is not painted, and a filled rectangle that lies behind all else."""
        first, *others = figures = [each for each in self.figures if each.fill or each.stroke] or self.figures
        if others and first.fill and not first.stroke and len(first.lines_mm) == 1:
            corners, rest = (
                as_xy(first.lines_mm[0]),
                as_xy(np.concatenate([np.concatenate(each.lines_mm) for each in others])),
            )
            is_rectangle = abs(area(first.lines_mm[0])) > _NEARLY_ALL * np.ptp(corners, axis=0).prod()
            is_behind = (corners.min(axis=0) <= rest.min(axis=0)).all() and (
                corners.max(axis=0) >= rest.max(axis=0)
            ).all()
            if is_rectangle and is_behind and (min(first.fill) >= _PAPER or self._is_page(corners)):
                figures = others
        return replace(self, figures=figures)

    def _is_page(self, corners: Floats) -> bool:
        return bool(np.ptp(corners, axis=0).prod() > _NEARLY_ALL * self.page_mm.real * self.page_mm.imag)
