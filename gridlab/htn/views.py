"""HTN planning on the page: a task's tree, and the panel that shows it beside the board."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import groupby

from ipywidgets import HTML

from gridlab.errors import InputError, InstructionError, NoPlanError
from gridlab.htn.execution import HtnExecution
from gridlab.htn.grid import GridPlanner
from gridlab.htn.plan import HtnPlan, tree_html
from gridlab.htn.tree import SIGNS, Candidate, Node, task_text
from gridlab.llm import model_name
from gridlab.text import count_of, shortened
from gridlab.ui.panel import Player, Scene
from gridlab.ui.widgets import button, frame, paragraph, row
from gridlab.world import GridState, Picture, World
from gridlab.world.cells import DIRECTIONS
from gridlab.world.picture import FLOOR, INK, MUTED, svg_text, titled

_ROW, _GAP, _LETTER, _LONGEST_LABEL = 34, 22, 7.1, 36
_FILLS = {"failed": "#f6b3ab", "done": "#b4e0b9", "trimmed": "#e4e4e4"}


@dataclass
class _Box:
    label: str
    status: str
    is_action: bool
    children: list["_Box"] = field(default_factory=list)


def draw_tree(plan: HtnPlan | HtnExecution, title: str = "", *, rejected: bool = False) -> Picture:
    """Tasks are round and actions square. Read it from left to right, and do it from top to bottom.

    With `rejected`, the ways that were tried and given up stand above those that were kept.
    """
    domain = (plan if isinstance(plan, HtnPlan) else plan.plan).domain
    root, widths = _boxes([plan.tree], domain.actions, rejected)[0], list[float]()

    def measure(box: _Box, depth: int) -> None:
        widths.extend([0] * (depth + 1 - len(widths)))
        widths[depth] = max(widths[depth], _width(box))
        for child in box.children:
            measure(child, depth + 1)

    measure(root, 0)
    lines, shapes = list[str](), list[str]()
    top = 38 if title else 14

    def place(box: _Box, depth: int) -> float:
        nonlocal top
        x, below = 12 + sum(widths[:depth]) + _GAP * depth, [place(c, depth + 1) for c in box.children]
        y = (below[0] + below[-1]) / 2 if below else top + 13
        if not below:
            top += _ROW
        fork = x + widths[depth] + _GAP / 2
        lines.extend(f"M{x + _width(box):.0f} {y:g}H{fork:.0f}V{end:g}h{_GAP / 2:g}" for end in below)
        if box.status == "note":
            shapes.append(
                svg_text(round(x + 4), y + 4.5, 13, box.label, f'text-anchor="start" fill="{MUTED}"')
            )
            return y
        fill = _FILLS.get(box.status, "#b1d2f5" if box.is_action else FLOOR)
        look = f'rx="{2 if box.is_action else 13}" fill="{fill}" stroke="{INK}"'
        shapes.append(f'<rect x="{x:.0f}" y="{y - 13:g}" width="{_width(box):.0f}" height="26" {look}/>')
        shapes.append(svg_text(round(x + _width(box) / 2), y + 4.5, 13, box.label, f'fill="{INK}"'))
        return y

    place(root, 0)
    width = sum(widths) + _GAP * len(widths) + 4
    branches = f'<path d="{"".join(lines)}" fill="none" stroke="{MUTED}" stroke-width="1.5"/>'
    return titled(title, branches + "".join(shapes), width, top + 6, f"A tree of tasks: {_alt_text(root)}")


def _boxes(nodes: list[Node], actions: Collection[str], rejected: bool) -> list[_Box]:
    """A run of moves is one box of arrows."""

    def arrow(node: Node) -> str:
        is_move = node.is_action and len(node.task) == 2 and node.task[0] == "move"
        if is_move and str(node.task[1]) in DIRECTIONS:
            return DIRECTIONS[node.task[1]].arrow
        return ""

    def box(label: str, node: Node) -> _Box:
        if node.status in _FILLS:
            label = f"{SIGNS[node.status]} {label}"
        label = shortened(label, _LONGEST_LABEL)
        while isinstance(node.task, str) and len(node.children) == 1 and _is_reading(node):
            node = node.children[0]  # words and their translation would say the same twice
        given_up = [
            _given_up(candidate, actions) for candidate in node.rejected if rejected and candidate.subtasks
        ]
        # A re-plan drops an action that never began, and leaves only the words that stood for it.
        words = isinstance(node.task, str) and not node.children and not node.is_proposed
        is_action = node.is_action or (words and _only_actions(node.chosen, actions))
        return _Box(label, node.status, is_action, given_up + _boxes(node.children, actions, rejected))

    boxes = []
    for (moves, _), group in groupby(nodes, lambda node: (bool(arrow(node)), node.status)):
        run = list(group)
        boxes += [box(" ".join(map(arrow, run)), run[0])] if moves else [box(n.label, n) for n in run]
    return boxes


def _given_up(candidate: Candidate, actions: Collection[str]) -> _Box:
    label = f"{SIGNS['failed']} {task_text(list(candidate.subtasks))}"
    why = _Box(shortened(candidate.reason, 2 * _LONGEST_LABEL), "note", False)
    return _Box(shortened(label, _LONGEST_LABEL), "failed", _only_actions(candidate, actions), [why])


def _only_actions(candidate: Candidate | None, actions: Collection[str]) -> bool:
    tasks = candidate.subtasks if candidate else ()
    return bool(tasks) and all(isinstance(task, tuple) and task[0] in actions for task in tasks)


def _is_reading(node: Node) -> bool:
    return not node.is_proposed and isinstance(node.children[0].task, tuple)


def _width(box: _Box) -> float:
    return len(box.label) * _LETTER + 18 + 3 * sum(not letter.isascii() for letter in box.label)


def _alt_text(box: _Box) -> str:
    if box.children:
        return f"{box.label} [{'; '.join(map(_alt_text, box.children))}]"
    return box.label


_BOARD_PIXELS, _HOUSE_PIXELS = 400, 500
_SECONDS_BETWEEN_FRAMES = 0.1


class HtnScene(Scene):
    """A task for the HTN planner, and how a panel shows it."""

    execution: HtnExecution | None = None

    def __init__(self, planner: GridPlanner) -> None:
        super().__init__(planner.env)
        self.planner, self.beginning = planner, planner.env.state
        self.plan: HtnPlan | None = None

    @property
    def steps(self) -> int:
        return len(self.execution.states) - 1 if self.execution else 0

    def make_plan(self, text: str, on_change: Callable[[Node], None] | None = None) -> None:
        self.inputs, self.plan, self.execution = (text,), None, None
        with self.keeping_the_fault():
            self.plan = self.planner.plan(text, on_change=on_change)
            if self.plan.suggestions:
                refusal = InstructionError("The baseline doesn't understand these words.")
                refusal.suggestions = self.plan.suggestions
                raise refusal
            if not self.plan:
                raise NoPlanError(self.plan.reason)
            self.execution = self.planner.execute(self.plan)

    def rewind(self) -> None:
        if self.plan:
            before = self.plan.tree.before
            self._go_back(before)
            if self.inputs and before.world != self.env.world and not self._has_model:
                self.make_plan(self.inputs[0])  # the old route may run through a new wall
            else:
                self.execution = self.planner.execute(self.plan)

    def start_over(self) -> None:
        self.inputs, self.plan, self.execution = None, None, None
        self._go_back(self.beginning)

    def edit(self, world: World) -> None:
        """A model's search is too dear for a click that neither opens a way nor touches what is sought."""
        old, sought = self.env.world, f"{self.inputs} {self.fault}".lower()
        self.env.set_world(world)
        changed = (kind.label for name, kind in world.items.items() if old.find(name) != world.find(name))
        if not self._has_model or old.walls - world.walls or any(label in sought for label in changed):
            self.follow_world()

    def follow_world(self) -> None:
        """The agent learns of an edit only when it runs into it, or is looking for a way."""
        if self.fault and self.execution:
            self.step()  # it only plans
        elif isinstance(self.fault, NoPlanError) and self.inputs:
            if self._has_model:  # the reason may no longer hold, and Plan will tell
                self.plan, self.fault = None, None
            else:
                self.make_plan(self.inputs[0])

    @property
    def shown(self) -> HtnPlan | None:
        """The plan as it stands now."""
        return self.execution.plan if self.execution else self.plan

    def headline(self, state: str) -> str:
        done = self.steps
        left = len(self.execution.ahead) if self.execution else 0
        return {
            "idle": "Type a task and press Plan",
            "failed": "No plan",
            "planned": f"Ready: {count_of(left, 'action')}. Press Execute",
            "running": f"Working: {done} done, {left} to go",
            "paused": f"Paused: {done} done, {left} to go",
            "stuck": f"Stuck after {count_of(done, 'action')}",
            "done": f"Done in {count_of(done, 'action')}",
        }[state]

    def draw(self, board_pixels: int | None = None) -> Picture:
        state, walk = self.env.state, self.execution
        ahead = [state.position]
        for name, direction in walk.ahead if walk and not self.fault else []:
            if name == "move":
                down, right = DIRECTIONS[direction].offset
                ahead.append((ahead[-1][0] + down, ahead[-1][1] + right))
        trail = [passed.position for passed in walk.states] if walk else []
        size = self.cell_size(board_pixels or (_HOUSE_PIXELS if state.world.rooms else _BOARD_PIXELS))
        return state.draw(path=_without_pauses(ahead), trail=_without_pauses(trail), cell_size=size)

    def notes_html(self) -> str:
        plan, walk = self.shown, self.execution
        lines = (
            [paragraph(f"Understood as: {plan.understood}", "understood")] if plan and plan.understood else []
        )
        for event in walk.replans[-3:] if walk else []:
            said = f"After {count_of(event.steps, 'action')}, {event.reason}. Re-planned {event.task}."
            lines.append(paragraph(said, "replan"))
        if walk and walk.plan.ok and not walk.plan.verified:
            lines.append(paragraph(walk.plan.reason))
        return "".join([*lines, paragraph(f"Proposer: {self.planner.htn.proposer_name}")])

    def tree_html(self) -> str:
        plan = self.shown
        if plan is None or (plan.suggestions and not self._has_model):
            return ""
        return tree_html(plan.tree, plan.domain, current=self.execution.current if self.execution else None)

    @property
    def _has_model(self) -> bool:
        return self.planner.htn.proposer_name != model_name(None)

    def _go_back(self, state: GridState) -> None:
        """The agent and the items go back. New walls stay."""
        world = state.world.with_changes(walls=self.env.world.walls)
        self.env.state, self.fault = state, None
        self.env.set_world(world)


