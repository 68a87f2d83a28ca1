"""Breadth-first search over any states: those of a puzzle, of an automaton, or of their product."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

State = TypeVar("State", bound=Hashable)
Move = TypeVar("Move")


class BreadthFirst(Generic[State, Move]):
    """Iterate over it to get each state that can be reached from `start`, the nearest first.

    `moves(state)` gives each possible move, with the state that it leads to.
    """

    def __init__(self, start: State, moves: Callable[[State], Iterable[tuple[Move, State]]]) -> None:
        self._start, self._moves = start, moves
        self.came_from: dict[State, tuple[State, Move]] = {}

    def __iter__(self) -> Iterator[State]:
        queue = deque([self._start])
        while queue:
            state = queue.popleft()
            yield state
            for move, following in self._moves(state):
                if following not in self.came_from and following != self._start:
                    self.came_from[following] = state, move
                    queue.append(following)

    def moves_to(self, state: State) -> list[Move]:
        """Return the fewest moves from the start to a state that has been reached."""
        moves = []
        while state in self.came_from:
            state, move = self.came_from[state]
            moves.append(move)
        return moves[::-1]
