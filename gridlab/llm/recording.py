"""Recordings: JSON lines, a header with the format and then one exchange a line."""

import json
import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from gridlab.files import FilePath
from gridlab.journal import Journal
from gridlab.llm.messages import Message, Reply

Redact = Callable[[str], str]
# gridlab's messages go back to a model, so older recordings hold them in their older words.
_REWORDED = {
    " is no valid step": " is not a valid step",
    " is no proposition": " is not a proposition",
    " is no subtask": " is not a subtask",
    " is no item,": " is not an item,",
    " is no free cell": " is not a free cell",
}
# Before wording 3, the repair loop offered no tool, its reasons were others, and PDDL names had no types.
_WORDING = 3
PLAN_TOOL_NAME = "Plan"
_REASON = re.compile(r"(?<=That plan fails\. ).*?(?=\\nWrite the whole plan again)")
_PDDL_NAMES = re.compile(r"The predicates are: .*?\\nThe operators are")
_PDDL_TYPE = re.compile(r" - (?:\(either [^)]*\)|[\w-]+)")


class Entry(BaseModel, defer_build=True):
    model: str
    native_tools: bool
    messages: list[dict[str, Any]]
    tools: list[str]
    reply: Reply
    wording: int = 1


def read_recording(path: FilePath) -> list[Entry]:
    return list(_journal(path).read(Entry))


class RecordedReplies:
    """The replies of a recording, found by their prompts. `redact` takes the keys out of both."""

    def __init__(self, entries: Sequence[Entry], redact: Redact) -> None:
        self._redact = redact
        self._replies: dict[str, deque[Reply]] = {}
        for entry in entries:
            key_of = self._key if entry.wording >= _WORDING else self._older_key
            self._replies.setdefault(key_of(entry.messages, entry.tools), deque()).append(entry.reply)

    def to(self, messages: Sequence[Message], tools: list[str]) -> deque[Reply] | None:
        """Return the queue of the replies to this prompt, or None if it wasn't recorded."""
        if not self._replies:
            return None
        replies = self._replies.get(self._key(messages, tools))
        return replies or self._replies.get(self._older_key(messages, tools))

    def _key(self, messages: Sequence[Message], tools: list[str]) -> str:
        key = json.dumps([_redacted(messages, self._redact), tools], sort_keys=True)
        for old_words, new_words in _REWORDED.items():
            key = key.replace(old_words, new_words)
        return key

    def _older_key(self, messages: Sequence[Message], tools: list[str]) -> str:
        """Return the key without the parts that gridlab has worded in another way since."""
        key = self._key(messages, [name for name in tools if name != PLAN_TOOL_NAME])
        key = _PDDL_NAMES.sub(lambda names: _PDDL_TYPE.sub("", names[0]), key)
        return "older " + _REASON.sub("", key)


class Recorder:
    """Appends after each call, so that an interrupted run keeps what it has paid for."""

    def __init__(self, path: FilePath, redact: Redact, resumed_model: str | None) -> None:
        self._journal, self._redact = _journal(path), redact
        entries = list(self._journal.read(Entry)) if self._journal.size else []
        resumed = [entry for entry in entries if entry.model == resumed_model]
        self._earlier = RecordedReplies(resumed, redact)
        if not resumed:
            self.prepare()

    def earlier_reply(self, messages: Sequence[Message], tools: list[str]) -> Reply | None:
        """Each is given once: a prompt that is asked more often than it was recorded goes to the model."""
        waiting = self._earlier.to(messages, tools)
        return waiting.popleft() if waiting else None

    def prepare(self) -> None:
        self._journal.prepare()

    def append(self, entry: Entry) -> None:
        self._journal.append(_redacted(entry.model_dump(), self._redact) | {"wording": _WORDING})


def _journal(path: FilePath) -> Journal:
    return Journal(path, "gridlab recording", 1)


def _redacted(data: Any, redact: Redact) -> Any:
    if isinstance(data, dict):
        return {key: _redacted(value, redact) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_redacted(value, redact) for value in data]
    return redact(data) if isinstance(data, str) else data
