"""From a request to the shortest tour that does it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from gridlab.errors import InputError, LimitError, UnreachableError
from gridlab.language import Request, Stop, say
from gridlab.language.tokens import language_of
from gridlab.solvers import distance_matrix, distances_from, path_through, solve_tsp
from gridlab.solvers.bfs import entrances, keys_needed
from gridlab.text import NO_MATH, and_list, count_of, escape
from gridlab.world import Cell, Picture, World, draw, text_map
from gridlab.world.cells import MAX_PLAN_STEPS
from gridlab.world.descriptions import summary
from gridlab.world.picture import captioned

_CELLS_NAMED = 4


@dataclass(frozen=True)
class Visit:
    """A stop with its cell chosen. `mention` is its number in `request.stops`, counted from 0."""

    label: str
    cell: Cell
    mention: int


@dataclass(frozen=True)
class Plan:
    """A tour. `stops` are in visiting order, and `path` has every cell on the way, the way home included.

    `optimal` says whether no tour can be shorter. `mention_length` is the length of the tour that takes
    the same stops in the order in which the instruction mentions them. `reader` names who read it.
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

    @property
    def mention_heading(self) -> str:
        """What to call `mention_length` in a display."""
        if self.mention_length < self.length and self.request.before:
            return "In order of mention, which is not the order asked for"
        return "In order of mention"

    @cached_property
    def understood(self) -> str:
        """The request in plain words of the instruction's language, to compare with what was meant."""
        return say(self.request, self.world, language_of(self.instruction or ""))

    def draw(
        self, title: str | None = None, cell_size: int | None = None, *, caption: bool = False
    ) -> Picture:
        """The tour on the board. A `caption` says what was understood, and by whom."""
        if title is None:
            title = count_of(self.length, "step")
        targets, avoid = [stop.cell for stop in self.stops], self.request.avoid
        board = draw(
            self.world, targets=targets, path=self.path, avoid=avoid, title=title, cell_size=cell_size
        )
        if caption:
            return captioned(board, *self._read_back())
        return board

    def _repr_svg_(self) -> str:
        return self.draw(caption=True).svg

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, self._read_back()))
        return f'{self.draw().svg}<p class="{NO_MATH}">{lines}</p>'

    def __repr__(self) -> str:
        stops = ", ".join(stop.label for stop in self.stops)
        return f"<Plan: {stops}; {count_of(self.length, 'step')}. {' '.join(self._read_back())}>"

    def _read_back(self) -> list[str]:
        lines = [f"Understood as: {self.understood}"]
        if self.reader:
            lines.append(f"Reader: {self.reader}")
        return lines

    def __str__(self) -> str:
        lines = [*self._read_back(), ""]
        lines.append(text_map(self.world, targets=[stop.cell for stop in self.stops], path=self.path))
        lines += ["S start   1 2 3 stops   < > ^ v path (= both ways)   * other things   ### blocked", ""]
        for number, stop in enumerate(self.stops, 1):
            lines.append(f"{number}. {stop_text(stop.label, [stop.cell])}")
        if self.request.home:
            lines.append(f"Then home to {self.world.start}.")
        if self.optimal:
            quality = "the shortest possible"
        else:
            quality = "the shortest found"
        if self.rules:
            remark = f"Rules: {'; '.join(self.rules)}"
        else:
            remark = f"{self.mention_heading}: {self.mention_length}."
        lines += ["", f"{count_of(self.length, 'step')}, {quality}. {remark}"]
        lines += [f"Note: {note}" for note in self.notes]
        return "\n".join(lines)


def plan_request(world: World, request: Request, start: Cell | None = None) -> Plan:
    """Return the shortest tour that does the request. `world.start` is home, and the default for `start`."""
    request.check(world)
    start = world.check_cell(world.start if start is None else start)
    avoid = cells_to_avoid(world, request, start)
    stops = reachable_stops(world, request, start)

    # The solver knows only numbered nodes. Node 0 is the start, and each cell of each stop is a further one.
    cells = [start]
    nodes_of_stop = []
    useful = {start}.union(*(entrances(world, stop.cells) for stop in stops))  # the middle of a room is not
    for stop in stops:
        choices = [cell for cell in stop.cells if cell in useful]
        nodes_of_stop.append(range(len(cells), len(cells) + len(choices)))
        cells += choices
    before = [(nodes_of_stop[early][0], nodes_of_stop[late][0]) for early, late in request.before]

    distances = distance_matrix(world, [*cells, world.start], avoid=avoid)
    # The solver returns to node 0, but we return home. The two differ when a walk is planned again halfway.
    # So we measured home as an extra node. Its column becomes the cost of returning, and it is dropped.
    distances[:, 0] = distances[:, -1]
    distances = distances[:-1, :-1]
    tour = solve_tsp(distances, stops=nodes_of_stop, before=before, closed=request.home)
    if tour.length > MAX_PLAN_STEPS:
        raise LimitError(
            f"The tour takes {tour.length:,.0f} steps, over the limit of {MAX_PLAN_STEPS:,}. Ask for less."
        )

    home = [world.start] if request.home else []
    path = path_through(world, [cells[node] for node in tour.order] + home, avoid=avoid)
    # This path may cross a stop and come back for it later. Ticking it off at once costs no extra step.
    visits = visits_along(request, path)
    path = path_through(world, [start] + [visit.cell for visit in visits] + home, avoid=avoid)

    # The rest is only for the display.
    mentioned = in_order_of_mention(visits)
    mention_length = len(path) - 1
    if mentioned:
        node_of = {cell: node for node, cell in enumerate(cells)}
        nodes = [0] + [node_of[visit.cell] for visit in mentioned]
        if request.home:
            nodes.append(0)
        mention_length = int(sum(distances[here, there] for here, there in pairwise(nodes)))
    notes = notes_on(world, request, stops, mentioned, avoid, tour.optimal)
    return Plan(tuple(visits), tuple(path), tour.optimal, notes, mention_length, request, world)


