"""From the JSON that a chat server sends to a `Reply`. Servers differ, and the SDKs check nothing."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gridlab.llm._messages import Message, Reply, ToolCall, transcript

_SMALLEST_CONTEXT = 512  # tokens


def reply_in(body: Any) -> Reply | None:
    """None if this is not a chat completion."""
    choice = dig(body, "choices", 0)
    if not isinstance(message := dig(choice, "message"), dict):
        return None
    calls = message.get("tool_calls")
    return Reply(
        text=_text(message.get("content") or message.get("refusal")),
        tool_calls=tuple(map(_call, calls if isinstance(calls, list) else ())),
        cut_off=choice.get("finish_reason") == "length",
        input_tokens=_count(dig(body, "usage", "prompt_tokens")),
        output_tokens=_count(dig(body, "usage", "completion_tokens")),
    )


def was_shortened(messages: Sequence[Message], tokens_read: int) -> bool:
    """Ollama cuts a prompt to its context, a power of two, and the low count is the only sign."""
    if tokens_read < _SMALLEST_CONTEXT:
        return False
    pieces = len(re.findall(r"\w+|[^\w\s]+", transcript(list(messages))))  # each is about a token, or more
    fills_a_context = any(abs(tokens_read - 2**power) <= 8 for power in range(9, 20))
    return pieces > tokens_read * (1 if fills_a_context else 1.5)


def dig(data: Any, *path: str | int) -> Any:
    """What is at the end of the path, or None."""
    with suppress(LookupError, TypeError):
        for step in path:
            data = data[step]
        return data
    return None


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):  # a part, which may be thinking
        return _text(content.get("text")) if content.get("type", "text") in ("text", "output_text") else ""
    return content if isinstance(content, str) else ""


def _call(call: Any) -> ToolCall:
    arguments = dig(call, "function", "arguments")
    return ToolCall(
        str(dig(call, "function", "name") or ""),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
        str(dig(call, "extra_content", "google", "thought_signature") or ""),
    )


def _count(reported: Any) -> int:
    whole = re.fullmatch(r"(\d{1,12})(?:\.0*)?", str(reported).strip())
    return int(whole[1]) if whole else 0
