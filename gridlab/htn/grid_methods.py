"""The grid's three actions and its written methods, each with the goal that says when it is done."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import inf

from gridlab.errors import NotApplicableError, UnreachableError
from gridlab.htn.domain import Typed
from gridlab.htn.jobs import Delivery, Things, cells, jobs_to_bring, jobs_to_get, stops, things, trips_for
from gridlab.htn.tree import Task
from gridlab.htn.trips import HAND, Job, Routes, Trip, cells_of
from gridlab.language import Request, Stop
from gridlab.language.places import AbsentError
from gridlab.language.reading import read_place
from gridlab.language.saying import read_request
from gridlab.planning import plan_request
from gridlab.planning.plan import cells_to_avoid, visits_along
from gridlab.solvers import shortest_path
from gridlab.text import and_list
from gridlab.world import Cell, GridState, World
from gridlab.world.cells import DIRECTIONS, as_cell, directions_along

States = Sequence[GridState]
Ban = Collection[str | Cell]  # the places to avoid, in words or as cells


class Listed(tuple[object, ...]):
    """A tuple that reads as a list in the tree of tasks."""

    def __repr__(self) -> str:
        return and_list([str(each) for each in self])


class Avoiding(Listed):
    def __repr__(self) -> str:
        return f"avoiding {super().__repr__()}"


def move(state: GridState, direction: str) -> GridState:
    """One step left, down, right or up."""
    if str(direction) not in DIRECTIONS:
        raise NotApplicableError(f"{direction!r} is none of {', '.join(DIRECTIONS)}")
    moved = state.move(DIRECTIONS[direction])
    if moved == state:
        raise NotApplicableError(f"the way {direction} from {state.position} is shut")
    return moved


def pick(state: GridState, item: str) -> GridState:
    """Take an item from the cell where you stand."""
    return state.pick(item)


def drop(state: GridState, item: str) -> GridState:
    """Put the item that you carry down where you stand."""
    return state.drop(item)


def shortest_way(state: GridState, place: str | Cell, avoid: Ban = ()) -> list[Task]:
    """Walk to an item, a colour, a sign or a cell such as (0, 1), around any walls."""
    routes = _routes(state, avoid)
    targets = routes.reachable(str(place), cells(state, place))
    target = min(targets, key=routes.steps_as_laden)
    if routes.steps_as_laden(target) == inf:
        return _keeping_the_load(routes, [], targets, avoid)
    path = shortest_path(state.passable, state.position, target, avoid=routes.avoid - {state.position})
    return [("move", direction) for direction in directions_along(path)]


def arrived(states: States, place: str | Cell, avoid: Ban = ()) -> bool:
    return states[-1].position in cells(states[-1], place) and _kept_off(states, avoid)


def go_and_pick(state: GridState, thing: str | Sequence[str], avoid: Ban = ()) -> list[Task]:
    routes = _routes(state, avoid)
    jobs = jobs_to_get(routes, _phrases(thing))
    if len(jobs) > state.world.capacity:
        raise NotApplicableError(f"{thing!r} is several items, and the agent carries {how_many(state.world)}")
    if not is_simple(state.world):
        return _keeping_the_load(routes, jobs, (), avoid)
    ((kind, source, _),) = jobs
    if source is HAND:
        return []
    return [*_drop_if_carrying(state), task("go_to", source, avoid=avoid), ("pick", kind)]


def holding(states: States, thing: str | Sequence[str], avoid: Ban = ()) -> bool:
    for phrase in _phrases(thing):
        wanted = things(states[-1], phrase)
        if sum(item.source is HAND for item in wanted.items) < wanted.how_many:
            return False
    return _kept_off(states, avoid)


def nearest_first(state: GridState, thing: str, place: str | Cell, avoid: Ban = ()) -> list[Task]:
    """For one item, the choice of item and place that makes the walk shortest. For several, one by one."""
    return in_trips(state, [Delivery((thing,), place)], avoid)


def delivered(states: States, thing: str, place: str | Cell, avoid: Ban = ()) -> bool:
    first, last = states[0], states[-1]
    wanted, places = things(first, thing), stops(last, place)
    if not _kept_off(states, avoid):
        return False
    if len(places) > 1:
        return all(_count(last, wanted.kinds, targets) for targets in places)
    targets = set(places[0])
    if len(wanted.items) == _total(first, wanted.kinds):  # then it doesn't matter where an item came from
        there = _count(last, wanted.kinds, targets)
        needed = _total(last, wanted.kinds) if wanted.every else 1
        return there > 0 and there >= needed
    if not wanted.every:
        return _has_moved(first, last, wanted, targets)
    for kind in {item.kind for item in wanted.items}:
        of_one_kind = Things([item for item in wanted.items if item.kind == kind], frozenset([kind]), True)
        if not _has_moved(first, last, of_one_kind, targets):
            return False
    return True


def _has_moved(first: GridState, last: GridState, wanted: Things, targets: set[Cell]) -> bool:
    """Items are all alike, so "the green dog" has moved if its cell lost a dog and the place gained one."""
    sources = {item.found_at for item in wanted.items} - targets
    in_hand = sum(item.source is HAND for item in wanted.items)
    lost = _count(first, wanted.kinds, sources) + in_hand - _count(last, wanted.kinds, sources)
    gained = _count(last, wanted.kinds, targets) - _count(first, wanted.kinds, targets)
    there_at_first = sum(item.found_at in targets for item in wanted.items)
    return min(lost, gained) >= max(wanted.how_many - there_at_first, 0)


def one_after_another(
    state: GridState, several: Sequence[str], place: str | Cell, avoid: Ban = ()
) -> list[Task]:
    """All to the same cell, where the place could be several."""
    delivery = Delivery(tuple(several), place)
    if not is_simple(state.world) or len(stops(state, place)) > 1:
        return in_trips(state, [delivery], avoid)
    jobs = jobs_to_bring(_routes(state, avoid), delivery)
    if jobs and len(cells(state, place)) > 1:
        place = jobs[0].target or place
    return [task("bring", thing, place, avoid=avoid) for thing in several]


def all_delivered(states: States, several: Sequence[str], place: str | Cell, avoid: Ban = ()) -> bool:
    return all(delivered(states, thing, place, avoid) for thing in several)


def in_trips(state: GridState, deliveries: Sequence[Delivery], avoid: Ban = ()) -> list[Task]:
    """With one hand and no doors, each item is a trip. Otherwise a search plans several at once."""
    routes = _routes(state, avoid)
    jobs = [job for delivery in deliveries for job in jobs_to_bring(routes, Delivery(*delivery))]
    if not is_simple(state.world):
        return [task("trip", Listed(group), avoid=avoid) for group in trips_for(routes, jobs)]
    subtasks = _drop_if_carrying(state) if jobs else []
    for kind, source, target in sorted(jobs, key=lambda job: _steps_to(routes, job)):
        if source is HAND:
            subtasks = [task("go_to", target, avoid=avoid), ("drop", kind)]
        else:
            subtasks.append(task("carry", kind, source, target, avoid=avoid))
    return subtasks


def each_delivered(states: States, deliveries: Sequence[Delivery], avoid: Ban = ()) -> bool:
    return all(all_delivered(states, *delivery, avoid) for delivery in deliveries)


def there_and_on(state: GridState, kind: str, source: Cell, target: Cell, avoid: Ban = ()) -> list[Task]:
    fetch = [] if state.carrying == kind else [task("go_to", source, avoid=avoid), ("pick", kind)]
    return [*fetch, task("go_to", target, avoid=avoid), ("drop", kind)]


def search_for_keys_and_loads(state: GridState, jobs: Sequence[Job], avoid: Ban = ()) -> list[Task]:
    return _trip(_routes(state, avoid), jobs, (), avoid)


def shortest_tour(state: GridState, text: str, patrol: bool = False) -> list[Task]:
    request = tour_request(state.world, text, patrol, state.position)
    routes = Routes(state, cells_to_avoid(state.world, request, state.position))
    if routes.opened.doors:  # say which key is missing
        for stop in request.stops:
            routes.reachable(stop.label, stop.cells)
    ends = [visit.cell for visit in plan_request(routes.opened, request, state.position).stops]
    if request.home:
        ends.append(state.world.start)
    rooms = [room for room in state.world.rooms if routes.avoid.issuperset(state.world.cells_in(room))]
    others = sorted(cell for cell in routes.avoid if state.world.room_at(cell) not in rooms)
    return [task("go_to", cell, avoid=(*rooms, *others)) for cell in ends]


def shortest_round(state: GridState, text: str) -> list[Task]:
    return shortest_tour(state, text, patrol=True)


def toured(states: States, text: str, patrol: bool = False) -> bool:
    # A key that the tour has carried off counts where it lay.
    world = states[-1].as_found if states[-1].world.doors else states[-1].world
    path = [state.position for state in states]
    request = tour_request(world, text, patrol, path[0])
    visited = len(visits_along(request, path)) == len(request.stops)
    kept_off = cells_to_avoid(world, request, path[0]).isdisjoint(path)
    ends = [world.start] if request.home else request.last_cells
    return visited and kept_off and path[-1] in ends


def patrolled(states: States, text: str) -> bool:
    return toured(states, text, patrol=True)


@lru_cache(maxsize=16)
def tour_request(world: World, text: str, patrol: bool, agent: Cell) -> Request:
    """A task is one of several, so only a patrol comes home unasked. It takes in each cell that fits."""
    request = read_request(text, world, agent, home_unasked=patrol)
    if not patrol or request.before:
        return request
    each = []
    for stop in request.stops:
        each += [stop] if stop.label in world.rooms else [Stop(stop.label, (cell,)) for cell in stop.cells]
    return replace(request, stops=tuple(each))


def task(name: str, *arguments: object, avoid: Ban) -> Typed:
    """Return a task, with the ban as its last argument if there is one."""
    return (name, *arguments, Avoiding(avoid)) if avoid else (name, *arguments)


def is_simple(world: World) -> bool:
    """Return whether the agent has one hand and meets no door, so that it never has to choose a load."""
    return world.capacity == 1 and not world.doors


def how_many(world: World) -> str:
    return f"at most {world.capacity}" if world.capacity > 1 else "only one"


def _keeping_the_load(routes: Routes, jobs: list[Job], end: Sequence[Cell], avoid: Ban) -> list[Task]:
    """Return a trip after which the agent still has as much of its load as it can."""
    others = Counter(routes.state.carried) - Counter(job.kind for job in jobs if job.source is HAND)
    kept = [Job(kind, HAND, HAND) for kind in reversed(list(others.elements()))]
    with suppress(UnreachableError):
        return _trip(routes, [*jobs, *kept][: routes.state.world.capacity], end, avoid)
    return _trip(routes, jobs, end, avoid)


def _trip(routes: Routes, jobs: Sequence[Job], end: Sequence[Cell], avoid: Ban) -> list[Task]:
    subtasks = Trip(routes, jobs, end).subtasks()
    if subtasks is None:
        raise UnreachableError(routes.why_no_trip([*cells_of(jobs), *end[:1]]))
    return [task(*each, avoid=avoid) if each[0] == "go_to" else each for each in subtasks]


def _routes(state: GridState, avoid: Ban) -> Routes:
    return Routes(state, _banned(state, avoid))


def _banned(state: GridState, avoid: Ban) -> set[Cell]:
    banned: set[Cell] = set()
    for place in avoid:
        if isinstance(place, str):
            with suppress(AbsentError):  # it may have been carried off
                banned.update(read_place(place, state.world).cells)
        else:
            banned.add(as_cell(place))
    return banned


def _kept_off(states: States, avoid: Ban) -> bool:
    entered = (after.position for before, after in pairwise(states) if after.position != before.position)
    return not avoid or _banned(states[0], avoid).isdisjoint(entered)


def _phrases(thing: str | Sequence[str]) -> Sequence[str]:
    return [thing] if isinstance(thing, str) else thing


def _steps_to(routes: Routes, job: Job) -> float:
    return routes.steps_as_laden(job.source) if job.source else -1


def _drop_if_carrying(state: GridState) -> list[Task]:
    return [("drop", state.carrying)] if state.carrying else []


def _count(state: GridState, kinds: frozenset[str], among: Collection[Cell]) -> int:
    return sum(item in kinds for cell in among for item in state.world.at(cell).items)


def _total(state: GridState, kinds: frozenset[str]) -> int:
    return _count(state, kinds, state.world.cells) + sum(kind in kinds for kind in state.carried)
