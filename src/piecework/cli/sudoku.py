"""The `sudoku` commands."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from piecework.cli.exits import Exit
from piecework.cli.options import PATH, Parsed, json_option, seed_option, stacked, time_limit_option
from piecework.cli.terminal import counted, progress_bars, show, show_json
from piecework.core.choices import SUDOKU_TIME_LIMIT_S, Grade, SudokuKind
from piecework.core.errors import InputError


def _parse_correction(text: str) -> tuple[tuple[int, int], int]:
    match = re.fullmatch(r"r(\d\d?)c(\d\d?)=(\d\d?|[a-p]|[._]?)", text.lower().replace(" ", ""))
    if not match:
        raise InputError(f"{text!r} is not a correction. Give a row, a column and a digit or dot, such as r3c5=7.")
    return (int(match[1]), int(match[2])), int(match[3].strip("._") or "0", 36 if match[3].isalpha() else 10)


_examples_option: Callable[..., Any] = click.option(
    "--examples", type=PATH, metavar="FILE", help="Your taught examples.  [default: in your data folder]"
)
_reading_options = stacked(
    click.option(
        "--set", "corrections", type=Parsed("rRcC=D", _parse_correction), multiple=True, help="Correct a cell."
    ),
    click.option("--diagonal", is_flag=True, help="Both diagonals hold each digit once, too."),
    _examples_option,
)


@click.group()
def sudoku() -> None:
    """Read, solve and make sudokus."""


@sudoku.command()
@click.argument("pictures", nargs=-1, required=True, type=PATH, metavar="PICTURE_OR_FOLDER...")
@_reading_options
@json_option
def read(pictures: tuple[Path, ...], as_json: bool, corrections: Any, **options: Any) -> Exit:
    """Print the grid that each picture shows."""
    from piecework.cli.sudoku_answers import show_readings

    return show_readings(pictures, as_json, corrections=dict(corrections), **options)


@sudoku.command()
@click.argument("sources", nargs=-1, required=True, type=PATH, metavar="PICTURE_FILE_OR_GRID...")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="For a picture's answer.  [default: NAME-solved.jpg]")
@click.option("--hint", "wants_hint", is_flag=True, help="Give only the next digit, and the reason for it.")
@click.option("--limit", type=int, default=2, show_default=True, metavar="N", help="Count solutions up to this.")
@time_limit_option(SUDOKU_TIME_LIMIT_S, "For each puzzle.")
@_reading_options
@json_option
def solve(sources: tuple[Path, ...], corrections: Any, **options: Any) -> Exit:
    """Solve pictures, text files, or grids typed as one word. A dash is standard input."""
    from piecework.cli.sudoku_answers import Request, show_answers

    return show_answers(sources, Request(corrections=dict(corrections), **options))


@sudoku.command()
@click.option("-o", "--output", type=PATH, metavar="FILE", help="A .txt, or a .pdf to print.  [default: print them]")
@click.option("--count", type=int, default=1, show_default=True, metavar="N")
@click.option("--size", type=int, default=9, show_default=True, metavar="N")
@click.option("--kind", type=click.Choice(get_args(SudokuKind)), default="classic", show_default=True)
@click.option("--grade", type=click.Choice(get_args(Grade)), default="medium", show_default=True)
@seed_option
@json_option
def make(output: Path | None, as_json: bool, **options: Any) -> Exit:
    """Make puzzles that have one solution."""
    from piecework.core.outputs import check_output
    from piecework.sudoku import make, printing

    if output:
        check_output(output, printing.SUFFIXES)
    with progress_bars() as progress:
        puzzles = make(progress=progress, **options)
    if output:
        printing.save(puzzles, output)
    if as_json:
        show_json(*puzzles)
    elif output:
        show(f"{counted(len(puzzles), 'puzzle')} in {output}")
    else:
        show(*map(printing.as_line, puzzles))
    return Exit.DONE


@sudoku.command()
@click.argument("picture", type=PATH)
@click.argument("grid", type=PATH)
@_examples_option
def teach(picture: Path, grid: Path, examples: Path | None) -> Exit:
    """Say what a misread picture holds, as one word or in a text file, so that its like is read rightly."""
    from piecework.cli.sudoku_answers import puzzles_in
    from piecework.sudoku import teach
    from piecework.sudoku.examples import examples_path

    puzzle = next(puzzles_in(grid, diagonal=False))
    if isinstance(puzzle, InputError):
        raise puzzle
    show(f"{counted(teach(picture, puzzle, examples=examples), 'example')} stored in {examples_path(examples)}")
    return Exit.DONE
