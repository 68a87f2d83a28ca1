"""Arguments, answers and errors as text that a student can read."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from gridlab._words import shortened
from gridlab.course._material import is_own_code
from gridlab.course._task import Case

_LONGEST_SHOWN = 700


def describe_error(error: BaseException) -> str:
    """With the line in the student's own code."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_own_code(frame.filename)]
    where = (
        f" (in {frames[-1].name}, line {frames[-1].lineno})"
        if frames and frames[-1].name != "<module>"
        else ""
    )
    # The timer's interruption explains itself.
    name = f"{type(error).__name__}: " if isinstance(error, Exception | SystemExit) else ""
    return f"{name}{str(error)[:_LONGEST_SHOWN]}{where}"


def named_arguments(function: Callable[..., Any], case: Case) -> list[tuple[str, str]]:
    names = []
    with suppress(TypeError, ValueError):
        names = list(inspect.signature(function).parameters)
    if len(names) < len(case.arguments):
        names = [f"argument {number}" for number, _ in enumerate(case.arguments, 1)]
    return [(name, shown(value)) for name, value in zip(names, case.arguments, strict=False)]


def shown(value: Any) -> str:
    text = describe_error(value) if isinstance(value, BaseException) else _written(value)
    return shortened(text, _LONGEST_SHOWN)


def _written(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, type):
        return value.__name__
    if callable(value):
        return "a function" if inspect.isroutine(value) else repr(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_written(key)}: {_written(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(_written, value))) + "}" if value else "set()"
    if isinstance(value, list | tuple):
        inside = ", ".join(map(_written, value))
        return f"[{inside}]" if isinstance(value, list) else f"({inside})"
    return f"{value:.5g}" if isinstance(value, float) else repr(value)
