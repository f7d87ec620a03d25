"""Bind the guide's markup, style, scripts and contents into one file."""

from importlib import resources
from string import Template

from piecework.core.files import to_json_line
from piecework.jigsaw.guide.contents import Contents

_SCRIPTS = ("marks.js", "viewer.js", "wording.js", "guide.js")


def guide_file(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def contents_of(page: bytes) -> bytes:
    """Return the JSON that `guide_page` bound into a page."""
    return page.partition(b'<script type="application/json" id="contents">')[2].partition(b"</script>")[0]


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
