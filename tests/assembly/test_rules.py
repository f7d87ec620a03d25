import pytest

from piecework.assembly.rules import ContradictionError, Rule, check_rules


def fits(*pairs):
    return [Rule(first, second, True) for first, second in pairs]


CONTRADICTIONS = {
    "both ways": [Rule(0, 1, True), Rule(1, 0, False)],
    "a triangle": fits((0, 1), (1, 2), (2, 0)),
    "five neighbours": fits(*((0, other) for other in range(1, 6))),
    "three neighbours in common": fits(*((one, other) for one in (0, 1) for other in (2, 3, 4))),
}


@pytest.mark.parametrize("name", CONTRADICTIONS)
def test_just_the_rules_that_contradict_are_named(name):
    with pytest.raises(ContradictionError) as raised:
        check_rules([*fits((1, 20), (20, 21), (30, 31)), *CONTRADICTIONS[name], Rule(0, 30, False)])
    assert raised.value.rules == CONTRADICTIONS[name]


def test_a_whole_grid_can_hold_but_not_with_a_diagonal():
    grid = fits(
        *(
            (cell, cell + step)
            for cell in range(30)
            for step in (1, 6)
            if cell + step < 30 and (step == 6 or cell % 6 < 5)
        )
    )
    check_rules(grid)
    with pytest.raises(ContradictionError):
        check_rules([*grid, Rule(0, 7, True)])
