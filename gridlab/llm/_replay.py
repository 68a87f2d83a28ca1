"""A recording, played back as a model."""

from collections.abc import Sequence

from gridlab._files import FilePath
from gridlab._journal import fingerprint
from gridlab.errors import ModelError
from gridlab.llm._base import Llm
from gridlab.llm._messages import Message, Reply, Tool
from gridlab.llm._recording import read_recording, replies_by_prompt, replies_to


class Replay(Llm):
    """Answers each recorded prompt as the recorded model did, and no other prompt.

    A prompt that was recorded several times gets its replies in turn, and then from the first again.
    """

    def __init__(self, path: FilePath) -> None:
        entries = read_recording(path)
        self.name = f"recording of {' and '.join(dict.fromkeys(e.model for e in entries)) or 'nothing'}"
        self.supports_tools = all(entry.native_tools for entry in entries)
        self.is_local = bool(entries) and all(entry.model.startswith("local:") for entry in entries)
        self._replies = replies_by_prompt(entries, self._redact)
        self._content = fingerprint([str(entry.reply) for entry in entries])

    @property
    def settings(self) -> dict[str, object]:
        return {"name": self.name, "content": self._content}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        replies = replies_to(self._replies, messages, [tool.name for tool in tools], self._redact)
        if not replies:
            ending = self._redact(str(messages[-1].get("content")))[-80:]
            raise ModelError(
                f"The {self.name} lacks this prompt, which ends in {ending!r}. A recording knows only "
                "the exact words and world that it was made with. Use those, or connect to a live model."
            )
        replies.rotate(-1)
        return replies[-1]
