"""The final project: errands in words that the rules can't read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from gridlab.course import Case, Task
from gridlab.evaluation import Errand, judge, make_errands

WORDINGS = {
    "the animal that barks": ["the pet that wags its tail", "the puppy"],
    "the plant that blooms": ["the blossom", "the thing with petals"],
    "the sound of black and white keys": ["the keyboard sonata", "the tune on the ivories"],
    "the sound of electric guitars": ["the loud band", "the guitar riff"],
}


def _fault(errand: Errand, moves: Any) -> str:
    """Empty for a route that is right, and as short as the best."""
    if (outcome := judge(errand, moves)[0]) != "ok":
        return f"The judge says: {outcome}."
    return f"It takes {len(moves)} moves, and {errand.best} will do." if len(moves) > errand.best else ""


def _is_perfect(errand: Errand, moves: Any) -> bool:
    return not _fault(errand, moves)


def errands(wordings: Mapping[str, Sequence[str]], random: Random) -> Iterator[Case]:
    """The student's function gets the world and the text, and nothing else of an errand."""
    for errand in make_errands(40, seed=random.getrandbits(64)):
        text = errand.text
        for usual, others in wordings.items():
            text = text.replace(usual, random.choice([usual, *others]))
        yield Case(
            (errand.world, text),
            f"a right route of {errand.best} moves",
            partial(_is_perfect, errand),
            world=errand.world,
            overlays={"targets": errand.stops, "avoid": errand.avoid},
            explain=partial(_fault, errand),
        )


SOLVE = Task(
    "solve",
    "12",
    20,
    180,
    partial(errands, WORDINGS),
    [
        "Leave the route to the planner. Your work is to turn each description into an item's name.",
        "Give each item many words of its own, and pick the item that shares the most with a phrase.",
    ],
    may_use=["solvers", "llm", "verify", "htn", "npc", "evolve", "planning", "course"],
    partial_credit=True,
)
TASKS = [SOLVE, Task("report", "12", 6, 90)]
