"""What goes to a model, what comes back, and the budget that limits both."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field
from operator import add
from typing import Any, Protocol, Self

from gridlab.errors import BudgetError
from gridlab.text import count_of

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
    `probabilities` has the chance that a local model gave each of its tokens. Other models leave it empty.
    """

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    broken: bool = field(default=False, repr=False)
    probabilities: tuple[float, ...] = field(default=(), repr=False, compare=False)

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
        entry = {"id": f"call_{each}", "type": "function", "function": function}
        if call.signature:
            entry["extra_content"] = {"google": {"thought_signature": call.signature}}
        calls.append(entry)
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


class _Limited(Protocol):
    _budgets: tuple["Budget", ...]


@dataclass(eq=False)
class Budget:
    """So many calls and tokens; None is no limit. The call that crosses the token limit is the last.

    Budgets nest: a call must fit every budget that is over its model, and counts against them all.
    `advice` and `command_advice` go into the error.
    """

    calls: int | None = None
    tokens: int | None = None
    spent: Usage = field(default_factory=Usage)
    advice: str = "Allow more, or ask for less."
    command_advice: str | None = None

    @contextmanager
    def over(self, *llms: _Limited) -> Iterator[Self]:
        """Holds these models to the budget, together, inside a `with` block."""
        newly = [llm for llm in dict.fromkeys(llms) if self not in llm._budgets]
        for llm in newly:
            llm._budgets = (*llm._budgets, self)
        try:
            yield self
        finally:
            for llm in newly:
                llm._budgets = tuple(budget for budget in llm._budgets if budget is not self)

    def require(self, calls: int = 1) -> None:
        """Raises BudgetError unless that many more calls fit."""
        if not calls:
            return
        if self.calls is not None and self.spent.calls + calls > self.calls:
            raise self._used_up(count_of(self.calls, "model call"))
        if self.tokens is not None and self.spent.tokens >= self.tokens:
            raise self._used_up(count_of(self.tokens, "token"))

    def _used_up(self, size: str) -> BudgetError:
        fault = f"The budget of {size} allows no more."
        return BudgetError(fault, advice=self.advice, command_advice=self.command_advice)
