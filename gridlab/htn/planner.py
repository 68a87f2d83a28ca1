"""The planner, for decompositions that come from written methods or from a model."""

from contextlib import suppress
from typing import Any

from gridlab.errors import InputError, InstructionError
from gridlab.htn.candidates import Sources
from gridlab.htn.plan import HtnPlan
from gridlab.htn.search import OnChange, Search
from gridlab.htn.tree import Node, Task, is_task
from gridlab.htn.trimming import trim
from gridlab.language.request import checked_instruction
from gridlab.llm import model_name
from gridlab.logs import trace_function_calls


class HtnPlanner(Sources):
    """`proposer` is an `Llm`, a `Decomposer`, or None for the written methods alone.

    With `methods_first` it is asked only where no method applies, and otherwise for all but the capabilities.
    It gets `rounds` of up to `candidates` proposals a task. One that scores `good_enough` is tried at once.
    `max_work` counts the tasks opened and closed, and the ways tried.
    """

    @property
    def proposer_name(self) -> str:
        if self.decomposer:
            return self.decomposer.name
        return model_name(None)

    @trace_function_calls
    def plan(self, state: Any, task: Task, *, on_change: OnChange = lambda root: None) -> HtnPlan:
        """`task` is `(name, *arguments)`, words, or a list of tasks. `on_change` sees the tree grow."""
        _check_form(task)
        root = Node(checked_instruction(task) if isinstance(task, str) else task)
        if self.decomposer:
            self.decomposer.begin()
        error = Search(self, root, [state], on_change).run()
        if root.status != "planned":
            return HtnPlan(root, self.domain, error=error)
        self._store_in_library(root)
        understood = ""
        if isinstance(root.task, str):
            with suppress(InstructionError):  # then only a proposer has read it
                understood = self.domain.read_back(state, root.task)
        return HtnPlan(root, self.domain, self._trim_and_verify(root), understood=understood)

    def _trim_and_verify(self, node: Node) -> bool:
        """Trim each outermost proposal that has goals to check. Return whether all of them have."""
        if not node.is_proposed:
            verdicts = [self._trim_and_verify(child) for child in node.children]
            return all(verdicts)
        goals = self.domain.goals_of(node)
        if goals:
            trim(node, self.domain, goals)
        return bool(goals)

    def _store_in_library(self, root: Node) -> None:
        """Store capabilities, as they carry over to other states, which single moves don't."""
        for node in root.walk():
            if self.library is not None and node.is_new_proposal:
                steps = [step.task for step in self.domain.capabilities_in(node)]
                self.library.add(node.label, steps, self.domain.name, situation=self.situation(node.before))


def _check_form(task: object) -> None:
    if isinstance(task, list):
        for each in task:
            _check_form(each)
    elif not is_task(task):
        raise InputError(f"{task!r} is not a task. Write a task as a tuple: (name, *arguments).")
