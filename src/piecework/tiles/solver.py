"""From shuffled tiles to their pictures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import get_args

import numpy as np

from piecework.assembly.boards import Assembly, number_boards
from piecework.assembly.layout import STEPS
from piecework.assembly.solution import Solution
from piecework.core.arrays import Pixels
from piecework.core.choices import TileMeasure, TileStrategy
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.options import check_choice, check_grid, check_seed
from piecework.core.outputs import claim_folder, remove_stale
from piecework.core.photos import PictureLike
from piecework.core.pictures import write_picture
from piecework.core.progress import Progress, silent
from piecework.core.stored import write_json
from piecework.tiles.boards import as_solution, framed_if_full, paste_tiles
from piecework.tiles.confidence import highest_confidences
from piecework.tiles.damage import Damage, is_print
from piecework.tiles.evidence import weigh_seams
from piecework.tiles.learned import MOST_EROSION_PX
from piecework.tiles.loading import TileSet, TileSize, load_tiles
from piecework.tiles.merging import merge_tiles
from piecework.tiles.published.buddies import full_table
from piecework.tiles.published.mixed_bag import solve_mixed_bag
from piecework.tiles.published.placer import place_tiles
from piecework.tiles.refining import has_weak_seams, refine
from piecework.tiles.seams import Seams
from piecework.tiles.strips import are_strips, order_strips

_PICTURES = "board-[0-9]*.png"
_MOST_PICTURES = 50


@dataclass(frozen=True, slots=True, kw_only=True)
class TileSolution(Solution):
    """A solution, and the size of its tiles as width and height. In a resized scramble, that may have a fraction."""

    tile_px: tuple[float, float]
    gutter_px: int  # Between two tiles.
    runner_up_tile_px: tuple[float, float] | None  # A size that showed nearly as well, if the size had to be found.


def solve(
    pictures: PictureLike | Iterable[PictureLike],
    *,
    output: StrPath | None = None,
    tile: TileSize | None = None,
    rotated: bool = False,
    eroded_px: int = 0,
    grid: tuple[int, int] | None = None,
    boards: int | None = None,
    measure: TileMeasure | None = None,
    strategy: TileStrategy = "merge",
    seed: int = 0,
    progress: Progress = silent,
) -> TileSolution:
    """Put shuffled tiles back together.

    Args:
        pictures: One scrambled picture; or tiles, as files, folders or 8-bit arrays.
        output: A folder for `solution.json` and a picture of each board. Without one, nothing is written.
        tile: The size of a tile. With it every picture is cut up; without it, the size in one picture is found.
        rotated: Whether the tiles may have been turned.
        eroded_px: How many pixels every edge has lost.
        grid: The most rows and columns of a board. For one picture, its own are tried first.
        boards: The number of pictures, if it is known.
        measure: How sides are compared: "learned" by default, and "prediction" for the published strategies.
        strategy: "merge", or a published one for comparison.
        seed: The same tiles and seed give the same solution.
        progress: Called with a stage's name, the steps done and the steps in all. Raise from it to cancel.
    """
    measure = measure or ("learned" if strategy == "merge" else "prediction")
    _check_options(measure, strategy, eroded_px, grid, boards, seed)
    folder = None if output is None else claim_folder(Path(output), ["solution.json", _PICTURES])
    tiles = load_tiles(pictures, tile, rotated, progress)
    assembly = assemble(tiles, rotated, eroded_px, grid, boards, measure, strategy, seed, progress)
    plain = as_solution(tiles, assembly)
    solution = TileSolution(
        **{field.name: getattr(plain, field.name) for field in fields(plain)},
        tile_px=tiles.tile_px,
        gutter_px=tiles.gutter_px,
        runner_up_tile_px=tiles.runner_up_tile_px,
    )

    if folder is not None:
        written = [folder / f"board-{number}.png" for number in range(min(len(assembly.boards), _MOST_PICTURES))]
        for number, path in enumerate(written):
            members = assembly.board_numbers == number
            write_picture(path, paste_tiles(tiles.pixels[members], assembly.cells[members], assembly.turns[members]))
        write_json(folder / "solution.json", solution)
        remove_stale(folder, [_PICTURES], written)
    return solution


def assemble(
    tiles: TileSet,
    rotated: bool,
    eroded_px: int = 0,
    grid: tuple[int, int] | None = None,
    boards: int | None = None,
    measure: TileMeasure = "learned",
    strategy: TileStrategy = "merge",
    seed: int = 0,
    progress: Progress = silent,
) -> Assembly:
    """Return the boards that the tiles make, the right way up. The arguments are those of `solve`."""
    rng = np.random.default_rng(seed)
    damage = Damage(state="eroded", severity=min(eroded_px, MOST_EROSION_PX)) if eroded_px else tiles.damage
    damage = replace(damage, is_print=is_print(tiles.pixels))
    if strategy == "merge" and (boards or 1) == 1 and are_strips(tiles, grid):
        assembly = order_strips(tiles.pixels, measure, rotated, damage, rng, progress)
        return _with_duplicates_doubted(assembly, tiles.pixels)

    seams = Seams(tiles.pixels, measure, rotated, damage)
    table = None if strategy == "merge" else full_table(seams)
    evidence = weigh_seams(seams, progress)
    likely_grid = tiles.grid if (boards or 1) == 1 else None
    if table is None:
        layout = merge_tiles(evidence, grid, likely_grid, boards, rotated, rng, progress)
        if has_weak_seams(tiles.pixels, damage):
            frame = None if grid else likely_grid
            layout = refine(layout, frame, seams, evidence, rng, progress)
    elif strategy == "mixed-bag":
        layout = solve_mixed_bag(table, boards, progress)
    else:
        layout = place_tiles(table, grid or likely_grid, boards or 1, strategy == "best-buddy", progress)
    assembly = number_boards(layout, evidence)
    confidences = np.minimum(assembly.confidences, highest_confidences(layout, evidence, damage))
    assembly = _with_duplicates_doubted(replace(assembly, confidences=confidences), tiles.pixels)
    assembly = replace(assembly, boards=tuple(map(framed_if_full, assembly.boards)))
    return _upright(assembly, tiles.pixels, rotated, grid or likely_grid)


def _with_duplicates_doubted(assembly: Assembly, tiles: Pixels) -> Assembly:
    """Divide each tile's confidence by its number of exact duplicates, any of which might belong in its cell."""
    contents = [tile.tobytes() for tile in tiles]
    copies = Counter(contents)
    return replace(assembly, confidences=assembly.confidences / [copies[each] for each in contents])


