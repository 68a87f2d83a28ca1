"""Exercise 08: verification, and the repair loop."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from math import inf
from random import Random
from typing import Any

from gridlab import errors
from gridlab.course import Case, Task, recording
from gridlab.evaluation import LabelledWish, make_wishes
from gridlab.evaluation.bank import reply_bank
from gridlab.evaluation.fetching import (
    fewest_moves,
    names_in,
    obstacle,
    shortest_tour,
    tour_as_listed,
)
from gridlab.text import and_list, shortened
from gridlab.world import Picture

from .common import NO_WAY_HOME, POSSIBLE, sizes

_EXPLOSION = "a contradiction taken for proof: First ask whether any world fits what is known."
_AS_LISTED = "the things fetched as listed: The robot may take them in any order, so find the best one."
_MOST_CALLS = 6


def _formulas(random: Random, size: int, count: int) -> tuple[list[Any], list[Any], list[list[int]]]:
    """Variables, random clauses for Z3, and the same clauses as signed numbers."""
    z3 = errors.need("z3")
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


def _refurnished(wish: LabelledWish, random: Random) -> LabelledWish:
    """Return the wish with its things in other places, and a battery with four steps to spare."""
    world = wish.world
    while True:
        spots = random.sample([cell for cell in world.free_cells if cell != world.start], len(world.cells))
        moved = world.with_changes(cells=dict(zip(spots, world.cells.values(), strict=True)))
        best = fewest_moves(replace(wish, world=moved), wish.labels)
        if best < inf:
            return replace(wish, world=moved, best=int(best), battery=int(best) + 4)


def _moves_needed(random: Random) -> Iterator[Case]:
    wishes = make_wishes(12, split="tuning", needs=3, seed=random.getrandbits(32))
    heavy = next(wish for wish in make_wishes(12, split="tuning", needs=3) if "sofa" in wish.things)
    problems = [(heavy, []), (heavy, ["unicorn"]), (heavy, ["dog"])]
    problems += [(_refurnished(heavy, random), ["sofa"]) for _ in range(3)]
    problems += [(wish, random.sample(wish.things, size)) for size in (1, 2, 3, 3) for wish in wishes]
    for wish, things in problems:
        is_possible = not any(obstacle(wish, thing) for thing in things)
        right = len(shortest_tour(wish, things)) - 1 if is_possible else None
        mistakes: dict[str, Any] = {}
        if is_possible:
            mistakes[_AS_LISTED] = len(tour_as_listed(wish, things)) - 1
            mistakes[NO_WAY_HOME] = lambda got, right=right: got < right
        yield Case(
            (wish.world, tuple(wish.avoid), things), right, None, mistakes, wish.world, {"avoid": wish.avoid}
        )


@dataclass
class Dialogue:
    """One wish, and what the student's loop has asked the bank about it."""

    wish: LabelledWish
    replies: dict[str, list[str]]
    asked: list[tuple[str, str]] = field(default_factory=list)  # a need, and the reply
    broken_rule: str = ""

    def ask(self, need: str) -> str:
        times = [each for each, _ in self.asked].count(need)
        if need not in self.replies:
            self.broken_rule = f"{need!r} is not one of the needs."
        elif len(self.asked) == _MOST_CALLS:
            self.broken_rule = f"The loop made more than {_MOST_CALLS} calls."
        elif times == len(self.replies[need]):
            self.broken_rule = f"The loop asked more than {times} times for {need}."
        if self.broken_rule:
            raise ValueError(self.broken_rule)
        self.asked.append((need, self.replies[need][times]))
        return self.replies[need][times]

    def fault(self, things: Any) -> str:
        if self.broken_rule or things is None:
            return self.broken_rule
        if len(things) != len(set(things)) or len(things) != len(self.wish.needs):
            return f"{list(things)} is not a different thing for each need."
        if not set(things) <= {name for _, reply in self.asked for name in names_in(reply)}:
            return f"The model didn't name all of {list(things)}."
        reasons = [reason for thing in things if (reason := obstacle(self.wish, thing))]
        if not reasons and (moves := len(shortest_tour(self.wish, things)) - 1) > self.wish.battery:
            reasons.append(f"The tour takes {moves} moves, and the battery allows {self.wish.battery}.")
        return " ".join([f"The loop let {list(things)} through.", *reasons]) if reasons else ""

    def score(self, things: Any) -> float:
        return 100 if things and self.wish.is_met_by(things) else 0

    def _what_was_possible(self) -> str:
        named: dict[str, list[str]] = {need: [] for need in self.wish.needs}
        for need, reply in self.asked:
            named[need] += names_in(reply)
        moves = fewest_moves(self.wish, list(named.values()))
        if moves == inf:
            return "No plan. One need has no thing that can be fetched"
        return f"No plan. Best tour of the named things: {moves}. Battery: {self.wish.battery}"

    def film(self, things: Any) -> list[Picture]:
        wish, frames = self.wish, []
        for number, (need, reply) in enumerate(self.asked, start=1):
            cells = [
                cell for name in wish.things if name in names_in(reply) for cell in wish.world.find(name)
            ]
            title = f"Call {number}, {need}: {shortened(reply, 24)}"
            frames.append(wish.draw(agent=wish.world.start, targets=cells, title=title, cell_size=62))
        if things is None or self.fault(things):
            title = self._what_was_possible() if things is None else "The plan breaks a rule"
            return [*frames, wish.draw(agent=wish.world.start, title=title, cell_size=62)]
        path = shortest_tour(wish, things)
        for steps, here in enumerate(path):
            title = f"Fetching {and_list(things)}. Battery: {wish.battery - steps}"
            frames.append(wish.draw(agent=here, trail=path[: steps + 1], title=title, cell_size=62))
        return frames


def _repair_loop(random: Random) -> Iterator[Case]:
    for stocked, replies in _bank() * 5:
        dialogue = Dialogue(wish := _refurnished(stocked, random), replies)
        yield Case(
            (
                wish.world,
                tuple(wish.avoid),
                wish.battery,
                list(wish.needs),
                lambda need, to=dialogue: to.ask(need),
            ),
            "a list of three things, or None",
            lambda things, dialogue=dialogue: not dialogue.fault(things),  # type: ignore[misc]
            world=wish.world,
            overlays={"avoid": wish.avoid},
            explain=dialogue.fault,
            score=dialogue.score,
            film=dialogue.film,
        )


@cache
def _bank() -> list[tuple[LabelledWish, dict[str, list[str]]]]:
    return reply_bank(recording("08_verification_fol.bank", "SmolLM3-3B"))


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
        "moves_needed",
        "08",
        3,
        15,
        _moves_needed,
        [
            "First rule out what isn't there or can't be carried. Then try every order of the things.",
            "A thing that is out of reach makes every tour inf steps long.",
        ],
        may_use=["solvers"],
    ),
    Task(
        "repair_loop",
        "08",
        6,
        25,
        _repair_loop,
        [
            "Ask once for each need. If one of the things can't be fetched at all, ask again for its need.",
            "Keep every thing that the model has named, and try all the combinations after each call.",
            "Spend each call where it helps most: on the need whose nearest thing is farthest away.",
        ],
        may_use=["solvers"],
        thresholds=[10, 60, 80],
        measure="the share of the wishes that your loop meets",
    ),
]
