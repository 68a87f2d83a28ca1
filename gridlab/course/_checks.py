"""What a student calls in a lesson or an exercise."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

from gridlab.course._material import builtin_tasks
from gridlab.course._result import Result
from gridlab.course._task import Case, Task
from gridlab.course._trial import SOLVING_FOLDERS, try_out
from gridlab.errors import InputError
from gridlab.ui import Table
from gridlab.world import World, maze

# A notebook keeps its cases until it is restarted, so that a failing one stays put while it is being mended.
_SEED = secrets.token_hex()
_LATEST: dict[str, Result] = {}


def check(task: str, function: Any, *, seed: object = None) -> Result:
    """Try a function on the task's cases. The result shows the smallest that fails, and the hints."""
    found = _find(task)
    if found.rubric:
        raise InputError(f"{task} is a written task, which a person marks. Answer it in its text cell.")
    _LATEST[found.name] = try_out(found, function, _SEED if seed is None else seed)
    return _LATEST[found.name]


def quick_check(function: Callable[..., Any], cases: Iterable[Sequence[Any]]) -> Result:
    """Try a function on a few cases, for no points. A case is its arguments, and then the right answer.

    >>> quick_check(max, [(1, 2, 2), (5, 3, 5)])
    ✓ max: right.
    """
    made = [Case(tuple(arguments), expected) for *arguments, expected in cases]
    if not made:
        raise InputError("Give at least one case: its arguments, and then the right answer.")
    name = getattr(function, "__name__", "function")
    return try_out(Task(name, "", 0, 0, lambda _: made, may_use=list(SOLVING_FOLDERS)), function, _SEED)


def summary(exercise: str) -> Table:
    """The score so far for an exercise such as "03", from the latest `check` of each task."""
    tasks = [task for task in builtin_tasks().values() if task.exercise == exercise_number(exercise)]
    rows, score = [], 0
    for task in tasks:
        result = _LATEST.get(task.name)
        points = 0 if result is None else result.points
        state = "marked by a person" if task.rubric else "not checked" if result is None else result.status
        rows.append(
            [
                task.name,
                state.replace("blank", "not started"),
                f"{'?' if task.rubric else points} of {task.points}",
            ]
        )
        score += points
    total = f"{score} of {sum(task.points for task in tasks if not task.rubric)}"
    return Table(["task", "state", "points"], [*rows, ["Code tasks so far", "", total]])


def personal_world(student_id: str | int) -> World:
    """A 6x6 world with two dogs, the same for the same id in any letter case, and different for others."""
    items = ["dog", "dog", "flower", "two_flowers", "piano_music", "rock_music"]
    return maze(6, 6, seed=f"student {str(student_id).strip().casefold()}", loops=0.3, items=items)


def exercise_number(name: str | int) -> str:
    """ "03" for 3, "03" or "03_tsp"."""
    number, known = (
        str(name).partition("_")[0].zfill(2),
        sorted({task.exercise for task in builtin_tasks().values()}),
    )
    if number not in known:
        raise InputError(f"There is no exercise {name!r}. Use one of: {', '.join(known)}.")
    return number


def _find(name: str) -> Task:
    if not isinstance(name, str):
        raise InputError('Give the task\'s name first, in quotes: check("nearest", nearest).')
    if name not in builtin_tasks():
        close = "".join(f" Did you mean {other!r}?" for other in get_close_matches(name, builtin_tasks(), 1))
        raise InputError(f"There is no task {name!r}. Its name stands in its heading.{close}")
    return builtin_tasks()[name]
