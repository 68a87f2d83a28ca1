"""Value iteration: first for any Markov decision process, and then for a world.

A state's *value* is the reward that an agent can expect from there on. Lesson 04 computes it like this:

    repeat, until no value changes by more than theta:      # each round is a *sweep*
        for each state s:
            for each action a:
                Q[a] = reward(s, a) + gamma * sum(chance(s, a, t) * value[t] for each next state t)
            value[s] = max(Q)

`gamma` discounts later rewards, and the *policy* takes the action with the best Q. `Mdp.sweeps` is that loop,
and `Mdp._action_values` computes all Qs at once with numpy. `_GridMdp` is the process of a world.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlab.errors import ConvergenceError, InputError, UnreachableError
from gridlab.solvers.bfs import distances_from
from gridlab.text import count_of
from gridlab.world import Action, Cell, World, draw
from gridlab.world.env import GOAL_REWARD, STEP_REWARD, checked_hazards, checked_slip

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class MdpSolution:
    """`values[s]`, the greedy `policy[s]` (-1 in terminal states), and the sweeps that it took."""

    values: Floats
    policy: NDArray[np.intp]
    sweep_count: int


class Mdp:
    """States and actions are numbers. V(s) = max over a of R(s, a) + gamma * E[V(next state)].

    `transitions[s, a, t]` is the chance that action a leads from state s to state t.
    `rewards` is indexed `[s]`, `[s, a]` or `[s, a, t]`; -inf forbids an action.
    `terminals` maps each state where the process ends to its value.
    """

    def __init__(
        self, transitions: ArrayLike, rewards: ArrayLike, terminals: Mapping[int, float] | None = None
    ) -> None:
        chances, payoffs = np.array(transitions, dtype=float), np.array(rewards, dtype=float)
        try:
            states, actions, _ = chances.shape
            chances = np.broadcast_to(chances, (states, actions, states))
            if payoffs.ndim == 3:
                payoffs = (chances * np.where(chances > 0, payoffs, 0)).sum(axis=2)
            elif payoffs.ndim == 1:
                payoffs = payoffs[:, None]
            payoffs = np.broadcast_to(payoffs, (states, actions))
        except ValueError:
            shapes = f"transitions {chances.shape} and rewards {np.shape(rewards)}"
            raise InputError(f"The shapes of {shapes} don't fit. Index both by state, then action.") from None
        self._terminals = dict(terminals or {})
        if not self._terminals.keys() <= set(range(states)):
            raise InputError(f"A terminal is not a state. States run from 0 to {states - 1}.")
        is_sound = ((chances >= 0).all(axis=2) & np.isclose(chances.sum(axis=2), 1)).all(axis=1)
        is_sound &= np.isfinite(payoffs.max(axis=1))
        is_sound[list(self._terminals)] = True
        if not is_sound.all():
            raise InputError(
                f"State {is_sound.argmin()} needs chances that add up to 1 for each action, "
                "and a finite reward."
            )
        # With the action as the first index, each sweep works on a few long rows.
        self._chances, self._rewards = chances.swapaxes(0, 1), payoffs.T

    def sweeps(
        self, gamma: float = 1.0, theta: float = 1e-4, *, max_sweeps: int = 100_000
    ) -> Iterator[Floats]:
        """The values before the first sweep and after each one, until none changes by `theta`."""
        if not (0 < gamma <= 1 and theta > 0):
            raise InputError(f"gamma is {gamma} and theta {theta}. Give 0 < gamma <= 1 and theta > 0.")
        ends, end_values = np.array(list(self._terminals), dtype=np.intp), list(self._terminals.values())
        values = np.zeros(self._rewards.shape[1])
        values[ends] = end_values
        yield values
        for _ in range(max_sweeps):
            previous, values = values, self._action_values(values, gamma).max(axis=0)
            values[ends] = end_values
            yield values
            if np.abs(values - previous).max() < theta:
                return
        raise ConvergenceError(
            f"The values still change after the limit of {max_sweeps:,} sweeps. "
            "Lower gamma or the slip, or raise theta."
        )

    def solve(self, gamma: float = 1.0, theta: float = 1e-4, *, max_sweeps: int = 100_000) -> MdpSolution:
        sweeps = self.sweeps(gamma, theta, max_sweeps=max_sweeps)
        values, count = next(sweeps), 0
        for latest in sweeps:
            values, count = latest, count + 1
        # Rounding lets the lowest action win a tie on every machine, whatever its last bits are.
        policy = self._action_values(values, gamma).round(10).argmax(axis=0)
        policy[list(self._terminals)] = -1
        return MdpSolution(values, policy, count)

    def _action_values(self, values: Floats, gamma: float) -> Floats:
        """Return Q[action, state]: the reward, plus the discounted expected value of the next state."""
        expected = self._expected(gamma * values)
        expected += self._rewards
        return expected

    def _expected(self, values: Floats) -> Floats:
        """Return the expected value of the next state, for each action and state."""
        expected: Floats = self._chances @ values
        return expected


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
        path = self.follow(start)
        if self.values[path[0]] == -np.inf:
            raise UnreachableError(f"No way leads from {path[0]} to {self.goal}. Remove a wall.")
        if path[-1] != self.goal:
            raise ConvergenceError(
                f"From {path[0]} the greedy policy gets stuck at {path[-1]}: the goal's pull has faded "
                "there, or the policy counts on slipping. Try gamma=1 and less slip."
            )
        return path

    def follow(self, start: Cell) -> list[Cell]:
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
    solution = grid.solve(gamma, theta, max_sweeps=grid.max_sweeps)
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
    sweeps = grid.sweeps(gamma, theta, max_sweeps=grid.max_sweeps)
    return (grid.spread(values, -np.inf) for values in sweeps)


class _GridMdp(Mdp):
    """The cells that can reach the goal, as states. The values of the others would keep falling for ever.

    Only four cells can follow a cell, so it keeps those in place of the whole table of transitions.
    """

    def __init__(
        self, world: World, goal: Cell, slip: float, hazards: Mapping[Cell, float], avoid: Collection[Cell]
    ) -> None:
        goal, slip, hazards = world.check_cell(goal), checked_slip(slip), checked_hazards(hazards)
        self._shape = world.size
        # State k is the cell whose index in the world is self._cells[k].
        self._cells = np.flatnonzero(np.isfinite(distances_from(world, goal)))
        next_cells = world.successors[self._cells]  # [state, move]: the index of the cell that it leads to

        chances = np.eye(len(Action)) * (1 - slip)  # [move tried, move made]
        for action in Action:
            chances[action, list(action.sideways)] = slip / 2
        costs = np.zeros(len(world.successors))
        for cell, cost in [*hazards.items(), *((cell, _TRESPASS_COST) for cell in avoid)]:
            costs[world.index(cell)] += cost
        # [state, move tried]. The matrix product @ weighs the cost of each move made by its chance.
        rewards = STEP_REWARD - costs[next_cells] @ chances.T
        if avoid:
            safe = np.isfinite(distances_from(world, goal, avoid=avoid)).ravel()
            leaving = safe[self._cells, None] & ~safe[next_cells]
            rewards[leaving] = -np.inf

        # searchsorted finds a cell in self._cells, and so gives its state.
        self._terminals = {int(np.searchsorted(self._cells, world.index(goal))): GOAL_REWARD}
        self._successors = np.searchsorted(self._cells, next_cells).T.copy()
        self._chances, self._rewards, self._slip = chances, rewards.T.copy(), slip
        # From 0, a value falls by at least 1 a sweep until it is right, so the dearest route sets the cap.
        dearest = len(self._cells) + min(costs.sum(), 100_000)
        self.max_sweeps = 10_000 + int(4 * dearest / max(1 - slip, 0.05))

    def _expected(self, values: Floats) -> Floats:
        expected: Floats = values.take(self._successors)  # if each move goes as it was meant
        if self._slip:
            expected = self._chances @ expected
        return expected

    def spread(self, by_state: np.ndarray, elsewhere: float) -> np.ndarray:
        """Return a number for each cell, in the world's shape."""
        grid = np.full(self._shape, elsewhere, dtype=by_state.dtype)
        grid.flat[self._cells] = by_state
        grid.flags.writeable = False
        return grid
