"""Reading PDDL: from brackets to nested tuples, and from those to a checked domain and problem."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from gridlab.errors import InputError, LimitError
from gridlab.verify.steps import plain

Formula = tuple[Any, ...]
Types = tuple[str, ...]  # more than one after "either"

MAX_NESTING = 100
MAX_CHARACTERS = 20_000_000
NAME, VARIABLE = re.compile(r"\w[\w-]*"), re.compile(r"\?\w[\w-]*")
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
FEATURE_OF = {word: feature for feature, words in _FEATURES.items() for word in words.split()}


class _Keyword(str):
    line = 0


def parse(text: str, what: str) -> Formula:
    """The one bracket that is a domain, a problem or a condition. All names are in lower case."""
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
        elif token[0] == ":":
            keyword = _Keyword(token)
            stack[-1].append(keyword)
            keyword.line = line
        else:
            stack[-1].append(token.replace(" ", ""))
    formula: Formula = stack[0][0] if stack[0] else ()
    if what != "condition":
        match formula[:2]:
            case ("define", ("domain" | "problem" as found, str())) if found != what:
                raise wrong(f"it is a {found}. Give the domain, then the problem, then the plan")
            case ("define", ("domain" | "problem", str())):
                pass
            case _:
                raise wrong(f"it must begin with (define ({what} NAME)")
    return formula


def known_keyword(word: Formula | str, allowed: Collection[str], where: str) -> str:
    """What isn't understood is never skipped: it might forbid the plan."""
    if isinstance(word, str) and word in allowed:
        return word
    if word in FEATURE_OF:
        raise unsupported(FEATURE_OF[str(word)])
    if isinstance(word, _Keyword):
        line = f"line {word.line}"
    else:
        line = "it"
    raise InputError(
        f"{where} is not PDDL: {line} can't go on with {shown(word)!r}. Expected one of: {' '.join(allowed)}."
    )


def unsupported(feature: str) -> InputError:
    return InputError(
        f"The PDDL requirement {feature} is not supported. STRIPS, types, ADL and action costs are."
    )


def declarations(words: Formula | str, form: re.Pattern[str]) -> Iterator[tuple[str, Types]]:
    """For "a b - block c": (a, (block,)), (b, (block,)), (c, (object,))."""
    like = "?x ?y" if form is VARIABLE else "a b"
    fault = f"is not a list of names with their types. Write it like ({like} - block)."
    waiting: list[str] = []
    rest = iter((*words, "-", "object") if isinstance(words, tuple) else [()])
    for word in rest:
        if word == "-":
            kind: Any = next(rest)
            kinds = kind[1:] if kind[:1] == ("either",) else (kind,)
            if not kinds or not all(isinstance(each, str) and NAME.fullmatch(each) for each in kinds):
                raise InputError(f"{shown(words)} {fault}")
            yield from ((name, kinds) for name in waiting)
            waiting = []
        elif isinstance(word, str) and form.fullmatch(word):
            waiting.append(word)
        else:
            raise InputError(f"{shown(words)} {fault}")


@lru_cache(maxsize=256)
def typed_variables(words: Formula) -> dict[str, Types]:
    typed: dict[str, Types] = {}
    for name, kinds in declarations(words, VARIABLE):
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


def written_names(typed: Iterable[tuple[str, Types]]) -> str:
    """Return names as PDDL declares them, such as "a b - block c - table". With no types, only the names."""
    typed = list(typed)
    if all(types == ("object",) for _, types in typed):
        return " ".join(name for name, _ in typed)
    words = []
    for types, group in groupby(typed, key=lambda pair: pair[1]):
        words += [name for name, _ in group] + ["-", written_type(types)]
    return " ".join(words)


def shown(formula: Formula | str) -> str:
    return written(formula)[:200]


Fact = tuple[str, ...]
Signature = tuple[tuple[str, Types], ...]  # each parameter of a predicate, with its type
Bound = Mapping[str, Types]  # the variables in scope

CONNECTIVES, QUANTIFIERS = ("and", "or", "not", "imply"), ("forall", "exists")
TOTAL_COST = ("total-cost",)
_RESERVED = (*CONNECTIVES, *QUANTIFIERS, "when")
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]{0,20})?")
_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"),
}
# What a file uses decides how it is read. But these change the meaning of a file without showing in it.
_UNSUPPORTED_REQUIREMENTS = (":open-world", ":true-negation")


