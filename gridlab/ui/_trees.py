"""Pictures for HTN planning: a task's tree, and a tracked state beside the true one."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import groupby

from gridlab._words import shortened
from gridlab.htn import SIGNS, Candidate, HtnExecution, HtnPlan, Node, Tracking, task_text
from gridlab.ui._table import Table
from gridlab.world import DIRECTIONS, FLOOR, INK, MUTED, Picture, svg_text, titled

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
    lines, shapes, top = list[str](), list[str](), 14 + (24 if title else 0)

    def place(box: _Box, depth: int) -> float:
        nonlocal top
        x, below = 12 + sum(widths[:depth]) + _GAP * depth, [place(c, depth + 1) for c in box.children]
        y = (below[0] + below[-1]) / 2 if below else top + 13
        top += 0 if below else _ROW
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


def tracking_table(tracking: Tracking) -> Table:
    """Step by step, with the place where the two first part."""
    rows = []
    for number, (step, tracked, true) in enumerate(tracking.rows, 1):
        verdict = "✓" if tracked == true else "✗ they part here" if number == tracking.parts_at else "✗"
        rows.append([number, step, tracked or "(no usable answer)", true, verdict])
    return Table(["", "step", "tracked", "true", ""], rows)


def _boxes(nodes: list[Node], actions: Collection[str], rejected: bool) -> list[_Box]:
    """A run of moves is one box of arrows."""

    def arrow(node: Node) -> str:
        is_move = node.is_action and len(node.task) == 2 and node.task[0] == "move"
        return DIRECTIONS[node.task[1]].arrow if is_move and str(node.task[1]) in DIRECTIONS else ""

    def box(label: str, node: Node) -> _Box:
        label = f"{SIGNS[node.status]} {label}" if node.status in _FILLS else label
        label = shortened(label, _LONGEST_LABEL)
        while isinstance(node.task, str) and len(node.children) == 1 and _is_reading(node):
            node = node.children[0]  # words and their translation would say the same twice
        given_up = [
            _given_up(candidate, actions) for candidate in node.rejected if rejected and candidate.subtasks
        ]
        # A re-plan drops an action that never began, and leaves only the words that stood for it.
        words = isinstance(node.task, str) and not node.children and not node.advised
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
    return not node.advised and isinstance(node.children[0].task, tuple)


def _width(box: _Box) -> float:
    return len(box.label) * _LETTER + 18 + 3 * sum(not letter.isascii() for letter in box.label)


def _alt_text(box: _Box) -> str:
    return f"{box.label} [{'; '.join(map(_alt_text, box.children))}]" if box.children else box.label
