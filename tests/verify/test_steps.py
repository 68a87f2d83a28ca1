import pytest
from support import Scripted

from gridlab import World
from gridlab.errors import LimitError
from gridlab.llm import Reply
from gridlab.verify import (
    BadStep,
    ModelProposer,
    PddlVerifier,
    RepairLoop,
    RoadVerifier,
    RouteVerifier,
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
        "Here is a plan\npick-up a\nstack a b.\nThat should do it",
        "Plan:\n1. pick-up a\n2) stack a b\n\nDone!",
        "- `pick-up a`\n* **stack a b**",
        "Step 1: (pick-up a)\n**Step 2:** (stack a b)",
        "step 0: PICK-UP A\n     1: STACK A B",
        "0.000: (pick-up a)\n2.500: (stack a b)",
        "Sure:\n```pddl\n(pick-up a) ; not (stack a c)\n; (stack c a)\n(stack a b)\n```\nHope it helps.",
        "```\npick-up a  # first\n# now the tower\nstack a b  // second\n```",
        "[PLAN]\n(plan\n  (pick-up a)\n  (stack a b)\n)\n[PLAN END]",
        "(:plan (pick-up a) (stack a b))",
        "Plan: pick-up a, stack a b",
        '```json\n["pick-up a", "(stack a b)"]\n```',
        '[["pick-up", "a"], ["stack", "a", "b"]]',
        '{"steps": [{"step": 1, "action": "pick-up a"}, {"step": 2, "action": "stack", "args": ["a", "b"]}]}',
        "## My plan\nStack them as follows:\n(pick-up a)\n(stack a b)\n---",
        "pick‑up a\nstack\xa0a b\nThat works",
        "**Blocksworld plan**\n[pick-up a, stack a b]",
        "<think>(stack c c)?</think>(pick-up a)\n(stack a b)",
        "1. pick-up a\n2. stack a b\n\nIn PDDL:\n\n(pick-up a)\n(stack a b)",
    ],
)
def test_ways_to_write_a_plan(reply):
    assert read_plan(reply, ACTIONS) == PLAN


@pytest.mark.parametrize(
    "explanation",
    [
        "First we pick-up a, because it is clear. Then (stack a b) reaches the goal, and nothing is thrown.",
        "Stack a on b comes last, since the hand must hold a.",
        "Step 1 frees nothing, and step 2 is not optional.",
        "Explanation:\n1. Lift block a.\n2. Stack a on top of b.",
        "## Why\n- a is clear\n- so is b",
        "Final state:\n(on a b)",
        "Das Ziel ist damit erreicht.",
    ],
)
def test_an_explanation_after_the_plan_is_not_interpreted(explanation):
    assert read_plan(f"1. pick-up a\n2. stack a b\n\n{explanation}", ACTIONS) == PLAN


@pytest.mark.parametrize(
    "reply",
    [
        "right: 2",
        "right [2]",
        "right - 2 steps",
        "Steps 1-2: right",
        "1. right -> (0, 2)",
        "| right | 2 |",
        "| Move | Count |\n|-|-|\n| right | 2 |",
        "2 right",
        "2: right",
        "right; right",
        "right ; right ; right",
        "right (2)",
        "1. right\n   twice",
        "# Step 1: right\n# Step 2: right",
        '[{"action": "right", "times": 2}]',
        '[{"action": "down", "action": "right"}]',
        '["right"] x2',
        "Walk two cells to the right.",
        "I cannot solve this.",
    ],
)
@pytest.mark.parametrize("before", ["", "right\nleft\n"])
def test_a_move_with_anything_beside_it(before, reply):
    verifier = RouteVerifier(World((2, 3)).with_colour((0, 2), "red"), "G !red")
    assert verifier.verify("right") and not verifier.verify("right, right")
    is_text_round_a_plan = before and reply.startswith(("# ", "I cannot"))
    verdict = verifier.verify(before + reply)
    assert verdict.steps == ("(right)", "(left)") if is_text_round_a_plan else verdict.kind == "malformed"
    assert "object object" not in verdict.reason


@pytest.mark.parametrize(
    "ending",
    [
        "(stack a b) is forbidden",
        "(stack a b) - scratch that",
        "(stack a b) (skip this)",
        "\n(stack a b) is forbidden",
        "Do not (stack a b)",
        "~~(stack a b)~~",
        "(stack a b)\n\nOr rather:\n(pick-up b)\n(stack b a)",
        "Rejected alternative:\n(stack a b)",
        "(stack a b)\n3.",
        "(stack a b)\n(wait)",
    ],
)
def test_a_blocks_plan_that_says_more_than_its_steps(ending):
    assert check_plan(*blocksworld(["a", "b"], ["ba"]), f"(pick-up a)\n{ending}").kind == "malformed"


@pytest.mark.parametrize("numbers", [(2, 1), (1, 1), (1, 3), (2, 3)])
def test_numbers_out_of_order(numbers):
    assert "out of order" in read_plan("{}. pick-up a\n{}. stack a b".format(*numbers), ACTIONS)[-1].reason


@pytest.mark.parametrize("reply", ["", " \n", "; cost = 0 (unit cost)", "[]", '{"steps": []}', "```\n```"])
def test_ways_to_write_the_empty_plan(reply):
    assert read_plan(reply, ACTIONS) == []


def test_an_unreadable_plan_is_malformed_whatever_its_first_steps_do():
    verdict = check_plan(*blocksworld(["a", "b"], ["ba"]), "(stack a b)\n(pick-up a) or not")
    assert (verdict.kind, verdict.step, verdict.steps) == ("malformed", 2, ("(stack a b)",))


@pytest.mark.parametrize(
    "reply", ["A -> B -> C", "(A -> B -> C)", "B, C", "1. A -> B\n2. B -> C", "drive B, drive C"]
)
def test_ways_to_write_a_journey(reply):
    roads = RoadVerifier(["AB", "BC"], "A", "F C")
    assert roads.verify(reply).steps == ("(drive B)", "(drive C)")
    assert roads.verify(f"{reply} is not possible").kind == "malformed"


def test_drafts_in_unfinished_thinking_are_no_plan():
    (only,) = read_plan("<think>(pick-up a)\n(stack a b)", ACTIONS)
    assert isinstance(only, BadStep)


def test_a_verdict_shows_its_steps_or_the_line_in_doubt():
    task = blocksworld(["a", "b"], ["ba"])
    assert check_plan(*task, "Sure:\n1. PICK‑UP a\n2. stack(a, b)").steps == ("(pick-up a)", "(stack a b)")
    verdict = check_plan(*task, "<think>\n</think>(pick-up a)\n(stack a b) later")
    assert verdict.kind == "malformed" and "line 3" in verdict.reason and "one step a line" in verdict.reason


def test_a_reply_that_was_cut_off_is_not_judged():
    verifier, plan = PddlVerifier(*blocksworld(["a", "b"], ["ba"])), "(pick-up a)\n(stack a b)"
    loop = RepairLoop(verifier).run(ModelProposer(Scripted(Reply(plan, cut_off=True), plan), "problem"))
    assert [bool(each.verdict) for each in loop.rounds] == [False, True]
    assert "cut off" in loop.rounds[0].verdict.reason and not verifier.verify(loop.rounds[0].reply)


def test_the_limit():
    assert len(read_plan("(pick-up a)\n" * 10_000, ACTIONS)) == 10_000
    with pytest.raises(LimitError, match="10,000"):
        read_plan("(pick-up a)\n" * 10_001, ACTIONS)
