"""What is true when: a row for each statement, and a column for each state."""

from collections.abc import Mapping, Sequence

from gridlab._words import shortened
from gridlab.errors import InputError
from gridlab.world import FLOOR, INK, MUTED, ROUTE, Picture, svg_text, titled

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
