"""Choosing a model. Nothing here asks one, except for a stand-in for Colab's."""

import re
import sys
from types import SimpleNamespace

import pytest
from support import ROOT, shown

from gridlab import CustomGrid, World, connect
from gridlab.course.lessons import FOLDER, recording
from gridlab.errors import InputError, MissingExtraError, ModelError, NotRecordedError
from gridlab.llm import GroqLlm, OpenAILlm
from gridlab.llm.recording import read_recording
from gridlab.npc import NPCConfig, load_npcs
from gridlab.ui import ChatGUI


@pytest.fixture(autouse=True)
def no_default(monkeypatch):
    monkeypatch.delenv("GRIDLAB_MODEL")


@pytest.fixture
def colab(monkeypatch):
    secrets = {}

    def get(name):
        if isinstance(value := secrets.get(name, secrets.get("any", KeyError())), Exception):
            raise value
        return value

    ai = SimpleNamespace(generate_text=lambda prompt: prompt)
    module = SimpleNamespace(userdata=SimpleNamespace(get=get), ai=ai)
    for name, value in {"google": SimpleNamespace(), "google.colab": module, "google.colab.ai": ai}.items():
        monkeypatch.setitem(sys.modules, name, value)
    return secrets


def test_the_order_of_choice(monkeypatch):
    assert connect() is None
    monkeypatch.setenv("OPENAI_API_KEY", "test-openai")
    assert isinstance(connect(), OpenAILlm)
    monkeypatch.setenv("GROQ_API_KEY", "test-groq")
    assert isinstance(connect(), GroqLlm)
    monkeypatch.setenv("GRIDLAB_MODEL", "ollama:qwen3:4b")
    assert connect().model == "qwen3:4b"
    assert connect("baseline") is None


def test_colab_secrets(colab):
    assert connect() is None
    colab["GROQ_API_KEY"] = "test-groq"
    assert isinstance(connect(), GroqLlm)


def test_a_secret_that_is_not_shared_is_said_so(colab):
    colab["GROQ_API_KEY"] = type("NotebookAccessError", (Exception,), {})()
    with pytest.raises(ModelError, match="GROQ_API_KEY exists, but isn't shared"):
        connect()
    assert connect("baseline") is None


def test_secrets_that_time_out_are_said_so_once(colab, monkeypatch):
    colab["any"] = type("TimeoutException", (Exception,), {})()
    with pytest.raises(ModelError, match="GROQ_API_KEY timed out"):
        connect("groq")
    monkeypatch.setenv("OPENAI_API_KEY", "test-openai")
    with pytest.warns(UserWarning, match="timed out") as warned:
        assert isinstance(connect(), OpenAILlm)
    assert len(warned) == 1


@pytest.mark.parametrize("model", ["qwen3:4b", "openai:qwen3:4b", "ollama:qwen3:4b", "groq:qwen3:4b"])
@pytest.mark.parametrize("in_secrets", [False, True])
def test_a_departments_server_gets_everything(server, colab, monkeypatch, model, in_secrets):
    monkeypatch.setenv("GROQ_API_KEY", "not-for-this-server")
    settings = {"GRIDLAB_BASE_URL": server.url, "GRIDLAB_MODEL": model, "GRIDLAB_API_KEY": "department"}
    for name, value in settings.items():
        (colab.__setitem__ if in_secrets else monkeypatch.setenv)(name, value)
    server.say("Hello")
    for llm in (
        connect(),
        NPCConfig(name="Guide").connect(),
        NPCConfig(name="A", model_name="a/b").connect(),
    ):
        llm.ask("Hello")
    assert [request["model"] for request in server.requests] == ["qwen3:4b", "qwen3:4b", "a/b"]
    assert {request["headers"]["Authorization"] for request in server.requests} == {"Bearer department"}


def test_a_provider_that_is_asked_for_stays_beside_a_departments_server(server, monkeypatch):
    monkeypatch.setenv("GRIDLAB_BASE_URL", server.url)
    monkeypatch.setenv("GROQ_API_KEY", "test-groq")
    assert connect("groq:big").name == "groq:big"
    assert connect("openai:big", api_key="test-openai").name == "openai:big"
    assert connect("baseline") is None


@pytest.mark.parametrize(
    ("variable", "value", "lacking"),
    [
        ("GRIDLAB_API_KEY", "department", "GRIDLAB_BASE_URL"),
        ("GRIDLAB_MODEL", "qwen3:4b", "GRIDLAB_BASE_URL"),
        ("GRIDLAB_BASE_URL", "https://llm.example.edu/v1", "GRIDLAB_MODEL"),
    ],
)
def test_one_of_a_departments_settings_alone_names_what_is_lacking(monkeypatch, variable, value, lacking):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=lacking):
        connect()


