"""From a model's raw text to data. An answer that is in doubt is refused."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from gridlab.errors import ReplyError
from gridlab.text import shortened
from gridlab.world import Cell

_THINK_OPENS = re.compile(r"<(?:think|thinking|reasoning)>", re.IGNORECASE)
_THINK_CLOSES = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_STRING = r'"(?:[^"\\\n]|\\.)*"'
# Passed over whole, or each escaped quote in an unclosed string would begin a new search to the line's end.
_STRING_OR_ESCAPE = rf'{_STRING}|\\["\\]'
_INSIDE_BRACKETS = re.compile(rf"{_STRING_OR_ESCAPE}|[][{{}}]")
_NOT_QUITE_JSON = re.compile(
    rf"{_STRING_OR_ESCAPE}|'[^'\n]*'|//[^\n]*|#[^\n]*|,(?=\s*[]}})])|[()]|\b(?:True|False|None)\b"
)
_AS_JSON = {"(": "[", ")": "]", "True": "true", "False": "false", "None": "null"}
_LIST_GAP = re.compile(r"[\s,;`*-]*(?:(?:and|then|und|dann)\b[\s,`*-]*)*(?:\d+[.)]\s*)?")
_ANNOUNCES_AN_ANSWER = re.compile(r"final|answer|actually|correct|antwort", re.IGNORECASE)
_OPENING = re.compile(r"[\[{]")
# Brackets without such a sign are prose, as {name} and [row, column] are.
_SIGN_OF_AN_OBJECT = re.compile(r"[\"':]|^\{\s*\}$")
_SIGN_OF_CELLS = re.compile(r"\d|true|false|^[][\s]*$|:\s*\[")
_MAX_NESTING = 30


class _Span(NamedTuple):
    start: int
    end: int
    text: str


def strip_thinking(reply: str) -> str:
    """What follows the model's thinking. If the thinking never ends, there is no answer, only drafts."""
    answer = _THINK_CLOSES.split(reply)[-1]
    if _THINK_OPENS.search(answer):
        raise ReplyError(
            "The reply stops inside <think>, before any answer.", advice="Think less, then answer."
        )
    return answer.strip()


def answer_text(reply: str) -> str:
    text = strip_thinking(reply)
    if text:
        return text
    raise ReplyError("The reply is empty.", advice="Give an answer.")


def parse_json(reply: str) -> Any:
    """The last JSON object in a reply or, if it has none, the last array."""
    pieces = [span.text for span in _bracketed(answer_text(reply))]
    objects = [piece for piece in pieces if piece[0] == "{" and _SIGN_OF_AN_OBJECT.search(piece)]
    candidates = objects or [piece for piece in pieces if piece[0] == "["]
    if not candidates:
        raise ReplyError("The reply holds no JSON.", advice="Answer with JSON.")
    return _decode(candidates[-1])


def parse_coordinates(reply: str) -> list[Cell]:
    """The cells in a reply such as `[[0, 1], [2, 3]]`. Of several lists, the last is the answer."""
    text = answer_text(reply)
    spans = [span for span in _bracketed(text) if _SIGN_OF_CELLS.search(span.text)]
    if not spans:
        raise ReplyError(
            "The reply holds no list of cells.", advice="Answer with a JSON array such as [[0, 1]]."
        )
    lists = [span for span in spans if not _is_lone(span.text)]
    lone = [span for span in spans if not lists or span.start > lists[-1].start]
    cells = [cell for span in lone if "," in span.text for cell in _cells(_decode(span.text))]
    if lists:
        # A lone pair after a list is a remark on it, as in "[[0, 1], [2, 3]], since the dog is at [0, 1]".
        answer = _cells(_decode(lists[-1].text))
        is_a_correction = lone and _ANNOUNCES_AN_ANSWER.search(text, lists[-1].end, lone[-1].start)
        if cells == answer or (set(cells) <= set(answer) and not is_a_correction):
            return answer
    else:
        gaps = [text[one.end : following.start] for one, following in pairwise(lone)]
        if len(cells) == len(lone) and all(map(_LIST_GAP.fullmatch, gaps)):
            return cells
    raise ReplyError(
        "It is unclear which cells are the answer.", advice="Give one JSON array such as [[0, 1]]."
    )


def _is_lone(piece: str) -> bool:
    """Return whether it is a flat list such as [0, 1], and so at most one cell."""
    return piece[0] == "[" and not re.search(r"[\[({]", piece[1:]) and bool(piece[1:-1].strip())


def _bracketed(text: str) -> Iterator[_Span]:
    """Yield each outermost [...] or {...} in the text."""
    opening = _OPENING.search(text)
    while opening:
        end = _end_of_brackets(text, opening.start())
        yield _Span(opening.start(), end, text[opening.start() : end])
        opening = _OPENING.search(text, end)


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in _INSIDE_BRACKETS.finditer(text, start):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        if depth > _MAX_NESTING:
            raise ReplyError("The reply nests its brackets too deeply.", advice="Answer with plain JSON.")
        if depth == 0:
            return token.end()
    raise ReplyError("The reply is cut off: a bracket is never closed.", advice="Give the whole answer.")


