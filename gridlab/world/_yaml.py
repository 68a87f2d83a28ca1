"""YAML and JSON text as plain data, read the way its author meant it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from gridlab.errors import WorldError

MAX_DEPTH = 20
# More than a 256x256 world needs, with every wall built and something in every cell.
MAX_VALUES = 2_000_000
_TEXT_KEYS = ("text", "en", "de", "icon", "name", "system_prompt")
_QUOTE_IT = "Put the text in quotes."
_USUAL_CAUSES = {
    "\t": " Indent with spaces, not tabs.",
    "\xa0": " Retype the no-break spaces there as ordinary ones.",
    "```": " Remove the lines with ```.",
    r"[a-z]:[\w\[{(]": " Put a space after each colon.",
    r"(?:text|colou?r|en|de|icon): (?:[^,}\"'\n]*(?:: |#)|[*&!%@`|>?-])": f" {_QUOTE_IT}",
}
_PLAIN_TAG = re.compile(r"tag:yaml.org,2002:(?:str|int|float|bool|null|seq|map)")
_ROUND_BRACKETS = re.compile(r"\([\d\s,()-]+\)")
# "Room # 3" is one text, whereas "Gate # to the north" has a comment.
_NUMBER_SIGN = re.compile(r" ?# ?\S*\d\S*\s*$")


def parse_json(text: str) -> Any:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        refuse_repeats(key for key, _ in pairs)
        return dict(pairs)

    try:
        return json.loads(text, object_pairs_hook=mapping)
    except (ValueError, RecursionError) as error:
        raise WorldError(
            f"not valid JSON: {error}. JSON has double quotes and cells like [0, 1], and no "
            "comments or trailing commas."
        ) from None


def parse_yaml(text: str) -> Any:
    """Scalars stay text, except under `npc`: YAML would turn a sign `No` into False, `12:30` into 750."""
    try:
        return _Builder(text).build()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        typed = "\n".join(text.splitlines()[max(line - 1, 0) : line + 1])
        hints = "".join(hint for sign, hint in _USUAL_CAUSES.items() if re.search(sign, typed))
        raise WorldError(f"line {line + 1} is not valid YAML: {error.problem}.{hints}") from None
    except yaml.YAMLError as error:
        raise WorldError(f"not valid YAML: {error}. Save the file as UTF-8 text.") from None


def refuse_repeats(keys: Iterable[str], where: str = "") -> None:
    """Both parsers would silently keep only the last of two equal keys."""
    seen = set()
    for key in keys:
        if key in seen:
            raise WorldError(f"{where}the key {key!r} appears twice. Merge the two.")
        seen.add(key)


@dataclass(slots=True)
class _Collection:
    """A list or a mapping that is being read. A mapping's `parts` are its keys and values in turn."""

    start: Any
    values_before: int
    typed: bool
    parts: list[Any] = field(default_factory=list)

    @property
    def key(self) -> str:
        """The key whose value comes next, if any."""
        waits = len(self.parts) % 2 and isinstance(self.start, yaml.MappingStartEvent)
        return str(self.parts[-1]).lower() if waits else ""


