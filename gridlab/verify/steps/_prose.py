"""English that changes a plan without being a step: "skip this", "repeat step 1", "the arm drops a"."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from gridlab.verify.steps._words import Vocabulary, Words, english, words_in

_PHRASE_END = re.compile(r"[()\[\]|,;:]|[.!?](?!\w)| - ")
_SENTENCE_END = re.compile(r"[.!?](?!\w)")
_A_STEP_BY_NAME = re.compile(
    r"\bsteps? #?\d|\b(?:first|last|final|previous|that|this) (?:step|action|move)\b"
)


class Prose:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary

    def denies(self, text: str) -> bool:
        """ "It is not needed" is about a step, whereas "c is not needed" is about an object."""
        return any(map(self._is_a_denial, _PHRASE_END.split(text)))

    def denies_what_follows(self, text: str) -> bool:
        """For a title, whose earlier phrases may be about an earlier plan."""
        return self._is_a_denial(_PHRASE_END.split(text.rstrip(": "))[-1])

    def revises(self, text: str, is_numbered: bool) -> bool:
        """For a line below a step: whether it takes one back, or asks for one again."""
        words = set(words_in(text))
        if _A_STEP_BY_NAME.search(text) or is_numbered:
            return self.denies(text) or not words.isdisjoint(english("revision"))
        return not words.isdisjoint({"plan", "steps", "mind"}) and self.denies(text)

    def mentions(self, text: str) -> Iterator[tuple[Words, bool]]:
        """Each verb that could be a step, with the objects after it, and whether it is told as next."""
        for sentence in _SENTENCE_END.split(text):
            words = words_in(sentence)
            is_next = not (english("sequence") | {"followed", "final", "last"}).isdisjoint(words[:3])
            for at, word in enumerate(words):
                action = self._known.action_in(word)
                is_a_verb = is_next and words[at - 2 : at] == ["is", "to"] and word not in self._known.facts
                if action or is_a_verb:
                    following = takewhile(self._goes_with_a_verb, words[at + 1 : at + 12])
                    if things := [each for each in following if each in self._known.objects]:
                        yield [action or word, *things], is_next

    def _goes_with_a_verb(self, word: str) -> bool:
        return word in self._known.objects or word in english("link") or word in english("before_an_object")

    def _is_a_denial(self, phrase: str) -> bool:
        known = self._known
        words = [*takewhile(lambda word: word not in known.objects, words_in(phrase))]
        for at, word in enumerate(words):
            if word in english("dismissal") and word not in known.actions and word not in known.facts:
                return True
            if word in english("negation") or word.endswith("n't"):
                rest = next(dropwhile(english("filler").__contains__, words[at + 1 : at + 6]), "")
                if rest in english("doing") or (not rest and word != "no"):
                    return True
        return False
