import pytest
import z3

from gridlab.errors import InputError
from gridlab.verify import FOLVerifier, Transition, explain, read_plan


def level(state):
    return z3.Int(f"level_{state}")


class Tank(FOLVerifier):
    """A tank holds 2 to 4 litres, nobody knows how much. It must end with at least 5, and never pass 9."""

    def get_problem(self):
        return self.__doc__

    def get_plan(self, reply):
        return read_plan(reply, {"fill": [], "drain": []})

    def set_states(self, plan):
        return [(getattr(self, name), state, state + 1) for state, (name,) in enumerate(plan)]

    def set_initial_state(self, state):
        return [level(state) >= 2, level(state) <= 4]

    def is_goal_state(self, state):
        return level(state) >= 5

    def get_invariants(self, state):
        return {"no overflow": level(state) <= 9}

    def get_unknowns(self):
        return {"the level": level(0)}

    def reasoning(self, wrong_steps):
        return f"Tank: {explain(wrong_steps)}"

    def fill(self, before, after):
        return Transition({}, [level(after) == level(before) + 3])

    def drain(self, before, after):
        return Transition({"3 litres to drain": level(before) >= 3}, [level(after) == level(before) - 3])


def changed(**hooks):
    return type("Changed", (Tank,), hooks)()


def test_entailment_not_satisfiability():
    assert Tank().verify("fill") and Tank().verify("fill, drain, fill")
    drained, overflowed = Tank().verify("drain"), Tank().verify("fill, fill")
    assert (drained.kind, drained.step, drained.countermodel) == ("precondition", 1, {"the level": "2"})
    assert (overflowed.kind, overflowed.step, overflowed.countermodel) == ("invariant", 2, {"the level": "4"})
    assert drained.reason == (
        "Tank: It is possible that, at the start, the level is 2. "
        "Then step 1, (drain), can't be done: 3 litres to drain is false."
    )
    assert Tank().verify("").kind == "unfinished" and "No steps" in Tank().verify("I cannot do it.").reason


def test_a_missing_frame_axiom_proves_nothing():
    assert not changed(fill=lambda self, before, after: Transition({}, [])).verify("fill")


@pytest.mark.parametrize(
    "hooks",
    [
        {"set_initial_state": lambda self, state: [level(state) > 2, level(state) < 2]},
        {"fill": lambda self, before, after: Transition({}, [level(after) == 5, level(after) == 6])},
        {
            "fill": lambda self, before, after: Transition(
                {}, [level(after) == 5, level(after) == level(before) + 3]
            )
        },
        {"set_states": lambda self, plan: []},
        {"set_states": lambda self, plan: [(self.fill, 0, 0)]},
    ],
    ids=["start", "effects", "effects in some worlds", "a dropped step", "wrong states"],
)
def test_a_broken_specification_is_no_pass(hooks):
    verdict = changed(**hooks).verify("fill")
    assert (verdict.ok, verdict.kind) == (False, "broken_specification")


def test_unknown_is_no_pass():
    x, y, z = z3.Ints("x y z")
    # False, but the smallest known counterexample has 16 digits.
    verdict = changed(is_goal_state=lambda self, state: x**3 + y**3 + z**3 != 33, timeout_seconds=0.3).verify(
        ""
    )
    assert (verdict.ok, verdict.kind) == (False, "unknown")


@pytest.mark.parametrize("hook", sorted(FOLVerifier.__abstractmethods__))
def test_a_missing_hook_fails_loudly(hook):
    others = {name: vars(Tank)[name] for name in FOLVerifier.__abstractmethods__ - {hook}}
    assert len(others) == 5
    with pytest.raises(TypeError, match=hook):
        type("Incomplete", (FOLVerifier,), others)()


def test_a_hook_that_forgets_to_return_fails_loudly():
    with pytest.raises(InputError, match="None"):
        changed(is_goal_state=lambda self, state: None).verify("fill")


def test_a_reason_tells_unproved_from_false():
    tank = changed(get_unknowns=lambda self: {})
    assert "in one possible world" in tank.verify("drain").reason
    assert "possible" not in tank.verify("").reason
