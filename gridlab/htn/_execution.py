"""Doing a plan in a world that may disagree with it."""

from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

from gridlab._words import count_of
from gridlab.errors import GridlabError, InputError, LimitError, NoPlanError, NotApplicableError
from gridlab.htn._domain import Typed
from gridlab.htn._plan import HtnPlan
from gridlab.htn._planner import HtnPlanner
from gridlab.htn._search import Search
from gridlab.htn._states import same_state
from gridlab.htn._tree import Candidate, Node, task_text
from gridlab.htn._trimming import replay
from gridlab.logs import log_response


@dataclass(frozen=True)
class Replanning:
    """After `steps` actions, `reason` made `task` be planned anew."""

    steps: int
    task: str
    reason: str


class HtnExecution:
    """`observe()` gives the real state, and `perform(action)` does an action or raises a GridlabError.

    When an action fails or leads elsewhere, or a task ends unachieved, the smallest task around it that
    can be is planned anew. What is done stays in `tree`. `states` are those really passed through.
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
        self._sources, self._max_replans = planner._sources, max_replans
        self._observe: Callable[[], Any] = lambda: deepcopy(observe())  # it may give one live object
        self._perform = perform
        self._plan = replace(plan, tree=plan.tree.copy())
        self._stuck = ""
        self.tree, self.states = self._plan.tree, [self._observe()]
        self.replans: list[Replanning] = []
        self._began: dict[Node, int] = {}
        self._agenda = deque(_unfinished(self.tree))
        self._trouble: tuple[Node, str] | None = None
        self._close_tasks()

    @property
    def plan(self) -> HtnPlan:
        """The plan as it stands now, in the world as it is now."""
        verified = self._plan.verified and not self._stuck
        return replace(self._plan, verified=verified, stuck=self._stuck, latest=self._observe())

    @property
    def finished(self) -> bool:
        return not self._agenda

    @property
    def current(self) -> Node | None:
        """The next action."""
        return next((node for node in self._agenda if node.is_action), None)

    @property
    def ahead(self) -> list[Typed]:
        return [tuple(node.task) for node in self._agenda if node.is_action]

    def step(self) -> None:
        """Do one action, or re-plan. Raises if no task can be planned anew; mend the world, and go on."""
        if self.finished:
            return
        known, self.states[-1] = self.states[-1], self._observe()
        if not self._trouble and not same_state(known, self.states[-1]):
            self._look_ahead()
        if not self._trouble:
            self._act(self._agenda[0])
            self._close_tasks()
        if self._trouble:
            try:
                self._replan(*self._trouble)
            except GridlabError as error:
                self._stuck = str(error)
                raise
            self._stuck = ""
            self._close_tasks()

    def run(self) -> Self:
        while not self.finished:
            self.step()
        return self

    def __repr__(self) -> str:
        return f"<HtnExecution: actions: {len(self.states) - 1}, re-plans: {len(self.replans)}>"

    def _repr_html_(self) -> str:
        return self.plan._repr_html_()

    def _act(self, node: Node) -> None:
        domain, state, action = self._sources.domain, self.states[-1], tuple(node.task)
        if node.parent and node.parent not in self._began and self._is_stale(node.parent):
            return
        self._begin(node)
        try:
            expected = domain.apply(state, action)
            self._perform(action)
        except GridlabError as error:
            self._fail(node, f"{node.label}: {error}")
            return
        self.states.append(self._observe())
        node.before, node.after = state, self.states[-1]
        log_response("state_changes", action=node.label, after=domain.summarise(node.after))
        if same_state(node.after, expected):
            self._agenda.popleft().status = "done"
        else:
            self._fail(node, f"{node.label} led elsewhere: {domain.summarise(node.after)}")

    def _look_ahead(self) -> None:
        """After an edit, actions may all work and yet miss a goal, as by crossing a cell now banned."""
        states = list(self.states)
        for node in self._agenda:
            if node.is_action:
                try:
                    states.append(self._sources.domain.apply(states[-1], tuple(node.task)))
                except NotApplicableError:
                    return
            elif node in self._began and (missed := self._missed(node, states)):
                self._fail(node, f"the steps would no longer achieve {task_text(missed)}")
                return

    def _missed(self, node: Node, states: list[Any]) -> Typed | None:
        # A task that trimming has cut into only has to serve the task above it.
        inner = not node.advised or any(above.advised for above in node.ancestors())
        if inner and any(below.status == "trimmed" for below in node.walk()):
            return None
        tasks = self._sources.meaning(node) if node.advised or isinstance(node.task, tuple) else None
        return self._sources.domain.unachieved(tasks, states[self._began[node] :]) if tasks else None

    def _is_stale(self, task: Node) -> bool:
        """After a re-plan or an edit, the next run of actions may no longer fit. Don't walk it blindly."""
        state, domain = self.states[-1], self._sources.domain
        if same_state(task.before, state) or not all(child.is_action for child in task.children):
            return False
        try:
            states = replay(domain, state, task.steps())
            if domain.can_check([task.task]) and domain.unachieved([task.task], states):
                raise NotApplicableError("its steps would miss it from here")
        except NotApplicableError as error:
            self._begin(task)
            self._fail(task, f"{task.label} no longer fits: {error}")
        return self._trouble is not None

    def _begin(self, node: Node) -> None:
        for task in (node, *node.ancestors()):
            if task not in self._began:
                self._began[task], task.before = len(self.states) - 1, self.states[-1]

    def _close_tasks(self) -> None:
        while self._agenda and not self._trouble and not (node := self._agenda[0]).is_action:
            self._begin(node)
            if missed := self._missed(node, self.states):
                self._fail(node, f"the steps are done, but {task_text(missed)} is not achieved")
            else:
                node.after, self._agenda.popleft().status = self.states[-1], "done"

    def _fail(self, node: Node, reason: str) -> None:
        node.status, node.reason, self._trouble = "failed", reason, (node, reason)

    def _replan(self, failed: Node, reason: str) -> None:
        if len(self.replans) >= self._max_replans:
            limit = count_of(self._max_replans, "re-plan")
            raise LimitError(f"Execution is past the limit of {limit}. Last: {reason}")
        cause = reason
        for task in [*([] if failed.is_action else [failed]), *failed.ancestors()]:
            tried = replace(task.chosen or Candidate(""), reason=cause)
            fresh = Node(task.task, task.parent, rejected=[tried])
            done = [child.task for child in task.children if child.status == "done" and not child.is_action]
            if error := Search(self._sources, fresh, self.states[self._began[task] :], done=done).run():
                raise error
            # Starting the task afresh with nothing to do would pass off a missed goal as achieved.
            overlooks = task is not failed and not failed.is_action and self._agenda[0] is failed
            if fresh.status == "planned" and (fresh.steps() or not overlooks):
                self._graft(task, fresh, reason)
                return
            cause = fresh.reason or cause
        raise NoPlanError(f"Stuck. {reason.rstrip('.')}. No other plan: {cause.rstrip('.')}.")

    def _graft(self, task: Node, fresh: Node, reason: str) -> None:
        for node in task.walk():
            node.children = [child for child in node.children if child in self._began]
            if node is not task and node.status == "planned":
                node.status, node.reason = "failed", reason
        for child in fresh.children:
            child.parent = task
        task.children, task.rejected = task.children + fresh.children, task.rejected + fresh.rejected
        task.status, task.reason, task.chosen, task.advised = "planned", "", fresh.chosen, fresh.advised
        unchecked = any(node.advised and not self._sources.meaning(node) for node in fresh.walk())
        checked_above = any(
            node.advised for node in (fresh, *task.ancestors()) if self._sources.meaning(node)
        )
        self._plan = replace(self._plan, verified=self._plan.verified and (checked_above or not unchecked))
        self.replans.append(Replanning(len(self.states) - 1, task.label, reason))
        log_response("replanning", task=task.label, reason=reason)
        self._agenda, self._trouble = deque(_unfinished(self.tree)), None


def _unfinished(node: Node) -> Iterator[Node]:
    """Each task after its subtasks."""
    if node.status == "planned":
        for child in node.children:
            yield from _unfinished(child)
        yield node
