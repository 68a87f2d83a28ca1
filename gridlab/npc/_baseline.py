"""The rule-based guide, not an LLM. It knows a few kinds of question, and says so when it meets another."""

import json
import re
from collections.abc import Sequence

from gridlab._words import count_of
from gridlab.llm import Lookup, ToolCall
from gridlab.npc._tools import Result, Tools

_QUESTIONS = {
    "view": r"what (?:can|do) (?:i|you) see(?: now| here)?"
    r"|what(?:'s| is) (?:in view|ahead|in front)(?: of me)?|was (?:sehe ich|kann ich sehen)",
    "near": r"what(?:'s| is) (?:nearby|near me|near|around me|around|close)",
    "cell": r"what(?:'s| is) (?:at|in|on)(?: cell)? \(?(\d{1,4}), ?(\d{1,4})\)?",
    "here": r"where am i|what(?:'s| is) here|wo bin ich",
    "count": r"(?:how many|wie viele) (.+?)(?: are there| is there| do you have| gibt es)?"
    r"(?: in (?:all|total|(?:this|the) (?:world|grid|room)))?|(?:is|are) there (?:any )?(.+)",
    "far": r"how (?:far(?: away)?|many steps(?: away)?)(?: is it to| is| are| to) (.+?)"
    r"(?: away| from here| from me)?|wie weit ist(?: es)? (?:bis )?(?:zu[mr]? )?(.+?)(?: weg| entfernt)?",
    "way": r"(?:how (?:do|can|would) i (?:get to|go to|reach|find)|(?:take|bring|lead) me to|"
    r"(?:(?:what(?:'s| is)|show me) the |which )?(?:way|route|directions) to|wie komme ich zu[mr]?) (.+?)"
    r"(?: from here)?|how (?:do|can) i get (there)|take me (there)",
    "where": r"(?:where(?:'s| is| are| can i find)|find|wo (?:ist|sind)) (.+)",
}
_ORDER = ("view", "near", "cell", "here", "far", "count", "way", "where")
_COURTESY = (
    r"^(?:(?:hi|hello|hey|and|so|please|excuse me|sorry)\b[\s,!.]*)+|[\s,]*(?:please|thanks)?[\s?!.]*$"
)
_ORDINALS = {"nearest": 0, "nearer": 0, "closest": 0, "closer": 0, "first": 0, "second": 1, "third": 2}
_CAN_ANSWER = (
    "I can say where something is, how many there are, how far it is, how to get there, and what you see."
)


def answer(
    question: str, tools: Tools, own_name: str, earlier: Sequence[tuple[str, Sequence[Lookup]]]
) -> tuple[str, list[Lookup]]:
    """`earlier` is this robot's past questions with their lookups, for "there" and "the green one"."""
    text = re.sub(_COURTESY, "", " ".join(question.replace("’", "'").split()), flags=re.IGNORECASE)
    kind, subject = _read(text)
    listed = next((_places(lookups[-1].result) for _, lookups in reversed(earlier) if lookups), [])
    picks = len(listed) > 1 and (not kind or subject.lower().endswith(" one"))
    if picks and (chosen := _chosen(subject or text, listed)):
        asked = (_read(question.strip(" ?!."))[0] for question, _ in reversed(earlier))
        kind, subject = kind or next(filter(None, asked), ""), _exactly(chosen, tools)
        kind = kind if kind in ("far", "way") else "where"
    elif subject.lower() in ("it", "there", "that"):
        if len(listed) != 1:
            return _ask_which(listed, tools) if listed else "I don't know which place you mean. Name it.", []
        subject = _exactly(listed[0], tools)
    elif subject.lower() == "you":
        if own_name not in tools.people:
            return "I am only a voice, and stand nowhere.", []
        subject = own_name
    if not kind:
        return f"I don't know. {_CAN_ANSWER}", []

    row, column = map(int, subject.split(",")) if kind == "cell" else tools.robot.position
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
    return lookup.result.get("error") or _say(kind, subject, lookup.result, tools), [lookup]


def _read(text: str) -> tuple[str, str]:
    for kind in _ORDER:
        if found := re.fullmatch(_QUESTIONS[kind], text, re.IGNORECASE):
            return kind, ",".join(filter(None, found.groups()))
    return "", ""


def _places(result: Result) -> list[Result]:
    places: list[Result] = (
        [result["to"]] if "to" in result else result.get("ask_which") or result.get("found") or []
    )
    return [place for place in places if "cell" in place]


def _chosen(text: str, places: list[Result]) -> Result | None:
    """The answer to "Which one?", if it picks exactly one. The list stands nearest first."""
    words = set(re.findall(r"[^\W\d]+", text.lower())) - {
        "the",
        "one",
        "at",
        "on",
        "to",
        "my",
        "cell",
        "i",
        "mean",
    }
    cell = tuple(map(int, re.findall(r"\d{1,4}", text)))

    def fits(number: int, place: Result) -> bool:
        about = f"{place['what']} {place['side']} {place.get('floor', '')}".lower().split()
        return cell in ((), place["cell"]) and all(w in about or _ORDINALS.get(w) == number for w in words)

    fitting = [place for number, place in enumerate(places) if fits(number, place)]
    return fitting[0] if len(fitting) == 1 else None


def _exactly(place: Result, tools: Tools) -> str:
    """By its name too, where that can be read back."""
    for name in (f"{place['what']} at {place['cell']}", place["what"]):
        found = _places(tools.call(ToolCall("find", json.dumps({"name": name}))).result)
        if [each["cell"] for each in found] == [place["cell"]]:
            return str(name)
    return str(place["cell"])


def _say(kind: str, subject: str, result: Result, tools: Tools) -> str:
    if kind in ("cell", "here"):
        things = ", ".join(result["holds"]) or "nothing is there"
        return f"{'You are at ' * (kind == 'here')}{result['cell']}: {things}."
    if "to" in result:
        return f"To {_title(result['to'], tools)}, {_steps(result['to'])}: {result['directions']}."
    found = next(result[key] for key in ("found", "ask_which", "no_way") if key in result)
    count = result.get("count", len(found))
    if not count:
        return {"view": "You see nothing from here.", "near": "Nothing is within 3 steps."}.get(
            kind, "There are 0 of those here." if kind == "count" else "There is no such thing here."
        )
    means_one = not re.search(r"(?i)\b(?:all|both|every)\b|[^s']s$", subject) and kind in ("where", "far")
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
