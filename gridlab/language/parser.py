"""From text to tokens, and from tokens to every parse that grammar.lark allows.

A token is a word or a phrase with its classes: "go to the dog" is GO, TO, THE and NAME. A parse is a `Tree`
of the grammar's rules over those tokens. A sentence can have several parses, and reading.py chooses one.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, product, zip_longest
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gridlab.errors import InstructionError, LimitError
from gridlab.language.request import refuse_too_many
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
from gridlab.text import shortened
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
    return "de" if sum(word in _GERMAN for word in words) > sum(word in _ENGLISH for word in words) else "en"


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
        if self._text[self.words[at].start - 1 : self.words[at].start] in QUOTES:
            for after in ends:
                closed = self._text[self.words[after - 1].end :].lstrip(".,!?")[:1] in QUOTES
                if closed and self._spelt[at:after] in names.signs:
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
        return name.quoted or (has_its_capitals and before[-1:] not in ".!?;:" and not self._text.isupper())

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
        for after in range(min(at + known.longest.get(self._spelt[at], 0), len(self.words)), at, -1):
            classes = known.classes.get(self._spelt[at:after])
            if classes:
                return self._token(classes, at, after), after
        return None

    def without_signs(self, at: int, end: int) -> tuple[list[Token], int]:
        """The tokens up to `end` if no sign is meant."""
        run = []
        while at < end:
            if self._spelt[at] in self._vocabulary.words:
                kind = "NAME"
            else:
                kind = "UNKNOWN"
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


MAX_PARSES = 256
# Each of these can attach in several places, and many in one sentence would make parsing cubic.
_MAX_ATTACHING = 24
_ATTACHING = {"NOT", "EXCEPT", "SKIP", "AVOID", "WITH", "HAS", "THAT", "BEFORE", "AFTER", "UNTIL"}
_ATTACHING |= {"WHENEVER", "VIA", "FIRST", "LAST", "LATER", "AGAIN", "BEFORE_THAT", "ON_THE_WAY"}
_ATTACHING |= {"SOMETIME", "ANY_ORDER", "IN_ORDER"}
_DENYING = {"NOT", "EXCEPT", "SKIP", "AVOID", "ISNT"}
_JOINING = {"COMMA", "AND", "THEN"}
_SHADES = {"MAY", "WITHOUT", "NO", "ONLY", "NEXT", "EACH", "EITHER", "ANOTHER", "HOMEWARD", "TRANSITIVE"}
_SHADES |= {"EVERYTHING", "COLLECT", "THIS_ROOM"}
_Shape = tuple[str, tuple[Any, ...]]  # a rule's name and its parts, or a class and the number of its token


@dataclass(frozen=True)
class Tree:
    """A rule of the grammar with its `parts`, or a class of words with its `token`. `text` is as typed."""

    name: str
    parts: tuple["Tree", ...]
    start: int
    end: int
    text: str
    token: Token | None = None

    def named(self, *names: str) -> list["Tree"]:
        return [part for part in self.parts if part.name in names]

    @property
    def classes(self) -> set[str]:
        """Those of the words that the rule holds directly, with their shades of meaning."""
        shades = (part.token.classes & _SHADES for part in self.parts if part.token)
        return {part.name for part in self.parts if part.name.isupper()}.union(*shades)


def too_ambiguous() -> InstructionError:
    return InstructionError(
        f"This can be read in over {MAX_PARSES} ways. Use shorter sentences, and put signs in quotes."
    )


def not_one_place(phrase: str) -> InstructionError:
    return InstructionError(f"The baseline can't read {phrase!r} as one thing or place. Say it more simply.")


def parse(text: str, vocabulary: Vocabulary, start: str, people: Collection[str] = ()) -> list[list[Tree]]:
    """For each sentence of a `normal` text, its parses. Raises InstructionError if one has none."""
    stretches = tokens(text, vocabulary, people)
    unknown = unknown_among(stretches, text)
    if unknown:
        words = ", ".join(dict.fromkeys(map(repr, unknown[:20])))
        if start == "phrase":
            advice = "Use those words"
        else:
            advice = f"Say it like {example(vocabulary)!r}"
        raise InstructionError(
            f"The baseline doesn't understand {words}.",
            advice="It knows coordinates such as (0, 1) and this world's things: "
            f"{', '.join(vocabulary.things[:40]) or 'none'}. {advice}, or connect a language model.",
        )
    sentences: list[list[Stretch]] = [[]]
    for runs, following in zip_longest(stretches, stretches[1:]):
        token = runs[0][0]
        if token.classes != {"PERIOD"}:
            sentences[-1].append(runs)
        elif following and "ANY_ORDER" in following[0][0].classes:  # "... Order doesn't matter" goes on
            sentences[-1].append([[token._replace(classes=frozenset({"COMMA"}))]])
        else:
            sentences.append([])
    parses = (_parses(text, sentence, vocabulary, start) for sentence in sentences if sentence)
    return [trees for trees in parses if trees]


def example(vocabulary: Vocabulary) -> str:
    """An instruction that works in this world."""
    world = vocabulary.world
    items = dict.fromkeys(
        f"the {world.items[item].label}" for held in world.cells.values() for item in held.items
    )
    one, other, *_ = [*items, str(world.free_cells[-1]), str(world.free_cells[0])]
    colours = [held.colour for held in world.cells.values() if held.colour and not held.items]
    return f"Visit {one}, then {other}" + (f", and avoid {colours[0]}" if colours else "")


def _parses(text: str, stretches: list[Stretch], vocabulary: Vocabulary, start: str) -> list[Tree]:
    likeliest = [token for runs in stretches for token in runs[0]]
    classes = [token.classes for token in likeliest]
    refuse_too_many(_fewest_stops([token.classes for token in _tidied(likeliest)]))
    if {"YET", "NOT"} <= set().union(*classes):
        raise InstructionError("'Noch' beside a denial may mean 'not yet'. Say the stops in their order.")
    if sum(not _ATTACHING.isdisjoint(each) for each in classes) > _MAX_ATTACHING:
        raise LimitError(
            f"A sentence is over the limit of {_MAX_ATTACHING} words such as 'not' and 'before'. Split it."
        )
    if prod(map(len, stretches)) > MAX_PARSES:
        raise too_ambiguous()
    found, stuck = list[Tree](), list[tuple[int, list[Token]]]()
    for choice in product(*stretches):
        sentence = _tidied([token for run in choice for token in run])
        if sentence:
            shapes = _shapes(tuple(token.classes for token in sentence), start)
            if isinstance(shapes, int):
                stuck.append((shapes, sentence))
            else:
                found += [_tree(shape, sentence, text) for shape in shapes]
    if stuck and not found:
        if start == "phrase":
            raise not_one_place(text)
        at, sentence = stuck[0]
        said = shortened(text[sentence[0].start : sentence[-1].end], 200)
        rest = shortened(text[sentence[min(at, len(sentence) - 1)].start : sentence[-1].end], 60)
        if at < len(sentence):
            fault = f"can't place {rest!r} in {said!r}"
        else:
            fault = f"misses something after {said!r}"
        raise InstructionError(
            f"The baseline {fault}.",
            advice=f"Say it like {example(vocabulary)!r}, or connect a language model.",
        )
    return found


def _fewest_stops(sentence: list[frozenset[str]]) -> int:
    """Return a number that the sentence's stops can't fall below. Counting is much quicker than parsing."""
    listed, is_named, is_denied = 0, False, False
    for previous, classes in pairwise([frozenset(), *sentence]):
        if classes & _DENYING:
            is_denied = True
        elif classes & {"GO", "VISIT"} and previous & _JOINING:  # a new verb ends a ban
            is_denied = False
        elif classes & _JOINING:
            is_named = False
        elif classes & {"NAME", "COORDINATES"} and not (is_named or is_denied):
            listed, is_named = listed + 1, True
    if set().union(*sentence) & {"OR", "AVOID_AT_END", "NICHT", "TRIP"}:  # the list may not be one of stops
        listed = 0
    return max(listed, sum("THEN" in classes for classes in sentence))


def _tidied(sentence: list[Token]) -> list[Token]:
    """Without courtesies and the commas that they leave behind, and with a comma between two cells."""
    kept: list[Token] = []
    for token in sentence:
        previous = kept[-1].classes if kept else {"COMMA"}
        if token.classes == previous == {"COORDINATES"}:
            kept.append(Token(frozenset({"COMMA"}), (), token.start, token.start))
        is_idle_comma = token.classes == {"COMMA"} and previous & {"COMMA", "AND", "BUT"}
        if "COURTESY" not in token.classes and not is_idle_comma:
            kept.append(token)
    if kept and kept[-1].classes == {"COMMA"}:
        return kept[:-1]
    return kept


# The rest of this file calls Lark, a parsing library, and turns its answer into `Tree`s. You can skip it.
# For "Visit the dog", the result is sentence(visit(VISIT, places(place(bare(THE, NAME))))).


@cache
def _lark() -> tuple[Any, dict[frozenset[str], str]]:
    """Lark reads a letter for each token. A word can be in several classes, so each class becomes a rule."""
    from lark import Lark  # slow to import, and to build

    grammar = re.sub("//.*", "", Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"))
    kinds = sorted({*lexicon().classes.values(), *(frozenset([name]) for name in OWN_CLASSES)}, key=sorted)
    letters = {classes: chr(0x100 + number) for number, classes in enumerate(kinds)}
    word_class = re.compile(r"\b[A-Z][A-Z_]*\b")
    rules = [word_class.sub(lambda name: f"word_{name[0].lower()}", grammar)]
    for name in sorted(set(word_class.findall(grammar))):
        choices = (f'"{letter}"' for classes, letter in letters.items() if name in classes)
        rules.append(f"word_{name.lower()}: {' | '.join(choices)}")
    starts = ["sentence", "phrase", "question"]
    return Lark("\n".join(rules), start=starts, lexer="basic", ambiguity="forest"), letters


@lru_cache(maxsize=2048)
def _shapes(sentence: tuple[frozenset[str], ...], start: str) -> list[_Shape] | int:
    """The parses, or the number of the first token that fits none. Sentences of one form share them."""
    from lark import UnexpectedEOF, UnexpectedInput

    parser, letters = _lark()
    try:
        forest = parser.parse("".join(letters.get(classes, "?") for classes in sentence), start=start)
    except UnexpectedEOF:
        return len(sentence)
    except UnexpectedInput as error:
        return int(error.pos_in_stream or 0)
    return [parts[0] for parts in _derivations(forest)]


def _derivations(forest: Any) -> list[tuple[_Shape, ...]]:
    """Unpacks lark's shared forest from the leaves up. A long list is too deep for recursion."""
    done: dict[int, list[tuple[_Shape, ...]]] = {id(None): [()]}
    pending = [forest]
    while pending:
        node = pending[-1]
        if not node.is_intermediate and node.s.name.startswith("word_"):
            word_class = node.s.name.removeprefix("word_").upper()
            done[id(pending.pop())] = [((word_class, (node.start,)),)]
            continue
        sides = [side for packed in node.children for side in (packed.left, packed.right)]
        waiting = [side for side in sides if id(side) not in done]
        if waiting:
            pending += waiting
            continue
        found = list(dict.fromkeys(_joined(node, done)))
        done[id(pending.pop())] = found
        if len(found) > MAX_PARSES:
            raise too_ambiguous()
    return done[id(forest)]


def _joined(node: Any, done: dict[int, list[tuple[_Shape, ...]]]) -> Iterator[tuple[_Shape, ...]]:
    for packed in node.children:
        if node.is_intermediate:
            name = "_"
        else:
            name = str(packed.rule.alias or node.s.name)
        for left, right in product(done[id(packed.left)], done[id(packed.right)]):
            if name.startswith("_"):  # such a rule leaves no node of its own in the tree
                yield left + right
            else:
                yield ((name, left + right),)


def _tree(shape: _Shape, sentence: list[Token], text: str) -> Tree:
    name, parts = shape
    if name.isupper():
        token = sentence[parts[0]]
        return Tree(name, (), token.start, token.end, text[token.start : token.end], token)
    trees = tuple(_tree(part, sentence, text) for part in parts)
    return Tree(name, trees, trees[0].start, trees[-1].end, text[trees[0].start : trees[-1].end])
