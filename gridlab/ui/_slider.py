"""A picture that follows a slider."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ipywidgets import HTML, SelectionSlider, VBox

from gridlab.errors import InputError
from gridlab.ui._display import show
from gridlab.ui._paragraphs import error_html
from gridlab.world import Picture

Value = TypeVar("Value")


def slider(
    draw: Callable[[Value], Picture], values: Iterable[Value], label: str, *, start: Value | None = None
) -> None:
    """Show `draw(value)` under a slider over `values`, set to `start` or else to the first."""
    choices = list(values)
    if not choices or (start is not None and start not in choices):
        raise InputError("A slider needs at least one value, and `start` must be among them.")
    control = SelectionSlider(
        options=[(str(value), number) for number, value in enumerate(choices)],
        value=0 if start is None else choices.index(start),
        description=label,
        style={"description_width": "initial"},
        layout={"width": "420px", "max_width": "95%"},
    )
    still = draw(choices[control.value])
    picture = HTML(still.svg)

    def redraw(_: object) -> None:
        try:
            picture.value = draw(choices[control.value]).svg
        except Exception as error:  # JupyterLab would show nothing at all
            picture.value = error_html(error)

    control.observe(redraw, "value")
    show(VBox([control, picture]), still)
