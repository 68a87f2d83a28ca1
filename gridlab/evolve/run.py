"""All that a run has found out, and the file that holds it."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import BaseModel

from gridlab.errors import InputError
from gridlab.files import FilePath
from gridlab.journal import Journal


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
    """`grids` index `individuals` in reading order, and the last may be unfinished.

    A file holds a whole run, and then a line for each step with only what is new. Such a line has no
    `settings`, and its first grid goes on with the last one so far.
    """

    settings: dict[str, object] = {}
    individuals: list[Individual] = []
    grids: list[list[int]] = [[]]
    radii: list[int] = [1]
    scores: dict[str, float] = {}
    test_scores: dict[str, float] = {}
    unscored: str | None = None  # a child that is paid for, so an interruption mustn't lose it
    calls: int = 0
    unusable: int = 0

    def is_whole(self, population: int) -> bool:
        known = all(0 <= number < len(self.individuals) for grid in self.grids for number in grid)
        older = all(0 <= parent < n for n, each in enumerate(self.individuals) for parent in each.parents)
        full = all(len(grid) == population for grid in self.grids[:-1])
        counted = 0 < len(self.grids) == len(self.radii) and len(self.grids[-1]) <= population
        return known and older and full and counted


class RunFile:
    def __init__(self, path: FilePath) -> None:
        self._path, self._journal = path, Journal(path, "gridlab evolution", 2)
        self._size = 0  # of the file, when this run last read or wrote it
        self._lengths: dict[str, int] = {}

    def resumed(self, fresh: Run, population: int) -> Run:
        """The run in the file, or the fresh one if there is none yet."""
        saved: Run | None = None
        lines = self._journal.read(Run, headers=True) if self._journal.size else ()
        for line in lines:
            if line.settings:
                saved = line
            elif saved and line.model_fields_set:
                _extend(saved, line)
        has_scored_nothing = saved and not saved.individuals  # so other settings can mix with nothing
        if saved is None or (has_scored_nothing and saved.settings != fresh.settings):
            self.prepare()
            self.save(fresh)
            return fresh
        for name, value in fresh.settings.items():
            if saved.settings.get(name, value) != value:
                raise InputError(f"{self._path} was made with another {name}. Use the same, or another file.")
        if not saved.is_whole(population):
            raise InputError(f"{self._path}: the saved run is damaged. Name another file.")
        self._note(saved)
        return saved

    def prepare(self) -> None:
        """Raises unless the file can be added to."""
        is_untouched = self._size == self._journal.size
        self._journal.prepare()
        self._size = self._journal.size if is_untouched else -1

    def save(self, run: Run) -> None:
        """If another run has written to the file meanwhile, this one takes it over."""
        is_untouched = self._lengths and self._size == self._journal.size
        self._journal.append(self._news(run) if is_untouched else run.model_dump())
        self._note(run)

    def _note(self, run: Run) -> None:
        grown = {name: len(value) for name, value in run if isinstance(value, list | dict)}
        self._size, self._lengths = self._journal.size, {**grown, "last grid": len(run.grids[-1])}

    def _news(self, run: Run) -> dict[str, Any]:
        had = self._lengths

        def latest(scores: dict[str, float], known: int) -> dict[str, float]:
            return dict(list(islice(reversed(scores.items()), len(scores) - known))[::-1])

        return {
            "individuals": [vars(each) for each in run.individuals[had["individuals"] :]],
            "grids": [run.grids[had["grids"] - 1][had["last grid"] :], *run.grids[had["grids"] :]],
            "radii": run.radii[had["radii"] :],
            "scores": latest(run.scores, had["scores"]),
            "test_scores": latest(run.test_scores, had["test_scores"]),
            **{"unscored": run.unscored, "calls": run.calls, "unusable": run.unusable},
        }


def _extend(run: Run, news: Run) -> None:
    rest, *grids = news.grids or [[]]
    last = run.grids.pop() if run.grids else []
    run.grids += [last + rest, *grids]
    run.individuals += news.individuals
    run.radii += news.radii
    run.scores |= news.scores
    run.test_scores |= news.test_scores
    run.unscored, run.calls, run.unusable = news.unscored, news.calls, news.unusable
