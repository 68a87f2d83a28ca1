"""Seeded errands in houses, and an exhaustive search that shares no code with the planner."""

from collections import deque
from random import Random
from typing import NamedTuple

from gridlab.world import house


class Errand(NamedTuple):
    """`orders` pairs a kind of item with the room that it must end up in."""

    world: object
    orders: list
    banned: str | None

    @property
    def text(self):
        deliveries = " and ".join(f"the {kind.replace('_', ' ')} to the {room}" for kind, room in self.orders)
        return f"Bring {deliveries}" + (f". Avoid the {self.banned}" if self.banned else "")

    @property
    def goal(self):
        wanted = ((kind, room.lower().replace(" ", "_")) for kind, room in self.orders)
        parts = [f"(exists (?c - cell) (and (lies {kind}-1 ?c) (is ?c {room})))" for kind, room in wanted]
        return f"(and {' '.join(parts)})"


def _orders(world, random, most):
    loose = [kind for kind in world.items if world.find(kind) and not world.items[kind].fixed]
    kinds = random.sample(loose, min(len(loose), random.randint(1, most)))
    return [(kind, random.choice(list(world.rooms))) for kind in kinds]


def large_errand(seed):
    """It always has a plan: the agent has two hands or more, and at most one key is to be delivered."""
    random = Random(seed)
    world = house(seed=seed, locks=random.randint(0, 4), capacity=random.randint(2, 3))
    first, *more = _orders(world, random, most=3)
    return Errand(world, [first, *(order for order in more if order[0] not in world.doors.values())], None)


def small_errand(seed):
    """Its keys may be anywhere, its doors may close a ring, and it may ban a room. So many have no plan."""
    random = Random(seed)
    world = house(3, 4, seed=seed, locks=random.randint(1, 2), things=8, capacity=random.randint(1, 3))
    keys = list(world.doors.values())
    for key in keys:
        if random.random() < 0.5:
            world = world.without_item(world.find(key)[0], key).with_item(
                random.choice(world.free_cells), key
            )
    for wall in random.sample(sorted(world.walls), random.randint(0, 2)):
        world = world.with_door(*wall, random.choice(keys)) if seed % 2 else world.without_wall(*wall)
    banned = random.choice(list(world.rooms)[1:]) if random.random() < 0.25 else None
    return Errand(world, _orders(world, random, most=2), banned)


def fewest_actions(errand):
    """Breadth-first search over every place of the agent, the keys and the items. None for no plan."""
    world = errand.world
    kinds = sorted({*world.doors.values(), *(kind for kind, _ in errand.orders)})
    steps = {cell: [] for cell in world.free_cells}
    for row, col in steps:
        for there in [(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)]:
            edge = tuple(sorted([(row, col), there]))
            if there in steps and edge not in world.walls and world.room_at(there) != errand.banned:
                steps[row, col].append((there, world.doors.get(edge)))
    wanted = [(kinds.index(kind), set(world.cells_in(room))) for kind, room in errand.orders]
    first = world.start, tuple(world.find(kind)[0] for kind in kinds)
    distance, queue = {first: 0}, deque([first])
    while queue:
        here, places = state = queue.popleft()
        if all(places[item] in cells for item, cells in wanted):
            return distance[state]
        following = [(there, places) for there, key in steps[here] if not key or not places[kinds.index(key)]]
        for item, place in enumerate(places):
            if place is None:
                following.append((here, (*places[:item], here, *places[item + 1 :])))
            elif place == here and places.count(None) < world.capacity:
                following.append((here, (*places[:item], None, *places[item + 1 :])))
        for after in following:
            if after not in distance:
                distance[after] = distance[state] + 1
                queue.append(after)
    return None
