import json

import numpy as np
import pytest
from support import is_walk, plain_bfs, random_world, reference_data

from gridlab import CustomGrid, World
from gridlab.errors import ConvergenceError, InputError, UnreachableError
from gridlab.solvers import Mdp, value_iteration, value_sweeps
from gridlab.world import Action, maze


@pytest.mark.parametrize("seed", range(40))
def test_the_greedy_path_is_a_shortest_one(seed):
    world = random_world(seed)
    goal = world.free_cells[-1]
    solution, distance = value_iteration(world, goal), plain_bfs(world, goal)
    for cell in np.ndindex(world.size):
        assert solution.values[cell] == 100 - distance.get(cell, np.inf)
        if cell in distance:
            path = solution.path(cell)
            assert is_walk(world, path) and (path[0], path[-1], len(path)) == (cell, goal, distance[cell] + 1)
        else:
            with pytest.raises(UnreachableError):
                solution.path(cell)


def test_a_goal_thousands_of_steps_away():
    world = maze(80, 80, seed=1)
    farthest, steps = list(plain_bfs(world, (0, 0)).items())[-1]
    assert steps > 2000 and len(value_iteration(world, (0, 0)).path(farthest)) == steps + 1


def test_a_discount_loses_a_distant_goal_and_says_so():
    solution = value_iteration(World((1, 200)), (0, 199), gamma=0.9)
    assert len(solution.path((0, 100))) == 100
    with pytest.raises(ConvergenceError, match="gamma=1"):
        solution.path((0, 0))


def test_sweeps_spread_one_cell_at_a_time():
    sweeps = [values[0].tolist() for values in value_sweeps(World((1, 3)), (0, 2))]
    assert sweeps == [[0, 0, 100], [-1, 99, 100], [98, 99, 100], [98, 99, 100]]


def test_slip_pushes_the_path_away_from_a_hazard():
    hazards = {(3, col): 30 for col in range(1, 6)}
    paths = (
        value_iteration(World((4, 7)), (2, 6), slip, hazards=hazards).path((2, 0))
        for slip in (0, 0.02, 0.03, 0.5)
    )
    assert [min(row for row, _ in path) for path in paths] == [2, 2, 1, 1]


def test_the_cap_on_sweeps_raises():
    with pytest.raises(ConvergenceError, match="50 sweeps"):
        Mdp([[[1.0]]], [-1.0]).solve(max_sweeps=50)


def test_chances_must_add_up():
    with pytest.raises(InputError, match="add up to 1"):
        Mdp([[[0.5]]], [0.0])


def transitions(case):
    grid = case["grid"]
    world = World(
        (len(grid), len(grid[0])),
        blocked=[c for c in np.ndindex(len(grid), len(grid[0])) if grid[c[0]][c[1]] == "#"],
    )
    chances = np.zeros((len(world.successors), 4, len(world.successors)))
    for state, action in np.ndindex(len(chances), 4):
        chances[state, action, world.successors[state, action]] += case["p_intended"]
        for side in Action(action).sideways:
            chances[state, action, world.successors[state, side]] += case["p_each_side"]
    return "".join(grid), chances


def test_russell_and_norvig():
    case = json.loads((reference_data("mdp") / "russell_norvig_4x3.json").read_text())
    marks, chances = transitions(case)
    ends = {marks.index(mark): value for mark, value in {**case["terminal_rewards"], "#": 0}.items()}
    solution = Mdp(chances, np.full(len(marks), case["step_reward"]), ends).solve(case["gamma"], 1e-8)
    assert solution.values == pytest.approx([value or 0 for row in case["values"] for value in row], abs=5e-4)
    assert [[*"LDRU", None][a] for a in solution.policy] == [a for row in case["policy"] for a in row]


def test_frozen_lake():
    cases = json.loads((reference_data("mdp") / "frozenlake.json").read_text())
    assert len(cases) == 4
    for case in cases:
        marks, chances = transitions(case)
        rewards = np.broadcast_to([float(mark == "G") for mark in marks], chances.shape)
        ends = {state: 0.0 for state, mark in enumerate(marks) if mark in "GH"}
        values = Mdp(chances, rewards, ends).solve(case["gamma"], 1e-10).values
        assert values == pytest.approx(np.ravel(case["values"]), abs=1e-6)


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_a_rollout_gives_the_value_when_the_goal_counts_one_step_later(gamma):
    env = CustomGrid(World.load("classroom"), goal=(0, 2))
    solution, total, weight, done = value_iteration(env.world, env.goal, gamma=gamma), 0, 1, False
    while not done:
        _, reward, done, *_ = env.step(solution.policy[env.position])
        total += weight * (reward - 100 if done else reward)
        weight *= gamma
    assert total + weight * 100 == pytest.approx(solution.values[env.world.start])
