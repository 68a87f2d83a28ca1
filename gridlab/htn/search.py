"""The search in a hierarchical task network (HTN), as in lesson 06.

An *action*, such as ("move", "left"), changes the state. Any other *task*, such as "get the flower", must
be split into subtasks. A *method* is a recipe for that, and each list of subtasks is a *candidate*.

The search splits tasks from first to last, until only actions are left. If an action can't be done, it
*backtracks*: it goes back to the latest task that has another candidate. For example, if "pay" fails after
"take a taxi", it undoes the ride and tries "walk".
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from gridlab.errors import GridlabError, LimitError, NotApplicableError
from gridlab.htn.candidates import Sources, bad_arguments_fail
from gridlab.htn.tree import Candidate, Node, Task
from gridlab.world.cells import MAX_PLAN_STEPS

OnChange = Callable[[Node], object]


class Search:
    """Grows the tree below `root`, until every task in it is split into actions that work.

    The `_ways` functions below are generators. Each time that one yields, it has found a
    way: the tree holds that way, and `_states` ends in the state that it leads to. To backtrack is to ask
    the generator for its next way. Lesson 06 does the same, but yields plans instead of growing a tree.
    """

    def __init__(
        self,
        sources: Sources,
        root: Node,
        history: Sequence[Any],
        on_change: OnChange = lambda root: None,
        done: Sequence[Task] = (),
    ) -> None:
        """For a new plan, `history` is just the current state.

        To plan a half-done task again, it is the states since that task began, and `done` is its finished
        subtasks. `on_change` is called with the root whenever another task begins.
        """
        self._sources = sources
        self._root = root
        self._states = list(history)
        self._on_change = on_change
        self._done = done
        self._work = 0
        # Why the search is backtracking, and for a model's unusable answer, how the model can do better.
        self._reason = ""
        self._advice = ""

    def run(self) -> GridlabError | None:
        """Find the first way. Return the limit or the model's failure that stopped the search, if one did."""
        try:
            is_found = next(self._ways(self._root, depth=0), False)
        except GridlabError as error:
            if isinstance(error, ValueError) and not isinstance(error, LimitError):
                raise  # a mistake in the domain, which its author should see
            for node in self._root.walk():
                if node.status == "planning" or node is self._root:
                    node.fail(str(error))
            return error
        if not is_found:
            self._root.status = "failed"
        return None

    def _ways(self, node: Node, depth: int) -> Iterator[bool]:
        """Yield for each way to do the node's task, starting from the latest state."""
        self._count_work()
        node.begin(self._states[-1])
        self._on_change(self._root)
        if self._sources.domain.is_action(node.task):
            yield from self._ways_for_action(node)
        elif depth < self._sources.max_depth:
            yield from self._ways_by_splitting(node, depth)
        else:
            self._fail(node, f"it is nested past the depth limit of {self._sources.max_depth}")

    def _ways_for_action(self, node: Node) -> Iterator[bool]:
        """An action has one way if its preconditions hold, and none otherwise."""
        node.is_action = True
        try:
            with bad_arguments_fail(node):
                state = self._sources.domain.apply(node.before, tuple(node.task))
        except NotApplicableError as error:
            self._fail(node, str(error))
            return
        self._states.append(state)
        node.succeed(self._states[-1])
        yield True
        self._states.pop()  # we are backtracking, so the action is undone

    def _ways_by_splitting(self, node: Node, depth: int) -> Iterator[bool]:
        """Try each candidate list of subtasks, from the methods, the library and the model in turn."""
        if node is self._root:  # only the root can be half done, so its goal is checked on all the history
            candidates = self._sources.candidates_for_the_rest(node, self._done)
            began_at = 0
        else:
            node.rejected = []
            candidates = self._sources.candidates_for(node)
            began_at = len(self._states) - 1

        rejected_before_chosen = 0
        for candidate in candidates:
            self._count_work()
            rejected_before_chosen = len(node.rejected)
            node.split(candidate)
            for _ in self._ways_in_turn(node.children, depth + 1):
                if self._is_achieved(node, self._states[began_at:]):
                    yield True
            self._note_rejection(node, candidate)
        if node.has_worked:  # it is not to blame, so its last candidate stays chosen, and is not "rejected"
            del node.rejected[rejected_before_chosen:]
        else:
            self._note_that_no_way_is_left(node)

    def _ways_in_turn(self, nodes: list[Node], depth: int) -> Iterator[bool]:
        """Yield for each way to do all these tasks, one after the other.

        This keeps a stack with a generator for each task so far. Lesson 06 recurses instead, but Python
        allows only about 1,000 nested calls, and a walk can have 10,000 moves.
        """
        if not nodes:
            yield True
            return
        stack = [self._ways(nodes[0], depth)]
        while stack:
            has_a_way = next(stack[-1], False)
            if not has_a_way:
                stack.pop()  # backtrack: ask the task before it for another way
            elif len(stack) < len(nodes):
                stack.append(self._ways(nodes[len(stack)], depth))
            else:
                yield True

    def _is_achieved(self, node: Node, states: list[Any]) -> bool:
        """Check the task's goal, now that all its subtasks have a way."""
        self._count_work()
        fault = self._sources.why_not_achieved(node, states)
        if fault:
            node.fail(fault)
            self._reason, self._advice = fault, ""
        else:
            node.succeed(self._states[-1])
        return not fault

    # The rest keeps notes in the tree, so that a person can see what was tried, and a model can be told.

    def _note_rejection(self, node: Node, candidate: Candidate) -> None:
        reason = self._reason
        if node.has_worked:  # so what failed was a later task
            reason = f"later, {reason}"
        node.rejected.append(replace(candidate, reason=reason, advice=self._advice))

    def _note_that_no_way_is_left(self, node: Node) -> None:
        if node.chosen:
            node.fail(self._reason)
        elif node.rejected:  # no method applied, and no proposal could be used
            self._fail(node, node.rejected[-1].reason, node.rejected[-1].advice)
        else:
            self._fail(node, "there is no way to do it")

    def _fail(self, node: Node, reason: str, advice: str = "") -> None:
        node.fail(reason)
        self._reason, self._advice = f"{node.label}: {reason}", advice

    def _count_work(self) -> None:
        self._work += 1
        if self._work > self._sources.max_work:
            raise LimitError(
                f"Planning is past its work budget of {self._sources.max_work:,}.",
                advice="Raise max_work.",
                command_advice="Ask for less.",
            )
        if len(self._states) > MAX_PLAN_STEPS + 1:
            raise LimitError(f"The plan is over the limit of {MAX_PLAN_STEPS:,} steps. Ask for less.")
