"""The repair loop on the page: its rounds, and a game in which the student plays the model."""

from collections.abc import Callable

from ipywidgets import HTML, Textarea

from gridlab._words import shortened
from gridlab.ui._display import show
from gridlab.ui._layout import beside_board, button, frame, labelled, row
from gridlab.ui._panels import error_html, folded, paragraph
from gridlab.ui._table import Table
from gridlab.verify import RepairLoop
from gridlab.world import Picture

_LONGEST_SHOWN = 240


def rounds_table(loop: RepairLoop) -> Table:
    """Each round's plan, cut short if long, with its verdict. `loop.rounds` has them whole."""
    rows = []
    for number, attempt in enumerate(loop.rounds, 1):
        if number > 1 and attempt == loop.rounds[number - 2]:
            rows.append([number, "(the same again)", "✗ (the same again)"])
            continue
        plan = shortened(" ".join(attempt.reply.split()), _LONGEST_SHOWN) or "(nothing)"
        rows.append([number, plan, f"{'✓' if attempt.verdict else '✗'} {attempt.verdict.reason}"])
    proposers = " and ".join(dict.fromkeys(attempt.proposer for attempt in loop.rounds)) or "nobody"
    return Table(["round", f"plan by {proposers}", "verdict"], rows)


class RepairGame:
    """You propose, and the loop's verifiers answer. `draw` pictures a plan's text."""

    def __init__(self, loop: RepairLoop, draw: Callable[[str], Picture], plan: str = "") -> None:
        self.loop, self._draw = loop, draw
        self.plan = Textarea(plan, rows=6, continuous_update=False, **labelled("Your plan", "95%"))
        self.check_button = button("Check", "Send the plan to the verifier", self._check, "primary")
        self.restart_button = button("Start again", "Begin a new loop", self._restart)
        self._picture, self._rounds = HTML(draw("").svg), HTML()
        controls = row(self.check_button, self.restart_button)
        self.widget = frame(beside_board(self._picture, self.plan, controls), self._rounds)
        self._refresh()

    def show(self) -> None:
        show(self.widget, self._draw(self.loop.rounds[-1].reply if self.loop.rounds else ""))

    def _ipython_display_(self) -> None:
        self.show()

    def _check(self) -> None:
        alert = ""
        try:
            self.loop.submit(self.plan.value)
            self._picture.value = self._draw(self.plan.value).svg
        except Exception as error:  # JupyterLab would show it nowhere
            alert = error_html(error)
        self._refresh(alert)

    def _restart(self) -> None:
        self.loop = RepairLoop(self.loop.verifiers, max_rounds=self.loop.max_rounds)
        self._picture.value = self._draw("").svg
        self._refresh()

    def _refresh(self, alert: str = "") -> None:
        rounds = [
            paragraph(f"{'✓' if r.verdict else '✗'} Round {n}: {r.verdict.reason}", "round")
            + folded(
                "The plan", r.reply + (f"\n\nRead as: {' '.join(r.verdict.steps)}" if r.verdict.steps else "")
            )
            for n, r in enumerate(self.loop.rounds, 1)
        ]
        self._rounds.value = alert + paragraph(self.loop.outcome, "status") + "".join(reversed(rounds))
        self.check_button.disabled = self.loop.finished
