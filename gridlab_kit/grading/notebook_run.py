"""Inside a notebook's process: its statements are run, and its functions answer the grader's calls.

The student's code can change all of this. So it holds nothing secret, and decides nothing.
"""

import ast
import importlib
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from IPython.core.compilerop import CachingCompiler

import gridlab
import gridlab.course
import gridlab.llm
from gridlab.course.answers import (
    NoAnswer,
    OutOfTime,
    as_data,
    data_answer_of,
    describe_error,
    parameter_names,
    time_limit,
    timed_out,
)
from gridlab.course.task import Result
from gridlab.llm import Llm, Message, Reply, Tool
from gridlab_kit.grading import channel
from gridlab_kit.grading.cells import QuietShell, statements


class Grader:
    """The notebook's end of the connection."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._reader = connection, connection.makefile("rb")
        self._lock = threading.RLock()  # the notebook may have threads

    def tell(self, *message: object) -> None:
        with self._lock:
            channel.send(self._connection, channel.encoded(message))

    def receive(self) -> Any:
        content = self._reader.read(int.from_bytes(self._reader.read(4)))
        return channel.unpickled(content, lambda number: partial(self._call_back, number))

    def ask(self, *message: object) -> Any:
        """Return the grader's reply, or raise it if it is an error."""
        # The timer must not ring between a question and its reply.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])
        try:
            with self._lock:
                self.tell(*message)
                reply = self.receive()
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _call_back(self, number: int, /, *arguments: object, **keywords: object) -> Any:
        return self.ask("call", number, as_data(arguments), as_data(keywords))


class NotebookRun:
    def __init__(self, grader: Grader, job: dict[str, Any]) -> None:
        self._grader, self._job = grader, job
        # Dataclasses and pickle look for a notebook's names there.
        self._names = vars(sys.modules["__main__"])
        self._checked: dict[str, Any] = {}
        self._compiler = CachingCompiler()  # type: ignore[no-untyped-call]  # it remembers __future__ imports

    def run(self) -> None:
        vars(gridlab.course).update(check=self._check, summary=_nothing, watch=_nothing, use_course=_nothing)
        self._names |= {"display": _nothing, "get_ipython": lambda: QuietShell(self._names)}
        if self._job["model"]:
            _connect_through(self._grader, self._job["model"])
        waiting = [each for each in statements(self._job["cells"]) if each[0] not in self._job["skip"]]
        while waiting:  # in a reordered notebook, a name may be defined further down
            lacking_a_name = [each for each in waiting if isinstance(self._run_statement(*each), NameError)]
            waiting = lacking_a_name if len(lacking_a_name) < len(waiting) else []
        self._grader.tell("finished")
        self._answer_calls()

    def _run_statement(self, place: str, code: ast.stmt | Exception) -> BaseException | None:
        """Return the error that the statement ended in, if any."""
        self._grader.tell("began", place)
        try:
            if isinstance(code, Exception):
                raise code
            importlib.invalidate_caches()
            with time_limit(self._job["seconds"], of_cpu_time=True):
                exec(self._compiler(ast.Module([code], []), "<notebook>", "exec"), self._names)  # type: ignore[arg-type]
        except OutOfTime as error:
            self._grader.tell("timed out", place)
            return error
        except BaseException as error:
            self._grader.tell("problem", place, describe_error(error))
            return error
        return None

    def _check(self, task: str, function: Any, **_: object) -> Result:
        """The function is tried now, since a later cell may give a helper's name to something else."""
        self._checked[task] = function
        seconds_left, _interval = signal.setitimer(signal.ITIMER_PROF, 0)  # the task has its own time
        self._grader.tell("check", str(task))
        status = self._answer_calls()
        signal.setitimer(signal.ITIMER_PROF, seconds_left)
        return Result(task, status, 0, 0)

    def _answer_calls(self) -> str:
        """Do what the grader asks until it says to go on. Return the status that it gives with that."""
        function: Any = None
        may_use, deadline = list[str](), 0.0
        while True:
            match self._grader.receive():
                case ("go on", status):
                    return str(status)
                case ("take", name, source, may_use):
                    function = (self._checked if source == "checked" else self._names).get(name)
                    deadline = time.process_time() + self._job["seconds"]
                    self._grader.tell("function", parameter_names(function) if callable(function) else None)
                case ("call", arguments):
                    self._tell_answer(self._answer(function, arguments, may_use, deadline))

    def _answer(self, function: Any, arguments: Sequence[Any], may_use: list[str], deadline: float) -> Any:
        try:
            with time_limit(deadline - time.process_time(), of_cpu_time=True):
                return data_answer_of(function, arguments, may_use)
        except OutOfTime:
            return timed_out(self._job["seconds"])

    def _tell_answer(self, answer: Any) -> None:
        if (
            not isinstance(answer, NoAnswer)
            and len(channel.encoded(answer)) > channel.MAX_MESSAGE_BYTES - 100
        ):
            answer = NoAnswer("error", "an answer that is over the limit of 1 MB")
        if isinstance(answer, NoAnswer):
            self._grader.tell("no answer", answer.kind, answer.text)
        else:
            self._grader.tell("answer", answer)


def _connect_through(grader: Grader, model: str) -> None:
    """Make `connect()` give the course's model, which the grader asks on the notebook's behalf."""
    usual_connect: Callable[..., Llm | None] = gridlab.llm.connect

    class CourseModel(Llm):
        name = model
        supports_tools = True

        def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
            reply: Reply = grader.ask("model", as_data(messages), as_data([vars(tool) for tool in tools]))
            return reply

    def connect(spec: str | None = None, **settings: Any) -> Llm | None:
        return CourseModel() if spec in (None, "", model) else usual_connect(spec, **settings)

    vars(gridlab)["connect"] = vars(gridlab.llm)["connect"] = connect


def _nothing(*_: object, **__: object) -> None:
    return None
