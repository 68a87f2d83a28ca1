"""Exercise 04: value iteration."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.solvers import value_iteration
from gridlab.world import Action, Cell, World

from .common import GOAL_TWICE, sizes, small_maze

_NO_DISCOUNT = (
    "the costs not discounted: The second step's cost counts gamma times, the third's gamma squared."
)
_BEST_ACTION = "the best action taken: Follow the given policy, even where it is foolish. There is no max."
_NO_SLIP = "the slip ignored: Average over where the action can lead."
_SIDEWAYS = "a slip to the side: On this floor, a slip goes backwards."


def _walk_value(random: Random) -> Iterator[Case]:
    for steps in [*sizes(1, 8, 3), *random.sample(range(9, 60), 3)]:
        gamma, world = round(random.uniform(0.8, 1), 2 if steps < 9 else 4), World((1, steps + 1))
        value = float(value_iteration(world, (0, steps), gamma=gamma).values[0, 0])
        twice = [value + 100 * gamma**power for power in (steps, steps - 1)]
        mistakes = {
            GOAL_TWICE: lambda got, twice=twice: np.isclose(got, twice, atol=0.01).any(),
            _NO_DISCOUNT: 100 * gamma**steps - steps,
        }
        yield Case((steps, gamma), value, None, mistakes, world, {"path": world.free_cells})


def _values(world: World, goal: Cell, slips: dict[int, float], policy: Any = None) -> dict[Cell, float]:
    """By linear algebra and policy iteration. `slips` gives the chance of each number of quarter turns."""
    count, end = len(world.free_cells), world.index(goal)
    moves = sum(
        chance * np.eye(count)[np.roll(world.successors, -turns, axis=1)] for turns, chance in slips.items()
    )
    moves = np.where(np.arange(count)[:, None, None] == end, 0, moves)
    actions = np.reshape(value_iteration(world, goal).policy if policy is None else policy, -1)
    for _ in range(count if policy is None else 1):
        values = np.linalg.solve(
            np.eye(count) - moves[range(count), actions], np.where(np.arange(count) == end, 100, -1)
        )
        actions = (moves @ values).argmax(axis=1)
    return dict(zip(world.free_cells, values.tolist(), strict=True))


def _doubled(values: dict[Cell, float], goal: Cell) -> dict[Cell, float]:
    return {cell: value + 100 * (cell != goal) for cell, value in values.items()}


def _policy_value(random: Random) -> Iterator[Case]:
    problems = []
    for size in sizes(2, 3, 5):
        roundabout = small_maze(random, size, loops=0)
        world = World(roundabout.size, walls=sorted(roundabout.walls)[2:])
        goal, slip = random.choice(world.free_cells), random.choice([0.1, 0.2, 0.3])
        problems.append((world, goal, slip, value_iteration(roundabout, goal).policy))
    # Along this corridor, a few dozen sweeps aren't enough.
    problems.append((World((1, 50)), (0, 49), 0.4, np.full((1, 50), Action.RIGHT)))
    for world, goal, slip, table in problems:
        sideways = {0: 1 - slip, 1: slip / 2, 3: slip / 2}
        policy = {cell: Action(table[cell]) for cell in world.free_cells if cell != goal}
        values = _values(world, goal, sideways, table)
        mistakes = {
            GOAL_TWICE: _doubled(values, goal),
            _BEST_ACTION: _values(world, goal, sideways),
            _NO_SLIP: _values(world, goal, {0: 1}, table),
        }
        shown = world if world.cols < 10 else None
        yield Case(
            (world, goal, policy, slip), values, None, mistakes, shown, {"policy": policy, "values": values}
        )


def _escalator(random: Random) -> Iterator[Case]:
    for size in sizes(1, 3, 4):
        world = small_maze(random, size)
        goal, slip = random.choice(world.free_cells), random.choice([0.1, 0.15, 0.2, 0.25])
        values = _values(world, goal, {0: 1 - slip, 2: slip})
        mistakes = {
            GOAL_TWICE: _doubled(values, goal),
            _SIDEWAYS: _values(world, goal, {0: 1 - slip, 1: slip / 2, 3: slip / 2}),
        }
        yield Case((world, goal, slip), values, None, mistakes, world, {"values": values})


TASKS = [
    Task(
        "walk_value",
        "04",
        2,
        10,
        _walk_value,
        [
            "Work backwards from the goal, which is worth 100.",
            "Each step further away turns a value v into -1 + gamma * v.",
        ],
    ),
    Task(
        "policy_value",
        "04",
        3,
        20,
        _policy_value,
        [
            "It is the lesson's sweep, with one action in place of the best of four.",
            "action.sideways gives the two slips, each with half the chance. Sweep until nothing "
            "changes by 0.00001.",
        ],
    ),
    Task(
        "escalator",
        "04",
        3,
        15,
        _escalator,
        [
            "Only the outcomes of an action differ from the lesson. There are two of them now.",
            "Sweep until nothing changes by 0.00001. Stopping at 0.01 leaves more error than that.",
            "The actions are numbered round the compass, so the opposite one is Action((action + 2) % 4).",
        ],
    ),
    Task("paid_to_walk", "04", 2, 10),
]
