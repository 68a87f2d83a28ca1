"""Arranging widgets, with only what ipywidgets 7.7 (Colab's) and 8 have in common."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ipywidgets import HTML, Button, HBox, VBox, Widget

from gridlab._html import escape

from_the_page = ContextVar("from_the_page", default=False)  # rather than from code
_KEYS = Path(__file__).with_name("keys.js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")


def labelled(label: str, width: str = "auto") -> dict[str, Any]:
    """The arguments for a control whose label takes only the room that it needs."""
    margin = "2px 14px 2px 2px"
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": margin},
    }


def button(label: str, tooltip: str, action: Callable[[], object], style: str = "") -> Button:
    made = Button(description=label, tooltip=tooltip, button_style=style)
    made.on_click(lambda _: action())
    made.on_msg(made._handle_button_msg, remove=True)  # it can't be told from code that calls click()
    on_message(made, lambda message: made.click() if message.get("event") == "click" else None)
    return made


def on_message(widget: Widget, receive: Callable[[dict[str, Any]], object]) -> None:
    def from_page(_: object, message: dict[str, Any], __: object) -> None:
        token = from_the_page.set(True)
        try:
            receive(message)
        finally:
            from_the_page.reset(token)

    widget.on_msg(from_page)


def set_class(widget: Widget, name: str, is_wanted: bool) -> None:
    (widget.add_class if is_wanted else widget.remove_class)(name)


def row(*widgets: Widget) -> HBox:
    """Side by side, wrapping on a narrow page."""
    return HBox(widgets, layout={"flex_flow": "row wrap", "align_items": "flex-start"})


def beside_board(board: Widget, *panels: Widget) -> HBox:
    picture = VBox(
        [board], layout={"flex": "9 1 320px", "max_width": "max-content", "margin": "0 12px 4px 0"}
    )
    return row(picture, VBox(panels, layout={"flex": "1 1 200px", "min_width": "0"}))


def frame(*rows: Widget) -> VBox:
    made = VBox(
        [HTML(f'<style onload="{escape(_KEYS)}">{_STYLE}</style>', layout={"display": "none"}), *rows]
    )
    made.add_class("gridlab-gui")
    return made
