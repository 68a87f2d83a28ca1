"""A tree as nested <details>, which fold with no script."""

from pathlib import Path

from gridlab._html import NO_MATH, escape
from gridlab._words import count_of
from gridlab.htn._domain import Domain
from gridlab.htn._tree import SIGNS, Node, without_advice

_STYLE = Path(__file__).with_name("tree.css").read_text(encoding="utf-8")
_LONGEST_STATE = 400


def tree_html(root: Node, domain: Domain, heading: str = "", current: Node | None = None) -> str:
    """Tasks that hold only actions begin folded. The tasks that enclose `current` are marked."""
    busy = {current, *current.ancestors()} if current else set()

    def note(text: str) -> str:
        return f'<div class="gridlab-note">{escape(text)}</div>'

    def item(node: Node, place: str) -> str:
        sign = f'<span role="img" aria-label="{node.status}">{SIGNS[node.status]}</span>'
        line, look = (
            f"{sign} {escape(node.label)}",
            f"gridlab-is-{node.status}{' gridlab-busy' if node in busy else ''}",
        )
        states = {"before": node.before, "after": node.after}
        told = [
            f"{when}: {domain.summarise(s)[:_LONGEST_STATE]}" for when, s in states.items() if s is not None
        ]
        why = note(without_advice(node.reason)) if node.status == "failed" and not node.children else ""
        if node.is_action or node.status == "waiting":
            return f'<li class="{look}"><div title="{escape("; ".join(told))}">{line}</div>{why}</li>'
        score = "" if not node.chosen or node.chosen.score is None else f", score {node.chosen.score:.2f}"
        facts = [f"by {node.chosen.source}{score}"] if node.chosen else []
        facts += [f"{len(node.rejected)} rejected"] if node.rejected else []
        lowest = all(child.is_action for child in node.children) and node.status != "failed"
        facts += [count_of(len(node.steps()), "action")] if lowest and node.children else []
        notes = "".join(map(note, [*told, *(f"rejected: {candidate}" for candidate in node.rejected)]))
        more = (
            f'<details data-place="{place}?"><summary><small>states and rejections</small></summary>{notes}'
        )
        children = "".join(item(child, f"{place}.{n}") for n, child in enumerate(node.children))
        return (
            f'<li class="{look}"><details data-place="{place}"{"" if lowest else " open"}>'
            f"<summary>{line} <small>{escape(' · '.join(facts))}</small></summary>"
            f"{why}<ul>{children}</ul>{more}</details></details></li>"
        )

    title = f"<p><b>{escape(heading)}</b></p>" if heading else ""
    return (
        f'<div class="gridlab-tree {NO_MATH}"><style>{_STYLE}</style>{title}<ul>{item(root, "0")}</ul></div>'
    )
