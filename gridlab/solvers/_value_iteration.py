"""Value iteration in a world: the goal is worth 100, and each step costs 1."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridlab._words import count_of
from gridlab.errors import ConvergenceError, InputError, UnreachableError
from gridlab.solvers._bellman import Floats, Mdp
from gridlab.solvers._bfs import distances_from
from gridlab.world import GOAL_REWARD, STEP_REWARD, Action, Cell, World, checked_slip, draw

_TRESPASS_COST = GOAL_REWARD


@dataclass(frozen=True, eq=False, repr=False)
class GridSolution:
    """`values` and `policy` have the world's shape.

    Blocked cells and cells that can't reach the goal have the value -inf. There, and at the goal,
    the policy is -1.
    """

    world: World
    goal: Cell
    values: Floats
    policy: NDArray[np.intp]
    sweep_count: int

    def path(self, start: Cell) -> list[Cell]:
        """The cells from `start` to the goal, both included, if every move goes as intended."""
        path = self._follow(start)
        if self.values[path[0]] == -np.inf:
            raise UnreachableError(f"No way leads from {path[0]} to {self.goal}. Remove a wall.")
        if path[-1] != self.goal:
            raise ConvergenceError(
                f"From {path[0]} the greedy policy gets stuck at {path[-1]}: the goal's pull has faded "
                "there, or the policy counts on slipping. Try gamma=1 and less slip."
            )
        return path

    def _follow(self, start: Cell) -> list[Cell]:
        """The intended moves from `start`, as far as they lead to new cells."""
        here = divmod(self.world.index(start), self.world.cols)
        visited: dict[Cell, None] = {}
        while here not in visited:
            visited[here] = None
            if self.policy[here] >= 0:
                here = self.world.move(here, self.policy[here])
        return list(visited)

    def _repr_svg_(self) -> str:
        return draw(self.world, values=self.values, policy=self.policy).svg

    def __repr__(self) -> str:
        return f"<Values and policy for the goal {self.goal}, after {count_of(self.sweep_count, 'sweep')}>"


def value_iteration(
    world: World,
    goal: Cell,
    slip: float = 0.0,
    gamma: float = 1.0,
    theta: float = 1e-4,
    *,
    hazards: Mapping[Cell, float] | None = None,
    avoid: Collection[Cell] = (),
) -> GridSolution:
    """The value of each cell, and the greedy policy that leads to `goal`.

    `hazards` gives cells an extra cost for each step that ends there. The policy never steps into an
    `avoid` cell on purpose where it has another way, and slipping into one costs 100.
    """
    grid = _GridMdp(world, goal, slip, hazards or {}, avoid)
    solution = grid.mdp.solve(gamma, theta, max_sweeps=grid.max_sweeps)
    values, policy = grid.spread(solution.values, -np.inf), grid.spread(solution.policy, -1)
    return GridSolution(world, world.check_cell(goal), values, policy, solution.sweep_count)


def value_sweeps(
    world: World,
    goal: Cell,
    slip: float = 0.0,
    gamma: float = 1.0,
    theta: float = 1e-4,
    *,
    hazards: Mapping[Cell, float] | None = None,
    avoid: Collection[Cell] = (),
) -> Iterator[Floats]:
    """The values of `value_iteration` before its first sweep and after each one, computed on demand."""
    grid = _GridMdp(world, goal, slip, hazards or {}, avoid)
    sweeps = grid.mdp.sweeps(gamma, theta, max_sweeps=grid.max_sweeps)
    return (grid.spread(values, -np.inf) for values in sweeps)


class _GridMdp:
    """The cells that can reach the goal, as states. The others would keep falling for ever."""

    def __init__(
        self, world: World, goal: Cell, slip: float, hazards: Mapping[Cell, float], avoid: Collection[Cell]
    ) -> None:
        goal, slip = world.check_cell(goal), checked_slip(slip)
        if not all(0 <= cost < np.inf for cost in hazards.values()):
            raise InputError("A hazard is an extra cost. Give a finite number, zero or above.")
        self._shape = world.size
        self._cells = np.flatnonzero(np.isfinite(distances_from(world, goal)))
        next_cells = world.successors[self._cells]

        chances = np.eye(len(Action)) * (1 - slip)
        for action in Action:
            chances[action, list(action.sideways)] = slip / 2
        costs = np.zeros(len(world.successors))
        for cell, cost in [*hazards.items(), *((cell, _TRESPASS_COST) for cell in avoid)]:
            costs[world.index(cell)] += cost
        rewards = STEP_REWARD - costs[next_cells] @ chances.T
        if avoid:
            safe = np.isfinite(distances_from(world, goal, avoid=avoid)).ravel()
            leaving = safe[self._cells, None] & ~safe[next_cells]
            rewards[leaving] = -np.inf

        end = int(np.searchsorted(self._cells, world.index(goal)))
        successors = np.searchsorted(self._cells, next_cells)
        self.mdp = Mdp(chances, rewards, {end: GOAL_REWARD}, successors=successors)
        # From 0, a value falls by at least 1 a sweep until it is right, so the dearest route sets the cap.
        dearest = len(self._cells) + min(costs.sum(), 100_000)
        self.max_sweeps = 10_000 + int(4 * dearest / max(1 - slip, 0.05))

    def spread(self, by_state: np.ndarray, elsewhere: float) -> np.ndarray:
        grid = np.full(self._shape, elsewhere, dtype=by_state.dtype)
        grid.flat[self._cells] = by_state
        grid.flags.writeable = False
        return grid
