"""The planner, for decompositions that come from written methods or from a model."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from gridlab.errors import InputError, InstructionError, ReplyError
from gridlab.htn.candidates import EXACT_REPEAT, Sources
from gridlab.htn.decomposers import Decomposer, ModelDecomposer, Question
from gridlab.htn.domain import Domain, Typed
from gridlab.htn.library import PlanLibrary
from gridlab.htn.plan import HtnPlan
from gridlab.htn.search import Search
from gridlab.htn.tree import COMMAND, Node, Task
from gridlab.htn.trimming import trim
from gridlab.language.request import checked_instruction
from gridlab.llm import Llm, model_name, parse_truth
from gridlab.logs import log_response, trace_function_calls

DEEPEST = 200
OnChange = Callable[[Node], object] | None


class HtnPlanner:
    """`proposer` is an `Llm`, a `Decomposer`, or None for the written methods alone.

    With `methods_first` it is asked only where no method applies, and otherwise for all but the capabilities.
    It gets `rounds` of up to `candidates` proposals a task. One that scores `good_enough` is tried at once.
    `max_work` counts the tasks opened and closed, and the ways tried.
    """

    def __init__(
        self,
        domain: Domain,
        proposer: Llm | Decomposer | None = None,
        *,
        library: PlanLibrary | None = None,
        methods_first: bool = True,
        candidates: int = 3,
        rounds: int = 2,
        good_enough: float = 0.8,
        max_depth: int = 30,
        max_work: int = 50_000,
    ) -> None:
        if not isinstance(domain, Domain) or not isinstance(proposer, Llm | Decomposer | None):
            raise InputError("Build a planner like this: HtnPlanner(Domain(actions, methods), connect()).")
        if min(candidates, rounds, max_depth, max_work) < 1 or max_depth > DEEPEST:
            raise InputError(f"Each limit must be at least 1, and max_depth at most {DEEPEST}.")
        self.domain, self.library = domain, library
        self.decomposer = ModelDecomposer(proposer) if isinstance(proposer, Llm) else proposer
        self.sources = Sources(
            domain,
            self.decomposer,
            library,
            methods_first,
            candidates,
            rounds,
            good_enough,
            max_depth,
            max_work,
        )

    @property
    def proposer_name(self) -> str:
        if self.decomposer:
            return self.decomposer.name
        return model_name(None)

    @trace_function_calls
    def plan(self, state: Any, task: Task, *, on_change: OnChange = None) -> HtnPlan:
        """`task` is `(name, *arguments)`, words, or a list of tasks. `on_change` sees the tree grow."""
        root = Node(checked_instruction(task) if isinstance(task, str) else task)
        if self.decomposer:
            self.decomposer.begin()
        error = Search(self.sources, root, [state], on_change).run()
        if root.status != "planned":
            return HtnPlan(root, self.domain, error=error)
        self._store_in_library(root)
        verified = self._trim_and_verify(root)
        return HtnPlan(root, self.domain, verified, understood=self._understood(state, root.task))

    def _understood(self, state: Any, task: Task) -> str:
        if isinstance(task, str):
            with suppress(InstructionError):  # then only a proposer has read it
                return self.domain.read_back(state, task)
        return ""

    def _trim_and_verify(self, node: Node) -> bool:
        """Trim each outermost proposal that has goals to check. Return whether all of them have."""
        if not node.is_proposed:
            verdicts = [self._trim_and_verify(child) for child in node.children]
            return all(verdicts)
        goals = self.sources.goals_of(node)
        if goals:
            trim(node, self.domain, goals)
        return bool(goals)

    def _store_in_library(self, root: Node) -> None:
        if self.library is None:
            return
        for node in root.walk():
            if node.chosen and node.is_proposed and node.chosen.source != EXACT_REPEAT:
                situation = self.sources.situation(node.before)
                self.library.add(node.label, self._steps(node), self.domain.name, situation=situation)

    def _steps(self, node: Node) -> Iterator[Typed]:
        """Capabilities such as go_to(the dog) carry over to other states, which single moves don't."""
        for child in node.children:
            if child.is_action or self.domain.is_capability(child.task):
                yield tuple(child.task)
            else:
                yield from self._steps(child)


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
    on_change: OnChange = None,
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
    return planner.plan(checked_instruction(state), task, on_change=on_change)
