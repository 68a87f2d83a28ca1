"""The agent in a world: its state, what it sees, and the Gymnasium environment that moves it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from os import PathLike
from typing import Any, NamedTuple, Self

import gymnasium
import numpy as np
from gymnasium import spaces

from gridlab.errors import InputError, NotApplicableError, WorldError
from gridlab.files import FilePath
from gridlab.world.cells import Action, Cell, item_name
from gridlab.world.descriptions import describe, text_map
from gridlab.world.picture import Picture
from gridlab.world.world import World


class Carried(NamedTuple):
    """`picked_at` is where the item lay, so that "the green dog" is still the one in hand."""

    kind: str
    picked_at: Cell


@dataclass(frozen=True)
class GridState:
    """Where the agent is and what it carries. The rules of doors and of carrying are its methods.

    `heading` is the last move tried. It limits nothing, so states that differ only there are equal.
    """

    world: World
    position: Cell
    load: tuple[Carried, ...] = ()
    heading: Action = field(default=Action.RIGHT, compare=False)

    @property
    def carried(self) -> tuple[str, ...]:
        """The kinds of all the items that the agent carries, in the order of picking."""
        return tuple(item.kind for item in self.load)

    @property
    def carrying(self) -> str | None:
        """The kind of the item that was picked last, or None if the agent carries nothing."""
        return self.load[-1].kind if self.load else None

    @property
    def passable(self) -> World:
        """The world as the agent can walk it now: a door is open while the agent carries its key."""
        if not self.load:
            return self.world
        return self.world.opened_by(self.carried)

    def move(self, action: Action) -> Self:
        """The state after one step. A wall or a locked door turns the agent, and leaves it where it is."""
        return replace(self, position=self.passable.move(self.position, action), heading=action)

    def pick(self, item: str) -> Self:
        """The state after taking an item from the agent's cell."""
        if len(self.load) >= self.world.capacity:
            raise NotApplicableError(f"the agent already carries the {' and the '.join(self.carried)}")
        if item not in self.world.at(self.position).items:
            raise NotApplicableError(f"there is no {item} at {self.position}")
        if self.world.items[item].fixed:
            raise NotApplicableError(f"the {item} is fixed in its place")
        world = self.world.without_item(self.position, item)
        return replace(self, world=world, load=(*self.load, Carried(item, self.position)))

    def drop(self, item: str) -> Self:
        """The state after putting a carried item down in the agent's cell."""
        if item not in self.carried:
            raise NotApplicableError(f"the agent isn't carrying the {item}")
        load = list(self.load)
        del load[self.carried.index(item)]
        return replace(self, world=self.world.with_item(self.position, item), load=tuple(load))

    @cached_property
    def as_found(self) -> World:
        """The world with each carried item back where it lay or, if that cell is gone, at the start."""
        world = self.world
        for kind, cell in self.load:
            world = world.with_item(cell if cell in world.free_cells else world.start, kind)
        return world

    def draw(self, **overlays: object) -> Picture:
        return self.world.draw(agent=self.position, carrying=self.carried, **overlays)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        return f"at {self.position}, carrying {' and '.join(self.carried) or 'nothing'}"

    def __deepcopy__(self, _: object) -> Self:
        return self


_SIGHT = 8


def field_of_view(world: World, position: Cell, heading: int, reach: int = _SIGHT) -> list[Cell]:
    """The cells in a quarter circle ahead, the robot's own too, that no wall or blocked cell hides."""
    position, facing = world.check_cell(position), Action(heading)
    rows = range(max(0, position[0] - reach), min(world.rows, position[0] + reach + 1))
    cols = range(max(0, position[1] - reach), min(world.cols, position[1] + reach + 1))
    seen = []
    for cell in product(rows, cols):
        ahead, left = facing.ahead_and_left(position, cell)
        if abs(left) <= ahead and _in_sight(world, position, cell):
            seen.append(cell)
    return seen