@dataclass(frozen=True)
class Schema:
    """An effect is (and ...), (forall ...), (when ...), a fact, (not fact) or (:cost amount)."""

    parameters: dict[str, Types]
    precondition: Formula
    effect: Formula


class Task:
    """All names are in lower case."""

    def __init__(self, domain: str, problem: str) -> None:
        parts = _sections(domain, problem)
        self._subtypes: dict[str, set[tuple[str, Types]]] = {"object": set()}
        for kind, parents in declarations(tuple(parts[":types"]), NAME):
            self._subtypes.setdefault(kind, set())
            for parent in parents:
                self._subtypes.setdefault(parent, set()).add((kind, parents))
        self._below = cache(self._types_below)
        self._of_type: dict[Types, tuple[str, ...]] = {}
        self.objects: dict[str, Types] = {}
        for name, kinds in (*self._typed(parts[":constants"], NAME), *self._typed(parts[":objects"], NAME)):
            self._declare(name, kinds)
        self.predicates = self._signatures(parts[":predicates"])
        functions = [each for each in parts[":functions"] if written(each) not in ("-", "number")]
        self._functions = self._signatures([TOTAL_COST, *functions])
        self.has_costs = False
        self.actions: dict[str, Schema] = {}
        for name, *body in parts[":action"]:
            schema = self._schema(name, body)
            if self.actions.setdefault(name, schema) != schema:
                raise InputError(f"The domain has two actions called {name}. Rename one.")
        self.numbers: dict[Fact, Decimal] = {}
        literals = [literal for entry in parts[":init"] for literal in self._initial(entry)]
        self.facts = frozenset(literal for literal in literals if literal[0] != "not")
        self.denied = frozenset(literal[1] for literal in literals if literal[0] == "not")
        if len(parts[":goal"]) != 1:
            raise InputError("The problem needs one goal. Write it like (:goal (and (on a b) (on b c))).")
        self.goal = self._condition(parts[":goal"][0], "The goal", {})

    def of_type(self, types: Types) -> tuple[str, ...]:
        if types not in self._of_type:
            fitting = self._below(types)
            self._of_type[types] = tuple(name for name, kinds in self.objects.items() if fitting >= {*kinds})
        return self._of_type[types]

    def condition(self, text: str) -> Formula:
        """A condition that stands alone, such as an invariant."""
        return self._condition(parse(text, "condition"), f"The condition {text.strip()[:200]}", {})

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

    def _typed(self, words: Iterable[object], form: re.Pattern[str]) -> list[tuple[str, Types]]:
        typed = list(declarations(words if isinstance(words, str) else tuple(words), form))
        unknown = {kind for _, kinds in typed for kind in kinds if kind not in self._subtypes}
        if unknown:
            raise InputError(f"The type {min(unknown)} is not declared. Add it under :types.")
        return typed

    def _declare(self, name: str, kinds: Types) -> None:
        """Declared as a truck and as a vehicle, it is a truck."""
        earlier = self.objects.setdefault(name, kinds)
        if earlier != kinds and not self._below(kinds) >= {*earlier}:
            if not self._below(earlier) >= {*kinds}:
                raise InputError(f"{name} is declared as {earlier[0]} and as {kinds[0]}. Remove one.")
            self.objects[name] = kinds

    def _signatures(self, entries: Iterable[Formula | str]) -> dict[str, Signature]:
        signatures: dict[str, Signature] = {}
        for entry in entries:
            match entry:
                case (str(name), *words) if NAME.fullmatch(name) and name not in _RESERVED:
                    signature = tuple(self._typed(words, VARIABLE))
                    earlier = signatures.setdefault(name, signature)
                    if [types for _, types in earlier] != [types for _, types in signature]:
                        raise InputError(f"{name} is declared twice, in different ways. Rename one.")
                case _:
                    raise InputError(f"The domain declares {shown(entry)}. Write it like (on ?x ?y - block).")
        return signatures

    def _schema(self, name: str, body: list[Formula]) -> Schema:
        where = f"The action {name}"
        keys = [known_keyword(key, (":parameters", ":precondition", ":effect"), where) for key in body[::2]]
        if len(body) % 2 or len(set(keys)) < len(keys):
            raise InputError(f"{where} needs one bracket after each keyword, and each keyword only once.")
        parts = dict(zip(keys, body[1::2], strict=True))
        typed = self._typed(parts.get(":parameters", ()), VARIABLE)
        parameters = dict(typed)
        if len(parameters) < len(typed):
            raise InputError(f"{where} has two parameters with one name. Rename one.")
        precondition = self._condition(parts.get(":precondition", ()), where, parameters)
        return Schema(parameters, precondition, self._effect(parts.get(":effect", ()), where, parameters))

    def _condition(self, formula: Formula | str, where: str, bound: Bound) -> Formula:
        match formula:
            case ():
                return ("and",)
            case ("and" | "or", *_) | ("not", _) | ("imply", _, _):
                return formula[0], *(self._condition(part, where, bound) for part in formula[1:])
            case ("forall" | "exists", tuple(words), body):
                return formula[0], words, self._condition(body, where, self._binding(words, bound))
            case ("=", *sides) if any(self._is_numeric(side) for side in sides):
                raise unsupported(":numeric-fluents")
            case ("=", *_):
                return self._atom(formula, where, bound, {"=": (("?x", ("object",)), ("?y", ("object",)))})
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
                    raise unsupported(":numeric-fluents")
                return ":cost", self._atom(amount, where, bound, self._functions, "function")
        return self._atom(effect, where, bound, self.predicates)

    def _initial(self, entry: Formula | str) -> list[Formula]:
        where = "The initial state"
        match entry:
            case ("=", tuple(term), str(number)):
                term, value = self._atom(term, where, {}, self._functions, "function"), _number(number, where)
                if self.numbers.setdefault(term, value) != value:
                    raise InputError(f"{where} gives {written(term)} two values. Remove one.")
                return []
            case ("=", str(one), str(other)) if one == other:
                return []
            case ("at", str(time), tuple()) if _NUMBER.fullmatch(time):
                raise unsupported(":timed-initial-literals")
            case ("not", fact):
                return [("not", self._atom(fact, where, {}, self.predicates))]
        return [self._atom(entry, where, {}, self.predicates)]

    def _binding(self, words: Formula, bound: Bound) -> Bound:
        self._typed(words, VARIABLE)
        return {**bound, **typed_variables(words)}

    def _is_numeric(self, term: Formula | str) -> bool:
        return not isinstance(term, str) or (term not in self.objects and bool(_NUMBER.fullmatch(term)))

    def _atom(
        self,
        atom: Formula | str,
        where: str,
        bound: Bound,
        signatures: Mapping[str, Signature],
        what: str = "predicate",
    ) -> Fact:
        """A misspelt or ill-typed fact would be quietly false for ever, so it is an error."""
        if isinstance(atom, str) or not atom or not isinstance(atom[0], str) or atom[0] in _RESERVED:
            raise InputError(f"{where} can't have {shown(atom)} there. Check its parts and its brackets.")
        head, *things = atom
        if head not in signatures:
            if head in FEATURE_OF:
                raise unsupported(FEATURE_OF[head])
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


