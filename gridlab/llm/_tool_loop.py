"""The one loop for tools: ask, run the calls, show their results, and ask again."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gridlab.errors import ReplyError
from gridlab.llm._base import Llm
from gridlab.llm._messages import Message, Reply, Tool, ToolCall, tool_round
from gridlab.llm._parsing import parse_json, strip_thinking
from gridlab.logs import log_response

_MOST_CALLS_A_TURN = 5


@dataclass(frozen=True)
class Lookup:
    """One tool call and what it gave. A result with "error" is the caller's mistake."""

    tool: str
    arguments: str
    result: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.tool}({self.arguments}) → {json.dumps(self.result, ensure_ascii=False)}"


def answer_with_tools(
    llm: Llm,
    messages: list[Message],
    tools: Sequence[Tool],
    run: Callable[[ToolCall], Lookup],
    turns: int,
    chat: Callable[[list[Message], Sequence[Tool]], Reply],
) -> str:
    """The model's first answer in words, within `turns` calls of `chat`. `messages` grows meanwhile."""
    for _ in range(turns):
        reply = chat(list(messages), tools if llm.supports_tools else [])
        text = ""
        with suppress(ReplyError):
            text = "" if reply.cut_off else strip_thinking(reply.text)
        calls = list(reply.tool_calls) or _written_calls(text)
        if text and not calls:
            return text
        for call in calls[:_MOST_CALLS_A_TURN]:
            messages += lookup_messages(run(call), llm.supports_tools, len(messages))
        if not calls:
            log_response("parsing_errors", reply, model=llm.name, reason="empty or cut off")
            messages.append({"role": "user", "content": "That was empty or cut off. Answer briefly."})
    raise ReplyError(f"{llm.name} didn't finish within {turns} turns. Ask more simply.")


def _written_calls(text: str) -> list[ToolCall]:
    """A model without function calling writes its call as JSON."""
    with suppress(ReplyError):
        if isinstance(data := parse_json(text), dict) and (name := data.get("tool") or data.get("name")):
            return [ToolCall(str(name), json.dumps(data.get("arguments", {})))]
    return []


def lookup_messages(lookup: Lookup, native: bool, number: int) -> list[Message]:
    """A call and its result in a history: as a function call if `native`, and else as text."""
    result, arguments = json.dumps(lookup.result, ensure_ascii=False), {}
    with suppress(ValueError, RecursionError):  # servers refuse a history with broken JSON in it
        arguments = json.loads(lookup.arguments)
    if native:
        return tool_round(ToolCall(lookup.tool, json.dumps(arguments)), result, number)
    call = json.dumps({"tool": lookup.tool, "arguments": arguments})
    return [{"role": "assistant", "content": call}, {"role": "user", "content": f"Result: {result}"}]
