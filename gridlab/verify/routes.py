"""Routes through a world as traces, and a monitor that follows rules along a walk."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gridlab.errors import LimitError
from gridlab.verify.automata import automaton_of
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, plain_name
from gridlab.verify.ltl import LTLVerifier
from gridlab.verify.repair import BaselineProposer
from gridlab.verify.steps import BadStep, Step, good_beginning, read_plan, step_text
from gridlab.verify.verdict import WrongStep, explain
from gridlab.world import Cell, Picture, World, describe
from gridlab.world.cells import DIRECTIONS

VISITED = "visited_"


class Propositions(list[str]):
    """Names that remember their world, so that `LtlLanguage` can read "every dog" as the planner does."""

    def __init__(self, names: Iterable[str], world: World) -> None:
        super().__init__(names)
        self.world = world


def propositions_of(world: World) -> list[str]:
    """The kinds of item, the colours, signs and rooms in use, and `start`; and `visited_<name>` for each."""
    present = (name for cell in named_cells(world) for name in true_at(world, cell))
    names = sorted({*map(plain_name, world.items), *present, "start"})
    return Propositions(dict.fromkeys([*names, *(VISITED + name for name in names)]), world)


def named_cells(world: World) -> set[Cell]:
    """The cells in which some proposition is true."""
    return {world.start, *world.cells, *(cell for room in world.rooms for cell in world.cells_in(room))}


def true_at(world: World, cell: Cell) -> frozenset[str]:
    held = world.at(cell)
    start = "start" if tuple(cell) == world.start else None
    texts = (*held.items, held.colour, held.text, world.room_at(cell), start)
    return frozenset(plain_name(text) for text in texts if text)


def trace_of(world: World, path: Iterable[Cell]) -> list[frozenset[str]]:
    """What is true at each cell of a path. `visited_dog` is true from the first dog on."""
    trace, visited = [], set[str]()
    for cell in path:
        visited |= {VISITED + name for name in true_at(world, cell)}
        trace.append(true_at(world, cell) | visited)
    return trace


class RouteVerifier(LTLVerifier):
    """Checks a list of moves (left, down, right, up) from the world's start. No move may hit a wall."""

    def __init__(self, world: World, formula: str) -> None:
        self.world, self.formula = world, str(parse_formula(formula, Names(propositions_of(world))))

    def get_problem(self) -> str:
        steps = "The steps are (left), (down), (right) and (up). A step may not hit a wall."
        return f"{describe(self.world, walls=True)}\n{steps}\nThe route must satisfy: {self.formula}"

    def get_aps(self) -> list[str]:
        return propositions_of(self.world)

    def get_plan(self, reply: str) -> list[Step | BadStep]:
        return read_plan(reply, {**dict.fromkeys(DIRECTIONS, ()), "move": [DIRECTIONS], "go": [DIRECTIONS]})

    def get_aformula(self) -> str:
        return self.formula

    def get_states(self, plan: Sequence[Step]) -> Iterator[frozenset[str] | BadStep]:
        path = self._walk(plan)
        yield from trace_of(self.world, path)
        if len(path) <= len(plan):
            step = plan[len(path) - 1]
            yield BadStep(step_text(step), f"the way {step[-1]} from {path[-1]} is shut", "precondition")

    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        first = wrong_steps[0]
        if first.kind == "precondition":
            return f"Step {first.number}, {first.action}, can't be done: {first.condition}."
        return explain(wrong_steps)

    def path(self, reply: str) -> list[Cell]:
        """The cells that the moves lead through, as far as they can be read and made."""
        return self._walk(good_beginning(self.get_plan(reply))[0])

    def draw(self, reply: str, cell_size: int | None = None) -> Picture:
        """The route on the board, with a cross where it fails."""
        verdict, path = self.verify(reply), self.path(reply)
        if not reply.strip():
            return self.world.draw(agent=self.world.start, title="No steps", cell_size=cell_size)
        if verdict.step is None:
            title = {"ok": "Verified", "unfinished": "Stops short"}.get(verdict.kind, "Fails")
            return self.world.draw(path=path, title=title, cell_size=cell_size)
        good, rest, title = path[: verdict.step + 1], path[verdict.step :], f"Fails at step {verdict.step}"
        return self.world.draw(path=good, trail=rest, fault=good[-1], title=title, cell_size=cell_size)

    def baseline(self, goal: Cell) -> BaselineProposer[Cell]:
        """Heads for `goal` by the shortest way, and knows nothing of the formula."""

        def moves(cell: Cell) -> Iterator[tuple[str, Cell]]:
            return ((name, self.world.move(cell, action)) for name, action in DIRECTIONS.items())

        return BaselineProposer(self.world.start, moves, self.world.check_cell(goal).__eq__)

    def _walk(self, plan: Sequence[Step]) -> list[Cell]:
        path = [self.world.start]
        for step in plan:
            there = self.world.move(path[-1], DIRECTIONS[step[-1]])
            if there == path[-1]:
                break
            path.append(there)
        return path


MAX_RULES = 20


class Progress(NamedTuple):
    """All of a walk's past that the rules can see: each automaton's state, and the `visited_` names."""

    states: tuple[int, ...]
    visited: frozenset[str]


class Monitor:
    def __init__(self, rules: Iterable[str], world: World) -> None:
        names, texts = Names(propositions_of(world)), list(rules)
        if len(texts) > MAX_RULES:
            raise LimitError(f"{len(texts)} rules are over the limit of {MAX_RULES}. Use fewer.")
        self.formulas = [parse_formula(text, names) for text in texts]
        self.automata = [automaton_of(formula) for formula in self.formulas]
        self.start = Progress(tuple(automaton.start for automaton in self.automata), frozenset())
        self._used = frozenset(name for automaton in self.automata for name in automaton.propositions)
        self._steps: dict[tuple[Progress, frozenset[str]], Progress] = {}

    def seen_at(self, world: World, cell: Cell) -> frozenset[str]:
        """What the rules notice in a cell."""
        here = true_at(world, cell)
        return (here | {VISITED + name for name in here}) & self._used

    def after(self, progress: Progress, seen: frozenset[str]) -> Progress:
        if (progress, seen) not in self._steps:
            true = seen | progress.visited
            pairs = zip(self.automata, progress.states, strict=True)
            visited = frozenset(name for name in true if name.startswith(VISITED))
            self._steps[progress, seen] = Progress(tuple(a.step(state, true) for a, state in pairs), visited)
        return self._steps[progress, seen]

    def broken(self, progress: Progress) -> frozenset[int]:
        """The numbers of the rules that nothing can fix."""
        return frozenset(n for n, state in enumerate(progress.states) if state in self.automata[n].dead)

    def unmet(self, progress: Progress) -> frozenset[int]:
        """The numbers of the rules that would fail if the walk ended here."""
        return frozenset(
            n for n, state in enumerate(progress.states) if state not in self.automata[n].accepting
        )

    def statuses(self, progress: Progress, finished: bool) -> list[str]:
        """A rule is "met" once nothing can break it any more, "broken", or else "pending"."""
        if finished:
            broken = self.unmet(progress)
        else:
            broken = self.broken(progress)
        statuses = []
        for number, state in enumerate(progress.states):
            if number in broken:
                statuses.append("broken")
            elif finished or state in self.automata[number].safe:
                statuses.append("met")
            else:
                statuses.append("pending")
        return statuses
