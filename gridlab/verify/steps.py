"""The plan in a reply: one unbroken block of steps. The text round the block isn't interpreted."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, pairwise

from gridlab.errors import LimitError, ReplyError
from gridlab.llm import strip_thinking
from gridlab.text import count_of, shortened
from gridlab.world.cells import MAX_PLAN_STEPS

Step = tuple[str, ...]
_AS_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−⁃", "-"),
        **dict.fromkeys("‘’‚‛‹›", "'"),
        **dict.fromkeys("“”„‟«»", '"'),
        **dict.fromkeys("→⇒⟶⟹➔➜➝➞➡⇨↦", " -> "),
        **dict.fromkeys("•◦▪‣☐☑✅✓✔", "- "),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff"),  # invisible
    }
)


class CutOff(str):
    """The text of a reply that broke off at the output limit. No verifier judges it."""


@dataclass(frozen=True)
class BadStep:
    """Stands in a plan for a step that can't be read, or in a trace for one that can't be done.

    With a `line`, it is text that makes the plan unreadable. Line 0 is the reply as a whole.
    """

    text: str
    reason: str
    kind: str = "malformed"
    line: int | None = field(default=None, repr=False)


def step_text(step: Step | BadStep) -> str:
    if isinstance(step, BadStep):
        return step.text
    return f"({' '.join(map(str, step))})"


def good_beginning(plan: Sequence[Step | BadStep]) -> tuple[list[Step], BadStep | None]:
    """The steps ahead of the first bad one, and that one."""
    refuse_long_plan(len(plan))
    good: list[Step] = []
    for step in plan:
        if isinstance(step, BadStep):
            return good, step
        good.append(step)
    return good, None


def refuse_long_plan(steps: int) -> None:
    if steps > MAX_PLAN_STEPS:
        raise LimitError(f"The plan is over the limit of {MAX_PLAN_STEPS:,} steps. Check it in parts.")


def plain(text: str) -> str:
    """Return the text in lower case, with plain dashes, quotes, spaces and line ends."""
    text = unicodedata.normalize("NFKC", text).translate(_AS_PLAIN)
    return "\n".join(text.lower().splitlines())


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


Actions = Mapping[str, Sequence[Collection[str]]]
Plan = list[Step | BadStep]

MAX_CHARACTERS = 2_000_000
_LONGEST_STEP = 12  # words
_SAYS_NOTHING = re.compile(r'\W*|;.*|```\w*|\{"(?:plan|steps)": ?\[]}')


def read_plan(reply: str, actions: Actions) -> Plan:
    """Return the steps in a text, each as `(action, *objects)` or as a `BadStep`.

    `actions` gives, for each action's name, the objects that each of its parameters may take.
    If the text is unreadable, the list ends in a `BadStep` that has the number of the `line`.

    >>> read_plan("Easy:\\n1. up\\n2. (go home)", {"up": [], "go": [["home"]]})
    [('up',), ('go', 'home')]
    """
    return PlanReader(actions).read(reply)


class PlanReader:
    """Reads many replies to one problem.

    `objects` exist although no action may take them. An item of a list holds `most_in_an_entry` steps.
    """

    def __init__(self, actions: Actions, objects: Collection[str] = (), most_in_an_entry: int = 1) -> None:
        self._most_in_an_entry = most_in_an_entry
        # Each table leads from a name's plain spelling to the problem's own.
        self._actions = {plain(name): name for name in actions}
        table = cache(lambda names: {plain(name): name for name in names})  # parameters share their types
        self._parameters = {
            plain(name): [table(tuple(things)) for things in parameters]
            for name, parameters in actions.items()
        }
        allowed = [things for parameters in self._parameters.values() for things in parameters]
        self._objects = set(map(plain, objects)).union(*allowed)

    def read(self, reply: str) -> Plan:
        if len(reply) > MAX_CHARACTERS:
            raise LimitError(
                f"The plan is over the limit of {MAX_CHARACTERS:,} characters. Check it in parts."
            )
        answer = _without_thinking(reply)
        if answer is None:
            return [BadStep("…", "the reply was cut off, so it is not judged", line=0)]
        lines, count = [], 0
        for line in lines_of(answer):
            lines.append(line)
            count += sum(step[0] in self._actions for step in line.steps)
            refuse_long_plan(count)
        # With no valid step anywhere, the first thing that looks like one gives the best reason.
        blocks = self._blocks(lines, self._has_a_valid_step) or self._blocks(lines, self._opens_like_a_step)
        if not blocks:
            return []
        plan = self._plan_in(blocks[0])
        for block in blocks[1:]:
            if self._plan_in(block) != plan:
                return [*plan, _unreadable(block[0], "begins a second plan, which differs from the first")]
        return plan

    def _blocks(self, lines: list[Line], is_surely_an_entry: Callable[[Line], bool]) -> list[list[Line]]:
        """Return the unbroken runs of entries. Each grows down and up from a line that is surely one."""
        is_entry = [is_surely_an_entry(line) for line in lines]
        places = range(len(lines))
        for here, beside in [*pairwise(places), *pairwise(reversed(places))]:
            if is_entry[here] and self._belongs_to_block(lines[beside], lines[here]):
                is_entry[beside] = True
        runs = groupby(places, key=lambda place: is_entry[place])
        return [[lines[place] for place in run] for is_block, run in runs if is_block]

    def _belongs_to_block(self, line: Line, entry: Line) -> bool:
        """Return whether the line next to an entry is an entry too, good or bad, and not other text."""
        is_title = line.number < entry.number and line.text.endswith(":")
        if line.is_frame or is_title:
            return False
        if line.is_listed or _is_in_brackets(line):
            return True
        if abs(line.number - entry.number) > 1:  # an empty line lies between them
            return not entry.is_listed and (self._opens_like_a_step(line) or self._ends_in_a_step(line))
        words = re.findall(NAME, line.text)
        if _is_bare(line) and _is_bare(entry) and (len(words) == 1 or words[-1] in self._objects):
            return True  # an unknown action, such as "jump" or "throw a"
        return line.indent > entry.indent or any(word in self._actions for word in words)

    def _ends_in_a_step(self, line: Line) -> bool:
        words = re.findall(NAME, line.text)[-_LONGEST_STEP:]
        endings = tuple(tuple(words[start:]) for start in range(len(words)))
        return not line.text.endswith(".") and self._any_is_valid(endings)

    def _any_is_valid(self, steps: Sequence[Step]) -> bool:
        return any(not isinstance(self._checked(step), BadStep) for step in steps)

    def _has_a_valid_step(self, line: Line) -> bool:
        return self._any_is_valid(line.steps)

    def _opens_like_a_step(self, line: Line) -> bool:
        first_word = re.search(NAME, line.text)
        if line.is_frame or not first_word:
            return False
        return line.is_listed or first_word[0] in self._actions or _is_in_brackets(line)

    def _plan_in(self, block: list[Line]) -> Plan:
        plan: Plan = []
        previous = -1.0
        for line in block:
            # Whoever wrote "up ; left" may have meant two steps.
            in_comment = steps_in(line.comment.replace(";", ","))
            is_crowded = line.is_listed and len(line.steps) > self._most_in_an_entry
            if not line.steps or is_crowded or self._any_is_valid(in_comment):
                return [*plan, _unreadable(line, "is not one step and nothing else")]
            if line.label:
                skips = line.label.isdigit() and int(line.label) > max(previous + 1, 1)
                if float(line.label) <= previous or skips:
                    return [*plan, _unreadable(line, "is numbered out of order")]
                previous = float(line.label)
            plan += map(self._checked, line.steps)
        return plan

    def _checked(self, step: Step) -> Step | BadStep:
        """Return the step in the problem's own spelling, or else why it is not a valid one."""
        name, *things = step
        text = shortened(step_text(step), 200)
        if name not in self._actions:
            return BadStep(text, f"{name[:40]} is none of the actions ({', '.join(self._actions.values())})")
        parameters = self._parameters[name]
        if len(things) != len(parameters):
            return BadStep(text, f"{name} takes {count_of(len(parameters), 'object')}, not {len(things)}")
        spelt = []
        for place, (thing, allowed) in enumerate(zip(things, parameters, strict=True), 1):
            if thing not in self._objects:
                return BadStep(text, f"there is no object {thing[:40]}")
            if thing not in allowed:
                return BadStep(text, f"{thing} has the wrong type to be object {place} of {name}")
            spelt.append(allowed[thing])
        return self._actions[name], *spelt


def _without_thinking(reply: str) -> str | None:
    """Return the `plain` answer, with its lines where they were. None if the reply broke off."""
    if isinstance(reply, CutOff):
        return None
    text = plain(reply).rstrip()
    try:
        answer = strip_thinking(text)
    except ReplyError:
        return None
    return "\n" * (text.count("\n") - answer.count("\n")) + answer


def says_nothing(reply: str) -> bool:
    """Return whether the reply is the empty plan, rather than words in which no step was found."""
    rows = (_without_thinking(reply) or "").split("\n")
    return all(_SAYS_NOTHING.fullmatch(row.strip()) for row in rows)


def _is_in_brackets(line: Line) -> bool:
    return bool(line.steps) and line.text.rstrip(" ,.").endswith((")", "]"))


def _is_bare(line: Line) -> bool:
    """Return whether the line is only words and commas, with no number, bracket or full stop."""
    return not line.is_listed and bool(re.fullmatch(r"\w[\w ,>-]*", line.text))


def _unreadable(line: Line, fault: str) -> BadStep:
    text = shortened(line.text + line.comment, 200)
    return BadStep(text, f"{text!r} {fault}", line=line.number)
