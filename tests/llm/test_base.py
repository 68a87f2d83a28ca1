import json

import pytest
from pydantic import BaseModel
from support import Scripted

from gridlab import Llm, connect
from gridlab.errors import BudgetError, InputError, ModelError, ReplyError
from gridlab.llm import Budget, Reply, ToolCall, parse_coordinates

KEY = "an-unusual-key-0123456789"


class Count(BaseModel):
    number: int


def test_a_subclass_overrides_one_method():
    class Shout(Llm):
        def complete(self, messages, tools):
            return messages[-1]["content"].upper()

    llm = Shout()
    assert (llm.ask("hi"), llm.name, llm.usage.calls, Shout().usage.calls) == ("HI", "Shout", 1, 0)


def test_a_bad_answer_goes_back_with_the_reason():
    llm = Scripted("[[1, 2, 3]]", "[[1, 2]]")
    assert llm.ask_parsed("Where?", parse_coordinates) == [(1, 2)]
    assert "[1, 2, 3] is not a cell" in llm.history[1].messages[-1]["content"]


def test_attempts_are_bounded():
    llm = Scripted({"number": "many"})
    with pytest.raises(ReplyError, match=r"3 attempts.*number"):
        llm.ask_structured("How many?", Count)
    assert llm.usage.calls == 3


@pytest.mark.parametrize(
    "reply",
    [
        Reply(tool_calls=(ToolCall("Count", '{"number": 2}'),)),
        'It is {"number": 2}.',
        {"name": "Count", "arguments": {"number": 2}},
    ],
)
def test_structured_answers_by_call_or_in_text(reply):
    assert Scripted(reply, tools=True).ask_structured("How many?", Count) == Count(number=2)


@pytest.mark.parametrize("budget", [{"calls": 2}, {"tokens": 150}])
def test_a_budget_stops_calls(budget):
    llm = Scripted(Reply("ok", input_tokens=90, output_tokens=10)).budget(**budget)
    with pytest.raises(BudgetError):
        for _ in range(3):
            llm.ask("Hello")
    assert (llm.usage.calls, llm.usage.tokens) == (2, 200)


def calls_until_stopped(llm):
    before = llm.usage.calls
    with pytest.raises(BudgetError):
        for _ in range(20):
            llm.ask("Hello")
    return llm.usage.calls - before


def test_a_second_cap_keeps_the_first_and_more_can_be_granted():
    llm = Scripted("ok").budget(calls=1).budget(tokens=99)
    assert calls_until_stopped(llm) == 1
    assert calls_until_stopped(llm.budget(calls=2)) == 2
    assert llm.budget().ask("Hello") == "ok"


def test_budgets_nest_and_are_shared():
    one, other = Scripted("ok").budget(calls=6), Scripted("ok")
    with Budget(calls=5).over(one, other) as outer:
        with Budget(calls=2).over(one):
            assert calls_until_stopped(one) == 2
        with Budget(calls=10).over(other):
            assert calls_until_stopped(other) == 3
    assert outer.spent == one.usage + other.usage
    assert calls_until_stopped(one) == 4


def test_a_recording_replays_and_knows_nothing_else(tmp_path):
    file = tmp_path / "run.jsonl"
    live = Scripted("first", "second\u2028line", "rubbish", {"number": 2}).record(file)

    def run(llm):
        return llm.ask("A"), llm.ask("A"), llm.ask_structured("B", Count)

    answers = run(live)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    replay = connect(f"replay:{file}")
    assert run(replay) == answers and replay.name == "recording of Scripted"
    with pytest.raises(ModelError, match="lacks this prompt"):
        replay.ask("C")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("my notes", "not a gridlab recording"),
        (json.dumps({"kind": "gridlab recording", "format": 2}), "format 1, not 2"),
        (json.dumps({"kind": "gridlab recording", "format": 1}) + '\n{"model": 1}', "line 2"),
    ],
)
def test_a_wrong_file_is_neither_played_nor_overwritten(tmp_path, text, words):
    file = tmp_path / "other"
    file.write_text(text)
    for use in (lambda: connect(f"replay:{file}"), lambda: Scripted("x").record(file)):
        with pytest.raises(InputError, match=words):
            use()
    assert file.read_text() == text


def test_keys_reach_no_file_history_or_error(tmp_path, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", KEY)
    llm = Scripted(f"You said {KEY}", RuntimeError(f"bad header {KEY}")).record(tmp_path / "run")
    llm.ask(f"My key is {KEY}")
    with pytest.raises(ModelError, match="bad header") as caught:
        llm.ask("Again")
    assert caught.value.__context__ is None
    assert KEY not in f"{(tmp_path / 'run').read_text()} {llm.history} {caught.value}"
