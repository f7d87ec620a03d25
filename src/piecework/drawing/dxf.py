"""Write DXF in millimetres. Lines become polylines, and curves become cubic splines."""

import io
import threading
from typing import Any

import numpy as np
from ezdxf import colors, options, units  # type: ignore[attr-defined]
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.filemanagement import new
from ezdxf.layouts.layout import Modelspace
from ezdxf.lldxf.const import VALID_DXF_LINEWEIGHTS

from piecework.core.arrays import Points
from piecework.core.plane import as_xy
from piecework.drawing.colours import INK, Colour
from piecework.drawing.curves import Curve, is_straight
from piecework.drawing.notes import NOTE_PREFIX, encode_points
from piecework.drawing.sheet import CAPITAL_HEIGHT, Sheet, Text, is_closed

_ALIGNMENTS = {
    "start": TextEntityAlignment.LEFT,
    "middle": TextEntityAlignment.CENTER,
    "end": TextEntityAlignment.RIGHT,
}
_PALETTE = np.array([colors.aci2rgb(index) for index in range(1, 256)])
_OPTIONS_LOCK = threading.Lock()


def dxf_of(sheet: Sheet) -> bytes:
    """Return the content of a DXF file. The same sheet always gives the same bytes."""
    # Without this, ezdxf stamps each file with the time and random numbers. It is process-wide, so it is put back.
    with _OPTIONS_LOCK:
        earlier = options.write_fixed_meta_data_for_testing
        options.write_fixed_meta_data_for_testing = True
        try:
            stream = io.StringIO()
            _document(sheet).write(stream)
        finally:
            options.write_fixed_meta_data_for_testing = earlier
    return stream.getvalue().encode()


def _document(sheet: Sheet) -> Drawing:
    document = new("R2010", units=units.MM)
    space, foot_mm = document.modelspace(), 1j * sheet.size_mm.imag  # DXF's y points up.
    space.reset_limits((0, 0), (sheet.size_mm.real, sheet.size_mm.imag))
    for name, points_mm in sheet.notes.items():
        document.header.custom_vars.append(NOTE_PREFIX + name, encode_points(foot_mm + np.conj(points_mm)))
    for layer in sheet.layers:
        document.layers.add(layer.name)
        for item in layer.items:
            if isinstance(item, Text):
                anchor_mm = (item.centre_mm.real, sheet.size_mm.imag - item.baseline_mm)
                style = {"layer": layer.name, "color": _colour_index(item.colour), "rotation": -item.turn_deg}
                text = space.add_text(item.words, height=CAPITAL_HEIGHT * item.size_mm, dxfattribs=style)
                text.set_placement(anchor_mm, align=_ALIGNMENTS[item.anchor])
                continue
            weight = min(VALID_DXF_LINEWEIGHTS, key=lambda hundredths: abs(hundredths - 100 * item.width_mm))
            style = {"layer": layer.name, "color": _colour_index(item.stroke or item.fill or INK), "lineweight": weight}
            for line in item.lines:
                _add_line(space, foot_mm + np.conj(line), style)
            for curve in item.curves:
                _add_curve(space, foot_mm + np.conj(curve), style)
    return document


def _add_line(space: Modelspace, line: Points, style: dict[str, Any]) -> None:
    corners = as_xy(line[:-1] if is_closed(line) else line)
    polyline = space.add_lwpolyline([], close=is_closed(line), dxfattribs=style)
    # Adding points one by one takes quadratic time. Each has two widths and a bulge, all zero.
    polyline.lwpoints.set(np.pad(corners.round(4), ((0, 0), (0, 3))))


def _add_curve(space: Modelspace, curve: Curve, style: dict[str, Any]) -> None:
    """A B-spline whose inner knots each come three times is exactly a chain of Bézier segments."""
    if is_straight(curve).all():
        _add_line(space, np.append(curve[:, 0], curve[-1, -1]), style)
        return
    controls = as_xy(np.append(curve[0, 0], curve[:, 1:])).round(4)
    knots = np.pad(np.arange(len(curve) + 1.0).repeat(3), 1, mode="edge")
    spline = space.add_open_spline(controls.tolist(), degree=3, knots=knots.tolist(), dxfattribs=style)
    spline.dxf.flags = spline.PLANAR
    spline.dxf.extrusion = (0, 0, 1)


def _colour_index(colour: Colour) -> int:
    """Return the nearest of AutoCAD's numbered colours, by which laser programs sort lines. Number 7 is the ink."""
    return colors.BLACK if max(colour) <= max(INK) else 1 + int(np.abs(_PALETTE - colour).sum(axis=1).argmin())
