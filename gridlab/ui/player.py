"""The one panel that plans, executes and replays a scene. ColabGUI, HtnGUI and ChatGUI arrange its parts."""

import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from IPython.display import HTML as StillHtml, display
from ipywidgets import HTML, Dropdown, IntSlider, Text, VBox, Widget

from gridlab.errors import InputError
from gridlab.text import NO_MATH
from gridlab.ui.editor import Editor, editing_form
from gridlab.ui.panel import Event, Panel
from gridlab.ui.scene import Scene
from gridlab.ui.widgets import (
    Fold,
    asking_html,
    button,
    labelled,
    paragraph,
    row,
    set_class,
    set_shown,
    show,
    styled,
)
from gridlab.world import Cell, CustomGrid

_LONGEST_BLOCK_SECONDS = 60  # plain mode has no Pause, so a long walk stops by itself
_POLLING_MILLISECONDS = 250
_NO_BOARD = "No board here? Then anywidget can't load. Pass plain=True."
_INVITATION = "Click between two cells for a wall. Drag an item or the robot."
_HINT = (
    "Click in the middle of a cell to put the item there, and again to remove it. "
    "Keys on the board: arrows to move, Shift+arrow for a wall, Enter for the item, R for the robot."
)
_OUTDATED = "This plan is for an earlier text. Press Plan, or change the text back."


