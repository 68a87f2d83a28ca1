"""Plans for any PDDL domain, checked through the hooks of `FOLVerifier`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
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
State = frozenset[Fact]
Texts = str | Iterable[str]
MAX_INSTANCES = 5_000_000  # of facts, over all conditions in one check
_MAX_GROUND_ACTIONS = 20_000


def fact_of(atom: Formula, binding: Binding) -> Fact:
    return tuple(binding.get(word, word) for word in atom)


def ground(task: Task, formula: Formula, value: Valuation, binding: Binding) -> Condition:
    """True or False where the facts that matter are known, and otherwise a formula for Z3."""
    match formula[0]:
        case "not":
            return negated(ground(task, formula[1], value, binding))
        case "imply":
            return ground(task, ("or", ("not", formula[1]), formula[2]), value, binding)
        case "and" | "forall":
            return all_of(ground(task, part, value, inner) for part, inner in _parts(task, formula, binding))
        case "or" | "exists":
            return any_of(ground(task, part, value, inner) for part, inner in _parts(task, formula, binding))
        case "=":
            _, one, other = fact_of(formula, binding)
            return one == other
    return value(fact_of(formula, binding))


@dataclass
class Effects:
    """What one step does, each thing with the conditions under which it does so.

    A step whose cost :init doesn't give can't be done, and that is what `needs` are for.
    """

    adds: dict[Fact, list[Condition]] = field(default_factory=dict)
    deletes: dict[Fact, list[Condition]] = field(default_factory=dict)
    costs: list[tuple[Decimal, Condition]] = field(default_factory=list)
    needs: dict[str, Condition] = field(default_factory=dict)

    def values(self, before: Valuation) -> dict[Fact, Condition]:
        """The successor-state axiom: a fact is true if it was added, or was true and wasn't deleted."""
        kept = {fact: all_of([before(fact), negated(any_of(when))]) for fact, when in self.deletes.items()}
        added = {fact: any_of([*when, kept.get(fact, before(fact))]) for fact, when in self.adds.items()}
        return kept | added


