"""Exercise 02: LLM extraction."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import Any

import numpy as np
from gridlab.course import Case, Task
from gridlab.world import Cell

from .common import SWAPPED, sizes

_DRAFT = (
    "a draft taken from <think>: Only what follows </think> counts. With no </think>, there is no answer."
)
_ORDER = "order taken for disagreement: The same cells in another order are the same answer."
_PLURALITY = (
    "the commonest taken for a majority: It needs more than half of all the answers, refusals included."
)
_EXCHANGED = (
    "precision and recall exchanged: Precision divides by what was answered, recall by what was wanted."
)
_AVERAGED = "an average of shares: Add up the counts over all instructions first, and divide once."
_UNTRUE = "an example that is untrue here: A model copies its examples. Build them from `things`."
_NO_REFUSAL = "no example of a refusal: A model that has never seen [] will seldom answer it."
_NAMES = ["anvil", "banjo", "cactus", "drum", "easel", "fountain", "globe", "harp", "igloo", "jukebox"]
_CELLS = list(product(range(13), range(13)))


def _named_cells(random: Random) -> Iterator[Case]:
    forms = ["row {0}, column {1}", "column {1}, row {0}", "Row {0}, Column {1}"]
    for number, size in enumerate(sizes(1, 4, 9)):
        cells, draft = random.sample(_CELLS, size), random.choice(_CELLS)
        cells += cells[:1] * (size == 4)  # a cell may be named twice
        said = [random.choice(forms).format(*cell) for cell in cells]
        answer, thought = f"Go to {' and then '.join(said)}.", f"<think>Maybe {forms[0].format(*draft)}? "
        as_written = [
            cell[::-1] if words[0] == "c" else cell for cell, words in zip(cells, said, strict=True)
        ]
        reply = [answer, f"{thought}No.</think>\n{answer}", thought + answer][number % 3]
        mistakes = {_DRAFT: [draft, *cells], SWAPPED: as_written}
        yield Case((reply,), None if number % 3 == 2 else cells, mistakes=mistakes)


def _vote(random: Random) -> Iterator[Case]:
    for number, size in enumerate(sizes(3, 8, 6)):
        cells = random.sample(_CELLS, size + 2)
        favourite, votes = cells[:2], size // 2 + number % 2
        answers: list[Any] = [favourite[:: (-1) ** n] for n in range(votes)]
        answers += [
            random.choice([None, [cell]]) if n else [cell] for n, cell in enumerate(cells[2 + votes :])
        ]
        random.shuffle(answers)
        if number % 2:
            yield Case((answers,), set(favourite), mistakes={_ORDER: None})
        else:
            yield Case((answers,), None, mistakes={_PLURALITY: bool})


def _precision_recall(random: Random) -> Iterator[Case]:
    for size in sizes(1, 5, 5):
        counts = np.array(
            [[random.randint(1, 3), random.randint(0, 3), random.randint(0, 2)] for _ in range(size)]
        )
        answers, truths = [], []
        for hits, extra, missed in counts.tolist():
            cells = random.sample(_CELLS, hits + extra + missed)
            answers.append(random.sample(cells[: hits + extra], hits + extra))
            truths.append(cells[:hits] + cells[hits + extra :])
        shares = [float(counts[:, 0].sum() / counts[:, [0, k]].sum()) for k in (1, 2)]
        means = [float(np.mean(counts[:, 0] / counts[:, [0, k]].sum(axis=1))) for k in (1, 2)]
        yield Case((answers, truths), tuple(shares), mistakes={_EXCHANGED: shares[::-1], _AVERAGED: means})


def _mentions(things: dict[str, Cell], text: str) -> list[Any]:
    """The names and the cells in a text, in order."""
    found = re.findall(rf"({'|'.join(things)})|(\d+)\s*,\s*(?:column )?(\d+)", text.lower())
    return [name or (int(row), int(col)) for name, row, col in found]


def _unlisted(things: dict[str, Cell], text: str) -> list[str]:
    """Each cell may follow its name, or each may come before it."""
    pairs = list(pairwise(_mentions(things, text)))
    ways = [pairs, [pair[::-1] for pair in pairs]]
    return min(([name for name, cell in things.items() if (name, cell) not in way] for way in ways), key=len)


def _prompt_fault(things: dict[str, Cell], instruction: str, messages: Any) -> str:
    """Empty if the prompt has all that can be checked without a model."""
    if not isinstance(messages, tuple) or not all(
        isinstance(each, dict) and isinstance(each.get("content"), str) for each in messages
    ):
        return "Return a list of dicts, each with a 'role' and a text as its 'content'."
    roles = [each.get("role") for each in messages]
    if roles != ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]:
        return "The roles must be system, then user and assistant in turn, and last user."
    system, *examples, last = (each["content"] for each in messages)
    if "json" not in system.lower():
        return "The system message doesn't ask for JSON."
    if unlisted := _unlisted(things, system):
        return f"The system message doesn't say that the {unlisted[0]} is at {things[unlisted[0]]}."
    if instruction not in last:
        return "The last message doesn't hold the instruction."
    shown = set()
    for question, answer in zip(examples[::2], examples[1::2], strict=True):
        right = sorted(list(things.get(each, each)) for each in _mentions(things, question))
        try:
            if sorted(json.loads(answer)) != right:
                return f"An example is untrue: the answer to {question!r} is {right}."
        except (ValueError, TypeError):
            return f"An example's answer is not a JSON array of pairs: {answer!r}."
        shown.add(bool(right))
    if True not in shown:
        return "No example asks for one of the things."
    return "" if False in shown else "No example is answered with []."


def _is_sound_prompt(things: dict[str, Cell], instruction: str, messages: Any) -> bool:
    return not _prompt_fault(things, instruction, messages)


def _write_prompt(random: Random) -> Iterator[Case]:
    for size in sizes(2, 6, 3):
        things = dict(zip(random.sample(_NAMES, size), random.sample(_CELLS, size), strict=True))
        instruction = f"Pop over to the {random.choice(list(things))}"
        fault = partial(_prompt_fault, things, instruction)

        def starting(words: str, fault: Any = fault) -> Any:
            return lambda messages: fault(messages).startswith(words)

        mistakes = {_UNTRUE: starting("An example is untrue"), _NO_REFUSAL: starting("No example is")}
        yield Case(
            (things, instruction),
            "a system message with the things, true examples, and the instruction",
            partial(_is_sound_prompt, things, instruction),
            mistakes,
            explain=fault,
        )


TASKS = [
    Task(
        "named_cells",
        "02",
        3,
        15,
        _named_cells,
        [
            "Deal with the thinking first, and then look only at what is left.",
            "re.findall(r'(row|column) (\\d+)', text.lower()) gives the parts in order. Take "
            "them two at a time.",
        ],
    ),
    Task(
        "vote",
        "02",
        2,
        10,
        _vote,
        [
            "A frozenset forgets the order, and can be counted.",
            "collections.Counter(...).most_common(1) gives the favourite. Compare its count with "
            "len(answers) / 2.",
        ],
    ),
    Task(
        "precision_recall",
        "02",
        3,
        15,
        _precision_recall,
        [
            "You need three totals: cells answered, cells wanted, and cells that are both.",
            "For one instruction, the last of these is len(set(answer) & set(truth)).",
        ],
    ),
    Task(
        "write_prompt",
        "02",
        3,
        10,
        _write_prompt,
        [
            "The lesson's `prompt` has the shape. Here, each example must be made from `things`.",
            "name, cell = next(iter(things.items())) gives a thing, and json.dumps([cell]) its answer.",
        ],
    ),
    Task("better_prompt", "02", 3, 10),
    Task("peeking", "02", 2, 10),
]
