"""The tables that follow from a world's size, walls and blocked cells."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gridlab.world._cells import Action, Cell, Wall


@dataclass(frozen=True)
class Geometry:
    """Each table is built on first use. Copies of a world that differ only in their contents share one."""

    rows: int
    cols: int
    walls: frozenset[Wall]
    blocked: frozenset[Cell]

    @cached_property
    def free_cells(self) -> tuple[Cell, ...]:
        every = ((row, col) for row in range(self.rows) for col in range(self.cols))
        return tuple(cell for cell in every if cell not in self.blocked)

    @cached_property
    def successors(self) -> NDArray[np.intp]:
        passable = np.ones((self.rows, self.cols, 4), dtype=bool)
        passable[:, 0, Action.LEFT] = passable[:, -1, Action.RIGHT] = False
        passable[0, :, Action.UP] = passable[-1, :, Action.DOWN] = False
        for (row, col), (next_row, next_col) in self.walls:
            forward, back = (Action.RIGHT, Action.LEFT) if row == next_row else (Action.DOWN, Action.UP)
            passable[row, col, forward] = passable[next_row, next_col, back] = False
        here = np.arange(self.rows * self.cols)[:, None]
        there = here + passable.reshape(-1, 4) * np.array([-1, self.cols, 1, -self.cols])
        free = np.ones(len(here), dtype=bool)
        free[[row * self.cols + col for row, col in self.blocked]] = False
        table = np.where(free[here] & free[there], there, here)
        table.flags.writeable = False
        return table

    @cached_property
    def adjacency(self) -> tuple[tuple[int, ...], ...]:
        leads_on = self.successors != np.arange(len(self.successors))[:, None]
        indices, ends = tuple(self.successors[leads_on].tolist()), leads_on.sum(axis=1).cumsum().tolist()
        return tuple([indices[first:end] for first, end in pairwise([0, *ends])])
