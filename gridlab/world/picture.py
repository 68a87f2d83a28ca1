"""A finished SVG picture, which shows itself in a notebook, and what all pictures have in common."""

import re
from io import BytesIO
from pathlib import Path
from textwrap import wrap

import numpy as np
from numpy.typing import NDArray

from gridlab.errors import InputError
from gridlab.files import FilePath, write_text
from gridlab.text import escape, image

PAPER, FLOOR, INK, MUTED = "#f7f5ef", "#fffefb", "#272b35", "#5b6170"
ROUTE, TARGET, DONE = "#0b63b5", "#b8430f", "#1a7550"  # told apart by shape too
HALO = f'stroke="{FLOOR}" stroke-width="4" stroke-linejoin="round" paint-order="stroke"'
_GAP = 12
_WIDEST, _FITS_A_NARROW_PAGE = 780, 610  # pixels


class Picture:
    """`svg` is the picture as text, and `alt` says in words what it shows."""

    def __init__(self, body: str, width: float, height: float, alt: str) -> None:
        self._body, self._width, self._height, self.alt = body, round(width), round(height), alt

    @property
    def svg(self) -> str:
        width, height, scale = self._width, self._height, min(1, _WIDEST / max(self._width, 1))
        size = (
            f'width="{round(width * scale)}" height="{round(height * scale)}" viewBox="0 0 {width} {height}"'
        )
        # The opaque background keeps the picture legible in a dark theme.
        paper = f'<rect width="{width}" height="{height}" rx="10" fill="{PAPER}"/>'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img" aria-label="{escape(self.alt)}" '
            'font-family="system-ui, Helvetica, Arial, sans-serif" text-anchor="middle" '
            f'style="max-width:100%;height:auto">{paper}{self._body}</svg>'
        )

    def save(self, path: FilePath) -> None:
        if Path(path).suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".pdf"):
            raise InputError(f"{path}: a picture is saved as SVG. End the name in .svg.")
        write_text(path, self.svg + "\n")

    def pixels(self) -> NDArray[np.uint8]:
        """The picture as an array of rows, columns and (red, green, blue), as a video's frames are."""
        from matplotlib import get_data_path
        from PIL import Image
        from resvg_py import svg_to_bytes

        fonts = [f"{get_data_path()}/fonts/ttf"]  # so that there is one for the words on any machine
        png = svg_to_bytes(self.svg, background=PAPER, font_dirs=fonts, sans_serif_family="DejaVu Sans")
        return np.array(Image.open(BytesIO(png)).convert("RGB"))

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str | None:
        """For a wide picture, which JupyterLab shrinks to the page only if it comes as HTML."""
        if self._width <= _FITS_A_NARROW_PAGE:
            return None
        return image("svg+xml", self.svg.encode(), self.alt, "max-width:100%")

    def __repr__(self) -> str:
        return f"<Picture: {self.alt}>"


def side_by_side(*pictures: Picture, columns: int | None = None, title: str = "") -> Picture:
    """Several pictures as one: in a single row, or in rows of `columns`."""
    if not pictures or (columns is not None and columns < 1):
        raise InputError("side_by_side needs at least one picture, and at least one column.")
    columns = min(columns or len(pictures), len(pictures))
    widths = [max(picture._width for picture in pictures[column::columns]) for column in range(columns)]
    taken = sum(widths) + _GAP * (columns - 1)
    whole = max(taken, len(title) * 9 + 16)
    top = 30 if title else 0
    parts = [svg_text(whole / 2, 23, 16, title, f'fill="{INK}"')] if title else []
    for first in range(0, len(pictures), columns):
        row, left = pictures[first : first + columns], (whole - taken) // 2
        for picture, width in zip(row, widths, strict=False):
            parts.append(
                f'<g transform="translate({left + (width - picture._width) // 2} {top})">{picture._body}</g>'
            )
            left += width + _GAP
        top += max(picture._height for picture in row)
    return Picture("".join(parts), whole, top, " ".join([title, *(each.alt for each in pictures)]).strip())


def titled(title: str, body: str, width: float, height: float, alt: str) -> Picture:
    """A picture that is at least as wide as its title. The body leaves the top 26 pixels free for that."""
    if not title:
        return Picture(body, width, height, alt)
    whole = max(width, len(title) * 8.5 + 16)
    heading = svg_text(whole / 2, 21, 14, title, f'font-weight="600" fill="{INK}"')
    centred = f'<g transform="translate({(whole - width) // 2:g})">{body}</g>'
    return Picture(heading + centred, whole, height, f"{title}. {alt}")


def captioned(picture: Picture, caption: str, note: str = "") -> Picture:
    """The picture with words below it, wrapped to its width."""
    whole, bottom = max(picture._width, 340), picture._height - 8
    parts = [f'<g transform="translate({(whole - picture._width) // 2})">{picture._body}</g>']
    for text, style in [(caption, f'fill="{INK}"'), (note, f'fill="{MUTED}" font-style="italic"')]:
        for line in wrap(re.sub(r"(?<=\d,) (?=\d)", "\xa0", text), (whole - 24) // 7):  # a cell stays whole
            bottom += 18
            parts.append(svg_text(whole / 2, bottom, 13, line, style))
        bottom += 6
    return Picture("".join(parts), whole, bottom + 2, f"{picture.alt} {caption} {note}".strip())


def svg_text(x: float, y: float, size: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" font-size="{size:g}" {style}>{escape(text)}</text>'
