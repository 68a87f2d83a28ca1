"""One trip through a house: which keys to fetch, what to carry together, and where to swap the two.

No short recipe is always right here, because a key takes up a hand and may lie behind another door.
So this is A*, as in lesson 14. Its steps are whole walks: to an item, to a target, or through a door.

A *zone* is a part of the world that the agent can cross without a key. Inside one, it can put anything
anywhere. So of all the states that have the same things in the same zones, only the best is searched on.
That keeps the search small and loses no solution, though it may miss the very shortest one.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cache
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from gridlab.errors import LimitError, NotApplicableError, UnreachableError
from gridlab.htn.domain import Typed
from gridlab.planning.plan import key_names, stop_text
from gridlab.solvers import distances_from
from gridlab.solvers.bfs import keys_needed
from gridlab.world import Cell, GridState, World
from gridlab.world.cells import Wall

MAX_STATES = 50_000
HAND = None  # the place of an item that is being carried


class Job(NamedTuple):
    """An item that is to get from one place to another. Either place may be the HAND."""

    kind: str
    source: Cell | None
    target: Cell | None

    def __repr__(self) -> str:
        return f"{self.kind} to {self.target or 'the hand'}"


def cells_of(jobs: Sequence[Job]) -> list[Cell]:
    return [place for job in jobs for place in (job.source, job.target) if place is not HAND]


class Routes:
    """The ways round the cells to `avoid`. `opened` is the world once every key within reach is fetched."""

    def __init__(self, state: GridState, avoid: Collection[Cell]) -> None:
        self.state, self.avoid = state, frozenset(avoid)
        self._tables: dict[tuple[Cell, int], np.ndarray] = {}
        self.opened = state.passable
        while True:
            keys = [key for key in self.opened.doors.values() if self.within_reach(state.world.find(key))]
            if not keys:
                break
            self.opened = self.opened.opened_by(keys)

    def steps(self, start: Cell, end: Cell) -> float:
        """Return the steps between two cells without passing a door."""
        return float(self._table(self.state.world, start)[end])

    def open_steps(self, start: Cell, end: Cell) -> float:
        """Return the steps between two cells if no key had to be fetched."""
        return float(self._table(self.opened, start)[end])

    def steps_as_laden(self, end: Cell) -> float:
        """Return the agent's steps to a cell with just the keys that it carries."""
        return float(self._table(self.state.passable, self.state.position)[end])

    def zone(self, cell: Cell) -> int:
        """Return a number that is the same for all the cells of one zone."""
        return int(np.isfinite(self._table(self.state.world, cell)).argmax())

    def within_reach(self, cells: Collection[Cell]) -> list[Cell]:
        """Return those of the cells that the agent can get to, nearest first."""
        far = self._table(self.opened, self.state.position)
        return sorted((cell for cell in dict.fromkeys(cells) if far[cell] < inf), key=far.__getitem__)

    def reachable(self, name: str, cells: Sequence[Cell]) -> list[Cell]:
        """As `within_reach`, but raise if there is none."""
        found, here = self.within_reach(cells), self.state.position
        if found:
            return found
        fault = f"{stop_text(name, cells, self.opened)} can't be reached from {here}"
        keys = keys_needed(self.opened, here, cells, avoid=self.avoid - {here})
        if keys:
            fault += f": the way needs {key_names(self.opened, keys)}, which the agent can't get"
        elif self.avoid and Routes(self.state, ()).within_reach(cells):
            fault += " without crossing what is to be avoided"
        raise UnreachableError(fault)

    def why_no_trip(self, cells: Sequence[Cell]) -> str:
        """Return why a trip has no plan, although its cells are within reach."""
        world, here = self.state.world, self.state.position
        keys = {key for cell in cells for key in keys_needed(world, here, [cell], avoid=self.avoid - {here})}
        if not keys:
            return "no way is left round what is to be avoided"
        needs = f"the way needs {key_names(world, sorted(keys))}"
        if world.capacity > 1:
            return f"{needs}, and whichever key is left first would be needed for the other"
        return f"{needs}, which leaves no hand for anything else, as the world's capacity is 1"

    def _table(self, world: World, start: Cell) -> np.ndarray:
        key = start, len(world.doors)
        if key not in self._tables:
            self._tables[key] = distances_from(world, start, avoid=self.avoid - {start})
        return self._tables[key]


class _State(NamedTuple):
    position: Cell
    places: tuple[Cell | None, ...]  # of each item that matters


# A walk's length, what is done at its end, and the state after that.
_Step = tuple[float, list[Typed], _State]


