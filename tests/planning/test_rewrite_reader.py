"""The readers for small models, and the checks on what such a model writes."""

import re
from random import Random

import pytest
from support import Scripted, essence
from typer.testing import CliRunner

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.cli import app
from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.language.restating import restating_faults
from gridlab.language.saying import read_request
from gridlab.llm import Reply
from gridlab.planning import BaselineReader, RewriteReader, RulesFirstReader, labelled_instructions

WORLD = World.load("classroom")
POP_OVER = "Pop over to the animal that barks, but see the way out first"


def planner(llm, **settings):
    return TaskPlanner(CustomGrid(WORLD), llm, **settings)


@pytest.mark.parametrize(
    "rewrite",
    [
        "Visit the dog after the Exit.",
        "Visit the dog at (0, 4) or (3, 0), but visit the Exit first",
        "<think>Hm.</think>`Visit the dog after the Exit.`",
        '"Visit the dog after the Exit."',
    ],
)
def test_the_whole_grammar_reads_the_rewrite(rewrite):
    plan = planner(Scripted(rewrite), reader="rewrite").plan(POP_OVER)
    assert essence(plan.request) == essence(read_request("The dog after the Exit", WORLD))
    assert plan.reader == "Scripted"


@pytest.mark.parametrize(
    ("text", "rewrite", "fault"),
    [
        ("Amble to the piano and the flower", "Visit the piano", "leaves out 'flower'"),
        ("Amble to (1, 2)", "Visit (2, 1)", r"leaves out '\(1, 2\)'"),
        ("Amble to the green dog", "Visit the dog at (3, 0)", "leaves out 'green dog'"),
        ("Amble to the blue dog", "Visit the dog", "leaves out 'blue dog'"),
        ("Amble to the yellow square", "Visit the green cell", "leaves out 'yellow'"),
        ("Amble to the dog and the unicorn", "Visit the dog", "too few places.*the unicorn"),
        ("Amble to the dog and a unicorn", "Visit the dog", "too few places.*a unicorn"),
        ("Amble to the piano", "Visit the piano and the flower", "adds 'flower'"),
        ("Amble to both dogs", "Visit the dog", "not all of 'dogs'"),
        ("Amble to every red square", "Visit (1, 3)", "not all of 'red'"),
        ("Amble to the dog", "Visit both dogs", "more than one 'dog'"),
        ("Amble to the dog", "Visit the dog or the flower", "adds .*flower"),
        ("Amble to the dog or the flower", "Visit the dog and the flower", "no choice"),
        ("Amble to the dog and the flower", "Visit the dog or the flower", "a choice"),
        ("Amble to all dogs except the green one", "Visit (3, 0). Avoid green", "avoids something"),
        ("Find the barking one", "Visit the dog. Avoid red", "avoids something"),
        ("Amble to the piano, avoiding red", "Visit the piano and red", "rules out"),
        ("Amble to the piano, avoiding red", "Visit the piano", "doesn't avoid 'red'"),
        ("Amble to the piano, avoiding red", "Visit the piano. Avoid (1, 3)", "doesn't avoid 'red'"),
        ("Amble to the piano, avoiding red", "Visit the piano. Avoid red and green", r"avoids \(0, 4\)"),
        ("Amble to the piano, avoiding the animals", "Visit the piano and the dog", "avoids nothing"),
        ("Amble to a dog that isn't green", "Visit the dog", "rules out"),
        ("Amble to the cell below the flower", "Visit (0, 3)", "beside 'flower'"),
        ("Amble to the piano and the flower", "Visit the piano, then the flower", "gives an order"),
        ("Amble to the piano, then the flower", "Visit the piano and the flower", "gives no order"),
        ("Amble to the piano, then the flower", "Visit the flower, then the piano", "wrong way round"),
        ("Amble to the piano after the flower", "Visit the piano, then the flower", "wrong way round"),
        ("Amble to the piano before the flower", "Visit the piano after the flower", "wrong way round"),
        ("Amble to the piano, but the Exit first", "Visit the piano, then the Exit", "wrong way round"),
        ("Amble to the piano", "Visit the piano and stay there", "stays somewhere"),
        ("Amble to the piano and stay there", "Visit the piano", "lacks 'Stay"),
    ],
)
def test_a_rewrite_that_departs_from_the_text_is_refused_and_shown(text, rewrite, fault):
    llm = Scripted(rewrite)
    with pytest.raises(InstructionError, match=fault) as caught:
        RewriteReader(llm).read(text, WORLD)
    assert f"“{rewrite}”" in str(caught.value)
    assert llm.usage.calls == 2


