import os
import subprocess
import sys

import pytest
from helpers import contents
from PIL import Image
from skimage import data

HANG_S = 250
ON_CORES = """
import os, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
from piecework.cli import main
for command in sys.argv[2:]:
    try:
        main(command.split())
    except SystemExit as stop:
        assert stop.code < 2
"""
COMMANDS = [
    "solve ../photos -o jigsaw",
    "tiles scramble ../picture.png --rotated --missing 0.1 --seed 1 -o scrambled",
    "tiles solve scrambled/tiles --rotated -o tiles",
    "cut make --size 90x70 --pieces 4 --style organic --seed 1 -o cut.svg -o cut.dxf -o cut.pdf -o cut.png",
    "sudoku make --count 3 --kind jigsaw --size 6 --grade easy --seed 1 -o sudokus.pdf",
    "logic make --kind jigsaw --seed 1 -o logic.txt --draw logic.svg",
    "logic solve pentominoes -o pentominoes.svg",
]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose its cores")
@pytest.mark.slow
def test_one_core_and_two_write_the_same_bytes(table, tmp_path):
    (tmp_path / "photos").symlink_to(table.folder)
    Image.fromarray(data.coffee()[:200, :300]).save(tmp_path / "picture.png")
    for cores in "12":
        (tmp_path / cores).mkdir()
        environment = os.environ | {"PYTHONHASHSEED": cores, "OPENBLAS_NUM_THREADS": cores}
        command = [sys.executable, "-c", ON_CORES, cores, *COMMANDS]
        subprocess.run(command, cwd=tmp_path / cores, env=environment, check=True, timeout=HANG_S)
    one, two = contents(tmp_path / "1"), contents(tmp_path / "2")
    assert {"jigsaw/guide.html", "tiles/solution.json", "cut.dxf", "pentominoes.svg"} <= one.keys() == two.keys()
    assert [name for name in one if one[name] != two[name]] == []
