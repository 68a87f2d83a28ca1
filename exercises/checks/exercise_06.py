"""Exercise 06: HTN planning."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from gridlab.course import Case, Task, same
from gridlab.htn import Domain, HtnPlanner
from gridlab.world import Cell, World

from .common import sizes, small_maze

_EMPTY_TASK = (
    "a finished task taken for an action: A task with no subtasks has [], and only an action has None."
)
_FULL_HAND = (
    "a full hand ignored: The robot has one hand. Put down what it holds, and fetch that again later."
)
_LEFT_BEHIND = "its own thing left behind: At the end, the robot must hold what it held at the start."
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


def _swap_fault(world: World, here: Cell, carrying: str | None, a: str, b: str, subtasks: Any) -> str:
    """Carry the subtasks out, and return what goes wrong, or an empty text."""
    if not (world.find(a) and world.find(b)):
        return "" if subtasks is None else "One of the two isn't on the board, so the method doesn't apply."
    now, held = world, carrying
    for number, (name, argument) in enumerate(subtasks, start=1):
        if name == "walk" and argument in world.free_cells:
            here = argument
        elif name == "pick" and held:
            return f"The hand is full at subtask {number}: it holds the {held}."
        elif name == "pick" and argument in now.at(here).items:
            now, held = now.without_item(here, argument), argument
        elif name == "drop" and held and argument == held:
            now, held = now.with_item(here, held), None
        else:
            return f"Subtask {number}, {(name, argument)}, can't be done at {here}."
    if (now.find(a), now.find(b)) != (world.find(b), world.find(a)):
        return f"The {a} and the {b} have not changed places."
    if held != carrying:
        return f"The robot ends with {held} in its hand, and began with {carrying}."
    moved = [item for item in world.items if item not in (a, b) and now.find(item) != world.find(item)]
    return f"The {moved[0]} has moved too." if moved else ""


def _swap(random: Random) -> Iterator[Case]:
    for size in sizes(2, 4, 2):
        for holds, missing in [(False, ""), (True, ""), (False, "a"), (True, "b")]:
            a, b, other, own = random.sample(["dog", "flower", "piano_music", "rock_music"], 4)
            world = small_maze(random, size)
            here, *cells = random.sample(world.free_cells, 4)
            for role, item, cell in zip("abc", [a, b, other], cells, strict=True):
                world = world if role == missing else world.with_item(cell, item)
            arguments = (world, here, own if holds else None, a, b)
            fault = partial(_swap_fault, *arguments)
            mistakes = {
                _FULL_HAND: lambda got, fault=fault: fault(got).startswith("The hand is full"),
                _LEFT_BEHIND: lambda got, fault=fault: fault(got).startswith("The robot ends with"),
            }
            yield Case(
                arguments,
                None if missing else f"subtasks that swap the {a} and the {b}",
                lambda got, fault=fault: not fault(got),  # type: ignore[misc]
                mistakes,
                world,
                {"agent": here},
                fault,
            )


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
        "swap",
        "06",
        3,
        20,
        _swap,
        [
            "Look both cells up first. Then carry a to b's cell, and b to a's.",
            "If the hand is full, put one subtask before all that, and two after it.",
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
