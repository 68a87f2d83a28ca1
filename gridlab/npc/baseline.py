"""The rule-based guide, not an LLM. It knows a few kinds of question, and what "it" refers to."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from gridlab.errors import GridlabError, InstructionError
from gridlab.language.parser import foreign_words
from gridlab.language.reading import NEAREST, GuideQuestion, read_question
from gridlab.language.suggestions import questions, suggest
from gridlab.llm.tool_loop import Lookup
from gridlab.npc.tools import Result, Tools, found_in
from gridlab.text import and_list, count_of
from gridlab.world import Cell

Turn = tuple[GuideQuestion | None, Sequence[Lookup]]


@dataclass(frozen=True)
class Topic:
    """`places` were named last, and picked from `group`. `kind` was asked.

    `listed` has the cells of the group in the order in which the guide said them, even those now empty.
    """

    places: list[Result] = field(default_factory=list)
    group: list[Result] = field(default_factory=list)
    kind: str = ""
    listed: list[Cell] = field(default_factory=list)

    def chosen(self, asked: GuideQuestion) -> list[Result]:
        """All that fit a pointer such as "the green one"."""
        if asked.pointer == "OTHER":
            return [place for place in self.group if place["cell"] not in _cells(self.places)]
        if asked.pointer == "IT":
            return self.places

        fitting = self.group
        if asked.rank == NEAREST:
            fewest = min((place["steps"] for place in fitting if place["steps"] is not None), default=None)
            fitting = [place for place in fitting if place["steps"] == fewest]
        elif asked.rank is not None:
            fitting = [
                place for place in fitting if place["cell"] in self.listed[asked.rank : asked.rank + 1]
            ]
        if asked.cells is not None:
            fitting = [place for place in fitting if place["cell"] in asked.cells]
        return [place for place in fitting if asked.side in place["side"]]


def topic_of(turns: Sequence[Turn], tools: Tools) -> Topic:
    """A question that wasn't understood may have been about something else, so it ends the topic."""
    places, group, kind = list[Result](), list[Result](), ""
    for asked, lookups in turns:
        if asked is None or (not lookups and _names_something_new(asked)):
            places, group, kind = [], [], ""
        elif lookups and asked.kind != "there":
            places = places_in(lookups[-1].result)
            if asked.kind == "closer":  # the closer one is looked up last, and said first
                said = [place for lookup in reversed(lookups) for place in places_in(lookup.result)]
                others = [place for place in group if place["cell"] not in _cells(said)]
                group = said if asked.subject else said + others
            elif not asked.pointer or not _cells(places) <= _cells(group):
                group = places
            if asked.kind not in ("choice", "closer"):
                kind = asked.kind
    listed = [place["cell"] for place in group]
    if len(group) == 1:  # the other one is another of its kind
        group = places_in(tools._look_up("find", name=group[0]["what"]).result) or group
    return Topic(_as_now(places, tools), _as_now(group, tools), kind, listed)


def _names_something_new(asked: GuideQuestion) -> bool:
    return (asked.kind == "choice" and asked.pointer != "OTHER") or (
        asked.kind == "closer" and bool(asked.subject)
    )


def _cells(places: list[Result]) -> set[object]:
    return {place["cell"] for place in places}


def places_in(result: Result) -> list[Result]:
    if "holds" in result:
        return [{"what": str(result["cell"]), "cell": result["cell"]}]
    return _once([place for place in found_in(result) if "cell" in place])


def _once(places: list[Result]) -> list[Result]:
    """Several items of one kind in one cell are one place."""
    return [place for number, place in enumerate(places) if place not in places[:number]]


def _each(places: list[Result], wording: Callable[[Result], str]) -> str:
    said = []
    for place in _once(places):
        count = places.count(place)
        said.append(f"{wording(place)} ({count} of them)" if count > 1 else wording(place))
    return "; ".join(said)


def _as_now(places: list[Result], tools: Tools) -> list[Result]:
    """Without the items that have gone, and as seen from where the robot stands."""
    items = {kind.label for kind in tools.world.items.values()}
    things = [
        (place["what"], place["cell"])
        for place in places
        if place["cell"] in tools.world.free_cells
        and (place["what"] not in items or place["what"] in tools._labels(place["cell"]))
    ]
    return [tools._entry(label, cell) for label, cell in things]


_CAN_ANSWER = (
    "I can say where something is, how many there are, how far it is, how to get there, and what you see."
)
_WHICH_PLACE = "I don't know which place you mean. Name it."
_ABSENT = "There is no such thing here."
_NOTHING = {
    "view": "You see nothing from here.",
    "near": "Nothing is within 3 steps.",
    "count": "There are 0 of those here.",
    "inside": "Nothing is there.",
}
_NUMBERS = {"two": 2, "three": 3, "four": 4}


