"""Model-labelled instructions for the classroom, and a scorer for anything that reads them."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gridlab.errors import InputError, NoPlanError, ReplyError
from gridlab.language import Request, Stop
from gridlab.language.request import order_of
from gridlab.world import Cell

Answer = Request | Sequence[Cell]
_MAX_PAIRINGS = 10_000


@dataclass(frozen=True)
class LabelledInstruction:
    """`expected` is None where the right answer is to refuse."""

    text: str
    level: str
    language: str
    expected: Request | None

    def accepts(self, answer: Answer | None) -> bool:
        """None or [] is a refusal. Cells are judged as places; a request also by its order and rules."""
        if not answer or self.expected is None:
            return not answer and self.expected is None
        expected = self.expected
        if not isinstance(answer, Request):
            answer = Request(tuple(Stop("", (cell,)) for cell in answer))
            expected = Request(expected.stops)
        if len(answer.stops) != len(expected.stops):
            return False
        if answer.avoid != expected.avoid or answer.home != expected.home:
            return False
        # A pairing gives each stop of the answer an expected stop of its own.
        pairings: list[tuple[int, ...]] = [()]
        for stop in answer.stops:
            cells = set(stop.cells)
            fits = [k for k, right in enumerate(expected.stops) if cells and cells <= set(right.cells)]
            pairings = [(*pairing, k) for pairing in pairings for k in fits if k not in pairing]
            del pairings[_MAX_PAIRINGS:]
        order, right_order = order_of(answer).all_pairs(), order_of(expected).all_pairs()
        return any({(pairing[a], pairing[b]) for a, b in order} == right_order for pairing in pairings)


@dataclass(frozen=True)
class Outcome:
    """`verdict` is "right", "wrong" (an answer, but not the right one), "refused" or "unusable"."""

    instruction: LabelledInstruction
    answer: Answer | None
    verdict: str
    error: str = ""


@dataclass(frozen=True, repr=False)
class Score:
    outcomes: tuple[Outcome, ...]

    def count(self, verdict: str = "right", level: str | None = None) -> int:
        return sum(o.verdict == verdict and level in (None, o.instruction.level) for o in self.outcomes)

    @property
    def accuracy(self) -> float:
        return self.count() / len(self.outcomes)

    def __repr__(self) -> str:
        rest = ", ".join(f"{self.count(verdict)} {verdict}" for verdict in ("wrong", "refused", "unusable"))
        return f"{self.count()} of {len(self.outcomes)} right ({rest})"


def labelled_instructions(split: str = "tuning") -> list[LabelledInstruction]:
    """The "tuning" or the "test" split. Improve a reader on the first; only report on the second."""
    if split not in ("tuning", "test"):
        raise InputError(f"There is no split {split!r}. Use 'tuning' or 'test'.")
    lines = (Path(__file__).parent / "labelled" / f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    instructions = []
    for row in map(json.loads, lines):
        stops = tuple(Stop(f"stop {number}", cells) for number, cells in enumerate(row.get("stops", ())))
        request = Request(stops, row.get("before", ()), row.get("avoid", ()), row.get("home", True))
        expected = None if row.get("refuse") else request
        instructions.append(LabelledInstruction(row["instruction"], row["level"], row["language"], expected))
    return instructions


def score(read: Callable[[str], Answer], instructions: Iterable[LabelledInstruction]) -> Score:
    """Try `read`, such as `planner.read` or `planner.identify_targets`, on each instruction.

    A bad key or a rate limit says nothing about reading, so those errors are raised, not counted.
    """
    outcomes = []
    for instruction in instructions:
        answer, message = None, ""
        try:
            answer = read(instruction.text)
        except NoPlanError as error:
            message = str(error)
        except ReplyError as error:
            outcomes.append(Outcome(instruction, None, "unusable", str(error)))
            continue
        if instruction.accepts(answer):
            verdict = "right"
        elif answer:
            verdict = "wrong"
        else:
            verdict = "refused"
        outcomes.append(Outcome(instruction, answer, verdict, message))
    if not outcomes:
        raise InputError("There are no instructions to score. Pass labelled_instructions().")
    return Score(tuple(outcomes))
