"""What an instruction asks for, whoever read it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Generic, TypeVar

from gridlab.errors import InputError, InstructionError, LimitError, WorldError
from gridlab.solvers.tsp import MAX_STOPS, find_cycle
from gridlab.world import Cell, World
from gridlab.world.cells import as_cell

MAX_INSTRUCTION_LENGTH = 4_000
MAX_CANDIDATES = 1_000


@dataclass(frozen=True)
class Stop:
    """A place to visit. Any one of its `cells` will do."""

    label: str
    cells: tuple[Cell, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", tuple(dict.fromkeys(map(as_cell, self.cells))))


@dataclass(frozen=True)
class Request:
    """`stops` stand in order of mention. A pair (i, j) in `before` puts stop i ahead of stop j."""

    stops: tuple[Stop, ...]
    before: tuple[tuple[int, int], ...] = ()
    avoid: tuple[Cell, ...] = ()
    home: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "stops", tuple(self.stops))
        object.__setattr__(self, "before", tuple(sorted({(early, late) for early, late in self.before})))
        object.__setattr__(self, "avoid", tuple(sorted(set(map(as_cell, self.avoid)))))

    @property
    def last_cells(self) -> list[Cell]:
        """The cells of the stops that nothing must follow. A tour that doesn't come home ends on one."""
        followed = {early for early, _ in self.before}
        last_stops = [stop for number, stop in enumerate(self.stops) if number not in followed]
        return [cell for stop in last_stops for cell in stop.cells]

    def check(self, world: World) -> None:
        """Raise InstructionError if the request contradicts itself or names cells that the world lacks."""
        refuse_too_many(len(self.stops))
        if sum(len(stop.cells) for stop in self.stops) > MAX_CANDIDATES:
            raise LimitError(
                f"The stops have over {MAX_CANDIDATES:,} candidate cells, the limit. Be more exact."
            )
        avoid = set(self.avoid)
        try:
            for cell in avoid:
                world.at(cell)
            for stop in self.stops:
                _check_stop(stop, avoid, world)
        except WorldError as error:
            raise InstructionError(str(error)) from None
        if not all(0 <= stop < len(self.stops) for pair in self.before for stop in pair):
            raise InstructionError(
                f"'before' names a stop that isn't there. Count from 0 to {len(self.stops) - 1}."
            )
        cycle = find_cycle(self.before)
        if cycle:
            chain = " before ".join(self.stops[stop].label for stop in cycle)
            raise InstructionError(f"The order goes round in a circle: {chain}. Drop one of these demands.")


def _check_stop(stop: Stop, avoid: set[Cell], world: World) -> None:
    if not stop.cells:
        raise InstructionError(f"The stop '{stop.label}' has no cell. Give it one.")
    allowed = set(map(world.check_cell, stop.cells)) - avoid
    if allowed:
        return
    room = world.room_at(stop.cells[0])
    fault = "is both to be visited and avoided"
    if room and room != stop.label and avoid.issuperset(world.cells_in(room)):
        fault = f"is in the {room}, which is to be avoided"
    raise InstructionError(f"'{stop.label}' {fault}. Drop one of the two.")


def checked_instruction(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError("The instruction is empty. Type one, such as 'Visit the dog'.")
    if len(text) > MAX_INSTRUCTION_LENGTH:
        raise LimitError(
            f"The instruction is over the limit of {MAX_INSTRUCTION_LENGTH:,} characters. Shorten it."
        )
    return text.strip()


def refuse_too_many(stops: int) -> None:
    if stops > MAX_STOPS:
        raise LimitError(f"{stops} stops are over the limit of {MAX_STOPS}. Ask for fewer.")


Node = TypeVar("Node", bound=Hashable)


class Order(Generic[Node]):
    """`successors` holds all that must come after a node, however indirectly."""

    def __init__(self, nodes: Iterable[Node] = ()) -> None:
        self.successors: dict[Node, set[Node]] = {node: set() for node in nodes}

    @property
    def nodes(self) -> list[Node]:
        """In the order in which they were added."""
        return list(self.successors)

    def add(self, earlier: Sequence[Node], later: Sequence[Node]) -> bool:
        """Puts each of `earlier` before each of `later`, and says whether that is news."""
        for node in (*earlier, *later):
            self.successors.setdefault(node, set())
        following = set(later).union(*(self.successors[node] for node in later))
        sources, is_news = set(earlier), False
        for node, successors in self.successors.items():
            if (node in sources or not successors.isdisjoint(sources)) and not following <= successors:
                successors |= following
                is_news = True
        return is_news

    def precedes(self, early: Node, late: Node) -> bool:
        return late in self.successors[early]

    def all_pairs(self) -> set[tuple[Node, Node]]:
        """With A before B and B before C, A is before C whether or not that was said."""
        return {(early, late) for early, later in self.successors.items() for late in later}

    def pairs(self, nodes: Sequence[Node]) -> list[tuple[int, int]]:
        """The order among these nodes, by their numbers, without the pairs that follow from others."""
        numbers = {node: number for number, node in enumerate(nodes)}
        pairs = []
        for node in nodes:
            later = self.successors[node] & numbers.keys()
            indirect = set[Node]().union(*(self.successors[other] for other in later))
            pairs += [(numbers[node], numbers[other]) for other in later - indirect]
        return sorted(pairs)

    def refuse_circle(self, label: Callable[[Node], str]) -> None:
        circle = [repr(label(node)) for node in self.successors if self.precedes(node, node)]
        if circle:
            raise InstructionError(
                f"The order goes round in a circle through {', '.join(circle[:8])}. Drop one demand."
            )


def order_of(request: Request) -> Order[int]:
    order = Order(range(len(request.stops)))
    for early, pairs in groupby(request.before, lambda pair: pair[0]):
        order.add([early], [late for _, late in pairs])
    return order
