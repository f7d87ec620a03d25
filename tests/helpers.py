from piecework.simulate.truth import score


def assert_solved(solution, truth):
    result = score(solution, truth)
    assert result.right == result.made == result.wanted
    assert len(solution.pieces) == len({(true.board, true.row, true.col) for true in truth})
    assert solution.status == "solved"
