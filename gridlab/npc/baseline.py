"""The rule-based guide, not an LLM. It knows a few kinds of question, and what "it" refers to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from gridlab.errors import GridlabError, InstructionError
from gridlab.language.questions import NEAREST, GuideQuestion, read_question
from gridlab.language.suggestions import questions, suggest
from gridlab.language.tokens import foreign_words
from gridlab.llm.tool_loop import Lookup
from gridlab.npc.tools import Result, Tools, found_in
from gridlab.text import and_list, count_of
from gridlab.world import Cell

_CAN_ANSWER = (
    "I can say where something is, how many there are, how far it is, how to get there, and what you see."
)
_ABSENT = "There is no such thing here."
_NOTHING = {
    "view": "You see nothing from here.",
    "near": "Nothing is within 3 steps.",
    "count": "There are 0 of those here.",
    "inside": "Nothing is there.",
}
_OPENINGS = {"view": "You see: ", "near": "Within 3 steps: ", "inside": "There I find: "}
_NUMBERS = {"two": 2, "three": 3, "four": 4}


@dataclass
class Topic:
    """What the talk is about. A question of this `kind` named these `places`, picked from the `group`."""

    kind: str = ""
    places: Sequence[Result] = ()
    group: Sequence[Result] = ()  # in the order in which the guide said them

    def after(self, asked: GuideQuestion | None, lookups: Sequence[Lookup]) -> "Topic":
        """Return the topic after one more question. One that finds nothing new ends it."""
        if asked is None:
            return Topic()
        if not lookups:
            is_another_choice = asked.kind == "choice" and asked.pointer != "OTHER"
            is_another_comparison = asked.kind == "closer" and asked.subject
            return Topic() if is_another_choice or is_another_comparison else self
        if asked.kind == "there":
            return self
        places = _places_in(lookups[-1].result)
        if asked.kind == "closer":  # the closer one is looked up last, and said first
            group = places + _places_in(lookups[0].result)
            if not asked.subject:
                group += [place for place in self.group if place["cell"] not in _cells(group)]
            return Topic(self.kind, places, group)
        kind = self.kind if asked.kind == "choice" else asked.kind
        if asked.pointer and _cells(places) <= _cells(self.group):
            return Topic(kind, places, self.group)
        return Topic(kind, places, places)


class Baseline:
    """The answer to one question. `earlier` are the robot's past questions, each with its lookups."""

    def __init__(self, tools: Tools, own_name: str, earlier: Sequence[tuple[str, Sequence[Lookup]]]) -> None:
        self._tools, self._own_name, self._earlier = tools, own_name, earlier
        self.lookups: list[Lookup] = []  # those that the answer rests on

    def answer(self, question: str) -> str:
        asked = self._read(question)
        if asked is None:
            return self._what_is_unknown(question)
        try:
            match asked.kind:
                case "apart":
                    return self._how_far_apart(asked.subject, asked.other)
                case "there":
                    return self._what_is_there(asked.subject)
                case "closer":
                    return self._which_is_closer(asked.subject)
                case "here":
                    return f"You are at {self._what_is_at(self._tools.robot.position)}"
                case "cell" if asked.cells:
                    return self._what_is_at(min(asked.cells))
            kind, subject = self._resolve(asked)
            return self._where(kind, subject, asked.asks_for_each)
        except GridlabError as error:  # a tool's error, or a question back, is the whole answer
            return str(error)

    def suggestions(self, question: str) -> tuple[str, ...]:
        """Return questions that the guide can answer, if it can't read this one."""
        world, people = self._tools.world, self._tools.people
        first_wording: dict[GuideQuestion, str] = {}

        def read(guess: str) -> str:
            asked = read_question(guess, world, people)
            if asked.pointer or asked.kind in ("choice", "there"):
                raise InstructionError("That would need an earlier question.")
            return first_wording.setdefault(asked, guess[0].upper() + guess[1:].replace(" ?", "?"))

        asked = self._read(question)
        if asked and asked.kind != "choice":
            return ()
        return suggest(question, world, read, questions, people)

    def _read(self, question: str) -> GuideQuestion | None:
        with suppress(InstructionError):
            return read_question(question, self._tools.world, self._tools.people)
        return None

    def _look_up(self, tool: str, **arguments: object) -> Result:
        self.lookups.append(self._tools.look_up(tool, **arguments))
        result = self.lookups[-1].result
        if "error" in result:
            raise InstructionError(result["error"])
        return result

    # The kinds of question

    def _what_is_unknown(self, question: str) -> str:
        names = " ".join(self._tools.people).lower().split()
        words = [word for word in foreign_words(question, self._tools.world) if word.lower() not in names]
        if not words:
            return f"I don't know that kind of question. {_CAN_ANSWER}"
        return f"I don't know the word {' or '.join(map(repr, words[:5]))}. {_CAN_ANSWER}"

    def _where(self, kind: str, subject: str, asks_for_each: bool) -> str:
        """Answer a question whose lookup lists things."""
        calls = {
            "view": ("in_view", {}),
            "near": ("nearby", {}),
            "way": ("route", {"name": subject}),
            "inside": ("inside", {"room": subject}),
        }
        tool, arguments = calls.get(kind, ("find", {"name": subject}))
        result = self._look_up(tool, **arguments)
        if "to" in result:
            return f"To {self._title(result['to'])}, {_steps(result['to'])}: {result['directions']}."
        found = result.get("no_way") or found_in(result)
        if not found:
            return _NOTHING.get(kind, _ABSENT)
        means_one = kind in ("where", "far") and not asks_for_each
        if "ask_which" in result or (means_one and len(_cells(found)) > 1):
            return self._ask_which(found)

        parts = []
        for place in _once(found):
            part = f"{place['what']} at {place['cell']}" if kind == "inside" else self._placed(place)
            if found.count(place) > 1:
                part += f" ({found.count(place)} of them)"
            parts.append(part)
        if result.get("count", 0) > len(found):
            parts.append(f"and {result['count'] - len(found)} more")
        listed = "; ".join(parts)
        if kind == "count":
            return f"{self._how_many(subject)}: {listed}."
        if kind in _OPENINGS:
            return f"{_OPENINGS[kind]}{listed}."
        return f"{listed[0].upper()}{listed[1:]}."

    def _how_many(self, subject: str) -> str:
        """ "Two flowers" is one item, but counts as two among flowers."""
        labels = [label for label, _ in self._tools.things_named(subject)]
        total = sum(_bunch(label)[0] for label in labels)
        nouns = {_bunch(label)[1] for label in labels}
        asks_for_bunches = re.search(r"(?i)two|zwei|three|four", subject)
        if len(nouns) == 1 and total > len(labels) and not asks_for_bunches:
            return f"There are {count_of(total, nouns.pop())}"
        if len(set(labels)) > 1:
            return f"There are {len(labels)} things that fit"
        return "There is 1" if len(labels) == 1 else f"There are {len(labels)}"

    def _what_is_at(self, cell: Cell) -> str:
        result = self._look_up("describe", row=cell[0], column=cell[1])
        room = f" in the {result['room']}" if "room" in result else ""
        return f"{cell}{room}: {', '.join(result['holds']) or 'nothing is there'}."

    def _what_is_there(self, subject: str) -> str:
        """With a subject, the question is whether that is there."""
        places = self._as_now(self._topic().places)
        if len(_cells(places)) != 1:
            return self._ask_which(places)
        cell = places[0]["cell"]
        if not subject:
            return self._what_is_at(cell)
        is_there = any(at == cell for _, at in self._tools.things_named(subject))
        in_bunches = {noun for count, noun in map(_bunch, self._tools.labels_at(cell)) if count > 1}
        if is_there or subject.lower().split()[-1] in in_bunches:
            return f"Yes. {self._what_is_at(cell)}"
        return f"No. {self._what_is_at(cell)}"

    def _how_far_apart(self, one: str, other: str) -> str:
        result = self._look_up("distance", start=one, end=other)
        if "ask_which" in result:
            return self._ask_which(result["ask_which"])
        if "steps" not in result:
            return _ABSENT
        if result["steps"] is None:
            return f"No way leads from {one} to {other}."
        keys = f", with {_keys(result)}" if result["needs"] else ""
        return f"From {one} to {other} it is {count_of(result['steps'], 'step')}{keys}."

    def _which_is_closer(self, subject: str) -> str:
        if subject:
            names = re.split(r"(?i),? (?:or|oder) |,(?! ?\d)", subject)
            found = [_places_in(self._tools.find(name.strip())) for name in names]
            if not all(found):
                return _ABSENT
            if len(found) == 1:  # "which dog is closer?" compares all that fit the one name
                places = found[0]
            else:  # for each name, the nearest place is listed first
                places = [fitting[0] for fitting in found]
        else:
            places = self._group_now(self._topic())
        if len(places) < 2:
            return "I need two things to compare, as in 'Which is closer, the dog or the piano?'"
        first, second, *_ = sorted(places, key=_distance)
        if first["steps"] == second["steps"]:
            return f"Neither is closer: {self._placed(first)}; {self._placed(second)}."
        for place in (second, first):
            self._look_up("find", name=self._exact_name(place))
        return f"The closer one is {self._placed(first)}. Then comes {self._placed(second)}."

    # What "it" and "the green one" refer to

    def _resolve(self, asked: GuideQuestion) -> tuple[str, str]:
        """Return the kind of question and the name that it asks about, or raise a question back."""
        if not asked.pointer and asked.kind != "choice":
            return asked.kind, asked.subject
        if asked.pointer == "YOU":
            if self._own_name not in self._tools.people:
                raise InstructionError("I am only a voice, and stand nowhere.")
            return asked.kind, self._own_name
        topic = self._topic()
        chosen = self._chosen(asked, topic) if asked.pointer else []
        if len(chosen) == 1:
            # "The green one" answers our own question, so the earlier one stands.
            kind = topic.kind if asked.kind == "choice" else asked.kind
            if kind not in ("far", "way") and asked.pointer != "IT":
                kind = "where"
            return kind, self._exact_name(chosen[0])
        if asked.kind == "choice" and asked.pointer != "OTHER" and not (chosen and asked.rank == NEAREST):
            raise InstructionError(f"I don't know. {_CAN_ANSWER}")
        named_last = self._as_now(topic.places)
        if named_last or asked.cells is None:
            raise InstructionError(self._ask_which(chosen or named_last))
        return asked.kind, asked.subject  # with no topic, "the green one" is whatever is green

    def _topic(self) -> Topic:
        topic = Topic()
        for question, lookups in self._earlier:
            topic = topic.after(self._read(question), lookups)
        return topic

    def _chosen(self, asked: GuideQuestion, topic: Topic) -> list[Result]:
        """Return all that fit the question's pointer."""
        named_last = self._as_now(topic.places)
        if asked.pointer == "IT":
            return named_last
        fitting = self._group_now(topic)
        if asked.pointer == "OTHER":
            return [place for place in fitting if place["cell"] not in _cells(named_last)]
        if asked.rank == NEAREST:
            fewest = min(map(_distance, fitting), default=inf)
            fitting = [place for place in fitting if _distance(place) == fewest]
        elif asked.rank is not None:
            said_there = _cells(topic.group[asked.rank : asked.rank + 1])
            fitting = [place for place in fitting if place["cell"] in said_there]
        if asked.cells is not None:
            fitting = [place for place in fitting if place["cell"] in asked.cells]
        return [place for place in fitting if asked.side in place["side"]]

    def _group_now(self, topic: Topic) -> list[Result]:
        if len(topic.group) == 1:  # the other one is another of its kind
            return self._as_now(self._all_called(topic.group[0]["what"]) or topic.group)
        return self._as_now(topic.group)

    def _as_now(self, places: Sequence[Result]) -> list[Result]:
        """Return them without the items that have gone, and as seen from where the robot stands."""
        world, tools = self._tools.world, self._tools
        items = {kind.label for kind in world.items.values()}
        left = []
        for place in places:
            what, cell = place["what"], place["cell"]
            if cell in world.free_cells and (what not in items or what in tools.labels_at(cell)):
                left.append(tools.entry_for(what, cell))
        return left

    def _all_called(self, name: str) -> list[Result]:
        return _places_in(self._tools.look_up("find", name=name).result)

    def _exact_name(self, place: Result) -> str:
        """Return words for which `find` gives just this place."""
        for name in (f"{place['what']} at {place['cell']}", place["what"]):
            if [each["cell"] for each in self._all_called(name)] == [place["cell"]]:
                return str(name)
        return str(place["cell"])

    # Places in words

    def _ask_which(self, places: Sequence[Result]) -> str:
        if len(places) < 2:
            return "I don't know which place you mean. Name it."
        return f"Which one do you mean? There is {'; and '.join(map(self._placed, _once(places)))}."

    def _placed(self, place: Result) -> str:
        if "cell" not in place:  # a camera has seen it, but not where
            return str(place["what"])
        return f"{self._title(place)}, {place['side']}, {_steps(place)}"

    def _title(self, place: Result) -> str:
        what, cell = place["what"], place["cell"]
        if what == str(cell):
            title = str(cell)
        elif what in self._tools.people or what.lower().startswith("the "):
            title = f"{what} at {cell}"
        else:
            title = f"the {what} at {cell}"
        if "floor" in place:
            title += f" on {place['floor']}"
        if "room" in place:
            title += f" in the {place['room']}"
        return title


def _steps(place: Result) -> str:
    if "needs" in place:
        return f"and the way there needs {_keys(place)}"
    if place["steps"] is None:
        return "with no way there"
    return f"{count_of(place['steps'], 'step')} away"


def _keys(result: Result) -> str:
    return and_list([f"the {key}" for key in result["needs"]])


def _distance(place: Result) -> float:
    return inf if place["steps"] is None else float(place["steps"])


def _bunch(label: str) -> tuple[int, str]:
    """Return (2, "flower") for "two flowers", and (1, "dog") for "dog"."""
    first, _, rest = label.partition(" ")
    if first in _NUMBERS:
        return _NUMBERS[first], rest.removesuffix("s")
    return 1, label


def _cells(places: Sequence[Result]) -> set[Cell]:
    return {place["cell"] for place in places}


def _places_in(result: Result) -> list[Result]:
    if "holds" in result:
        return [{"what": str(result["cell"]), "cell": result["cell"]}]
    return _once([place for place in found_in(result) if "cell" in place])


def _once(places: Sequence[Result]) -> list[Result]:
    """Several items of one kind in one cell are one place."""
    return [place for number, place in enumerate(places) if place not in places[:number]]
