"""Verification on the page: confirming a specification, the rounds of a repair loop, and two games."""

from collections.abc import Callable
from typing import Any

from ipywidgets import HTML, Text, Textarea

from gridlab.text import escape, shortened
from gridlab.ui.panel import Panel
from gridlab.ui.widgets import (
    Table,
    beside_board,
    button,
    folded,
    frame,
    labelled,
    paragraph,
    row,
    set_class,
    show,
    styled,
)
from gridlab.verify.repair import RepairLoop
from gridlab.verify.specification import Specification
from gridlab.verify.verdict import Verdict, Verifier
from gridlab.world import Picture

_STATUS = {
    "open": "Is this what you mean?",
    "edited": "The formula was edited. Press Read back to see what it means now.",
    "accepted": "Accepted.",
    "rejected": "Rejected.",
}


class Confirmation(Panel):
    """Reads a specification back, with Accept, Reject and a box to edit it.

    `state` is open, edited, accepted or rejected. An edit or Reject withdraws what was accepted.
    """

    def __init__(self, specification: Specification) -> None:
        super().__init__()
        self.specification = specification
        self.state = "open"
        self._watchers: list[Callable[[], object]] = []
        self.formula = Text(specification.formula, **labelled("Edit"))
        self.formula.layout.flex = "1 1 360px"
        self.formula.observe(self._note_an_edit, "value")
        self.read_back_button = button(
            "Read back", "Review the edited formula", lambda: self._do(self._review)
        )
        self.accept_button = button(
            "Accept", "This is what I mean", lambda: self._do(self._accept), "success"
        )
        self.reject_button = button("Reject", "This is not what I mean", lambda: self._do(self._reject))
        self._summary, self._status = HTML(), HTML()
        edit, controls = row(self.formula, self.read_back_button), row(self.accept_button, self.reject_button)
        self.widget = frame(self._summary, edit, self._status, self._alert, controls)
        self._refresh()

    @property
    def accepted(self) -> Specification | None:
        return self.specification if self.state == "accepted" else None

    def show(self) -> None:
        show(self.widget, Table(["Please confirm", ""], self.specification.rows().items()))

    def watch(self, watcher: Callable[[], object]) -> None:
        """Call `watcher` after each event in this panel."""
        self._watchers.append(watcher)

    @property
    def _is_edited(self) -> bool:
        return str(self.formula.value).strip() != self.specification.formula.strip()

    def _note_an_edit(self, _: object) -> None:
        if not self._job:  # else it is the read-back's own spelling
            self._do(self._reopen)

    def _reopen(self) -> None:
        self.state = "edited" if self._is_edited else "open"

    def _review(self) -> None:
        if self._is_edited:
            self.specification = self.specification.edited(self.formula.value)
            self.formula.value = self.specification.formula
            self.state = "open"

    def _accept(self) -> None:
        if self._is_edited:  # nobody accepts what they haven't seen
            self._review()
            self._notice = "The formula was edited, so here it is read back."
        else:
            self.state = "accepted"

    def _reject(self) -> None:
        self.state = "rejected"

    def _draw(self) -> None:
        self._status.value = paragraph(_STATUS[self.state], "status")
        set_class(self._summary, "gridlab-stale", self._is_edited)
        lines = (
            f'<tr class="{"gridlab-broken" if label == "Warning" else ""}">'
            f"<th>{label}</th><td>{escape(text)}</td></tr>"
            for label, text in self.specification.rows().items()
        )
        self._summary.value = f"<table>{''.join(lines)}</table>"
        for watcher in self._watchers:
            watcher()


_LONGEST_SHOWN = 240


