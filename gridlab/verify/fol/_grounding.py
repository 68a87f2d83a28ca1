"""First-order conditions over a finite set of objects, spelt out into propositional ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from math import prod

from gridlab._extras import need
from gridlab.errors import LimitError
from gridlab.verify.fol._pddl import CONNECTIVES, QUANTIFIERS, Fact, Task
from gridlab.verify.fol._syntax import Formula, typed_variables, written
from gridlab.verify.fol._verifier import Condition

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
    return any_of(parts) if head in ("or", "exists") else all_of(parts)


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
            if (when := all_of([when, ground(task, effect[1], before, binding)])) is not False:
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
    return {} if condition is True else {written(formula, binding): condition}


def size(task: Task, formula: Formula) -> int:
    """How many facts the formula mentions once its quantifiers are spelt out."""
    if formula[0] in QUANTIFIERS:
        choices = prod(len(task.of_type(types)) for types in typed_variables(formula[1]).values())
        return max(1, choices * size(task, formula[2]))
    has_parts = formula[0] in (*CONNECTIVES, "when")
    return max(1, sum(size(task, part) for part in formula[1:])) if has_parts else 1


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
    return not condition if isinstance(condition, bool) else need("z3").Not(condition)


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
    return need("z3").Or(open_parts) if deciding else need("z3").And(open_parts)
