"""Plans for any PDDL domain, checked through the hooks of `FOLVerifier`."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any

from gridlab.errors import InputError, LimitError, need
from gridlab.verify.fol import Condition, Conditions, FOLVerifier, Transition
from gridlab.verify.pddl import (
    CONNECTIVES,
    QUANTIFIERS,
    TOTAL_COST,
    Fact,
    Formula,
    Task,
    typed_variables,
    written,
)
from gridlab.verify.repair import BaselineProposer
from gridlab.verify.steps import BadStep, PlanReader, Step, good_beginning, step_text
from gridlab.verify.verdict import Verdict, WrongStep, explain

Binding = Mapping[str, str]
Valuation = Callable[[Fact], Condition]
MAX_INSTANCES = 5_000_000  # of facts, over all conditions in one check


def fact_of(atom: Formula, binding: Binding) -> Fact:
    return tuple(binding.get(word, word) for word in atom)


def ground(task: Task, formula: Formula, value: Valuation, binding: Binding) -> Condition:
    """True or False where the facts that matter are known, and otherwise a formula for Z3."""
    head = formula[0]
    if head == "not":
        return negated(ground(task, formula[1], value, binding))
    if head == "imply":
        return ground(task, ("or", ("not", formula[1]), formula[2]), value, binding)
    if head not in (*CONNECTIVES, *QUANTIFIERS):
        fact = fact_of(formula, binding)
        return fact[1] == fact[2] if head == "=" else value(fact)
    parts = (ground(task, part, value, inner) for part, inner in _parts(task, formula, binding))
    if head in ("or", "exists"):
        return any_of(parts)
    return all_of(parts)


@dataclass
class Effects:
    """What one step does, each thing with the conditions under which it does so."""

    adds: dict[Fact, list[Condition]] = field(default_factory=dict)
    deletes: dict[Fact, list[Condition]] = field(default_factory=dict)
    costs: list[tuple[Decimal | Fact, Condition]] = field(default_factory=list)

    def values(self, before: Valuation) -> dict[Fact, Condition]:
        """The successor-state axiom: a fact is true if it was added, or was true and wasn't deleted."""
        kept = {fact: all_of([before(fact), negated(any_of(when))]) for fact, when in self.deletes.items()}
        added = {fact: any_of([*when, kept.get(fact, before(fact))]) for fact, when in self.adds.items()}
        return kept | added


def effects_of(task: Task, effect: Formula, before: Valuation, binding: Binding) -> Effects:
    """Every condition is about the state before the step."""
    effects = Effects()

    def collect(effect: Formula, binding: Binding, when: Condition) -> None:
        head = effect[0]
        if head in ("and", "forall"):
            for part, inner in _parts(task, effect, binding):
                collect(part, inner, when)
        elif head == "when":
            when = all_of([when, ground(task, effect[1], before, binding)])
            if when is not False:
                collect(effect[2], binding, when)
        elif head == ":cost":
            amount = effect[1]
            effects.costs.append((amount if isinstance(amount, Decimal) else fact_of(amount, binding), when))
        elif head == "not":
            effects.deletes.setdefault(fact_of(effect[1], binding), []).append(when)
        else:
            effects.adds.setdefault(fact_of(effect, binding), []).append(when)

    collect(effect, binding, True)
    return effects


def in_doubt(task: Task, formula: Formula, value: Valuation, binding: Binding) -> dict[str, Condition]:
    """The conjuncts that aren't plainly true, by name, so that a reason can list the false ones."""
    if formula[0] in ("and", "forall"):
        found = (in_doubt(task, part, value, inner) for part, inner in _parts(task, formula, binding))
        return {name: condition for each in found for name, condition in each.items()}
    condition = ground(task, formula, value, binding)
    if condition is True:
        return {}
    return {written(formula, binding): condition}


def size(task: Task, formula: Formula) -> int:
    """How many facts the formula mentions once its quantifiers are spelt out."""
    if formula[0] in QUANTIFIERS:
        choices = prod(len(task.of_type(types)) for types in typed_variables(formula[1]).values())
        return max(1, choices * size(task, formula[2]))
    has_parts = formula[0] in (*CONNECTIVES, "when")
    if has_parts:
        return max(1, sum(size(task, part) for part in formula[1:]))
    return 1


def refuse_large(instances: int, limit: int = MAX_INSTANCES) -> None:
    if instances > limit:
        raise LimitError(
            f"The quantifiers spell out to more than the limit of {limit:,} facts. "
            "Give their variables types, or use fewer."
        )


