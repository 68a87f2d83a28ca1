"""What a check found, as a student sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridlab._html import NO_MATH, escape, table
from gridlab._words import count_of


@dataclass(frozen=True, repr=False)
class Result:
    """`status` is "passed", "failed", "blank" or, where the fault may be the grader's, "held".

    `details` are labelled lines on the smallest failing case.
    """

    task: str
    status: str
    points: int
    out_of: int
    details: Sequence[tuple[str, str]] = ()
    misconception: str = ""
    hints: Sequence[str] = ()
    picture: str = ""
    tally: Sequence[int] = ()  # with partial credit: the cases that are right, and all

    def __bool__(self) -> bool:
        return self.status == "passed"

    @property
    def headline(self) -> str:
        known = {"passed": ("✓", "right"), "blank": ("○", "not started"), "held": ("?", "not graded")}
        sign, words = known.get(self.status, ("✗", "not yet"))
        if self.tally and self.status == "failed":
            sign, words = "◐", "{} of {} cases right".format(*self.tally)
        score = f" {self.points} of {count_of(self.out_of, 'point')}." if self.out_of else ""
        return f"{sign} {self.task}: {words}.{score}"

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"{label}: {text}" for label, text in self._lines())])

    def _repr_html_(self) -> str:
        rows = [
            [f"<b>{escape(label)}</b>".replace(" ", "&nbsp;"), escape(text)] for label, text in self._lines()
        ]
        # Each hint lies inside the one before, so they unfold one at a time.
        hints = "".join(
            f"<details><summary>Hint {n}</summary><p>{escape(h)}</p>" for n, h in enumerate(self.hints, 1)
        )
        colour = {"passed": "#21a06c", "failed": "#d55e00"}.get(self.status, "#888")
        return (
            f'<div class="{NO_MATH}" style="border-left:4px solid {colour};padding-left:10px">'
            f"<p><b>{escape(self.headline)}</b></p>{table([], rows) if rows else ''}{self.picture}"
            f"{hints}{'</details>' * len(self.hints)}</div>"
        )

    def _lines(self) -> list[tuple[str, str]]:
        name, _, advice = self.misconception.partition(": ")
        return [*self.details, *([("This looks like", f"{name}. {advice}")] if name else [])]