class _Builder:
    """Builds the data from the parser's events, which show how a value was typed and what an alias costs."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.splitlines()
        self._open = [_Collection(None, 0, typed=False)]
        self._anchored: dict[str, tuple[Any, int]] = {}  # each with the values that it stands for
        self._anchors_on_texts: dict[str, Any] = {}
        self._values = 0

    def build(self) -> Any:
        for event in yaml.parse(self._text, Loader=yaml.CSafeLoader):
            self._values += 1
            if (tag := getattr(event, "tag", None)) and not _PLAIN_TAG.fullmatch(tag):
                raise _error(event, f"YAML takes {tag} for a tag. {_QUOTE_IT}")
            if isinstance(event, yaml.ScalarEvent):
                self._add(self._scalar(event), event.anchor, len(event.value))
            elif isinstance(event, yaml.CollectionStartEvent):
                outer = self._open[-1]
                typed = outer.typed or (len(self._open) == 2 and outer.key == "npc")
                self._open.append(_Collection(event, self._values, typed))
                if event.anchor:  # an alias inside its own anchor never ends
                    self._anchored[event.anchor] = None, MAX_VALUES
            elif isinstance(event, yaml.CollectionEndEvent):
                done = self._open.pop()
                self._add(_finished(done), done.start.anchor, self._values - done.values_before)
            elif isinstance(event, yaml.AliasEvent):
                self._alias(event)
            if self._values > MAX_VALUES or len(self._open) > MAX_DEPTH + 1:
                limit = f"the YAML expands past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels"
                raise _error(event, f"{limit}. Write the values out, without aliases (*name) of aliases.")
        for anchor, event in self._anchors_on_texts.items():
            raise _error(event, f"YAML takes &{anchor} for an anchor. {_QUOTE_IT}")
        if len(documents := self._open[0].parts) > 1:
            raise WorldError("the file holds several YAML documents. Remove the --- between them.")
        return documents[0] if documents else None

    def _add(self, value: Any, anchor: str | None, size: int) -> None:
        self._open[-1].parts.append(value)
        if anchor:
            self._anchored[anchor] = value, size

    def _alias(self, event: Any) -> None:
        if event.anchor not in self._anchored:
            raise _error(event, f"YAML takes *{event.anchor} for an alias. {_QUOTE_IT}")
        value, size = self._anchored[event.anchor]
        self._values += size
        self._anchors_on_texts.pop(event.anchor, None)
        self._add(value, None, 0)

    def _scalar(self, event: Any) -> Any:
        text, outer = event.value, self._open[-1]
        if text.isdigit() and outer.start and outer.start.flow_style and not (outer.typed or event.tag):
            return text  # nearly all of a large world
        is_text = outer.key in _TEXT_KEYS
        if event.style or (event.tag or "").endswith("str"):
            return text
        if is_text or (not text and outer.key in ("colour", "color")):
            self._check_text(event)
        if text in ("", "~", "null") or (text in ("Null", "NULL") and not is_text):
            return None
        if not is_text and _ROUND_BRACKETS.fullmatch(text):
            return _in_square_brackets(text)
        return _typed(text) if outer.typed else text

    def _check_text(self, event: Any) -> None:
        end = event.end_mark
        rest = self._lines[end.line][end.column :] if end.line < len(self._lines) else ""
        touches_a_word = re.match(r" *#\S", rest) and (not event.value or self._open[-1].key == "text")
        if touches_a_word or _NUMBER_SIGN.match(rest):
            raise _error(event, f"YAML takes the # for a comment. {_QUOTE_IT}")
        if event.anchor:
            self._anchors_on_texts[event.anchor] = event


def _finished(collection: _Collection) -> Any:
    is_mapping, parts = isinstance(collection.start, yaml.MappingStartEvent), collection.parts
    if collection.start.flow_style and any(type(part) is str and part[:1] == "(" for part in parts):
        parts = _rejoined(parts, is_mapping)
    if not is_mapping:
        return parts
    keys = list(map(str, parts[::2]))
    refuse_repeats(keys, f"line {collection.start.start_mark.line + 1}: ")
    mapping = dict(zip(keys, parts[1::2], strict=False))
    merged = mapping.pop("<<", [])
    for other in merged if isinstance(merged, list) else [merged]:
        if not isinstance(other, dict):
            raise _error(collection.start, "<< needs a mapping to merge.")
        mapping = other | mapping
    return mapping


def _rejoined(parts: list[Any], is_mapping: bool) -> list[Any]:
    """Inside [...] and {...}, YAML splits the cell (0, 1) at its comma."""
    joined: list[Any] = []
    unclosed = ""
    for part in parts:
        if unclosed or re.fullmatch(r"\([\d\s(-]+", str(part)):
            unclosed += "" if part is None else f", {part}" if unclosed else part
            if unclosed.count("(") <= unclosed.count(")") and (part is None or not is_mapping):
                is_text = is_mapping and joined and str(joined[-1]).lower() in _TEXT_KEYS
                joined.append(unclosed if is_text else _in_square_brackets(unclosed))
                unclosed = ""
        else:
            joined.append(part)
    return parts if unclosed else joined


def _in_square_brackets(text: str) -> Any:
    try:
        return json.loads(text.replace("(", "[").replace(")", "]"))
    except (ValueError, RecursionError):
        return text


def _typed(text: str) -> Any:
    """A number or a truth value as YAML reads it. Anything else stays text, dates too."""
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    with suppress(ValueError):
        return yaml.safe_load(text) if tag.endswith((":int", ":float", ":bool")) else text
    return text


def _error(event: Any, cause: str) -> WorldError:
    return WorldError(f"line {event.start_mark.line + 1}: {cause}")
