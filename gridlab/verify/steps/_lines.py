"""From a reply to plain lines, each with the mark that its layout gave it."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

_AS_PLAIN = str.maketrans(
    {
        **dict.fromkeys("‐‑‒–—―−⁃", "-"),
        **dict.fromkeys("‘’‚‛‹›", "'"),
        **dict.fromkeys("“”„‟«»", '"'),
        **dict.fromkeys("→⇒⟶⟹➔➜➝➞➡⇨↦", " -> "),
        **dict.fromkeys("•◦▪‣·☐☑☒✅✓✔", " - "),
    }
)
_THINKING = re.compile(r"<(/?)(?:think|thinking|reasoning)>")
_TAG = re.compile(r"</?(?:li|ol|ul|br|p|b|i|code|pre|plan|answer|solution|output|s) ?/?>|<\|\w+\|>")
_HIDDEN = re.compile(r"<!--(?:(?!-->).)*+", re.DOTALL)
_PLANNER_LOG = re.compile(r"\[t=[\d.]+s, \d+ kb].*|(?:actual )?search time: [\d.]+s.*|ff: found legal plan.*")
_OPENS_JSON = re.compile(r'\[\s*["\[{]|\{\s*"')
_WORDS = re.compile(r'\[ *"[\w-]+"(?:, *"[\w-]+")* *]')
_JSON_TRIES = 20  # each failure may cost a whole pass
_ARGUMENT_KEYS = {"args", "arguments", "objects", "parameters", "params"}
_ORDER_KEYS = {"step", "index", "id"}
_REMARK_KEYS = {"reason", "reasoning", "why", "comment", "description", "explanation", "cost", "length"}
_NUMBER = r"\d{1,9}(?:[.:]\d{1,9}){0,2}"
_MARKS = {
    "heading": r"#{2,}|#(?= ?(?:step ?)?\d{1,9}[.:)-]| step)",
    "quote": r">",
    "number": rf"(?:(?:step|action) ?)+#?(?P<a>{_NUMBER})(?![\w.]\w)\s?[.):-]?"
    rf"|(?:t ?= ?|move )?(?P<b>{_NUMBER})s? ?[.):-]"
    rf"|[(\[](?P<c>{_NUMBER})s?[)\]]:?|#(?P<d>\d{{1,9}})\b|(?P<count>{_NUMBER}) ",
    "letter": r"(?:[a-z]|[ivx]+)[.)](?: |$)",
    "bullet": r"(?:[-+]|\[[ x]\]|\\item)(?: |$)",
}
_MARK = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _MARKS.items()))
_FENCE = re.compile(
    r"(?:`{3,}|~{3,})(?:(?:pddl|lisp|text|txt|plaintext|plain|json|python|plan|markdown|yaml|scheme|bash)$)?"
)
_RULE = re.compile(r"[:| ]*+-[-:| ]*+")


@dataclass(frozen=True)
class Line:
    """`mark` is "number", "bullet", "cell" and so on, or empty. `order` is the number in it."""

    number: int
    text: str
    mark: str = ""
    order: tuple[float, ...] = ()
    indent: int = 0
    fenced: bool = False
    titles: tuple[str, ...] = ()  # of a table's columns
    note: str = ""  # what a JSON object says beside its step


def plain(text: str) -> str:
    """In lower case, with plain dashes, quotes and spaces, and without what is invisible."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_AS_PLAIN)).translate(_AS_PLAIN)
        invisible = {
            ord(c): None for c in set(text) if unicodedata.category(c) in ("Cf", "Me") or c == "\ufe0f"
        }
        text = text.translate(invisible)
    return "\n".join(text.lower().splitlines())


def without_thinking(text: str) -> str | None:
    """Every line keeps its number. None if the thinking never ends."""
    first, *rest = _THINKING.split(text)
    pieces, is_open = [first], False
    for number, (closes, piece) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        if closes and (is_open or not number):  # some templates open the thinking themselves
            pieces[-1] = "\n" * pieces[-1].count("\n")
        elif not closes and is_open:
            piece = pieces.pop() + piece
        pieces.append(piece)
        is_open = not closes
    return None if is_open else " ".join(pieces)


