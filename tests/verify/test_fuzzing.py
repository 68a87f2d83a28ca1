from random import Random

import pytest
from verify.fuzz import case, outcome

from gridlab.errors import LimitError
from gridlab.verify import check_trace
from gridlab.verify.formulas import Names


@pytest.mark.parametrize(("kind", "cases"), [("pddl", 500), ("steps", 300), ("formulas", 60)])
def test_mutated_input_gets_a_verdict_or_a_clear_error(kind, cases):
    random = Random(0)
    outcomes = {outcome(*case(kind, random)) for _ in range(cases)}
    assert "ok" in outcomes and outcomes & {"InputError", "malformed"}


def test_a_long_run_of_operators_is_gone_through_once(monkeypatch):
    looked_up, find = [], Names.find
    monkeypatch.setattr(Names, "find", lambda names, word: looked_up.append(word) or find(names, word))
    with pytest.raises(LimitError, match="nests deeper"):
        check_trace("X" * 1_900 + "a", [["a"]], ["a"])
    assert len(looked_up) < 2_100
