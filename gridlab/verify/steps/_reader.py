"""The plan in a reply. Its layout is found once, and then decides what each line is."""

import re
from bisect import bisect
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from gridlab._words import shortened
from gridlab.errors import LimitError
from gridlab.verify._steps import BadStep, CutOff, Step, refuse_long_plan
from gridlab.verify.steps._clauses import Found, LineReader
from gridlab.verify.steps._lines import Line, lines_of, plain, without_thinking
from gridlab.verify.steps._prose import Prose
from gridlab.verify.steps._words import Actions, Vocabulary, Words, verb_of, words_in

MAX_CHARACTERS = 2_000_000
_STEP_COLUMN = re.compile(r"(?<!after )(?:action|move)|operator|then|next|\d")
_WORDS_OF_A_SENTENCE = 4


def read_plan(reply: str, actions: Actions, *, objects: Collection[str] = ()) -> list[Step | BadStep]:
    """The steps in a text, each as `(action, *objects)` or as a `BadStep`.

    `actions` gives, for each action's name, the objects that each of its parameters may take.
    `objects` may name more that exist, although no action takes them.
    Text that may or may not be a step is a `BadStep` too, with its `line`.

    >>> read_plan("Easy:\\n1. up\\n2. (go home)", {"up": [], "go": [["home"]]})
    [('up',), ('go', 'home')]
    """
    return PlanReader(actions, objects).read(reply)


@dataclass(frozen=True)
class _Layout:
    """The marks of the lines that hold steps, and where the first and the last of those are."""

    marks: frozenset[str]
    has_bare_lines: bool
    first: int
    last: int


