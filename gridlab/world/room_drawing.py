"""The parts of the board that show a house: the rooms' floors and names, and the locked doors."""

from __future__ import annotations

from itertools import cycle, product
from typing import TYPE_CHECKING

from gridlab.text import escape, shortened
from gridlab.world.picture import HALO, INK, svg_text

if TYPE_CHECKING:
    from gridlab.world.world import World

# Much paler than any painted cell. They only tell a room from the next.
ROOM_FLOORS = ("#fbf1de", "#eaf1f9", "#f4edf6", "#f1efe9", "#e9f4e6", "#e6f3f2", "#faede9")
_WOOD = "#a8682a"


def floors(world: World) -> str:
    shapes = []
    for ((top, left), (bottom, right)), fill in zip(world.rooms.values(), cycle(ROOM_FLOORS)):
        corners = f"M{left * 100} {top * 100}H{right * 100 + 100}V{bottom * 100 + 100}H{left * 100}z"
        shapes.append(
            f'<path d="{corners}" fill="{fill}" stroke="{INK}" stroke-opacity=".15" stroke-width="2"/>'
        )
    return "".join(shapes)


def room_names(world: World, cell_size: int) -> str:
    """Each name stands where it covers least, unless a sign in the room says it already."""
    signed = {(world.room_at(cell), held.text) for cell, held in world.cells.items()}
    taken = {world.start, *world.cells, *world.blocked, *(below for _, below in world.doors)}
    texts = []
    for name, ((top, left), (bottom, right)) in world.rooms.items():
        if (name, name) not in signed:
            width = (right - left + 1) * 100 - 20
            label = shortened(name, width // 9)
            size = round(min(1150 / cell_size, width / len(label) / 0.6))
            span = int(len(label) * size * 0.6 + 20) // 100 + 1  # in cells
            spots = product(range(top, bottom + 1), range(left, max(left, right + 1 - span) + 1))
            row, col = min(spots, key=lambda at: sum((at[0], at[1] + n) in taken for n in range(span)))
            texts.append(svg_text(col * 100 + 11, row * 100 + 4 + size, size, label))
    if not texts:
        return ""
    return f'<g text-anchor="start" font-weight="600" fill="{INK}" {HALO}>{"".join(texts)}</g>'


def doors(world: World) -> str:
    """A door is a wooden bar with its key on it."""
    shapes = []
    for (one, other), key in world.doors.items():
        x, y = (one[1] + other[1] + 1) * 50, (one[0] + other[0] + 1) * 50
        bar = "M0 -44v88" if one[0] == other[0] else "M-44 0h88"
        kind = world.items[key]
        tip = escape(f"a door that needs the {kind.label}")
        shapes.append(
            f'<g transform="translate({x} {y})"><title>{tip}</title>'
            f'<path d="{bar}" stroke="{_WOOD}" stroke-width="15"/>'
            f'<circle r="22" fill="#fff" stroke="{_WOOD}" stroke-width="4"/>'
            + svg_text(0, 10, 28, kind.icon[:8], f'fill="{INK}"')
            + "</g>"
        )
    return "".join(shapes)
