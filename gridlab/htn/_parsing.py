"""Reading and cleaning a model's subtasks."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from gridlab.errors import ReplyError
from gridlab.llm import parse_json, strip_thinking

MAX_SUBTASKS = 60
_LONGEST_SUBTASK = 300
_MARKER = re.compile(r"\s*(?:\*\*)?(?:(?:step|subtask)\s*\d+\s*[.):-]?|\d+[.):]|[-*•+–]\s)(?:\*\*)?\s*", re.I)


def parse_subtasks(reply: str) -> list[str]:
    """The subtasks in a JSON list, or in a numbered or bulleted one. Prose around the list is left out."""
    text = strip_thinking(reply)
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("```")]
    listed = [(marker, line) for line in lines if (marker := _MARKER.match(line))]
    if not listed or re.search(r'^\s*[\[{]\s*(?:["\'{]|$)', text, re.M):
        return _from_json(parse_json(text) if re.search(r"[\[{]", text) else None)
    # Deeper items explain the one above them.
    margin = min(len(line) - len(line.lstrip()) for _, line in listed)
    return [
        re.sub(r"\*\*|`", "", line[marker.end() :]).strip()
        for marker, line in listed
        if len(line) - len(line.lstrip()) <= margin + 1
    ]


def _from_json(data: Any) -> list[str]:
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        data = lists[0] if len(lists) == 1 else None
    if not isinstance(data, list):
        raise ReplyError("The reply holds no list of subtasks.", advice="Answer with a numbered list.")
    return [_words(item) for item in data]


def _words(item: Any) -> str:
    """["pick", "flower"] and {"step": 1, "task": "pick flower"} say what "pick flower" says."""
    if isinstance(item, dict):
        item = [value for value in item.values() if not isinstance(value, int | float)]
    if isinstance(item, list):
        return " ".join(part if isinstance(part, str) else json.dumps(part) for part in item)
    if not isinstance(item, str):
        raise ReplyError(f"{json.dumps(item)} is not a subtask.", advice="Write each subtask in words.")
    return item


def plain(text: str) -> str:
    """One spelling for "Go to the dog." and "go to dog"."""
    return " ".join(word for word in re.findall(r"\w+", text.casefold()) if word != "the")


def cleaned(subtasks: Iterable[str], above: Iterable[str], may_repeat: Callable[[str], bool]) -> list[str]:
    """Without blanks and stutters. Raises if that leaves nothing, or one of the tasks `above`."""
    kept: list[str] = []
    for text in (" ".join(subtask.split()) for subtask in subtasks):
        if len(kept) >= MAX_SUBTASKS or len(text) > _LONGEST_SUBTASK:
            raise ReplyError(f"the limit is {MAX_SUBTASKS} subtasks of {_LONGEST_SUBTASK} characters")
        if plain(text) and (not kept or plain(text) != plain(kept[-1]) or may_repeat(text)):
            kept.append(text)
    if not kept:
        raise ReplyError("it has no subtasks")
    enclosing = set(map(plain, above))
    if circular := [text for text in kept if plain(text) in enclosing]:
        raise ReplyError(f"{circular[0]!r} is the task itself, or one that contains it")
    return kept
