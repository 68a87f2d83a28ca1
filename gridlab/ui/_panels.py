"""The GUI's text, as HTML. All that comes from a user, a world or a model is escaped here."""

from gridlab._html import escape
from gridlab._redaction import redact
from gridlab._words import count_of
from gridlab.errors import GridlabError
from gridlab.llm import transcript
from gridlab.planning import Execution, where
from gridlab.ui._session import Session


def paragraph(text: str, kind: str = "hint") -> str:
    return f'<p class="gridlab-{kind}">{escape(text)}</p>'


def error_html(error: Exception) -> str:
    text = str(error) if isinstance(error, GridlabError) else redact(f"{type(error).__name__}: {error}")
    return f'<p class="gridlab-error" role="alert"><b>⚠</b> {escape(text)}</p>'


def progress_html(session: Session, running: bool) -> str:
    """The state of the walk, the checklist, the lengths and the notes."""
    plan, walk = session.plan, session.execution
    if plan is None or walk is None:
        return paragraph("Mend the world, or plan anew." if plan else "Type an instruction and press Plan.")
    quality = "Shortest tour" if plan.optimal else "Shortest tour found"
    lengths = f"{quality}: <b>{count_of(plan.length, 'step')}</b>"
    if plan.world != session.env.world:
        lengths += " as planned, before the latest edits"
    elif plan.length != session.first_length:
        lengths += f" ({session.first_length} before the edits)"
    if not plan.rules:
        lengths += f"<br>In order of mention: <b>{count_of(plan.mention_length, 'step')}</b>"
    notes = [*walk.notes, *(f"The agent slipped into {cell}, a cell to avoid." for cell in walk.trespassed)]
    return (
        paragraph(_status(walk, running, session.stuck), "status")
        + paragraph(f"Understood as: {plan.understood}", "understood")
        + _checklist(walk, session.stuck)
        + _rules(walk)
        + f'<p class="gridlab-lengths">{lengths}</p>'
        + "".join(map(paragraph, notes))
    )


def reader_html(session: Session) -> str:
    """Who read the instruction and, folded, what went in and what came out."""
    reader = (session.plan and session.plan.reader) or session.planner.model_name
    parts = [paragraph(f"Reader: {reader}", "reader")]
    if session.exchanges:
        parts.append(folded("Prompt", transcript(session.exchanges[0].messages)))
    for number, exchange in enumerate(session.exchanges, 1):
        label = f"Raw reply {number}" if len(session.exchanges) > 1 else "Raw reply"
        told = f"[told]\n{exchange.messages[-1]['content']}\n\n[reply]\n" if number > 1 else ""
        parts.append(folded(label, told + (str(exchange.reply) or "(empty)")))
    return "".join(parts)


def _status(walk: Execution, running: bool, stuck: bool) -> str:
    slips = f", {count_of(walk.slips, 'slip')}" if walk.slips else ""
    if stuck:
        return f"Stuck after {count_of(walk.steps, 'step')}{slips}"
    if walk.finished:
        return f"Done in {count_of(walk.steps, 'step')}{slips}"
    if not walk.steps and not running:
        return "Ready: press Execute"
    return f"{'Walking' if running else 'Paused'}: {walk.steps} walked{slips}, {len(walk.ahead) - 1} to go"


def _checklist(walk: Execution, stuck: bool) -> str:
    visits = enumerate((*walk.done, *walk.todo), 1)
    rows = [f"{number}. {where(visit.label, [visit.cell])}" for number, visit in visits]
    rows += [f"home at {walk.env.world.start}"] if walk.request.home else []
    ticked = len(rows) if walk.finished and not stuck else len(walk.done)
    lines = []
    for number, row in enumerate(rows):
        state = "done" if number < ticked else "next" if number == ticked else "waiting"
        box = f'<span role="img" aria-label="{state}">{"✓" if state == "done" else "○"}</span>'
        lines.append(f'<li class="gridlab-{state}">{box} {escape(row)}</li>')
    return f'<ul class="gridlab-checklist" style="list-style:none;padding-left:0">{"".join(lines)}</ul>'


def _rules(walk: Execution) -> str:
    signs = {"pending": "○", "met": "✓", "broken": "✗"}
    lines = (
        f'<li class="gridlab-{status}"><span>{signs[status]}</span> '
        f"<code>{escape(rule)}</code>: {status}</li>"
        for rule, status in walk.rules
    )
    return (
        f'<ul class="gridlab-rules" style="list-style:none;padding-left:0">{"".join(lines)}</ul>'
        if walk.rules
        else ""
    )


def folded(label: str, text: str) -> str:
    return f'<details><summary>{label}</summary><pre tabindex="0">{escape(text)}</pre></details>'
