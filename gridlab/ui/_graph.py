"""Places for the nodes and edges of a small directed graph, in columns from left to right.

A node, a label and an edge that passes by each get a slot of their own, so none can cover another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

_ACROSS, _BETWEEN, _SWEEPS = 26, 10, 4


@dataclass(eq=False)
class Slot:
    width: float = 0
    above: float = 0
    below: float = 0
    x: float = 0
    y: float = 0
    left: list["Slot"] = field(default_factory=list)
    right: list["Slot"] = field(default_factory=list)


def laid_out(
    nodes: Sequence[Slot], labels: Mapping[tuple[int, int], Slot]
) -> tuple[dict[tuple[int, int], list[Slot]], float, float]:
    """Sets each slot's place. Gives the slots that each edge runs through, then the width and the height.

    Node 0 comes first and leads to all the others. No edge is a loop.
    """
    rank = _ranks(len(nodes), list(labels))
    columns: list[list[Slot]] = [[] for _ in range(2 * max(rank) + 1)]
    for node, at in zip(nodes, rank, strict=True):
        columns[2 * at].append(node)
    ways = {}
    for (a, b), label in labels.items():
        first, last = sorted((a, b), key=rank.__getitem__)
        passing = [Slot() for _ in range(2 * (rank[last] - rank[first]) - 2)]
        way = [nodes[first], label, *passing, nodes[last]]
        for at, slot in enumerate(way[1:-1], 2 * rank[first] + 1):
            columns[at].append(slot)
        for one, following in pairwise(way):
            one.right.append(following)
            following.left.append(one)
        ways[a, b] = way if first == a else way[::-1]
    for _ in range(_SWEEPS):
        for column in columns:
            _stack(column, [slot.left for slot in column])
        for column in columns[::-1]:
            _stack(column, [slot.right for slot in column])
    for column in columns * _SWEEPS:
        _stack(column, [slot.left + slot.right for slot in column])
    top, right = min(slot.y - slot.above for column in columns for slot in column), 0.0
    for column in columns:
        width = max(slot.width for slot in column)
        for slot in column:
            slot.x, slot.y, slot.width = round(right + width / 2), round(slot.y - top), width
        right += width + _ACROSS
    return ways, right - _ACROSS, max(column[-1].y + column[-1].below for column in columns)


def _ranks(count: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Every edge leads to a higher rank, except those that close a cycle."""
    seen, finished = set(), []

    def visit(node: int) -> None:
        seen.add(node)
        for a, b in edges:
            if a == node and b not in seen:
                visit(b)
        finished.append(node)

    visit(0)
    rank = [0] * count
    for place, node in enumerate(order := finished[::-1]):
        linked = (other for other in order[:place] if (other, node) in edges or (node, other) in edges)
        rank[node] = max((rank[other] + 1 for other in linked), default=0)
    return rank


def _stack(column: list[Slot], neighbours: Sequence[Sequence[Slot]]) -> None:
    """Each slot goes as near to the middle of its neighbours as the others let it."""
    for slot, near in zip(column, neighbours, strict=True):
        slot.y = fmean(each.y for each in near or [slot])
    column.sort(key=lambda slot: round(slot.y, 3))
    offsets = [0, *accumulate(a.below + _BETWEEN + b.above for a, b in pairwise(column))]
    groups: list[list[float]] = []  # of slots that touch, with where each wants the column's top
    for slot, offset in zip(column, offsets, strict=True):
        groups.append([slot.y - offset])
        while groups[1:] and fmean(groups[-2]) > fmean(groups[-1]):
            groups[-2:] = [groups[-2] + groups[-1]]
    tops = (fmean(group) for group in groups for _ in group)
    for slot, offset, top in zip(column, offsets, tops, strict=True):
        slot.y = top + offset
