"""A world as text: sentences for a model, and a map for a terminal."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from gridlab.errors import InputError
from gridlab.world.cells import COLOURS, Cell, Contents

if TYPE_CHECKING:
    from gridlab.world.world import World

_WORDING = {
    "en": {
        "grid": "The grid has {rows} rows and {cols} columns. "
        "Cells are (row, column), counted from (0, 0) at the top left.",
        "start": "The agent starts at {}.",
        "agent": "The agent is now at {}.",
        "carrying": "The agent carries {}.",
        "colour": "the colour {}",
        "sign": "a sign that says {}",
        "blocked": "Blocked cells: {}.",
        "wall": "There is a wall between {} and {}.",
        "capacity": "The agent can carry {} things at once.",
        "room": "The room {} reaches from {} to {}.",
        "in": "{} in {}",
        "door": "There is a locked door between {} and {}. To pass it, the agent must carry {}.",
        "fixed": "{} (can't be carried)",
        "aliases": "Other names for {}: {}.",
    },
    "de": {
        "grid": "Das Gitter hat {rows} Zeilen und {cols} Spalten. "
        "Felder heißen (Zeile, Spalte), gezählt ab (0, 0) oben links.",
        "start": "Der Agent startet auf {}.",
        "agent": "Der Agent steht jetzt auf {}.",
        "carrying": "Im Gepäck des Agenten: {}.",
        "colour": "die Farbe {}",
        "sign": "ein Schild mit dem Text {}",
        "blocked": "Gesperrte Felder: {}.",
        "wall": "Zwischen {} und {} ist eine Wand.",
        "capacity": "Der Agent kann {} Dinge zugleich tragen.",
        "room": "Der Raum {} reicht von {} bis {}.",
        "in": "{} im Raum {}",
        "door": "Zwischen {} und {} ist eine verschlossene Tür. Sie öffnet sich nur, wenn {} im Gepäck ist.",
        "fixed": "{} (nicht tragbar)",
        "aliases": "Andere Namen für {}: {}.",
    },
}


def checked_language(language: str) -> str:
    if language not in _WORDING:
        raise InputError(f"There is no description in {language!r}. Use 'en' or 'de'.")
    return language


def describe(
    world: World,
    language: str = "en",
    *,
    walls: bool = False,
    agent: Cell | None = None,
    carrying: str | Sequence[str] | None = None,
) -> str:
    """The world in words: a line for each cell that isn't empty, and for each wall on request."""
    words = _WORDING[checked_language(language)]
    lines = [words["grid"].format(rows=world.rows, cols=world.cols), words["start"].format(world.start)]
    if agent not in (None, world.start):
        lines.append(words["agent"].format(agent))

    def wording(item: str) -> str:
        text: str = getattr(world.items[item], language)
        return words["fixed"].format(text) if world.items[item].fixed else text

    if world.capacity > 1:
        lines.append(words["capacity"].format(world.capacity))
    if carrying:
        lines.append(words["carrying"].format(", ".join(map(wording, as_kinds(carrying)))))
    lines += [words["room"].format(_quoted(name), *corners) for name, corners in world.rooms.items()]
    lines += [words["door"].format(*door, wording(key)) for door, key in sorted(world.doors.items())]
    for cell, held in world.cells.items():
        parts = list(map(wording, held.items))
        if held.colour:
            parts.append(words["colour"].format(COLOURS[held.colour].de if language == "de" else held.colour))
        if held.text:
            parts.append(words["sign"].format(_quoted(held.text)))
        room = world.room_at(cell)
        where = words["in"].format(cell, _quoted(room)) if room else cell
        lines.append(f"{where}: {', '.join(parts)}")
    for name, aliases in world.aliases.items():
        if name not in world.items or world.find(name):
            known_as = getattr(world.items[name], language) if name in world.items else _quoted(name)
            lines.append(words["aliases"].format(known_as, ", ".join(map(_quoted, aliases))))
    if walls:
        if world.blocked:
            lines.append(words["blocked"].format(", ".join(map(str, sorted(world.blocked)))))
        lines += [words["wall"].format(*wall) for wall in sorted(world.walls)]
    return "\n".join(lines)


def as_kinds(carrying: str | Sequence[str] | None) -> Sequence[str]:
    """Return what is carried as a sequence, even if it is one kind of item or nothing."""
    if isinstance(carrying, str):
        return [carrying]
    return carrying or []


def summary(world: World, held: Contents) -> str:
    """A few words on what a cell holds, for labels and tooltips."""
    parts = [world.items[item].label for item in held.items]
    if held.colour:
        parts.append(held.colour)
    if held.text:
        parts.append(f"sign {_quoted(held.text)}")
    return ", ".join(parts)


def text_map(
    world: World, *, targets: Sequence[Cell] = (), path: Sequence[Cell] = (), agent: Cell | None = None
) -> str:
    """The world in ASCII: @ agent, S start, numbers for targets, * other contents, ### blocked.

    A # in a wall is a locked door.
    The path is drawn with < > ^ v between the cells, and = where it runs both left and right.
    """
    marks = dict.fromkeys(path, ".") | dict.fromkeys(world.cells, "*") | {world.start: "S"}
    marks |= {cell: str(number) for number, cell in reversed(list(enumerate(targets, 1)))}
    marks |= dict.fromkeys(world.blocked, "###") | ({agent: "@"} if agent else {})
    columns, moves = range(world.cols), set(pairwise(path))

    def between(a: Cell, b: Cell, wall: str, arrows: Sequence[str]) -> str:
        if min(a) < 0 or b[0] == world.rows or b[1] == world.cols or (a, b) in world.walls:
            return wall
        if (a, b) in world.doors:
            return "#".center(len(wall), "-")
        neither, forwards, backwards, both = arrows
        if (a, b) in moves:
            return both if (b, a) in moves else forwards
        return backwards if (b, a) in moves else neither

    def line_above(row: int) -> str:
        gaps = (between((row - 1, col), (row, col), "---", ["   ", " v ", " ^ ", "v ^"]) for col in columns)
        return f"    +{'+'.join(gaps)}+"

    lines = ["     " + " ".join(f"{col:^3}" for col in columns).rstrip()]
    for row in range(world.rows):
        sides = [between((row, col), (row, col + 1), "|", " ><=") for col in columns]
        cells = "".join(f"{marks.get((row, col), ''):^3}{sides[col]}" for col in columns)
        lines += [line_above(row), f"{row:>3} |{cells}"]
    return "\n".join([*lines, line_above(world.rows)])


def _quoted(text: str) -> str:
    """A sign can't close its own quotes and pose as part of the description."""
    return json.dumps(text, ensure_ascii=False)
