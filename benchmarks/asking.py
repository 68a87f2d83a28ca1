"""How many of the things that students type are read, or one click away.

python benchmarks/asking.py tuning          # or test; add -v to list the misses
python benchmarks/asking.py tuning local    # with that model, whose replies are recorded and resumed
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from time import process_time

from gridlab import CustomGrid, Request, World, connect
from gridlab.errors import InstructionError, ReplyError
from gridlab.htn import GridPlanner
from gridlab.language.suggestions import carries
from gridlab.npc import NPC, NPCConfig, observe
from gridlab.planning import BaselineReader, LabelledInstruction, Reader, RulesFirstReader

CASES = Path(__file__).parents[1] / "tests" / "cases"
Reading = tuple[object, tuple[str, ...]]  # the meaning or None, and the suggestions


@cache
def world_of(name: str) -> World:
    return World.load(CASES / "garden.yaml" if name == "garden" else name)


def rows_of(kind: str, split: str) -> list[dict]:
    return [*map(json.loads, (CASES / f"{kind}_{split}.jsonl").read_text(encoding="utf-8").splitlines())]


def fits(meaning: object, meant: object) -> bool:
    """A tour may narrow a choice, as "the nearest dog" does, for which a label has only "the dog"."""
    if isinstance(meaning, Request) and isinstance(meant, Request):
        return LabelledInstruction("", "", "", meant).accepts(meaning)
    return meaning == meant


def instruction(text: str, world: World, reader: Reader | None = None) -> Reading:
    """As in the panel: a tour, unless the text carries something."""
    if carries(text, world):
        plan = GridPlanner(CustomGrid(world)).plan(text)
        if plan:
            return (plan.tree.after.world.cells, plan.tree.after.carried), ()
        return None, plan.suggestions
    try:
        return (reader or BaselineReader()).read(text, world), ()
    except InstructionError as error:
        return None, error.suggestions
    except ReplyError:
        return None, ()


def question(text: str, world: World) -> Reading:
    (reply,) = NPC(NPCConfig(name="Guide"), world).feed(observe(CustomGrid(world), text))
    is_answered = reply.lookups and not reply.text.startswith("I don't know")
    return ([lookup.result for lookup in reply.lookups] if is_answered else None), reply.suggestions


def verdict(row: dict, read: Callable[[str, World], Reading]) -> tuple[str, float]:
    world, start = world_of(row["world"]), process_time()
    meaning, suggestions = read(row["text"], world)
    seconds = process_time() - start
    by_rules = getattr(read, "func", read)  # a label or a suggestion needs no model
    meant = by_rules(row["plain"], world)[0] if row["plain"] else None
    if row["plain"] and meant is None:
        return "can't be done", seconds  # such as a visit behind a locked door
    if meaning is not None:
        return ("read" if fits(meaning, meant) else "misread"), seconds
    if meant is None:
        return "rightly refused", seconds
    return (
        "one click" if any(fits(by_rules(each, world)[0], meant) for each in suggestions) else "missed"
    ), seconds


def without_a_model(split: str, verbose: bool = False) -> dict[str, tuple[Counter[str], float]]:
    """Return how often each verdict falls, and the seconds for the slowest text."""
    instruction("Visit the dog", world_of("classroom"))  # loads the grammar
    found = {}
    for kind, read in [("instructions", instruction), ("questions", question)]:
        rows = rows_of(kind, split)
        results = [verdict(row, read) for row in rows]
        found[kind] = Counter(name for name, _ in results), max(seconds for _, seconds in results)
        for row, (name, _) in zip(rows, results, strict=True):
            if verbose and name in ("misread", "missed"):
                print(name, row, read(row["text"], world_of(row["world"]))[1])
    return found


def curve(split: str, thresholds: list[float]) -> dict[float, Counter[str]]:
    """Return the verdicts on the recorded replies, for each probability below which the model asks."""
    llm = connect(f"replay:{recording_of(split)}")
    assert llm is not None
    found = {}
    for sure in thresholds:
        read = partial(instruction, reader=RulesFirstReader(llm, sure=sure))
        found[sure] = Counter(verdict(row, read)[0] for row in rows_of("instructions", split))
    return found


def recording_of(split: str) -> Path:
    return Path(__file__).with_name("recordings") / "asking" / f"SmolLM3-3B.{split}.jsonl"


def record(split: str) -> None:
    llm = connect("local", max_output_tokens=100)
    assert llm is not None
    recording_of(split).parent.mkdir(exist_ok=True)
    llm.record(recording_of(split), resume=True)
    for row in sorted(rows_of("instructions", split), key=lambda row: row["world"]):
        instruction(row["text"], world_of(row["world"]), RulesFirstReader(llm, sure=0))


def main(split: str, *flags: str) -> None:
    if "local" in flags:
        record(split)
        for sure, verdicts in curve(split, [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]).items():
            print(sure, dict(sorted(verdicts.items())))
    else:
        for kind, (verdicts, slowest) in without_a_model(split, "-v" in flags).items():
            print(kind, dict(sorted(verdicts.items())), f"slowest {slowest:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
