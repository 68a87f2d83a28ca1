"""Answers to "Your turn" cells that are nearly right, and which their checks must reject."""

import json

import pytest
from support import LESSONS, lesson_names

NEAR_MISSES = {
    "03 a way that jumps": """
def way_back(cell):
    return [cell, *[(0, 0)] * int(from_start[cell])]""",
    "04 an update that forgets the old guess": """
def updated(old, reward, best_next, alpha):
    return old + alpha * (reward + best_next)""",
    "06 no backtracking": """
def try_methods(domain, state, task, rest, splits_left):
    for method in domain.methods[task[0]]:
        if (subtasks := method(state, *task[1:])) is not None:
            return find_plan(domain, state, subtasks + rest, splits_left - 1)""",
    "06 an empty plan taken for none": """
def try_methods(domain, state, task, rest, splits_left):
    for method in domain.methods[task[0]]:
        subtasks = method(state, *task[1:])
        if subtasks is not None and (plan := find_plan(domain, state, subtasks + rest, splits_left - 1)):
            return plan""",
    "07 only the first of two cups": """
def nothing_else_moved(before, after, allowed):
    return all(before.find(thing)[0] in after.find(thing) for thing in THINGS if thing not in allowed)""",
    "15 a call that begins like an area": """
def allowed(call, areas):
    return any(f"explore {area}".startswith(call) for area in areas)""",
    "15 a call that goes on after the area": """
def allowed(call, areas):
    return any(call.startswith(f"explore {area}") for area in areas)""",
    "15 any verb": """
def allowed(call, areas):
    return call.partition(" ")[2] in areas""",
}


@pytest.mark.parametrize("case", NEAR_MISSES)
def test_a_near_miss_fails(case):
    heading = NEAR_MISSES[case].split("\n")[1]
    (lesson,) = (each for each in LESSONS if each.name.startswith(case[:2]))
    sources = ("".join(cell["source"]) for cell in json.loads(lesson.read_bytes())["cells"])
    check = next(source for source in sources if source.startswith(heading)).partition("\n\n\n")[2]
    names, results = lesson_names(case[:2], until=heading), []
    real_check = names["quick_check"]
    names["quick_check"] = lambda *arguments, **more: results.append(real_check(*arguments, **more))
    exec(f"{NEAR_MISSES[case]}\n{check}", names)
    assert [result.status for result in results] == ["failed"]
