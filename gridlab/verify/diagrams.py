"""The picture of an automaton, with a run on it.

States stand in columns. Each state, label and passing edge has a slot of its own, so none can cover another.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import atan2, cos, degrees, sin
from statistics import fmean
from textwrap import wrap

from gridlab.text import count_of
from gridlab.ui.widgets import Table
from gridlab.verify.automata import Automaton, Guard
from gridlab.verify.search import BreadthFirst
from gridlab.world import Picture
from gridlab.world.picture import FLOOR, INK, MUTED, ROUTE, svg_text, titled

Edge = tuple[int, int]
_MOST_STATES_DRAWN, _MOST_CHARACTERS_DRAWN = 24, 3_000
_ACROSS, _BETWEEN, _SWEEPS = 26, 10, 4
_RADIUS, _LOOP, _MARGIN = 21, 24, 34
_LINE_HEIGHT, _LETTER_WIDTH, _LETTERS_A_LINE = 15, 6.8, 18


@dataclass(eq=False)
class Slot:
    """The room that something takes round (x, y), and the slots that edges join it to."""

    width: float = 0
    above: float = 0
    below: float = 0
    x: float = 0
    y: float = 0
    left: list["Slot"] = field(default_factory=list)
    right: list["Slot"] = field(default_factory=list)


def laid_out(
    nodes: Sequence[Slot], labels: Mapping[Edge, Slot]
) -> tuple[dict[Edge, list[Slot]], float, float]:
    """Set each slot's place. Return the slots that each edge runs through, then the width and the height.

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
    top = min(slot.y - slot.above for column in columns for slot in column)
    right = 0.0
    for column in columns:
        width = max(slot.width for slot in column)
        for slot in column:
            slot.x, slot.y, slot.width = round(right + width / 2), round(slot.y - top), width
        right += width + _ACROSS
    return ways, right - _ACROSS, max(column[-1].y + column[-1].below for column in columns)


def _ranks(count: int, edges: Sequence[Edge]) -> list[int]:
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
    order = finished[::-1]
    for place, node in enumerate(order):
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
        while len(groups) > 1 and fmean(groups[-2]) > fmean(groups[-1]):  # they would overlap
            lower = groups.pop()
            groups[-1] += lower
    tops = (fmean(group) for group in groups for _ in group)
    for slot, offset, top in zip(column, offsets, tops, strict=True):
        slot.y = top + offset


def draw_automaton(automaton: Automaton, trace: Iterable[Collection[str]] = ()) -> Picture | Table:
    """A double ring accepts, and a box is dead. The run on `trace` is bold, and ends in the filled state.

    It is a table where the automaton is too large to read as a picture.
    """
    states = list(BreadthFirst(automaton.start, lambda state: automaton.edges[state]))
    number = {state: place for place, state in enumerate(states)}
    special = dict.fromkeys(automaton.dead, "dead") | dict.fromkeys(automaton.accepting, "accepts")
    kinds = [special.get(state, "waits") for state in states]
    guards: dict[Edge, list[str]] = {}
    for state in states:
        for guard, to in automaton.edges[state]:
            guards.setdefault((number[state], number[to]), []).extend(_alternatives(guard))
    run = [0, *map(number.__getitem__, automaton.run(trace))]
    taken: dict[Edge, list[int]] = {}
    for step, edge in enumerate(pairwise(run)):
        taken.setdefault(edge, []).append(step)

    characters = sum(len(text) + 3 for each in guards.values() for text in each)
    if len(states) > _MOST_STATES_DRAWN or characters > _MOST_CHARACTERS_DRAWN:
        names = [f"q{state} ({kind})" for state, kind in enumerate(kinds)]
        rows = []
        for (a, b), alternatives in guards.items():
            rows.append([names[a], " | ".join(alternatives), names[b], _steps_text(taken.get((a, b), []))])
        return Table([f"{automaton.formula}: from", "on", "to", "taken at step"], rows)

    labels = {edge: _label(each, taken.get(edge)) for edge, each in guards.items()}
    body, width, height = _diagram(kinds, labels, taken, run[-1])
    alt = f"Its automaton has {count_of(len(states), 'state')}."
    if taken:
        alt += f" The run ends in a state that {kinds[run[-1]].replace('dead', 'is dead')}."
    body = f'<g transform="translate({_MARGIN} {_MARGIN})">{body}</g>'
    return titled(automaton.formula[:120], body, width + 1.5 * _MARGIN, height + 1.5 * _MARGIN, alt)


