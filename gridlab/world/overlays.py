"""What is drawn over a board: routes, values, targets and the robot. A cell is 100 units wide."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from gridlab.world.cells import Action, Cell, as_cell
from gridlab.world.picture import DONE, HALO, INK, ROUTE, TARGET, svg_text
from gridlab.world.scenery import square

if TYPE_CHECKING:
    from gridlab.world.world import World

_LANE = 13  # routes keep to the right, so that the way out and the way back both show
HEAT = np.array([[253, 247, 214], [167, 217, 190], [84, 163, 205]])  # light to dark, under dark text
_ROBOT = (
    f'<path d="M0 -21V-30" stroke="{INK}" stroke-width="3"/><circle cy="-32" r="4" fill="{TARGET}"/>'
    f'<path d="M-27 -6v12M27 -6v12" stroke="{INK}" stroke-width="6" stroke-linecap="round"/>'
    f'<rect x="-23" y="-21" width="46" height="42" rx="12" fill="#ffc933" stroke="{INK}" stroke-width="3"/>'
    f'<circle cx="-9" cy="-4" r="4.5" fill="{INK}"/><circle cx="9" cy="-4" r="4.5" fill="{INK}"/>'
    f'<path d="M-8 8q8 7 16 0" fill="none" stroke="{INK}" stroke-width="3" stroke-linecap="round"/>'
)


def heat(numbers: dict[Cell, float], value_range: tuple[float, float] | None) -> str:
    finite = {cell: value for cell, value in numbers.items() if np.isfinite(value)}
    if not finite:
        return ""
    low, high = value_range or (min(finite.values()), max(finite.values()))
    shares = (np.array(list(finite.values())) - low) / ((high - low) or 1)
    channels = [np.interp(shares.round(2), [0, 0.5, 1], HEAT[:, k]).astype(int).tolist() for k in range(3)]
    squares = "".join(
        f'<path d="{square(cell)}" fill="#{red:02x}{green:02x}{blue:02x}"/>'
        for cell, red, green, blue in zip(finite, *channels, strict=True)
    )
    return f'<g class="gridlab-heat">{squares}</g>'


def printed_values(numbers: dict[Cell, float], crowded: bool) -> str:
    digits = int(any(np.isfinite(value) and abs(value - round(value)) > 0.05 for value in numbers.values()))
    y, size = (91, 24) if crowded else (64, 29)
    texts = (
        svg_text(
            col * 100 + 50, row * 100 + y, size, f"{value:z.{digits}f}".replace("inf", "∞").replace("-", "−")
        )
        for (row, col), value in numbers.items()
    )
    if not numbers:
        return ""
    return f'<g fill="{INK}" {HALO}>{"".join(texts)}</g>'


def arrows(actions: dict[Cell, int | None]) -> str:
    shapes = []
    for (row, col), action in actions.items():
        if action is not None and action >= 0:
            dy, dx = Action(action).offset
            tail = f"M{col * 100 + 50 - 16 * dx} {row * 100 + 48 - 16 * dy}l{32 * dx} {32 * dy}"
            shapes.append(tail + _chevron(dx, dy, 11))
    style = f'fill="none" stroke="{INK}" stroke-width="4.5" stroke-linecap="round" stroke-linejoin="round"'
    if not shapes:
        return ""
    return f'<path d="{"".join(shapes)}" {style}/>'


def _chevron(dx: int, dy: int, size: int) -> str:
    """An arrowhead whose tip is at the pen."""
    back, side = (-dx * size, -dy * size), (-dy * size, dx * size)
    one, other = (back[0] + side[0], back[1] + side[1]), (back[0] - side[0], back[1] - side[1])
    return f"m{one[0]} {one[1]}l{-one[0]} {-one[1]}l{other[0]} {other[1]}"


def _moves(path: Sequence[Cell]) -> list[tuple[int, int, int, int]]:
    """Each step as x, y, dx, dy: where it begins in its lane, and where it heads."""
    steps = ((a, b[1] - a[1], b[0] - a[0]) for a, b in pairwise(path) if _is_a_step(a, b))
    return [
        (col * 100 + 50 - _LANE * dy, row * 100 + 50 + _LANE * dx, dx, dy)
        for (row, col), dx, dy in steps
        if dx or dy
    ]


def route(path: Sequence[Cell], style: str) -> str:
    """Where the robot was picked up and put down elsewhere, the line has a gap."""
    jumps = [n for n, (a, b) in enumerate(pairwise(path), 1) if not _is_a_step(a, b)]
    return "".join(_line(path[start:end], style) for start, end in pairwise([0, *jumps, len(path)]))


def _is_a_step(a: Cell, b: Cell) -> bool:
    return abs(a[0] - b[0]) + abs(a[1] - b[1]) <= 1


def _line(path: Sequence[Cell], style: str) -> str:
    moves = _moves(path)
    if not moves:
        return ""
    points = [moves[0][:2]]
    for (x, y, dx, dy), (next_x, next_y, next_dx, next_dy) in pairwise(moves):
        if (dx, dy) == (-next_dx, -next_dy):
            points += [(x + 100 * dx, y + 100 * dy), (next_x, next_y)]
        elif (dx, dy) != (next_dx, next_dy):
            points.append((next_x, y) if dx else (x, next_y))
    x, y, dx, dy = moves[-1]
    line = "L".join(f"{x} {y}" for x, y in [*points, (x + 100 * dx, y + 100 * dy)])
    return f'<path d="M{line}" fill="none" {style} stroke-linecap="round" stroke-linejoin="round"/>'


def arrowheads(path: Sequence[Cell], size: int) -> str:
    heads = "".join(f"M{x + 56 * dx} {y + 56 * dy}{_chevron(dx, dy, size)}z" for x, y, dx, dy in _moves(path))
    if not heads:
        return ""
    return f'<path d="{heads}" fill="{ROUTE}" stroke="{ROUTE}" stroke-width="2"/>'


def hatching(cells: Collection[Cell]) -> str:
    stripes = "m0 33l33 -33m33 0l-66 66m0 34l100 -100m0 33l-67 67m33 0l34 -34"
    shapes = "".join(f"M{col * 100} {row * 100}{stripes}" for row, col in sorted(cells))
    tint = f'<path d="{"".join(map(square, sorted(cells)))}" fill="{TARGET}" fill-opacity=".16"/>'
    if not shapes:
        return ""
    return f'{tint}<path d="{shapes}" stroke="{TARGET}" stroke-opacity=".5" stroke-width="4"/>'


def cross(cell: Cell) -> str:
    row, col = as_cell(cell)
    lines = f'd="M{col * 100 + 28} {row * 100 + 28}l44 44m0 -44l-44 44" stroke-linecap="round"'
    return (
        f'<path {lines} stroke="#fff" stroke-width="17"/><path {lines} stroke="{TARGET}" stroke-width="10"/>'
    )


def robot(world: World, cell: Cell, carried: Sequence[str], heading: int | None, small: bool) -> str:
    """The agent steps aside for whatever else is in its cell. It holds up the last three things it took."""
    row, col = as_cell(cell)
    hands = [(26, -26), (-26, -26), (26, 26)]
    if small:
        x, y, scale = 50, 48, 0.7
    elif shares_its_cell(world, cell):
        x, y, scale = 27, 72, 0.72
        hands = [(16, -36), (-20, -36), (-20, 22)]  # clear of the things on its right
    else:
        x, y, scale = 50, 48, 1
    parts = [_ROBOT]
    for (right, down), kind in zip(hands, carried[-3:], strict=False):
        parts.append(f'<circle cx="{right}" cy="{down}" r="20" fill="#fff" stroke="{INK}" stroke-width="2"/>')
        parts.append(svg_text(right, down + 9, 26, world.items[kind].icon[:8], f'fill="{INK}"'))
    if heading is not None:
        parts.append(f'<path d="M0 56l-12-15h24z" fill="{TARGET}" transform="rotate({90 - 90 * heading})"/>')
    place = f"translate({col * 100 + x} {row * 100 + y}) scale({scale})"
    return f'<g class="gridlab-agent" transform="{place}">{"".join(parts)}</g>'


def shares_its_cell(world: World, cell: Cell) -> bool:
    return bool(world.at(cell).items or world.at(cell).text)


def load_line(world: World, carried: Sequence[str], width: float, y: float) -> str:
    """All that the agent carries, in one line below the board."""
    named = []
    for name, count in Counter(carried).items():
        kind = world.items[name]
        named.append(f"{kind.icon[:8]} {kind.label}" + (f" ×{count}" if count > 1 else ""))
    text = f"Carrying {len(carried)} of {world.capacity}: {', '.join(named)}".removesuffix(": ")
    return svg_text(width / 2, y, round(min(13, width / len(text) / 0.6), 1), text, f'fill="{INK}"')


def person(name: str, cell: Cell) -> str:
    figure = '<circle cx="50" cy="26" r="13"/><path d="M28 70v-8a22 22 0 0 1 44 0v8z"/>'
    label = svg_text(50, 88, 14, name[:11], f'fill="{INK}" {HALO}')
    return f'<g transform="translate({cell[1] * 100} {cell[0] * 100})" fill="#7b4ea8">{figure}{label}</g>'


def shade(world: World, visible: Collection[Cell]) -> str:
    lit = "".join(map(square, visible))
    whole = f"M0 0H{world.cols * 100}V{world.rows * 100}H0z"
    return f'<path d="{whole}{lit}" fill-rule="evenodd" fill="{INK}" opacity=".3" pointer-events="none"/>'


def badges(targets: Sequence[Cell], done: int, radius: int) -> str:
    shapes = []
    earlier: dict[Cell, int] = {}
    for number, (row, col) in enumerate(map(as_cell, targets), 1):
        stacked = earlier[row, col] = earlier.get((row, col), -1) + 1
        x, y = col * 100 + 82, row * 100 + 18 + min(stacked, 2) * 2 * radius
        fill, label = (DONE, "✓") if number <= done else (TARGET, str(number))
        shapes.append(
            f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="#fff" stroke-width="2"/>'
        )
        size = round(radius * (1.35 if len(label) == 1 else 1.05))
        shapes.append(svg_text(x, y + round(size * 0.36), size, label, 'fill="#fff" font-weight="700"'))
    return "".join(shapes)
