"""ColabGUI: its examples, the text beside its board, and its controls."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ipywidgets import HTML, BoundedIntText, Checkbox, Dropdown, FloatSlider, Textarea

from gridlab.errors import GridlabError, InputError
from gridlab.language.suggestions import carries
from gridlab.llm import transcript
from gridlab.planning import BaselineReader, Execution, Plan, TaskPlanner
from gridlab.planning.plan import reachable_stops, stop_text
from gridlab.text import count_of, escape
from gridlab.ui.panel import Player
from gridlab.ui.session import BOARD_PIXELS, Session
from gridlab.ui.widgets import folded, frame, labelled, paragraph, row
from gridlab.world import Picture, World, builtin_worlds

if TYPE_CHECKING:
    from gridlab.htn import HtnExecution, HtnPlan
    from gridlab.htn.views import HtnScene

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


def status_of(session: Session, state: str) -> str:
    walk = session.execution
    slips = ""
    if walk and walk.slips:
        slips = f", {count_of(walk.slips, 'slip')}"
    if walk and state in ("running", "paused"):
        left = len(walk.ahead) - 1
        to_go = f", {left} to go" if left else ""
        return f"{'Walking' if state == 'running' else 'Paused'}: {walk.steps} walked{slips}{to_go}"
    return {
        "idle": "Type an instruction and press Plan",
        "failed": "No plan",
        "planned": "Ready: press Execute",
        "stuck": f"Stuck after {count_of(session.steps, 'step')}{slips}",
        "done": f"Done in {count_of(session.steps, 'step')}{slips}",
    }[state]


def _broken_rules(walk: Execution | None) -> str:
    broken = [rule for rule, status in walk.rules if status == "broken"] if walk else []
    return f". Broken: {'; '.join(broken)}" if broken else ""


def values_html(session: Session) -> str:
    """What the values on the board are, or why there are none."""
    walk = session.execution
    if walk is None or walk.goal is None or session.fault:
        return paragraph("No values: the robot is not heading for a stop.")
    if walk.solution is None:
        return paragraph("No values: with rules, the robot follows a route and not a policy.")
    if walk.todo:
        stop = stop_text(walk.todo[0].label, [walk.goal])
    else:
        stop = f"home at {walk.goal}"
    return paragraph(f"Values for the next stop: {stop}. Darker is higher.")


def progress_html(session: Session) -> str:
    """What was understood, the checklist, the lengths and the notes."""
    plan, walk = session.plan, session.execution
    if plan is None:
        return ""
    understood = paragraph(f"Understood as: {plan.understood}", "understood")
    if walk is None:
        return understood
    if plan.optimal:
        quality = "Shortest tour"
    else:
        quality = "Shortest tour found"
    lengths = f"{quality}: <b>{count_of(plan.length, 'step')}</b>"
    if plan.world != session.env.world:
        lengths += " as planned, before the latest edits"
    elif plan.length != session.first_length:
        lengths += f" ({session.first_length} before the edits)"
    if not plan.rules:
        lengths += f"<br>{plan.mention_heading}: <b>{count_of(plan.mention_length, 'step')}</b>"
    notes = [*walk.notes, *(f"The agent slipped into {cell}, a cell to avoid." for cell in walk.trespassed)]
    caution = "" if session.fault else walk.caution
    return (
        understood
        + _checklist(walk, bool(session.fault))
        + _rules(walk)
        + f'<p class="gridlab-lengths">{lengths}</p>'
        + (paragraph(caution, "replan") if caution else "")
        + "".join(map(paragraph, notes))
    )


def reader_html(session: Session) -> str:
    """Who read the instruction and, folded, what went in and what came out."""
    reader = (session.plan and session.plan.reader) or session.planner.model_name
    parts = [paragraph(f"Reader: {reader}", "reader")]
    if session.rereading:
        parts.append(paragraph(session.rereading))
    if session.exchanges:
        parts.append(folded("Prompt", transcript(session.exchanges[0].messages)))
    for number, exchange in enumerate(session.exchanges, 1):
        if len(session.exchanges) > 1:
            label = f"Raw reply {number}"
        else:
            label = "Raw reply"
        if number > 1:
            told = f"[told]\n{exchange.messages[-1]['content']}\n\n[reply]\n"
        else:
            told = ""
        parts.append(folded(label, told + (str(exchange.reply) or "(empty)")))
    return "".join(parts)


def _checklist(walk: Execution, stuck: bool) -> str:
    visits = enumerate((*walk.done, *walk.todo), 1)
    rows = [f"{number}. {stop_text(visit.label, [visit.cell])}" for number, visit in visits]
    if walk.request.home:
        rows.append(f"home at {walk.env.world.start}")
    if walk.finished and not stuck:
        ticked = len(rows)
    else:
        ticked = len(walk.done)
    lines = []
    for number, text in enumerate(rows):
        if number < ticked:
            state = "done"
        else:
            state = "next" if number == ticked else "waiting"
        box = f'<span role="img" aria-label="{state}">{"✓" if state == "done" else "○"}</span>'
        lines.append(f'<li class="gridlab-{state}">{box} {escape(text)}</li>')
    return f'<ul class="gridlab-checklist" style="list-style:none;padding-left:0">{"".join(lines)}</ul>'


def _rules(walk: Execution) -> str:
    signs = {"pending": "○", "met": "✓", "broken": "✗"}
    lines = (
        f'<li class="gridlab-{status}"><span>{signs[status]}</span> '
        f"<code>{escape(rule)}</code>: {status}</li>"
        for rule, status in walk.rules
    )
    if not walk.rules:
        return ""
    return f'<ul class="gridlab-rules" style="list-style:none;padding-left:0">{"".join(lines)}</ul>'


_OWN_WORLD = "your world"


class ColabGUI(Player["Session | HtnScene"]):
    """Plan and Execute for a planner, in Colab or Jupyter.

    An instruction that carries something goes to the HTN planner, whose tree is then the checklist.
    `plain=True` uses core ipywidgets alone: the board takes no clicks, and Execute can't be paused.
    Code can work the controls too: `gui.instruction.value = "..."`, then `gui.plan_button.click()`.
    """

    def __init__(self, planner: TaskPlanner, *, plain: bool = False) -> None:
        if not isinstance(planner, TaskPlanner):
            raise InputError("ColabGUI needs a planner: ColabGUI(TaskPlanner(CustomGrid(world), connect())).")
        self.planner, world, slip = planner, planner.env.world, planner.env.slip
        self._session = Session(planner, world)  # of the chosen world. It is the scene too, unless the HTN is
        super().__init__(self._session, plain)
        self._sessions = {name: Session(planner, World.load(name)) for name in builtin_worlds()}
        current = next((name for name, each in self._sessions.items() if each.unedited == world), _OWN_WORLD)
        self._sessions[current] = self._session
        self._left: dict[Session, tuple[Session | HtnScene, str, str]] = {}  # the scene, and what was typed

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
        self._panels = self._progress, self._tree, self._reader = HTML(), self._foldable(), HTML()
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
                self._button("Undo", "Take back the latest edit", lambda: self._scene.undo()),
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
    def plan(self) -> "Plan | HtnPlan | None":
        return self._scene.plan

    @property
    def execution(self) -> "Execution | HtnExecution | None":
        return self._scene.execution

    def __repr__(self) -> str:
        return f"<ColabGUI, reader: {self.planner.model_name}>"

    def _inputs(self) -> tuple[str, ...]:
        return self.instruction.value.strip(), *filter(None, map(str.strip, self.rules.value.splitlines()))

    def _plan(self) -> None:
        text, *rules = self._inputs()

        def plan() -> None:
            self._scene = self._session
            self.planner.env.reset()
            if rules or not carries(text, self.planner.env.world, guess=self.planner.llm is None):
                self._session.make_plan(text, *rules)
                return
            from gridlab.htn import GridPlanner  # a tour needs none of that code
            from gridlab.htn.views import HtnScene

            self._scene = HtnScene(GridPlanner(self.planner.env, self.planner.llm))
            self._scene.undoing = self._session.undoing
            self._scene.make_plan(text)

        self._pause(then=plan)

    def _offer_choices(self) -> None:
        examples = examples_for(self._session.unedited)
        self._examples.options = [("choose…", ""), *((text, text) for text in examples)]
        self._offer_items()
        _, self.instruction.value, self.rules.value = self._left.get(self._session, (None, examples[0], ""))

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
            self._left[self._session] = self._scene, self.instruction.value, self.rules.value
            self._session = self._sessions[self.world_chooser.value]
            self._scene = self._left[self._session][0] if self._session in self._left else self._session
            self._scene.resume()
            self._offer_choices()

        self._cancel()
        self._pause(then=switch)

    def _save_world(self) -> None:
        world, chosen = self.planner.env.world, self.world_chooser.value

        def save(path: Path) -> None:
            world.save(path)
            self._sessions[path.stem] = Session(self.planner, world)
            self.world_chooser.unobserve(self._switch_world, "value")  # new options would choose the first
            self.world_chooser.options = list(self._sessions)
            self.world_chooser.value = chosen
            self.world_chooser.observe(self._switch_world, "value")

        self._save(save, f"{chosen.replace(' ', '-')}-edited", ".yaml")

    def _picture(self) -> Picture:
        if isinstance(self._scene, Session):
            return self._scene.draw(self.show_values.value)
        return self._scene.draw(BOARD_PIXELS)

    def _headline(self) -> str:
        if isinstance(self._scene, Session):
            return status_of(self._scene, self.state) + _broken_rules(self._scene.execution)
        return self._scene.headline(self.state)

    def _fill_panels(self) -> None:
        scene, text = self._scene, self.instruction.value
        self._examples.value = text if (text, text) in self._examples.options else ""
        if self.planner.env.slip <= self.slip.max:  # code may have set it
            self.slip.value = self.planner.env.slip
        self._percent.value = round(100 * self.slip.value)
        if isinstance(scene, Session):
            values = values_html(scene) if self.show_values.value else ""
            parts = progress_html(scene) + values, "", reader_html(scene)
        else:
            parts = scene.notes_html(), scene.tree_html(), ""
        self._progress.value, self._tree.value, self._reader.value = parts
