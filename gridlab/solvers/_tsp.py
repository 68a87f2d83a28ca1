"""The shortest tour: the choice of method, and the two exact ones."""

import math
from collections.abc import Iterable
from itertools import permutations, product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridlab.errors import InputError, LimitError, UnreachableError
from gridlab.solvers._local_search import local_search
from gridlab.solvers._tour import Problem, Tour, checked_problem

MAX_EXACT_STOPS = 18
_MAX_TABLE_ENTRIES = 2**25  # 18 stops with 128 nodes among them
_MAX_BRUTE_FORCE_TOURS = math.factorial(9)


def solve_tsp(
    matrix: ArrayLike,
    *,
    before: Iterable[tuple[int, int]] = (),
    stops: Iterable[Iterable[int]] | None = None,
    closed: bool = True,
    method: Literal["auto", "brute_force", "held_karp", "local_search"] = "auto",
    seed: int = 0,
) -> Tour:
    """The shortest tour from node 0, where `matrix[i][j]` is the cost from node i to node j.

    `before` holds pairs of nodes: the first is visited earlier than the second. `stops` groups
    nodes into alternatives, of which one each is visited; in `before`, a node stands for its group.
    With `closed=False` the tour ends at its last stop. "auto" is Held-Karp up to 18 stops, and beyond
    that a seeded local search, whose tours keep the constraints and have `optimal=False`.
    """
    problem = checked_problem(matrix, stops, before, closed)
    if method not in ("auto", "brute_force", "held_karp", "local_search"):
        raise InputError(f"{method!r} is not a method. Use auto, brute_force, held_karp or local_search.")
    if not problem.stops:
        return Tour((0,), 0.0, optimal=True)
    exact = method != "local_search" and (method != "auto" or _fits_held_karp(problem))
    if not exact:
        nodes = local_search(problem, seed)
    else:
        nodes = _brute_force(problem) if method == "brute_force" else _held_karp(problem)
    if not nodes or problem.length(nodes) == np.inf:
        verdict = "No tour reaches" if exact else "The search found no tour that reaches"
        raise UnreachableError(f"{verdict} every stop. Look for inf in the matrix.")
    return Tour((0, *nodes), problem.length(nodes), optimal=exact)


def _brute_force(problem: Problem) -> list[int]:
    count = len(problem.stops)
    if math.factorial(count) * math.prod(map(len, problem.stops)) > _MAX_BRUTE_FORCE_TOURS:
        raise LimitError(f"Brute force has a limit of {_MAX_BRUTE_FORCE_TOURS:,} tours. Use held_karp.")
    tours = (
        nodes
        for order in permutations(range(count))
        if all(order.index(early) < order.index(late) for early, late in problem.before)
        for nodes in product(*(problem.stops[stop] for stop in order))
    )
    return list(min(tours, key=problem.length))


def _fits_held_karp(problem: Problem) -> bool:
    count = len(problem.stops)
    return count <= MAX_EXACT_STOPS and sum(map(len, problem.stops)) * 2**count <= _MAX_TABLE_ENTRIES


def _held_karp(problem: Problem) -> list[int]:
    """`best[k, s]` is the shortest way from node 0 through the set of stops s that ends at the k-th node."""
    if not _fits_held_karp(problem):
        raise LimitError(
            f"Held-Karp has a limit of {MAX_EXACT_STOPS} stops, and fewer where they have very many "
            "alternatives. Use local_search."
        )
    count = len(problem.stops)
    nodes = [node for stop in problem.stops for node in stop]
    stop_of = [stop for stop, group in enumerate(problem.stops) for _ in group]
    costs: np.ndarray = problem.costs.astype(_smallest_exact_type(problem))
    between = costs[np.ix_(nodes, nodes)]
    needs = [sum(1 << early for early, late in problem.before if late == stop) for stop in range(count)]

    best = np.full((len(nodes), 1 << count), np.inf, dtype=costs.dtype)
    for k, stop in enumerate(stop_of):
        if not needs[stop]:
            best[k, 1 << stop] = costs[0, nodes[k]]
    sizes = np.bitwise_count(np.arange(1 << count))
    for size in range(1, count):
        sets = np.flatnonzero(sizes == size)
        layer = best.take(sets, axis=1)
        for k, stop in enumerate(stop_of):
            ready = np.flatnonzero(sets & (needs[stop] | 1 << stop) == needs[stop])
            totals = layer.take(ready, axis=1)
            totals += between[:, k, None]
            best[k, sets[ready] | 1 << stop] = totals.min(axis=0)

    tour, visited = [0], (1 << count) - 1
    while visited:
        totals = best[:, visited] + costs[nodes, tour[-1]]
        k = int(totals.argmin())
        if totals[k] == np.inf:
            return []
        tour.append(nodes[k])
        visited ^= 1 << stop_of[k]
    return tour[:0:-1]


def _smallest_exact_type(problem: Problem) -> type:
    """float32 halves the table, and adds whole numbers below 2**24 without error."""
    finite = problem.costs[np.isfinite(problem.costs)]
    whole = (finite == finite.round()).all() and np.abs(finite).max() * (len(problem.stops) + 1) < 2**24
    return np.float32 if whole else np.float64