def _decode(piece: str) -> Any:
    """JSON, and the near misses that have one meaning: tuples, comments, single quotes, trailing commas."""

    def repair(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "'":
            return json.dumps(token[1:-1])
        return token if token[0] in '"\\' else _AS_JSON.get(token, "")

    try:
        # Twice, as a comment can hide that a comma is the last one.
        return json.loads(_NOT_QUITE_JSON.sub(repair, _NOT_QUITE_JSON.sub(repair, piece)))
    except (ValueError, RecursionError):
        raise ReplyError(
            f"{shortened(piece, 80)} is not valid JSON.", advice="Answer with valid JSON."
        ) from None


def _cells(data: Any) -> list[Cell]:
    if isinstance(data, dict) and _row_and_col(data) is None:
        lists = [value for value in data.values() if isinstance(value, list)]
        if len(lists) != 1:
            raise ReplyError(
                "The reply is an object, not a list.", advice="Answer with an array such as [[0, 1]]."
            )
        data = lists[0]
    if isinstance(data, dict) or (data and not any(isinstance(part, list | dict) for part in data)):
        data = [data]
    return [to_cell(part) for part in data]


def _row_and_col(data: dict[str, Any]) -> list[Any] | None:
    """x and y are not taken: models use them in both orders."""
    named = {key.lower().replace("column", "col"): value for key, value in data.items()}
    if {"row", "col"} <= named.keys():
        return [named["row"], named["col"]]
    return None


def to_cell(data: Any) -> Cell:
    pair = _row_and_col(data) if isinstance(data, dict) else data
    if isinstance(pair, list | tuple) and len(pair) == 2:
        whole = [re.fullmatch(r"\s*(-?\d{1,9})(\.0*)?\s*", str(part)) for part in pair]
        if whole[0] and whole[1]:
            return int(whole[0][1]), int(whole[1][1])
    raise ReplyError(
        f"{shortened(json.dumps(data), 80)} is not a cell. A cell is [row, column], in whole numbers."
    )


_NUMBER = r"-?\d*[.,]?\d+"
_SCORE = re.compile(rf"(?<![\w.,])({_NUMBER})(?:\s*(?:(%|percent)|(?:/|out of|von)\s*({_NUMBER})))?")
_LOOK_AROUND = 120
_OPENS_A_LINE = re.compile(r"(?:^|\n)[^\w\n]*(?:(?:about|around|roughly|probably) )?$", re.IGNORECASE)
_ANNOUNCES_A_SCORE = re.compile(
    r"\b(?:scores?|rate|rating|answer|probability|likelihood|chance|confidence|give|say|scale|bewertung|antwort)\b"
    r"(?:[^.\n\d]*(?:\bis|\bbe|[:=]))?(?:\W+(?:it|this|them|of|at|an?|about|as))*[^\w.]*$",
    re.IGNORECASE,
)
# "1 step is missing" counts something, and "1. Go to the dog" numbers a list.
_ENDS_A_SCORE = re.compile(
    r"[*_`\"')\]]*(?:[.!]?[*_`\"'}\s]*(?:\n|$)|,? (?:as|because|since|da|weil)\b| [-–—(])"
)
_GOES_ON_AS_A_SCORE = re.compile(r"[*_`\"')\]]*(?:[.,;:!](?!\S)|\s+(?:likely|chance|probability|sure)\b)")
_SCALE = re.compile(r"\(?(?:from|between|of)? ?\b0(?:\.0)? ?(?:to|and|-|–) ?1(?:\.0)?\b\)?")
# "No idea" and "true or false" are no verdicts.
_VERDICT = re.compile(
    r"(?:^|[:\n]|answer is)[^\w:\n]*(true|false|yes|no(?! +(?!it\b|the\b)\w))\b(?! *(?:or\b|/))"
)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


def parse_truth(reply: str) -> bool:
    """ "True.", "**No**, because ..." or "Answer: yes"."""
    text = strip_thinking(reply).lower()
    alone = {_TRUTH[word] for word in _VERDICT.findall(text)}
    if len(alone) != 1:
        raise ReplyError("The reply is neither true nor false.", advice="Answer with one of those words.")
    return alone.pop()


def parse_score(reply: str) -> float:
    """A number from 0 to 1, from "0.8", "Score: 8 out of 10" or "80%", but not from "Step 1 is wrong"."""
    text = _SCALE.sub(" ", strip_thinking(reply))
    scores = set()
    for found in filter(_is_offered, _SCORE.finditer(text)):
        number, percent, out_of = (part.replace(",", ".") for part in found.groups(""))
        whole = 100 if percent else float(out_of or 1)
        if whole:
            scores.add(float(number) / whole)
    if len(scores) != 1 or not 0 <= min(scores) <= 1:
        raise ReplyError("The reply holds no single score from 0 to 1.", advice="Answer with one number.")
    return scores.pop()


def _is_offered(found: re.Match[str]) -> bool:
    before = found.string[max(0, found.start() - _LOOK_AROUND) : found.start()]
    after = found.string[found.end() : found.end() + _LOOK_AROUND]
    opens = _OPENS_A_LINE.search(before if found.start() <= _LOOK_AROUND else f"x{before}")
    if not (opens or _ANNOUNCES_A_SCORE.search(before)):
        return False
    numbers_a_list = opens and found[0].isdigit()
    return bool(_ENDS_A_SCORE.match(after) or (not numbers_a_list and _GOES_ON_AS_A_SCORE.match(after)))
