"""What a robot senses: built from the grid by `observe`, and read back by an NPC."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gridlab.errors import InputError
from gridlab.world import Action, Cell, Contents, CustomGrid, World, as_cell, field_of_view

Observation = Mapping[str, Mapping[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Robot:
    """`seen` is (label, the box's top left corner as a cell), or None without a camera."""

    position: Cell
    heading: Action = Action.RIGHT
    seen: tuple[tuple[str, Cell], ...] | None = None

    def relative(self, cell: Cell) -> Cell:
        """How many cells ahead, and how many to the left."""
        return self.heading.ahead_and_left(self.position, cell)


def labels(world: World, held: Contents) -> list[str]:
    named = [world.items[item].label for item in held.items]
    return (
        named
        + ([f"{held.colour} cell"] if held.colour else [])
        + ([f"sign '{held.text}'"] if held.text else [])
    )


def observe(
    env: CustomGrid, message: str | None = None, *, task: str = "task", robot: str = "robot"
) -> Observation:
    """The agent's observation. A box is (id, left, top, right, bottom), in cells from the grid's top left."""
    world, visible = env.world, field_of_view(env.world, env.position, env.heading)
    seen = [(label, cell) for cell in visible for label in labels(world, world.at(cell))]
    boxes = {
        "data": [(number, col, row, col + 1, row + 1) for number, (_, (row, col)) in enumerate(seen)],
        "info": {"idToLabels": {str(number): {"class": label} for number, (label, _) in enumerate(seen)}},
    }
    state = {
        "position": env.position,
        "orientation": int(env.heading),
        "web_chat": {"chat_control": [] if message is None else [{"type": "user", "message": message}]},
        "camera": {"frame": {"bounding_box_2d_tight": boxes}},
    }
    return {task: {robot: state}}


def questions(obs: Observation, world: World) -> Iterator[tuple[str, str, Robot, str]]:
    """(task, robot's name, robot, text) for each new message of type "user"."""
    where = "obs"
    try:
        for task, robots in obs.items():
            for name, state in robots.items():
                where = f"obs[{task!r}][{name!r}]"
                chat = _within(state, "web_chat", "chat_control") or ()
                if texts := [str(entry["message"]) for entry in chat if entry["type"] == "user"]:
                    robot = Robot(world.check_cell(as_cell(state["position"])), _heading(state), _seen(state))
                    yield from ((task, name, robot, text) for text in texts)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(
            f"{where} can't be read: {cause}. Compare it with what observe(env) gives."
        ) from None


def _within(data: Any, *keys: str) -> Any:
    for key in keys:
        data = None if data is None else data.get(key)
    return data


def _heading(state: Mapping[str, Any]) -> Action:
    names = {spelt: action for action in Action for spelt in (action.name.lower(), str(action.value))}
    if (spelt := str(getattr(state["orientation"], "name", state["orientation"])).lower()) not in names:
        raise ValueError("orientation must be left, down, right or up, or 0 to 3")
    return names[spelt]


def _seen(state: Mapping[str, Any]) -> tuple[tuple[str, Cell], ...] | None:
    if not (boxes := _within(state, "camera", "frame", "bounding_box_2d_tight")):
        return None
    named = {str(number): label for number, label in boxes["info"]["idToLabels"].items()}
    rows = ((named[str(int(row[0]))], (int(row[2]), int(row[1]))) for row in boxes["data"])
    return tuple((label if isinstance(label, str) else str(label["class"]), cell) for label, cell in rows)
