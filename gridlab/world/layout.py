"""Rooms and aliases, and the checks that give each name in a world one meaning."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from gridlab.errors import WorldError
from gridlab.world.cells import COLOUR_NAMES, Cell, ItemKind, one_line

_ARTICLE = re.compile(r"^(?:a|an|the|ein|eine|der|die|das) ")


class EntryError(WorldError):
    """An entry of a world is wrong. `path` leads to it in a world file, as in ("rooms", "Kitchen")."""

    def __init__(self, fault: str, path: tuple[str | int, ...] = ()) -> None:
        super().__init__(fault)
        self.path = path


@contextmanager
def naming(key: str, *within: str | int) -> Iterator[None]:
    """Say which entry an error is about."""
    try:
        yield
    except WorldError as error:
        raise EntryError(f"{key}: {error}", (key, *within)) from None


class Room(NamedTuple):
    """A rectangle of cells, with both corners included."""

    top_left: Cell
    bottom_right: Cell

    @classmethod
    def between(cls, a: Cell, b: Cell) -> "Room":
        """Return the room that has these two opposite corners."""
        return cls((min(a[0], b[0]), min(a[1], b[1])), (max(a[0], b[0]), max(a[1], b[1])))

    @property
    def cells(self) -> Iterator[Cell]:
        (top, left), (bottom, right) = self
        return product(range(top, bottom + 1), range(left, right + 1))


def plain(name: str) -> str:
    """Return a name without what makes no difference when it is typed: case, punctuation and an article."""
    return _ARTICLE.sub("", one_line(re.sub(r"[\W_]", " ", name.casefold())))


def room_of_each_cell(rooms: Mapping[str, Room]) -> dict[Cell, str]:
    room_of: dict[Cell, str] = {}
    for name, room in rooms.items():
        for cell in room.cells:
            if cell in room_of:
                with naming("rooms", name):
                    raise WorldError(f"{name!r} overlaps {room_of[cell]!r} at {cell}. Move a corner.")
            room_of[cell] = name
    return room_of


def checked_aliases(
    aliases: Mapping[str, Iterable[str]], kinds: Iterable[ItemKind], signs: set[str], rooms: Iterable[str]
) -> dict[str, tuple[str, ...]]:
    """Return the aliases under the exact name of their item, sign or room. Raise if a name is ambiguous."""
    meaning_of = {plain(word): colour for word, colour in COLOUR_NAMES.items()} | {"start": "start"}
    names = {plain(text): text for text in sorted(signs)}  # what can have aliases
    for kind in kinds:
        names[plain(kind.name)] = kind.name
        meaning_of |= {plain(word): kind.name for word in (kind.name, kind.en, kind.de)}
    for room in rooms:
        with naming("rooms", room):
            if not plain(room) or plain(room) in meaning_of:
                raise WorldError(f"{room!r} can't be a room's name. Use a word that means nothing else here.")
        names[plain(room)] = meaning_of[plain(room)] = room
    meaning_of |= names

    checked: dict[str, tuple[str, ...]] = {}
    for typed, further in aliases.items():
        with naming("aliases", typed):
            if plain(typed) not in names:
                raise WorldError(f"{typed!r} is not an item, a sign or a room of this world.")
            name = names[plain(typed)]
            for alias in map(one_line, further):
                if not plain(alias):
                    raise WorldError(f"{alias!r} can't be an alias. Use a word.")
                meaning = meaning_of.setdefault(plain(alias), name)
                if meaning != name:
                    raise WorldError(f"{alias!r} would mean both {meaning!r} and {name!r}. Keep one meaning.")
                if alias not in checked.get(name, ()):
                    checked[name] = (*checked.get(name, ()), alias)
    return checked
