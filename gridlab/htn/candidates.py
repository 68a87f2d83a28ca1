"""The three sources of candidates for splitting a task: written methods, the library, and a model.

Written methods are trusted. What the library or a model offers is a *proposal*, and must be checked.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from gridlab.errors import (
    InputError,
    InstructionError,
    LimitError,
    NotApplicableError,
    ReplyError,
    UnreachableError,
)
from gridlab.htn.decomposers import Decomposer, ModelDecomposer, Question, cleaned, plain
from gridlab.htn.domain import Domain, Function
from gridlab.htn.library import PlanLibrary, StoredPlan
from gridlab.htn.tree import EXACT_REPEAT, Candidate, Node, Task, is_task, task_text
from gridlab.llm import Llm
from gridlab.logs import log_response

WRITTEN_RULES = "written rules"
DEEPEST = 200


@dataclass(eq=False, repr=False)
class Sources:
    """Where candidates come from, and the limits on looking for them. `HtnPlanner` explains the fields.

    Candidates come from generators, so a later source is asked only when all earlier candidates have failed.
    A method that doesn't apply, or an answer that can't be used, goes into the node's `rejected`.
    """

    domain: Domain
    proposer: Llm | Decomposer | None = None
    _: KW_ONLY
    library: PlanLibrary | None = None
    methods_first: bool = True
    candidates: int = 3
    rounds: int = 2
    good_enough: float = 0.8
    max_depth: int = 30
    max_work: int = 50_000

    def __post_init__(self) -> None:
        proposer = self.proposer
        if not isinstance(self.domain, Domain) or not isinstance(proposer, Llm | Decomposer | None):
            raise InputError("Build a planner like this: HtnPlanner(Domain(actions, methods), connect()).")
        if min(self.candidates, self.rounds, self.max_depth, self.max_work) < 1 or self.max_depth > DEEPEST:
            raise InputError(f"Each limit must be at least 1, and max_depth at most {DEEPEST}.")
        self.decomposer = ModelDecomposer(proposer) if isinstance(proposer, Llm) else proposer

    def candidates_for(self, node: Node, done: Sequence[Task] = ()) -> Iterator[Candidate]:
        """Yield the ways to split the node's task, in the order in which to try them."""
        task = node.task
        if isinstance(task, list):
            yield Candidate("in turn", task)
            return
        if isinstance(task, str) and node.parent:
            capability = self.domain.translate(node.before, task)
            if capability:
                yield Candidate(WRITTEN_RULES, [capability])
                return

        # Capabilities, such as go_to, are the tasks that a model may name. Only written methods split them.
        is_capability = isinstance(task, tuple) and task[0] in self.domain.capabilities
        if self.methods_first or is_capability or not self.decomposer:
            is_impossible = yield from self._from_methods(node)
            # If a method applied, the search has made its candidate `chosen` while we were paused.
            if node.chosen or is_capability or is_impossible:
                return

        stored_plans = self._similar_plans(node)
        yield from self._from_library(node, stored_plans)

        if self.decomposer and not node.has_worked:
            examples = [(plan.task, list(map(task_text, plan.steps))) for plan in stored_plans]
            done_texts = list(map(task_text, done))
            question = Question(node.label, node.before, self.domain, done=done_texts, examples=examples)
            yield from self._from_model(node, question, self.decomposer)

    def candidates_for_the_rest(self, node: Node, done: Sequence[Task]) -> Iterator[Candidate]:
        """Yield each candidate without the finished subtasks, and then whole, in case they were undone."""
        for candidate in self.candidates_for(node, done):
            rest = list(candidate.subtasks)
            for finished in map(task_text, done):
                texts = list(map(task_text, rest))
                if finished in texts:
                    del rest[texts.index(finished)]
            if len(rest) < len(candidate.subtasks):
                yield replace(candidate, subtasks=rest)
            yield candidate

    # 1. Written methods

    def _from_methods(self, node: Node) -> Generator[Candidate, None, bool]:
        """Yield the methods' candidates, and then return whether one has proved the task impossible."""
        methods: list[tuple[str, Function]]
        if isinstance(node.task, str):
            methods, arguments = [(WRITTEN_RULES, self.domain.read)], [node.task]
        else:
            name, *arguments = node.task
            if name not in self.domain.methods and not self.decomposer:
                raise InputError(
                    f"{name!r} is neither an action nor a task with methods. Check its spelling."
                )
            functions = self.domain.methods.get(name, ())
            methods = [(getattr(function, "__name__", "a method"), function) for function in functions]

        is_impossible = False
        for name, method in methods:
            try:
                with bad_arguments_fail(node):
                    for subtasks in _alternatives(name, method(deepcopy(node.before), *arguments)):
                        yield Candidate(name, subtasks)
            except (NotApplicableError, InstructionError, UnreachableError) as error:
                node.rejected.append(Candidate(name, reason=str(error)))
                is_impossible |= isinstance(error, UnreachableError)
        return is_impossible

    # 2. The library

    def situation(self, state: Any) -> str:
        """Return the text by which the library tells an exact repeat from a similar task."""
        return f"{self.domain.describe_capabilities(state)}\n{self.domain.describe(state)}"

    def _similar_plans(self, node: Node) -> list[StoredPlan]:
        if self.library is None:
            return []
        known = {*self.domain.capabilities, *self.domain.actions}
        plans = self.library.similar(node.label, self.domain.name, situation=self.situation(node.before))
        return [plan for plan in plans if all(step[0] in known for step in plan.steps)]

    def _from_library(self, node: Node, plans: list[StoredPlan]) -> Iterator[Candidate]:
        """Similar words can mean another task, so such a plan is tried only if it can be checked."""
        for plan in plans:
            if plan.exact:
                yield Candidate(EXACT_REPEAT, plan.steps, plan.similarity, is_proposal=True)
            elif self.domain.goals_of(node):
                yield Candidate(f"library: {plan.task!r}", plan.steps, plan.similarity, is_proposal=True)

    # 3. A model

    def _from_model(self, node: Node, question: Question, decomposer: Decomposer) -> Iterator[Candidate]:
        """Ask in rounds. A good enough proposal is tried at once, and the others after the round, best first.

        Once a proposal has worked, no more are asked for: a later task's failure isn't worth the calls.
        """
        # If the rules can't read the task, it may be a capability in other words.
        if not self.domain.goals_of(node):
            try:
                capability = decomposer.translate(question)
            except ReplyError as error:
                node.rejected.append(_unusable(decomposer.name, [], error, "no translation: "))
            else:
                if capability:
                    yield Candidate(decomposer.name, [capability], is_proposal=True)

        seen: set[tuple[str, ...]] = set()
        for _round in range(self.rounds):
            waiting: list[Candidate] = []
            for _ in range(self.candidates):
                if node.has_worked:
                    return
                failures = [each for each in node.rejected if each.source != WRITTEN_RULES]
                asked = replace(question, failures=failures, offered=tuple(waiting))
                candidate, is_good_enough = self._proposal(node, asked, decomposer, seen)
                log_response("decomposition", task=node.label, candidate=str(candidate))
                if candidate.reason:
                    node.rejected.append(candidate)
                elif is_good_enough:
                    yield candidate
                else:
                    waiting.append(candidate)
            if node.has_worked:
                return
            yield from sorted(waiting, key=lambda each: each.score or 0, reverse=True)

    def _proposal(
        self, node: Node, question: Question, decomposer: Decomposer, seen: set[tuple[str, ...]]
    ) -> tuple[Candidate, bool]:
        """Return one proposal, and whether its score is good enough. If it is unusable, it has a `reason`."""

        def is_action(text: str) -> bool:
            return self.domain.is_action(self.domain.translate(node.before, text))

        # No subtask may repeat a task above it, except that "Pick up the flower" may end in that very action.
        labels_above = [each.label for each in (node, *node.ancestors())]
        circular = [label for label in labels_above if not self.domain.translate(node.before, label)]
        subtasks: list[str] = []
        try:
            subtasks = decomposer.propose(question)
            subtasks = cleaned(subtasks, circular, is_action)
            if tuple(map(plain, subtasks)) in seen:
                raise ReplyError("it was proposed before")
        except ReplyError as error:
            return _unusable(decomposer.name, subtasks, error), False
        seen.add(tuple(map(plain, subtasks)))
        if self.candidates == 1:  # a score orders the candidates, so a lone one isn't worth the call
            return Candidate(decomposer.name, subtasks, is_proposal=True), True
        try:
            score = decomposer.score(question, subtasks)
        except ReplyError:  # it may work all the same, but the others go first
            return Candidate(decomposer.name, subtasks, is_proposal=True), False
        is_good_enough = score is None or score >= self.good_enough
        return Candidate(decomposer.name, subtasks, score, is_proposal=True), is_good_enough

    # Checking the result

    def why_not_achieved(self, node: Node, states: Sequence[Any]) -> str:
        """Return why these states don't achieve the node's task, or an empty text if they do."""
        missed = self.domain.missed_goal(node, states)
        if missed:
            return f"the steps can be done, but don't achieve {missed}"
        if not (self.decomposer and node.is_new_proposal):
            return ""
        # Only the outermost proposal that has no goal to check is judged. That covers those inside it.
        if node.is_inside_a_proposal or self.domain.goals_of(node):
            return ""
        with suppress(ReplyError):
            if self.decomposer.judge(Question(node.label, node.before, self.domain), states[-1]):
                return ""
        return f"{self.decomposer.name} doesn't confirm that the task is achieved"


