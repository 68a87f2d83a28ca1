"""What an experiment found, as tables and pictures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import mean
from typing import Any

from gridlab.evaluation.errands import Errand
from gridlab.evaluation.wishes import LabelledWish
from gridlab.text import escape, why_stopped
from gridlab.ui import Chart, Table, interval_chart, slider
from gridlab.world import Cell, Picture
from gridlab.world.picture import captioned

_Z = 1.96  # for 95%
Task = Errand | LabelledWish


def judge(task: Task, moves: Iterable[str]) -> tuple[str, list[Cell]]:
    """Return "ok" or the first fault, and the cells walked up to it."""
    return task.judge(moves)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% interval for a share. Unlike the textbook one, it has a width at 0 and at 100% too."""
    if not trials:
        return 0.0, 1.0
    middle = (successes + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(0.0, middle - half), min(1.0, middle + half)


@dataclass(frozen=True)
class Attempt:
    """`outcome` is "ok", the checker's fault, "refused" or "unusable reply".

    `note` is the error's message.
    """

    strategy: str
    errand: Task = field(repr=False)
    outcome: str
    moves: tuple[str, ...] = ()
    calls: int = 0
    tokens: int = 0
    note: str = ""

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    @property
    def excess(self) -> float:
        """The share by which the walk is longer than the shortest."""
        walked = len(judge(self.errand, self.moves)[1]) - 1
        return (walked - self.errand.best) / max(self.errand.best, 1)

    def draw(self, cell_size: int | None = None) -> Picture:
        """The walk as far as it got, with a cross where a wrong one ended, above the errand and the note."""
        path = judge(self.errand, self.moves)[1]
        fault = path[-1] if self.moves and not self.ok else None
        board = self.errand.draw(
            path=path, fault=fault, title=f"{self.strategy}: {self.outcome}", cell_size=cell_size
        )
        return captioned(board, f"“{self.errand.text}”", self.note)


def _summary_of(strategy: str, attempts: Sequence[Attempt]) -> dict[str, Any]:
    right = [each for each in attempts if each.ok]
    right_by_level = Counter(each.errand.level for each in right)
    tried_by_level = Counter(each.errand.level for each in attempts)
    return {
        "strategy": strategy,
        "right": len(right),
        "errands": len(attempts),
        "interval": wilson_interval(len(right), len(attempts)),
        "excess": mean(each.excess for each in right) if right else None,
        "failures": dict(Counter(each.outcome for each in attempts if not each.ok).most_common()),
        "levels": {level: (right_by_level[level], tried_by_level[level]) for level in sorted(tried_by_level)},
        "calls": sum(each.calls for each in attempts),
        "tokens": sum(each.tokens for each in attempts),
    }


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Only errands that every strategy has had are in `attempts`.

    `error` is what stopped it early, if anything.
    """

    attempts: Sequence[Attempt]
    model: str = ""
    error: BaseException | None = None
    notice: str = ""

    @property
    def failures(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if not attempt.ok]

    def summary(self) -> list[dict[str, Any]]:
        """A row for each strategy. `excess` is the mean share by which its right routes are too long.

        `levels` has (right, errands) for each level.
        """
        by_strategy: dict[str, list[Attempt]] = {}
        for attempt in self.attempts:
            by_strategy.setdefault(attempt.strategy, []).append(attempt)
        return [_summary_of(name, attempts) for name, attempts in by_strategy.items()]

    def table(self) -> Table:
        def line(row: dict[str, Any]) -> list[object]:
            excess = "" if row["excess"] is None else f"{row['excess']:.0%}"
            failures = ", ".join(f"{count} {kind}" for kind, count in row["failures"].items())
            share = [f"{row['right']} of {row['errands']}", "{:.0%} to {:.0%}".format(*row["interval"])]
            return [row["strategy"], *share, excess, failures, row["calls"], row["tokens"]]

        header = ["strategy", "right", "95% interval", "excess length", "failures", "calls", "tokens"]
        return Table(header, map(line, self.summary()))

    def level_table(self) -> Table:
        """How many each strategy gets right as the errands grow."""
        levels = sorted({attempt.errand.level for attempt in self.attempts})
        lines = []
        for row in self.summary():
            counts = [row["levels"].get(level, (0, 0)) for level in levels]
            lines.append([row["strategy"], *(f"{right} of {tried}" for right, tried in counts)])
        return Table(["strategy", *(f"level {level}" for level in levels)], lines)

    def chart(self) -> Chart:
        percents = {}
        for row in self.summary():
            share, (low, high) = row["right"] / row["errands"], row["interval"]
            percents[row["strategy"]] = 100 * share, 100 * low, 100 * high
        label = "tasks done (%), with 95% intervals" + (f"\nmodel: {self.model}" if self.model else "")
        return interval_chart(percents, title="How often each strategy is right", x_label=label)

    def show_failures(self) -> None:
        """On the board, under a slider."""
        failures = self.failures
        if not failures:
            print("There are no failures.")
            return
        slider(lambda number: failures[number - 1].draw(), range(1, len(failures) + 1), "Failure")

    def __repr__(self) -> str:
        return "\n".join(([repr(self.table())] if self.attempts else []) + self._notes())

    def _repr_html_(self) -> str:
        table = self.table()._repr_html_() if self.attempts else ""
        return table + "".join(f"<p>{escape(note)}</p>" for note in self._notes())

    def _notes(self) -> list[str]:
        notes = [f"The model: {self.model}"] if self.model else []
        if self.notice:
            notes.append(self.notice)
        if not self.attempts:
            notes.append("No errand was finished.")
        elif self.error:
            notes.append("Stopped early, so these figures may be biased.")
        if self.error:
            notes.append(why_stopped(self.error))
        return notes
