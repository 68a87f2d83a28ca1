"""Walking a plan that has rules. A policy knows nothing of them, so this follows a route."""

from collections import deque
from dataclasses import replace

from gridlab.planning._execution import Execution, unvisited
from gridlab.planning._plan import Plan, as_they_come, reachable_stops
from gridlab.planning._product import shortest_route
from gridlab.planning._reader import Reader
from gridlab.verify import Monitor
from gridlab.world import DIRECTIONS, Action, Cell, CustomGrid, World, directions_along


class RouteExecution(Execution):
    """After a slip or an edit it searches again. A rule that is already broken stays so, and is given up."""

    def __init__(self, env: CustomGrid, plan: Plan, reader: Reader | None = None) -> None:
        self._monitor = monitor = Monitor(plan.rules, plan.world)
        self._progress = monitor.after(monitor.start, monitor.seen_at(env.world, env.position))
        self._route = deque(plan.path)
        super().__init__(env, plan, reader)

    @property
    def rules(self) -> list[tuple[str, str]]:
        return list(zip(self.plan.rules, self._monitor.statuses(self._progress, self.finished), strict=True))

    @property
    def goal(self) -> Cell | None:
        if self._expected is not None and len(self._route) == 1:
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

    def _moved(self) -> None:
        # A slip into a wall is a step of the trace too.
        seen = self._monitor.seen_at(self.env.world, self.env.position)
        self._progress = self._monitor.after(self._progress, seen)
        self._route.popleft()
        if self._route[0] != self.env.position:
            self._expected = None

    def _plan_the_rest(self, world: World, here: Cell) -> Plan:
        rest, mentions = unvisited(self.request, self.done)
        reachable_stops(world, rest, here)
        done, waived = {visit.mention for visit in self.done} - {-1}, self._monitor.broken(self._progress)
        path = shortest_route(
            world, self.request, here, self._monitor, self._progress, done=done, waived=waived
        )
        self._route = deque(path)
        stops = tuple(replace(visit, mention=mentions[visit.mention]) for visit in as_they_come(rest, path))
        notes = self.plan.notes if world == self.plan.world and not self.slips else ()
        return replace(self.plan, stops=stops, path=tuple(path), notes=notes, request=rest, world=world)
