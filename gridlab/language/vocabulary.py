"""The words that a world brings with it, how people spell them, and the cells that they name."""

import re
import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from gridlab.world import Cell, ItemKind, World
from gridlab.world.cells import BUILTIN_ITEMS, COLOUR_NAMES
from gridlab.world.descriptions import summary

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


_LITTLE_WORDS = {"a", "an", "the", "of", "with", "and"}
_LITTLE_WORDS |= {"ein", "eine", "eines", "einer", "der", "die", "das", "des", "mit", "und", "von"}
_TWO = ("two", "zwei")
_ENDINGS = {"en": ("s", "es"), "de": ("e", "en", "n", "er", "ern", "s")}
_IRREGULAR = {"y": ("ies",), "f": ("ves",), "fe": ("ves",), "us": ("i", "een"), "ouse": ("ice",)}
_UMLAUTS = {"au": "äu", "a": "ä", "o": "ö", "u": "ü"}
_ADJECTIVE_ENDINGS = ("", "e", "en", "er", "es", "em")
_COLOURS = {name + end: colour for name, colour in COLOUR_NAMES.items() for end in _ADJECTIVE_ENDINGS}


@dataclass(frozen=True)
class Feature:
    """One thing that is said of a place, and the cells that have it.

    `category` is "item", "colour", "sign", "room" or "cell". `plural` means each of them rather than any one.
    """

    category: str
    label: str
    cells: frozenset[Cell]
    plural: bool = False
    kinds: frozenset[str] = frozenset()


class _KindWords:
    """The ways to say one kind of item. A head is the word that the rest describes: piano *music*."""

    def __init__(self, kind: ItemKind) -> None:
        self.name = kind.name
        self.phrases = set() if kind.icon.isascii() else {words_of(kind.icon)}
        self.words = {word for phrase in self.phrases for word in phrase}
        self.heads, self.plurals = set(self.words), set[str]()
        self._add(kind.name, "en")
        self._add(kind.en, "en")
        german = self._add(kind.de, "de")
        if kind.de == kind.en:  # it has no German of its own
            german = []
        for adjective in german[:-1]:
            stem = re.sub("e[nrsm]?$", "", adjective)
            self.words |= {stem + ending for ending in _ADJECTIVE_ENDINGS}
        self.plurals -= self.words
        for compound in german[-1:]:  # Klaviermusik is Klavier and Musik, and any cut could be that one
            for cut in range(4, min(len(compound), 40) - 3):
                self.words.add(compound[:cut])
                self.heads.add(compound[cut:])
        self.heads |= self.plurals
        self.words |= self.heads

    def _add(self, text: str, language: str) -> list[str]:
        """Add the words of one wording, such as "a picture of a dog", and return those that matter."""
        said = words_of(text)
        content = [word for word in said if word not in _LITTLE_WORDS and word.isalnum()]
        if not content:
            return []
        head = content[-1]
        singulars = {head}
        if {"eines", "des"} & set(said):  # ein Bild eines Hundes
            singulars.add(re.sub("e?s$", "", head))
        self.phrases.add(said[said.index(content[0]) :])
        self.words |= {*content, *singulars}
        self.plurals |= {form for word in singulars for form in _plurals(word, language)}
        plural_ending = "s$" if language == "en" else "(?<=e)n$"  # one of "two flowers" is a flower
        self.heads |= {*singulars, re.sub(plural_ending, "", head)}
        return content

    def is_compound_of(self, other: "_KindWords") -> bool:
        """Return whether this is to the other kind what a hot dog is to a dog. A red key is still a key."""
        first_words = self.name.removesuffix(f"_{other.name}")
        return first_words != self.name and first_words not in _COLOURS


_words_of_kind = lru_cache(maxsize=256)(_KindWords)


@lru_cache(maxsize=4096)
def _bearing(kind: _KindWords, words: frozenset[str]) -> Hashable:
    phrases = frozenset(phrase for phrase in kind.phrases if words.issuperset(phrase))
    return kind.name, phrases, words & kind.words, words & kind.heads, words & kind.plurals


