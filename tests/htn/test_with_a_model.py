from random import Random

import pytest
from support import ByPrompt, Scripted

from gridlab import CustomGrid, World
from gridlab.errors import BudgetError, InputError, RateLimitError, ReplyError
from gridlab.htn import (
    Belief,
    Decomposer,
    GridPlanner,
    ModelDecomposer,
    parse_subtasks,
    plan_open_task,
    track_state,
)
from gridlab.llm import parse_score, parse_truth

CLASSROOM = World.load("classroom")
TASK, VAGUE = "Bring the flower to the Exit", "Cheer up the way out"
GOOD = "1. Go to the flower\n2. Pick up the flower\n3. go_to(Exit)\n4. Drop it"


def planner_for(proposer, **options):
    return GridPlanner(CustomGrid(CLASSROOM), proposer, **{"methods_first": False, **options})


@pytest.mark.parametrize(
    "reply",
    [
        '["go to a", "pick b"]',
        'Sure:\n```json\n{"subtasks": [{"step": 1, "task": "go to a"}, {"task": "pick b"}]}\n```',
        '[["go to", "a"], ["pick", "b"]]',
        "Here you go:\r\n\r\n1. go to a\r\n   - because it is near\r\n2) **pick b**\r\nGood luck!",
        "- go to a\n* `pick b`",
        "<think>1. sleep</think>**Step 1:** go to a\nStep 2: pick b",
    ],
)
def test_subtask_lists(reply):
    assert parse_subtasks(reply) == ["go to a", "pick b"]


@pytest.mark.parametrize(
    ("parse", "cases"),
    [
        (parse_truth, {"True.": True, "**No**, as it is far.": False, "Answer: yes": True, "false": False}),
        (
            parse_truth,
            {"True. It needs no second step.": True, "Yes it can": True, "The answer is false": False},
        ),
        (parse_score, {"0.8/1": 0.8, "Score: 8 out of 10": 0.8, "80%": 0.8, "0,8": 0.8, "1.": 1, ".5": 0.5}),
        (parse_score, {"On a scale from 0 to 1: 0.25": 0.25, "0.9/1, as step 2 is good": 0.9}),
        (parse_score, {"Step 1 is wrong. Score: 0.2": 0.2, "**0.7**": 0.7, "I would rate it 7/10.": 0.7}),
        (parse_score, {"The probability of success is 0.6.": 0.6, '{"score": 0.4}': 0.4, "0 - it fails": 0}),
        (parse_score, {"0.3. Step 1 is wrong.": 0.3, "Step 1 is fine.\n\n0.9": 0.9, "About 0.5": 0.5}),
    ],
)
def test_verdicts_and_scores(parse, cases):
    assert {reply: parse(reply) for reply in cases} == cases


@pytest.mark.parametrize(
    ("parse", "replies"),
    [
        (parse_subtasks, ["", "I can't.", '["go to a", "pi', "[1, 2]", "<think>1. go"]),
        (parse_truth, ["", "It is not true", "True or false", "No idea", "true\nfalse"]),
        (parse_score, ["", "good", "7", "-1", "1/0", "0.2 or 0.9"]),
        (parse_score, ["Step 1 is wrong.", "1. Go to the dog", "1 step is missing", "It fails at step 1."]),
        (parse_score, ["The dog is at (0, 0).", "Only 1/3 of the steps work", "My answer: step 1 fails"]),
        (parse_score, ["The score is not 1.", "It is 100% wrong", "I can't give a score, see step 1."]),
    ],
)
def test_what_is_unclear_is_refused(parse, replies):
    for reply in replies:
        with pytest.raises(ReplyError):
            parse(reply)


def test_written_methods_go_first():
    llm = ByPrompt(split=[GOOD])
    assert planner_for(llm, methods_first=True).plan(TASK).verified and not llm.usage.calls


def test_a_good_enough_candidate_ends_the_asking():
    llm = ByPrompt(split=[GOOD], score=["0.8/1"])
    planner = planner_for(llm)
    plan = planner.plan(TASK)
    assert plan.verified and llm.usage.calls == 2
    assert planner.execute(plan).run().states[-1].world.find("flower") == [(3, 4)]


