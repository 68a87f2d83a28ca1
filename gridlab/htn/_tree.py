"""Tasks, and the tree that planning grows from one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# (name, *arguments), a task in words, or a list of tasks to do in turn.
Task = tuple[Any, ...] | str | list[Any]
COMMAND = "shown_command"  # an open task's action, whose last argument is a whole state
SIGNS = {"waiting": "○", "planning": "…", "planned": "○", "done": "✓", "failed": "✗", "trimmed": "✂"}

_ADVICE = re.compile(
    r"(?<=\.) (?:Answer (?:with|more|again)|Give (?:an|the whole) answer|Think less|Write each)[^.]*\.?"
)


def task_text(task: Task) -> str:
    if isinstance(task, list):
        return "; ".join(map(task_text, task))
    if isinstance(task, str):
        return task
    shown = [" ⏎ ".join(task[1].splitlines())] if task[0] == COMMAND else task[1:]
    return f"{task[0]}({', '.join(map(str, shown))})"


@dataclass(frozen=True)
class Candidate:
    """One way to split a task. `source` is a method's name, a proposer's or "library".

    `reason` says why it was rejected.
    """

    source: str
    subtasks: Sequence[Task] = ()
    score: float | None = None
    reason: str = ""

    def __str__(self) -> str:
        score = "" if self.score is None else f" (score {self.score:.2f})"
        subtasks = f" [{task_text(list(self.subtasks))}]" if self.subtasks else ""
        return f"{self.source}{subtasks}{score}{': ' if self.reason else ''}{without_advice(self.reason)}"


@dataclass(eq=False, repr=False)
class Node:
    """A task in the tree, with the state `before` and `after` it.

    `status` is "waiting", "planning", "planned", "failed", "trimmed" or, once executed, "done".
    `chosen` gave the `children`. An action has neither.
    """

    task: Task
    parent: "Node | None" = None
    status: str = "waiting"
    reason: str = ""
    before: Any = None
    after: Any = None
    is_action: bool = False
    chosen: Candidate | None = None
    rejected: list[Candidate] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    advised: bool = False  # the children are a proposer's or the library's word

    @property
    def label(self) -> str:
        return task_text(self.task)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of doing."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    def steps(self) -> list["Node"]:
        """The actions below this node that are part of the plan."""
        return [node for node in self.walk() if node.is_action and node.status in ("planned", "done")]

    def copy(self, parent: "Node | None" = None) -> "Node":
        twin = replace(self, parent=parent, rejected=list(self.rejected))
        twin.children = [child.copy(twin) for child in self.children]
        return twin

    def __repr__(self) -> str:
        return "\n".join(self._lines(""))

    def _lines(self, indent: str) -> Iterator[str]:
        how = f"  ← {replace(self.chosen, subtasks=())}" if self.chosen else ""
        why = f": {without_advice(self.reason)}" if self.status == "failed" and not self.children else ""
        yield f"{indent}{SIGNS[self.status]} {self.label}{how}{why}"
        yield from (f"{indent}    rejected: {candidate}" for candidate in self.rejected)
        for child in self.children:
            yield from child._lines(indent + "  ")


def without_advice(reason: str) -> str:
    """A reason goes back to the model as it is, and to a person without "Answer with ..."."""
    return _ADVICE.sub("", reason)
