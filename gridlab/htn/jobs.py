"""From the words of a delivery to its jobs: which item goes to which cell, and which go on one trip."""

from collections.abc import Sequence
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from gridlab.errors import InstructionError
from gridlab.htn.trips import HAND, Job, Routes, Trip, cells_of
from gridlab.language.reading import read_place
from gridlab.language.request import refuse_too_many
from gridlab.solvers import distance_matrix
from gridlab.solvers.bfs import entrances
from gridlab.text import and_list
from gridlab.world import Cell, GridState
from gridlab.world.cells import as_cell

# So many jobs are planned together. With doors between them, the search grows much faster.
_JOBS_A_TRIP, _JOBS_A_TRIP_WITH_DOORS = 12, 4


class Item(NamedTuple):
    """One item, which is at `source` now. `found_at` and `number` tell it from its twins, even in hand."""

    kind: str
    source: Cell | None
    found_at: Cell
    number: int


class Things(NamedTuple):
    """The items that a phrase names. `every` means each of them, and not any one."""

    items: list[Item]
    kinds: frozenset[str]
    every: bool

    @property
    def how_many(self) -> int:
        return len(self.items) if self.every else 1


Choice = tuple[str, list[Item]]  # a name, and the items of which any one would do


class Delivery(NamedTuple):
    things: tuple[str, ...]
    place: str | Cell

    def __repr__(self) -> str:
        return f"{and_list(self.things)} to {self.place}"


def things(state: GridState, phrase: str) -> Things:
    world = state.as_found
    place = read_place(phrase, world)
    named = []
    for cell in place.cells:
        for number, kind in enumerate(world.at(cell).items):
            # In `as_found`, a carried item lies last in its cell, past those that are really there.
            source = cell if number < len(state.world.at(cell).items) else HAND
            if kind in place.kinds:
                named.append(Item(kind, source, cell, number))
    if not named:
        raise InstructionError(f"{phrase!r} is not an item, so it can't be carried. Name an item.")
    loose_kinds = frozenset(kind for kind in place.kinds if not world.items[kind].fixed)
    items = [item for item in named if item.kind in loose_kinds]
    if not items:
        raise InstructionError(f"{phrase!r} is fixed in its place, so it can't be carried.")
    return Things(items, loose_kinds, place.every)


def stops(state: GridState, place: str | Cell) -> list[tuple[Cell, ...]]:
    """Return the cells of each place that is meant. "The bed" is one, and "every bed" several."""
    if isinstance(place, str):
        found = [stop.cells for stop in read_place(place, state.world).stops]
    else:
        found = [(as_cell(place),)]
    for row, col in (cell for stop in found for cell in stop):
        is_inside = 0 <= row < state.world.rows and 0 <= col < state.world.cols
        if not is_inside or (row, col) in state.world.blocked:
            raise InstructionError(f"{(row, col)} is not a free cell of this world. Name another.")
    return found


def cells(state: GridState, place: str | Cell) -> tuple[Cell, ...]:
    """The cells of which any one is that place."""
    first, *more = stops(state, place)
    if more:
        raise InstructionError(f"{place!r} is several places. Name one of them.")
    return first


def jobs_to_get(routes: Routes, phrases: Sequence[str]) -> list[Job]:
    """Return a job for each item that is to end up in the agent's hands."""
    chosen: list[Item] = []
    for name, choice in _choices(routes.state, phrases):
        left = [item for item in _in_reach(routes, name, choice) if item not in chosen]
        possible = [item for item in left if _is_possible(routes, item, HAND)]
        chosen += (possible or left)[:1]  # if none is possible, the trip will say why
    return [Job(item.kind, item.source, HAND) for item in chosen]


def jobs_to_bring(routes: Routes, delivery: Delivery) -> list[Job]:
    """Return a job for each item that must be moved. Each of several places gets an item of its own."""
    state, places = routes.state, stops(routes.state, delivery.place)
    choices = _choices(state, delivery.things)
    if len(places) > 1:
        choices = [(phrase, things(state, phrase).items) for phrase in delivery.things]
        refuse_too_many(len(places) * len(choices))
        for phrase, items in choices:
            if len(items) < len(places):
                raise InstructionError(
                    f"{delivery.place!r} is several places. They need {len(places)} of {phrase!r}, "
                    f"and this world has {len(items)}."
                )

    # First use what lies at each place already, so that no other place takes it away.
    jobs: list[Job] = []
    used: set[Item] = set()
    lacking: dict[tuple[Cell, ...], list[Choice]] = {}
    for place in places:
        for name, items in choices:
            there = [item for item in items if item.source in place and item not in used]
            if not there:
                lacking.setdefault(place, []).append((name, items))
                continue
            used.add(there[0])
            jobs.append(Job(there[0].kind, there[0].source, there[0].source))
    for place, missing in lacking.items():
        jobs += _cheapest(routes, missing, str(delivery.place), place, used)

    # A job that moves nothing matters only for a key, which the trip might carry off and must then put back.
    keys = set(state.world.doors.values())
    if isinstance(delivery.place, str):  # that also goes for a key that marks the place
        for kind in read_place(delivery.place, state.world).kinds & keys:
            jobs += [Job(kind, at, at) for at in state.world.find(kind) if any(at in each for each in places)]
    return [job for job in jobs if job.source != job.target or job.kind in keys]