def test_a_lone_candidate_is_not_scored():
    llm = ByPrompt(split=[GOOD])
    assert planner_for(llm, candidates=1).plan(TASK).verified and llm.usage.calls == 1


def test_candidates_are_tried_best_first():
    llm = ByPrompt(split=["- move up", GOOD, "- drop the flower"], score=["0.1", "0.5", "0.7"])
    tree = planner_for(llm).plan(TASK).tree
    assert [way.score for way in tree.rejected] == [0.7] and tree.chosen.score == 0.5


def test_the_model_hears_why():
    llm = ByPrompt(split=["- pick up the flower", "- go to the Exit", GOOD])
    assert planner_for(llm).plan(TASK)
    told = llm.asked["split"][-1]
    assert "there is no flower at (0, 0)" in told and "don't achieve bring(the flower, the Exit)" in told


def test_blanks_and_stutters_are_cleaned_and_pointless_moves_trimmed():
    steps = ["", "move down", "move down", "move up", "move up", "go to the flower", "Go to flower."]
    steps += ["pick flower", "drop flower", "pick flower", "go to the Exit", "drop flower"]
    planner = planner_for(ByPrompt(split=[steps]))
    plan = planner.plan(TASK)
    assert plan.actions == planner_for(None).plan(TASK).actions and "after trimming 6" in plan.reason
    assert not planner.execute(plan).run().replans


@pytest.mark.parametrize("last", ["drop the flower into the exit", "Put the flower down on the floor."])
def test_ways_to_say_drop(last):
    llm = ByPrompt(split=[["go to the flower", "take the flower", "walk to (3,4)", last]])
    assert planner_for(llm).plan(TASK).verified and llm.usage.calls == 2


def test_a_visit_is_not_trimmed_away():
    steps = ["go to the Exit", "go to start", "go to the Library", "go to start"]
    planner = planner_for(ByPrompt(split=[steps]))
    plan = planner.plan("Visit the Library and come back")
    assert len(plan.actions) == 4 and not planner.execute(plan).run().replans


def test_a_task_may_end_in_the_action_of_its_own_name():
    assert planner_for(ByPrompt(split=[["go to the flower", "pick up the flower"]])).plan(
        "Pick up the flower"
    )


def test_what_only_a_model_can_read_is_unverified():
    llm = ByPrompt(
        split=[["stroll over to the bloom", "pick flower", "go to Exit", "drop flower"]],
        primitive=["False.", "True."],
        translate=[{"capability": "go_to", "arguments": [[0, 2]]}],
    )
    plan = planner_for(llm, methods_first=True).plan(VAGUE)
    assert plan.ok and not plan.verified and "Unverified" in plan.reason and len(plan.actions) == 13
    assert not planner_for(ByPrompt(split=[GOOD], judge=["No."])).plan(VAGUE)


def endless():
    return [[f"think about it {n}"] for n in range(100)]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"split": [[TASK]]}, "the task itself"),
        ({"split": [["prepare"], ["get ready"], ["Prepare!"]]}, "one that contains it"),
        ({"split": endless()}, "30 model calls"),
        ({"split": [["move down"]], "judge": ["True."]}, "don't achieve"),
        ({"split": [[]]}, "no subtasks"),
        ({"split": ["?? �"], "score": ["!"]}, "no list"),
        ({"split": [["move down"] * 500]}, "limit"),
        (
            {
                "split": [["beam"]],
                "primitive": ["yes"],
                "translate": [{"capability": "beam", "arguments": []}],
            },
            "none of",
        ),
        (
            {
                "split": [["beam"]],
                "primitive": ["yes"],
                "translate": [{"capability": "go_to", "arguments": [7]}],
            },
            "don't fit",
        ),
        ({"split": [RateLimitError("Wait a minute.")]}, "Wait a minute"),
    ],
)
def test_a_bad_model_ends_in_a_clear_failure(script, words):
    llm = ByPrompt(**script)
    plan = planner_for(llm).plan(TASK)
    assert not plan and not plan.actions and llm.usage.calls <= 30
    assert words in str(plan) + "".join(llm.asked["split"])


