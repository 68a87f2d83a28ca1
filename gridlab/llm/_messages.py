"""What goes to a model and what comes back."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from operator import add
from typing import Any

# As in the OpenAI chat format: {"role": "system" | "user" | "assistant" | "tool", "content": ...}
Message = dict[str, Any]


@dataclass(frozen=True)
class Tool:
    """A function that the model may call, or must if `required`. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]
    required: bool = False


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is JSON text, exactly as the model wrote it. Gemini wants its `signature` back."""

    name: str
    arguments: str
    signature: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True)
class Reply:
    """One raw answer. `cut_off` means that the model ran out of output tokens.

    `broken` means that the server couldn't read the model's call. The text is then no answer.
    """

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    broken: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        calls = (f"{call.name}({call.arguments})" for call in self.tool_calls)
        return "\n".join(filter(None, [self.text, *calls]))


@dataclass(frozen=True)
class Exchange:
    """One call: what was sent, and what came back."""

    messages: tuple[Message, ...]
    reply: Reply


@dataclass(frozen=True)
class Usage:
    """Tokens are as the provider reports them, or estimated at 4 characters each where it doesn't."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*map(add, astuple(self), astuple(other)))


def tool_round(call: ToolCall, result: str, number: int) -> list[Message]:
    """A tool call and its result, as the two messages of a history."""
    return tool_rounds([(call, result)], number)


def tool_rounds(answered: Sequence[tuple[ToolCall, str]], number: int) -> list[Message]:
    """Calls that were made at once: one message with them all, and one for each result."""
    calls, results = [], []
    for each, (call, result) in enumerate(answered, number):
        function = {"name": call.name, "arguments": call.arguments}
        signed = (
            {"extra_content": {"google": {"thought_signature": call.signature}}} if call.signature else {}
        )
        calls.append({"id": f"call_{each}", "type": "function", "function": function, **signed})
        results.append({"role": "tool", "tool_call_id": f"call_{each}", "content": result})
    return [{"role": "assistant", "content": "", "tool_calls": calls}, *results]


def transcript(messages: list[Message] | tuple[Message, ...]) -> str:
    """A conversation as one text, for people and for models that take a single string."""
    parts = []
    for message in messages:
        calls = (call["function"] for call in message.get("tool_calls", ()))
        lines = [message.get("content"), *(f"{call['name']}({call['arguments']})" for call in calls)]
        parts.append(f"[{message['role']}]\n" + "\n".join(filter(None, lines)))
    return "\n\n".join(parts)
