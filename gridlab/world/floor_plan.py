"""A world typed as the drawing that `text_map` makes, with a legend."""

import re
from functools import lru_cache
from typing import Any

from gridlab.errors import WorldError
from gridlab.world.cells import COLOUR_NAMES, checked_size
from gridlab.world.yaml_text import parse_yaml, refuse_repeats

BORDER = re.compile(r"(?m)^[ \t]*\+(?:---\+)+[ \t]*$")
_PART_OF_DRAWING = re.compile(r"\s*\+|[\s\d]*\|")
_LEGEND_ENTRY = re.compile(r"(?m)^[ \t]*([^\s|]{1,3}?)[ \t]*[:=][ \t]*(\S.*)")
_PRINTED_MARK = re.compile(r"\*|\d+")  # a thing or a stop, in a plan that gridlab has printed
_SIGN_OF_PRINTING = re.compile(r"^\s*\d+ \||\+v|\^\+| [<>=] ")  # row numbers, or a route


def floor_plan_data(text: str) -> dict[str, Any]:
    """Return the same data as a world file holds. Lines that are neither drawing nor legend are ignored."""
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

    walls, blocked, cells = [], [], []
    starts: dict[str, list[list[int]]] = {"S": [], "@": []}
    for row, number in enumerate(list(drawing)[1::2]):
        above, line = lines[2 * row], lines[2 * row + 1]
        for col in range(cols):
            inside = slice(4 * col + 1, 4 * col + 4)
            if row > 0 and above[inside] == "---":
                walls.append([[row - 1, col], [row, col]])
            if col > 0 and line[4 * col] == "|":
                walls.append([[row, col - 1], [row, col]])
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
    return {"size": [rows, cols], "start": start, "walls": walls, "blocked": blocked, "cells": cells}


def _aligned_lines(drawing: dict[int, str]) -> list[str]:
    """Return the drawing's lines without their indent. Lines of walls and lines of cells take turns."""
    top, bottom = drawing[min(drawing)], drawing[max(drawing)]
    if len(drawing) % 2 == 0 or not BORDER.match(top) or not BORDER.match(bottom):
        raise WorldError("a floor plan has a line of walls round each row, and +---+ at its top and bottom.")
    _, cols = checked_size((len(drawing) // 2, len(top.strip()) // 4))
    patterns = [r"\+(?:---|[ v^]{3})", r"[| <>=]..."]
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
