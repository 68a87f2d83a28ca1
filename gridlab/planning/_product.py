"""Correct by construction: breadth-first search in the product of world, request and rule automata."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from gridlab._words import count_of
from gridlab.errors import LimitError, UnreachableError
from gridlab.language import Request
from gridlab.planning._plan import Plan, as_they_come, notes_on, off_limits, plan_request, reachable_stops
from gridlab.verify import Monitor, Progress, refuse_long_plan
from gridlab.world import Cell, World

MAX_PRODUCT_STATES = 500_000
_State = tuple[int, int, Progress]  # the cell's index, the stops done as bits, and the rules' progress


def plan_with_rules(world: World, request: Request, rules: Sequence[str], start: Cell | None = None) -> Plan:
    """The shortest route that does the request and satisfies each LTL rule."""
    monitor = Monitor(rules, world)
    free = plan_request(world, request, start)
    start = free.path[0]
    path = shortest_route(
        world, request, start, monitor, monitor.after(monitor.start, monitor.seen_at(world, start))
    )
    visits = as_they_come(request, path)
    mentioned = sorted(visits, key=lambda visit: visit.mention)
    stops, avoid = reachable_stops(world, request, start), off_limits(world, request, start)
    notes = notes_on(world, request, stops, mentioned, avoid, optimal=True)
    if len(path) > len(free.path):
        notes += (f"Without the rules it would take {count_of(free.length, 'step')}.",)
    formulas = tuple(map(str, monitor.formulas))
    return replace(free, stops=tuple(visits), path=tuple(path), optimal=True, notes=notes, rules=formulas)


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
    if path := search.run(first, waived):
        refuse_long_plan(len(path) - 1)
        return path
    numbers = frozenset(range(len(monitor.formulas)))
    kept = sorted(numbers - waived)
    alone = kept if len(kept) == 1 else (n for n in kept if not search.run(first, numbers - {n}))
    culprit = next(iter(alone), None)
    together = f"these rules together: {'; '.join(str(monitor.formulas[n]) for n in kept)}"
    rules = together if culprit is None else f"the rule {monitor.formulas[culprit]}"
    raise UnreachableError(
        f"No route from {start} does the errand and satisfies {rules}. Drop or soften a rule."
    )


class _Search:
    def __init__(self, world: World, request: Request, start: Cell, monitor: Monitor) -> None:
        self._world, self._monitor = world, monitor
        self._avoid = {world.index(cell) for cell in off_limits(world, request, start)}
        self._seen = {world.index(cell): monitor.seen_at(world, cell) for cell in (*world.cells, world.start)}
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
        self._ends = set(
            map(world.index, [world.start] if request.home else request.last_cells or world.free_cells)
        )

    def ticked(self, index: int, done: int) -> int:
        """Ticking costs nothing and bars nothing, so every stop is ticked as early as it can be."""
        while more := sum(
            bit for bit, needs in self._stops_at.get(index, ()) if done & (bit | needs) == needs
        ):
            done |= more
        return done

    def run(self, first: _State, waived: frozenset[int]) -> list[Cell] | None:
        came_from: dict[_State, _State | None] = {first: None}
        queue = deque([first] if self._monitor.broken(first[2]) <= waived else [])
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
            ticked = self.ticked(there, done) if there in self._stops_at else done
            yield there, ticked, self._monitor.after(progress, self._seen.get(there, frozenset()))

    def _path(self, last: _State, came_from: dict[_State, _State | None]) -> list[Cell]:
        states = [last]
        while earlier := came_from[states[-1]]:
            states.append(earlier)
        return [divmod(index, self._world.cols) for index, _, _ in reversed(states)]
