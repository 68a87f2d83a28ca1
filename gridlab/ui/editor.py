"""Editing a panel's world: walls, items and the start, with Undo."""

from collections.abc import Callable

from ipywidgets import Dropdown, IntText, Widget

from gridlab.errors import LimitError, WorldError
from gridlab.ui.widgets import button, labelled, row
from gridlab.world import Action, Cell, CustomGrid, World
from gridlab.world.cells import as_cell

MAX_SIDE = 64


class Editor:
    """Changes the world of `env`. `edits` holds the world before and after each change, the latest last."""

    def __init__(self, env: CustomGrid) -> None:
        if max(env.world.size) > MAX_SIDE:
            raise LimitError(
                f"{env.world.rows}x{env.world.cols} is over the GUI's limit of {MAX_SIDE}x{MAX_SIDE} cells. "
                "Use a smaller world, or planner.plan(text) without the GUI."
            )
        self.env = env
        self.edits: list[tuple[World, World]] = []

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        world = self.env.world
        self._edit(world.without_wall(a, b) if world.has_wall(a, b) else world.with_wall(a, b))

    def toggle_item(self, cell: Cell, item: str) -> None:
        world = self.env.world
        if self._free(cell) in world.find(item):
            self._edit(world.without_item(cell, item))
        else:
            self._edit(world.with_item(cell, item))

    def move_item(self, source: Cell, target: Cell) -> None:
        """Move the item that was put into the source cell last, if there is one."""
        world = self.env.world
        for item in world.at(source).items[-1:]:
            self._edit(world.without_item(source, item).with_item(self._free(target), item))

    def move_robot(self, cell: Cell, is_underway: bool) -> None:
        """A robot that is underway goes on from the cell. For any other, the cell is the new start."""
        if is_underway:
            self.env.position = self._free(cell)
        else:
            self._edit(self.env.world.with_start(self._free(cell)))
            self.env.position = self.env.world.start

    def undo(self) -> None:
        """Take back the latest edit. One whose item has been moved since is passed over."""
        world = self.env.world
        while self.edits and self.env.world == world:
            self.env.set_world(_taken_back(world, *self.edits.pop()))
        if self.env.world.start != world.start:
            self.env.position = self.env.world.start

    def _edit(self, changed: World) -> None:
        self.edits.append((self.env.world, changed))
        self.env.set_world(changed)

    def _free(self, cell: Cell) -> Cell:
        if as_cell(cell) in self.env.world.blocked:
            raise WorldError(f"{as_cell(cell)} is blocked, so nothing can be there. Choose a free cell.")
        return self.env.world.check_cell(cell)


def _taken_back(world: World, before: World, after: World) -> World:
    if before.start != after.start:
        return world.with_start(before.start)
    changed = [cell for cell in {*before.cells, *after.cells} if before.at(cell) != after.at(cell)]
    if any(world.at(cell) != after.at(cell) for cell in changed):
        return world
    cells = {**world.cells, **{cell: before.at(cell) for cell in changed}}
    return world.with_changes(cells=cells, walls=world.walls ^ before.walls ^ after.walls)


def editing_form(toggle_wall: Callable[[Cell, Cell], None], toggle_item: Callable[[Cell], None]) -> Widget:
    """Return the controls that stand in for clicks in plain mode."""
    at = IntText(**labelled("Row", "90px")), IntText(**labelled("Column", "110px"))
    side = Dropdown(options=[(f"{a.arrow} {a.name.lower()}", a.offset) for a in Action], **labelled("Side"))

    def cell(offset: Cell = (0, 0)) -> Cell:
        return at[0].value + offset[0], at[1].value + offset[1]

    wall = button("Toggle wall", "On that side of the cell", lambda: toggle_wall(cell(), cell(side.value)))
    return row(*at, side, wall, button("Toggle item", "In that cell", lambda: toggle_item(cell())))
