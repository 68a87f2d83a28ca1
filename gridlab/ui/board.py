"""The two widgets that run code in the browser: the live board, and an outline that keeps its folds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Bool, Int, List, Unicode

from gridlab.ui.widgets import on_message


class Board(AnyWidget):
    """Shows `value`, an SVG picture, keeps a clock in the browser, and reports clicks and drags.

    A gesture is {"edge": [a, b]}, {"cell": cell}, {"item": cell, "to": cell} or {"robot": cell, "to": cell}.
    """

    _esm = Path(__file__).with_name("board.js").read_text(encoding="utf-8")
    value = Unicode().tag(sync=True)
    items: Any = List().tag(sync=True)  # the cells from which something can be dragged
    draws = Bool().tag(sync=True)  # whether dragging counts as clicking on all that it passes
    running = Bool().tag(sync=True)  # whether the browser sends a tick for each `frame`
    frame = Int().tag(sync=True)
    milliseconds = Int().tag(sync=True)

    def __init__(self, on_tick: Callable[[], None], on_gesture: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()

        def receive(message: dict[str, Any]) -> None:
            if "tick" not in message:
                on_gesture(message)
            elif self.running and message["tick"] == self.frame:  # one from before a pause is stale
                on_tick()
                self.frame += 1

        on_message(self, receive)

    def set_clock(self, milliseconds: int | None) -> None:
        """Tick this often from now on. None stops the clock."""
        with self.hold_sync():
            if milliseconds and not self.running:
                self.frame += 1
            self.milliseconds = milliseconds or self.milliseconds
            self.running = bool(milliseconds)


class Outline(AnyWidget):
    """Each <details> in `value` is known again by its `data-place`."""

    _esm = Path(__file__).with_name("outline.js").read_text(encoding="utf-8")
    value = Unicode().tag(sync=True)
