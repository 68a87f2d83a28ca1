"""What every panel with a live board shares: Execute, Pause, Step and Reset, and clicks on the board."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from IPython.display import HTML as StillHtml, display
from ipywidgets import HTML, Dropdown, IntSlider, IntText, Text, Widget

from gridlab._html import NO_MATH
from gridlab.ui._display import show
from gridlab.ui._layout import button, labelled, row
from gridlab.ui._panels import error_html, paragraph
from gridlab.ui._scene import Scene
from gridlab.world import Action, Cell, Picture

_LONGEST_BLOCK_SECONDS = 60  # plain mode has no Pause, so a long walk stops by itself
_HINT = (
    "Click between two cells for a wall, or inside a cell for the item; click again to remove it. "
    "Keyboard: arrows, Shift+arrow, Enter. No board above? Pass plain=True."
)


class Player(ABC):
    widget: Widget
    _panels: tuple[Widget, ...]  # the text beside the board

    def __init__(self, scene: Scene, plain: bool) -> None:
        self._scene, self._plain = scene, plain
        self._running = False
        self._error: Exception | None = None
        self.execute_button = button("Execute", "Carry out the plan", self._execute, "success")
        self.pause_button = button("Pause", "Stop for now", self._pause)
        self.step_button = button("Step", "Take one step", lambda: self._pause(then=scene.step))
        self.reset_button = button("Reset", "Back to the start", lambda: self._pause(then=scene.rewind))
        self.speed = IntSlider(3, min=1, max=20, **labelled("Steps a second", "270px"))
        self.speed.observe(lambda _: self._refresh(), "value")
        self.item_chooser = Dropdown(**labelled("Item"))
        self._alert = HTML()
        self._board = HTML() if plain else self._live_board()

    @property
    def error(self) -> Exception | None:
        """What went wrong in the latest action, as the panel shows it."""
        return self._error

    def show(self) -> None:
        show(self.widget, self._picture())

    def snapshot(self) -> None:
        """Display the board and the panel as they are now, in a form that is saved with the notebook."""
        panel = "".join(part.value for part in (self._alert, *self._panels))
        display(self._picture(), StillHtml(f'<div class="{NO_MATH}">{panel}</div>'))

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        """What a click between two cells does."""
        self._do(lambda: self._scene.toggle_wall(a, b))

    def toggle_item(self, cell: Cell, item: str | None = None) -> None:
        """What a click inside a cell does: place the item, by default the chosen one, or take it away."""
        self._do(lambda: self._scene.toggle_item(cell, item or self.item_chooser.value))

    def _ipython_display_(self) -> None:
        self.show()

    @abstractmethod
    def _picture(self) -> Picture: ...

    @abstractmethod
    def _fill_panels(self) -> None: ...

    def _live_board(self) -> Widget:
        from gridlab.ui._board import Board  # plain mode must work where anywidget doesn't

        return Board(lambda: self._do(self._scene.step), self.toggle_wall, self.toggle_item)

    def _foldable(self) -> Widget:
        """For HTML whose folds should survive a redraw. In plain mode they don't."""
        if self._plain:
            return HTML()
        from gridlab.ui._outline import Outline

        return Outline()

    def _entry(self, label: str, verb: str, tooltip: str, action: Callable[[], None]) -> tuple[Text, Widget]:
        """A text box, and the button that Enter in it presses."""
        # Sent key by key, the last letters could reach Python after the click.
        box, default = (
            Text(continuous_update=False, **labelled(label)),
            button(verb, tooltip, action, "primary"),
        )
        box.layout.flex = "1 1 360px"
        box.add_class("gridlab-instruction")
        default.add_class("gridlab-default")
        return box, default

    def _buttons(self, first: Widget) -> Widget:
        pause = [] if self._plain else [self.pause_button]
        return row(first, self.execute_button, *pause, self.step_button, self.reset_button)

    def _editing(self) -> Widget:
        """How to edit by clicks or, in plain mode, a form that stands in for them."""
        if not self._plain:
            return HTML(paragraph(_HINT))
        at = IntText(**labelled("Row", "90px")), IntText(**labelled("Column", "110px"))
        side = Dropdown(
            options=[(f"{a.arrow} {a.name.lower()}", a.offset) for a in Action], **labelled("Side")
        )

        def cell(offset: Cell = (0, 0)) -> Cell:
            return at[0].value + offset[0], at[1].value + offset[1]

        wall = button(
            "Toggle wall", "On that side of the cell", lambda: self.toggle_wall(cell(), cell(side.value))
        )
        return row(*at, side, wall, button("Toggle item", "In that cell", lambda: self.toggle_item(cell())))

    def _offer_items(self) -> None:
        kinds = self._scene.env.world.items.values()
        self.item_chooser.options = [(f"{kind.icon} {kind.label}", kind.name) for kind in kinds]
        self.item_chooser.index = 0

    def _execute(self) -> None:
        self._running = True
        self._do(self._scene.follow_world)
        deadline = time.monotonic() + _LONGEST_BLOCK_SECONDS
        try:
            while self._plain and self._running and time.monotonic() < deadline:
                time.sleep(1 / self.speed.value)
                self._do(self._scene.step)
        finally:
            if self._plain and self._running:
                self._pause()

    def _pause(self, then: Callable[[], None] = lambda: None) -> None:
        self._running = False
        self._do(then)

    def _do(self, action: Callable[[], None]) -> None:
        """Every control acts through here. JupyterLab would show a callback's error nowhere."""
        self._error = None
        try:
            action()
        except Exception as error:
            self._error = error
        self._refresh()

    def _refresh(self) -> None:
        try:
            self._running &= not self._error and self._scene.can_walk
            self._board.value = self._picture().svg
            self._fill_panels()
        except Exception as error:  # drawing may need a new policy, which can fail too
            self._running, self._error = False, self._error or error
        self._alert.value = error_html(self._error) if self._error else ""
        self.execute_button.disabled = self.step_button.disabled = self._running or not self._scene.can_walk
        self.pause_button.disabled = not self._running
        if not self._plain:
            with self._board.hold_sync():
                self._board.milliseconds = 1000 // self.speed.value
                self._board.frame += self._running and not self._board.running
                self._board.running = self._running
