"""Reading PDDL: from brackets to nested tuples, and from those to a checked domain and problem."""

import re
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from gridlab.errors import InputError, LimitError
from gridlab.verify.steps import plain

Formula = tuple[Any, ...]
Fact = tuple[str, ...]
Types = tuple[str, ...]  # more than one after "either"
Typed = list[tuple[str, Types]]  # names, each with its type
Bound = Mapping[str, Types]  # the variables in scope

MAX_NESTING = 100
MAX_CHARACTERS = 20_000_000
CONNECTIVES, QUANTIFIERS = ("and", "or", "not", "imply"), ("forall", "exists")
TOTAL_COST = ("total-cost",)
_RESERVED = (*CONNECTIVES, *QUANTIFIERS, "when")
_NAME, _VARIABLE = re.compile(r"\w[\w-]*"), re.compile(r"\?\w[\w-]*")
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{0,20})?")
# Published files also write "?x -block", "(on?x ?y)" and "? x".
_TOKEN = re.compile(r"[()\n]|\? *[\w-]*|-(?!\d)|[^\s()?]+")
_FEATURES = {
    ":durative-actions": ":durative-action",
    ":derived-predicates": ":derived :axiom",
    ":numeric-fluents": "increase decrease assign scale-up scale-down < > <= >=",
    ":non-deterministic": "oneof",
    ":probabilistic-effects": "probabilistic",
    ":constraints": ":constraints",
    ":preferences": "preference",
    ":time": ":process :event",
}
_FEATURE_OF = {word: feature for feature, words in _FEATURES.items() for word in words.split()}
_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}


def parse(text: str, what: str) -> Formula:
    """Return the one bracket that is a domain, a problem or a condition. All names are in lower case."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"The {what} is over the limit of {MAX_CHARACTERS:,} characters.")
    code = re.sub(r";.*", "", plain(text))

    def wrong(cause: str) -> InputError:
        quoted = ""
        if what == "condition":
            quoted = f" {text.strip()[:200]!r}"
        return InputError(f"The {what}{quoted} is not a PDDL {what}: {cause}.")

    if not code.lstrip().startswith("("):
        raise wrong("it must begin with an opening bracket" if code.strip() else "it is empty")
    if code.count("(") != code.count(")"):
        raise wrong(f"it has {code.count('(')} opening brackets and {code.count(')')} closing ones")
    stack: list[list[Any]] = [[]]
    line = 1
    for token in _TOKEN.findall(code):
        if token == "\n":
            line += 1
        elif len(stack) == 1 and (stack[0] or token != "("):
            raise wrong(f"it has ended when line {line} goes on with {token[:40]!r}. Check the brackets")
        elif token == "(":
            stack.append([])
            if len(stack) > MAX_NESTING:
                raise LimitError(f"The {what} nests its brackets deeper than the limit of {MAX_NESTING}.")
        elif token == ")":
            closed = tuple(stack.pop())
            if stack[1:] or closed[:1] != ("in-package",):  # Lisp's, in the oldest competitions' files
                stack[-1].append(closed)
        else:
            stack[-1].append(token.replace(" ", ""))
    return stack[0][0] if stack[0] else ()


def _sections(text: str, what: str) -> tuple[str, list[Formula]]:
    """Return the name of a domain or a problem, and its sections, each of which begins with a keyword."""
    match parse(text, what):
        case ("define", (kind, str(name)), *sections) if kind == what:
            for section in sections:
                if not section or isinstance(section, str):
                    raise InputError(f"The {what} has a stray {shown(section)!r}. Check the brackets.")
                _check_keyword(section[0], _SECTIONS[what], f"The {what}")
            return name, sections
    raise InputError(
        f"The {what} is not a PDDL {what}: it must begin with (define ({what} NAME). "
        "Give the domain, then the problem, then the plan."
    )


def _check_keyword(word: Any, allowed: Collection[str], where: str) -> None:
    """What isn't understood is never skipped: it might forbid the plan."""
    if word in _FEATURE_OF:
        raise _unsupported(_FEATURE_OF[word])
    if word not in allowed:
        raise InputError(
            f"{where} is not PDDL: it can't go on with {shown(word)!r}. Expected one of: {' '.join(allowed)}."
        )


def _unsupported(feature: str) -> InputError:
    return InputError(
        f"The PDDL requirement {feature} is not supported. STRIPS, types, ADL and action costs are."
    )


