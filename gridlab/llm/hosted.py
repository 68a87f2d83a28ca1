"""Models behind a server: Groq, OpenAI and servers like it, and Colab's own."""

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

from gridlab.errors import InputError, ModelError
from gridlab.jobs import stop_if_cancelled
from gridlab.llm.base import Llm
from gridlab.llm.calls import function_of, with_written_calls, written_tools
from gridlab.llm.messages import Message, Reply, Tool, transcript
from gridlab.llm.responses import Failure, error_in, reply_in, was_shortened
from gridlab.llm.settings import (
    DEFAULT_MODELS,
    MAX_OUTPUT_TOKENS,
    TIMEOUT_SECONDS,
    WITHOUT_TOOLS,
    checked_key,
    find_key,
    key_for_server,
    options_for,
)
from gridlab.logs import redact

_MOST_BYTES = 5_000_000  # of a response, with its thinking
_A_DAY = 86_400
_WEB_ADDRESS = re.compile(r"https?://(?:[^][\s/\\]+|\[[\da-fA-F:]+](?::\d+)?)(?:/\S*)?")
_NO_KEY = "no-key-needed"  # given nothing, an SDK would fetch the provider's key from the environment


class _ChatApi(Llm):
    """The adapter for Groq's SDK and OpenAI's, which have the same interface. They do the retrying."""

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
        """`timeout` is the seconds for each try. `options` go into each request as they are."""
        if base_url is not None and not _WEB_ADDRESS.fullmatch(base_url):
            raise InputError("Give the server's web address, such as http://localhost:8080/v1.")
        if not 0 < timeout <= _A_DAY or max_output_tokens < 1:
            raise InputError(
                f"The timeout must be above 0 and up to {_A_DAY:,} seconds, and the output tokens 1 or more."
            )
        self.model = model or DEFAULT_MODELS[self._provider]
        self.server = _host_of(base_url or "")
        self._base_url = base_url
        self._timeout = timeout
        self._retries = retries
        self._takes_tools = not self.model.startswith(WITHOUT_TOOLS)
        self._tool_options: dict[str, Any] = {}  # those that the model has asked for beside tools
        if base_url:
            self._key_variable = "GRIDLAB_API_KEY"
        else:
            self._key_variable = f"{self._provider.upper()}_API_KEY"
        self._api_key = self._find_key(api_key)
        self.name = self._redact(self.model if base_url else f"{self._provider}:{self.model}")

        # Ollama and older servers know only the older name.
        if base_url and self._provider == "openai":
            cap = "max_tokens"
        else:
            cap = "max_completion_tokens"
        sampling = {k: v for k, v in {"temperature": temperature, "seed": seed}.items() if v is not None}
        self._options = {cap: max_output_tokens, **options_for(self.model), **sampling, **(options or {})}

    @property
    def settings(self) -> dict[str, object]:
        return {"name": self.name, "server": self._base_url, "options": self._options}

    def complete(self, messages: list[Message], tools: Sequence[Tool]) -> Reply:
        answer = self._send(self._request(messages, tools))
        if isinstance(answer, Failure):
            if answer.is_broken_call:  # the model's mistake, so it gets another try
                return Reply(broken=True)
            if self._takes_tools and self._tries_another_way(answer, tools):
                return self.complete(messages, tools)
            raise self._explained(answer)
        if self._base_url and was_shortened(messages, answer.input_tokens):
            raise ModelError(
                f"{self.name} read only {answer.input_tokens:,} tokens of a longer prompt: the server "
                "cut it to its context. Use a smaller world, or a longer context (for Ollama, set "
                "OLLAMA_CONTEXT_LENGTH on the server)."
            )
        if not self._takes_tools:
            return with_written_calls(answer, tools)
        return answer

    def _tries_another_way(self, failure: Failure, tools: Sequence[Tool]) -> bool:
        """Return whether to ask again. Some models take tools only without reasoning, and some never."""
        blames_reasoning = bool(tools) and failure.status == 400 and "reasoning_effort" in failure.message
        if blames_reasoning and "reasoning_effort" not in self._options | self._tool_options:
            self._tool_options = {"reasoning_effort": "none"}
        elif blames_reasoning or failure.refuses_tools:
            self._takes_tools = False
        else:
            return False
        return True

    def _find_key(self, given: str | None) -> str:
        key = given
        if key is None and self._base_url:
            key = key_for_server(self._base_url, is_named_by_the_user=True)
        elif key is None:
            key = find_key(self._key_variable)
        if not key and not self._base_url:
            raise ModelError(
                f"There is no key. Set {self._key_variable} in the environment or in Colab's secrets. "
                "A department's key goes in GRIDLAB_API_KEY instead, with its server in GRIDLAB_BASE_URL."
            )
        return checked_key(key or _NO_KEY)

    @cached_property
    def _sdk(self) -> ModuleType:
        return import_module(self._provider)

    @cached_property
    def _client(self) -> Any:
        headers = self._withheld_headers()
        return self._open(
            api_key=self._api_key, timeout=self._timeout, max_retries=self._retries, default_headers=headers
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
            request["extra_body"] = self._options | self._tool_options
            request["tools"] = [{"type": "function", "function": function_of(tool)} for tool in tools]
            # Never a named choice: some servers refuse one, and others ignore it.
            if any(tool.required for tool in tools):
                request["tool_choice"] = "required"
            else:
                request["tool_choice"] = "auto"
        return request

    def _send(self, request: dict[str, Any]) -> Reply | Failure:
        stop_if_cancelled()
        try:
            with self._client.chat.completions.with_streaming_response.create(**request) as response:
                data = self._json_of(response)
        except self._sdk.APIStatusError as error:  # not passed on, as it holds the key
            return Failure.of(error.status_code, error.body, error.response.headers.get("retry-after", ""))
        except Exception as error:
            # In mid-answer, the error comes from the SDK's HTTP library: httpx or httpx2.
            is_from_httpx = type(error).__module__.startswith("httpx")
            if not (is_from_httpx or isinstance(error, self._sdk.APIConnectionError | OSError)):
                raise
            raise self._no_answer(timed_out="Timeout" in type(error).__name__) from None
        if error_in(data):
            return Failure.of(200, data)
        reply = reply_in(data)
        if reply is None:
            raise ModelError(f"{self.name}: the server's answer is not a chat completion. Check its address.")
        return reply

    def _json_of(self, response: Any) -> Any:
        """Return the body as data, or None. The SDK limits only each read, and not their number."""
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(body) > _MOST_BYTES:
                raise ModelError(f"{self.name}: the answer is over the limit of 5 MB. Try another model.")
        with suppress(ValueError, RecursionError):
            return json.loads(body)
        return None

    @property
    def _host(self) -> str:
        return _host_of(str(self._client.base_url))

    def _no_answer(self, timed_out: bool) -> ModelError:
        if timed_out:
            return ModelError(
                f"{self.name} timed out after {self._timeout:g} s.",
                advice="Try again, or raise timeout.",
                command_advice="Try again, or raise --timeout.",
            )
        fault = f"{self.name} can't be reached at {self._host}."
        return ModelError(self._redact(fault), advice="Check the connection, and that the server is running.")

    def _explained(self, failure: Failure) -> ModelError:
        if failure.status == 401 and self._api_key == _NO_KEY:
            return ModelError(
                f"{self.name} at {self._host} wants an API key, and was sent none. If you trust that server, "
                "put its address in GRIDLAB_BASE_URL and its key in GRIDLAB_API_KEY."
            )
        quotation = ""
        if failure.message and failure.status != 401:  # a 401 may quote a part of the key
            quotation = f"\nThe server said: {self._redact(failure.message)[:300]}"
        fields = {
            "model": self.model,
            "host": self._host,
            "key_variable": self._key_variable,
            **vars(failure),
        }
        cause = failure.cause
        fault, advice, command_advice = (
            self._redact(text.format(**fields))
            for text in (cause.fault, cause.advice, cause.command_advice or cause.advice)
        )
        return cause.error(
            f"{self.name} {fault}.", advice=advice + quotation, command_advice=command_advice + quotation
        )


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
            # Colab reads its own key from a secret, and sends it through OpenAI's SDK.
            has_no_key = type(error).__name__ in ("SecretNotFoundError", "NotebookAccessError")
            is_refused = has_no_key or getattr(error, "status_code", None) in (401, 403)
        if is_refused:
            raise ModelError(
                f"This Google account has no access to Colab's model ({cause}). Google decides which "
                'accounts have. Use "local" instead, which needs no account, or a key for "groq" or "openai".'
            )
        raise ModelError(f"Colab's model didn't answer ({cause}). Try again later, or use another model.")
