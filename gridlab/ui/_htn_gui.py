"""HtnGUI: a task's tree beside the board, growing as it is planned and ticking as it is done."""

import time
from collections.abc import Callable
from itertools import groupby

from ipywidgets import HTML

from gridlab._words import count_of
from gridlab.errors import InputError, NoPlanError
from gridlab.htn import GridPlanner, GridState, HtnExecution, HtnPlan, Node, tree_html
from gridlab.llm import model_name
from gridlab.ui._layout import button, frame, row
from gridlab.ui._paragraphs import paragraph
from gridlab.ui._player import Player
from gridlab.ui._scene import Scene
from gridlab.world import DIRECTIONS, Picture, World

_BOARD_PIXELS = 400
_SECONDS_BETWEEN_FRAMES = 0.1


class _HtnScene(Scene):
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
            if not self.plan:
                raise NoPlanError(self.plan.reason)
            self.execution = self.planner.execute(self.plan)

    def rewind(self) -> None:
        if self.plan:
            self._go_back(self.plan.tree.before)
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
    def _has_model(self) -> bool:
        return self.planner.htn.proposer_name != model_name(None)

    def _go_back(self, state: GridState) -> None:
        """The agent and the items go back. New walls stay."""
        world = state.world.with_changes(walls=self.env.world.walls)
        self.env.state, self.fault = state, None
        self.env.set_world(world)


class HtnGUI(Player[_HtnScene]):
    """Plan and Execute for a `GridPlanner`. Each plan begins where the last one left off."""

    def __init__(self, planner: GridPlanner, task: str = "", *, plain: bool = False) -> None:
        if not isinstance(planner, GridPlanner):
            raise InputError("HtnGUI needs a planner: HtnGUI(GridPlanner(CustomGrid(world), connect())).")
        self.planner = planner
        super().__init__(_HtnScene(planner), plain)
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

    @property
    def _shown(self) -> HtnPlan | None:
        return self.execution.plan if self.execution else self.plan

    def _inputs(self) -> tuple[str, ...]:
        return (self.task.value.strip(),)

    def _plan(self) -> None:
        (text,) = self._inputs()
        self._pause(then=lambda: self._scene.make_plan(text, self._show_growth))

    def _export(self) -> None:
        if self._shown is not None:
            self._save(self._shown.save, "htn-plan", ".html")

    def _show_growth(self, root: Node) -> None:
        if time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_FRAMES:
            self._growing, self._drawn_at = tree_html(root, self.planner.htn.domain), time.monotonic()
            if self._job and not self._job.is_in_background:  # else the next tick shows it
                self._tree.value = self._growing

    def _set_controls(self, state: str) -> None:
        super()._set_controls(state)
        self._export_button.disabled = state == "asking" or self._shown is None
        if state == "asking" and self._growing:
            self._notes.value, self._tree.value = "", self._growing
            self._tree.remove_class("gridlab-stale")

    def _picture(self) -> Picture:
        state, walk = self.planner.env.state, self.execution
        ahead = [state.position]
        for name, direction in walk.ahead if walk and not self._fault else ():
            if name == "move":
                down, right = DIRECTIONS[direction].offset
                ahead.append((ahead[-1][0] + down, ahead[-1][1] + right))
        trail = [passed.position for passed in walk.states] if walk else []
        return state.draw(
            path=_without_pauses(ahead),
            trail=_without_pauses(trail),
            cell_size=self._scene.cell_size(_BOARD_PIXELS),
        )

    def _fill_panels(self) -> None:
        plan, walk, htn = self._shown, self.execution, self.planner.htn
        understood = plan and plan.understood
        lines = [paragraph(f"Understood as: {understood}", "understood")] if understood else []
        for event in walk.replans[-3:] if walk else ():
            said = f"After {count_of(event.steps, 'action')}, {event.reason}. Re-planned {event.task}."
            lines.append(paragraph(said, "replan"))
        lines += [paragraph(walk.plan.reason)] if walk and walk.plan.ok and not walk.plan.verified else []
        self._notes.value = "".join([*lines, paragraph(f"Proposer: {htn.proposer_name}")])
        current, self._growing = walk.current if walk else None, ""
        self._tree.value = "" if plan is None else tree_html(plan.tree, htn.domain, current=current)

    def _headline(self) -> str:
        done, left = self._scene.steps, len(self.execution.ahead) if self.execution else 0
        return {
            "idle": "Type a task and press Plan",
            "failed": "No plan",
            "planned": f"Ready: {count_of(left, 'action')}. Press Execute",
            "running": f"Working: {done} done, {left} to go",
            "paused": f"Paused: {done} done, {left} to go",
            "stuck": f"Stuck after {count_of(done, 'action')}",
            "done": f"Done in {count_of(done, 'action')}",
        }[self.state]


def _without_pauses(cells: list[tuple[int, int]]) -> list[tuple[int, int]]:
    moved = [cell for cell, _ in groupby(cells)]
    return moved if len(moved) > 1 else []


def _example(world: World) -> str:
    labels = list(
        dict.fromkeys(world.items[item].label for held in world.cells.values() for item in held.items)
    )
    return f"Bring the {labels[0]} to the {(labels[1:] or ['start'])[0]}" if labels else ""