def answer(
    question: str, tools: Tools, own_name: str, earlier: Sequence[tuple[str, Sequence[Lookup]]]
) -> tuple[str, list[Lookup]]:
    """`earlier` is this robot's past questions with their lookups, for "there" and "the green one"."""
    asked = _read(question, tools)
    if asked is None:
        names = " ".join(tools.people).lower().split()
        words = [word for word in foreign_words(question, tools.world) if word.lower() not in names]
        unknown = " or ".join(map(repr, words[:5]))
        if unknown:
            lack = f"the word {unknown}"
        else:
            lack = "that kind of question"
        return f"I don't know {lack}. {_CAN_ANSWER}", []
    kind, subject, topic = asked.kind, asked.subject, Topic()
    if asked.pointer or kind in ("there", "closer"):  # only these refer back
        topic = topic_of([(_read(text, tools), lookups) for text, lookups in earlier], tools)
    chosen = topic.chosen(asked) if asked.pointer else []
    if kind == "apart":
        return _how_far_apart(subject, asked.other, tools)
    if kind == "there":
        return _what_is_there(subject, topic.places, tools)
    if kind == "closer":
        return _which_is_closer(subject, topic.group, tools)
    if asked.pointer == "YOU":
        if own_name not in tools.people:
            return "I am only a voice, and stand nowhere.", []
        subject = own_name
    elif len(chosen) == 1:
        subject = _exactly(chosen[0], tools)
        if kind == "choice":  # "the green one" answers our own question, so the earlier one stands
            kind = topic.kind
        if kind not in ("far", "way") and asked.pointer != "IT":
            kind = "where"
    elif kind == "choice" and asked.pointer != "OTHER" and not (chosen and asked.rank == NEAREST):
        return f"I don't know. {_CAN_ANSWER}", []
    elif asked.pointer and (topic.places or asked.cells is None):
        candidates = chosen or topic.places
        if len(candidates) > 1:
            return _ask_which(candidates, tools), []
        return _WHICH_PLACE, []

    if kind == "cell" and asked.cells:
        row, column = min(asked.cells)
    else:
        row, column = tools.robot.position
    cell = ("describe", {"row": row, "column": column})
    calls: dict[str, tuple[str, Result]] = {
        "view": ("in_view", {}),
        "near": ("nearby", {}),
        "cell": cell,
        "here": cell,
        "way": ("route", {"name": subject}),
        "inside": ("inside", {"room": subject}),
    }
    tool, arguments = calls.get(kind, ("find", {"name": subject}))
    lookup = tools._look_up(tool, **arguments)
    return lookup.result.get("error") or _in_words(kind, asked, lookup.result, tools), [lookup]


def suggestions_for(question: str, tools: Tools) -> tuple[str, ...]:
    """Return questions that the guide can answer, if it can't read this one."""
    first_wording: dict[GuideQuestion, str] = {}

    def read(guess: str) -> str:
        asked = read_question(guess, tools.world, tools.people)
        if asked.pointer or asked.kind in ("choice", "there"):
            raise InstructionError("That would need an earlier question.")
        return first_wording.setdefault(asked, guess[0].upper() + guess[1:].replace(" ?", "?"))

    asked = _read(question, tools)
    if asked and asked.kind != "choice":
        return ()
    return suggest(question, tools.world, read, questions, tools.people)


def _what_is_there(subject: str, places: list[Result], tools: Tools) -> tuple[str, list[Lookup]]:
    """With a subject, whether that is there."""
    if len({place["cell"] for place in places}) != 1:
        if not places:
            return _WHICH_PLACE, []
        return _ask_which(places, tools), []
    cell = places[0]["cell"]
    lookup = tools._look_up("describe", row=cell[0], column=cell[1])
    try:
        named = tools._named(subject) if subject else []
    except GridlabError as error:
        return str(error), []
    in_bunches = {noun for count, noun in map(_bunch, lookup.result["holds"]) if count > 1}
    is_there = any(at == cell for _, at in named) or in_bunches & set(subject.lower().split()[-1:])
    verdict = ""
    if subject:
        verdict = "Yes. " if is_there else "No. "
    return verdict + _holdings(lookup.result), [lookup]


def _how_far_apart(one: str, other: str, tools: Tools) -> tuple[str, list[Lookup]]:
    lookup = tools._look_up("distance", start=one, end=other)
    result = lookup.result
    if "ask_which" in result:
        text = _ask_which(result["ask_which"], tools)
    elif "steps" not in result:
        text = result.get("error", _ABSENT)
    elif result["steps"] is None:
        text = f"No way leads from {one} to {other}."
    else:
        keys = f", with {_keys(result)}" if result["needs"] else ""
        text = f"From {one} to {other} it is {count_of(result['steps'], 'step')}{keys}."
    return text, [lookup]


def _keys(result: Result) -> str:
    return and_list([f"the {key}" for key in result["needs"]])


