"""The words that a world brings with it, and the cells that they name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from gridlab.world import COLOUR_NAMES, Cell, ItemKind, World, summary

Words = tuple[str, ...]
# A pair of coordinates, a word (don't is one), an arrow, or any other single sign.
TOKEN = re.compile(r"[(\[]\s*-?\d{1,9}\s*,\s*-?\d{1,9}\s*[)\]]|[^\W_]+(?:['’][^\W_]+)?|->|\n|[^\s_\ufe0f]")
QUOTES = frozenset("\"'`‘’‚“”„«»")
_LITTLE_WORDS = {"a", "an", "the", "of", "with", "and"}
_LITTLE_WORDS |= {"ein", "eine", "eines", "einer", "der", "die", "das", "des", "mit", "und", "von"}
_ENDINGS = {"en": ("s", "es"), "de": ("e", "en", "n", "er", "ern", "s")}
_IRREGULAR = {"y": ("ies",), "f": ("ves",), "fe": ("ves",), "us": ("i", "een"), "ouse": ("ice",)}
_ADJECTIVE_ENDINGS = ("", "e", "en", "er", "es", "em")


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """One spelling for Grün, grun and gruen."""
    letters = (c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return re.sub(r"(?<=[aou])e|(?<=\w)['’]|[^\S\n]", "", "".join(letters))


_COLOURS = {fold(name + end): colour for name, colour in COLOUR_NAMES.items() for end in _ADJECTIVE_ENDINGS}


@lru_cache(maxsize=1024)
def words_of(text: str) -> Words:
    tokens = TOKEN.findall(unicodedata.normalize("NFC", text))
    return tuple(fold(token) for token in tokens if token not in QUOTES and token != "-")


def longest_by_first_word(phrases: Iterable[Words]) -> dict[str, int]:
    """How far a reader must look ahead from each word."""
    return {phrase[0]: len(phrase) for phrase in sorted(phrases, key=len) if phrase}


@dataclass(frozen=True)
class Match:
    """The cells that some words name. `plural` means each of them rather than any one."""

    label: str
    cells: frozenset[Cell]
    plural: bool = False
    kinds: frozenset[str] = frozenset()


class _Kind:
    """The ways to say one kind of item. A head is the word that the rest describes: piano *music*."""

    def __init__(self, kind: ItemKind) -> None:
        self.name = kind.name
        self.phrases = {words_of(kind.icon)} if not kind.icon.isascii() else set()
        self.words = {word for phrase in self.phrases for word in phrase}
        self.heads, self.plurals = set(self.words), set[str]()
        compounds: set[tuple[str, str]] = set()
        for language, text in (("en", kind.name), ("en", kind.en), ("de", kind.de)):
            said = words_of(text)
            if not (content := [word for word in said if word not in _LITTLE_WORDS and word.isalnum()]):
                continue
            head = content[-1]
            singulars = {head}
            if {"eines", "des"} & set(said):  # ein Bild eines Hundes
                singulars.add(re.sub("e?s$", "", head))
            self.phrases |= {said[said.index(content[0]) :]}
            self.words |= {*content, *singulars}
            self.plurals |= {form for word in singulars for form in _plurals(word, language)}
            self.heads |= {*singulars, re.sub("s$" if language == "en" else "(?<=e)n$", "", head)}
            if language == "de" and kind.de != kind.en:
                compounds |= {(head[:cut], head[cut:]) for cut in range(4, min(len(head), 40) - 3)}
                stems = (re.sub("e[nrsm]?$", "", word) for word in content[:-1])
                self.words |= {stem + ending for stem in stems for ending in _ADJECTIVE_ENDINGS}
        self.plurals -= self.words
        self.heads |= {*self.plurals, *(end for _, end in compounds)}
        self.words |= {*self.heads, *(start for start, _ in compounds)}


_kind_of = lru_cache(maxsize=256)(_Kind)


def _plurals(word: str, language: str) -> set[str]:
    regular = {fold(word + ending) for ending in _ENDINGS[language]}
    return regular | {
        word.removesuffix(old) + new for old, news in _IRREGULAR.items() if word.endswith(old) for new in news
    }


class Vocabulary:
    def __init__(self, world: World) -> None:
        self._world = world
        self._kinds = [_kind_of(kind) for kind in world.items.values()]
        self._signs: dict[Words, list[Cell]] = {}
        self._holding: dict[str, set[Cell]] = {}
        for cell, held in world.cells.items():
            for item in held.items:
                self._holding.setdefault(item, set()).add(cell)
            said = words_of(held.text or "")
            for words in {said, tuple(word for word in said if word[:1].isalnum())} - {()}:
                self._signs.setdefault(words, []).append(cell)
        self.names = {*self._signs, *(phrase for kind in self._kinds for phrase in kind.phrases)}
        self.words = set(_COLOURS).union(*(kind.words for kind in self._kinds))
        self.longest = longest_by_first_word(self.names)

    @cached_property
    def things(self) -> list[str]:
        """What there is to name, for a message."""
        told = (summary(self._world, held) for held in self._world.cells.values())
        return list(dict.fromkeys(part for text in told for part in text.split(", ")))

    def kinds_called(self, text: str) -> set[str]:
        """Every kind of item that the text could mean."""
        words = [word for word in words_of(text) if word not in _LITTLE_WORDS]
        if not words or all(word in _COLOURS for word in words):
            return set()
        return {kind.name for kind in self._kinds if kind.words.issuperset(words)}

    def match(self, words: Words, sign_first: bool) -> Match | None:
        """The one item, colour or sign that these words name together, if they do."""
        sign, colour, item = self._sign(words), self._colour(words), self._item(words)
        found = [m for m in ((sign, colour, item) if sign_first else (colour, item, sign)) if m]
        return max(found, key=lambda match: bool(match.cells), default=None)

    def _sign(self, words: Words) -> Match | None:
        cells = self._signs.get(words)
        return Match(str(self._world.at(cells[0]).text), frozenset(cells)) if cells else None

    def _colour(self, words: Words) -> Match | None:
        if len(words) > 1 or not (colour := _COLOURS.get(words[0])):
            return None
        return Match(
            colour, frozenset(cell for cell, held in self._world.cells.items() if held.colour == colour)
        )

    def _item(self, words: Words) -> Match | None:
        fitting = [k for k in self._kinds if words in k.phrases or k.words.issuperset(words)]
        if not fitting:
            pair = self._item(words[1:]) if words[0] in ("two", "zwei") and words[1:] else None
            return pair if pair and len(pair.cells) == 2 else None
        plural = any(words[-1] in kind.plurals for kind in fitting)
        named = [kind for kind in fitting if words in kind.phrases]
        headed = [kind for kind in fitting if words[-1] in kind.heads]
        # "The flower" is the single flower where there is one; "the flowers" takes in two_flowers too.
        present = [kind for kind in named if kind.name in self._holding and not plural]
        names = [kind.name for kind in present or headed or fitting]
        cells = frozenset(cell for name in names for cell in self._holding.get(name, ()))
        here = [name for name in names if name in self._holding] or names[:1]
        return Match(
            " or ".join(self._world.items[name].label for name in here), cells, plural, frozenset(names)
        )


vocabulary_of = lru_cache(maxsize=4)(Vocabulary)
