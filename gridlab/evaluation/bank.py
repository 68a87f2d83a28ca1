"""A bank of a model's replies, against which a student's repair loop can run without a model."""

from functools import cache
from itertools import product

from gridlab.evaluation.fetching import names_in
from gridlab.evaluation.wish_sets import make_wishes
from gridlab.evaluation.wishes import LabelledWish
from gridlab.llm import Llm, Message

_WISHES, _NEEDS, _REPLIES = 12, 3, 3
_JOB = "Name the one thing from the list that serves the need best. Answer with its name alone."


@cache
def reply_bank(llm: Llm) -> list[tuple[LabelledWish, dict[str, list[str]]]]:
    """Return wishes, each with three replies for each of its needs.

    Each question leaves out the things that the earlier replies for that need have named. It says nothing
    of where things lie, so the replies hold for the same things in any house.
    """
    wishes = make_wishes(_WISHES, split="tuning", needs=_NEEDS, seed=2)
    bank = [(wish, {need: list[str]() for need in wish.needs}) for wish in wishes]
    for _, (wish, replies) in product(range(_REPLIES), bank):
        prompts = [_prompt(need, wish.things, earlier) for need, earlier in replies.items()]
        with llm.expecting((prompt, []) for prompt in prompts):
            for earlier, prompt in zip(replies.values(), prompts, strict=True):
                earlier.append(llm.chat(prompt).text)  # not `ask`: a reply that is cut off belongs here too
    return bank


def _prompt(need: str, things: list[str], earlier: list[str]) -> list[Message]:
    named = {name for reply in earlier for name in names_in(reply)}
    offered = [thing for thing in things if thing not in named]
    return [
        {"role": "system", "content": _JOB},
        {"role": "user", "content": "Things: ball, kettle, umbrella\nNeed: something to keep off the rain"},
        {"role": "assistant", "content": "umbrella"},
        {"role": "user", "content": f"Things: {', '.join(offered)}\nNeed: {need}"},
    ]
