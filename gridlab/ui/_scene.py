"""The world behind a live board, and the edits that clicks make to it. No widgets here."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from gridlab.errors import LimitError, NoPlanError, WorldError
from gridlab.htn import HtnExecution
from gridlab.planning import Execution
from gridlab.world import Cell, CustomGrid, World

MAX_SIDE = 64


class Scene(ABC):
    """`inputs` are the texts that were planned for. `fault` is why there is no plan, or no way on."""

    execution: Execution | HtnExecution | None = None
    inputs: tuple[str, ...] | None = None
    fault: BaseException | None = None

    def __init__(self, env: CustomGrid) -> None:
        if max(env.world.size) > MAX_SIDE:
            raise LimitError(
                f"{env.world.rows}x{env.world.cols} is over the GUI's limit of {MAX_SIDE}x{MAX_SIDE} cells. "
                "Use a smaller world, or planner.plan(text) without the GUI."
            )
        self.env = env

    @property
    def has_plan(self) -> bool:
        return self.execution is not None

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @contextmanager
    def keeping_the_fault(self, kind: type[BaseException] = BaseException) -> Iterator[None]:
        """It stays until the same work succeeds."""
        try:
            yield
        except kind as error:
            self.fault = error
            raise
        self.fault = None

    def step(self) -> None:
        if self.execution:
            with self.keeping_the_fault(NoPlanError):
                self.execution.step()

    @abstractmethod
    def rewind(self) -> None:
        """Back to the start, with the same plan."""

    @abstractmethod
    def follow_world(self) -> None:
        """Called after each edit, and as the walk sets out."""

    def cell_size(self, board_pixels: int) -> int:
        return min(84, board_pixels // max(self.env.world.size))

    def edit(self, world: World) -> None:
        self.env.set_world(world)
        self.follow_world()

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        world = self.env.world
        self.edit(world.without_wall(a, b) if world.has_wall(a, b) else world.with_wall(a, b))

    def toggle_item(self, cell: Cell, item: str) -> None:
        world = self.env.world
        if tuple(cell) in world.blocked:
            raise WorldError(f"{tuple(cell)} is blocked, so nothing can lie there. Choose a free cell.")
        there = tuple(cell) in world.find(item)
        self.edit(world.without_item(cell, item) if there else world.with_item(cell, item))