def lines_of(text: str) -> Iterator[Line]:
    """Blank ones too. Each item of a JSON list is a line."""
    number, fenced, titles = 1, False, tuple[str, ...]()
    text = _HIDDEN.sub(lambda found: re.sub(r"(?m)^", "~~", found[0]), text)  # as if struck out
    for piece, items in _around_json(text):
        rows = piece.split("\n")
        for item in items or ():
            yield replace(item, number=number, text=_undecorated(plain(item.text).replace("\n", " , ")))
        for at, row in enumerate(rows if items is None else ()):
            fenced ^= len(_FENCE.findall(row)) % 2 == 1
            bare = "" if _PLANNER_LOG.match(row) else _undecorated(_FENCE.sub(" ", row.rstrip()))
            if (
                "|" in bare
                and "|" in (below := "".join(rows[at + 1 : at + 2]))
                and _RULE.fullmatch(below.strip())
            ):
                titles = tuple(title.strip() for title in bare.strip("|").split("|"))
                yield Line(number + at, bare, "titles")
            elif "|" in bare:
                is_ordered = not titles or titles[0] in ("#", "step", "no.", "")
                order = _order(bare.strip("|").split("|")[0].strip()) if is_ordered else ()
                yield Line(number + at, bare, "row", order, titles=titles)
            else:
                titles = ()
                yield _marked(Line(number + at, bare, indent=len(row) - len(row.lstrip()), fenced=fenced))
        number += len(rows) - 1


def _undecorated(row: str) -> str:
    row = re.sub(r"^\s*\*\s", "- ", _TAG.sub(" , ", row))
    row = re.sub(r"(?<=[*`\"'])\s+(?=[*`\"'])", " , ", " ".join(row.split()))  # "up" "left" are two
    return re.sub(r"\*|`|(?<!\w)_+|(?<![\W_])_+(?!\w)", "", row).strip(" ,")


def _marked(line: Line) -> Line:
    marks, order, position = list[str](), tuple[float, ...](), 0
    while len(marks) < 8 and (found := _MARK.match(line.text, position)):
        name = next(name for name in _MARKS if found[name] is not None)
        if name == "number" and "number" in marks and found["count"]:
            break
        if name == "number" and not order:
            digits = next(filter(None, found.group("a", "b", "c", "d", "count")))
            order = tuple(map(float, digits.split(":"))) if digits.count(".") < 2 else ()
            name = "count" if found["count"] and digits.isdigit() else name
        marks.append(name)
        position = len(line.text) - len(line.text[found.end() :].lstrip(" ,"))
    text = line.text[position:]
    mark = " ".join(dict.fromkeys(marks)) + (":" if text.endswith(":") else "")
    return Line(line.number, text, mark, order, line.indent, line.fenced)


def _around_json(text: str) -> Iterator[tuple[str, list[Line] | None]]:
    """The pieces of the text, and for those that are JSON their steps."""
    done, position, failures = 0, 0, 0
    while failures < _JSON_TRIES and (opening := _OPENS_JSON.search(text, position)):
        try:
            data, end = json.JSONDecoder(object_pairs_hook=_object).raw_decode(text, opening.start())
            items = _items(data)
        except (ValueError, RecursionError):
            position, failures = opening.start() + 1, failures + 1
            continue
        # ["stack", "a", "b"] is one step in brackets, and stack["a", "b"] is a call.
        if not (
            _WORDS.fullmatch(text, opening.start(), end)
            or text[opening.start() - 1 : opening.start()].isalnum()
        ):
            yield text[done : opening.start()], None
            yield text[opening.start() : end], items
            done = end
        position = end
    yield text[done:], None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(data := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key would lose a step")
    return data


def _order(number: Any) -> tuple[float, ...]:
    return (float(number),) if re.fullmatch(r"[0-9]{1,9}", str(number)) else ()


def _items(data: Any) -> list[Line]:
    if isinstance(data, list):
        return [_item_line(each) for each in data]
    lists = [
        key for key in data.keys() & {"plan", "steps", "actions", "moves"} if isinstance(data[key], list)
    ]
    is_wrapper = len(lists) == 1 and data.keys() - set(lists) <= _REMARK_KEYS | {"id"}
    return _items(data[lists[0]]) if is_wrapper else [_item_line(data)]


def _item_line(data: Any) -> Line:
    fields = data if isinstance(data, dict) else {}
    order = next((_order(fields[key]) for key in sorted(fields.keys() & _ORDER_KEYS, reverse=True)), ())
    note = "; ".join(str(fields[key]) for key in fields.keys() & _REMARK_KEYS)
    return Line(0, _item(data), "item", order, note=plain(note))


def _item(data: Any) -> str:
    if isinstance(data, list):
        return f"({' '.join(map(str, data))})"
    if isinstance(data, dict):
        names = [data[key] for key in data.keys() & {"action", "name", "move"}]
        things = [data[key] for key in data.keys() & _ARGUMENT_KEYS]
        unused = data.keys() - {"action", "name", "move", *_ARGUMENT_KEYS, *_ORDER_KEYS, *_REMARK_KEYS}
        if len(names) == 1 and len(things) <= 1 and not unused and all(isinstance(t, list) for t in things):
            return _item([*names, *things[0]]) if things else str(names[0])
        return f"(json {' '.join(data)})"
    return str(data) or "(empty)"
