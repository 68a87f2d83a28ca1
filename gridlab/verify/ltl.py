"""Checking a trace against an LTL formula, comparing formulas, and `LTLVerifier`."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gridlab.errors import InputError, LimitError
from gridlab.verify.automata import Automaton, automaton_of, spot_available
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Formula, Names, Trace, first_plainly_lost, holds, plainly_lost, stuttered
from gridlab.verify.steps import BadStep, Step, refuse_long_plan, step_text
from gridlab.verify.verdict import Verdict, WrongStep, accepted, refused, verdict_on

States = Iterable[Collection[str]]


def check_trace(
    formula: str, trace: States, propositions: Iterable[str], *, forever: bool = False
) -> Verdict:
    """Whether a finite trace, a list of sets of names, satisfies the formula.

    `step` is the first state that no continuation could repair; `judge` says when that needs Spot.
    With `forever`, the last state repeats without end,
    which suits formulas meant for infinite traces.
    """
    names = Names(propositions)
    parsed, states = parse_formula(formula, names), checked_trace(trace, names)
    kind, step = judge(parsed, states, forever)
    if kind == "ok":
        reason = f"The trace satisfies {parsed}."
    elif step is None:
        reason = f"The trace stops short: {parsed} doesn't hold yet."
    else:
        reason = f"State {step}, {state_text(states[step])}, breaks {parsed} beyond repair."
    return Verdict(kind, step, reason)


def automaton(formula: str, propositions: Iterable[str], *, forever: bool = False) -> Automaton:
    """The formula's automaton, built by Spot."""
    parsed = parse_formula(formula, Names(propositions))
    return automaton_of(stuttered(parsed) if forever else parsed)


@dataclass(frozen=True, repr=False)
class Difference:
    """On `trace`, the formula `holds` is satisfied and the formula `fails` isn't."""

    trace: list[frozenset[str]]
    holds: str
    fails: str

    def __repr__(self) -> str:
        return f"<On {trace_text(self.trace)}: {self.holds} holds, and {self.fails} fails>"


def compare(
    first: str, second: str, propositions: Iterable[str], *, forever: bool = False
) -> Difference | None:
    """A trace on which the two formulas differ, or None if they mean the same."""
    names = Names(propositions)
    parts = [parse_formula(text, names) for text in (first, second)]
    meant = tuple(stuttered(part) if forever else part for part in parts)
    trace = automaton_of(Formula("<->", meant)).example(accepted=False)
    if trace is None:
        return None
    if not holds(meant[0], trace):
        parts.reverse()
    return Difference(trace, holds=str(parts[0]), fails=str(parts[1]))


def judge(formula: Formula, trace: Trace, forever: bool = False) -> tuple[str, int | None]:
    """Return the kind of verdict, and its step.

    Whether the trace passes follows from the definitions. But a formula can be lost before that shows, as
    when it demands `F a` from a state on which it also demands `G !a`. Only the automaton sees this. So
    without Spot, or past its limits, such a failure gets a later step or is called unfinished.
    """
    if forever:
        formula = stuttered(formula)
    if holds(formula, trace):
        return "ok", None
    step = first_plainly_lost(formula, trace)
    is_surely_the_first = step == 0 or (step is not None and holds(formula, trace[:step]))
    if not is_surely_the_first and spot_available():
        with suppress(LimitError):
            machine = automaton_of(formula)
            dead_steps = [step for step, state in enumerate(machine.run(trace)) if state in machine.dead]
            step = min(dead_steps, default=None)
    if step is None:
        return "unfinished", None
    return "violated", step


def checked_trace(trace: States, names: Names) -> list[frozenset[str]]:
    """A misspelt name in a trace would slip past every ban, so it is an error."""
    if isinstance(trace, str | Mapping | Set) or not isinstance(trace, Iterable):
        raise InputError("A trace is a list of states in their order, such as [set(), {'a'}, {'a', 'b'}].")
    states = []
    for number, state in enumerate(trace):
        refuse_long_plan(number)
        truths = _truths(state, number)
        found = {word: names.find(word) for word in truths}
        unknown = [word for word, name in found.items() if name is None]
        if unknown:
            raise names.unknown(unknown[0], f"state {number} of the trace")
        states.append(frozenset(name for word, name in found.items() if name and truths[word]))
    if not states:
        raise InputError("The trace is empty. It needs at least state 0, the start, such as [set()].")
    return states


