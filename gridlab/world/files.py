"""World files: YAML and JSON, floor plans, and Moving AI maps."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, ValidationError, model_validator

from gridlab.errors import InputError, LimitError, WorldError
from gridlab.files import MAX_FILE_BYTES, FilePath, read_text, write_text
from gridlab.world.cells import BUILTIN_ITEMS, Cell, Contents, Wall, checked_size, item_name, new_kind
from gridlab.world.floor_plan import BORDER, floor_plan_data, split_off_keys
from gridlab.world.layout import EntryError, naming
from gridlab.world.yaml_text import line_of, parse_json, parse_yaml, refuse_repeats

if TYPE_CHECKING:
    from gridlab.world.world import World

FORMAT = 2  # it adds rooms, doors, capacity, fixed items and aliases to format 1
_CAUSES = {"missing": "this key is missing", "list_type": "expected a list, with a dash before each entry"}
_BUILTIN = Path(__file__).parent / "builtin"


def builtin_worlds() -> list[str]:
    """The names that `World.load` knows: the package's, and those in the folder GRIDLAB_WORLDS."""
    return sorted(_named_worlds())


def _named_worlds() -> dict[str, Path]:
    paths = list(_BUILTIN.glob("*.yaml"))
    folder = os.environ.get("GRIDLAB_WORLDS")
    if folder:
        paths = sorted(Path(folder).glob("[!.]*.*")) + paths  # a built-in world keeps its name
    return {path.name.partition(".")[0].lower(): path for path in paths}


def load(source: FilePath, build: type["World"]) -> "World":
    path = Path(source)
    if isinstance(source, str):
        path = _named_worlds().get(source.lower(), path)
    if not path.exists():
        raise WorldError(f"{source}: no such file. Give a path, or one of: {', '.join(builtin_worlds())}.")
    text = read_text(path, WorldError)
    name = path.name.lower().removesuffix(".txt")  # which Notepad adds
    if not text.strip():
        raise WorldError(f"{source}: the file is empty.")
    try:
        if name.endswith(".map"):
            return build(**_from_map(text))
        if not name.endswith((".yaml", ".yml", ".json")) and BORDER.search(text):
            drawing, text = split_off_keys(text)
            return build(**_from_data(floor_plan_data(drawing, parse_yaml(text) or {})))
        if name.endswith(".json"):
            return build(**_from_data(parse_json(text)))
        return build(**_from_data(parse_yaml(text)))
    except EntryError as error:
        raise WorldError(f"{source}: {_line(error, text)}{error}") from None
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None


def _line(error: EntryError, text: str) -> str:
    with suppress(yaml.YAMLError, WorldError):  # not quite all JSON is YAML too
        line = line_of(error.path, text)
        if line:
            return f"line {line}: "
    return ""


def save(world: "World", path: FilePath) -> None:
    suffix = Path(path).suffix.lower()
    if suffix == ".map":
        raise WorldError(f"{path}: a .map file can't hold walls or items. Save as .yaml or .json.")
    data = _to_data(world)
    if suffix == ".json":
        lines = (f"  {json.dumps(key)}: {json.dumps(data[key], ensure_ascii=False)}" for key in data)
        text = "{\n" + ",\n".join(lines) + "\n}\n"
    else:
        text = "".join(_yaml_entry(key, value) for key, value in data.items())
    if len(text.encode()) > MAX_FILE_BYTES:
        raise LimitError(f"{path}: the file would be over the limit of 5 MB. Remove some contents.")
    write_text(path, text)


def _pair(value: Any) -> Any:
    if not isinstance(value, list) or len(value) != 2 or any(isinstance(part, bool) for part in value):
        raise ValueError(
            "expected a pair: [0, 1] for a cell, [[0, 1], [0, 2]] for a wall, a door or a room. "
            "A list of them needs square brackets around it, or a dash before each"
        )
    return value


def _as_list(value: Any) -> Any:
    if isinstance(value, str):
        return [value]
    return value


_Cell = Annotated[tuple[int, int], BeforeValidator(_pair)]
_TwoCells = Annotated[tuple[_Cell, _Cell], BeforeValidator(_pair)]
_Texts = Annotated[list[str], BeforeValidator(_as_list)]


class _Section(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict):
            raise ValueError(f"expected 'key: value' entries, with the keys {', '.join(cls.model_fields)}")
        keys = [str(key).strip().lower().replace("color", "colour") for key in data]
        refuse_repeats(keys)
        for key, typed in zip(keys, data, strict=True):
            if key not in cls.model_fields:
                hint = ""
                if data[typed] is None:
                    hint = ". If it is part of a text, put that text in quotes"
                raise ValueError(
                    f"unknown key {typed!r}. The keys here are {', '.join(cls.model_fields)}{hint}"
                )
        return {key: value for key, value in zip(keys, data.values(), strict=True) if value is not None}


class _CellEntry(_Section):
    at: _Cell
    items: _Texts = []
    colour: str | None = None
    text: str | None = None


class _KindEntry(_Section):
    en: str = ""
    de: str = ""
    icon: str = ""
    fixed: bool = False


class _DoorEntry(_Section):
    between: _TwoCells
    key: str