class PlanReader:
    """For many replies to one problem. `facts` are its predicates, which a remark may quote."""

    def __init__(self, actions: Actions, objects: Collection[str] = (), facts: Collection[str] = ()) -> None:
        self._known = Vocabulary(actions, objects, facts)
        self._line_reader = LineReader(self._known)
        self._prose = Prose(self._known)

    def read(self, reply: str) -> list[Step | BadStep]:
        if len(reply) > MAX_CHARACTERS:
            raise LimitError(
                f"The plan is over the limit of {MAX_CHARACTERS:,} characters. Check it in parts."
            )
        if isinstance(reply, CutOff) or (text := without_thinking(plain(reply))) is None:
            return [BadStep("…", "the reply was cut off, so it is not judged", line=0)]
        lines, found, count = [], [], 0
        for line in lines_of(text):
            lines.append(line)
            found.append(self._in_row(line) if "|" in line.text else self._line_reader.read(line.text))
            refuse_long_plan(count := count + sum(each.kind == "step" for each in found[-1]))
        holding = [
            at
            for at in range(len(lines))
            if self._steps_among(found[at]) and not self._is_title(lines[at], found[at])
        ]
        layout = _Layout(
            frozenset(lines[at].mark for at in holding),
            any(not lines[at].mark and step.is_bare for at in holding for step in found[at]),
            *((holding[0], holding[-1]) if holding else (len(lines), -1)),
        )
        doubtful = {*_misnumbered(lines, holding), *self._changing_the_plan(lines, found, holding)}
        plan: list[Step | BadStep] = []
        for at, line in enumerate(lines):
            plan += [self._unreadable(line)] if at in doubtful else self._entries(lines, found, at, layout)
        return plan

    def _changing_the_plan(
        self, lines: list[Line], found: list[list[Found]], holding: list[int]
    ) -> Iterator[int]:
        """Lines whose English takes a step back, or tells of one that the plan lacks."""
        steps = {at: self._steps_among(found[at]) for at in holding}
        described = {key for each in steps.values() for step in each for key in _descriptions(step)}
        for at, line in enumerate(lines if holding else ()):
            text, place = self._line_reader.without_comment(line.text)[0], bisect(holding, at)
            is_a_title = line.text.endswith(":") or "heading" in line.mark
            if at in steps:
                is_doubtful = self._prose.denies(f"{text}; {line.note}")
            elif not words_in(text):  # "5." promises a step
                is_doubtful = line.mark == "number" and place == len(holding)
            elif is_a_title and place < len(holding) and self._prose.denies_what_follows(text):
                is_doubtful = True
            else:
                beside = steps[holding[place - 1]][-1:] if place else []
                beside += steps[holding[place]][:1] if place < len(holding) else []
                near = {key for step in beside for key in _descriptions(step)}
                is_doubtful = (place > 0 and self._prose.revises(text, bool(line.order))) or any(
                    _description(words) not in (near if is_next else described)
                    for words, is_next in self._prose.mentions(text)
                )
            if is_doubtful:
                yield at

    def _entries(
        self, lines: list[Line], found: list[list[Found]], at: int, layout: _Layout
    ) -> list[Step | BadStep]:
        line, here, words = lines[at], found[at], words_in(lines[at].text)
        is_a_list = line.mark.rstrip(":") not in ("", "titles", "quote") and "heading" not in line.mark
        is_an_entry = (
            line.mark in layout.marks - {"", "quote"}
            or (is_a_list and not layout.marks)
            or line.mark == "item"
        )
        if "heading" in line.mark:  # it names what follows it, if anything does
            below = next((near for near in range(at + 1, len(lines)) if lines[near].text), at)
            is_empty = "heading" in lines[below].mark and bool(line.order)
            is_an_entry = is_empty or (is_an_entry and not self._steps_among(found[below]))
        if is_an_entry and not any(each.kind == "step" for each in here):
            has_content = line.mark != "row" or any(word[0].isalpha() for word in words)
            step = self._known.checked(words) if words and has_content else None
            return [step if isinstance(step, BadStep) else self._unreadable(line)] if step else []
        if self._is_title(line, here) and not is_an_entry:
            return []
        if [each.kind for each in here] == ["terse"] and here[0].words == words:
            if at < layout.first and words[-1] in ("plan", "solution"):  # "Blocksworld plan"
                return []
            if (layout.has_bare_lines or not layout.marks) and line.text[-1].isalnum():
                return [self._known.checked(words)]
        entries: list[Step | BadStep] = []
        for each in here:
            if each.kind == "step" and not (each.is_bare and line.mark == ":" and words != each.words):
                entries.append(self._known.checked(each.words))
            elif each.kind != "command" or not self._is_a_remark(lines, found, at, each.words, layout):
                return [*entries, self._unreadable(line)]
        return entries

    def _is_title(self, line: Line, found: list[Found]) -> bool:
        """A heading, a table's titles or a line that ends in a colon, if it holds no whole step."""
        if "heading" not in line.mark and line.mark not in ("titles", ":"):
            return False
        known = self._known

        def is_harmless(each: Found) -> bool:
            if each.kind != "step":
                return each.kind != "doubt"
            is_whole = known.steps_within(each.words)[:1] == [each.words]
            return each.is_bare and not (
                is_whole or known.acts_on_objects(each.words) or known.objects_in(each.words)
            )

        return all(map(is_harmless, found))

    def _is_a_remark(
        self, lines: list[Line], found: list[list[Found]], at: int, words: Words, layout: _Layout
    ) -> bool:
        """For a sentence that could be a command. It may describe the step beside it, or stand apart."""
        line, objects = lines[at], self._known.objects_in(words)
        if self._steps_among(found[at]) or line.fenced:
            return False
        for near in (near for near in (at - 1, at + 1) if 0 <= near < len(lines)):
            for step in self._steps_among(found[near]):
                is_under_it = near < at and line.indent > lines[near].indent
                repeats_it = bool(objects) and step[0].split("-")[0] == words[0]
                if (is_under_it or repeats_it) and objects <= set(step):
                    return True
        touches = layout.first - 1 <= at <= layout.last + 1
        return not objects and len(words) >= _WORDS_OF_A_SENTENCE and not (touches and layout.has_bare_lines)

    def _in_row(self, line: Line) -> list[Found]:
        """Beside its step, a row may describe it, or give its effect as "holding a"."""
        found: list[Found] = []
        cells = line.text.strip("|").split("|")
        is_numbered = any(map(str.isdigit, cells[0]))
        for at, cell in enumerate(cells):
            here, steps = self._line_reader.read(cell.strip()), self._steps_among(found[-1:])
            title = "".join(line.titles[at : at + 1])
            if steps and here:
                whole = [each for each in self._known.steps_within(words_in(cell)) if each[1:] != steps[0]]
                first = here[0].words[0]
                is_an_effect = not here[1:] and (first in self._known.facts or first.endswith("ing"))
                is_a_description = not here[1:] and (first == steps[0][0] or here[0].kind == "command")
                is_free = (
                    not _STEP_COLUMN.search(title)
                    if title
                    else is_numbered and (is_an_effect or is_a_description)
                )
                if is_free and whole and title:
                    here = [] if whole == steps else [Found("doubt", whole[0])]
                elif is_free and not whole:
                    here = []
            found += here
        return found

    def _steps_among(self, found: list[Found]) -> list[Words]:
        return [each.words for each in found if each.kind == "step" and self._known.is_known(each.words)]

    def _unreadable(self, line: Line) -> BadStep:
        text = shortened(line.text, 200)
        return BadStep(text, f"{text!r} may or may not be a step", line=line.number)


def _description(words: Words) -> tuple[str, ...]:
    return verb_of(words[0]), *words[1:]


def _descriptions(step: Words) -> Iterator[tuple[str, ...]]:
    """Prose may leave out the last objects, as "unstacks c" does."""
    return (_description(step[:count]) for count in range(2, min(len(step), 12) + 1))


def _misnumbered(lines: list[Line], holding: list[int]) -> Iterator[int]:
    """Steps whose numbers give another order than their lines, or may be counts, as in "3 right"."""
    numbered = [at for at in holding if lines[at].order]
    for place, at in enumerate(numbered):
        order, before = lines[at].order, lines[numbered[place - 1]].order if place else ()
        begins_anew = order <= (1,) and (not place or at > numbered[place - 1] + 1)
        is_next = bool(before) and order[0] == before[0] + 1
        if not begins_anew and (order < before or ("count" in lines[at].mark and not is_next)):
            yield at
