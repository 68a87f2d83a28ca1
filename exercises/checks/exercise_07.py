"""Exercise 07: HTN planning with a model."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from math import cos, sin
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.world import Action, Cell

from .common import sizes, world_around

_ALL_REPEATS = (
    "every repeat removed: A step may come back later. Only a repeat right after itself is a stutter."
)
_CIRCLE = "a circle let through: A list that holds the task itself can never be finished."
_REVERSALS = "only direct reversals cut: Right, down, left, up is a loop too. Keep track of the cells."
_SIMILAR = "similar taken for right: The most alike plan may not work. Ask works(name)."
_UNSCALED = "long vectors favoured: Divide the dot product by the lengths of both vectors."
_GOAL_UNCHECKED = "the goal never checked: Steps that all work can still miss the point."
_STILL_HELD = "carried taken for delivered: A thing in the robot's hand lies in no place."
_TWO_HANDS = "a full hand ignored: The robot can't pick a thing up while it carries another."
_OFFSETS = {action.name.lower(): action.offset for action in Action}


def _tidy(random: Random) -> Iterator[Case]:
    phrases = [
        f"{verb} the {noun}" for verb in ("go to", "pick up", "drop") for noun in ("dog", "key", "dr. who")
    ]
    for number, size in enumerate(sizes(1, 6, 6)):
        task, *others = random.sample(phrases, 4)
        steps = [step for step, _ in groupby(random.choices(others, k=size) + [task] * (number % 3 == 2))]
        messy = []
        for step in steps:
            spellings = [step, f" {step.capitalize()}. ", step.upper(), f"...{step} ."]
            messy += [
                each
                for _ in range(random.randint(1, 2))
                for each in (random.choice(spellings), " ")[: random.randint(1, 2)]
            ]
        mistakes = {_CIRCLE: steps, _ALL_REPEATS: list(dict.fromkeys(steps))}
        yield Case((task.capitalize(), messy), None if task in steps else steps, mistakes=mistakes)


def _cells(moves: Any) -> list[Cell]:
    return [(row, col) for row, col in np.cumsum([(0, 0), *(_OFFSETS[m] for m in moves)], axis=0).tolist()]


def _is_cut(moves: list[str], wholly: bool, answer: Any) -> bool:
    cells, walked = _cells(answer), _cells(moves)
    simple = (
        len(set(cells)) == len(cells)
        if wholly
        else all(a != b for a, b in zip(cells, cells[2:], strict=False))
    )
    return simple and cells[-1] == walked[-1] and set(pairwise(cells)) <= set(pairwise(walked))


def _cut_loops(random: Random) -> Iterator[Case]:
    for size in sizes(2, 12, 4):
        moves, at = random.choices(list(_OFFSETS), k=size), random.randint(0, size)
        moves[at:at] = (list(_OFFSETS) * 2)[size % 4 :][:4] if size > 3 else []
        world, path = world_around(_cells(moves))
        wanted = "some of these moves, ending in the same cell and entering no cell twice"
        yield Case(
            (moves,),
            wanted,
            partial(_is_cut, moves, True),
            {_REVERSALS: partial(_is_cut, moves, False)},
            world,
            {"path": path},
        )


def _reuse(random: Random) -> Iterator[Case]:
    # A short vector that points the right way, against a long one that nearly does.
    yield Case(({"A": [9, 3], "B": [0.1, 0]}, [1, 0], _Works("AB")), "B", mistakes={_UNSCALED: "A"})
    for size in sizes(2, 6, 8):
        names, facing = random.sample("ABCDEFGH", size), random.uniform(0, 6)
        angles = sorted(random.sample(range(1, 30), size))  # so the names stand in order of likeness
        lengths = [random.uniform(1, 9) for _ in names]
        vectors = [
            [round(length * part(facing + random_sign * angle / 10), 3) for part in (cos, sin)]
            for angle, length, random_sign in zip(
                angles, lengths, random.choices([1, -1], k=size), strict=True
            )
        ]
        working = [name for name in names if random.random() < 0.6]
        library, query = (
            dict(sorted(zip(names, vectors, strict=True))),
            [round(cos(facing), 3), round(sin(facing), 3)],
        )
        longest = max(working, key=lambda name: float(np.dot(library[name], query)), default=None)
        yield Case(
            (library, query, _Works(working)),
            next(iter(working), None),
            mistakes={_SIMILAR: names[0], _UNSCALED: longest},
        )


class _Works(frozenset[str]):
    __call__ = frozenset.__contains__

    def __repr__(self) -> str:
        return f"a function that is true for {sorted(self)}"


def _judge_subtasks(random: Random) -> Iterator[Case]:
    """Each case is a right recipe with one designed fault, so its verdict needs no simulator."""
    for _ in range(4):
        thing, other = random.sample(["key", "lamp", "red cup", "book", "dog"], 2)
        here, there, away = random.sample(["hall", "shed", "back yard", "attic", "library"], 3)
        go, pick, carry, drop = f"go to {here}", f"pick up {thing}", f"go to {there}", f"drop {thing}"
        right, second = [go, pick, carry, drop], [f"pick up {other}", f"go to {away}", f"drop {other}"]
        one, both = {thing: there}, {thing: there, other: away}
        recipes: list[tuple[list[str], dict[str, str], str, dict[str, str]]] = [
            ([], {thing: here}, "ok", {}),
            ([], one, "not achieved", {_GOAL_UNCHECKED: "ok"}),
            ([pick], one, "can't be done", {}),
            ([drop], one, "can't be done", {}),
            ([go, f"pick up {away}"], one, "can't be done", {}),
            ([go, f"admire {thing}"], one, "not primitive", {}),
            ([pick, f"admire {thing}"], one, "can't be done", {}),
            ([go, pick], {thing: here}, "not achieved", {_STILL_HELD: "ok", _GOAL_UNCHECKED: "ok"}),
            ([go, pick, carry], one, "not achieved", {_STILL_HELD: "ok", _GOAL_UNCHECKED: "ok"}),
            ([go, pick, drop, carry], one, "not achieved", {_GOAL_UNCHECKED: "ok"}),
            ([go, pick, carry, f"drop {other}"], one, "can't be done", {}),
            ([go, pick, second[0]], one, "can't be done", {_TWO_HANDS: "not achieved"}),
            (right, one, "ok", {}),
            (right, both, "not achieved", {_GOAL_UNCHECKED: "ok"}),
            ([*right, drop], one, "can't be done", {}),
            ([*right, "rest"], one, "not primitive", {}),
            ([*right, go, pick], one, "can't be done", {}),
            ([*right, pick, go, drop], one, "not achieved", {_GOAL_UNCHECKED: "ok"}),
            ([*right, go, *second], both, "ok", {}),
        ]
        for subtasks, goal, verdict, mistakes in sorted(recipes, key=lambda r: (len(r[0]), random.random())):
            yield Case(({thing: here, other: here}, subtasks, goal), verdict, mistakes=mistakes)


TASKS = [
    Task(
        "tidy",
        "07",
        2,
        10,
        _tidy,
        [
            "Write one function that gives a text its plain spelling, and use it on the task too.",
            "Drop the blanks first. Then keep a step only if it differs from the last one kept.",
        ],
    ),
    Task(
        "cut_loops",
        "07",
        4,
        20,
        _cut_loops,
        [
            "Keep two lists side by side: the moves so far, and the cells that they pass through.",
            "When a move leads to a cell that is already in the list, cut both lists back to that place.",
        ],
    ),
    Task(
        "reuse",
        "07",
        2,
        15,
        _reuse,
        [
            "math.hypot(*vector) is a vector's length.",
            "Sort the names by cosine, the highest first, and return the first for which "
            "works(name) is true.",
        ],
    ),
    Task(
        "judge_subtasks",
        "07",
        4,
        25,
        _judge_subtasks,
        [
            "Keep three things: where the robot is, what it holds, and a copy of `lying`.",
            "Picking a thing up takes it out of that dict, and dropping it puts it back in. "
            "words.removeprefix('pick up ') gives the thing.",
        ],
    ),
    Task("unverified", "07", 2, 10),
]