class Babbler(Decomposer):
    WORDS = (
        "go to the flower",
        "pick flower",
        "go to the Exit",
        "drop flower",
        "move down",
        "pick dog",
        "hm",
    )

    def __init__(self, seed):
        self.random = Random(seed)

    def propose(self, question):
        steps = list(self.WORDS[:4])
        for _ in range(self.random.randint(1, 3)):
            at = self.random.randrange(len(steps) + 1)
            steps[at : at + self.random.randint(0, 1)] = [self.random.choice(self.WORDS)]
        return steps


def test_whatever_is_proposed_a_verified_plan_works():
    outcomes = set()
    for seed in range(40):
        planner = planner_for(Babbler(seed), max_depth=4, rounds=1)
        outcomes.add((plan := planner.plan(TASK)).ok)
        if plan:
            assert plan.verified and not planner.execute(plan).run().replans
            assert planner.env.world.find("flower") == [(3, 4)]
    assert outcomes == {True, False}


def test_replanning_tells_the_model_why_and_what_is_done():
    llm = ByPrompt(
        split=[["go to the Library", "go to (0, 2)", "pick flower", "go to Exit", "drop flower"], GOOD]
    )
    planner = planner_for(llm)
    walk = planner.execute(planner.plan(TASK))
    walk.step()
    planner.env.set_world(CLASSROOM.without_item((0, 2), "flower").with_item((3, 1), "flower"))
    assert walk.run().plan.verified and planner.env.world.find("flower") == [(3, 4)]
    assert (
        "no flower at (0, 2)" in llm.asked["split"][1]
        and "Already done: go to (0, 2)" in llm.asked["split"][1]
    )


def test_replanning_shares_the_plans_budget():
    planner = planner_for(ModelDecomposer(ByPrompt(split=[GOOD]), max_calls=2))
    walk = planner.execute(planner.plan(TASK))
    planner.env.set_world(CLASSROOM.without_item((0, 2), "flower").without_item((3, 3), "two_flowers"))
    with pytest.raises(BudgetError, match="2 model calls"):
        walk.run()


def test_prompts_can_be_replaced():
    llm = Scripted(GOOD, "1")
    assert planner_for(ModelDecomposer(llm, prompts={"score": "Rate {subtasks}"})).plan(TASK)
    assert llm.history[1].messages[0]["content"].startswith("Rate Go to the flower; Pick")
    with pytest.raises(InputError, match="decompose"):
        ModelDecomposer(llm, prompts={"split": ""})


def test_an_open_task_is_shown_and_never_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    llm = ByPrompt(
        split=[["slice bread", "add cheese"]],
        primitive=["No", "Yes"],
        command=[f"```python\n{code}\n```", "add(cheese)"],
        track=["Sliced bread.", "A sandwich."],
    )
    plan = plan_open_task("make a sandwich", "Bread and cheese.", ["slice", "add"], llm)
    assert [action[1:] for action in plan.actions] == [
        (code, "Sliced bread."),
        ("add(cheese)", "A sandwich."),
    ]
    assert plan.ok and not plan.verified and not any(tmp_path.iterdir())
    assert "Sliced bread." in llm.asked["track"][1] and "A sandwich." in llm.asked["judge"][0]
    with pytest.raises(InputError, match="needs a language model"):
        plan_open_task("make a sandwich", "Bread.", "slice", None)


def test_tracking_shows_where_the_states_part():
    plan = planner_for(None).plan(TASK)
    answers = [
        {"row": 0, "column": 2},
        {"row": 0, "column": 2, "carrying": "a Flower"},
        {"row": 4, "column": 3},
    ]
    llm = Scripted(*answers, "eh")
    tracking = track_state(plan, llm)
    assert [tracked == true for _, tracked, true in tracking.rows[:3]] == [True, True, False]
    assert tracking.rows[3][1:] == (None, Belief((3, 4)))
    assert "at (4, 3), carrying nothing" in llm.history[-1].messages[-1]["content"]


def test_advice_goes_to_the_model_and_not_to_the_person():
    llm = ByPrompt(split=["I would rather not."])
    plan = planner_for(llm).plan(TASK)
    assert "Answer with a numbered list." in llm.asked["split"][-1]
    assert "no list of subtasks" in plan.reason
    assert "Answer with" not in str(plan) + plan.to_html() + plan.to_json()
