"""The algorithms that optimise: breadth-first search, tours and value iteration."""

from gridlab.solvers.bfs import distance_matrix, distances_from, path_through, shortest_path
from gridlab.solvers.mdp import GridSolution, Mdp, MdpSolution, value_iteration, value_sweeps
from gridlab.solvers.tsp import Tour, solve_tsp