def effects_of(task: Task, effect: Formula, before: Valuation, binding: Binding) -> Effects:
    """Every condition is about the state before the step."""
    effects = Effects()

    def collect(effect: Formula, binding: Binding, when: Condition) -> None:
        match effect:
            case ("and" | "forall", *_):
                for part, inner in _parts(task, effect, binding):
                    collect(part, inner, when)
            case ("when", condition, body):
                when = all_of([when, ground(task, condition, before, binding)])
                if when is not False:
                    collect(body, binding, when)
            case (":cost", Decimal() as amount):
                effects.costs.append((amount, when))
            case (":cost", function):
                term = fact_of(function, binding)
                effects.costs.append((task.numbers.get(term, Decimal(0)), when))
                if term not in task.numbers:
                    name = f"'{written(term)} has a value'"
                    effects.needs[name] = all_of([effects.needs.get(name, True), negated(when)])
            case ("not", fact):
                effects.deletes.setdefault(fact_of(fact, binding), []).append(when)
            case _:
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
    if formula[0] in (*CONNECTIVES, "when"):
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
    """One True decides an "or", and one False an "and". Only the parts that are open are left for Z3."""
    open_parts = []
    for condition in conditions:
        if condition is deciding:
            return deciding
        if not isinstance(condition, bool):
            open_parts.append(condition)
    if len(open_parts) < 2:
        return open_parts[0] if open_parts else not deciding
    join = need("z3").Or if deciding else need("z3").And
    return join(open_parts)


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
        for fact in self._unknown:
            if fact[0] not in task.predicates:
                raise InputError(
                    f"{written(fact)} can't be unknown. Name single facts, and relate them in `assume`."
                )
        self._choices: dict[str, list[tuple[str, ...]]] = {}  # the objects for each parameter of each action
        self._sizes: dict[str, int] = {}
        for name, action in task.actions.items():
            self._choices[name] = [task.of_type(types) for types in action.parameters.values()]
            self._sizes[name] = size(task, ("and", action.precondition, action.effect))
        self._reader = PlanReader(self._choices, task.objects)
        # The hooks are asked about one state after the other, so only the latest state is kept.
        self._changed: dict[Fact, Condition] = {}
        self._costs: list[tuple[Decimal, Condition]] = []

    def verify(self, reply: str) -> Verdict:
        verdict = super().verify(reply)
        if not (verdict and self._task.has_costs):
            return verdict
        if any(when is not True for _, when in self._costs):
            doubt = "The total cost may depend on the unknown facts."
            return replace(verdict, reason=f"{verdict.reason} {doubt}")
        total = sum((amount for amount, _ in self._costs), self._task.numbers.get(TOTAL_COST, Decimal(0)))
        cost = int(total) if total == int(total) else float(total)
        return replace(verdict, reason=f"{verdict.reason} The total cost is {cost}.", cost=cost)

    def get_problem(self) -> str:
        parts = [self.domain.strip(), self.problem.strip()]
        if self._unknown:
            parts.append(f"Unknown at the start, whatever :init says: {' '.join(self.get_unknowns())}")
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
        self._changed, self._costs = dict(self._unknown), []
        consistent = not self._task.facts & self._task.denied
        return [consistent, *in_doubt(self._task, self._assumption, self._value, {}).values()]

    def set_states(self, plan: Sequence[Step]) -> Iterator[tuple[Any, ...]]:
        return ((self._act, step, before, before + 1) for before, step in enumerate(plan))

    def is_goal_state(self, state: int) -> Conditions:
        return in_doubt(self._task, self._task.goal, self._value, {})

    def get_invariants(self, state: int) -> Conditions:
        return in_doubt(self._task, self._invariant, self._value, {})

    def get_unknowns(self) -> Mapping[str, Any]:
        return {written(fact): variable for fact, variable in self._unknown.items()}

    def reasoning(self, wrong_steps: Sequence[WrongStep]) -> str:
        return explain(wrong_steps)

    def states(self, reply: str) -> list[State]:
        """The true facts in each state, going by :init, as far as the steps can be done. For pictures."""
        states = [frozenset(self._task.facts)]
        for step in good_beginning(self.get_plan(reply))[0]:
            following = self._simulate(states[-1], step)
            if following is None:
                break
            states.append(following)
        return states

    def baseline(self) -> BaselineProposer[State]:
        """A breadth-first planner for small problems. It believes :init, and ignores the invariants."""
        task, choices = self._task, self._choices
        if sum(prod(map(len, each)) for each in choices.values()) > _MAX_GROUND_ACTIONS:
            raise LimitError(
                f"The baseline has a limit of {_MAX_GROUND_ACTIONS:,} possible steps. Use a model."
            )
        steps = [(name, *things) for name, each in choices.items() for things in product(*each)]

        def moves(state: State) -> Iterator[tuple[str, State]]:
            tried = ((step, self._simulate(state, step)) for step in steps)
            return ((step_text(step), following) for step, following in tried if following is not None)

        def is_goal(state: State) -> bool:
            return bool(ground(task, task.goal, state.__contains__, {}))

        work = sum(self._sizes[step[0]] for step in steps) + size(task, task.goal)
        refuse_large(work)
        return BaselineProposer(frozenset(task.facts), moves, is_goal, max_states=25_000_000 // work)

    def _conditions(self, texts: Texts) -> list[Formula]:
        return [self._task.condition(text) for text in ([texts] if isinstance(texts, str) else texts)]

    def _act(self, step: Step, before: int, after: int) -> Transition:
        """Effect and frame axioms give each fact one value, so they are substituted, not asserted."""
        action = self._task.actions[step[0]]
        binding = dict(zip(action.parameters, step[1:], strict=True))
        needs = in_doubt(self._task, action.precondition, self._value, binding)
        effects = effects_of(self._task, action.effect, self._value, binding)
        self._changed |= effects.values(self._value)
        self._costs += effects.costs
        return Transition(needs | effects.needs, effects=())

    def _value(self, fact: Fact) -> Condition:
        """The frame axiom: a fact is as the latest step that touched it left it, or else as it began."""
        return self._changed.get(fact, fact in self._task.facts)

    def _simulate(self, state: State, step: Step) -> State | None:
        """Return the next state, or None if the step can't be done. Nothing is unknown here."""
        action = self._task.actions[step[0]]
        binding = dict(zip(action.parameters, step[1:], strict=True))
        if not ground(self._task, action.precondition, state.__contains__, binding):
            return None
        effects = effects_of(self._task, action.effect, state.__contains__, binding)
        if effects.needs:
            return None
        return state.difference(effects.deletes).union(effects.adds)
