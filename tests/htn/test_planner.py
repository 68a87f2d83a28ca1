import io
import json
from contextlib import redirect_stdout
from random import Random

import pytest
from support import HOSTILE

from gridlab.errors import InputError, LimitError
from gridlab.htn import Domain, HtnPlanner, NotApplicableError

with redirect_stdout(io.StringIO()):
    import gtpyhop


def walk(state, start, end):
    if state.at == start:
        state.at = end
        return state
    return None


def ride(state, start, end):
    if state.at == start:
        state.at, state.owe = end, 2 + state.far[start][end]
        return state
    return None


def pay(state):
    if state.cash >= state.owe:
        state.cash, state.owe = state.cash - state.owe, 0
        return state
    return None


def by_taxi(state, end):
    return [("ride", state.at, end), ("pay",)] if state.at != end else None


def on_foot(state, end):
    return [] if state.at == end else [("walk", state.at, end)] if state.far[state.at][end] <= 4 else None


def lift(state, block):
    if state.hand is None and block not in state.on.values():
        state.hand, state.on[block] = block, "hand"
        return state
    return None


def put(state, block, below):
    if state.hand == block and (below == "table" or below not in state.on.values()):
        state.hand, state.on[block] = None, below
        return state
    return None


def is_final(state, goal, block):
    return block == "table" or (state.on[block] == goal[block] and is_final(state, goal, goal[block]))


def loose(state, goal):
    return [b for b in state.on if b not in state.on.values() and not is_final(state, goal, b)]


def finished(state, goal):
    return [] if state.on == goal else None


def into_place(state, goal):
    """It doesn't look whether the block below is clear, so the planner has to backtrack."""
    for block in loose(state, goal):
        if is_final(state, goal, goal[block]):
            return [("lift", block), ("put", block, goal[block]), ("build", goal)]
    return None


def out_of_the_way(state, goal):
    for block in loose(state, goal):
        if state.on[block] != "table":
            return [("lift", block), ("put", block, "table"), ("build", goal)]
    return None


ACTIONS = [walk, ride, pay, lift, put]
METHODS = {"travel": [by_taxi, on_foot], "build": [finished, into_place, out_of_the_way]}


def travel_problem(random):
    far = {a: {b: random.randint(1, 7) for b in "abcd"} for a in "abcd"}
    state = gtpyhop.State("start", at="a", cash=random.randint(0, 22), owe=0, far=far)
    return state, [("travel", random.choice("abcd")) for _ in range(random.randint(1, 5))]


def blocks_problem(random):
    def towers():
        blocks = random.sample("abcdefg", 7)
        return {b: blocks[n - 1] if n and random.random() < 0.7 else "table" for n, b in enumerate(blocks)}

    return gtpyhop.State("start", on=towers(), hand=None), [("build", towers())]


@pytest.mark.parametrize("problem", [travel_problem, blocks_problem])
def test_it_agrees_with_gtpyhop(problem):
    gtpyhop.set_verbose_level(0)
    gtpyhop.Domain(problem.__name__)
    gtpyhop.declare_actions(*ACTIONS)
    for task, methods in METHODS.items():
        gtpyhop.declare_task_methods(task, *methods)
    gtpyhop.set_recursive_planning(True)
    outcomes = set()
    for seed in range(150):
        state, tasks = problem(Random(seed))
        ours = HtnPlanner(Domain(ACTIONS, METHODS)).plan(state, tasks)
        assert (ours.actions if ours else False) == (
            False if (theirs := gtpyhop.find_plan(state, tasks)) in (None, False) else theirs
        )
        backtracked = any(way.subtasks for node in ours.tree.walk() for way in node.rejected)
        outcomes |= {("ok", ours.ok), ("backtracked", backtracked)}
    assert outcomes >= {("ok", True), ("backtracked", True)}
    assert ("ok", False) in outcomes or problem is blocks_problem


def add(number, amount):
    if not 0 <= number + amount <= 5:
        raise NotApplicableError(f"{number + amount} is out of range")
    return number + amount


def any_of(number, *amounts):
    yield from ([("add", amount)] for amount in amounts)


def test_the_tree_holds_states_and_what_was_rejected_and_why():
    plan = HtnPlanner(Domain([add], {"choose": [any_of]})).plan(1, [("choose", 9, 3, -1), ("add", 4)])
    choice, last = plan.tree.children
    assert plan.verified and plan.actions == [("add", -1), ("add", 4)]
    assert (choice.before, choice.after, last.after, choice.status) == (1, 0, 4, "planned")
    reasons = [way.reason for way in choice.rejected]
    assert reasons == ["add(9): 10 is out of range", "later, add(4): 8 is out of range"]
    assert json.loads(plan.to_json())["tree"]["children"][0]["rejected"][0]["subtasks"] == ["add(9)"]


def test_a_failure_names_the_cause_and_gives_no_half_plan():
    plan = HtnPlanner(Domain([add], {"choose": [any_of]})).plan(1, [("choose", 1), ("add", 9)])
    assert not plan and plan.actions == [] and "11 is out of range" in plan.reason
    assert [node.status for node in plan.tree.children] == ["planned", "failed"]


def test_limits_are_failures():
    forever = Domain([add], {"again": [lambda n: [("add", 0), ("again",)]]})
    assert "depth limit of 30" in HtnPlanner(forever).plan(0, ("again",)).reason
    assert "depth limit of 200" in HtnPlanner(forever, max_depth=200).plan(0, ("again",)).reason
    wide = HtnPlanner(Domain([add], {"choose": [any_of]}), max_work=500)
    spent = wide.plan(0, [("choose", 0, 0)] * 40 + [("add", 9)])
    assert not spent and isinstance(spent.error, LimitError) and "work budget of 500" in spent.reason
    assert HtnPlanner(forever).plan(0, [("add", 0)] * 10_000)
    assert "10,000 steps" in HtnPlanner(forever).plan(0, [("add", 0)] * 10_001).reason


def test_a_goal_rejects_a_method_that_does_not_deliver():
    domain = Domain([add], {"choose": [any_of]}, {"choose": lambda states, *_: states[-1] == 2})
    assert HtnPlanner(domain).plan(0, ("choose", 1, 2)).actions == [("add", 2)]


@pytest.mark.parametrize(
    ("method", "error"),
    [(lambda n: [("ad", 1)], InputError), (lambda n: ("add", 1), InputError), (lambda n: {}[n], KeyError)],
)
def test_a_mistake_in_a_written_method_is_loud(method, error):
    with pytest.raises(error):
        HtnPlanner(Domain([add], {"do": [method]})).plan(0, ("do",))


def test_the_page_stands_alone_and_text_stays_text(tmp_path):
    def say(state, text):
        return text

    plan = HtnPlanner(Domain([say], {"talk": [lambda state, text: [("say", text)]]})).plan(
        "", ("talk", HOSTILE)
    )
    plan.save(tmp_path / "plan.html")
    plan.save(tmp_path / "plan.JSON")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "&lt;script" in page and not any(part in page for part in ("<script", "<img", "http"))
    assert json.loads((tmp_path / "plan.JSON").read_text())["actions"] == [["say", HOSTILE]]
