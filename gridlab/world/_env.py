"""The world in motion, as a Gymnasium environment."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from gridlab.errors import InputError, NotApplicableError, WorldError
from gridlab.world._agent import GridState
from gridlab.world._cells import Action, Cell
from gridlab.world._layout import item_name
from gridlab.world._text import describe, text_map
from gridlab.world._world import World

GOAL_REWARD = 100.0
STEP_REWARD = -1.0
Observation = dict[str, Any]


def checked_slip(slip: float) -> float:
    if not 0 <= slip <= 1:
        raise InputError(f"slip is {slip}. Give a chance between 0 and 1.")
    return float(slip)


def _part_of_state(name: str) -> Any:
    def set_part(env: "CustomGrid", value: Any) -> None:
        env.state = replace(env.state, **{name: value})

    return property(lambda env: getattr(env.state, name), set_part, doc=f"`state.{name}`, which can be set.")


class CustomGrid(gymnasium.Env[Observation, Any]):
    """An agent in a world. Actions 0 to 3 are left, down, right and up.

    `slip` is the total chance of moving sideways instead. Each step pays -1. Given a `goal`,
    arriving there pays 100 more and ends the episode. A step from the goal changes nothing and pays 0.

    An observation has `position`, `heading` (the last action tried) and `carrying`
    (0 for nothing, k for the k-th kind in `world.items`).
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's own attribute)
    position: Cell = _part_of_state("position")
    heading: Action = _part_of_state("heading")
    carrying: str | None = _part_of_state("carrying")

    def __init__(
        self, world: World, slip: float = 0.0, *, goal: Cell | None = None, render_mode: str | None = None
    ) -> None:
        if not isinstance(world, World):
            raise InputError("CustomGrid needs a World, such as World.load('classroom').")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"There is no render_mode {render_mode!r}. Use 'ansi', or env.state.draw().")
        self.slip = slip
        self.goal = None if goal is None else world.check_cell(goal)
        self.render_mode = render_mode
        self.action_space = spaces.Discrete(len(Action))
        self.state = GridState(world, world.start)
        self.set_world(world)

    @property
    def world(self) -> World:
        return self.state.world

    @property
    def slip(self) -> float:
        return self._slip

    @slip.setter
    def slip(self, chance: float) -> None:
        self._slip = checked_slip(chance)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Go back to the start, and undo the picking and dropping since the world was last set."""
        if options:
            raise InputError("reset takes no options. To start elsewhere, use world.with_start(cell).")
        super().reset(seed=seed)
        self.state = GridState(self._world_at_reset, self._world_at_reset.start)
        return self._observe(), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if action not in range(len(Action)):
            raise InputError(f"{action!r} is not an action. Use 0 (left), 1 (down), 2 (right) or 3 (up).")
        if self.position == self.goal:
            return self._observe(), 0.0, True, False, {"slipped": False}
        tried = moved = Action(int(action))
        if (luck := self.np_random.random()) < self.slip:
            moved = tried.sideways[luck < self.slip / 2]
        self.state = self.state.move(moved)
        if moved != tried:
            self.heading = tried
        arrived = self.position == self.goal
        reward = STEP_REWARD + (GOAL_REWARD if arrived else 0)
        return self._observe(), reward, arrived, False, {"slipped": moved != tried}

    def pick(self, item: str) -> None:
        """Take an item from the agent's cell. The agent carries one at a time."""
        self._handle(self.state.pick, item, "pick up")

    def drop(self, item: str) -> None:
        """Put the carried item down in the agent's cell."""
        self._handle(self.state.drop, item, "drop")

    def set_world(self, world: World) -> None:
        """Swap the world. The agent stays where it is or, if that cell is gone, goes to the start."""
        if self.carrying and self.carrying not in world.items:
            raise WorldError(f"The new world doesn't know the carried {self.carrying}. Drop it first.")
        position = self.position if self.position in world.free_cells else world.start
        self.state = replace(self.state, world=world, position=position)
        self._world_at_reset = self.state.as_found
        self.observation_space = spaces.Dict(
            position=spaces.MultiDiscrete(list(world.size)),
            heading=spaces.Discrete(len(Action)),
            carrying=spaces.Discrete(len(world.items) + 1),
        )

    def get_grid_description(self, language: str = "en", *, walls: bool = False) -> str:
        """The world in words ("en" or "de"), as a model gets to see it."""
        return describe(self.world, language, walls=walls, agent=self.position, carrying=self.carrying)

    def render(self) -> Any:
        return text_map(self.world, agent=self.position) if self.render_mode == "ansi" else None

    def _repr_svg_(self) -> str:
        return self.state.draw().svg

    def __repr__(self) -> str:
        return f"<CustomGrid {self.world.rows}x{self.world.cols}, agent at {self.position}>"

    def _handle(self, action: Callable[[str], GridState], item: str, verb: str) -> None:
        try:
            self.state = action(item_name(item))
        except NotApplicableError as error:
            raise WorldError(f"Can't {verb} the {item}: {error}.") from None

    def _observe(self) -> Observation:
        carrying = [None, *self.world.items].index(self.carrying)
        position = np.array(self.position, dtype=np.int64)
        return {"position": position, "heading": int(self.heading), "carrying": carrying}
