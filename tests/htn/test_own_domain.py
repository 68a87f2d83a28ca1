"""Domains as users really write them."""

from typing import NamedTuple

import numpy as np
import pytest
from support import ByPrompt

from gridlab.errors import InputError
from gridlab.htn import Domain, HtnExecution, HtnPlanner
from gridlab.ui import draw_tree


class Lid:
    __slots__ = ("shut",)

    def __init__(self):
        self.shut = False


class Jug:
    """It has no __eq__, and neither have its parts."""

    def __init__(self):
        self.litres, self.lid, self.marks = 0, Lid(), np.zeros(3)
        self.itself = self


def fill(jug, litres):
    jug.litres += litres
    return jug


def label(jug, text: str, where):
    jug.label = text, where
    return jug


JUGS = Domain([fill, label])


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("fill(4)", ("fill", 4)),
        ("fill 2.5", ("fill", 2.5)),
        ("Fill(-1).", ("fill", -1)),
        ("label(4, (0, 1))", ("label", "4", (0, 1))),
        ("label(milk, '4')", ("label", "milk", "4")),
        ("label milk 007", ("label", "milk", "007")),
    ],
)
def test_arguments_in_words_get_their_types(text, action):
    assert HtnPlanner(JUGS).plan(Jug(), text).actions == [action]


def test_an_argument_that_does_not_fit_is_named():
    assert "fill(four): its arguments don't fit" in HtnPlanner(JUGS).plan(Jug(), "fill(four)").reason


@pytest.mark.parametrize("task", [["fill", 4], [["fill", 4]], (), (4, "fill"), 4, None, fill])
def test_what_is_not_a_task_is_refused(task):
    with pytest.raises(InputError, match="tuple"):
        HtnPlanner(JUGS).plan(Jug(), task)


def test_a_state_without_eq_is_planned_and_executed():
    planner, real = HtnPlanner(JUGS), Jug()
    plan = planner.plan(real, [("fill", 4), ("fill", 1)])
    walk = HtnExecution(planner, plan, lambda: real, lambda action: fill(real, action[1])).run()
    assert not walk.replans
    assert [state.litres for state in walk.states] == [0, 4, 5]


def test_a_state_without_eq_achieves_only_the_right_action():
    states = [Jug(), fill(Jug(), 4)]
    assert JUGS.unachieved([("fill", 4)], states) is None
    assert JUGS.unachieved([("fill", 3)], states) == ("fill", 3)


class Cart(NamedTuple):
    load: list


def move(cart, things):
    return Cart([*cart.load, *things])


def test_unhashable_arguments_and_states():
    domain = Domain([move], goals={"load": lambda states: bool(states[-1].load)})
    plan = HtnPlanner(domain).plan(Cart([]), ("move", ["a", "b"]))
    assert "move(['a', 'b'])" in draw_tree(plan).alt
    assert HtnPlanner(domain, ByPrompt(split=[["move a"]])).plan(Cart([]), ("load",)).verified
