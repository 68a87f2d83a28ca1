"""Seeded houses: rooms on both sides of a hall, furnished from everyday.yaml."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import Any

import yaml

from gridlab.errors import WorldError
from gridlab.world.cells import Cell, Contents, ItemKind, Wall, checked_size
from gridlab.world.generators import inner_edges
from gridlab.world.layout import Room, room_of_each_cell
from gridlab.world.world import World


def house(
    rows: int = 7, cols: int = 11, *, seed: int | str = 0, locks: int = 2, things: int = 20, capacity: int = 2
) -> World:
    """A house with up to seven rooms round a hall. The same arguments always give the same house.

    Beside the keys for its `locks`, it holds `things` of different kinds, as far as they fit.
    With a `capacity` of two or more, the agent can get into every room.
    """
    rows, cols = checked_size((rows, cols))
    if min(rows, cols) < 3 or things < 0 or not 0 <= locks <= 4:
        raise WorldError("A house needs at least 3 rows and 3 columns, 0 to 4 locks, and 0 or more things.")
    random = Random(seed)
    rooms = _rooms(rows, cols, random)
    room_of = room_of_each_cell(rooms)
    walls = {(a, b) for a, b in inner_edges(rows, cols) if room_of[a] != room_of[b]}
    doorways = _doorways(sorted(walls), room_of, random)
    start = (rows // 2, random.randrange(cols))
    spots = [cell for cell in room_of if cell != start]
    random.shuffle(spots)
    # The cells beside a doorway are filled last.
    spots.sort(key=lambda cell: any(cell in doorway for doorway in doorways.values()))

    locked = random.sample(list(doorways), locks)
    placed: dict[Cell, tuple[ItemKind, list[str]]] = {}
    doors = {}
    opened = ["Hall"]  # the rooms that can be entered before the next one is
    keys = _kinds(_catalogue()["keys"], fixed=False)
    for room, doorway in doorways.items():
        if room in locked:
            key, aliases = keys.pop(0)
            spot = next(cell for cell in spots if room_of[cell] in opened and cell not in placed)
            placed[spot], doors[doorway] = (key, aliases), key.name
        opened.append(room)

    furniture = {room: _furniture(room, random) for room in doorways}
    for cell in spots:
        if cell not in placed and furniture.get(room_of[cell]) and len(placed) < things + locks:
            placed[cell] = furniture[room_of[cell]].pop()
    names = {room: [_catalogue()["rooms"][room]["de"]] for room in doorways} | {"Hall": ["Flur", "hallway"]}
    return World(
        (rows, cols),
        start=start,
        walls=walls.difference(doorways.values()),
        cells={cell: Contents((kind.name,)) for cell, (kind, _) in placed.items()},
        items=[kind for kind, _ in placed.values()],
        rooms=rooms,
        doors=doors,
        capacity=capacity,
        aliases=names | {kind.name: aliases for kind, aliases in placed.values()},
    )


def _rooms(rows: int, cols: int, random: Random) -> dict[str, Room]:
    """The hall is the middle row. Each side of it is cut into rooms of about equal width."""
    middle = rows // 2
    names = random.sample(list(_catalogue()["rooms"]), 7)
    rooms = {"Hall": Room((middle, 0), (middle, cols - 1))}
    for top, bottom, most in [(0, middle - 1, 3), (middle + 1, rows - 1, 4)]:
        count = max(2, min(most, (cols + 1) // 3))
        cuts = [int(cols * number / count + random.random()) for number in range(1, count)]
        for left, end in pairwise([0, *cuts, cols]):
            rooms[names.pop()] = Room((top, left), (bottom, end - 1))
    return rooms


def _doorways(walls: list[Wall], room_of: dict[Cell, str], random: Random) -> dict[str, Wall]:
    """Return one way into each room, from the hall or from a room that is listed earlier."""
    doorways: dict[str, Wall] = {}
    entered = {"Hall"}
    while len(entered) < len(set(room_of.values())):
        wall = random.choice([(a, b) for a, b in walls if (room_of[a] in entered) != (room_of[b] in entered)])
        (room,) = {room_of[cell] for cell in wall} - entered
        doorways[room] = wall
        entered.add(room)
    return doorways


def _furniture(room: str, random: Random) -> list[tuple[ItemKind, list[str]]]:
    """Return the room's things in a random order. The last one, which is placed first, is fixed."""
    listed = _catalogue()["rooms"][room]
    fixed, loose = _kinds(listed["fixed"], fixed=True), _kinds(listed["loose"], fixed=False)
    first = fixed.pop(random.randrange(len(fixed)))
    return [*random.sample(fixed + loose, len(fixed + loose)), first]


def _kinds(listed: dict[str, list[str]], fixed: bool) -> list[tuple[ItemKind, list[str]]]:
    return [
        (ItemKind(name, en, de, icon, fixed), aliases) for name, (en, de, icon, *aliases) in listed.items()
    ]


@cache
def _catalogue() -> Any:
    return yaml.load(Path(__file__).with_name("everyday.yaml").read_bytes(), yaml.CSafeLoader)
