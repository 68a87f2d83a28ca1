"""Judging the answers to a task's cases. A student's `check` and the grader both do it here."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from random import Random
from statistics import mean
from typing import Any

from gridlab.course.answers import (
    NoAnswer,
    OutOfTime,
    answer_of,
    data_answer_of,
    named_arguments,
    parameter_names,
    shown,
    time_limit,
    timed_out,
)
from gridlab.course.task import Case, Result, Task, plain, same
from gridlab.text import count_of

SECONDS_A_TASK = 10.0
NO_FUNCTION = "There is no function"
_SOLVER_CALLED = "gridlab's own solver called: This task is to be solved without it."
Answered = tuple[Case, Any]


def cases_of(task: Task, seed: object, student_id: str = "") -> list[Case]:
    """Return the fixed cases, which no seed changes, in turn with the seed's own. Small ones come first."""
    assert task.cases is not None
    drawn = list(task.cases(Random(f"{seed}/{task.name}")))
    fixed = [] if task.partial_credit else fixed_cases(task)
    cases = [case for pair in zip_longest(fixed, drawn) for case in pair if case]
    if task.personal_case:
        cases.append(task.personal_case(student_id))
    return cases


def fixed_cases(task: Task) -> list[Case]:
    assert task.cases is not None
    return list(task.cases(Random(f"fixed cases/{task.name}")))


def try_out(task: Task, function: Any, cases: Sequence[Case], seconds: float = SECONDS_A_TASK) -> Result:
    """Return the result of a function in this process."""
    if not callable(function):
        return without_a_function(task)
    names = parameter_names(function)
    if task.partial_credit:
        return merged(
            task, [judged(task, answers_to(task, function, [case], seconds), names) for case in cases]
        )
    answers = answers_to(task, function, cases, seconds)
    if task.thresholds and cases[0].film:
        return _with_a_case_to_watch(task, list(answers))
    return judged(task, answers, names)


def _with_a_case_to_watch(task: Task, answers: Sequence[Answered]) -> Result:
    """Return a project's result. Unless it has full marks, it names the case that went worst."""
    result = judged(task, answers, [])
    if result.status != "failed":
        return result
    scores = [_score_of(case, answer) for case, answer in answers]
    call = f'watch("{task.name}", {task.function or task.name}, {scores.index(min(scores))})'
    return replace(result, details=[*result.details, ("A case to learn from", call)])


def _score_of(case: Case, answer: Any) -> float:
    """Return a project's score on one case, or -1 if the answer breaks a rule."""
    if not is_accepted(case, answer):
        return -1
    return case.score(plain(answer)) if case.score else 100


def is_accepted(case: Case, answer: Any) -> bool:
    return not isinstance(answer, NoAnswer) and _fits(answer, case.accepts or plain(case.expected))


def without_a_function(task: Task) -> Result:
    return failed(task, f"{NO_FUNCTION} {task.function or task.name}. Define it, and run its cell.")


def failed(task: Task, problem: str, misconception: str = "") -> Result:
    return Result(task.name, "failed", 0, task.points, [("Problem", problem)], misconception, task.hints)


