"""ColabGUI: the player with examples, a choice of readers and a choice of worlds."""

from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path

from ipywidgets import BoundedIntText, Checkbox, Dropdown, FloatSlider, Textarea

from gridlab.errors import GridlabError, InputError
from gridlab.jobs import in_a_thread
from gridlab.language.suggestions import carries
from gridlab.llm.connecting import models_at_hand
from gridlab.planning import BaselineReader, RewriteReader, RulesFirstReader, TaskPlanner
from gridlab.planning.plan import reachable_stops
from gridlab.ui.player import Player
from gridlab.ui.scene import Scene
from gridlab.ui.tour import BOARD_PIXELS, TourScene
from gridlab.ui.widgets import Fold, folds, frame, labelled, row, styled
from gridlab.world import GridState, World, builtin_worlds

_OWN_WORLD = "your world"
_NEEDS_A_MODEL = "Go to something beautiful"
_MOST_STOPS = 8


def examples_for(world: World) -> list[str]:
    things = list(dict.fromkeys(world.items[i].label for held in world.cells.values() for i in held.items))
    signs = [held.text for held in world.cells.values() if held.text]
    named = [f"the {thing}" for thing in things[::2] + things[1::2]][:5]
    candidates = [
        "Visit the dog first, then the flowers",
        *([f"Visit {', '.join(named[:-1])} and {named[-1]}"] if len(named) > 1 else []),
        *(f"Go to the {thing} without stepping on red" for thing in things[:1]),
        *(f"Go to the {one}, then to the {other}" for one, other in list(pairwise(world.rooms))[:1]),
        *(f"Visit everything in the {room}" for room in list(world.rooms)[:1]),
        *(f"Go to the sign '{sign}' and stay there" for sign in signs[-1:]),
        "Besuche zuerst die Klaviermusik, dann alle Hunde",
        f"Go to {world.free_cells[-1]}",
    ]
    kinds = [world.items[item] for held in world.cells.values() for item in held.items]
    fetches = [f"Fetch the {kind.label}" for kind in kinds if not kind.fixed]
    fetching = fetches[-1:] if world.doors else fetches[:1]  # the last is more likely to need a key
    return [*(text for text in candidates if _works(text, world)), *fetching, _NEEDS_A_MODEL]


def _works(text: str, world: World) -> bool:
    try:
        request = BaselineReader().read(text, world)
        return len(request.stops) <= _MOST_STOPS and bool(reachable_stops(world, request, world.start))
    except GridlabError:
        return False


@dataclass
class _Place:
    """A world in the list, as it was left."""

    unedited: World
    state: GridState | None = None
    scene: Scene | None = None
    instruction: str = ""
    rules: str = ""
    edits: list[tuple[World, World]] = field(default_factory=list)


