"""First-order invariants as a language for rules: described for a model, and read back for a person."""

import re
from collections.abc import Mapping

from gridlab.errors import InstructionError, LimitError, need
from gridlab.files import filled
from gridlab.verify.fol import Condition, Conditions
from gridlab.verify.formula_parser import MAX_LENGTH
from gridlab.verify.pddl import (
    CONNECTIVES,
    QUANTIFIERS,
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
    "(?P<never>never|dont|do not) hold THING",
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
        parsed = self._parsed(formula)
        passing, failing = self._example(parsed), self._example(("not", parsed))
        return Specification(written(parsed), f"In every state, {_words(parsed)}.", passing, failing, self)

    def conditions(self, formula: str, value: Valuation) -> Conditions:
        """The formula for a `get_invariants` hook. `value(("on", "a", "b"))` gives that fact in Z3."""
        return in_doubt(self._task, self._parsed(formula), value, {})

    def guess(self, rule: str) -> str:
        """Return the formula for a rule in one of a few exact forms, such as "never put a on b"."""
        text = " ".join(re.sub("['’]", "", rule.lower()).split()).rstrip(".!")
        for form in _FORMS:
            pattern = form.replace("THING", r"(?P<thing>\S+)").replace("FACT", "(?P<fact>.+)")
            found = re.fullmatch(pattern, text)
            formula = found and self._formula_for(found.groupdict())
            if formula:
                return written(self._task.condition(written(formula)))
        raise InstructionError(
            f"The baseline knows no pattern for {rule!r}. It reads forms such as 'Never put a on b', "
            "'Never put anything on b', 'b must always be clear' and 'Never hold b', with this problem's "
            f"objects and predicates ({', '.join(self._task.predicates)}). Use one of those, or a model."
        )

    def _parsed(self, formula: str) -> Formula:
        parsed = self._task.condition(formula)
        refuse_large(size(self._task, parsed), _MAX_INSTANCES)
        return parsed

    def _formula_for(self, parts: Mapping[str, str | None]) -> Formula | None:
        thing, is_denied = str(parts["thing"]), bool(parts.get("never"))
        said = str(parts.get("fact", "holding")).replace(" the ", " ")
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
        z3, at_first = need("z3"), self._task.facts
        variables: dict[Formula, Condition] = {}

        def variable(fact: Formula) -> Condition:
            return variables.setdefault(fact, z3.Bool(written(fact)))

        solver = z3.Solver()
        solver.set(timeout=_TIMEOUT_MILLISECONDS)
        solver.add(ground(self._task, formula, variable, {}))
        # Assume that each fact is as at first, and give up the assumptions that stand in the way.
        assumed = []
        for fact, term in variables.items():
            if fact in at_first:
                assumed.append(term)
            else:
                assumed.append(z3.Not(term))
        answer = solver.check(*assumed)
        while answer == z3.unsat and solver.unsat_core():
            conflicting = {term.get_id() for term in solver.unsat_core()}
            assumed = [term for term in assumed if term.get_id() not in conflicting]
            answer = solver.check(*assumed)
        if answer == z3.unknown:
            raise LimitError(f"Z3 can't decide {written(formula)[:200]} within its time limit. Simplify it.")
        if answer == z3.unsat:
            return None
        model, changed = solver.model(), []
        for fact in sorted(variables):
            is_true = z3.is_true(model.eval(variables[fact], model_completion=True))
            if is_true != (fact in at_first):
                changed.append(fact if is_true else ("not", fact))
        if changed:
            return f"the start, but with {' '.join(map(written, changed))}"
        return "the start, as it is"


def _words(formula: Formula) -> str:
    match formula:
        case ("forall" | "exists" as quantifier, variables, body):
            names = [
                f"{' or '.join(kinds)} {_spoken(name)}" for name, kinds in typed_variables(variables).items()
            ]
            which = "every" if quantifier == "forall" else "some"
            return f"for {which} {' and '.join(names)}, {_words(body)}"
        case ("and", *parts):
            return " and ".join(map(_part_words, parts)) or "anything goes"
        case ("or", *parts):
            return " or ".join(map(_part_words, parts)) or "the impossible happens"
        case ("imply", condition, consequence):
            return f"if {_part_words(condition)}, then {_part_words(consequence)}"
        case ("not", part) if part[0] in (*CONNECTIVES, *QUANTIFIERS):
            return f"it is not so that {_part_words(part)}"
        case ("not", fact):
            return _fact_words(fact, " not")
    return _fact_words(formula, "")


def _part_words(part: Formula) -> str:
    """Brackets keep apart what English would run together."""
    if part[0] in ("and", "or", "imply", *QUANTIFIERS):
        return f"({_words(part)})"
    return _words(part)


def _fact_words(fact: Formula, no: str) -> str:
    predicate = fact[0].replace("-", " ")
    match [_spoken(thing) for thing in fact[1:]]:
        case [one, other] if predicate in ("=", "is"):
            return f"{one} is{no} {other}"
        case [one, other] if predicate in ("on", "in", "at"):
            return f"{one} is{no} {predicate} {other}"
        case [one] if predicate in ("at", "in") or predicate.endswith("ing"):
            return f"you are{no} {predicate} {one}"
        case [one]:
            return f"{one} is{no} {predicate.removeprefix('is ')}"
        case []:
            return f"'{predicate}' is{no} true"
    return f"'{predicate}' is{no} true of {' and '.join(map(_spoken, fact[1:]))}"


def _spoken(name: str) -> str:
    """The variable ?x is X."""
    return name[1:].upper() if name[0] == "?" else name
