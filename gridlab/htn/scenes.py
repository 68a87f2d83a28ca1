"""The scene of an HTN task, on the grid or in a domain of your own. Its checklist is the task tree."""

import time
from collections.abc import Callable
from itertools import groupby
from typing import Any

from gridlab.errors import InstructionError, NoPlanError
from gridlab.htn.domain import Typed
from gridlab.htn.execution import HtnExecution
from gridlab.htn.grid import GridPlanner
from gridlab.htn.plan import HtnPlan, tree_html
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.tree import Node
from gridlab.text import count_of, shortened
from gridlab.ui.scene import Scene, cell_size
from gridlab.ui.widgets import paragraph
from gridlab.world import Cell, GridState, Picture, World
from gridlab.world.cells import DIRECTIONS
from gridlab.world.picture import captioned

_SECONDS_BETWEEN_DRAFTS = 0.1


class TaskScene(Scene):
    """A task in any domain. Its own actions play the world, so each one does what was planned."""

    plan: HtnPlan | None = None
    execution: HtnExecution | None = None

    def __init__(self, htn: HtnPlanner, state: Any, draw: Callable[[Any], Picture] | None = None) -> None:
        self.htn = htn
        self._state = self._beginning = state
        self._picture_of = draw

    @property
    def shown(self) -> HtnPlan | None:
        """The plan as it stands now."""
        return self.execution.plan if self.execution else self.plan

    def make_plan(self, text: str, on_draft: Callable[[], None] = lambda: None) -> None:
        drafted_at = 0.0

        def draft(root: Node) -> None:
            nonlocal drafted_at
            if time.monotonic() - drafted_at > _SECONDS_BETWEEN_DRAFTS:
                self.draft, drafted_at = tree_html(root, self.htn.domain), time.monotonic()
                on_draft()

        self.inputs, self.plan, self.execution = (text,), None, None
        with self.keeping_the_fault():
            try:
                self.plan = self.htn.plan(self._observe(), text, on_change=draft)
            finally:
                self.draft = ""
            if self.plan.refusal and self.plan.suggestions:
                raise self.plan.refusal
            if not self.plan:
                raise NoPlanError(self.plan.reason)
            self.execution = self._set_out(self.plan)

    def rewind(self) -> None:
        if self.plan:
            self._go_back(self.plan.tree.before)
            self.fault, self.execution = None, self._set_out(self.plan)

    def start_over(self) -> None:
        self.inputs = self.plan = self.execution = self.fault = None
        self._go_back(self._beginning)

    def follow_world(self) -> None:
        """The agent learns of an edit only when it runs into it, or is looking for a way."""
        if self.fault and self.execution:
            self.step()  # it only plans
        elif isinstance(self.fault, NoPlanError) and self.inputs:
            if self.htn.decomposer:  # the reason may no longer hold, and Plan will tell
                self.plan, self.fault = None, None
            else:
                self.make_plan(self.inputs[0])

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

    def checklist(self, at: int | None) -> str:
        plan, walk, notes, tree = self.shown, self.execution, [], ""
        if plan and plan.understood:
            notes.append(paragraph(f"Understood as: {plan.understood}", "understood"))
        if walk:
            for event in walk.replans[-3:]:
                said = f"After {count_of(event.steps, 'action')}, {event.reason}. Re-planned {event.task}."
                notes.append(paragraph(said, "replan"))
            if plan and not plan.verified:
                notes.append(paragraph(plan.reason))
        if plan is not None and (self.htn.decomposer or not plan.suggestions):
            tree = tree_html(plan.tree, plan.domain, current=self._next_action(at))
        proposer = paragraph(f"Proposer: {self.htn.proposer_name}", "reader")
        return f"<div>{''.join(notes)}</div>{tree}{proposer}"

    def _next_action(self, at: int | None) -> Node | None:
        walk = self.execution
        if walk and at is not None:
            actions = (node for node in walk.tree.walk() if node.is_action)
            return next((node for node in actions if node.after is walk.states[at + 1]), None)
        return walk.current if walk else None

    def _state_at(self, at: int | None) -> Any:
        if self.execution and at is not None:
            return self.execution.states[at]
        return self._observe()

    # The world, which the grid's scene replaces with an environment.

    def draw(self, at: int | None) -> Picture:
        state = self._state_at(at)
        if self._picture_of:
            return self._picture_of(state)
        return captioned(Picture("", 0, 12, "The state:"), shortened(self.htn.domain.summarise(state), 2000))

    def _observe(self) -> Any:
        return self._state

    def _go_back(self, state: Any) -> None:
        self._state = state

    def _set_out(self, plan: HtnPlan) -> HtnExecution:
        def perform(action: Typed) -> None:
            self._state = self.htn.domain.apply(self._state, action)

        return HtnExecution(self.htn, plan, self._observe, perform)


class GridTaskScene(TaskScene):
    def __init__(self, planner: GridPlanner, board_pixels: int) -> None:
        self._planner, self._env = planner, planner.env
        self._board_pixels = board_pixels
        super().__init__(planner.htn, planner.env.state)

    def rewind(self) -> None:
        super().rewind()
        if self.plan and self.inputs and self.plan.tree.before != self._env.state and not self.htn.decomposer:
            self.make_plan(self.inputs[0])  # the old route may run through a new wall

    def follow_edit(self, before: World) -> None:
        """A model's search is too dear for a click that neither opens a way nor touches what is sought."""
        world = self._env.world
        changed = [kind.label for name, kind in world.items.items() if before.find(name) != world.find(name)]
        has_new_start = before.start != world.start
        # The advice on a refusal lists all the world's items, so it says nothing of what is sought.
        fault = self.fault.fault if isinstance(self.fault, InstructionError) else self.fault
        sought = f"{self.inputs} {fault}".lower()
        if self.htn.decomposer:
            if has_new_start:
                self.plan = self.execution = self.fault = None
            elif before.walls - world.walls or any(label in sought for label in changed):
                self.follow_world()
        elif self.plan and self.inputs and (has_new_start or (changed and not self.steps and not self.fault)):
            self.make_plan(self.inputs[0])
        else:
            self.follow_world()

    def draw(self, at: int | None) -> Picture:
        state, walk = self._state_at(at), self.execution
        cells = [passed.position for passed in walk.states] if walk else []
        if at is None:
            trail, ahead = cells, self._way_ahead()
        else:
            trail, ahead = cells[: at + 1], cells[at:]
        size = cell_size(state.world, self._board_pixels)
        picture: Picture = state.draw(path=_moving(ahead), trail=_moving(trail), cell_size=size)
        return picture

    def _way_ahead(self) -> list[Cell]:
        """If the robot was put elsewhere there is none, as its moves were meant for where it stood."""
        way = [self._env.position]
        if self.execution and not self.fault and self.execution.states[-1].position == way[0]:
            for name, direction in self.execution.ahead:
                if name == "move":
                    down, right = DIRECTIONS[direction].offset
                    way.append((way[-1][0] + down, way[-1][1] + right))
        return way

    def _observe(self) -> GridState:
        return self._env.state

    def _go_back(self, state: GridState) -> None:
        """The agent and the items go back. New walls stay."""
        world = state.world.with_changes(walls=self._env.world.walls)
        self._env.state = state
        self._env.set_world(world)

    def _set_out(self, plan: HtnPlan) -> HtnExecution:
        return self._planner.execute(plan)


def _moving(cells: list[Cell]) -> list[Cell]:
    """Return the cells without the repeats that picking and dropping leave."""
    moved = [cell for cell, _ in groupby(cells)]
    return moved if len(moved) > 1 else []
