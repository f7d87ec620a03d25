"""Bind the guide's markup, style, scripts and contents into one file."""

from importlib import resources
from string import Template

from piecework.core.files import to_json_line
from piecework.jigsaw.guide.contents import Contents

_SCRIPTS = ("marks.js", "viewer.js", "wording.js", "guide.js")


def guide_page(contents: Contents) -> str:
    def read(name: str) -> str:
        return resources.files(__package__).joinpath(name).read_text("utf-8")

    # The scripts are modules. Laid end to end in one, they need no imports.
    lines = (line for name in _SCRIPTS for line in read(name).splitlines() if not line.startswith("import "))
    # With no "<" in it, a file's name cannot close the element that holds it.
    data = to_json_line(contents).replace("<", "\\u003c")
    return Template(read("guide.html")).substitute(style=read("guide.css"), script="\n".join(lines), contents=data)
