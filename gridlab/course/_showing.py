"""Arguments, answers and errors as text that a student can read."""

import inspect
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gridlab._words import shortened
from gridlab.course._material import is_own_code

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
