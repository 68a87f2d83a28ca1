from collections import deque
from random import Random

import pytest
from support import Scripted, is_walk, plain_bfs, random_world

from gridlab import CustomGrid, Request, Stop, TaskPlanner, World
from gridlab.errors import InputError, NoPlanError, UnreachableError

CLASSROOM = World.load("classroom")


def random_request(world, seed):
    random = Random(seed)
    cells = world.free_cells
    stops = [
        Stop(f"s{n}", random.choices(cells, k=random.randint(1, 2))) for n in range(random.randint(1, 4))
    ]
    before = [(a, b) for a in range(len(stops)) for b in range(a) if random.random() < 0.3]
    avoid = [cell for cell in cells[1:] if random.random() < 0.08]
    return Request(stops, before, avoid, home=random.random() < 0.7)


def shortest_by_search(world, request):
    """Breadth-first over (cell, stops done), where ticking a stop costs no step."""
    queue, seen = deque([(0, world.start, frozenset())]), set()
    while queue:
        steps, cell, done = queue.popleft()
        if (cell, done) in seen:
            continue
        seen.add((cell, done))
        if len(done) == len(request.stops) and (cell == world.start or not request.home):
            return steps
        for number, stop in enumerate(request.stops):
            if cell in stop.cells and all(early in done for early, late in request.before if late == number):
                queue.appendleft((steps, cell, done | {number}))
        queue.extend(
            (steps + 1, there, done) for there in world.neighbours(cell) if there not in request.avoid
        )
    return None


def walk(text, world=CLASSROOM, slip=0.0, llm=None):
    planner = TaskPlanner(CustomGrid(world, slip), llm)
    return planner.execute(planner.plan(text))


@pytest.mark.parametrize("seed", range(150))
def test_plans_are_shortest_and_are_walked_exactly(seed):
    world = random_world(seed)
    request = random_request(world, seed)
    planner, best = TaskPlanner(CustomGrid(world)), shortest_by_search(world, request)
    if best is None:
        with pytest.raises(NoPlanError):
            planner.plan(request)
        return
    plan = planner.plan(request)
    assert plan.length == best and is_walk(world, plan.path) and not set(plan.path) & set(request.avoid)
    turn = {stop.mention: number for number, stop in enumerate(plan.stops)}
    assert all(turn[early] < turn[late] for early, late in request.before)
    execution = planner.execute(plan)
    assert execution.ahead == list(plan.path) == execution.run().trail
    assert execution.done == plan.stops


def test_the_choice_of_dog_is_noted_and_both_lengths_are_given():
    plan = walk("Visit the dog first, then the flowers").plan
    assert (plan.length, plan.mention_length, plan.optimal) == (18, 20, True)
    assert "(3, 0) makes the tour shortest" in plan.notes[0]


def test_many_stops_are_not_called_optimal():
    plan = walk(", ".join(str((row, col)) for row in range(1, 5) for col in range(5)), World((5, 5))).plan
    assert not plan.optimal and len(plan.stops) == 20 and "shorter tour may exist" in plan.notes[-1]


@pytest.mark.parametrize("seed", range(20))
def test_with_slip_a_stop_is_ticked_only_where_the_agent_stands(seed):
    execution = walk("The rock music, then the piano, then the Library. Avoid red.", slip=0.4)
    execution.env.reset(seed=seed)
    while not execution.finished:
        count = len(execution.done)
        execution.step()
        assert all(visit.cell == execution.env.position for visit in execution.done[count:])
    assert [visit.cell for visit in execution.done] == [(2, 4), (1, 1), (2, 0)]
    assert execution.env.position == (0, 0)
    assert set(execution.trespassed) == set(execution.trail) & {(1, 3), (3, 2)}


def test_crossing_a_stop_early_does_not_tick_it():
    execution = walk("(0, 2), then (0, 1)", World((1, 3)))
    execution.step()
    assert execution.env.position == (0, 1) and not execution.done


def test_after_a_wall_it_keeps_what_is_done_and_goes_on_once_mended():
    execution = walk("The Library, then the flower")
    execution.step()
    execution.step()
    shut = CLASSROOM.with_wall((0, 2), (1, 2)).with_wall((0, 2), (0, 3))
    execution.env.set_world(shut)
    with pytest.raises(UnreachableError, match=r"flower at \(0, 2\)"):
        execution.step()
    execution.env.set_world(shut.without_wall((0, 2), (0, 3)))
    assert [visit.label for visit in execution.run().done] == ["Library", "flower"]
    assert execution.steps == 16


def test_a_new_dog_is_taken_and_a_removed_one_is_not_ticked():
    execution = walk("Visit the dog")
    execution.env.set_world(CLASSROOM.with_item((0, 1), "dog"))
    assert execution.run().trail == [(0, 0), (0, 1), (0, 0)]
    execution = walk("Visit the piano")
    execution.env.set_world(CLASSROOM.without_item((1, 1), "piano_music"))
    with pytest.raises(NoPlanError, match="piano"):
        execution.run()


def test_a_wall_costs_no_model_call():
    llm = Scripted({"stops": [{"label": "Library", "cells": [[2, 0]]}]})
    execution = walk("Somewhere to read", llm=llm)
    execution.env.set_world(CLASSROOM.with_wall((1, 0), (2, 0)))
    assert (execution.run().steps, llm.usage.calls) == (8, 1)


@pytest.mark.parametrize("slip", [0, 0.1, 0.3, 0.5, 0.8, 1])
def test_a_drawn_route_never_enters_a_cell_to_avoid(slip):
    steps_checked = 0
    for seed in range(25):
        world, random = random_world(seed), Random(seed)
        goal, *others = random.sample(world.free_cells, len(world.free_cells))
        avoid = set(others[: len(others) // 4]) - {world.start}
        if goal not in plain_bfs(world, world.start, avoid):
            continue
        planner = TaskPlanner(CustomGrid(world, slip))
        planner.env.reset(seed=seed)
        walk = planner.execute(planner.plan(Request([Stop("goal", [goal])], avoid=avoid)))
        while not walk.finished and walk.steps < 40:
            assert is_walk(world, walk.ahead) and avoid.isdisjoint(walk.ahead[1:])
            assert len(walk.ahead) > 1 or "must cross" in walk.caution
            assert walk.draw(values=True).svg
            walk.step()
            steps_checked += 1
    assert steps_checked > 40


def test_a_walk_that_the_environments_goal_ends_says_so():
    planner = TaskPlanner(CustomGrid(World.load("classroom"), goal=(0, 2)))
    with pytest.raises(InputError, match="without a goal"):
        planner.execute(planner.plan("Visit the flower")).run()
    planner.env.reset()
    assert planner.execute(planner.plan("Go to the flower and stay there")).run().finished


def test_a_shorter_tour_in_order_of_mention_is_said_to_break_the_order():
    planner = TaskPlanner(CustomGrid(World.load("classroom")))
    plan = planner.plan("Visit the piano after the exit. Don't come back.")
    assert "not the order asked for: 7" in str(plan)
