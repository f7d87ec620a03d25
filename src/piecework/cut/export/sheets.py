"""Lay a cut out on a sheet: for the laser, and for the eye."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import shapely
from PIL import ImageColor

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.cut.export.toolpaths import inner_strokes, outer_strokes
from piecework.cut.faults.detection import Fault
from piecework.cut.faults.finishing import Finished, as_polyline, curve_along
from piecework.cut.geometry.network import Markers, Network
from piecework.cut.geometry.shapes import (
    Region,
    as_one,
    corner_and_size,
    deep_point,
    polygons_of,
    rings_of,
    without_holes,
)
from piecework.drawing.colours import GREEN, INK, PASTELS, RED, WHITE, Colour, welsh_powell
from piecework.drawing.sheet import Layer, Shape, Sheet, Text, circle

CUT_LAYER, ENGRAVE_LAYER, MARKS_LAYER = "cut", "engrave", "marks"

_ENGRAVING_MM = 0.1  # The width of an engraved line.
_WHIMSY_COLOUR = (52, 62, 72)
_SPACING_MM = 2.0  # Between pieces that are laid out separately.
_SLIT_MM = 0.15  # Wide enough that its two sides are not taken for one line.
# As shares of the page's long side. They only affect how a preview looks, and were chosen by eye.
_PREVIEW_LINE = 0.0007
_PREVIEW_TOLERANCE = 0.00007
_FAULT_RING = 0.014
_PREVIEW_MARGIN = 0.02
_MOST_NUMBERED = 200  # A count: with more faults than this, their rings get no numbers.


@dataclass(frozen=True, slots=True, kw_only=True)
class Pen:
    """How cut lines are drawn. Colours are `#rrggbb` or simple names."""

    colour: str = "red"
    outline_colour: str = "blue"  # So that a laser program can cut the outline last.
    width_mm: float = 0.025

    def __post_init__(self) -> None:
        _parse_colour(self.colour)
        _parse_colour(self.outline_colour)
        if not 0 < self.width_mm <= 10:
            raise InputError(f"A stroke of {self.width_mm:g} mm cannot be drawn. Give a width above 0, up to 10 mm.")

    def draw(self, lines: Sequence[Points], *, outline: bool = False) -> Shape:
        """Return lines in the colour of the inner cuts, or of the outline."""
        return Shape(lines, _parse_colour(self.outline_colour if outline else self.colour), self.width_mm)


def cut_sheet(cut: Finished, page_mm: complex, pen: Pen, other_layers: Sequence[Layer] = ()) -> Sheet:
    """Return the page for the laser: other layers first, then the inner lines, and the outline last.

    It never shows the faults, since a laser would cut whatever marked them.
    """
    inner = replace(pen.draw([]), curves=inner_strokes(cut))
    outer = replace(pen.draw([], outline=True), curves=outer_strokes(cut))
    return Sheet(page_mm, [*other_layers, Layer(CUT_LAYER, [inner, outer])], notes=cut.network.markers.as_notes())


def engraving_layers(lines: Sequence[Points]) -> list[Layer]:
    """Return the layer of lines that are to be marked and not cut, if there are any."""
    return (
        [Layer(ENGRAVE_LAYER, [Shape([], INK, _ENGRAVING_MM, curves=list(map(curve_along, lines)))])] if lines else []
    )


def separate_sheet(
    network: Network, engraving: Sequence[Points], width_mm: float, pen: Pen, kerf_mm: float, polylines: bool
) -> Sheet:
    """Lay the pieces out in rows, each closed and larger by half the kerf, so that they fit without play."""
    lines, shifts_mm, holes, corner_mm, extent_mm = [], [], [], _SPACING_MM * (1 + 1j), 0j
    for polygon in network.polygons:
        grown = _grown(polygon, kerf_mm / 2)
        start_mm, size_mm = corner_and_size(grown)
        if corner_mm.real + size_mm.real > width_mm and corner_mm.real > _SPACING_MM:
            corner_mm = complex(_SPACING_MM, extent_mm.imag)
        shifts_mm.append(corner_mm - start_mm)
        lines += [ring + shifts_mm[-1] for ring in rings_of(grown)[::-1]]
        holes += [deep_point(hole) + shifts_mm[-1] for hole in polygons_of(without_holes(grown) - grown)]
        end_mm = corner_mm + size_mm + _SPACING_MM * (1 + 1j)
        extent_mm = complex(max(extent_mm.real, end_mm.real), max(extent_mm.imag, end_mm.imag))
        corner_mm = complex(end_mm.real, corner_mm.imag)

    def shift_at(point_mm: complex) -> complex:
        return shifts_mm[network.piece_at(point_mm) or 0]

    whimsies = np.array([point + shift_at(point) for point in network.markers.whimsies], complex)
    curves = [as_polyline(curve_along(line)) if polylines else curve_along(line) for line in lines]
    layers = engraving_layers([line + shift_at(line[0]) for line in engraving])
    layers.append(Layer(CUT_LAYER, [replace(pen.draw([]), curves=curves)]))
    return Sheet(extent_mm, layers, notes=Markers(whimsies, np.array(holes, complex)).as_notes())


def _grown(piece: shapely.Polygon, by_mm: float) -> Region:
    """Enlarge a piece. Where two of its arms nearly touch, that would weld them, so a slit is left between them."""
    grown = piece.buffer(by_mm)
    outside = grown.exterior
    pockets = [hole for hole in grown.interiors if not without_holes(piece).contains(hole)]
    slits = [shapely.shortest_line(pocket, outside).buffer(_SLIT_MM / 2) for pocket in pockets]
    return polygons_of(grown - shapely.union_all(slits))[0] if slits else grown


def piece_colours(network: Network) -> list[Colour]:
    """Return a colour for each piece that none of its neighbours has. Whimsies are dark."""
    numbers = welsh_powell(len(network), network.owners[~network.is_outer].tolist(), len(PASTELS))
    return [
        _WHIMSY_COLOUR if is_whimsy else PASTELS[number % len(PASTELS)]
        for number, is_whimsy in zip(numbers, network.is_whimsy, strict=True)
    ]


def preview_sheet(
    network: Network, faults: Sequence[Fault] = (), engraving: Sequence[Points] = (), changed: Sequence[Points] = ()
) -> Sheet:
    """Show the pieces in colours, on a page that just holds them.

    The faults are ringed and numbered from one, and the lines in `changed` are drawn heavily in green.
    """
    corner_mm, size_mm = corner_and_size(as_one(network.edges))
    scale_mm = _long_side(size_mm)
    network = network.simplified(_PREVIEW_TOLERANCE * scale_mm)
    items: list[Shape | Text] = [
        Shape(network.outlines(piece), None, fill=colour) for piece, colour in enumerate(piece_colours(network))
    ]
    line_mm = _PREVIEW_LINE * scale_mm
    items += [Shape(network.edges, INK, line_mm), Shape(engraving, WHITE, line_mm), Shape(changed, GREEN, 5 * line_mm)]
    radius_mm = _FAULT_RING * scale_mm
    for number, fault in enumerate(faults, start=1):
        items.append(Shape([circle(_place(fault), radius_mm)], RED, radius_mm / 5))
        if len(faults) <= _MOST_NUMBERED:
            badge_mm = _place(fault) + radius_mm * (1.1 - 1.1j)
            items += [
                Shape([circle(badge_mm, 0.75 * radius_mm)], None, fill=RED),
                Text(str(number), badge_mm, 0.8 * radius_mm, WHITE),
            ]
    margin_mm = _PREVIEW_MARGIN * scale_mm * (1 + 1j)
    return Sheet(size_mm + 2 * margin_mm, [Layer("pieces", items).moved(margin_mm - corner_mm)])


def _parse_colour(text: str) -> Colour:
    """Read a CSS colour, or hexadecimal digits without their #. Green is full green, as laser programs have it."""
    name = text.strip().lower()
    for spelling in ("lime" if name == "green" else name, f"#{name}"):
        with suppress(ValueError):
            return tuple(min(level, 255) for level in ImageColor.getrgb(spelling)[:3])
    raise InputError(f"{text!r} is not a colour. Give #rrggbb, or a name such as red, green, blue or black.")


def _place(fault: Fault) -> complex:
    return complex(fault.x_mm, fault.y_mm)


def _long_side(size_mm: complex) -> float:
    return max(size_mm.real, size_mm.imag)
