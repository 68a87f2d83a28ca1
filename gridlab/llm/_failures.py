"""What a server's error means, and what the person can do about it."""

import re
from dataclasses import dataclass
from typing import Any

from gridlab.llm._responses import dig

_NO_CREDIT = re.compile(r"insufficient_quota|credit_balance_exhausted|_(?:usage|spend)_limit_exceeded")
_BROKEN_CALL = re.compile(r"tool_use_failed|output_parse_failed|error parsing tool call")
# In turn: Ollama, OpenRouter, vLLM, llama.cpp, and others.
_NO_TOOLS = re.compile(
    r"does not support tools|endpoints found that support tool|--(?:enable-auto-tool-choice|tool-call-parser)"
    r"|requires --jinja|\b(?:tools?|tool (?:use|calling)|function calling)`? (?:is|are) not supported",
    re.IGNORECASE,
)
_NOT_PULLED = re.compile(r"try pulling it|^model ['\"].{1,200}['\"] not found")
_TOO_LONG = re.compile(r"context[_ ](?:length|size|window)")


@dataclass
class Failure(Exception):
    """`status` is None where no answer came. `codes` are the error's code and type."""

    status: int | None
    codes: str = ""
    message: str = ""
    retry_after: float | None = None

    @classmethod
    def of(cls, status: int, body: Any, retry_after: str = "") -> "Failure":
        """Gemini wraps the error in a list, OpenAI's SDK unwraps it, and OpenRouter may send it with 200."""
        body = dig(body, 0) if isinstance(body, list) else body
        error = dig(body, "error") or body
        code = str(dig(error, "code"))
        return cls(
            int(code) if status == 200 and re.fullmatch(r"[45]\d\d", code) else status,
            f"{code} {dig(error, 'type')}",
            str((dig(error, "message") if isinstance(error, dict) else error) or "")[:2_000],
            float(retry_after) if re.fullmatch(r"\d{1,9}(?:\.\d+)?", retry_after) else None,
        )

    @property
    def is_broken_call(self) -> bool:
        return bool(_BROKEN_CALL.search(f"{self.codes} {self.message}"))

    @property
    def refuses_tools(self) -> bool:
        return bool(_NO_TOOLS.search(self.message))

    @property
    def is_rate_limit(self) -> bool:
        """One that waiting cures."""
        is_lasting = _NO_CREDIT.search(self.codes) or self.message.startswith("Request too large")
        return self.status == 429 and not is_lasting

    @property
    def may_pass(self) -> bool:
        is_the_servers = self.status in (None, 408, 409) or (self.status or 0) >= 500
        return self.is_rate_limit or (is_the_servers and not (self.is_broken_call or self.refuses_tools))

    def advice(self, model: str, host: str, key_variable: str) -> str:
        """What follows the model's name in the error."""
        status = self.status
        if status is None:
            return f"can't be reached at {host}. Check the connection, and that the server is running."
        if status == 401:
            return f"refused the API key. Check {key_variable} or the key you passed, or make a new key."
        if status == 402 or _NO_CREDIT.search(self.codes):
            return "has no credit left on this account. Add credit, or use another provider."
        if self.is_rate_limit:
            pause = f"{self.retry_after:g} seconds" if self.retry_after not in (None, 1) else "a moment"
            return f"has hit its rate limit. Wait {pause} and try again."
        if status == 429 and re.search(r"OTPM|output tokens", self.message):
            return "may write fewer tokens a minute than were asked for. Lower max_output_tokens."
        if status in (413, 429) or _TOO_LONG.search(f"{self.codes} {self.message}"):
            return "found the request too large. Use a smaller world, or lower max_output_tokens."
        if _NOT_PULLED.search(self.message):
            return f"is not on the server. If that is Ollama, run: ollama pull {model}"
        if status == 404 or re.search("model_not_found|model_decommissioned", self.codes):
            where = f", and check that the server is at {host}" if key_variable.startswith("GRIDLAB") else ""
            return f"is unknown to the server, or retired. Name a current model{where}."
        if status >= 500 or status == 200:
            return f"has a server fault (HTTP {status}). Try again later."
        return f"refused the request (HTTP {status}). Check the model's name, options and permissions."
