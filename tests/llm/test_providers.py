"""Both real SDKs against a scripted server on loopback."""

import logging
import socket
import traceback

import pytest
from pydantic import BaseModel

from gridlab import connect
from gridlab.errors import LimitError, ModelError, RateLimitError, ReplyError

KEY = "an-unusual-key-0123456789"
OUTPUT_LIMIT = (
    "Request too large for model `m` on output tokens per minute (OTPM): Limit 1000, Requested 2000"
)
NOT_PULLED = 'model "some-model" not found, try pulling it first'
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


@pytest.mark.parametrize(
    ("script", "error", "words"),
    [
        (lambda s: s.fail(401, message=f"Wrong key: {KEY}"), ModelError, "refused the API key"),
        (lambda s: s.fail(404, code="model_not_found"), ModelError, "retired"),
        (lambda s: s.fail(400, code="model_decommissioned"), ModelError, "retired"),
        (lambda s: s.fail(413), ModelError, "too large"),
        (lambda s: s.fail(429, {"retry-after": "7"}), RateLimitError, "Wait 7 seconds"),
        (lambda s: s.fail(429, code="insufficient_quota"), ModelError, "no credit"),
        (lambda s: s.fail(429, code="credit_balance_exhausted"), ModelError, "no credit"),
        (lambda s: s.fail(429, code="project_spend_limit_exceeded"), ModelError, "no credit"),
        (lambda s: s.fail(429, code="organization_usage_limit_exceeded"), ModelError, "no credit"),
        (lambda s: s.fail(429, code="a_new_one", type="insufficient_quota"), ModelError, "no credit"),
        (lambda s: s.fail(402, code=402), ModelError, "no credit"),
        (lambda s: s.fail(429, message=OUTPUT_LIMIT), ModelError, "a minute.*Lower max_output_tokens"),
        (lambda s: s.fail(404, message=NOT_PULLED, code=None), ModelError, "ollama pull some-model"),
        (lambda s: s.fail(404, message="model 'x' not found"), ModelError, "ollama pull some-model"),
        (lambda s: s.fail(200, code=402, message="Top up"), ModelError, "no credit.*\n.*Top up"),
        (lambda s: s.fail(200, code=429), RateLimitError, "rate limit"),
        (lambda s: s.fail(200, message="Upstream is down"), ModelError, "server fault.*\n.*Upstream is down"),
        (
            lambda s: s.responses.append((400, [{"error": {"message": "Sign it"}}], {})),
            ModelError,
            "said: Sign it$",
        ),
        (lambda s: s.responses.append((400, {"error": "Just text"}, {})), ModelError, "said: Just text$"),
        (lambda s: s.responses.append((200, [], {})), ModelError, "not a chat completion"),
        (lambda s: s.responses.append((200, {"choices": ["x"]}, {})), ModelError, "not a chat completion"),
        (lambda s: s.say("x" * 200_001), ReplyError, "limit of 200,000 characters"),
        (lambda s: s.say("x" * 5_000_001), ModelError, "limit of 5 MB"),
        (lambda s: s.fail(503, message=f"Echo: {KEY}"), ModelError, "server fault"),
        (lambda s: s.responses.append((200, {"hello": 1}, {})), ModelError, "not a chat completion"),
        (lambda s: s.say(None), ReplyError, "empty"),
        (lambda s: s.say("[[0, 1]]", finish="length"), ReplyError, "cut off.*max_output_tokens"),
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
    with pytest.raises(ModelError, match=r"timed out after 0\.2 s"):
        connect(provider, base_url=server.url, timeout=0.2, retries=0).ask("Hello")


def test_the_time_out_bounds_a_server_that_keeps_sending_spaces(provider, server):
    server.drip(b"HTTP/1.1 200 OK\r\n\r\n{")
    with pytest.raises(ModelError, match=r"timed out after 0\.3 s"):
        connect(provider, base_url=server.url, timeout=0.3).ask("Hello")
    assert len(server.requests) <= 1


def test_retries_end(provider, server):
    server.fail(503, {"retry-after": "0.01"})
    with pytest.raises(ModelError, match="server fault"):
        connect(provider, base_url=server.url).ask("Hello")
    assert len(server.requests) == 3


def test_a_prompt_over_the_limit_is_not_sent(llm, server):
    with pytest.raises(LimitError, match="limit of 200,000"):
        llm.ask("x" * 600_000)
    assert server.requests == []


@pytest.mark.parametrize(("words", "counted"), [(9_000, 2_700), (5_000, 4_096)])
def test_a_prompt_that_the_server_cut_is_an_error(llm, server, words, counted):
    server.send({"content": "Hello"}, {"prompt_tokens": counted})
    with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
        llm.ask("word " * words)
    assert llm.ask("word " * (counted - 100)) == "Hello"


def test_temperature_and_seed_are_sent(provider, server):
    server.say("Hello")
    connect(provider, base_url=server.url, temperature=0, seed=7).ask("Hello")
    assert (server.requests[0]["temperature"], server.requests[0]["seed"]) == (0, 7)


@pytest.mark.parametrize(
    ("model", "effort", "has_tools"),
    [
        ("gpt-6-luna", "none", True),
        ("gpt-6-sol", "none", True),
        ("gpt-6-astra", None, False),
        ("gpt-6.1-sol", None, False),
    ],
)
def test_the_gpt_6_rules(provider, server, model, effort, has_tools):
    server.say('{"number": 2}')
    assert connect(f"{provider}:{model}", base_url=server.url).ask_structured("How many?", Count).number == 2
    assert server.requests[0].get("reasoning_effort") == effort
    assert ("tools" in server.requests[0]) == has_tools


@pytest.mark.parametrize("takes_none", [True, False])
def test_an_unknown_model_that_refuses_tools_with_reasoning(provider, server, takes_none):
    server.fail(400, message="Function tools with reasoning_effort are not supported for gpt-7.")
    if not takes_none:
        server.fail(400, message="Unsupported value: 'reasoning_effort' does not support 'none'.")
    server.say('{"number": 2}')
    server.say('{"number": 3}')
    llm = connect(f"{provider}:gpt-7", base_url=server.url)
    assert [llm.ask_structured("How many?", Count).number for _ in range(2)] == [2, 3]
    for request in server.requests[-2:]:
        assert (request.get("reasoning_effort"), "tools" in request) == (
            ("none", True) if takes_none else (None, False)
        )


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
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}\nauthorization: {KEY}")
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
