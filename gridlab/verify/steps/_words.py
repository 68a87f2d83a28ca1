"""What a run of words could be: a step, a command in English, or neither."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import dropwhile
from pathlib import Path

import yaml

from gridlab._words import count_of
from gridlab.verify._steps import BadStep, Step
from gridlab.verify.steps._lines import plain

Actions = Mapping[str, Sequence[Collection[str]]]
Words = list[str]
_WORD = re.compile(r"\??\w+(?:[-'./+]+\w+)*|[^\w\s\x00-\x7f]|[=+]")
_INFLECTED = re.compile(r"[a-z]{3,}(?:ing|ed|ly)|[a-z]{2,}[^su]s")


@cache
def english(kind: str) -> frozenset[str]:
    """One of the lists in english.yaml, or "any" for all that make a remark."""
    lists = yaml.load(Path(__file__).with_name("english.yaml").read_bytes(), yaml.CSafeLoader)
    doubts = lists.pop("doubts")
    return frozenset(" ".join(lists.values() if kind == "any" else [(lists | doubts)[kind]]).split())


def words_in(text: str) -> Words:
    return _WORD.findall(text)


def verb_of(action: str) -> str:
    """ "pick" for "pick-up"."""
    return re.split("[-_]", action)[0]


class Vocabulary:
    """The actions and objects of one problem. `facts` are its predicates, which a remark may quote."""

    def __init__(self, actions: Actions, objects: Collection[str], facts: Collection[str]) -> None:
        self.actions = {plain(name): name for name in actions}
        # Many parameters share one type's objects, which are spelt once.
        shared = {id(allowed): allowed for parameters in actions.values() for allowed in parameters}
        spelt = {key: {plain(thing): thing for thing in allowed} for key, allowed in shared.items()}
        self._parameters = {plain(name): [spelt[id(each)] for each in actions[name]] for name in actions}
        self.objects = {plain(thing) for thing in objects}.union(*spelt.values())
        self.facts = set(facts) - self.actions.keys()
        self._verbs = {
            verb_of(name) + ending: name for name in self.actions for ending in ("", "s", "es")
        } | {name: name for name in self.actions}

    def checked(self, words: Words) -> Step | BadStep:
        (name, *things), text = words, f"({' '.join(words)[:200]})"
        if name not in self.actions:
            return BadStep(text, f"{name[:40]} is none of the actions ({', '.join(self.actions.values())})")
        parameters = self._parameters[name]
        if len(things) != len(parameters):
            return BadStep(text, f"{name} takes {count_of(len(parameters), 'object')}, not {len(things)}")
        for place, (thing, allowed) in enumerate(zip(things, parameters, strict=True), 1):
            if thing not in self.objects:
                return BadStep(text, f"there is no object {thing[:40]}")
            if thing not in allowed:
                return BadStep(text, f"{thing} has the wrong type to be object {place} of {name}")
        return self.actions[name], *(
            allowed[thing] for thing, allowed in zip(things, parameters, strict=True)
        )

    def is_known(self, words: Words) -> bool:
        return bool(words) and words[0] in self.actions

    def action_in(self, word: str) -> str | None:
        """ "pick-up" for "picks"."""
        return self._verbs.get(word)

    def takes_nothing(self, word: str) -> bool:
        return self._parameters.get(word) == []

    def without_lead_in(self, words: Words) -> Words:
        """ "Then I stack a b" is "stack a b"."""
        leading = english("sequence") | english("lead_in")
        words = words[2:] if words[:2] in (["after", "that"], ["followed", "by"]) else words

        def leads(word: str) -> bool:
            is_an_adverb = word.endswith("fully") or word in ("gently", "quickly", "slowly")
            return (word in leading or is_an_adverb) and word not in self.actions

        return list(dropwhile(leads, words))

    def steps_within(self, words: Words) -> list[Words]:
        """The whole steps among the words. One with no objects, like "up", counts only at the end."""
        found = []
        for at, word in enumerate(words):
            count = len(self._parameters[word]) if word in self.actions else -1
            things = words[at + 1 : at + 1 + count]
            ends_it = at == len(words) - 1 and english("before_no_move").isdisjoint(words[at - 1 : at])
            if len(things) == count and self.objects.issuperset(things) and (count or ends_it):
                found.append([word, *things])
        return found

    def acts_on_objects(self, words: Words) -> bool:
        """Such as "move a from b to c", whatever its first word is."""
        things = [word for word in words[1:] if word in self.objects or word not in english("link")]
        things = things[:-1] if words[-2:-1] == ["the"] else things  # "put b on the table"
        return bool(things) and self.objects.issuperset(things) and words[0] not in self.objects

    def hides_a_step(self, words: Words) -> bool:
        """For a sentence: it holds a whole step, or ends as "the next action is throw a" does."""
        kept = len(list(dropwhile(self.objects.__contains__, reversed(words))))
        if 2 <= kept < len(words) and words[kept - 2] in english("before_a_verb"):
            verb = words[kept - 1]
            if verb not in english("any") and not _INFLECTED.fullmatch(verb):
                return True
        return bool(self.steps_within(words))

    def is_terse(self, words: Words) -> bool:
        """Without a word of plain English, like "wait" or "fly x y", and not just a title or a number."""
        own = [word for word in words if not word[0].isdigit() and word not in "=+"]
        if all(word in english("title") for word in own):
            return False
        return all(
            word in self.objects or word in english("title") or word not in english("any") for word in own
        )

    def may_command(self, words: Words) -> bool:
        """Whether it could begin with a verb, as "throw it away" does and "that works" doesn't."""
        first, following = words[0], set(words[1:3])
        if first in english("any") or first in self.objects or not first[0].isalpha():
            return False
        return not (_INFLECTED.fullmatch(first) or (following & english("auxiliary") - {"to", "do"}))

    def objects_in(self, words: Words) -> set[str]:
        """The "a" of "a plan" is none."""
        following = [*words[1:], "to"]
        return {
            word
            for word, after in zip(words, following, strict=True)
            if word in self.objects
            and (word != "a" or after in english("any") - english("title") or after in self.objects)
        }
