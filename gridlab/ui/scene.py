"""What a player shows: anything that can step, draw itself and list its checklist."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gridlab.errors import InstructionError, NoPlanError
from gridlab.world import Picture, World


class Scene(ABC):
    """A plan and the walk along it. `at` is an earlier step to show in place of the present."""

    inputs: tuple[str, ...] | None = None  # the texts that were planned for
    plan: Any = None
    execution: Any = None  # it has `step()`, `steps` and `finished`
    fault: BaseException | None = None  # why there is no plan, or no way on
    draft = ""  # the checklist while a model is still at work on it

    @property
    def steps(self) -> int:
        """How many have been taken."""
        return int(self.execution.steps) if self.execution else 0

    @property
    def replayable_steps(self) -> int:
        return self.steps

    def step(self) -> None:
        if self.execution:
            with self.keeping_the_fault(NoPlanError):
                self.execution.step()

    @abstractmethod
    def rewind(self) -> None:
        """Go back to the start, with the same plan."""

    @abstractmethod
    def follow_world(self) -> None:
        """Bring the plan up to date. This is called as the walk sets out."""

    def follow_edit(self, before: World) -> None:
        self.follow_world()

    @abstractmethod
    def draw(self, at: int | None) -> Picture: ...

    @abstractmethod
    def headline(self, state: str) -> str: ...

    @abstractmethod
    def checklist(self, at: int | None) -> str:
        """Return the HTML that stands beside the picture."""

    def suggestions(self) -> Sequence[str]:
        return self.fault.suggestions if isinstance(self.fault, InstructionError) else ()

    @contextmanager
    def keeping_the_fault(self, kind: type[BaseException] = BaseException) -> Iterator[None]:
        """An error inside the block stays as the `fault`, until the same work succeeds."""
        try:
            yield
        except kind as error:
            self.fault = error
            raise
        self.fault = None


def cell_size(world: World, board_pixels: int) -> int:
    return min(84, board_pixels // max(world.size))
