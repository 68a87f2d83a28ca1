"""Banks of a model's replies, against which a student's program can run without a model."""

from collections.abc import Sequence
from functools import cache
from itertools import product

from gridlab.evaluation.fetching import names_in
from gridlab.evaluation.wish_sets import Need, make_wishes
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


def chances_of_yes(llm: Llm, needs: Sequence[Need]) -> dict[tuple[str, str], float]:
    """Return for each wording and each thing how sure the model is that the thing serves the need.

    The model must give the probabilities of its tokens, as a local one does.
    """
    wordings = [wording for need in needs for wording in need["wordings"]]
    things = [thing for need in needs for thing in need["things"]]
    prompts = {pair: _yes_or_no(*pair) for pair in product(wordings, things)}
    chances = {}
    with llm.expecting((prompt, []) for prompt in prompts.values()):
        for pair, prompt in prompts.items():
            reply = llm.chat(prompt)
            sureness = reply.probabilities[0]
            chances[pair] = sureness if reply.text.lower().startswith("yes") else round(1 - sureness, 4)
    return chances


def _yes_or_no(need: str, thing: str) -> list[Message]:
    return [
        {"role": "system", "content": "Say whether the thing serves the need. Answer with yes or no."},
        {"role": "user", "content": "Need: something to keep off the rain\nThing: umbrella"},
        {"role": "assistant", "content": "yes"},
        {"role": "user", "content": "Need: something to open a door\nThing: kettle"},
        {"role": "assistant", "content": "no"},
        {"role": "user", "content": f"Need: {need}\nThing: {thing.replace('_', ' ')}"},
    ]