def _plurals(word: str, language: str) -> set[str]:
    stems = {word}
    if language == "de":  # Buch, Bücher
        stems.add(re.sub("(au|[aou])(?=[^aeiou]*$)", lambda vowel: _UMLAUTS[vowel[0]], word))
    forms = {stem + ending for stem in stems for ending in _ENDINGS[language]}
    for singular, endings in _IRREGULAR.items():
        if word.endswith(singular):
            forms |= {word.removesuffix(singular) + ending for ending in endings}
    return forms


@cache
def _everyday_aliases() -> dict[str, list[str]]:
    aliases: dict[str, list[str]] = yaml.safe_load(Path(__file__).with_name("aliases.yaml").read_bytes())
    return aliases


_ANY_ROOM = {("room",): False, ("raum",): False, ("zimmer",): False, ("rooms",): True, ("räume",): True}


def _signs_in(world: World) -> dict[Words, list[Cell]]:
    """Return the cells of each sign, by its words. "Stop" finds "Stop!", unless "Stop?" fits too."""
    signs: dict[Words, list[Cell]] = {}
    for cell, held in world.cells.items():
        said = words_of(held.text or "")
        if said:
            signs.setdefault(said, []).append(cell)
    by_plain_words: dict[Words, list[Words]] = {}
    for said in signs:
        by_plain_words.setdefault(tuple(word for word in said if word.isalnum()), []).append(said)
    for plain, fitting in by_plain_words.items():
        if plain and len(fitting) == 1:
            signs[plain] = signs[fitting[0]]
    return signs


