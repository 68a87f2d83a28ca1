"""Plans that obey LTL rules: breadth-first search in the product of world, request and automata."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from gridlab.errors import GridlabError, InputError, LimitError, UnreachableError
from gridlab.language import Request
from gridlab.planning.execution import NO_MENTION, Execution, renumbered, unvisited
from gridlab.planning.plan import (
    Plan,
    cells_to_avoid,
    in_order_of_mention,
    notes_on,
    plan_request,
    reachable_stops,
    visits_along,
)
from gridlab.planning.readers import Reader
from gridlab.text import count_of
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Names
from gridlab.verify.ltl_language import LtlLanguage
from gridlab.verify.routes import MAX_RULES, Monitor, Progress, named_cells, propositions_of
from gridlab.verify.steps import refuse_long_plan
from gridlab.world import Action, Cell, World
from gridlab.world.cells import DIRECTIONS, directions_along
from gridlab.world.env import Environment, grid_of

MAX_PRODUCT_STATES = 500_000
_State = tuple[int, int, Progress]  # the cell's index, the stops done as bits, and the rules' progress


class RulePlanner:
    """Plans routes that satisfy LTL rules. A rule that can't be read in this world is refused at once."""

    def __init__(self, rules: str | Iterable[str], world: World) -> None:
        texts = [rules] if isinstance(rules, str) else list(rules)
        for text in texts[:MAX_RULES]:
            _refuse_words(text, world)
        self._monitor = Monitor(texts, world)

    def plan(self, world: World, request: Request, start: Cell | None = None) -> Plan:
        """Return the shortest route that does the request and satisfies each rule."""
        monitor = self._monitor
        without_rules = plan_request(world, request, start)
        if not monitor.formulas:
            return without_rules
        start = without_rules.path[0]
        progress = monitor.after(monitor.start, monitor.seen_at(world, start))
        path = shortest_route(world, request, start, monitor, progress)
        visits = visits_along(request, path)
        stops, avoid = reachable_stops(world, request, start), cells_to_avoid(world, request, start)
        notes = notes_on(world, request, stops, in_order_of_mention(visits), avoid, optimal=True)
        if len(path) > len(without_rules.path):
            notes += (f"Without the rules it would take {count_of(without_rules.length, 'step')}.",)
        rules = tuple(map(str, monitor.formulas))
        return replace(
            without_rules, stops=tuple(visits), path=tuple(path), optimal=True, notes=notes, rules=rules
        )


def _refuse_words(rule: str, world: World) -> None:
    """Raise with the formula if a rule is given in words, such as "avoid red"."""
    try:
        parse_formula(rule, Names(propositions_of(world)))
    except InputError:
        formula = None
        with suppress(GridlabError):
            formula = LtlLanguage(propositions_of(world)).guess(rule)
        if formula and " " in rule.strip():
            raise InputError(
                f"A rule is an LTL formula, and {rule!r} is words. As a formula it is: {formula}"
            ) from None


def shortest_route(
    world: World,
    request: Request,
    start: Cell,
    monitor: Monitor,
    progress: Progress,
    *,
    done: Collection[int] = (),
    waived: frozenset[int] = frozenset(),
) -> list[Cell]:
    """`progress` has seen `start`. The stops in `done` are behind us, and the rules in `waived` given up."""
    search = _Search(world, request, start, monitor)
    first = (world.index(start), search.ticked(world.index(start), sum(1 << stop for stop in done)), progress)
    path = search.run(first, waived)
    if path:
        refuse_long_plan(len(path) - 1)
        return path
    numbers = frozenset(range(len(monitor.formulas)))
    kept = sorted(numbers - waived)
    rules = f"these rules together: {'; '.join(str(monitor.formulas[n]) for n in kept)}"
    for number in kept:
        if len(kept) == 1 or not search.run(first, waived=numbers - {number}):
            rules = f"the rule {monitor.formulas[number]}"
            break
    raise UnreachableError(
        f"No route from {start} does the errand and satisfies {rules}. Drop or soften a rule."
    )


