import json
from pathlib import Path

import pytest

from piecework.core.errors import OutputError
from piecework.core.files import write_bytes
from piecework.core.outputs import check_writable
from piecework.core.stored import write_json


def test_an_interrupted_write_keeps_the_old_file_and_leaves_no_draft(tmp_path, monkeypatch):
    write_bytes(tmp_path / "result", b"old")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_bytes(tmp_path / "result", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(OutputError, match="taken: is a file"):
        check_writable(tmp_path / "taken" / "deeper")
    with pytest.raises(OutputError, match="cannot be written"):
        write_bytes(tmp_path / "taken" / "result", b"")


def test_json_carries_a_name_that_is_not_valid_unicode(tmp_path):
    write_json(tmp_path / "a.json", {"source": "caf\udce9.jpg"})
    assert json.loads((tmp_path / "a.json").read_text()) == {"source": "caf\udce9.jpg"}
