"""What can be checked of a model's restatement, when the grammar can't read the original.

The faults go back to a model, so rewording one needs new recordings.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from gridlab.errors import InstructionError
from gridlab.language.places import AbsentError
from gridlab.language.reading import read_place
from gridlab.language.request import Request, order_of
from gridlab.language.tokens import Token, classes_of, tokens
from gridlab.language.vocabulary import normal, vocabulary_of
from gridlab.world import Cell, World

BANNING = {"AVOID", "AVOID_AT_END"}
DENYING = {*BANNING, "NOT", "ISNT", "SKIP", "EXCEPT", "NO_NEED"}
_NAMING = {"NAME", "COORDINATES", "CORNER"}
_DESCRIBING = {"UNKNOWN", "SIGN", "SIGNS", "ITEM", "ITEMS", "COLOUR", "PICTURE", "PICTURES", "OTHER", "CELL"}
_PARTING = {"PERIOD", "COMMA", "AND", "BUT", "THEN", "BEFORE", "AFTER", "VIA", "AVOID", "WITHOUT"}
_ARTICLE = re.compile(r"(?:\b(?:the|den|dem|zum|zur)|^(?:and|und) (?:an?|eine?|einen|die|das)) $")
_RELATES = re.compile(
    r"\b(?P<beside>between|next to|beside|adjacent|zwischen|neben)"
    r"|\b(?P<above>above|north|oberhalb)"
    r"|\b(?P<below>below|under|beneath|south|unter)"
    r"|\b(?P<left>left|west|links)"
    r"|\b(?P<right>right|east|rechts)"
    r"|\b(?:near|closest|f[au]rthest|behind|same|opposite|gegenüber)"
)
_OFFSETS = {"above": [(-1, 0)], "below": [(1, 0)], "left": [(0, -1)], "right": [(0, 1)]}
_OFFSETS["beside"] = [(-1, 0), (1, 0), (0, -1), (0, 1)]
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
            classes_of(part),
            tuple(_names(part, text, world)),
            any(_ARTICLE.search(text[part[0].start : token.start][-12:].lower()) for token in unknown),
        )


def _names(part: list[Token], text: str, world: World) -> Iterator[Name]:
    for first, end in _runs_of_names(part):
        earlier, later = part[:first], part[end:]
        phrase = text[part[first].start : part[end - 1].end]
        noun = classes_of(later[:1]) & {"CELL", "CELLS"}
        try:
            cells, is_plural = read_place(f"any {phrase}", world).cells, read_place(phrase, world).every
        except AbsentError:
            if end - first == 1 and not noun:  # "black and white keys"
                continue
            cells, is_plural = (), False
        except InstructionError:
            continue
        near = classes_of(earlier[-2:])
        every = None
        is_whole = len(later) <= bool(noun) and classes_of(earlier[-1:]) & {"THE", "A", "EVERY", "BOTH"}
        if is_whole and not near & {"OF", "WITH", "HAS", "AT"}:
            every = (is_plural or "CELLS" in noun or "EVERY" in near) and not near & {"A", "ANY"}
        relation = _relation_before(part[first].start, text)
        offsets = _OFFSETS.get(relation.lastgroup or "", []) if relation else []
        yield Name(
            phrase,
            frozenset(cells),
            every,
            denied=bool(classes_of(earlier) & DENYING or classes_of(later) & {"NICHT", "AVOID_AT_END"}),
            relative=bool(relation),
            pointed_at=frozenset((row + down, col + right) for row, col in cells for down, right in offsets),
        )


def _runs_of_names(part: list[Token]) -> list[tuple[int, int]]:
    """Return where each name begins and ends. "Green dog" is one name, but two cells in a row are two."""
    runs: list[tuple[int, int]] = []
    for at, token in enumerate(part):
        if token.classes & _NAMING:
            continues_run = runs and runs[-1][1] == at and "COORDINATES" not in token.classes
            first = at
            if continues_run:
                first, _ = runs.pop()
            runs.append((first, at + 1))
    return runs


def _relation_before(start: int, text: str) -> re.Match[str] | None:
    """Return the word such as "left" that applies to the name at `start`. "Between" applies to two names."""
    before = text[max(0, start - 4 * _REACH) : start].lower()
    for found in reversed(list(_RELATES.finditer(before))):
        if len(before) - found.end() <= _REACH or found[0] in ("between", "zwischen"):
            return found
    return None


_ORDERING = {"THEN", "LATER", "FIRST", "SECOND", "LAST", "START_WITH", "BEFORE", "AFTER", "BEFORE_THAT"}
_ORDERING |= {"IN_ORDER", "ON_THE_WAY", "END"}
_STAYING = {"STAY", "WAIT", "STOP", "END", "STAY_AT_END", "NO_NEED"}
_RETURNING = {"RETURN", "BACK", "HOME"}
# Words outside the grammar that can be a cause too.
_BANS = re.compile(
    r"\b(?:a?round|bypass|dodg|shun|steer|clear|away|off|out of|lava|forbid|danger|taboo|mind|beware|berth"
    r"|umgeh|umfahr|verbot|tabu|fern|bogen|weg)"
)
_ORDERS = re.compile(
    r"\b(?:prior|follow|subsequent|ahead|earl|sequen|order|begin|start|kick|wrap|done|step \d|when|until|fin"
    r"|anfang|fang|beginn|abschlu|hinterher|nach|wenn|sobald)"
)
_STAYS = re.compile(
    r"\b(?:park|rest|settle|sit|halt|camp|one.way|for good|destination|steh|bleib|endstation)"
)
_SURELY_STAYS = re.compile(r"\b(?:park(?:e|ing)? (?:there|at|on|dort)|one.way|for good)\b")


def restating_faults(text: str, request: Request, world: World) -> Iterator[str]:
    """Yield the ways in which the request probably isn't what the text asks for. It can miss some."""
    parts = list(parts_of(text, world))
    yield from _dropped(parts, request)
    yield from _too_few(parts, request)
    yield from _demands(parts, request, text.lower())
    yield from _added(parts, request, world)
    yield from _miscounted(parts, request)
    yield from _reversed(parts, request)


