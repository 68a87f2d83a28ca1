"""Walking a plan one step at a time, through slips and changes to the world."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from gridlab.errors import InstructionError, LimitError, UnreachableError
from gridlab.language import Request
from gridlab.planning._plan import Plan, Visit, off_limits, plan_request
from gridlab.planning._reader import Reader
from gridlab.solvers import GridSolution, path_through, value_iteration
from gridlab.world import Action, Cell, CustomGrid, Picture, World, draw

MAX_STEPS = 100_000


class Execution:
    """The agent follows the greedy policy of value iteration to each stop in turn.

    `done` and `todo` are the checklist, `trail` the cells walked, and `trespassed` the cells to
    avoid that the agent has slipped into. A stop is done when the agent stands there and its turn has come.
    """

    _expected: Cell | None
    _solved: GridSolution | None
    _solved_slip: float
    _later_legs: list[Cell] | None

    def __init__(self, env: CustomGrid, plan: Plan, reader: Reader | None = None) -> None:
        """With a `reader`, the plan's instruction is read again when the things in the world change."""
        self.env, self.plan, self.request = env, plan, plan.request
        self.done: tuple[Visit, ...] = ()
        self.todo, self.notes = plan.stops, plan.notes
        self.trail = [env.position]
        self.trespassed: list[Cell] = []
        self.slips = 0
        self._reader = reader
        self._read_in, self._contents_read = plan.world, plan.world.cells
        self._adopt(plan)
        self.replan()

    @property
    def steps(self) -> int:
        return len(self.trail) - 1

    @property
    def finished(self) -> bool:
        return self.goal is None

    @property
    def rules(self) -> list[tuple[str, str]]:
        """Each of the plan's rules, with "pending", "met" or "broken"."""
        return []

    @property
    def goal(self) -> Cell | None:
        """The cell that the agent is making for, or None when all is done."""
        if self.todo:
            return self.todo[0].cell
        home = self.env.world.start
        return home if self.request.home and self.env.position != home else None

    @property
    def solution(self) -> GridSolution | None:
        """The values and the policy for the current goal."""
        if self.goal is None:
            return None
        if self._solved is None or (self._solved.goal, self._solved_slip) != (self.goal, self.env.slip):
            self._solved = value_iteration(self._world, self.goal, self.env.slip, avoid=self._avoid)
            self._solved_slip = self.env.slip
        return self._solved

    @property
    def ahead(self) -> list[Cell]:
        """The rest of the way from where the agent stands. It never enters a cell to avoid."""
        if self.solution is None:
            return [self.env.position]
        if self._later_legs is None:
            cells = [visit.cell for visit in self.todo] + ([self._world.start] if self.request.home else [])
            self._later_legs = path_through(self._world, cells, avoid=self._avoid)
        leg = self._leg(self.solution)
        return leg + self._later_legs[1:] if leg else [self.env.position]

    @property
    def caution(self) -> str:
        """Why the next move doesn't follow the way `ahead`, or an empty text if it does."""
        if self.solution is None:
            return ""
        here, leg = self.env.position, self._leg(self.solution)
        if not leg:
            return "The agent has slipped behind cells to avoid, and must cross one to get back."
        aimed_at = self._world.move(here, self._next_action())
        if leg[1:2] in ([], [aimed_at]):
            return ""
        risk = "the wrong way, or into a cell to avoid" if self._avoid else "the wrong way"
        move = "pushes against the wall" if aimed_at == here else "aims off its route"
        return (
            f"The agent {move} on purpose, and waits for a slip to carry it on. "
            f"A step along the route is too likely to slip {risk}."
        )

    def step(self) -> None:
        """Take one step, unless finished."""
        self.replan()
        if self.finished:
            return
        if self.steps >= MAX_STEPS:
            raise LimitError(
                f"The agent hasn't arrived after the limit of {MAX_STEPS:,} steps. Lower the slip."
            )
        self.slips += self.env.step(self._next_action())[-1]["slipped"]
        self._expected = self.env.position
        self._moved()
        if self.env.position in self._avoid and self.env.position not in self.trespassed:
            self.trespassed.append(self.env.position)
        self.trail.append(self.env.position)
        self._tick()

    def run(self) -> Self:
        """Walk to the end."""
        self.replan()
        while not self.finished:
            self.step()
        return self

    def replan(self) -> None:
        """If the world has changed or the agent was moved, plan what is left from where it stands.

        Raises if something is now missing or out of reach; once that is mended, the walk goes on.
        """
        world, here = self.env.world, self.env.position
        if here != self._expected or (world is not self._world and world != self._world):
            self._expected = None  # if this fails, undoing the change must plan anew too
            if world.cells != self._contents_read:
                self._read_again(world)
            plan = self._plan_the_rest(world, here)
            self.todo, self.notes = plan.stops, plan.notes
            self._adopt(plan)
        self._tick()

    def draw(self, *, values: bool = False, title: str = "", cell_size: int | None = None) -> Picture:
        """The board as it is now; with `values`, the values and the way for the current goal alone."""
        current = self._expected is not None and self.env.world == self._world  # else a stop is out of reach
        solution = self.solution if values and current else None
        path = self.ahead if current and not self.finished else []
        return draw(
            self.env.world,
            targets=[visit.cell for visit in (*self.done, *self.todo)],
            done=len(self.done),
            path=self._leg(solution) if solution else path,
            trail=() if solution else self.trail,
            avoid=self.request.avoid,
            values=solution.values if solution else None,
            agent=self.env.position,
            title=title,
            cell_size=cell_size,
        )

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        return f"<Execution: {len(self.done)} done, {len(self.todo)} to do, steps: {self.steps}>"

    def _leg(self, solution: GridSolution) -> list[Cell]:
        """Return a way to the current goal that enters no cell to avoid, or an empty list if none does."""
        here = self.env.position
        leg = solution._follow(here)
        if leg[-1] == solution.goal and self._avoid.isdisjoint(leg[1:]):
            return leg
        try:  # on slippery ground, the policy may count on slipping
            return path_through(self._world, [here, solution.goal], avoid=self._avoid - {here})
        except UnreachableError:
            return []

    def _next_action(self) -> Action:
        assert self.solution is not None
        return Action(self.solution.policy[self.env.position])

    def _moved(self) -> None:
        """A policy has an answer wherever the agent lands, so there is nothing to do."""

    def _plan_the_rest(self, world: World, here: Cell) -> Plan:
        rest, mentions = unvisited(self.request, self.done)
        plan = plan_request(world, rest, here)
        return replace(
            plan, stops=tuple(replace(visit, mention=mentions[visit.mention]) for visit in plan.stops)
        )

    def _adopt(self, plan: Plan) -> None:
        self._world = plan.world
        self._expected = plan.path[0]
        self._avoid = off_limits(plan.world, plan.request, plan.path[0])
        self._solved = None
        self._solved_slip = 0.0
        self._later_legs = None

    def _tick(self) -> None:
        while self.todo and self.todo[0].cell == self.env.position:
            self.done, self.todo, self._later_legs = (*self.done, self.todo[0]), self.todo[1:], None

    def _read_again(self, world: World) -> None:
        """A new dog may be nearer, and an old one gone. What was visited stays visited."""
        if self._reader is None or self.plan.instruction is None:
            return
        visited = {v.cell: self._read_in.at(v.cell) for v in self.done if v.cell not in world.blocked}
        as_found = world.with_changes(cells={**world.cells, **visited})
        request = self._reader.read(self.plan.instruction, as_found, self.plan.path[0])
        unclaimed = dict(enumerate(request.stops))
        done = []
        for visit in self.done:
            fits = [mention for mention, stop in unclaimed.items() if visit.cell in stop.cells]
            mention = min(fits, key=lambda fit: unclaimed[fit].label != visit.label, default=-1)
            unclaimed.pop(mention, None)
            done.append(replace(visit, mention=mention))
        gone = {cell for cell, held in visited.items() if not set(held.items) <= set(world.at(cell).items)}
        stops = list(request.stops)
        for mention, stop in unclaimed.items():
            stops[mention] = replace(stop, cells=tuple(cell for cell in stop.cells if cell not in gone))
            if not stops[mention].cells:
                raise InstructionError(f"The {stop.label} is gone, but is to be visited again. Put it back.")
        self.request, self.done = replace(request, stops=tuple(stops)), tuple(done)
        self._read_in, self._contents_read = as_found, world.cells


def unvisited(request: Request, done: Iterable[Visit]) -> tuple[Request, list[int]]:
    """The request without the stops that are done, and the old number of each stop that is left."""
    kept = sorted(set(range(len(request.stops))) - {visit.mention for visit in done})
    number = {old: new for new, old in enumerate(kept)}
    before = [
        (number[early], number[late]) for early, late in request.before if {early, late} <= number.keys()
    ]
    return replace(request, stops=tuple(request.stops[old] for old in kept), before=tuple(before)), kept
