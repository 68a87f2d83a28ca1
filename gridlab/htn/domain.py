"""A domain: actions, methods and goals, all plain functions over the user's own states."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from gridlab.errors import InputError, InstructionError, NotApplicableError
from gridlab.htn.tree import Node, Task, task_text

Function = Callable[..., Any]
Typed = tuple[Any, ...]
_NUMBER = r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?"
# A quoted text, a tuple of numbers among a call's arguments, a number with a point, or a word.
_WORD = re.compile(
    rf""""[^"]*"|(?<!\w)'[^']*'|(?:(?<=[(,])|(?<=, ))\({_NUMBER}(?:, *{_NUMBER})+\)|-?\d+\.\d+|[\w-]+"""
)


class Domain:
    """What can be done, and the known ways to do it.

    An action is `f(state, *arguments)` and returns the next state. It gets a copy, which it may change.
    A method is `f(state, *arguments)` and returns subtasks, or yields several lists of them.
    Where either doesn't apply, it returns None or False, or raises NotApplicableError to say why.
    A goal is `f(states, *arguments)`, and says whether those states, first to last, achieve the task.
    `capabilities` are the tasks that a model may name. By default they are the actions.
    """

    def __init__(
        self,
        actions: Iterable[Function],
        methods: Mapping[str, Iterable[Function]] | None = None,
        goals: Mapping[str, Function] | None = None,
        *,
        capabilities: Iterable[str] | None = None,
        name: str = "custom",
    ) -> None:
        self.name, self.goals = name, dict(goals or {})
        self.actions = {action.__name__: action for action in actions}
        self.methods = {task: list(its_methods) for task, its_methods in (methods or {}).items()}
        self.capabilities = list(self.actions if capabilities is None else capabilities)
        both = sorted(self.actions.keys() & self.methods.keys())
        if both:
            raise InputError(f"{both[0]} is both an action and a task with methods. Rename one.")
        missing = [n for n in self.capabilities if n not in self.actions and not self.methods.get(n)]
        if missing:
            raise InputError(f"The capability {missing[0]} has no action or method. Give it one.")

    def add_method(self, task: str, method: Function, goal: Function | None = None) -> None:
        """Add a way to do the task of that name, which may be new. Earlier ways are tried first."""
        if not isinstance(task, str) or not callable(method):
            raise InputError("Add a method like this: add_method('greet', function).")
        if task in self.actions:
            raise InputError(f"{task} is an action, so it can't have methods. Choose another name.")
        self.methods.setdefault(task, []).append(method)
        if goal:
            self.goals[task] = goal

    def is_action(self, task: Task | None) -> bool:
        return isinstance(task, tuple) and task[0] in self.actions

    def apply(self, state: Any, action: Typed) -> Any:
        """The state after the action, or NotApplicableError."""
        following = self.actions[action[0]](deepcopy(state), *action[1:])
        if following is None or following is False:
            raise NotApplicableError("its preconditions don't hold")
        return following

    def states_along(self, state: Any, steps: Iterable[Node]) -> list[Any]:
        """Return this state, and the state after each of the actions."""
        states = [state]
        for step in steps:
            states.append(self.apply(states[-1], tuple(step.task)))
        return states

    def read(self, state: Any, text: str) -> list[Task]:
        """The tasks that some words ask for, by rule, or InstructionError."""
        task = self._as_call(text)
        if task:
            return [task]
        names = ", ".join([*self.methods, *self.actions])
        raise InstructionError(f"{text!r} is none of the tasks ({names}). Name one, or connect a model.")

    def read_back(self, state: Any, text: str) -> str:
        """The tasks that some words ask for, for a person to compare with what they meant."""
        return " Then: ".join(f"{task_text(task)}." for task in self.read(state, text))

    def translate(self, state: Any, text: str) -> Typed | None:
        """The one capability that some words name, by rule."""
        task = self._as_call(text)
        return task if task and task[0] in self.capabilities else None

    def describe(self, state: Any) -> str:
        """The state, for a prompt."""
        return str(state)

    def summarise(self, state: Any) -> str:
        """The state in a few words, for the tree."""
        return self.describe(state)

    def describe_capabilities(self, state: Any) -> str:
        lines = [f"{self.usage(name)}: {self.explain(state, name)}" for name in self.capabilities]
        return "\n".join(line.strip(": ") for line in lines)

    def explain(self, state: Any, name: str) -> str:
        """What a model is told of a capability: its docstring."""
        return inspect.getdoc(self._function(name)) or ""

    def usage(self, name: str) -> str:
        """Return how the task of this name is written, such as "go_to(place)"."""
        required = [each.name for each in self._parameters(name) if each.default is each.empty]
        return task_text((name, *required))

    def examples(self) -> list[tuple[str, str, list[str]]]:
        """Worked (state, task, subtasks), for a prompt."""
        return []

    def goals_of(self, node: Node) -> list[Task]:
        """Return the tasks by whose goals the node can be checked, or an empty list."""
        tasks = [node.task]
        if isinstance(node.task, str):
            try:
                tasks = self.read(node.before, node.task)
            except InstructionError:
                return []
        if all(isinstance(task, tuple) and task[0] in (*self.goals, *self.actions) for task in tasks):
            return tasks
        return []

    def missed_goal(self, node: Node, states: Sequence[Any]) -> str:
        """Return the task that these states should achieve and don't, as text, or else an empty text."""
        if not node.is_proposed and not isinstance(node.task, tuple):
            return ""  # the written rules have split it, and each part is checked by itself
        return task_text(self.unachieved(self.goals_of(node), states) or "")

    def unachieved(self, tasks: Sequence[Any], states: Sequence[Any]) -> Typed | None:
        """The first of the tasks that these states don't achieve in turn. The last must hold at the end."""
        start = 0
        for number, task in enumerate(tasks, 1):
            ends = range(start + 1, len(states) + 1)
            if number == len(tasks):
                ends = ends[-1:]
            end = next((end for end in ends if self._achieves(task, states[start:end])), None)
            if end is None:
                return tuple(task)
            start = end - 1
        return None

    def is_capability(self, task: Task) -> bool:
        return isinstance(task, tuple) and task[0] in self.capabilities and self.arguments_fit(task)

    def capabilities_in(self, node: Node) -> Iterator[Node]:
        """Yield a plan's steps as capabilities, such as go_to(the dog), where it has them whole."""
        is_a_step = node.is_action or self.is_capability(node.task)
        if is_a_step and all(below.status != "trimmed" for below in node.walk()):
            yield node
        else:
            for child in node.children:
                yield from self.capabilities_in(child)

    def _achieves(self, task: Typed, states: Sequence[Any]) -> bool:
        try:
            if task[0] in self.actions:
                return len(states) > 1 and same_state(self.apply(states[-2], task), states[-1])
            return bool(self.goals[task[0]](states, *task[1:]))
        except (NotApplicableError, InstructionError):
            return False

    def _function(self, name: str) -> Function:
        return self.actions.get(name) or self.methods[name][0]

    def _parameters(self, name: str) -> list[inspect.Parameter]:
        """Return those after the state."""
        return list(inspect.signature(self._function(name)).parameters.values())[1:]

    def arguments_fit(self, task: Typed) -> bool:
        try:
            inspect.signature(self._function(task[0])).bind(None, *task[1:])
        except (LookupError, TypeError):
            return False
        return True

    def _as_call(self, text: str) -> Typed | None:
        """ "walk(me, park)" or "walk me park". A number is one, unless quoted or annotated as `str`."""
        name, *words = _WORD.findall(text) or [""]
        name = {known.lower(): known for known in (*self.actions, *self.methods)}.get(name.lower(), name)
        if not self.arguments_fit((name, *words)):
            return None
        texts = {
            number for number, each in enumerate(self._parameters(name)) if each.annotation in (str, "str")
        }
        return name, *(_argument(word, number in texts) for number, word in enumerate(words))


def _argument(word: str, is_text: bool) -> Any:
    if word[0] in "\"'":
        return word[1:-1]
    if word[0] == "(":
        return tuple(_argument(part.strip(), is_text) for part in word[1:-1].split(","))
    if re.fullmatch(_NUMBER, word) and not is_text:
        return json.loads(word)
    return word


def same_state(one: Any, other: Any, enclosing: tuple[int, ...] = ()) -> bool:
    """`==`, except that objects whose class has no `__eq__` are the same if their attributes are."""
    with suppress(ValueError):  # an array is neither equal nor unequal
        if id(one) in enclosing or one == other:
            return True
    if type(one) is not type(other) or callable(one):
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other)
    ours, theirs = _parts(one), _parts(other)
    if ours is None or theirs is None or ours.keys() != theirs.keys():
        return False
    return all(same_state(part, theirs[key], (*enclosing, id(one))) for key, part in ours.items())


def _parts(value: Any) -> dict[Any, Any] | None:
    """None where `==` has the last word."""
    if isinstance(value, dict):
        return value
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    has_eq = any("__eq__" in vars(base) for base in type(value).__mro__[:-1])
    return None if has_eq else {"attributes": value.__getstate__()}
