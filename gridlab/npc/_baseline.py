"""The rule-based guide, not an LLM. It knows a few kinds of question, and says so when it meets another."""

import json
from collections.abc import Sequence
from contextlib import suppress

from gridlab._words import count_of
from gridlab.errors import InstructionError
from gridlab.language import GuideQuestion, read_question, unknown_words
from gridlab.llm import Lookup, ToolCall
from gridlab.npc._tools import Result, Tools

_CAN_ANSWER = (
    "I can say where something is, how many there are, how far it is, how to get there, and what you see."
)


def answer(
    question: str, tools: Tools, own_name: str, earlier: Sequence[tuple[str, Sequence[Lookup]]]
) -> tuple[str, list[Lookup]]:
    """`earlier` is this robot's past questions with their lookups, for "there" and "the green one"."""
    if (asked := _read(question, tools)) is None:
        unknown = " or ".join(map(repr, unknown_words(question, tools.world)[:5]))
        return f"I don't know{f' the word {unknown}' if unknown else ''}. {_CAN_ANSWER}", []
    kind, subject, listed = asked.kind, asked.subject, _listed_last(earlier, tools)
    if asked.pointer == "ONE" and (chosen := _chosen(asked, listed)):
        subject = _exactly(chosen, tools)
        if kind == "choice":
            kinds = (each.kind for text, _ in reversed(earlier) if (each := _read(text, tools)))
            kind = next((each for each in kinds if each != "choice"), "")
        kind = kind if kind in ("far", "way") else "where"
    elif kind == "choice":
        return f"I don't know. {_CAN_ANSWER}", []
    elif asked.pointer == "YOU":
        if own_name not in tools.people:
            return "I am only a voice, and stand nowhere.", []
        subject = own_name
    elif asked.pointer == "IT" and len(listed) == 1:
        subject = _exactly(listed[0], tools)
    elif asked.pointer and (listed or asked.cells is None):
        if len(listed) > 1:
            return _ask_which(listed, tools), []
        return "I don't know which place you mean. Name it.", []

    row, column = min(asked.cells) if kind == "cell" and asked.cells else tools.robot.position
    cell = ("describe", {"row": row, "column": column})
    calls = {
        "view": ("in_view", {}),
        "near": ("nearby", {}),
        "cell": cell,
        "here": cell,
        "way": ("route", {"name": subject}),
    }
    tool, arguments = calls.get(kind, ("find", {"name": subject}))
    lookup = tools.call(ToolCall(tool, json.dumps(arguments, ensure_ascii=False)))
    return lookup.result.get("error") or _in_words(kind, asked.asks_for_each, lookup.result, tools), [lookup]


def _read(text: str, tools: Tools) -> GuideQuestion | None:
    with suppress(InstructionError):
        return read_question(text, tools.world, tools.people)
    return None


def _listed_last(earlier: Sequence[tuple[str, Sequence[Lookup]]], tools: Tools) -> list[Result]:
    """What "it" can be. A question that wasn't understood may have been about something else."""
    for text, lookups in reversed(earlier):
        if lookups or not (asked := _read(text, tools)) or asked.kind == "choice":
            return _places(lookups[-1].result) if lookups else []
    return []


def _places(result: Result) -> list[Result]:
    places: list[Result] = (
        [result["to"]] if "to" in result else result.get("ask_which") or result.get("found") or []
    )
    return [place for place in places if "cell" in place]


def _chosen(asked: GuideQuestion, places: list[Result]) -> Result | None:
    """The answer to "Which one?", if it picks exactly one. The list stands nearest first."""

    def fits(number: int, place: Result) -> bool:
        is_named = asked.cells is None or place["cell"] in asked.cells
        return is_named and asked.rank in (None, number) and asked.side in place["side"]

    fitting = [place for number, place in enumerate(places) if fits(number, place)]
    return fitting[0] if len(fitting) == 1 else None


def _exactly(place: Result, tools: Tools) -> str:
    """By its name too, where that can be read back."""
    for name in (f"{place['what']} at {place['cell']}", place["what"]):
        found = _places(tools.call(ToolCall("find", json.dumps({"name": name}))).result)
        if [each["cell"] for each in found] == [place["cell"]]:
            return str(name)
    return str(place["cell"])


def _in_words(kind: str, asks_for_each: bool, result: Result, tools: Tools) -> str:
    if kind in ("cell", "here"):
        things = ", ".join(result["holds"]) or "nothing is there"
        return f"{'You are at ' if kind == 'here' else ''}{result['cell']}: {things}."
    if "to" in result:
        return f"To {_title(result['to'], tools)}, {_steps(result['to'])}: {result['directions']}."
    found = next(result[key] for key in ("found", "ask_which", "no_way") if key in result)
    count = result.get("count", len(found))
    if not count:
        return {"view": "You see nothing from here.", "near": "Nothing is within 3 steps."}.get(
            kind, "There are 0 of those here." if kind == "count" else "There is no such thing here."
        )
    means_one = not asks_for_each and kind in ("where", "far")
    if "ask_which" in result or (means_one and len({place["cell"] for place in found}) > 1):
        return _ask_which(found, tools)
    listed = "; ".join(_placed(place, tools) for place in found) + (
        f"; and {count - len(found)} more" if count > len(found) else ""
    )
    # "Two flowers" is one item, so a count of mixed things is no count of flowers.
    alike = len({place["what"] for place in found}) == 1
    opening = {
        "view": "You see: ",
        "near": "Within 3 steps: ",
        "count": f"There {'is' if count == 1 else 'are'} {count}{'' if alike else ' things that fit'}: ",
    }
    return f"{opening[kind]}{listed}." if kind in opening else f"{listed[0].upper()}{listed[1:]}."


def _ask_which(places: list[Result], tools: Tools) -> str:
    return f"Which one do you mean? There is {'; and '.join(_placed(place, tools) for place in places)}."


def _title(place: Result, tools: Tools) -> str:
    floor = f" on {place['floor']}" if "floor" in place else ""
    if place["what"] == str(place["cell"]):
        return f"{place['cell']}{floor}"
    article = "" if place["what"] in tools.people or place["what"].lower().startswith("the ") else "the "
    return f"{article}{place['what']} at {place['cell']}{floor}"


def _steps(place: Result) -> str:
    return "with no way there" if place["steps"] is None else f"{count_of(place['steps'], 'step')} away"


def _placed(place: Result, tools: Tools) -> str:
    return (
        f"{_title(place, tools)}, {place['side']}, {_steps(place)}" if "cell" in place else str(place["what"])
    )