def _dropped(parts: list[Part], request: Request) -> Iterator[str]:
    """Yield a fault for each place of the text that the request doesn't treat as the text says."""
    avoided = set(request.avoid)
    visited = {cell for stop in request.stops for cell in stop.cells} - avoided
    surely_visited = {stop.cells[0] for stop in request.stops if len(stop.cells) == 1}
    wanted = {name.cells for name in _plain(parts)}
    may_except = any(part.classes & DENYING - BANNING for part in parts)
    for part in parts:
        for name in part.names:
            if name.is_plain:
                if name.cells.isdisjoint(visited | avoided):
                    yield f"It leaves out {name.text!r}."
                if name.every and not may_except and name.cells - surely_visited - avoided:
                    yield f"It visits some, but not all of {name.text!r}."
            elif name.relative:
                if name.pointed_at and not name.denied and name.pointed_at.isdisjoint(visited | avoided):
                    yield f"It has no place that lies so beside {name.text!r}."
            elif name.cells & visited and name.cells not in wanted:
                yield f"It goes to {name.text!r}, which the instruction rules out."
            elif part.classes & BANNING and not _is_avoided(name, part, avoided):
                yield f"It doesn't avoid {name.text!r}."


def _is_avoided(name: Name, part: Part, avoided: set[Cell]) -> bool:
    """A ban covers all of a name's cells, unless further words may narrow it."""
    says_no_more = part.text.endswith(name.text) and len(part.names) == 1
    if name.every or says_no_more:
        return bool(name.cells) and name.cells <= avoided
    return bool(name.cells & avoided)


def _too_few(parts: list[Part], request: Request) -> Iterator[str]:
    described = [part for part in parts if part.has_unknown_noun and not part.names]
    named = {part.names[0].cells for part in parts if part.names and part.names[0].is_plain}
    if described and len(request.stops) + len(request.avoid) < len(named) + len(described):
        yield f"It has too few places. One is {described[-1].text!r}."


