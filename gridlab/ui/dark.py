"""The board's colours on a dark page. They are a style sheet, so a saved picture stays the same."""

from colorsys import hls_to_rgb, rgb_to_hls

from gridlab.world.cells import COLOURS
from gridlab.world.picture import FLOOR, INK, MUTED, PAPER, ROUTE
from gridlab.world.scenery import BLOCKED, ROOM_FLOORS

_SWAPS = {
    PAPER: "#1c1f26",
    FLOOR: "#262a33",
    INK: "#e3e6ed",
    MUTED: "#aab1c0",
    ROUTE: "#6db4f7",
    BLOCKED: "#8a92a3",
    COLOURS["white"].fill: "#6e7178",
    COLOURS["grey"].fill: "#484b52",
    COLOURS["black"].fill: "#050506",
}


def dark_board_style() -> str:
    """Return the rules for a panel that keys.js has marked as dark. The robot keeps its own colours."""
    painted = {colour.fill: _dimmed(colour.fill, 0.29, 0.5) for colour in COLOURS.values()}
    rooms = {fill: _dimmed(fill, 0.19, 0.16) for fill in ROOM_FLOORS}
    rules = [
        f'[{part}="{light}"]:not(.gridlab-agent *) {{ {part}: {dark}; }}'
        for light, dark in (painted | rooms | _SWAPS).items()
        for part in ("fill", "stroke")
    ]
    return "".join(f"[data-gridlab-dark] svg:has(.gridlab-cells) {rule}" for rule in rules)


def _dimmed(colour: str, lightness: float, saturation: float) -> str:
    hue, _, _ = rgb_to_hls(*(part / 255 for part in bytes.fromhex(colour[1:])))
    return "#" + bytes(round(part * 255) for part in hls_to_rgb(hue, lightness, saturation)).hex()
