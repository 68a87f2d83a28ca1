"""A partial order: which things come before which."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from gridlab.errors import InstructionError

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
        if circle := [repr(label(node)) for node in self.successors if self.precedes(node, node)]:
            raise InstructionError(
                f"The order goes round in a circle through {', '.join(circle[:8])}. Drop one demand."
            )
