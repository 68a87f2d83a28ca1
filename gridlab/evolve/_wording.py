"""Evolution with no model: the words by which the rule-based baseline knows each item."""

from collections.abc import Hashable, Iterable
from functools import partial
from random import Random

from gridlab.errors import InputError
from gridlab.language import unknown_words, vocabulary_of
from gridlab.planning import BaselineReader, LabelledInstruction, labelled_instructions, score
from gridlab.world import World


def wording_of(world: World) -> str:
    """A line for each kind of item, such as "dog: an image of a dog"."""
    return "\n".join(f"{kind.name}: {kind.en}" for kind in world.items.values())


def reworded(world: World, wording: str) -> World:
    """The world with each item in the English words of its line."""
    known = set(world.items)
    for name, words in _lines(wording).items():
        world = world.with_item_kind(name, en=" ".join(words))
    if unknown := sorted(world.items.keys() - known):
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

    def __init__(self, instructions: Iterable[LabelledInstruction] | None = None) -> None:
        world = World.load("classroom")
        given = labelled_instructions("tuning") if instructions is None else instructions
        self.phrases = [words for each in given if (words := unknown_words(each.text, world))]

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
        others = _lines(other)
        return _text(
            {name: random.choice([words, others.get(name, words)]) for name, words in _lines(one).items()}
        )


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
        vocabulary, read, right = vocabulary_of(world), partial(BaselineReader().read, world=world), 0
        for instruction in instructions:  # a mutation leaves most of them untouched
            if (key := (instruction.text, vocabulary.bearing_on(instruction.text))) not in self._is_right:
                self._is_right[key] = bool(score(read, [instruction]).count())
            right += self._is_right[key]
        return right / len(instructions)
