"""Exercise 15: an agent in fog."""

from collections.abc import Iterator
from math import inf
from random import Random
from typing import Any

from gridlab.course import Case, Task
from gridlab.solvers import distances_from
from gridlab.world import Cell, World

from .common import sizes, small_maze, winding_corridor

_FREE_ERRORS = "an error taken for free: A call that fails counts too, or a model could fail for ever."
_BLIND = "the results kept from the model: Give think the history so far, each time."
_STALE = "the other side left stale: A wall, or an opening, is the same from both of its sides."
_ONLY_NEW = "the old cells forgotten: What is out of sight stays in the memory."
_FOG_AS_WALL = "fog taken for a wall: Between two unseen cells, assume that the way is open."
_ONE_SIDE = "a wall known from one side only: A seen cell's wall also stops a step from the fog into it."

Memory = dict[Cell, set[Cell]]


def _loop_case(script: list[str], most: int, secret: int) -> Case:
    def think(history: list[Any]) -> str:
        """It passes the latest result on, so that a loop which hides the results shows."""
        call = script[len(history)] if len(history) < len(script) else "done"
        return call.replace("?", str(history[-1][1]) if history else "0")

    def count(argument: str) -> int:
        return len(argument) + secret

    def echo(argument: str) -> str:
        return argument

    tools: dict[str, Any] = {"count": count, "echo": echo}
    whole: list[Any] = []
    while (call := think(whole)) != "done":
        name, _, argument = call.partition(" ")
        whole.append((call, tools[name](argument) if name in tools else "error"))
    mistakes = {
        _FREE_ERRORS: lambda got: len(got) > most and got == tuple(whole[: len(got)]),
        _BLIND: whole[:1] * most,
    }
    return Case((think, tools, most), whole[:most], None, mistakes)


def _run_agent(random: Random) -> Iterator[Case]:
    designed = [
        ([], 3),
        (["echo top left"], 3),
        (["count dogs", "echo ?"], 3),
        (["fly away", "jump", "echo late"], 2),
        (["echo a", "echo b", "echo c"], 2),
    ]
    yield from (_loop_case(script, most, 0) for script, most in designed)
    for size in sizes(1, 6, 4):
        calls = random.choices(["count ?", "echo ? and more", "open gate", "count", "done now"], k=size)
        yield _loop_case(calls, random.randint(1, 6), random.randrange(100))


def _exits(world: World, cells: Any) -> Memory:
    return {cell: set(world.neighbours(cell)) for cell in sorted(cells)}


def _remember(random: Random) -> Iterator[Case]:
    hall = World((1, 3))
    shut = hall.with_wall((0, 0), (0, 1))
    problems = [(a, b, list(hall.free_cells), [(0, 0)]) for a, b in [(hall, shut), (shut, hall)]]
    for size in sizes(2, 4, 6):
        before = small_maze(random, size, loops=0.5)
        here = random.choice(before.free_cells)
        near = random.choice(World(before.size).neighbours(here))
        now = (before.without_wall if before.has_wall(here, near) else before.with_wall)(here, near)
        problems.append(
            (before, now, random.sample(before.free_cells, 2 * size), [here, *now.neighbours(here)])
        )
    for before, now, known, seen in problems:
        memory, observation = _exits(before, known), _exits(now, seen)
        mistakes = {_STALE: memory | observation, _ONLY_NEW: observation}
        yield Case(
            (memory, observation), _exits(now, {*known, *seen}), None, mistakes, now, {"visible": seen}
        )


def _hopeful_steps(random: Random) -> Iterator[Case]:
    walled = World((2, 3), walls=[((0, 1), (0, 2))])
    problems: list[tuple[World, Any, Cell, Cell]] = [
        (walled, [], (0, 0), (0, 2)),
        (walled, [(0, 1)], (0, 0), (0, 2)),
        (walled, [(0, 2)], (0, 0), (0, 2)),
        (walled.with_wall((0, 2), (1, 2)), [(0, 2)], (0, 0), (0, 2)),
        (walled, [(1, 1)], (1, 1), (1, 1)),
    ]
    for size in sizes(2, 5, 6):
        world = small_maze(random, size, loops=0.1)
        here, goal = random.sample(world.free_cells, 2)
        problems.append((world, random.sample(world.free_cells, size * size // 2), here, goal))
    corridor = winding_corridor()
    problems.append((corridor, corridor.free_cells, (0, 0), (10, 10)))
    for world, seen, here, goal in problems:
        believed = World(
            world.size, start=here, walls=[wall for wall in world.walls if set(wall) & set(seen)]
        )
        steps = distances_from(believed, here)[goal]
        mistakes = {
            _FOG_AS_WALL: lambda got, steps=steps: (inf if got is None else got) > steps,
            _ONE_SIDE: lambda got, steps=steps: got < steps,
        }
        overlays = {"visible": seen, "agent": here, "targets": [goal]}
        arguments = (world.size, _exits(world, seen), here, goal)
        yield Case(arguments, int(steps) if steps < inf else None, None, mistakes, believed, overlays)


TASKS = [
    Task(
        "run_agent",
        "15",
        3,
        15,
        _run_agent,
        [
            "A for loop over range(most_calls) can't run for ever. Leave it early on 'done'.",
            "call.partition(' ') gives the name, the space and the argument, also if there is no space.",
        ],
    ),
    Task(
        "remember",
        "15",
        3,
        20,
        _remember,
        [
            "Go through the remembered cells that are out of sight now.",
            "Of such a cell's exits, keep those to other cells out of sight. Then add each observed cell "
            "that has an exit to it.",
        ],
    ),
    Task(
        "hopeful_steps",
        "15",
        4,
        25,
        _hopeful_steps,
        [
            "It is breadth-first search. gridlab.World(size).neighbours(cell) gives the cells that touch.",
            "A step from a to b is ruled out if a is in the memory and lacks b, or the other way round.",
        ],
    ),
    Task("hostile_sign", "15", 2, 10),
]
