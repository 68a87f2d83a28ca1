"""YAML and JSON text as plain data. What YAML would change or drop in silence is kept, or refused."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError
from yaml.composer import Composer

from gridlab.errors import InputError, WorldError
from gridlab.files import FilePath, read_text
from gridlab.text import first_faults

MAX_DEPTH = 20
MAX_VALUES = 2_000_000  # more than a 256x256 world needs, with every wall and something in every cell

_TAG = "tag:yaml.org,2002:"
_TEXT_KEYS = ("text", "en", "de", "icon", "name", "system_prompt")
_QUOTE_IT = "Put the text in quotes."
_USUAL_CAUSES = {
    "\t": " Indent with spaces, not tabs.",
    "\xa0": " Retype the no-break spaces there as ordinary ones.",
    "```": " Remove the lines with ```.",
    r"(?m)^---": " A file holds one document, not several: remove the ---.",
    r"[a-z]:[\w\[{(]": " Put a space after each colon.",
    r"(?:text|colou?r|en|de|icon): (?:[^,}\"'\n]*(?:: |#)|[*&!%@`|>?-])": f" {_QUOTE_IT}",
}
# "Room # 3" is one text, whereas "Gate # to the north" has a comment.
_NUMBER_SIGN = re.compile(r" ?# ?\S*\d\S*\s*$")
# Inside [...] and {...}, YAML would split the cell (0, 1) at its comma. So that comma is masked.
_CELL = r"\( *-?\d{1,9} *, *-?\d{1,9} *\)"
_CELL_OR_WALL = re.compile(rf"\( *{_CELL} *, *{_CELL} *\)|{_CELL}")
_MASKED_COMMA = "\ufdd0"  # Unicode reserves this for a program's internal use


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
    """Return the data. Outside `npc`, values stay text: YAML would turn `No` into False, `12:30` into 750."""
    try:
        return _Loader(text).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        nearby = "\n".join(text.splitlines()[max(line - 1, 0) : line + 1])
        hints = "".join(hint for sign, hint in _USUAL_CAUSES.items() if re.search(sign, nearby))
        raise WorldError(f"line {line + 1} is not valid YAML: {error.problem}.{hints}") from None
    except yaml.YAMLError as error:
        raise WorldError(f"not valid YAML: {error}. Save the file as UTF-8 text.") from None


def read_yaml(path: FilePath, kind: Any) -> Any:
    """Return a file's entries as a pydantic model, or a dict of this type. An empty value is left out."""
    text = read_text(path)
    try:
        data = parse_yaml(text) or {}
        if not isinstance(data, dict):
            raise WorldError("expected 'key: value' entries.")
        filled = {key: value for key, value in data.items() if value not in ("", None)}
        return TypeAdapter(kind).validate_python(filled)
    except WorldError as error:
        raise InputError(f"{path}: {error}") from None
    except ValidationError as error:
        advice = ""
        if error.errors()[0]["type"] == "string_type":
            advice = " Put a text that has a colon in quotes."
        raise InputError(f"{path}: {first_faults(error)}.{advice}") from None


def line_of(path: Sequence[str | int], text: str) -> int:
    """Return the number of the line on which an entry begins, or 0. `path` has keys and list indices."""
    node: Any = _Loader(text).get_single_node()
    line = 0
    for step in path:
        if isinstance(node, yaml.MappingNode):
            found = [(key, value) for key, value in node.value if key.value.lower() == str(step).lower()]
            found.sort(key=lambda entry: entry[0].value != step)  # the same letter case first
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            found = [(entry, entry) for entry in node.value[step : step + 1]]
        else:
            found = []
        if not found:
            break
        beginning, node = found[0]
        line = beginning.start_mark.line + 1
    return line


def refuse_repeats(keys: Iterable[str], where: str = "") -> None:
    """Raise if a key appears twice. Both parsers would keep only the last value."""
    seen = set()
    for key in keys:
        if key in seen:
            raise WorldError(f"{where}the key {key!r} appears twice. Merge the two.")
        seen.add(key)


