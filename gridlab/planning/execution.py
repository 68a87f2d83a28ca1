"""Walking a plan one step at a time, through slips and changes to the world."""

from collections.abc import Iterable
from dataclasses import replace
from math import inf
from typing import Self

from gridlab.errors import InputError, InstructionError, LimitError, UnreachableError
from gridlab.language import Request, Stop
from gridlab.planning.plan import Plan, Visit, cells_to_avoid, plan_request
from gridlab.planning.readers import Reader
from gridlab.solvers import GridSolution, path_through, value_iteration
from gridlab.world import Action, Cell, Picture, World, draw
from gridlab.world.env import Environment, grid_of

MAX_STEPS = 100_000
NO_MENTION = -1  # for a visit that is done, but that the instruction no longer asks for


class Execution:
    """The agent follows the greedy policy of value iteration to each stop in turn.

    `done` and `todo` are the checklist. A stop is done when the agent stands there and its turn has come.
    `trail` holds the cells walked, and `trespassed` the cells to avoid that the agent has slipped into.
    """

    # These belong to the latest plan, and `_follow` sets them.
    todo: tuple[Visit, ...]
    _world: World  # as it was when that plan was made
    _position: Cell  # where the agent should be
    _avoid: frozenset[Cell]
    _solutions: dict[tuple[Cell, float], GridSolution]  # by goal and slip
    _later_legs: list[Cell] | None  # the way from the current goal on, once a display has asked for it

    def __init__(self, env: Environment, plan: Plan, reader: Reader | None = None) -> None:
        """With a `reader`, the plan's instruction is read again when the things in the world change."""
        self.env = grid_of(env)
        self._wrapped_env = env
        self.plan = plan
        self.request = plan.request
        self.done: tuple[Visit, ...] = ()
        self.trail = [self.env.position]
        self.trespassed: list[Cell] = []
        self.slips = 0
        self._reader = reader
        self._world_as_read = plan.world
        self._cells_when_read = plan.world.cells
        self._follow(plan)
        self.replan()

    def run(self) -> Self:
        """Walk to the end."""
        self.replan()
        while not self.finished:
            self.step()
        return self

    def step(self) -> None:
        """Take one step, unless the walk is finished."""
        self.replan()  # only if something has changed
        if self.finished:
            return
        if self.steps >= MAX_STEPS:
            raise LimitError(
                f"The agent hasn't arrived after the limit of {MAX_STEPS:,} steps. Lower the slip."
            )
        if self.env.position == self.env.goal:
            raise InputError(
                f"The episode has ended at the environment's goal {self.env.goal}, so the agent can't go on. "
                "For a tour, make the CustomGrid without a goal."
            )
        _observation, _reward, _terminated, _truncated, info = self._wrapped_env.step(self._next_action())
        if info["slipped"]:
            self.slips += 1
        here = self.env.position
        self.trail.append(here)
        if here in self._avoid and here not in self.trespassed:
            self.trespassed.append(here)
        self._arrive_at(here)
        self._tick_off_stops()

    @property
    def steps(self) -> int:
        return len(self.trail) - 1

    @property
    def finished(self) -> bool:
        return self.goal is None

    @property
    def goal(self) -> Cell | None:
        """The cell that the agent is walking to, or None when all is done."""
        if self.todo:
            return self.todo[0].cell
        home = self.env.world.start
        if self.request.home and self.env.position != home:
            return home
        return None

    @property
    def solution(self) -> GridSolution | None:
        """The values and the policy for the current goal. They are computed once for each goal and slip."""
        goal, slip = self.goal, self.env.slip
        if goal is None:
            return None
        if (goal, slip) not in self._solutions:
            self._solutions = {(goal, slip): value_iteration(self._world, goal, slip, avoid=self._avoid)}
        return self._solutions[goal, slip]

    def _next_action(self) -> Action:
        assert self.solution is not None
        return Action(self.solution.policy[self.env.position])

    def _arrive_at(self, cell: Cell) -> None:
        """Note where a step has led. The policy has a move for every cell, so a slip needs no new plan."""
        self._position = cell
        if self.solution and self.solution.values[cell] == -inf:  # it had a key, and slipped through a door
            self._needs_a_plan = True

    def _tick_off_stops(self) -> None:
        while self.todo and self.todo[0].cell == self.env.position:
            self.done += (self.todo[0],)
            self.todo = self.todo[1:]
            self._later_legs = None

    # Planning again, after someone has edited the world or moved the agent.

    def replan(self) -> None:
        """If the world has changed or the agent was moved, plan what is left from where it stands.

        In any case, tick off the stops where it stands.
        Raises if something is now missing or out of reach. Once that is fixed, the walk goes on.
        """
        world, here = self.env.world, self.env.position
        if here != self._position or world != self._world:
            self._needs_a_plan = True
        if self._needs_a_plan:
            if world.cells != self._cells_when_read:
                self._read_again(world)
            self._follow(self._plan_the_rest(world, here))
        self._tick_off_stops()

    def _follow(self, plan: Plan) -> None:
        """Make this the plan for the rest of the walk."""
        self.todo = plan.stops
        self.notes = plan.notes
        self._needs_a_plan = False
        self._world = plan.world
        self._position = plan.path[0]
        self._avoid = cells_to_avoid(plan.world, plan.request, plan.path[0])
        self._solutions = {}
        self._later_legs = None

    def _plan_the_rest(self, world: World, here: Cell) -> Plan:
        rest, mentions = unvisited(self.request, self.done)
        plan = plan_request(world, rest, here)
        return replace(plan, stops=renumbered(plan.stops, mentions))

    def _read_again(self, world: World) -> None:
        """Read the instruction in the changed world, where a new dog may be nearer or an old one gone."""
        if self._reader is None or self.plan.instruction is None:
            return
        # What was visited stays visited, so those cells are read as they were at the time.
        visited = {}
        for visit in self.done:
            if visit.cell not in world.blocked:
                visited[visit.cell] = self._world_as_read.at(visit.cell)
        world_to_read = world.with_changes(cells={**world.cells, **visited})
        request = self._reader.read(self.plan.instruction, world_to_read, self.plan.path[0])

        done, open_stops = _match_visits(self.done, request)
        emptied = {cell for cell, held in visited.items() if not set(held.items) <= set(world.at(cell).items)}
        stops = list(request.stops)
        for mention, stop in open_stops.items():
            stops[mention] = Stop(stop.label, tuple(cell for cell in stop.cells if cell not in emptied))
            if not stops[mention].cells:
                raise InstructionError(f"The {stop.label} is gone, but is to be visited again. Put it back.")
        self.request = replace(request, stops=tuple(stops))
        self.done = done
        self._world_as_read = world_to_read
        self._cells_when_read = world.cells

    # What a display shows.

    @property
    def rules(self) -> list[tuple[str, str]]:
        """Each of the plan's rules, with "pending", "met" or "broken"."""
        return []

    @property
    def ahead(self) -> list[Cell]:
        """The rest of the way from where the agent stands. It never enters a cell to avoid."""
        leg = self._leg()
        if not leg:
            return [self.env.position]
        if self._later_legs is None:
            cells = [visit.cell for visit in self.todo]
            if self.request.home:
                cells.append(self._world.start)
            self._later_legs = path_through(self._world, cells, avoid=self._avoid)
        return leg + self._later_legs[1:]

    @property
    def caution(self) -> str:
        """Why the next move doesn't follow the way `ahead`, or an empty text if it does."""
        if self.solution is None:
            return ""
        here, leg = self.env.position, self._leg()
        if not leg:
            return "The agent has slipped behind cells to avoid, and must cross one to get back."
        aimed_at = self._world.move(here, self._next_action())
        if len(leg) == 1 or leg[1] == aimed_at:
            return ""
        if self._avoid:
            risk = "the wrong way, or into a cell to avoid"
        else:
            risk = "the wrong way"
        if aimed_at == here:
            move = "pushes against the wall"
        else:
            move = "aims off its route"
        return (
            f"The agent {move} on purpose, and waits for a slip to carry it on. "
            f"A step along the route is too likely to slip {risk}."
        )

    def draw(self, *, values: bool = False, title: str = "", cell_size: int | None = None) -> Picture:
        """Draw the board as it is now. With `values`, show the values and the policy for the current goal."""
        has_a_way = not self._needs_a_plan and self.env.world == self._world and not self.finished
        path, trail, numbers, policy = [], self.trail, None, None
        if has_a_way and values and self.solution:
            trail, numbers, policy = [], self.solution.values, self.solution.policy
        elif has_a_way:
            path = self.ahead
        return draw(
            self.env.world,
            targets=[visit.cell for visit in self.done + self.todo],
            done=len(self.done),
            path=path,
            trail=trail,
            avoid=self.request.avoid,
            values=numbers,
            policy=policy,
            agent=self.env.position,
            carrying=self.env.state.carried,
            title=title,
            cell_size=cell_size,
        )

    def _leg(self) -> list[Cell]:
        """Return a way to the current goal that enters no cell to avoid, or else an empty list."""
        if self.solution is None:
            return []
        here, goal = self.env.position, self.solution.goal
        leg = self.solution.follow(here)
        if leg[-1] == goal and self._avoid.isdisjoint(leg[1:]):
            return leg
        try:  # on slippery ground, the policy may count on slipping
            return path_through(self._world, [here, goal], avoid=self._avoid - {here})
        except UnreachableError:
            return []

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        return f"<Execution: {len(self.done)} done, {len(self.todo)} to do, steps: {self.steps}>"


