"""The lessons' diagrams of boxes and arrows, which diagrams.yaml lays out."""

from math import atan2, degrees, inf
from pathlib import Path
from typing import NamedTuple

import yaml

from gridlab.errors import InputError
from gridlab.world import Picture
from gridlab.world.picture import FLOOR, INK, MUTED, ROUTE, svg_text, titled

_HALF_HEIGHT, _MARGIN = 26, 14  # pixels


class _Box(NamedTuple):
    x: float
    y: float
    heading: str
    note: str

    @property
    def half_width(self) -> float:
        return 12 + max(4.6 * len(self.heading), 3.1 * len(self.note))

    def edge_towards(self, other: "_Box") -> tuple[float, float]:
        """Return the point just outside this box on the line to the other one."""
        dx, dy = other.x - self.x, other.y - self.y
        sideways = (self.half_width + 3) / abs(dx) if dx else inf
        upwards = (_HALF_HEIGHT + 3) / abs(dy) if dy else inf
        share = min(sideways, upwards)
        return self.x + share * dx, self.y + share * dy


def diagram(name: str) -> Picture:
    """Return a lesson's diagram, such as "repair loop"."""
    known = yaml.safe_load(Path(__file__).with_name("diagrams.yaml").read_bytes())
    if name not in known:
        raise InputError(f"There is no diagram {name!r}. Use one of: {', '.join(known)}.")
    boxes = {key: _Box(*fields) for key, fields in known[name]["boxes"].items()}
    arrows = [(boxes[start], boxes[end], label) for start, end, label in known[name]["arrows"]]
    body = "".join([*map(_box, boxes.values()), *(_arrow(*arrow) for arrow in arrows)])
    width = max(box.x + box.half_width for box in boxes.values()) + _MARGIN
    height = max(box.y for box in boxes.values()) + _HALF_HEIGHT + _MARGIN
    told = [f"{start.heading} to {end.heading}: {label}".rstrip(": ") for start, end, label in arrows]
    return titled(known[name]["title"], body, width, height, f"{'; '.join(told)}.")


def _box(box: _Box) -> str:
    place = f'x="{box.x - box.half_width:g}" y="{box.y - _HALF_HEIGHT:g}"'
    size = f'width="{2 * box.half_width:g}" height="{2 * _HALF_HEIGHT}" rx="8"'
    return (
        f'<rect {place} {size} fill="{FLOOR}" stroke="{INK}" stroke-width="1.5"/>'
        + svg_text(box.x, box.y - 3, 15, box.heading, f'fill="{INK}" font-weight="600"')
        + svg_text(box.x, box.y + 15, 11.5, box.note, f'fill="{MUTED}"')
    )


def _arrow(start: _Box, end: _Box, label: str) -> str:
    (x1, y1), (x2, y2) = start.edge_towards(end), end.edge_towards(start)
    turn = f"translate({x2:.1f} {y2:.1f}) rotate({degrees(atan2(y2 - y1, x2 - x1)):.1f})"
    length = abs(complex(x2 - x1, y2 - y1))
    shapes = (
        f'<g transform="{turn}"><path d="M{-length:.1f} 0H-8" stroke="{ROUTE}" stroke-width="2"/>'
        f'<path d="M0 0l-11 -6v12z" fill="{ROUTE}"/></g>'
    )
    x, y, ink = round((x1 + x2) / 2), round((y1 + y2) / 2), f'fill="{ROUTE}"'
    if y1 == y2:
        return shapes + svg_text(x, y - 9, 12, label, ink)
    # The label stands below a slanting arrow, on the side where there is room.
    if (x2 - x1) * (y2 - y1) > 0:
        return shapes + svg_text(x - 10, y + 10, 12, label, f'{ink} text-anchor="end"')
    return shapes + svg_text(x + 10, y + 10, 12, label, f'{ink} text-anchor="start"')