class ColabGUI(Player):
    """Plan and Execute for a planner, in Colab or Jupyter.

    An instruction that carries something goes to the HTN planner, whose tree is then the checklist.
    `plain=True` uses core ipywidgets alone: the board takes no clicks, and Execute can't be paused.
    Code can work the controls too: `gui.instruction.value = "..."`, then `gui.plan_button.click()`.
    """

    def __init__(self, planner: TaskPlanner, *, plain: bool = False) -> None:
        if not isinstance(planner, TaskPlanner):
            raise InputError("ColabGUI needs a planner: ColabGUI(TaskPlanner(CustomGrid(world), connect())).")
        super().__init__(TourScene(planner), planner.env, plain, "Instruction", "Plan")
        self.instruction, self.plan_button = self._box, self._submit_button
        self.planner = self._given_planner = planner
        world, slip = planner.env.world, planner.env.slip
        self._places = {name: _Place(World.load(name)) for name in builtin_worlds()}
        current = next((name for name, each in self._places.items() if each.unedited == world), _OWN_WORLD)
        self._place = self._places[current] = _Place(world)
        self._models = models_at_hand(besides=planner.model_name)

        self._examples = Dropdown(**labelled("Examples", "170px"))
        self.reader_chooser = Dropdown(options=[planner.model_name, *self._models], **labelled("Reader"))
        hint = "LTL formulas, one a line, such as G !red"
        self.rules = Textarea(rows=2, placeholder=hint, continuous_update=False, **labelled("Rules", "96%"))
        self.slip = FloatSlider(
            slip, max=max(0.6, slip), step=0.01, readout=False, **labelled("Slip", "160px")
        )
        # The slider's own readout would show percent, but take a fraction.
        self._percent = styled(
            BoundedIntText(max=round(100 * self.slip.max), **labelled("%", "80px")), "unit"
        )
        self.show_values = Checkbox(indent=False, **labelled("Show values"))
        self.world_chooser = Dropdown(options=list(self._places), value=current, **labelled("World"))
        self._locked_while_asking += [self.reader_chooser, self.world_chooser, self.slip, self._percent]

        rules = Fold("Rules", self.rules)
        walking = Fold("Slip and values", row(row(self.slip, self._percent), self.show_values, self.speed))
        save = self._button("Save world", "Write it to a file, with your edits", self._save_world)
        self.widget = frame(
            row(self.instruction, self._examples),
            row(self.plan_button, *self._walk_buttons()),
            self._stage(),
            folds(
                Fold("Reader", self.reader_chooser), rules, walking, self._editing(self.world_chooser, save)
            ),
        )
        rules.open_on_change(self.rules)
        walking.open_on_change(self.slip, self.show_values)
        if slip:
            walking.open()

        self._offer_examples()
        self._examples.observe(self._take_example, "value")
        self._percent.observe(self._take_percent, "value")
        self.slip.observe(self._take_slip, "value")
        self.reader_chooser.observe(lambda _: self._pause(then=self._take_reader), "value")
        self.world_chooser.observe(self._take_world, "value")
        self.rules.observe(self._note_typing, "value")
        self._redrawing(self.show_values)
        self._refresh()

    def show(self) -> None:
        super().show()
        reader = self.planner._reader()
        if isinstance(reader, RewriteReader | RulesFirstReader):  # while the student is still typing
            in_a_thread(partial(reader.read_ahead, self.planner.env.world))

    def __repr__(self) -> str:
        return f"<ColabGUI, reader: {self.planner.model_name}>"

    def _inputs(self) -> tuple[str, ...]:
        return self.instruction.value.strip(), *filter(None, map(str.strip, self.rules.value.splitlines()))

    def _submit(self) -> None:
        inputs = self._inputs()
        self._pause(then=lambda: self._plan(*inputs))

    def _plan(self, text: str, *rules: str) -> None:
        env, llm = self.planner.env, self.planner.llm
        env.reset()
        if rules or not carries(text, env.world, guess=llm is None):
            self._scene = tour = TourScene(self.planner)
            tour.make_plan(text, *rules)
        else:
            from gridlab.htn import GridPlanner  # a tour needs none of that code
            from gridlab.htn.scenes import GridTaskScene

            self._scene = task = GridTaskScene(GridPlanner(env, llm), BOARD_PIXELS)
            task.make_plan(text)

    def _take_reader(self) -> None:
        """The next plan is that reader's. Nothing is downloaded or asked until then."""
        self.planner = self._given_planner
        if self.reader_chooser.value in self._models:
            self.planner = copy(self._given_planner)
            self.planner.llm = self._models[self.reader_chooser.value]()
            self.planner.reader = None
        self.planner.env.reset()
        self._scene = TourScene(self.planner)

    def _offer_examples(self) -> None:
        examples = examples_for(self._place.unedited)
        self._examples.options = [("choose…", ""), *((text, text) for text in examples)]
        self.instruction.value = self._place.instruction or examples[0]
        self.rules.value = self._place.rules

    def _take_example(self, _: object) -> None:
        self.instruction.value = self._examples.value or self.instruction.value

    def _take_slip(self, _: object) -> None:
        self.planner.env.slip, self._error = self.slip.value, None
        self._refresh()

    def _take_percent(self, _: object) -> None:
        if self._percent.value != round(100 * self.slip.value):
            self.slip.value = self._percent.value / 100

    def _take_world(self, _: object) -> None:
        self._cancel()
        self._pause(then=self._switch_world)

    def _switch_world(self) -> None:
        assert self._editor is not None
        env, left = self.planner.env, self._place
        left.state, left.scene, left.edits = env.state, self._scene, self._editor.edits
        left.instruction, left.rules = self.instruction.value, self.rules.value

        self._place = place = self._places[self.world_chooser.value]
        state = place.state or GridState(place.unedited, place.unedited.start)
        env.state = state
        env.set_world(state.world)  # so that Reset stays in this world
        self._scene = place.scene or TourScene(self.planner)
        self._editor.edits = place.edits
        self._offer_items()
        self._offer_examples()

    def _save_world(self) -> None:
        world, chosen = self.planner.env.world, self.world_chooser.value

        def save(path: Path) -> None:
            world.save(path)
            self._places[path.stem] = _Place(world)
            self.world_chooser.unobserve(self._take_world, "value")  # new options would choose the first
            self.world_chooser.options = list(self._places)
            self.world_chooser.value = chosen
            self.world_chooser.observe(self._take_world, "value")

        self._save(save, f"{chosen.replace(' ', '-')}-edited", ".yaml")

    def _draw_scene(self, state: str) -> None:
        text = self.instruction.value
        self._examples.value = text if (text, text) in self._examples.options else ""
        if self.planner.env.slip <= self.slip.max:  # code may have set it
            self.slip.value = self.planner.env.slip
        self._percent.value = round(100 * self.slip.value)
        self.show_values.disabled = not isinstance(self._scene, TourScene)
        if isinstance(self._scene, TourScene):
            self._scene.shows_values = self.show_values.value
        super()._draw_scene(state)
