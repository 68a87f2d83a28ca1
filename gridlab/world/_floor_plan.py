"""A world typed as the drawing that `text_map` makes, with a legend."""

import re
from functools import lru_cache
from typing import Any

from gridlab.errors import WorldError
from gridlab.world._cells import COLOUR_NAMES
from gridlab.world._layout import checked_size
from gridlab.world._yaml import parse_yaml, refuse_repeats

BORDER = re.compile(r"(?m)^[ \t]*\+(?:---\+)+[ \t]*$")
_LEGEND_ENTRY = re.compile(r"(?m)^[ \t]*([^\s|]{1,3}?)[ \t]*[:=][ \t]*(\S.*)")
_PRINTED_MARK = re.compile(r"\*|\d+")  # a thing or a stop, in a plan that gridlab has printed
_SIGN_OF_PRINTING = re.compile(r"^\s*\d+ \||\+v|\^\+| [<>=] ")  # row numbers, or a route


def floor_plan_data(text: str) -> dict[str, Any]:
    """The same data as a world file holds. Lines that are neither drawing nor legend are notes."""
    numbered = list(enumerate(text.splitlines(), 1))
    drawing = [(number, line.rstrip()) for number, line in numbered if re.match(r"\s*\+|[\s\d]*\|", line)]
    entries = _LEGEND_ENTRY.findall(text)
    refuse_repeats([mark for mark, _ in entries], "legend: ")
    legend = dict(entries)
    is_printed = any(_SIGN_OF_PRINTING.search(line) for _, line in drawing)
    indent, width = drawing[0][1].find("+"), len(drawing[0][1].strip())
    if len(drawing) % 2 == 0 or not all(BORDER.match(drawing[end][1]) for end in (0, -1)):
        raise WorldError("a floor plan has a line of walls round each row, and +---+ at its top and bottom.")
    data: dict[str, Any] = {"size": list(checked_size((len(drawing) // 2, width // 4)))}
    data |= {"walls": [], "blocked": [], "cells": []}
    starts: dict[str, list[list[int]]] = {"S": [], "@": []}
    for place, (number, whole) in enumerate(drawing):
        line, row, is_row = whole[indent:], place // 2, place % 2
        posts = "".join(r"[| <>=]..." if is_row else r"\+(?:---|[ v^]{3})" for _ in range(width // 4))
        if not re.fullmatch(rf"(?=[|+]){posts}[|+]", line) or "\t" in whole:
            raise WorldError(
                f"line {number} doesn't line up with the top. "
                "Use spaces, three for a cell, and --- or | for a wall."
            )
        for col in range(width // 4):
            inside = line[4 * col + 1 : 4 * col + 4].strip()
            if not is_row:
                is_wall = inside == "---" and 0 < place < len(drawing) - 1
                data["walls"] += [[[row - 1, col], [row, col]]] if is_wall else []
                continue
            data["walls"] += [[[row, col - 1], [row, col]]] if col and line[4 * col] == "|" else []
            if inside in starts:
                starts[inside].append([row, col])
            if inside in legend:
                data["cells"].append({**_contents(legend[inside]), "at": [row, col]})
            elif inside == "###":
                data["blocked"].append([row, col])
            elif inside not in ("", "S", "@", ".") and not (is_printed and _PRINTED_MARK.fullmatch(inside)):
                raise WorldError(
                    f"line {number}: the legend lacks {inside!r}. Add a line such as '{inside}: dog'."
                )
    if len(start := starts["S"] or starts["@"]) > 1:
        raise WorldError("the floor plan has several starts. Keep one S.")
    return data | {"start": next(iter(start), None)}


@lru_cache(maxsize=256)
def _contents(meaning: str) -> dict[str, Any]:
    value = parse_yaml(meaning)
    if isinstance(value, dict):
        return value
    is_a_colour = isinstance(value, str) and value.casefold() in COLOUR_NAMES
    return {"colour" if is_a_colour else "items": value}