def rounds_table(loop: RepairLoop) -> Table:
    """Return the steps and the verdict of each round, and what stopped the loop if anything did."""
    rows: list[list[object]] = []
    for number, attempt in enumerate(loop.rounds, 1):
        if number > 1 and attempt == loop.rounds[number - 2]:
            rows.append([number, "(the same again)", "✗ (the same again)"])
            continue
        steps = shortened(" ".join(attempt.verdict.steps), _LONGEST_SHOWN) or "(none)"
        rows.append([number, steps, _marked(attempt.verdict)])
    if loop.error:
        rows.append([len(rows) + 1, "(none)", f"✗ Stopped: {loop.error}"])
    proposers = " and ".join(dict.fromkeys(attempt.proposer for attempt in loop.rounds))
    return Table(["round", f"steps by {proposers}" if proposers else "steps", "verdict"], rows)


def _marked(verdict: Verdict, lead: str = "") -> str:
    return f"{'✓' if verdict else '✗'} {lead}{verdict.reason}"


class RepairGame(Panel):
    """You propose, and the loop's verifiers answer. `draw` pictures a plan's text."""

    def __init__(self, loop: RepairLoop, draw: Callable[[str], Picture], plan: str = "") -> None:
        super().__init__()
        self.loop, self._picture_of = loop, draw
        self.plan = Textarea(plan, rows=6, continuous_update=False, **labelled("Your plan", "95%"))
        self.check_button = button(
            "Check", "Send the plan to the verifier", lambda: self._do(self._check), "primary"
        )
        styled(self.check_button, "default")  # so that a double click uses one round
        self.restart_button = button("Start again", "Begin a new loop", lambda: self._do(self._restart))
        self._picture, self._rounds = HTML(), HTML()
        controls = row(self.check_button, self.restart_button)
        self.widget = frame(beside_board(self._picture, self.plan, controls, self._alert), self._rounds)
        self._refresh()

    def show(self) -> None:
        show(self.widget, self._latest_picture())

    def _latest_picture(self) -> Picture:
        return self._picture_of(self.loop.rounds[-1].reply if self.loop.rounds else "")

    def _check(self) -> None:
        self.loop.submit(self.plan.value)

    def _restart(self) -> None:
        self.loop = RepairLoop(self.loop.verifiers, max_rounds=self.loop.max_rounds)

    def _draw(self) -> None:
        rounds = [
            paragraph(_marked(attempt.verdict, f"Round {number}: "), "round")
            + paragraph(attempt.verdict.steps_read)
            + folded("The plan as it was written", attempt.reply)
            for number, attempt in enumerate(self.loop.rounds, 1)
        ]
        self._rounds.value = paragraph(self.loop.outcome, "status") + "".join(reversed(rounds))
        self.check_button.disabled = self.loop.finished
        self._picture.value = self._latest_picture().svg


class RuleGame(RepairGame):
    """A `RepairGame` that can be played only while a person has accepted the rule in `confirmation`.

    `referee(formula)` makes the verifier for a rule, and `draw(verifier, plan)` pictures a plan.
    """

    def __init__(
        self,
        confirmation: Confirmation,
        referee: Callable[[str], Verifier],
        draw: Callable[[Any, str], Picture],
        plan: str = "",
    ) -> None:
        self._confirmation, self._referee = confirmation, referee
        self._rule: Specification | None = None
        first_loop = RepairLoop(referee(confirmation.specification.formula))  # only to draw the start
        super().__init__(first_loop, lambda reply: draw(self.loop.verifiers[0], reply), plan)
        self._do(self._follow_the_rule)
        confirmation.watch(lambda: self._do(self._follow_the_rule))

    def _follow_the_rule(self) -> None:
        accepted = self._confirmation.accepted
        if accepted is self._rule:
            return
        self._rule = None
        self._restart()  # the rounds so far were judged by another rule
        if accepted:
            self.loop = RepairLoop(self._referee(accepted.formula))
            self._rule = accepted

    def _check(self) -> None:
        if self._rule:
            super()._check()

    def _draw(self) -> None:
        super()._draw()
        if self._rule:
            self._rounds.value = paragraph(f"The rule: {self._rule.formula}") + self._rounds.value
        else:
            self.check_button.disabled = True
            self._rounds.value = paragraph("To play, accept a rule in the panel above.", "outdated")
