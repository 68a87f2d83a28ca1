"""What a robot senses, and what an NPC can look up. Every tool only reads."""

import inspect
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from gridlab.errors import GridlabError, InputError, InstructionError
from gridlab.language.places import AbsentError, Place
from gridlab.language.reading import read_place
from gridlab.language.request import checked_instruction
from gridlab.llm import Tool, ToolCall
from gridlab.llm.calls import arguments_of
from gridlab.llm.tool_loop import Lookup
from gridlab.solvers import distance_matrix, distances_from, shortest_path
from gridlab.solvers.bfs import entrances, keys_needed
from gridlab.text import count_of, first_faults
from gridlab.world import Action, Cell, CustomGrid, World, field_of_view
from gridlab.world.cells import DIRECTIONS, as_cell, directions_along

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

    def side_of(self, cell: Cell) -> str:
        ahead, left = self.relative(cell)
        sides = []
        if ahead:
            sides.append(f"{abs(ahead)} {'ahead' if ahead > 0 else 'behind'}")
        if left:
            sides.append(f"{abs(left)} to the {'left' if left > 0 else 'right'}")
        return " and ".join(sides) or "right here"


def _labels(world: World, cell: Cell) -> list[str]:
    held = world.at(cell)
    named = [world.items[item].label for item in held.items]
    if held.colour:
        named.append(f"{held.colour} cell")
    if held.text:
        named.append(f"sign '{held.text}'")
    return named


def observe(
    env: CustomGrid, message: str | None = None, *, task: str = "task", robot: str = "robot"
) -> Observation:
    """The agent's observation. A box is (id, left, top, right, bottom), in cells from the grid's top left."""
    world, visible = env.world, field_of_view(env.world, env.position, env.heading)
    seen = [(label, cell) for cell in visible for label in _labels(world, cell)]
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
                texts = [str(entry["message"]) for entry in chat if entry["type"] == "user"]
                if texts:
                    robot = Robot(world.check_cell(as_cell(state["position"])), _heading(state), _seen(state))
                    yield from ((task, name, robot, text) for text in texts)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if isinstance(error, KeyError):
            cause = f"{error} is missing"
        else:
            cause = str(error).rstrip(".")
        raise InputError(
            f"{where} can't be read: {cause}. Compare it with what observe(env) gives."
        ) from None


def _within(data: Any, *keys: str) -> Any:
    for key in keys:
        data = None if data is None else data.get(key)
    return data


def _heading(state: Mapping[str, Any]) -> Action:
    names = {spelt: action for action in Action for spelt in (action.name.lower(), str(action.value))}
    spelt = str(getattr(state["orientation"], "name", state["orientation"])).lower()
    if spelt not in names:
        raise ValueError("orientation must be left, down, right or up, or 0 to 3")
    return names[spelt]


def _seen(state: Mapping[str, Any]) -> tuple[tuple[str, Cell], ...] | None:
    boxes = _within(state, "camera", "frame", "bounding_box_2d_tight")
    if not boxes:
        return None
    named = {str(number): label for number, label in boxes["info"]["idToLabels"].items()}
    rows = ((named[str(int(row[0]))], (int(row[2]), int(row[1]))) for row in boxes["data"])
    return tuple((label if isinstance(label, str) else str(label["class"]), cell) for label, cell in rows)


Result = dict[str, Any]
_MOST_LISTED = 12
_TURNS = ("", "turn left, ", "turn around, ", "turn right, ")


def found_in(result: Result) -> list[Result]:
    """Return the things that a tool's result names."""
    if "to" in result:
        return [result["to"]]
    return result.get("found") or result.get("ask_which") or []


