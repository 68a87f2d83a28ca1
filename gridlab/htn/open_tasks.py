"""Open tasks, for which there is no simulator: the state is words, and a model says how it changes."""

import re
from collections.abc import Iterable
from typing import Any

from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.htn.decomposers import ModelDecomposer, Question
from gridlab.htn.domain import Domain, Typed
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.tree import COMMAND, Task
from gridlab.language.request import checked_instruction
from gridlab.llm import Llm, parse_truth
from gridlab.logs import log_response

_LONGEST_TEXT = 2_000


def shown_command(state: str, text: str, after: str) -> str:
    return after


class _OpenDomain(Domain):
    def __init__(self, abilities: str) -> None:
        super().__init__([shown_command], name="open")
        self._abilities = abilities

    def read(self, state: Any, text: str) -> list[Task]:
        raise InstructionError("an open task has no written methods")

    def translate(self, state: Any, text: str) -> None:
        return None

    def describe_capabilities(self, state: Any) -> str:
        return self._abilities


class _OpenDecomposer(ModelDecomposer):
    def translate(self, question: Question) -> Typed | None:
        if not self.ask("primitive", question, parse_truth):
            return None
        text, after = (self.ask(prompt, question, _short_text) for prompt in ("command", "track"))
        log_response("state_changes", action=question.task, after=after)
        return COMMAND, text, after


def _short_text(reply: str) -> str:
    fenced = re.search(r"```[^\n]*\n(.*?)```", reply, re.DOTALL)
    text = (fenced[1] if fenced else reply).strip()
    if not 0 < len(text) <= _LONGEST_TEXT:
        raise ReplyError(f"The answer must have 1 to {_LONGEST_TEXT:,} characters.")
    return text


def plan_open_task(
    task: str,
    state: str,
    capabilities: str | Iterable[str],
    llm: Llm | None,
    *,
    max_calls: int = 40,
    max_depth: int = 4,
    prompts: dict[str, Any] | None = None,
    **options: Any,
) -> HtnPlan:
    """A plan whose actions are ("shown_command", text, the state after), all in the model's words.

    The model tracks the state and judges the goal, so the plan is never `verified`.
    `options` are those of `HtnPlanner`.
    """
    if llm is None:
        raise InputError("An open task needs a language model: no rule knows its world. Use connect().")
    if isinstance(capabilities, str):
        abilities = capabilities
    else:
        abilities = "\n".join(capabilities)
    if not state.strip() or not abilities.strip():
        raise InputError("An open task needs a state and capabilities, in words.")
    decomposer = _OpenDecomposer(llm, max_calls=max_calls, prompts=prompts)
    domain = _OpenDomain(checked_instruction(abilities))
    planner = HtnPlanner(domain, decomposer, methods_first=False, max_depth=max_depth, **options)
    return planner.plan(checked_instruction(state), task)
