from random import Random

import pytest
from verify.fuzz import case, outcome


@pytest.mark.parametrize(("kind", "cases"), [("pddl", 500), ("steps", 300), ("formulas", 60)])
def test_mutated_input_gets_a_verdict_or_a_clear_error(kind, cases):
    random = Random(0)
    outcomes = {outcome(*case(kind, random)) for _ in range(cases)}
    assert "ok" in outcomes and outcomes & {"InputError", "malformed"}
