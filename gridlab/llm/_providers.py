"""The live models: Groq, OpenAI and servers like it, and Colab's. SDKs are imported on first use."""

import json
import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from gridlab._jobs import in_a_thread, stop_if_cancelled
from gridlab._redaction import redact
from gridlab.errors import InputError, ModelError, RateLimitError
from gridlab.llm._base import Llm
from gridlab.llm._calls import function_of, with_written_calls, written_tools
from gridlab.llm._defaults import (
    DEFAULT_MODELS,
    MAX_OUTPUT_TOKENS,
    TIMEOUT_SECONDS,
    WITHOUT_TOOLS,
    options_for,
)
from gridlab.llm._failures import Failure
from gridlab.llm._keys import checked_key, find_key, key_for_server
from gridlab.llm._messages import Message, Reply, Tool, transcript
from gridlab.llm._responses import dig, reply_in, was_shortened

_MOST_BYTES = 5_000_000  # of a response, with its thinking
_A_DAY = 86_400
_WEB_ADDRESS = re.compile(r"https?://(?:[^][\s/\\]+|\[[\da-fA-F:]+](?::\d+)?)(?:/\S*)?")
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
        temperature: float | None = None,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """`timeout` bounds a call with its `retries`. `options` go into each request as they are."""
        self.model = model or DEFAULT_MODELS[self._provider]
        if base_url is not None and not _WEB_ADDRESS.fullmatch(base_url):
            raise InputError("Give the server's web address, such as http://localhost:8080/v1.")
        if not 0 < timeout <= _A_DAY or max_output_tokens < 1:
            raise InputError(
                f"Give a timeout above 0 and up to {_A_DAY:,} seconds, and max_output_tokens of 1 or more."
            )
        self._variable = "GRIDLAB_API_KEY" if base_url else f"{self._provider.upper()}_API_KEY"
        key = api_key
        if key is None:
            key = (
                key_for_server(base_url, is_named_by_the_user=True) if base_url else find_key(self._variable)
            )
        if not key and not base_url:
            raise ModelError(
                f"There is no key. Set {self._variable} in the environment or in Colab's secrets. "
                "A department's key goes in GRIDLAB_API_KEY instead, with its server in GRIDLAB_BASE_URL."
            )
        self._api_key = checked_key(key or _NO_KEY)
        self.name = self._redact(self.model if base_url else f"{self._provider}:{self.model}")
        self.server = _host_of(base_url or "")
        self._base_url, self._timeout, self._retries = base_url, timeout, retries
        # Ollama and older servers know only the older name.
        cap = "max_tokens" if base_url and self._provider == "openai" else "max_completion_tokens"
        sampling = {k: v for k, v in {"temperature": temperature, "seed": seed}.items() if v is not None}
        self._options = {cap: max_output_tokens, **options_for(self.model), **sampling, **(options or {})}
        self._takes_tools = not self.model.startswith(WITHOUT_TOOLS)

    @property
    def settings(self) -> dict[str, object]:
        return {"name": self.name, "server": self._base_url, "options": self._options}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        create = self._client.chat.completions.with_streaming_response.create
        deadline, retried = time.monotonic() + self._timeout, 0
        while True:
            stop_if_cancelled()
            try:
                return self._reply(
                    self._body(create, self._request(messages, tools), deadline), messages, tools
                )
            except Failure as failure:
                pause = min(0.5 * 2**retried, 8) if failure.retry_after is None else failure.retry_after
                if failure.is_broken_call:  # the model's mistake, so it gets another try
                    return Reply(broken=True)
                if failure.refuses_tools and self._takes_tools:
                    self._takes_tools = False
                elif failure.may_pass and retried < self._retries and time.monotonic() + pause < deadline:
                    time.sleep(pause)
                    retried += 1
                else:
                    error = self._explained(failure)
                    break
        raise error  # outside the handler, as the failure may quote the key

    @cached_property
    def _sdk(self) -> ModuleType:
        return import_module(self._provider)

    @cached_property
    def _client(self) -> Any:
        headers = self._withheld_headers()
        return self._open(
            api_key=self._api_key, timeout=self._timeout, max_retries=0, default_headers=headers
        )

    def _open(self, **settings: Any) -> Any:
        raise NotImplementedError

    def _withheld_headers(self) -> dict[str, Any]:
        """Return the headers that the SDK takes from the environment. They are for the provider alone."""
        if not self._base_url:
            return {}
        lines = os.environ.get(f"{self._provider.upper()}_CUSTOM_HEADERS", "").splitlines()
        names = ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)]
        return {**dict.fromkeys(names, self._sdk.omit), "Authorization": f"Bearer {self._api_key}"}

    def _redact(self, text: str) -> str:
        return redact(text, self._api_key)

    def _request(self, messages: list[Message], tools: Sequence[Tool]) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self.model, "messages": messages, "extra_body": self._options}
        if not self._takes_tools:
            request["messages"] = written_tools(messages, tools)
        elif tools:
            request["tools"] = [{"type": "function", "function": function_of(tool)} for tool in tools]
            # Never a named choice: some servers refuse one, and others ignore it.
            request["tool_choice"] = "required" if any(tool.required for tool in tools) else "auto"
        return request

    def _body(self, create: Any, request: dict[str, Any], deadline: float) -> bytes:
        """In a thread, as an SDK's timeout is for each read, and a server may drip for ever."""

        def receive() -> bytes:
            try:
                with create(**request) as response:
                    body = bytearray()
                    for chunk in response.iter_bytes():
                        body += chunk
                        if len(body) > _MOST_BYTES or time.monotonic() > deadline:
                            break
                return bytes(body)
            except self._sdk.APIStatusError as error:  # not passed on, as it holds the key
                wait = error.response.headers.get("retry-after", "")
                failure = Failure.of(error.status_code, error.body, wait)
            except Exception as error:
                # In mid-answer, the error comes from the SDK's HTTP library: httpx or httpx2.
                is_from_httpx = type(error).__module__.startswith("httpx")
                if not (is_from_httpx or isinstance(error, self._sdk.APIConnectionError | OSError)):
                    raise
                failure = Failure(None)
            raise failure  # outside the handlers, so that the SDK's error isn't chained to it

        outcome = in_a_thread(receive)
        with suppress(TimeoutError):
            outcome.exception(deadline - time.monotonic())
        if time.monotonic() >= deadline or not outcome.done():
            raise ModelError(f"{self.name} timed out after {self._timeout:g} s. Try again, or raise timeout.")
        return outcome.result()

    def _reply(self, body: bytes, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        if len(body) > _MOST_BYTES:
            raise ModelError(
                f"{self.name}: the server's answer is over the limit of 5 MB. Try another model."
            )
        data = None
        with suppress(ValueError, RecursionError):
            data = json.loads(body)
        if error := dig(data, "error") or dig(data, 0, "error") or dig(data, "choices", 0, "error"):
            raise Failure.of(200, error)
        if not (reply := reply_in(data)):
            raise ModelError(f"{self.name}: the server's answer is not a chat completion. Check its address.")
        if self._base_url and was_shortened(messages, reply.input_tokens):
            raise ModelError(
                f"{self.name} read only {reply.input_tokens:,} tokens of a longer prompt: the server "
                "cut it to its context. Use a smaller world, or a longer context (for Ollama, set "
                "OLLAMA_CONTEXT_LENGTH on the server)."
            )
        return reply if self._takes_tools else with_written_calls(reply, tools)

    def _explained(self, failure: Failure) -> ModelError:
        host = _host_of(str(self._client.base_url))
        text = f"{self.name} {failure.advice(self.model, host, self._variable)}"
        if failure.status == 401 and self._api_key == _NO_KEY:
            text = (
                f"{self.name} at {host} wants an API key, and was sent none. If you trust that server, "
                "put its address in GRIDLAB_BASE_URL and its key in GRIDLAB_API_KEY."
            )
        # A 401 quotes the key, perhaps in part, where redaction wouldn't find it.
        if failure.message and failure.status != 401:
            text += f"\nThe server said: {self._redact(failure.message)[:300]}"
        return (RateLimitError if failure.is_rate_limit else ModelError)(self._redact(text))


def _host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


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
        prompt = f"{transcript(messages)}\n\n[assistant]\n"
        try:
            return self._ai.generate_text(prompt, **self._choice) or ""
        except Exception as error:  # Colab documents no kinds of error
            cause = self._redact(f"{type(error).__name__}: {error}")
        raise ModelError(f"Colab's model didn't answer ({cause}). Check your account, or use another model.")
