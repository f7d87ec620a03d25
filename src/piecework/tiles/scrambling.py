"""Make a puzzle, and its truth, from whole pictures."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from piecework.assembly.boards import UNPLACED, Assembly, Board
from piecework.assembly.solution import Solution
from piecework.core.errors import InputError
from piecework.core.files import StrPath
from piecework.core.outputs import claim_folder, remove_stale
from piecework.core.photos import PictureLike
from piecework.core.pictures import write_picture
from piecework.core.progress import Progress, map_in_threads, silent
from piecework.core.stored import write_json
from piecework.tiles.boards import as_solution, paste_tiles
from piecework.tiles.loading import TileSize, cut_pictures, read_pictures


def scramble(
    pictures: PictureLike | Iterable[PictureLike],
    output: StrPath,
    *,
    tile: TileSize = 28,
    rotated: bool = False,
    eroded_px: int = 0,
    missing_share: float = 0,
    strays: PictureLike | None = None,
    stray_count: int = 10,
    loose: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> Solution:
    """Write `scrambled.png`, or a folder `tiles/`, and `truth.json` in the form of a solution. Return that truth.

    The tiles are loose if that is asked for, or if they would not fill one picture.
    `strays` is a picture from which `stray_count` tiles are added that belong nowhere.
    """
    if not 0 <= missing_share < 1 or min(eroded_px, stray_count, seed) < 0:
        raise InputError("A number is out of range. Give the missing share from 0 to below 1, and the others from 0.")
    folder = claim_folder(Path(output), ("scrambled.png", "truth.json", "tiles"))
    rng = np.random.default_rng(seed)
    claim_folder(folder / "tiles", ["[0-9]*.png"])
    whole, problems = read_pictures(pictures, progress)
    if problems:
        raise InputError("\n".join(problem.message for problem in problems))
    extra = {} if strays is None else {"strays": next(iter(read_pictures(strays, silent)[0].values()))}
    tiles = cut_pictures(whole | extra, tile, find_margin=False)
    height, width = tiles.pixels.shape[1:3]
    if min(height, width) - 2 * eroded_px < 2:
        raise InputError(f"Eroding {eroded_px} pixels leaves nothing of a tile. Erode less, or use larger tiles.")

    numbers = {name: number for number, name in enumerate(whole)}
    boards = np.array([numbers.get(source, UNPLACED) for source in tiles.sources])
    cells = (tiles.centres_px[:, ::-1] // (height, width)).astype(int)
    own, foreign = (rng.permutation(np.flatnonzero(which)) for which in (boards != UNPLACED, boards == UNPLACED))
    order = rng.permutation([*own[: max(round(len(own) * (1 - missing_share)), 1)], *foreign[:stray_count]])
    grid = None if loose or len(order) != len(tiles.pixels) else tiles.grid
    turns = rng.integers(4, size=len(order)) * rotated
    turns -= turns % 2 * (grid is not None and height != width)  # In one picture, oblong tiles can only turn by half.
    shown = tiles.pixels[order, eroded_px : height - eroded_px, eroded_px : width - eroded_px]

    if grid is None:
        files = [folder / "tiles" / f"{index}.png" for index in range(len(order))]
        turned = [np.rot90(pixels, -turn) for pixels, turn in zip(shown, turns, strict=True)]
        map_in_threads(lambda index: write_picture(files[index], turned[index]), range(len(files)), "Writing", progress)
        centres_px = np.array([pixels.shape[1::-1] for pixels in turned]) / 2 - 0.5
    else:
        files = [folder / "scrambled.png"] * len(order)
        places = np.argwhere(np.ones(grid))
        write_picture(files[0], paste_tiles(shown, places, turns))
        centres_px = (places[:, ::-1] + 0.5) * shown.shape[2:0:-1] - 0.5
    remove_stale(folder, ["scrambled.png", "tiles/*.png"], files)

    sizes = [(cells[boards == number].max(axis=0) + 1).tolist() for number in numbers.values()]
    truth = Assembly(
        boards=tuple(
            Board(size[0], size[1], pieces=int((boards[order] == number).sum()), framed=True)
            for number, size in enumerate(sizes)
        ),
        board_numbers=boards[order],
        cells=cells[order],
        turns=-turns % 4,
        confidences=np.ones(len(order)),
        runners_up=(),
    )
    solution = as_solution(replace(tiles, sources=[file.name for file in files], centres_px=centres_px), truth)
    write_json(folder / "truth.json", solution)
    return solution
