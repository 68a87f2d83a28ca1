"""A wrong answer fails on the fixed cases, which every seed has. So its mark can't depend on the seed."""

import json
import threading
from random import Random

import pytest
from mutation import mutants

from exercises import CODE_TASKS, TASKS, function, load
from gridlab.course import check, personal_world
from gridlab.course.trial import cases_of, fixed_cases, try_out
from gridlab.planning import TaskPlanner
from gridlab.solvers import distances_from
from gridlab.world import CustomGrid, maze

pytestmark = pytest.mark.slow
# How many mutants behave as the solution does, such as max(b, a) for max(a, b). Each has been read.
EQUIVALENT = {
    "precision_recall": 3,
    "two_opt": 4,
    "escalator": 5,
    "reuse": 3,
    "vote": 2,
    "write_prompt": 1,
    "nearest": 1,
    "most_stops": 6,
    "policy_value": 4,
    "worst_wall": 1,
    "cut_loops": 6,
    "status": 1,
    "moves_needed": 3,
    "hopeful_route": 1,
    "fewest_steps": 1,
    "rank_chances": 1,
    "batch_loss": 2,
    "first_fault": 1,
}
# (task, then pairs of a piece of the solution and what a student writes instead)
NEARLY_RIGHT = [
    ("two_opt", "while improved:", "for _ in range(2):"),
    ("two_opt", "while improved:", "for _ in range(10):"),
    ("nearest", "while queue:", "while queue and len(seen) < 100:"),
    ("hopeful_route", "if is_open and", "if is_open and len(routes[cell]) < 100 and"),
    ("fewest_steps", "while queue:", "while queue and steps[queue[0]] < 100:"),
    ("two_opt", "while improved:", "for _ in range(10):", "combinations(range(1, len(tour) + 1), 2)", "[*combinations(range(1, len(tour) + 1), 2)][::-1]"),
    ("most_stops", "in permutations(", "in combinations("),
    ("most_stops", "permutations(range(1, len(matrix)), count)", "permutations(sorted(range(1, len(matrix)), key=matrix[0].__getitem__)[:count])"),
    ("most_stops", "    for count in", "    tour, used = [0], 0\n    for _ in matrix:\n        near = [n for n in range(len(matrix)) if n not in tour and used + matrix[tour[-1]][n] + matrix[n][0] <= battery]\n        if near:\n            n = min(near, key=matrix[tour[-1]].__getitem__)\n            tour, used = [*tour, n], used + matrix[tour[-1]][n]\n    return tour\n    for count in"),
    ("ticked", "for cell in path:", "for cell in path[1:]:"),
    ("ticked", "    done = 0", "    done, path = 0, list(dict.fromkeys(path))"),
    ("ticked", "cell == stops[done]", "cell in stops[done:]"),
    ("policy_value", "while change > 1e-5:", "for _ in range(50):"),
    ("policy_value", "1e-5", "0.01"),
    ("wall_runs", "runs[-1][0] == row and ", ""),
    ("wall_runs", "sorted(upper for upper, _ in walls)", "sorted((upper for upper, _ in walls), key=lambda cell: cell[0])"),
]  # fmt: skip


def test_every_seed_has_the_fixed_cases_and_more():
    fixed = [case.arguments for case in fixed_cases(TASKS["vote"])]
    for seed in range(3):
        every = [case.arguments for case in cases_of(TASKS["vote"], seed)]
        assert every[::2] == fixed != every[1::2]


@pytest.mark.parametrize("wrong", NEARLY_RIGHT, ids=lambda wrong: wrong[0])
def test_a_nearly_right_answer_fails_on_a_designed_case(wrong):
    task = TASKS[wrong[0]]
    draws = [[case.arguments for case in task.cases(Random(seed))] for seed in range(5)]
    designed = [case for case in fixed_cases(task) if all(case.arguments in draw for draw in draws)]
    result = try_out(task, function(*wrong), designed)
    assert result.status == "failed"
    assert "Error" not in dict(result.details)["Got"]


@pytest.mark.parametrize("name", CODE_TASKS)
def test_every_mutant_that_behaves_otherwise_fails_whatever_the_seed(name):
    task, names = TASKS[name], function(name).__globals__
    (source,) = (c["source"] for c in load(task.exercise)["cells"] if c["source"].startswith(f"def {name}("))
    cases, tried, survivors = fixed_cases(task), 0, []
    for change, text in mutants(source):
        exec(text, own := dict(names))
        tried += 1
        if all(try_out(task, own[name], [case], seconds=0.3) for case in cases):
            survivors.append(change)
    assert tried > len(survivors)
    assert len(survivors) <= EQUIVALENT.get(name, 0), survivors


@pytest.mark.parametrize("name", ["walk_value", "in_order", "pointed_at", "since", "open_sides"])
def test_a_table_of_the_cases_of_many_seeds_fails(name):
    solution = function(name)
    seen = {
        json.dumps(case.arguments, default=sorted): solution(*case.arguments)
        for seed in range(30)
        for case in cases_of(TASKS[name], seed)
    }

    def looked_up(*arguments):
        return seen[json.dumps(arguments, default=sorted)]

    assert check(name, looked_up, seed=0)
    assert not check(name, looked_up, seed="private")


def test_the_package_is_noticed_in_another_thread_too():
    def nearest(world, start, cells):
        found = []
        thread = threading.Thread(target=lambda: found.append(distances_from(world, start)))
        thread.start()
        thread.join()
        return min((cell for cell in cells if found[0][cell] < 1e9), key=found[0].__getitem__, default=None)

    assert check("nearest", nearest).misconception.startswith("gridlab's own solver")


def first_release_world(student):
    items = ["dog", "dog", "flower", "two_flowers", "piano_music", "rock_music"]
    return maze(6, 6, seed=f"student {student}", loops=0.3, items=items)


def has_a_wall_that_lengthens_the_tour(world):
    def tour(world):
        home, flower = distances_from(world, world.start), distances_from(world, world.find("flower")[0])
        return min(home[dog] + flower[dog] + flower[world.start] for dog in world.find("dog"))

    walls = ((cell, other) for cell in world.free_cells for other in world.neighbours(cell) if cell < other)
    length = tour(world)
    return any(length < tour(world.with_wall(*wall)) < 1e9 for wall in walls)


def test_exercise_05_can_be_done_for_any_id_and_a_sound_world_stays():
    changed = []
    for student in range(1_500):
        world, old = personal_world(student), first_release_world(student)
        assert has_a_wall_that_lengthens_the_tour(world)
        if world != old:
            assert not has_a_wall_that_lengthens_the_tour(old)
            changed.append(student)
    assert {1022, 1033, 1059, 1111} <= set(changed)
    for student in Random(0).sample(changed, 5):
        assert (
            TaskPlanner(CustomGrid(personal_world(student)), None).plan("Visit the dog and the flower").length
        )
