"""Doing a plan in a world that may disagree with it, as lesson 06's `act` does."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

from gridlab.errors import GridlabError, InputError, LimitError, NoPlanError, NotApplicableError
from gridlab.htn.domain import Typed, same_state
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner
from gridlab.htn.search import Search
from gridlab.htn.tree import Candidate, Node
from gridlab.logs import log_response
from gridlab.text import count_of


@dataclass(frozen=True)
class Replanning:
    """After `steps` actions, `task` was planned again because of `reason`."""

    steps: int
    task: str
    reason: str


class HtnExecution:
    """`observe()` gives the real state, and `perform(action)` does an action or raises a GridlabError.

    When an action fails or leads elsewhere, or a task ends unachieved, the smallest task around it that
    still has a plan is planned again. What is done stays in `tree`. `states` are those really passed through.
    """

    def __init__(
        self,
        planner: HtnPlanner,
        plan: HtnPlan,
        observe: Callable[[], Any],
        perform: Callable[[Typed], object],
        *,
        max_replans: int = 20,
    ) -> None:
        if not plan.ok:
            raise InputError(f"There is nothing to execute. {plan.reason}")
        self._planner, self._domain = planner, planner.domain
        self._observe: Callable[[], Any] = lambda: deepcopy(observe())  # it may give one live object
        self._perform = perform
        self._max_replans = max_replans
        self._plan = replace(plan, tree=plan.tree.copy())
        self.tree = self._plan.tree
        self.states = [self._observe()]
        self.replans: list[Replanning] = []
        self._agenda = deque(_unfinished(self.tree))  # the actions to do, and the tasks to finish, in turn
        self._first_state: dict[Node, int] = {}  # of each task that has begun, as a place in `states`
        self._failed: Node | None = None  # the task or action whose failure isn't repaired yet
        self._stuck = ""
        with suppress(GridlabError):  # the first step will raise it
            self._go_on()

    def run(self) -> Self:
        while not self.finished:
            self.step()
        return self

    def step(self) -> None:
        """Do one action, or plan again. If there is no other plan it raises, until the world is fixed."""
        if self.finished:
            return
        known_state = self.states[-1]
        self.states[-1] = self._observe()
        if self.current and not same_state(known_state, self.states[-1]):
            self._check_the_goals_ahead()
        if self.current and self.current.parent:
            self._check_before_beginning(self.current.parent)
        if self.current:
            self._do_action(self.current)
        self._go_on()

    @property
    def current(self) -> Node | None:
        """The action that is due, or None if the execution is finished or stuck."""
        if self._agenda and self._agenda[0].is_action and not self._failed:
            return self._agenda[0]
        return None

    @property
    def steps(self) -> int:
        return len(self.states) - 1

    @property
    def finished(self) -> bool:
        return not self._agenda

    @property
    def ahead(self) -> list[Typed]:
        """The actions that are still to be done."""
        return [tuple(node.task) for node in _unfinished(self.tree) if node.is_action]

    @property
    def plan(self) -> HtnPlan:
        """The plan as it stands now, in the world as it is now."""
        verified = self._plan.verified and not self._stuck
        return replace(self._plan, verified=verified, stuck=self._stuck, latest=self._observe())

    def __repr__(self) -> str:
        return f"<HtnExecution: actions: {self.steps}, re-plans: {len(self.replans)}>"

    def _repr_html_(self) -> str:
        return self.plan._repr_html_()

    # Acting

    def _go_on(self) -> None:
        """Finish tasks and repair failures, until the next action is due."""
        self._stuck = ""
        try:
            while self._agenda and not self.current:
                if self._failed:
                    self._repair(self._failed)
                else:
                    self._finish(self._agenda[0])
        except GridlabError as error:
            self._stuck = str(error)
            raise

    def _do_action(self, node: Node) -> None:
        self._begin(node)
        try:
            expected = self._domain.apply(node.before, tuple(node.task))
            self._perform(tuple(node.task))
        except GridlabError as error:
            self._fail(node, f"{node.label}: {error}")
            return
        node.after = self._observe()
        self.states.append(node.after)
        summary = self._domain.summarise(node.after)
        log_response("state_changes", action=node.label, after=summary)
        if same_state(node.after, expected):
            self._succeed(node)
        else:
            self._fail(node, f"{node.label} led elsewhere: {summary}")

    def _begin(self, node: Node) -> None:
        for task in (node, *node.ancestors()):
            if task not in self._first_state:
                self._first_state[task] = self.steps
                task.before = self.states[-1]

    def _finish(self, task: Node) -> None:
        self._begin(task)
        missed = self._missed_goal(task, self.states)
        if missed:
            self._fail(task, f"the steps are done, but {missed} is not achieved")
        else:
            self._succeed(task)

    def _succeed(self, node: Node) -> None:
        node.status, node.after = "done", self.states[-1]
        self._agenda.popleft()

    def _fail(self, node: Node, reason: str) -> None:
        node.fail(reason)
        self._failed = node

    # Planning again

    def _repair(self, failed: Node) -> None:
        """Plan the smallest task round the failure again that still has a plan, or raise NoPlanError."""
        if len(self.replans) >= self._max_replans:
            limit = count_of(self._max_replans, "re-plan")
            raise LimitError(f"Execution is past the limit of {limit}. Last: {failed.reason}")
        reason = why_no_plan = failed.reason
        has_ended = not failed.is_action and all(step.status == "done" for step in failed.steps())
        for task in (failed, *failed.ancestors()):
            if task.is_action:
                continue
            fresh = self._plan_the_rest(task, why_no_plan)
            # If a subtask has ended with its goal missed, a plan with nothing to do would hide that.
            hides_the_failure = has_ended and task is not failed and not fresh.steps()
            if fresh.has_worked and not hides_the_failure:
                self.replans.append(Replanning(self.steps, task.label, reason))
                log_response("replanning", task=task.label, reason=reason)
                self._replace_the_rest(task, fresh, reason)
                self._agenda, self._failed = deque(_unfinished(self.tree)), None
                return
            why_no_plan = fresh.reason or why_no_plan
        raise NoPlanError(f"Stuck. {reason.rstrip('.')}. No other plan: {why_no_plan.rstrip('.')}.")

    def _plan_the_rest(self, task: Node, reason: str) -> Node:
        """Return a new tree for what is left of the task, whose chosen way has failed for this reason."""
        tried = replace(task.chosen or Candidate(""), reason=reason)
        fresh = Node(task.task, task.parent, rejected=[tried])
        done = [child.task for child in task.children if child.status == "done" and not child.is_action]
        error = Search(self._planner, fresh, self.states[self._first_state[task] :], done=done).run()
        if error:
            raise error
        return fresh

    def _replace_the_rest(self, task: Node, fresh: Node, reason: str) -> None:
        """Keep the part of the task that has begun, and add the fresh plan after it."""
        for node in task.walk():
            node.children = [child for child in node.children if child in self._first_state]
            if node is not task and node.status == "planned":
                node.fail(reason)
        for child in fresh.children:
            child.parent = task
        task.children += fresh.children
        task.rejected += fresh.rejected
        task.chosen = fresh.chosen
        task.succeed(task.after)

        goals_of = self._domain.goals_of
        has_unchecked_proposal = any(node.is_proposed and not goals_of(node) for node in fresh.walk())
        is_checked_above = any(node.is_proposed and goals_of(node) for node in (fresh, *task.ancestors()))
        if has_unchecked_proposal and not is_checked_above:
            self._plan = replace(self._plan, verified=False)

    # Noticing a failure before it happens

    def _check_the_goals_ahead(self) -> None:
        """After an edit, actions may all work and yet miss a goal, as by crossing a newly banned cell."""
        states = list(self.states)
        for node in self._agenda:
            if node.is_action:
                try:
                    states.append(self._domain.apply(states[-1], tuple(node.task)))
                except NotApplicableError:
                    return  # that action will fail by itself
            elif node in self._first_state:
                missed = self._missed_goal(node, states)
                if missed:
                    self._fail(node, f"the steps would no longer achieve {missed}")
                    return

    def _check_before_beginning(self, task: Node) -> None:
        """Before a run of actions begins in another state than was planned, check that it still works."""
        if task in self._first_state or same_state(task.before, self.states[-1]):
            return
        if not all(child.is_action for child in task.children):
            return
        try:
            states = self._domain.states_along(self.states[-1], task.steps())
            if isinstance(task.task, tuple) and self._domain.missed_goal(task, states):
                raise NotApplicableError("its steps would miss it from here")
        except NotApplicableError as error:
            self._begin(task)
            self._fail(task, f"{task.label} no longer fits: {error}")

    def _missed_goal(self, task: Node, states: list[Any]) -> str:
        # Trimming keeps only the goal of the outermost proposal, so a trimmed part of it isn't checked.
        is_outermost_proposal = task.is_proposed and not task.is_inside_a_proposal
        if not is_outermost_proposal and any(node.status == "trimmed" for node in task.walk()):
            return ""
        return self._domain.missed_goal(task, states[self._first_state[task] :])


def _unfinished(node: Node) -> Iterator[Node]:
    """Yield the tasks and actions that are still to be done, each task after its subtasks."""
    if node.status == "planned":
        for child in node.children:
            yield from _unfinished(child)
        yield node