def _demands(parts: list[Part], request: Request, text: str) -> Iterator[str]:
    """Yield a fault for a ban, an order or a stay that only one of the text and the request has."""
    classes = {name for part in parts for name in part.classes}
    may_ban = classes & DENYING - {"EXCEPT", "ISNT"} or _BANS.search(text)
    if request.avoid and not may_ban:
        yield "It avoids something, and the instruction doesn't."
    if classes & BANNING and not request.avoid:
        yield "It avoids nothing, and the instruction does."

    not_the_way_home = [part for part in parts if part.names or not part.classes & _RETURNING]
    of_stops = {name for part in not_the_way_home for name in part.classes}
    may_order = of_stops & {*_ORDERING, *_STAYING, "VIA", "AGAIN"} or _ORDERS.search(text)
    if request.before and not may_order:
        yield "It gives an order, and the instruction doesn't. Join the places with 'and'."
    places = [part for part in parts if part.names or part.may_describe]
    must_order = len(places) > 1 and of_stops & _ORDERING and "ANY_ORDER" not in classes
    if must_order and len(request.stops) > 1 and not request.before:
        yield "It gives no order, and the instruction does."

    may_stay = classes & _STAYING or (classes & _RETURNING and classes & DENYING) or _STAYS.search(text)
    if not request.home and not may_stay:
        yield "It stays somewhere, and the instruction doesn't."
    must_stay = classes & {"STAY", "END", "STAY_AT_END"} or _SURELY_STAYS.search(text)
    if request.home and must_stay and not classes & _RETURNING:
        yield "It lacks 'Stay at the last stop'."


def _added(parts: list[Part], request: Request, world: World) -> Iterator[str]:
    if any(part.may_describe and not (part.names and part.classes & BANNING) for part in parts):
        return
    named = {cell for part in parts for name in part.names for cell in name.cells}
    if any(part.classes & _RETURNING for part in parts):
        named |= {world.start}
    for stop in request.stops:
        if not named.issuperset(stop.cells):
            yield f"It adds {stop.label!r}, which the instruction doesn't name."
    extra = set(request.avoid) - named
    if extra:
        yield f"It avoids {min(extra)}, which the instruction doesn't name."


def _miscounted(parts: list[Part], request: Request) -> Iterator[str]:
    names, has_choice = _plain(parts), any("OR" in part.classes for part in parts)
    if not any(part.may_describe for part in parts):
        for name in names:
            is_alone = sum(bool(name.cells & other.cells) for other in names) == 1
            places = {request.stops[number].cells for number in _stops(name, request)}
            if name.every is False and is_alone and len(places) > 1:
                yield f"It visits more than one {name.text!r}."
    for one, other in combinations(names, 2):
        is_one_stop = _stops(one, request) & _stops(other, request)
        if is_one_stop and one.cells.isdisjoint(other.cells) and not has_choice:
            yield f"It has a choice of {one.text!r} or {other.text!r}, and the instruction has both."
    for part in parts:
        offers_two = "OR" in part.classes and not part.classes & DENYING and len(part.names) == 2
        if offers_two and not _stops(part.names[0], request) & _stops(part.names[1], request):
            yield f"It has no choice of {part.names[0].text!r} or {part.names[1].text!r}."


def _reversed(parts: list[Part], request: Request) -> Iterator[str]:
    """Only for named places, each of which is one stop."""

    def stop_of(part: Part) -> int | None:
        if len(part.names) != 1 or not part.names[0].is_plain:
            return None
        stops = _stops(part.names[0], request)
        return stops.pop() if len(stops) == 1 else None

    order, pairs = order_of(request), []
    spoken = [part for part in parts if part.classes - {"COMMA", "AND"}]
    for earlier, part in pairwise(spoken):
        if part.link & {"THEN", "BEFORE"} and not (earlier.link | part.classes) & {"AFTER", "BEFORE_THAT"}:
            pairs.append((stop_of(earlier), stop_of(part)))
        elif part.link & {"AFTER"}:
            pairs.append((stop_of(part), stop_of(earlier)))
    for part in parts:
        if "FIRST" in part.classes and "UNKNOWN" not in part.classes:
            pairs += [(stop_of(part), stop_of(other)) for other in parts if other is not part]
    if any(early is not None and late is not None and order.precedes(late, early) for early, late in pairs):
        yield "It has the order the wrong way round."


def _plain(parts: list[Part]) -> list[Name]:
    return [name for part in parts for name in part.names if name.is_plain]


def _stops(name: Name, request: Request) -> set[int]:
    return {number for number, stop in enumerate(request.stops) if not name.cells.isdisjoint(stop.cells)}
