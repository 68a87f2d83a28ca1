"""The planner, for decompositions that come from written methods or from a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gridlab.errors import InputError, InstructionError
from gridlab.htn.candidates import Sources
from gridlab.htn.domain import Domain
from gridlab.htn.plan import HtnPlan
from gridlab.htn.search import OnChange, Search
from gridlab.htn.tree import Node, Task, is_task
from gridlab.language.request import checked_instruction
from gridlab.llm import model_name
from gridlab.logs import trace_function_calls

_MOST_CHECKS = 200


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
            _trim(node, self.domain, goals)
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


def _trim(root: Node, domain: Domain, goals: Sequence[Task]) -> None:
    """Mark the actions that lead back to where they began as trimmed, if the goals hold without them."""
    steps = root.steps()
    states = domain.states_along(root.before, steps)
    try:
        set(states)
    except TypeError:  # finding a repeat among unhashable states would take quadratic time
        return
    start = checks = 0
    while checks < _MOST_CHECKS:
        places = _first_repeat(states, start)
        if not places:
            break
        start = places[0]
        for end in reversed(places[1:]):  # the longest loop first
            checks += 1
            shorter = steps[:start] + steps[end:]
            shorter_states = domain.states_along(root.before, shorter)
            if not domain.unachieved(goals, shorter_states):
                steps, states = shorter, shorter_states
                break
        start += 1
    for step in set(root.steps()) - set(steps):
        step.status = "trimmed"
    _update_states(root, root.before)


def _first_repeat(states: list[Any], start: int) -> list[int]:
    """Return all the places of the first state from `start` on that comes again, or an empty list."""
    places = defaultdict(list)
    for place in range(start, len(states)):
        places[states[place]].append(place)
    return next((found for found in places.values() if len(found) > 1), [])


def _update_states(node: Node, state: Any) -> Any:
    """Set `before` and `after` in this part of the tree, and return the state after it."""
    node.before = state
    for child in node.children:
        state = _update_states(child, state)
    if node.children and all(child.status == "trimmed" for child in node.children):
        node.status = "trimmed"
    if not node.is_action or node.status == "trimmed":
        node.after = state
    return node.after