class Vocabulary:
    """`phrases` are whole names, `signs` the texts of signs, and `words` may be combined freely.

    `titles` has each sign and each room as the world spells it.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self._kinds = [_words_of_kind(kind) for kind in world.items.values()]
        self._holding: dict[str, set[Cell]] = {}
        for cell, held in world.cells.items():
            for item in held.items:
                self._holding.setdefault(item, set()).add(cell)
        self.signs = _signs_in(world)
        self.phrases = {phrase for kind in self._kinds for phrase in kind.phrases}
        self.words = set(_COLOURS).union(*(kind.words for kind in self._kinds))
        self.titles = {words: str(world.at(cells[0]).text) for words, cells in self.signs.items()}
        self._exact: dict[Words, Feature] = {}  # the rooms and the aliases
        self.aliases: list[Words] = []
        self._add_rooms()
        self._add_aliases()
        self.phrases |= self._exact.keys()
        self.longest = longest_by_first_word([*self.signs, *self.phrases])
        self.spellings = Spellings(self.words.union(*self.signs, *self.phrases))

    def _add_rooms(self) -> None:
        everywhere: set[Cell] = set()
        for name in self.world.rooms:
            cells = frozenset(self.world.cells_in(name))
            everywhere |= cells
            self.titles[words_of(name)] = name
            self._exact[words_of(name)] = Feature("room", name, cells)
        if everywhere:
            for words, plural in _ANY_ROOM.items():
                self._exact.setdefault(words, Feature("room", "", frozenset(everywhere), plural))

    def _add_aliases(self) -> None:
        for name, aliases in self.world.aliases.items():
            for alias in aliases:
                self._add_alias(name, words_of(alias))
        with_other_icon = [
            kind.name for kind in BUILTIN_ITEMS if self.world.items[kind.name].icon != kind.icon
        ]
        for name, everyday in _everyday_aliases().items():
            for words in map(words_of, everyday):
                if name not in with_other_icon and not self._is_known(words):
                    self._add_alias(name, words)

    def _add_alias(self, name: str, words: Words) -> None:
        title = words_of(name)
        self.aliases.append(words)
        if name in self.world.items:
            cells, label = frozenset(self._holding.get(name, ())), self.world.items[name].label
            self._exact[words] = Feature("item", label, cells, kinds=frozenset([name]))
            for plural in _plurals(words[-1], "en") | _plurals(words[-1], "de"):
                if not self._is_known((*words[:-1], plural)):
                    self._exact[*words[:-1], plural] = replace(self._exact[words], plural=True)
        elif title in self._exact:  # a room, which comes before a sign of the same name
            self._exact[words] = self._exact[title]
        elif title in self.signs:
            self.signs[words] = self.signs[title]

    def _is_known(self, words: Words) -> bool:
        return words in self.signs or words in self._exact or self.words.issuperset(words)

    @cached_property
    def things(self) -> list[str]:
        """What there is to name, for a message."""
        told = (summary(self.world, held) for held in self.world.cells.values())
        return list(dict.fromkeys([*self.world.rooms, *(part for text in told for part in text.split(", "))]))

    def bearing_on(self, text: str) -> Hashable:
        """What the items' wording has to do with a text. Wordings that agree in it read the text alike."""
        typed = words_of(text)
        words = frozenset(typed).union(filter(None, map(self.spellings.find, typed)))
        return words, *(_bearing(kind, words) for kind in self._kinds)

    def kinds_called(self, text: str) -> set[str]:
        """Every kind of item that the text could mean."""
        typed = [word for word in words_of(text) if word not in _LITTLE_WORDS]
        if tuple(typed) in self._exact:
            return set(self._exact[tuple(typed)].kinds)
        words = [word if word in self.words else self.spellings.find(word) for word in typed]
        if all(word in _COLOURS for word in words):
            return set()
        return {kind.name for kind in self._kinds if kind.words.issuperset(words)}

    def feature(self, words: Words, prefer: str = "item", every: bool = False) -> Feature | None:
        """The one thing or place that these words name together. `prefer` settles a shared name."""
        if words in self._exact and not (prefer == "sign" and words in self.signs):
            return self._exact[words]
        if prefer == "item" and words not in self.phrases:  # "red" is the colour, even beside a red key
            prefer = "colour"
        found = filter(None, [self._item(words, every), self._colour(words), self._sign(words)])
        return max(found, key=lambda each: (bool(each.cells), each.category == prefer), default=None)

    def _sign(self, words: Words) -> Feature | None:
        cells = self.signs.get(words)
        if not cells:
            return None
        return Feature("sign", str(self.world.at(cells[0]).text), frozenset(cells))

    def _colour(self, words: Words) -> Feature | None:
        colour = _COLOURS.get(words[0])
        if len(words) > 1 or not colour:
            return None
        painted = (cell for cell, held in self.world.cells.items() if held.colour == colour)
        return Feature("colour", colour, frozenset(painted))

    def _item(self, words: Words, every: bool) -> Feature | None:
        fitting = [kind for kind in self._kinds if words in kind.phrases or kind.words.issuperset(words)]
        if not fitting or words[-1] in _TWO:
            return self._pair(words, every)
        fitting = [kind for kind in fitting if not any(kind.is_compound_of(other) for other in fitting)]
        plural = any(words[-1] in kind.plurals for kind in fitting)
        named = [kind for kind in fitting if words in kind.phrases]
        headed = [kind for kind in fitting if words[-1] in kind.heads]
        # "The flower" is the single flower where there is one; "the flowers" takes in two_flowers too.
        present = [kind for kind in named if kind.name in self._holding and not (plural or every)]
        names = [kind.name for kind in present or headed or fitting]
        cells = frozenset(cell for name in names for cell in self._holding.get(name, ()))
        here = [name for name in names if name in self._holding] or [kind.name for kind in named] or names[:1]
        label = " or ".join(self.world.items[name].label for name in here)
        return Feature("item", label, cells, plural, frozenset(names))

    def _pair(self, words: Words, every: bool) -> Feature | None:
        """ "Two dogs" is the dogs, in a world that has just two."""
        if words[0] in _TWO and len(words) > 1:
            items = self._item(words[1:], every)
            if items and items.plural and len(items.cells) == 2:
                return items
        return None


vocabulary_of = lru_cache(maxsize=4)(Vocabulary)
