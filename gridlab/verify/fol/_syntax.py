"""PDDL's brackets as nested tuples, as they are written: ("not", ("on", "?x", "a"))."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from typing import Any

from gridlab.errors import InputError, LimitError
from gridlab.verify._steps import plain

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
        quoted = f" {text.strip()[:200]!r}" if what == "condition" else ""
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
            stack[-1].append(keyword := _Keyword(token))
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
    line = f"line {word.line}" if isinstance(word, _Keyword) else "it"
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
    return types[0] if len(types) == 1 else written(("either", *types))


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
