"""Grading one notebook, in fresh processes that can't outlive it."""

import hashlib
import json
import os
import secrets
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gridlab._files import make_folder, write_text
from gridlab.course._notebooks import Notebook
from gridlab.course._result import Result
from gridlab.course._task import Task
from gridlab.course.grading._submissions import Submission, exercise_of, tasks_for, written_answers
from gridlab.errors import InputError

_SECONDS_TO_START, _SECONDS_A_NOTEBOOK, _GRACE = 120, 300, 3
_MOST_PROBLEMS = 20
_KEPT_VARIABLES = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "LANG")


@dataclass(frozen=True)
class Settings:
    seed: str
    checks: str | None = None
    exercise: str | None = None
    seconds: float = 10
    megabytes: int = 2_000


@dataclass(frozen=True)
class Grade:
    """`problems` say which lines failed, or why the file couldn't be graded.

    `answers` are the written ones.
    """

    file: str
    exercise: str = ""
    results: Sequence[Result] = ()
    answers: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[str] = ()

    @property
    def score(self) -> int:
        return sum(result.points for result in self.results)

    @property
    def out_of(self) -> int:
        return sum(result.out_of for result in self.results)


def grade_one(
    file: Submission,
    tasks: Mapping[str, Task],
    settings: Settings,
    stop: threading.Event,
    kept: Path | None = None,
) -> Grade:
    try:
        notebook = file.notebook()
        exercise = exercise_of(notebook, tasks, settings.exercise)
    except InputError as error:
        return Grade(file.name, settings.exercise or "", problems=[str(error)])
    own = tasks_for(notebook, tasks, exercise)
    answers = written_answers(notebook)
    answers = {task.name: answers.get(task.name, "") for task in own if task.rubric}
    sources = [(cell["cell_type"], cell["source"]) for cell in notebook["cells"]]
    key = hashlib.sha256(json.dumps([file.name, sources, vars(settings)]).encode()).hexdigest()
    if kept:
        with suppress(OSError, ValueError, KeyError, TypeError):  # not graded yet
            saved = json.loads((kept / key).read_bytes())
            return Grade(
                file.name, exercise, [Result(**r) for r in saved["results"]], answers, saved["problems"]
            )
    results, problems = _run_notebook(notebook, [task for task in own if task.cases], settings, stop)
    if kept:
        make_folder(kept)
        write_text(kept / key, json.dumps({"results": [*map(asdict, results)], "problems": problems}))
    return Grade(file.name, exercise, results, answers, problems)


def _run_notebook(
    notebook: Notebook, tasks: Sequence[Task], settings: Settings, stop: threading.Event
) -> tuple[list[Result], list[str]]:
    """If a line or a check takes the process down, a new one starts without it."""
    cells = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    results: dict[str, Result] = {}
    problems: dict[str, str] = {}
    fatal, deadline = dict[str, str](), time.monotonic() + _SECONDS_A_NOTEBOOK
    while (
        left := [t.name for t in tasks if t.name not in {*results, *fatal}]
    ) and time.monotonic() < deadline:
        events, cause = _run_process(
            {"cells": cells, "tasks": left, "skip": list(fatal)}, settings, stop, deadline
        )
        if stop.is_set():
            raise InterruptedError
        if not events:
            raise InputError(
                "The grader's own process didn't start. Run 'gridlab doctor', and try --checks by itself."
            )
        for event in events:
            if "result" in event:
                results[event["ended"]] = Result(**event["result"])
            elif "ended" in event:
                problems[event["ended"]] = event["problem"]
        if "began" in events[-1]:
            fatal[events[-1]["began"]] = cause
    for task in (task for task in tasks if task.name not in results):
        why = fatal.pop(task.name, f"The notebook used up its {_SECONDS_A_NOTEBOOK} seconds first.")
        results[task.name] = Result(task.name, "failed", 0, task.points, [("Problem", why)], hints=task.hints)
    lines = [f"{place}: {text}" for place, text in (problems | fatal).items() if text]
    return [results[task.name] for task in tasks], lines[:_MOST_PROBLEMS]


def _run_process(
    job: dict[str, Any], settings: Settings, stop: threading.Event, deadline: float
) -> tuple[list[dict[str, Any]], str]:
    with tempfile.TemporaryDirectory(prefix="gridlab-", ignore_cleanup_errors=True) as folder:
        events, scratch, tag = Path(folder, "events"), Path(folder, "scratch"), secrets.token_hex()
        scratch.mkdir()
        events.touch()
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        environment |= {"HOME": str(scratch), "TMPDIR": str(scratch), "GRIDLAB_RUN": tag, "MPLBACKEND": "agg"}
        environment |= {"GRIDLAB_MODEL": "baseline", "OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        environment["PYTHONUSERBASE"] = site.getuserbase()
        limits = {"bytes": settings.megabytes * 10**6, "cpu": _SECONDS_A_NOTEBOOK, "events": str(events)}
        process = subprocess.Popen(
            [sys.executable, "-m", "gridlab.course.grading._worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=environment,
            start_new_session=True,
        )
        assert process.stdin is not None
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps({**job, **vars(settings), **limits}).encode() + b"\n")
                process.stdin.flush()
            size, patience = 0, time.monotonic() + _SECONDS_TO_START
            while (
                process.poll() is None and time.monotonic() < min(patience, deadline) and not stop.wait(0.03)
            ):
                if size != (size := events.stat().st_size if events.exists() else size):
                    patience = time.monotonic() + settings.seconds + _GRACE
            stalled = process.poll() is None
        finally:
            _end(process.pid, tag)
            process.wait()
            with suppress(BrokenPipeError):
                process.stdin.close()
        told: list[dict[str, Any]] = []
        with suppress(OSError, ValueError):  # a kill can cut the last line short
            told.extend(map(json.loads, events.read_text(encoding="utf-8").splitlines()))
    return (
        told,
        f"No result after {settings.seconds:g} seconds." if stalled else "It ended the Python process.",
    )


def _end(group: int, tag: str) -> None:
    """The process group and, on Linux, any descendant that left it. Those still carry this run's tag."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"GRIDLAB_RUN={tag}".encode() in environment.read_bytes():
                os.kill(int(environment.parent.name), signal.SIGKILL)
