"""Every form of a step in every layout, clean and with something that doesn't belong."""

import json
from itertools import product
from random import Random

import pytest

from gridlab import World
from gridlab.verify import BadStep, PddlVerifier, RouteVerifier, blocksworld

GOOD = ["unstack c a", "put-down c", "pick-up a", "stack a b"]
BAD = ["throw a", "wait", "stack a z", "stack a", "plan-ahead a", "move a from b to c", "Throw A", "pick-up"]
MOVES, BAD_MOVES = ["right", "down", "right", "up"], ["jump", "north", "up‑left", "go north", "right right"]
EXTRAS = [
    "2",
    "x2",
    "twice",
    "2 steps",
    "(2)",
    "[2]",
    "(0, 2)",
    "not",
    "never",
    "is forbidden",
    "scratch that",
    "nicht",
    "a",
    "?",
    "maybe",
    "✗",
    "2x",
]
JOINTS = [" ", ": ", " - ", ", ", " -> ", " | ", " = ", ". "]


def call(step):
    name, *things = step.split()
    return f"{name}({', '.join(things)})"


def lines(pattern, before="", after="", gap="\n"):
    return lambda steps: before + gap.join(pattern.format(s, n=n) for n, s in enumerate(steps, 1)) + after


FORMS = {
    **{form: form.format for form in ("({})", "[{}]", "{}", '"{}"', "“{}”", "**{}**", "*({})*", "`{}`")},
    "call": call,
    "upper": lambda step: f"({step.upper()})",
    "odd spaces": lambda step: f"({step})".replace(" ", "\xa0").replace("-", "\u2011"),
}
MARKS = "{n}. |{n}) |({n}) |Step {n}: |**Step {n}:** |- |* |• |> |### Step {n}: |- [x] |✅ |{n}.000: |    "
LAYOUTS = {
    **{joint: joint.join for joint in ("\n", "\r\n\r\n", ", ", " -> ", " → ", ",\n")},
    **{mark: lines(mark + "{}") for mark in MARKS.split("|")},
    "loose list": lines("{n}. {}", gap="\n\n"),
    "comments": lines("{} ; step {n}"),
    "table": lines("| {n} | {} |", "| Step | Action |\n|---|---|\n"),
    "fence": lines("{}", "```pddl\n", "\n```"),
    "tags": lines("{}", "[PLAN]\n", "\n[PLAN END]"),
    "wrapper": lines("  {}", "(plan\n", "\n)"),
    "label": lambda steps: "Plan: " + ", ".join(steps),
    "json": json.dumps,
    "json plan": lambda steps: json.dumps({"plan": steps}, indent=2),
}
FRAMES = ["{}", "Here is the plan:\n\n{}\n\nThat works", "Sure! This should do it.\n{}\nThe goal is reached."]
VERIFIERS = {
    "pddl": (lambda: PddlVerifier(*blocksworld(["ac", "b"], ["ba"])), GOOD, BAD),
    "route": (lambda: RouteVerifier(World.load("tiny"), "F flower"), MOVES, BAD_MOVES),
}


def written(steps, form, layout, frame):
    return frame.format(LAYOUTS[layout]([FORMS[form](step) for step in steps]))


@pytest.mark.parametrize("kind", VERIFIERS)
def test_a_clean_plan_is_read_in_every_layout(kind):
    make, good, _ = VERIFIERS[kind]
    verifier, steps = make(), [tuple(step.split()) for step in good]
    for choice in product(FORMS, LAYOUTS, FRAMES):
        assert verifier.get_plan(written(good, *choice)) == steps, written(good, *choice)


def is_refused(verifier, reply):
    plan = verifier.get_plan(reply)
    return any(isinstance(step, BadStep) for step in plan) or not (plan or verifier.verify(reply))


@pytest.mark.parametrize("kind", VERIFIERS)
def test_a_bad_step_is_never_lost(kind):
    (make, good, bad), random = VERIFIERS[kind], Random(0)
    verifier = make()
    for form, layout, at in product(FORMS, LAYOUTS, range(5)):
        if layout == "\r\n\r\n" and at in (0, 4):
            continue  # set apart by an empty line, it may be text round the plan
        reply = written([*good[:at], random.choice(bad), *good[at:]], form, layout, random.choice(FRAMES))
        assert is_refused(verifier, reply), reply


@pytest.mark.parametrize("kind", VERIFIERS)
def test_no_entry_with_anything_beside_its_step_is_accepted(kind):
    (make, good, _), random = VERIFIERS[kind], Random(0)
    verifier = make()
    for _ in range(10_000):
        form, layout, frame = (random.choice([*each]) for each in (FORMS, LAYOUTS, FRAMES))
        entries, at = [FORMS[form](step) for step in good], random.randrange(4)
        extra, joint = random.choice(EXTRAS), random.choice(JOINTS)
        if random.random() < 0.5 or extra in ("2", "(2)", "[2]"):  # ahead of a step, those are its number
            entries[at] += joint + extra
        else:
            entries[at] = extra + joint + entries[at]
        reply = frame.format(LAYOUTS[layout](entries))
        assert is_refused(verifier, reply), reply
