"""The lines of a reply, each with the steps that it spells out. Nothing here knows a problem's actions."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from gridlab.verify._steps import Step, plain

NAME = r"\w++(?:[-./+]++\w++)*+"
_WORDS = rf"{NAME}(?: {NAME})*+"
# (stack a b), [stack a b], stack(a, b) or stack a b
_STEP = rf"\( ?{_WORDS} ?\)|\[ ?{_WORDS} ?]|{NAME}\((?:[ ,]*+{NAME})*+ ?\)|{_WORDS}"
_STEPS = re.compile(rf"(?>{_STEP})(?:(?: ?, ?|(?<=[)\]]) ?(?=[(\[]))(?>{_STEP}))*+")
_WRAPPED = re.compile(r"[(\[](?::?plan\b)?(?P<inside>.*)[)\]]")
# Any bullets, and then a number such as "3.", "(3)", "## Step 3:" or "0.002:".
_MARK = re.compile(
    r"(?:(?:[-+>|]|\[[ x]]) ?)*+"
    r"(?:(?:#+ ?)?(?:step ?)?[(\[]?(?P<label>\d{1,9}(?:\.\d{1,9})?)(?: ?[.:)\]|-])++ ?)?"
)
_NUMBERED_SOMEHOW = re.compile(r"\d|steps? \d.{0,12}:")
_COMMENT = re.compile(r"(?<![^\s)\]])(?:;|//|#(?![#\d]))")
_OPENS_JSON = re.compile(r' *+(?=\[\s*+[]["{]|\{\s*+")')
_AFTER_JSON = re.compile(r"[ ,.]*+(?:\n|$)")
# An object becomes a tuple of pairs, because a dict would lose a repeated key.
_JSON = json.JSONDecoder(object_pairs_hook=tuple)
_FRAME = re.compile(r"\W*|\s*(?:```|~~~)\w*\s*|\s*\[(?:query.)?plan(?:.end)?]\s*")


@dataclass(frozen=True)
class Line:
    """One line of text, or one item of a JSON list.

    `steps` is empty unless the line holds steps and nothing else. A line `is_listed` if it has a bullet
    or a number, and `label` is that number.
    """

    number: int
    text: str
    steps: tuple[Step, ...] = ()
    is_listed: bool = False
    label: str = ""
    indent: int = 0
    comment: str = ""
    is_frame: bool = False  # a fence, a rule, or a tag such as [PLAN]


def lines_of(text: str) -> Iterator[Line]:
    """Yield the lines of a `plain` text, except those that are empty or only a comment."""
    position, number, may_be_json = 0, 1, True
    while position < len(text):
        found = None
        opening = _OPENS_JSON.match(text, position)
        if opening and may_be_json:
            found = _json_at(text, opening.end())
            may_be_json = found is not None  # each failure can cost a pass over the whole text
        if found:
            data, end = found
            yield from _json_lines(number, data)
        else:
            end = text.find("\n", position) + 1 or len(text)
            yield from _text_lines(number, text[position:end].rstrip())
        number += text.count("\n", position, end)
        position = end


def steps_in(text: str) -> tuple[Step, ...]:
    """Return the steps that the text consists of. If it holds anything else, there are none."""
    text = " ".join(text.replace("->", ",").split()).removesuffix(".")
    text = text.removeprefix("plan:").strip(" ,")
    wrapped = _WRAPPED.fullmatch(text)
    if wrapped and not _STEPS.fullmatch(text):
        text = wrapped["inside"].strip()
    if not _STEPS.fullmatch(text):
        return ()
    return tuple(tuple(re.findall(NAME, step)) for step in re.findall(_STEP, text))


def _text_lines(number: int, row: str) -> Iterator[Line]:
    code = _COMMENT.split(row, maxsplit=1)[0]
    if not code.strip():
        return
    if _FRAME.fullmatch(code):
        yield Line(number, code.strip(), is_frame=True)
        return
    text = _without_decoration(code)
    mark = _MARK.match(text)
    assert mark is not None  # it matches the empty text too
    steps = steps_in(text[mark.end() :].removesuffix("|"))
    is_listed = bool(mark[0] or _NUMBERED_SOMEHOW.match(text))
    indent = len(row) - len(row.lstrip())
    yield Line(number, text, steps, is_listed, mark["label"] or "", indent, comment=row[len(code) :])


def _json_at(text: str, position: int) -> tuple[object, int] | None:
    """Return the JSON value that fills whole lines from there on, and where those lines end."""
    try:
        data, end = _JSON.raw_decode(text, position)
    except (ValueError, RecursionError):
        return None
    rest = _AFTER_JSON.match(text, end)
    return (data, rest.end()) if rest else None


def _json_lines(number: int, data: object) -> Iterator[Line]:
    match data:
        case tuple([("plan" | "steps", list(items))]) | list(items):
            for place, item in enumerate(items, 1):
                yield _json_line(number, item, str(place))
        case _:
            yield _json_line(number, data, "")


def _json_line(number: int, item: object, label: str) -> Line:
    """An item is "stack a b", ["stack", "a", "b"] or {"step": 1, "action": "stack", "args": ["a", "b"]}."""
    match item:
        case tuple([("step", int(own_number)), *fields]):
            label, item = str(own_number), tuple(fields)
    match item:
        case str(text) | tuple([("action", str(text))]):
            words = [text]
        case tuple([("action", str(name)), ("args" | "arguments", list(objects))]):
            words = [name, *objects]
        case list():
            words = item
        case _:
            words = []
    steps = steps_in(_without_decoration(plain(" ".join(map(str, words)))))
    return Line(number, json.dumps(item), steps, is_listed=True, label=label)


def _without_decoration(row: str) -> str:
    """Return the row without the marks for bold, code and quotation."""
    row = re.sub(r"^\s*\*\s", "- ", row)
    return " ".join(re.sub(r"""[*`"']""", " ", row).split())
