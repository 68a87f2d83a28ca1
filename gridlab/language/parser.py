"""From tokens to every parse that grammar.lark allows.

A parse is a `Tree` of the grammar's rules. A sentence can have several parses, and reading.py chooses one.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, product, zip_longest
from math import prod
from pathlib import Path
from typing import Any

from gridlab.errors import InstructionError, LimitError
from gridlab.language.request import refuse_too_many
from gridlab.language.tokens import OWN_CLASSES, Stretch, Token, lexicon, tokens, unknown_among
from gridlab.language.vocabulary import (
    Vocabulary,
)
from gridlab.text import shortened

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
        advice = "Use those words" if start == "phrase" else f"Say it like {_example(vocabulary)!r}"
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


def _example(vocabulary: Vocabulary) -> str:
    """An instruction that works in this world."""
    world = vocabulary.world
    kinds = (world.items[item] for held in world.cells.values() for item in held.items)
    items = dict.fromkeys(f"the {kind.label}" for kind in kinds)
    one, other, *_ = [*items, str(world.free_cells[-1]), str(world.free_cells[0])]
    colours = [held.colour for held in world.cells.values() if held.colour and not held.items]
    ban = f", and avoid {colours[0]}" if colours else ""
    return f"Visit {one}, then {other}{ban}"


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
    found: list[Tree] = []
    stuck: list[tuple[list[Token], int]] = []  # sentences without a parse, and how far each one fits
    for choice in product(*stretches):
        sentence = _tidied([token for run in choice for token in run])
        shapes = _shapes(tuple(token.classes for token in sentence), start) if sentence else []
        if isinstance(shapes, int):
            stuck.append((sentence, shapes))
        else:
            found += [_tree(shape, sentence, text) for shape in shapes]
    if found or not stuck:
        return found
    if start == "phrase":
        raise not_one_place(text)
    advice = f"Say it like {_example(vocabulary)!r}, or connect a language model."
    raise InstructionError(_why_stuck(text, *stuck[0]), advice=advice)


def _why_stuck(text: str, sentence: list[Token], fitting: int) -> str:
    end = sentence[-1].end
    said = shortened(text[sentence[0].start : end], 200)
    if fitting == len(sentence):
        return f"The baseline misses something after {said!r}."
    rest = shortened(text[sentence[fitting].start : end], 60)
    return f"The baseline can't place {rest!r} in {said!r}."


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
        if node.is_intermediate:  # it holds only the beginning of a rule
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
