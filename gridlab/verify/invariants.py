"""First-order invariants as a language for rules: described for a model, and read back for a person."""

import re
from collections.abc import Mapping
from typing import Any

from gridlab.errors import InstructionError, LimitError, need
from gridlab.files import filled
from gridlab.verify.fol import Conditions
from gridlab.verify.formula_parser import MAX_LENGTH
from gridlab.verify.pddl import (
    CONNECTIVES,
    QUANTIFIERS,
    Fact,
    Formula,
    Task,
    typed_variables,
    written,
    written_names,
)
from gridlab.verify.pddl_verifier import Valuation, ground, in_doubt, refuse_large, size
from gridlab.verify.specification import PROMPTS, Specification

_MAX_INSTANCES = 20_000
_TIMEOUT_MILLISECONDS = 5_000
# The baseline's only sentences. FACT is "clear", "on the table" or "on b", and THING an object.
_FORMS = [
    "(?P<never>never|dont|do not) (?:put|keep) THING FACT",
    "(?:always )?keep THING FACT",
    "put (?=nothing )THING FACT",
    "THING (?:must|may) (?P<never>never|not) (?:be|stay) FACT",
    "THING must (?:always )?(?:be|stay) FACT",
    "THING is (?:(?P<never>never)|always) FACT",
    "(?P<never>never|dont|do not) (?P<verb>hold) THING",
]


class InvariantLanguage:
    """Rules that must hold in every state of this PDDL problem."""

    def __init__(self, domain: str, problem: str) -> None:
        self._task = Task(domain, problem)

    def describe(self) -> str:
        predicates = []
        for name, signature in self._task.predicates.items():
            predicates.append(f"({name} {written_names(signature)})" if signature else f"({name})")
        objects = written_names(self._task.objects.items())
        return filled(None, PROMPTS / "invariant.txt", predicates=" ".join(predicates), objects=objects)

    def examples(self) -> list[tuple[str, str]]:
        facts = sorted(self._task.facts, key=lambda fact: (-len(fact), fact))[:1]
        return [(f"It is never so that {_words(fact)}", written(("not", fact))) for fact in facts]

    def review(self, formula: str) -> Specification:
        if len(formula) > MAX_LENGTH:
            raise LimitError(f"The formula is over the limit of {MAX_LENGTH:,} characters. Split it.")
        parsed = self._task.condition(formula)
        refuse_large(size(self._task, parsed), _MAX_INSTANCES)
        passing, failing = self._example(parsed), self._example(("not", parsed))
        return Specification(written(parsed), f"In every state, {_words(parsed)}.", passing, failing, self)

    def conditions(self, formula: str, value: Valuation) -> Conditions:
        """The formula for a `get_invariants` hook. `value(("on", "a", "b"))` gives that fact in Z3."""
        parsed = self._task.condition(formula)
        refuse_large(size(self._task, parsed), _MAX_INSTANCES)
        return in_doubt(self._task, parsed, value, {})

    def guess(self, rule: str) -> str:
        """Return the formula for a rule in one of a few exact forms, such as "never put a on b"."""
        text = " ".join(re.sub("['’]", "", rule.lower()).split()).rstrip(".!")
        for form in _FORMS:
            found = re.fullmatch(
                form.replace("THING", r"(?P<thing>\S+)").replace("FACT", "(?P<fact>.+)"), text
            )
            formula = found and self._formula_for(found.groupdict())
            if formula:
                return written(self._task.condition(written(formula)))
        raise InstructionError(
            f"The baseline knows no pattern for {rule!r}. It reads forms such as 'Never put a on b', "
            "'Never put anything on b', 'b must always be clear' and 'Never hold b', with this problem's "
            f"objects and predicates ({', '.join(self._task.predicates)}). Use one of those, or a model."
        )

    def _formula_for(self, parts: Mapping[str, str | None]) -> Formula | None:
        thing, is_denied = str(parts["thing"]), bool(parts.get("never"))
        if parts.get("verb"):
            said = "holding"
        else:
            said = str(parts["fact"]).replace(" the ", " ")
        *words, last = said.split()
        fact: Formula = (said.replace(" ", "-"), thing)
        if last in self._task.objects and fact[0] not in self._task.predicates:
            fact = ("-".join(words), thing, last)
        if len(self._task.predicates.get(fact[0], ())) != len(fact) - 1:
            return None
        if thing in self._task.objects:
            return ("not", fact) if is_denied else fact
        if (thing, is_denied) in (("anything", True), ("nothing", False)):
            return "forall", ("?x1",), ("not", (fact[0], "?x1", *fact[2:]))
        return None

    def _example(self, formula: Formula) -> str | None:
        """Values of the facts that the formula mentions, as near to the initial state as Z3 readily finds."""
        z3, variables = need("z3"), dict[Fact, Any]()
        solver = z3.Solver()
        solver.set(timeout=_TIMEOUT_MILLISECONDS)
        solver.add(
            ground(self._task, formula, lambda fact: variables.setdefault(fact, z3.Bool(written(fact))), {})
        )
        as_at_first = {fact: v if fact in self._task.facts else z3.Not(v) for fact, v in variables.items()}
        while (answer := solver.check(*as_at_first.values())) == z3.unsat and (core := solver.unsat_core()):
            conflicting = {term.get_id() for term in core}
            as_at_first = {f: term for f, term in as_at_first.items() if term.get_id() not in conflicting}
        if answer == z3.unknown:
            raise LimitError(f"Z3 can't decide {written(formula)[:200]} within its time limit. Simplify it.")
        if answer == z3.unsat:
            return None
        model = solver.model()
        values = {
            fact: z3.is_true(model.eval(variables[fact], model_completion=True)) for fact in sorted(variables)
        }
        changed = [
            fact if true else ("not", fact)
            for fact, true in values.items()
            if true != (fact in self._task.facts)
        ]
        if changed:
            return f"the start, but with {' '.join(map(written, changed))}"
        return "the start, as it is"


def _words(formula: Formula) -> str:
    head, *parts = formula
    if head in QUANTIFIERS:
        names = " and ".join(
            f"{' or '.join(kinds)} {name[1:].upper()}" for name, kinds in typed_variables(parts[0]).items()
        )
        return f"for {'every' if head == 'forall' else 'some'} {names}, {_words(parts[1])}"
    if head not in CONNECTIVES:
        return _fact_words(formula, "is")
    if head == "not" and parts[0][0] not in (*CONNECTIVES, *QUANTIFIERS):
        return _fact_words(parts[0], "is not")
    said = [
        f"({_words(part)})" if part[0] in ("and", "or", "imply", *QUANTIFIERS) else _words(part)
        for part in parts
    ]
    if head in ("and", "or"):
        return f" {head} ".join(said) or ("anything goes" if head == "and" else "the impossible happens")
    if head == "not":
        return f"it is not so that {said[0]}"
    return f"if {said[0]}, then {said[1]}"


def _fact_words(fact: Formula, verb: str) -> str:
    head, *things = (word[1:].upper() if word[0] == "?" else word for word in fact)
    if len(things) == 2 and head in ("=", "is", "on", "in", "at"):
        return " ".join(filter(None, [things[0], verb, head if head not in ("=", "is") else "", things[1]]))
    if len(things) == 1 and (head in ("at", "in") or head.endswith("ing")):
        return f"you {verb.replace('is', 'are')} {head.replace('-', ' ')} {things[0]}"
    if len(things) == 1:
        return f"{things[0]} {verb} {head.removeprefix('is-').replace('-', ' ')}"
    return f"'{head.replace('-', ' ')}' {verb} true" + (f" of {' and '.join(things)}" if things else "")
