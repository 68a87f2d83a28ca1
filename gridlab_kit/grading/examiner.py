"""The grader's talk with one notebook. The cases, the seed and the points stay on this side."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gridlab.course.answers import NoAnswer, timed_out
from gridlab.course.task import Case, Result, Task
from gridlab.course.trial import Answered, cases_of, failed, judged, merged, without_a_function
from gridlab.errors import (
    BudgetError,
    GridlabError,
    InputError,
    LimitError,
    ModelError,
    NotRecordedError,
    ReplyError,
)
from gridlab.llm import Llm, Reply, Tool
from gridlab.text import shortened
from gridlab_kit.grading.channel import BadMessageError, pickled
from gridlab_kit.grading.process import NOT_STARTED, NotebookProcess, OverTimeError, ProcessEndedError, Worker

_SECONDS_A_NOTEBOOK = 300
_MOST_CHECKS = 10  # of one task. With more, a notebook could find the answers by trying them all.
_MOST_MODEL_CALLS = 10  # for one statement or case
_MOST_NOTES, _LONGEST_NOTE = 20, 800
# Z3 is not safe in threads, and an instructor's checks needn't be.
_JUDGING = threading.RLock()
Function = Callable[..., Any]


@dataclass(frozen=True)
class Paper:
    """A task's cases, each with its arguments ready to send. `functions` are called back by their place."""

    cases: list[Case]
    messages: list[bytes]
    functions: list[Function]


class Papers:
    """Makes each task's cases once, unless they hold functions, which may remember an earlier student."""

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._made: dict[str, Paper] = {}

    def of(self, task: Task, student_id: str) -> Paper:
        with _JUDGING:
            if task.name in self._made:
                return self._made[task.name]
            cases, functions = cases_of(task, self._seed, student_id), list[Function]()
            paper = Paper(cases, [pickled(("call", case.arguments), functions) for case in cases], functions)
            if not (functions or task.personal_case):
                self._made[task.name] = paper
            return paper


@dataclass(frozen=True)
class _Trial:
    """What passes or fails as one: a whole task or, with partial credit, the case with this number."""

    task: str
    case: int | None = None


