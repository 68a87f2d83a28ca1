"""Two ready LTL verifiers: for a route through a world, and for a driver on a road map."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gridlab.errors import InputError
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names, plain_name
from gridlab.verify.ltl import LTLVerifier
from gridlab.verify.repair import BaselineProposer
from gridlab.verify.steps import BadStep, PlanReader, Step, good_beginning, read_plan, step_text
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
    names = sorted({*map(plain_name, world.items), *cells_by_name(world)})
    return Propositions(dict.fromkeys([*names, *(VISITED + name for name in names)]), world)


def cells_by_name(world: World) -> dict[str, set[Cell]]:
    """Return the cells in which each name is true."""
    in_rooms = [cell for room in world.rooms for cell in world.cells_in(room)]
    cells: dict[str, set[Cell]] = {}
    for cell in {world.start, *world.cells, *in_rooms}:
        for name in true_at(world, cell):
            cells.setdefault(name, set()).add(cell)
    return cells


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

    def draw(self, reply: str, cell_size: int | None = None) -> Picture:
        """The route on the board, with a cross where it fails."""
        verdict = self.verify(reply)
        path = self._walk(good_beginning(self.get_plan(reply))[0])
        if not reply.strip():
            return self.world.draw(agent=self.world.start, title="No steps", cell_size=cell_size)
        if verdict.step is None:
            title = {"ok": "Verified", "unfinished": "Stops short"}.get(verdict.kind, "Fails")
            return self.world.draw(path=path, title=title, cell_size=cell_size)
        good, rest = path[: verdict.step + 1], path[verdict.step :]
        title = f"Fails at step {verdict.step}"
        return self.world.draw(path=good, trail=rest, fault=good[-1], title=title, cell_size=cell_size)

    def baseline(self, goal: Cell) -> BaselineProposer[Cell]:
        """Heads for `goal` by the shortest way, and knows nothing of the formula."""

        def moves(cell: Cell) -> Iterator[tuple[str, Cell]]:
            return ((name, self.world.move(cell, action)) for name, action in DIRECTIONS.items())

        goal = self.world.check_cell(goal)
        return BaselineProposer(self.world.start, moves, lambda cell: cell == goal)

    def _walk(self, plan: Sequence[Step]) -> list[Cell]:
        path = [self.world.start]
        for step in plan:
            there = self.world.move(path[-1], DIRECTIONS[step[-1]])
            if there == path[-1]:
                break
            path.append(there)
        return path


class RoadVerifier(LTLVerifier):
    """`roads` are pairs of towns, driven either way. A town's name is true while the driver is there.

    A plan is steps such as "drive B", or a chain from the start such as "A -> B -> C".
    """

    def __init__(self, roads: Iterable[Sequence[str]], start: str, formula: str) -> None:
        self.roads = [(one, other) for one, other in roads]
        self.towns = sorted({town for road in self.roads for town in road})
        if start not in self.towns or not all(re.fullmatch(r"\w+", town) for town in self.towns):
            raise InputError("Each town needs a name of one word, and the start must be one of them.")
        self.start, self.formula = start, str(parse_formula(formula, Names(self.towns)))

    def get_problem(self) -> str:
        roads = ", ".join(f"{one}-{other}" for one, other in self.roads)
        return (
            f"A driver starts in {self.start}. The roads, which go both ways, are {roads}.\n"
            f"A step such as (drive {self._neighbours(self.start)[0]}) follows one road to that town.\n"
            f"The journey must satisfy: {self.formula}"
        )

    def get_aps(self) -> list[str]:
        return self.towns

    def get_plan(self, reply: str) -> list[Step | BadStep]:
        plan: list[Step | BadStep] = []
        here = self.start
        actions = {**dict.fromkeys(self.towns, ()), "drive": [self.towns]}
        for step in PlanReader(actions, most_in_an_entry=2).read(reply):  # "1. A -> B" names both ends
            if isinstance(step, BadStep):
                plan.append(step)
            elif step != (here,):  # a chain begins with where the driver is
                here = step[-1]
                plan.append(("drive", here))
        return plan

    def get_aformula(self) -> str:
        return self.formula

    def get_states(self, plan: Sequence[Step]) -> Iterator[set[str] | BadStep]:
        here = self.start
        yield {here}
        for step in plan:
            if step[1] not in self._neighbours(here):
                yield BadStep(step_text(step), f"road({here}, {step[1]})", "precondition")
            here = step[1]
            yield {here}

    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        return explain(wrong_steps)

    def _neighbours(self, town: str) -> list[str]:
        both_ways = [*self.roads, *((other, one) for one, other in self.roads)]
        return sorted(there for here, there in both_ways if here == town)
