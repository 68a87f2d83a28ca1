"""The travelling salesman problem: exact methods for small tours, and local search for large ones."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlab.errors import InputError, LimitError, UnreachableError

MAX_STOPS = 200
MAX_EXACT_STOPS = 18
_MAX_TABLE_ENTRIES = 2**25  # 18 stops with 128 nodes among them
Route = NDArray[np.intp]  # nodes, of which the first and the last are node 0


@dataclass(frozen=True)
class Tour:
    """`order` lists the nodes from node 0. `optimal` says whether no tour can be shorter."""

    order: tuple[int, ...]
    length: float
    optimal: bool


@dataclass(frozen=True)
class Problem:
    """Visit one node of each stop. In an open tour, the way back to node 0 costs nothing."""

    costs: NDArray[np.float64]
    stops: list[list[int]]
    before: list[tuple[int, int]]

    def length(self, route: Route) -> float:
        return float(self.costs[route[:-1], route[1:]].sum())


def checked_problem(
    matrix: ArrayLike, stops: Iterable[Iterable[int]] | None, before: Iterable[tuple[int, int]], closed: bool
) -> Problem:
    try:
        costs = np.array(matrix, dtype=float)
    except (TypeError, ValueError):
        raise InputError("The matrix must be a square table of numbers.") from None
    if costs.ndim != 2 or costs.shape[0] != costs.shape[1] or not costs.size:
        raise InputError(f"The matrix has the shape {costs.shape}. It must be square, with node 0 the start.")
    if stops is None:
        groups = [[node] for node in range(1, len(costs))]
    else:
        groups = [list(stop) for stop in stops]
    if len(groups) > MAX_STOPS:
        raise LimitError(f"{len(groups)} stops are over the limit of {MAX_STOPS}. Split the tour.")
    np.fill_diagonal(costs, 0)
    if not (costs > -np.inf).all():
        raise InputError("The matrix holds NaN or -inf. Write inf where there is no way.")
    if not closed:
        costs[:, 0] = 0

    nodes = [node for group in groups for node in group]
    if not all(groups) or len(set(nodes)) < len(nodes) or not set(nodes) <= set(range(1, len(costs))):
        raise InputError(f"Each stop needs nodes of its own, numbered from 1 to {len(costs) - 1}.")
    stop_of = {node: stop for stop, group in enumerate(groups) for node in group}
    try:
        pairs = sorted({(stop_of[early], stop_of[late]) for early, late in before})
    except KeyError as error:
        raise InputError(f"'before' names node {error}, which belongs to no stop.") from None
    cycle = find_cycle(pairs)
    if cycle:
        chain = " before ".join(str(groups[stop][0]) for stop in cycle)
        raise InputError(f"'before' goes round in a circle: {chain}. Drop one of these pairs.")
    return Problem(costs, groups, pairs)


def find_cycle(before: Iterable[tuple[int, int]]) -> list[int]:
    """A chain of pairs that comes back to where it began, or an empty list."""
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for early, late in before:
        sorter.add(late, early)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def solve_tsp(
    matrix: ArrayLike,
    *,
    before: Iterable[tuple[int, int]] = (),
    stops: Iterable[Iterable[int]] | None = None,
    closed: bool = True,
    seed: int = 0,
) -> Tour:
    """The shortest tour from node 0, where `matrix[i][j]` is the cost from node i to node j.

    `before` holds pairs of nodes: the first is visited earlier than the second. `stops` groups
    nodes into alternatives, of which one each is visited; in `before`, a node stands for its group.
    With `closed=False` the tour ends at its last stop. The method is Held-Karp up to 18 stops. Beyond
    that it is a seeded local search, whose tours keep the constraints and have `optimal=False`.
    """
    problem = checked_problem(matrix, stops, before, closed)
    if not problem.stops:
        return Tour((0,), 0.0, optimal=True)
    count, nodes = len(problem.stops), sum(map(len, problem.stops))
    is_exact = count <= MAX_EXACT_STOPS and nodes * 2**count <= _MAX_TABLE_ENTRIES
    if is_exact:
        route = _held_karp(problem)
    else:
        route = _local_search(problem, seed)
    if route is None or problem.length(route) == np.inf:
        raise UnreachableError("No tour was found that reaches every stop. Look for inf in the matrix.")
    return Tour(tuple(route[:-1].tolist()), problem.length(route), optimal=is_exact)


def _held_karp(problem: Problem) -> Route | None:
    """Return the shortest route, if there is one, by dynamic programming over sets of stops.

    A set is a number with one bit for each stop. `best[k, s]` is the length of the shortest way from
    node 0 through the set s that ends at the k-th node. Lesson 03 builds this without numpy.
    """
    count = len(problem.stops)
    nodes = [node for stop in problem.stops for node in stop]
    stop_of = [stop for stop, group in enumerate(problem.stops) for _ in group]
    costs: np.ndarray = problem.costs.astype(_smallest_exact_type(problem))
    between = costs[np.ix_(nodes, nodes)]
    # For each stop, the set of stops that must come before it.
    needs = [sum(1 << early for early, late in problem.before if late == stop) for stop in range(count)]

    best = np.full((len(nodes), 1 << count), np.inf, dtype=costs.dtype)
    for k, stop in enumerate(stop_of):
        if not needs[stop]:
            best[k, 1 << stop] = costs[0, nodes[k]]
    sizes = np.bitwise_count(np.arange(1 << count))
    for size in range(1, count):  # extend every set of this size by one stop
        sets = np.flatnonzero(sizes == size)
        layer = best.take(sets, axis=1)
        for k, stop in enumerate(stop_of):
            # The sets that have all that must come before this stop, but not the stop itself.
            bit = 1 << stop
            ready = np.flatnonzero((sets & (needs[stop] | bit)) == needs[stop])
            totals = layer.take(ready, axis=1)
            totals += between[:, k, None]
            best[k, sets[ready] | bit] = totals.min(axis=0)

    # Read the tour backwards out of the table.
    tour, visited = [0], (1 << count) - 1
    while visited:
        totals = best[:, visited] + costs[nodes, tour[-1]]
        k = int(totals.argmin())
        if totals[k] == np.inf:
            return None
        tour.append(nodes[k])
        visited ^= 1 << stop_of[k]
    return np.array([0, *reversed(tour)])


def _smallest_exact_type(problem: Problem) -> type:
    """float32 halves the table, and adds whole numbers below 2**24 without error."""
    finite = problem.costs[np.isfinite(problem.costs)]
    whole = (finite == finite.round()).all() and np.abs(finite).max() * (len(problem.stops) + 1) < 2**24
    return np.float32 if whole else np.float64


_MAX_KICKS = 1_500
_MAX_WORK = 100_000_000  # changes priced, so that large tours take no longer than middling ones
_MAX_MOVES = 5_000  # in one descent
_LONGEST_SHIFT = 3


def _local_search(problem: Problem, seed: int) -> Route:
    """Return a short route: improve one until no small change helps, shake it up, and improve it again."""
    search, random = _Search(problem), Random(seed)
    count, length = len(problem.stops), search.problem.length
    best = current = search.descend(search.nearest_first())
    for _ in range(min(_MAX_KICKS, 20 * count)):
        if search.work > _MAX_WORK:
            break
        candidate = search.descend(search.kick(current, random))
        # Taking slightly worse tours lets the search wander off a plateau.
        slack = 0.15 * abs(length(best)) / count
        if length(candidate) <= length(current) + slack * random.random():
            current = candidate
        best = min(best, candidate, key=length)
    return best


class _Search:
    """The changes that local search makes to a route. Each keeps the order that the problem demands."""

    def __init__(self, problem: Problem) -> None:
        count = len(problem.stops)
        finite = np.isfinite(problem.costs)
        scale = float(np.abs(problem.costs[finite]).max()) or 1.0
        # A missing edge costs more than any whole tour. With inf, two bad routes couldn't be compared.
        self.problem = replace(problem, costs=np.where(finite, problem.costs, scale * (2 * count + 3)))
        self.tolerance = scale * 1e-9
        self.work = 0
        self.has_choices = any(len(group) > 1 for group in problem.stops)
        self.stop_of = np.zeros(len(problem.costs), dtype=np.intp)
        for stop, group in enumerate(problem.stops):
            self.stop_of[group] = stop
        self.precedes = np.zeros((count, count), dtype=bool)
        for early, late in problem.before:
            self.precedes[early, late] = True
        # These tables have inf for the reversals and the shifts that would change nothing.
        self.not_forward = np.where(np.tri(count, dtype=bool), np.inf, 0)
        first, edge = np.ogrid[1 : count + 1, : count + 1]
        self.in_place = {
            size: np.where((first - 1 <= edge) & (edge < first + size), np.inf, 0)[: count + 1 - size]
            for size in range(1, min(_LONGEST_SHIFT, count) + 1)
        }

    def nearest_first(self) -> Route:
        route, left = [0], np.ones(len(self.precedes), dtype=bool)
        while left.any():
            ready = np.flatnonzero(left & ~self.precedes[left].any(axis=0))
            nodes = [node for stop in ready for node in self.problem.stops[stop]]
            route.append(nodes[self.problem.costs[route[-1], nodes].argmin()])
            left[self.stop_of[route[-1]]] = False
        return np.array([*route, 0])

    def kick(self, route: Route, random: Random) -> Route:
        """Swap two stretches of the route, and draw one stop's node anew."""
        nodes = route[1:-1].tolist()
        a, b, c = sorted(random.sample(range(len(nodes) + 1), 3))
        nodes[a:c] = nodes[b:c] + nodes[a:b]
        nodes[a] = random.choice(self.problem.stops[self.stop_of[nodes[a]]])
        if self.problem.before:
            nodes = self._legal(nodes)
        return np.array([0, *nodes, 0])

    def descend(self, route: Route) -> Route:
        """Make the best small change, for as long as one shortens the route."""
        for _ in range(_MAX_MOVES):
            better = self._best_move(route)
            if better is None and self.has_choices:
                better = self._best_nodes(route)
            if better is None:
                break
            route = better
        return route

    def _legal(self, nodes: list[int]) -> list[int]:
        """The same order, except that each stop waits for those that must precede it."""
        stops = self.stop_of[nodes]
        precedes = self.precedes[np.ix_(stops, stops)]
        waiting, order = precedes.sum(axis=0), []
        for _ in nodes:
            place = waiting.argmin()  # the first that waits for none
            order.append(nodes[place])
            waiting -= precedes[place]
            waiting[place] = len(nodes)  # so that it isn't taken again
        return order

    def _best_nodes(self, route: Route) -> Route | None:
        """Keep the order of the stops, and choose the best node of each. None if that doesn't pay."""
        layers = [[0], *(self.problem.stops[stop] for stop in self.stop_of[route[1:-1]]), [0]]
        best, came_from = np.zeros(1), []
        for here, there in pairwise(layers):
            totals = best[:, None] + self.problem.costs[np.ix_(here, there)]
            came_from.append(totals.argmin(axis=0))
            best = totals.min(axis=0)
        if best[0] >= self.problem.length(route) - self.tolerance:
            return None
        backwards, choice = [0], 0
        for layer in reversed(layers[:-1]):
            choice = came_from.pop()[choice]
            backwards.append(layer[choice])
        return np.array(backwards[::-1])

    def _best_move(self, route: Route) -> Route | None:
        """Price every reversal (2-opt) and, if none pays, every shift of a few stops (Or-opt)."""
        cost = self.problem.costs.take(route, axis=0).take(route, axis=1)
        edges = cost.diagonal(1)
        count = len(route) - 2
        self.work += count**2
        stops = self.stop_of[route[1:-1]]
        precedes = None
        if self.problem.before:
            precedes = self.precedes[np.ix_(stops, stops)]

        # change[i, j] reverses places i+1 to j+1. Where costs are asymmetric, the stretch itself changes too.
        turned = np.concatenate([[0], np.cumsum(cost.diagonal(-1) - edges)])[1:-1]
        change = cost[:-2, 1:-1] + cost[1:-1, 2:] + self.not_forward
        change -= (edges[:-1] + turned)[:, None]
        change += turned - edges[1:]
        if precedes is not None:
            inside = np.logical_or.accumulate(np.logical_or.accumulate(precedes[::-1])[::-1], axis=1)
            change[inside] = np.inf
        i, j = divmod(int(change.argmin()), count)
        if change[i, j] < -self.tolerance:
            return np.concatenate([route[: i + 1], route[j + 1 : i : -1], route[j + 2 :]])

        # change[i, j] moves `size` stops from place i+1 into the edge that leaves place j.
        for size, in_place in self.in_place.items():
            rows = count + 1 - size
            change = cost[:-1, 1 : rows + 1].T + cost[size:-1, 1:] + in_place - edges
            change += (cost.diagonal(size + 1) - edges[:rows] - edges[size:])[:, None]
            if precedes is not None:
                change[_overtakes(precedes, size)] = np.inf
            i, j = divmod(int(change.argmin()), count + 1)
            if change[i, j] < -self.tolerance:
                rest = np.concatenate([route[: i + 1], route[i + 1 + size :]])
                cut = j + 1 if j < i else j + 1 - size
                return np.concatenate([rest[:cut], route[i + 1 : i + 1 + size], rest[cut:]])
        return None


def _overtakes(precedes: NDArray[np.bool_], size: int) -> NDArray[np.bool_]:
    """Which shifts of `size` stops would carry them past a stop that they are ordered against."""
    rows = len(precedes) + 1 - size
    later = np.triu(np.any([precedes[k : k + rows] for k in range(size)], axis=0), size)
    earlier = np.tril(np.any([precedes.T[k : k + rows] for k in range(size)], axis=0), -1)
    banned = np.zeros((rows, len(precedes) + 1), dtype=bool)
    banned[:, 1:] = np.logical_or.accumulate(later, axis=1)
    banned[:, :-1] |= np.logical_or.accumulate(earlier[:, ::-1], axis=1)[:, ::-1]
    return banned