class _Loader(Composer, yaml.CSafeLoader):
    """The fast C parser with Python's composer, whose `compose_node` lets us look at each value."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own attribute, filled below)

    def __init__(self, text: str) -> None:
        masked = _CELL_OR_WALL.sub(lambda cell: cell[0].replace(",", _MASKED_COMMA), text)
        yaml.CSafeLoader.__init__(self, masked)
        Composer.__init__(self)
        self._lines = text.splitlines()
        self._aliases = set(re.findall(r"\*([\w-]+)", text))
        self._depth = 0
        self._section = ""  # the top-level key that is being read
        self._values = 0  # with every alias written out
        self._values_of_anchor: dict[str, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Read one value. If it belongs to a key, `index` is that key's node."""
        event: Any = self.peek_event()
        key = ""
        if isinstance(index, yaml.ScalarNode):
            key = str(index.value).lower()
        if self._depth == 1:
            self._section = key
        values_before = self._values
        self._count(event)
        _drop_tag(event)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.ScalarEvent):
            self._settle_scalar(node, event, key)
        elif isinstance(event, yaml.MappingStartEvent):
            refuse_repeats((str(name.value) for name, _ in node.value), _line_of(event))
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._values_of_anchor[event.anchor] = self._values - values_before
        return node

    def _count(self, event: Any) -> None:
        self._values += 1
        if isinstance(event, yaml.AliasEvent) and event.anchor in self.anchors:
            # An anchor that isn't finished yet contains its own alias, and so never ends.
            self._values += self._values_of_anchor.get(event.anchor, MAX_VALUES)
        elif isinstance(event, yaml.ScalarEvent) and event.anchor:
            self._values += len(event.value)
        if self._values > MAX_VALUES or self._depth > MAX_DEPTH:
            raise WorldError(
                f"{_line_of(event)}the YAML expands past the limit of {MAX_VALUES:,} values or "
                f"{MAX_DEPTH} levels. Write the values out, without aliases (*name) of aliases."
            )

    def _settle_scalar(self, node: Any, event: Any, key: str) -> None:
        """Decide whether a scalar is a text, a cell or what YAML took it for."""
        node.value = node.value.replace(_MASKED_COMMA, ",")
        if event.style:  # it is in quotes, or a block
            return
        if key in _TEXT_KEYS or (key in ("colour", "color") and not node.value):
            self._refuse_swallowed_text(event, key)
            if node.value not in ("", "~", "null"):
                node.tag = _TAG + "str"
        elif _CELL_OR_WALL.fullmatch(node.value):
            node.tag = "!cell"
        elif self._section != "npc" and node.tag not in (_TAG + "null", _TAG + "merge"):
            node.tag = _TAG + "str"

    def _refuse_swallowed_text(self, event: Any, key: str) -> None:
        """Raise if YAML has taken a part of this text for a comment or an anchor."""
        end = event.end_mark
        rest_of_line = "".join(self._lines[end.line : end.line + 1])[end.column :]
        touches_a_word = re.match(r" *#\S", rest_of_line) and (key == "text" or not event.value)
        if touches_a_word or _NUMBER_SIGN.match(rest_of_line):
            raise WorldError(f"{_line_of(event)}YAML takes the # for a comment. {_QUOTE_IT}")
        if event.anchor and event.anchor not in self._aliases:
            raise WorldError(f"{_line_of(event)}YAML takes &{event.anchor} for an anchor. {_QUOTE_IT}")

    def construct_cell(self, node: Any) -> list[Any]:
        numbers = [int(number) for number in re.findall(r"-?\d+", node.value)]
        if len(numbers) == 2:
            return numbers
        return [numbers[:2], numbers[2:]]


def _drop_tag(event: Any) -> None:
    """Ignore a tag such as !!str, as the key decides the type. Refuse any other."""
    tag = getattr(event, "tag", None)
    if tag is None:
        return
    if tag.removeprefix(_TAG) not in ("str", "int", "float", "bool", "null", "seq", "map"):
        raise WorldError(f"{_line_of(event)}YAML takes {tag} for a tag. {_QUOTE_IT}")
    event.tag = None


def _line_of(event: Any) -> str:
    return f"line {event.start_mark.line + 1}: "


_Loader.add_constructor("!cell", _Loader.construct_cell)
for _kind, _pattern in [
    ("int", r"0|-?[1-9][0-9]{0,17}"),
    ("float", r"-?[0-9]+\.[0-9]+(e[-+][0-9]+)?"),
    ("bool", r"true|True|false|False"),
    ("null", r"|~|null|Null|NULL"),
    ("merge", r"<<"),
]:
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"({_pattern})$"), None)
