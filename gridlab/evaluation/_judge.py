"""The one checker. It reads the walls for itself, and shares no code with any strategy."""

from collections.abc import Iterable

from gridlab.evaluation._errands import Errand
from gridlab.world import Cell

_OFFSETS = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}


def judge(errand: Errand, moves: Iterable[str]) -> tuple[str, list[Cell]]:
    """ "ok" or the first fault, and the cells walked up to it."""
    world, (first, *others) = errand.world, errand.stops
    path = [world.start]
    for move in moves:
        if not isinstance(move, str) or move not in _OFFSETS:
            return "not a move", path
        here = path[-1]
        there = here[0] + _OFFSETS[move][0], here[1] + _OFFSETS[move][1]
        inside = 0 <= there[0] < world.rows and 0 <= there[1] < world.cols
        if not inside or there in world.blocked or (min(here, there), max(here, there)) in world.walls:
            return "hit a wall", path
        path.append(there)
        if there in errand.avoid:
            return "entered red", path
    if not {first, *others} <= set(path):
        return "missed a stop", path
    if errand.ordered and not set(others) <= set(path[path.index(first) :]):
        return "wrong order", path
    return "ok" if path[-1] == world.start else "not home", path
