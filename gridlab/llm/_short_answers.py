"""Verdicts and scores, as models write them."""

import re
from contextlib import suppress

from gridlab.errors import ReplyError
from gridlab.llm._parsing import strip_thinking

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
    text, scores = _SCALE.sub(" ", strip_thinking(reply)), set()
    for number, percent, out_of in (
        found.groups("") for found in _SCORE.finditer(text) if _is_offered(found)
    ):
        with suppress(ZeroDivisionError):
            whole = 100 if percent else float(out_of.replace(",", ".") or 1)
            scores.add(float(number.replace(",", ".")) / whole)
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
