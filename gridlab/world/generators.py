"""Seeded worlds: the same arguments always give the same world."""

from collections.abc import Sequence
from random import Random

from gridlab.errors import WorldError
from gridlab.world.cells import BUILTIN_ITEMS, Cell, Contents, Wall, checked_size
from gridlab.world.world import World

_ONE_OF_EACH = tuple(kind.name for kind in BUILTIN_ITEMS)


def maze(
    rows: int, cols: int, *, seed: int | str = 0, loops: float = 0.0, items: Sequence[str] | None = None
) -> World:
    """A maze with one way between any two cells, until the share `loops` of its walls is removed.

    `items` are scattered, one to a cell; by default one of each built-in kind, as far as they fit.
    """
    if not 0 <= loops <= 1:
        raise WorldError(f"loops is {loops}. Give a share between 0 and 1.")
    random = Random(seed)
    walls = set(inner_edges(*checked_size((rows, cols))))
    trail, seen = [(0, 0)], {(0, 0)}
    while trail:
        row, col = here = trail[-1]
        around = (row, col - 1), (row + 1, col), (row, col + 1), (row - 1, col)
        fresh = [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < cols and (r, c) not in seen]
        if fresh:
            there = random.choice(fresh)
            walls.remove((min(here, there), max(here, there)))
            seen.add(there)
            trail.append(there)
        else:
            trail.pop()
    kept = random.sample(sorted(walls), round(len(walls) * (1 - loops)))
    return World((rows, cols), walls=kept, cells=_scatter(rows, cols, items, random))


def rooms(
    rows: int, cols: int, *, seed: int | str = 0, room_size: int = 4, items: Sequence[str] | None = None
) -> World:
    """Square rooms, with one door between each two that touch. `items` is as for `maze`."""
    if room_size < 1:
        raise WorldError(f"room_size is {room_size}. Give at least 1.")
    random = Random(seed)
    partitions: dict[tuple[Cell, ...], list[Wall]] = {}
    for edge in inner_edges(*checked_size((rows, cols))):
        sides = tuple((row // room_size, col // room_size) for row, col in edge)
        if sides[0] != sides[1]:
            partitions.setdefault(sides, []).append(edge)
    walls = [wall for edges in partitions.values() for wall in random.sample(edges, len(edges) - 1)]
    return World((rows, cols), walls=walls, cells=_scatter(rows, cols, items, random))


def inner_edges(rows: int, cols: int) -> list[Wall]:
    across = [((row, col), (row, col + 1)) for row in range(rows) for col in range(cols - 1)]
    down = [((row, col), (row + 1, col)) for row in range(rows - 1) for col in range(cols)]
    return across + down


def _scatter(rows: int, cols: int, items: Sequence[str] | None, random: Random) -> dict[Cell, Contents]:
    room = rows * cols - 1  # the start stays empty
    items = _ONE_OF_EACH[:room] if items is None else items
    if len(items) > room:
        raise WorldError(f"{len(items)} items don't fit beside the start. Give at most {room}.")
    places = random.sample(range(1, rows * cols), len(items))
    return {divmod(place, cols): Contents((item,)) for place, item in zip(places, items, strict=True)}
