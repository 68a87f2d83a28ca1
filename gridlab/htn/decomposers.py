"""Who splits a task when no written method does: a model, or your own function."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from gridlab.errors import InputError, ReplyError
from gridlab.files import Prompt, filled
from gridlab.htn.domain import Domain, Typed
from gridlab.htn.tree import Candidate, task_text
from gridlab.llm import Budget, Llm, Message, parse_json, parse_score, parse_truth, strip_thinking

MAX_SUBTASKS = 60
_LONGEST_SUBTASK = 300
_MARKER = re.compile(r"\s*(?:\*\*)?(?:(?:step|subtask)\s*\d+\s*[.):-]?|\d+[.):]|[-*•+–]\s)(?:\*\*)?\s*", re.I)
_OPENS_JSON = re.compile(r'^\s*[\[{]\s*(?:["\'{]|$)', re.M)


def parse_subtasks(reply: str) -> list[str]:
    """The subtasks in a JSON list, or in a numbered or bulleted one. Prose around the list is left out."""
    text = strip_thinking(reply)
    items = []  # the indent and the words of each
    for line in text.splitlines():
        marker = _MARKER.match(line)
        if marker:
            words = re.sub(r"\*\*|`", "", line[marker.end() :]).strip()
            items.append((len(line) - len(line.lstrip()), words))
    if not items or _OPENS_JSON.search(text):
        return _from_json(parse_json(text) if re.search(r"[\[{]", text) else None)
    margin = min(indent for indent, _ in items)
    return [words for indent, words in items if indent <= margin + 1]  # deeper items explain the one above


def _from_json(data: Any) -> list[str]:
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        data = lists[0] if len(lists) == 1 else None
    if not isinstance(data, list):
        raise ReplyError("The reply holds no list of subtasks.", advice="Answer with a numbered list.")
    return [_words(item) for item in data]


def _words(item: Any) -> str:
    """["pick", "flower"] and {"step": 1, "task": "pick flower"} say what "pick flower" says."""
    if isinstance(item, dict):
        item = [value for value in item.values() if not isinstance(value, int | float)]
    if isinstance(item, list):
        return " ".join(part if isinstance(part, str) else json.dumps(part) for part in item)
    if not isinstance(item, str):
        raise ReplyError(f"{json.dumps(item)} is not a subtask.", advice="Write each subtask in words.")
    return item


def plain(text: str) -> str:
    """One spelling for "Go to the dog." and "go to dog"."""
    return " ".join(word for word in re.findall(r"\w+", text.casefold()) if word != "the")


def cleaned(subtasks: Iterable[str], above: Iterable[str], may_repeat: Callable[[str], bool]) -> list[str]:
    """Without blanks and stutters. Raises if that leaves nothing, or one of the tasks `above`."""
    kept: list[str] = []
    for text in (" ".join(subtask.split()) for subtask in subtasks):
        if len(kept) >= MAX_SUBTASKS or len(text) > _LONGEST_SUBTASK:
            raise ReplyError(f"the limit is {MAX_SUBTASKS} subtasks of {_LONGEST_SUBTASK} characters")
        if plain(text) and (not kept or plain(text) != plain(kept[-1]) or may_repeat(text)):
            kept.append(text)
    if not kept:
        raise ReplyError("it has no subtasks")
    enclosing = set(map(plain, above))
    circular = [text for text in kept if plain(text) in enclosing]
    if circular:
        raise ReplyError(f"{circular[0]!r} is the task itself, or one that contains it")
    return kept


Answer = TypeVar("Answer")
PROMPTS = Path(__file__).parent / "prompts"
_MOST_FAILURES_TOLD, _LONGEST_FAILURE = 4, 400


@dataclass(frozen=True)
class Question:
    """A task to split. `failures` were tried in vain, `offered` wait their turn, and `done` is behind us.

    `examples` are (task, steps) from the library.
    """

    task: str
    state: Any
    domain: Domain
    failures: Sequence[Candidate] = ()
    offered: Sequence[Candidate] = ()
    done: Sequence[str] = ()
    examples: Sequence[tuple[str, Sequence[str]]] = ()


class Decomposer:
    """Subclass this and override `propose`. A method that raises ReplyError has given no usable answer."""

    name = "custom proposer"

    def begin(self) -> None:
        """Called as each new plan starts."""

    def propose(self, question: Question) -> list[str]:
        """One list of subtasks, in words."""
        raise NotImplementedError(f"{type(self).__name__} must override propose(question).")

    def score(self, question: Question, subtasks: Sequence[str]) -> float | None:
        """From 0 to 1, how promising they are. None means that they are tried at once."""
        return None

    def translate(self, question: Question) -> Typed | None:
        """The one capability that does the whole task, or None if the task must be split."""
        return None

    def judge(self, question: Question, after: Any) -> bool:
        """Whether the task is achieved. It is asked only where the domain can't tell."""
        return True


