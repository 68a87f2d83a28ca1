"""`FOLVerifier`: a plan is right only if what is known *entails* each precondition and the goal."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridlab.errors import InputError, need
from gridlab.verify.steps import BadStep, Step, step_text
from gridlab.verify.verdict import NoVerdictError, Verifier, WrongStep

Condition = Any  # a Z3 formula, or a bool
Conditions = Mapping[str, Condition]


@dataclass(frozen=True)
class Transition:
    """What an action `needs` of the state before, each with a name, and its `effects` on the next state.

    The effects must also say what stays the same. Nothing is assumed to.
    """

    needs: Conditions
    effects: Sequence[Condition]


class FOLVerifier(Verifier):
    """Subclass this for a new problem. A state is a number: 0 is the start, and k follows step k."""

    timeout_seconds = 10.0  # for each question to Z3

    @abstractmethod
    def get_problem(self) -> str:
        """The task in words, for a prompt."""

    @abstractmethod
    def set_states(self, plan: Sequence[Step]) -> Iterable[tuple[Any, ...]]:
        """`(action, *args, s_prev, s_next)` for each step. `action(the rest)` gives a `Transition`."""

    @abstractmethod
    def set_initial_state(self, state: int) -> Iterable[Condition]:
        """What is known of the start. What isn't said is unknown, not false."""

    @abstractmethod
    def is_goal_state(self, state: int) -> Conditions | Condition:
        """What must hold at the end."""

    def get_invariants(self, state: int) -> Conditions:
        """What must hold in every state."""
        return {}

    def get_unknowns(self) -> Mapping[str, Any]:
        """The Z3 terms whose values a countermodel shows."""
        return {}

    def _achievement(self) -> str:
        return "the goal holds at the end"

    def _first_failure(self, plan: list[Step], bad: BadStep | None) -> list[WrongStep]:
        known = _Knowledge(self.timeout_seconds, self.get_unknowns())
        known.learn(self.set_initial_state(0), "the facts about the start")
        wrong = known.refute(self.get_invariants(0), "invariant", 0, "")
        if wrong:
            return wrong
        calls = iter(self.set_states(plan))
        for number, text in enumerate(map(step_text, plan), 1):
            call = tuple(next(calls, ()))
            if call[-2:] != (number - 1, number):
                raise _broken(f"set_states must lead from state {number - 1} to {number} in step {number}")
            action, *arguments = call
            transition = action(*arguments)
            wrong = known.refute(transition.needs, "precondition", number, text)
            if wrong:
                return wrong
            known.learn(transition.effects, f"the effects of step {number}, {text},", in_every_world=True)
            wrong = known.refute(self.get_invariants(number), "invariant", number, text)
            if wrong:
                return wrong
        if bad:
            return [WrongStep(bad.kind, len(plan) + 1, bad.text, bad.reason)]
        return known.refute(self.is_goal_state(len(plan)), "unfinished", None, "")


def _broken(cause: str) -> NoVerdictError:
    reason = f"The specification is broken: {cause}. Fix it, not the plan."
    return NoVerdictError("broken_specification", reason)


class _Knowledge:
    """All that is known so far, in one solver."""

    def __init__(self, timeout_seconds: float, unknowns: Mapping[str, Any]) -> None:
        self._z3, self._unknowns = need("z3"), unknowns
        self._solver = self._z3.Solver()
        self._solver.set(timeout=max(1, round(timeout_seconds * 1000)))
        self._terms = {term.get_id(): term for term in unknowns.values()}

    def learn(self, facts: Iterable[Condition], what: str, in_every_world: bool = False) -> None:
        """From a contradiction everything follows, so facts that bring one would prove any plan."""
        z3 = self._z3
        if z3.is_expr(facts):
            facts = [facts]
        formulas = [self._formula(fact) for fact in facts]
        if not formulas:
            return
        together = z3.And(formulas)
        fresh = self._new_terms(together)
        if self._model(together) is None:
            raise _broken(f"{what} contradict what is known, or each other")
        if in_every_world and fresh is not None:
            # Effects that suit only some of the possible worlds would quietly assume the others away.
            free = [(term, z3.FreshConst(term.sort())) for term in fresh]
            impossible = z3.Not(z3.substitute(together, *free))
            if free:
                impossible = z3.ForAll([new for _, new in free], impossible)
            if self._model(impossible) is not None:
                raise _broken(f"{what} are contradictory in some of the possible worlds")
        self._solver.add(together)

    def refute(self, conditions: Conditions, kind: str, number: int | None, action: str) -> list[WrongStep]:
        """Nothing if the conditions are entailed. Else those that are false in one possible world."""
        if not isinstance(conditions, Mapping):
            conditions = {"the goal": conditions}
        formulas = {name: self._formula(condition) for name, condition in conditions.items()}
        if not formulas:
            return []
        doubt = self._z3.Not(self._z3.And(list(formulas.values())))
        self._new_terms(doubt)
        model = self._model(doubt)
        if model is None:
            return []
        false = [name for name, formula in formulas.items() if self._value(model, formula) is not True]
        certain = self._model(self._z3.And([formulas[name] for name in false])) is None
        world = {}
        if not certain:
            world = {name: self._value(model, term) for name, term in self._unknowns.items()}
        return [WrongStep(kind, number, action, name, world, certain) for name in false]

    def _value(self, model: Any, term: Any) -> bool | str:
        value = model.eval(term, model_completion=True)
        if self._z3.is_true(value) or self._z3.is_false(value):
            return bool(value)
        return str(value)

    def _model(self, formula: Any) -> Any:
        """A world that fits all that is known and the formula, or None if there is none."""
        self._solver.push()
        self._solver.add(formula)
        answer = self._solver.check()
        if answer == self._z3.unknown:
            cause = self._solver.reason_unknown()
            reason = f"Z3 can't decide ({cause}), so nothing is proved. Simplify the specification."
            raise NoVerdictError("unknown", reason)
        model = self._solver.model() if answer == self._z3.sat else None
        self._solver.pop()
        return model

    def _formula(self, condition: Condition) -> Any:
        if isinstance(condition, bool):
            return self._z3.BoolVal(condition)
        if not self._z3.is_bool(condition):
            raise InputError(f"A hook gave {condition!r} as a condition. Give a Z3 formula or a bool.")
        return condition

    def _new_terms(self, formula: Any) -> list[Any] | None:
        """The variables that the formula is the first to mention; None if quantifiers hide them."""
        fresh, seen, pending = [], set(), [formula]
        while pending:
            term = pending.pop()
            if self._z3.is_quantifier(term):
                return None
            number = term.get_id()
            if number not in seen and number not in self._terms:
                seen.add(number)
                if term.decl().kind() == self._z3.Z3_OP_UNINTERPRETED:
                    self._terms[number] = term
                    fresh.append(term)
                else:
                    pending += term.children()
        return fresh
