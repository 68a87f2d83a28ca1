"""From a request to the shortest tour that does it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from gridlab._html import NO_MATH, escape
from gridlab._words import count_of
from gridlab.errors import LimitError, UnreachableError
from gridlab.language import Request, Stop, say
from gridlab.solvers import distance_matrix, distances_from, path_through, solve_tsp
from gridlab.verify import MAX_PLAN_STEPS
from gridlab.world import Cell, Picture, World, captioned, draw, text_map

_CELLS_NAMED = 4


@dataclass(frozen=True)
class Visit:
    """A stop with its cell chosen. `mention` is the stop's place in `request.stops`."""

    label: str
    cell: Cell
    mention: int


@dataclass(frozen=True)
class Plan:
    """`stops` stand in visiting order; the way home is only in `path`.

    `mention_length` is what the same cells would cost in order of mention, without any `rules`.
    `reader` names who read the `instruction`.
    """

    stops: tuple[Visit, ...]
    path: tuple[Cell, ...]
    optimal: bool
    notes: tuple[str, ...]
    mention_length: int
    request: Request
    world: World = field(repr=False)
    instruction: str | None = None
    rules: tuple[str, ...] = ()
    reader: str = field(default="", compare=False)

    @property
    def length(self) -> int:
        return len(self.path) - 1

    @cached_property
    def understood(self) -> str:
        """The request in plain words, to compare with what was meant."""
        return say(self.request, self.world)

    def draw(
        self, title: str | None = None, cell_size: int | None = None, *, caption: bool = False
    ) -> Picture:
        """The tour on the board. A `caption` says what was understood, and by whom."""
        title = count_of(self.length, "step") if title is None else title
        targets, avoid = [stop.cell for stop in self.stops], self.request.avoid
        board = draw(
            self.world, targets=targets, path=self.path, avoid=avoid, title=title, cell_size=cell_size
        )
        return captioned(board, *self._read_back()) if caption else board

    def _repr_svg_(self) -> str:
        return self.draw(caption=True).svg

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, self._read_back()))
        return f'{self.draw().svg}<p class="{NO_MATH}">{lines}</p>'

    def __repr__(self) -> str:
        stops = ", ".join(stop.label for stop in self.stops)
        return f"<Plan: {stops}; {count_of(self.length, 'step')}. {' '.join(self._read_back())}>"

    def _read_back(self) -> list[str]:
        return [f"Understood as: {self.understood}", *([f"Reader: {self.reader}"] if self.reader else [])]

    def __str__(self) -> str:
        lines = [*self._read_back(), ""]
        lines += [text_map(self.world, targets=[stop.cell for stop in self.stops], path=self.path)]
        lines += ["S start   1 2 3 stops   < > ^ v path (= both ways)   * other things   ### blocked", ""]
        lines += [f"{number}. {where(stop.label, [stop.cell])}" for number, stop in enumerate(self.stops, 1)]
        lines += [f"Then home to {self.world.start}."] if self.request.home else []
        quality = "the shortest possible" if self.optimal else "the shortest found"
        beside = (
            f"Rules: {'; '.join(self.rules)}"
            if self.rules
            else f"In order of mention: {self.mention_length}."
        )
        lines += ["", f"{count_of(self.length, 'step')}, {quality}. {beside}"]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def plan_request(world: World, request: Request, start: Cell | None = None) -> Plan:
    """The shortest tour that does the request. `world.start` is home, and the default for `start`."""
    request.check(world)
    start = world.check_cell(world.start if start is None else start)
    avoid = off_limits(world, request, start)
    stops = reachable_stops(world, request, start)
    cells = [start, *(cell for stop in stops for cell in stop.cells)]
    matrix = distance_matrix(world, [*cells, world.start], avoid=avoid)
    matrix[:, 0] = matrix[:, -1]  # "back to node 0" means home, which needn't be where the tour begins
    firsts = np.cumsum([1, *(len(stop.cells) for stop in stops)]).tolist()
    groups = [range(first, after) for first, after in pairwise(firsts)]
    before = [(firsts[early], firsts[late]) for early, late in request.before]
    tour = solve_tsp(matrix[:-1, :-1], stops=groups, before=before, closed=request.home)
    if tour.length > MAX_PLAN_STEPS:
        raise LimitError(
            f"The tour takes {tour.length:,.0f} steps, over the limit of {MAX_PLAN_STEPS:,}. Ask for less."
        )

    stop_of = {node: stop for stop, group in enumerate(groups) for node in group}
    visits = [Visit(stops[stop_of[node]].label, cells[node], stop_of[node]) for node in tour.order[1:]]
    home = [world.start] if request.home else []
    path = path_through(world, [start, *(visit.cell for visit in visits), *home], avoid=avoid)
    if (eager := as_they_come(request, path)) != visits:
        visits, path = (
            eager,
            path_through(world, [start, *(visit.cell for visit in eager), *home], avoid=avoid),
        )

    mentioned = sorted(visits, key=lambda visit: visit.mention)
    nodes = [
        0,
        *(firsts[v.mention] + stops[v.mention].cells.index(v.cell) for v in mentioned),
        *([0] if request.home else []),
    ]
    mention_length = int(matrix[nodes[:-1], nodes[1:]].sum()) if stops else len(path) - 1
    notes = notes_on(world, request, stops, mentioned, avoid, tour.optimal)
    return Plan(tuple(visits), tuple(path), tour.optimal, notes, mention_length, request, world)


