"""The small things that a world is made of: cells, moves, kinds of item and colours."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from gridlab.errors import WorldError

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
    """A kind of item: its name in files and code, its wording in each language, and its icon."""

    name: str
    en: str
    de: str
    icon: str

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
