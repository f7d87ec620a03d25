import json

import pytest


def test_make_solve_convert_and_count(run, tmp_path):
    assert run("logic", "make", "--kind", "jigsaw", "--grid", "2x3", "-o", "a.txt", "--draw", "a.svg")[0] == 0
    status, output, _ = run("logic", "solve", "a.txt", "--unique", "-o", "solved.png")
    assert (status, "one solution" in output, "no flips" in output) == (0, True, True)
    own = json.loads(run("logic", "count", "--json", "a.txt")[1])["solutions"]
    for kind in ("signed", "polyomino"):
        factor = json.loads(
            run("logic", "convert", "a.txt", "--to", kind, "-o", "b.txt", "--draw", "b.svg", "--json")[1]
        )["factor"]
        assert json.loads(run("logic", "count", "--json", "b.txt")[1])["solutions"] == own * factor
    assert {"a.svg", "b.svg", "solved.png"} <= {path.name for path in tmp_path.iterdir()}


def test_triples_come_back_from_a_packing(run, tmp_path):
    (tmp_path / "a.txt").write_text("kind 3-partition\nnumbers 4 4 5 5 5 7\n")
    status, output, _ = run("logic", "solve", "a.txt", "--via", "polyomino")
    assert (status, output.splitlines()[:2]) == (0, ["4 + 4 + 7 = 15", "5 + 5 + 5 = 15"])


def test_examples_and_rules(run):
    assert run("logic", "count", "pentominoes:3x20")[:2] == (
        0,
        "8 solutions; 2 up to symmetry.\nRules: pieces turn; flips allowed; no gaps.\n",
    )
    assert len(run("logic", "solve", "calendar:10-06", "--all", "--json")[1].splitlines()) == 7
    assert run("logic", "solve", "pentominoes:3x20", "--no-turning", "--no-flips")[0] == 1
    assert run("logic", "count", "macmahon", "--time-limit", 0.01)[0] == 1


@pytest.mark.parametrize(
    "arguments", [["calendar:2-30"], ["macmahon", "--flips"], ["absent.txt"], ["macmahon", "--time-limit", "0"]]
)
def test_bad_requests(run, arguments):
    assert run("logic", "count", *arguments)[:2] == (2, "")
