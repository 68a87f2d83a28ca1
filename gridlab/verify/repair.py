"""The repair loop: propose a plan, verify it, and feed the failure back to the proposer."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Protocol, Self

from gridlab.errors import GridlabError, InputError, LimitError, NoPlanError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.llm import Llm, Message, Reply, Tool, model_name
from gridlab.llm.base import sent_back
from gridlab.llm.calls import arguments_of, calls_in
from gridlab.llm.recording import PLAN_TOOL_NAME
from gridlab.text import count_of
from gridlab.verify.search import BreadthFirst, State
from gridlab.verify.specification import PROMPTS
from gridlab.verify.steps import CutOff
from gridlab.verify.verdict import CUT_OFF, Verdict, Verifier

_LONGEST_ECHO = 4_000  # characters of a refused plan that go back to the model
_ROUNDS_ECHOED = 4  # so that a long repair doesn't outgrow the model's limits
_PLAN_TOOL = Tool(
    PLAN_TOOL_NAME,
    "Report the whole plan. Each item of steps is one step, and nothing else.",
    {
        "type": "object",
        "properties": {"steps": {"type": "array", "items": {"type": "string"}}},
        "required": ["steps"],
    },
    required=True,
)


@dataclass(frozen=True)
class Round:
    """One attempt: who made it, the text as it came, and the earliest failure in it."""

    proposer: str
    reply: str
    verdict: Verdict


class Proposer(Protocol):
    name: str

    def propose(self, rounds: Sequence[Round]) -> str:
        """A plan as text, given the attempts so far."""


class ModelProposer:
    """Asks a model for a plan, and then tells it what was wrong.

    A model that takes tools is asked for a function call, whose arguments are the plan.
    `prompt` is the first prompt: a text or the `Path` of a file, in which `{problem}` is filled in.
    """

    def __init__(self, llm: Llm, problem: str, prompt: Prompt = None) -> None:
        self.llm, self.name = llm, llm.name
        self.first_prompt = filled(prompt, PROMPTS / "first_prompt_plan.txt", problem=problem)

    def propose(self, rounds: Sequence[Round]) -> str:
        messages: list[Message] = [{"role": "user", "content": self.first_prompt}]
        for attempt in rounds[-_ROUNDS_ECHOED:]:
            feedback = filled(None, PROMPTS / "repair.txt", reason=attempt.verdict.reason)
            messages += sent_back(attempt.reply, feedback, _LONGEST_ECHO)
        reply = self.llm.chat(messages, [_PLAN_TOOL] if self.llm.supports_tools else [])
        if reply.cut_off or reply.broken:
            return CutOff(reply.text)
        return _plan_text(reply)


def _plan_text(reply: Reply) -> str:
    """Return the arguments of the reply's call as JSON. Any other reply goes to the verifier as it is."""
    with suppress(ReplyError):
        calls = calls_in(reply, [_PLAN_TOOL.name])
        if len(calls) == 1 and calls[0].name == _PLAN_TOOL.name:
            return json.dumps(arguments_of(calls[0], _PLAN_TOOL.parameters), ensure_ascii=False)
    return str(reply)


@dataclass
class BaselineProposer(Generic[State]):
    """The shortest way to a goal, by breadth-first search. It knows none of the rules.

    Told that a step is wrong, it never again takes that step from that state. That can bar a step
    which would be fine later in a plan, so it may give up although a plan exists.
    `moves(state)` gives each possible step as text, with the state that it leads to.
    """

    start: State
    moves: Callable[[State], Iterable[tuple[str, State]]]
    is_goal: Callable[[State], bool]
    max_states: int = 100_000
    name = model_name(None)

    def propose(self, rounds: Sequence[Round]) -> str:
        if rounds and rounds[-1].verdict.step == 0:
            raise NoPlanError("The start itself breaks a rule, so no plan can help. Change the rule.")
        barred = {self._failing_step(attempt) for attempt in rounds}

        def allowed_moves(state: State) -> Iterator[tuple[str, State]]:
            return ((step, following) for step, following in self.moves(state) if (state, step) not in barred)

        search = BreadthFirst(self.start, allowed_moves)
        for count, state in enumerate(search):
            if count >= self.max_states:
                raise LimitError(
                    f"The baseline's search is past its limit of {self.max_states:,} states. Use a model."
                )
            if self.is_goal(state) and (state, None) not in barred:
                return "\n".join(search.moves_to(state))
        raise NoPlanError(
            "The baseline has no plan left that avoids every refused step. One may exist all the same."
        )

    def _failing_step(self, attempt: Round) -> tuple[State, str | None] | None:
        """The step that failed or, if the plan stopped short, its last one. None stands for stopping."""
        steps = attempt.reply.splitlines()[: attempt.verdict.step]
        state = self.start
        for step in steps[:-1]:
            following = dict(self.moves(state))
            if step not in following:  # somebody else's attempt
                return None
            state = following[step]
        if not steps:
            return state, None
        return state, steps[-1]


MAX_ROUNDS = 100


class RepairLoop:
    """Each plan goes to all the verifiers, and the earliest failure goes back. `rounds` keeps every attempt.

    `error` is what stopped a proposer, such as a rate limit; `run` can then be called again.
    """

    def __init__(self, verifiers: Verifier | Iterable[Verifier], *, max_rounds: int = 5) -> None:
        if not isinstance(verifiers, Iterable):
            verifiers = [verifiers]
        self.verifiers = list(verifiers)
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
            verdict = CUT_OFF
            if not isinstance(reply, CutOff):
                verdict = min((each.verify(reply) for each in self.verifiers), key=_earliest_failure_first)
        except LimitError as error:
            verdict = Verdict("unknown", None, str(error))
        self.rounds, self.error = (*self.rounds, Round(proposer, reply, verdict)), None
        return verdict

    def run(self, proposer: Proposer) -> Self:
        """Play the rounds that are left."""
        try:
            while not self.finished:
                self.submit(proposer.propose(list(self.rounds)), proposer.name)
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