def merged(task: Task, results: Sequence[Result]) -> Result:
    """Return partial credit from each case's result, with the first failure to look at."""
    right = sum(map(bool, results))
    first = next((result for result in results if not result), results[0])
    return replace(first, points=task.points * right // len(results), tally=(right, len(results)))


def judged(task: Task, answers: Iterable[Answered], parameters: Sequence[str]) -> Result:
    """Return the result of these answers. `parameters` are the names under which arguments are shown."""
    answered, failures = list[Answered](), list[Answered]()
    for case, answer in answers:
        answered.append((case, answer))
        kind = answer.kind if isinstance(answer, NoAnswer) else ""
        if kind == "solver":
            return failed(task, answer.text, _SOLVER_CALLED)
        if kind == "blank" and not failures:
            return Result(task.name, "blank", 0, task.points, hints=task.hints)
        if kind in ("blank", "time") and failures:
            break
        if not is_accepted(case, answer):
            failures.append((case, answer))
        if kind == "time":
            break
    if not failures and task.thresholds:
        return _scored(task, answered)
    if not failures:
        return Result(task.name, "passed", task.points, task.points)
    case, answer = failures[0]
    # One wrong answer can match by chance, so a misconception must explain them all.
    explaining = [mistake for mistake in case.mistakes if _explained(mistake, failures) == len(failures)]
    likeliest = max(explaining, key=lambda mistake: _explained(mistake, answered), default="")
    details = _project_details(case, answer) if task.thresholds else _details(case, answer, parameters)
    picture = ""
    if case.world:
        picture = case.world.draw(cell_size=52, **case.overlays).svg
    return Result(task.name, "failed", 0, task.points, details, likeliest, task.hints, picture)


def _scored(task: Task, answered: Sequence[Answered]) -> Result:
    """Return a project's points, by the thresholds that its mean score reaches."""
    score = round(mean(case.score(plain(answer)) for case, answer in answered if case.score), 1)
    reached = sum(score >= threshold for threshold in task.thresholds)
    details = [("The score is", task.measure)]
    for number, threshold in enumerate(task.thresholds, start=1):
        worth = count_of(task.points * number // len(task.thresholds), "point")
        details.append((f"From {threshold:g}%", f"{worth}{' ✓' if number <= reached else ''}"))
    if reached == len(task.thresholds):
        return Result(task.name, "passed", task.points, task.points, details, score=score)
    points = task.points * reached // len(task.thresholds)
    return Result(task.name, "failed", points, task.points, details, hints=task.hints, score=score)


def _project_details(case: Case, answer: Any) -> list[tuple[str, str]]:
    """A project has no one right answer, and its arguments are too large to show."""
    if isinstance(answer, NoAnswer):
        return [("Problem", answer.text)]
    explanation = _explanation(case, answer)
    if explanation is not None:
        return [("Problem", explanation)]
    return [("Expected", str(case.expected)), ("Got", shown(answer))]


def _details(case: Case, answer: Any, parameters: Sequence[str]) -> list[tuple[str, str]]:
    details = [*named_arguments(parameters, case.arguments), ("Expected", shown(case.expected))]
    if isinstance(answer, NoAnswer):
        return [*details, ("Got", answer.text)]
    details.append(("Got", shown(answer)))
    explanation = _explanation(case, answer)
    if explanation is not None:
        details.append(("Why", explanation))
    return details


def _explanation(case: Case, answer: Any) -> str | None:
    if case.explain:
        with suppress(Exception):  # an answer of the wrong shape has no explanation
            return case.explain(plain(answer))
    return None


def answers_to(
    task: Task, function: Callable[..., Any], cases: Sequence[Case], seconds: float = SECONDS_A_TASK
) -> Iterator[Answered]:
    """Yield each case with the function's answer. The time limit is for all of them together."""
    # A lesson's quick check belongs to no exercise, and takes any object.
    call = data_answer_of if task.exercise else answer_of
    deadline = time.monotonic() + seconds
    for case in cases:
        try:
            with time_limit(deadline - time.monotonic()):
                answer = call(function, case.arguments, task.may_use)
        except OutOfTime:
            answer = timed_out(seconds)
        yield case, answer


def _explained(mistake: str, answers: list[Answered]) -> int:
    """Return how many of the answers are what this mistake leads to."""
    with_it = [(case, answer) for case, answer in answers if mistake in case.mistakes]
    return sum(_fits(answer, plain(case.mistakes[mistake])) for case, answer in with_it)


def _fits(answer: Any, wanted: Any) -> bool:
    with suppress(Exception):  # an answer of the wrong shape is just wrong
        return bool(wanted(plain(answer)) if callable(wanted) else same(plain(answer), wanted))
    return False
