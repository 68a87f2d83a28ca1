"""Propose, verify, feed the failure back. It ends in a verified plan or an explicit failure."""

from collections.abc import Iterable
from typing import Self

from gridlab._words import count_of
from gridlab.errors import GridlabError, InputError, LimitError
from gridlab.llm import accepted_answers
from gridlab.verify._proposers import Proposer, Round
from gridlab.verify._steps import CutOff
from gridlab.verify._verdict import CUT_OFF, Verdict, Verifier

MAX_ROUNDS = 100


class RepairLoop:
    """Each plan goes to all the verifiers, and the earliest failure goes back. `rounds` keeps every attempt.

    `error` is what stopped a proposer, such as a rate limit; `run` can then be called again.
    """

    def __init__(self, verifiers: Verifier | Iterable[Verifier], *, max_rounds: int = 5) -> None:
        self.verifiers = list(verifiers) if isinstance(verifiers, Iterable) else [verifiers]
        if not self.verifiers or not 1 <= max_rounds <= MAX_ROUNDS:
            raise InputError(f"A repair loop needs a verifier, and max_rounds from 1 to {MAX_ROUNDS}.")
        self.max_rounds = max_rounds
        self.rounds: tuple[Round, ...] = ()
        self.error: GridlabError | None = None

    @property
    def ok(self) -> bool:
        return bool(self.rounds and self.rounds[-1].verdict)

    @property
    def plan(self) -> str | None:
        """The verified steps, one a line, without the text round them. None unless a plan was verified."""
        if not self.ok:
            return None
        last = self.rounds[-1]
        return "\n".join(last.verdict.steps) or last.reply  # a verifier of your own may list no steps

    @property
    def finished(self) -> bool:
        hopeless = bool(self.rounds) and not self.rounds[-1].verdict.conclusive
        return self.ok or hopeless or len(self.rounds) >= self.max_rounds

    @property
    def outcome(self) -> str:
        rounds = count_of(len(self.rounds), "round")
        if self.ok:
            return f"Verified in round {len(self.rounds)}."
        if self.error or self.finished:
            return f"No verified plan after {rounds}. {self.error or self.rounds[-1].verdict.reason}"
        return f"No verified plan yet, after {rounds} of {self.max_rounds}."

    def submit(self, reply: str, proposer: str = "you") -> Verdict:
        """Play one round by hand."""
        if self.finished:
            raise InputError(f"This loop has ended: {self.outcome} Make a new RepairLoop.")
        try:
            verdicts = (verifier.verify(reply) for verifier in self.verifiers)
            verdict = CUT_OFF if isinstance(reply, CutOff) else min(verdicts, key=_earliest_failure_first)
        except LimitError as error:
            verdict = Verdict("unknown", None, str(error))
        self.rounds, self.error = (*self.rounds, Round(proposer, reply, verdict)), None
        return verdict

    def run(self, proposer: Proposer) -> Self:
        """Play the rounds that are left."""

        def check(reply: str) -> Round | None:
            self.submit(reply, proposer.name)
            return None if self.finished else self.rounds[-1]

        left = 0 if self.finished else self.max_rounds - len(self.rounds)
        try:
            next(accepted_answers(proposer.propose, check, list(self.rounds), left), None)
        except GridlabError as error:
            self.error = error
        return self

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = []
        for number, attempt in enumerate(self.rounds, 1):
            lines.append(f"Round {number} ({attempt.proposer}): {attempt.verdict.reason}")
            lines.append(f"    {attempt.verdict.steps_read}")
        return "\n".join([*lines, self.outcome])


def _earliest_failure_first(verdict: Verdict) -> tuple[bool, bool, float]:
    return verdict.ok, verdict.conclusive, float("inf") if verdict.step is None else verdict.step
