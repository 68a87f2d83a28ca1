"""Pictures of the worlds that aren't grids: towers of blocks, and road maps."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from math import cos, dist, sin, tau

from gridlab.world import FLOOR, INK, MUTED, ROUTE, TARGET, Picture, svg_text, titled

_BLOCK, _GAP = 40, 14
_FILLS = ["#b1d2f5", "#fbcf9b", "#b4e0b9", "#d7bfee", "#faeb9b", "#fbd0e6"]
Point = tuple[float, float]


def draw_blocks(facts: Collection[Sequence[str]], title: str = "") -> Picture:
    """A state of `gridlab.verify.blocksworld`, from facts such as ("on", "a", "b") and ("on-table", "b")."""
    blocks = sorted({block for fact in facts for block in fact[1:]})
    above = {fact[2]: fact[1] for fact in facts if fact[0] == "on"}
    towers = [[fact[1]] for fact in sorted(map(tuple, facts)) if fact[0] == "on-table"]
    for tower in towers:
        while tower[-1] in above and len(tower) < len(blocks):
            tower.append(above[tower[-1]])
    held = sorted(fact[1] for fact in facts if fact[0] == "holding")
    width = len(blocks) * (_BLOCK + _GAP) + _GAP + 20
    floor = 98 + len(blocks) * _BLOCK

    def block(name: str, x: float, y: float) -> str:
        look = f'rx="5" fill="{_FILLS[blocks.index(name) % len(_FILLS)]}" stroke="{INK}" stroke-width="2"'
        square = f'<rect x="{x - _BLOCK / 2:g}" y="{y - _BLOCK}" width="{_BLOCK}" height="{_BLOCK}" {look}/>'
        return square + svg_text(x, y - 13, 20 if len(name) < 3 else 11, name, f'fill="{INK}"')

    def slot(name: str) -> float:
        return width / 2 + (blocks.index(name) - (len(blocks) - 1) / 2) * (_BLOCK + _GAP)

    parts = [
        f'<path d="M{width / 2:g} 32v10m-24 22v-22h48v22M10 {floor + 3}H{width - 10}" fill="none" '
        f'stroke="{MUTED}" stroke-width="4" stroke-linecap="round" stroke-linejoin="round"/>',
        *(block(name, width / 2, 86) for name in held),
        *(
            block(name, slot(tower[0]), floor - n * _BLOCK)
            for tower in towers
            for n, name in enumerate(tower)
        ),
    ]
    told = [f"{' on '.join(reversed(tower))} on the table" for tower in towers] + [
        f"{b} in the hand" for b in held
    ]
    return titled(title, "".join(parts), width, floor + 16, f"{'; '.join(told)}.")


def draw_roads(
    roads: Iterable[Sequence[str]],
    path: Sequence[str] = (),
    *,
    places: Mapping[str, Point] | None = None,
    fault: int | None = None,
    title: str = "",
) -> Picture:
    """A road map with a journey on it. `places` are (row, col) positions; by default the towns form a ring.

    A move with no road is dashed, and a cross marks the town that step number `fault` reaches.
    """
    pairs = [(one, other) for one, other in roads]
    towns = sorted({town for pair in pairs for town in pair})
    ring = {
        town: (1.2 - 1.2 * cos(tau * n / len(towns)), 1.2 + 1.2 * sin(tau * n / len(towns)))
        for n, town in enumerate(towns)
    }
    at = {town: (44 + 90 * col, 64 + 90 * row) for town, (row, col) in (places or ring).items()}
    lines = "".join(f"M{at[a][0]:.0f} {at[a][1]:.0f}L{at[b][0]:.0f} {at[b][1]:.0f}" for a, b in pairs)
    parts = [f'<path d="{lines}" stroke="#cfd2d8" stroke-width="18"/>']
    for a, b in pairwise(path):
        parts.append(_leg(at[a], at[b], on_a_road=(a, b) in pairs or (b, a) in pairs) if a != b else "")
    for town, (x, y) in at.items():
        fill = "#ffc933" if path and town == path[0] else FLOOR
        parts.append(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="20" fill="{fill}" stroke="{INK}" stroke-width="2"/>'
        )
        parts.append(svg_text(round(x), round(y) + 6, 18 if len(town) < 3 else 10, town, f'fill="{INK}"'))
    if fault is not None and fault < len(path):
        x, y = at[path[fault]]
        parts.append(
            f'<path d="M{x + 12:.0f} {y - 30:.0f}l18 18m0 -18l-18 18" stroke="{TARGET}" stroke-width="6"/>'
        )
    width = max(x for x, _ in at.values()) + 44
    alt = f"Roads: {', '.join(map('-'.join, pairs))}."
    alt += f" Journey: {', '.join(path)}." if path else ""
    return titled(title, "".join(parts), width, max(y for _, y in at.values()) + 34, alt)


def _leg(a: Point, b: Point, on_a_road: bool) -> str:
    """An arrow that keeps to the right, so that the way back shows too."""
    length = dist(a, b) or 1
    dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
    look = f'stroke="{ROUTE}"' if on_a_road else f'stroke="{TARGET}" stroke-dasharray="7 6"'
    shapes = (
        f'<path d="M20 5H{length - 30:.0f}" stroke-width="4" {look}/>'
        f'<path d="M{length - 20:.0f} 5l-13 -7v14z" fill="{ROUTE if on_a_road else TARGET}"/>'
    )
    return f'<g transform="matrix({dx:.3f} {dy:.3f} {-dy:.3f} {dx:.3f} {a[0]:.0f} {a[1]:.0f})">{shapes}</g>'
