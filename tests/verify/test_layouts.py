"""Every form of a step in every layout: a bad step is never lost, nor a layout that was released."""

import json
import subprocess
from functools import cache
from itertools import product
from random import Random

import pytest
from support import ROOT, give_up, program

from gridlab import World
from gridlab.verify import PddlVerifier, RouteVerifier, blocksworld

GOOD = ["unstack c a", "put-down c", "pick-up a", "stack a b"]
BAD = [
    "throw a",
    "wait",
    "fly x y",
    "stack a z",
    "stack a",
    "put‑down b",
    "plan-ahead a",
    "solution-x",
    "pick up",
]
BAD += ["stack c c", "move a from b to c", "Throw A", "plan_route", "pick-up"]
MOVES, BAD_MOVES = ["right", "down", "right", "up"], ["jump", "north", "fly to flower", "up‑left", "wait"]
BLOCKS = ["a", "b", "c"]
ACTIONS = {"pick-up": [BLOCKS], "put-down": [BLOCKS], "stack": [BLOCKS] * 2, "unstack": [BLOCKS] * 2}


def call(step):
    name, *things = step.split()
    return f"{name}({', '.join(things)})"


def lines(pattern, before="", after=""):
    def write(steps):
        rows = (pattern.format(step=step, n=n, letter="abcdefg"[n - 1]) for n, step in enumerate(steps, 1))
        return before + "\n".join(rows) + after

    return write


FORMS = {
    **{
        form: form.format
        for form in ("({})", "[{}]", "{}", '"{}"', "“{}”", "'({})'", "**{}**", "*({})*", "`{}`")
    },
    "call": call,
    "code call": lambda step: f"`{call(step)}`",
    "upper": lambda step: f"({step.upper()})",
    "odd spaces": lambda step: f"({step})".replace(" ", "\xa0").replace("-", "\u2011"),
    "json list": lambda step: json.dumps(step.split()),
    "json object": lambda step: json.dumps({"action": step.split()[0], "args": step.split()[1:]}),
}
LAYOUTS = {
    **{
        joint: joint.join
        for joint in ("\n", "\r\n\r\n", " ", ", ", "; ", " -> ", " → ", ", then ", ". ", ",\n")
    },
    **{
        mark: lines(mark + "{step}")
        for mark in (
            *(
                "{n}. ",
                "{n}) ",
                "({n}) ",
                "{letter}) ",
                "Step {n}: ",
                "**Step {n}:** ",
                "- ",
                "* ",
                "• ",
                "> ",
            ),
            *(
                "### Step {n}: ",
                "## {n}. ",
                "### Step {n}\n",
                "- [ ] ",
                "- [x] ",
                "✅ ",
                "{n}.000: ",
                "[00:0{n}] ",
            ),
            *("t={n}: ", "    ", "Then ", "Action: "),
        )
    },
    "durations": lines("{n}.000: {step} [1.000]"),
    "comments": lines("{step} ; step {n}"),
    "remarks": lines("{n}. {step} - this is needed"),
    "table": lines("| {n} | {step} |", "| Step | Action |\n|---|---|\n"),
    "wide table": lines("| {n} | {step} | it is needed |", "| # | Action | Why |\n|:-|-|-|\n"),
    "untitled table": lines("| {step} |"),
    "fence": lines("{step}", "```\n", "\n```"),
    "named fence": lines("{step}", "```pddl\n", "\n```"),
    "tags": lines("{step}", "[PLAN]\n", "\n[PLAN END]"),
    "wrapper": lines("  {step}", "(plan\n", "\n)"),
    "label": lambda steps: "Plan: " + ", ".join(steps),
    "list": lambda steps: f"[{', '.join(steps)}]",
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


@cache
def released_reader():
    command = [program("git"), "show", "7e19f20:gridlab/verify/_steps.py"]
    if (shown := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
        give_up("this copy lacks the release's history")
    exec(shown.stdout, module := {"__name__": __name__})
    return module["read_plan"]


@pytest.mark.parametrize("form", FORMS)
def test_the_good_plan_is_valid_or_unreadable(form):
    verifier, steps = VERIFIERS["pddl"][0](), [tuple(step.split()) for step in GOOD]
    for layout, frame in product(LAYOUTS, FRAMES):
        reply = written(GOOD, form, layout, frame)
        if verifier.get_plan(reply) != steps:
            assert verifier.verify(reply).kind == "malformed", reply
            assert released_reader()(reply, ACTIONS) != steps, reply


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", VERIFIERS)
def test_a_bad_step_is_never_lost(kind, form):
    (make, good, bad), random = VERIFIERS[kind], Random(form)
    verifier = make()
    right = verifier.get_plan("\n".join(good))
    assert verifier.verify("\n".join(good))
    for layout, at in product(LAYOUTS, [0, random.randint(1, 3), 4]):
        reply = written([*good[:at], random.choice(bad), *good[at:]], form, layout, random.choice(FRAMES))
        # With the good plan's steps or fewer, something was dropped. Reading is much quicker than proving.
        read = verifier.get_plan(reply)
        assert any(step not in right for step in read), reply
