"""Exercise 08: verification with Z3."""

from collections.abc import Iterator
from itertools import product
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.errors import need

from .common import POSSIBLE, sizes

_EXPLOSION = "a contradiction taken for proof: First ask whether any world fits what is known."
_ALL_OFF = "unknown taken for false: A lamp that nothing has set may be on or off."


def _formulas(random: Random, size: int, count: int) -> tuple[list[Any], list[Any], list[list[int]]]:
    """Variables, random clauses for Z3, and the same clauses as signed numbers."""
    z3 = need("z3")
    variables = [z3.Bool(name) for name in "abcde"[:size]]
    clauses = [
        [
            n * random.choice([1, -1])
            for n in random.sample(range(1, size + 1), random.randint(1, min(size, 2)))
        ]
        for _ in range(count)
    ]
    literals = [
        [variables[n - 1] if n > 0 else z3.Not(variables[-n - 1]) for n in clause] for clause in clauses
    ]
    return variables, [z3.Or(each) if len(each) > 1 else each[0] for each in literals], clauses


def _worlds(size: int, clauses: list[list[int]]) -> list[tuple[bool, ...]]:
    every = product([False, True], repeat=size)
    return [world for world in every if all(any(world[abs(n) - 1] == (n > 0) for n in c) for c in clauses)]


def _status(random: Random) -> Iterator[Case]:
    for size in sizes(1, 4, 2):
        for wanted in random.sample(["proved", "refuted", "open", "contradiction"], 4):
            found = None
            while found != wanted:
                _, formulas, clauses = _formulas(random, size, random.randint(1, size + 2))
                fitting, agreeing = (len(_worlds(size, part)) for part in (clauses[1:], clauses))
                found = {fitting: "proved", 0: "refuted" if fitting else "contradiction"}.get(
                    agreeing, "open"
                )
            mistakes = (
                {POSSIBLE: "proved"} if wanted == "open" else {_EXPLOSION: ("proved", "refuted").__contains__}
            )
            yield Case(
                (formulas[1:], formulas[0]),
                wanted,
                mistakes=mistakes if wanted in ("open", "contradiction") else {},
            )


def _forced(random: Random) -> Iterator[Case]:
    for size in sizes(2, 5, 7):
        variables, formulas, clauses = _formulas(random, size, size)
        if worlds := _worlds(size, clauses):
            columns = zip("abcde", zip(*worlds, strict=True), strict=False)
            forced = {name: values[0] for name, values in columns if len(set(values)) == 1}
            yield Case(
                (formulas, variables),
                forced,
                mistakes={POSSIBLE: lambda got, sure=forced: len(got) > len(sure)},
            )


def _lamp_zero(size: int, plan: list[tuple[Any, ...]]) -> Any:
    """With all lamps off at first, and with each one on by itself.

    Every step is linear, so that tells all.
    """
    lamps = np.eye(size + 1, dtype=bool)[1:]
    for name, i, *other in plan:
        source = lamps[other[0]] if other else True
        lamps[i] = source ^ (lamps[i] & name.startswith("flip"))
    return lamps[0]


def _always_lit(random: Random) -> Iterator[Case]:
    for size in [*sizes(2, 4, 4), 100]:
        plans: list[list[tuple[Any, ...]]] = [
            [("flip_if", 0, size - 1), ("flip", 0)],
            # Two unknowns that cancel out, and two that differ only if the lamps began unlike.
            [("copy", 0, size - 1), ("flip_if", 0, size - 1), ("flip", 0)],
            [("copy", 0, size - 1), ("flip_if", 0, size - 2), ("flip", 0)],
        ]
        plans = plans[: 2 if size == 2 else 3]
        for wanted in random.sample([{True}, {False, True}, {False}], 3):
            plan: list[tuple[Any, ...]] = []
            while not plan or set(_lamp_zero(size, plan).tolist()) != wanted:
                names = random.choices(
                    ["on", "flip", "copy", "flip_if"], k=random.randint(1, min(2 * size, 8))
                )
                used = [0, *random.sample(range(1, size), min(size - 1, 3))]
                plan = [(name, *random.sample(used, 1 if name in ("on", "flip") else 2)) for name in names]
            plans.append(plan)
        for plan in plans:
            lit = _lamp_zero(size, plan)
            yield Case(
                (size, plan), bool(lit.all()), mistakes={_ALL_OFF: bool(lit[0]), POSSIBLE: bool(lit.any())}
            )


TASKS = [
    Task(
        "status",
        "08",
        2,
        10,
        _status,
        [
            "Ask Z3 two questions: can the claim be true, and can it be false?",
            "Two questions have four pairs of answers, one for each word.",
        ],
    ),
    Task(
        "forced",
        "08",
        3,
        15,
        _forced,
        [
            "A variable is forced to be true if no world that fits has it false.",
            "Use your status on each variable. str(variable) is its name.",
        ],
    ),
    Task(
        "always_lit",
        "08",
        5,
        25,
        _always_lit,
        [
            "Keep a list with a Z3 formula for each lamp. At the start, each is a Bool of its own.",
            "A step replaces one formula: by BoolVal(True), Not(...), the other lamp's, or "
            "Xor(...). Then prove lamp 0.",
        ],
    ),
]
