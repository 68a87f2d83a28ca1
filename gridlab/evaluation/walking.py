"""Moving through a world, for the judges. They share no code with the planners that they judge."""

from collections import deque
from collections.abc import Collection

from gridlab.world import Cell, World

OFFSETS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}


def cell_after(world: World, here: Cell, move: str) -> Cell | None:
    """Return where a move leads, or None if a wall, a locked door or the edge is in the way."""
    there = here[0] + OFFSETS[move][0], here[1] + OFFSETS[move][1]
    line = min(here, there), max(here, there)
    is_inside = 0 <= there[0] < world.rows and 0 <= there[1] < world.cols
    if not is_inside or there in world.blocked or line in world.walls or line in world.doors:
        return None
    return there


def steps_from(world: World, start: Cell, avoid: Collection[Cell]) -> dict[Cell, int]:
    """Return the fewest steps to each cell that can be reached."""
    steps, queue = {start: 0}, deque([start])
    while queue:
        here = queue.popleft()
        for move in OFFSETS:
            there = cell_after(world, here, move)
            if there and there not in steps and there not in avoid:
                steps[there] = steps[here] + 1
                queue.append(there)
    return steps