def _parts(task: Task, formula: Formula, binding: Binding) -> Iterator[tuple[Formula, Binding]]:
    if formula[0] not in QUANTIFIERS:
        return ((part, binding) for part in formula[1:])
    variables = typed_variables(formula[1])
    choices = product(*map(task.of_type, variables.values()))
    return ((formula[2], {**binding, **dict(zip(variables, things, strict=True))}) for things in choices)


def negated(condition: Condition) -> Condition:
    if isinstance(condition, bool):
        return not condition
    return need("z3").Not(condition)


def any_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, deciding=True)


def all_of(conditions: Iterable[Condition]) -> Condition:
    return _joined(conditions, deciding=False)


def _joined(conditions: Iterable[Condition], deciding: bool) -> Condition:
    open_parts = []
    for condition in conditions:
        if condition is deciding:
            return deciding
        if not isinstance(condition, bool):
            open_parts.append(condition)
    if len(open_parts) < 2:
        return open_parts[0] if open_parts else not deciding
    if deciding:
        return need("z3").Or(open_parts)
    return need("z3").And(open_parts)


_MAX_GROUND_ACTIONS = 20_000
Texts = str | Iterable[str]


def check_plan(
    domain: str, problem: str, plan: str, *, invariants: Texts = (), unknown: Texts = (), assume: Texts = ()
) -> Verdict:
    """Whether the plan solves the PDDL problem. All are texts; `PddlVerifier` explains the options."""
    return PddlVerifier(domain, problem, invariants=invariants, unknown=unknown, assume=assume).verify(plan)


