"""Value iteration for any Markov decision process. Nothing here knows of grids."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlab.errors import ConvergenceError, InputError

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

    A large process lists the few states that can follow each state in `successors[s, k]`. The last
    index of `transitions` is then k, and it may be just `[a, k]` if the chances are alike everywhere.
    """

    def __init__(
        self,
        transitions: ArrayLike,
        rewards: ArrayLike,
        terminals: Mapping[int, float] | None = None,
        *,
        successors: ArrayLike | None = None,
    ) -> None:
        chances, payoffs = np.array(transitions, dtype=float), np.array(rewards, dtype=float)
        terminals = terminals or {}
        try:
            following = np.arange(len(chances)) if successors is None else np.array(successors, dtype=np.intp)
            states, actions, outcomes = len(following), chances.shape[-2], following.shape[-1]
            following = np.broadcast_to(following, (states, outcomes))
            each_state = np.broadcast_to(chances, (states, actions, outcomes))
            if payoffs.ndim == 3:
                payoffs = (each_state * np.where(each_state > 0, payoffs, 0)).sum(axis=2)
            payoffs = np.broadcast_to(payoffs[:, None] if payoffs.ndim == 1 else payoffs, (states, actions))
        except (ValueError, IndexError, TypeError):
            shapes = f"transitions {chances.shape} and rewards {np.shape(rewards)}"
            raise InputError(f"The shapes of {shapes} don't fit. Index both by state, then action.") from None
        self._ends, self._end_values = np.array(list(terminals), dtype=np.intp), list(terminals.values())
        if any(((indices < 0) | (indices >= states)).any() for indices in (following, self._ends)):
            raise InputError(f"A successor or terminal is not a state. States run from 0 to {states - 1}.")
        sound = ((chances >= 0).all(axis=-1) & np.isclose(chances.sum(axis=-1), 1)).all(axis=-1)
        sound = sound & np.isfinite(payoffs.max(axis=1))
        sound[self._ends] = True
        if not sound.all():
            raise InputError(
                f"State {sound.argmin()} needs chances that add up to 1 for each action, and a finite reward."
            )
        # With the state as the last index, each sweep works on a few long rows.
        self._chances = chances if chances.ndim == 2 else each_state.transpose(1, 2, 0).copy()
        self._rewards, self._successors = payoffs.T.copy(), following.T.copy()
        self._certain = chances.ndim == 2 and np.array_equal(chances, np.eye(actions))

    def sweeps(
        self, gamma: float = 1.0, theta: float = 1e-4, *, max_sweeps: int = 100_000
    ) -> Iterator[Floats]:
        """The values before the first sweep and after each one, until none changes by `theta`."""
        if not (0 < gamma <= 1 and theta > 0):
            raise InputError(f"gamma is {gamma} and theta {theta}. Give 0 < gamma <= 1 and theta > 0.")
        values = np.zeros(self._rewards.shape[1])
        values[self._ends] = self._end_values
        yield values
        for _ in range(max_sweeps):
            previous, values = values, self._action_values(values, gamma).max(axis=0)
            values[self._ends] = self._end_values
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
        policy[self._ends] = -1
        return MdpSolution(values, policy, count)

    def _action_values(self, values: Floats, gamma: float) -> Floats:
        expected: Floats = (values if gamma == 1 else gamma * values).take(self._successors)
        if self._chances.ndim == 3:
            expected = np.einsum("aks,ks->as", self._chances, expected)
        elif not self._certain:
            expected = self._chances @ expected
        expected += self._rewards
        return expected