class Examiner:
    """After `run`, `problems` has the statements that failed, and `attempts` what the notebook tried.

    `timed_out` and `model_failure` say that a result may be the machine's fault and not the student's.
    """

    def __init__(
        self, tasks: Sequence[Task], papers: Papers, worker: Worker, student_id: str, model: Llm | None
    ) -> None:
        self.problems: dict[str, str] = {}
        self.attempts: list[str] = []
        self.timed_out, self.model_failure = False, ""
        self._tasks = {task.name: task for task in tasks}
        self._papers, self._student_id = papers, student_id
        self._worker, self._seconds, self._model = worker, worker.settings.seconds, model
        self._trials = [trial for task in tasks for trial in self._trials_of(task)]
        self._results: dict[_Trial, Result] = {}
        self._fatal: dict[str | _Trial, str] = {}  # what has taken a process down, and how
        self._checks: Counter[str] = Counter()
        self._busy_with: str | _Trial = ""
        self._model_calls = 0
        self._allowance = _SECONDS_A_NOTEBOOK + round(2 * self._seconds * (len(self._trials) - len(tasks)))
        self._deadline = time.monotonic() + self._allowance

    def run(self, cells: list[str]) -> list[Result]:
        """Return each task's result. If something takes the process down, a new one starts without that."""
        is_finished, starts = not self._trials, 0
        while not is_finished and time.monotonic() < self._deadline and starts < len(self._trials) + 20:
            starts += 1
            with self._worker.notebook_process() as process:
                is_finished = self._run_once(process, cells)
        self.timed_out |= not is_finished
        for place, cause in self._fatal.items():
            if isinstance(place, str):
                self._note_problem(place, cause)
        return [self._result_of(task) for task in self._tasks.values()]

    def _paper_of(self, task: Task) -> Paper:
        return self._papers.of(task, self._student_id)

    def _trials_of(self, task: Task) -> list[_Trial]:
        if not task.partial_credit:
            return [_Trial(task.name)]
        return [_Trial(task.name, number) for number in range(len(self._paper_of(task).cases))]

    def _result_of(self, task: Task) -> Result:
        results = []
        for trial in (trial for trial in self._trials if trial.task == task.name):
            cause = self._fatal.get(trial, f"The notebook used up its {self._allowance} seconds first.")
            results.append(self._results.get(trial, failed(task, cause)))
        return merged(task, results) if task.partial_credit else results[0]

    def _run_once(self, process: NotebookProcess, cells: list[str]) -> bool:
        """Return whether the process lived to the end."""
        job = {"cells": cells, "scratch": process.scratch, "seconds": self._seconds}
        job |= {"skip": [place for place in self._fatal if isinstance(place, str)]}
        job |= {"cpu_seconds": self._allowance, "model": self._model and self._model.name}
        try:
            process.send(pickled(job, []))
            process.receive()
        except (ProcessEndedError, OverTimeError):
            raise InputError(NOT_STARTED) from None
        self._busy_with = "the start"
        try:
            self._follow_statements(process)
            self._try_at_the_end(process)
        except OverTimeError:
            self.timed_out = True
            self._fatal[self._busy_with] = f"No result after {self._seconds:g} seconds."
        except ProcessEndedError:
            self._fatal[self._busy_with] = "It ended the Python process."
        except BadMessageError:
            self._note_attempt("wrote into its connection to the grader")
            self._fatal[self._busy_with] = "It wrote into its connection to the grader."
        else:
            return True
        return False

    def _follow_statements(self, process: NotebookProcess) -> None:
        while True:
            match self._receive(process, []):
                case ("began", str(place)):
                    self._begin(process, place[:80])
                    self.problems.pop(place, None)  # it is tried again, after a NameError
                case ("problem", str(place), str(text)):
                    self._note_problem(place[:80], text)
                case ("timed out", str(place)):
                    self.timed_out = True
                    self._note_problem(place[:80], timed_out(self._seconds).text)
                case ("check", str(name)):
                    statement, status = self._busy_with, self._check(process, name)
                    self._begin(process, statement)
                    process.send(pickled(("go on", status), []))
                case ("finished",):
                    return
                case _:
                    raise BadMessageError

    def _check(self, process: NotebookProcess, name: str) -> str:
        """Try the function that the notebook gives to `check`. Return the status that it may know."""
        self._checks[name] += 1
        for task in self._tasks.values():
            is_due = (task.function or task.name) == name and not _has_one_try(task)
            if is_due and self._checks[name] <= _MOST_CHECKS:
                self._try(process, _Trial(task.name), "checked")
        result = self._results.get(_Trial(name))
        return "blank" if result is None else result.status

    def _try_at_the_end(self, process: NotebookProcess) -> None:
        for trial in self._trials:
            has_one_try = _has_one_try(self._tasks[trial.task])
            if has_one_try and trial not in self._results:
                self._try(process, trial, "checked")
            earlier = self._results.get(trial)
            if not has_one_try or earlier is None or earlier.status == "blank":
                self._try(process, trial, "named")

    def _try(self, process: NotebookProcess, trial: _Trial, source: str) -> None:
        """Try the function that was last "checked" for the task, or the one that is "named" like it."""
        task, earlier = self._tasks[trial.task], self._results.get(trial)
        if earlier or trial in self._fatal:
            return
        paper = self._paper_of(task)
        self._begin(process, trial)
        process.send(pickled(("take", task.function or task.name, source, list(task.may_use)), []))
        match self._receive(process, []):
            case ("function", None):
                if source == "named":
                    self._results.setdefault(trial, without_a_function(task))
                return
            case ("function", list(parameters)):
                answers = list(self._answers(process, paper, trial))
            case _:
                raise BadMessageError
        with _JUDGING:
            result = judged(task, answers, [shortened(str(name), 40) for name in parameters])
        # A stub that is left over says less than an attempt under another name.
        if earlier is None or result.status != "blank":
            self._results[trial] = result

    def _answers(self, process: NotebookProcess, paper: Paper, trial: _Trial) -> Iterator[Answered]:
        numbers = range(len(paper.cases)) if trial.case is None else [trial.case]
        for number in numbers:
            process.send(paper.messages[number])
            match self._receive(process, paper.functions):
                case ("answer", answer):
                    yield paper.cases[number], answer
                case ("no answer", "error" | "not data" | "blank" | "solver" | "time" as kind, str(text)):
                    self.timed_out |= kind == "time"
                    if kind == "not data":
                        self._note_attempt(f"answered {trial.task} with an object that isn't plain data")
                    yield paper.cases[number], NoAnswer(kind, shortened(text, _LONGEST_NOTE))
                    if kind in ("blank", "solver", "time"):
                        return
                case _:
                    raise BadMessageError

    def _receive(self, process: NotebookProcess, functions: list[Function]) -> Any:
        """Return the next message that is not a request to the grader. Those are answered here."""
        while time.monotonic() < self._deadline:
            match process.receive():
                case ("attempt", str(words)):
                    self._note_attempt(words)
                case ("call", int(number), tuple(arguments), dict(keywords)):
                    process.send(_called_back(functions, number, arguments, keywords))
                case ("model", list(messages), list(tools)):
                    began = time.monotonic()
                    with process.clock_stopped():
                        reply = self._ask_the_model(messages, tools)
                    self._deadline += time.monotonic() - began
                    process.send(pickled(reply, []))
                case message:
                    return message
        raise OverTimeError

    def _ask_the_model(self, messages: list[Any], tools: list[Any]) -> Reply | GridlabError:
        self._model_calls += 1
        is_in_a_case = isinstance(self._busy_with, _Trial)
        if not (self._model and is_in_a_case) or self._model_calls > _MOST_MODEL_CALLS:
            return BudgetError(
                f"The grader allows {_MOST_MODEL_CALLS} model calls for a case, and none elsewhere."
            )
        if self.model_failure:
            return ModelError(self.model_failure)
        try:
            # Only text: a picture's address would make the server fetch it.
            TypeAdapter(list[str | None]).validate_python([message.get("content") for message in messages])
            return self._model.chat(messages, TypeAdapter(list[Tool]).validate_python(tools))
        except (ValidationError, AttributeError, KeyError, TypeError):
            return ModelError("The grader passes on only messages of text, each with a role.")
        except (ReplyError, LimitError) as error:
            return ReplyError(str(error))
        except ModelError as error:
            # A recording's advice quotes its other prompts, which may hold hidden cases.
            self.model_failure = error.fault if isinstance(error, NotRecordedError) else str(error)
            return ModelError(self.model_failure)

    def _begin(self, process: NotebookProcess, work: str | _Trial) -> None:
        self._busy_with, self._model_calls = work, 0
        process.allow(self._seconds)

    def _note_problem(self, place: str, text: str) -> None:
        if len(self.problems) < 10 * _MOST_NOTES:
            self.problems[place] = shortened(text, _LONGEST_NOTE)

    def _note_attempt(self, words: str) -> None:
        words = shortened(" ".join(words.split()), 200)
        if words not in self.attempts and len(self.attempts) < _MOST_NOTES:
            self.attempts.append(words)


def _has_one_try(task: Task) -> bool:
    """A second try would favour a strategy that gambles, or that remembers the cases from its first."""
    return task.partial_credit or bool(task.thresholds)


def _called_back(functions: list[Function], number: int, arguments: tuple[Any, ...], keywords: Any) -> bytes:
    """Return what one of a case's own functions returns or raises, ready to send."""
    if number not in range(len(functions)):
        return pickled(RuntimeError("A case's function can be called only during its case."), [])
    with _JUDGING:
        try:
            outcome = functions[number](*arguments, **keywords)
        except Exception as error:  # the student's code must see it, as it does in the notebook
            outcome = error
        return pickled(outcome, functions)