class _Search:
    def __init__(self, world: World, request: Request, start: Cell, monitor: Monitor) -> None:
        self._world, self._monitor = world, monitor
        self._avoid = {world.index(cell) for cell in cells_to_avoid(world, request, start)}
        self._seen = {world.index(cell): monitor.seen_at(world, cell) for cell in named_cells(world)}
        self._neighbours: dict[int, list[int]] = {}
        self._all_done = (1 << len(request.stops)) - 1
        needs = [0] * len(request.stops)
        for early, late in request.before:
            needs[late] |= 1 << early
        self._stops_at: dict[int, list[tuple[int, int]]] = {}
        for number, stop in enumerate(request.stops):
            for cell in stop.cells:
                self._stops_at.setdefault(world.index(cell), []).append((1 << number, needs[number]))
        # "Stay there" means at a stop that nothing must follow, even if a rule calls for a detour.
        if request.home:
            self._ends = {world.index(world.start)}
        else:
            self._ends = set(map(world.index, request.last_cells or world.free_cells))

    def ticked(self, index: int, done: int) -> int:
        """Return the stops that are done after a call at this cell. Each is ticked as early as it can be."""
        while True:
            ready = [bit for bit, needs in self._stops_at.get(index, ()) if done & (bit | needs) == needs]
            if not ready:
                return done
            done |= sum(ready)

    def run(self, first: _State, waived: frozenset[int]) -> list[Cell] | None:
        came_from: dict[_State, _State | None] = {first: None}
        if not self._monitor.broken(first[2]) <= waived:
            return None
        queue = deque([first])
        alive: dict[Progress, bool] = {}
        while queue:
            index, done, progress = state = queue.popleft()
            if done == self._all_done and index in self._ends and self._monitor.unmet(progress) <= waived:
                return self._path(state, came_from)
            for following in self._following(state):
                if following not in came_from:
                    if following[2] not in alive:
                        alive[following[2]] = self._monitor.broken(following[2]) <= waived
                    if alive[following[2]]:
                        came_from[following] = state
                        queue.append(following)
            if len(came_from) > MAX_PRODUCT_STATES:
                raise LimitError(
                    f"The search is past the limit of {MAX_PRODUCT_STATES:,} product states. "
                    "Use fewer stops or rules, or a smaller world."
                )
        return None

    def _following(self, state: _State) -> Iterator[_State]:
        index, done, progress = state
        if index not in self._neighbours:
            around = self._world.successors[index].tolist()
            self._neighbours[index] = [
                there for there in around if there != index and there not in self._avoid
            ]
        for there in self._neighbours[index]:
            if there in self._stops_at:
                ticked = self.ticked(there, done)
            else:
                ticked = done
            yield there, ticked, self._monitor.after(progress, self._seen.get(there, frozenset()))

    def _path(self, last: _State, came_from: dict[_State, _State | None]) -> list[Cell]:
        path = []
        state: _State | None = last
        while state is not None:
            path.append(divmod(state[0], self._world.cols))
            state = came_from[state]
        return path[::-1]


class RouteExecution(Execution):
    """After a slip or an edit it searches again. A rule that is already broken stays so, and is given up."""

    def __init__(self, env: Environment, plan: Plan, reader: Reader | None = None) -> None:
        self._monitor = monitor = Monitor(plan.rules, plan.world)
        grid = grid_of(env)
        self._progress = monitor.after(monitor.start, monitor.seen_at(grid.world, grid.position))
        self._route = deque(plan.path)
        super().__init__(env, plan, reader)

    @property
    def rules(self) -> list[tuple[str, str]]:
        return list(zip(self.plan.rules, self._monitor.statuses(self._progress, self.finished), strict=True))

    @property
    def goal(self) -> Cell | None:
        if not self._needs_a_plan and len(self._route) == 1:
            return None
        return self.todo[0].cell if self.todo else self._route[-1]

    @property
    def solution(self) -> None:
        return None

    @property
    def ahead(self) -> list[Cell]:
        return list(self._route)

    def step(self) -> None:
        super().step()
        self.replan()

    def _next_action(self) -> Action:
        return DIRECTIONS[directions_along([self._route[0], self._route[1]])[0]]

    def _arrive_at(self, cell: Cell) -> None:
        super()._arrive_at(cell)
        # A slip into a wall is a step of the trace too.
        seen = self._monitor.seen_at(self.env.world, cell)
        self._progress = self._monitor.after(self._progress, seen)
        self._route.popleft()
        if self._route[0] != cell:
            self._needs_a_plan = True

    def _plan_the_rest(self, world: World, here: Cell) -> Plan:
        rest, mentions = unvisited(self.request, self.done)
        reachable_stops(world, rest, here)
        done, waived = (
            {visit.mention for visit in self.done} - {NO_MENTION},
            self._monitor.broken(self._progress),
        )
        path = shortest_route(
            world, self.request, here, self._monitor, self._progress, done=done, waived=waived
        )
        self._route = deque(path)
        stops = renumbered(visits_along(rest, path), mentions)
        if world == self.plan.world and not self.slips:
            notes = self.plan.notes
        else:
            notes = ()
        return replace(self.plan, stops=stops, path=tuple(path), notes=notes, request=rest, world=world)
