"""The evolutionary algorithm: operators make texts, and a fitness function scores them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import exp, isfinite
from random import Random
from statistics import mean, pstdev
from typing import Protocol, Self

from gridlab.errors import InputError, LimitError, ModelError, ReplyError
from gridlab.evolve.run import Generation, Individual, Run, RunFile
from gridlab.files import FilePath
from gridlab.journal import fingerprint
from gridlab.llm import Budget, Usage
from gridlab.logs import log_response
from gridlab.text import why_stopped
from gridlab.world import Cell


def z_scores(values: Sequence[float]) -> list[float]:
    """How many standard deviations each value lies above the mean. Equal values all get 0."""
    middle, spread = mean(values), pstdev(values)
    return [(value - middle) / spread if spread else 0.0 for value in values]


def spin(scores: Sequence[float], random: Random) -> int:
    """An index, with a chance in proportion to exp(score), so that every slice of the wheel is positive."""
    top = max(scores)
    return random.choices(range(len(scores)), [exp(score - top) for score in scores])[0]


def neighbourhood(cell: Cell, radius: int, size: Cell) -> list[Cell]:
    """The cells at most `radius` steps away, the cell itself too, where opposite edges are joined."""
    offsets = range(-radius, radius + 1)
    near = ((down, right) for down in offsets for right in offsets if abs(down) + abs(right) <= radius)
    return sorted({((cell[0] + down) % size[0], (cell[1] + right) % size[1]) for down, right in near})


def next_radius(radius: int, spreads: Sequence[float], size: Cell) -> int:
    """`spreads` are those of fitness in each generation so far.

    While the spread is at least half its greatest, search stays local, so that one winner doesn't flood
    the torus. Once it has collapsed, parents come from further away.
    """
    collapsed = spreads[-1] * 2 < max(spreads) or not spreads[-1]
    return max(1, min(radius + (1 if collapsed else -1), size[0] // 2 + size[1] // 2))


MAX_SIDE, MAX_GENERATIONS = 32, 1_000
# Optional attributes: `llm` and `calls` (its most in one use) for the budget, `test(text)`, and `name` and
# `settings`, which a saved run must share to be resumed.
Fitness = Callable[[str], float]


class Operators(Protocol):
    """Each may raise ReplyError, and the cell then keeps what it has. With an `llm`, each makes one call."""

    def create(self, start: str, random: Random) -> str: ...

    def mutate(self, text: str, random: Random) -> str: ...

    def recombine(self, one: str, other: str, random: Random) -> str: ...


@dataclass(frozen=True, repr=False)
class Report:
    """The test scores are None if the fitness has no test split."""

    start: Individual
    best: Individual
    start_on_test: float | None
    best_on_test: float | None

    def __repr__(self) -> str:
        lines = [f"{'':6}{'fitness':>9}{'on test':>9}"]
        for name, who, test in (
            ("start", self.start, self.start_on_test),
            ("best", self.best, self.best_on_test),
        ):
            on_test = "none" if test is None else f"{test:.3f}"
            lines.append(f"{name:6}{who.fitness:>9.3f}{on_test:>9}")
        return "\n".join(lines)


class Evolution:
    """Each cell of a torus breeds a child from its neighbourhood, and keeps it unless it is worse.

    With a `path`, the run is saved after each child, and a new `Evolution` with that path goes on from there.
    `max_calls` bounds the model calls of the whole run, with its report.
    """

    def __init__(
        self,
        start: str,
        operators: Operators,
        fitness: Fitness,
        *,
        size: Cell = (3, 3),
        generations: int = 2,
        seed: int = 0,
        max_calls: int = 300,
        path: FilePath | None = None,
    ) -> None:
        if not start.strip() or min(size) < 1 or generations < 0:
            raise InputError(
                "An evolution needs a starting text, at least one cell, and 0 generations or more."
            )
        if max(size) > MAX_SIDE or generations > MAX_GENERATIONS:
            raise LimitError(
                f"The limits are {MAX_SIDE}x{MAX_SIDE} cells and {MAX_GENERATIONS:,} generations."
            )
        self.start, self.operators, self.fitness = start, operators, fitness
        self.size, self.max_calls, self._seed = (size[0], size[1]), max_calls, seed
        self.error: BaseException | None = None
        self._population = size[0] * size[1]
        self._spreads: list[float] = []  # of fitness, in each finished generation
        self._llms = [part.llm for part in (operators, fitness) if hasattr(part, "llm") and part.llm]
        self._calls_a_child: int = bool(getattr(operators, "llm", None)) + getattr(fitness, "calls", 0)
        self._calls_a_test: int = getattr(fitness, "test_calls", 0)

        self._run = Run(
            settings={"start": start, "size": list(size), "seed": seed, **_settings(operators, fitness)}
        )
        self._file = RunFile(path) if path else None
        if self._file:
            self._run = self._file.resumed(self._run, self._population)
        # The file may be from a longer run.
        self._children = max(self._population * (generations + 1), self._made)

    @property
    def individuals(self) -> tuple[Individual, ...]:
        """All that ever held a cell, oldest first."""
        return tuple(self._run.individuals)

    @property
    def generations(self) -> list[Generation]:
        """The finished ones. The first is the starting population."""
        cols, generations = self.size[1], []
        for grid, radius in zip(self._run.grids, self._run.radii, strict=True):
            if len(grid) == self._population:
                cells = tuple(self._run.individuals[number] for number in grid)
                rows = tuple(cells[first : first + cols] for first in range(0, len(cells), cols))
                generations.append(Generation(rows, radius))
        return generations

    @property
    def best(self) -> Individual:
        """Of the fittest, the first to be found."""
        if not self._run.individuals:
            raise InputError(f"Nothing has been scored yet. {self.error or 'Call run().'}")
        return max(self._run.individuals, key=lambda individual: individual.fitness)

    @property
    def lineage(self) -> list[Individual]:
        """From the start to the best, always through the fitter parent."""
        line = [self.best]
        while line[-1].parents:
            line.append(self._run.individuals[line[-1].parents[0]])
        return line[::-1]

    @property
    def evaluations(self) -> int:
        return len(self._run.scores)

    @property
    def calls(self) -> int:
        return self._run.calls

    @property
    def finished(self) -> bool:
        return self._made >= self._children

    @property
    def cost(self) -> str:
        """What is left to do, and the most that it can cost."""
        left = self._children - self._made
        most = left * self._calls_a_child + 2 * self._calls_a_test
        if not most:
            return f"{left} texts to make and score, with no model calls."
        allowed = min(most, max(0, self.max_calls - self.calls))
        short = ""
        if allowed < most:
            short = f" The whole run could take {most}, so it may stop early."
        return f"{left} texts to make and score, in at most {allowed} model calls.{short}"

    def run(self, *, progress: bool = True) -> Self:
        """To the end, or until `error`: a failing model, the budget or an interrupt. It can resume.

        An interrupt is raised again once the run is saved, so that it stops the cell too.
        """
        from tqdm import tqdm

        self.error = None
        with tqdm(total=self._children, initial=self._made, unit="text", disable=not progress) as bar:
            if progress:
                bar.write(self.cost, file=bar.fp)
            try:
                while not self.finished:
                    self._fill_a_generation(after_each_child=bar.update)
            except (ModelError, KeyboardInterrupt) as error:
                self.error = error
        if isinstance(self.error, KeyboardInterrupt):
            raise self.error
        return self

    def report(self) -> Report:
        """The start and the best, also on the test split, which the search has never seen."""
        best, start, known = self.best, self._run.individuals[0], self._run.test_scores
        test = getattr(self.fitness, "test", None)
        for text in (start.text, best.text):
            if test and text not in known:
                with self._spending(self._calls_a_test):
                    known[text] = test(text)
        return Report(start, best, known.get(start.text), known.get(best.text))

    def __repr__(self) -> str:
        progress = f"{self._made} of {self._children} texts made, different ones scored: {self.evaluations}"
        if self._llms:
            progress += f", model calls: {self.calls}, unusable replies: {self._run.unusable}"
        state = ""
        if self.finished:
            state = " Finished."
        elif self.error:
            state = f" Stopped. {why_stopped(self.error)} Run it again to resume."
        return f"<Evolution: {progress}.{state}>"

    @property
    def _made(self) -> int:
        return (len(self._run.grids) - 1) * self._population + len(self._run.grids[-1])

    @contextmanager
    def _spending(self, calls_needed: int) -> Iterator[None]:
        """Nothing is begun that the budget can't finish. What was spent is saved, even after a failure."""
        spent = Usage(self.calls)
        budget = Budget(
            self.max_calls, spent=spent, advice="Raise max_calls.", command_advice="Raise --max-calls."
        )
        budget.require(calls_needed)
        if self._file:
            self._file.prepare()
        try:
            with budget.over(*self._llms):
                yield
        finally:
            self._run.calls = budget.spent.calls
            if self._file:
                self._file.save(self._run)

    def _fill_a_generation(self, after_each_child: Callable[[], object]) -> None:
        """Fill the cells of the latest generation that are still empty, or else all of the next."""
        run = self._run
        if len(run.grids[-1]) == self._population:
            self._spreads += [pstdev(self._fitness_in(grid)) for grid in run.grids[len(self._spreads) :]]
            radius = next_radius(run.radii[-1], self._spreads, self.size)
            run.grids, run.radii = [*run.grids, []], [*run.radii, radius]  # at once, in case of an interrupt
        generation = len(run.grids) - 1
        standing = z_scores(self._fitness_in(run.grids[-2])) if generation else []
        for place in range(len(run.grids[-1]), self._population):
            with self._spending(self._calls_a_child + 2 * self._calls_a_test):  # the report must fit too
                occupant = self._contest(generation, place, standing)
                run.unscored = None
                run.grids[-1].append(occupant)
            after_each_child()

    def _fitness_in(self, grid: list[int]) -> list[float]:
        return [self._run.individuals[number].fitness for number in grid]

    def _contest(self, generation: int, place: int, standing: list[float]) -> int:
        """Breed a child for a cell, and return the number of whoever holds the cell afterwards."""
        run = self._run
        # Each child has dice of its own, so it comes out the same whenever the run was stopped.
        random = Random(f"{self._seed}/{generation}/{place}")
        if generation:
            occupant = run.grids[-2][place]
            origin, parents = self._parents(place, standing, random)
        else:
            occupant = 0
            origin, parents = ("created", (0,)) if place else ("start", ())
        try:
            if run.unscored is None:
                run.unscored = self._breed(origin, parents, random)
            child = Individual(run.unscored, self._score(run.unscored), generation, origin, parents)
        except ReplyError as error:
            if origin == "start":
                raise
            log_response("evolution", generation=generation, unusable=str(error))
            run.unusable += 1
            return occupant
        log_response("evolution", child.text, generation=generation, origin=origin, fitness=child.fitness)
        if generation and child.fitness < run.individuals[occupant].fitness:
            return occupant
        for parent in parents:
            if run.individuals[parent].text == child.text:
                return parent
        run.individuals.append(child)
        return len(run.individuals) - 1

    def _parents(self, place: int, standing: list[float], random: Random) -> tuple[str, tuple[int, ...]]:
        """Return how the child is bred, and from whom. `standing` has each cell's z-score."""
        everyone, previous, cols = self._run.individuals, self._run.grids[-2], self.size[1]
        cells = neighbourhood(divmod(place, cols), self._run.radii[-1], self.size)
        near = [row * cols + col for row, col in cells]
        wheel = [standing[cell] for cell in near]
        one = previous[near[spin(wheel, random)]]
        other = previous[near[spin(wheel, random)]]
        if everyone[one].text == everyone[other].text or random.random() < 0.5:
            return "mutated", (one,)
        return "recombined", tuple(sorted((one, other), key=lambda number: -everyone[number].fitness))

    def _breed(self, origin: str, parents: tuple[int, ...], random: Random) -> str:
        texts = [self._run.individuals[parent].text for parent in parents]
        if origin == "recombined":
            return self.operators.recombine(texts[0], texts[1], random)
        if origin == "start":
            return self.start
        if origin == "created":
            return self.operators.create(texts[0], random)
        return self.operators.mutate(texts[0], random)

    def _score(self, text: str) -> float:
        key = text.strip()
        if key not in self._run.scores:
            value = float(self.fitness(text))
            if not isfinite(value):
                raise InputError(f"The fitness of {text[:60]!r} is {value}. Give a finite number.")
            self._run.scores[key] = value
        return self._run.scores[key]


def _settings(operators: Operators, fitness: Fitness) -> dict[str, str]:
    """Return what a saved run must share with these two to be resumed."""
    settings = {}
    for role, part in (("operators", operators), ("fitness", fitness)):
        settings[role] = str(getattr(part, "name", None) or getattr(part, "__name__", type(part).__name__))
    shaping = [getattr(part, "settings", None) for part in (operators, fitness)]
    if any(shaping):
        settings["prompt or model setting"] = fingerprint(shaping)
    return settings
