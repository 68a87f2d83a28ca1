"""From text to tokens.

A token is a word or a phrase with its classes: "go to the dog" is GO, TO, THE and NAME.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from gridlab.language.vocabulary import (
    QUOTES,
    Spellings,
    Vocabulary,
    Word,
    Words,
    longest_by_first_word,
    normal,
    split,
    vocabulary_of,
    words_of,
)
from gridlab.world import World

OWN_CLASSES = ("NAME", "COORDINATES", "TAG", "PERSON", "COMMA")
_PUNCTUATION = {**dict.fromkeys(",\n-–—", "COMMA"), **dict.fromkeys(".;!?", "PERIOD")}
_PUNCTUATION |= dict.fromkeys(":()[]*", "COURTESY")
_ROW, _COLUMN = r"(?:row|zeile|reihe)\s*(\d{1,9})", r"(?:column|col|spalte)\s*(\d{1,9})"
_AND = r"[\s,]*(?:and|und)?\s*"
_PAIR = r"\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*"
_COORDINATES = re.compile(rf"[(\[]{_PAIR}[)\]]|{_ROW}{_AND}{_COLUMN}\b", re.IGNORECASE)
_COLUMN_FIRST = re.compile(rf"{_COLUMN}{_AND}{_ROW}\b", re.IGNORECASE)
_BARE_PAIR = re.compile(r"(?<!\d,)(?<!\d, )(\d{1,9}), ?(\d{1,9})(?!\w|, ?\d+(?![,\d])|,\d)")
_TAG = re.compile(r"\[([a-z]{1,2})\]")
_ENGLISH = words_of("the a to and then go visit avoid fetch please first all every is where how what")
_GERMAN = words_of("der die das den dem ein eine einen zum zur zu ins und dann alle nicht bitte zuerst")
_GERMAN += words_of("geh gehe besuche besuch meide vermeide hol hole bringe gib mir ziele wo wie ich ist")


class Token(NamedTuple):
    """`words` are as the vocabulary spells them, or a cell's numbers. `start` and `end` lie in the text."""

    classes: frozenset[str]
    words: Words
    start: int
    end: int
    quoted: bool = False


# The ways to read a few words, each as a run of tokens. Nearly always there is one way. But in a world with
# a sign that says "Go", that word has two: the verb, and the name of the sign.
Stretch = list[list[Token]]


class Lexicon:
    """The grammar's own words, from words.yaml."""

    def __init__(self) -> None:
        lists = yaml.load(Path(__file__).with_name("words.yaml").read_bytes(), yaml.CSafeLoader)
        classes: dict[Words, set[str]] = {(mark,): {name} for mark, name in _PUNCTUATION.items()}
        for name, phrases in lists.items():
            for phrase in phrases.split(", "):
                classes.setdefault(words_of(phrase), set()).add(name)
        self.classes = {phrase: frozenset(names) for phrase, names in classes.items()}
        self.longest = longest_by_first_word(classes)
        self.spellings = Spellings(word for phrase in classes for word in phrase)


lexicon = cache(Lexicon)


def tokens(text: str, vocabulary: Vocabulary, people: Collection[str] = ()) -> list[Stretch]:
    """Return a `normal` text as stretches, from first to last."""
    scanner = _Scanner(text, vocabulary, people)
    stretches, at = [], 0
    while at < len(scanner.words):
        runs, at = scanner.stretch_at(at)
        stretches.append(runs)
    return stretches


def classes_of(run: list[Token]) -> frozenset[str]:
    """Return the classes of all the tokens together."""
    classes: set[str] = set()
    for token in run:
        if "BUT" in token.classes:  # it seldom means "except", as it does in "all but one"
            classes |= token.classes - {"EXCEPT"}
        else:
            classes |= token.classes
    return frozenset(classes)


def unknown_words(text: str, world: World) -> list[str]:
    """The words that neither the grammar nor the world has, as they were typed."""
    text = normal(text)
    return unknown_among(tokens(text, vocabulary_of(world)), text)


def foreign_words(text: str, world: World) -> list[str]:
    """Those of the `unknown_words` that aren't part of any known phrase or name either."""
    known = lexicon().spellings.known | vocabulary_of(world).spellings.known
    return [word for word in unknown_words(text, world) if not known.issuperset(words_of(word))]


def language_of(text: str) -> str:
    """Return "de" if the text has more of the commonest German words than of the English ones, else "en"."""
    words = words_of(text)
    german = sum(word in _GERMAN for word in words)
    english = sum(word in _ENGLISH for word in words)
    return "de" if german > english else "en"


def unknown_among(stretches: list[Stretch], text: str) -> list[str]:
    certain = (token for runs in stretches if len(runs) == 1 for token in runs[0])
    return [text[token.start : token.end] for token in certain if "UNKNOWN" in token.classes]


