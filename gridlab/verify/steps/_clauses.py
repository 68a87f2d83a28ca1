"""One line, in clauses. Each is a step, a remark, or in doubt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gridlab.verify.steps._words import Vocabulary, Words, english, words_in

_ONE_BRACKET = re.compile(r"\([\w -]+\)")
_CALL = re.compile(r"(?<![\w-])([\w-]+)[(\[]([^()\[\]]*)[)\]]")
_WRAPPER = re.compile(r"^\( ?:?(plan|solution)(?::|(?= ?(?:\(|$)))")
_PIECE = re.compile(
    r"(?P<group>\([^()\[\]]*\)|\[[^()\[\]]*\])"
    r"|(?P<joint>(?<!\S)\d{1,9}[.)](?= )|[.!?](?!\w)|[,;]|[-=]*>|(?<![\w-])(?:and|then)(?![\w-]))"
    r"|(?P<aside>(?<!\S)-+(?!\S)|:)"
)
_COMMENT = re.compile(r"(?:^| )(?:#|//|%)|^;|(?<=\)) ;")
_BANNER = re.compile(r"\[(?:(?:query|final|plan|solution|answer|begin|start|end)[ _]?){1,3}]")  # [PLAN_END]
_LIST = re.compile(r"\[([^\[\],]*,(?=[^\[\]]*\w [\w-])[^\[\]]*)]")  # [pick-up a, stack a b]
_IDIOM = re.compile(
    r"(?<![\w-])(?:(?:you're|you are|that's|all) right|to (?:achieve|reach) the goal|follow these steps"
    r"|let(?:'s| me) (?:break|solve|think) (?:this|it)(?: down| through)?(?: step.by.step)?)(?=[.,:!]|$)"
)
_MOST_WORDS = 100  # of a step that is compared with each remark beside it
_COUNT = re.compile(r"[x×]\d+|\d+[x×]|×")


class Found(NamedTuple):
    """A "step" may be a bad one. "terse" and "command" are left to the layout to decide."""

    kind: Literal["step", "doubt", "terse", "command"]
    words: Words
    is_bare: bool = False


@dataclass
class _Part:
    words: Words
    bracket: str = ""
    is_set_off: bool = False  # by a dash or a colon


@dataclass
class _Clause:
    joint: str
    parts: list[_Part] = field(default_factory=list)


class LineReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._known = vocabulary

    def read(self, text: str) -> list[Found]:
        if not text:
            return []
        if _ONE_BRACKET.fullmatch(text) and self._known.is_known(words := words_in(text)):  # most lines
            return [Found("step", words)]
        text = _BANNER.sub(lambda found: found[0] if self._known.is_known(words_in(found[0])) else "", text)
        text = _IDIOM.sub("so", text)
        wrapper = _WRAPPER.match(text)
        text = text[wrapper.end() :].strip() if wrapper and wrapper[1] not in self._known.actions else text
        text, doubts = self.without_comment(_LIST.sub(r", \1 ,", _CALL.sub(self._as_group, text)))
        if text == "...":
            return [Found("doubt", [text])]
        if "~~" in text or text.count("(") > text.count(")"):  # struck out, or broken off
            return [Found("doubt", words_in(text))] if words_in(text) else []
        found: list[Found] = []
        in_a_sentence = False
        for clause in self._without_facts(self._clauses(text)):
            in_a_sentence &= clause.joint not in (".", "!", "?", ";")
            new = self._with_steps(clause) or self._without_steps(clause, in_a_sentence, bool(found))
            if (
                in_a_sentence and new and new[0].is_bare and clause.joint != "then"
            ):  # "Never, ever, stack a b"
                new = [Found("doubt", new[0].words)]
            in_a_sentence = (
                not new and not found and any(self._known.without_lead_in(p.words) for p in clause.parts)
            )
            found += new
        return found + doubts

    def _as_group(self, call: re.Match[str]) -> str:
        """stack(a, b) is (stack a b), but block(s) is a word."""
        return call[0] if call[2] == "s" and "s" not in self._known.objects else f" ({call[1]} {call[2]})"

    def without_comment(self, text: str) -> tuple[str, list[Found]]:
        """After a step, "; (throw a)" is a comment in PDDL, and the next step in English."""
        if not (sign := _COMMENT.search(text := text.strip())):
            return text, []
        code, rest = text[: sign.start()], text[sign.end() :].strip(" ;")
        words = words_in(rest.split(";")[0])
        is_a_step = rest[:1] in ("(", "[") and words and words[0] not in self._known.facts
        is_a_list = ";" in code or words[:1] == ["then"]
        return code, [Found("doubt", words)] if code and ";" in sign[0] and words and (
            is_a_step or is_a_list
        ) else []

    def _clauses(self, text: str) -> list[_Clause]:
        clauses, position, is_set_off = [_Clause("")], 0, False

        def add(piece: str, bracket: str = "") -> None:
            nonlocal is_set_off
            if words := words_in(piece):
                clause, before = clauses[-1], clauses[-2].parts[-1] if clauses[1:] else None
                is_an_object = words[0] in self._known.objects and not self._known.is_known(words)
                goes_on = clause.joint in (",", "and") and not (clause.parts or bracket) and is_an_object
                if before and goes_on and not before.bracket:  # "stack a, b"
                    before.words += words
                    clauses.pop()
                else:
                    clause.parts.append(_Part(words, bracket, is_set_off))
                is_set_off = False

        for piece in _PIECE.finditer(text):
            is_an_object = piece[0].rstrip(".)") in self._known.objects
            add(text[position : piece.end() if is_an_object and piece[0][0].isdigit() else piece.start()])
            position = piece.end()
            if piece["group"]:
                add(piece[0], piece[0][0])
            elif piece["aside"]:
                is_set_off = True
            elif clauses[-1].parts:
                clauses.append(_Clause(piece[0]))
            elif piece[0] != ",":
                clauses[-1].joint = piece[0] if piece[0] == "then" else clauses[-1].joint + " "
        add(text[position:])
        return [clause for clause in clauses if clause.parts]

    def _without_facts(self, clauses: list[_Clause]) -> Iterator[_Clause]:
        """ "clear a" is a fact after "State:" or "we need to", and a bad step elsewhere."""
        known, lists_facts = self._known, False

        def is_a_fact(words: Words) -> bool:
            bare = known.without_lead_in(words)
            is_an_aim = "need" in words[: len(words) - len(bare)]
            if not bare or any(map(known.action_in, bare)):
                return False
            return (lists_facts or is_an_aim) and (bare[0] in known.facts or bare[0] in known.objects)

        for clause in clauses:
            lists_facts &= clause.joint in (",", "and")
            kept = []
            for part in clause.parts:
                kept += [] if is_a_fact(part.words) else [part]
                lists_facts |= not english("state").isdisjoint(part.words)
            yield _Clause(clause.joint, kept)

    def _with_steps(self, clause: _Clause) -> list[Found]:
        """The steps of a clause, and any doubt about the words that describe them."""
        steps = {at: step for at in range(len(clause.parts)) if (step := self._bracketed(clause.parts, at))}
        if not steps or not any(self._known.is_known(step.words) for step in steps.values()):
            for at, part in enumerate(clause.parts):
                words = self._known.without_lead_in(part.words)
                if not part.bracket and self._known.is_known(words):
                    steps = {
                        key: step for key, step in steps.items() if not self._restates(step.words, words)
                    }
                    steps[at] = Found("step", words, is_bare=True)
                    break
        found: list[Found] = []
        nearest = steps[min(steps)] if steps else None
        for at, part in enumerate(clause.parts if nearest else ()):
            nearest = steps.get(at, nearest)
            if at in steps:
                found += self._split(steps[at], part.bracket)
            elif nearest and self._is_doubtful_beside(nearest, clause.parts, at, at + 1 in steps):
                found.append(Found("doubt", part.words))
        return found

    def _restates(self, note: Words, step: Words) -> bool:
        """As "remove c from a" does for "unstack c a"."""
        things = [word for word in note[1:] if word not in english("link")]
        return things == step[1:] and len(things) < len(note[1:])

    def _bracketed(self, parts: list[_Part], at: int) -> Found | None:
        known, part = self._known, parts[at]
        words, step = part.words, Found("step", part.words)
        if not part.bracket or known.is_known(words):
            return step if part.bracket else None
        before = next((each for each in parts[max(0, at - 8) : at][::-1] if not each.bracket), None)
        lead = known.without_lead_in(before.words) if before else []
        if all(word[0].isdigit() for word in words):  # a duration or a cell, but "(2)" may be a count
            may_count = part.bracket == "(" and not words[1:] and words != ["1"]
            return Found("doubt", words) if may_count and at else None
        if words[0].isdigit() and words[1] in ("steps", "moves", "cells", "squares") and at:
            return Found("doubt", words) if self._follows_a_move(parts, at) else None
        if lead and (lead[-1] in english("before_a_fact") or words[0] in known.facts):
            return None
        if known.acts_on_objects(words) or known.is_terse(words):
            return step
        is_short = len(words) < 4 and words[0] != "note" and part.bracket == "("
        return step if not at and (is_short or known.may_command(words)) else None

    def _follows_a_move(self, parts: list[_Part], at: int) -> bool:
        return self._known.takes_nothing(parts[at - 1].words[-1])

    def _split(self, step: Found, bracket: str) -> Iterator[Found]:
        """ "up up down" is three steps, and so is [up, up, down]."""
        if bracket != "(" and all(map(self._known.takes_nothing, step.words)):
            return (step._replace(words=[word]) for word in step.words)
        return iter([step])

    def _is_doubtful_beside(self, step: Found, parts: list[_Part], at: int, leads: bool) -> bool:
        known, part = self._known, parts[at]
        words = known.without_lead_in(part.words)
        if len(step.words) > _MOST_WORDS:
            return True
        if any(word in english("repetition") or _COUNT.fullmatch(word) for word in part.words):
            return True
        if (
            leads
            and not english("denial").isdisjoint(part.words[-2:])
            and part.words[-2:] != ["after", "that"]
        ):
            return True
        if part.bracket:  # it wasn't taken for a step
            is_like_the_step = not step.is_bare and bool(words) and known.may_command(words)
            return is_like_the_step or any(
                each != step.words for each in known.steps_within(words) if each[1:]
            )
        if not words:
            return False
        if words == step.words:
            return step.is_bare
        if any(each != step.words and each[1:] != step.words for each in known.steps_within(words)):
            return True
        is_of_the_step = known.objects_in(words) <= set(step.words)
        if (
            known.is_known(words)
            and words[0] != step.words[0]
            and known.objects_in(words) - set(step.words[:1])
        ):
            return True
        if known.is_terse(words):  # "- throw a" could be the next step, unless steps stand in brackets
            return step.is_bare or not part.is_set_off or leads or not is_of_the_step
        return (known.acts_on_objects(words) or known.may_command(words)) and not is_of_the_step

    def _without_steps(self, clause: _Clause, in_a_sentence: bool, follows_a_step: bool) -> list[Found]:
        known, found = self._known, []
        for at, part in enumerate(clause.parts):
            if not (words := known.without_lead_in(part.words)):
                continue
            lead_in = {clause.joint if not at else "", *part.words[: len(part.words) - len(words)]}
            is_announced = not (english("sequence") | {"followed"}).isdisjoint(lead_in)
            if part.bracket:
                is_a_cell = not (at or follows_a_step or in_a_sentence) and words[0][0].isdigit()
                found += (
                    [Found("doubt", words)]
                    if is_a_cell or known.steps_within(words) or known.may_command(words)
                    else []
                )
            elif known.acts_on_objects(words):
                found.append(Found("step", words, is_bare=True))
            elif known.hides_a_step(words):
                found.append(Found("doubt", words))
            elif in_a_sentence and not (is_announced or part.is_set_off):
                is_a_command = known.may_command(words) and known.objects_in(words)
                found += [Found("command", words)] if is_a_command else []
            elif known.is_terse(words):
                found.append(Found("doubt" if is_announced else "terse", words))
            elif known.may_command(words):
                found.append(Found("doubt" if is_announced or follows_a_step else "command", words))
        return found
