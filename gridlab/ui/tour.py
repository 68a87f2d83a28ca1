"""The scene of a tour: the plan, the walk along it, and the checklist of its stops."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from math import isfinite

from gridlab.errors import NoPlanError
from gridlab.llm import Exchange, transcript
from gridlab.planning import Execution, Plan, TaskPlanner
from gridlab.planning.plan import stop_text
from gridlab.text import count_of, escape
from gridlab.ui.rereading import UNREAD, Rereader
from gridlab.ui.scene import Scene, cell_size
from gridlab.ui.widgets import folded, paragraph
from gridlab.world import GridState, Picture, World
from gridlab.world.overlays import HEAT

BOARD_PIXELS = 560


class TourScene(Scene):
    plan: Plan | None = None
    execution: Execution | None = None
    shows_values = False

    def __init__(self, planner: TaskPlanner) -> None:
        self.env = planner.env
        self._planner = copy(planner)
        if planner.llm:
            self._planner.reader = Rereader(planner._reader(), planner.model_name)
        self._exchanges: tuple[Exchange, ...] = ()
        self._first_length = 0  # before any edit
        self._moments: list[tuple[GridState, int]] = []  # before each step: the state, and the stops done

    @property
    def replayable_steps(self) -> int:
        return len(self._moments)

    def make_plan(self, text: str, *rules: str) -> None:
        self.inputs = (text, *rules)
        self.env.reset()
        with self.keeping_the_fault(), self._keeping_exchanges():
            self.plan = self._planner.plan(text, list(rules))
        self._first_length = self.plan.length
        self.follow_world()

    def step(self) -> None:
        self.follow_world()
        if self.execution and not self.execution.finished:
            moment = self.env.state, len(self.execution.done)
            super().step()
            self._moments.append(moment)

    def rewind(self) -> None:
        self.env.reset()
        self.execution, self._moments = None, []
        self.follow_world()

    def follow_edit(self, before: World) -> None:
        if before.start != self.env.world.start:
            self.rewind()
        else:
            self.follow_world()

    def follow_world(self) -> None:
        """Bring the walk up to date with the world and, until the agent sets out, the plan too."""
        if self.plan is None:
            if self.inputs and isinstance(self.fault, NoPlanError):  # an edit may have opened a way
                self.make_plan(*self.inputs)
            return
        with self.keeping_the_fault(), self._keeping_exchanges():
            if not self.steps and self.plan.world != self.env.world:  # a wall may change which dog is nearest
                self.plan = self._planner.plan(self.plan.instruction or "", self.plan.rules)
                self.execution = None
            self.execution = self.execution or self._planner.execute(self.plan)
            self.execution.replan()

    @contextmanager
    def _keeping_exchanges(self) -> Iterator[None]:
        """Keep what the model says meanwhile, also when it leads to an error."""
        llm = self._planner.llm
        earlier = llm.history if llm else ()
        try:
            yield
        finally:
            if llm and llm.history is not earlier:
                self._exchanges = tuple(new for new in llm.history if all(new is not old for old in earlier))

    # What the panel shows.

    def draw(self, at: int | None) -> Picture:
        walk, size = self.execution, cell_size(self.env.world, BOARD_PIXELS)
        if walk is None:
            return self.env.world.draw(agent=self.env.position, cell_size=size)
        if at is None:
            return walk.draw(values=self.shows_values, cell_size=size)
        state, done = self._moments[at]
        cells = [*(each.position for each, _ in self._moments), self.env.position]
        return state.draw(
            targets=[visit.cell for visit in walk.done],
            done=done,
            trail=cells[: at + 1],
            path=cells[at:],
            avoid=walk.request.avoid,
            cell_size=size,
        )

    def headline(self, state: str) -> str:
        walk = self.execution
        if state == "idle":
            return "Type an instruction and press Plan"
        if state == "failed":
            return "No plan"
        if state == "planned":
            return "Ready: press Execute"
        slips = f", {count_of(walk.slips, 'slip')}" if walk and walk.slips else ""
        if walk and state in ("running", "paused"):
            line = f"{'Walking' if state == 'running' else 'Paused'}: {walk.steps} walked{slips}"
            if len(walk.ahead) > 1:
                line += f", {len(walk.ahead) - 1} to go"
        else:
            line = f"{'Done in' if state == 'done' else 'Stuck after'} {count_of(self.steps, 'step')}{slips}"
        broken = [rule for rule, status in walk.rules if status == "broken"] if walk else []
        if broken:
            line += f". Broken: {'; '.join(broken)}"
        return line

    def checklist(self, at: int | None) -> str:
        plan, walk, parts = self.plan, self.execution, []
        if plan:
            parts.append(paragraph(f"Understood as: {plan.understood}", "understood"))
        if plan and walk:
            parts += [self._stops(walk, at), _rules(walk), self._lengths(plan)]
            if walk.caution and not self.fault:
                parts.append(paragraph(walk.caution, "replan"))
            parts += map(paragraph, walk.notes)
            parts += (
                paragraph(f"The agent slipped into {cell}, a cell to avoid.") for cell in walk.trespassed
            )
        if self.shows_values:
            parts.append(_legend(None if self.fault else walk))
        return f"<div>{''.join(parts)}</div>{self._reading()}"

    def _stops(self, walk: Execution, at: int | None) -> str:
        visits = enumerate((*walk.done, *walk.todo), 1)
        rows = [f"{number}. {stop_text(visit.label, [visit.cell])}" for number, visit in visits]
        if walk.request.home:
            rows.append(f"home at {self.env.world.start}")
        if at is not None:
            _, ticked = self._moments[at]
        elif walk.finished and not self.fault:
            ticked = len(rows)
        else:
            ticked = len(walk.done)
        states = ["done"] * ticked + ["next"] + ["waiting"] * len(rows)
        lines = [_line(state, escape(text)) for state, text in zip(states, rows, strict=False)]
        return _list("checklist", lines)

    def _lengths(self, plan: Plan) -> str:
        quality = "Shortest tour" if plan.optimal else "Shortest tour found"
        lengths = f"{quality}: <b>{count_of(plan.length, 'step')}</b>"
        if plan.world != self.env.world:
            lengths += " as planned, before the latest edits"
        elif plan.length != self._first_length:
            lengths += f" ({self._first_length} before the edits)"
        if not plan.rules:
            lengths += f"<br>{plan.mention_heading}: <b>{count_of(plan.mention_length, 'step')}</b>"
        return f'<p class="gridlab-lengths">{lengths}</p>'

    def _reading(self) -> str:
        """Return who read the instruction and, folded, what went in and what came out."""
        reader = self._planner.reader
        name = (self.plan and self.plan.reader) or self._planner.model_name
        parts = [paragraph(f"Reader: {name}", "reader")]
        note = reader.note if isinstance(reader, Rereader) else ""
        if note and (note != UNREAD or self.fault):  # with no fault, the edit was undone
            parts.append(paragraph(note))
        if self._exchanges:
            parts.append(folded("Prompt", transcript(self._exchanges[0].messages)))
        for number, exchange in enumerate(self._exchanges, 1):
            text = str(exchange.reply) or "(empty)"
            if number > 1:
                text = f"[told]\n{exchange.messages[-1]['content']}\n\n[reply]\n{text}"
            parts.append(folded(f"Raw reply {number}" if len(self._exchanges) > 1 else "Raw reply", text))
        return "".join(parts)


def _rules(walk: Execution) -> str:
    return _list(
        "rules", [_line(state, f"<code>{escape(rule)}</code>: {state}") for rule, state in walk.rules]
    )


def _line(state: str, html: str) -> str:
    sign = {"done": "✓", "met": "✓", "broken": "✗"}.get(state, "○")
    return f'<li class="gridlab-{state}"><span role="img" aria-label="{state}">{sign}</span> {html}</li>'


def _list(kind: str, lines: list[str]) -> str:
    if not lines:
        return ""
    return f'<ul class="gridlab-{kind}" style="list-style:none;padding-left:0">{"".join(lines)}</ul>'


def _legend(walk: Execution | None) -> str:
    """Return what the values on the board are, or why there are none."""
    if walk is None or walk.goal is None:
        return paragraph("No values: the robot is not heading for a stop.")
    if walk.solution is None:
        return paragraph("No values: with rules, the robot follows a route and not a policy.")
    stop = stop_text(walk.todo[0].label, [walk.goal]) if walk.todo else f"home at {walk.goal}"
    values = [value for value in walk.solution.values.flat if isfinite(value)]
    colours = ",".join(f"rgb({red},{green},{blue})" for red, green, blue in HEAT)
    bar = f'<span style="background:linear-gradient(to right,{colours})"></span>'
    return (
        paragraph(f"Values for the next stop: {stop}. Each arrow is the policy's move.")
        + f'<p class="gridlab-legend">{min(values):z.1f} {bar} {max(values):z.1f}</p>'
    )
