"""Text as words, and the other ways in which people spell a word."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

Words = tuple[str, ...]
QUOTES = frozenset("\"'`‘’‚“”„«»")
# A word (don't is one), an arrow, or any other single sign. A hyphen inside a word is a space.
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|->|\n|(?<!\w)-|-(?!\w)|[^\s_\ufe0f-]")
_WITHOUT_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Word(NamedTuple):
    """`spelt` is in lower case and without apostrophes. `start` and `end` are places in the text."""

    spelt: str
    start: int
    end: int


def normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)


@lru_cache(maxsize=1024)
def split(text: str) -> tuple[Word, ...]:
    """The words and signs of a `normal` text, without its quotes."""
    found = (match for match in _WORD.finditer(text) if match[0] not in QUOTES)
    return tuple(Word(re.sub("['’]", "", match[0].casefold()), *match.span()) for match in found)


@lru_cache(maxsize=1024)
def words_of(text: str) -> Words:
    return tuple(word.spelt for word in split(normal(text)))


class Spellings:
    """Finds grün as grun or gruen too. A word that is known itself is never taken for another."""

    def __init__(self, words: Iterable[str]) -> None:
        self.known = frozenset(words)
        meant: dict[str, set[str]] = {}
        for word in (word for word in self.known if not word.isascii()):
            for variant in (_without_marks(word), _without_marks(word.translate(_WITHOUT_UMLAUTS))):
                meant.setdefault(variant, set()).add(word)
        self._variants = {variant: min(words) for variant, words in meant.items() if len(words) == 1}

    def find(self, typed: str) -> str | None:
        if typed.isascii():
            return self._variants.get(typed)
        plain = _without_marks(typed.translate(_WITHOUT_UMLAUTS))
        return plain if plain in self.known else None


def _without_marks(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))


def longest_by_first_word(phrases: Iterable[Words]) -> dict[str, int]:
    """How far a reader must look ahead from each word."""
    return {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len) if phrase}
