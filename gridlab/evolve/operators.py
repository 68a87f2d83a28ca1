"""Operators and fitness functions: for prompts, with a model, and for the baseline's wording, without one."""

import re
from collections.abc import Hashable, Mapping
from functools import partial
from pathlib import Path
from random import Random

from gridlab.errors import InputError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.language.request import checked_instruction
from gridlab.language.tokens import unknown_words
from gridlab.language.vocabulary import vocabulary_of
from gridlab.llm import Llm, parse_score
from gridlab.planning import BaselineReader, LabelledInstruction, ModelReader, labelled_instructions, score
from gridlab.world import World

_PROMPTS = Path(__file__).parent / "prompts"
_LONGEST_PROMPT = 2_000


def _model(llm: Llm | None) -> Llm:
    if llm is None:
        raise InputError(
            "Evolving a prompt needs a language model, and none is set up. Set a key, or evolve the "
            "baseline's wording instead: WordOperators in Python, or gridlab evolve --wording."
        )
    return llm


class ModelOperators:
    """A model writes, rewrites and merges prompts. `prompts` replaces the files in `prompts/`, by name."""

    def __init__(self, llm: Llm | None, goal: str, prompts: Mapping[str, Prompt] | None = None) -> None:
        self.llm, self.goal, self._prompts = _model(llm), checked_instruction(goal), dict(prompts or {})
        self.name = f"{self.llm.name}, for: {self.goal}"
        unknown = sorted(self._prompts.keys() - {"create", "mutate", "recombine", "hints"})
        if unknown:
            raise InputError(f"There is no prompt {unknown[0]!r}. Use create, mutate, recombine or hints.")

    @property
    def settings(self) -> object:
        return self.llm.settings, {name: self._prompt(name) for name in self._prompts}

    def create(self, start: str, random: Random) -> str:
        return self._ask("create", random)

    def mutate(self, text: str, random: Random) -> str:
        return self._ask("mutate", random, prompt=text)

    def recombine(self, one: str, other: str, random: Random) -> str:
        return self._ask("recombine", random, one=one, other=other)

    def _ask(self, name: str, random: Random, **fields: str) -> str:
        # The hint makes the same parent give different children, even at temperature 0.
        hint = random.choice(self._prompt("hints").splitlines() or [""])
        question = self._prompt(name, goal=self.goal, hint=hint, **fields)
        return self.llm.ask_parsed(question, _prompt_in, attempts=1)

    def _prompt(self, name: str, **fields: str) -> str:
        return filled(self._prompts.get(name), _PROMPTS / f"{name}.txt", **fields)


def _prompt_in(reply: str) -> str:
    reply = reply.replace("between <prompt> and </prompt>", "")  # an echo of our request wraps nothing
    tagged = re.findall(r"<prompt>(.*?)</prompt>", reply, re.DOTALL)
    fenced = re.findall(r"```\w*\n(.*?)```", reply, re.DOTALL)
    candidates: list[str] = tagged or fenced or [reply.replace("<prompt>", "")]
    text = candidates[-1].strip()
    if not 0 < len(text) <= _LONGEST_PROMPT:
        raise ReplyError(f"A prompt must have 1 to {_LONGEST_PROMPT:,} characters.")
    return text


class Judgement:
    """A model's opinion of a prompt, from 0 to 1. It is cheap, and measures nothing."""

    calls = 1

    def __init__(self, llm: Llm | None, goal: str, prompt: Prompt = None) -> None:
        self.llm, self.goal, self._prompt = _model(llm), checked_instruction(goal), prompt
        self.name = f"judgement of {self.llm.name}"

    @property
    def settings(self) -> object:
        return self.llm.settings, self.goal, filled(self._prompt, _PROMPTS / "judge.txt")

    def __call__(self, text: str) -> float:
        question = filled(self._prompt, _PROMPTS / "judge.txt", goal=self.goal, prompt=text)
        return self.llm.ask_parsed(question, parse_score, attempts=1)


