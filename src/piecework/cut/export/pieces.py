"""Describe the pieces of a cut as JSON, for the web page and for other programs."""

from collections.abc import Sequence

import shapely

from piecework.core.arrays import Points
from piecework.core.plane import as_xy
from piecework.core.stored import to_json_line
from piecework.cut.export.sheets import piece_colours
from piecework.cut.geometry.network import Network
from piecework.drawing.colours import as_hex

_TOLERANCE_MM = 0.03  # How far a simplified outline may be from the true one.
_DECIMALS = 2


def pieces_json(network: Network, engraving: Sequence[Points]) -> bytes:
    """Return each piece as closed rings of [x, y] in millimetres on the page: its outline, and then any holes.

    Each also has a point inside it, by which `edit` can be told which piece is meant.
    """
    network = network.simplified(_TOLERANCE_MM)
    insides = shapely.get_coordinates(shapely.point_on_surface(network.polygons)).round(_DECIMALS)
    pieces = [
        {
            "rings": _as_lists(network.outlines(piece)),
            "inside": insides[piece].tolist(),
            "whimsy": bool(network.is_whimsy[piece]),
            "colour": as_hex(colour),
        }
        for piece, colour in enumerate(piece_colours(network))
    ]
    return to_json_line({"format": 1, "pieces": pieces, "engraving": _as_lists(engraving)}).encode()


def _as_lists(lines: Sequence[Points]) -> list[object]:
    return [as_xy(line).round(_DECIMALS).tolist() for line in lines]
