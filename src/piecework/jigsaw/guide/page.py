"""Bind the guide's markup, style, scripts and contents into one file."""

from importlib import resources
from pathlib import Path
from string import Template

from piecework.core.files import read_bytes
from piecework.core.stored import parse_json, to_json_line
from piecework.jigsaw.guide.contents import GUIDE_FORMAT, Contents

_SCRIPTS = ("marks.js", "viewer.js", "wording.js", "guide.js")
_LARGEST_GUIDE_BYTES = 100_000_000  # Twice that of the largest puzzle.


def guide_file(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def read_contents(path: Path) -> Contents:
    """Return what `guide_page` bound into a page."""
    page = read_bytes(path, _LARGEST_GUIDE_BYTES)
    bound = page.partition(b'<script type="application/json" id="contents">')[2].partition(b"</script>")[0]
    return parse_json(bound, path, Contents, GUIDE_FORMAT, "Solve the puzzle again, to write it anew.")


def guide_page(contents: Contents) -> str:
    # The scripts are modules. Laid end to end in one, they need no imports.
    lines = (line for name in _SCRIPTS for line in guide_file(name).splitlines() if not line.startswith("import "))
    # With no "<" in it, a file's name cannot close the element that holds it.
    data = to_json_line(contents).replace("<", "\\u003c")
    return Template(guide_file("guide.html")).substitute(
        main=guide_file("main.html"),
        style=guide_file("theme.css") + guide_file("guide.css"),
        script="\n".join(lines),
        contents=data,
    )
