"""Recordings: JSON lines, a header with the format and then one exchange a line."""

import json
import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise, zip_longest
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


def replies_by_prompt(entries: Sequence[Entry], redact: Redact) -> dict[str, deque[Reply]]:
    replies: dict[str, deque[Reply]] = {}
    for entry in entries:
        key_of = _key if entry.wording >= _WORDING else _older_key
        replies.setdefault(key_of(entry.messages, entry.tools, redact), deque()).append(entry.reply)
    return replies


def replies_to(
    replies: dict[str, deque[Reply]], messages: Sequence[Message], tools: list[str], redact: Redact
) -> deque[Reply] | None:
    return replies.get(_key(messages, tools, redact)) or replies.get(_older_key(messages, tools, redact))


def _older_key(messages: Sequence[Message], tools: list[str], redact: Redact) -> str:
    """Return the key without the parts that gridlab has worded in another way since."""
    key = _key(messages, [name for name in tools if name != PLAN_TOOL_NAME], redact)
    key = _PDDL_NAMES.sub(lambda names: _PDDL_TYPE.sub("", names[0]), key)
    return "older " + _REASON.sub("", key)


def _key(messages: Sequence[Message], tools: list[str], redact: Redact) -> str:
    key = json.dumps([_redacted(messages, redact), tools], sort_keys=True)
    return reduce(lambda text, wordings: text.replace(*wordings), _REWORDED.items(), key)


def nearest_text(text: str, others: Sequence[str]) -> str | None:
    """Return the one that differs in the fewest pairs of neighbouring words, or None if there are none."""
    pairs = Counter(pairwise(text.split()))

    def distance(other: str) -> int:
        other_pairs = Counter(pairwise(other.split()))
        return (pairs - other_pairs).total() + (other_pairs - pairs).total()

    return min(others, key=distance, default=None)


def first_difference(one: str, other: str) -> list[str]:
    """Return a line from each of two different texts, at the place where they first differ."""
    same = next(n for n, (mine, theirs) in enumerate(zip_longest(one, other)) if mine != theirs)
    start, end = max(0, same - 35), same + 40
    return [
        "…" * (start > 0) + text[start:end].replace("\n", "⏎") + "…" * (end < len(text))
        for text in (one, other)
    ]


class Recorder:
    """Appends after each call, so that an interrupted run keeps what it has paid for."""

    def __init__(self, path: FilePath, redact: Redact, resumed_model: str | None) -> None:
        self._journal, self._redact = _journal(path), redact
        entries = list(self._journal.read(Entry)) if self._journal.size else []
        self._earlier = replies_by_prompt([each for each in entries if each.model == resumed_model], redact)
        if not self._earlier:
            self.prepare()

    def earlier_reply(self, messages: Sequence[Message], tools: list[str]) -> Reply | None:
        """Each is given once: a prompt that is asked more often than it was recorded goes to the model."""
        waiting = self._earlier and replies_to(self._earlier, messages, tools, self._redact)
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
