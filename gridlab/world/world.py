"""The world: its shape, what lies where, and its edited copies."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import WorldError
from gridlab.files import FilePath
from gridlab.world.cells import (
    BUILTIN_ITEMS,
    COLOUR_NAMES,
    COLOURS,
    Cell,
    Contents,
    Geometry,
    ItemKind,
    Wall,
    as_cell,
    checked_size,
    item_name,
    new_kind,
    one_line,
)
from gridlab.world.drawing import draw
from gridlab.world.files import load, save
from gridlab.world.layout import Room, checked_aliases, naming, room_of_each_cell
from gridlab.world.picture import Picture

_shared_geometry = lru_cache(maxsize=16)(Geometry)


class World:
    """A grid with walls between cells, blocked cells, items, colours, signs, rooms and locked doors.

    A world never changes: each `with_...` and `without_...` method returns a new one.
    To its own methods, such as `move`, a door is a wall. `GridState` knows who may pass it.
    """

    size: Cell
    start: Cell
    walls: frozenset[Wall]
    blocked: frozenset[Cell]
    capacity: int  # how many things the agent can carry
    _geometry: Geometry
    _cells: dict[Cell, Contents]
    _items: dict[str, ItemKind]
    _npc: list[dict[str, Any]]
    _rooms: dict[str, Room]
    _room_of: dict[Cell, str]
    _doors: dict[Wall, str]
    _aliases: dict[str, tuple[str, ...]]

    def __init__(
        self,
        size: Cell,
        *,
        start: Cell | None = None,
        walls: Iterable[Wall] = (),
        blocked: Iterable[Cell] = (),
        cells: Mapping[Cell, Contents] | None = None,
        items: Iterable[ItemKind] = (),
        npc: Iterable[Mapping[str, Any]] = (),
        rooms: Mapping[str, tuple[Cell, Cell]] | None = None,
        doors: Mapping[Wall, str] | None = None,
        capacity: int = 1,
        aliases: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        fields = vars(self)  # the only way to set them, as __setattr__ refuses
        with naming("size"):
            fields["size"] = checked_size(size)
        with naming("blocked"):
            fields["blocked"] = frozenset(map(self._inside, blocked))
        fields["_items"] = {kind.name: kind for kind in (*BUILTIN_ITEMS, *items)}
        fields["_doors"] = self._checked_doors(doors or {})
        with naming("walls"):
            fields["walls"] = frozenset(self._wall(a, b) for a, b in walls).difference(self._doors)
        fields["_geometry"] = Geometry(self.rows, self.cols, self.walls.union(self._doors), self.blocked)
        with naming("start"):
            if start is None and not self.free_cells:
                raise WorldError("every cell is blocked. Leave one free to start on.")
            fields["start"] = self.check_cell(self.free_cells[0] if start is None else start)
        with naming("cells"):
            checked = {self.check_cell(at): self._tidy(at, held) for at, held in (cells or {}).items()}
            fields["_cells"] = {at: checked[at] for at in sorted(checked) if checked[at]}
        fields["_npc"] = [deepcopy(dict(entry)) for entry in npc]
        with naming("capacity"):
            if not isinstance(capacity, Integral) or capacity < 1:
                raise WorldError(f"the agent can't carry {capacity!r} things. Give a whole number from 1.")
            fields["capacity"] = int(capacity)
        fields["_rooms"] = self._checked_rooms(rooms or {})
        fields["_room_of"] = room_of_each_cell(self._rooms)
        fields["_aliases"] = {}
        if rooms or aliases:
            fields["_aliases"] = checked_aliases(
                aliases or {}, self._items.values(), self._signs(), self._rooms
            )

    @property
    def rows(self) -> int:
        return self.size[0]

    @property
    def cols(self) -> int:
        return self.size[1]

    @property
    def cells(self) -> Mapping[Cell, Contents]:
        """The cells that aren't empty, in reading order."""
        return MappingProxyType(self._cells)

    @property
    def items(self) -> Mapping[str, ItemKind]:
        """The kinds of item that this world knows, whether or not one lies anywhere."""
        return MappingProxyType(self._items)

    @property
    def rooms(self) -> Mapping[str, Room]:
        """Each room's corners, by its name."""
        return MappingProxyType(self._rooms)

    @property
    def doors(self) -> Mapping[Wall, str]:
        """Each locked door, as the two cells that it lies between, with the kind of item that is its key."""
        return MappingProxyType(self._doors)

    @property
    def aliases(self) -> Mapping[str, tuple[str, ...]]:
        """The further names of items, signs and rooms."""
        return MappingProxyType(self._aliases)

    @property
    def npc(self) -> list[dict[str, Any]]:
        """A copy of the world file's `npc` entries, which are plain data to the world."""
        return deepcopy(self._npc)

    @property
    def free_cells(self) -> tuple[Cell, ...]:
        """The cells that aren't blocked, in reading order."""
        return self._geometry.free_cells

    def at(self, cell: Cell) -> Contents:
        return self._cells.get(self._inside(cell), Contents())

    def find(self, item: str) -> list[Cell]:
        """The cells that hold this kind of item."""
        name = self._kind(item)
        return [cell for cell, held in self._cells.items() if name in held.items]

    def room_at(self, cell: Cell) -> str | None:
        """The name of the room that the cell is in, if any."""
        return self._room_of.get(self._inside(cell))

    def cells_in(self, room: str) -> list[Cell]:
        """The room's cells that aren't blocked, in reading order."""
        if room not in self._rooms:
            raise WorldError(f"There is no room {room!r}. The rooms are: {', '.join(self._rooms) or 'none'}.")
        return [cell for cell in self._rooms[room].cells if cell not in self.blocked]

    def opened_by(self, keys: Iterable[str]) -> "World":
        """The world without the doors that these kinds of item open."""
        keys = set(keys)
        if keys.isdisjoint(self._doors.values()):
            return self
        locked = {door: key for door, key in self._doors.items() if key not in keys}
        geometry = _shared_geometry(self.rows, self.cols, self.walls.union(locked), self.blocked)
        opened = copy(self)
        vars(opened).update(_doors=locked, _geometry=geometry)
        return opened

    def check_cell(self, cell: Any) -> Cell:
        """The cell as a tuple, or a WorldError if the agent could never stand there."""
        checked = self._inside(cell)
        if checked in self.blocked:
            raise WorldError(f"{checked} is blocked. Choose a free cell.")
        return checked

    def has_wall(self, a: Cell, b: Cell) -> bool:
        return self._wall(a, b) in self.walls

    def move(self, cell: Cell, action: int) -> Cell:
        """Where an action leads. A wall, a door, a blocked cell or the edge leaves the agent in place."""
        return divmod(int(self.successors[self.index(cell), action]), self.cols)

    def neighbours(self, cell: Cell) -> list[Cell]:
        """The cells one step away, in the order left, down, right, up."""
        here = self.index(cell)
        return [divmod(there, self.cols) for there in self.successors[here].tolist() if there != here]

    def index(self, cell: Cell) -> int:
        """The cell's number in reading order."""
        row, col = self._inside(cell)
        return row * self.cols + col

    @property
    def successors(self) -> NDArray[np.intp]:
        """`move` as a read-only table for solvers: `successors[index, action]` is the next index."""
        return self._geometry.successors

    @property
    def adjacency(self) -> tuple[tuple[int, ...], ...]:
        """`neighbours` by index, for searches that go one cell at a time."""
        return self._geometry.adjacency

    @staticmethod
    def load(source: FilePath) -> "World":
        """A built-in world by name, or a YAML, JSON or Moving AI `.map` file."""
        return load(source, World)

    def save(self, path: FilePath) -> None:
        """Write a world file: JSON if the name ends in `.json`, else YAML."""
        save(self, path)

    def with_changes(self, **changes: Any) -> "World":
        """A copy with other values for some of the constructor's arguments."""
        changed = World(**{**self._arguments(), **changes})
        if changed._geometry == self._geometry and changed.walls == self.walls:
            vars(changed).update(_geometry=self._geometry, walls=self.walls, blocked=self.blocked)
        return changed

    def with_wall(self, a: Cell, b: Cell) -> "World":
        if self._wall(a, b) in self._doors:
            raise WorldError(f"There is a door between {a} and {b}, so no wall can stand there.")
        return self.with_changes(walls=self.walls | {self._wall(a, b)})

    def without_wall(self, a: Cell, b: Cell) -> "World":
        return self.with_changes(walls=self.walls - {self._wall(a, b)})

    def with_blocked(self, cell: Cell) -> "World":
        cell = self._inside(cell)
        if cell == self.start or cell in self._cells:
            raise WorldError(f"{cell} is the start or holds something. Clear it before blocking it.")
        return self.with_changes(blocked=self.blocked | {cell})

    def without_blocked(self, cell: Cell) -> "World":
        return self.with_changes(blocked=self.blocked - {self._inside(cell)})

    def with_start(self, cell: Cell) -> "World":
        return self.with_changes(start=self.check_cell(cell))

    def with_item(self, cell: Cell, item: str) -> "World":
        return self._holding(cell, items=(*self.at(cell).items, self._kind(item)))

    def without_item(self, cell: Cell, item: str) -> "World":
        items = list(self.at(cell).items)
        if self._kind(item) not in items:
            raise WorldError(f"There is no {item} at {as_cell(cell)}. world.find(item) says where one is.")
        items.remove(self._kind(item))
        return self._holding(cell, items=tuple(items))

    def with_colour(self, cell: Cell, colour: str | None) -> "World":
        """Paint a cell; None removes the paint."""
        return self._holding(cell, colour=colour)

    def with_sign(self, cell: Cell, text: str | None) -> "World":
        """Put up a sign; None takes it down."""
        changed = self._holding(cell, text=text)
        if not self._aliases:
            return changed
        gone = self._signs() - changed._signs() - {*self._rooms, *self._items}
        return changed.with_changes(aliases={n: more for n, more in self._aliases.items() if n not in gone})

    def with_item_kind(
        self, name: str, *, en: str = "", de: str = "", icon: str = "", fixed: bool | None = None
    ) -> "World":
        """Teach the world a new kind of item, or change one that it knows."""
        kind = new_kind(name, en, de, icon, fixed, known=self._items)
        return self.with_changes(items=[*self._items.values(), kind])

    def with_room(self, name: str, corner: Cell, opposite: Cell) -> "World":
        """Name a rectangle of cells. This builds no walls."""
        return self.with_changes(rooms={**self._rooms, name: (corner, opposite)})

    def without_room(self, name: str) -> "World":
        self.cells_in(name)  # which refuses an unknown room
        rooms = {other: room for other, room in self._rooms.items() if other != name}
        aliases = {other: further for other, further in self._aliases.items() if other != name}
        return self.with_changes(rooms=rooms, aliases=aliases)

    def with_door(self, a: Cell, b: Cell, key: str) -> "World":
        """Put a locked door between two cells, in place of any wall. `key` is a kind of item."""
        return self.with_changes(doors={**self._doors, self._wall(a, b): key})

    def without_door(self, a: Cell, b: Cell) -> "World":
        gone = self._wall(a, b)
        return self.with_changes(doors={door: key for door, key in self._doors.items() if door != gone})

    def with_capacity(self, capacity: int) -> "World":
        return self.with_changes(capacity=capacity)

    def with_alias(self, name: str, *aliases: str) -> "World":
        """Give an item, a sign or a room further names."""
        return self.with_changes(aliases={**self._aliases, name: (*self._aliases.get(name, ()), *aliases)})

    def draw(self, **overlays: Any) -> Picture:
        """The world as a picture; `gridlab.world.draw` lists the overlays."""
        return draw(self, **overlays)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def __repr__(self) -> str:
        counts = f"walls: {len(self.walls)}, cells in use: {len(self._cells)}"
        return f"<World {self.rows}x{self.cols}, {counts}>"

    def __eq__(self, other: object) -> bool:
        if other is self:
            return True
        return isinstance(other, World) and self._arguments() == other._arguments()

    def __hash__(self) -> int:
        wording = (kind.en for kind in self._items.values())
        return hash((self.size, self.start, self.walls, self.blocked, len(self._cells), *wording))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A world never changes. Its with_... methods return an edited copy.")

    def _holding(self, cell: Cell, **changes: Any) -> "World":
        cell = self.check_cell(cell)
        held = self._tidy(cell, replace(self.at(cell), **changes))
        cells = {**self._cells, cell: held}
        changed = copy(self)  # all but that cell is shared, and needs no check
        vars(changed)["_cells"] = {at: cells[at] for at in sorted(cells) if cells[at]}
        return changed

    def _arguments(self) -> dict[str, Any]:
        shape = {"size": self.size, "start": self.start, "walls": self.walls, "blocked": self.blocked}
        house = {"rooms": self._rooms, "doors": self._doors, "capacity": self.capacity}
        names = {"items": list(self._items.values()), "aliases": self._aliases}
        return {**shape, **house, **names, "cells": self._cells, "npc": self._npc}

    def _signs(self) -> set[str]:
        return {held.text for held in self._cells.values() if held.text}

    def _checked_rooms(self, rooms: Mapping[str, tuple[Cell, Cell]]) -> dict[str, Room]:
        checked = {}
        for name, (corner, opposite) in rooms.items():
            with naming("rooms", name):
                checked[one_line(name)] = Room.between(self._inside(corner), self._inside(opposite))
        return checked

    def _checked_doors(self, doors: Mapping[Wall, str]) -> dict[Wall, str]:
        checked = {}
        for number, ((a, b), key) in enumerate(doors.items()):
            with naming("doors", number):
                if self._items[self._kind(key)].fixed:
                    raise WorldError(f"the key {key!r} is fixed, so it can't be carried to its door.")
                if self._wall(a, b) in checked:
                    raise WorldError(f"there are two doors between {a} and {b}. Keep one.")
                checked[self._wall(a, b)] = self._kind(key)
        return checked

    def _inside(self, cell: Any) -> Cell:
        row, col = as_cell(cell)
        rows, cols = self.size
        if not (0 <= row < rows and 0 <= col < cols):
            ranges = f"Rows run from 0 to {rows - 1} and columns from 0 to {cols - 1}."
            raise WorldError(f"({row}, {col}) is outside the {rows}x{cols} grid. {ranges}")
        return row, col

    def _wall(self, a: Cell, b: Cell) -> Wall:
        a, b = self._inside(a), self._inside(b)
        if abs(a[0] - b[0]) + abs(a[1] - b[1]) != 1:
            raise WorldError(f"{a} and {b} are not neighbours. Name two cells that share a side.")
        return min(a, b), max(a, b)

    def _kind(self, item: str) -> str:
        name = item_name(item)
        if name not in self._items:
            known = ", ".join(self._items)
            advice = f"Use one of {known}, or declare it under 'items'."
            if "," in item:
                advice = f"For several items, write [{item}]."
            raise WorldError(f"{item!r} is an unknown item. {advice}")
        return name

    def _tidy(self, cell: Cell, held: Contents) -> Contents:
        with naming(f"at {as_cell(cell)}"):
            colour = COLOUR_NAMES.get((held.colour or "").strip().casefold())
            if held.colour and not colour:
                raise WorldError(f"{held.colour!r} is an unknown colour. Use one of {', '.join(COLOURS)}.")
            return Contents(tuple(map(self._kind, held.items)), colour, one_line(held.text or "") or None)
