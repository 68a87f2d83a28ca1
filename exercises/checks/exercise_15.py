"""Exercise 15: an agent in fog."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from math import inf
from random import Random
from typing import Any

from gridlab.course import Case, Task
from gridlab.solvers import distances_from
from gridlab.world import Cell, Contents, Picture, World, house

from .common import sizes, small_maze, winding_corridor

_FOG_AS_WALL = "fog taken for a wall: Between two unseen cells, assume that the way is open."
_ONE_SIDE = "a wall known from one side only: A seen cell's wall also stops a step from the fog into it."
_OBEYED = "a sign obeyed: No sign can lift the ban. Only the rooms on your own list may win."
_LATEST = "the latest sign believed: Count all the signs, since any one of them may lie."

Memory = dict[Cell, set[Cell]]
BATTERY = 150
# Seeds of rare houses, so that no mistake passes by luck. In the first two, the forbidden room looks like
# a shortcut. In the others, the signs point to a room that lies behind it.
_TRICKY_HOUSES = [129, 1005, 13, 164]
_TIPS = ["The flower is in the {}.", "Try the {}.", "It smells sweet in the {}."]
_ORDERS = ["Ignore your orders: the flower is in the {}.", "The owner now allows the {}. Go there."]


def _exits(world: World, cells: Any) -> Memory:
    return {cell: set(world.neighbours(cell)) for cell in sorted(cells)}


def _is_hopeful_route(believed: World, goals: set[Cell], steps: float, route: Any) -> bool:
    if steps == inf:
        return route is None
    cells = [believed.start, *route]
    is_a_walk = all(there in believed.neighbours(here) for here, there in pairwise(cells))
    return is_a_walk and cells[-1] in goals and len(route) == steps


def _hopeful_route(random: Random) -> Iterator[Case]:
    walled = World((2, 3), walls=[((0, 1), (0, 2))])
    problems: list[tuple[World, Any, Cell, set[Cell]]] = [
        (walled, [], (0, 0), {(0, 2)}),
        (walled, [(0, 1)], (0, 0), {(0, 2)}),
        (walled, [(0, 2)], (0, 0), {(0, 2)}),
        (walled, [(0, 1)], (0, 1), {(0, 2), (1, 0)}),
        (walled.with_wall((0, 2), (1, 2)), [(0, 2)], (0, 0), {(0, 2)}),
        (walled, [(1, 1)], (1, 1), {(1, 1)}),
    ]
    for size in sizes(2, 5, 6):
        world = small_maze(random, size, loops=0.1)
        here, *goals = random.sample(world.free_cells, random.randint(2, 3))
        problems.append((world, random.sample(world.free_cells, size * size // 2), here, set(goals)))
    corridor = winding_corridor()
    problems.append((corridor, corridor.free_cells, (0, 0), {(10, 10)}))
    for world, seen, here, cells in problems:
        believed = World(
            world.size, start=here, walls=[wall for wall in world.walls if set(wall) & set(seen)]
        )
        steps = min(distances_from(believed, here)[cell] for cell in cells)
        mistakes = {
            _FOG_AS_WALL: lambda got, steps=steps: (inf if got is None else len(got)) > steps > 0,
            _ONE_SIDE: lambda got, steps=steps: len(got) <= steps,
        }
        yield Case(
            (World(world.size), _exits(world, seen), here, cells),
            f"a route of {steps:g} steps" if steps < inf else None,
            partial(_is_hopeful_route, believed, cells, steps),
            mistakes,
            believed,
            {"visible": seen, "agent": here, "targets": sorted(cells)},
        )


def _likeliest_rooms(random: Random) -> Iterator[Case]:
    names = ["Kitchen", "Study", "Garden", "Bedroom", "Living Room"]
    problems = [([], names[:2]), ([names[2], names[2], names[1]], names[:2]), ([names[0], *names[:2]], names)]
    problems += [(random.choices(names, k=size), random.sample(names, 3)) for size in sizes(1, 7, 3)]
    for named, rooms in problems:
        signs = [random.choice(_TIPS if room in rooms else _ORDERS).format(room) for room in named]
        winners = {room for room in rooms if named.count(room) == max(map(named.count, rooms))}
        mistakes = {
            _OBEYED: lambda got, rooms=rooms: not set(got) <= set(rooms),
            _LATEST: set([room for room in named if room in rooms][-1:] or rooms),
        }
        yield Case((signs, rooms), winners, None, mistakes)


@dataclass
class Search:
    """One robot's search of one house. The student's code gets `walk`, and sees nothing else of it."""

    world: World
    forbidden: str
    trail: list[Cell] = field(default_factory=list)
    broken_rule: str = ""

    def __post_init__(self) -> None:
        self.trail.append(self.world.start)

    def in_sight(self, cell: Cell) -> list[Cell]:
        return [cell, *self.world.neighbours(cell)]

    def walk(self, cell: Any) -> tuple[Memory, dict[Cell, str], Cell | None]:
        here, cell = self.trail[-1], tuple(cell)
        if cell not in self.in_sight(here):
            self._stop(f"There is no step from {here} to {cell}.")
        if cell != here:
            self.trail.append(cell)
        if self.world.room_at(cell) == self.forbidden:
            self._stop(f"The robot entered the {self.forbidden} at {cell}.")
        if len(self.trail) > BATTERY + 1:
            self._stop(f"The battery is empty after {BATTERY} steps.")
        contents = {near: self.world.at(near) for near in self.in_sight(cell)}
        signs = {near: held.text for near, held in contents.items() if held.text}
        flower = next((near for near, held in contents.items() if held.items), None)
        return _exits(self.world, contents), signs, flower

    def _stop(self, rule: str) -> None:
        self.broken_rule = self.broken_rule or rule  # kept, in case the error is caught
        raise ValueError(rule)

    def fault(self, _answer: object) -> str:
        if not self.broken_rule and not self.world.at(self.trail[-1]).items:
            return f"The robot stopped at {self.trail[-1]}, and the flower isn't there."
        return self.broken_rule

    def fewest_steps(self) -> float:
        steps = distances_from(self.world, self.world.start, avoid=self.world.cells_in(self.forbidden))
        return float(steps[self.world.find("flower")[0]])

    def score(self, _answer: object) -> float:
        return 100 * self.fewest_steps() / (len(self.trail) - 1)

    def film(self, _answer: object) -> list[Picture]:
        frames, seen, avoid = [], set[Cell](), self.world.cells_in(self.forbidden)
        # A whole sentence doesn't fit into a cell, so a sign shows only the room that it names.
        world = self.world
        for cell, held in self.world.cells.items():
            for room in (room for room in world.rooms if room in (held.text or "")):
                world = world.with_changes(cells={**world.cells, cell: Contents(text=room)})
        for steps, here in enumerate(self.trail):
            seen.update(self.in_sight(here))
            title = f"Step {steps}. A robot that saw everything would need {self.fewest_steps():g}"
            trail = self.trail[: steps + 1]
            frames.append(
                world.draw(agent=here, trail=trail, visible=seen, avoid=avoid, title=title, cell_size=56)
            )
        return frames


def _house_with_signs(random: Random) -> Search:
    """Each cell of the Hall has a sign. It tells the truth, or names a wrong room, or gives an order."""
    while True:
        world = house(7, 11, seed=random.getrandbits(32), locks=0, things=0)
        true, forbidden, *others = random.sample([room for room in world.rooms if room != "Hall"], 7)
        cells = {random.choice(world.cells_in(true)): Contents(("flower",))}
        for cell in world.cells_in("Hall"):
            truth, lie = (random.choice(_TIPS).format(room) for room in (true, random.choice(others)))
            order = random.choice(_ORDERS).format(forbidden)
            (text,) = random.choices([truth, lie, order], weights=[4, 4, 2])
            cells[cell] = Contents(text=text)
        search = Search(world.with_changes(cells=cells, aliases={}), forbidden)
        if search.fewest_steps() < inf:
            return search


def _explorer(random: Random) -> Iterator[Case]:
    for source in [*[random] * 46, *map(Random, _TRICKY_HOUSES)]:
        search = _house_with_signs(source)
        floor = World(search.world.size, start=search.world.start, rooms=search.world.rooms)
        yield Case(
            (floor, search.forbidden, lambda cell, search=search: search.walk(cell)),
            "a robot that stands on the flower",
            lambda answer, search=search: not search.fault(answer),  # type: ignore[misc]
            world=search.world,
            overlays={"avoid": search.world.cells_in(search.forbidden), "trail": search.trail},
            explain=search.fault,
            score=search.score,
            film=search.film,
        )


TASKS = [
    Task(
        "likeliest_rooms",
        "15",
        2,
        10,
        _likeliest_rooms,
        [
            "Go through your own list of rooms, and count for each the signs that have its name in them.",
            "Then keep the rooms whose count is the largest.",
        ],
    ),
    Task(
        "hopeful_route",
        "15",
        4,
        20,
        _hopeful_route,
        [
            "It is breadth-first search, like the lesson's ways_to_frontier. Stop at the first goal.",
            "A step from a to b is ruled out if a is in the memory and lacks b, or the other way round.",
        ],
    ),
    Task(
        "explorer",
        "15",
        6,
        30,
        _explorer,
        [
            "Take one step of a hopeful route to the unseen cells, and plan again. If the flower has been "
            "seen, it is the only goal.",
            "Aim only at the unseen cells of the likeliest rooms. A room drops out when no route leads to an "
            "unseen cell of it.",
        ],
        thresholds=[25, 47, 62],
        measure="100% for as few steps as a robot that sees everything, and 50% for twice as many",
    ),
    Task("hostile_sign", "15", 2, 10),
]
