"""The board as SVG: its scenery and its overlays, layer on layer."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlab.errors import InputError
from gridlab.text import count_of
from gridlab.world import overlays
from gridlab.world.cells import Action, Cell, as_cell
from gridlab.world.descriptions import as_kinds
from gridlab.world.picture import MUTED, ROUTE, Picture, svg_text, titled
from gridlab.world.scenery import doors, room_names, scenery, things_in

if TYPE_CHECKING:
    from gridlab.world.world import World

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
    if agent is not None and not numbers and overlays.shares_its_cell(world, agent):
        things = things | {as_cell(agent): things_in(world, agent, words, aside=False, beside_robot=True)}
    carried = as_kinds(carrying)
    route_width, arrow_size = (5, 9) if words else (10, 17)

    layers = [floor, overlays.heat(numbers, value_range), overlays.hatching(avoid), walls]
    layers.append(overlays.route(trail, f'stroke="{MUTED}" stroke-dasharray="1 11" stroke-width="6"'))
    layers.append(overlays.route(path, f'stroke="{ROUTE}" stroke-width="{route_width}"'))
    if size >= 16:
        layers.append(overlays.arrowheads(path, arrow_size))
    layers += things.values()
    for name, cell in (people or {}).items():
        layers.append(overlays.person(name, cell))
    if visible is not None:
        layers.append(overlays.shade(world, visible))
    if size >= 24:
        layers.append(overlays.printed_values(numbers, crowded=bool(actions or path or agent)))
    layers.append(overlays.arrows(actions))
    if agent is not None:
        layers.append(overlays.robot(world, agent, carried, heading, small=bool(numbers)))
    layers += [doors(world), room_names(world, size)]  # above the robot, which would hide them
    if fault is not None:
        layers.append(overlays.cross(fault))
    layers.append(overlays.badges(targets, done, radius=max(14, 800 // size)))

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
        body += overlays.load_line(world, carried, width, height + 8)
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