@pytest.mark.parametrize(
    ("kind", "status", "words"),
    [
        ("SecretNotFoundError", None, "no access"),
        ("PermissionDeniedError", 403, "no access"),
        ("Other", 503, "later"),
    ],
)
def test_an_account_without_colabs_model_is_told_so(colab, kind, status, words):
    def refuse(_):
        raise type(kind, (Exception,), {"status_code": status})()

    sys.modules["google.colab.ai"].generate_text = refuse
    with pytest.raises(ModelError, match=words) as raised:
        connect("colab").ask("Hello")
    assert ("again" in str(raised.value)) == (status == 503)


@pytest.mark.parametrize("module", ["torch", "transformers"])
def test_without_torch_the_one_command_is_given_with_the_tested_versions(monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError) as raised:
        connect("local")
    (wanted,) = re.findall(r'%pip install torch (".*") psutil$', str(raised.value))
    assert wanted in (ROOT / "pyproject.toml").read_text()


def test_a_changed_word_gets_a_few_lines_and_no_traceback():
    llm = recording("10_npc", "SmolLM3-3B")
    *earlier, last = read_recording(FOLDER / "SmolLM3-3B" / "10_npc.jsonl")[0].messages
    *words, final = last["content"].split(" ")
    with pytest.raises(NotRecordedError) as raised:
        llm.ask([*earlier, {**last, "content": " ".join([*words, "zebra"])}])
    (shown,) = raised.value._render_traceback_()
    _, recorded, yours, advice = shown.splitlines()
    assert recorded.endswith(final) and yours.endswith("zebra") and 'LIVE = "local"' in advice


def test_colabs_model_gets_one_string(colab):
    assert (
        connect("colab").ask("Where?", system="Be brief.")
        == "[system]\nBe brief.\n\n[user]\nWhere?\n\n[assistant]"
    )


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"spec": "groq"}, ModelError, "GROQ_API_KEY"),
        ({"spec": "colab"}, ModelError, "only on Google Colab"),
        ({"spec": "ollama"}, InputError, "ollama:MODEL"),
        ({"spec": "gsk_0123456789abcdefghij"}, InputError, r"^'\[key\]' is not a model spec"),
        ({"spec": "groq", "api_key": "two words"}, InputError, "Copy it again"),
        ({"spec": "local:./no/such/folder"}, InputError, "no folder"),
        ({"spec": "local", "options": {"top_p": 1}}, InputError, "no option 'top_p'"),
        ({"spec": "local", "temperature": -1}, InputError, "temperature from 0"),
        ({"api_key": "whose"}, InputError, "whose key"),
        ({"base_url": "no address"}, InputError, "web address"),
    ],
)
def test_a_model_that_is_asked_for_never_becomes_the_baseline(arguments, error, words):
    with pytest.raises(error, match=words):
        connect(**arguments)


@pytest.mark.parametrize("model", ["a-model", "groq", "ollama:a-model"])
@pytest.mark.parametrize("its_server", [None, "https://llm.example.edu/v1", "{}/elsewhere", "{}/"])
def test_a_world_files_server_gets_only_a_key_that_was_set_for_it(server, monkeypatch, model, its_server):
    monkeypatch.setenv("GRIDLAB_API_KEY", "department")
    if its_server:
        monkeypatch.setenv("GRIDLAB_BASE_URL", its_server.format(server.url))
    server.say("Hello")
    NPCConfig(name="Guide", model_name=model, api_base_url=server.url).connect().ask("Hello")
    assert ("department" in str(server.requests[0]["headers"])) == (its_server == "{}/")


def test_a_key_stays_with_its_server_when_another_is_named(server, monkeypatch):
    monkeypatch.setenv("GRIDLAB_API_KEY", "department")
    assert connect("ollama:a-model")._api_key != "department"
    monkeypatch.setenv("GRIDLAB_BASE_URL", "https://llm.example.edu/v1")
    server.fail(401)
    with pytest.raises(ModelError, match="wants an API key, and was sent none"):
        connect("a-model", base_url=server.url).ask("Hello")
    assert "department" not in str(server.requests[0]["headers"])


def test_the_chat_panel_names_the_server_that_answers(server):
    world = World((2, 2), npc=[{"name": "Guide", "model_name": "gpt-5", "api_base_url": server.url}])
    panel = ChatGUI(CustomGrid(world), load_npcs(world))
    assert f"Guide: gpt-5 at 127.0.0.1:{server.server_port}" in shown(panel)
