"""What the known words of a text say, where the grammar can't read the whole of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from gridlab.errors import InstructionError
from gridlab.language._places import AbsentError
from gridlab.language._reading import read_place
from gridlab.language._spelling import normal
from gridlab.language._tokens import Token, tokens
from gridlab.language._vocabulary import vocabulary_of
from gridlab.world import Cell, World

BANNING = {"AVOID", "AVOID_AT_END"}
DENYING = {*BANNING, "NOT", "ISNT", "SKIP", "EXCEPT", "NO_NEED"}
_NAMING = {"NAME", "COORDINATES", "CORNER"}
_DESCRIBING = {"UNKNOWN", "SIGN", "SIGNS", "ITEM", "ITEMS", "COLOUR", "PICTURE", "PICTURES", "OTHER", "CELL"}
_PARTING = {"PERIOD", "COMMA", "AND", "BUT", "THEN", "BEFORE", "AFTER", "VIA", "AVOID", "WITHOUT"}
_ARTICLE = re.compile(r"(?:\b(?:the|den|dem|zum|zur)|^(?:and|und) (?:an?|eine?|einen|die|das)) $")
_RELATES = re.compile(
    r"\b(between|next to|beside|adjacent|zwischen|neben)|\b(above|north|oberhalb)"
    r"|\b(below|under|beneath|south|unter)|\b(left|west|links)|\b(right|east|rechts)"
    r"|\b(?:near|closest|f[au]rthest|behind|same|opposite|gegenüber)"
)
# By the number of the group that matched.
_OFFSETS = {1: {(0, 1), (1, 0), (0, -1), (-1, 0)}, 2: {(-1, 0)}, 3: {(1, 0)}, 4: {(0, -1)}, 5: {(0, 1)}}
_REACH = 16  # characters from such a word to the name, as in "left of the dog"


@dataclass(frozen=True)
class Name:
    """A place by its name. `cells` are all that it could mean. `every` is None if that is unclear."""

    text: str
    cells: frozenset[Cell]
    every: bool | None
    denied: bool  # "not the green one"
    relative: bool  # "left of the dog"
    pointed_at: frozenset[Cell]  # by that, where it can be told

    @property
    def is_plain(self) -> bool:
        return not (self.denied or self.relative)


@dataclass(frozen=True)
class Part:
    """A stretch of the text that speaks of about one place. `link` are the classes of its first word."""

    text: str
    link: frozenset[str]
    classes: frozenset[str]
    names: tuple[Name, ...]
    has_unknown_noun: bool

    @property
    def may_describe(self) -> bool:
        """Whether it could mean a place that it doesn't name."""
        if self.names:
            is_a_choice = {"OR", "UNKNOWN"} <= self.classes and self.has_unknown_noun
            return is_a_choice or not all(name.is_plain for name in self.names)
        return bool(self.classes & _DESCRIBING)


def parts_of(text: str, world: World) -> Iterator[Part]:
    text = normal(text)
    found = [token for runs in tokens(text, vocabulary_of(world)) for token in runs[0]]
    starts = sorted({0, *(at for at, token in enumerate(found) if token.classes & _PARTING), len(found)})
    for part in (found[start:end] for start, end in pairwise(starts)):
        unknown = (token for token in part if "UNKNOWN" in token.classes)
        yield Part(
            text[part[0].start : part[-1].end].lstrip(",.;!? "),
            part[0].classes,
            _classes(part),
            tuple(_names(part, text, world)),
            any(_ARTICLE.search(text[part[0].start : token.start][-12:].lower()) for token in unknown),
        )


def _classes(run: list[Token]) -> frozenset[str]:
    """ "But" is seldom an exception."""
    each = (token.classes - {"EXCEPT"} if "BUT" in token.classes else token.classes for token in run)
    return frozenset[str]().union(*each)


def _names(part: list[Token], text: str, world: World) -> Iterator[Name]:
    naming = (at for at, token in enumerate(part) if token.classes & _NAMING)
    runs: list[list[int]] = []
    for at in naming:  # "green dog" is one name, but two cells in a row are two
        goes_on = runs and runs[-1][-1] == at - 1 and "COORDINATES" not in part[at].classes
        runs[-1:] = [[*runs[-1], at]] if goes_on else [*runs[-1:], [at]]
    for run in runs:
        earlier, later = part[: run[0]], part[run[-1] + 1 :]
        start, phrase = part[run[0]].start, text[part[run[0]].start : part[run[-1]].end]
        has_noun = _classes(later[:1]) & {"CELL", "CELLS"}
        try:
            cells, is_plural = read_place(f"any {phrase}", world).cells, read_place(phrase, world).every
        except AbsentError:
            if not (run[1:] or has_noun):  # "black and white keys"
                continue
            cells, is_plural = (), False
        except InstructionError:
            continue
        near = _classes(earlier[-2:])
        every = (is_plural or "CELLS" in has_noun or bool(near & {"EVERY"})) and not near & {
            "A",
            "ANY",
        }
        is_whole = len(later) <= bool(has_noun) and _classes(earlier[-1:]) & {"THE", "A", "EVERY", "BOTH"}
        before = text[max(0, start - 4 * _REACH) : start].lower()
        relations = [
            found
            for found in _RELATES.finditer(before)
            if len(before) - found.end() <= _REACH or found[0] in ("between", "zwischen")
        ]
        offsets = _OFFSETS.get(relations[-1].lastindex or 0, ()) if relations else ()
        yield Name(
            phrase,
            frozenset(cells),
            every if is_whole and not near & {"OF", "WITH", "HAS", "AT"} else None,
            denied=bool(_classes(earlier) & DENYING or _classes(later) & {"NICHT", "AVOID_AT_END"}),
            relative=bool(relations),
            pointed_at=frozenset((row + down, col + right) for row, col in cells for down, right in offsets),
        )
