"""An automaton with a run on it: drawn by Graphviz, or else as a table."""

import re
import shutil
import subprocess
from collections.abc import Collection, Iterable
from itertools import pairwise

from gridlab._words import count_of
from gridlab.ui._table import Table
from gridlab.verify import Automaton, Guard
from gridlab.world import FLOOR, INK, MUTED, ROUTE, Picture

_MOST_STATES_DRAWN, _MOST_CHARACTERS_DRAWN = 24, 3_000
_PIXELS_PER_POINT = 1.2


def draw_automaton(automaton: Automaton, trace: Iterable[Collection[str]] = ()) -> Picture | Table:
    """A double ring accepts, and a box is dead. The run on `trace` is bold, and ends in the filled state.

    It is a table where Graphviz is missing, or the automaton too large to read as a picture.
    """
    run = [automaton.start, *automaton.run(trace)]
    states = [automaton.start]
    number = {automaton.start: 0}
    for state in states:
        for _, to in automaton.edges[state]:
            if number.setdefault(to, len(states)) == len(states):
                states.append(to)
    taken: dict[tuple[int, int], list[int]] = {}
    for step, edge in enumerate(pairwise(run)):
        taken.setdefault(edge, []).append(step)
    edges = [(state, _guard_text(guard), to) for state in states for guard, to in automaton.edges[state]]

    def kind(state: int) -> str:
        return "accepts" if state in automaton.accepting else "dead" if state in automaton.dead else "waits"

    dot = shutil.which("dot")
    if (
        not dot
        or len(states) > _MOST_STATES_DRAWN
        or sum(len(edge[1]) for edge in edges) > _MOST_CHARACTERS_DRAWN
    ):
        named = {state: f"q{number[state]} ({kind(state)})" for state in states}
        rows = ([named[a], guard, named[b], _steps_text(taken.get((a, b), []))] for a, guard, b in edges)
        return Table([f"{automaton.formula}: from", "on", "to", "taken at step"], rows)

    lines = ["start [shape=point]", f"start -> {automaton.start}"]
    for state in states:
        shape = {"accepts": "doublecircle", "dead": "box", "waits": "circle"}[kind(state)]
        fill = "#ffc933" if state == run[-1] else FLOOR
        label = "dead" if kind(state) == "dead" else f"q{number[state]}"
        lines.append(f'{state} [shape={shape} label="{label}" fillcolor="{fill}"]')
    for a, guard, b in edges:
        steps = taken.get((a, b))
        label = _quoted(f"{guard}\nstep {_steps_text(steps)}" if steps else guard)
        look = f'color="{ROUTE}" fontcolor="{ROUTE}" penwidth=2.6' if steps else f'color="{MUTED}"'
        lines.append(f"{a} -> {b} [label={label} {look}]")
    font = f'fontname="Helvetica" fontcolor="{INK}"'
    source = (
        f"digraph {{rankdir=LR; ranksep=0.9; bgcolor=transparent; pad=0.2; {font};"
        f"labelloc=t; label={_quoted(automaton.formula[:120])};"
        f'node [{font} style=filled color="{INK}" fontsize=12]; edge [{font} fontsize=11];'
        f"{'; '.join(lines)}}}"
    )
    svg = subprocess.run(
        [dot, "-Tsvg"], input=source, capture_output=True, encoding="utf-8", check=True, timeout=30
    ).stdout
    width, height = map(float, re.findall(r'viewBox="\S+ \S+ (\S+) (\S+)"', svg)[0])
    body = f'<g transform="scale({_PIXELS_PER_POINT})">{svg[svg.index("<g ") : svg.rindex("</svg>")]}</g>'
    alt = f"The automaton of {automaton.formula}, with {count_of(len(states), 'state')}."
    alt += f" The run ends in a state that {kind(run[-1]).replace('dead', 'is dead')}." if taken else ""
    return Picture(body, width * _PIXELS_PER_POINT, height * _PIXELS_PER_POINT, alt)


def _guard_text(guard: Guard) -> str:
    alternatives = (
        " & ".join([*sorted(true), *(f"!{name}" for name in sorted(false))]) for true, false in guard
    )
    return " | ".join(alternatives) or "anything"


def _steps_text(steps: list[int]) -> str:
    """Runs of steps as ranges."""
    among = set(steps)
    firsts, lasts = [n for n in steps if n - 1 not in among], [n for n in steps if n + 1 not in among]
    ranges = [str(a) if a == b else f"{a}–{b}" for a, b in zip(firsts, lasts, strict=True)]
    return ", ".join([*ranges[:4], *(["…"] if len(ranges) > 4 else [])])


def _quoted(text: str) -> str:
    escaped = text.replace("&", "&amp;").replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"[\x00-\x1f]", " ", escaped) + '"'
