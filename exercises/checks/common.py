"""What several tasks share."""

from collections.abc import Iterator
from random import Random

import numpy as np
from gridlab.world import Cell, World, maze

SWAPPED = "row and column swapped: A cell is (row, column), and a size is (rows, columns)."
WALLS_IGNORED = "walls ignored: Two cells can touch and still have a wall between them."
NO_WAY_HOME = "the way home forgotten: A tour's length includes the leg from its last stop back to place 0."
GOAL_TWICE = "the goal reward counted twice: The goal's value is the 100. Don't add it again for arriving."
POSSIBLE = "satisfiable taken for proved: One world that fits proves nothing. Show that none contradicts it."


def sizes(least: int, most: int, each: int) -> Iterator[int]:
    """Each size several times, the smallest first."""
    return (size for size in range(least, most + 1) for _ in range(each))


def small_maze(random: Random, size: int, loops: float = 0.3) -> World:
    """Never square, so that swapping rows and columns shows."""
    rows, cols = random.sample([size, size + 1], 2)
    return maze(rows, cols, seed=random.getrandbits(32), loops=loops, items=[])


def winding_corridor() -> World:
    """Return a world in which (10, 10) is 120 steps from (0, 0), to catch a search that gives up early."""
    gaps = [(row, 0 if row % 2 else 10) for row in range(10)]
    uppers = [(row, col) for row in range(10) for col in range(11) if (row, col) not in gaps]
    return World((11, 11), walls=[((row, col), (row + 1, col)) for row, col in uppers])


def world_around(cells: list[Cell]) -> tuple[World, list[Cell]]:
    """The smallest empty world that holds a walk, and the walk moved into it."""
    path = [(row, col) for row, col in (cells - np.min(cells, axis=0)).tolist()]
    return World((max(path)[0] + 1, max(col for _, col in path) + 1), start=path[0]), path
