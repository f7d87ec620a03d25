"""From photos to the place of every piece."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from piecework.assembly.assemble import assemble
from piecework.assembly.solution import Solution
from piecework.assembly.strategies import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.errors import InputError
from piecework.core.progress import Progress, silent
from piecework.jigsaw.folder import NEW_PUZZLE, open_folder
from piecework.jigsaw.lookalikes import find_lookalikes
from piecework.jigsaw.matching import match_sides
from piecework.jigsaw.overlaps import find_repeats, find_spares
from piecework.jigsaw.photos import PhotoLike, list_photos
from piecework.jigsaw.pieces import Piece, gather_pieces
from piecework.jigsaw.results import Work, write_results
from piecework.jigsaw.second_look import assemble_and_look_again
from piecework.jigsaw.sides import split_sides
from piecework.jigsaw.survey import survey_photos
from piecework.jigsaw.upright import turn_upright
from piecework.jigsaw.verdict import decide_fates, summarise, without_clutter


def solve(
    photos: PhotoLike | Iterable[PhotoLike],
    *,
    output: str | os.PathLike[str] | None = None,
    grid: tuple[int, int] | None = None,
    strategy: Strategy = "merge",
    time_limit_s: float = DEFAULT_TIME_LIMIT_S,
    seed: int = 0,
    explain: bool = False,
    progress: Progress = silent,
) -> Solution:
    """Find where each loose piece of a jigsaw goes.

    Args:
        photos: Picture files, folders of them, or 8-bit RGB or RGBA arrays.
        output: The puzzle's folder, for `solution.json` and the pictures. Without one, nothing is written.
        grid: The puzzle's rows and columns, if they are known.
        strategy: "merge", or the classic "border-first" for comparison.
        time_limit_s: How long the border-first search may take.
        seed: The same photos and seed give the same solution.
        explain: Also write numbered pictures of each stage into `output`.
        progress: Called with a stage's name, the steps done and the steps in all. Raise from it to cancel.

    Raises:
        InputError: No photo shows a piece. A bad photo among good ones is listed in `Solution.problems`.
        OutputError: `output` cannot be written, or holds something other than this puzzle.
    """
    _check_options(grid, strategy, time_limit_s)
    given = list_photos(photos)
    record = NEW_PUZZLE if output is None else open_folder(Path(output), given)

    survey = survey_photos(given, progress)
    pieces: Sequence[Piece] = gather_pieces(survey.findings)
    lookalikes = find_lookalikes(pieces)
    repeats = find_repeats(survey.findings, lookalikes)
    assembler = partial(assemble, grid=grid, seed=seed, time_limit_s=time_limit_s, progress=progress)
    while True:
        pieces = [piece for piece in pieces if piece.key not in repeats]
        matching = match_sides(split_sides(pieces), progress)
        pieces, matching, assembly = assemble_and_look_again(survey, pieces, matching, assembler, progress)
        spares = find_spares(pieces, lookalikes, assembly)
        if not spares:
            break
        repeats = {key: spares.get(best, best) for key, best in repeats.items()} | spares
    if strategy != "merge":
        assembly = assembler(matching.evidence, strategy=strategy)
    assembly = turn_upright(without_clutter(assembly, pieces), matching.sides, grid)
    record = record.with_photos(survey.photos)
    fates = decide_fates(survey, [record.entry(photo).letter for photo in survey.photos], pieces, repeats, assembly)
    solution = summarise(survey, fates, assembly)

    if output is not None:
        work = Work(record, survey, pieces, matching, assembly, fates, solution)
        write_results(Path(output), work, explain, progress)
    return solution


def _check_options(grid: tuple[int, int] | None, strategy: str, time_limit_s: float) -> None:
    if grid is not None and (len(grid) != 2 or min(grid) < 1):
        raise InputError(f"The grid {grid} is impossible. Give the numbers of rows and columns, both from 1 up.")
    if strategy not in get_args(Strategy):
        raise InputError(f"There is no strategy {strategy!r}. Choose one of: {', '.join(get_args(Strategy))}.")
    if not time_limit_s > 0:
        raise InputError(f"A time limit of {time_limit_s} s leaves no time. Give a positive number of seconds.")
