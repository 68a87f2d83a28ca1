"""The two widgets that run code in the browser: the live board, and an outline that keeps its folds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from traitlets import Bool, Int, Unicode

from gridlab.ui.widgets import on_message
from gridlab.world import Cell


class Board(AnyWidget):
    """Shows `value`, an SVG picture. While `running`, the browser asks for each `frame` to be followed up."""

    _esm = Path(__file__).with_name("board.js").read_text(encoding="utf-8")
    value = Unicode().tag(sync=True)
    running = Bool().tag(sync=True)
    draws = Bool().tag(sync=True)  # whether dragging counts as clicking on all that it passes
    frame = Int().tag(sync=True)
    milliseconds = Int().tag(sync=True)

    def __init__(
        self,
        on_tick: Callable[[], None],
        on_edge: Callable[[Cell, Cell], None],
        on_cell: Callable[[Cell], None],
    ) -> None:
        super().__init__()

        def receive(message: dict[str, Any]) -> None:
            match message:
                # A tick from before a pause, or from a second view of this board, is stale.
                case {"tick": frame} if self.running and frame == self.frame:
                    on_tick()
                    self.frame += 1
                case {"edge": [a, b]}:
                    on_edge(a, b)
                case {"cell": cell}:
                    on_cell(cell)

        on_message(self, receive)


class Outline(AnyWidget):
    """Each <details> in `value` is known again by its `data-place`."""

    _esm = Path(__file__).with_name("outline.js").read_text(encoding="utf-8")
    value = Unicode().tag(sync=True)
