"""The work that leaves one file of each stored format. As a script, it writes them into a folder.

The models are scripted, so the recording holds no real model's words.
"""

import json
import sys
from pathlib import Path

from support import CASES, ByPrompt, LetterCounts, Scripted

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.evaluation import evaluate, make_errands, strategies
from gridlab.evolve import Evolution, Judgement, ModelOperators
from gridlab.htn import GridPlanner, PlanLibrary
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.verify import ModelProposer, RepairLoop, RouteVerifier

CLASSROOM = World.load("classroom")
TASK = "Bring the flower to the Exit"
STEPS = ["go to the flower", "pick up the flower", "go to the Exit", "drop the flower"]


def world():
    signs = {(0, 1): "Room # 3", (0, 3): "Null", (0, 5): "(0, 1)", (1, 0): "&Co", (1, 1): "Tür: 12:30"}
    garden = World.load(CASES / "garden.yaml")
    for cell, text in signs.items():
        garden = garden.with_sign(cell, text)
    npc = [{"name": "Guide", "at": [2, 2], "max_interaction_turn": 3}]
    shape = {"start": garden.start, "walls": garden.walls, "blocked": garden.blocked}
    return World(garden.size, **shape, cells=garden.cells, items=garden.items.values(), npc=npc)


def reading(llm):
    return TaskPlanner(CustomGrid(CLASSROOM), llm).plan("Fetch a bloom").length


def repairing(llm):
    loop = RepairLoop(RouteVerifier(CLASSROOM, "F library"), max_rounds=6)
    return loop.run(ModelProposer(llm, "Reach the Library.")).plan


def guiding(llm):
    guide = NPC(NPCConfig(name="Guide", max_interaction_turn=8), CLASSROOM, llm)
    return guide.feed(observe(CustomGrid(CLASSROOM), "The way out?"))[0].target


def splitting(llm):
    return len(GridPlanner(CustomGrid(CLASSROOM), llm, methods_first=False).plan(TASK).actions)


def translating(llm):
    planner = GridPlanner(CustomGrid(CLASSROOM), llm, methods_first=False, candidates=1, rounds=4)
    return len(planner.plan("Cheer up the way out").actions)


def _errand(cell, **more):
    return {"stops": [{"label": "flower", "cells": [cell]}], **more}


def _call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


# Each model errs before it succeeds, so that gridlab's own messages stand in the recorded prompts.
CONVERSATIONS = {
    reading: Scripted(_errand([2, 3]), _errand([1, 1]), _errand([0, 2])),
    repairing: Scripted("(jump)", "(up)", "(down left)", "(down)", "(down)\n(down)"),
    guiding: Scripted(
        _call("fly"),
        _call("find", name="cat"),
        _call("find"),
        "<think>",
        _call("route", name="Exit"),
        "There.",
    ),
    translating: ByPrompt(
        split=[STEPS],
        primitive=["true"],
        translate=[{"capability": "go_to", "arguments": ["the cat"]}],
    ),
    splitting: ByPrompt(split=[STEPS[1:], [*STEPS[:2], "drop the dog"], STEPS[:3], STEPS]),
}


def evolution(llm, path):
    goal = "Name the cells."
    operators, fitness = ModelOperators(llm, goal), Judgement(llm, goal)
    return Evolution(goal, operators, fitness, size=(1, 2), generations=1, path=path).run(progress=False)


def evaluation(llm, path):
    return evaluate(make_errands(3), strategies(llm)["alone"], path=path, progress=False)


def htn_plan():
    return GridPlanner(CustomGrid(CLASSROOM)).plan(TASK)


def with_library(llm, path):
    library = PlanLibrary(path, LetterCounts())
    return GridPlanner(CustomGrid(CLASSROOM), llm, library=library, methods_first=False).plan(TASK)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    world().save(folder / "world.yaml")
    results = {
        talk.__name__: talk(llm.record(folder / "recording.jsonl")) for talk, llm in CONVERSATIONS.items()
    }
    with_library(ByPrompt(split=[STEPS]), folder / "library.db")
    run = evolution(
        Scripted("0.2", "List them.", "0.5", "Be brief.", "0.7", "Use JSON.", "0.1"),
        folder / "evolution.json",
    )
    results["evolution"] = repr(run.individuals)
    results["evaluation"] = evaluation(Scripted("down, right"), folder / "evaluation.json").summary()
    htn_plan().save(folder / "htn_plan.json")
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