class Accuracy:
    """The share of labelled instructions whose targets a model finds, with the text as its system prompt.

    Each costs a call, so it takes every fifth instruction of each split.
    """

    def __init__(self, llm: Llm | None) -> None:
        self.llm, self._world = _model(llm), World.load("classroom")
        self._tuning, self._test = labelled_instructions("tuning")[::5], labelled_instructions("test")[::5]
        self.calls, self.test_calls = len(self._tuning), len(self._test)
        self.name = f"accuracy of {self.llm.name} on {self.calls} instructions"

    @property
    def settings(self) -> object:
        return self.llm.settings, [each.text for each in (*self._tuning, *self._test)]

    def __call__(self, text: str) -> float:
        return self._share(text, self._tuning)

    def test(self, text: str) -> float:
        return self._share(text, self._test)

    def _share(self, prompt: str, instructions: list[LabelledInstruction]) -> float:
        reader = ModelReader(self.llm, targets_prompt=prompt, attempts=1)
        return score(lambda text: reader.identify_targets(text, self._world), instructions).accuracy


def wording_of(world: World) -> str:
    """A line for each kind of item, such as "dog: an image of a dog"."""
    return "\n".join(f"{kind.name}: {kind.en}" for kind in world.items.values())


def reworded(world: World, wording: str) -> World:
    """The world with each item in the English words of its line."""
    known = set(world.items)
    for name, words in _lines(wording).items():
        world = world.with_item_kind(name, en=" ".join(words))
    unknown = sorted(world.items.keys() - known)
    if unknown:
        raise InputError(f"The wording names {unknown[0]!r}. Use these items: {', '.join(sorted(known))}.")
    return world


def _lines(wording: str) -> dict[str, list[str]]:
    parts = [line.partition(":") for line in wording.splitlines() if line.strip()]
    if not parts or not all(colon for _, colon, _ in parts):
        raise InputError(
            "A wording has lines such as 'dog: an image of a dog'. Start from wording_of(world)."
        )
    return {name.strip(): words.split() for name, _, words in parts}


def _text(lines: dict[str, list[str]]) -> str:
    return "\n".join(f"{name}: {' '.join(words)}" for name, words in lines.items())


class WordOperators:
    """Adds and deletes words, blindly. New ones are those that the baseline lacks for the tuning split."""

    name = "word operators, not an LLM"

    def __init__(self) -> None:
        world = World.load("classroom")
        phrases = (unknown_words(each.text, world) for each in labelled_instructions("tuning"))
        self.phrases = [words for words in phrases if words]

    def create(self, start: str, random: Random) -> str:
        return self.mutate(start, random)

    def mutate(self, text: str, random: Random) -> str:
        """One item gains the unknown words of one instruction, or loses a word."""
        lines = _lines(text)
        words = random.choice(list(lines.values()))
        if self.phrases and (len(words) < 2 or random.random() < 0.75):
            words[:0] = [word for word in random.choice(self.phrases) if word not in words]
        elif len(words) > 1:
            del words[random.randrange(len(words))]
        return _text(lines)

    def recombine(self, one: str, other: str, random: Random) -> str:
        """Each item's line comes from one parent or the other."""
        lines, others = _lines(one), _lines(other)
        return _text({name: random.choice([words, others.get(name, words)]) for name, words in lines.items()})


class WordingAccuracy:
    """The share of the labelled instructions that the baseline reads rightly with this wording."""

    name = "accuracy of the rule-based baseline"

    def __init__(self) -> None:
        self._world, self._tuning = World.load("classroom"), labelled_instructions("tuning")
        self._is_right: dict[Hashable, bool] = {}

    def __call__(self, wording: str) -> float:
        return self._share(wording, self._tuning)

    def test(self, wording: str) -> float:
        return self._share(wording, labelled_instructions("test"))

    def _share(self, wording: str, instructions: list[LabelledInstruction]) -> float:
        world = reworded(self._world, wording)
        vocabulary = vocabulary_of(world)
        read = partial(BaselineReader().read, world=world)
        right = 0
        for instruction in instructions:  # a mutation leaves most of them untouched
            key = (instruction.text, vocabulary.bearing_on(instruction.text))
            if key not in self._is_right:
                self._is_right[key] = bool(score(read, [instruction]).count())
            right += self._is_right[key]
        return right / len(instructions)
