"""The board as SVG: the floor and walls, and then what is drawn over them. A cell is 100 units wide."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlab.errors import InputError
from gridlab.text import count_of, escape, shortened
from gridlab.world.cells import COLOURS, Action, Cell, as_cell
from gridlab.world.descriptions import as_kinds, summary
from gridlab.world.picture import DONE, FLOOR, HALO, INK, MUTED, ROUTE, TARGET, Picture, svg_text, titled
from gridlab.world.room_drawing import doors, floors, room_names

if TYPE_CHECKING:
    from gridlab.world.world import World

BLOCKED = "#525968"


@lru_cache(maxsize=8)
def scenery(world: World, words: bool, crowded: frozenset[Cell]) -> tuple[str, str, dict[Cell, str]]:
    """The floor, the walls, and the things in each cell. `words` says whether there is room for captions."""
    width, height = world.cols * 100, world.rows * 100
    floor = f'<rect width="{width}" height="{height}" fill="{FLOOR}"/>{floors(world)}' + "".join(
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
        cell: _things(world, cell, words, cell in crowded) for cell in sorted({*world.cells, world.start})
    }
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


def _things(world: World, cell: Cell, words: bool, aside: bool, beside_robot: bool = False) -> str:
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
        parts.append(_sign(held.text if words else "…", y=6 if icons or aside or beside_robot else 37))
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
    elif _shares_its_cell(world, cell):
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


def _shares_its_cell(world: World, cell: Cell) -> bool:
    return bool(world.at(cell).items or world.at(cell).text)


def _load_line(world: World, carried: Sequence[str], width: float, y: float) -> str:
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


_MARGIN, _TITLE_HEIGHT = 26, 26
_SMALLEST_FOR_WORDS = 44  # pixels a cell

Layer = Mapping[Cell, Any] | np.ndarray


def draw(
    world: World,
    *,
    targets: Sequence[Cell] = (),
    done: int = 0,
    path: Sequence[Cell] = (),
    trail: Sequence[Cell] = (),
    avoid: Collection[Cell] = (),
    values: Layer | None = None,
    value_range: tuple[float, float] | None = None,
    policy: Layer | None = None,
    agent: Cell | None = None,
    carrying: str | Sequence[str] | None = None,
    heading: int | None = None,
    visible: Collection[Cell] | None = None,
    people: Mapping[str, Cell] | None = None,
    fault: Cell | None = None,
    title: str = "",
    cell_size: int | None = None,
) -> Picture:
    """Draw a world with overlays.

    `targets` are numbered, and the first `done` of them ticked. `path` is a solid line with arrows,
    `trail` a dotted one, `avoid` cells are hatched, and a cross marks the `fault`.
    Given `visible` cells, all others are shaded. `people` are names with their cells.
    `values` (numbers, shaded over `value_range`)
    and `policy` (actions) are arrays of the world's shape, or dicts by cell. `cell_size` is in pixels.
    """
    size = cell_size or max(4, min(84, 572 // max(world.size)))
    words = size >= _SMALLEST_FOR_WORDS
    numbers = _by_cell(world, values)
    actions = _by_cell(world, policy)
    crowded = frozenset(cell for cell in (*world.cells, world.start) if cell in numbers or cell in actions)
    floor, walls, things = scenery(world, words, crowded)
    if agent is not None and not numbers and _shares_its_cell(world, agent):
        things = things | {as_cell(agent): _things(world, agent, words, aside=False, beside_robot=True)}
    carried = as_kinds(carrying)
    route_width, arrow_size = (5, 9) if words else (10, 17)

    layers = [floor, heat(numbers, value_range), hatching(avoid), walls]
    layers.append(route(trail, f'stroke="{MUTED}" stroke-dasharray="1 11" stroke-width="6"'))
    layers.append(route(path, f'stroke="{ROUTE}" stroke-width="{route_width}"'))
    if size >= 16:
        layers.append(arrowheads(path, arrow_size))
    layers += things.values()
    for name, cell in (people or {}).items():
        layers.append(person(name, cell))
    if visible is not None:
        layers.append(shade(world, visible))
    if size >= 24:
        layers.append(printed_values(numbers, crowded=bool(actions or path or agent)))
    layers.append(arrows(actions))
    if agent is not None:
        layers.append(robot(world, agent, carried, heading, small=bool(numbers)))
    layers += [doors(world), room_names(world, size)]  # above the robot, which would hide them
    if fault is not None:
        layers.append(cross(fault))
    layers.append(badges(targets, done, radius=max(14, 800 // size)))

    top = _MARGIN + (_TITLE_HEIGHT if title else 0)
    body = (
        _axes(world, size, top)
        + f'<g class="gridlab-cells" data-rows="{world.rows}" data-cols="{world.cols}" '
        + f'transform="translate({_MARGIN} {top}) scale({size / 100:g})">{"".join(layers)}</g>'
    )
    alt = [f"A grid of {world.rows} rows and {world.cols} columns."]
    if world.rooms:
        alt.append(f"Rooms: {', '.join(world.rooms)}.")
    if targets:
        alt.append(f"Targets: {', '.join(str(as_cell(cell)) for cell in targets)}.")
    if path:
        alt.append(f"A path of {count_of(len(path) - 1, 'step')}.")
    if agent is not None:
        alt.append(f"The agent is at {as_cell(agent)}.")
    if heading is not None:
        alt.append(f"It faces {Action(heading).name.lower()}.")
    if carried:
        alt.append(f"It carries the {' and the '.join(carried)}.")
    if fault is not None:
        alt.append(f"A cross marks {as_cell(fault)}.")
    width, height = world.cols * size + _MARGIN + 12, world.rows * size + top + 12
    if carrying is not None and world.capacity > 1:
        body += _load_line(world, carried, width, height + 8)
        height += 18
    return titled(title, body, width, height, " ".join(alt))


def _by_cell(world: World, layer: Layer | None) -> dict[Cell, Any]:
    if layer is None:
        return {}
    if isinstance(layer, Mapping):
        return {as_cell(cell): value for cell, value in layer.items()}
    if np.shape(layer) != world.size:
        raise InputError(f"An overlay has the shape {np.shape(layer)}. This world needs {world.size}.")
    grid = np.asarray(layer).tolist()
    return {(row, col): grid[row][col] for row, col in world.free_cells}


def _axes(world: World, size: int, top: int) -> str:
    every = next((step for step in (1, 2, 5, 10) if step * size >= 20), 20)
    labels = [svg_text(_MARGIN + (n + 0.5) * size, top - 9, 12, str(n)) for n in range(0, world.cols, every)]
    labels += [svg_text(12, top + (n + 0.5) * size + 4, 12, str(n)) for n in range(0, world.rows, every)]
    return f'<g fill="{MUTED}">{"".join(labels)}</g>'
