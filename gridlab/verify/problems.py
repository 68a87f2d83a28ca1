"""Two ready domains, each with a way to write its problems: Blocksworld, and any grid world."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gridlab.errors import InputError
from gridlab.verify.pddl import Fact, written
from gridlab.verify.specification import DOMAINS
from gridlab.world import World

Towers = Iterable[Sequence[str]]


def blocksworld(start: Towers, goal: Towers) -> tuple[str, str]:
    """A domain and a problem. A tower is written from the table up: "ac" has c on a."""
    start = [list(tower) for tower in start]
    blocks = [block for tower in start for block in tower]
    if not all(start) or len(set(blocks)) < len(blocks):
        raise InputError("Each tower needs a block, and each block one place. Write towers like ['ac', 'b'].")

    known = [*_stacked(start), *(("clear", tower[-1]) for tower in start), ("hand-empty",)]
    problem = _problem("blocks", {"block": sorted(blocks)}, known, written(("and", *_stacked(goal))))
    return _domain("blocksworld"), problem


def _stacked(towers: Towers) -> list[Fact]:
    facts: list[Fact] = []
    for tower in towers:
        facts.append(("on-table", tower[0]))
        facts += [("on", top, below) for below, top in pairwise(tower)]
    return facts


def world_to_pddl(world: World, goal: str) -> tuple[str, str]:
    """A domain and a problem with the actions move, pick and drop. `goal` is a PDDL condition.

    The cell (2, 3) is `c2-3`. Items are numbered in reading order: `dog-1`, `dog-2`.
    `(is dog-1 dog)` and `(is c1-3 red)` give kinds, colours, signs and rooms.
    The domain is plain STRIPS, unless the world has doors, fixed items or a capacity above 1.
    """
    cells = {(row, col): f"c{row}-{col}" for row, col in world.free_cells}
    taken = set(cells.values())
    labels: dict[str, str] = {}
    items: list[str] = []
    counts: Counter[str] = Counter()
    facts: list[Fact] = [("at", cells[world.start]), ("hand-empty",)]
    house_facts: list[Fact] = []

    def label(text: str) -> str:
        if text.casefold() not in labels:
            labels[text.casefold()] = _unused_name(text, taken)
        return labels[text.casefold()]

    for cell, held in world.cells.items():
        facts += [("is", cells[cell], label(text)) for text in (held.colour, held.text) if text]
        for kind in held.items:
            counts[kind] += 1
            items.append(_unused_name(f"{label(kind)}-{counts[kind]}", taken))
            facts += [("lies", items[-1], cells[cell]), ("is", items[-1], label(kind))]
            if world.items[kind].fixed:
                house_facts.append(("fixed", items[-1]))
            for (a, b), key in world.doors.items():
                if key == kind and a in cells and b in cells:
                    house_facts += [("opens", items[-1], cells[x], cells[y]) for x, y in ((a, b), (b, a))]
    facts += [("is", cells[cell], label(room)) for room in world.rooms for cell in world.cells_in(room)]
    for cell, name in cells.items():
        facts += [("adjacent", name, cells[there]) for there in world.neighbours(cell)]
    objects = {"cell": list(cells.values()), "item": items, "label": list(labels.values())}
    if not house_facts and world.capacity == 1:
        return _domain("grid"), _problem("grid", objects, facts, goal)
    loads = [_unused_name(f"n{number}", taken) for number in range(min(world.capacity, len(items)) + 1)]
    house_facts += [("load", loads[0]), *(("next", *pair) for pair in pairwise(loads))]
    return _domain("house"), _problem("house", objects | {"count": loads}, facts + house_facts, goal)


def _unused_name(text: str, taken: set[str]) -> str:
    """PDDL names are ASCII and begin with a letter."""
    plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
    name = stem = re.sub(r"^(?![a-z])", "x", re.sub(r"[^a-z0-9_-]+", "_", plain).strip("_"))
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    taken.add(name)
    return name


def _domain(name: str) -> str:
    return (DOMAINS / f"{name}.pddl").read_text(encoding="utf-8")


def _problem(domain: str, objects: dict[str, list[str]], facts: list[Fact], goal: str) -> str:
    declared = "".join(f"\n    {' '.join(names)} - {kind}" for kind, names in objects.items() if names)
    known = "".join(f"\n    {written(fact)}" for fact in facts)
    parts = [f"(:domain {domain})", f"(:objects{declared})", f"(:init{known})", f"(:goal {goal}))\n"]
    return "\n  ".join(["(define (problem task)", *parts])
