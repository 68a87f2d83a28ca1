"""The repair loop on the page: its rounds, and a game in which the student plays the model."""

from collections.abc import Callable

from ipywidgets import HTML, Textarea

from gridlab._words import shortened
from gridlab.ui._display import show
from gridlab.ui._layout import beside_board, button, frame, labelled, row
from gridlab.ui._panel import Panel
from gridlab.ui._paragraphs import folded, paragraph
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
    proposers = " and ".join(dict.fromkeys(attempt.proposer for attempt in loop.rounds))
    return Table(["round", f"plan by {proposers}" if proposers else "plan", "verdict"], rows)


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
            paragraph(f"{'✓' if r.verdict else '✗'} Round {n}: {r.verdict.reason}", "round")
            + folded(
                "The plan", r.reply + (f"\n\nRead as: {' '.join(r.verdict.steps)}" if r.verdict.steps else "")
            )
            for n, r in enumerate(self.loop.rounds, 1)
        ]
        self._rounds.value = paragraph(self.loop.outcome, "status") + "".join(reversed(rounds))
        self.check_button.disabled = self.loop.finished
        self._picture.value = self._latest_picture().svg