@pytest.mark.parametrize("instruction", [each for each in labelled_instructions() if each.expected], ids=str)
def test_the_checks_let_the_right_meaning_through(instruction):
    assert list(restating_faults(instruction.text, instruction.expected, WORLD)) == []


def test_the_checks_take_any_text():
    words = re.split(" ", "the dog not red left of (9, 9) between , . then ü 🐕 ' Exit avoid both or after")
    random, request = Random(0), read_request("The dog, then the Exit", WORLD)
    faults = [
        list(restating_faults(" ".join(random.choices(words, k=random.randint(1, 9))), request, WORLD))
        for _ in range(300)
    ]
    assert any(faults)


def test_a_fault_goes_back_to_the_model():
    llm = Scripted("Visit the hound.", "Visit the dog.")
    assert RewriteReader(llm).identify_targets("Find the barking one", WORLD) == [(3, 0)]
    assert "'hound'" in llm.history[1].messages[-1]["content"]


def test_what_is_missing_is_named_and_not_asked_again():
    llm = Scripted("Visit the dog. Missing: unicorn")
    with pytest.raises(InstructionError, match="nothing in this world for 'unicorn'"):
        RewriteReader(llm).read("Visit the dog and the unicorn", WORLD)
    assert llm.usage.calls == 1


def test_a_rewrite_that_was_cut_off_is_not_read():
    with pytest.raises(ReplyError, match="cut off"):
        RewriteReader(Scripted(Reply("Visit the dog", cut_off=True))).read("Find the barking one", WORLD)


def test_only_the_instruction_is_new_and_the_examples_come_before_the_world():
    llm = Scripted("Visit the flower.")
    for text, world in [("Sniff", WORLD), ("Smell", WORLD), ("Smell", World.load("tiny"))]:
        RewriteReader(llm).read(text, world)
    first, second, elsewhere = (exchange.messages for exchange in llm.history)
    assert first[:-1] == second[:-1]
    assert first[:-3] == elsewhere[:-3]


def test_the_rules_go_first_and_the_plan_names_who_read():
    llm = Scripted("Visit the dog after the Exit.")
    both = planner(llm, reader="rules-first")
    assert both.plan("Visit the flower").reader == "rule-based baseline, not an LLM"
    assert llm.usage.calls == 0
    assert both.plan(POP_OVER).reader == "Scripted"


@pytest.mark.parametrize(
    "text",
    ["Visit the blue dog", "Visit (2, 3)", "Bring the flower to the dog", "Visit the Exit and avoid blue"],
)
def test_what_the_rules_understand_and_refuse_stays_refused(text):
    llm = Scripted("Visit the dog.")
    with pytest.raises(InstructionError):
        RulesFirstReader(llm).read(text, WORLD)
    assert llm.usage.calls == 0


@pytest.mark.parametrize(("is_local", "calls"), [(True, 0), (False, 1)])
def test_the_default_reader_suits_the_model(is_local, calls):
    llm = Scripted({"stops": [{"label": "flower", "cells": [[0, 2]]}]})
    llm.is_local = is_local
    planner(llm).plan("Visit the flower")
    assert llm.usage.calls == calls


@pytest.mark.parametrize("reader", ["rules", BaselineReader()])
def test_the_rules_never_pass_for_the_model(reader):
    assert "not an LLM" in planner(Scripted(""), reader=reader).plan("Visit the flower").reader


@pytest.mark.parametrize(("reader", "words"), [("rewrite", "needs a language model"), ("x", "rules-first")])
def test_a_reader_that_cannot_work_is_refused_at_once(reader, words):
    with pytest.raises(InputError, match=words):
        planner(None, reader=reader)


def test_the_command_takes_a_reader(server):
    server.say("Visit the dog after the Exit.")
    result = CliRunner().invoke(
        app, ["plan", POP_OVER, "--reader=rewrite", "--model=m", f"--base-url={server.url}"]
    )
    assert result.stdout.startswith('Understood as: Visit the dog after the sign "Exit".\nReader: m\n')
