"""A recording in the place of a model."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from gridlab.errors import NotRecordedError
from gridlab.files import FilePath
from gridlab.journal import fingerprint
from gridlab.llm.base import Llm
from gridlab.llm.messages import Message, Reply, Tool, transcript
from gridlab.llm.recording import RecordedReplies, read_recording


class Replay(Llm):
    """Answers each recorded prompt as the recorded model did, and no other prompt.

    A prompt that was recorded several times gets its replies in turn, and then from the first again.
    """

    def __init__(self, path: FilePath) -> None:
        entries = read_recording(path)
        self.name = f"recording of {' and '.join(dict.fromkeys(e.model for e in entries)) or 'nothing'}"
        self.supports_tools = all(entry.native_tools for entry in entries)
        self.is_local = bool(entries) and all(entry.model.startswith("local:") for entry in entries)
        self._replies = RecordedReplies(entries, self._redact)
        self._prompts = [self._redact(transcript(entry.messages)) for entry in entries]
        self._content = fingerprint([str(entry.reply) for entry in entries])

    @property
    def settings(self) -> dict[str, object]:
        return {"name": self.name, "content": self._content}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        replies = self._replies.to(messages, [tool.name for tool in tools])
        if not replies:
            difference = self._compared(messages)
            raise NotRecordedError(
                f"The {self.name} lacks this prompt.",
                advice=f'{difference}Undo your change, or ask a live model: set LIVE = "local" in the '
                'lesson, and run again from that cell. In your own code, use gridlab.connect("local").',
                command_advice=f"{difference}Use the recorded words, or --model local.",
            )
        replies.rotate(-1)
        return replies[-1]

    def _compared(self, messages: list[Message]) -> str:
        """Return three lines that show where the nearest recorded prompt first differs from this one."""
        if not self._prompts:
            return ""
        asked = self._redact(transcript(messages))
        nearest = min(self._prompts, key=lambda prompt: _distance(prompt, asked))
        if nearest == asked:
            return "It has these words, but with other tools.\n"
        position = next(n for n, (one, other) in enumerate(zip_longest(nearest, asked)) if one != other)
        recorded, yours = _excerpt(nearest, position), _excerpt(asked, position)
        return f"The nearest one that it has differs here:\n  recorded: {recorded}\n  yours:    {yours}\n"


def _distance(one: str, other: str) -> int:
    """Return how many pairs of neighbouring words are in only one of two texts."""
    pairs, other_pairs = Counter(pairwise(one.split())), Counter(pairwise(other.split()))
    return (pairs - other_pairs).total() + (other_pairs - pairs).total()


def _excerpt(text: str, position: int) -> str:
    """Return what stands round a position in the text, as one line."""
    start, end = max(0, position - 35), position + 40
    before = "…" if start > 0 else ""
    after = "…" if end < len(text) else ""
    return before + text[start:end].replace("\n", "⏎") + after
