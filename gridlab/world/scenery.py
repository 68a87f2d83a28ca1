"""What a board shows of the world itself: floors, walls, doors and things. A cell is 100 units wide."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import cycle, product
from typing import TYPE_CHECKING

from gridlab.text import escape, shortened
from gridlab.world.cells import COLOURS, Cell
from gridlab.world.descriptions import summary
from gridlab.world.picture import FLOOR, HALO, INK, MUTED, svg_text

if TYPE_CHECKING:
    from gridlab.world.world import World

BLOCKED = "#525968"
# Much paler than any painted cell. They only tell a room from the next.
ROOM_FLOORS = ("#fbf1de", "#eaf1f9", "#f4edf6", "#f1efe9", "#e9f4e6", "#e6f3f2", "#faede9")
_WOOD = "#a8682a"


@lru_cache(maxsize=8)
def scenery(world: World, words: bool, crowded: frozenset[Cell]) -> tuple[str, str, dict[Cell, str]]:
    """The floor, the walls, and the things in each cell. `words` says whether there is room for captions."""
    width, height = world.cols * 100, world.rows * 100
    floor = f'<rect width="{width}" height="{height}" fill="{FLOOR}"/>{_floors(world)}' + "".join(
        f'<path d="{square(cell)}" fill="{COLOURS[held.colour].fill}"/>'
        for cell, held in world.cells.items()
        if held.colour
    )
    lines = [f"M0 {y}H{width}" for y in range(100, height, 100)]
    lines += [f"M{x} 0V{height}" for x in range(100, width, 100)]
    walls = "".join(
        f"M{col * 100} {row * 100}{'v' if first[0] == row else 'h'}100"
        for first, (row, col) in sorted(world.walls)
    )
    structure = (
        f'<path d="{"".join(lines)}" stroke="{INK}" stroke-opacity=".16" stroke-width="1.5"/>'
        f'<path d="{_blocks(world.blocked)}" fill="{BLOCKED}"/>'
        f'<path d="M0 0H{width}V{height}H0z{walls}" fill="none" stroke="{INK}" '
        f'stroke-width="{7 if words else 14}" stroke-linecap="round" stroke-linejoin="round"/>'
    )
    things = {
        cell: things_in(world, cell, words, cell in crowded) for cell in sorted({*world.cells, world.start})
    }
    return floor, structure, things


def square(cell: Cell) -> str:
    return f"M{cell[1] * 100} {cell[0] * 100}h100v100h-100z"


def _blocks(blocked: Iterable[Cell]) -> str:
    """One rectangle for each run of blocked cells, which keeps large maps small."""
    runs: list[list[Cell]] = []
    for row, col in sorted(blocked):
        if runs and runs[-1][-1] == (row, col - 1):
            runs[-1].append((row, col))
        else:
            runs.append([(row, col)])
    shapes = []
    for run in runs:
        row, col = run[0]
        shapes.append(f"M{col * 100} {row * 100}h{len(run) * 100}v100H{col * 100}z")
    return "".join(shapes)


def things_in(world: World, cell: Cell, words: bool, aside: bool, beside_robot: bool = False) -> str:
    """One cell's contents. They make room for the robot or, with `aside`, for a value or an arrow."""
    held, is_start = world.at(cell), cell == world.start
    start = "start" if is_start else ""
    tip = ", ".join(filter(None, [summary(world, held), start]))
    parts = [f"<title>{escape(f'{cell}: {tip}')}</title>"]
    if is_start and not aside:
        ring = f'fill="none" stroke="{MUTED}" stroke-width="{2 if words else 9}" stroke-dasharray="7 5"'
        parts.append(f'<rect x="9" y="9" width="82" height="82" rx="14" {ring}/>')
    icons = [world.items[item].icon[:8] for item in held.items]
    if beside_robot:
        parts += _icons_on_the_right(icons, top=32 if held.text else 14)
    else:
        parts += _icons(icons, words, aside)
    if held.text and not (aside and icons):
        text = held.text if words else "…"
        middle_is_taken = icons or aside or beside_robot
        parts.append(_sign(text, y=6 if middle_is_taken else 37))
    caption = f"{start} {held.colour or ''}".strip()
    if caption and words and beside_robot:
        parts.append(svg_text(75, 94, 12, held.colour or start, HALO))
    elif caption and words and not aside:
        parts.append(svg_text(50, 86 if is_start else 92, 14, caption, HALO))
    return f'<g transform="translate({cell[1] * 100} {cell[0] * 100})" fill="{INK}">{"".join(parts)}</g>'


def _icons(icons: list[str], words: bool, aside: bool) -> list[str]:
    """Return the icons in one row, or in two if there are many. Those that don't fit are counted."""
    most = 4 if aside else 6
    if len(icons) > most:
        icons = [*icons[: most - 1], f"+{len(icons) - most + 1}"]
    if aside:
        gap = 24 if len(icons) < most else 21
        return [svg_text(18 + number * gap, 28, gap - 2, icon) for number, icon in enumerate(icons)]
    if len(icons) <= 3:
        size = min(44 if words else 72, 80 / max(len(icons), 1))
        return _row_of(icons, middle=50, size=size, gap=size)
    half = (len(icons) + 1) // 2
    upper = _row_of(icons[:half], middle=43, size=21, gap=28)
    return upper + _row_of(icons[half:], middle=67, size=21, gap=28)


def _icons_on_the_right(icons: list[str], top: int) -> list[str]:
    """Return one large icon, or two columns of small ones."""
    if len(icons) == 1:
        return [svg_text(74, top + 38, 40, icons[0])]
    if len(icons) > 6:
        icons = [*icons[:5], f"+{len(icons) - 5}"]
    size = min(23, round((82 - top) / max(1, (len(icons) + 1) // 2)))
    return [
        svg_text(63 + n % 2 * 23, top + (n // 2 + 1) * size, size - 3, icon) for n, icon in enumerate(icons)
    ]


def _row_of(icons: list[str], middle: int, size: float, gap: float) -> list[str]:
    left = 50 - (len(icons) - 1) / 2 * gap
    baseline = round(middle + size / 3)
    return [svg_text(round(left + n * gap), baseline, round(size), icon) for n, icon in enumerate(icons)]


def _sign(text: str, y: int) -> str:
    text = shortened(text, 11)
    size = min(17, round(140 / len(text)))
    width = min(90, round(len(text) * size * 0.6) + 16)
    board = f'<rect x="{50 - width / 2:g}" y="{y}" width="{width}" height="25" rx="4" fill="#6b4a2b"/>'
    return board + svg_text(50, y + 18, size, text, 'fill="#fff"')


def _floors(world: World) -> str:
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