def unvisited(request: Request, done: Iterable[Visit]) -> tuple[Request, list[int]]:
    """Return the request without the stops that are done, and the old number of each stop that is left."""
    visited = {visit.mention for visit in done}
    kept = [mention for mention in range(len(request.stops)) if mention not in visited]
    new_number = {old: new for new, old in enumerate(kept)}
    before = []
    for early, late in request.before:
        if early in new_number and late in new_number:
            before.append((new_number[early], new_number[late]))
    stops = tuple(request.stops[old] for old in kept)
    return replace(request, stops=stops, before=tuple(before)), kept


def renumbered(visits: Iterable[Visit], old_numbers: list[int]) -> tuple[Visit, ...]:
    """Return the visits with the numbers that their stops had before `unvisited`."""
    return tuple(replace(visit, mention=old_numbers[visit.mention]) for visit in visits)


def _match_visits(visits: Iterable[Visit], request: Request) -> tuple[tuple[Visit, ...], dict[int, Stop]]:
    """Match earlier visits to a new request's stops. Return them, and the stops that are still open."""
    open_stops = dict(enumerate(request.stops))
    matched = []
    for visit in visits:
        fitting = [mention for mention, stop in open_stops.items() if visit.cell in stop.cells]
        same_label = [mention for mention in fitting if open_stops[mention].label == visit.label]
        mention = (same_label or fitting or [NO_MENTION])[0]
        open_stops.pop(mention, None)
        matched.append(replace(visit, mention=mention))
    return tuple(matched), open_stops
