"""Exercise 11: prompt evolution."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.world import Cell, Picture, World, maze
from gridlab.world.cells import DIRECTIONS

from .common import sizes

_UNEQUAL_TIES = "ties broken by position: Equal fitnesses must get equal chances. Give them their mean rank."
_WORST_FIRST = "the ranks upside down: The worst has rank 1, so that the best gets the largest slice."

_LENGTH, _FLOWERS, _MOST_MEASUREMENTS = 30, 24, 300


def _rank_chances(random: Random) -> Iterator[Case]:
    for size in sizes(2, 6, 6):
        pairs, whole = list[tuple[float, float]](), size * (size + 1) / 2
        for value in sorted(random.sample(range(-40, 40), size)):
            tied = min(random.choice([1, 1, 2, 3]), size - len(pairs))
            pairs += [(value / 10, (len(pairs) + (tied + 1) / 2) / whole)] * tied
        random.shuffle(pairs)
        fitnesses, chances = ([pair[part] for pair in pairs] for part in (0, 1))
        has_ties = len(set(chances)) < size
        distinct = np.arange(1, size + 1) / whole
        mistakes = {
            _WORST_FIRST: [(size + 1) / whole - chance for chance in chances],
            _UNEQUAL_TIES: lambda got, distinct=distinct, tied=has_ties: (
                tied and np.allclose(sorted(got), distinct)
            ),
        }
        yield Case((fitnesses,), chances, mistakes=mistakes)


@dataclass
class Garden:
    """A maze with flowers, of which the student's code learns only through `fitness`."""

    world: World
    measurements: int = 0

    def __post_init__(self) -> None:
        # Worked out once, as a search measures hundreds of routes.
        self.leads_to = {
            cell: {way: self.world.move(cell, action) for way, action in DIRECTIONS.items()}
            for cell in self.world.free_cells
        }
        self.flowers = set(self.world.find("flower"))

    def path(self, moves: Any) -> list[Cell]:
        if (
            not isinstance(moves, list | tuple)
            or len(moves) != _LENGTH
            or not set(moves) <= DIRECTIONS.keys()
        ):
            raise ValueError(f"A route must be a list of {_LENGTH} moves, each one of {list(DIRECTIONS)}.")
        cells = [self.world.start]
        for move in moves:
            cells.append(self.leads_to[cells[-1]][move])
        return cells

    def flowers_on(self, cells: list[Cell]) -> int:
        return len(self.flowers.intersection(cells))

    def fitness(self, moves: Any) -> int:
        self.measurements += 1
        if self.measurements > _MOST_MEASUREMENTS:
            raise ValueError(f"Only {_MOST_MEASUREMENTS} measurements are allowed.")
        return self.flowers_on(self.path(moves))

    def fault(self, moves: Any) -> str:
        if self.measurements > _MOST_MEASUREMENTS:
            return f"It made more than {_MOST_MEASUREMENTS} measurements."
        try:
            self.path(moves)
        except ValueError as error:
            return str(error)
        return ""

    def score(self, moves: Any) -> float:
        return 100 * self.flowers_on(self.path(moves)) / _FLOWERS

    def film(self, moves: Any) -> list[Picture]:
        path, frames = self.path(moves), []
        for number, here in enumerate(path):
            trail = path[: number + 1]
            title = f"{self.flowers_on(trail)} of {_FLOWERS} flowers"
            frames.append(self.world.draw(agent=here, trail=trail, title=title, cell_size=56))
        return frames


def _evolve(random: Random) -> Iterator[Case]:
    for _ in range(8):
        garden = Garden(maze(8, 8, seed=random.getrandbits(32), loops=0.6, items=["flower"] * _FLOWERS))
        yield Case(
            (lambda moves, garden=garden: garden.fitness(moves),),
            f"a list of {_LENGTH} moves",
            lambda moves, garden=garden: not garden.fault(moves),  # type: ignore[misc]
            explain=garden.fault,
            score=garden.score,
            film=garden.film,
        )


TASKS = [
    Task(
        "rank_chances",
        "11",
        3,
        15,
        _rank_chances,
        [
            "A value's rank follows from how many values are below it, and how many are equal to it.",
            "With b below and e equal (itself included), the mean rank is b + (e + 1) / 2.",
        ],
    ),
    Task(
        "evolve",
        "11",
        6,
        30,
        _evolve,
        [
            "Keep the best route, and try small changes to it. Take a child that is only as good, too.",
            "A move and its opposite, side by side, waste two places. Taking them out costs no measurement.",
            "Changing one move shifts all the rest of the route. Inserting a few moves, or writing a new "
            "ending, is often gentler.",
        ],
        thresholds=[30, 44, 53],
        measure="the share of the flowers that your routes visit",
    ),
    Task("judge_or_measure", "11", 2, 10),
]
