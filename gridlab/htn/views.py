"""HTN planning on the page: a task's tree, and the panel that shows it beside the board."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from gridlab.errors import InputError
from gridlab.htn.execution import HtnExecution
from gridlab.htn.grid import GridPlanner
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.scenes import GridTaskScene, TaskScene
from gridlab.htn.tree import SIGNS, Candidate, Node, task_text
from gridlab.text import shortened
from gridlab.ui.player import Player
from gridlab.ui.widgets import Fold, folds, frame, row, styled
from gridlab.world import Picture, World
from gridlab.world.cells import DIRECTIONS
from gridlab.world.picture import FLOOR, INK, MUTED, svg_text, titled

_ROW, _GAP, _LETTER, _LONGEST_LABEL = 34, 22, 7.1, 36
_FILLS = {"failed": "#f6b3ab", "done": "#b4e0b9", "trimmed": "#e4e4e4"}


@dataclass
class _Box:
    """A box of the picture. Its `status` is that of a node, or "note" for bare text."""

    label: str
    status: str
    is_action: bool
    children: list["_Box"] = field(default_factory=list)
    y: float = 0  # of its middle

    @property
    def width(self) -> float:
        return len(self.label) * _LETTER + 18 + 3 * sum(not letter.isascii() for letter in self.label)

    def walk(self, depth: int = 0) -> Iterator[tuple["_Box", int]]:
        """Yield each box with its depth, the children before their parent."""
        for child in self.children:
            yield from child.walk(depth + 1)
        yield self, depth

    def svg(self, x: float) -> str:
        if self.status == "note":
            return svg_text(round(x + 4), self.y + 4.5, 13, self.label, f'text-anchor="start" fill="{MUTED}"')
        fill = _FILLS.get(self.status, "#b1d2f5" if self.is_action else FLOOR)
        look = f'rx="{2 if self.is_action else 13}" fill="{fill}" stroke="{INK}"'
        outline = f'<rect x="{x:.0f}" y="{self.y - 13:g}" width="{self.width:.0f}" height="26" {look}/>'
        return outline + svg_text(round(x + self.width / 2), self.y + 4.5, 13, self.label, f'fill="{INK}"')

    def __str__(self) -> str:
        if self.children:
            return f"{self.label} [{'; '.join(map(str, self.children))}]"
        return self.label


def draw_tree(plan: HtnPlan | HtnExecution, title: str = "", *, rejected: bool = False) -> Picture:
    """Tasks are round and actions square. Read it from left to right, and do it from top to bottom.

    With `rejected`, the ways that were tried and given up stand above those that were kept.
    """
    domain = (plan if isinstance(plan, HtnPlan) else plan.plan).domain
    (root,) = _boxes([plan.tree], domain.actions, rejected)
    widths = [0.0] * (1 + max(depth for _, depth in root.walk()))  # a column for each depth
    for box, depth in root.walk():
        widths[depth] = max(widths[depth], box.width)

    lines, shapes = "", ""
    top = 38 if title else 14
    for box, depth in root.walk():
        if box.children:
            box.y = (box.children[0].y + box.children[-1].y) / 2
        else:  # each leaf has a row of its own
            box.y = top + 13
            top += _ROW
        x = 12 + sum(widths[:depth]) + _GAP * depth
        fork = x + widths[depth] + _GAP / 2
        for child in box.children:
            lines += f"M{x + box.width:.0f} {box.y:g}H{fork:.0f}V{child.y:g}h{_GAP / 2:g}"
        shapes += box.svg(x)
    branches = f'<path d="{lines}" fill="none" stroke="{MUTED}" stroke-width="1.5"/>'
    width = sum(widths) + _GAP * len(widths) + 4
    return titled(title, branches + shapes, width, top + 6, f"A tree of tasks: {root}")


def _boxes(nodes: list[Node], actions: Collection[str], rejected: bool) -> list[_Box]:
    """A run of moves is one box of arrows."""

    def box(label: str, node: Node) -> _Box:
        if node.status in _FILLS:
            label = f"{SIGNS[node.status]} {label}"
        while _is_read_as_one_task(node):
            node = node.children[0]  # words and their translation would say the same twice
        children = _boxes(node.children, actions, rejected)
        if rejected:
            children = [_given_up(each, actions) for each in node.rejected if each.subtasks] + children
        # A re-plan drops an action that never began, and leaves only the words that stood for it.
        is_bare_words = isinstance(node.task, str) and not node.children and not node.is_proposed
        is_action = node.is_action or (is_bare_words and _only_actions(node.chosen, actions))
        return _Box(shortened(label, _LONGEST_LABEL), node.status, is_action, children)

    boxes = []
    for (are_moves, _), group in groupby(nodes, lambda node: (bool(_arrow(node)), node.status)):
        run = list(group)
        if are_moves:
            boxes.append(box(" ".join(map(_arrow, run)), run[0]))
        else:
            boxes += [box(node.label, node) for node in run]
    return boxes


def _arrow(node: Node) -> str:
    match node.task:
        case ("move", str(direction)) if node.is_action and direction in DIRECTIONS:
            return DIRECTIONS[direction].arrow
    return ""


def _given_up(candidate: Candidate, actions: Collection[str]) -> _Box:
    label = f"{SIGNS['failed']} {task_text(list(candidate.subtasks))}"
    why = _Box(shortened(candidate.reason, 2 * _LONGEST_LABEL), "note", False)
    return _Box(shortened(label, _LONGEST_LABEL), "failed", _only_actions(candidate, actions), [why])


def _only_actions(candidate: Candidate | None, actions: Collection[str]) -> bool:
    tasks = candidate.subtasks if candidate else ()
    return bool(tasks) and all(isinstance(task, tuple) and task[0] in actions for task in tasks)


def _is_read_as_one_task(node: Node) -> bool:
    is_read = isinstance(node.task, str) and not node.is_proposed
    return is_read and len(node.children) == 1 and isinstance(node.children[0].task, tuple)


_BOARD_PIXELS, _HOUSE_PIXELS = 400, 500


class HtnGUI(Player):
    """Plan and Execute for a `GridPlanner`. Each plan begins where the last one left off.

    For a domain of your own, pass its `HtnPlanner` and the first `state`. `draw(state)` returns a `Picture`.
    """

    _scene: TaskScene

    def __init__(
        self,
        planner: GridPlanner | HtnPlanner,
        task: str = "",
        *,
        state: Any = None,
        draw: Callable[[Any], Picture] | None = None,
        plain: bool = False,
    ) -> None:
        scene: TaskScene
        if isinstance(planner, GridPlanner):
            env = planner.env
            scene = GridTaskScene(planner, _HOUSE_PIXELS if env.world.rooms else _BOARD_PIXELS)
            task = task or _example(env.world)
        elif isinstance(planner, HtnPlanner) and state is not None:
            env, scene = None, TaskScene(planner, state, draw)
        else:
            raise InputError(
                "HtnGUI needs a planner: HtnGUI(GridPlanner(CustomGrid(world), connect())) or, "
                "for a domain of your own, HtnGUI(HtnPlanner(domain), task, state=...)."
            )
        super().__init__(scene, env, plain, "Task", "Plan")
        self.planner = planner
        self.task, self.plan_button = self._box, self._submit_button
        self.reset_button.tooltip = "Back to where this plan began"
        start_over = styled(
            self._button("Start over", "Back to the very beginning", scene.start_over), "walk"
        )
        export = self._button("Export HTML", "Save the tree as a page", self._export)
        editing = [self._editing()] if env else []
        self.widget = frame(
            row(self.task),
            row(self.plan_button, *self._walk_buttons(), start_over),
            self._stage(),
            folds(Fold("Speed and export", row(self.speed, export)), *editing),
        )
        self.task.value = task
        self._refresh()

    def __repr__(self) -> str:
        return f"<HtnGUI, proposer: {self._scene.htn.proposer_name}>"

    def _submit(self) -> None:
        (text,) = self._inputs()
        self._pause(then=lambda: self._scene.make_plan(text, self._show_growth))

    def _show_growth(self) -> None:
        if self._job and not self._job.is_in_background:  # else the next tick shows it
            self._show_draft()

    def _export(self) -> None:
        if self._scene.shown is None:
            raise InputError("There is no tree to export yet. Press Plan first.")
        self._save(self._scene.shown.save, "htn-plan", ".html")


def _example(world: World) -> str:
    kinds = [world.items[item] for held in world.cells.values() for item in held.items]
    loose = [kind for kind in kinds if not kind.fixed]
    if not loose:
        return ""
    thing = loose[-1] if world.doors else loose[0]  # the last is more likely to need a key
    places = [*world.rooms, *(kind.label for kind in kinds if kind != thing), "start"]
    return f"Bring the {thing.label} to the {places[0]}"
