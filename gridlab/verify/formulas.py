"""LTL formulas: as trees, and their meaning straight from the definitions."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gridlab.errors import InputError

UNARY = ("!", "F", "G", "X", "WX")
TEMPORAL = ("U", "R", "W", "M")
# Each binary operator, with its name in the grammar. V is another spelling of R.
BINARY = {"->": "IMPLIES", "<->": "IMPLIES", "|": "OR", "xor": "XOR", "&": "AND"}
BINARY |= dict.fromkeys([*TEMPORAL, "V"], "TEMPORAL")
CONSTANTS = {"true": "true", "1": "true", "false": "false", "0": "false"}


@dataclass(frozen=True)
class Bounds:
    """The steps that an operator such as F[0..2] looks at. If it `is_strong`, those steps must exist.

    `text` is what stands between the brackets. An `is_endless` one, such as F[1..], goes on past `last`.
    """

    text: str
    first: int
    last: int
    is_endless: bool
    is_strong: bool


@dataclass(frozen=True)
class Formula:
    """`op` is an operator such as "U", or "true", or "false", or "name" for the proposition `name`."""

    op: str
    parts: tuple["Formula", ...] = ()
    name: str = ""
    bounds: Bounds | None = None

    def names(self) -> list[str]:
        """Return the propositions that occur, in order of appearance."""
        if self.op == "name":
            return [self.name]
        return list(dict.fromkeys(name for part in self.parts for name in part.names()))

    def conjuncts(self) -> list["Formula"]:
        """Return the parts that are joined by &, or else the whole formula."""
        if self.op == "&":
            return [conjunct for part in self.parts for conjunct in part.conjuncts()]
        return [self]

    def unrolled(self) -> "Formula":
        """Return a bounded operator in plain ones: F[1..2] a is WX(a | WX a)."""
        if not self.bounds:
            return self
        (part,) = self.parts
        step = "X" if self.bounds.is_strong else "WX"
        joint = "|" if self.op == "F" else "&"
        whole = part
        if self.bounds.is_endless:
            whole = Formula(self.op, (part,))
        for _ in range(self.bounds.first, self.bounds.last):
            whole = Formula(joint, (part, Formula(step, (whole,))))
        for _ in range(self.bounds.first):
            whole = Formula(step, (whole,))
        return whole.unrolled()

    def written(self, spell: Callable[[str], str], ops: dict[str, str]) -> str:
        """Return the formula as text. `spell` writes a name, and `ops` has other spellings of operators."""
        if self.op == "name":
            return spell(self.name)
        op = ops.get(self.op, self.op)
        if self.bounds:
            op = f"{self.op}[{self.bounds.text}]"
        parts = []
        for part in self.parts:
            text = part.written(spell, ops)
            parts.append(f"({text})" if len(part.parts) > 1 else text)
        if len(parts) > 1:
            return f" {op} ".join(parts)
        if parts and (op == "!" or parts[0].startswith("(")):
            return op + parts[0]
        return " ".join([op, *parts])

    def __str__(self) -> str:
        return self.written(_quoted_if_needed, {})


def _quoted_if_needed(name: str) -> str:
    if re.fullmatch(r"\w+", name) and name not in (*UNARY, *BINARY, *CONSTANTS):
        return name
    return f'"{name}"'


class Names:
    """The declared propositions, found in any letter case."""

    def __init__(self, propositions: Iterable[str]) -> None:
        if isinstance(propositions, str):
            propositions = [propositions]
        self.all = list(dict.fromkeys(propositions))
        self._by_key: dict[str, list[str]] = {}
        for name in self.all:
            self._by_key.setdefault(plain_name(name), []).append(name)

    def find(self, word: str) -> str | None:
        fitting = self._by_key.get(plain_name(word), [])
        if word in fitting:
            return word
        if len(fitting) > 1:
            raise InputError(f"{word!r} could be {' or '.join(map(repr, fitting))}. Spell it exactly.")
        return fitting[0] if fitting else None

    def unknown(self, word: str, where: str) -> InputError:
        known = ", ".join(sorted(self.all)[:80]) or "none"
        return InputError(f"{word!r} in {where} is not a proposition. The known names are: {known}.")


@lru_cache(maxsize=1024)
def plain_name(text: str) -> str:
    """ "Old Mill" as a proposition is old_mill."""
    return "_".join(re.findall(r"\w+", text.casefold())) or text


def stuttered(formula: Formula) -> Formula:
    """A trace satisfies the result if, with its last state repeated for ever, it satisfies `formula`."""
    formula = formula.unrolled()
    parts = tuple(map(stuttered, formula.parts))
    if formula.op not in ("X", "WX"):
        return Formula(formula.op, parts, formula.name)
    at_the_end = Formula("&", (Formula("WX", (Formula("false"),)), _when_nothing_changes(formula)))
    return Formula("|", (Formula("X", parts), at_the_end))


def _when_nothing_changes(formula: Formula) -> Formula:
    parts = tuple(map(_when_nothing_changes, formula.parts))
    if formula.op in ("F", "G", "X", "WX", "U", "R"):
        return parts[-1]
    return Formula({"W": "|", "M": "&"}.get(formula.op, formula.op), parts, formula.name)


Trace = Sequence[frozenset[str]]
# A value is open where it depends on the future. With these numbers, "not" is minus and "and" is min.
_FALSE, _OPEN, _TRUE = -1, 0, 1
_CONNECTIVES: dict[str, Callable[..., int]] = {
    "!": lambda a: -a,
    "&": min,
    "|": max,
    "->": lambda a, b: max(-a, b),
    "<->": lambda a, b: a * b,
    "xor": lambda a, b: -a * b,
}


def holds(formula: Formula, trace: Trace) -> bool:
    return _values(formula, trace, may_go_on=False)[0] == _TRUE


def plainly_lost(formula: Formula, trace: Trace) -> bool:
    """True only if no continuation satisfies the formula. It misses conflicts in the future."""
    return _values(formula, trace, may_go_on=True)[0] == _FALSE


def first_plainly_lost(formula: Formula, trace: Trace) -> int | None:
    """Return the first state after which the formula is `plainly_lost`, if there is one."""
    step = bisect_left(range(len(trace)), True, key=lambda last: plainly_lost(formula, trace[: last + 1]))
    if step == len(trace):
        return None
    return step


def _values(formula: Formula, trace: Trace, may_go_on: bool) -> list[int]:
    """Return the formula's value from each state on."""
    formula = formula.unrolled()
    op = formula.op
    parts = [_values(part, trace, may_go_on) for part in formula.parts]
    if op in _CONNECTIVES:
        return list(map(_CONNECTIVES[op], *parts))
    if may_go_on:
        past_the_end = _OPEN
    elif op in ("WX", "G", "W", "R"):
        past_the_end = _TRUE
    else:
        past_the_end = _FALSE
    match op:
        case "name":
            return [_TRUE if formula.name in state else _FALSE for state in trace]
        case "true":
            return [_TRUE] * len(trace)
        case "false":
            return [_FALSE] * len(trace)
        case "X" | "WX":
            return [*parts[0][1:], past_the_end]
        case "F":  # F b is true U b
            parts.insert(0, [_TRUE] * len(trace))
        case "G":  # G b is false R b
            parts.insert(0, [_FALSE] * len(trace))
    # The value from one state on follows from the value from the next state on, so go backwards.
    values = [past_the_end]
    for a, b in zip(reversed(parts[0]), reversed(parts[1]), strict=True):
        if op in ("U", "W", "F"):
            values.append(max(b, min(a, values[-1])))
        else:
            values.append(min(b, max(a, values[-1])))
    return values[:0:-1]
