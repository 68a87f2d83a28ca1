"""What a student calls in a lesson or an exercise."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from gridlab.course.answers import SOLVING_FOLDERS, NoAnswer
from gridlab.course.folder import current_course
from gridlab.course.task import Case, Result, Task, plain
from gridlab.course.trial import answers_to, cases_of, is_accepted, judged, try_out
from gridlab.errors import InputError
from gridlab.ui import Table, animation

# A notebook keeps its cases until it is restarted, so that a failing one stays put while it is being fixed.
_SEED = secrets.token_hex()
_LATEST: dict[str, Result] = {}


def check(task: str, function: Any, *, seed: object = None, student_id: str | int = "") -> Result:
    """Try a function on the task's cases. The result shows the smallest that fails, and the hints."""
    if task in current_course().settings.drop_tasks:  # its cells stay in the instructor's own notebook
        return Result(task, "blank", 0, 0, [("Note", "This course has dropped the task.")])
    found = _find(task)
    if not found.cases:
        raise InputError(f"{task} is a written task, which a person marks. Answer it in its text cell.")
    if found.personal_case and not str(student_id).strip():
        raise InputError(
            f'This task is about your own world: check("{task}", {task}, student_id=STUDENT_ID).'
        )
    cases = cases_of(found, _SEED if seed is None else seed, str(student_id))
    _LATEST[found.name] = try_out(found, function, cases)
    return _LATEST[found.name]


def watch(task: str, function: Any, case: int = 0) -> Result | None:
    """Play a film of a project's function on one of the check's cases. If it breaks a rule, return which."""
    found = _find(task)
    cases = cases_of(found, _SEED) if found.thresholds else []
    if case not in range(len(cases)):
        advice = f"Give a number from 0 to {len(cases) - 1}." if cases else "Only a project has films."
        raise InputError(f"There is no film {case!r} of {task}. {advice}")
    ((chosen, answer),) = answers_to(found, function, [cases[case]])
    result = judged(found, [(chosen, answer)], [])
    if not chosen.film or result.status == "blank":
        return result
    with suppress(TypeError, ValueError):  # an answer of the wrong shape, which the result explains
        # After an error there is no answer, but the film can still show what was done until then.
        animation(chosen.film(None if isinstance(answer, NoAnswer) else plain(answer)))
    if is_accepted(chosen, answer):
        return None
    return replace(result, picture="")


def quick_check(
    function: Callable[..., Any], cases: Iterable[Sequence[Any]], *, trial: Callable[..., Any] | None = None
) -> Result:
    """Try a function on a few cases, for no points. A case is its arguments, and then the right answer.

    With a `trial`, which uses the function, the cases are the trial's. A failure shows its docstring.

    >>> quick_check(max, [(1, 2, 2), (5, 3, 5)])
    ✓ max: right.
    """
    made = [Case(tuple(arguments), expected) for *arguments, expected in cases]
    if not made:
        raise InputError("Give at least one case: its arguments, and then the right answer.")
    name = getattr(function, "__name__", "function")
    result = try_out(Task(name, "", 0, 0, may_use=list(SOLVING_FOLDERS)), trial or function, made)
    if trial and trial.__doc__ and result.details:
        return replace(result, details=[("The check", trial.__doc__), *result.details])
    return result


def summary(exercise: str) -> Table:
    """The score so far for an exercise such as "03", from the latest `check` of each task."""
    course = current_course()
    number = course.exercise(exercise)
    tasks = [task for task in course.tasks.values() if task.exercise == number]
    rows = []
    score = out_of = 0
    for task in tasks:
        if not task.cases:
            rows.append([task.name, "marked by a person", f"? of {task.points}"])
            continue
        result = _LATEST.get(task.name, Result(task.name, "not checked", 0, task.points))
        state = result.status.replace("blank", "not started")
        if result.score is not None:
            state = f"scores {result.score:g}%"
        rows.append([task.name, state, f"{result.points} of {task.points}"])
        score += result.points
        out_of += task.points
    return Table(["task", "state", "points"], [*rows, ["Code tasks so far", "", f"{score} of {out_of}"]])


def _find(name: str) -> Task:
    if not isinstance(name, str):
        raise InputError('Give the task\'s name first, in quotes: check("nearest", nearest).')
    tasks = current_course().tasks
    if name not in tasks:
        close = "".join(f" Did you mean {other!r}?" for other in get_close_matches(name, tasks, 1))
        raise InputError(f"There is no task {name!r}. Its name stands in its heading.{close}")
    return tasks[name]