def _truths(state: object, number: int) -> Mapping[str, object]:
    """A state is one name, the names that are true, or each name with its value."""
    words: list[Any] = [state] if isinstance(state, str) or not isinstance(state, Iterable) else list(state)
    if isinstance(state, Mapping):
        values = list(state.values())
    else:
        values = [True] * len(words)
    if not all(isinstance(word, str) for word in words) or any(
        value not in (True, False) for value in values
    ):
        raise InputError(f"State {number} of the trace is not a set of names. Write it like {{'a', 'b'}}.")
    return dict(zip(words, values, strict=True))


def state_text(state: Collection[str]) -> str:
    return "{" + ", ".join(sorted(state)) + "}"


def trace_text(trace: States) -> str:
    return " → ".join(map(state_text, trace))


_HOOKS = {
    "get_aps": ([], "the names of all propositions. Which are true along a path comes from get_states(plan)"),
    "get_aformula": ([], "the formula as text"),
    "get_plan": (["reply"], "the steps in the reply"),
    "get_states": (["plan"], "a set of true propositions for the start, and one for each step"),
    "reasoning": (["wrong_steps"], "the reason as text"),
}


class LTLVerifier(ABC):
    """Subclass this for a new problem. With `forever`, the plan's last state repeats without end."""

    forever = False

    @abstractmethod
    def get_aps(self) -> Iterable[str]:
        """The atomic propositions: all names that a formula or a state may use."""

    @abstractmethod
    def get_plan(self, reply: str) -> Sequence[Step | BadStep]:
        """The steps in a reply. `read_plan` does this, given the actions."""

    @abstractmethod
    def get_aformula(self) -> str:
        """The formula that the trace must satisfy."""

    @abstractmethod
    def get_states(self, plan: Sequence[Step]) -> Iterable[Collection[str] | BadStep]:
        """What is true at the start and after each step, or a `BadStep` where a step can't be done."""

    @abstractmethod
    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        """Words for the parts of the formula that fail first. `explain` is a start."""

    def verify(self, reply: str) -> Verdict:
        self._check_hooks()
        return verdict_on(reply, self.get_plan(reply), self._judge)

    def _check_hooks(self) -> None:
        for name, (parameters, job) in _HOOKS.items():
            try:
                inspect.signature(getattr(self, name)).bind(*parameters)
            except TypeError:
                raise InputError(
                    f"Write {name}({', '.join(['self', *parameters])}). It returns {job}."
                ) from None
        formula = self.get_aformula()
        if not isinstance(formula, str):
            raise InputError(
                f"get_aformula returns a {type(formula).__name__}. Return the formula as text, such as "
                "'G !a & F b', and gridlab builds the automaton. Spot's X is written WX here."
            )

    def _judge(self, plan: list[Step], bad: BadStep | None) -> Verdict:
        names = Names(self.get_aps())
        formula = parse_formula(self.get_aformula(), names)
        states: list[Collection[str]] = []
        for state in islice(self.get_states(plan), len(plan) + 2):
            if isinstance(state, BadStep):
                plan, bad = plan[: max(len(states) - 1, 0)], state
                break
            states.append(state)
        if len(states) != len(plan) + 1:
            cause = f"get_states must give the start and then one state for each of the {len(plan)} steps"
            return Verdict("broken_specification", None, f"The specification is broken: {cause}.")

        trace = checked_trace(states, names)
        kind, step = judge(formula, trace, self.forever)
        if bad and step is None:
            wrong = [WrongStep(bad.kind, len(plan) + 1, bad.text, bad.reason)]
        elif kind == "ok":
            return accepted(len(plan), f"the trace satisfies {formula}")
        else:
            action = step_text(plan[step - 1]) if step else ""
            wrong = [
                WrongStep(kind, step, action, str(part))
                for part in self._failing_conjuncts(formula, trace, step)
            ]
        return refused(wrong[0], self.reasoning(wrong), len(plan))

    def _failing_conjuncts(self, formula: Formula, trace: Trace, step: int | None) -> list[Formula]:
        """The conjuncts that fail by themselves, or else the whole."""
        parts = list(dict.fromkeys(_conjuncts(formula)))
        meant = [stuttered(part) if self.forever else part for part in parts]
        if step is None:
            failing = [not holds(part, trace) for part in meant]
        else:
            failing = [plainly_lost(part, trace[: step + 1]) for part in meant]
        return [part for part, fails in zip(parts, failing, strict=True) if fails] or [formula]


def _conjuncts(formula: Formula) -> list[Formula]:
    if formula.op == "&":
        return [one for part in formula.parts for one in _conjuncts(part)]
    return [formula]