def _upright(assembly: Assembly, tiles: Pixels, rotated: bool, grid: tuple[int, int] | None) -> Assembly:
    """Turn each board so that no tile is turned; or if they may be, so that it suits the grid, light part up."""
    lightness = tiles.mean(axis=(1, 2, 3))
    for number, board in enumerate(assembly.boards):
        members = assembly.board_numbers == number
        first_turn = int(assembly.turns[members][0])
        if not rotated:
            assembly = assembly.turned(number, -first_turn)
            continue
        # By the direction that would become the top.
        merits = STEPS @ (lightness[members] @ (assembly.cells[members] - assembly.cells[members].mean(axis=0)))
        if tiles.shape[1] != tiles.shape[2]:
            merits[(np.arange(4) - first_turn) % 2 == 1] = -np.inf
        elif grid:
            merits[(board.shapes_by_turn > grid).any(axis=1)] = -np.inf
        assembly = assembly.turned(number, -int(merits.argmax()))
    return assembly


def _check_options(
    measure: str, strategy: str, eroded_px: int, grid: tuple[int, int] | None, boards: int | None, seed: int
) -> None:
    check_choice("measure", measure, get_args(TileMeasure))
    check_choice("strategy", strategy, get_args(TileStrategy))
    check_grid(grid)
    check_seed(seed)
    if eroded_px < 0 or (boards is not None and boards < 1):
        raise InputError("A count is out of range. Give the erosion from 0, and the boards from 1.")