class PddlVerifier(FOLVerifier):
    """Checks plans for one problem. Facts that it doesn't list are false.

    `invariants` are PDDL conditions that must hold in every state. `unknown` facts may be true or
    false at the start, within the conditions in `assume`, and a plan must work either way.
    """

    def __init__(
        self, domain: str, problem: str, *, invariants: Texts = (), unknown: Texts = (), assume: Texts = ()
    ) -> None:
        self.domain, self.problem = domain, problem
        self._task = task = Task(domain, problem)
        self._invariant: Formula = ("and", *self._conditions(invariants))
        self._assumption: Formula = ("and", *self._conditions(assume))
        self._unknown = {fact: need("z3").Bool(written(fact)) for fact in self._conditions(unknown)}
        others = [fact for fact in self._unknown if fact[0] not in task.predicates]
        if others:
            raise InputError(
                f"{written(others[0])} can't be unknown. Name single facts, and relate them in `assume`."
            )
        self._changes: dict[Fact, tuple[list[int], list[Condition]]] = {}
        self._costs: list[tuple[Decimal, Condition]] = []

    def verify(self, reply: str) -> Verdict:
        verdict = super().verify(reply)
        if not (verdict and self._task.has_costs):
            return verdict
        if any(when is not True for _, when in self._costs):
            return replace(
                verdict, reason=f"{verdict.reason} The total cost may depend on the unknown facts."
            )
        total = sum((amount for amount, _ in self._costs), self._task.numbers.get(TOTAL_COST, Decimal(0)))
        cost = int(total) if total == int(total) else float(total)
        return replace(verdict, reason=f"{verdict.reason} The total cost is {cost}.", cost=cost)

    def get_problem(self) -> str:
        parts = [self.domain.strip(), self.problem.strip()]
        if self._unknown:
            parts.append(
                f"Unknown at the start, whatever :init says: {' '.join(map(written, self._unknown))}"
            )
        parts += [f"Known at the start: {written(condition)}" for condition in self._assumption[1:]]
        parts += [f"This must hold in every state: {written(condition)}" for condition in self._invariant[1:]]
        return "\n\n".join(parts)

    def get_plan(self, reply: str) -> list[Step | BadStep]:
        task = self._task
        plan = self._reader.read(reply)
        once = size(task, task.goal) + size(task, self._assumption)
        steps = sum(self._sizes[step[0]] for step in good_beginning(plan)[0])
        refuse_large(once + steps + (len(plan) + 1) * size(task, self._invariant))
        return plan

    def set_initial_state(self, state: int) -> list[Condition]:
        self._changes, self._costs = {}, []
        consistent = not self._task.facts & self._task.denied
        return [consistent, *self._in_doubt(self._assumption, state).values()]

    def set_states(self, plan: Sequence[Step]) -> Iterator[tuple[Any, ...]]:
        return ((self._act, step, before, before + 1) for before, step in enumerate(plan))

    def is_goal_state(self, state: int) -> Conditions:
        return self._in_doubt(self._task.goal, state)

    def get_invariants(self, state: int) -> Conditions:
        return self._in_doubt(self._invariant, state)

    def get_unknowns(self) -> Mapping[str, Any]:
        return {written(fact): variable for fact, variable in self._unknown.items()}

    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        return explain(wrong_steps)

    def states(self, reply: str) -> list[frozenset[Fact]]:
        """The true facts in each state, going by :init, as far as the steps can be done. For pictures."""
        states = [self._task.facts]
        for step in good_beginning(self.get_plan(reply))[0]:
            following = self._simulate(states[-1], step)
            if following is None:
                break
            states.append(following)
        return states

    def baseline(self) -> BaselineProposer[frozenset[Fact]]:
        """A breadth-first planner for small problems. It believes :init, and ignores the invariants."""
        task, choices = self._task, self._choices()
        if sum(prod(map(len, each)) for each in choices.values()) > _MAX_GROUND_ACTIONS:
            raise LimitError(
                f"The baseline has a limit of {_MAX_GROUND_ACTIONS:,} possible steps. Use a model."
            )
        steps = [(name, *things) for name, each in choices.items() for things in product(*each)]

        def moves(state: frozenset[Fact]) -> Iterator[tuple[str, frozenset[Fact]]]:
            tried = ((step, self._simulate(state, step)) for step in steps)
            return ((step_text(step), following) for step, following in tried if following is not None)

        def is_goal(state: frozenset[Fact]) -> bool:
            return bool(ground(task, task.goal, state.__contains__, {}))

        work = sum(self._sizes[step[0]] for step in steps) + size(task, task.goal)
        refuse_large(work)
        return BaselineProposer(task.facts, moves, is_goal, max_states=25_000_000 // work)

    @cached_property
    def _reader(self) -> PlanReader:
        return PlanReader(self._choices(), self._task.objects)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        actions = self._task.actions.items()
        return {name: size(self._task, ("and", each.precondition, each.effect)) for name, each in actions}

    def _choices(self) -> dict[str, list[tuple[str, ...]]]:
        """For each action, the objects that each of its parameters may take."""
        task = self._task
        return {name: [*map(task.of_type, each.parameters.values())] for name, each in task.actions.items()}

    def _conditions(self, texts: Texts) -> list[Formula]:
        return [self._task.condition(text) for text in ([texts] if isinstance(texts, str) else texts)]

    def _act(self, step: Step, before: int, after: int) -> Transition:
        """Effect and frame axioms give each fact one value, so they are substituted, not asserted."""
        action, binding = self._task.actions[step[0]], self._binding(step)
        value = partial(self._value, before)
        effects = effects_of(self._task, action.effect, value, binding)
        for fact, new in effects.values(value).items():
            states, values = self._changes.setdefault(fact, ([], []))
            states.append(after)
            values.append(new)
        for amount, when in effects.costs:
            if isinstance(amount, tuple):  # a function, whose value stands in :init
                amount = self._task.numbers.get(amount, Decimal(0))
            self._costs.append((amount, when))
        needs = self._in_doubt(action.precondition, before, binding) | self._without_a_cost(effects)
        return Transition(needs, effects=())

    def _without_a_cost(self, effects: Effects) -> dict[str, Condition]:
        """A step whose cost :init doesn't give can't be done."""
        needs: dict[str, Condition] = {}
        for amount, when in effects.costs:
            if isinstance(amount, tuple) and amount not in self._task.numbers:
                name = f"'{written(amount)} has a value'"
                needs[name] = all_of([needs.get(name, True), negated(when)])
        return needs

    def _value(self, state: int, fact: Fact) -> Condition:
        """The frame axiom: a fact is as the latest step that touched it left it, or else as it began."""
        states, values = self._changes.get(fact, ((), ()))
        latest = bisect_right(states, state)
        if latest:
            return values[latest - 1]
        return self._unknown.get(fact, fact in self._task.facts)

    def _in_doubt(self, formula: Formula, state: int, binding: Binding | None = None) -> dict[str, Condition]:
        return in_doubt(self._task, formula, partial(self._value, state), binding or {})

    def _binding(self, step: Step) -> Binding:
        return dict(zip(self._task.actions[step[0]].parameters, step[1:], strict=True))

    def _simulate(self, state: frozenset[Fact], step: Step) -> frozenset[Fact] | None:
        action, binding = self._task.actions[step[0]], self._binding(step)
        if not ground(self._task, action.precondition, state.__contains__, binding):
            return None
        effects = effects_of(self._task, action.effect, state.__contains__, binding)
        if self._without_a_cost(effects):
            return None
        return state.difference(effects.deletes).union(effects.adds)
