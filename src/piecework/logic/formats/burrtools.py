"""The first problem of a BurrTools file, if it is flat."""

import re
from math import prod
from xml.etree import ElementTree

import numpy as np

from piecework.core.arrays import Bools
from piecework.core.errors import InputError
from piecework.core.limits import MAX_LOGIC_CELLS
from piecework.logic.puzzles.cells import Cells, shape_of
from piecework.logic.puzzles.packing import Packing, Piece

_GRIDS = {"1": "triangular prisms", "2": "spheres", "3": "rhombic tetrahedra", "4": "tetrahedra and octahedra"}
_DAMAGED = "It is damaged, or is not BurrTools'. Save it again."


def parse(root: ElementTree.Element) -> Packing:
    try:
        grid = next((each.get("type", "0") for each in root.iter("gridType")), "0")
        if grid != "0":
            raise InputError(
                f"Its grid is of {_GRIDS.get(grid, 'another kind')}. Only flat puzzles of cubes can be read."
            )
        voxels = root.findall("shapes/voxel")
        problem = root.findall("problems/problem")[0]
        board, optional = _flat_cells(voxels[int(problem.findall("result")[0].attrib["id"])])
        pieces = [_piece(entry, voxels) for entry in problem.findall("shapes/shape")]
    except (LookupError, ValueError) as error:
        raise InputError(_DAMAGED) from error
    return Packing(board=board, optional=optional, pieces=tuple(piece for piece in pieces if piece.copies))


def _piece(entry: ElementTree.Element, voxels: list[ElementTree.Element]) -> Piece:
    voxel = voxels[int(entry.attrib["id"])]
    name = voxel.get("name") or f"S{int(entry.attrib['id']) + 1}"
    if entry.get("min") != entry.get("max"):
        raise InputError(f"Piece {name} has a range of counts. Give it one count.")
    return Piece(name, shape_of(_flat_cells(voxel)[0]), int(entry.get("count") or entry.attrib["max"]))


def _flat_cells(voxel: ElementTree.Element) -> tuple[Cells, Cells]:
    """Return a shape's cells, and those of them that are variable. It may lie in any of the three planes."""
    size = [int(voxel.attrib[axis]) for axis in "zyx"]
    text = "".join((voxel.text or "").split())
    if re.search(r"\d", text):
        raise InputError("It has colour constraints. Only puzzles without them can be read.")
    if prod(size) != len(text) or len(text) > 100 * MAX_LOGIC_CELLS:
        raise InputError(_DAMAGED)
    marks = np.frombuffer(text.encode(), np.uint8).reshape(size)
    solid = np.argwhere(marks != ord("_"))
    thickness = np.ptp(solid, axis=0)
    if thickness.min():
        raise InputError(
            f"It is 3D: {voxel.get('name') or 'a shape'} has more than one layer. Only flat puzzles can be read."
        )
    layer = marks.take(solid[0, thickness.argmin()], axis=int(thickness.argmin()))
    return _cells(layer != ord("_")), _cells(layer == ord("+"))


def _cells(flags: Bools) -> Cells:
    return tuple((row, col) for row, col in np.argwhere(flags).tolist())
