"""Charts for the lessons. Series differ in marker or hatching as well as in colour."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlab.world.picture import PAPER

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PIXELS_PER_INCH, _SHARPNESS = 100, 1.6
# Okabe and Ito's colours, which survive colour blindness.
_LINES = [("#0072b2", "o-"), ("#d55e00", "s--"), ("#009e73", "^-."), ("#cc79a7", "D:"), ("#000000", "x:")]
_LINES += [("#e69f00", "v-")]
_BARS = [("#8ecbf0", ""), ("#f0a36b", "//"), ("#d9d9d9", ".."), ("#e3b5d0", "xx")]


@dataclass(frozen=True, repr=False)
class Chart:
    """A finished chart: a PNG, its width on the page in pixels, and what it shows in words."""

    png: bytes
    width: int
    alt: str

    def _repr_png_(self) -> tuple[str, dict[str, Any]]:
        return b64encode(self.png).decode(), {"alt": self.alt, "width": self.width}

    def __repr__(self) -> str:
        return f"<Chart: {self.alt}>"


def line_chart(
    xs: Sequence[float],
    series: Mapping[str, Sequence[float]],
    *,
    title: str,
    x_label: str,
    y_label: str,
    log: bool = False,
) -> Chart:
    """A line for each named series of y values. `log` makes the y axis logarithmic."""
    axes = _axes(title, height=3.5)
    for (name, ys), (colour, style) in zip(series.items(), cycle(_LINES)):
        axes.plot(
            xs, ys, style, color=colour, label=_literal(name), markersize=5, markevery=max(1, len(xs) // 20)
        )
    axes.set(xlabel=_literal(x_label), ylabel=_literal(y_label), yscale="log" if log else "linear")
    axes.locator_params(axis="x", integer=all(x == int(x) for x in xs), steps=[1, 2, 5, 10])
    axes.grid(alpha=0.25)
    if len(series) > 1:
        beside = (1, 1) if len(series) > 3 else None  # many lines leave no free corner
        axes.legend(
            frameon=False, handlelength=3, loc="upper left" if beside else "best", bbox_to_anchor=beside
        )
    return _finished(axes, f"{title}. {y_label} against {x_label}, for: {', '.join(series)}.")


def bar_chart(bars: Mapping[str, Mapping[str, float]], *, title: str, x_label: str) -> Chart:
    """A horizontal bar for each name, made of its named parts."""
    axes = _axes(title, height=1.6 + 0.42 * len(bars))
    parts = list(dict.fromkeys(part for bar in bars.values() for part in bar))
    left = np.zeros(len(bars))
    for part, (colour, hatch) in zip(parts, cycle(_BARS)):
        widths = [bar.get(part, 0) for bar in bars.values()]
        drawn = axes.barh(
            [*map(_literal, bars)],
            widths,
            0.7,
            left,
            color=colour,
            hatch=hatch,
            edgecolor=PAPER,
            label=_literal(part),
        )
        labels = [f"{width:g}" if width else "" for width in widths]
        axes.bar_label(drawn, labels, label_type="center", bbox={"color": colour, "pad": 0.5})
        left += widths
    axes.invert_yaxis()
    axes.set(xlabel=_literal(x_label))
    axes.locator_params(axis="x", integer=True, steps=[1, 2, 5, 10])
    if len(parts) > 1:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    told = (f"{name}: {', '.join(f'{n:g} {part}' for part, n in bar.items())}" for name, bar in bars.items())
    return _finished(axes, f"{title}. {'; '.join(told)}.")


def interval_chart(estimates: Mapping[str, tuple[float, float, float]], *, title: str, x_label: str) -> Chart:
    """A dot on a line for each name, from its (estimate, low, high), in percent."""
    axes = _axes(title, height=1.6 + 0.42 * len(estimates))
    for name, (estimate, low, high) in estimates.items():
        axes.plot([low, high], [_literal(name)] * 2, "|-", color=_LINES[0][0], markersize=10)
        axes.plot([estimate], [_literal(name)], "o", color=_LINES[0][0], markersize=9)
    axes.set(xlabel=_literal(x_label), xlim=(-3, 103), ylim=(len(estimates) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.25)
    told = (f"{name}: {mid:.0f} ({low:.0f} to {high:.0f})" for name, (mid, low, high) in estimates.items())
    return _finished(axes, f"{title}. {'; '.join(told)}.")


def _literal(text: str) -> str:
    """Matplotlib would read $...$ as a formula."""
    return text.replace("$", r"\$")


def _axes(title: str, height: float) -> "Axes":
    from matplotlib.figure import Figure  # slow to import, and the GUI needs none of it

    # The opaque background keeps the chart legible in a dark theme.
    figure = Figure((6.8, height), facecolor=PAPER)
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.1)
    axes = figure.add_subplot(facecolor=PAPER)
    axes.set_title(_literal(title), loc="left", fontsize=11, fontweight="bold")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _finished(axes: "Axes", alt: str) -> Chart:
    figure, png = axes.get_figure(root=True), BytesIO()
    assert figure is not None
    figure.savefig(png, format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS, metadata={"Software": None})
    return Chart(png.getvalue(), round(figure.get_figwidth() * _PIXELS_PER_INCH), alt)
