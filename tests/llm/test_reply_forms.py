"""The forms that servers really send, through both SDKs, to the planner, the HTN and the guide."""

import json

import pytest

from gridlab import CustomGrid, TaskPlanner, World, connect
from gridlab.htn import GridPlanner, ModelDecomposer
from gridlab.npc import NPC, NPCConfig, observe

WORLD = World.load("classroom")
STOPS = [{"label": "flower", "cells": [[0, 2]]}]
ERRAND = json.dumps({"stops": STOPS})
NO_TOOLS = [
    (400, "registry.ollama.ai/library/gemma3:4b does not support tools"),
    (404, "No endpoints found that support tool use."),
    (400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
    (500, "tools param requires --jinja flag"),
]
BROKEN = [
    (400, {"code": "tool_use_failed", "failed_generation": "I will look for the flower."}),
    (400, {"code": "tool_use_failed", "failed_generation": '<function=find{"name": '}),
    (400, {"code": "tool_use_failed"}),
    (400, {"code": "output_parse_failed", "failed_generation": "We need to answer."}),
    (500, {"code": None, "message": "error parsing tool call: raw='{', err=unexpected end of JSON input"}),
]


@pytest.fixture(params=["groq", "openai"])
def llm(request, server):
    return connect(f"{request.param}:some-model", base_url=server.url, retries=0)


def native(name, arguments, **more):
    return {"tool_calls": [{"id": "1", "function": {"name": name, "arguments": arguments}, **more}]}


def forms(name, arguments):
    """One call, in each way that it can arrive."""
    text = json.dumps(arguments)
    as_texts = {
        key: value if isinstance(value, str) else json.dumps(value) for key, value in arguments.items()
    }
    tags = "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in as_texts.items())
    whole = json.dumps({"name": name, "arguments": arguments})
    return {
        "an object": native(name, arguments),
        "encoded twice": native(name, json.dumps(text)),
        "a list in a text": native(name, json.dumps(as_texts)),
        "function tag": {"content": f"<function={name}>{text}</function>"},
        "open function tag": {"content": f"Let me see. <function={name}{text}</function>"},
        "parameter tags": {"content": f"<tool_call>\n<function={name}>\n{tags}</function>\n</tool_call>"},
        "tool_call tag": {"content": f"<think>Hm.</think><tool_call>{whole}</tool_call>"},
        "plain JSON": {"content": json.dumps({"name": name, "parameters": arguments})},
        "parts": {"content": in_parts(whole)},
    }


def in_parts(text):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '{"stops": []} A secret.'}]}
    return [thinking, {"type": "text", "text": text[:5]}, {"type": "text", "text": text[5:]}]


def planned(llm):
    return TaskPlanner(CustomGrid(WORLD), llm).plan("Go to what blooms").understood


def guided(llm):
    (reply,) = NPC(NPCConfig(name="Guide"), WORLD, llm).feed(
        observe(CustomGrid(WORLD), "Where is the flower?")
    )
    return reply


@pytest.mark.parametrize("form", forms("", {}))
def test_the_planner_reads_each_form_of_a_call(llm, server, form):
    server.send(forms("Errand", {"stops": STOPS, "home": False})[form])
    assert planned(llm) == "Visit the flower. Stay at the last stop."
    assert len(server.requests) == 1


@pytest.mark.parametrize("form", forms("", {}))
def test_the_guide_runs_each_form_of_a_call(llm, server, form):
    server.send(forms("describe", {"row": 0, "column": 2})[form])
    server.send({"content": in_parts("Over there.")})
    reply = guided(llm)
    assert [lookup.result["holds"] for lookup in reply.lookups] == [["flower"]]
    assert reply.text == "Over there."


@pytest.mark.parametrize("first", [None, *BROKEN])
def test_the_htn_reads_parts_and_asks_again_after_a_broken_answer(llm, server, first):
    if first:
        server.fail(first[0], **first[1])
    else:
        server.send({"content": in_parts('["go_to(flower)"]')})  # two ways are asked for
    server.send({"content": in_parts('["go_to(flower)"]')})
    server.say("True")
    plan = GridPlanner(CustomGrid(WORLD), ModelDecomposer(llm)).plan("Admire what blooms")
    assert len(plan.actions) == 6


def test_null_is_an_empty_list_or_no_arguments(llm, server):
    server.say(call=("Errand", {"stops": STOPS, "before": None, "avoid": None, "missing": None}))
    assert planned(llm) == "Visit the flower."
    server.responses.clear()
    server.say(call=("nearby", None))
    server.say("A piano.")
    assert guided(llm).lookups[0].result["count"] > 0


def test_a_text_that_looks_like_a_list_stays_a_text(llm, server):
    server.say(call=("find", {"name": "[0, 2]"}))
    server.say("There.")
    assert guided(llm).lookups[0].result["found"][0]["what"] == "flower"


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"prompt_tokens": "11", "completion_tokens": "7"}, (11, 7)),
        ({"prompt_tokens": "11", "completion_tokens": None}, (11, 2)),
        ({"prompt_tokens": "many", "completion_tokens": -1}, (3, 2)),
        (None, (3, 2)),
    ],
)
def test_token_counts_are_read_or_estimated(llm, server, usage, counted):
    server.send({"content": "Hello"}, usage)
    llm.ask("Hello")
    assert (llm.usage.input_tokens, llm.usage.output_tokens) == counted


@pytest.mark.parametrize(("status", "error"), BROKEN)
def test_a_broken_call_is_asked_again_and_never_spoken(llm, server, status, error):
    server.fail(status, **error)
    server.say(call=("Errand", {"stops": STOPS}))
    assert planned(llm) == "Visit the flower."
    assert "malformed" in server.requests[1]["messages"][-1]["content"]
    server.responses.clear()
    server.fail(status, **error)
    server.say("Over there.")
    assert guided(llm).text == "Over there."


@pytest.mark.parametrize("text", ['<tool_call>{"name": "find", "argu', '<function=find>{"name": '])
def test_half_a_written_call_is_never_spoken(llm, server, text):
    server.say(text)
    server.say("Over there.")
    assert guided(llm).text == "Over there."


def test_a_thought_signature_goes_back_with_its_calls_and_is_replayed(llm, server, tmp_path):
    signed = {"google": {"thought_signature": "c2lnbmVk"}}
    calls = (
        native("find", '{"name": "dog"}', extra_content=signed)["tool_calls"]
        + native("nearby", "{}")["tool_calls"]
    )
    server.send({"tool_calls": calls})
    server.say("Over there.")
    guided(llm.record(tmp_path / "talk"))
    *_, asked, first, second = server.requests[1]["messages"]
    assert [call.get("extra_content") for call in asked["tool_calls"]] == [signed, None]
    assert [call["id"] for call in asked["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert guided(connect(f"replay:{tmp_path / 'talk'}")).text == "Over there."


@pytest.mark.parametrize(("status", "message"), NO_TOOLS)
def test_a_server_without_tools_gets_the_text_form_from_then_on(llm, server, status, message):
    server.fail(status, message=message)
    server.say(ERRAND)
    server.say('<tool_call>{"name": "find", "arguments": {"name": "flower"}}</tool_call>')
    server.say("Over there.")
    assert planned(llm) == "Visit the flower."
    assert guided(llm).lookups[0].result["count"] == 1
    assert ["tools" in request for request in server.requests] == [True, False, False, False]
    assert '"stops"' in server.requests[1]["messages"][0]["content"]
    assert {key for sent in server.requests[3]["messages"] for key in sent} == {"role", "content"}
    assert "tool" not in {sent["role"] for sent in server.requests[3]["messages"]}