def _in_sight(world: World, cell: Cell, target: Cell) -> bool:
    """Follows the line between the cells' centres. It can graze a corner that is open on one side."""
    rows, cols = abs(target[0] - cell[0]), abs(target[1] - cell[1])
    vertical = Action.DOWN if target[0] > cell[0] else Action.UP
    sideways = Action.RIGHT if target[1] > cell[1] else Action.LEFT
    crossed_rows = crossed_cols = 0
    while cell != target:
        # Which does the line cross next: the side between two rows, between two columns, or a corner?
        lead = (2 * crossed_rows + 1) * cols - (2 * crossed_cols + 1) * rows
        steps = []
        if lead <= 0:
            steps.append(vertical)
            crossed_rows += 1
        if lead >= 0:
            steps.append(sideways)
            crossed_cols += 1
        wanted = cell[0] + sum(s.offset[0] for s in steps), cell[1] + sum(s.offset[1] for s in steps)
        if wanted not in (_walked(world, cell, steps), _walked(world, cell, steps[::-1])):
            return False
        cell = wanted
    return True


def _walked(world: World, cell: Cell, steps: list[Action]) -> Cell:
    for step in steps:
        cell = world.move(cell, step)
    return cell


GOAL_REWARD = 100.0
STEP_REWARD = -1.0


def checked_slip(slip: float) -> float:
    if not 0 <= slip <= 1:
        raise InputError(f"slip is {slip}. Give a chance between 0 and 1.")
    return float(slip)


def checked_hazards(hazards: Mapping[Cell, float]) -> Mapping[Cell, float]:
    if not all(0 <= cost < np.inf for cost in hazards.values()):
        raise InputError("A hazard is an extra cost. Give a finite number, zero or above.")
    return hazards


def _part_of_state(name: str) -> Any:
    def set_part(env: "CustomGrid", value: Any) -> None:
        env.state = replace(env.state, **{name: value})

    return property(lambda env: getattr(env.state, name), set_part, doc=f"`state.{name}`, which can be set.")


