"""A world typed as the drawing that `text_map` makes, with a legend."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from gridlab.errors import WorldError
from gridlab.world.cells import BUILTIN_ITEMS, COLOUR_NAMES, checked_size, item_name
from gridlab.world.yaml_text import parse_yaml, refuse_repeats

Line = tuple[int, str]  # its number in the file, and its text
BORDER = re.compile(r"(?m)^[ \t]*\+(?:---\+)+[ \t]*$")
_PART_OF_DRAWING = re.compile(r"\s*\+|[\s\d]*\|")
_LEGEND_ENTRY = re.compile(r"(?m)^[ \t]*([^\s|]{1,3}?)[ \t]*[:=][ \t]*(\S.*)")
_PRINTED_MARK = re.compile(r"\*|\d+")  # a thing or a stop, in a plan that gridlab has printed
_SIGN_OF_PRINTING = re.compile(r"^\s*\d+ \||\+v|\^\+| [<>=] ")  # row numbers, or a route
_FORMAT_LINE = re.compile(r"(?im)^format *: *\d+ *(?:#.*)?$")
_KEY_OF_A_HOUSE = re.compile(r"(?im)^(?:capacity *: *\d|aliases *:|.*: *(?:\[\[\d|\{.*\bfixed:))")


def split_off_keys(text: str) -> tuple[str, str]:
    """Return the drawing with its legend, and the YAML from "format: 2" on. Lines keep their numbers."""
    found = _FORMAT_LINE.search(text, text.find("+---+"))
    drawing = text[: found.start()] if found else text
    stray = _KEY_OF_A_HOUSE.search(drawing)
    if stray:
        number = drawing.count("\n", 0, stray.start()) + 1
        raise WorldError(f"line {number}: put the keys of a world file last, below a line 'format: 2'.")
    return drawing, "\n" * drawing.count("\n") + text[len(drawing) :]


def floor_plan_data(text: str, keys: dict[str, Any]) -> dict[str, Any]:
    """Return the data of a world file: what is drawn, and the other `keys`. Any other line is ignored."""
    entries = _LEGEND_ENTRY.findall(text)
    refuse_repeats([mark for mark, _ in entries], "legend: ")
    legend = dict(entries)
    numbered = enumerate(text.splitlines(), 1)
    drawing = {number: line.rstrip() for number, line in numbered if _PART_OF_DRAWING.match(line)}
    is_printed = any(_SIGN_OF_PRINTING.search(line) for line in drawing.values())
    lines = _aligned_lines(drawing)

    walls, doors = [], []
    for between, mark, number in _edges(lines):
        if mark == "|" or (mark == "#" and is_printed):
            walls.append(between)
        elif len(mark) == 1 and mark not in " <>=":  # and so neither open, nor an arrow
            if mark not in legend:
                raise WorldError(
                    f"line {number}: the legend lacks the door {mark!r}. Name its key, as in '{mark}: key'."
                )
            doors.append({"between": between, "key": _key(legend[mark], keys, number)})

    blocked, cells = [], []
    starts: dict[str, list[list[int]]] = {"S": [], "@": []}
    for cell, mark, number in _cells(lines):
        if mark in starts:
            starts[mark].append(cell)
        if mark in legend:
            cells.append({**_contents(legend[mark]), "at": cell})
        elif mark == "###":
            blocked.append(cell)
        elif mark not in ("", "S", "@", ".") and not (is_printed and _PRINTED_MARK.fullmatch(mark)):
            raise WorldError(f"line {number}: the legend lacks {mark!r}. Add a line such as '{mark}: dog'.")

    marked = starts["S"] or starts["@"]
    start = next(iter(marked), None)
    if len(marked) > 1:
        raise WorldError("the floor plan has several starts. Keep one S.")
    size = [len(lines) // 2, len(lines[0][1]) // 4]
    drawn = {"size": size, "start": start, "walls": walls, "blocked": blocked, "cells": cells}
    refuse_repeats([*drawn, "doors", *keys], "below the floor plan, which draws it already, ")
    return {**drawn, "doors": doors, **keys}


def _cells(lines: list[Line]) -> Iterator[tuple[list[int], str, int]]:
    """Yield each cell with its mark, and the number of its line."""
    for row, (number, line) in enumerate(lines[1::2]):
        for col in range(len(line) // 4):
            yield [row, col], line[4 * col + 1 : 4 * col + 4].strip(), number


def _edges(lines: list[Line]) -> Iterator[tuple[list[list[int]], str, int]]:
    """Yield each pair of neighbours with the mark between them, which is "|" for a wall, and its line."""
    for (row, col), _, number in _cells(lines):
        (number_above, above), (_, line) = lines[2 * row : 2 * row + 2]
        if row > 0:
            mark = above[4 * col + 1 : 4 * col + 4].strip("-") or "|"
            yield [[row - 1, col], [row, col]], mark, number_above
        if col > 0:
            yield [[row, col - 1], [row, col]], line[4 * col], number


def _key(meaning: str, keys: dict[str, Any], line: int) -> str:
    """Return the kind of item that a door's mark stands for."""
    known = [kind.name for kind in BUILTIN_ITEMS] + [item_name(str(name)) for name in keys.get("items") or ()]
    key = str(_contents(meaning).get("items"))
    if item_name(key) not in known:
        raise WorldError(f"line {line}: a door's key must be one known item, and {meaning!r} is not.")
    return key


def _aligned_lines(drawing: dict[int, str]) -> list[Line]:
    """Return the drawing's lines without their indent. Lines of walls and lines of cells take turns."""
    top, bottom = drawing[min(drawing)], drawing[max(drawing)]
    if len(drawing) % 2 == 0 or not BORDER.match(top) or not BORDER.match(bottom):
        raise WorldError("a floor plan has a line of walls round each row, and +---+ at its top and bottom.")
    _, cols = checked_size((len(drawing) // 2, len(top.strip()) // 4))
    patterns = [r"\+(?:-[^\s+]-|[ v^]{3})", r"[^+-]..."]
    lines: list[Line] = []
    for number, whole in drawing.items():
        line = whole[top.find("+") :]
        one_cell = patterns[len(lines) % 2]
        if "\t" in whole or not re.fullmatch(rf"(?=[|+])(?:{one_cell}){{{cols}}}[|+]", line):
            raise WorldError(
                f"line {number} doesn't line up with the top. "
                "Use spaces, three for a cell, and --- or | for a wall."
            )
        lines.append((number, line))
    return lines


@lru_cache(maxsize=256)
def _contents(meaning: str) -> dict[str, Any]:
    """Return the entry under `cells` that a legend's text stands for."""
    value = parse_yaml(meaning)
    if isinstance(value, dict):
        return value
    if isinstance(value, str) and value.casefold() in COLOUR_NAMES:
        return {"colour": value}
    return {"items": value}
