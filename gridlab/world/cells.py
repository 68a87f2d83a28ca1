"""The small things that a world is made of: cells, moves and kinds of item."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import LimitError, WorldError

MAX_SIDE = 256
MAX_PLAN_STEPS = 10_000
Cell = tuple[int, int]
Wall = tuple[Cell, Cell]


class Action(IntEnum):
    """A move, numbered as in Gymnasium's FrozenLake."""

    LEFT = 0
    DOWN = 1
    RIGHT = 2
    UP = 3

    @property
    def offset(self) -> Cell:
        """The change in (row, col)."""
        return ((0, -1), (1, 0), (0, 1), (-1, 0))[self]

    @property
    def sideways(self) -> tuple["Action", "Action"]:
        """The two moves that a slip can turn this one into."""
        return Action((self + 1) % 4), Action((self - 1) % 4)

    @property
    def arrow(self) -> str:
        return "←↓→↑"[self]

    def ahead_and_left(self, position: Cell, cell: Cell) -> Cell:
        """Where a cell lies for someone at `position` who faces this way."""
        down, right = cell[0] - position[0], cell[1] - position[1]
        forward_down, forward_right = self.offset
        return down * forward_down + right * forward_right, right * forward_down - down * forward_right


DIRECTIONS = {action.name.lower(): action for action in Action}
_DIRECTION_FOR = {action.offset: name for name, action in DIRECTIONS.items()}


def directions_along(path: Iterable[Cell]) -> list[str]:
    """The moves, such as "left", from each cell to the next, which must be its neighbour."""
    return [_DIRECTION_FOR[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(path)]


@dataclass(frozen=True)
class ItemKind:
    """A kind of item: its name in files and code, its wording in each language, and its icon.

    A `fixed` item, such as a bed, can't be picked up.
    """

    name: str
    en: str
    de: str
    icon: str
    fixed: bool = False

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


@dataclass(frozen=True)
class Contents:
    """What one cell holds. `text` is its sign."""

    items: tuple[str, ...] = ()
    colour: str | None = None
    text: str | None = None

    def __bool__(self) -> bool:
        return bool(self.items or self.colour or self.text)


BUILTIN_ITEMS = (
    ItemKind("dog", "an image of a dog", "ein Bild eines Hundes", "🐕"),
    ItemKind("flower", "a flower", "eine Blume", "🌷"),
    ItemKind("two_flowers", "two flowers", "zwei Blumen", "💐"),
    ItemKind("piano_music", "piano music", "Klaviermusik", "🎹"),
    ItemKind("rock_music", "rock music", "Rockmusik", "🎸"),
)


class Colour(NamedTuple):
    de: str
    fill: str


COLOURS = {
    "red": Colour("rot", "#f6b3ab"),
    "green": Colour("grün", "#b4e0b9"),
    "blue": Colour("blau", "#b1d2f5"),
    "yellow": Colour("gelb", "#faeb9b"),
    "orange": Colour("orange", "#fbcf9b"),
    "purple": Colour("lila", "#d7bfee"),
    "pink": Colour("rosa", "#fbd0e6"),
    "brown": Colour("braun", "#d5b99c"),
    "grey": Colour("grau", "#d4d6da"),
    "black": Colour("schwarz", "#a3a6ad"),
    "white": Colour("weiß", "#ffffff"),
}
COLOUR_NAMES = {
    "gray": "grey",
    **{name: name for name in COLOURS},
    **{colour.de.casefold(): name for name, colour in COLOURS.items()},
}


def as_cell(value: Any) -> Cell:
    """Any pair of whole numbers (a list, a numpy row) as a tuple of ints."""
    try:
        row, col = value
        return operator.index(row), operator.index(col)
    except (TypeError, ValueError):
        raise WorldError(f"{value!r} is not a cell. Write two whole numbers: (row, col).") from None


def checked_size(size: Any) -> Cell:
    rows, cols = as_cell(size)
    if min(rows, cols) < 1:
        raise WorldError(f"{rows}x{cols} has no cells. Give at least one row and one column.")
    if max(rows, cols) > MAX_SIDE:
        raise LimitError(f"size: {rows}x{cols} is over the limit of {MAX_SIDE}x{MAX_SIDE} cells.")
    return rows, cols


def one_line(text: str) -> str:
    return " ".join(text.split())


def item_name(text: str) -> str:
    """`Two Flowers` and `two_flowers` are one kind."""
    return "_".join(text.lower().split())


def new_kind(
    name: str, en: str, de: str, icon: str, fixed: bool | None, known: Mapping[str, ItemKind]
) -> ItemKind:
    """A kind of item; what is left out comes from the known kind of that name, or the name."""
    name, en, de = item_name(name), one_line(en), one_line(de)
    if not any(map(str.isalnum, name)):
        raise WorldError(f"items: {name!r} can't be an item's name. Use a word.")
    label = name.replace("_", " ")
    old = known.get(name, ItemKind(name, label, en or label, name[0].upper()))
    if fixed is None:
        fixed = old.fixed
    return ItemKind(name, en or old.en, de or old.de, icon.strip() or old.icon, fixed)


@dataclass(frozen=True)
class Geometry:
    """Each table is built on first use. Copies of a world that differ only in their contents share one."""

    rows: int
    cols: int
    walls: frozenset[Wall]
    blocked: frozenset[Cell]

    @cached_property
    def free_cells(self) -> tuple[Cell, ...]:
        every = ((row, col) for row in range(self.rows) for col in range(self.cols))
        return tuple(cell for cell in every if cell not in self.blocked)

    @cached_property
    def successors(self) -> NDArray[np.intp]:
        passable = np.ones((self.rows, self.cols, 4), dtype=bool)
        passable[:, 0, Action.LEFT] = passable[:, -1, Action.RIGHT] = False
        passable[0, :, Action.UP] = passable[-1, :, Action.DOWN] = False
        for (row, col), (next_row, next_col) in self.walls:
            if row == next_row:
                passable[row, col, Action.RIGHT] = passable[row, next_col, Action.LEFT] = False
            else:
                passable[row, col, Action.DOWN] = passable[next_row, col, Action.UP] = False
        here = np.arange(self.rows * self.cols)[:, None]
        there = here + passable.reshape(-1, 4) * np.array([-1, self.cols, 1, -self.cols])
        free = np.ones(len(here), dtype=bool)
        free[[row * self.cols + col for row, col in self.blocked]] = False
        table = np.where(free[here] & free[there], there, here)
        table.flags.writeable = False
        return table

    @cached_property
    def adjacency(self) -> tuple[tuple[int, ...], ...]:
        leads_on = self.successors != np.arange(len(self.successors))[:, None]
        indices, ends = tuple(self.successors[leads_on].tolist()), leads_on.sum(axis=1).cumsum().tolist()
        return tuple([indices[first:end] for first, end in pairwise([0, *ends])])
