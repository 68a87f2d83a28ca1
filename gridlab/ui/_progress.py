"""ColabGUI's text beside the board."""

from gridlab._html import escape
from gridlab._words import count_of
from gridlab.llm import transcript
from gridlab.planning import Execution, where
from gridlab.ui._paragraphs import folded, paragraph
from gridlab.ui._session import Session


def status_of(session: Session, state: str) -> str:
    walk = session.execution
    slips = f", {count_of(walk.slips, 'slip')}" if walk and walk.slips else ""
    if walk and state in ("running", "paused"):
        left = len(walk.ahead) - 1
        to_go = f", {left} to go" if left else ""
        return f"{'Walking' if state == 'running' else 'Paused'}: {walk.steps} walked{slips}{to_go}"
    return {
        "idle": "Type an instruction and press Plan",
        "failed": "No plan",
        "planned": "Ready: press Execute",
        "stuck": f"Stuck after {count_of(session.steps, 'step')}{slips}",
        "done": f"Done in {count_of(session.steps, 'step')}{slips}",
    }[state]


def values_html(session: Session) -> str:
    """What the values on the board are, or why there are none."""
    walk = session.execution
    if walk is None or walk.goal is None or session.fault:
        return paragraph("No values: the robot is not heading for a stop.")
    if walk.solution is None:
        return paragraph("No values: with rules, the robot follows a route and not a policy.")
    stop = where(walk.todo[0].label, [walk.goal]) if walk.todo else f"home at {walk.goal}"
    return paragraph(f"Values for the next stop: {stop}. Darker is higher.")


def progress_html(session: Session) -> str:
    """What was understood, the checklist, the lengths and the notes."""
    plan, walk = session.plan, session.execution
    if plan is None:
        return ""
    understood = paragraph(f"Understood as: {plan.understood}", "understood")
    if walk is None:
        return understood
    quality = "Shortest tour" if plan.optimal else "Shortest tour found"
    lengths = f"{quality}: <b>{count_of(plan.length, 'step')}</b>"
    if plan.world != session.env.world:
        lengths += " as planned, before the latest edits"
    elif plan.length != session.first_length:
        lengths += f" ({session.first_length} before the edits)"
    if not plan.rules:
        lengths += f"<br>In order of mention: <b>{count_of(plan.mention_length, 'step')}</b>"
    notes = [*walk.notes, *(f"The agent slipped into {cell}, a cell to avoid." for cell in walk.trespassed)]
    caution = "" if session.fault else walk.caution
    return (
        understood
        + _checklist(walk, bool(session.fault))
        + _rules(walk)
        + f'<p class="gridlab-lengths">{lengths}</p>'
        + (paragraph(caution, "replan") if caution else "")
        + "".join(map(paragraph, notes))
    )


def reader_html(session: Session) -> str:
    """Who read the instruction and, folded, what went in and what came out."""
    reader = (session.plan and session.plan.reader) or session.planner.model_name
    parts = [paragraph(f"Reader: {reader}", "reader")]
    parts += [paragraph(session.rereading)] if session.rereading else []
    if session.exchanges:
        parts.append(folded("Prompt", transcript(session.exchanges[0].messages)))
    for number, exchange in enumerate(session.exchanges, 1):
        label = f"Raw reply {number}" if len(session.exchanges) > 1 else "Raw reply"
        told = f"[told]\n{exchange.messages[-1]['content']}\n\n[reply]\n" if number > 1 else ""
        parts.append(folded(label, told + (str(exchange.reply) or "(empty)")))
    return "".join(parts)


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
