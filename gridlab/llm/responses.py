"""What a chat server sends back: a reply, or an error. Servers differ, so no field is taken for granted."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridlab.errors import ModelError, RateLimitError
from gridlab.llm.messages import Message, Reply, ToolCall, transcript

_SMALLEST_CONTEXT = 512  # tokens
_BROKEN_CALL = re.compile(r"tool_use_failed|output_parse_failed|error parsing tool call")
# In turn: Ollama, OpenRouter, vLLM, llama.cpp, and others.
_NO_TOOLS = re.compile(
    r"does not support tools|endpoints found that support tool|--(?:enable-auto-tool-choice|tool-call-parser)"
    r"|requires --jinja|\b(?:tools?|tool (?:use|calling)|function calling)`? (?:is|are) not supported",
    re.IGNORECASE,
)


class Cause(NamedTuple):
    """A failure has this cause if it has one of the `statuses`, or if its text matches the `pattern`."""

    statuses: Sequence[int]
    pattern: str
    fault: str
    advice: str
    command_advice: str = ""
    error: type[ModelError] = ModelError


# The first that fits counts.
_CAUSES = [
    Cause([401], "", "refused the API key", "Check {key_variable} or the key you passed, or make a new key."),
    Cause(
        [402],
        r"insufficient_quota|credit_balance_exhausted|_(?:usage|spend)_limit_exceeded",
        "has no credit left on this account",
        "Add credit, or use another provider.",
    ),
    Cause(
        [],
        r"Request too large.*(?:OTPM|output tokens)",
        "may write fewer tokens a minute than were asked for",
        "Lower max_output_tokens.",
        "Lower --max-output-tokens.",
    ),
    Cause(
        [413],
        r"Request too large|context[_ ](?:length|size|window)",
        "found the request too large",
        "Use a smaller world, or lower max_output_tokens.",
        "Use a smaller world, or lower --max-output-tokens.",
    ),
    Cause([429], "", "has hit its rate limit", "Wait {pause} and try again.", error=RateLimitError),
    Cause(
        [],
        r"try pulling it|\bmodel ['\"].{1,200}['\"] not found",
        "is not on the server",
        "If that is Ollama, run: ollama pull {model}",
    ),
    Cause(
        [404],
        r"model_not_found|model_decommissioned",
        "is unknown to the server, or retired",
        "Name a current model, and check that the server is at {host}.",
    ),
    Cause([200, *range(500, 600)], "", "has a server fault (HTTP {status})", "Try again later."),
]
_OTHER_CAUSE = Cause(
    [], "", "refused the request (HTTP {status})", "Check the model's name, options and permissions."
)


@dataclass
class Failure:
    """An error that a server has sent. `codes` are its code and type, and `pause` is how long to wait."""

    status: int
    codes: str
    message: str
    pause: str

    @classmethod
    def of(cls, status: int, body: Any, retry_after: str = "") -> "Failure":
        """Gemini wraps the error in a list, OpenAI's SDK unwraps it, and OpenRouter may send it with 200."""
        error = error_in(body) or body
        code = str(dig(error, "code"))
        if status == 200 and re.fullmatch(r"[45]\d\d", code):
            status = int(code)
        if isinstance(error, dict):
            message = dig(error, "message")
        else:
            message = error
        pause = "a moment"
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", retry_after) and float(retry_after) > 1:
            pause = f"{float(retry_after):g} seconds"
        return cls(status, f"{code} {dig(error, 'type')}", str(message or "")[:2_000], pause)

    @property
    def is_broken_call(self) -> bool:
        return bool(_BROKEN_CALL.search(f"{self.codes} {self.message}"))

    @property
    def refuses_tools(self) -> bool:
        return bool(_NO_TOOLS.search(self.message))

    @property
    def cause(self) -> Cause:
        for cause in _CAUSES:
            if self.status in cause.statuses:
                return cause
            if cause.pattern and re.search(cause.pattern, f"{self.codes} {self.message}"):
                return cause
        return _OTHER_CAUSE


def error_in(body: Any) -> Any:
    """Return the error that a response's JSON holds, or None."""
    return dig(body, "error") or dig(body, 0, "error") or dig(body, "choices", 0, "error")


def reply_in(body: Any) -> Reply | None:
    """None if this is not a chat completion."""
    choice = dig(body, "choices", 0)
    message = dig(choice, "message")
    if not isinstance(message, dict):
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
    """Return the text of a message's content, which may come in parts. Parts with thinking are left out."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict) and content.get("type", "text") in ("text", "output_text"):
        return _text(content.get("text"))
    return ""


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
