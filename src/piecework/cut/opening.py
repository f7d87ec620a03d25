"""Open a cut file: its pieces, what is wrong with its lines, and whatever else it shows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.core.limits import MAX_BOARD_MM, MAX_CUT_LENGTH_IN_NECKS
from piecework.core.plane import length
from piecework.cut.board.silhouettes import unread_notes
from piecework.cut.export.sheets import CUT_LAYER, ENGRAVE_LAYER, MARKS_LAYER
from piecework.cut.faults.cleanup import clean_up
from piecework.cut.faults.detection import Fault
from piecework.cut.faults.finishing import KnownCurves
from piecework.cut.geometry.network import Markers, Network
from piecework.drawing.reading import read_artwork
from piecework.drawing.reading.artwork import Artwork, Figure, lines_of
from piecework.drawing.sheet import Layer, Shape, Text

_FAULT_LAYER = "faults"  # The first release ringed the faults in the cut file itself, on this layer.
_HAIRLINE_MM = 0.1  # The width of a line that the file gives none.


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenCut:
    network: Network
    line_faults: list[Fault]  # The gaps, stray lines and doubled lines, which the network no longer has.
    page_mm: complex
    cut_figures: list[Figure]
    engraved: list[Figure]
    marks: list[Figure]
    texts: list[Text]
    notes: list[str]

    @property
    def engraving(self) -> list[Points]:
        return lines_of(self.engraved)

    def known_curves(self) -> KnownCurves:
        return KnownCurves([curve for figure in self.cut_figures for curve in figure.curves_mm])

    def other_layers(self) -> list[Layer]:
        """Return all that the file shows besides the cut, to be written again beside it."""
        marks = Layer(MARKS_LAYER, [*map(_as_shape, self.marks), *self.texts])
        return [layer for layer in (marks, Layer(ENGRAVE_LAYER, list(map(_as_shape, self.engraved)))) if layer.items]

    def notes_on_writing(self) -> list[str]:
        """Return what the user should know of how those layers change when they are written again."""
        if not self.texts:
            return []
        return [f"Lines of text were kept on the layer named marks, in a plain font ({len(self.texts)})."]


def open_cut(
    path: Path, neck_mm: float, width_mm: float | None = None, whimsies_at_mm: Iterable[tuple[float, float]] = ()
) -> OpenCut:
    """Read a file, scaled to a width if one is given, and build the network of its cut lines."""
    drawn = read_artwork(path)
    drawn = replace(drawn, figures=[each for each in drawn.figures if _FAULT_LAYER not in each.groups] or drawn.figures)
    scaled = _at_width(drawn, width_mm, path)
    artwork = scaled.on_its_page()
    cut_figures, others = _split_layers(artwork)
    lines = lines_of(cut_figures)
    points = np.concatenate(lines)
    too_wide = max(np.ptp(points.real), np.ptp(points.imag)) > MAX_BOARD_MM + _HAIRLINE_MM
    too_far = too_wide or np.abs(points).max() > 2 * MAX_BOARD_MM  # From the corner of its page.
    if too_far or sum(map(length, lines)) > MAX_CUT_LENGTH_IN_NECKS * neck_mm:
        raise InputError(
            f"{path}: is over the limit of {MAX_BOARD_MM} mm across, or of "
            f"{MAX_CUT_LENGTH_IN_NECKS * neck_mm / 1000:g} m of line for this neck. Give its true width."
        )
    markers = Markers.from_notes(artwork.notes)
    given = np.array([complex(*point) for point in whimsies_at_mm], complex)
    network, line_faults = clean_up(lines, replace(markers, whimsies=np.append(markers.whimsies, given)), neck_mm)
    if not len(network):
        raise InputError(f"{path}: its lines enclose no piece. Draw the puzzle's outline too.")

    notes = unread_notes(artwork, path.name, texts_too=False)
    if artwork.assumed_unit:
        notes.append(f"The file names no unit, so one was taken for {artwork.assumed_unit}.")
    if artwork is not scaled:
        notes.append("Some lines lay off the page, so the page was enlarged to hold them.")
    if network.lies_apart:
        notes.append("The pieces lie apart, so whether they lock was not checked.")
    return OpenCut(
        network=network,
        line_faults=line_faults,
        page_mm=artwork.page_mm,
        cut_figures=cut_figures,
        engraved=[each for each in others if ENGRAVE_LAYER in each.groups],
        marks=[each for each in others if ENGRAVE_LAYER not in each.groups],
        texts=artwork.texts,
        notes=notes,
    )


def _at_width(artwork: Artwork, width_mm: float | None, path: Path) -> Artwork:
    """Scale a drawing so that its cut lines have this width, if one is given."""
    if width_mm is None:
        return artwork
    drawn_mm = np.ptp(np.concatenate(lines_of(_split_layers(artwork)[0])).real)
    if not (0 < width_mm <= MAX_BOARD_MM and drawn_mm):
        raise InputError(f"{path}: cannot be scaled to a width of {width_mm:g} mm. Give 1 to {MAX_BOARD_MM} mm.")
    return replace(artwork.moved(0, width_mm / drawn_mm), assumed_unit=None)


def _split_layers(artwork: Artwork) -> tuple[list[Figure], list[Figure]]:
    """Return what is to be cut and what is not. With no layer named for it, all is cut but engraving and marks."""
    is_cut = [CUT_LAYER in figure.groups for figure in artwork.figures]
    if not any(is_cut):
        is_cut = [not figure.groups & {ENGRAVE_LAYER, MARKS_LAYER} for figure in artwork.figures]
    if not any(is_cut):
        return artwork.figures, []
    return list(compress(artwork.figures, is_cut)), list(compress(artwork.figures, np.logical_not(is_cut)))


def _as_shape(figure: Figure) -> Shape:
    return Shape([], figure.stroke, figure.width_mm or _HAIRLINE_MM, figure.fill, figure.curves_mm)
