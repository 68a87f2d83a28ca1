"""The result of planning, and its exports."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from gridlab.errors import GridlabError, InstructionError
from gridlab.files import FilePath, header, write_text
from gridlab.htn.domain import Domain, Typed
from gridlab.htn.tree import SIGNS, Candidate, Node, task_text
from gridlab.text import NO_MATH, count_of, escape, page

_STYLE = Path(__file__).with_name("tree.css").read_text(encoding="utf-8")
_LONGEST_STATE = 400


def tree_html(root: Node, domain: Domain, heading: str = "", current: Node | None = None) -> str:
    """Return the tree as nested <details>, which need no script. The tasks round `current` are marked."""
    busy = {current, *current.ancestors()} if current else set()
    title = f"<p><b>{escape(heading)}</b></p>" if heading else ""
    tree = _node_html(root, "0", domain, busy)
    return f'<div class="gridlab-tree {NO_MATH}"><style>{_STYLE}</style>{title}<ul>{tree}</ul></div>'


def _node_html(node: Node, place: str, domain: Domain, busy: set[Node]) -> str:
    line = f'<span role="img" aria-label="{node.status}">{SIGNS[node.status]}</span> {escape(node.label)}'
    classes = f"gridlab-is-{node.status}"
    if node in busy:
        classes += " gridlab-busy"
    states = []
    for when, state in [("before", node.before), ("after", node.after)]:
        if state is not None:
            states.append(f"{when}: {domain.summarise(state)[:_LONGEST_STATE]}")
    why = ""
    if node.status == "failed" and not node.children:
        why = _note(node.reason)
    if node.is_action or node.status == "waiting":
        return f'<li class="{classes}"><div title="{escape("; ".join(states))}">{line}</div>{why}</li>'

    is_folded = all(child.is_action for child in node.children) and node.status != "failed"
    facts = []
    if node.chosen and node.chosen.score is not None:
        facts.append(f"by {node.chosen.source}, score {node.chosen.score:.2f}")
    elif node.chosen:
        facts.append(f"by {node.chosen.source}")
    if node.rejected:
        facts.append(f"{len(node.rejected)} rejected")
    if is_folded and node.children:
        facts.append(count_of(len(node.steps()), "action"))
    notes = "".join(map(_note, states + [f"rejected: {candidate}" for candidate in node.rejected]))
    children = "".join(
        _node_html(child, f"{place}.{n}", domain, busy) for n, child in enumerate(node.children)
    )
    return (
        f'<li class="{classes}"><details data-place="{place}"{"" if is_folded else " open"}>'
        f"<summary>{line} <small>{escape(' · '.join(facts))}</small></summary>{why}<ul>{children}</ul>"
        f'<details data-place="{place}?"><summary><small>states and rejections</small></summary>{notes}'
        "</details></details></li>"
    )


def _note(text: str) -> str:
    return f'<div class="gridlab-note">{escape(text)}</div>'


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
        """The actions in their order, or an empty list if planning failed."""
        if not self.ok:
            return []
        return [tuple(step.task) for step in self.tree.steps()]

    @property
    def reason(self) -> str:
        """How it went, in a sentence or two."""
        if self.stuck:
            return self.stuck
        if not self.ok:
            return f"No plan. {self.tree.reason.rstrip('.')}."
        cut = sum(node.is_action and node.status == "trimmed" for node in self.tree.walk())
        trimmed = f", after trimming {cut}" if cut else ""
        if self.verified:
            trust = "Verified."
        else:
            trust = "Unverified: only the proposer says that it does the task."
        return f"{count_of(len(self.actions), 'action')}{trimmed}. {trust}"

    @cached_property
    def refusal(self) -> InstructionError | None:
        """Why the written rules can't read the task, if it is in words and has no plan."""
        if not self.ok and not self.stuck and isinstance(self.tree.task, str):
            try:
                self.domain.read(self.tree.before, self.tree.task)
            except InstructionError as error:
                return error
        return None

    @property
    def suggestions(self) -> tuple[str, ...]:
        """Up to three tasks that may be what was meant, if the words weren't understood."""
        return self.refusal.suggestions if self.refusal else ()

    @property
    def misreading(self) -> str:
        """The refusal without its advice, to go with the suggestions."""
        return self.refusal.fault if self.refusal else ""

    def to_dict(self) -> dict[str, Any]:
        return {
            **header("gridlab htn plan"),
            "ok": self.ok,
            "verified": self.verified,
            "understood": self.understood,
            "reason": self.reason,
            "actions": [list(action) for action in self.actions],
            "tree": _node_data(self.tree, self.domain),
        }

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
        if self.understood:
            return f"{self.reason} Understood as: {self.understood}"
        return self.reason


def _node_data(node: Node, domain: Domain) -> dict[str, Any]:
    return {
        "task": node.label,
        "status": node.status,
        "reason": node.reason,
        "before": None if node.before is None else domain.summarise(node.before),
        "after": None if node.after is None else domain.summarise(node.after),
        "chosen": _candidate_data(node.chosen) if node.chosen else None,
        "rejected": [_candidate_data(candidate) for candidate in node.rejected],
        "children": [_node_data(child, domain) for child in node.children],
    }


def _candidate_data(way: Candidate) -> dict[str, Any]:
    subtasks = list(map(task_text, way.subtasks))
    return {"source": way.source, "subtasks": subtasks, "score": way.score, "reason": way.reason}
