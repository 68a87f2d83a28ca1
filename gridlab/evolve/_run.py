"""All that a run has found out, in a form that a file can hold."""

from dataclasses import dataclass

from pydantic import BaseModel


@dataclass(frozen=True)
class Individual:
    """`origin` is "start", "created", "mutated" or "recombined". `parents` index `Evolution.individuals`."""

    text: str
    fitness: float
    generation: int
    origin: str
    parents: tuple[int, ...] = ()


@dataclass(frozen=True)
class Generation:
    """`cells[row][col]` is who lives there. The parents were chosen within `radius`."""

    cells: tuple[tuple[Individual, ...], ...]
    radius: int

    @property
    def fitness(self) -> list[list[float]]:
        return [[individual.fitness for individual in row] for row in self.cells]


class Run(BaseModel, defer_build=True):
    """`grids` index `individuals` in reading order, and the last may be unfinished."""

    settings: dict[str, object]
    individuals: list[Individual] = []
    grids: list[list[int]] = [[]]
    radii: list[int] = [1]
    scores: dict[str, float] = {}
    test_scores: dict[str, float] = {}
    unscored: str | None = None  # a child that is paid for, so an interruption mustn't lose it
    calls: int = 0
    unusable: int = 0

    def is_whole(self) -> bool:
        known = all(0 <= number < len(self.individuals) for grid in self.grids for number in grid)
        older = all(0 <= parent < n for n, each in enumerate(self.individuals) for parent in each.parents)
        return known and older and 0 < len(self.grids) == len(self.radii)
