"""The immutable world, with its edited copies, its file and its picture."""

from copy import copy
from dataclasses import replace
from typing import Any

from gridlab._files import FilePath
from gridlab.errors import WorldError
from gridlab.world._cells import Cell, as_cell
from gridlab.world._files import load, save
from gridlab.world._layout import Layout, new_kind
from gridlab.world._picture import Picture
from gridlab.world._svg import draw


class World(Layout):
    """A grid with walls between cells, blocked cells, items, colours and signs.

    A world never changes: each `with_...` and `without_...` method returns a new one.
    """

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
        if changed._geometry == self._geometry:
            vars(changed).update(_geometry=self._geometry, walls=self.walls, blocked=self.blocked)
        return changed

    def with_wall(self, a: Cell, b: Cell) -> "World":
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
        return self._holding(cell, text=text)

    def with_item_kind(self, name: str, *, en: str = "", de: str = "", icon: str = "") -> "World":
        """Teach the world a new kind of item, or reword one that it knows."""
        kind = new_kind(name, en, de, icon, known=self._items)
        return self.with_changes(items=[*self._items.values(), kind])

    def draw(self, **overlays: Any) -> Picture:
        """The world as a picture; `gridlab.world.draw` lists the overlays."""
        return draw(self, **overlays)

    def _repr_svg_(self) -> str:
        return self.draw().svg

    def _holding(self, cell: Cell, **changes: Any) -> "World":
        cell = self.check_cell(cell)
        held = self._tidy(cell, replace(self.at(cell), **changes))
        cells = {**self._cells, cell: held}
        changed = copy(self)  # all but that cell is shared, and needs no check
        vars(changed)["_cells"] = {at: cells[at] for at in sorted(cells) if cells[at]}
        return changed
