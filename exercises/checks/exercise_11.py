"""Exercise 11: prompt evolution."""

from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np
from gridlab.course import Case, Task
from gridlab.evolve import neighbourhood
from gridlab.world import Cell, World

from .common import SWAPPED, sizes

_NO_WRAP = "no wrap-around: On a torus, the row above row 0 is the last one. Use %."
_UNEQUAL_TIES = "ties broken by position: Equal fitnesses must get equal chances. Give them their mean rank."
_WORST_FIRST = "the ranks upside down: The worst has rank 1, so that the best gets the largest slice."
_NEEDS_BOTH = "beaten only if worse at both: Equal in one and worse in the other is beaten too."


def _around(random: Random) -> Iterator[Case]:
    for size in [*sizes(3, 6, 6), *random.sample(range(7, 40), 4)]:
        rows, cols = random.sample([size, size + random.randint(1, 3)], 2)
        cell = random.choice([(0, 0), (rows - 1, cols - 1), (0, random.randrange(cols)), (1, 1)])

        def ring(rows: int, cols: int, cell: Cell = cell) -> set[Cell]:
            along = [
                neighbourhood((at, 0), 1, (length, 1)) for at, length in zip(cell, (rows, cols), strict=True)
            ]
            return {(a, b) for (a, _), (b, _) in product(*along)} - {cell}

        cells, turned = ring(rows, cols), ring(cols, rows)
        inside = {other for other in cells if abs(np.subtract(other, cell)).max() == 1}
        mistakes = {
            _NO_WRAP: inside,
            SWAPPED: lambda got, wrong=turned, own=cell: set(got) - {own} <= wrong and len(got) > 6,
        }
        yield Case(
            (cell, (rows, cols)), cells, None, mistakes, World((rows, cols)), {"agent": cell, "avoid": cells}
        )


def _rank_chances(random: Random) -> Iterator[Case]:
    for size in sizes(2, 6, 6):
        pairs, whole = list[tuple[float, float]](), size * (size + 1) / 2
        for value in sorted(random.sample(range(-40, 40), size)):
            tied = min(random.choice([1, 1, 2, 3]), size - len(pairs))
            pairs += [(value / 10, (len(pairs) + (tied + 1) / 2) / whole)] * tied
        random.shuffle(pairs)
        fitnesses, chances = ([pair[part] for pair in pairs] for part in (0, 1))
        has_ties = len(set(chances)) < size
        distinct = np.arange(1, size + 1) / whole
        mistakes = {
            _WORST_FIRST: [(size + 1) / whole - chance for chance in chances],
            _UNEQUAL_TIES: lambda got, distinct=distinct, tied=has_ties: (
                tied and np.allclose(sorted(got), distinct)
            ),
        }
        yield Case((fitnesses,), chances, mistakes=mistakes)


def _worth_keeping(random: Random) -> Iterator[Case]:
    for size in sizes(1, 5, 7):
        front = list(
            zip(
                sorted(random.sample(range(10, 40), size)),
                sorted(random.sample(range(5, 90), size)),
                strict=True,
            )
        )
        losses = random.choices([(0, 7), (3, 0), (2, 5)], k=size)
        beaten = [
            (right - fewer, words + more) for (right, words), (fewer, more) in zip(front, losses, strict=True)
        ]
        prompts = random.sample(front + beaten + front[:1] * (size % 2), 2 * size + size % 2)
        kept = {place for place, prompt in enumerate(prompts) if prompt in front}
        yield Case((prompts,), kept, mistakes={_NEEDS_BOTH: lambda got, kept=kept: set(got) > kept})


TASKS = [
    Task(
        "around",
        "11",
        2,
        10,
        _around,
        [
            "Try each change of -1, 0 and 1 to the row with each change to the column, except 0 and 0.",
            "In Python, -1 % 5 is 4, which is just what a torus needs.",
        ],
    ),
    Task(
        "rank_chances",
        "11",
        3,
        15,
        _rank_chances,
        [
            "A value's rank follows from how many values are below it, and how many are equal to it.",
            "With b below and e equal (itself included), the mean rank is b + (e + 1) / 2.",
        ],
    ),
    Task(
        "worth_keeping",
        "11",
        3,
        20,
        _worth_keeping,
        [
            "Write beats(a, b) first, and then keep what nothing beats.",
            "Two equal prompts don't beat each other, so both stay.",
        ],
    ),
    Task("judge_or_measure", "11", 2, 10),
]
