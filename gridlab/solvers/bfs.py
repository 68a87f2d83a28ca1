"""Breadth-first search: how many steps apart cells are, and the way between them."""

from collections.abc import Collection, Iterable, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import UnreachableError
from gridlab.world import Cell, World

_TABLE_ENTRIES = 4_000_000  # searches run side by side, as many as fit into a table of this size
_CELLS_WORTH_A_WAVE = 100
_UNSEEN, _CLOSED = -1, -2


def distances_from(world: World, cell: Cell, *, avoid: Collection[Cell] = ()) -> NDArray[np.float64]:
    """The steps between `cell` and each other cell, in the world's shape; inf where no way leads."""
    steps = np.array(_search(world, world.index(cell), avoid), dtype=np.float64)
    return np.where(steps < 0, np.inf, steps).reshape(world.size)


def distance_matrix(
    world: World, cells: Iterable[Cell], *, avoid: Collection[Cell] = ()
) -> NDArray[np.float64]:
    """`matrix[i, j]` is the number of steps from `cells[i]` to `cells[j]`; inf where no way leads."""
    places, row_of = np.unique(_indices(world, cells), return_inverse=True)
    steps = np.empty((len(places), len(places)))
    if len(places):
        first_row = np.array(_search(world, int(places[0]), avoid))
        steps[0] = first_row[places]
        # numpy pays by the wave and Python by the cell, so thin waves go one search at a time.
        if len(places) * len(first_row) < _CELLS_WORTH_A_WAVE * first_row.max():
            for row, source in enumerate(places[1:].tolist(), 1):
                steps[row] = itemgetter(*places.tolist())(_search(world, source, avoid))
        else:
            batch = _TABLE_ENTRIES // len(first_row)
            for first in range(1, len(places), batch):
                steps[first : first + batch] = _flood(world, places[first : first + batch], avoid)[:, places]
    return np.where(steps < 0, np.inf, steps)[np.ix_(row_of, row_of)]


def shortest_path(world: World, start: Cell, goal: Cell, *, avoid: Collection[Cell] = ()) -> list[Cell]:
    """A shortest way, both ends included. Ties go as in value iteration: left, down, right, up."""
    source, target = world.index(start), world.index(goal)
    steps = _search(world, target, avoid, until=source)
    if steps[source] < 0:
        raise UnreachableError(f"No way leads from {start} to {goal}. Remove a wall, or avoid fewer cells.")
    path = [source]
    while path[-1] != target:
        path.append(next(n for n in world.adjacency[path[-1]] if steps[n] == steps[path[-1]] - 1))
    return [divmod(index, world.cols) for index in path]


def path_through(world: World, cells: Sequence[Cell], *, avoid: Collection[Cell] = ()) -> list[Cell]:
    """The shortest way that calls at the cells in the order given."""
    path = [world.check_cell(cell) for cell in cells[:1]]
    for cell in cells[1:]:
        path += shortest_path(world, path[-1], cell, avoid=avoid)[1:]
    return path


def keys_needed(
    world: World, start: Cell, goals: Collection[Cell], *, avoid: Collection[Cell] = ()
) -> list[str]:
    """Keys that open a way to one of the goals, with none to spare. Empty if none is needed or helps."""

    def open_a_way(keys: list[str]) -> bool:
        steps = distances_from(world.opened_by(keys), start, avoid=avoid)
        return any(np.isfinite(steps[goal]) for goal in goals)

    needed = list(dict.fromkeys(world.doors.values()))
    if not needed or not open_a_way(needed):
        return []
    for key in list(needed):
        others = [other for other in needed if other != key]
        if open_a_way(others):
            needed = others
    return needed


def entrances(world: World, cells: Iterable[Cell]) -> set[Cell]:
    """Those of the cells in which a walk from elsewhere can first meet them, such as a room's doorways."""
    inside = set(cells)
    return {cell for cell in inside if not inside.issuperset(world.neighbours(cell))}


def _indices(world: World, cells: Iterable[Cell]) -> NDArray[np.intp]:
    return np.array([world.index(cell) for cell in cells], dtype=np.intp)


def _search(world: World, source: int, avoid: Collection[Cell], until: int | None = None) -> list[int]:
    """The steps from `source` to each cell, by index; negative where no way leads."""
    adjacency = world.adjacency
    steps = [_UNSEEN] * len(adjacency)
    for cell in avoid:
        steps[world.index(cell)] = _CLOSED
    if steps[source] == _CLOSED:
        return steps
    steps[source], queue = 0, [source]
    for here in queue:  # which grows as it is read
        if here == until:
            break
        further = steps[here] + 1
        for there in adjacency[here]:
            if steps[there] == _UNSEEN:
                steps[there] = further
                queue.append(there)
    return steps


def _flood(world: World, sources: NDArray[np.intp], avoid: Collection[Cell]) -> NDArray[np.int32]:
    """`_search` from many sources at once, a wave at a time: one row for each source."""
    size = len(world.successors)
    offsets = world.successors - np.arange(size)[:, None]
    table = np.full((len(sources), size), _UNSEEN, dtype=np.int32)
    table[:, _indices(world, avoid)] = _CLOSED
    steps = table.reshape(-1)
    wave = np.arange(len(sources)) * size + sources
    wave = wave[steps[wave] == _UNSEEN]
    distance = 0
    while wave.size:
        steps[wave] = distance
        reached = (wave[:, None] + offsets.take(wave % size, axis=0)).ravel()
        reached = reached[steps[reached] == _UNSEEN]
        # Of the entries that reach one cell, only the last to write its ticket goes on.
        tickets = np.arange(len(reached), dtype=np.int32)
        steps[reached] = tickets
        wave = reached[steps[reached] == tickets]
        distance += 1
    return table