def request_for_cells(world: World, cells: Iterable[Cell]) -> Request:
    """Return the request to visit each of these cells, in any order, and to come home."""
    if not isinstance(cells, Iterable):
        raise InputError("Give an instruction, a Request, or a list of cells such as [(0, 2), (3, 4)].")
    stops = []
    for cell in map(world.check_cell, cells):
        label = summary(world, world.at(cell)) or str(cell)
        stops.append(Stop(label, (cell,)))
    return Request(tuple(stops))


def cells_to_avoid(world: World, request: Request, start: Cell) -> frozenset[Cell]:
    """Return the request's cells to avoid, without those where the tour must start or end."""
    unavoidable = {start}
    if request.home:
        unavoidable.add(world.start)
    return frozenset(request.avoid) - unavoidable


def reachable_stops(world: World, request: Request, start: Cell) -> list[Stop]:
    """Return the stops without the cells that can't be reached. Raise if a stop has no cell left."""
    is_reachable = np.isfinite(distances_from(world, start, avoid=cells_to_avoid(world, request, start)))
    stops, lost = [], []
    for stop in request.stops:
        cells = tuple(cell for cell in stop.cells if is_reachable[cell])
        stops.append(Stop(stop.label, cells))
        if not cells:
            lost.append(stop)
    if request.home and not is_reachable[world.start]:
        lost.append(Stop("home", (world.start,)))
    if not lost:
        return stops

    names = "; ".join(dict.fromkeys(stop_text(stop.label, stop.cells, world) for stop in lost))
    for stop in lost:
        keys = keys_needed(world, start, stop.cells, avoid=cells_to_avoid(world, request, start))
        if keys:
            raise UnreachableError(
                f"The way to {stop_text(stop.label, stop.cells, world)} needs {key_names(world, keys)}, "
                "and a tour carries nothing.",
                advice="GridPlanner and HtnGUI fetch keys.",
                command_advice="'gridlab htn' fetches keys.",
            )
    is_reachable_at_all = np.isfinite(distances_from(world, start))
    for stop in lost:
        if not any(is_reachable_at_all[cell] for cell in stop.cells):
            raise UnreachableError(f"Can't be reached from {start}: {names}. Open a way, or leave that out.")
    raise UnreachableError(f"Can't be reached without crossing a cell to avoid: {names}. Avoid less.")


def visits_along(request: Request, path: list[Cell]) -> list[Visit]:
    """Return the visits along this path, if each stop is ticked off as early as the order allows."""
    stops_at = defaultdict(list)
    for mention, stop in enumerate(request.stops):
        for cell in stop.cells:
            stops_at[cell].append(mention)
    predecessors = defaultdict(set)
    for early, late in request.before:
        predecessors[late].add(early)

    visits = []
    done: set[int] = set()
    for cell in path:
        while True:  # one cell can serve several stops
            ready = [stop for stop in stops_at[cell] if stop not in done and predecessors[stop] <= done]
            if not ready:
                break
            visits.append(Visit(request.stops[ready[0]].label, cell, ready[0]))
            done.add(ready[0])
    return visits


def in_order_of_mention(visits: Iterable[Visit]) -> list[Visit]:
    return sorted(visits, key=lambda visit: visit.mention)


def notes_on(
    world: World,
    request: Request,
    stops: list[Stop],
    visits: list[Visit],
    avoid: frozenset[Cell],
    optimal: bool,
) -> tuple[str, ...]:
    """Return what a person should know about the choices that were made. `stops` are the reachable ones."""
    notes = []
    for asked, reachable, visit in zip(request.stops, stops, visits, strict=True):
        if asked.label in world.rooms:
            continue
        if len(asked.cells) > 1:
            if len(reachable.cells) > 1 and optimal:
                why = "makes the tour shortest"
            elif len(reachable.cells) > 1:
                why = "gave the shortest tour found"
            elif set(asked.cells) - avoid == {visit.cell}:
                why = "is the only one that isn't to be avoided"
            else:
                why = "is the only one that can be reached"
            notes.append(
                f"The choice was {stop_text(asked.label, asked.cells)}. The one at {visit.cell} {why}."
            )
        is_empty = not (world.at(visit.cell) or visit.cell == world.start)
        names_a_room = world.room_at(visit.cell) and len(asked.cells) > 1
        if is_empty and not names_a_room and visit.label != str(visit.cell):
            notes.append(f"{visit.cell} was taken for '{visit.label}'. That cell is empty.")
    for cell in request.avoid:
        if cell not in avoid:
            notes.append(f"{cell} can't be avoided: the tour starts or ends there.")
    if not optimal:
        notes.append("Too many stops or choices for the exact method: a shorter tour may exist.")
    return tuple(dict.fromkeys(notes))


def key_names(world: World, keys: Iterable[str]) -> str:
    return and_list([f"the {world.items[key].label}" for key in keys])


def stop_text(label: str, cells: Sequence[Cell], world: World | None = None) -> str:
    """Return a text such as "dog at (0, 4) or (3, 0)". A room of the `world` needs only its name."""
    if world and label.removeprefix("the ") in world.rooms:
        return label
    cells = list(dict.fromkeys(cells))
    listed = " or ".join(map(str, cells[:_CELLS_NAMED]))
    if len(cells) > _CELLS_NAMED:
        listed += f" or {len(cells) - _CELLS_NAMED} more"
    if label == listed:
        return label
    return f"{label} at {listed}"
