"""The board as SVG. Inside the board a cell is 100 units wide, whatever its size on screen."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from gridlab._words import count_of
from gridlab.errors import InputError
from gridlab.world import _overlays as overlay
from gridlab.world._cells import Action, Cell, as_cell
from gridlab.world._layout import Layout
from gridlab.world._picture import MUTED, ROUTE, Picture, svg_text, titled
from gridlab.world._scenery import scenery

_MARGIN, _TITLE_HEIGHT = 26, 26
_SMALLEST_FOR_WORDS = 44  # pixels a cell

Layer = Mapping[Cell, Any] | np.ndarray


def draw(
    world: Layout,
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
    carrying: str | None = None,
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
    numbers = {} if values is None else _by_cell(world, values)
    actions = {} if policy is None else _by_cell(world, policy)
    crowded = (numbers.keys() | actions.keys()) & {*world.cells, world.start} if numbers or actions else ()
    floor, walls, things = scenery(world, words, frozenset(crowded))
    layers = [
        floor,
        overlay.heat(numbers, value_range),
        overlay.hatching(avoid),
        walls,
        overlay.route(trail, f'stroke="{MUTED}" stroke-dasharray="1 11" stroke-width="6"'),
        overlay.route(path, f'stroke="{ROUTE}" stroke-width="{5 if words else 10}"'),
        overlay.arrowheads(path, 9 if words else 17) if size >= 16 else "",
        things,
        "".join(overlay.person(name, cell) for name, cell in (people or {}).items()),
        overlay.shade(world, visible) if visible is not None else "",
        overlay.printed_values(numbers, crowded=bool(actions or path or agent)) if size >= 24 else "",
        overlay.arrows(actions),
        overlay.robot(world, agent, carrying, heading, small=bool(numbers)) if agent is not None else "",
        overlay.cross(fault) if fault is not None else "",
        overlay.badges(targets, done, radius=max(14, 800 // size)),
    ]
    top = _MARGIN + (_TITLE_HEIGHT if title else 0)
    body = (
        _axes(world, size, top)
        + f'<g class="gridlab-cells" data-rows="{world.rows}" data-cols="{world.cols}" '
        + f'transform="translate({_MARGIN} {top}) scale({size / 100:g})">{"".join(layers)}</g>'
    )
    alt = [f"A grid of {world.rows} rows and {world.cols} columns."]
    alt.append(f"Targets: {', '.join(str(as_cell(cell)) for cell in targets)}." if targets else "")
    alt.append(f"A path of {count_of(len(path) - 1, 'step')}." if path else "")
    alt.append(f"The agent is at {as_cell(agent)}." if agent is not None else "")
    alt.append(f"It faces {Action(heading).name.lower()}." if heading is not None else "")
    alt.append(f"It carries the {carrying}." if carrying else "")
    alt.append(f"A cross marks {as_cell(fault)}." if fault is not None else "")
    width, height = world.cols * size + _MARGIN + 12, world.rows * size + top + 12
    return titled(title, body, width, height, " ".join(filter(None, alt)))


def _by_cell(world: Layout, layer: Layer) -> dict[Cell, Any]:
    if isinstance(layer, Mapping):
        return {as_cell(cell): value for cell, value in layer.items()}
    if np.shape(layer) != world.size:
        raise InputError(f"An overlay has the shape {np.shape(layer)}. This world needs {world.size}.")
    grid = np.asarray(layer).tolist()
    return {(row, col): grid[row][col] for row, col in world.free_cells}


def _axes(world: Layout, size: int, top: int) -> str:
    every = next((step for step in (1, 2, 5, 10) if step * size >= 20), 20)
    labels = [svg_text(_MARGIN + (n + 0.5) * size, top - 9, 12, str(n)) for n in range(0, world.cols, every)]
    labels += [svg_text(12, top + (n + 0.5) * size + 4, 12, str(n)) for n in range(0, world.rows, every)]
    return f'<g fill="{MUTED}">{"".join(labels)}</g>'
