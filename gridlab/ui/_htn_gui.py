"""HtnGUI: a task's tree beside the board, growing as it is planned and ticking as it is done."""

import time
from collections.abc import Callable
from itertools import groupby

from ipywidgets import HTML

from gridlab._words import count_of
from gridlab.errors import InputError, NoPlanError
from gridlab.htn import GridPlanner, GridState, HtnExecution, HtnPlan, Node, tree_html
from gridlab.ui._layout import beside_board, frame, row
from gridlab.ui._panels import paragraph
from gridlab.ui._player import Player
from gridlab.ui._scene import Scene
from gridlab.world import DIRECTIONS, Picture, World

_BOARD_PIXELS = 400
_SECONDS_BETWEEN_FRAMES = 0.1


class _HtnScene(Scene):
    def __init__(self, planner: GridPlanner) -> None:
        super().__init__(planner.env)
        self.planner = planner
        self.plan: HtnPlan | None = None
        self.execution: HtnExecution | None = None

    def make_plan(self, text: str, on_change: Callable[[Node], None]) -> None:
        self.plan = self.execution = None
        self.plan = self.planner.plan(text, on_change=on_change)
        if not self.plan:
            raise NoPlanError(self.plan.reason)
        self.execution = self.planner.execute(self.plan)

    def rewind(self) -> None:
        """The agent and the items go back to where they were when the plan was made. New walls stay."""
        if self.plan:
            start: GridState = self.plan.tree.before
            world = start.world.with_changes(walls=self.env.world.walls)
            self.env.state = start
            self.env.set_world(world)
            self.execution = self.planner.execute(self.plan)

    def follow_world(self) -> None:
        """The agent learns of an edit only when it runs into it."""


class HtnGUI(Player):
    """Plan and Execute for a `GridPlanner`. Each plan begins where the last one left off."""

    def __init__(self, planner: GridPlanner, task: str = "", *, plain: bool = False) -> None:
        if not isinstance(planner, GridPlanner):
            raise InputError("HtnGUI needs a planner: HtnGUI(GridPlanner(CustomGrid(world), connect())).")
        self.planner, self._htn_scene = planner, _HtnScene(planner)
        super().__init__(self._htn_scene, plain)
        self.task, self.plan_button = self._entry("Task", "Plan", "Split the task into actions", self._plan)
        self.task.value = task or _example(planner.env.world)
        self._panels = self._status, self._tree = HTML(), self._foldable()
        self._drawn_at = 0.0
        self.widget = frame(
            row(self.task),
            self._buttons(self.plan_button),
            beside_board(self._board, self._alert, *self._panels),
            row(self.speed, self.item_chooser),
            self._editing(),
        )
        self._offer_items()
        self._refresh()

    @property
    def plan(self) -> HtnPlan | None:
        return self._htn_scene.plan

    @property
    def execution(self) -> HtnExecution | None:
        return self._htn_scene.execution

    def __repr__(self) -> str:
        return f"<HtnGUI, proposer: {self.planner.htn.proposer_name}>"

    def _plan(self) -> None:
        self._alert.value, self._status.value = "", paragraph("Planning…", "status")
        self._tree.value = ""
        self._pause(then=lambda: self._htn_scene.make_plan(self.task.value, self._show_growth))

    def _show_growth(self, root: Node) -> None:
        if time.monotonic() - self._drawn_at > _SECONDS_BETWEEN_FRAMES:
            self._tree.value, self._drawn_at = tree_html(root, self.planner.htn.domain), time.monotonic()

    def _picture(self) -> Picture:
        state, walk = self.planner.env.state, self.execution
        ahead = [state.position]
        for name, direction in walk.ahead if walk else ():
            if name == "move":
                down, right = DIRECTIONS[direction].offset
                ahead.append((ahead[-1][0] + down, ahead[-1][1] + right))
        trail = [passed.position for passed in walk.states] if walk else []
        return state.draw(
            path=_without_pauses(ahead),
            trail=_without_pauses(trail),
            cell_size=self._htn_scene.cell_size(_BOARD_PIXELS),
        )

    def _fill_panels(self) -> None:
        plan, walk, domain = self.plan, self.execution, self.planner.htn.domain
        lines = [paragraph(self._headline(), "status")] if walk else []
        lines += (
            [paragraph(f"Understood as: {plan.understood}", "understood")] if plan and plan.understood else []
        )
        lines += [] if plan else [paragraph("Type a task and press Plan.")]
        for event in walk.replans[-3:] if walk else ():
            said = f"After {count_of(event.steps, 'action')}, {event.reason}. Re-planned {event.task}."
            lines.append(paragraph(said, "replan"))
        lines += [paragraph(walk.plan.reason)] if walk and not walk.plan.verified else []
        self._status.value = "".join([*lines, paragraph(f"Proposer: {self.planner.htn.proposer_name}")])
        shown = walk.plan if walk else plan
        self._tree.value = (
            tree_html(shown.tree, domain, current=walk.current if walk else None) if shown else ""
        )

    def _headline(self) -> str:
        assert self.execution is not None
        done, left = len(self.execution.states) - 1, len(self.execution.ahead)
        if self.execution.finished:
            return f"Done in {count_of(done, 'action')}"
        if not done and not self._running:
            return f"Ready: {count_of(left, 'action')}. Press Execute"
        return f"{'Working' if self._running else 'Paused'}: {done} done, {left} to go"


def _without_pauses(cells: list[tuple[int, int]]) -> list[tuple[int, int]]:
    moved = [cell for cell, _ in groupby(cells)]
    return moved if len(moved) > 1 else []


def _example(world: World) -> str:
    labels = list(
        dict.fromkeys(world.items[item].label for held in world.cells.values() for item in held.items)
    )
    return f"Bring the {labels[0]} to the {(labels[1:] or ['start'])[0]}" if labels else ""
