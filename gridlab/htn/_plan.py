"""The result of planning, and its exports."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridlab._files import FilePath, header, write_text
from gridlab._html import page
from gridlab._words import count_of
from gridlab.errors import GridlabError
from gridlab.htn._domain import Domain, Typed
from gridlab.htn._html import tree_html
from gridlab.htn._tree import Candidate, Node, task_text, without_advice


@dataclass(frozen=True, repr=False)
class HtnPlan:
    """`tree` holds every task, and what was rejected. `error` is the limit or model failure that stopped it.

    A plan is `verified` if the domain has checked it. If it is only `ok`, it rests on a model's word.
    `understood` is a task in words as the written rules read it, if they could.
    The plan of an execution also has the `latest` state, and says why if it is `stuck`.
    """

    tree: Node
    domain: Domain
    verified: bool = False
    error: GridlabError | None = None
    understood: str = ""
    latest: Any = None
    stuck: str = ""

    @property
    def ok(self) -> bool:
        return self.tree.status in ("planned", "done", "trimmed") and not self.stuck

    @property
    def actions(self) -> list[Typed]:
        """Empty if planning failed: half a plan is no plan."""
        return [tuple(step.task) for step in self.tree.steps()] if self.ok else []

    @property
    def reason(self) -> str:
        """How it went, in a sentence or two."""
        if self.stuck:
            return self.stuck
        if not self.ok:
            return f"No plan. {without_advice(self.tree.reason).rstrip('.')}."
        cut = sum(node.is_action and node.status == "trimmed" for node in self.tree.walk())
        trimmed = f", after trimming {cut}" if cut else ""
        trust = "Verified." if self.verified else "Unverified: only the proposer says that it does the task."
        return f"{count_of(len(self.actions), 'action')}{trimmed}. {trust}"

    def to_dict(self) -> dict[str, Any]:
        head = {
            **header("gridlab htn plan"),
            "ok": self.ok,
            "verified": self.verified,
            "understood": self.understood,
        }
        actions = [list(action) for action in self.actions]
        return {**head, "reason": self.reason, "actions": actions, "tree": self._as_data(self.tree)}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), default=str)

    def to_html(self) -> str:
        """One page that needs no script, font or network."""
        state = self.tree.before if self.latest is None else self.latest
        picture = getattr(state, "_repr_svg_", str)()
        return page(self.tree.label, picture, self._repr_html_())

    def save(self, path: FilePath) -> None:
        """Write JSON if the name ends in `.json`, else the HTML page."""
        write_text(path, self.to_json() if Path(path).suffix.lower() == ".json" else self.to_html())

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<HtnPlan: {self._summary}>"

    def __str__(self) -> str:
        return f"{self.tree!r}\n{self._summary}"

    def _repr_html_(self) -> str:
        return tree_html(self.tree, self.domain, self._summary)

    @property
    def _summary(self) -> str:
        return f"{self.reason} Understood as: {self.understood}" if self.understood else self.reason

    def _as_data(self, node: Node) -> dict[str, Any]:
        def way(candidate: Candidate) -> dict[str, Any]:
            return {**vars(candidate), "subtasks": list(map(task_text, candidate.subtasks))}

        states = {"before": node.before, "after": node.after}
        return {
            "task": node.label,
            "status": node.status,
            "reason": node.reason,
            **{key: None if state is None else self.domain.summarise(state) for key, state in states.items()},
            "chosen": way(node.chosen) if node.chosen else None,
            "rejected": list(map(way, node.rejected)),
            "children": list(map(self._as_data, node.children)),
        }
