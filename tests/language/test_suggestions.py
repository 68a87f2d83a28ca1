import json
import pickle

import pytest
from support import Scripted
from typer.testing import CliRunner

from gridlab import CustomGrid, Llm, TaskPlanner, World, connect
from gridlab.cli import app
from gridlab.errors import InputError, InstructionError
from gridlab.htn import GridPlanner
from gridlab.language.suggestions import carries
from gridlab.llm import Reply, ToolCall
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.planning import BaselineReader

CLASSROOM, HOUSE = World.load("classroom"), World.load("house")


def refusal(text, llm=None, world=CLASSROOM):
    with pytest.raises(InstructionError) as caught:
        TaskPlanner(CustomGrid(world), llm).read(text)
    return caught.value


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("walk to the flwoer", "Visit the flower."),
        ("go to the gutiar thne the dgo", "Visit the rock music, then the dog."),
        ("scurry to the piano, but first pet the dog", "Visit the piano music after the dog."),
        (
            "I'm scared of red so avoid it and sneak to the exit",
            'Visit the sign "Exit". Avoid the red cells.',
        ),
        ("zoom to the tulip and stay ther", "Visit the flower. Stay at the last stop."),
        ("geh zur Blmue", "Ziele: eine Blume."),
    ],
)
def test_the_first_suggestion_keeps_order_and_bans_and_each_can_be_read(text, first):
    suggestions = refusal(text).suggestions
    assert suggestions[0] == first and len(suggestions) <= 3
    assert all(BaselineReader().read(each, CLASSROOM).stops for each in suggestions)


@pytest.mark.parametrize("text", ["something beautiful", "Visit the cat", "the flwoer " * 40, "..."])
def test_nothing_is_offered_where_there_is_nothing_to_go_by(text):
    assert refusal(text).suggestions == ()


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Skip the dog. The piano.", ()),
        ("instead of the dog, zoom to the piano", ()),
        ("zoom to the exit, no need to see the dog", ()),
        ("flitz zum Ausgang statt zum Hund", ()),
        ("zoom to the piano but skip the dog", ("Visit the piano music.",)),
        ("zoom to every dog except the green one", ("Visit the dog at (3, 0).",)),
        ("zoom to the dog that isn't green", ("Visit the dog at (3, 0).",)),
    ],
)
def test_no_suggestion_visits_a_place_that_the_text_leaves_out(text, offered):
    assert refusal(text).suggestions == offered


def test_a_tie_offers_both_meanings():
    world = CLASSROOM.with_sign((1, 0), "Parlour").with_sign((0, 1), "Parkour")
    offered = refusal("go to the parour", world=world).suggestions
    assert set(offered) == {'Visit the sign "Parlour".', 'Visit the sign "Parkour".'}
    world = CLASSROOM.with_sign((1, 0), "Home")
    assert len(refusal("visit the dog and go home", world=world).suggestions) == 2


def test_a_refusal_can_be_pickled_with_its_suggestions():
    assert pickle.loads(pickle.dumps(refusal("the flwoer"))).suggestions == ("Visit the flower.",)


def test_the_subject_of_a_verb_is_no_stop():
    assert "say 'bring'" in str(refusal("all cups need to go in the kitchen", world=HOUSE))


def test_the_read_back_is_in_the_language_of_the_instruction():
    env = CustomGrid(CLASSROOM)
    assert TaskPlanner(env).plan("Geh zur Blume").understood == "Ziele: eine Blume."
    assert GridPlanner(env).plan("Hol die Blume").understood == "Bringen: die Blume. Ziel: der Startpunkt."


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lug the flower to the dog", "Bring the flower to the dog."),
        ("fetch the flwoer", "Fetch the flower."),
        ("schlepp die Blume zum Hund", "Bring die Blume zu Hund."),
    ],
)
def test_the_htn_suggests_tasks(text, first):
    planner = GridPlanner(CustomGrid(CLASSROOM))
    suggestions = planner.plan(text).suggestions
    assert carries(text, CLASSROOM) and suggestions[0] == first and all(map(planner.plan, suggestions))


def test_a_task_that_is_clear_but_impossible_gets_no_suggestion():
    assert GridPlanner(CustomGrid(HOUSE.with_capacity(1))).plan("Fetch the book").suggestions == ()


@pytest.mark.parametrize(
    ("text", "first"),
    [("wheres the flwoer", "Wheres the flower"), ("distance to the exit?", "How far is the exit?")],
)
def test_the_guide_suggests_questions(text, first):
    guide, env = NPC(NPCConfig(name="Guide"), CLASSROOM), CustomGrid(CLASSROOM)
    (reply,) = guide.feed(observe(env, text))
    assert reply.suggestions[0] == first and not reply.lookups
    assert all(guide.feed(observe(env, each))[0].lookups for each in reply.suggestions)


def test_the_commands_list_them():
    result = CliRunner().invoke(app, ["plan", "walk to the flwoer", "--json", "--model", "baseline"])
    assert (result.exit_code, json.loads(result.stdout)["suggestions"]) == (1, ["Visit the flower."])
    assert result.stderr == "The baseline doesn't understand 'flwoer'.\nDid you mean:\n  Visit the flower.\n"
    result = CliRunner().invoke(app, ["htn", "fetch the flwoer", "--model", "baseline"])
    assert result.exit_code == 1 and result.stderr.endswith("Did you mean:\n  Fetch the flower.\n")


class Local(Llm):
    name, is_local = "local:test", True

    def __init__(self, *probabilities):
        self.reply = Reply("Visit the dog or the flower.", probabilities=probabilities)

    def complete(self, messages, tools):
        return self.reply


def test_a_local_model_that_is_unsure_asks_and_its_recording_does_too(tmp_path):
    assert TaskPlanner(CustomGrid(CLASSROOM), Local(1, 0.999)).read("Go to something alive").stops
    llm = Local(0.9, 0.05).record(tmp_path / "replies.jsonl")
    for each in (llm, None):
        error = refusal("Go to something alive", each or connect(f"replay:{tmp_path / 'replies.jsonl'}"))
        assert "isn't sure" in str(error) and error.suggestions[0] == "Visit either the dog or the flower."


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply("I can't help with that."), "answered: I can't help with that."),
        (Reply(tool_calls=(ToolCall("Errand", '{"stops": [], "question": "Which?"}'),)), "asks: Which?"),
    ],
)
def test_a_hosted_models_question_or_refusal_is_shown_after_one_call(reply, words):
    llm = Scripted(reply)
    llm.supports_tools = True
    assert words in str(refusal("Somewhere nice", llm)) and llm.usage.calls == 1


def test_a_rule_in_words_is_answered_with_its_formula():
    with pytest.raises(InputError, match=r"As a formula it is: G !red"):
        TaskPlanner(CustomGrid(CLASSROOM)).plan("the dog", ["avoid red"])
