"""The repair loop on the page: its rounds, and a game in which the student plays the model."""

from collections.abc import Callable
from typing import Any

from ipywidgets import HTML, Textarea

from gridlab._words import shortened
from gridlab.ui._confirmation import Confirmation
from gridlab.ui._display import show
from gridlab.ui._layout import beside_board, button, frame, labelled, row
from gridlab.ui._panel import Panel
from gridlab.ui._paragraphs import folded, paragraph
from gridlab.ui._table import Table
from gridlab.verify import RepairLoop, Specification, Verdict, Verifier
from gridlab.world import Picture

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
        self.restart_button = button("Start again", "Begin a new loop", lambda: self._do(self._restart))
        self._picture, self._rounds = HTML(), HTML()
        controls = row(self.check_button, self.restart_button)
        self.widget = frame(beside_board(self._picture, self.plan, controls), self._alert, self._rounds)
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