def _which_is_closer(subject: str, group: list[Result], tools: Tools) -> tuple[str, list[Lookup]]:
    alternatives = re.split(r"(?i),? (?:or|oder) |,(?! ?\d)", subject) if subject else []
    results = [tools._look_up("find", name=name.strip()).result for name in alternatives]
    found = [places_in(result) for result in results]
    if not all(found):
        return next((result["error"] for result in results if "error" in result), _ABSENT), []
    places = group
    if len(found) == 1:  # "which dog is closer?"
        places = found[0]
    elif found:
        places = [nearest for nearest, *_ in found]
    if len(places) < 2:
        return "I need two things to compare, as in 'Which is closer, the dog or the piano?'", []
    first, second, *_ = sorted(places, key=lambda place: inf if place["steps"] is None else place["steps"])
    if first["steps"] == second["steps"]:
        return f"Neither is closer: {_placed(first, tools)}; {_placed(second, tools)}.", []
    lookups = [tools._look_up("find", name=_exactly(place, tools)) for place in (second, first)]
    return f"The closer one is {_placed(first, tools)}. Then comes {_placed(second, tools)}.", lookups


def _read(text: str, tools: Tools) -> GuideQuestion | None:
    with suppress(InstructionError):
        return read_question(text, tools.world, tools.people)
    return None


def _exactly(place: Result, tools: Tools) -> str:
    """By its name too, where that can be read back."""
    for name in (f"{place['what']} at {place['cell']}", place["what"]):
        found = places_in(tools._look_up("find", name=name).result)
        if [each["cell"] for each in found] == [place["cell"]]:
            return str(name)
    return str(place["cell"])


def _in_words(kind: str, asked: GuideQuestion, result: Result, tools: Tools) -> str:
    if kind in ("cell", "here"):
        return f"{'You are at ' if kind == 'here' else ''}{_holdings(result)}"
    if "to" in result:
        return f"To {_title(result['to'], tools)}, {_steps(result['to'])}: {result['directions']}."
    found = next(result[key] for key in ("found", "ask_which", "no_way") if key in result)
    count = result.get("count", len(found))
    if not count:
        return _NOTHING.get(kind, _ABSENT)
    if kind == "inside":
        more = f"; and {count - len(found)} more" if count > len(found) else ""
        listed = _each(found, lambda place: f"{place['what']} at {place['cell']}")
        return f"There I find: {listed}{more}."
    means_one = not asked.asks_for_each and kind in ("where", "far")
    if "ask_which" in result or (means_one and len({place["cell"] for place in found}) > 1):
        return _ask_which(found, tools)
    listed = _each(found, lambda place: _placed(place, tools))
    if count > len(found):
        listed += f"; and {count - len(found)} more"
    total = ""
    if kind == "count":
        total = _counted(asked.subject, tools)
    opening = {
        "view": "You see: ",
        "near": "Within 3 steps: ",
        "count": f"There {'is' if total == '1' else 'are'} {total}: ",
    }
    if kind in opening:
        return f"{opening[kind]}{listed}."
    return f"{listed[0].upper()}{listed[1:]}."


def _holdings(result: Result) -> str:
    room = f" in the {result['room']}" if "room" in result else ""
    return f"{result['cell']}{room}: {', '.join(result['holds']) or 'nothing is there'}."


def _bunch(label: str) -> tuple[int, str]:
    first, _, rest = label.partition(" ")
    if first in _NUMBERS:
        return (_NUMBERS[first], rest.removesuffix("s"))
    return (1, label)


def _counted(subject: str, tools: Tools) -> str:
    """ "Two flowers" is one item, but counts as two among flowers."""
    labels = [label for label, _ in tools._named(subject)]
    counts, nouns = [_bunch(label)[0] for label in labels], {_bunch(label)[1] for label in labels}
    asks_for_bunches = re.search(r"(?i)two|zwei|three|four", subject)
    if len(nouns) == 1 and max(counts) > 1 and not asks_for_bunches:
        return count_of(sum(counts), nouns.pop())
    return f"{len(labels)}{'' if len(set(labels)) == 1 else ' things that fit'}"


def _ask_which(places: list[Result], tools: Tools) -> str:
    return (
        f"Which one do you mean? There is {'; and '.join(_placed(place, tools) for place in _once(places))}."
    )


def _title(place: Result, tools: Tools) -> str:
    floor = f" on {place['floor']}" if "floor" in place else ""
    if "room" in place:
        floor += f" in the {place['room']}"
    if place["what"] == str(place["cell"]):
        return f"{place['cell']}{floor}"
    if place["what"] in tools.people or place["what"].lower().startswith("the "):
        article = ""
    else:
        article = "the "
    return f"{article}{place['what']} at {place['cell']}{floor}"


def _steps(place: Result) -> str:
    if "needs" in place:
        return f"and the way there needs {_keys(place)}"
    if place["steps"] is None:
        return "with no way there"
    return f"{count_of(place['steps'], 'step')} away"


def _placed(place: Result, tools: Tools) -> str:
    if "cell" in place:
        return f"{_title(place, tools)}, {place['side']}, {_steps(place)}"
    return str(place["what"])
