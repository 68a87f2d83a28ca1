"""Calling a student's function, and showing its arguments, answers and errors as text."""

import inspect
import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from types import FrameType
from typing import Any

import numpy as np

from gridlab.course.folder import PACKAGE, is_check, is_own_code
from gridlab.course.task import Calls
from gridlab.text import shortened
from gridlab.world import World

_LONGEST_SHOWN = 700


def describe_error(error: BaseException) -> str:
    """Return the error's text, with its line in the student's own code."""
    text = f"{type(error).__name__}: {str(error)[:_LONGEST_SHOWN]}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_own_code(frame.filename)]
    if isinstance(error, SyntaxError) or not frames or frames[-1].name == "<module>":
        return text
    return f"{text} (in {frames[-1].name}, line {frames[-1].lineno})"


def parameter_names(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


def named_arguments(names: Sequence[str], arguments: Sequence[Any]) -> list[tuple[str, str]]:
    if len(names) < len(arguments):
        names = [f"argument {number}" for number, _ in enumerate(arguments, 1)]
    return [(name, shown(value)) for name, value in zip(names, arguments, strict=False)]


def shown(value: Any) -> str:
    return shortened(_written(value), _LONGEST_SHOWN)


def _written(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, type):
        return value.__name__
    if callable(value):
        if inspect.isroutine(value):
            return "a function"
        return repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_written(key)}: {_written(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, set | frozenset):
        if value:
            return "{" + ", ".join(sorted(map(_written, value))) + "}"
        return "set()"
    if isinstance(value, list | tuple):
        inside = ", ".join(map(_written, value))
        if isinstance(value, list):
            return f"[{inside}]"
        return f"({inside})"
    if isinstance(value, float):
        return f"{value:.5g}"
    return repr(value)


# By the names that `Task.may_use` takes.
SOLVING_FOLDERS = {
    name: [PACKAGE / name] for name in ("solvers", "llm", "verify", "htn", "npc", "evolve")
} | {
    "planning": [PACKAGE / "planning", PACKAGE / "language"],
    "course": [PACKAGE / "course", PACKAGE / "evaluation"],
}


@dataclass(frozen=True)
class NoAnswer:
    """What a call gave in place of an answer. `kind` is "error", "not data", "blank", "solver" or "time"."""

    kind: str
    text: str


class OutOfTime(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


class NotPlainDataError(TypeError):
    """An object can decide for itself what it equals, so no check can judge it."""


def timed_out(seconds: float) -> NoAnswer:
    return NoAnswer(
        "time", f"no result after {seconds:g} seconds. Is there an endless loop, or is it too slow?"
    )


@contextmanager
def time_limit(seconds: float, *, of_cpu_time: bool = False) -> Iterator[None]:
    """Raise OutOfTime inside the block. Windows has no timer, and needs the notebook's Stop button."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def ring(*_: object) -> None:
        raise OutOfTime

    timer, alarm = signal.ITIMER_REAL, signal.SIGALRM
    if of_cpu_time:
        timer, alarm = signal.ITIMER_PROF, signal.SIGPROF
    earlier_handler = signal.signal(alarm, ring)
    signal.setitimer(timer, max(seconds, 0.001))
    try:
        yield
    finally:
        signal.setitimer(timer, 0)
        signal.signal(alarm, earlier_handler)


def answer_of(function: Callable[..., Any], arguments: Sequence[Any], may_use: Sequence[str]) -> Any:
    """Return what the function returns for a copy of the arguments, or else a `NoAnswer`."""
    solvers_called: list[str] = []
    try:
        with redirect_stdout(_Sink()), _watching(may_use, solvers_called):
            if isinstance(arguments, Calls):
                answer: Any = [function(*_copied(each)) for each in arguments]
            else:
                answer = function(*_copied(arguments))
            if isinstance(answer, Iterator):
                answer = list(answer)
    except NotImplementedError:
        answer = NoAnswer("blank", "")
    except (Exception, SystemExit) as error:
        answer = NoAnswer("error", describe_error(error))
    if solvers_called:
        return NoAnswer("solver", f"Your function calls gridlab's {solvers_called[0]}.")
    return answer


def data_answer_of(function: Callable[..., Any], arguments: Sequence[Any], may_use: Sequence[str]) -> Any:
    """Like `answer_of`, but the answer must be plain data, as it must be for points."""
    answer = answer_of(function, arguments, may_use)
    if isinstance(answer, NoAnswer):
        return answer
    try:
        return as_data(answer)
    except NotPlainDataError as error:
        return NoAnswer("not data", str(error))
    except Exception as error:  # a generator inside it has failed, or it holds itself
        return NoAnswer("error", describe_error(error))


def as_data(value: Any) -> Any:
    """Return a copy made of Python's own numbers, texts and containers. A `World` counts as data too."""
    if value is None or type(value) in (bool, int, float, str, World):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return as_data(value.tolist())
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Mapping):
        return {as_data(key): as_data(entry) for key, entry in value.items()}
    if isinstance(value, Set):
        return frozenset(map(as_data, value))
    if isinstance(value, tuple):
        return tuple(map(as_data, value))
    if isinstance(value, list | range | Iterator):
        return list(map(as_data, value))
    raise NotPlainDataError(
        f"{shown(value)}, of the class {type(value).__name__}. "
        "An answer must be made of numbers, texts, lists, tuples, sets and dicts."
    )


@contextmanager
def _watching(may_use: Sequence[str], called: list[str]) -> Iterator[None]:
    """Add to `called` the name of each function that the student's code calls in a banned folder."""
    folders = [each for name, some in SOLVING_FOLDERS.items() if name not in may_use for each in some]
    banned = tuple(f"{folder}{os.sep}" for folder in folders)
    is_banned = cache(lambda filename: filename.startswith(banned) or is_check(filename))

    def watch(frame: FrameType, *_: object) -> None:
        code = frame.f_code
        # The timer and a case's own functions lie in a banned folder too, and are not solvers.
        if not is_banned(code.co_filename) or "<locals>" in code.co_qualname or code.co_filename == __file__:
            return
        caller = frame.f_back and frame.f_back.f_code
        if not caller or caller is answer_of.__code__ or not is_own_code(caller.co_filename):
            called.append(code.co_qualname)

    tracer, threads_tracer = sys.gettrace(), threading.gettrace()
    if banned:  # watching slows a function down several times
        sys.settrace(watch)
        threading.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(tracer)
        threading.settrace(threads_tracer)


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _copied(value: Any) -> Any:
    """A function may change its arguments, and the judging must not see that."""
    if isinstance(value, dict):
        return {key: _copied(entry) for key, entry in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(map(_copied, value))
    return value
