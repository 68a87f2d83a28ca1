"""What stays the same from frame to frame: the floor, the walls, and the things in the cells."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from gridlab._html import escape
from gridlab._words import shortened
from gridlab.world._cells import COLOURS, Cell
from gridlab.world._layout import Layout
from gridlab.world._picture import FLOOR, INK, MUTED, svg_text
from gridlab.world._text import summary

HALO = f'stroke="{FLOOR}" stroke-width="4" stroke-linejoin="round" paint-order="stroke"'


@lru_cache(maxsize=8)
def scenery(world: Layout, words: bool, crowded: frozenset[Cell]) -> tuple[str, str, str]:
    """Three layers. `words` says whether there is room for captions."""
    width, height = world.cols * 100, world.rows * 100
    floor = f'<rect width="{width}" height="{height}" fill="{FLOOR}"/>' + "".join(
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
        f'<path d="{_blocks(world.blocked)}" fill="#525968"/>'
        f'<path d="M0 0H{width}V{height}H0z{walls}" fill="none" stroke="{INK}" '
        f'stroke-width="{7 if words else 14}" stroke-linecap="round" stroke-linejoin="round"/>'
    )
    things = "".join(
        _things(world, cell, words, cell in crowded) for cell in sorted({*world.cells, world.start})
    )
    return floor, structure, things


def square(cell: Cell) -> str:
    return f"M{cell[1] * 100} {cell[0] * 100}h100v100h-100z"


def _blocks(blocked: Iterable[Cell]) -> str:
    """One rectangle for each run of blocked cells, which keeps large maps small."""
    shapes = []
    for _, run in groupby(enumerate(sorted(blocked)), lambda entry: (entry[1][0], entry[1][1] - entry[0])):
        (_, (row, col)), *rest = run
        shapes.append(f"M{col * 100} {row * 100}h{100 + len(rest) * 100}v100H{col * 100}z")
    return "".join(shapes)


def _things(world: Layout, cell: Cell, words: bool, aside: bool) -> str:
    """One cell's contents. With `aside` they shrink to the top, to make room for a value or an arrow."""
    held, is_start = world.at(cell), cell == world.start
    tip = ", ".join(filter(None, [summary(world, held), "start" if is_start else ""]))
    parts = [f"<title>{escape(f'{cell}: {tip}')}</title>"]
    if is_start and not aside:
        ring = f'fill="none" stroke="{MUTED}" stroke-width="{2 if words else 9}" stroke-dasharray="7 5"'
        parts.append(f'<rect x="9" y="9" width="82" height="82" rx="14" {ring}/>')
    icons = [world.items[item].icon[:8] for item in held.items]
    parts += _icons(icons, words, aside)
    if held.text and not (aside and icons):
        parts.append(_sign(held.text if words else "…", y=6 if icons or aside else 37))
    if (
        words
        and not aside
        and (caption := " ".join(filter(None, ["start" if is_start else "", held.colour])))
    ):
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