@contextmanager
def bad_arguments_fail(node: Node) -> Iterator[None]:
    """Turn an error into a failed task if its arguments came from a model or from typed words.

    If they came from a written method, the error is a bug in that method, and is raised.
    """
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        was_typed = node.parent and isinstance(node.parent.task, str)
        if isinstance(error, LimitError) or not (was_typed or node.is_inside_a_proposal):
            raise
        raise NotApplicableError(f"its arguments don't fit ({type(error).__name__}: {error})") from None


def _alternatives(name: str, result: Any) -> Iterator[list[Task]]:
    """Yield the lists of subtasks that a method has returned or yields."""
    if result is None or result is False:
        raise NotApplicableError("it doesn't apply")
    if not isinstance(result, Iterator):
        result = [result]
    for subtasks in result:
        if not isinstance(subtasks, list) or not all(map(is_task, subtasks)):
            raise InputError(f"{name} gave {subtasks!r}. Give a list of (name, *arguments).")
        yield subtasks


def _unusable(source: str, subtasks: list[str], error: ReplyError, prefix: str = "") -> Candidate:
    if isinstance(error.__cause__, ReplyError):  # it has the fault in the reply itself
        error = error.__cause__
    shown = [text[:100] for text in subtasks[:12]]
    return Candidate(source, shown, reason=prefix + error.fault, advice=error.advice)
