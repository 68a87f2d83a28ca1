"""The English around a plan: what takes a step back or adds one, and what only comments."""

import json

import pytest

from gridlab import World
from gridlab.verify import PddlVerifier, RoadVerifier, RouteVerifier, blocksworld

STEPS = ["unstack c a", "put-down c", "pick-up a", "stack a b"]
THREE = "(unstack c a)\n(put-down c)\n(pick-up a)\n"
PLAN = THREE + "(stack a b)"
NUMBERED = "\n".join(f"{number}. {step}" for number, step in enumerate(STEPS, 1))


@pytest.fixture(scope="module")
def blocks():
    return PddlVerifier(*blocksworld(["ac", "b"], ["ba"]))


def as_json(order=(1, 2, 3, 4), **more):
    return json.dumps([{"step": n, "action": step, **more} for n, step in zip(order, STEPS, strict=True)])


def as_table(order):
    rows = (f"| {n} | {step} |" for n, step in zip(order, STEPS, strict=True))
    return "| Step | Action |\n|-|-|\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "last",
    [
        "(stack a b) is not possible",
        "(stack a b) (skip this)",
        "(stack a b) - not needed",
        "(stack a b), but don't actually do it",
        "(stack a b). This is not allowed.",
        "Do NOT execute the action (stack a b)",
        "I won't (stack a b)",
        "It is impossible to (stack a b)",
        "There is no need to (stack a b)",
        "Do not do the following:\n(stack a b)",
        "Rejected alternative:\n(stack a b)",
        "<!-- (stack a b) -->",
        "<!--\n(stack a b)\n-->",
    ],
)
def test_a_step_that_is_taken_back(blocks, last):
    assert blocks.verify(THREE + last).kind == "malformed"


@pytest.mark.parametrize(
    "after",
    [
        "The final step is to unstack a from b.",
        "The final step is to throw a at b.",
        "followed by unstack a from b",
        "Carefully unstack a from b.",
        "Carefully throw a at b.",
        "Finally, the arm unstacks a from b.",
        "Finally, the arm unstacks c from a.",
        "After that, put a back on the table.",
        "We then proceed to stack c on b.",
        "Do not do step 4.",
        "Then repeat step 1.",
        "Step 2 is not needed.",
        "Never mind, this plan does not work.",
        "(clear a)",
        "...",
    ],
)
@pytest.mark.parametrize("plan", [PLAN, NUMBERED], ids=["bracketed", "numbered"])
def test_a_sentence_that_changes_the_plan(blocks, plan, after):
    assert blocks.verify(f"{plan}\n{after}").kind == "malformed"


@pytest.mark.parametrize(
    "reply",
    [
        as_json([2, 1, 3, 4]),
        as_json(comment="do not execute"),
        as_table([2, 1, 3, 4]),
        NUMBERED + "\n5.",
        NUMBERED + "\n5. ...",
        NUMBERED + " (throw a)",
    ],
)
def test_a_list_that_says_more_than_its_steps(blocks, reply):
    assert blocks.verify(reply).kind == "malformed"


@pytest.mark.parametrize(
    "remark",
    [
        "To achieve the goal, follow these steps:",
        "Block c stays on the table.",
        "Absolutely!",
        "Sure thing!",
        "Let's break this down.",
        "First, we need to clear block a.",
        "Initial state: (on c a), (on-table a)",
        "Current state: c on a, b on table.",
        "Sorry, my last plan was wrong. Here is a better one:",
        "Step 2 was not possible, so here is a new plan.",
        "ff: found legal plan as follows",
        "[t=0.002s, 9876 KB] Solution found!",
    ],
)
def test_a_remark_before_the_plan(blocks, remark):
    assert blocks.verify(f"{remark}\n\n{PLAN}")


@pytest.mark.parametrize(
    "remark",
    [
        "Task complete.",
        "Goal achieved! 🎉",
        "Both goal conditions, (on a b) and (on-table b), are now satisfied.",
        "This plan unstacks c from a first, so that a is free.",
        "Block b does not need to move.",
        "Actual search time: 0.00s",
        "Plan size: 4",
        "</s>",
        "<|im_end|>",
    ],
)
def test_a_remark_after_the_plan(blocks, remark):
    assert blocks.verify(f"{PLAN}\n\n{remark}")


@pytest.mark.parametrize(
    "reply",
    [
        "\n".join(f"{step} (1)" for step in STEPS),
        "\n".join(f"\\item {step}" for step in STEPS),
        NUMBERED.replace("unstack c a", "unstack c a (Remove c from a)"),
        NUMBERED.replace("unstack c a", "unstack c a\n   State: holding c, clear a"),
        NUMBERED.replace("unstack c a", "unstack c a - c is no longer on a"),
        as_table([1, 2, 3, 4])
        .replace("Action |", "Action | State after action |")
        .replace("c a |", "c a | clear a |"),
        as_json(comment="it is needed"),
        json.dumps({"plan": STEPS, "length": 4, "reasoning": "c is in the way"}),
    ],
)
def test_notes_beside_the_steps(blocks, reply):
    assert blocks.verify(reply)


@pytest.mark.parametrize(
    "remark",
    [
        "You're right. Here is the route:",
        "All right, here it is:",
        "The flower is at the top right.",
        "This route does not touch red:",
    ],
)
def test_a_direction_that_is_no_move(remark):
    route = RouteVerifier(World.load("tiny"), "true")
    assert route.get_plan(f"{remark}\nright\ndown") == [("right",), ("down",)]


def test_a_move_with_a_count():
    assert RouteVerifier(World.load("tiny"), "true").verify("right (5 steps)").kind == "malformed"


@pytest.mark.parametrize("reply", ["A -> B\nC -> D", "A -> B -> C -> D is not possible"])
def test_a_journey_in_doubt(reply):
    roads = RoadVerifier(["AB", "BC", "CD"], "A", "F D")
    assert roads.verify("A -> B\nB -> C -> D")
    assert roads.verify(reply).kind == "malformed"
