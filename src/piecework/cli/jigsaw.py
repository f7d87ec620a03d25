"""The `solve` and `demo` commands."""

import re
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from piecework.cli.exits import Exit
from piecework.cli.options import PATH, Parsed, grid_option, json_option, seed_option, time_limit_option
from piecework.cli.terminal import conclude, progress_bars, show, tell
from piecework.core.choices import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.core.errors import InputError

if TYPE_CHECKING:
    from piecework.jigsaw import Solution

_ORGANIC_PIECES = 40  # They take longer to cut than to solve.

_explain_option = click.option("--explain", is_flag=True, help="Also write numbered pictures of each stage.")


def _parse_pair(text: str) -> tuple[str, str]:
    match = re.fullmatch(r"\s*([A-Za-z]+\d+)\s*[:,\s-]\s*([A-Za-z]+\d+)\s*", text)
    if not match:
        raise InputError(f"{text!r} is not two pieces. Give their names, such as A7:F12.")
    return match[1], match[2]


_pairs_option = partial(click.option, multiple=True, type=Parsed("A:B", _parse_pair))


@click.command()
@click.argument("photos", nargs=-1, type=PATH, metavar="PHOTO_OR_FOLDER...")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The puzzle's folder.  [default: NAME-solved]")
@click.option("--box", type=PATH, metavar="PICTURE", help="The picture on the box: a scan, or a photo of the lid.")
@grid_option
@click.option("--in", "folder", type=PATH, metavar="DIR", help="Solve this puzzle again, with any photos given added.")
@_pairs_option("--fits", help="With --in: these two pieces are neighbours.")
@_pairs_option("--not-fits", help="With --in: these two are not.")
@_pairs_option("--forget", help="With --in: withdraw what was said of these two.")
@click.option("--drop", multiple=True, metavar="LETTER", help="With --in: stop using this photo.")
@click.option(
    "--strategy", type=click.Choice(get_args(Strategy)), default="merge", show_default=True, help="How to assemble."
)
@time_limit_option(DEFAULT_TIME_LIMIT_S, "For the border-first search.")
@seed_option
@_explain_option
@json_option
def solve(
    photos: tuple[Path, ...],
    output: Path | None,
    box: Path | None,
    grid: tuple[int, int] | None,
    folder: Path | None,
    fits: Sequence[tuple[str, str]],
    not_fits: Sequence[tuple[str, str]],
    forget: Sequence[tuple[str, str]],
    drop: tuple[str, ...],
    strategy: Strategy,
    time_limit_s: float,
    seed: int,
    explain: bool,
    as_json: bool,
) -> Exit:
    """Solve a jigsaw from photos of your table.

    Photograph the loose pieces, and whatever you have built so far. Leave the built parts as they are.
    """
    if folder and output:
        raise click.UsageError("With --in, the results go into that folder. Leave out -o.")
    if not folder and (fits or not_fits or forget or drop):
        raise click.UsageError("Corrections need the puzzle's folder. Add --in DIR.")
    if not folder and not photos:
        raise click.UsageError("Name the photos, or a folder of them.")
    from piecework import jigsaw

    if folder:
        run = partial(jigsaw.solve_again, folder, photos, fits=fits, not_fits=not_fits, forget=forget, drop=drop)
    else:
        folder = output or Path(f"{photos[0].resolve().stem}-solved")
        run = partial(jigsaw.solve, photos, output=folder)
    with progress_bars() as progress:
        solution = run(
            box=box,
            grid=grid,
            strategy=strategy,
            time_limit_s=time_limit_s,
            seed=seed,
            explain=explain,
            progress=progress,
        )
    return _conclude(solution, folder, explain, as_json)


@click.command()
@click.option("--picture", type=PATH, metavar="FILE", help="Make the puzzle from this picture, not a painted one.")
@click.option(
    "--pieces",
    type=click.IntRange(4, 3000),
    default=150,
    help=f"About how many.  [default: 150, or {_ORGANIC_PIECES} if organic]",
)
@click.option("--half-done", is_flag=True, help="Build the frame and the easy part first, and leave the sky loose.")
@click.option("--organic", is_flag=True, help="Cut the pieces like coral, with no grid.")
@click.option("--cut", "cut_file", type=PATH, metavar="FILE", help="Cut the pieces as this SVG or DXF file says.")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The puzzle's folder.  [default: piecework-demo]")
@seed_option
@_explain_option
def demo(
    picture: Path | None,
    pieces: int,
    half_done: bool,
    organic: bool,
    cut_file: Path | None,
    output: Path | None,
    seed: int,
    explain: bool,
) -> Exit:
    """Simulate photos of a jigsaw table, and solve them."""
    if organic and cut_file:
        raise click.UsageError("The file decides the cut. Leave out either --organic or --cut.")
    from piecework import jigsaw
    from piecework.core.outputs import check_writable
    from piecework.simulate.demo import demo_photos, organic_cut_file

    source_of = click.get_current_context().get_parameter_source
    if output is None:
        # Each variation is a puzzle of its own, and so needs a folder of its own.
        choices = {
            "picture": picture and picture.stem,
            "pieces": pieces,
            "half_done": "half-done",
            "organic": "organic",
            "cut_file": cut_file and cut_file.stem,
            "seed": f"seed{seed}",
        }
        given = [str(value) for name, value in choices.items() if source_of(name) != click.core.ParameterSource.DEFAULT]
        output = Path("-".join(["piecework-demo", *given]))
    check_writable(output)
    tell("These photos are simulated. The solver is given nothing but the photos.")
    with tempfile.TemporaryDirectory() as scratch, progress_bars() as progress:
        if organic:
            count = _ORGANIC_PIECES if source_of("pieces") == click.core.ParameterSource.DEFAULT else pieces
            cut_file = organic_cut_file(Path(scratch, "cut.svg"), count, seed, progress)
        table = Path(scratch, "table")
        simulated = demo_photos(table, picture, pieces, seed, progress, cut_file=cut_file, half_done=half_done)
        solution = jigsaw.solve(table, output=output, seed=seed, explain=explain, progress=progress)
    status = _conclude(solution, output, explain, as_json=False)
    result = simulated.score(solution)
    show(
        "",
        f"Checked against the simulation: {result.right} of {result.wanted} "
        f"{'places' if half_done else 'joins'} are right.",
    )
    return status if result.right == result.wanted else Exit.NO_FULL_ANSWER


def _conclude(solution: "Solution", folder: Path, explained: bool, as_json: bool) -> Exit:
    from piecework.cli.summary import summary

    return conclude(solution, summary(solution, folder, explained), as_json)
