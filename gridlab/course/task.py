"""What an exercise's task is made of, and what a check of it found."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from math import isclose
from random import Random
from typing import Any

import numpy as np

from gridlab.text import NO_MATH, count_of, escape, table
from gridlab.world import Picture, World

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Case:
    """One call of a student's function. `accepts` judges an answer where several are right.

    `mistakes` maps "a misconception: what to do about it" to the answer that it leads to, or to a test
    for one.
    `world` is drawn with the `overlays` if the case fails, and `explain` says what is wrong with an answer.
    In a project, `score` gives an accepted answer its percentage, and `film` shows it as a row of pictures.
    """

    arguments: tuple[Any, ...]
    expected: Any
    accepts: Callable[[Any], object] | None = None
    mistakes: Mapping[str, Any] = field(default_factory=dict)
    world: World | None = None
    overlays: Mapping[str, Any] = field(default_factory=dict)
    explain: Callable[[Any], str] | None = None
    score: Callable[[Any], float] | None = None
    film: Callable[[Any], Sequence[Picture]] | None = None


class Calls(tuple[tuple[Any, ...], ...]):
    """The arguments of many calls, as those of one case. The answer is then the list of the results."""


@dataclass(frozen=True)
class Task:
    """`cases(random)` yields the smallest first. A task without cases is a written one.

    The student's function has the task's `name`, unless `function` gives another. Of gridlab it may call
    only the world, and the folders in `may_use`. It gets all the points or none. With `partial_credit` it
    gets the share of cases that are right, and each case has its own time limit.
    `personal_case(student_id)` makes one more case, from the notebook's STUDENT_ID.

    A task with `thresholds` is a project. If every answer is accepted, the mean of the cases' scores earns
    an equal share of the points for each threshold that it reaches. `measure` says what the score is.
    A written task that `is_alternative` can take the place of all the others in its exercise.
    """

    name: str
    exercise: str
    points: int
    minutes: int
    cases: Callable[[Random], Iterable[Case]] | None = None
    hints: Sequence[str] = ()
    rubric: Sequence[str] = ()
    may_use: Sequence[str] = ()
    function: str = ""
    partial_credit: bool = False
    personal_case: Callable[[str], Case] | None = None
    thresholds: Sequence[float] = ()
    measure: str = ""
    is_alternative: bool = False


def best_track(tasks: Iterable[Task], amounts: Mapping[str, float]) -> Any:
    """Return the sum of the amounts, such as points by task, or that of an alternative if it is larger."""
    alternatives = {task.name for task in tasks if task.is_alternative}
    usual = sum(amount for name, amount in amounts.items() if name not in alternatives)
    return max([usual, *(amount for name, amount in amounts.items() if name in alternatives)])


def plain(value: Any) -> Any:
    """Lists, arrays and generators as tuples, so that the kind of sequence never costs a point."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {plain(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, Set):
        return frozenset(map(plain, value))
    if isinstance(value, list | tuple | range | Iterator):
        return tuple(map(plain, value))
    return value


def same(answer: Any, expected: Any) -> bool:
    """Both are `plain`. A set may come as a list in any order, and a float may be off by 0.01."""
    if isinstance(expected, frozenset):
        return (
            isinstance(answer, frozenset | tuple) and len(answer) == len(expected) and set(answer) == expected
        )
    if isinstance(expected, dict):
        same_keys = isinstance(answer, dict) and answer.keys() == expected.keys()
        return same_keys and all(same(answer[key], expected[key]) for key in expected)
    if isinstance(expected, tuple):
        return isinstance(answer, tuple) and len(answer) == len(expected) and all(map(same, answer, expected))
    if isinstance(expected, float):
        return isinstance(answer, int | float) and isclose(answer, expected, abs_tol=_TOLERANCE)
    return bool(answer == expected)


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
    score: float | None = None  # of a project, in percent

    def __bool__(self) -> bool:
        return self.status == "passed"

    @property
    def headline(self) -> str:
        known = {"passed": ("✓", "right"), "blank": ("○", "not started"), "held": ("?", "not graded")}
        sign, words = known.get(self.status, ("✗", "not yet"))
        if self.tally and self.status == "failed":
            sign, words = "◐", "{} of {} cases right".format(*self.tally)
        if self.score is not None and self.status != "held":
            sign, words = "✓" if self else "◐", f"a score of {self.score:g}%"
        points = ""
        if self.out_of:
            points = f" {self.points} of {count_of(self.out_of, 'point')}."
        return f"{sign} {self.task}: {words}.{points}"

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
        if not name:
            return list(self.details)
        return [*self.details, ("This looks like", f"{name}. {advice}")]
