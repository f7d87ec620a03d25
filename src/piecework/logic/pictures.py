"""Draw a puzzle in millimetres: solved, or as loose pieces to print or cut."""

import colorsys
from collections.abc import Sequence
from math import ceil, sqrt
from pathlib import Path

import numpy as np
import shapely

from piecework.core.arrays import Points
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.plane import end_to_end, from_xy
from piecework.drawing.colours import BACKDROP, INK, PASTELS, RED, WHITE, Colour, welsh_powell
from piecework.drawing.sheet import Layer, Shape, Sheet, Text, polyline, rectangle, side_by_side
from piecework.drawing.tab import Tab, tab_curve
from piecework.drawing.writing import write_sheet
from piecework.logic.conversions.conversion import Conversion
from piecework.logic.puzzles import Puzzle
from piecework.logic.puzzles.cells import STEPS, Cell, Cells, Solution, shifted, size_of
from piecework.logic.puzzles.edges import EdgePuzzle, Sides
from piecework.logic.puzzles.lists import ExactCover, Partition
from piecework.logic.puzzles.packing import Packing

_TILE_MM, _CELL_MM, _MARGIN_MM, _LINE_MM = 30.0, 10.0, 8.0, 0.3
_BORDER_GREY = (96, 96, 104)
_GOLDEN = 0.618034
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]) * _TILE_MM / 2
_LABEL_LETTERS = 9


def draw(puzzle: Puzzle, file: StrPath, solution: Solution | None = None) -> None:
    """Write a solution, or else the loose pieces, as SVG, PNG, PDF or DXF. The outlines are on a layer named "cut"."""
    write_sheet(Path(file), sheet_of(puzzle, solution))


def draw_both(source: Puzzle, conversion: Conversion, file: Path, solution: Solution | None) -> None:
    """Draw a puzzle beside its image, with a solution carried across if there is one."""
    left = sheet_of(source, solution)
    right = sheet_of(conversion.image, solution and conversion.encode(solution))
    write_sheet(file, side_by_side(left, right, (source.kind, conversion.image.kind)))


def sheet_of(puzzle: Puzzle, solution: Solution | None) -> Sheet:
    if isinstance(puzzle, ExactCover):
        raise InputError("An exact cover has no board to draw. Leave out the picture.")
    if isinstance(puzzle, Partition):
        return _numbers_sheet(puzzle, solution)
    return _packing_sheet(puzzle, solution) if isinstance(puzzle, Packing) else _tiles_sheet(puzzle, solution)


def tile_colours(puzzle: EdgePuzzle) -> dict[str, Colour]:
    """Return paints that are far apart, and the same for both signs of a colour."""
    names = _colour_numbers(puzzle)
    return {each: _BORDER_GREY if each == puzzle.border else _paint(names[each]) for each in puzzle.colours}


def piece_colours(solution: Solution) -> list[Colour]:
    owners = {cell: number for number, each in enumerate(solution) for cell in each.cells}
    touching = {
        (number, owners[beside])
        for cell, number in owners.items()
        for beside in shifted(STEPS, cell)
        if owners.get(beside, number) != number
    }
    return [PASTELS[number % len(PASTELS)] for number in welsh_powell(len(solution), touching, len(PASTELS))]


def _colour_numbers(puzzle: EdgePuzzle) -> dict[str, int]:
    unsigned = {each: each if puzzle.kind == "unsigned" else each.lstrip("+-") for each in puzzle.colours}
    numbers = {name: number for number, name in enumerate(sorted(set(unsigned.values())))}
    return {each: numbers[name] for each, name in unsigned.items()}


def _paint(number: int) -> Colour:
    levels = colorsys.hls_to_rgb(number * _GOLDEN % 1, (0.74, 0.62, 0.82)[number % 3], 0.62)
    return tuple(round(255 * level) for level in levels)


def _sheet(
    size_mm: complex, faces: Sequence[Shape | Text], outlines: Sequence[Points], marks: Sequence[Shape] = ()
) -> Sheet:
    layers = [Layer("faces", faces), Layer("cut", [Shape(outlines, INK, _LINE_MM)])]
    if marks:
        layers.append(Layer("faults", marks))
    return Sheet(size_mm + 2 * _MARGIN_MM * (1 + 1j), [layer.moved(_MARGIN_MM * (1 + 1j)) for layer in layers])