def _declarations(words: Formula | str, form: re.Pattern[str]) -> Typed:
    """For "a b - block c", return [(a, (block,)), (b, (block,)), (c, (object,))]."""

    def wrong() -> InputError:
        like = "?x ?y" if form is _VARIABLE else "a b"
        return InputError(
            f"{shown(words)} is not a list of names with their types. Write it like ({like} - block)."
        )

    if isinstance(words, str):
        raise wrong()
    typed: Typed = []
    waiting: list[str] = []
    rest = iter((*words, "-", "object"))
    for word in rest:
        if word == "-":
            kind: Any = next(rest)
            kinds = kind[1:] if kind[:1] == ("either",) else (kind,)
            if not kinds or not all(isinstance(each, str) and _NAME.fullmatch(each) for each in kinds):
                raise wrong()
            typed += [(name, kinds) for name in waiting]
            waiting = []
        elif isinstance(word, str) and form.fullmatch(word):
            waiting.append(word)
        else:
            raise wrong()
    return typed


@lru_cache(maxsize=256)
def typed_variables(words: Formula) -> dict[str, Types]:
    typed: dict[str, Types] = {}
    for name, kinds in _declarations(words, _VARIABLE):
        if typed.setdefault(name, kinds) != kinds:
            raise InputError(f"{name} has two types in {shown(words)}. Remove one.")
    return typed


def written(formula: Formula | str, binding: Mapping[str, str] | None = None) -> str:
    if isinstance(formula, str):
        return (binding or {}).get(formula, formula)
    if binding and formula and formula[0] in ("forall", "exists"):
        binding = {name: thing for name, thing in binding.items() if name not in formula[1]}
    return f"({' '.join(written(part, binding) for part in formula)})"


def written_type(types: Types) -> str:
    if len(types) == 1:
        return types[0]
    return written(("either", *types))


def written_names(typed: Collection[tuple[str, Types]]) -> str:
    """Return names as PDDL declares them, such as "a b - block c - table". With no types, only the names."""
    if all(types == ("object",) for _, types in typed):
        return " ".join(name for name, _ in typed)
    words = []
    for types, group in groupby(typed, key=lambda pair: pair[1]):
        words += [name for name, _ in group] + ["-", written_type(types)]
    return " ".join(words)


def shown(formula: Formula | str) -> str:
    return written(formula)[:200]


@dataclass(frozen=True)
class Schema:
    """An effect is (and ...), (forall ...), (when ...), a fact, (not fact) or (:cost amount)."""

    parameters: dict[str, Types]
    precondition: Formula
    effect: Formula


