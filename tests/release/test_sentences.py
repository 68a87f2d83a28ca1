"""Sentences that the release read rightly, and what it made of them. Model-written and model-labelled."""

from functools import cache
from pathlib import Path

import pytest
from support import essence, json_lines

from gridlab import CustomGrid, Request, Stop, World
from gridlab.htn import GridPlanner
from gridlab.language import say
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.planning import BaselineReader
from gridlab.verify import LtlLanguage, propositions_of

pytestmark = pytest.mark.slow
FILES = Path(__file__).with_name("files")
ROWS = json_lines(FILES / "sentences.jsonl")


@cache
def world_of(name):
    """The release's campus had no rooms."""
    return World.load(FILES / "campus_d4a3663.yaml" if name == "campus" else name)


def sentences(reader):
    rows = [row for row in ROWS if row["reader"] == reader]
    return pytest.mark.parametrize("row", rows, ids=lambda row: row.get("text") or " ".join(row["talk"]))


@sentences("planner")
def test_the_planner(row):
    world, read = world_of(row["world"]), BaselineReader().read
    released = Request([Stop("", cells) for cells in row["stops"]], row["before"], row["avoid"], row["home"])
    request = read(row["text"], world)
    assert essence(request) == essence(released)
    assert read(say(request, world), world) == request
    assert read(say(request, world, "de"), world) == request


@sentences("htn")
def test_the_htn(row):
    plan = GridPlanner(CustomGrid(world_of(row["world"]))).plan(row["text"])
    assert len(plan.actions) == row["actions"]
    assert (list(plan.tree.after.position), plan.tree.after.carrying) == (row["end"], row["carrying"])


@sentences("ltl")
def test_the_ltl_draft(row):
    assert LtlLanguage(propositions_of(world_of(row["world"]))).guess(row["text"]) == row["formula"]


@sentences("guide")
def test_the_guide(row):
    guide = NPC(NPCConfig(name="Guide"), world_of(row["world"]))
    replies = [guide.feed(observe(CustomGrid(guide.world), question))[0] for question in row["talk"]]
    assert replies[-1].text == row["answer"]
