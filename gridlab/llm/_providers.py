"""The live models: Groq, OpenAI and servers like it, and Colab's. SDKs are imported on first use."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from gridlab._redaction import redact
from gridlab.errors import InputError, ModelError, RateLimitError
from gridlab.llm._base import Llm
from gridlab.llm._defaults import DEFAULT_MODELS, MAX_OUTPUT_TOKENS, TIMEOUT_SECONDS, options_for
from gridlab.llm._keys import checked_key, find_key
from gridlab.llm._messages import Message, Reply, Tool, ToolCall, transcript

_A_DAY = 86_400
_NO_KEY = "no-key-needed"  # given nothing, an SDK would fetch the provider's key from the environment


class _ChatApi(Llm):
    """What the two SDKs have in common, which is nearly everything."""

    supports_tools = True
    _provider: str

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        max_output_tokens: int = MAX_OUTPUT_TOKENS,
        timeout: float = TIMEOUT_SECONDS,
        retries: int = 2,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """`options` go into each request as they are, such as `{"temperature": 0}`."""
        self.model = model or DEFAULT_MODELS[self._provider]
        if base_url is not None and not re.match(r"https?://[^\s/]+\S*$", base_url):
            raise InputError("base_url must be a web address, such as http://localhost:8080/v1.")
        if not 0 < timeout <= _A_DAY or max_output_tokens < 1:
            raise InputError(
                f"Give a timeout above 0 and up to {_A_DAY:,} seconds, and max_output_tokens of 1 or more."
            )
        self._variable = "GRIDLAB_API_KEY" if base_url else f"{self._provider.upper()}_API_KEY"
        key = find_key(self._variable) if api_key is None else api_key
        if not key and not base_url:
            raise ModelError(
                f"There is no key. Set {self._variable} in the environment or in Colab's secrets."
            )
        self._api_key = checked_key(key or _NO_KEY)
        self.name = self._redact(self.model if base_url else f"{self._provider}:{self.model}")
        self._base_url, self._timeout, self._retries = base_url, timeout, retries
        # Ollama and older servers know only the older name.
        cap = "max_tokens" if base_url and self._provider == "openai" else "max_completion_tokens"
        self._options = {cap: max_output_tokens, **options_for(self.model), **(options or {})}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        request: dict[str, Any] = {"model": self.model, "messages": messages, "extra_body": self._options}
        if tools:
            functions = (
                {"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools
            )
            request["tools"] = [{"type": "function", "function": function} for function in functions]
            # Never a named choice: some servers refuse one, and others ignore it.
            request["tool_choice"] = "required" if any(tool.required for tool in tools) else "auto"
        try:
            return self._to_reply(self._client.chat.completions.create(**request))
        except self._sdk.APIError as error:
            details = _details(error)
            if details.get("code") == "tool_use_failed":  # the model's mistake, so it gets another try
                return Reply(str(details.get("failed_generation") or ""))
            failure = self._explain(error, details)
        raise failure  # outside the handler, so that the SDK's error and its headers aren't chained to it

    @cached_property
    def _sdk(self) -> ModuleType:
        return import_module(self._provider)

    @cached_property
    def _client(self) -> Any:
        return self._open(api_key=self._api_key, timeout=self._timeout, max_retries=self._retries)

    def _open(self, **settings: Any) -> Any:
        raise NotImplementedError

    def _redact(self, text: str) -> str:
        return redact(text, self._api_key)

    def _to_reply(self, response: Any) -> Reply:
        choices = getattr(response, "choices", None)
        if not choices or getattr(choices[0], "message", None) is None:
            raise ModelError(f"{self.name}: the server's answer is not a chat completion. Check base_url.")
        message, usage = choices[0].message, response.usage
        functions = [call.function for call in message.tool_calls or ()]
        return Reply(
            text=message.content or getattr(message, "refusal", None) or "",
            tool_calls=tuple(
                ToolCall(f.name, f.arguments if isinstance(f.arguments, str) else json.dumps(f.arguments))
                for f in functions
            ),
            cut_off=choices[0].finish_reason == "length",
            input_tokens=getattr(usage, "prompt_tokens", 0) or 0,
            output_tokens=getattr(usage, "completion_tokens", 0) or 0,
        )

    def _explain(self, error: Any, details: dict[str, Any]) -> ModelError:
        status, code = getattr(error, "status_code", None), details.get("code")
        kind = ModelError
        if isinstance(error, self._sdk.APITimeoutError):
            text = f"timed out after {self._timeout:g} seconds. Try again, or raise timeout."
        elif isinstance(error, self._sdk.APIConnectionError):
            host = urlsplit(str(self._client.base_url)).netloc.rpartition("@")[2]
            text = f"can't be reached at {host}. Check the connection, and that the server is running."
        elif status == 401:
            text = f"refused the API key. Check {self._variable} or the key you passed, or make a new key."
        elif code in ("model_not_found", "model_decommissioned") or status == 404:
            text = f"is unknown to the server, or retired. Name a current model: {self._provider}:MODEL."
            text += " Check base_url too." if self._base_url else ""
        elif status == 413 or code == "context_length_exceeded":
            text = "found the request too large. Use a smaller world, or lower max_output_tokens."
        elif code == "insufficient_quota":
            text = "has no credit left on this account. Add some, or use another provider."
        elif status == 429:
            wait = error.response.headers.get("retry-after", "")
            pause = f"{wait} seconds" if re.fullmatch(r"[\d.]+", wait) else "a minute"
            kind, text = RateLimitError, f"has hit its rate limit. Wait {pause} and try again."
        elif status and status >= 500:
            text = f"has a server fault (HTTP {status}). Try again later."
        else:
            text = f"refused the request (HTTP {status}). Check the model's name, options and permissions."
        # A 401 quotes the key, perhaps in part, where redaction wouldn't find it.
        said = self._redact(str(details.get("message") or ""))[:300] if status != 401 else ""
        return kind(f"{self.name} {text}" + (f"\nThe server said: {said}" if said else ""))


def _details(error: Any) -> dict[str, Any]:
    """Groq's SDK nests the body under "error"; OpenAI's has unwrapped it."""
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    return body if isinstance(body, dict) else {"message": body}


class GroqLlm(_ChatApi):
    """A model on Groq, through Groq's SDK."""

    _provider = "groq"

    def _open(self, **settings: Any) -> Any:
        # This SDK appends /openai/v1 itself.
        host = self._base_url and self._base_url.rstrip("/").removesuffix("/openai/v1")
        return self._sdk.Groq(base_url=host, **settings)


class OpenAILlm(_ChatApi):
    """A model at OpenAI or, given `base_url`, on any server that speaks its protocol."""

    _provider = "openai"

    def _open(self, **settings: Any) -> Any:
        if self._base_url:  # the account's ids are no more a stranger's business than its key
            settings["default_headers"] = dict.fromkeys(
                ["OpenAI-Organization", "OpenAI-Project"], self._sdk.omit
            )
        return self._sdk.OpenAI(base_url=self._base_url, **settings)


class ColabLlm(Llm):
    """The model that Colab offers without a key. It takes and gives plain text."""

    def __init__(self, model: str | None = None) -> None:
        try:
            self._ai = import_module("google.colab.ai")
        except ImportError:
            raise ModelError(
                "The 'colab' model exists only on Google Colab. Use groq or ollama:MODEL."
            ) from None
        self.name = f"colab:{model}" if model else "colab"
        self._choice = {"model_name": model} if model else {}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> str:
        return self._ai.generate_text(f"{transcript(messages)}\n\n[assistant]\n", **self._choice) or ""
