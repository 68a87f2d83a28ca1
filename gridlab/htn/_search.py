"""Depth-first decomposition with backtracking. It keeps its own stack, so long plans need no recursion."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from gridlab.errors import GridlabError, LimitError, NotApplicableError, ReplyError
from gridlab.htn._candidates import REPEAT, Candidates, Sources
from gridlab.htn._decomposers import Question
from gridlab.htn._tree import Candidate, Node, Task, task_text
from gridlab.verify import MAX_PLAN_STEPS

# What is left to do, as a linked list that choices share. A node stands in it twice: to be opened,
# with None, and to be closed, with the place in the trace where it began.
Agenda = tuple[Node, int | None, "Agenda"] | None


@dataclass
class _Choice:
    node: Node
    candidates: Candidates
    rest: Agenda
    begun: int
    steps: int


class Search:
    """`history` is the states from the root task's start until now. `done` is its finished subtasks."""

    def __init__(
        self,
        sources: Sources,
        root: Node,
        history: Sequence[Any],
        on_change: Callable[[Node], object] | None = None,
        done: Sequence[Task] = (),
    ) -> None:
        self._sources, self._root, self._done, self._on_change = sources, root, done, on_change
        self._trace, self._choices = list(history), list[_Choice]()
        self._agenda: Agenda = (root, None, None)
        self._work = 0

    def run(self) -> GridlabError | None:
        """Grows the tree, and returns the limit or the model's failure that stopped it, if one did."""
        try:
            while self._agenda:
                node, begun, self._agenda = self._agenda
                self._spend()
                try:
                    self._open(node) if begun is None else self._close(node, begun)
                except NotApplicableError as error:
                    node.status, node.reason = "failed", str(error)
                    self._backtrack(f"{node.label}: {error}" if begun is None else str(error))
                if self._on_change:
                    self._on_change(self._root)
        except GridlabError as error:
            if isinstance(error, ValueError) and not isinstance(error, LimitError):
                raise  # a mistake in the domain, not an outcome
            for node in self._root.walk():
                if node.status == "planning" or node is self._root:
                    node.status, node.reason = "failed", str(error)
            return error
        return None

    def _spend(self) -> None:
        self._work += 1
        if self._work > self._sources.max_work:
            raise LimitError(
                f"Planning is past its work budget of {self._sources.max_work:,}. Raise max_work."
            )
        if len(self._trace) > MAX_PLAN_STEPS + 1:
            raise LimitError(f"The plan is over the limit of {MAX_PLAN_STEPS:,} steps. Ask for less.")

    def _open(self, node: Node) -> None:
        domain = self._sources.domain
        node.before, node.after, node.status, node.reason = self._trace[-1], None, "planning", ""
        node.chosen, node.children = None, []
        if isinstance(node.task, tuple) and node.task[0] in domain.actions:
            node.is_action = True
            with _unfit_arguments_fail(node):
                node.after = domain.apply(node.before, node.task)
            node.status = "planned"
            self._trace.append(node.after)
            return
        if sum(1 for _ in node.ancestors()) >= self._sources.max_depth:
            raise NotApplicableError(f"it is nested past the depth limit of {self._sources.max_depth}")
        if node is self._root:
            candidates, begun = _skipping_done(self._sources.candidates_for(node, self._done), self._done), 0
        else:
            candidates, begun, node.rejected = self._sources.candidates_for(node), len(self._trace) - 1, []
        self._choices.append(_Choice(node, candidates, self._agenda, begun, len(self._trace)))
        self._backtrack("")

    def _close(self, node: Node, begun: int) -> None:
        sources, states = self._sources, self._trace[begun:]
        if node.advised or isinstance(node.task, tuple):
            if tasks := sources.meaning(node):
                if missed := sources.domain.unachieved(tasks, states):
                    raise NotApplicableError(f"the steps can be done, but don't achieve {task_text(missed)}")
            elif node.advised:
                self._ask_for_judgement(node, states[-1])
        node.status, node.after = "planned", states[-1]

    def _ask_for_judgement(self, node: Node, after: Any) -> None:
        """Only of the outermost task that can't be checked: those within it are judged with it."""
        decomposer, repeated = self._sources.decomposer, node.chosen and node.chosen.source == REPEAT
        if decomposer and not repeated and not any(above.advised for above in node.ancestors()):
            try:
                achieved = decomposer.judge(Question(node.label, node.before, self._sources.domain), after)
            except ReplyError:
                achieved = False
            if not achieved:
                raise NotApplicableError(f"{decomposer.name} doesn't confirm that the task is achieved")

    def _backtrack(self, reason: str) -> None:
        """Take the next way of the latest task that has one left. With none, the agenda ends."""
        while self._choices:
            self._spend()
            node = (choice := self._choices[-1]).node
            worked, known = node.status == "planned", len(node.rejected)
            if node.chosen:
                node.rejected.append(replace(node.chosen, reason=f"later, {reason}" if worked else reason))
            if found := self._next_candidate(choice):
                node.chosen, node.advised = found
                node.status, node.reason, node.after = "planning", "", None
                node.children = [Node(task, node) for task in node.chosen.subtasks]
                del self._trace[choice.steps :]
                self._agenda = (node, choice.begun, choice.rest)
                for child in reversed(node.children):
                    self._agenda = (child, None, self._agenda)
                return
            self._choices.pop()
            if worked:  # it isn't to blame
                del node.rejected[known:]
            else:
                last = node.rejected[-1].reason if node.rejected else "there is no way to do it"
                node.status, node.reason = "failed", reason if node.chosen else last
                reason = reason if node.chosen else f"{node.label}: {last}"
        self._agenda, self._root.status = None, "failed"

    def _next_candidate(self, choice: _Choice) -> tuple[Candidate, bool] | None:
        try:
            with _unfit_arguments_fail(choice.node):
                return next(choice.candidates, None)
        except NotApplicableError as error:
            choice.node.rejected.append(Candidate("its methods", reason=str(error)))
            return None


@contextmanager
def _unfit_arguments_fail(node: Node) -> Iterator[None]:
    """Arguments from a model or from words may trip any function. From a method, that is a bug to show."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        typed_as_words = node.parent and isinstance(node.parent.task, str)
        proposed = any(above.advised for above in node.ancestors())
        if isinstance(error, LimitError) or not (typed_as_words or proposed):
            raise
        raise NotApplicableError(f"its arguments don't fit ({type(error).__name__}: {error})") from None


def _skipping_done(candidates: Candidates, done: Sequence[Task]) -> Candidates:
    """Each way without the subtasks that are done, and then whole, in case those must be done again."""
    for candidate, advised in candidates:
        unclaimed, left = Counter(map(task_text, done)), []
        for task in candidate.subtasks:
            unclaimed[task_text(task)] -= 1
            left += [task] if unclaimed[task_text(task)] < 0 else []
        if len(left) < len(candidate.subtasks):
            yield replace(candidate, subtasks=left), advised
        yield candidate, advised
