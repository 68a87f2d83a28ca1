"""A recording, played back as a model."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from gridlab._files import FilePath
from gridlab.errors import ModelError
from gridlab.llm._base import Llm
from gridlab.llm._messages import Message, Reply, Tool
from gridlab.llm._recording import read_recording, redacted

# gridlab's messages go back to a model, so older recordings hold them in their older words.
_REWORDED = {
    " is no valid step": " is not a valid step",
    " is no proposition": " is not a proposition",
    " is no subtask": " is not a subtask",
    " is no item,": " is not an item,",
    " is no free cell": " is not a free cell",
}


class Replay(Llm):
    """Answers each recorded prompt as the recorded model did, and no other prompt.

    A prompt that was recorded several times gets its replies in turn, and then from the first again.
    """

    def __init__(self, path: FilePath) -> None:
        entries = read_recording(path)
        self.name = f"recording of {' and '.join(dict.fromkeys(e.model for e in entries)) or 'nothing'}"
        self.supports_tools = all(entry.native_tools for entry in entries)
        self._replies: dict[str, list[Reply]] = {}
        self._played: Counter[str] = Counter()
        for entry in entries:
            self._replies.setdefault(self._lookup(entry.messages, entry.tools), []).append(entry.reply)

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        lookup = self._lookup(messages, [tool.name for tool in tools])
        if lookup not in self._replies:
            ending = self._redact(str(messages[-1].get("content")))[-80:]
            raise ModelError(
                f"The {self.name} lacks this prompt, which ends in {ending!r}. A recording knows only "
                "the exact words and world that it was made with. Use those, or connect to a live model."
            )
        replies = self._replies[lookup]
        self._played[lookup] += 1
        return replies[(self._played[lookup] - 1) % len(replies)]

    def _lookup(self, messages: Sequence[Message], tools: list[str]) -> str:
        lookup = json.dumps([redacted(messages, self._redact), tools], sort_keys=True)
        return reduce(lambda text, wordings: text.replace(*wordings), _REWORDED.items(), lookup)
