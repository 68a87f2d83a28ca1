"""Who suggests plans to the repair loop: a model, or a search that learns only from being refused."""

import json
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from gridlab._prompts import Prompt, filled
from gridlab.errors import LimitError, NoPlanError, ReplyError
from gridlab.llm import (
    PLAN_TOOL_NAME,
    Llm,
    Message,
    Reply,
    Tool,
    arguments_of,
    calls_in,
    model_name,
    sent_back,
)
from gridlab.verify._paths import PROMPTS
from gridlab.verify._steps import CutOff
from gridlab.verify._verdict import Verdict

State = TypeVar("State", bound=Hashable)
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


class BaselineProposer(Generic[State]):
    """The shortest way to a goal, by breadth-first search. It knows none of the rules.

    Told that a step is wrong, it never again takes that step from that state. That can bar a step
    which would be fine later in a plan, so it may give up although a plan exists.
    `moves(state)` gives each possible step as text, with the state that it leads to.
    """

    name = model_name(None)

    def __init__(
        self,
        start: State,
        moves: Callable[[State], Iterable[tuple[str, State]]],
        is_goal: Callable[[State], bool],
        *,
        max_states: int = 100_000,
    ) -> None:
        self._start, self._moves, self._is_goal, self._max_states = start, moves, is_goal, max_states

    def propose(self, rounds: Sequence[Round]) -> str:
        if rounds and rounds[-1].verdict.step == 0:
            raise NoPlanError("The start itself breaks a rule, so no plan can help. Change the rule.")
        barred = {self._failing_step(attempt) for attempt in rounds}
        came_from: dict[State, tuple[State, str] | None] = {self._start: None}
        queue = deque([self._start])
        while queue:
            if len(came_from) - len(queue) >= self._max_states:
                raise LimitError(
                    f"The baseline's search is past its limit of {self._max_states:,} states. Use a model."
                )
            state = queue.popleft()
            if self._is_goal(state) and (state, None) not in barred:
                steps = []
                while link := came_from[state]:
                    state, step = link
                    steps.append(step)
                return "\n".join(reversed(steps))
            for step, following in self._moves(state):
                if following not in came_from and (state, step) not in barred:
                    came_from[following] = state, step
                    queue.append(following)
        raise NoPlanError(
            "The baseline has no plan left that avoids every refused step. One may exist all the same."
        )

    def _failing_step(self, attempt: Round) -> tuple[State, str | None] | None:
        """The step that failed or, if the plan stopped short, its last one. None stands for stopping."""
        steps = attempt.reply.splitlines()[: attempt.verdict.step]
        state = self._start
        for step in steps[:-1]:
            following = dict(self._moves(state))
            if step not in following:  # somebody else's attempt
                return None
            state = following[step]
        return state, steps[-1] if steps else None
