"""What all panels share. A control sends an event, and then the panel is drawn from its state."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from IPython.display import HTML as StillHtml, display
from ipywidgets import HTML, Dropdown, IntSlider, IntText, Text, VBox, Widget

from gridlab.errors import InstructionError, LimitError, NoPlanError, WorldError
from gridlab.jobs import Job
from gridlab.text import NO_MATH
from gridlab.ui.widgets import (
    asking_html,
    beside_board,
    button,
    error_html,
    from_the_page,
    labelled,
    paragraph,
    row,
    set_class,
    show,
)
from gridlab.world import Action, Cell, CustomGrid, Picture, World

Event = Callable[[], object]


class Panel(ABC):
    widget: Widget
    _can_poll = False  # whether a clock in the page calls `_collect`

    def __init__(self) -> None:
        self._job: Job | None = None
        self._error: BaseException | None = None  # of the latest event
        self._notice = ""
        self._alert = HTML()

    @property
    def error(self) -> BaseException | None:
        """What is wrong, as the panel shows it."""
        return self._error or self._fault

    @abstractmethod
    def show(self) -> None: ...

    def _ipython_display_(self) -> None:
        self.show()

    @property
    def _fault(self) -> BaseException | None:
        """What stays wrong from one event to the next."""
        return None

    @abstractmethod
    def _draw(self) -> None:
        """Set every widget from the state."""

    def _do(self, event: Event) -> None:
        """Code waits for its event. A click that needs a model doesn't, so that Cancel can be heard."""
        waits = self._job and self._job.is_in_background and not from_the_page.get()
        if self._job and not self._job.has_ended(within=None if waits else 0):
            return
        self._error, self._notice, self._job = None, "", Job(event)
        if self._can_poll and from_the_page.get():
            self._job.start()
        else:
            self._job.run(on_asking=self._refresh)
        self._collect()

    def _collect(self) -> None:
        if self._job and self._job.has_ended():
            self._error = self._job.error
            if self._error is self._fault:  # that is shown already
                self._error = None
            self._job = None
        self._refresh()

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job.has_ended(within=1)
            self._collect()

    def _refresh(self) -> None:
        try:
            self._draw()
        except Exception as error:  # JupyterLab would show it nowhere
            self._error = self._error or error
        errors = [error_html(error) for error in (self._fault, self._error) if error and not self._job]
        self._alert.value = "".join(errors) + (paragraph(self._notice, "notice") if self._notice else "")

    def _save(self, write: Callable[[Path], object], name: str, suffix: str) -> None:
        """Never over an existing file."""
        paths = (Path(f"{name}{f'-{number}' if number > 1 else ''}{suffix}") for number in count(1))
        path = next(path for path in paths if not path.exists())
        write(path)
        self._notice = (
            f"Saved as {path}, in the notebook's folder. On Colab, download it from the Files pane."
        )


MAX_SIDE = 64


class Walk(Protocol):
    """What a panel needs of an execution, whether of a tour or of an HTN plan."""

    @property
    def finished(self) -> bool: ...

    def step(self) -> None: ...


