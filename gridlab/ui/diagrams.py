"""The lessons' diagrams: towers of blocks, road maps, timelines and tokens."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from math import cos, dist, sin, tau

from gridlab.errors import InputError
from gridlab.text import shortened
from gridlab.world import Picture
from gridlab.world.picture import FLOOR, INK, MUTED, ROUTE, TARGET, svg_text, titled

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
        if a != b:
            parts.append(_leg(at[a], at[b], on_a_road=(a, b) in pairs or (b, a) in pairs))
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
    if path:
        alt += f" Journey: {', '.join(path)}."
    return titled(title, "".join(parts), width, max(y for _, y in at.values()) + 34, alt)


def _leg(a: Point, b: Point, on_a_road: bool) -> str:
    """An arrow that keeps to the right, so that the way back shows too."""
    length = dist(a, b) or 1
    dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
    if on_a_road:
        look = f'stroke="{ROUTE}"'
    else:
        look = f'stroke="{TARGET}" stroke-dasharray="7 6"'
    shapes = (
        f'<path d="M20 5H{length - 30:.0f}" stroke-width="4" {look}/>'
        f'<path d="M{length - 20:.0f} 5l-13 -7v14z" fill="{ROUTE if on_a_road else TARGET}"/>'
    )
    return f'<g transform="matrix({dx:.3f} {dy:.3f} {-dy:.3f} {dx:.3f} {a[0]:.0f} {a[1]:.0f})">{shapes}</g>'


_WIDE, _HIGH, _LETTER, _LONGEST_LABEL = 44, 28, 7.9, 40
# The word, the sign, the fill and the ink.
_LOOKS = {
    True: ("true", "✓", ROUTE, "#fff"),
    False: ("false", "✗", FLOOR, MUTED),
    None: ("unknown", "?", "#fbcf9b", INK),
}


def draw_timeline(rows: Mapping[str, Sequence[bool | None]], title: str = "") -> Picture:
    """Each row has a value for state 0, 1, and so on. None means unknown."""
    looks = {
        label: [_LOOKS[None if value is None else bool(value)] for value in values]
        for label, values in rows.items()
    }
    if not any(looks.values()):
        raise InputError("A timeline needs a row with a value, such as {'red': [False, True]}.")
    states = max(map(len, looks.values()))
    left = round(max(5, min(_LONGEST_LABEL, max(map(len, looks)))) * _LETTER) + 24
    top = 30 + (24 if title else 0)
    beside = f'text-anchor="end" font-family="monospace" fill="{INK}"'
    parts = [svg_text(left - 10, top - 8, 12, "state", f'text-anchor="end" fill="{MUTED}"')]
    parts += [
        svg_text(left + (k + 0.5) * _WIDE, top - 8, 12, str(k), f'fill="{MUTED}"') for k in range(states)
    ]
    for number, (label, row) in enumerate(looks.items()):
        y = top + number * _HIGH
        parts.append(svg_text(left - 10, y + 19, 13, shortened(label, _LONGEST_LABEL), beside))
        for k, (_, sign, fill, ink) in enumerate(row):
            x = left + k * _WIDE
            size = f'width="{_WIDE - 3}" height="{_HIGH - 3}" rx="4"'
            parts.append(f'<rect x="{x + 1}" y="{y + 1}" {size} fill="{fill}" stroke="#cfd2d8"/>')
            parts.append(svg_text(x + _WIDE / 2, y + 19, 14, sign, f'fill="{ink}"'))
    told = "; ".join(f"{label}: {', '.join(look[0] for look in row)}" for label, row in looks.items())
    width, height = left + states * _WIDE + 12, top + len(looks) * _HIGH + 12
    return titled(title, "".join(parts), width, height, f"From state 0 on, {told}.")


_TOKEN_LETTER, _LINE, _WIDTH = 8.5, 28, 600  # pixels
_FIXED_WIDTH = f'fill="{INK}" font-family="monospace"'
_LONGEST_BAR = 300


def draw_tokens(tokens: Iterable[str], title: str = "") -> Picture:
    """Pieces of text, each in a box. A space shows as ␣, and a line break as ↵."""
    pieces, parts = list(tokens), []
    left, right = 10.0, 0.0
    top = 32 if title else 10
    for number, piece in enumerate(pieces):
        width = len(piece) * _TOKEN_LETTER + 8
        if left > 10 and (left + width > _WIDTH - 10 or pieces[number - 1].endswith("\n")):
            left, top = 10, top + _LINE
        look = f'fill="{"#ffe9ad" if number % 2 else "#cfe6f7"}" stroke="{MUTED}" stroke-width=".5"'
        parts.append(f'<rect x="{left:g}" y="{top}" width="{width:g}" height="23" rx="4" {look}/>')
        parts.append(svg_text(left + width / 2, top + 16, 14, _visible(piece), _FIXED_WIDTH))
        left += width + 2
        right = max(right, left + 8)
    return titled(title, "".join(parts), right, top + 33, f"Tokens: {'|'.join(map(_visible, pieces))}")


def draw_probabilities(probabilities: Mapping[str, float], title: str = "") -> Picture:
    """A bar for each token, on a scale from 0 to 1."""
    left = 20 + _TOKEN_LETTER * max([9, *map(len, probabilities)])
    parts, told = [], []
    top = 34 if title else 12
    for token, probability in probabilities.items():
        bar = f'<rect x="{left:g}" y="{top}" height="16"'
        parts += [
            svg_text(left - 8, top + 13, 14, _visible(token), f'{_FIXED_WIDTH} text-anchor="end"'),
            f'{bar} width="{_LONGEST_BAR}" fill="#e4e1d8"/>',
            f'{bar} width="{_LONGEST_BAR * round(probability, 2):g}" fill="{ROUTE}"/>',
            svg_text(left + _LONGEST_BAR + 24, top + 13, 13, f"{probability:.0%}", f'fill="{INK}"'),
        ]
        told.append(f"{_visible(token)} {probability:.0%}")
        top += 22
    for share, label in [(0, "0"), (0.5, "probability"), (1, "1")]:
        parts.append(svg_text(left + share * _LONGEST_BAR, top + 10, 12, label, f'fill="{MUTED}"'))
    return titled(title, "".join(parts), left + _LONGEST_BAR + 52, top + 20, ", ".join(told))


def _visible(token: str) -> str:
    return token.replace(" ", "␣").replace("\n", "↵")
