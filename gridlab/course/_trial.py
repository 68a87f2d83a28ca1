"""Trying a student's function on a task's cases."""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from random import Random
from types import FrameType
from typing import Any

from gridlab.course._material import CHECKS, OWN_CODE, PACKAGE
from gridlab.course._result import Result
from gridlab.course._showing import named_arguments, shown
from gridlab.course._task import Case, Task, plain, same

SECONDS_A_TASK = 5.0
_SOLVER_CALLED = "gridlab's own solver called: This task is to be solved without it."
# By the names that `Task.may_use` takes.
SOLVING_FOLDERS = {
    name: [PACKAGE / name] for name in ("solvers", "llm", "verify", "htn", "npc", "evolve")
} | {
    "planning": [PACKAGE / "planning", PACKAGE / "language"],
    "course": [PACKAGE / "course", PACKAGE / "evaluation", CHECKS],
}


class OutOfTime(BaseException):
    """No Exception, so that a student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Windows has no such timer. There, an endless loop is stopped with the notebook's own button."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise OutOfTime(f"no result after {seconds:g} seconds. Is there an endless loop?")

    earlier = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


class _SolverCalled(BaseException):
    pass


def try_out(task: Task, function: Any, seed: object, seconds: float = SECONDS_A_TASK) -> Result:
    def failed(details: list[tuple[str, str]], misconception: str = "", picture: str = "") -> Result:
        return Result(task.name, "failed", 0, task.points, details, misconception, task.hints, picture)

    if not callable(function):
        return failed(
            [("Problem", f"There is no function {task.function or task.name}. Define it, and run its cell.")]
        )
    assert task.cases is not None
    cases, failures = list(task.cases(Random(f"{seed}/{task.name}"))), list[tuple[Case, Any]]()
    case, answers = cases[0], list[tuple[Case, Any]]()
    try:
        with time_limit(seconds), redirect_stdout(_Sink()):
            for case in cases:
                answers.append((case, answer := _answer(function, case, task)))
                if isinstance(answer, BaseException) or not _fits(
                    answer, case.accepts or plain(case.expected)
                ):
                    failures.append((case, answer))
                if isinstance(answer, _SolverCalled | NotImplementedError):
                    break
    except OutOfTime as error:
        failures = failures or [(case, error)]
    if not failures:
        return Result(task.name, "passed", task.points, task.points)
    case, answer = failures[0]
    if isinstance(answer, NotImplementedError):
        return Result(task.name, "blank", 0, task.points, hints=task.hints)
    if called := next((found for _, found in failures if isinstance(found, _SolverCalled)), None):
        return failed([("Problem", f"Your function calls {called}.")], _SOLVER_CALLED)
    # One wrong answer can match by chance, so a misconception must explain them all.
    explaining = [m for m in case.mistakes if _explained(m, failures) == len(failures)]
    likeliest = max(explaining, key=lambda mistake: _explained(mistake, answers), default="")
    details = [*named_arguments(function, case), ("Expected", shown(case.expected)), ("Got", shown(answer))]
    if case.explain and not isinstance(answer, BaseException):
        with suppress(Exception):  # an answer of the wrong shape has no explanation
            details.append(("Why", case.explain(plain(answer))))
    picture = case.world.draw(cell_size=52, **case.overlays).svg if case.world else ""
    return failed(details, likeliest, picture)


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _answer(function: Callable[..., Any], case: Case, task: Task) -> Any:
    folders = (each for name, some in SOLVING_FOLDERS.items() if name not in task.may_use for each in some)
    banned = tuple(f"{folder}{os.sep}" for folder in folders)
    called: list[str] = []

    def watch(frame: FrameType, *_: object) -> None:
        caller = frame.f_back.f_code if frame.f_back else None
        code = frame.f_code
        is_ours = caller and caller.co_filename.startswith(OWN_CODE) and caller is not _answer.__code__
        # The timer and a case's own functions live in a banned folder too, and are no solvers.
        is_solver = "<locals>" not in code.co_qualname and code.co_filename != __file__
        if code.co_filename.startswith(banned) and is_solver and not is_ours:
            called.append(f"gridlab's {code.co_qualname}")

    arguments, tracer = _copied(case.arguments), sys.gettrace()
    try:
        sys.settrace(watch)
        try:
            answer = function(*arguments)
            answer = list(answer) if isinstance(answer, Iterator) else answer
        finally:
            sys.settrace(tracer)
    except (Exception, SystemExit) as error:
        answer = error
    return _SolverCalled(called[0]) if called else answer


def _copied(value: Any) -> Any:
    """A function may change its arguments, and the judging must not see that."""
    if isinstance(value, dict):
        return {key: _copied(entry) for key, entry in value.items()}
    return type(value)(map(_copied, value)) if type(value) in (list, tuple, set) else value


def _explained(mistake: str, answers: list[tuple[Case, Any]]) -> int:
    return sum(
        mistake in case.mistakes and _fits(got, plain(case.mistakes[mistake])) for case, got in answers
    )


def _fits(answer: Any, wanted: Any) -> bool:
    with suppress(Exception):  # an answer of the wrong shape is just wrong
        return bool(wanted(plain(answer)) if callable(wanted) else same(plain(answer), wanted))
    return False