class HtnGUI(Player[HtnScene]):
    """Plan and Execute for a `GridPlanner`. Each plan begins where the last one left off."""

    def __init__(self, planner: GridPlanner, task: str = "", *, plain: bool = False) -> None:
        if not isinstance(planner, GridPlanner):
            raise InputError("HtnGUI needs a planner: HtnGUI(GridPlanner(CustomGrid(world), connect())).")
        self.planner = planner
        super().__init__(HtnScene(planner), plain)
        self.task, self.plan_button = self._entry("Task", "Plan", "Split the task into actions", self._plan)
        self.task.value = task or _example(planner.env.world)
        self.task.observe(self._note_typing, "value")
        self.reset_button.tooltip = "Back to where this plan began"
        start_over = self._button("Start over", "Back to the world's beginning", self._scene.start_over)
        self._export_button = button("Export HTML", "Save the tree as a page", lambda: self._do(self._export))
        self._panels = self._notes, self._tree = HTML(), self._foldable()
        self._growing, self._drawn_at = "", 0.0
        self.widget = frame(
            row(self.task),
            self._buttons(self.plan_button, start_over),
            self._board_and_panels(),
            row(self.speed, self.item_chooser, self._export_button),
            self._editing(),
        )
        self._offer_items()
        self._refresh()

    @property
    def plan(self) -> HtnPlan | None:
        return self._scene.plan

    @property
    def execution(self) -> HtnExecution | None:
        return self._scene.execution

    def __repr__(self) -> str:
        return f"<HtnGUI, proposer: {self.planner.htn.proposer_name}>"

    def _inputs(self) -> tuple[str, ...]:
        return (self.task.value.strip(),)

    def _plan(self) -> None:
        (text,) = self._inputs()
        self._pause(then=lambda: self._scene.make_plan(text, self._show_growth))

    def _export(self) -> None:
        if self._scene.shown is not None:
            self._save(self._scene.shown.save, "htn-plan", ".html")

    def _show_growth(self, root: Node) -> None:
        if time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_FRAMES:
            self._growing, self._drawn_at = tree_html(root, self.planner.htn.domain), time.monotonic()
            if self._job and not self._job.is_in_background:  # else the next tick shows it
                self._tree.value = self._growing

    def _set_controls(self, state: str) -> None:
        super()._set_controls(state)
        self._export_button.disabled = state == "asking" or self._scene.shown is None
        if state == "asking" and self._growing:
            self._notes.value, self._tree.value = "", self._growing
            self._tree.remove_class("gridlab-stale")

    def _picture(self) -> Picture:
        return self._scene.draw()

    def _fill_panels(self) -> None:
        self._growing = ""
        self._notes.value, self._tree.value = self._scene.notes_html(), self._scene.tree_html()

    def _headline(self) -> str:
        return self._scene.headline(self.state)


def _without_pauses(cells: list[tuple[int, int]]) -> list[tuple[int, int]]:
    moved = [cell for cell, _ in groupby(cells)]
    return moved if len(moved) > 1 else []


def _example(world: World) -> str:
    kinds = [world.items[item] for held in world.cells.values() for item in held.items]
    loose = [kind for kind in kinds if not kind.fixed]
    if not loose:
        return ""
    thing = loose[-1] if world.doors else loose[0]  # the last is more likely to need a key
    places = [*world.rooms, *(kind.label for kind in kinds if kind != thing), "start"]
    return f"Bring the {thing.label} to the {places[0]}"
