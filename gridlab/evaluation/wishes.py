"""Wishes such as "Bring something to drink", their hidden labels, and their judge."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gridlab.evaluation.walking import OFFSETS, cell_after
from gridlab.text import and_list
from gridlab.world import Cell, Picture, World
from gridlab.world.cells import MAX_PLAN_STEPS, item_name

MAX_NEEDS = 6


@dataclass(frozen=True)
class Wish:
    """Fetch one thing for each need and come home, in at most `battery` moves and outside the closed room."""

    world: World = field(repr=False)
    needs: tuple[str, ...]
    closed_room: str | None
    battery: int

    @property
    def text(self) -> str:
        ban = f" Keep out of the {self.closed_room}." if self.closed_room else ""
        limit = f" Your battery lasts {self.battery} steps." if self.battery < MAX_PLAN_STEPS else ""
        return f"Bring {and_list(self.needs)}.{ban}{limit}"

    @property
    def things(self) -> list[str]:
        """The kinds of item that lie in the world, in alphabetical order."""
        return sorted({item for held in self.world.cells.values() for item in held.items})

    @property
    def avoid(self) -> list[Cell]:
        """The cells of the closed room."""
        return self.world.cells_in(self.closed_room) if self.closed_room else []

    def draw(self, **overlays: Any) -> Picture:
        return self.world.draw(avoid=self.avoid, **overlays)


@dataclass(frozen=True)
class LabelledWish(Wish):
    """A wish with its answer key: the things that serve each need, and the moves of the shortest tour."""

    labels: tuple[tuple[str, ...], ...]
    best: int

    @property
    def level(self) -> int:
        return len(self.needs)

    @property
    def question(self) -> Wish:
        """The wish without its answer key."""
        return Wish(self.world, self.needs, self.closed_room, self.battery)

    def is_met_by(self, things: Sequence[str]) -> bool:
        """Whether these things serve every need, with none left over. No thing serves two needs."""
        is_served = [any(thing in labels for thing in things) for labels in self.labels]
        return all(is_served) and len(things) == len(self.needs)

    def judge(self, steps: Iterable[str]) -> tuple[str, list[Cell]]:
        """Return "ok" or the first fault, and the cells walked up to it. A step is a move or "pick THING"."""
        world, path, picked = self.world, [self.world.start], Counter[tuple[Cell, str]]()
        for step in steps:
            if step.startswith("pick "):
                here, thing = path[-1], item_name(step.removeprefix("pick "))
                picked[here, thing] += 1
                if picked[here, thing] > world.at(here).items.count(thing) or world.items[thing].fixed:
                    return "couldn't pick it up", path
                continue
            if step not in OFFSETS:
                return "not a move", path
            there = cell_after(world, path[-1], step)
            if there is None:
                return "hit a wall", path
            path.append(there)
            if self.closed_room and world.room_at(there) == self.closed_room:
                return "entered the closed room", path
            if len(path) - 1 > self.battery:
                return "flat battery", path
        things = [thing for _, thing in picked.elements()]
        if len(things) > len(self.needs):
            return "an extra thing", path
        if not self.is_met_by(things):
            return "a need not met", path
        if path[-1] != world.start:
            return "not home", path
        return "ok", path
