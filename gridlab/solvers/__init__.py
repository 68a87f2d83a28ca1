"""The algorithms that optimise: breadth-first search, tours and value iteration."""

from gridlab.solvers._bellman import Mdp, MdpSolution
from gridlab.solvers._bfs import distance_matrix, distances_from, path_through, shortest_path
from gridlab.solvers._tour import MAX_STOPS as MAX_STOPS, Tour, find_cycle as find_cycle
from gridlab.solvers._tsp import solve_tsp
from gridlab.solvers._value_iteration import GridSolution, value_iteration, value_sweeps

__all__ = [
    "GridSolution",
    "Mdp",
    "MdpSolution",
    "Tour",
    "distance_matrix",
    "distances_from",
    "path_through",
    "shortest_path",
    "solve_tsp",
    "value_iteration",
    "value_sweeps",
]
