"""Tasks, and the tree that planning grows from one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# (name, *arguments), a task in words, or a list of tasks to do in turn.
Task = tuple[Any, ...] | str | list[Any]
COMMAND = "shown_command"  # an open task's action, whose last argument is a whole state
EXACT_REPEAT = "library, exact repeat"
SIGNS = {"waiting": "○", "planning": "…", "planned": "○", "done": "✓", "failed": "✗", "trimmed": "✂"}


def is_task(task: object) -> bool:
    """Whether this is one task, in words or as (name, *arguments)."""
    return isinstance(task, str) or (isinstance(task, tuple) and bool(task) and isinstance(task[0], str))


def task_text(task: Task) -> str:
    if isinstance(task, list):
        return "; ".join(map(task_text, task))
    if isinstance(task, str):
        return task
    name, *arguments = task
    if name == COMMAND:
        arguments = [" ⏎ ".join(arguments[0].splitlines())]
    return f"{name}({', '.join(map(str, arguments))})"


@dataclass(frozen=True)
class Candidate:
    """One way to split a task. `source` is a method's name, a model's name or "library".

    `reason` says why it was rejected. A model also gets the `advice`, such as "Answer with a numbered list."
    """

    source: str
    subtasks: Sequence[Task] = ()
    score: float | None = None
    reason: str = ""
    advice: str = field(default="", repr=False)
    is_proposal: bool = field(default=False, repr=False)  # it comes from a model or the library

    def __str__(self) -> str:
        text = self.source
        if self.subtasks:
            text += f" [{task_text(list(self.subtasks))}]"
        if self.score is not None:
            text += f" (score {self.score:.2f})"
        if self.reason:
            text += f": {self.reason}"
        return text


@dataclass(eq=False, repr=False)
class Node:
    """A task in the tree, with the state `before` and `after` it.

    `status` is "waiting", "planning", "planned", "failed", "trimmed" or, once executed, "done".
    `chosen` is the candidate that gave the `children`. An action has neither.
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

    @property
    def label(self) -> str:
        return task_text(self.task)

    @property
    def has_worked(self) -> bool:
        """Whether the chosen candidate has done the task. That stays so while later tasks fail."""
        return self.status == "planned"

    @property
    def is_proposed(self) -> bool:
        """Whether the children come from a model or the library, and not from a written method."""
        return self.chosen is not None and self.chosen.is_proposal

    @property
    def is_new_proposal(self) -> bool:
        """Whether it is proposed, and not just repeated from the library."""
        return self.chosen is not None and self.chosen.is_proposal and self.chosen.source != EXACT_REPEAT

    @property
    def is_inside_a_proposal(self) -> bool:
        return any(ancestor.is_proposed for ancestor in self.ancestors())

    def begin(self, state: Any) -> None:
        """Start to plan this task from `state`, and forget any earlier way."""
        self.status, self.reason = "planning", ""
        self.before, self.after = state, None
        self.chosen, self.children = None, []

    def split(self, candidate: Candidate) -> None:
        """Give the node a child for each of the candidate's subtasks."""
        self.begin(self.before)
        self.chosen = candidate
        self.children = [Node(task, parent=self) for task in candidate.subtasks]

    def succeed(self, state: Any) -> None:
        self.status, self.reason = "planned", ""
        self.after = state

    def fail(self, reason: str) -> None:
        self.status, self.reason = "failed", reason

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in the order of doing."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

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
        line = f"{indent}{SIGNS[self.status]} {self.label}"
        if self.chosen:
            line += f"  ← {replace(self.chosen, subtasks=())}"
        if self.status == "failed" and not self.children:
            line += f": {self.reason}"
        yield line
        yield from (f"{indent}    rejected: {candidate}" for candidate in self.rejected)
        for child in self.children:
            yield from child._lines(indent + "  ")
