"""Logs, with API keys kept out of them. Nothing is written until `log_to` is called."""

import inspect
import json
import os
import re
import warnings
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from gridlab.errors import InputError
from gridlab.files import FilePath, make_folder

KEY_VARIABLES = ("GROQ_API_KEY", "OPENAI_API_KEY", "GRIDLAB_API_KEY")
_KEY_SHAPE = re.compile(r"\b(?:gsk_|sk-)[\w*-]{16,}")
_SHORTEST_SECRET = 6  # local servers take placeholders like "x", which would mangle ordinary text


def redact(text: str, *keys: str) -> str:
    for key in (*keys, *(os.environ.get(variable, "").strip() for variable in KEY_VARIABLES)):
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return _KEY_SHAPE.sub("[key]", text)


Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
_LONGEST_REPR = 300
_NAMES_A_SECRET = re.compile(r"(?:^|_)(?:api_?key|key|token|secret|password)$", re.IGNORECASE)
_folder: Path | None = None


def log_to(folder: FilePath | None) -> None:
    """Append to log files in this folder from now on. None stops."""
    global _folder
    if folder is None:
        _folder = None
    else:
        make_folder(folder)
        _folder = Path(folder).resolve()


def log_response(subsystem: str, response: object = None, **details: object) -> None:
    """One line in `<subsystem>.log`: the time, and then JSON, so that no text can forge a line."""
    if not re.fullmatch(r"\w+", subsystem, re.ASCII):
        raise InputError(f"{subsystem!r} can't name a log. Use letters, digits and underscores.")
    if _folder is None:
        return
    if response is not None:
        details = {"response": response, **details}
    texts = {}
    for name, value in details.items():
        texts[name] = "[key]" if _NAMES_A_SECRET.search(name) else redact(str(value))
    time = datetime.now().isoformat(" ", "milliseconds").replace(".", ",")
    try:
        with (_folder / f"{subsystem}.log").open("a", encoding="utf-8") as file:
            file.write(f"{time} {json.dumps(texts)}\n")
    except OSError as error:  # a full disk mustn't cost the reply that was to be logged
        warnings.warn(f"A log can't be written: {error}", stacklevel=2)


def trace_function_calls(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Writes each call, and its result or error, to `function_trace.log`."""

    @wraps(function)
    def traced(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        if _folder is None:
            return function(*args, **kwargs)
        given = {**inspect.signature(function).bind(*args, **kwargs).arguments, **kwargs}
        secrets = [str(value) for name, value in given.items() if value and _NAMES_A_SECRET.search(name)]

        def brief(value: object) -> str:
            return redact(repr(value), *secrets)[:_LONGEST_REPR]

        name = function.__qualname__
        log_response(
            "function_trace", call=name, arguments={key: brief(value) for key, value in given.items()}
        )
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            log_response("function_trace", left=name, raised=brief(error))
            raise
        log_response("function_trace", left=name, returned=brief(result))
        return result

    return traced