class Trip:
    """Does the `jobs`, and then ends in one of the cells of `end`, if any are given."""

    def __init__(self, routes: Routes, jobs: Sequence[Job], end: Sequence[Cell] = ()) -> None:
        self._state, self._end, self._avoid = routes.state, end, routes.avoid
        self._steps, self._open_steps = cache(routes.steps), cache(routes.open_steps)
        self._zone = cache(routes.zone)
        self._doors = self._useful_doors([*cells_of(jobs), *end])
        self._keys = frozenset(self._doors.values())

        # The items that matter are numbered: all that is carried, the keys, and those of the jobs.
        world = self._state.world
        self._kinds = list(self._state.carried)
        places: list[Cell | None] = [HAND] * len(self._kinds)
        lying = [(kind, cell) for cell, held in world.cells.items() for kind in held.items]
        wanted = Counter((job.kind, job.source) for job in jobs)
        moved_keys = {job.kind for job in jobs}.intersection(world.doors.values())
        for kind, cell in lying:
            if wanted[kind, cell] > 0 or kind in self._keys or kind in moved_keys:
                wanted[kind, cell] -= 1
                self._kinds.append(kind)
                places.append(cell)
        self._start = _State(self._state.position, tuple(places))
        self._targets: dict[int, Cell | None] = {}  # by the item's number
        for job in jobs:
            self._targets[self._item_for(job)] = job.target

    def subtasks(self) -> list[Typed] | None:
        """Return the walks, picks and drops, or None if there is no way."""
        tickets, searched = count(), set[Hashable]()
        frontier: list[tuple[float, int, float, _State, list[Typed]]] = [(0, 0, 0, self._start, [])]
        while frontier:
            _, _, cost, state, plan = heappop(frontier)
            if self._is_done(state):
                return plan
            outline = self._outline(state)
            if outline in searched:
                continue
            searched.add(outline)
            if len(searched) > MAX_STATES:
                raise LimitError(
                    f"The search for keys is past its limit of {MAX_STATES:,} states. Ask for less."
                )
            for steps, actions, after in self._successors(state):
                total = cost + steps + len(actions)
                if total < inf:
                    longer = _walk_on(plan, state.position, after.position) + actions
                    heappush(frontier, (total + self._heuristic(after), -next(tickets), total, after, longer))
        return None

    def _successors(self, state: _State) -> Iterator[_Step]:
        here, places = state
        held = [item for item, place in enumerate(places) if place is HAND]

        def at(cell: Cell, drop: int | None = None, pick: int | None = None) -> _Step:
            actions, moved = [], list(places)
            if drop is not None:
                actions.append(("drop", self._kinds[drop]))
                moved[drop] = cell
            if pick is not None:
                actions.append(("pick", self._kinds[pick]))
                moved[pick] = HAND
            return self._steps(here, cell), actions, _State(cell, tuple(moved))

        # Without doors, there is no reason to put down what is still needed.
        spare = [item for item in held if self._doors or item not in self._targets]
        for item, place in enumerate(places):
            is_unfinished = item in self._targets and place != self._targets[item]
            if place is HAND or not (is_unfinished or self._kinds[item] in self._keys):
                continue
            if len(held) < self._state.world.capacity:
                yield at(place, pick=item)
            else:
                yield from (at(place, drop=other, pick=item) for other in spare)
        for item in held:
            target = self._targets.get(item)
            if target:
                yield at(target, drop=item)
            if any(here in door for door in self._doors):  # to go back for more
                yield at(here, drop=item)
        for door, key in self._doors.items():
            if any(self._kinds[item] == key for item in held):
                for near, far in (door, door[::-1]):
                    yield self._steps(here, near) + 1, [], _State(far, places)
        if self._end and self._jobs_are_done(places):
            yield at(min(self._end, key=lambda cell: self._steps(here, cell)))

    def _heuristic(self, state: _State) -> float:
        """Return the steps that the longest job would take if it were alone, and all doors were open."""
        longest = min((self._open_steps(state.position, cell) for cell in self._end), default=0)
        for item, target in self._targets.items():
            source = state.places[item] or state.position
            if state.places[item] != target:
                steps = self._open_steps(state.position, source) + self._open_steps(source, target or source)
                longest = max(longest, steps)
        return longest

    def _jobs_are_done(self, places: tuple[Cell | None, ...]) -> bool:
        return all(places[item] == target for item, target in self._targets.items())

    def _is_done(self, state: _State) -> bool:
        return self._jobs_are_done(state.places) and (not self._end or state.position in self._end)

    def _outline(self, state: _State) -> Hashable:
        """Return the state without what can't decide whether there is a plan, such as which cup is which."""
        items: Counter[Hashable] = Counter()
        for item, place in enumerate(state.places):
            target = self._targets.get(item)
            role = item in self._targets, target and self._zone(target), self._keys & {self._kinds[item]}
            progress = place and self._zone(place), place == target
            items[role, progress] += 1
        return state.position, frozenset(items.items())

    def _useful_doors(self, cells: list[Cell]) -> dict[Wall, str]:
        """Return the doors without those that lead only to where neither the cells nor a useful key are."""
        world, here = self._state.world, self._state.position
        if all(self._steps(here, cell) < inf for cell in cells):
            return {}
        shut = self._avoid | world.blocked
        cells = [*cells, here, *(cell for cell in world.neighbours(here) if cell not in shut)]
        doors = {door: key for door, key in world.doors.items() if (shut - {here}).isdisjoint(door)}
        while True:
            keys = [cell for key in set(doors.values()) for cell in world.find(key)]
            wanted = set(map(self._zone, cells + keys))
            ways_in = Counter(self._zone(side) for door in doors for side in door)
            dead_ends = {zone for zone, ways in ways_in.items() if ways == 1 and zone not in wanted}
            useful = {door: key for door, key in doors.items() if dead_ends.isdisjoint(map(self._zone, door))}
            if useful == doors:
                return doors
            doors = useful

    def _item_for(self, job: Job) -> int:
        """Return the number of the job's item. It may be in hand by now, and a key may have been moved."""
        free = [
            item for item, kind in enumerate(self._kinds) if kind == job.kind and item not in self._targets
        ]
        fitting = [item for place in (job.source, HAND) for item in free if self._start.places[item] == place]
        if job.kind in self._state.world.doors.values():
            fitting += free
        if not fitting:
            raise NotApplicableError(f"there is no {job.kind} at {job.source}")
        return fitting[0]


def _walk_on(plan: list[Typed], here: Cell, there: Cell) -> list[Typed]:
    """Return the plan with one more walk. Two walks in a row are one."""
    if here == there:
        return plan
    if plan and plan[-1][0] == "go_to":
        plan = plan[:-1]
    return [*plan, ("go_to", there)]
