"""Runs in a process of its own: one notebook's code, and then the checks. It reports in a file of events."""

import ast
import json
import os
import re
import resource
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gridlab.course
from gridlab.course._notebooks import SETUP
from gridlab.course._showing import describe_error
from gridlab.course._trial import time_limit, try_out
from gridlab.course.grading._submissions import all_tasks

_LARGEST_FILE = 20_000_000
_MAGIC = re.compile(
    r"^([ \t]*)(?:%time +(.*)|(?:\w+ *= *)?(?:%%?\w|!(?!=)|pip install ).*|[\w.]+\?\??)$", re.MULTILINE
)


def statements(cells: list[str]) -> Iterator[tuple[str, ast.stmt | Exception]]:
    """One by one, so that a failing line doesn't take the rest of its cell with it."""
    for number, source in enumerate(cells, 1):
        try:
            try:
                body = ast.parse(source).body
            except SyntaxError:
                body = ast.parse(_MAGIC.sub(lambda line: line[1] + (line[2] or "pass"), source)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            yield f"code cell {number}", error
            continue
        for statement in body:
            if not source.startswith(SETUP) or not isinstance(statement, ast.If):  # that part installs
                yield f"code cell {number}, line {statement.lineno}", statement


def main() -> None:
    job = json.loads(sys.stdin.readline())
    threading.Thread(target=_end_with_the_grader, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    tasks, events, own_id = all_tasks(job["checks"]), Path(job["events"]), os.getpid()

    def tell(**event: Any) -> None:
        if os.getpid() != own_id:  # a copy that the notebook forked
            os._exit(0)
        with events.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    limits = {
        resource.RLIMIT_AS: job["bytes"],
        resource.RLIMIT_FSIZE: _LARGEST_FILE,
        resource.RLIMIT_CPU: job["cpu"],
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory
            resource.setrlimit(kind, (most, most))
    vars(gridlab.course).update(check=lambda *_, **__: None, summary=lambda *_, **__: None)
    names: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}

    waiting = [(place, code) for place, code in statements(job["cells"]) if place not in job["skip"]]
    while waiting:  # in a reordered notebook, a name may be defined further down
        unknown = []
        for place, code in waiting:
            tell(began=place)
            try:
                if isinstance(code, Exception):
                    raise code
                with time_limit(job["seconds"]):
                    exec(compile(ast.Module([code], []), "<notebook>", "exec"), names)
                tell(ended=place, problem="")
            except BaseException as error:
                tell(ended=place, problem=describe_error(error))
                unknown += [(place, code)] if isinstance(error, NameError) else []
        waiting = unknown if len(unknown) < len(waiting) else []
    for name in job["tasks"]:
        tell(began=name)
        function = names.get(tasks[name].function or name)
        tell(ended=name, result=asdict(try_out(tasks[name], function, job["seed"], job["seconds"])))
    os._exit(0)  # whatever threads the notebook has left running


def _end_with_the_grader(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
