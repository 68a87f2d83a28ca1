"""ColabGUI: the controls, and what each of them does."""

from ipywidgets import HTML, BoundedIntText, Checkbox, Dropdown, FloatSlider, Textarea

from gridlab.errors import InputError
from gridlab.planning import Execution, Plan, TaskPlanner
from gridlab.ui._examples import examples_for
from gridlab.ui._layout import frame, labelled, row
from gridlab.ui._player import Player
from gridlab.ui._progress import progress_html, reader_html, status_of, values_html
from gridlab.ui._session import Session
from gridlab.world import Picture, World, builtin_worlds

_OWN_WORLD = "your world"


class ColabGUI(Player[Session]):
    """Plan and Execute for a planner, in Colab or Jupyter.

    `plain=True` uses core ipywidgets alone: the board takes no clicks, and Execute can't be paused.
    Code can work the controls too: `gui.instruction.value = "..."`, then `gui.plan_button.click()`.
    """

    def __init__(self, planner: TaskPlanner, *, plain: bool = False) -> None:
        if not isinstance(planner, TaskPlanner):
            raise InputError("ColabGUI needs a planner: ColabGUI(TaskPlanner(CustomGrid(world), connect())).")
        self.planner, world, slip = planner, planner.env.world, planner.env.slip
        super().__init__(Session(planner, world), plain)
        self._sessions = {name: Session(planner, World.load(name)) for name in builtin_worlds()}
        current = next((name for name, each in self._sessions.items() if each.unedited == world), _OWN_WORLD)
        self._sessions[current] = self._scene
        self._typed: dict[Session, tuple[str, str]] = {}

        self.instruction, self.plan_button = self._entry(
            "Instruction", "Plan", "Read the instruction, find a tour", self._plan
        )
        hint = "optional LTL, one a line, such as G !red"
        self.rules = Textarea(rows=2, placeholder=hint, continuous_update=False, **labelled("Rules"))
        self.rules.layout.flex = "1 1 360px"
        self._examples = Dropdown(**labelled("Examples", "170px"))
        self.slip = FloatSlider(
            slip, max=max(0.6, slip), step=0.01, readout=False, **labelled("Slip", "160px")
        )
        # The slider's own readout would show percent, but take a fraction.
        self._percent = BoundedIntText(max=round(100 * self.slip.max), **labelled("%", "80px"))
        self._percent.add_class("gridlab-unit")
        self.world_chooser = Dropdown(options=list(self._sessions), value=current, **labelled("World"))
        self.show_values = Checkbox(indent=False, **labelled("Show values"))
        self._panels = self._progress, self._reader = HTML(), HTML()
        self._locked_while_asking += [self.world_chooser, self.slip, self._percent]
        self.widget = frame(
            row(self.instruction, self._examples),
            row(self.rules),
            self._buttons(self.plan_button),
            self._board_and_panels(),
            row(self.speed, row(self.slip, self._percent), self.show_values),
            row(
                self.world_chooser,
                self.item_chooser,
                self._button(
                    "Undo edits", "Restore the world", lambda: self._scene.edit(self._scene.unedited)
                ),
                self._button("Save world", "Write it to a file, with your edits", self._save_world),
            ),
            self._editing(),
        )

        self._offer_choices()
        self._examples.observe(self._take_example, "value")
        self._percent.observe(self._take_percent, "value")
        self.slip.observe(self._take_slip, "value")
        self.world_chooser.observe(self._switch_world, "value")
        self.instruction.observe(self._note_typing, "value")
        self.rules.observe(self._note_typing, "value")
        self.show_values.observe(lambda _: self._refresh(), "value")
        self._refresh()

    @property
    def plan(self) -> Plan | None:
        return self._scene.plan

    @property
    def execution(self) -> Execution | None:
        return self._scene.execution

    def __repr__(self) -> str:
        return f"<ColabGUI, reader: {self.planner.model_name}>"

    def _inputs(self) -> tuple[str, ...]:
        return self.instruction.value.strip(), *filter(None, map(str.strip, self.rules.value.splitlines()))

    def _plan(self) -> None:
        inputs = self._inputs()
        self._pause(then=lambda: self._scene.make_plan(*inputs))

    def _offer_choices(self) -> None:
        examples = examples_for(self._scene.unedited)
        self._examples.options = [("choose…", ""), *((text, text) for text in examples)]
        self._offer_items()
        self.instruction.value, self.rules.value = self._typed.get(self._scene, (examples[0], ""))

    def _take_example(self, _: object) -> None:
        self.instruction.value = self._examples.value or self.instruction.value

    def _take_slip(self, _: object) -> None:
        self.planner.env.slip, self._error = self.slip.value, None
        self._refresh()

    def _take_percent(self, _: object) -> None:
        if self._percent.value != round(100 * self.slip.value):
            self.slip.value = self._percent.value / 100

    def _switch_world(self, _: object) -> None:
        def switch() -> None:
            self._scene.left_at = self.planner.env.state
            self._typed[self._scene] = self.instruction.value, self.rules.value
            self._scene = self._sessions[self.world_chooser.value]
            self._scene.resume()
            self._offer_choices()

        self._cancel()
        self._pause(then=switch)

    def _save_world(self) -> None:
        self._save(
            self.planner.env.world.save, f"{self.world_chooser.value.replace(' ', '-')}-edited", ".yaml"
        )

    def _picture(self) -> Picture:
        return self._scene.draw(self.show_values.value)

    def _headline(self) -> str:
        return status_of(self._scene, self.state)

    def _fill_panels(self) -> None:
        session, text = self._scene, self.instruction.value
        self._examples.value = text if (text, text) in self._examples.options else ""
        if self.planner.env.slip <= self.slip.max:  # code may have set it
            self.slip.value = self.planner.env.slip
        self._percent.value = round(100 * self.slip.value)
        values = values_html(session) if self.show_values.value else ""
        self._progress.value = progress_html(session) + values
        self._reader.value = reader_html(session)
