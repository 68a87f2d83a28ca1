"""A process that loads the course once, and forks for each notebook. The fork reports in a file of events."""

import ast
import importlib
import json
import os
import resource
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from IPython.core.compilerop import CachingCompiler

import gridlab.course
from gridlab.course._course import load_course
from gridlab.course._result import Result
from gridlab.course._showing import describe_error
from gridlab.course._task import Case, Task
from gridlab.course._trial import cases_of, time_limit, try_all
from gridlab.course.grading._cells import QuietShell, statements

_LARGEST_FILE = 20_000_000


def main() -> None:
    """Reads the settings and then jobs, one a line. Each is answered by a fork's id and a blank line."""
    settings = json.loads(sys.stdin.readline())
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    course = load_course(settings["course"], settings["checks"])
    os.environ.update(course.variables())
    cases = cache(lambda name: cases_of(course.tasks[name], settings["seed"]))
    for line in sys.stdin:
        job, trials = json.loads(line), {}
        for trial in job["trials"]:  # a task's name, or that and the number of one of its cases
            name, _, number = trial.partition(" ")
            trials[trial] = course.tasks[name], [cases(name)[int(number)]] if number else cases(name)
        if not (fork := os.fork()):
            try:
                os.setsid()
                print(os.getpid(), file=answers)
                answers.close()
                _confine(job, settings["megabytes"])
                has_model = course.settings.base_url and any(t.partial_credit for t, _ in trials.values())
                if not has_model:  # only a project may ask one, and only on the course's own server
                    os.environ.update(GRIDLAB_MODEL="baseline", GRIDLAB_BASE_URL="")
                _Run(Path(job["events"]), trials, settings["seconds"]).notebook(job["cells"], job["skip"])
            finally:
                os._exit(0)  # whatever threads the notebook has left running
        os.waitpid(fork, 0)
        print(file=answers)


def _confine(job: dict[str, Any], megabytes: int) -> None:
    def end_with_the_grader(lifeline: int) -> None:
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_the_grader, args=[os.dup(0)], daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(job["scratch"])
    os.environ.update(HOME=job["scratch"], TMPDIR=job["scratch"])
    tempfile.tempdir = job["scratch"]
    sys.path.insert(0, job["scratch"])
    limits = {
        resource.RLIMIT_AS: megabytes * 10**6,
        resource.RLIMIT_FSIZE: _LARGEST_FILE,
        resource.RLIMIT_CPU: job["cpu"],
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory
            resource.setrlimit(kind, (most, most))


class _Run:
    """A task is passed by a function that the notebook checks, or by what has the task's name at the end."""

    def __init__(self, events: Path, trials: dict[str, tuple[Task, list[Case]]], seconds: float) -> None:
        self._events, self._trials, self._seconds, self._own_id = events, trials, seconds, os.getpid()
        self._place = ""
        self._results: dict[str, Result] = {}
        self._checked: dict[str, Any] = {}

    def notebook(self, cells: list[str], skip: list[str]) -> None:
        vars(gridlab.course).update(check=self._check, summary=_nothing, use_course=_nothing)
        names = vars(sys.modules["__main__"])  # dataclasses and pickle look for the notebook's names there
        names |= {"display": _nothing, "get_ipython": lambda: QuietShell(names)}
        compiler = CachingCompiler()  # type: ignore[no-untyped-call]  # it remembers imports from __future__
        waiting = [(place, code) for place, code in statements(cells) if place not in skip]
        while waiting:  # in a reordered notebook, a name may be defined further down
            unknown = []
            for self._place, code in waiting:
                self._tell(began=self._place)
                try:
                    if isinstance(code, Exception):
                        raise code
                    importlib.invalidate_caches()
                    with time_limit(self._seconds):
                        exec(compiler(ast.Module([code], []), "<notebook>", "exec"), names)  # type: ignore[arg-type]
                    self._tell(ended=self._place, problem="")
                except BaseException as error:
                    self._tell(ended=self._place, problem=describe_error(error))
                    unknown += [(self._place, code)] if isinstance(error, NameError) else []
            waiting = unknown if len(unknown) < len(waiting) else []
        for trial, (task, _) in self._trials.items():
            name = task.function or task.name
            last, named = self._checked.get(name), names.get(name)
            if task.partial_credit:  # a second try would favour a strategy that gambles
                self._try(trial, last or named)
            elif trial not in self._results or callable(named):
                self._try(trial, named)
        self._tell(finished=True)

    def _check(self, task: str, function: Any, *, seed: object = None) -> Result:
        """Now, since a later cell may give the function's name, or a helper's, to something else."""
        self._checked[task] = function
        for trial, (each, _) in self._trials.items():
            if (each.function or each.name) == task and not each.partial_credit:
                self._try(trial, function)
                self._tell(began=self._place)
        return self._results.get(task, Result(task, "blank", 0, 0))

    def _try(self, trial: str, function: Any) -> None:
        earlier = self._results.get(trial)
        if not earlier:
            self._tell(began=trial)
            task, cases = self._trials[trial]
            result = try_all(task, function, cases, self._seconds)
            # A stub that is left over says less than an attempt under another name.
            if earlier is None or result.status != "blank":
                self._results[trial] = replace(result, task=trial)
            self._tell(ended=trial, result=asdict(self._results[trial]))

    def _tell(self, **event: Any) -> None:
        if os.getpid() != self._own_id:  # a copy that the notebook forked
            os._exit(0)
        with self._events.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")


def _nothing(*_: object, **__: object) -> None:
    return None