def _sections(domain: str, problem: str) -> dict[str, list[Formula]]:
    """What stands under each keyword. Under :action there is one entry for each action."""
    parts: dict[str, list[Formula]] = defaultdict(list)
    files = {"domain": parse(domain, "domain"), "problem": parse(problem, "problem")}
    for what, (_, _, *sections) in files.items():
        for section in sections:
            if section and isinstance(section, tuple):
                head = section[0]
            else:
                head = section
            keyword, body = known_keyword(head, _SECTIONS[what], f"The {what}"), section[1:]
            if isinstance(section, str):
                raise InputError(f"The {what} has {keyword} outside brackets. Write ({keyword} ...).")
            for requirement in _UNSUPPORTED_REQUIREMENTS:
                if keyword == ":requirements" and requirement in body:
                    raise unsupported(requirement)
            if keyword == ":action" and not (body and NAME.fullmatch(written(body[0]))):
                raise InputError(f"An action in the domain has no name: {shown(section)}.")
            # A list's last names have no type, whatever follows them in a second list.
            ending = ("-", "object") if keyword in (":types", ":constants", ":objects") else ()
            parts[keyword] += [body] if keyword == ":action" else (*body, *ending)
    wanted = " ".join(map(shown, parts[":domain"]))
    if wanted != (name := files["domain"][1][1]):
        raise InputError(
            f"The problem is for the domain {wanted or '(none)'}, but the domain is {name}. "
            "Use a matching pair."
        )
    return parts


def _number(word: str, where: str) -> Decimal:
    if not _NUMBER.fullmatch(word):
        raise InputError(f"{where} has {shown(word)} where a number belongs. Write it like 3 or 2.5.")
    return Decimal(word)
