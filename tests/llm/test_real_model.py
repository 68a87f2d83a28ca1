"""Both SDKs against a real small model. Each check needs an answer that only a working path can bring."""

import os
from random import Random

import pytest
from pydantic import BaseModel
from support import is_walk

from gridlab import CustomGrid, TaskPlanner, World, connect
from gridlab.errors import GridlabError, NoPlanError, ReplyError
from gridlab.evolve import ModelOperators
from gridlab.htn import GridPlanner, ModelDecomposer
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.planning import ModelReader

BASE_URL = os.environ.get("GRIDLAB_TEST_BASE_URL")
CAPITALS = {"France": "Paris", "Italy": "Rome", "Spain": "Madrid"}


def classroom():
    return CustomGrid(World.load("classroom"))


def it_answers_and_the_server_counts(llm):
    assert "Berlin" in llm.chat("What is the capital of Germany?").text  # it may talk on until it is cut off
    short = llm.usage.input_tokens
    assert "Paris" in llm.chat("What is the capital of the country of France?").text
    assert llm.usage.input_tokens - short > short > 0


def it_calls_a_function(llm):
    class Capital(BaseModel):
        city: str

    examples = [(f"The capital of {country}?", Capital(city=city)) for country, city in CAPITALS.items()]
    assert llm.ask_structured("The capital of Germany?", Capital, examples=examples).city == "Berlin"
    assert llm.history[0].reply.tool_calls


def its_rewrite_becomes_a_walk(llm):
    planner = TaskPlanner(classroom(), llm, reader="rewrite")
    plan = planner.plan("Nip over to the dog")
    assert plan.understood == "Visit the dog." and is_walk(plan.world, plan.path)
    assert planner.execute(plan).run().trail == list(plan.path)


def its_coordinates_arrive_in_a_call(llm):
    """They are mostly wrong."""
    try:
        plan = TaskPlanner(classroom(), reader=ModelReader(llm, attempts=1)).plan(
            "Visit the dog, then the flowers"
        )
    except (NoPlanError, ReplyError):
        plan = None
    assert '"stops"' in "".join(call.arguments for call in llm.history[0].reply.tool_calls)
    assert plan is None or is_walk(plan.world, plan.path)


def the_htn_gets_subtasks_about_its_task(llm):
    errands = GridPlanner(classroom(), ModelDecomposer(llm, max_calls=2), methods_first=False)
    plan = errands.plan("Bring the flower to the Exit")
    assert "flower" in str(llm.history[0].reply).lower() and llm.usage.calls <= 2
    assert not plan or errands.execute(plan).run().states[-1].world.find("flower") == [(3, 4)]


def the_guide_is_answered_about_its_question(llm):
    guide = NPC(NPCConfig(name="Guide", max_interaction_turn=2), (env := classroom()).world, llm)
    (reply,) = guide.feed(observe(env, "Where is the flower?"))
    assert "flower" in str(llm.history[0].reply).lower()
    assert reply.text and (reply.error is None or isinstance(reply.error, ReplyError))


def a_mutation_keeps_to_its_subject(llm):
    ModelOperators(llm, "Name grid cells as JSON").mutate("List the cells.", Random(0))
    assert "cell" in llm.history[0].reply.text.lower()


CHECKS = [
    it_answers_and_the_server_counts,
    it_calls_a_function,
    its_rewrite_becomes_a_walk,
    its_coordinates_arrive_in_a_call,
    the_htn_gets_subtasks_about_its_task,
    the_guide_is_answered_about_its_question,
    a_mutation_keeps_to_its_subject,
]


@pytest.mark.skipif(not BASE_URL, reason="GRIDLAB_TEST_BASE_URL names no model server")
@pytest.mark.parametrize(
    ("provider", "check"),
    [*(("openai", check) for check in CHECKS), *(("groq", check) for check in CHECKS[:3])],
)
def test_a_real_model(provider, check):
    check(connect(f"{provider}:smol", base_url=BASE_URL, max_output_tokens=100, timeout=300, temperature=0))


@pytest.mark.parametrize("check", CHECKS)
def test_each_check_fails_on_a_server_that_always_says_banana(server, check):
    server.say("banana")
    with pytest.raises((AssertionError, GridlabError)):
        check(connect("openai:smol", base_url=server.url))
    assert server.requests
