"""Both real SDKs against a scripted server on loopback."""

import logging
import socket
import traceback

import pytest
from pydantic import BaseModel

from gridlab import connect
from gridlab.errors import ModelError, RateLimitError, ReplyError

KEY = "an-unusual-key-0123456789"
pytestmark = pytest.mark.parametrize("provider", ["groq", "openai"])


class Count(BaseModel):
    number: int


@pytest.fixture
def llm(provider, server):
    return connect(f"{provider}:some-model", base_url=server.url, api_key=KEY, retries=0)


def test_a_function_call(llm, server):
    server.say(call=("Count", {"number": 2}))
    assert llm.ask_structured("How many?", Count) == Count(number=2)
    (request,) = server.requests
    assert (request["path"], request["model"]) == ("/openai/v1/chat/completions", "some-model")
    assert request["tool_choice"] == "required" and "temperature" not in request
    assert request["tools"][0]["function"]["parameters"]["required"] == ["number"]
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert (llm.usage.calls, llm.usage.input_tokens, llm.usage.output_tokens) == (1, 11, 7)


def test_a_failed_tool_call_is_the_models_mistake(llm, server):
    server.fail(400, code="tool_use_failed", failed_generation='{"number": "many"}')
    server.say('Without a call: {"number": 2}')
    assert llm.ask_structured("How many?", Count) == Count(number=2)
    assert "valid integer" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("script", "error", "words"),
    [
        (lambda s: s.fail(401, message=f"Wrong key: {KEY}"), ModelError, "refused the API key"),
        (lambda s: s.fail(404, code="model_not_found"), ModelError, "retired"),
        (lambda s: s.fail(400, code="model_decommissioned"), ModelError, "retired"),
        (lambda s: s.fail(413), ModelError, "too large"),
        (lambda s: s.fail(429, {"retry-after": "7"}), RateLimitError, "Wait 7 seconds"),
        (lambda s: s.fail(429, code="insufficient_quota"), ModelError, "no credit"),
        (lambda s: s.fail(503, message=f"Echo: {KEY}"), ModelError, "server fault"),
        (lambda s: s.responses.append((200, {"hello": 1}, {})), ModelError, "not a chat completion"),
        (lambda s: s.say(None), ReplyError, "empty"),
        (lambda s: s.say("[[0, 1]]", finish="length"), ReplyError, "cut off.*\n.*max_output_tokens"),
        (lambda s: s.say(None, finish="length"), ReplyError, "cut off"),
    ],
)
def test_each_failure_has_its_own_message_and_no_key(llm, server, caplog, script, error, words):
    script(server)
    with caplog.at_level(logging.INFO), pytest.raises(error, match=words) as caught:
        llm.ask("Hello")
    assert KEY not in f"{''.join(traceback.format_exception(caught.value))} {llm!r} {caplog.text}"


def test_a_time_out(provider, server):
    server.hang()
    with pytest.raises(ModelError, match=r"timed out after 0\.2 seconds"):
        connect(provider, base_url=server.url, timeout=0.2, retries=0).ask("Hello")


def test_a_server_that_is_not_running(provider):
    with socket.socket() as ours:  # bound, so that nobody else has the port, but not listening
        ours.bind(("127.0.0.1", 0))
        llm = connect(provider, base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1", retries=0, timeout=2)
        with pytest.raises(ModelError, match=r"can't be reached|timed out"):
            llm.ask("Hello")


def test_a_short_rate_limit_is_waited_out(provider, server):
    server.fail(429, {"retry-after": "0.01"})
    server.say("Hello")
    assert connect(provider, base_url=server.url).ask("Hello") == "Hello"


def test_a_base_url_never_gets_a_providers_key(provider, server, monkeypatch):
    for variable in ("GROQ_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, KEY)
    server.say("Hello")
    connect(provider, base_url=server.url).ask("Hello")
    monkeypatch.setenv("GRIDLAB_API_KEY", "meant-for-this-server")
    connect(provider, base_url=server.url).ask("Hello")
    assert KEY not in str(server.requests[0]["headers"])
    assert server.requests[1]["headers"]["Authorization"] == "Bearer meant-for-this-server"


def test_the_default_model_with_the_providers_key(provider, server, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.host if provider == "groq" else server.url)
    server.say("Hello")
    connect(provider).ask("Hello")
    (request,) = server.requests
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    assert request["max_completion_tokens"] == 2000
    assert request["reasoning_effort"] == {"groq": "low", "openai": "none"}[provider]
