"""Exercise 05: plan and execute."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task, personal_world
from gridlab.errors import NoPlanError
from gridlab.planning import Request, Stop, plan_request
from gridlab.planning.plan import visits_along
from gridlab.solvers import distances_from, shortest_path

from .common import sizes, small_maze

_EARLY = "a stop ticked before its turn: Crossing a stop counts only once all earlier ones are done."
_CUT_OFF = "a wall that cuts the goal off: Leave out the walls after which the distance is inf."


def _ticked(random: Random) -> Iterator[Case]:
    a, b, c = [(0, col) for col in range(3)]
    designed = [
        ([a], [a], 1),  # the start counts
        ([b], [a, b, c], 1),  # the walk goes on after the last stop
        ([b, a], [a, b, a], 2),  # a stop that was crossed too early counts the second time
        ([b, c, b], [a, b, c], 2),  # a cell that is due twice needs two visits
        ([c, a], [a, b, a], 0),  # nothing counts after a stop that was missed
    ]
    for due, walked, count in designed:
        crossed = [cell in walked for cell in due]
        yield Case(
            (due, walked),
            count,
            mistakes={_EARLY: [sum(crossed), [*crossed, False].index(False)].__contains__},
        )
    for size in sizes(2, 5, 10):
        world = small_maze(random, 2 + size // 4, loops=0.5)
        path = [world.start]
        for _ in range(3 * size):
            path.append(random.choice(world.neighbours(path[-1])))
        stops = [cell for cell, _ in groupby(random.choices([*path, *world.free_cells], k=size))]
        request = Request(tuple(Stop("", (cell,)) for cell in stops), tuple(pairwise(range(len(stops)))))
        crossed = [cell in path for cell in stops]
        hasty = [sum(crossed), [*crossed, False].index(False)]
        done = len(visits_along(request, path))
        yield Case(
            (stops, path), done, None, {_EARLY: hasty.__contains__}, world, {"targets": stops, "path": path}
        )


def _worst_wall(random: Random) -> Iterator[Case]:
    for size in sizes(2, 4, 8):
        world = small_maze(random, size, loops=0.5)
        start, goal = random.sample(world.free_cells, 2)
        path = shortest_path(world, start, goal)
        lengths = np.array(
            [len(path) - 1, *(distances_from(world.with_wall(*w), start)[goal] for w in pairwise(path))]
        )
        worst = int(lengths[np.isfinite(lengths)].max())
        drawn = world.with_start(start)
        yield Case((world, start, goal), worst, None, {_CUT_OFF: np.isinf}, drawn, {"path": path})


def _own_wall(student_id: str) -> Case:
    world = personal_world(student_id)
    request = Request(tuple(Stop(item, tuple(world.find(item))) for item in ("dog", "flower")))
    tour = plan_request(world, request)

    def fault(answer: Any) -> str:
        """It never gives a length away."""
        a, b, before, after = answer
        if before != tour.length:
            return f"Without your wall, the tour in your world doesn't have {before} steps."
        if a not in world.free_cells or b not in world.neighbours(a):
            return f"In your world, the robot can't step from {a} to {b}, so no new wall fits there."
        try:
            length = plan_request(world.with_wall(a, b), request).length
        except NoPlanError:
            return "That wall leaves no tour at all."
        if length == before:
            return "With that wall, the tour is as short as before."
        return "" if after == length else f"With that wall, the tour doesn't have {after} steps."

    wanted = "two neighbouring cells, and the tour's length without and with a wall between them"
    overlays = {"path": tour.path}
    return Case((), wanted, lambda answer: not fault(answer), world=world, overlays=overlays, explain=fault)


TASKS = [
    Task(
        "ticked",
        "05",
        2,
        10,
        _ticked,
        [
            "Keep a count of the stops that are done. It is also the index of the next one.",
            "Walk the path once. Only that next stop can be ticked, and only if any is left.",
        ],
    ),
    Task(
        "worst_wall",
        "05",
        4,
        20,
        _worst_wall,
        [
            "world.with_wall(a, b) gives a new world, and distances_from(world, start)[goal] the "
            "distance in it.",
            "Only a wall across a shortest path can make a difference. Begin with the distance as it is now.",
        ],
        may_use=["solvers"],
    ),
    Task("ambiguity", "05", 3, 15),
    Task("complexity", "05", 3, 15),
    Task(
        "own_wall",
        "05",
        2,
        5,
        lambda _: [],
        [
            "Only a wall across the tour can change it, so try the neighbouring cells of plan.path.",
            "gridlab.TaskPlanner(gridlab.CustomGrid(world.with_wall(a, b))) plans with the new wall.",
        ],
        personal_case=_own_wall,
    ),
    Task("obstacles", "05", 3, 10),
]
