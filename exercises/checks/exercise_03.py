"""Exercise 03: the shortest tour."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.solvers import distance_matrix, distances_from, solve_tsp
from gridlab.world import World

from .common import NO_WAY_HOME, WALLS_IGNORED, sizes, small_maze, winding_corridor

_ONE_PASS = "stopped too early: After a reversal, earlier ones may help again. Go on until none does."
# In this order they take several passes of reversals, and the second ones over ten, in the usual scan orders.
_TANGLES = [
    [(5, 4), (4, 5), (1, 2), (3, 1), (1, 8), (6, 4), (7, 0), (4, 6), (1, 3), (3, 0), (7, 8), (4, 0)],
    [
        (85, 23), (96, 62), (35, 85), (69, 78), (67, 88), (68, 27), (11, 72), (79, 11), (10, 44), (55, 83),
        (76, 14), (76, 25), (78, 0), (32, 53), (68, 45), (8, 60), (47, 5), (46, 16), (11, 88), (56, 78),
        (85, 30), (8, 18), (88, 88), (12, 55), (39, 45), (59, 20), (57, 44), (52, 54),
    ],
]  # fmt: skip


def _nearest(random: Random) -> Iterator[Case]:
    nowhere: list[Any] = [None]
    for number, size in enumerate(sizes(2, 5, 10)):
        world = small_maze(random, size, loops=0.1)
        start, *cells = random.sample(world.free_cells, 4)
        cells[0] = start if number % 10 == 6 else cells[0]
        for shut_in in cells[: [0, 0, 1, 0, 3][number % 5]]:
            world = world.with_changes(
                walls={*world.walls, *((shut_in, n) for n in world.neighbours(shut_in))}
            )
        best, by_air = (
            [cell for cell in cells if far[cell] == min(far[other] for other in cells) < np.inf] or nowhere
            for far in (distances_from(each, start) for each in (world, World(world.size)))
        )
        overlays = {"agent": start, "targets": cells}
        yield Case(
            (world, start, cells),
            best[0],
            best.__contains__,
            {WALLS_IGNORED: by_air.__contains__},
            world.with_start(start),
            overlays,
        )
    corridor, far_end = winding_corridor(), [(10, 10), (10, 9)]
    yield Case((corridor, (0, 0), far_end), (10, 9), world=corridor, overlays={"targets": far_end})


def _matrix(random: Random, places: int) -> tuple[list[list[int]], World, dict[str, Any]]:
    world = small_maze(random, 2 + places // 2, loops=0.6)
    cells = [world.start, *random.sample(world.free_cells[1:], places - 1)]
    return distance_matrix(world, cells).astype(int).tolist(), world, {"targets": cells[1:]}


def _length(matrix: list[list[int]], tour: Any, closed: bool = True) -> int:
    return int(np.array(matrix)[tour, np.roll(tour, -1)][: None if closed else -1].sum())


def _is_tour(matrix: list[list[int]], tour: Any) -> bool:
    return bool(tour[0] == 0 and len(set(tour)) == len(tour) and set(tour) <= set(range(len(matrix))))


def _reversals(tour: Any) -> list[Any]:
    return [tour[:i] + tour[i:j][::-1] + tour[j:] for i, j in combinations(range(1, len(tour) + 1), 2)]


def _better(matrix: list[list[int]], tour: Any) -> str:
    if not _is_tour(matrix, tour):  # a long answer would have too many reversals to list
        return "That is not a tour. A tour begins at 0, and has each place once."
    best = min(_reversals(tour), key=partial(_length, matrix))
    yours, shorter = _length(matrix, tour), _length(matrix, best)
    return f"Yours has length {yours}. One reversal gives {list(best)}, of length {shorter}."


def _is_settled(matrix: list[list[int]], given: list[int], closed: bool | None, tour: Any) -> bool:
    """With `closed=None`, any better tour will do."""
    if not _is_tour(matrix, tour) or len(tour) < len(matrix) or closed is None:
        return (
            closed is None
            and sorted(tour) == sorted(given)
            and _length(matrix, tour) < _length(matrix, given)
        )
    others = [given, *_reversals(tour)]
    return _length(matrix, tour, closed) <= min(_length(matrix, other, closed) for other in others)


def _two_opt(random: Random) -> Iterator[Case]:
    problems: list[tuple[list[list[int]], World | None, dict[str, Any], list[int]]] = [
        (*_matrix(random, size), [0, *random.sample(range(1, size), size - 1)]) for size in sizes(4, 10, 6)
    ]
    for places in map(np.array, _TANGLES):
        tangle = abs(places[:, None] - places).sum(axis=2).tolist()
        problems.append((tangle, None, {}, list(range(len(places)))))
    for matrix, world, overlays, tour in problems:
        settled = partial(_is_settled, matrix, tour)
        mistakes = {NO_WAY_HOME: partial(settled, False), _ONE_PASS: partial(settled, None)}
        wanted = "a tour from 0 that no reversal shortens, and no longer than the given one"
        yield Case(
            (matrix, tour),
            wanted,
            partial(settled, True),
            mistakes,
            world,
            overlays,
            partial(_better, matrix),
        )


def _is_fullest(matrix: list[list[int]], battery: int, places: int, closed: bool, tour: Any) -> bool:
    return _is_tour(matrix, tour) and len(tour) >= places and _length(matrix, tour, closed) <= battery


def _most_stops(random: Random) -> Iterator[Case]:
    # Round a square, the places must be taken out of their numbers' order. Along a road, the battery is just
    # enough for the far cluster, and the nearest stop is a trap.
    square, road = [(0, 0), (2, 2), (0, 2), (2, 0)], [(0, 0), (0, -3), (0, 4), (0, 5), (0, 6)]
    for cells, battery, best in [(square, 8, [0, 2, 1, 3]), (road, 12, [0, 2, 3, 4])]:
        matrix = [[abs(a[0] - b[0]) + abs(a[1] - b[1]) for b in cells] for a in cells]
        fullest = partial(_is_fullest, matrix, battery, len(best))
        yield Case((matrix, battery), best, partial(fullest, True), {NO_WAY_HOME: partial(fullest, False)})
    for size in sizes(2, 7, 6):
        matrix, world, overlays = _matrix(random, size)
        battery, best = random.randint(1, int(solve_tsp(matrix).length) + 1), [0]
        for count in range(1, size):
            for chosen in ((0, *stops) for stops in combinations(range(1, size), count)):
                if (tour := solve_tsp(np.array(matrix)[np.ix_(chosen, chosen)])).length <= battery:
                    best = [chosen[place] for place in tour.order]
                    break
        fullest = partial(_is_fullest, matrix, battery, len(best))
        yield Case(
            (matrix, battery),
            best,
            partial(fullest, True),
            {NO_WAY_HOME: partial(fullest, False)},
            world,
            overlays,
        )


TASKS = [
    Task(
        "nearest",
        "03",
        2,
        10,
        _nearest,
        [
            "Breadth-first search meets the cells in order of distance, so the first target that "
            "it meets is the answer.",
            "world.neighbours(cell) gives the cells one step away. If the queue runs dry, return None.",
        ],
    ),
    Task(
        "two_opt",
        "03",
        4,
        20,
        _two_opt,
        [
            "tour[:i] + tour[i:j][::-1] + tour[j:] reverses a stretch. Keep i at 1 or more, and "
            "let j reach len(tour).",
            "Write a function for the length of the closed tour. Start over whenever a reversal shortens it.",
        ],
    ),
    Task(
        "most_stops",
        "03",
        4,
        25,
        _most_stops,
        [
            "There are at most six stops, so you can try every choice of stops in every order.",
            "itertools.permutations(stops, k) does both at once. Begin with the largest k.",
        ],
    ),
]
