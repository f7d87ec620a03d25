"""Past a limit, refusal needs little memory and little time."""

import json
import re
import subprocess
import sys
from pathlib import Path

import bad_files
import pytest

from piecework.core import limits

CPU_S, MEMORY_BYTES = 120, 1_500_000_000  # Any one of these jobs would take far more, if it were begun.
CAPPED = f"""
import json, resource, sys
from piecework.cli import main
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_S}, {CPU_S}))
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES}, {MEMORY_BYTES}))
for command in json.load(sys.stdin):
    try:
        main(command.split())
    except SystemExit as stop:
        print("exit", stop.code, file=sys.stderr)
"""
LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
USES = "".join(f'<g id="g{level + 1}">' + f'<use href="#g{level}"/>' * 10 + "</g>" for level in range(10))
FILES = {
    "huge.png": bad_files.png_that_claims(100_000, 100_000),
    "page.png": bad_files.sound("picture"),
    "bomb.svgz": bad_files.oversized("drawing"),
    "bomb.xmpuzzle": bad_files.oversized("logic"),
    "bomb.json": bad_files.oversized("stored"),
    "laughs.svg": f'<!DOCTYPE svg [<!ENTITY e0 "ha">{LAUGHS}]><svg>&e10;</svg>'.encode(),
    "uses.svg": f'<svg><path id="g0" d="M0 0L1 1"/>{USES}</svg>'.encode(),
    "deep.svg": b"<svg>" + b"<g>" * 100_000 + b"</g>" * 100_000 + b"</svg>",
    "wide.svg": b'<svg width="90000mm" height="9mm" viewBox="0 0 90000 9"><rect width="90000" height="9"/></svg>',
    "cells.txt": b"kind polyomino\nboard 99999x99999\npiece 1x1 x999999\n",
    "tiles.txt": b"kind unsigned\nboard 300x300\ntile 1 1 1 1 x90000\n",
    "numbers.txt": b"kind 3-partition\nnumbers" + b" 5" * 3000,
}
COMMANDS = [
    "solve huge.png",
    "sudoku read huge.png",
    "tiles solve page.png --tile 3",
    "tiles solve page.png --tile 6 --strategy paikin-tal",
    "tiles buddies page.png --tile 6",
    "tiles score bomb.json bomb.json",
    *(f"cut check {name}" for name in FILES if ".svg" in name),
    "cut make --size 9x9m --pieces 6000",
    "cut make --size 9x9m --pieces 3000 --style organic",
    "cut make --size 90x90m --pieces 100",
    "sudoku make --count 1000000",
    "logic count bomb.xmpuzzle",
    *(f"logic count {name}" for name in FILES if name.endswith(".txt")),
]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
def test_refusals_under_a_cap_on_memory_and_time(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=json.dumps(COMMANDS), cwd=tmp_path, capture_output=True, text=True
    )
    endings = re.findall(r"(.*)\nexit (\d+)", done.stderr)
    assert len(endings) == len(COMMANDS), done.stderr
    assert [ending for ending in endings if ending[1] != "2" or "limit" not in ending[0]] == []


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")
    stated = {name: int(value.replace(",", "")) for value, name in re.findall(r"\| ([\d,]+) \| `(MAX_\w+)`", page)}
    assert stated == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}
