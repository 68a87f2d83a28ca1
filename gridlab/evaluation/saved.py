"""The answers that a model has given, kept so that none is paid for twice.

An answer is kept with the calls that led to it. It is used again only if the strategy makes those same calls
with the same settings, so a change to any prompt is noticed, also in a strategy of your own.
"""

from collections import deque
from collections.abc import Callable

from pydantic import BaseModel

from gridlab.errors import InputError
from gridlab.files import FilePath
from gridlab.journal import Journal
from gridlab.llm import Llm, Reply

Call = tuple[str, Reply]  # the fingerprint of a request, and the reply to it


class Answer(BaseModel, defer_build=True):
    """What a strategy said. `failure` stands in for moves. Formats 1 and 2 have no `exchanges`."""

    moves: tuple[str, ...] = ()
    failure: str = ""
    note: str = ""
    calls: int = 0
    tokens: int = 0
    exchanges: list[Call] | None = None


class UnsavedError(InputError):
    """It stops a run, which keeps the answers so far."""


class _Line(BaseModel, defer_build=True):
    answers: dict[str, Answer] = {}


class _AsksSomethingElse(BaseException):
    """Not an Exception, so that a strategy's own `except Exception` lets it through."""


class SavedAnswers:
    """With no `path`, they are kept in memory only. A key names a strategy and an errand."""

    def __init__(self, path: FilePath | None) -> None:
        self.used_with_unknown_settings = 0
        self._answers: dict[str, list[Answer]] = {}
        self._journal = Journal(path, "gridlab evaluation", 3) if path else None
        if self._journal and self._journal.size:
            for line in self._journal.read(_Line, headers=True):
                for key, answer in line.answers.items():
                    self._answers.setdefault(key, []).append(answer)
        if self._journal and not self._answers:
            self._journal.prepare()  # a path that can't be written is a mistake in the call

    def find(self, key: str, llm: Llm, solve: Callable[[], Answer]) -> Answer | None:
        """Return what `solve` makes of saved replies alone, or None if it asks for any other."""
        for saved in reversed(self._answers.get(key, [])):
            if saved.exchanges is None:
                self.used_with_unknown_settings += 1
                return saved
            answer = _replayed(saved.exchanges, llm, solve)
            if answer:
                return answer
        return None

    def add(self, key: str, llm: Llm, solve: Callable[[], Answer]) -> Answer:
        """Return what `solve` gets from the model, and keep that."""
        if self._journal:
            try:
                self._journal.prepare()
            except InputError as error:
                raise UnsavedError(str(error)) from None
        exchanges: list[Call] = []

        def ask_and_keep(request: str, ask: Callable[[], Reply]) -> Reply:
            reply = ask()
            exchanges.append((request, reply))
            return reply

        with llm.through(ask_and_keep):
            answer = solve()
        answer.exchanges = exchanges
        self._answers.setdefault(key, []).append(answer)
        if self._journal:
            self._journal.append({"answers": {key: answer.model_dump()}})
        return answer


def _replayed(exchanges: list[Call], llm: Llm, solve: Callable[[], Answer]) -> Answer | None:
    waiting, given = deque(exchanges), list[Reply]()

    def saved_reply(request: str, _: object) -> Reply:
        if not waiting or waiting[0][0] != request:
            raise _AsksSomethingElse
        given.append(waiting.popleft()[1])
        return given[-1]

    try:
        with llm.through(saved_reply):
            answer = solve()
    except _AsksSomethingElse:
        return None
    answer.calls = len(given)
    answer.tokens = sum(reply.input_tokens + reply.output_tokens for reply in given)
    return answer