class CustomGrid(gymnasium.Env[Any, Any]):
    """An agent in a world. Actions 0 to 3 are left, down, right and up.

    `slip` is the total chance of moving sideways instead. Each step pays -1. Given a `goal`,
    arriving there pays 100 more and ends the episode. A step from the goal changes nothing and pays 0.

    `hazards` gives cells an extra cost for each step that ends there.

    An observation has `position`, `heading` (the last action tried) and `carrying`
    (0 for nothing, k for the k-th kind in `world.items`). If `tabular`, it is just the number of the cell.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's own)
    position: Cell = _part_of_state("position")
    heading: Action = _part_of_state("heading")

    def __init__(
        self,
        world: World | FilePath = "classroom",
        slip: float = 0.0,
        *,
        goal: Cell | None = None,
        hazards: Mapping[Cell, float] | None = None,
        tabular: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if isinstance(world, str | PathLike):
            world = World.load(world)
        if not isinstance(world, World):
            raise InputError("CustomGrid needs a World, such as World.load('classroom').")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"There is no render_mode {render_mode!r}. Use 'ansi' or 'rgb_array'.")
        self.slip = slip
        self.goal = None if goal is None else world.check_cell(goal)
        self.hazards = {world.check_cell(at): cost for at, cost in checked_hazards(hazards or {}).items()}
        self.tabular = tabular
        self.render_mode = render_mode
        self.action_space = spaces.Discrete(len(Action))
        self.state = GridState(world, world.start)
        self.set_world(world)

    @property
    def world(self) -> World:
        return self.state.world

    @property
    def carrying(self) -> str | None:
        return self.state.carrying

    @property
    def slip(self) -> float:
        return self._slip

    @slip.setter
    def slip(self, chance: float) -> None:
        self._slip = checked_slip(chance)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Go back to the start, and undo the picking and dropping since the world was last set.

        The options are a `start` for this episode, and a `goal` from now on.
        """
        world, options = self._world_at_reset, options or {}
        if options.keys() - {"start", "goal"}:
            raise InputError(f"The options of reset are 'start' and 'goal', and not {list(options)}.")
        start = world.check_cell(options.get("start", world.start))
        if "goal" in options:
            self.goal = None if options["goal"] is None else world.check_cell(options["goal"])
        super().reset(seed=seed)
        self.state = GridState(world, start)
        return self._observe(), {}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if action not in range(len(Action)):
            raise InputError(f"{action!r} is not an action. Use 0 (left), 1 (down), 2 (right) or 3 (up).")
        if self.position == self.goal:
            return self._observe(), 0.0, True, False, {"slipped": False}
        tried = moved = Action(int(action))
        luck = self.np_random.random()
        if luck < self.slip / 2:
            moved = tried.sideways[1]
        elif luck < self.slip:
            moved = tried.sideways[0]
        self.state = self.state.move(moved)
        if moved != tried:
            self.heading = tried
        arrived = self.position == self.goal
        reward = STEP_REWARD - self.hazards.get(self.position, 0)
        if arrived:
            reward += GOAL_REWARD
        return self._observe(), reward, arrived, False, {"slipped": moved != tried}

    def pick(self, item: str) -> None:
        """Take an item from the agent's cell. The agent carries up to `world.capacity` at once."""
        self._handle(self.state.pick, item, "pick up")

    def drop(self, item: str) -> None:
        """Put a carried item down in the agent's cell."""
        self._handle(self.state.drop, item, "drop")

    def set_world(self, world: World) -> None:
        """Swap the world. The agent stays where it is or, if that cell is gone, goes to the start."""
        for kind in self.state.carried:
            if kind not in world.items:
                raise WorldError(f"The new world doesn't know the carried {kind}. Drop it first.")
        if len(self.state.load) > world.capacity:
            raise WorldError("The agent carries more than the new world's capacity. Drop something first.")
        if self.position in world.free_cells:
            position = self.position
        else:
            position = world.start
        self.state = replace(self.state, world=world, position=position)
        self._world_at_reset = self.state.as_found
        self.observation_space = self._space_of_observations()

    def get_grid_description(self, language: str = "en", *, walls: bool = False) -> str:
        """The world in words ("en" or "de"), as a model gets to see it."""
        return describe(self.world, language, walls=walls, agent=self.position, carrying=self.state.carried)

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return text_map(self.world, agent=self.position)
        if self.render_mode == "rgb_array":
            goals = [self.goal] if self.goal else []
            return self.state.draw(targets=goals, avoid=self.hazards).pixels()
        return None

    def _repr_svg_(self) -> str:
        return self.state.draw().svg

    def __repr__(self) -> str:
        return f"<CustomGrid {self.world.rows}x{self.world.cols}, agent at {self.position}>"

    def _handle(self, action: Callable[[str], GridState], item: str, verb: str) -> None:
        try:
            self.state = action(item_name(item))
        except NotApplicableError as error:
            raise WorldError(f"Can't {verb} the {item}: {error}.") from None

    def _space_of_observations(self) -> spaces.Space[Any]:
        if self.tabular:
            return spaces.Discrete(self.world.rows * self.world.cols)
        return spaces.Dict(
            position=spaces.MultiDiscrete(list(self.world.size)),
            heading=spaces.Discrete(len(Action)),
            carrying=spaces.Discrete(len(self.world.items) + 1),
        )

    def _observe(self) -> Any:
        if self.tabular:
            return self.world.index(self.position)
        carrying = [None, *self.world.items].index(self.carrying)
        position = np.array(self.position, dtype=np.int64)
        return {"position": position, "heading": int(self.heading), "carrying": carrying}


gymnasium.register("gridlab/Grid-v0", entry_point="gridlab.world.env:CustomGrid")
Environment = gymnasium.Env[Any, Any]  # a CustomGrid, or one inside Gymnasium's wrappers


def grid_of(env: Environment) -> CustomGrid:
    """Return the `CustomGrid` inside any wrappers, ready to step."""
    grid = getattr(env, "unwrapped", None)
    if not isinstance(grid, CustomGrid):
        raise InputError("A planner needs an environment, such as CustomGrid(World.load('classroom')).")
    if env.has_wrapper_attr("has_reset") and not env.get_wrapper_attr("has_reset"):
        env.reset()  # what gymnasium.make returns refuses to step before that
    return grid
