"""A world typed as the drawing that `text_map` makes, with a legend."""

import re
from functools import lru_cache
from typing import Any

from gridlab.errors import WorldError
from gridlab.world.cells import BUILTIN_ITEMS, COLOUR_NAMES, checked_size, item_name
from gridlab.world.yaml_text import parse_yaml, refuse_repeats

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
    drawing = {}  # by line number
    for number, line in enumerate(text.splitlines(), 1):
        if _PART_OF_DRAWING.match(line):
            drawing[number] = line.rstrip()
    is_printed = any(_SIGN_OF_PRINTING.search(line) for line in drawing.values())
    lines = _aligned_lines(drawing)
    rows, cols = len(lines) // 2, len(lines[0]) // 4

    walls, doors, blocked, cells = [], [], [], []
    starts: dict[str, list[list[int]]] = {"S": [], "@": []}
    for row, number in enumerate(list(drawing)[1::2]):
        above, line = lines[2 * row], lines[2 * row + 1]
        for col in range(cols):
            inside = slice(4 * col + 1, 4 * col + 4)
            top, side = above[inside].strip("-") or "|", line[4 * col]  # "|" for a wall, or a door's mark
            for other, edge, its_line in [([row - 1, col], top, number - 1), ([row, col - 1], side, number)]:
                if min(other) < 0:
                    continue
                if edge == "|" or (edge == "#" and is_printed):
                    walls.append([other, [row, col]])
                elif len(edge) == 1 and edge not in " <>=":  # and so neither open, nor an arrow
                    if edge not in legend:
                        raise WorldError(
                            f"line {its_line}: the legend lacks the door {edge!r}. "
                            f"Name its key, as in '{edge}: key'."
                        )
                    doors.append({"between": [other, [row, col]], "key": _key(legend[edge], keys, its_line)})
            mark = line[inside].strip()
            if mark in starts:
                starts[mark].append([row, col])
            if mark in legend:
                cells.append({**_contents(legend[mark]), "at": [row, col]})
            elif mark == "###":
                blocked.append([row, col])
            elif mark not in ("", "S", "@", ".") and not (is_printed and _PRINTED_MARK.fullmatch(mark)):
                raise WorldError(
                    f"line {number}: the legend lacks {mark!r}. Add a line such as '{mark}: dog'."
                )

    marked = starts["S"] or starts["@"]
    start = next(iter(marked), None)
    if len(marked) > 1:
        raise WorldError("the floor plan has several starts. Keep one S.")
    drawn = {"size": [rows, cols], "start": start, "walls": walls, "blocked": blocked, "cells": cells}
    refuse_repeats([*drawn, "doors", *keys], "below the floor plan, which draws it already, ")
    return {**drawn, "doors": doors, **keys}


def _key(meaning: str, keys: dict[str, Any], line: int) -> str:
    """Return the kind of item that a door's mark stands for."""
    known = [kind.name for kind in BUILTIN_ITEMS] + [item_name(str(name)) for name in keys.get("items") or ()]
    key = str(_contents(meaning).get("items"))
    if item_name(key) not in known:
        raise WorldError(f"line {line}: a door's key must be one known item, and {meaning!r} is not.")
    return key


def _aligned_lines(drawing: dict[int, str]) -> list[str]:
    """Return the drawing's lines without their indent. Lines of walls and lines of cells take turns."""
    top, bottom = drawing[min(drawing)], drawing[max(drawing)]
    if len(drawing) % 2 == 0 or not BORDER.match(top) or not BORDER.match(bottom):
        raise WorldError("a floor plan has a line of walls round each row, and +---+ at its top and bottom.")
    _, cols = checked_size((len(drawing) // 2, len(top.strip()) // 4))
    patterns = [r"\+(?:-[^\s+]-|[ v^]{3})", r"[^+-]..."]
    lines: list[str] = []
    for number, whole in drawing.items():
        line = whole[top.find("+") :]
        one_cell = patterns[len(lines) % 2]
        if "\t" in whole or not re.fullmatch(rf"(?=[|+])(?:{one_cell}){{{cols}}}[|+]", line):
            raise WorldError(
                f"line {number} doesn't line up with the top. "
                "Use spaces, three for a cell, and --- or | for a wall."
            )
        lines.append(line)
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
