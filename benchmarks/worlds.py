"""One search, one world file and one sentence, each beside the plainest way to do the same."""

import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import yaml
from timing import against, growth, shown, timed

from gridlab.planning import BaselineReader
from gridlab.solvers import distances_from
from gridlab.world import World, maze


def one_search() -> Iterator[str]:
    for side in (100, 256):
        world = maze(side, side)
        neighbours = {cell: world.neighbours(cell) for cell in world.free_cells}

        def plain(neighbours: dict = neighbours) -> dict:
            steps, queue = {(0, 0): 0}, deque([(0, 0)])
            while queue:
                here = queue.popleft()
                for there in neighbours[here]:
                    if there not in steps:
                        steps[there] = steps[here] + 1
                        queue.append(there)
            return steps

        first = timed(ours := partial(distances_from, world, (0, 0)), 1)
        found = ours()
        assert all(found[cell] == steps for cell, steps in plain().items())
        yield f"{side}x{side}: {against(timed(ours), timed(plain), 'deque')}; a world's first {shown(first)}"


def loading() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        maze(256, 256).save(path := Path(folder, "maze.yaml"))
        bare = timed(lambda: yaml.load(path.read_bytes(), yaml.CSafeLoader), 2)
        yield against(timed(partial(World.load, path), 2), bare, "the bare YAML parse")


def reading() -> Iterator[str]:
    """Each sentence once, as a parse is kept for the next sentence of its form."""
    world = World.load("classroom")

    def once(stops: int) -> float:
        return timed(partial(BaselineReader().read, ", then ".join(["the dog"] * stops), world), 1)

    yield f"the first {shown(once(1))}; 3 stops {shown(once(3))}; 20 stops {shown(short := once(20))}"
    yield growth(short, once(200), "200 stops")
