"""The `solve` and `demo` commands."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from piecework.assembly.strategies import DEFAULT_TIME_LIMIT_S, Strategy
from piecework.cli.exits import Exit
from piecework.cli.terminal import progress_bars, show, tell

if TYPE_CHECKING:
    from piecework.jigsaw import Solution

_PATH = click.Path(path_type=Path, readable=False)  # The library says what is wrong with a path, and the remedy.
_seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The same input and seed give the same result."
)
_explain_option = click.option("--explain", is_flag=True, help="Also write numbered pictures of each stage.")


def _parse_grid(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*0*([1-9]\d{0,5})\s*[xX*,\N{MULTIPLICATION SIGN}]\s*0*([1-9]\d{0,5})\s*", text)
    if not match:
        raise click.BadParameter(f"{text!r} is not a grid. Give rows and columns, such as 25x40.")
    return int(match[1]), int(match[2])


@click.command()
@click.argument("photos", nargs=-1, required=True, type=_PATH, metavar="PHOTO_OR_FOLDER...")
@click.option("-o", "--output", type=_PATH, metavar="DIR", help="The puzzle's folder.  [default: NAME-solved]")
@click.option("--grid", callback=_parse_grid, metavar="ROWSxCOLS", help="The puzzle's size, if you know it.")
@click.option(
    "--strategy", type=click.Choice(get_args(Strategy)), default="merge", show_default=True, help="How to assemble."
)
@click.option(
    "--time-limit",
    "time_limit_s",
    type=float,
    default=DEFAULT_TIME_LIMIT_S,
    show_default=True,
    metavar="SECONDS",
    help="For the border-first search.",
)
@_seed_option
@_explain_option
@click.option("--json", "as_json", is_flag=True, help="Print solution.json in place of the summary.")
def solve(
    photos: tuple[Path, ...],
    output: Path | None,
    grid: tuple[int, int] | None,
    strategy: Strategy,
    time_limit_s: float,
    seed: int,
    explain: bool,
    as_json: bool,
) -> Exit:
    """Solve a jigsaw from photos of its loose pieces.

    Lay the pieces apart on a plain ground, all the same side up, and photograph each of them once.
    """
    from piecework import jigsaw

    output = output or Path(f"{photos[0].resolve().stem}-solved")
    with progress_bars() as progress:
        solution = jigsaw.solve(
            photos,
            output=output,
            grid=grid,
            strategy=strategy,
            time_limit_s=time_limit_s,
            seed=seed,
            explain=explain,
            progress=progress,
        )
    return _conclude(solution, output, explain, as_json)


@click.command()
@click.option("--picture", type=_PATH, metavar="FILE", help="Make the puzzle from this picture, not a painted one.")
@click.option("--pieces", type=click.IntRange(4, 3000), default=150, show_default=True, help="About how many.")
@click.option("-o", "--output", type=_PATH, metavar="DIR", help="The puzzle's folder.  [default: piecework-demo]")
@_seed_option
@_explain_option
def demo(picture: Path | None, pieces: int, output: Path | None, seed: int, explain: bool) -> Exit:
    """Simulate photos of a puzzle's loose pieces, and solve them."""
    from piecework import jigsaw
    from piecework.simulate.demo import demo_photos
    from piecework.simulate.truth import score

    if output is None:
        # Each variation is a puzzle of its own, and so needs a folder of its own.
        changed = click.get_current_context().get_parameter_source
        choices = {"picture": picture and picture.stem, "pieces": pieces, "seed": f"seed{seed}"}
        given = [str(value) for name, value in choices.items() if changed(name) != click.core.ParameterSource.DEFAULT]
        output = Path("-".join(["piecework-demo", *given]))
    tell("These photos are simulated. The solver is given nothing but the photos.")
    with tempfile.TemporaryDirectory() as table, progress_bars() as progress:
        truth = demo_photos(Path(table), picture, pieces, seed, progress)
        solution = jigsaw.solve(table, output=output, seed=seed, explain=explain, progress=progress)
    status = _conclude(solution, output, explain, as_json=False)
    result = score(solution, truth)
    show("", f"Checked against the simulation: {result.right} of {result.wanted} joins are right.")
    return status if result.right == result.wanted else Exit.NO_FULL_ANSWER


def _conclude(solution: "Solution", folder: Path, explained: bool, as_json: bool) -> Exit:
    from piecework.cli.summary import summary
    from piecework.core.files import to_json

    bad_files = [problem.message for problem in solution.problems if problem.kind == "bad file"]
    if as_json:
        click.echo(to_json(solution), nl=False)
    else:
        show(*summary(solution, folder, explained))
    tell(*bad_files)
    if bad_files:
        return Exit.BAD_INPUT
    return Exit.DONE if solution.status == "solved" else Exit.NO_FULL_ANSWER