class _WorldFile(_Section):
    format: int = FORMAT
    size: _Cell
    start: _Cell | None = None
    walls: list[_TwoCells] = []
    blocked: list[_Cell] = []
    cells: list[_CellEntry] = []
    items: dict[str, _KindEntry] = {}
    npc: list[dict[str, JsonValue]] = []
    capacity: int = 1
    rooms: dict[str, _TwoCells] = {}
    doors: list[_DoorEntry] = []
    aliases: dict[str, _Texts] = {}

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for key, value in data.items():
            if str(key).lower() == "format" and str(value).removesuffix(".0") not in ("None", "1", "2"):
                raise ValueError(f"format: this gridlab reads formats 1 and 2, not {value}. Update gridlab")
        return data


def _from_data(data: Any) -> dict[str, Any]:
    """The arguments of `World`."""
    try:
        file = _WorldFile.model_validate({} if data is None else data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ", ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in first["loc"])
        cause = _CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise EntryError(f"{where}: {cause.rstrip('.')}.".removeprefix(": "), first["loc"]) from None
    refuse_repeats(map(item_name, file.items), "items: ")
    builtin = {kind.name: kind for kind in BUILTIN_ITEMS}
    kinds = [new_kind(name, k.en, k.de, k.icon, k.fixed, builtin) for name, k in file.items.items()]
    shape = {"size": file.size, "start": file.start, "walls": file.walls, "blocked": file.blocked}
    house = {"rooms": file.rooms, "doors": _doors(file.doors), "capacity": file.capacity}
    names = {"items": kinds, "aliases": file.aliases}
    return {**shape, **house, **names, "cells": _contents(file.cells), "npc": file.npc}


def _doors(entries: list[_DoorEntry]) -> dict[Wall, str]:
    doors = {}
    for number, entry in enumerate(entries):
        with naming("doors", number):
            if entry.between in doors:
                raise WorldError(f"the door between {entry.between} is listed twice. Keep one.")
        doors[entry.between] = entry.key
    return doors


def _contents(entries: list[_CellEntry]) -> dict[Cell, Contents]:
    cells = {}
    for entry in entries:
        if entry.at in cells:
            raise WorldError(f"cells: {entry.at} is listed twice. Merge the two entries.")
        cells[entry.at] = Contents(tuple(entry.items), entry.colour, entry.text)
    return cells


def _to_data(world: "World") -> dict[str, Any]:
    custom = [kind for kind in world.items.values() if kind not in BUILTIN_ITEMS]
    house = {
        "capacity": world.capacity if world.capacity > 1 else None,
        "rooms": dict(world.rooms),
        "doors": [{"between": between, "key": key} for between, key in world.doors.items()],
        "aliases": dict(world.aliases),
    }
    is_a_house = any(house.values()) or any(kind.fixed for kind in custom)
    data = {
        "format": FORMAT if is_a_house else 1,  # so that an older gridlab opens whatever it can
        "size": world.size,
        "start": world.start,
        **house,
        "walls": sorted(world.walls),
        "blocked": sorted(world.blocked),
        "items": {
            kind.name: {key: value for key, value in vars(kind).items() if value and key != "name"}
            for kind in custom
        },
        "cells": [
            {"at": at, **{key: value for key, value in vars(held).items() if value}}
            for at, held in world.cells.items()
        ],
        "npc": world.npc,
    }
    return {key: value for key, value in data.items() if value}


def _yaml_entry(key: str, value: Any) -> str:
    """One wall, cell or kind of item a line, as a person would write them."""

    def inline(data: Any) -> str:
        plain = json.loads(json.dumps(data))  # no tuples, and no shared objects to become aliases
        options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": MAX_FILE_BYTES}
        return str(yaml.safe_dump([plain], default_flow_style=True, **options)).strip()[1:-1]

    if isinstance(value, list):
        dump = json.dumps if key in ("walls", "blocked") else inline
        return f"{key}:\n" + "".join(f"  - {dump(entry)}\n" for entry in value)
    if isinstance(value, dict):
        return f"{key}:\n" + "".join(f"  {inline(name)}: {inline(kind)}\n" for name, kind in value.items())
    return f"{key}: {inline(value)}\n"


def _from_map(text: str) -> dict[str, Any]:
    """A Moving AI map. Ground and swamp are free; trees, water and the void are blocked."""
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    header = {words[0]: words[-1] for words in (line.lower().split() for _, line in lines[:4])}
    try:
        size, _ = (int(header["height"]), int(header["width"])), header["map"]
    except (KeyError, ValueError):
        raise WorldError("a Moving AI map begins with four lines: type, height N, width N, map.") from None
    rows, cols = checked_size(size)
    if len(lines) - 4 != rows:
        raise WorldError(f"height: the header says {rows} rows, but {len(lines) - 4} follow.")
    blocked = []
    for row, (number, line) in enumerate(lines[4:]):
        if len(line) != cols:
            raise WorldError(f"width: the header says {cols} columns, but line {number} has {len(line)}.")
        unknown = set(line.upper()) - set(".GS@OTW")
        if unknown:
            raise WorldError(
                f"line {number}: {min(unknown)!r} is not a kind of terrain. Use . (free) or @ (blocked)."
            )
        blocked += [(row, col) for col, terrain in enumerate(line.upper()) if terrain in "@OTW"]
    return {"size": (rows, cols), "blocked": blocked}
