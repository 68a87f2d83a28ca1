import pytest
from support import Scripted

from gridlab.errors import LimitError
from gridlab.llm import Reply
from gridlab.verify import (
    BadStep,
    ModelProposer,
    PddlVerifier,
    RepairLoop,
    blocksworld,
    check_plan,
    read_plan,
)

BLOCKS = ["a", "b", "c"]
ACTIONS = {"pick-up": [BLOCKS], "stack": [BLOCKS, BLOCKS]}
PLAN = [("pick-up", "a"), ("stack", "a", "b")]


@pytest.mark.parametrize(
    "reply",
    [
        "(pick-up a)\n(stack a b)",
        "\ufeff(PICK-UP A)\r\n\r\n( Stack  a  B )\r\n; cost = 2 (unit cost)\r\n",
        "pick-up a\nstack a b",
        "Here is a plan\npick-up a\nstack a b.\nThat should do it",
        "Plan:\n1. pick-up a\n2) stack a b\n\nDone!",
        "- `pick-up a`\n* **stack a b**",
        "Step 1: (pick-up a)\n**Step 2:** (stack a b)",
        "step 0: PICK-UP A\n     1: STACK A B",
        "0.000: (pick-up a) [1]\n1.000: (stack a b) [1]",
        "Sure:\n```pddl\n(pick-up a) ; not (stack a c)\n; (stack c a)\n(stack a b)\n```\nHope it helps.",
        "```\npick-up a  # first\nstack a b  // second\n```",
        "[PLAN]\n(plan\n  (pick-up a)\n  (stack a b)\n)\n[PLAN END]",
        "(:plan (pick-up a) (stack a b))",
        "(pick-up a); (stack a b)",
        "pick-up a, stack a b",
        "First, pick-up a\nThen I stack a b.",
        "Plan: pick-up a, then stack a b",
        "pick-up(a)\nstack(a, b)",
        '```json\n["pick-up a", "(stack a b)"]\n```',
        '[["pick-up", "a"], ["stack", "a", "b"]]',
        "First (pick-up a), which is clear (see above); then [stack a b], so that (on a b) holds.",
        "1. Pick up block a (pick-up a)\n2. (stack a b) (this frees the hand)\n(Note: that is optimal.)",
        "1. pick-up a (it is clear)\n2. stack a b - done",
        "1. (pick-up a) gives (holding a)\n2. (stack a b)\n(no more steps are needed)",
        "## My plan\nStack them as follows:\n(pick-up a)\n---\n(stack a b)",
        "a) pick-up a\nb) stack a b",
        "i. pick-up a\nii. stack a b",
        "(1) pick-up a\n[2] stack a b",
        "#1 pick-up a\n#2 stack a b\n# stack b c",
        "> pick-up a\n> > (stack a b)",
        "- [x] pick-up a\n- [ ] stack a b",
        "### Step 1: pick-up a\n### Step 2: Put it where it belongs\n(stack a b)",
        "| Step | Action | Why |\r\n|---|:--|--|\r\n| 1 | `pick-up a` | it is clear |\r\n| 2 | "
        "(stack a b) | |",
        "| 1 | pick-up a | holding a |\n| 2 | stack a b | Stack a on top of b |",
        "| (pick-up a) | stack a b |",
        "| pick-up a | stack(a, b) |",
        "pick‑up a\nstack\xa0a b\nThat works",
        "**Blocksworld plan**\n[pick-up a, stack a b]",
        "<think>(stack c c)?</think>(pick-up a)\n(stack a b)",
    ],
)
def test_ways_to_write_a_plan(reply):
    assert read_plan(reply, ACTIONS) == PLAN


@pytest.mark.parametrize(
    "wrong",
    [
        "teleport a b",
        "teleport x",
        "Teleport a",
        "stack a z",
        "stack a",
        "stack a on b",
        "move a from b to c",
        "stack ?x b",
    ],
)
@pytest.mark.parametrize(
    "form",
    [
        "({})",
        "{}",
        "2. {}",
        "- ({})",
        "2. ({}) to be quick",
        "({}",
        "```\n{}\n```",
        "b) {}",
        "> {}",
        "| 2 | {} |",
        "| 2 | ({}) | it is quicker |",
    ],
)
def test_a_bad_step_is_never_skipped(form, wrong):
    first, bad, last = read_plan(f"(pick-up a)\n{form.format(wrong)}\n(stack a b)", ACTIONS)
    assert [first, last] == PLAN and isinstance(bad, BadStep)


@pytest.mark.parametrize(
    "reply",
    [
        "(pick-up a) (teleport a b)",
        "(pick-up a) (fly x y) (stack a b)",
        "pick-up a, teleport a b",
        "pick-up a; teleport a b",
        "pick-up(a)\nteleport(a, b)",
        "(pick-up a)\n[teleport a b]",
        "(pick-up a)\n(wait)",
        "pick-up(a), throw(a), stack(a, b)",
        '"pick-up a"\n"throw a"\n"stack a b"',
        "pick-up a\nput‑down a\nstack a b",
        "pick-up a\nplan-ahead a\nstack a b",
        "pick-up a\nnow put b on the table",
        "pick-up a\nteleport to it now, stack a b",
        "(pick-up a)\nAnd just for the fun of it, stack a c.",
        "(pick-up a)\nDo not, whatever happens, stack a b.",
        "(pick-up a)\n## Step 2: teleport a b",
        "| 1 | pick-up a |\n| 2 | teleport a b | stack a b |",
        "| (pick-up a) | stack a z |",
        "pick-up a\nwait\nstack a b",
        "(pick-up a)\nNow (stack a z) and we are done.",
    ],
)
def test_a_bad_step_beside_a_good_one(reply):
    assert isinstance(read_plan(reply, ACTIONS)[1], BadStep)


@pytest.mark.parametrize(
    "reply", ["", "I cannot solve this.", "Sorry, there is no plan (the goal is impossible)."]
)
def test_prose_holds_no_steps(reply):
    assert read_plan(reply, ACTIONS) == []


def test_drafts_in_unfinished_thinking_are_no_plan():
    (only,) = read_plan("<think>(pick-up a)\n(stack a b)", ACTIONS)
    assert isinstance(only, BadStep)


def test_a_verdict_shows_its_steps_or_the_line_in_doubt():
    task = blocksworld(["a", "b"], ["ba"])
    assert check_plan(*task, "Sure:\n1. PICK‑UP a\n2. stack(a, b)").steps == ("(pick-up a)", "(stack a b)")
    verdict = check_plan(*task, "(pick-up a)\n\nThrow it away\n(stack a b)")
    assert verdict.kind == "malformed" and "line 3" in verdict.reason and "one step a line" in verdict.reason


def test_a_reply_that_was_cut_off_is_not_judged():
    verifier, plan = PddlVerifier(*blocksworld(["a", "b"], ["ba"])), "(pick-up a)\n(stack a b)"
    loop = RepairLoop(verifier).run(ModelProposer(Scripted(Reply(plan, cut_off=True), plan), "problem"))
    assert [bool(each.verdict) for each in loop.rounds] == [False, True]
    assert "cut off" in loop.rounds[0].verdict.reason and not verifier.verify(loop.rounds[0].reply)


def test_actions_without_objects_need_no_commas():
    assert read_plan("up up down", {"up": [], "down": []}) == [("up",), ("up",), ("down",)]


def test_the_limit():
    assert len(read_plan("(pick-up a)\n" * 10_000, ACTIONS)) == 10_000
    with pytest.raises(LimitError, match="10,000"):
        read_plan("(pick-up a)\n" * 10_001, ACTIONS)