class Player(Panel):
    """`label` names the text box, and `verb` its button. Without an `env`, there is no world to edit."""

    def __init__(self, scene: Scene, env: CustomGrid | None, plain: bool, label: str, verb: str) -> None:
        super().__init__()
        self._scene = scene
        self._editor = Editor(env) if env else None
        self._plain = plain
        self._can_poll = not plain
        self._running = False
        self._has_planned = False

        # Sent key by key, the last letters could reach Python after the click.
        self._box = styled(Text(continuous_update=False, **labelled(label)), "instruction")
        self._box.observe(self._note_typing, "value")
        self._submit_button = styled(button(verb, "Or press Enter", self._submit, "primary"), "default")
        self.suggestion_buttons = [button("", "Use these words", partial(self._take, n)) for n in range(3)]
        self._offer = styled(VBox([HTML("<b>Did you mean:</b>"), *self.suggestion_buttons]), "suggestions")

        self._locked_while_asking: list[Widget] = [self._submit_button]
        self.execute_button = styled(
            button("Execute", "Carry out the plan", self._execute, "success"), "walk"
        )
        self.pause_button = styled(button("Pause", "Stop for now", self._pause), "walk")
        self.step_button = styled(button("Step", "Take one step", partial(self._pause, self._step)), "walk")
        self.reset_button = styled(self._button("Reset", "Back to the start", self._rewind), "walk")
        self.cancel_button = button("Cancel", "Stop waiting for the model", self._cancel)
        self.speed = self._redrawing(IntSlider(3, min=1, max=20, **labelled("Steps a second", "270px")))
        self.replay = self._redrawing(IntSlider(max=0, **labelled("Replay", "96%")))
        self.item_chooser = Dropdown(**labelled("Item"))
        self._edit_fold = Fold("World and items")

        self._status = HTML()
        if plain:
            self._board, self._checklist = HTML(), HTML()
        else:
            from gridlab.ui.board import Board, Outline  # plain mode must work where anywidget doesn't

            self._board, self._checklist = Board(self._tick, self._take_gesture), Outline()

    @property
    def state(self) -> str:
        """One of idle, asking, failed, planned, running, paused, stuck, done and outdated."""
        scene = self._scene
        if self._job and self._job.model:
            return "asking"
        if not scene.plan:
            return "failed" if scene.fault else "idle"
        if self._is_outdated:
            return "outdated"
        if scene.fault or not scene.execution:
            return "stuck"
        if scene.execution.finished:
            return "done"
        if self._running:
            return "running"
        return "paused" if scene.steps else "planned"

    @property
    def plan(self) -> Any:
        return self._scene.plan

    @property
    def execution(self) -> Any:
        return self._scene.execution

    def show(self) -> None:
        show(self.widget, self._scene.draw(self._at))

    def snapshot(self) -> None:
        """Display the board and the panel as they are now, in a form that is saved with the notebook."""
        beside = self._status.value + self._alert.value + self._checklist.value
        display(self._scene.draw(self._at), StillHtml(f'<div class="{NO_MATH}">{beside}</div>'))

    def toggle_wall(self, a: Cell, b: Cell) -> None:
        """What a click between two cells does."""
        self._edit(lambda editor: editor.toggle_wall(a, b))

    def toggle_item(self, cell: Cell, item: str | None = None) -> None:
        """What a click inside a cell does: place the item, by default the chosen one, or take it away."""
        self._edit(lambda editor: editor.toggle_item(cell, item or self.item_chooser.value))

    def move_item(self, source: Cell, target: Cell) -> None:
        """What dragging an item does."""
        self._edit(lambda editor: editor.move_item(source, target))

    def move_robot(self, cell: Cell) -> None:
        """What dragging the robot does."""
        is_underway = bool(self._scene.steps) and self.state != "done"
        self._edit(lambda editor: editor.move_robot(cell, is_underway))

    # The parts, for a subclass to arrange.

    def _button(self, label: str, tooltip: str, event: Event) -> Widget:
        """Return a button that pauses the walk, and can't be pressed while a model is asked."""
        self._locked_while_asking.append(button(label, tooltip, partial(self._pause, event)))
        return self._locked_while_asking[-1]

    def _redrawing(self, control: Widget) -> Widget:
        control.observe(lambda _: self._refresh(), "value")
        return control

    def _walk_buttons(self) -> list[Widget]:
        pause = [] if self._plain else [self.pause_button]
        return [self.execute_button, *pause, self.step_button, self.reset_button]

    def _stage(self) -> Widget:
        """Return the board with the news and the checklist. The style sheet says where each goes."""
        hint = HTML()
        if not self._plain:
            hint.value = paragraph(_NO_BOARD, "no-board") + (paragraph(_INVITATION) if self._editor else "")
        board = styled(VBox([self._board, self.replay, hint]), "picture")
        news = styled(VBox([self._status, self.cancel_button, self._alert, self._offer]), "news")
        return styled(VBox([board, news, styled(self._checklist, "beside")]), "stage")

    def _editing(self, *first: Widget) -> Fold:
        undo = button("Undo", "Take back the latest edit", lambda: self._edit(Editor.undo))
        self._locked_while_asking.append(undo)
        how = editing_form(self.toggle_wall, self.toggle_item) if self._plain else HTML(paragraph(_HINT))
        self._edit_fold.body.children = [row(*first, self.item_chooser, undo), how]
        self._offer_items()
        return self._edit_fold

    def _offer_items(self) -> None:
        kinds = self._editor.env.world.items.values() if self._editor else ()
        self.item_chooser.options = [(f"{kind.icon} {kind.label}", kind.name) for kind in kinds]
        self.item_chooser.index = 0 if kinds else None

    # Events.

    @abstractmethod
    def _submit(self) -> None:
        """Act on the text in the box."""

    def _inputs(self) -> tuple[str, ...]:
        return (self._box.value.strip(),)

    def _note_typing(self, _: object) -> None:
        if self._is_outdated and not (self._job or self._scene.plan):  # a refusal was for the earlier text
            self._scene.fault = None
        self._refresh()

    def _take(self, suggestion: int) -> None:
        text = self.suggestion_buttons[suggestion].description
        if text and not self._job:
            self._box.value = text
            self._submit()

    def _take_gesture(self, gesture: dict[str, Any]) -> None:
        if not self._editor:
            return
        self._edit_fold.open()  # so that Undo is in sight
        match gesture:
            case {"edge": [a, b]}:
                self.toggle_wall(a, b)
            case {"cell": cell}:
                self.toggle_item(cell)
            case {"item": source, "to": target}:
                self.move_item(source, target)
            case {"robot": _, "to": target}:
                self.move_robot(target)

    def _edit(self, change: Callable[[Editor], None]) -> None:
        def edit() -> None:
            if not self._editor:
                raise InputError("This panel has no grid to edit.")
            before = self._editor.env.world
            change(self._editor)
            self._scene.follow_edit(before)

        self.replay.value = self.replay.max  # an edit is made to the present
        self._do(edit)

    def _rewind(self) -> None:
        self._scene.rewind()

    def _step(self) -> None:
        if not self._is_outdated:
            self._scene.step()

    def _execute(self) -> None:
        if self.state in ("asking", "outdated", "idle", "failed"):
            return
        self._running = True
        self._do(self._scene.follow_world)
        if self._plain:  # there is no clock in the page, so this call does the whole walk
            deadline = time.monotonic() + _LONGEST_BLOCK_SECONDS
            with suppress(KeyboardInterrupt):
                while self._running and time.monotonic() < deadline:
                    time.sleep(1 / self.speed.value)
                    self._do(self._step)
            if self._running:
                self._pause()

    def _tick(self) -> None:
        if self._job:
            self._collect()
        else:
            self._do(self._step)

    def _pause(self, then: Event = lambda: None) -> None:
        self._running = False
        self._do(then)

    # Drawing the panel from its state.

    @property
    def _is_outdated(self) -> bool:
        return self._scene.inputs not in (None, self._inputs())

    @property
    def _fault(self) -> BaseException | None:
        return self._scene.fault

    @property
    def _at(self) -> int | None:
        return self.replay.value if self.replay.value < self.replay.max else None

    def _draw(self) -> None:
        try:
            if self._job and self._job.model:  # its thread may be changing the scene
                self._status.value = asking_html(self._job)
                self._show_draft()
            else:
                self._running &= not self.error and self.state == "running"
                self._draw_scene(self.state)
        finally:  # drawing may need a new policy, which can fail too
            self._set_controls(self.state)

    def _show_draft(self) -> None:
        if self._scene.draft:
            self._checklist.value = self._scene.draft

    def _draw_scene(self, state: str) -> None:
        last = self._scene.replayable_steps if state == "done" else 0
        if self.replay.max != last:
            self.replay.max = self.replay.value = last
        if state == "outdated":
            self._status.value = paragraph(_OUTDATED, "outdated")
        elif self._at is not None:
            self._status.value = paragraph(f"Replay: after step {self._at} of {last}", "status")
        else:
            self._status.value = paragraph(self._scene.headline(state), "status")
        self._board.value = self._scene.draw(self._at).svg
        self._checklist.value = self._scene.checklist(self._at)

    def _set_controls(self, state: str) -> None:
        is_asking = state == "asking"
        is_polling = is_asking and self._job is not None and self._job.is_in_background
        for control in self._locked_while_asking:
            control.disabled = is_asking
        self.execute_button.disabled = self.step_button.disabled = state not in ("planned", "paused")
        self.pause_button.disabled = state != "running"
        self.cancel_button.disabled = not is_polling
        set_shown(self.cancel_button, is_polling)
        set_shown(self.replay, self.replay.max > 0)
        self._has_planned |= bool(self._scene.plan)
        set_class(self.widget, "gridlab-fresh", not self._has_planned)  # Pause, Step and Reset are hidden
        set_class(
            self._checklist, "gridlab-stale", state == "outdated" or (is_asking and not self._scene.draft)
        )
        set_class(self._board, "gridlab-locked", is_asking)

        offers = () if self._job else self._scene.suggestions()
        set_shown(self._offer, bool(offers))
        for each, text in zip(self.suggestion_buttons, [*offers, "", "", ""], strict=False):
            each.description, each.disabled = text, not text
            set_shown(each, bool(text))

        if self._plain:
            return
        if self._editor and not is_asking:
            self._board.items = [cell for cell, held in self._editor.env.world.cells.items() if held.items]
        if is_polling:
            self._board.set_clock(_POLLING_MILLISECONDS)
        else:
            self._board.set_clock(1000 // self.speed.value if state == "running" else None)