def off_limits(world: World, request: Request, start: Cell) -> frozenset[Cell]:
    """The agent can't avoid where it stands, nor a home that it must come back to."""
    return frozenset(request.avoid) - {start, world.start if request.home else start}


def where(label: str, cells: tuple[Cell, ...] | list[Cell]) -> str:
    """Such as "dog at (0, 4) or (3, 0)"; a label that is just the cell isn't said twice."""
    listed = " or ".join(map(str, cells[:_CELLS_NAMED]))
    listed += f" or {len(cells) - _CELLS_NAMED} more" if len(cells) > _CELLS_NAMED else ""
    return label if label == listed else f"{label} at {listed}"


def reachable_stops(world: World, request: Request, start: Cell) -> list[Stop]:
    """The stops without the cells that can't be reached. Raises, naming them all, if some have none left."""
    reachable = np.isfinite(distances_from(world, start, avoid=off_limits(world, request, start)))
    stops = [
        Stop(stop.label, tuple(cell for cell in stop.cells if reachable[cell])) for stop in request.stops
    ]
    lost = [stop for stop, left in zip(request.stops, stops, strict=True) if not left.cells]
    lost += [Stop("home", (world.start,))] if request.home and not reachable[world.start] else []
    if not lost:
        return stops
    names = "; ".join(dict.fromkeys(where(stop.label, stop.cells) for stop in lost))
    anyhow = np.isfinite(distances_from(world, start))
    if all(any(anyhow[cell] for cell in stop.cells) for stop in lost):
        raise UnreachableError(f"Can't be reached without crossing a cell to avoid: {names}. Avoid less.")
    raise UnreachableError(f"Can't be reached from {start}: {names}. Open a way, or leave that out.")


def as_they_come(request: Request, path: list[Cell]) -> list[Visit]:
    """Of equally short tours, prefer the one that doesn't walk over a stop and come back for it later."""
    waiting = [0] * len(request.stops)
    followers: dict[int, list[int]] = {}
    for early, late in request.before:
        waiting[late] += 1
        followers.setdefault(early, []).append(late)
    stops_at: dict[Cell, list[int]] = {}
    for mention, stop in enumerate(request.stops):
        for cell in stop.cells:
            stops_at.setdefault(cell, []).append(mention)
    visits: dict[int, Visit] = {}
    for cell in path:
        while ready := [stop for stop in stops_at.get(cell, ()) if not waiting[stop] and stop not in visits]:
            visits[ready[0]] = Visit(request.stops[ready[0]].label, cell, ready[0])
            for late in followers.get(ready[0], ()):
                waiting[late] -= 1
    return list(visits.values())


def notes_on(
    world: World,
    request: Request,
    stops: list[Stop],
    visits: list[Visit],
    avoid: frozenset[Cell],
    optimal: bool,
) -> tuple[str, ...]:
    notes = []
    for asked, reachable, visit in zip(request.stops, stops, visits, strict=True):
        if len(asked.cells) > 1:
            best = "makes the tour shortest" if optimal else "gave the shortest tour found"
            only = (
                "that isn't to be avoided"
                if set(asked.cells) - avoid == {visit.cell}
                else "that can be reached"
            )
            why = best if len(reachable.cells) > 1 else f"is the only one {only}"
            notes.append(f"The choice was {where(asked.label, asked.cells)}. The one at {visit.cell} {why}.")
        if not world.at(visit.cell) and visit.cell != world.start and visit.label != str(visit.cell):
            notes.append(f"{visit.cell} was taken for '{visit.label}'. That cell is empty.")
    notes += [
        f"{cell} can't be avoided: the tour starts or ends there."
        for cell in request.avoid
        if cell not in avoid
    ]
    if not optimal:
        notes.append("Too many stops or choices for the exact method: a shorter tour may exist.")
    return tuple(dict.fromkeys(notes))
