"""Between a text and a request: `read_request` reads one, and `say` writes one that reads the same."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby, pairwise, product
from string import ascii_lowercase

from gridlab.errors import GridlabError, InstructionError
from gridlab.language.meaning import Meaning
from gridlab.language.reading import AmbiguousError, interpret, read_place
from gridlab.language.request import MAX_INSTRUCTION_LENGTH, Order, Request, Stop, order_of
from gridlab.language.suggestions import MOST_SUGGESTIONS, suggest, tours
from gridlab.language.tokens import language_of
from gridlab.world import Cell, ItemKind, World
from gridlab.world.cells import COLOURS
from gridlab.world.descriptions import checked_language

# A world doesn't know its items' genders, so the German stays in the nominative.
_WORDING = {
    "en": {
        "visit": "Visit {}.",
        "pair": "Visit {late} after {early}.",
        "after": "{} after {}",
        "order": "The order: {}.",
        "avoid": "Avoid {}.",
        "stay": "Stay at the last stop.",
        "start": "the start",
        "sign": 'the sign "{}"',
        "colour": "the {} cell",
        "coloured": "{} with the colour {}",
        "colours": "the {} cells",
        "room": "the {}",
        **{word: word for word in ("then", "and", "either", "or", "at")},
    },
    "de": {
        "visit": "Ziele: {}.",
        "pair": "Ziele: {late}, davor {early}.",
        "after": "{}, davor {}",
        "order": "Reihenfolge: {}.",
        "avoid": "Meide {}.",
        "stay": "Bleib am letzten Ziel.",
        "start": "der Startpunkt",
        "sign": "das Schild „{}“",
        "colour": "ein Feld mit Farbe {}",
        "coloured": "{} mit Farbe {}",
        "colours": "alle Felder mit Farbe {}",
        "room": "{}",
        **{"then": "dann", "and": "und", "either": "entweder", "or": "oder", "at": "auf"},
    },
}
_TAGS = [*ascii_lowercase, *map("".join, product(ascii_lowercase, repeat=2))]


def say(request: Request, world: World, language: str = "en") -> str:
    """The request in plain words ("en" or "de"), which the baseline reads as the same request again.

    The words come from the cells, so a stop's label is used only where it is true of them.

    >>> say(Request([Stop("dog", [(3, 0)])], home=False), World.load("classroom"))
    'Visit the dog at (3, 0). Stay at the last stop.'
    """
    request.check(world)
    text = _Speaker(world, checked_language(language), names=True).say(request)
    if len(text) > MAX_INSTRUCTION_LENGTH or not request.stops or _reads_as(text, request, world):
        return text
    return _Speaker(world, language, names=False).say(request)  # as where a sign says "then"


def read_request(text: str, world: World, agent: Cell | None = None, *, home_unasked: bool = True) -> Request:
    """Return the tour that an instruction asks for, or raise InstructionError.

    `agent` is where the agent stands now. `home_unasked` is whether to come home if the text doesn't say.
    reading.py does the work. This function is here because it words its suggestions with `say`.
    """
    try:
        return _read(text, world, agent, home_unasked)
    except AmbiguousError as error:
        error.suggest = partial(tuple, [f"{meaning}." for meaning in error.meanings[:MOST_SUGGESTIONS]])
        raise
    except InstructionError as error:
        error.suggest = partial(suggest_tours, text, world, agent)
        raise


def suggest_tours(text: str, world: World, agent: Cell | None = None) -> tuple[str, ...]:
    """Return instructions that a refused text may have meant, in its language."""
    said: dict[Request, str] = {}

    def read(guess: str) -> str:
        request = _read(guess, world, agent)
        if request not in said:
            said[request] = say(request, world, language_of(text))
        return said[request]

    return suggest(text, world, read, tours)


def _read(text: str, world: World, agent: Cell | None, home_unasked: bool = True) -> Request:
    def use(meaning: Meaning) -> Request:
        request = meaning.request(home_unasked)
        request.check(world)
        return request

    def show(request: Request) -> str:
        return say(request, world, language_of(text)).rstrip(".")

    return interpret(text, world, agent or world.start, use, show)


def _reads_as(text: str, request: Request, world: World) -> bool:
    def essence(each: Request) -> object:
        return [set(stop.cells) for stop in each.stops], order_of(each).successors, each.avoid, each.home

    with suppress(GridlabError):
        return essence(interpret(text, world, world.start, Meaning.request, repr)) == essence(request)
    return False


def _stages(order: Order[int]) -> list[list[int]]:
    """Return groups of stops that say the whole order with "then" between them, if there are such groups."""
    ranked = sorted(order.nodes, key=lambda stop: -len(order.successors[stop]))
    stages = [list(run) for _, run in groupby(ranked, lambda stop: order.successors[stop])]
    for stage, following in pairwise(stages):
        if order.successors[stage[0]] != {*following, *order.successors[following[0]]}:
            return []
    return stages


class _Speaker:
    """Writes a request. Without `names`, it gives each place as coordinates."""

    def __init__(self, world: World, language: str, names: bool) -> None:
        self._world, self._language, self._words, self._names = world, language, _WORDING[language], names

    def say(self, request: Request) -> str:
        words = self._words
        sentences = self._visits(request) if request.stops else []
        if request.avoid:
            sentences.append(words["avoid"].format(self._listed(self._bans(set(request.avoid)))))
        if not request.home:
            sentences.append(words["stay"])
        return " ".join(sentences) or words["visit"].format(words["start"])

    def _visits(self, request: Request) -> list[str]:
        words, stops, order = self._words, request.stops, order_of(request)
        stages = _stages(order)
        is_in_turn = [number for stage in stages for number in stage] == order.nodes
        phrases = self._phrases(stops, order, stages if is_in_turn else [order.nodes])

        def listed(numbers: Sequence[int]) -> str:
            return self._listed(list(self._gathered([(stops[n], phrases[n]) for n in numbers])))

        in_turn = f", {words['then']} ".join(map(listed, stages))
        if is_in_turn:
            return [words["visit"].format(in_turn)]
        # The stops keep their order of mention, so their order of visiting is said apart.
        if len(stages) == 2 and stages[1] + stages[0] == order.nodes and "every" not in in_turn:
            return [words["visit"].format(words["after"].format(listed(stages[1]), listed(stages[0])))]
        all_stops = words["visit"].format(listed(order.nodes))
        if stages:
            return [all_stops, words["order"].format(in_turn)]
        pairs = order.pairs(order.nodes)
        return [all_stops, *(words["pair"].format(early=phrases[a], late=phrases[b]) for a, b in pairs)]

    def _phrases(self, stops: Sequence[Stop], order: Order[int], lists: list[list[int]]) -> list[str]:
        """Return the words for each stop. `lists` have the numbers of those that are said together.

        A tag tells apart the stops that would be read as one, and a stop at the start from the way home.
        """
        phrases, tags = [], iter(_TAGS)
        for numbers in lists:
            repeats = Counter(frozenset(stops[number].cells) for number in numbers)
            for number in numbers:
                phrase = self._stop(stops[number])
                in_mid_tour = order.successors[number] and any(order.precedes(n, number) for n in order.nodes)
                names_the_start = phrase in (self._words["start"], str(self._world.start))
                reads_as_home = names_the_start and len(stops) > 1 and not in_mid_tour
                if reads_as_home or repeats[frozenset(stops[number].cells)] > 1:
                    phrase += f" [{next(tags)}]"
                phrases.append(phrase)
        return phrases

    def _gathered(self, stops: list[tuple[Stop, str]]) -> Iterator[str]:
        """ "Every dog" for a run of stops that is just that."""
        for label, group in groupby(stops, lambda each: each[0].label):
            run = list(group)
            every = ""
            if len(run) > 1 and not any("[" in phrase for _, phrase in run):
                every = self._every(label)
            if every and self._stops_of(every) == [stop for stop, _ in run]:
                yield every
            else:
                yield from (phrase for _, phrase in run)

    def _every(self, label: str) -> str:
        if label in COLOURS:
            return self._words["colours"].format(self._colour(label))
        return f"every {label}" if self._language == "en" else ""

    def _stop(self, stop: Stop) -> str:
        rooms, left = self._whole_rooms(set(stop.cells), stop.label)
        groups: dict[str, list[Cell]] = {}
        for cell in sorted(left, key=lambda cell: (self._place_in(stop.label, cell), cell)):
            groups.setdefault(self._name(cell, stop.label), []).append(cell)
        options = rooms
        for name, cells in groups.items():
            room = self._world.room_at(cells[0])
            in_room = f"{name} in {self._words['room'].format(room)}"
            if name and self._means(name, cells):
                options.append(name)
            elif name and room and self._means(in_room, cells):
                options.append(in_room)
            else:
                options += [f"{name} {self._words['at']} {cell}" if name else str(cell) for cell in cells]
        either = f"{self._words['either']} " if len(options) > 1 else ""
        return either + f" {self._words['or']} ".join(options)

    def _means(self, phrase: str, cells: list[Cell]) -> bool:
        return [each.cells for each in self._stops_of(phrase)] == [tuple(sorted(cells))]

    def _whole_rooms(self, cells: set[Cell], label: str = "") -> tuple[list[str], set[Cell]]:
        """Return the names of the rooms that these cells fill, and the cells that are left."""
        names, left = [], set(cells)
        touched = {self._world.room_at(cell) for cell in cells} if self._names else set()
        for room in sorted(filter(None, touched), key=lambda room: (_find(room, label), room)):
            inside = self._world.cells_in(room)
            if cells.issuperset(inside) and (len(inside) > 1 or _says(label, room)):
                names.append(self._words["room"].format(room))
                left.difference_update(inside)
        return names, left

    def _place_in(self, label: str, cell: Cell) -> int:
        """Where the label speaks of this cell, so that alternatives keep their order."""
        held = self._world.at(cell)
        names = [str(cell), *(self._world.items[item].label for item in held.items), held.colour, held.text]
        places = (_find(name, label) for name in names if name)
        return min((place for place in places if place >= 0), default=len(label))

    def _name(self, cell: Cell, label: str) -> str:
        """What the label truly says of the cell, or else what stands out there. Empty for coordinates."""
        world, held = self._world, self._world.at(cell)
        if not self._names or str(cell) in label:
            return ""
        if cell == world.start and _says(label, "start"):
            return self._words["start"]
        kinds = [world.items[item] for item in dict.fromkeys(held.items)]
        said = [kind for kind in kinds if _says(label, kind.label)]
        said.sort(key=lambda kind: _find(kind.label, label))
        colour = held.colour if _says(label, held.colour) else None
        sign = held.text if _says(label, held.text) else None
        if said or sign or colour:
            return self._described(said, sign, colour)
        if kinds or held.text:
            return self._described(kinds[:1], held.text, None)
        return self._described([], None, held.colour)

    def _described(self, kinds: list[ItemKind], sign: str | None, colour: str | None) -> str:
        """Return words for the items or else the sign, with the colour."""
        words = self._words
        if kinds and self._language == "en":
            items = " with ".join(kind.label for kind in kinds)
            return f"the {colour} {items}" if colour else f"the {items}"
        name = " mit ".join(kind.de for kind in kinds)
        if sign and not kinds:
            name = words["sign"].format(sign)
        if not colour:
            return name
        if name:
            return words["coloured"].format(name, self._colour(colour))
        return words["colour"].format(self._colour(colour))

    def _bans(self, cells: set[Cell]) -> list[str]:
        phrases, left = self._whole_rooms(cells)
        held = [self._world.at(cell) for cell in sorted(cells)]
        colours = dict.fromkeys(each.colour for each in held if each.colour)
        items = dict.fromkeys(self._world.items[item].label for each in held for item in each.items)
        for label in (*colours, *items):
            named = {stop.cells[0] for stop in self._stops_of(self._every(label))}
            if len(named) > 1 and named <= cells and named & left:
                phrases.append(self._every(label))
                left -= named
        if self._language == "en":
            return phrases + [self._stop(Stop("", (cell,))) for cell in sorted(left)]
        return phrases + [str(cell) for cell in sorted(left)]

    def _colour(self, colour: str) -> str:
        if self._language == "en":
            return colour
        return COLOURS[colour].de.capitalize()

    def _listed(self, phrases: list[str]) -> str:
        conjunction = f" {self._words['and']} "
        if any(f" {self._words['or']} " in phrase for phrase in phrases):  # "A, B or C" would be one stop
            return conjunction.join(phrases)
        return conjunction.join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))

    def _stops_of(self, phrase: str) -> list[Stop]:
        if self._names:
            with suppress(GridlabError):
                return read_place(phrase, self._world).stops
        return []


def _says(label: str, name: str | None) -> bool:
    return bool(name and _find(name, label) >= 0)


def _find(name: str, label: str) -> int:
    """Return where the name stands in the label as whole words, or -1."""
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", label, re.IGNORECASE)
    return found.start() if found else -1