class _Step(BaseModel, defer_build=True):
    """Report the one capability that does the task."""

    capability: str
    arguments: list[str | int | list[int]]


class ModelDecomposer(Decomposer):
    """Asks a model, at most `max_calls` times for a plan and its re-planning together.

    `prompts` replaces any of the files in `gridlab/htn/prompts`, by name, with a text or a `Path`.
    """

    def __init__(self, llm: Llm, *, max_calls: int = 30, prompts: Mapping[str, Prompt] | None = None) -> None:
        self.llm, self.name, self.max_calls, self.prompts = llm, llm.name, max_calls, dict(prompts or {})
        names = sorted(path.stem for path in PROMPTS.glob("*.txt"))
        unknown = sorted(self.prompts.keys() - names)
        if unknown:
            raise InputError(f"There is no prompt {unknown[0]!r}. Use one of: {', '.join(names)}.")
        self.begin()

    def begin(self) -> None:
        self._budget = Budget(advice="Raise max_calls, or ask for less.", command_advice="Ask for less.")

    def propose(self, question: Question) -> list[str]:
        messages: list[Message] = []
        situation = question.domain.describe(question.state)
        shown = [*question.domain.examples(), *(("", *example) for example in question.examples)]
        for state, task, steps in shown:
            answer = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
            asked = f"{state}\nTask: {task}".strip()
            messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer}]
        lines = [situation, *(f"Already done: {task}" for task in question.done)]
        for failure in question.failures[-_MOST_FAILURES_TOLD:]:
            tried = task_text(list(failure.subtasks))[:_LONGEST_FAILURE] or "An answer"
            reason = f"{failure.reason} {failure.advice}".strip()[:_LONGEST_FAILURE]
            lines.append(f"This failed: {tried}. The reason: {reason}")
        lines += [f"Find another way than: {task_text(list(other.subtasks))}" for other in question.offered]
        messages.append({"role": "user", "content": "\n".join([*lines, f"Task: {question.task}"])})
        with self._within_budget():
            system = self._prompt("decompose", question)
            return self.llm.ask_parsed(messages, parse_subtasks, system=system, attempts=1)

    def score(self, question: Question, subtasks: Sequence[str]) -> float:
        return self.ask("score", question, parse_score, subtasks="; ".join(subtasks))

    def translate(self, question: Question) -> Typed | None:
        if not self.ask("primitive", question, parse_truth):
            return None
        with self._within_budget():
            step = self.llm.ask_structured(self._prompt("translate", question), _Step, attempts=1)
        task = (step.capability, *(tuple(a) if isinstance(a, list) else a for a in step.arguments))
        if not question.domain.is_capability(task):
            raise ReplyError(f"{task_text(task)[:200]} is none of the capabilities")
        return task

    def judge(self, question: Question, after: Any) -> bool:
        return self.ask("judge", question, parse_truth, after=question.domain.describe(after))

    def ask(self, prompt: str, question: Question, parse: Callable[[str], Answer], **fields: str) -> Answer:
        """One call with the prompt of that name, within the budget."""
        with self._within_budget():
            return self.llm.ask_parsed(self._prompt(prompt, question, **fields), parse, attempts=1)

    def _prompt(self, name: str, question: Question, **fields: str) -> str:
        domain, state = question.domain, question.state
        known = {"state": domain.describe(state), "capabilities": domain.describe_capabilities(state)}
        return filled(self.prompts.get(name), PROMPTS / f"{name}.txt", task=question.task, **known, **fields)

    def _within_budget(self) -> AbstractContextManager[Budget]:
        self._budget.calls = self.max_calls  # which may have been raised since
        return self._budget.over(self.llm)