def _tiles_sheet(puzzle: EdgePuzzle, solution: Solution | None) -> Sheet:
    loose = {divmod(number, puzzle.cols): tile for number, tile in enumerate(puzzle.tiles)}
    picture = loose if solution is None else puzzle.picture(solution)
    pitch_mm = _TILE_MM * (1 if solution is not None else 1.65 if puzzle.kind == "jigsaw" else 1.12)
    paints = tile_colours(puzzle)
    numbers = _colour_numbers(puzzle)
    faces, outlines = list[Shape | Text](), []

    def middle(cell: Cell) -> complex:
        return pitch_mm * complex(cell[1] + 0.5, cell[0] + 0.5)

    for cell, sides in picture.items():
        if puzzle.kind == "jigsaw":
            outlines.append(middle(cell) + _jigsaw_outline(sides, numbers, puzzle.border))
            faces.append(Shape(outlines[-1:], None, fill=PASTELS[(cell[0] * 3 + cell[1]) % len(PASTELS)]))
        else:
            outlines.append(middle(cell) + _CORNERS)
            faces += [item.moved(middle(cell)) for item in _tile_face(sides, paints, puzzle.border)]
    misfits = [middle(cell) + _CORNERS[way : way + 2] for cell, way in puzzle.misfits(solution or ())]
    marks = [Shape(misfits, RED, 8 * _LINE_MM)] if misfits else []
    rows, cols = size_of([*picture, *puzzle.cells[-1:]])
    return _sheet(pitch_mm * complex(cols, rows), faces, outlines, marks)


def _tile_face(sides: Sides, paints: dict[str, Colour], border: str | None) -> list[Shape | Text]:
    items: list[Shape | Text] = []
    for way, colour in enumerate(sides):
        items.append(Shape([polyline(0, *_CORNERS[way : way + 2], 0)], WHITE, _LINE_MM, fill=paints[colour]))
    for way, colour in enumerate(sides):
        if colour != border:
            label = colour[:_LABEL_LETTERS]
            items.append(Text(label, -0.32j * _TILE_MM * 1j**way, _TILE_MM * min(0.18, 0.55 / len(label))))
    return items


def _jigsaw_outline(sides: Sides, numbers: dict[str, int], flat: str | None) -> Points:
    """Each shape has a tab of its own, by its place, lean and size."""
    curves = []
    for way, colour in enumerate(sides):
        curve = np.array([0j, 1])
        if colour != flat:
            place, lean, size = (numbers[colour] * step % 1 - 0.5 for step in (_GOLDEN, sqrt(2), sqrt(3)))
            tab = Tab(
                centre=0.5 + 0.16 * place, lean=0.4 * lean, head=0.32 + 0.08 * size, height=0.25 - 0.05 * size, foot=0
            )
            curve = np.conj(tab_curve(tab)) if colour.startswith("+") else 1 - np.conj(tab_curve(tab))[::-1]
        curves.append(_CORNERS[way] + curve * (_CORNERS[way + 1] - _CORNERS[way]))
    return np.append(end_to_end(curves)[:-1], curves[0][0])


def _packing_sheet(puzzle: Packing, solution: Solution | None) -> Sheet:
    if solution is None:
        regions = _laid_out(puzzle)
        paints: list[Colour] = [PASTELS[number % len(PASTELS)] for number in range(len(regions))]
    else:
        regions = [each.cells for each in solution]
        paints = piece_colours(solution)
    shapes = [_rings(cells) for cells in (puzzle.board, *regions)]
    faces = [Shape(rings, None, fill=paint) for rings, paint in zip(shapes, [BACKDROP, *paints], strict=True)]
    rows, cols = size_of([*puzzle.board, *(cell for cells in regions for cell in cells)])
    return _sheet(_CELL_MM * complex(cols, rows), faces, [ring for rings in shapes for ring in rings])


def _laid_out(puzzle: Packing) -> list[Cells]:
    """Return the pieces in rows under the board, a cell apart."""
    shapes = [piece.cells for piece in puzzle.pieces for _ in range(piece.copies)]
    bottom, board_cols = size_of(puzzle.board)
    sizes = [size_of(cells) for cells in shapes]
    width = max(board_cols, ceil(1.4 * sqrt(sum((rows + 1) * (cols + 1) for rows, cols in sizes))))
    top, left, regions = bottom + 1, 0, []
    for cells, (rows, cols) in zip(shapes, sizes, strict=True):
        if left and left + cols > width:
            top, left = bottom + 1, 0
        regions.append(shifted(cells, (top, left)))
        bottom, left = max(bottom, top + rows), left + cols + 1
    return regions


def _rings(cells: Cells) -> list[Points]:
    rows, cols = np.array(cells).T
    region = shapely.union_all(shapely.box(cols, rows, cols + 1, rows + 1)).simplify(0)
    return [_CELL_MM * from_xy(shapely.get_coordinates(ring)) for ring in shapely.get_rings(shapely.get_parts(region))]


def _numbers_sheet(puzzle: Partition, solution: Solution | None) -> Sheet:
    rows = puzzle.triples(solution) if solution else [[number] for number in puzzle.numbers]
    unit_mm = 10 * _CELL_MM / max(map(sum, rows))
    faces, outlines = list[Shape | Text](), []
    for row, numbers in enumerate(rows):
        for col, number in enumerate(numbers):
            corner_mm = complex(unit_mm * sum(numbers[:col]), _CELL_MM * row)
            size_mm = complex(unit_mm * number, _CELL_MM)
            outlines.append(rectangle(corner_mm, size_mm))
            faces += [
                Shape(outlines[-1:], None, fill=PASTELS[(3 * row + col) % len(PASTELS)]),
                Text(str(number), corner_mm + size_mm / 2, _CELL_MM / 2),
            ]
    return _sheet(_CELL_MM * complex(10, len(rows)), faces, outlines)