class Task:
    """A domain with its problem. All names are in lower case.

    `facts` are those that :init lists, and `denied` those that it lists with "not".
    """

    def __init__(self, domain: str, problem: str) -> None:
        self._subtypes: dict[str, Typed] = {"object": []}  # each with the types that it was declared under
        self._below, self.of_type = cache(self._types_below), cache(self._objects_of)
        self.objects: dict[str, Types] = {}
        self.predicates: dict[str, Typed] = {}
        self._functions: dict[str, Typed] = {"total-cost": []}
        self.actions: dict[str, Schema] = {}
        self.has_costs = False
        self.facts: set[Fact] = set()
        self.denied: set[Fact] = set()
        self.numbers: dict[Fact, Decimal] = {}

        name, of_domain = _sections(domain, "domain")
        _, of_problem = _sections(problem, "problem")
        if [section for section in of_problem if section[0] == ":domain"] != [(":domain", name)]:
            raise InputError(f"The problem doesn't say (:domain {name}). Use a matching pair.")
        goals = [goal for keyword, *body in of_problem if keyword == ":goal" for goal in body]
        if len(goals) != 1:
            raise InputError("The problem needs one goal. Write it like (:goal (and (on a b) (on b c))).")
        # Whatever their order in the files, the types are needed first and the actions and facts last.
        turn = {":types": 0, ":action": 2, ":init": 2}
        for section in sorted(of_domain + of_problem, key=lambda section: turn.get(section[0], 1)):
            self._read(section[0], section[1:])
        self.goal = self._condition(goals[0], "The goal", {})

    def _read(self, keyword: str, body: Formula) -> None:
        match keyword:
            case ":requirements":
                # What a file uses decides how it is read. But these change its meaning without showing in it.
                for requirement in (":open-world", ":true-negation"):
                    if requirement in body:
                        raise _unsupported(requirement)
            case ":types":
                for kind, parents in _declarations(body, _NAME):
                    self._subtypes.setdefault(kind, [])
                    for parent in parents:
                        self._subtypes.setdefault(parent, []).append((kind, parents))
            case ":constants" | ":objects":
                for name, kinds in self._typed(body, _NAME):
                    self._add_object(name, kinds)
            case ":predicates":
                for entry in body:
                    self._add_signature(entry, self.predicates)
            case ":functions":
                for entry in body:
                    if entry not in ("-", "number"):
                        self._add_signature(entry, self._functions)
            case ":action":
                self._add_action(body)
            case ":init":
                for entry in body:
                    self._add_initial(entry)

    def condition(self, text: str) -> Formula:
        """A condition that stands alone, such as an invariant."""
        return self._condition(parse(text, "condition"), f"The condition {text.strip()[:200]}", {})

    def _objects_of(self, types: Types) -> tuple[str, ...]:
        fitting = self._below(types)
        return tuple(name for name, kinds in self.objects.items() if fitting >= set(kinds))

    def _types_below(self, types: Types) -> Set[str]:
        fitting, pending = set(types), list(types)
        while pending:
            for kind, parents in self._subtypes[pending.pop()]:
                if kind not in fitting and fitting.issuperset(parents):
                    fitting.add(kind)
                    pending.append(kind)
        if "object" in fitting:
            return self._subtypes.keys()
        return fitting

    def _typed(self, words: Formula | str, form: re.Pattern[str]) -> Typed:
        typed = _declarations(words, form)
        unknown = {kind for _, kinds in typed for kind in kinds if kind not in self._subtypes}
        if unknown:
            raise InputError(f"The type {min(unknown)} is not declared. Add it under :types.")
        return typed

    def _add_object(self, name: str, kinds: Types) -> None:
        """Declared as a truck and as a vehicle, it is a truck."""
        earlier = self.objects.get(name, kinds)
        if self._below(kinds) >= set(earlier):
            self.objects[name] = earlier
        elif self._below(earlier) >= set(kinds):
            self.objects[name] = kinds
        else:
            raise InputError(f"{name} is declared as {earlier[0]} and as {kinds[0]}. Remove one.")

    def _add_signature(self, entry: Formula | str, signatures: dict[str, Typed]) -> None:
        match entry:
            case (str(name), *words) if _NAME.fullmatch(name) and name not in _RESERVED:
                signature = self._typed(tuple(words), _VARIABLE)
                earlier = signatures.setdefault(name, signature)
                if [types for _, types in earlier] != [types for _, types in signature]:
                    raise InputError(f"{name} is declared twice, in different ways. Rename one.")
            case _:
                raise InputError(f"The domain declares {shown(entry)}. Write it like (on ?x ?y - block).")

    def _add_action(self, body: Formula) -> None:
        if not body or not _NAME.fullmatch(written(body[0])):
            raise InputError(f"An action in the domain has no name: {shown((':action', *body))}.")
        name, keywords, brackets = body[0], body[1::2], body[2::2]
        where = f"The action {name}"
        for keyword in keywords:
            _check_keyword(keyword, (":parameters", ":precondition", ":effect"), where)
        parts = dict(zip(keywords, brackets, strict=False))
        if len(parts) < len(keywords):
            raise InputError(f"{where} needs one bracket after each keyword, and each keyword only once.")
        typed = self._typed(parts.get(":parameters", ()), _VARIABLE)
        parameters = dict(typed)
        if len(parameters) < len(typed):
            raise InputError(f"{where} has two parameters with one name. Rename one.")
        precondition = self._condition(parts.get(":precondition", ()), where, parameters)
        schema = Schema(parameters, precondition, self._effect(parts.get(":effect", ()), where, parameters))
        if self.actions.setdefault(name, schema) != schema:
            raise InputError(f"The domain has two actions called {name}. Rename one.")

    def _add_initial(self, entry: Formula | str) -> None:
        where = "The initial state"
        match entry:
            case ("=", tuple(term), str(word)):
                term, number = self._atom(term, where, {}, self._functions), _number(word, where)
                if self.numbers.setdefault(term, number) != number:
                    raise InputError(f"{where} gives {written(term)} two values. Remove one.")
            case ("=", str(one), str(other)) if one == other:
                pass
            case ("at", str(time), tuple()) if _NUMBER.fullmatch(time):
                raise _unsupported(":timed-initial-literals")
            case ("not", fact):
                self.denied.add(self._atom(fact, where, {}, self.predicates))
            case _:
                self.facts.add(self._atom(entry, where, {}, self.predicates))

    def _condition(self, formula: Formula | str, where: str, bound: Bound) -> Formula:
        match formula:
            case ():
                return ("and",)
            case ("and" | "or", *_) | ("not", _) | ("imply", _, _):
                return formula[0], *(self._condition(part, where, bound) for part in formula[1:])
            case ("forall" | "exists", tuple(words), body):
                return formula[0], words, self._condition(body, where, self._binding(words, bound))
            case ("=", *sides) if any(self._is_numeric(side) for side in sides):
                raise _unsupported(":numeric-fluents")
            case ("=", *_):
                return self._atom(formula, where, bound, {"=": [("?x", ("object",)), ("?y", ("object",))]})
        return self._atom(formula, where, bound, self.predicates)

    def _effect(self, effect: Formula | str, where: str, bound: Bound) -> Formula:
        match effect:
            case () | ("and", *_):
                return "and", *(self._effect(part, where, bound) for part in effect[1:])
            case ("forall", tuple(words), body):
                return "forall", words, self._effect(body, where, self._binding(words, bound))
            case ("when", condition, body):
                return "when", self._condition(condition, where, bound), self._effect(body, where, bound)
            case ("not", fact):
                return "not", self._atom(fact, where, bound, self.predicates)
            case ("increase", ("total-cost",), amount):
                self.has_costs = True
                if isinstance(amount, str):
                    return ":cost", _number(amount, where)
                if amount == TOTAL_COST or amount[:1] in [(sign,) for sign in "+-*/"]:
                    raise _unsupported(":numeric-fluents")
                return ":cost", self._atom(amount, where, bound, self._functions)
        return self._atom(effect, where, bound, self.predicates)

    def _binding(self, words: Formula, bound: Bound) -> Bound:
        self._typed(words, _VARIABLE)
        return {**bound, **typed_variables(words)}

    def _is_numeric(self, term: Formula | str) -> bool:
        return not isinstance(term, str) or (term not in self.objects and bool(_NUMBER.fullmatch(term)))

    def _atom(self, atom: Formula | str, where: str, bound: Bound, signatures: Mapping[str, Typed]) -> Fact:
        """A misspelt or ill-typed fact would be quietly false for ever, so it is an error."""
        if isinstance(atom, str) or not atom or not isinstance(atom[0], str) or atom[0] in _RESERVED:
            raise InputError(f"{where} can't have {shown(atom)} there. Check its parts and its brackets.")
        head, *things = atom
        if head not in signatures:
            if head in _FEATURE_OF:
                raise _unsupported(_FEATURE_OF[head])
            what = "function" if signatures is self._functions else "predicate"
            known = ", ".join(list(signatures)[:100])
            raise InputError(f"{where} uses the unknown {what} {shown(head)}. Use one of: {known}.")
        signature = signatures[head]
        if len(things) != len(signature):
            pattern = (head, *(variable for variable, _ in signature))
            raise InputError(f"{where} has {shown(atom)}. Write it as {shown(pattern)}.")
        for thing, (_, wanted) in zip(things, signature, strict=True):
            if thing not in self.objects and thing not in bound:
                known = ", ".join([*sorted(bound), *self.objects][:40])
                raise InputError(f"{where} uses the unknown name {shown(thing)}. Use one of: {known}.")
            if not self._can_be(thing, wanted, bound):
                actual = written_type(bound.get(thing) or self.objects[thing])
                raise InputError(
                    f"{where} has {shown(atom)}, but {thing} is of type {actual}. "
                    f"The types must fit ({head} {written_names(signature)})."
                )
        return atom

    def _can_be(self, thing: str, wanted: Types, bound: Bound) -> bool:
        """Return whether an object has the type, or whether a variable can stand for one that has it."""
        if thing in bound:
            return not self._below(wanted).isdisjoint(self._below(bound[thing]))
        return self._below(wanted) >= set(self.objects[thing])


def _number(word: str, where: str) -> Decimal:
    if not _NUMBER.fullmatch(word):
        raise InputError(f"{where} has {shown(word)} where a number belongs. Write it like 3 or 2.5.")
    return Decimal(word)
