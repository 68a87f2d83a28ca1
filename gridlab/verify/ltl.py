"""Checking a trace against an LTL formula, comparing formulas, and `LTLVerifier`."""

import inspect
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from gridlab.errors import InputError, LimitError
from gridlab.verify.automata import Automaton, automaton_of, spot_available
from gridlab.verify.formula_parser import parse_formula
from gridlab.verify.formulas import Formula, Names, Trace, first_plainly_lost, holds, plainly_lost, stuttered
from gridlab.verify.steps import BadStep, Step, refuse_long_plan, step_text
from gridlab.verify.verdict import NoVerdictError, Verdict, Verifier, WrongStep

States = Iterable[Collection[str]]


def check_trace(
    formula: str, trace: States, propositions: Iterable[str], *, forever: bool = False
) -> Verdict:
    """Return whether a finite trace, a list of sets of names, satisfies the formula.

    With `forever`, the last state repeats without end, which suits formulas meant for infinite traces.
    """
    names = Names(propositions)
    parsed, states = parse_formula(formula, names), checked_trace(trace, names)
    meant = stuttered(parsed) if forever else parsed
    if holds(meant, states):
        return Verdict("ok", None, f"The trace satisfies {parsed}.")
    step = first_lost(meant, states)
    if step is None:
        return Verdict("unfinished", None, f"The trace stops short: {parsed} doesn't hold yet.")
    reason = f"State {step}, {state_text(states[step])}, breaks {parsed} beyond repair."
    return Verdict("violated", step, reason)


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


def first_lost(formula: Formula, trace: Trace) -> int | None:
    """Return the first state after which no continuation can satisfy the formula, if there is one.

    A formula can be lost before that shows, as when it demands both `F a` and `G !a`. Only the automaton
    sees this. So without Spot, or past its limits, such a failure gets a later step or none.
    """
    step = first_plainly_lost(formula, trace)
    is_surely_the_first = step == 0 or (step is not None and holds(formula, trace[:step]))
    if not is_surely_the_first and spot_available():
        with suppress(LimitError):
            machine = automaton_of(formula)
            dead_steps = [step for step, state in enumerate(machine.run(trace)) if state in machine.dead]
            return min(dead_steps, default=None)
    return step


def checked_trace(trace: States, names: Names) -> list[frozenset[str]]:
    """Return the true names of each state, spelt as they were declared."""
    if isinstance(trace, str | Mapping | Set) or not isinstance(trace, Iterable):
        raise InputError("A trace is a list of states in their order, such as [set(), {'a'}, {'a', 'b'}].")
    states = []
    for number, state in enumerate(trace):
        refuse_long_plan(number)
        states.append(_checked_state(state, number, names))
    if not states:
        raise InputError("The trace is empty. It needs at least state 0, the start, such as [set()].")
    return states


def _checked_state(state: object, number: int, names: Names) -> frozenset[str]:
    """A state is the names that are true, or each name with its value, or one name."""
    if isinstance(state, Mapping):
        values = list(state.items())
    elif isinstance(state, Iterable) and not isinstance(state, str):
        values = [(word, True) for word in state]
    else:
        values = [(state, True)]
    true = set()
    for word, value in values:
        if not isinstance(word, str) or value not in (True, False):
            raise InputError(
                f"State {number} of the trace is not a set of names. Write it like {{'a', 'b'}}."
            )
        name = names.find(word)
        if name is None:  # a misspelt name would slip past every ban
            raise names.unknown(word, f"state {number} of the trace")
        if value:
            true.add(name)
    return frozenset(true)


def state_text(state: Collection[str]) -> str:
    return "{" + ", ".join(sorted(state)) + "}"


def trace_text(trace: States) -> str:
    return " → ".join(map(state_text, trace))


class LTLVerifier(Verifier):
    """Subclass this for a new problem. A plan is right if the trace of its states satisfies the formula."""

    @abstractmethod
    def get_aps(self) -> Iterable[str]:
        """Return the names of all propositions. Which are true along a plan comes from get_states."""

    @abstractmethod
    def get_aformula(self) -> str:
        """Return the formula as text, such as 'G !a & F b'. gridlab builds the automaton."""

    @abstractmethod
    def get_states(self, plan: Sequence[Step]) -> Iterable[Collection[str] | BadStep]:
        """Return what is true at the start and after each step, or a `BadStep` where one can't be done."""

    def verify(self, reply: str) -> Verdict:
        for name in sorted(LTLVerifier.__abstractmethods__):
            hook = getattr(LTLVerifier, name)
            parameters = list(inspect.signature(hook).parameters)
            try:
                inspect.signature(getattr(self, name)).bind(*parameters[1:])
            except TypeError:
                raise InputError(f"Write {name}({', '.join(parameters)}). {hook.__doc__}") from None
        return super().verify(reply)

    def _parsed_formula(self) -> Formula:
        text = self.get_aformula()
        if not isinstance(text, str):
            raise InputError(f"get_aformula gives no text. {LTLVerifier.get_aformula.__doc__}")
        return parse_formula(text, Names(self.get_aps()))

    def _achievement(self) -> str:
        return f"the trace satisfies {self._parsed_formula()}"

    def _first_failure(self, plan: list[Step], bad: BadStep | None) -> list[WrongStep]:
        formula = self._parsed_formula()
        states: list[Collection[str]] = []
        for state in islice(self.get_states(plan), len(plan) + 2):
            if isinstance(state, BadStep):
                plan, bad = plan[: max(len(states) - 1, 0)], state
                break
            states.append(state)
        if len(states) != len(plan) + 1:
            cause = f"get_states must give the start and then one state for each of the {len(plan)} steps"
            raise NoVerdictError("broken_specification", f"The specification is broken: {cause}.")

        trace = checked_trace(states, Names(self.get_aps()))
        parts = list(dict.fromkeys(formula.conjuncts()))
        step = None if holds(formula, trace) else first_lost(formula, trace)
        if step is not None:
            action = step_text(plan[step - 1]) if step else ""
            lost = [part for part in parts if plainly_lost(part, trace[: step + 1])]
            return [WrongStep("violated", step, action, str(part)) for part in lost or [formula]]
        if bad:
            return [WrongStep(bad.kind, len(plan) + 1, bad.text, bad.reason)]
        return [WrongStep("unfinished", None, "", str(part)) for part in parts if not holds(part, trace)]
