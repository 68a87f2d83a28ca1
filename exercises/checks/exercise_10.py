"""Exercise 10: a guide to ask."""

import json
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.npc import Robot
from gridlab.world import Action, Cell, World

from .common import SWAPPED, sizes, world_around

_MIRRORED = "left and right mirrored: Facing down the board, the robot's left is the board's right."
_NO_HEADING = "the heading ignored: 'Ahead' is up the board only for a robot that faces up."
_TRUSTING = (
    "a model's call trusted: Its name, its JSON and its types can each be wrong, and true is not an int."
)
_LONG_TURN = "three turns for one: One turn to the right does what three to the left do."
_TURNS = {"left": 1, "right": -1, "forward": 0}


def _pointed_at(random: Random) -> Iterator[Case]:
    for number, size in enumerate(sizes(2, 5, 8)):
        world, heading = World((size, size + 1)), Action(number % 4)
        here, there = random.sample(world.free_cells, 2)
        ahead, left = Robot(here, heading).relative(there)
        on_the_line = np.add(here, np.multiply(heading.offset, ahead))
        mistakes = {
            _MIRRORED: 2 * on_the_line - there,
            _NO_HEADING: (here[0] - ahead, here[1] - left),
            SWAPPED: there[::-1],
        }
        overlays = {"agent": here, "heading": heading, "targets": [there]}
        yield Case((here, heading.name.lower(), ahead, left), there, None, mistakes, world, overlays)


def _follows(path: list[Cell], heading: int, most: float, commands: Any) -> bool:
    walked = path[:1]
    for command in commands:
        heading = (heading + _TURNS[command]) % 4
        if command == "forward":
            walked.append(
                (walked[-1][0] + Action(heading).offset[0], walked[-1][1] + Action(heading).offset[1])
            )
    return walked == path and len(commands) <= most


def _commands(random: Random) -> Iterator[Case]:
    for size in sizes(1, 6, 6):
        facing = heading = random.choice(list(Action))
        commands, cells = [], [(0, 0)]
        for _ in range(size):
            turns = random.choice([[], ["left"], ["right"], ["right", "right"]])
            facing = Action((facing + sum(map(_TURNS.__getitem__, turns))) % 4)
            commands += [*turns, "forward"]
            cells.append((cells[-1][0] + facing.offset[0], cells[-1][1] + facing.offset[1]))
        world, path = world_around(cells)
        follows, overlays = (
            partial(_follows, path, heading),
            {"path": path, "agent": path[0], "heading": heading},
        )
        mistakes = {_LONG_TURN: partial(follows, np.inf)}
        yield Case(
            (path, heading.name.lower()), commands, partial(follows, len(commands)), mistakes, world, overlays
        )


def _safe_call(random: Random) -> Iterator[Case]:
    def count(name: str) -> int:
        return len(name) + secret

    def far(row: int, column: int) -> int:
        return row * secret + column

    secret, tools = (
        random.randint(2, 99),
        {"count": (count, {"name": str}), "far": (far, {"row": int, "column": int})},
    )
    for _ in range(3):
        row, column, word = random.randrange(9), random.randrange(9), "o" * random.randint(1, 9)
        calls: list[tuple[str, Any, Any]] = [
            ("count", {"name": word}, count(word)),
            ("far", {"column": column, "row": row}, far(row, column)),
            ("delete", {"name": word}, "error"),
            ("far", {"row": row}, "error"),
            ("count", {"name": word, "force": 1}, "error"),
            ("far", {"row": str(row), "column": word}, "error"),
            ("far", {"row": True, "column": column}, "error"),
            ("count", {"name": [word]}, "error"),
            ("count", ["name"], "error"),
            ("count", None, "error"),
        ]
        texts = [(name, json.dumps(given), right) for name, given, right in calls] + [
            ("count", '{"name": "do', "error")
        ]
        for name, text, right in texts:
            yield Case(
                (tools, name, text), right, mistakes={_TRUSTING: lambda _: True} if right == "error" else {}
            )


TASKS = [
    Task(
        "pointed_at",
        "10",
        2,
        10,
        _pointed_at,
        [
            "You need two offsets: one step forward, and one step to the left.",
            "If forward is (down, right), then left is (-right, down). Add each to the position "
            "that many times.",
        ],
    ),
    Task(
        "commands",
        "10",
        3,
        20,
        _commands,
        [
            "List the four directions clockwise. The turn is the difference of two places in "
            "that list, modulo 4.",
            "A difference of 3 is one turn to the left. After each step, the robot faces the way "
            "that it went.",
        ],
    ),
    Task(
        "safe_call",
        "10",
        3,
        20,
        _safe_call,
        [
            "Check in this order: the name, the JSON, that it is a dict, its keys, and the type "
            "of each value.",
            "isinstance(True, int) is true in Python. Compare type(value) instead.",
        ],
    ),
    Task("read_only", "10", 2, 10),
]
