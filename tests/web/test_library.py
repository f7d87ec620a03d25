"""What the page keeps, where Windows keeps a file from being renamed or removed."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException
from windows import refuse

from piecework.core.errors import OutputError
from piecework.web import scratch
from piecework.web.designs import Designs, Settings
from piecework.web.jobs import Jobs
from piecework.web.library import Library
from piecework.web.scratch import Scratch, Upload


@pytest.fixture
def puzzle(tmp_path):
    jobs = Jobs(workers=0)
    library = Library(tmp_path, jobs)
    return SimpleNamespace(jobs=jobs, library=library, stored=library.puzzle(library.create(sample=False)))


def test_deleting_waits_for_a_file_to_be_closed(puzzle, tmp_path, monkeypatch):
    refuse(monkeypatch, "rename", 3)
    puzzle.library.delete(puzzle.stored)
    assert list((tmp_path / "puzzles").iterdir()) == []


def test_a_puzzle_whose_file_stays_open_is_kept(puzzle, monkeypatch):
    refuse(monkeypatch, "rename")
    with pytest.raises(OutputError, match="Close its files"):
        puzzle.library.delete(puzzle.stored)
    assert [each["name"] for each in puzzle.library.summaries()] == ["Jigsaw 1"]


def test_a_job_ends_although_its_upload_stays_open(puzzle, tmp_path, monkeypatch):
    (path := tmp_path / "upload.jpg").write_bytes(b"photo")
    puzzle.library.add(puzzle.stored, Upload(path, "table.jpg"), is_box=False, replaces=None)
    refuse(monkeypatch, "unlink", pattern="inbox/*")
    (job,) = puzzle.jobs.active(puzzle.stored.id)
    puzzle.jobs.cancel(job)
    assert (job.state, puzzle.stored.read_state().arrivals) == ("cancelled", ())


@pytest.fixture
def design(tmp_path):
    """A design of two versions."""
    design = Designs(tmp_path).new()
    for seed in (1, 2):
        design.write("Coaster", Settings(seed=seed))
        design.commit(design.next_folder(), Settings(seed=seed), {})
    return design


def test_undoing_and_deleting_a_design_wait_for_a_file_to_be_closed(design, tmp_path, monkeypatch):
    refuse(monkeypatch, "unlink", 3, "version.json")
    design.take_back(design.latest().folder)
    assert design.latest().settings == design.read()[1] == Settings(seed=1)
    refuse(monkeypatch, "rename", 3)
    design.delete()
    assert list(tmp_path.iterdir()) == []


def test_a_design_whose_file_stays_open_is_kept_whole(design, monkeypatch):
    refuse(monkeypatch, "rename")
    with pytest.raises(OutputError, match="The design cannot be deleted"):
        design.delete()
    assert len(design.version_folders()) == 2


@pytest.mark.parametrize(("refusals", "left"), [(3, 0), (None, 1)])
def test_an_upload_is_refused_for_its_size_although_its_file_is_open(tmp_path, monkeypatch, refusals, left):
    async def chunks():
        yield bytes(20)

    monkeypatch.setattr(scratch, "MAX_UPLOAD_BYTES", 10)
    refuse(monkeypatch, "unlink", refusals, "upload-*")
    # The browser's tests keep an event loop running in the main thread.
    with ThreadPoolExecutor() as pool, pytest.raises(HTTPException, match="413"):
        pool.submit(asyncio.run, Scratch(tmp_path).receive("a.jpg", 0, chunks())).result()
    assert len(list(tmp_path.glob("*/*"))) == left
