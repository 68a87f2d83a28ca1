"""The agent in a world: where it is, what it carries, and what it can do."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from gridlab.errors import NotApplicableError
from gridlab.world._cells import Action, Cell
from gridlab.world._picture import Picture
from gridlab.world._world import World


@dataclass(frozen=True)
class GridState:
    """`picked_at` is where the carried item lay, so that "the green dog" is still the one in hand.

    `heading` is the last move tried. It limits nothing, so states that differ only there are equal.
    """

    world: World
    position: Cell
    carrying: str | None = None
    picked_at: Cell | None = None
    heading: Action = field(default=Action.RIGHT, compare=False)

    @classmethod
    def of(cls, env: Any) -> "GridState":
        """The state of a `CustomGrid`."""
        state: GridState = env.state
        return state

    def move(self, action: Action) -> Self:
        """The state after one step. A wall turns the agent, and leaves it where it is."""
        return replace(self, position=self.world.move(self.position, action), heading=action)

    def pick(self, item: str) -> Self:
        """The state after taking an item from the agent's cell. The agent carries one at a time."""
        if self.carrying:
            raise NotApplicableError(f"the agent already carries the {self.carrying}")
        if item not in self.world.at(self.position).items:
            raise NotApplicableError(f"there is no {item} at {self.position}")
        world = self.world.without_item(self.position, item)
        return replace(self, world=world, carrying=item, picked_at=self.position)

    def drop(self, item: str) -> Self:
        """The state after putting the carried item down in the agent's cell."""
        if self.carrying != item:
            raise NotApplicableError(f"the agent isn't carrying the {item}")
        return replace(self, world=self.world.with_item(self.position, item), carrying=None, picked_at=None)

    @cached_property
    def as_found(self) -> World:
        """The world with the carried item back where it lay or, if that cell is gone, at the start."""
        if not self.carrying:
            return self.world
        source = self.picked_at if self.picked_at in self.world.free_cells else None
        return self.world.with_item(source or self.world.start, self.carrying)

    def draw(self, **overlays: object) -> Picture:
        return self.world.draw(agent=self.position, carrying=self.carrying, **overlays)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        return f"at {self.position}, carrying {self.carrying or 'nothing'}"

    def __deepcopy__(self, _: object) -> Self:
        return self
