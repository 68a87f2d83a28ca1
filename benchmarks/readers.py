"""Scores a reader with a model, and records the replies. Run it again to resume.

python benchmarks/readers.py local rewrite test          # or tuning
python benchmarks/readers.py local rewrite errands
python benchmarks/readers.py local rewrite test NAME     # under another name, as for another processor
"""

import re
import sys
from pathlib import Path
from time import perf_counter

from gridlab import CustomGrid, Llm, TaskPlanner, World, connect
from gridlab.evaluation import evaluate, make_errands, strategies
from gridlab.language.reading import is_understood
from gridlab.planning import RewriteReader, RulesFirstReader, Score, labelled_instructions, score

RECORDINGS = Path(__file__).with_name("recordings")


def planner_for(world: World, llm: Llm, reader: str) -> TaskPlanner:
    """These scores are for acting on every rewrite. asking.py measures the questions."""
    rewriter = {"rewrite": RewriteReader, "rules-first": RulesFirstReader}.get(reader)
    return TaskPlanner(CustomGrid(world), llm, reader=rewriter(llm, sure=0) if rewriter else reader)


def on_a_split(llm: Llm, reader: str, split: str, recording: Path) -> None:
    """Seconds are the mean for an instruction, once the first has filled the cache."""
    world, instructions = World.load("classroom"), labelled_instructions(split)
    outcomes, seconds = [], []
    for instruction in instructions:
        size, start = recording.stat().st_size, perf_counter()
        outcomes += score(planner_for(world, llm, reader).read, [instruction]).outcomes
        if recording.stat().st_size > size:  # it wasn't resumed
            seconds.append((perf_counter() - start, is_understood(instruction.text, world)))
    timed = max(1, len(seconds) - 1)
    print(f"{llm.name}, {reader}, {split}: {Score(tuple(outcomes))}")
    print(
        f"  {sum(each for each, _ in seconds[1:]) / timed:.1f} s each, of {len(seconds[1:])} that were timed"
    )
    if reader == "rewrite":  # the rules first ask some of the same prompts, and no others
        planner = planner_for(world, connect(f"replay:{recording}"), "rules-first")
        print(f"{llm.name}, rules-first, {split}: {score(planner.read, instructions)}")
        print(f"  {sum(each for each, by_rules in seconds[1:] if not by_rules) / timed:.1f} s each")


def main(spec: str, reader: str, part: str, name: str = "") -> None:
    llm = connect(spec, max_output_tokens=200)
    assert llm is not None
    RECORDINGS.mkdir(exist_ok=True)
    name = name or re.split("[/:]", llm.name)[-1]
    recording = RECORDINGS / f"{name}.{reader}.{part}.jsonl"
    llm.record(recording, resume=True)
    if part == "errands":
        print(evaluate(make_errands(40), strategies(llm)["solver"]))
    else:
        on_a_split(llm, reader, part, recording)


if __name__ == "__main__":
    main(*sys.argv[1:])
