"""The grid's state, its three actions, and the things that words name in it."""

from dataclasses import dataclass

from gridlab.errors import InstructionError, NotApplicableError
from gridlab.language import read_place
from gridlab.world import DIRECTIONS, Cell, GridState, as_cell


def move(state: GridState, direction: str) -> GridState:
    """One step left, down, right or up."""
    if str(direction) not in DIRECTIONS:
        raise NotApplicableError(f"{direction!r} is none of {', '.join(DIRECTIONS)}")
    if (moved := state.move(DIRECTIONS[direction])) == state:
        raise NotApplicableError(f"the way {direction} from {state.position} is shut")
    return moved


def pick(state: GridState, item: str) -> GridState:
    """Take an item from the cell where you stand. You can carry only one."""
    return state.pick(item)


def drop(state: GridState, item: str) -> GridState:
    """Put the item that you carry down where you stand."""
    return state.drop(item)


@dataclass(frozen=True)
class Things:
    """The items that a phrase names, as (kind, cell). `every` means each of them, and not any one."""

    found: tuple[tuple[str, Cell], ...]
    kinds: frozenset[str]
    every: bool


def things(state: GridState, phrase: str) -> Things:
    world = state.as_found
    place = read_place(phrase, world)
    found = tuple(
        (kind, cell) for cell in place.cells for kind in world.at(cell).items if kind in place.kinds
    )
    if not found:
        raise InstructionError(f"{phrase!r} is not an item, so it can't be carried. Name an item.")
    return Things(found, place.kinds, place.every)


def cells(state: GridState, place: str | Cell) -> tuple[Cell, ...]:
    """The cells of which any one is that place."""
    if not isinstance(place, str):
        found: tuple[Cell, ...] = (as_cell(place),)
    elif len((named := read_place(place, state.world)).stops) > 1:
        raise InstructionError(f"{place!r} is several places. Name one of them.")
    else:
        found = named.cells
    for row, col in found:
        if (
            not (0 <= row < state.world.rows and 0 <= col < state.world.cols)
            or (row, col) in state.world.blocked
        ):
            raise InstructionError(f"{(row, col)} is not a free cell of this world. Name another.")
    return found