class Tools:
    """The world as one robot has it. `people` says who stands where. Steps go around walls."""

    names: ClassVar[tuple[str, ...]] = ("find", "describe", "in_view", "nearby", "route")
    names_for_rooms: ClassVar[tuple[str, ...]] = ("inside", "distance")  # offered where there are rooms

    def __init__(self, world: World, robot: Robot, people: Mapping[str, Cell] | None = None) -> None:
        self.world, self.robot, self.people = world, robot, dict(people or {})

    def find(self, name: str) -> Result:
        """How many there are of an item, colour or sign, and where. Nearest first."""
        return self._listing(self.things_named(name))

    def describe(self, row: int, column: int) -> Result:
        """What is in one cell, and the directions in which one can leave it."""
        cell = self.world.check_cell((row, column))
        exits = [action.name.lower() for action in Action if self.world.move(cell, action) != cell]
        result: Result = {"cell": cell, "holds": self.labels_at(cell), "open": exits}
        room = self.world.room_at(cell)
        return result | {"room": room} if room else result

    def in_view(self) -> Result:
        """What the robot's camera sees now."""
        if self.robot.seen is None:
            raise InputError("This robot has no camera.")
        # Another camera's boxes may be in pixels, so a corner counts as a cell only if the thing is there.
        really_there = set(self._things_in(cell for _, cell in self.robot.seen if cell in self.world.cells))
        placed = [seen for seen in self.robot.seen if seen in really_there]
        others = [{"what": label} for label, cell in self.robot.seen if (label, cell) not in really_there]
        found = self._listing(placed)["found"] + others
        return {"count": len(self.robot.seen), "found": found[:_MOST_LISTED]}

    def nearby(self, steps: int = 3) -> Result:
        """Everything within that many steps of the robot."""
        occupied = {*self.world.cells, *self.people.values()}
        return self._listing(self._things_in(cell for cell in occupied if float(self._far[cell]) <= steps))

    def route(self, name: str) -> Result:
        """The shortest way to a thing, or a cell such as (0, 1). If several fit, ask which is meant."""
        found = self.find(name)["found"]
        if len({place["cell"] for place in found}) > 1:
            return {"ask_which": found}
        if not found or found[0]["steps"] is None:
            return {"no_way": found}
        path = shortest_path(self.world, self.robot.position, found[0]["cell"])
        facing, legs = self.robot.heading, []
        for action, run in groupby(DIRECTIONS[name] for name in directions_along(path)):
            legs.append(f"{_TURNS[(action - facing) % 4]}go {count_of(len(list(run)), 'step')} ahead")
            facing = action
        return {"to": found[0], "directions": ", then ".join(legs) or "stay where you are"}

    def inside(self, room: str) -> Result:
        """Everything in one room."""
        return self._listing(self._things_in(self._place(room).cells))

    def distance(self, start: str, end: str) -> Result:
        """The fewest steps between two things, rooms or cells, and the keys that this needs."""
        ends = [[at for _, at in self.things_named(name, whole_rooms=True)] for name in (start, end)]
        for name, cells in zip((start, end), ends, strict=True):
            if len({at for _, at in self.things_named(name)}) != 1:
                return {"ask_which": self.find(name)["found"]} if cells else self._listing([])
        keys = keys_needed(self.world, ends[0][0], ends[1])
        opened = self.world.opened_by(keys)
        near = [sorted(entrances(opened, cells) | set(cells[:1])) for cells in ends]
        steps = distance_matrix(opened, near[0] + near[1])[: len(near[0]), len(near[0]) :].min()
        if not set(ends[0]).isdisjoint(ends[1]):
            steps = 0
        return {"steps": _whole(steps), "needs": self._labels_of(keys)}

    def offered(self) -> list[Tool]:
        """The tools as a model gets them."""
        return [
            Tool(name, inspect.getdoc(getattr(self, name)) or "", self._schema(name).model_json_schema())
            for name in self._offered_names
        ]

    def call(self, call: ToolCall) -> Lookup:
        """A model's call is data: its name is looked up, and its arguments are validated."""
        result: Result
        try:
            if call.name not in (*self.names, *self.names_for_rooms):
                known = ", ".join(self._offered_names)
                raise InputError(f"There is no tool {call.name[:60]!r}. Use one of: {known}.")
            schema = self._schema(call.name)
            given = schema.model_validate(arguments_of(call, schema.model_json_schema()))
            result = getattr(self, call.name)(**given.model_dump())
        except ValidationError as error:
            result = {"error": f"Bad arguments. {first_faults(error)}."}
        except GridlabError as error:
            result = {"error": str(error)[:400]}
        return Lookup(call.name[:60], call.arguments[:400], result)

    def look_up(self, tool: str, **arguments: object) -> Lookup:
        """Call a tool as a model would."""
        return self.call(ToolCall(tool, json.dumps(arguments, ensure_ascii=False)))

    @property
    def _offered_names(self) -> tuple[str, ...]:
        return self.names + self.names_for_rooms if self.world.rooms else self.names

    def _labels_of(self, kinds: list[str]) -> list[str]:
        return [self.world.items[kind].label for kind in kinds]

    @cached_property
    def _far(self) -> NDArray[np.float64]:
        return distances_from(self.world, self.robot.position)

    def _schema(self, name: str) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for each in inspect.signature(getattr(self, name)).parameters.values():
            kind = Any if each.annotation is each.empty else each.annotation
            fields[each.name] = kind, ... if each.default is each.empty else each.default
        return create_model(name, __config__=ConfigDict(extra="forbid"), **fields)

    def labels_at(self, cell: Cell) -> list[str]:
        people = [who for who, at in self.people.items() if at == cell]
        return _labels(self.world, cell) + people

    def _things_in(self, cells: Iterable[Cell]) -> list[tuple[str, Cell]]:
        return [(label, cell) for cell in cells for label in self.labels_at(cell)]

    def _place(self, name: str) -> Place:
        try:
            return read_place(name, self.world, self.robot.position)
        except AbsentError:
            raise
        except InstructionError:
            things = dict.fromkeys(label for label, _ in self._things_in(self.world.cells))
            known = [*self.world.rooms, *things][:40]
            raise InputError(f"I don't know {name[:60]!r}. I know: {', '.join(known)}.") from None

    def things_named(self, name: str, whole_rooms: bool = False) -> list[tuple[str, Cell]]:
        """Return a label and a cell for each thing that fits. A room's cell is its nearest, or each one."""
        plain = re.sub(r"(?i)^the\s+", "", checked_instruction(name)).casefold()
        people = [(who, at) for who, at in self.people.items() if who.casefold() == plain]
        if people:
            return people
        try:
            place = self._place(name)
        except AbsentError:
            if re.search(r"(?i)\b(?:in|im)\b", name) and not self.world.rooms:  # a sign is only one cell
                raise InputError("I don't know rooms, only cells. Ask for the thing by itself.") from None
            return []
        if place.is_a_room and whole_rooms:
            return list(zip(place.labels, place.cells, strict=True))
        if place.is_a_room:
            far = distances_from(self.world.opened_by(self.world.items), self.robot.position)
            rooms = replace(place, every=True).stops
            return [(room.label, min(room.cells, key=lambda cell: far[cell])) for room in rooms]
        found = []
        for stop in place.stops:
            for cell in map(self.world.check_cell, stop.cells):
                kinds = [kind for kind in self.world.at(cell).items if kind in place.kinds]
                labels = self._labels_of(kinds)
                if stop.label == str(cell):  # a cell goes by what is in it
                    labels = labels or self.labels_at(cell)[:1]
                found += [(label, cell) for label in labels or [stop.label]]
        return found

    def _listing(self, things: list[tuple[str, Cell]]) -> Result:
        nearest = sorted(things, key=lambda thing: (self._far[thing[1]], thing[1], thing[0]))[:_MOST_LISTED]
        return {"count": len(things), "found": [self.entry_for(label, cell) for label, cell in nearest]}

    def entry_for(self, label: str, cell: Cell) -> Result:
        """Return what a tool says of one thing."""
        steps = _whole(self._far[cell])
        entry: Result = {"what": label, "cell": cell, "side": self.robot.side_of(cell), "steps": steps}
        room, colour = self.world.room_at(cell), self.world.at(cell).colour
        if room and room != label:
            entry["room"] = room
        keys = keys_needed(self.world, self.robot.position, [cell]) if steps is None else []
        if keys:
            entry["needs"] = self._labels_of(keys)
        if colour and colour not in label:
            entry["floor"] = colour
        return entry


def _whole(steps: float) -> int | None:
    """JSON has no infinity, so None says that no way leads there."""
    return int(steps) if np.isfinite(steps) else None
