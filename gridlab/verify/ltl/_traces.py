"""Checking a trace against a formula, and comparing two formulas."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from gridlab.errors import InputError, LimitError
from gridlab.verify._steps import refuse_long_plan
from gridlab.verify._verdict import NO_STEP_NAMED, Verdict
from gridlab.verify.ltl import _direct
from gridlab.verify.ltl._automaton import Automaton, automaton_of, spot_available
from gridlab.verify.ltl._formula import Formula, Names, parse_formula, stuttered

States = Iterable[Collection[str]]


def check_trace(
    formula: str, trace: States, propositions: Iterable[str], *, forever: bool = False
) -> Verdict:
    """Whether a finite trace, a list of sets of names, satisfies the formula.

    `step` is the first state that no continuation could mend. With `forever`, the last state repeats
    without end, which suits formulas meant for infinite traces.
    """
    names = Names(propositions)
    parsed, states = parse_formula(formula, names), checked_trace(trace, names)
    kind, step = judge(parsed, states, forever)
    if kind == "violated" and step is not None:
        reason = f"State {step}, {state_text(states[step])}, breaks {parsed} beyond repair."
    else:
        reason = {
            "ok": f"The trace satisfies {parsed}.",
            "unfinished": f"The trace stops short: {parsed} doesn't hold yet, but could later.",
            "violated": f"The trace doesn't satisfy {parsed}. {NO_STEP_NAMED}.",
        }[kind]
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
    if (trace := automaton_of(Formula("<->", meant)).example(accepted=False)) is None:
        return None
    return Difference(trace, *map(str, parts if _direct.holds(meant[0], trace) else parts[::-1]))


def judge(formula: Formula, trace: _direct.Trace, forever: bool = False) -> tuple[str, int | None]:
    """Return the kind of verdict, and its step. Only a failure whose step is in doubt takes an automaton."""
    formula = stuttered(formula) if forever else formula
    if _direct.holds(formula, trace):
        return "ok", None
    diagnosis = _direct.diagnose(formula, trace)
    if diagnosis != ("violated", None) or not spot_available():
        return diagnosis
    try:
        return judge_by_automaton(automaton_of(formula), trace)
    except LimitError:
        return diagnosis


def judge_by_automaton(machine: Automaton, trace: _direct.Trace) -> tuple[str, int | None]:
    run = machine.run(trace)
    if run[-1] in machine.dead:
        return "violated", next(step for step, state in enumerate(run) if state in machine.dead)
    return "ok" if run[-1] in machine.accepting else "unfinished", None


def checked_trace(trace: States, names: Names) -> list[frozenset[str]]:
    """A misspelt name in a trace would slip past every ban, so it is an error."""
    if isinstance(trace, str | Mapping | Set) or not isinstance(trace, Iterable):
        raise InputError("A trace is a list of states in their order, such as [set(), {'a'}, {'a', 'b'}].")
    states = []
    for number, state in enumerate(trace):
        refuse_long_plan(number)
        truths = _truths(state, number)
        found = {word: names.find(word) for word in truths}
        if unknown := [word for word, name in found.items() if name is None]:
            raise names.unknown(unknown[0], f"state {number} of the trace")
        states.append(frozenset(name for word, name in found.items() if name and truths[word]))
    if not states:
        raise InputError("The trace is empty. It needs at least state 0, the start, such as [set()].")
    return states


def _truths(state: object, number: int) -> Mapping[str, object]:
    """A state is one name, the names that are true, or each name with its value."""
    words: list[Any] = [state] if isinstance(state, str) or not isinstance(state, Iterable) else list(state)
    values = list(state.values()) if isinstance(state, Mapping) else [True] * len(words)
    if not all(isinstance(word, str) for word in words) or any(
        value not in (True, False) for value in values
    ):
        raise InputError(f"State {number} of the trace is not a set of names. Write it like {{'a', 'b'}}.")
    return dict(zip(words, values, strict=True))


def state_text(state: Collection[str]) -> str:
    return "{" + ", ".join(sorted(state)) + "}"


def trace_text(trace: States) -> str:
    return " → ".join(map(state_text, trace))
