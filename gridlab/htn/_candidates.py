"""The candidates for splitting one task, in the order in which they are tried."""

from collections.abc import Generator, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from gridlab.errors import InputError, InstructionError, NotApplicableError, ReplyError, UnreachableError
from gridlab.htn._decomposers import Decomposer, Question
from gridlab.htn._domain import Domain, Function
from gridlab.htn._library import PlanLibrary
from gridlab.htn._parsing import cleaned, plain
from gridlab.htn._tree import Candidate, Node, Task
from gridlab.llm import accepted_answers
from gridlab.logs import log_response

READER, LIBRARY, REPEAT = "written rules", "library", "library, exact repeat"
Candidates = Iterator[tuple[Candidate, bool]]  # each with whether it is a proposal, which must be checked


class _Proposal(NamedTuple):
    candidate: Candidate
    can_wait: bool  # until better ones have been asked for


@dataclass(frozen=True)
class Sources:
    """Where decompositions come from, and the limits on looking for them."""

    domain: Domain
    decomposer: Decomposer | None
    library: PlanLibrary | None
    methods_first: bool
    candidates: int
    rounds: int
    good_enough: float
    max_depth: int
    max_work: int

    def candidates_for(self, node: Node, done: Sequence[Task] = ()) -> Candidates:
        """Lazy, so that nobody is asked once an earlier way works. What doesn't apply goes into the node."""
        task, state = node.task, node.before
        if isinstance(task, list):
            if not all(isinstance(each, list) or _is_task(each) for each in task):
                raise InputError(
                    f"{task!r} is not a list of tasks. Write a task as a tuple: (name, *arguments)."
                )
            yield Candidate("in turn", task), False
            return
        if isinstance(task, str) and node.parent and (step := self.domain.translate(state, task)):
            yield Candidate(READER, [step]), False
            return
        # A model is to choose among the capabilities, not to reinvent them.
        basic = isinstance(task, tuple) and task[0] in self.domain.capabilities
        if (self.methods_first or basic or not self.decomposer) and (
            (yield from self._from_methods(node)) or basic
        ):
            return
        question = Question(node.label, state, self.domain, done=[Node(task).label for task in done])
        if self.library is not None:
            question = replace(question, examples=(yield from self._from_library(node, self.library)))
        if self.decomposer and node.status != "planned":
            yield from self._translated(node, question, self.decomposer)
            yield from self._proposed(node, question, self.decomposer)

    def meaning(self, node: Node) -> list[Task] | None:
        """The typed tasks by whose goals the node can be checked, if there are any."""
        try:
            tasks: list[Task] = (
                self.domain.read(node.before, node.task) if isinstance(node.task, str) else [node.task]
            )
        except InstructionError:
            return None
        return tasks if self.domain.can_check(tasks) else None

    def _from_methods(self, node: Node) -> Generator[tuple[Candidate, bool], None, bool]:
        """Returns whether the written methods had a say: one applied, or proved the task impossible."""
        task, applied = node.task, False
        if isinstance(task, str):
            methods: list[tuple[str, Function]] = [(READER, self.domain.read)]
        elif task[0] in self.domain.methods or self.decomposer:
            methods = [(getattr(m, "__name__", "a method"), m) for m in self.domain.methods.get(task[0], ())]
        else:
            raise InputError(f"{task[0]!r} is neither an action nor a task with methods. Check its spelling.")
        for name, method in methods:
            try:
                found = method(deepcopy(node.before), *([task] if isinstance(task, str) else task[1:]))
                if found is None or found is False:
                    raise NotApplicableError("it doesn't apply")
                for subtasks in found if isinstance(found, Iterator) else [found]:
                    if not isinstance(subtasks, list) or not all(map(_is_task, subtasks)):
                        raise InputError(f"{name} gave {subtasks!r}. Give a list of (name, *arguments).")
                    applied = True
                    yield Candidate(name, subtasks), False
            except (NotApplicableError, InstructionError, UnreachableError) as error:
                applied |= isinstance(error, UnreachableError)
                node.rejected.append(Candidate(name, reason=str(error)))
        return applied

    def _from_library(
        self, node: Node, library: PlanLibrary
    ) -> Generator[tuple[Candidate, bool], None, list[tuple[str, Sequence[str]]]]:
        """Likeness only proposes. Returns the plans that can serve as examples."""
        situation, checkable, examples = self.situation(node.before), self.meaning(node) is not None, []
        for stored in library.similar(node.label, self.domain.name, situation=situation):
            if not all(step[0] in (*self.domain.capabilities, *self.domain.actions) for step in stored.steps):
                continue
            if stored.exact or checkable:
                source = REPEAT if stored.exact else f"{LIBRARY}: {stored.task!r}"
                yield Candidate(source, stored.steps, stored.similarity), True
            examples.append((stored.task, [Node(step).label for step in stored.steps]))
        return list(examples)

    def situation(self, state: Any) -> str:
        return f"{self.domain.describe_capabilities()}\n{self.domain.describe(state)}"

    def _translated(self, node: Node, question: Question, decomposer: Decomposer) -> Candidates:
        if self.meaning(node) is None:  # a task that the rules can read is known to be no capability
            try:
                if step := decomposer.translate(question):
                    yield Candidate(decomposer.name, [step]), True
            except ReplyError as error:
                node.rejected.append(Candidate(decomposer.name, reason=f"no translation: {_cause(error)}"))

    def _proposed(self, node: Node, question: Question, decomposer: Decomposer) -> Candidates:
        """Best first. A good enough one is tried before more are asked for."""
        seen: set[tuple[str, ...]] = set()
        waiting: list[Candidate] = []

        def ask(rejected: Sequence[Candidate]) -> _Proposal:
            failures = [each for each in rejected if each.source != READER]
            asked = replace(question, failures=failures, offered=tuple(waiting))
            return self._proposal(node, asked, decomposer, seen)

        def check(proposal: _Proposal) -> Candidate | None:
            log_response("decomposition", task=node.label, candidate=str(proposal.candidate))
            return proposal.candidate if proposal.candidate.reason else None

        for _ in range(self.rounds):
            if node.status == "planned":  # it worked, and what failed later is another task's to mend
                return
            waiting.clear()
            for candidate, can_wait in accepted_answers(ask, check, node.rejected, self.candidates):
                if can_wait:
                    waiting.append(candidate)
                    continue
                yield candidate, True
                if node.status == "planned":
                    return
            for candidate in sorted(waiting, key=lambda each: -(each.score or 0)):
                yield candidate, True

    def _proposal(
        self, node: Node, question: Question, decomposer: Decomposer, seen: set[tuple[str, ...]]
    ) -> _Proposal:
        def is_action(text: str) -> bool:
            return (self.domain.translate(node.before, text) or [None])[0] in self.domain.actions

        subtasks: list[str] = []
        try:
            subtasks = decomposer.propose(question)
            # "Pick up the flower" may well end in the action "pick up the flower".
            above = (each.label for each in (node, *node.ancestors()))
            circular = [text for text in above if not self.domain.translate(node.before, text)]
            subtasks = cleaned(subtasks, circular, is_action)
            if (key := tuple(map(plain, subtasks))) in seen:
                raise ReplyError("it was proposed before")
        except ReplyError as error:
            shown = [text[:100] for text in subtasks[:12]]
            return _Proposal(Candidate(decomposer.name, shown, reason=_cause(error)), can_wait=False)
        seen.add(key)
        try:
            score = decomposer.score(question, subtasks)
        except ReplyError:  # it may work all the same, but the others go first
            return _Proposal(Candidate(decomposer.name, subtasks), can_wait=True)
        is_weak = score is not None and score < self.good_enough
        return _Proposal(Candidate(decomposer.name, subtasks, score), can_wait=is_weak)


def _is_task(task: object) -> bool:
    return isinstance(task, str) or (isinstance(task, tuple) and bool(task) and isinstance(task[0], str))


def _cause(error: ReplyError) -> str:
    return str(error.__cause__ or error)