class Scene(ABC):
    """`inputs` are the texts that were planned for. `fault` is why there is no plan, or no way on."""

    execution: Walk | None = None
    inputs: tuple[str, ...] | None = None
    fault: BaseException | None = None

    def __init__(self, env: CustomGrid) -> None:
        if max(env.world.size) > MAX_SIDE:
            raise LimitError(
                f"{env.world.rows}x{env.world.cols} is over the GUI's limit of {MAX_SIDE}x{MAX_SIDE} cells. "
                "Use a smaller world, or planner.plan(text) without the GUI."
            )
        self.env = env
        self.left_at = env.state
        self.undoing: list[Callable[[World], World]] = []  # for each edit, what takes it back

    @property
    def has_plan(self) -> bool:
        return self.execution is not None

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @contextmanager
    def keeping_the_fault(self, kind: type[BaseException] = BaseException) -> Iterator[None]:
        """It stays until the same work succeeds."""
        try:
            yield
        except kind as error:
            self.fault = error
            raise
        self.fault = None

    def step(self) -> None:
        if self.execution:
            with self.keeping_the_fault(NoPlanError):
                self.execution.step()

    @abstractmethod
    def rewind(self) -> None:
        """Back to the start, with the same plan."""

    @abstractmethod
    def follow_world(self) -> None:
        """Called after each edit, and as the walk sets out."""

    def cell_size(self, board_pixels: int) -> int:
        return min(84, board_pixels // max(self.env.world.size))

    def edit(self, world: World) -> None:
        self.env.set_world(world)
        self.follow_world()

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        def toggled(world: World) -> World:
            return world.without_wall(a, b) if world.has_wall(a, b) else world.with_wall(a, b)

        self._change(toggled, undo=toggled)

    def toggle_item(self, cell: Cell, item: str) -> None:
        if tuple(cell) in self.env.world.blocked:
            raise WorldError(f"{tuple(cell)} is blocked, so nothing can lie there. Choose a free cell.")
        add, remove = (
            partial(method, cell=cell, item=item) for method in (World.with_item, World.without_item)
        )
        if tuple(cell) in self.env.world.find(item):
            self._change(remove, undo=add)
        else:
            self._change(add, undo=remove)

    def undo(self) -> None:
        """Take back the latest edit."""
        if self.undoing:
            self.edit(self.undoing.pop()(self.env.world))

    def resume(self) -> None:
        """Put this scene's world back into the environment, which all of a panel's scenes share."""
        self.env.reset()
        self.env.set_world(self.left_at.world)
        self.env.state = self.left_at

    def _change(self, change: Callable[[World], World], undo: Callable[[World], World]) -> None:
        changed = change(self.env.world)
        self.undoing.append(undo)
        self.edit(changed)


_LONGEST_BLOCK_SECONDS = 60  # plain mode has no Pause, so a long walk stops by itself
_POLLING_MILLISECONDS = 250
_HINT = (
    "Click between two cells for a wall, or inside a cell for the item; click again to remove it. "
    "Keyboard: arrows, Shift+arrow, Enter. No board above? Pass plain=True."
)
_OUTDATED = "This plan is for an earlier text. Press Plan, or change the text back."
AnyScene = TypeVar("AnyScene", bound=Scene)


class Player(Panel, Generic[AnyScene]):
    _panels: tuple[Widget, ...]  # the text beside the board

    def __init__(self, scene: AnyScene, plain: bool) -> None:
        super().__init__()
        self._scene, self._plain, self._can_poll = scene, plain, not plain
        self._running = False
        self.execute_button = button("Execute", "Carry out the plan", self._execute, "success")
        self.pause_button = button("Pause", "Stop for now", self._pause)
        self.step_button = button("Step", "Take one step", lambda: self._pause(then=self._step))
        self.reset_button = button("Reset", "Back to the start", lambda: self._pause(then=self._scene.rewind))
        self.cancel_button = button("Cancel", "Stop waiting for the model", self._cancel)
        self.speed = IntSlider(3, min=1, max=20, **labelled("Steps a second", "270px"))
        self.speed.observe(lambda _: self._refresh(), "value")
        self.item_chooser = Dropdown(**labelled("Item"))
        self._locked_while_asking: list[Widget] = [self.reset_button]
        self._status = HTML()
        self.suggestion_buttons = [
            button("", "Use these words", partial(self._take_suggestion, n)) for n in range(3)
        ]
        self._offer = VBox([HTML(paragraph("Did you mean:", "question-back")), *self.suggestion_buttons])
        self._offer.add_class("gridlab-suggestions")
        self._board = HTML() if plain else self._live_board()

    @property
    def state(self) -> str:
        """One of idle, asking, failed, planned, running, paused, stuck, done and outdated."""
        scene = self._scene
        if self._job and self._job.model:
            return "asking"
        if not scene.has_plan:
            return "failed" if self._fault else "idle"
        if self._is_outdated:
            return "outdated"
        if scene.fault or not scene.execution:
            return "stuck"
        if scene.execution.finished:
            return "done"
        if self._running:
            return "running"
        return "paused" if scene.steps else "planned"

    def show(self) -> None:
        show(self.widget, self._picture())

    def snapshot(self) -> None:
        """Display the board and the panel as they are now, in a form that is saved with the notebook."""
        panel = "".join(part.value for part in (self._status, self._alert, *self._panels))
        display(self._picture(), StillHtml(f'<div class="{NO_MATH}">{panel}</div>'))

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        """What a click between two cells does."""
        self._do(lambda: self._scene.toggle_wall(a, b))

    def toggle_item(self, cell: Cell, item: str | None = None) -> None:
        """What a click inside a cell does: place the item, by default the chosen one, or take it away."""
        self._do(lambda: self._scene.toggle_item(cell, item or self.item_chooser.value))

    @property
    def _is_outdated(self) -> bool:
        return self._scene.inputs not in (None, self._inputs())

    @property
    def _fault(self) -> BaseException | None:
        return self._scene.fault

    def _note_typing(self, _: object) -> None:
        if not (self._job or self._scene.has_plan):  # a refusal was for the earlier text
            self._scene.fault = None
        self._refresh()

    def _suggestions(self) -> Sequence[str]:
        return self._fault.suggestions if isinstance(self._fault, InstructionError) else ()

    def _take_suggestion(self, number: int) -> None:
        """Type the suggestion, and press the button that Enter would."""
        text = self.suggestion_buttons[number].description
        if text and not self._job:
            self._typing_box.value = text
            self._default_action()

    def _inputs(self) -> tuple[str, ...]:
        """What is typed now."""
        return ()

    @abstractmethod
    def _headline(self) -> str: ...

    @abstractmethod
    def _picture(self) -> Picture: ...

    @abstractmethod
    def _fill_panels(self) -> None: ...

    def _live_board(self) -> Widget:
        from gridlab.ui.board import Board  # plain mode must work where anywidget doesn't

        return Board(self._tick, self.toggle_wall, self.toggle_item)

    def _foldable(self) -> Widget:
        """For HTML whose folds should survive a redraw. In plain mode they don't."""
        if self._plain:
            return HTML()
        from gridlab.ui.board import Outline

        return Outline()

    def _entry(self, label: str, verb: str, tooltip: str, action: Event) -> tuple[Text, Widget]:
        """A text box, and the button that Enter in it presses."""
        # Sent key by key, the last letters could reach Python after the click.
        box, default = (
            Text(continuous_update=False, **labelled(label)),
            button(verb, tooltip, action, "primary"),
        )
        box.layout.flex = "1 1 360px"
        box.add_class("gridlab-instruction")
        default.add_class("gridlab-default")
        self._locked_while_asking.append(default)
        self._typing_box, self._default_action = box, action
        return box, default

    def _button(self, label: str, tooltip: str, event: Event) -> Widget:
        """One that pauses the walk, and can't be pressed while a model is asked."""
        self._locked_while_asking.append(button(label, tooltip, partial(self._pause, then=event)))
        return self._locked_while_asking[-1]

    def _board_and_panels(self) -> Widget:
        return beside_board(
            self._board, self._status, self.cancel_button, self._alert, self._offer, *self._panels
        )

    def _buttons(self, first: Widget, *last: Widget) -> Widget:
        pause = [] if self._plain else [self.pause_button]
        return row(first, self.execute_button, *pause, self.step_button, self.reset_button, *last)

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

    def _step(self) -> None:
        if not self._is_outdated:
            self._scene.step()

    def _execute(self) -> None:
        if self.state in ("asking", "outdated", "idle", "failed"):
            return
        self._running = True
        self._do(self._scene.follow_world)
        deadline = time.monotonic() + _LONGEST_BLOCK_SECONDS
        with suppress(KeyboardInterrupt):
            while self._plain and self._running and time.monotonic() < deadline:
                time.sleep(1 / self.speed.value)
                self._do(self._step)
        if self._plain and self._running:
            self._pause()

    def _tick(self) -> None:
        if self._job:
            self._collect()
        else:
            self._do(self._step)

    def _pause(self, then: Event = lambda: None) -> None:
        self._running = False
        self._do(then)

    def _draw(self) -> None:
        try:
            if self._job and self._job.model:  # its thread may be changing the scene
                self._status.value = asking_html(self._job)
            else:
                self._running &= not self.error and self.state == "running"
                outdated = self.state == "outdated"
                if outdated:
                    self._status.value = paragraph(_OUTDATED, "outdated")
                else:
                    self._status.value = paragraph(self._headline(), "status")
                self._board.value = self._picture().svg
                self._fill_panels()
        finally:  # drawing may need a new policy, which can fail too
            self._set_controls(self.state)

    def _set_controls(self, state: str) -> None:
        is_polling = state == "asking" and self._job is not None and self._job.is_in_background
        for control in self._locked_while_asking:
            control.disabled = state == "asking"
        offers = () if self._job else self._suggestions()
        self._offer.layout.display = None if offers else "none"
        for each, text in zip(self.suggestion_buttons, [*offers, "", "", ""], strict=False):
            each.description, each.disabled = text, not text
            each.layout.display = None if text else "none"
        for panel in self._panels:
            set_class(panel, "gridlab-stale", state in ("asking", "outdated"))
        set_class(self._board, "gridlab-locked", state == "asking")
        self.execute_button.disabled = self.step_button.disabled = state not in ("planned", "paused")
        self.pause_button.disabled = state != "running"
        self.cancel_button.disabled = not is_polling
        self.cancel_button.layout.display = None if is_polling else "none"
        if not self._plain:
            with self._board.hold_sync():
                is_ticking = is_polling or state == "running"
                if is_polling:
                    self._board.milliseconds = _POLLING_MILLISECONDS
                else:
                    self._board.milliseconds = 1000 // self.speed.value
                self._board.frame += is_ticking and not self._board.running
                self._board.running = is_ticking
