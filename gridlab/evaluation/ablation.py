"""The capstone's strategies: the whole system for wishes, and the same with one part taken out."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from random import Random

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import ReplyError
from gridlab.evaluation.experiment import Strategy
from gridlab.evaluation.fetching import (
    ROUNDS,
    accept_anything,
    ask_model,
    choice_prompt,
    fetch,
    tour_as_listed,
)
from gridlab.evaluation.wishes import Wish
from gridlab.htn import SentenceEncoder
from gridlab.llm import Llm, Message
from gridlab.text import shortened
from gridlab.world import Contents, ItemKind, World


def wish_strategies(llm: Llm | None = None) -> dict[str, Strategy]:
    """Return "embeddings" and "random" and, with a model, "whole", "no-solver", "no-verifier", "unaided".

    "embeddings" downloads the sentence encoder when it is first used.
    """
    without_a_model = {
        "embeddings": Strategy("embeddings for the model", partial(fetch, choose=choose_by_embedding)),
        "random": Strategy("chance for the model", partial(fetch, choose=choose_at_random)),
    }
    if llm is None:
        return without_a_model
    whole = partial(fetch, choose=partial(ask_model, llm))
    return {
        "whole": Strategy("whole system", whole, llm, ROUNDS, first_prompt=_first_choice),
        "no-solver": Strategy("no solver", partial(whole, route=tour_as_listed), llm, ROUNDS),
        "no-verifier": Strategy("no verifier", partial(whole, verify=accept_anything), llm, 1),
        **without_a_model,
        "unaided": Strategy("model alone", partial(_unaided, llm), llm, 1, first_prompt=steps_prompt),
    }


def _first_choice(wish: Wish) -> list[Message]:
    return choice_prompt(wish.needs, wish.things)


def choose_at_random(needs: Sequence[str], things: Sequence[str]) -> list[str]:
    """Return a different thing for each need. The same question gets the same answer."""
    return Random(str([*needs, *things])).sample(things, len(needs))


def choose_by_embedding(needs: Sequence[str], things: Sequence[str]) -> list[str]:
    """Return for each need the thing whose name is closest to it in meaning, among those still free."""
    vector, chosen = _encoder(), list[str]()
    for need in needs:
        closeness = {thing: vector(need) @ vector(thing.replace("_", " ")) for thing in things}
        free = [thing for thing in things if thing not in chosen]
        chosen.append(max(free, key=closeness.__getitem__))
    return chosen


@cache
def _encoder() -> Callable[[str], NDArray[np.float32]]:
    return lru_cache(maxsize=1_000)(SentenceEncoder())


_JOB = (
    "You steer a robot in a grid of (row, column) cells. Down adds 1 to the row, and right adds 1 to the "
    "column. It can't cross a wall. It picks up one thing for each need, and then goes back to its start. "
    "Answer with its steps, and nothing else."
)


def steps_prompt(wish: Wish) -> list[Message]:
    """Return the messages that ask a model for all the steps, with a worked example."""
    example = World(
        (2, 3),
        walls=[((0, 0), (0, 1))],
        cells={(0, 1): Contents(("umbrella",)), (1, 2): Contents(("kite",))},
        items=[ItemKind(name, name, name, "") for name in ("umbrella", "kite")],
    )
    return [
        {"role": "system", "content": _JOB},
        {"role": "user", "content": _in_words(Wish(example, ("something to keep off the rain",), None, 8))},
        {"role": "assistant", "content": "down, right, up, pick umbrella, down, left, up"},
        {"role": "user", "content": _in_words(wish)},
    ]


def _in_words(wish: Wish) -> str:
    """Return all that the solver and the verifier know, more briefly than `describe` says it."""
    world = wish.world
    lines = [f"{world.rows} rows, {world.cols} columns. Start: {world.start}."]
    things = [f"{item} {cell}" for cell, held in world.cells.items() for item in held.items]
    lines.append(f"Things: {', '.join(things)}.")
    too_heavy = [thing for thing in wish.things if world.items[thing].fixed]
    if too_heavy:
        lines.append(f"Too heavy to carry: {', '.join(too_heavy)}.")
    if world.blocked:
        lines.append(f"Blocked: {', '.join(map(str, sorted(world.blocked)))}.")
    walls = [*world.walls, *world.doors]
    below = sorted((row, col) for (row, col), (next_row, _) in walls if next_row != row)
    beside = sorted((col, row) for (row, col), (next_row, _) in walls if next_row == row)
    for places, across, along in [(below, "rows", "columns"), (beside, "columns", "rows")]:
        for line, group in groupby(places, key=lambda place: place[0]):
            where = ", ".join(str(place[1]) for place in group)
            lines.append(f"Walls between {across} {line} and {line + 1}: {along} {where}.")
    if wish.closed_room:
        lines.append("The {} reaches from {} to {}.".format(wish.closed_room, *world.rooms[wish.closed_room]))
    return "\n".join([*lines, wish.text])


def _unaided(llm: Llm, wish: Wish) -> list[str]:
    reply = llm.ask(steps_prompt(wish))
    steps = re.split(r"\s*[,\n]\s*", reply.strip().rstrip(".").lower())
    if not all(re.fullmatch(r"left|down|right|up|pick .+", step) for step in steps):
        raise ReplyError(f"The reply is not a list of steps: {shortened(reply, 200)}")
    return steps
