"""The grid's three actions and its written methods, each with the goal that says when it is done."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gridlab.errors import InstructionError, NotApplicableError, UnreachableError
from gridlab.htn.tree import Task
from gridlab.language import Request, Stop
from gridlab.language.reading import read_place
from gridlab.language.request import refuse_too_many
from gridlab.language.saying import read_request
from gridlab.planning import plan_request
from gridlab.planning.plan import cells_to_avoid, stop_text, visits_along
from gridlab.solvers import distance_matrix, distances_from, shortest_path
from gridlab.world import Cell, GridState, World
from gridlab.world.cells import DIRECTIONS, as_cell, directions_along


def move(state: GridState, direction: str) -> GridState:
    """One step left, down, right or up."""
    if str(direction) not in DIRECTIONS:
        raise NotApplicableError(f"{direction!r} is none of {', '.join(DIRECTIONS)}")
    moved = state.move(DIRECTIONS[direction])
    if moved == state:
        raise NotApplicableError(f"the way {direction} from {state.position} is shut")
    return moved


def pick(state: GridState, item: str) -> GridState:
    """Take an item from the cell where you stand. You can carry only one."""
    return state.pick(item)


def drop(state: GridState, item: str) -> GridState:
    """Put the item that you carry down where you stand."""
    return state.drop(item)


@dataclass(frozen=True)
class Things:
    """The items that a phrase names, as (kind, cell). `every` means each of them, and not any one."""

    found: tuple[tuple[str, Cell], ...]
    kinds: frozenset[str]
    every: bool


def things(state: GridState, phrase: str) -> Things:
    world = state.as_found
    place = read_place(phrase, world)
    found = tuple(
        (kind, cell) for cell in place.cells for kind in world.at(cell).items if kind in place.kinds
    )
    if not found:
        raise InstructionError(f"{phrase!r} is not an item, so it can't be carried. Name an item.")
    return Things(found, place.kinds, place.every)


def cells(state: GridState, place: str | Cell) -> tuple[Cell, ...]:
    """The cells of which any one is that place."""
    if not isinstance(place, str):
        found: tuple[Cell, ...] = (as_cell(place),)
    else:
        named = read_place(place, state.world)
        if len(named.stops) > 1:
            raise InstructionError(f"{place!r} is several places. Name one of them.")
        found = named.cells
    for row, col in found:
        if (
            not (0 <= row < state.world.rows and 0 <= col < state.world.cols)
            or (row, col) in state.world.blocked
        ):
            raise InstructionError(f"{(row, col)} is not a free cell of this world. Name another.")
    return found


States = Sequence[GridState]


def shortest_way(state: GridState, place: str | Cell, avoid: Collection[Cell] = ()) -> list[Task]:
    """Walk to an item, a colour, a sign or a cell such as (0, 1), around any walls."""
    target = _reachable(state, str(place), cells(state, place), avoid)[0]
    path = shortest_path(state.world, state.position, target, avoid=set(avoid) - {state.position})
    return [("move", direction) for direction in directions_along(path)]


def arrived(states: States, place: str | Cell, avoid: Collection[Cell] = ()) -> bool:
    return states[-1].position in cells(states[-1], place)


def go_and_pick(state: GridState, thing: str) -> list[Task]:
    wanted = things(state, thing)
    if wanted.every and len(wanted.found) > 1:
        raise NotApplicableError(f"{thing!r} is several items, and the agent carries only one")
    if (state.carrying, state.picked_at) in wanted.found:
        return []
    source = _reachable(state, thing, [cell for _, cell in wanted.found])[0]
    kind = next(kind for kind, cell in wanted.found if cell == source)
    return [*_drop_if_carrying(state), ("go_to", source), ("pick", kind)]


def holding(states: States, thing: str) -> bool:
    return (states[-1].carrying, states[-1].picked_at) in things(states[-1], thing).found


def nearest_first(state: GridState, thing: str, place: str | Cell) -> list[Task]:
    """For one item, the choice of item and place that makes the walk shortest. For several, one by one."""
    wanted, targets = things(state, thing), _reachable(state, str(place), cells(state, place))
    left = list(wanted.found)
    held = (state.carrying, state.picked_at)
    in_hand = held in left
    if in_hand:
        left.remove((str(state.carrying), state.picked_at or state.position))
    if wanted.every:
        refuse_too_many(len(left))
        left = [(kind, cell) for kind, cell in left if cell not in cells(state, place)]
        for kind, cell in left:
            _reachable(state, kind, [cell])
    elif any(cell in cells(state, place) for _, cell in left):
        return []
    elif in_hand:
        left = []
    else:
        sources = _reachable(state, thing, [cell for _, cell in left])
        refuse_too_many(max(len(sources), len(targets)))
        far = distance_matrix(state.world, [state.position, *sources, *targets])
        split = 1 + len(sources)
        source = sources[int(np.argmin(far[0, 1:split] + far[1:split, split:].min(axis=1)))]
        left = [next(item for item in left if item[1] == source)]
    origins = [cell for _, cell in left]
    if in_hand:
        origins.append(state.position)
    target = _nearest_to_all(state.world, targets, origins)

    subtasks: list[Task] = []
    if in_hand:
        subtasks = [("go_to", target), ("drop", state.carrying)]
    elif left:
        subtasks = _drop_if_carrying(state)
    distance = distances_from(state.world, state.position)
    for kind, cell in sorted(left, key=lambda item: distance[item[1]]):
        subtasks.append(("carry", kind, cell, target))
    return subtasks


def delivered(states: States, thing: str, place: str | Cell) -> bool:
    first, last = states[0], states[-1]
    wanted, targets = things(first, thing), set(cells(last, place))
    if len(wanted.found) == _count(first, wanted.kinds, first.world.cells) + (first.carrying in wanted.kinds):
        there = _count(last, wanted.kinds, targets)  # any item of the kind will do, wherever it came from
        everything = _count(last, wanted.kinds, last.world.cells) + (last.carrying in wanted.kinds)
        return there == everything > 0 if wanted.every else there > 0
    # Items are all alike, so "the green dog" has moved if its cell lost a dog and the place gained one.
    sources = {cell for _, cell in wanted.found} - targets
    in_hand = (first.carrying, first.picked_at) in wanted.found
    lost = _count(first, wanted.kinds, sources) + in_hand - _count(last, wanted.kinds, sources)
    gained = _count(last, wanted.kinds, targets) - _count(first, wanted.kinds, targets)
    away = sum(cell in sources for _, cell in wanted.found)
    if wanted.every:
        return min(lost, gained) >= away
    one_was_there = away < len(wanted.found)
    return min(lost, gained) >= (0 if one_was_there else 1)


def one_after_another(state: GridState, several: Sequence[str], place: str | Cell) -> list[Task]:
    """All to the same cell, where the place could be several."""
    targets = _reachable(state, str(place), cells(state, place))
    sources = [_reachable(state, t, [cell for _, cell in things(state, t).found])[0] for t in several]
    target = _nearest_to_all(state.world, targets, sources) if len(targets) > 1 else place
    return [("bring", thing, target) for thing in several]


def all_delivered(states: States, several: Sequence[str], place: str | Cell) -> bool:
    return all(delivered(states, thing, place) for thing in several)


def there_and_on(state: GridState, kind: str, source: Cell, target: Cell) -> list[Task]:
    fetch: list[Task] = [] if state.carrying == kind else [("go_to", source), ("pick", kind)]
    return [*fetch, ("go_to", target), ("drop", kind)]


def shortest_tour(state: GridState, text: str, patrol: bool = False) -> list[Task]:
    request = tour_request(state.world, text, patrol, state.position)
    stops = [visit.cell for visit in plan_request(state.world, request, state.position).stops]
    avoid = tuple(sorted(cells_to_avoid(state.world, request, state.position)))
    if request.home:
        stops.append(state.world.start)
    return [("go_to", cell, avoid) if avoid else ("go_to", cell) for cell in stops]


def shortest_round(state: GridState, text: str) -> list[Task]:
    return shortest_tour(state, text, patrol=True)


def toured(states: States, text: str, patrol: bool = False) -> bool:
    world, path = states[-1].world, [state.position for state in states]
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
    if patrol and not request.before:
        return replace(request, stops=tuple(Stop(s.label, (c,)) for s in request.stops for c in s.cells))
    return request


def _reachable(
    state: GridState, name: str, among: Sequence[Cell], avoid: Collection[Cell] = ()
) -> list[Cell]:
    """Nearest first."""
    far = distances_from(state.world, state.position, avoid=set(avoid) - {state.position})
    found = sorted((cell for cell in dict.fromkeys(among) if np.isfinite(far[cell])), key=far.__getitem__)
    if found:
        return found
    raise UnreachableError(f"{stop_text(name, list(among))} can't be reached from {state.position}")


def _nearest_to_all(world: World, targets: list[Cell], sources: list[Cell]) -> Cell:
    total = sum(
        (distances_from(world, cell) * n for cell, n in Counter(sources).items()), np.zeros(world.size)
    )
    return min(targets, key=total.__getitem__)


def _drop_if_carrying(state: GridState) -> list[Task]:
    return [("drop", state.carrying)] if state.carrying else []


def _count(state: GridState, kinds: frozenset[str], among: Collection[Cell]) -> int:
    return sum(item in kinds for cell in among for item in state.world.at(cell).items)