def _diagram(
    kinds: list[str], labels: dict[Edge, list[str]], taken: Collection[Edge], last: int
) -> tuple[str, float, float]:
    """Return the SVG, its width and its height. The state `last` is filled."""
    slots = {}
    for edge, lines in labels.items():
        slots[edge] = Slot(_LETTER_WIDTH * max(map(len, lines)), _LINE_HEIGHT * len(lines) + 4)
    nodes = [Slot(2 * _RADIUS, _RADIUS, _RADIUS) for _ in kinds]
    for state, node in enumerate(nodes):
        loop = slots.pop((state, state), None)
        if loop:  # it stands on its node, with its label on top
            node.width = max(node.width, loop.width)
            node.above += _LOOP + loop.above
    ways, width, height = laid_out(nodes, slots)
    x, y = nodes[0].x - _RADIUS, nodes[0].y
    parts = [_arrow(f"M{x - 26} {y}H{x - 4}", x, y, 0, INK)]
    for a, b in sorted(labels, key=lambda edge: edge in taken):  # the run is drawn on top
        colour = ROUTE if (a, b) in taken else MUTED
        if a == b:
            x, y = nodes[a].x, nodes[a].y - _RADIUS - _LOOP
            parts.append(_loop(nodes[a], colour))
        else:
            x, y = slots[a, b].x, slots[a, b].y
            parts.append(_edge(ways[a, b], kinds[b] == "dead", colour))
        for row, line in enumerate(reversed(labels[a, b])):
            parts.append(svg_text(x, y - 6 - row * _LINE_HEIGHT, 12.5, line, f'fill="{colour}"'))
    for state, (node, kind) in enumerate(zip(nodes, kinds, strict=True)):
        fill = "#ffc933" if state == last else FLOOR
        for r in [_RADIUS, _RADIUS - 4] if kind == "accepts" else [_RADIUS]:
            parts.append(
                f'<rect x="{node.x - r}" y="{node.y - r}" width="{2 * r}" height="{2 * r}" stroke="{INK}" '
                f'rx="{3 if kind == "dead" else r}" fill="{fill}"/>'
            )
        name = kind if kind == "dead" else f"q{state}"
        parts.append(svg_text(node.x, node.y + 4, 13, name, f'fill="{INK}"'))
    return "".join(parts), width, height


def _edge(way: list[Slot], to_a_box: bool, colour: str) -> str:
    """Level through each slot, and curved between them. It meets its target from the side it comes from."""
    source, *passed, target = way
    sign = 1 if target.x > source.x else -1
    x, y, path = source.x, source.y, f"M{source.x} {source.y}"
    for slot in passed:
        entry = slot.x - sign * slot.width / 2
        path += f"C{(x + entry) / 2:.0f} {y} {(x + entry) / 2:.0f} {slot.y} {entry:.0f} {slot.y}"
        x, y = slot.x + sign * slot.width / 2, slot.y
        path += f"H{x:.0f}"
    bend = x + sign * 14
    angle = atan2(min(target.y - y, 28), target.x - bend)  # not so steep that it meets the loop
    reach = float(_RADIUS)  # from the target's middle to its rim
    if to_a_box:
        reach /= max(abs(cos(angle)), abs(sin(angle)))
    distances = reach, reach + 6, reach + 20
    tip, end, bent = ((target.x - r * cos(angle), target.y - r * sin(angle)) for r in distances)
    path += f"C{bend:.0f} {y} {bent[0]:.0f} {bent[1]:.0f} {end[0]:.0f} {end[1]:.0f}"
    return _arrow(path, *tip, degrees(angle), colour)


def _loop(node: Slot, colour: str) -> str:
    x, y = node.x, node.y - _RADIUS
    return _arrow(f"M{x - 8} {y + 2}c-16 -31 32 -31 18 -6", x + 8, y + 1, 112, colour)


def _arrow(path: str, x: float, y: float, angle: float, colour: str) -> str:
    """The head is a shape of its own, as the id of a marker would clash between pictures on one page."""
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{2.6 if colour == ROUTE else 1.2}"/>'
        f'<path d="M0 0l-10 -4v8z" fill="{colour}" '
        f'transform="translate({x:.0f} {y:.0f}) rotate({angle:.0f})"/>'
    )


def _label(alternatives: list[str], steps: list[int] | None) -> list[str]:
    """Return a label's lines. One breaks only before an operator, so other spaces are unbreakable."""
    lines = []
    for text in [alternatives[0], *(f"| {each}" for each in alternatives[1:])]:
        glued = text.replace(" ", "\xa0").replace("\xa0&", " &")
        lines += wrap(glued, _LETTERS_A_LINE, break_long_words=False, break_on_hyphens=False)
    if steps:
        lines.append(f"step {_steps_text(steps)}")
    return [line.replace("\xa0", " ") for line in lines]


def _alternatives(guard: Guard) -> list[str]:
    literals = ([*sorted(true), *(f"!{name}" for name in sorted(false))] for true, false in guard)
    return [" & ".join(each) or "anything" for each in literals]


def _steps_text(steps: list[int]) -> str:
    """Runs of steps as ranges."""
    among = set(steps)
    firsts = [step for step in steps if step - 1 not in among]
    lasts = [step for step in steps if step + 1 not in among]
    ranges = [str(a) if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True)]
    if len(ranges) > 4:
        ranges[4:] = ["…"]
    return ", ".join(ranges)
