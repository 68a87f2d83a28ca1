"""Exercise 06: HTN planning."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from gridlab.course import Case, Task, same
from gridlab.htn import Domain, HtnPlanner

from .common import sizes

_EMPTY_TASK = (
    "a finished task taken for an action: A task with no subtasks has [], and only an action has None."
)
_FROM_THE_TOP = "re-planned from the top: Take the smallest task around the failure, not the largest."
_NO_CLIMBING = "a hopeless task chosen: If the task around the action is hopeless, go up another level."
_FIRST_ONLY = "no backtracking after a success: Try every method, also when an earlier one has worked."
_OVERDRAWN = "preconditions checked only at the end: The cash may not be below 0 after any action."


def _tree(random: Random, depth: int, above: list[str], record: list[tuple[str, list[str] | None]]) -> Any:
    """`record` gets each leaf as it is made: an action with the tasks above it, or an empty task with
    None.
    """
    name = f"{random.choice(['fetch', 'walk', 'tidy', 'serve'])}{len(record)}{'abcdefg'[len(above)]}"
    if above and (not depth or random.random() < 0.3):
        is_action = not record or random.random() < 0.75
        record.append((name, above if is_action else None))
        return name, None if is_action else []
    return name, [_tree(random, depth - 1, [*above, name], record) for _ in range(random.randint(2, 3))]


def _actions_of(random: Random) -> Iterator[Case]:
    for depth in sizes(1, 4, 7):
        record: list[tuple[str, list[str] | None]] = []
        tree = _tree(random, depth, [], record)
        yield Case(
            (tree,), [name for name, above in record if above], mistakes={_EMPTY_TASK: [n for n, _ in record]}
        )


def _to_replan(random: Random) -> Iterator[Case]:
    for depth in sizes(1, 4, 9):
        record: list[tuple[str, list[str] | None]] = []
        tree = _tree(random, depth, [], record)
        action, above = random.choice([(name, above) for name, above in record if above])
        good = random.randint(0, len(above))
        hopeless = {*above[good:], *(name for name in above[: max(good - 1, 0)] if random.random() < 0.3)}
        usable = [name for name in above if name not in hopeless]
        mistakes = {_FROM_THE_TOP: next(iter(usable), None), _NO_CLIMBING: above[-1]}
        yield Case((tree, action, hopeless), above[good - 1] if good else None, mistakes=mistakes)


def _every_plan(methods: dict[str, list[list[Any]]], cash: int) -> list[tuple[int, ...]]:
    """The package's planner meets them all, if a last action notes each and refuses it."""
    found: list[tuple[int, ...]] = []

    def pay(paid: tuple[int, ...], amount: int) -> Any:
        return (*paid, amount) if cash + sum(paid) + amount >= 0 else None

    def note(paid: tuple[int, ...]) -> None:
        found.append(paid)

    def ways(name: str, _: object) -> Iterator[list[Any]]:
        return ([(t,) if isinstance(t, str) else ("pay", t) for t in way] for way in methods[name])

    HtnPlanner(Domain([pay, note], {name: [partial(ways, name)] for name in methods})).plan(
        (), [("day",), ("note",)]
    )
    return found


def _all_plans(random: Random) -> Iterator[Case]:
    for size in sizes(1, 4, 9):
        names, amounts = (
            ["day", "shop", "travel", "lunch"][:size],
            random.sample([*range(-12, 0), *range(1, 9)], 16),
        )
        methods = {
            name: [
                random.sample([amounts.pop(), amounts.pop(), *names[n + 1 : n + 2]], 2 + (n + 1 < size))
                for _ in "ab"
            ]
            for n, name in enumerate(names)
        }
        cash = random.randint(4, 8 + 4 * size)
        plans, solvent = (
            _every_plan(methods, cash),
            {p for p in _every_plan(methods, 999) if cash + sum(p) >= 0},
        )
        mistakes = {_FIRST_ONLY: set(plans[:1]), _OVERDRAWN: solvent}
        yield Case(
            (methods, cash, ["day"]), [*map(list, plans)], partial(same, expected=frozenset(plans)), mistakes
        )


TASKS = [
    Task(
        "actions_of",
        "06",
        2,
        10,
        _actions_of,
        [
            "An action's list of actions is just itself.",
            "A task's list is the lists of its subtasks, joined. Test 'subtasks is None', not "
            "'not subtasks'.",
        ],
    ),
    Task(
        "to_replan",
        "06",
        3,
        20,
        _to_replan,
        [
            "First write a function that returns the names from the root down to the action, or None.",
            "Then go through those names backwards, leaving out the action itself.",
        ],
    ),
    Task(
        "all_plans",
        "06",
        5,
        25,
        _all_plans,
        [
            "Start from the lesson's find_plan, and make it return a list of plans. No tasks: "
            "[[]]. A failure: [].",
            "For an action, put it in front of each plan for the rest. For a task, join the "
            "lists of all its methods.",
        ],
    ),
]