def trips_for(routes: Routes, jobs: Sequence[Job]) -> list[tuple[Job, ...]]:
    """Group the jobs: what is in hand comes first, and then always the job that is most like the last.

    Keys come last, as the other trips may need them.
    """
    here = routes.state.position
    keys = [job for job in jobs if job.kind in routes.state.world.doors.values()]
    left = [job for job in jobs if job not in keys]
    ordered = [Job("", here, None)]

    def detour(job: Job) -> float:
        if job.source is HAND:
            return -1
        last = ordered[-1]
        steps = routes.open_steps(last.source or here, job.source)
        if last.target and job.target:
            steps += routes.open_steps(last.target, job.target)
        return steps

    while left:
        ordered.append(min(left, key=detour))
        left.remove(ordered[-1])
    has_doors = any(routes.steps(here, cell) == inf for cell in cells_of(jobs))
    size = max(_JOBS_A_TRIP_WITH_DOORS if has_doors else _JOBS_A_TRIP, len(routes.state.load))
    trips = [tuple(ordered[first : first + size]) for first in range(1, len(ordered), size)]
    if trips and len(trips[-1]) + len(keys) <= size:
        return [*trips[:-1], (*trips[-1], *keys)]
    return [*trips, tuple(keys)] if keys else trips


def _choices(state: GridState, phrases: Sequence[str]) -> list[Choice]:
    """Return a name and the possible items for each one that is asked for. "All cups" asks for several."""
    choices = []
    for phrase in phrases:
        wanted = things(state, phrase)
        if wanted.every:
            choices += [(item.kind, [item]) for item in wanted.items]
        else:
            choices.append((phrase, wanted.items))
    refuse_too_many(len(choices))
    return choices


def _in_reach(routes: Routes, name: str, items: list[Item]) -> list[Item]:
    """Return the items that the agent can get to: in hand, then those that need no key, and nearest first."""
    here = routes.state.position
    nearest_first = routes.reachable(name, [item.source or here for item in items])
    ranks = {cell: rank for rank, cell in enumerate(nearest_first)}

    def effort(item: Item) -> tuple[bool, bool, int]:
        cell = item.source or here
        return item.source is not HAND, routes.steps(here, cell) == inf, ranks[cell]

    return sorted((item for item in items if (item.source or here) in ranks), key=effort)


def _cheapest(
    routes: Routes, choices: list[Choice], name: str, place: Sequence[Cell], used: set[Item]
) -> list[Job]:
    """Return the jobs for the one cell of the place, and the items, that make the walks shortest."""
    world, here = routes.state.world, routes.state.position
    # In a room, things are put down where the agent comes in, or where it stands.
    handy = {here, *entrances(world.opened_by(world.items), place)}.union(*world.doors)
    targets = routes.reachable(name, [cell for cell in place if cell in handy] or place)
    options = []
    for thing, items in choices:
        options.append(_in_reach(routes, thing, [item for item in items if item not in used] or items))
    sources = list(dict.fromkeys(item.source or here for items in options for item in items))
    refuse_too_many(max(len(sources), len(targets)))
    ends, avoid = [here, *sources, *targets], routes.avoid - {here}
    far = distance_matrix(routes.opened, ends, avoid=avoid)
    if world.doors:  # a guess at what it costs to fetch a key
        far += (world.rows + world.cols) * np.isinf(distance_matrix(routes.state.passable, ends, avoid=avoid))
    index = {cell: number for number, cell in enumerate(ends)}

    @cache
    def cost(item: Item, target: Cell) -> float:
        if not _is_possible(routes, item, target):
            return inf
        source = index[item.source or here]
        return float(far[0, source] + far[source, index[target]])

    def chosen_for(target: Cell) -> list[Item]:
        return list(dict.fromkeys(min(items, key=lambda item: cost(item, target)) for items in options))

    target = min(targets, key=lambda cell: sum(cost(item, cell) for item in chosen_for(cell)))
    chosen = chosen_for(target)
    used.update(chosen)
    return [Job(item.kind, item.source, target) for item in chosen]


def _is_possible(routes: Routes, item: Item, target: Cell | None) -> bool:
    """With two hands, whatever is within reach can be carried anywhere. With one, a key may fill it."""
    world = routes.state.world
    if world.capacity > 1 or not world.doors:
        return True
    return Trip(routes, [Job(item.kind, item.source, target)]).subtasks() is not None
