"""Exercise 01: grid description."""

from collections.abc import Iterator
from random import Random

from gridlab.course import Case, Task
from gridlab.world import Action, Cell, World, describe

from .common import SWAPPED, WALLS_IGNORED, sizes, small_maze

_ONE_WAY = "a wall that blocks one way only: A wall (a, b) is also a wall (b, a)."
_HEADER = "a sentence taken for a thing: Only lines that begin with a cell list things."
_GAPS = "runs joined across a gap: A run ends where the next column has no wall."


def _open_sides(random: Random) -> Iterator[Case]:
    def exits(world: World, cell: Cell) -> set[str]:
        return {action.name.lower() for action in Action if world.move(cell, action) != cell}

    for size in sizes(1, 4, 12):
        world = small_maze(random, size)
        cell, walls = (
            random.choice(world.free_cells),
            [tuple(random.sample(wall, 2)) for wall in sorted(world.walls)],
        )
        mirror = {"left": "up", "up": "left", "right": "down", "down": "right"}
        mistakes = {
            SWAPPED: {mirror[side] for side in exits(world, cell)},
            WALLS_IGNORED: exits(World(world.size), cell),
            _ONE_WAY: exits(World(world.size, walls=[(a, b) for a, b in walls if a == cell]), cell),
        }
        yield Case((world.size, walls, cell), exits(world, cell), None, mistakes, world, {"agent": cell})


def _read_back(random: Random) -> Iterator[Case]:
    for size in sizes(1, 6, 4):
        world = World((2 * size + 1, 3 * size))
        for cell in random.choices(world.free_cells[1:], k=size):
            world = world.with_item(cell, random.choice(list(world.items)))
        things = {cell: [world.items[item].en for item in held.items] for cell, held in world.cells.items()}
        mistakes = {
            SWAPPED: {cell[::-1]: found for cell, found in things.items()},
            _HEADER: lambda got: (0, 0) in got,
        }
        yield Case((describe(world),), things, mistakes=mistakes)


def _wall_runs(random: Random) -> Iterator[Case]:
    # A run doesn't go on in the next row, although the columns follow on.
    stairs = [((1, 1), (2, 1)), ((0, 0), (1, 0))]
    yield Case((stairs,), {(0, 0, 0), (1, 1, 1)}, world=World((3, 2), walls=stairs))
    # The walls of one run come in no order.
    mixed = [((0, col), (1, col)) for col in (2, 0, 1)]
    yield Case((mixed,), {(0, 0, 2)}, world=World((2, 3), walls=mixed))
    for size in sizes(1, 5, 6):
        runs, spans = set(), set()
        for row in range(size):
            ends = sorted(random.sample(range(size + 4), random.choice([2, 4])))
            runs |= {(row, first, after - 1) for first, after in zip(ends[::2], ends[1::2], strict=True)}
            spans.add((row, ends[0], ends[-1] - 1))
        walls = [
            ((row, col), (row + 1, col))
            for row, first, last in sorted(runs)
            for col in range(first, last + 1)
        ]
        random.shuffle(walls)
        yield Case((walls,), runs, None, {_GAPS: spans}, World((size + 1, size + 3), walls=walls))


TASKS = [
    Task(
        "open_sides",
        "01",
        2,
        10,
        _open_sides,
        [
            "For each of the four directions, work out the neighbouring cell. Down adds 1 to the row.",
            "A side is shut if the neighbour is outside the grid, or if the pair is among the "
            "walls in either order.",
        ],
    ),
    Task(
        "read_back",
        "01",
        3,
        15,
        _read_back,
        [
            "Go through text.splitlines(), and keep the lines that start with a bracket.",
            "line.split(': ') parts the cell from the things. Note that a row can have two digits.",
        ],
    ),
    Task(
        "wall_runs",
        "01",
        3,
        20,
        _wall_runs,
        [
            "Keep only the upper cell of each wall, and sort those.",
            "A cell continues the latest run if it has the same row and the very next column.",
        ],
    ),
    Task("lying_sign", "01", 2, 10),
]
