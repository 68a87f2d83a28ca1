"""Exercise 09: temporal logic."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from random import Random
from typing import Any

from gridlab.course import Case, Task
from gridlab.errors import InputError
from gridlab.verify import Names, holds, parse_formula

from .common import sizes

_FORWARDS = "looked ahead instead of back: 'Since' starts at the last state, and goes towards the first."
_WEAK = "b never needed: If b was never true, 'a since b' is false."
_TOO_EARLY = "an early visit allowed: F(a & F b) lets b come before a too. You need 'no b until a'."
_NEVER_ARRIVES = "not yet broken taken for satisfied: Something that is still owed at the end is not ok."
_OFF_BY_ONE = "the deadline is off by one: The last chance for water is the state k steps after the alarm."
_TOWNS_ONCE = "each town entered only once: The same town in another stage is a new pair. Remember pairs."
_START_UNREAD = "the start not read: The first town is state 0 of the trace, so it moves the machine too."


def _holds(formula: str, trace: list[set[str]], names: Any = "ab") -> bool:
    return holds(parse_formula(formula, Names(list(names))), [frozenset(state) for state in trace])


def _since(random: Random) -> Iterator[Case]:
    for size in sizes(1, 6, 12):
        trace = [
            {name for name, chance in (("a", 0.75), ("b", 0.25)) if random.random() < chance}
            for _ in range(size)
        ]
        mistakes = {_FORWARDS: _holds("a U b", trace), _WEAK: _holds("a W b", trace[::-1])}
        yield Case(("a", "b", trace), _holds("a U b", trace[::-1]), mistakes=mistakes)


def _fault(names: list[str], journeys: list[tuple[list[str], bool]], formula: Any) -> str:
    """Empty if the formula gives each journey its verdict."""
    try:
        parsed = parse_formula(formula, Names([*names, "hall"]))
    except InputError as error:
        return str(error)
    wrong = [(way, right) for way, right in journeys if holds(parsed, [frozenset([p]) for p in way]) != right]
    way, right = min(wrong, key=lambda each: len(each[0]), default=([], False))
    return f"It {'refuses' if right else 'accepts'} the journey {', '.join(way)}." if wrong else ""


def _in_order(random: Random) -> Iterator[Case]:
    for size in [*sizes(1, 4, 2), random.randint(5, 8)]:
        names = random.sample(["dog", "flower", "red", "library", "exit", "piano", "rock", "blue"], size)
        journeys = [random.choices([*names, "hall"], k=random.randint(1, 2 * size + 1)) for _ in range(60)]
        journeys += [names, ["hall", *names, *names[::-1]], ["hall", *names[:-1]], names[::-1] + names]
        firsts = [[place for place in dict.fromkeys(journey) if place != "hall"] for journey in journeys]

        def judging(verdicts: Any, names: list[str] = names, journeys: list[list[str]] = journeys) -> Any:
            fault = partial(_fault, names, list(zip(journeys, verdicts, strict=True)))
            return lambda formula: not fault(formula)

        mistakes = {
            _TOO_EARLY: judging(all(name in rest for name in names) for rest in map(iter, journeys)),
            _NEVER_ARRIVES: judging(first == names[: len(first)] for first in firsts),
        }
        wanted = f"a formula that holds exactly if the first visits are {', '.join(names)}"
        right = [first == names for first in firsts]
        explain = partial(_fault, names, list(zip(journeys, right, strict=True)))
        yield Case((names,), wanted, judging(right), mistakes, explain=explain)


def _deadline(random: Random) -> Iterator[Case]:
    def verdict(trace: list[set[str]], k: int) -> str:
        rule = f"G(alarm -> {' | '.join('X ' * n + 'water' for n in range(k + 1))})"
        now, later = (_holds(rule, each, ["alarm", "water"]) for each in (trace, [*trace, {"water"}]))
        return "ok" if now else "unfinished" if later else "violated"

    for size in sizes(1, 8, 14):
        trace = [{name for name in ("alarm", "water") if random.random() < 0.35} for _ in range(size)]
        right = verdict(trace, k := random.randint(1, 3))
        near = [verdict(trace, k - 1), verdict(trace, k + 1)]
        mistakes = {_NEVER_ARRIVES: right.replace("unfinished", "ok"), _OFF_BY_ONE: near.__contains__}
        yield Case((trace, k), right, mistakes=mistakes)


def _fewest_steps(random: Random) -> Iterator[Case]:
    """The towns lie along one road, so the answers follow from their places on it."""
    for size in sizes(3, 7, 3):
        towns = random.sample("ABCDEHKLMN", size)
        roads: dict[str, list[str]] = {town: [] for town in towns}
        for one, other in pairwise(towns):
            roads[one].append(other)
            roads[other].append(one)
        place = random.randrange(1, size - 1)
        first, start, last = towns[0], towns[place], towns[-1]
        ring = {**roads, first: [*roads[first], last], last: [*roads[last], first]}
        to_last, banned = size - 1 - place, {(0, towns[1]): 2, (0, first): 1}
        yield Case((roads, start, {(0, last): 1}, {1}), to_last)
        yield Case((roads, start, {(0, start): 1}, {1}), 0, mistakes={_START_UNREAD: 2})
        there_and_back = {(0, first): 1, (1, last): 2}
        yield Case((roads, start, there_and_back, {2}), place + size - 1, mistakes={_TOWNS_ONCE: None})
        yield Case((roads, last, banned, {1}), None)
        yield Case((ring, last, banned, {1}), 1)
        yield Case((ring, first, {(0, start): 1}, {1}), min(place, size - place))
        yield Case((roads, start, {(0, first): 1, (0, last): 2}, {1, 2}), min(place, to_last))
    # A search that gives up early fails on a long road.
    long_road = {f"T{n}": [f"T{near}" for near in (n - 1, n + 1) if 0 <= near <= 60] for n in range(61)}
    yield Case((long_road, "T0", {(0, "T60"): 1, (1, "T0"): 2}, {2}), 120, mistakes={_TOWNS_ONCE: None})


TASKS = [
    Task(
        "since",
        "09",
        2,
        10,
        _since,
        [
            "Go through reversed(trace).",
            "Meeting b settles it one way, and a state with neither a nor b settles it the other.",
        ],
    ),
    Task(
        "in_order",
        "09",
        4,
        20,
        _in_order,
        [
            "For two places: the second may not be visited until the first is, and the second must come.",
            "Say that for each neighbouring pair, with brackets round each part, and join the parts with &.",
        ],
    ),
    Task(
        "deadline",
        "09",
        4,
        25,
        _deadline,
        [
            "Remember only one thing: how long the oldest unanswered alarm has waited. That is "
            "your automaton's stage.",
            "In each state, note a new alarm first, and then water. If an alarm has now waited k "
            "steps, it is too late.",
        ],
    ),
    Task(
        "fewest_steps",
        "09",
        4,
        20,
        _fewest_steps,
        [
            "arrows.get((stage, town), stage) is the stage after entering a town. The start is entered too.",
            "Search breadth-first over (town, stage) pairs, with a dict from each pair to its steps.",
        ],
    ),
]
