"""Build the wheel and the sdist, and install each way in a clean environment.

The wheel does one job of each family, read-only and with no folder for compiled kernels. The git repository is made
from the sdist, and solves a half-done table.
"""

import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
JOBS = [
    ("demo --pieces 40 --half-done -o half-done", "14 of 14 places are right"),
    ("tiles scramble ../picture.jpg --tile 100 -o scrambled", "tiles in"),
    ("tiles solve scrambled/scrambled.png --tile 100", "on 1 board"),
    ("cut make --size 140x100mm --pieces 10 --whimsy cat -o cut.svg -o cut.dxf -o cut.pdf", "No faults"),
    ("sudoku solve ../sudoku.png", "4 8 3 | 9 2 1 | 6 5 7"),
    ("logic count pentominoes:3x20", "8 solutions"),
]
PAGE = """
from pathlib import Path
from piecework import web
from piecework.web.jobs import Jobs
from piecework.web.server import make_app
if __name__ == "__main__":
    make_app(Path("served"), jobs := Jobs(), None)
    jobs.close()
    print(*(path.name for path in Path(web.__file__).with_name("static").iterdir()))
"""
# File permissions do not bind an administrator, unless this right is given up.
BOUND = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


def run(*command: object, **options) -> subprocess.CompletedProcess:
    return subprocess.run(list(map(str, command)), **{"check": True} | options)


def build(scratch: Path) -> tuple[str, str]:
    """Return what to give pip for the wheel, and for the repository."""
    run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, PROJECT)
    with tarfile.open(next(scratch.glob("*.tar.gz"))) as sdist:
        sdist.extractall(scratch / "source", filter="data")
    (repository,) = (scratch / "source").iterdir()
    git = ["git", "-C", repository, "-c", "user.name=piecework", "-c", "user.email=piecework@example.invalid"]
    for step in ("init --quiet --initial-branch main", "add .", "commit --quiet --message Source"):
        run(*git, *step.split())
    return str(next(scratch.glob("*.whl"))), f"git+{repository.as_uri()}"


def draw_inputs(scratch: Path) -> None:
    sys.path.insert(0, str(PROJECT / "tests"))
    from PIL import Image
    from skimage import data
    from sudoku_pictures import page

    Image.fromarray(data.coffee()).save(scratch / "picture.jpg")
    Image.fromarray(page()).save(scratch / "sudoku.png")


def check(folder: Path, source: str, jobs: list[tuple[str, str]], is_read_only: bool) -> None:
    installed = folder / "installed"
    venv.create(installed, with_pip=True)
    bytecode = "--compile" if is_read_only else "--no-compile"
    run(installed / "bin/python", "-m", "pip", "install", "-q", bytecode, "-c", PROJECT / "constraints.txt", source)
    (installed / "home").mkdir()
    if is_read_only:
        run("chmod", "-R", "a-w", installed)
        if run(*BOUND, "touch", installed / "probe", check=False, capture_output=True).returncode == 0:
            sys.exit("The installation could not be made read-only.")
    environment = {"PATH": os.environ["PATH"], "HOME": str(installed / "home")}
    (folder / "page.py").write_text(PAGE)
    try:
        for command, expected in [*((f"piecework {job}", words) for job, words in jobs), ("python page.py", "app.js")]:
            program, *arguments = shlex.split(command)
            options = {"cwd": folder, "env": environment, "capture_output": True, "text": True, "check": False}
            done = run(*BOUND, installed / "bin" / program, *arguments, **options)
            if done.returncode or expected not in done.stdout:
                sys.exit(f"From the {folder.name}, `{command}` gave {done.returncode}:\n{done.stdout}{done.stderr}")
    finally:
        run("chmod", "-R", "u+w", installed)
    print(f"Installed from the {folder.name}{', read-only' if is_read_only else ''}: every job ran.")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        scratch = Path(name)
        draw_inputs(scratch)
        folders = scratch / "wheel", scratch / "repository"
        list(pool.map(check, folders, build(scratch), (JOBS, JOBS[:1]), (True, False)))


if __name__ == "__main__":
    main()