class _Scanner:
    """Each method gives what begins at a word, and the number of the word after it."""

    def __init__(self, text: str, vocabulary: Vocabulary, people: Collection[str]) -> None:
        self._text, self._vocabulary = text, vocabulary
        self._people = {words_of(name) for name in people}
        self._longest_person = max(map(len, self._people), default=0)
        self.words: tuple[Word, ...] = split(text)
        self._spelt = tuple(self._spelling(word.spelt) for word in self.words)

    def stretch_at(self, at: int) -> tuple[Stretch, int]:
        """One run of tokens, or two if the words could be the grammar's own as well as a name."""
        found_name, found_phrase = self.name_at(at), self.phrase_at(at)
        if found_name:
            name, name_end = found_name
            if not found_phrase:
                return [[name]], name_end
            phrase, phrase_end = found_phrase
            if self.is_surely_a_name(name, is_longer=name_end > phrase_end):
                return [[name]], name_end
            if name_end >= phrase_end and "COORDINATES" not in phrase.classes:
                plain, plain_end = self.without_signs(at, name_end)
                if plain_end == name_end:
                    return [plain, [name]], name_end
                return [[name]], name_end
        plain, plain_end = self.without_signs(at, at + 1)
        return [plain], plain_end

    def name_at(self, at: int) -> tuple[Token, int] | None:
        """A whole name. Between quotes that is the shortest sign which they close, and else the longest."""
        names = self._vocabulary
        most = max(names.longest.get(self._spelt[at], 0), self._longest_person)
        ends = range(at + 1, min(at + most, len(self.words)) + 1)
        start = self.words[at].start
        if self._text[start - 1 : start] in QUOTES:
            for after in ends:
                rest = self._text[self.words[after - 1].end :].lstrip(".,!?")
                if rest[:1] in QUOTES and self._spelt[at:after] in names.signs:
                    return self._token({"NAME"}, at, after, quoted=True), after
        for after in reversed(ends):
            run = self._spelt[at:after]
            if run in self._people:
                return self._token({"PERSON"}, at, after), after
            if run in names.signs or run in names.phrases:
                return self._token({"NAME"}, at, after), after
        return None

    def is_surely_a_name(self, name: Token, is_longer: bool) -> bool:
        """For a name that begins like one of the grammar's phrases. In "Go to Home" it is the sign."""
        title = self._vocabulary.titles.get(name.words)
        if not title:
            return is_longer
        typed, before = self._text[name.start : name.end], self._text[: name.start].rstrip()
        has_its_capitals = typed == title and typed != typed.lower()
        capitals_say_nothing = before[-1:] in ".!?;:" or self._text.isupper()
        return name.quoted or (has_its_capitals and not capitals_say_nothing)

    def phrase_at(self, at: int) -> tuple[Token, int] | None:
        """Coordinates, a tag, or the longest of the grammar's phrases."""
        start = self.words[at].start
        for pattern in (_COORDINATES, _COLUMN_FIRST, _BARE_PAIR, _TAG):
            is_a_sign = pattern is _BARE_PAIR and self._spelt[at : at + 1] in self._vocabulary.signs
            found = pattern.match(self._text, start)
            if found and not is_a_sign:
                parts = tuple(filter(None, found.groups()))
                if pattern is _COLUMN_FIRST:
                    parts = parts[::-1]
                kind = "TAG" if pattern is _TAG else "COORDINATES"
                return Token(frozenset({kind}), parts, *found.span()), at + len(split(found[0]))
        known = lexicon()
        furthest = min(at + known.longest.get(self._spelt[at], 0), len(self.words))
        for after in range(furthest, at, -1):
            classes = known.classes.get(self._spelt[at:after])
            if classes:
                return self._token(classes, at, after), after
        return None

    def without_signs(self, at: int, end: int) -> tuple[list[Token], int]:
        """The tokens up to `end` if no sign is meant."""
        run = []
        while at < end:
            kind = "NAME" if self._spelt[at] in self._vocabulary.words else "UNKNOWN"
            token, at = self.phrase_at(at) or (self._token({kind}, at, at + 1), at + 1)
            run.append(token)
        return run, at

    def _token(self, classes: Collection[str], at: int, after: int, quoted: bool = False) -> Token:
        span = self.words[at].start, self.words[after - 1].end
        return Token(frozenset(classes), self._spelt[at:after], *span, quoted)

    def _spelling(self, typed: str) -> str:
        theirs, ours = self._vocabulary.spellings, lexicon().spellings
        if typed in theirs.known or typed in ours.known:
            return typed
        return theirs.find(typed) or ours.find(typed) or typed
