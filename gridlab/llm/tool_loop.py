"""The one loop for tools: ask, run the calls, show their results, and ask again."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gridlab.errors import ReplyError
from gridlab.llm.base import Llm
from gridlab.llm.calls import BrokenCallError, calls_in
from gridlab.llm.messages import Message, Reply, Tool, ToolCall, tool_round, tool_rounds
from gridlab.llm.parsing import strip_thinking
from gridlab.logs import log_response

_MOST_CALLS_A_TURN = 5
_NO_ANSWER = "That was empty or cut off. Answer briefly."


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
        try:
            if reply.cut_off:
                calls = list(reply.tool_calls)
            else:
                calls = calls_in(reply)
            if not calls:
                if reply.cut_off or not strip_thinking(reply.text):
                    raise ReplyError(_NO_ANSWER)
                return strip_thinking(reply.text)
        except ReplyError as fault:
            log_response("parsing_errors", reply, model=llm.name, reason=str(fault))
            if isinstance(fault, BrokenCallError):
                feedback = str(fault)
            else:
                feedback = _NO_ANSWER
            messages.append({"role": "user", "content": feedback})
            continue
        answered = [(call, run(call)) for call in calls[:_MOST_CALLS_A_TURN]]
        if any(call.signature for call in calls):  # only the first is signed, for them all
            pairs = [
                (replace(call, arguments=json.dumps(_arguments(did))), _result(did)) for call, did in answered
            ]
            messages += tool_rounds(pairs, len(messages))
        else:
            for _, lookup in answered:
                messages += lookup_messages(lookup, llm.supports_tools, len(messages))
    raise ReplyError(f"{llm.name} didn't finish within {turns} turns. Ask more simply.")


def lookup_messages(lookup: Lookup, native: bool, number: int) -> list[Message]:
    """A call and its result in a history: as a function call if `native`, and else as text."""
    if native:
        return tool_round(ToolCall(lookup.tool, json.dumps(_arguments(lookup))), _result(lookup), number)
    call = json.dumps({"tool": lookup.tool, "arguments": _arguments(lookup)})
    return [{"role": "assistant", "content": call}, {"role": "user", "content": f"Result: {_result(lookup)}"}]


def _arguments(lookup: Lookup) -> Any:
    with suppress(ValueError, RecursionError):  # servers refuse a history with broken JSON in it
        return json.loads(lookup.arguments)
    return {}


def _result(lookup: Lookup) -> str:
    return json.dumps(lookup.result, ensure_ascii=False)
