"""LTL formulas: as trees, and their meaning straight from the definitions."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from gridlab.errors import InputError

UNARY = ("!", "F", "G", "X", "WX")
TEMPORAL = ("U", "R", "W", "M")
# Each binary operator, with its name in the grammar. V is another spelling of R.
BINARY = {"->": "IMPLIES", "<->": "IMPLIES", "|": "OR", "xor": "XOR", "&": "AND"}
BINARY |= dict.fromkeys([*TEMPORAL, "V"], "TEMPORAL")
CONSTANTS = {"true": "true", "1": "true", "false": "false", "0": "false"}
BOUNDS = re.compile(
    r"\[\s*(?P<first>[0-9]+)\s*(?:(?P<range>\.\.|:|,|to)\s*(?:(?P<last>[0-9]+)|\$|inf)?)?\s*(?P<strong>!?)\s*]"
)


@dataclass(frozen=True)
class Formula:
    """`op` is an operator like "U" or "F[0..2]", "true", "false", or "name" for the proposition `name`."""

    op: str
    parts: tuple["Formula", ...] = ()
    name: str = ""

    def names(self) -> list[str]:
        """The propositions that occur, in order of appearance."""
        inner = (name for part in self.parts for name in part.names())
        if self.op == "name":
            return [self.name]
        return list(dict.fromkeys(inner))

    def bounds(self) -> tuple[int, int | None, bool] | None:
        """A bounded operator's first step, its last if it has one, and whether those steps must exist."""
        found = BOUNDS.fullmatch(self.op, 1)
        if not found:
            return None
        first, is_strong = int(found["first"]), bool(found["strong"])
        if not found["range"]:
            return first, first, is_strong
        if not found["last"]:
            return first, None, is_strong
        return first, int(found["last"]), is_strong

    def unrolled(self) -> "Formula":
        """Return a bounded operator in plain ones. As in Spot, its steps are weak unless it has a "!"."""
        bounds = self.bounds()
        if not bounds:
            return self
        first, last, is_strong = bounds
        (part,) = self.parts
        step = "X" if is_strong else "WX"
        joint = "|" if self.op[0] == "F" else "&"
        whole = part
        if last is None:
            whole = Formula(self.op[0], (part,))
        for _ in range(first, last or 0):
            whole = Formula(joint, (part, Formula(step, (whole,))))
        for _ in range(first):
            whole = Formula(step, (whole,))
        return whole.unrolled()

    def written(self, spell: Callable[[str], str], ops: dict[str, str] | None = None) -> str:
        """Return the formula as text. `spell` writes a name, and `ops` has other spellings of operators."""
        if self.op == "name":
            return spell(self.name)
        op = (ops or {}).get(self.op, self.op)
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
        return self.written(_quoted_if_needed)


def _quoted_if_needed(name: str) -> str:
    if re.fullmatch(r"\w+", name) and name not in (*UNARY, *BINARY, *CONSTANTS):
        return name
    return f'"{name}"'


class Names:
    """The declared propositions, found in any letter case."""

    def __init__(self, propositions: Iterable[str]) -> None:
        if isinstance(propositions, str):
            self.all = [propositions]
        else:
            self.all = list(dict.fromkeys(propositions))
        self._by_key: dict[str, list[str]] = {}
        for name in self.all:
            self._by_key.setdefault(plain_name(name), []).append(name)
        self._exact = set(self.all)

    def find(self, word: str) -> str | None:
        if word in self._exact:
            return word
        fitting = self._by_key.get(plain_name(word), [])
        if len(fitting) > 1:
            raise InputError(f"{word!r} could be {' or '.join(map(repr, fitting))}. Spell it exactly.")
        return fitting[0] if fitting else None

    def unknown(self, word: str, where: str) -> InputError:
        known = ", ".join(sorted(self.all)[:80]) or "none"
        return InputError(f"{word!r} in {where} is not a proposition. The known names are: {known}.")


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
    if formula.op in ("F", "G", "X", "WX", "U", "R") or formula.bounds():
        return parts[-1]
    return Formula({"W": "|", "M": "&"}.get(formula.op, formula.op), parts, formula.name)


Trace = Sequence[frozenset[str]]
# With a value between false and true, "and" is min and "or" is max, also where the future is open.
_FALSE, _OPEN, _TRUE = 0, 1, 2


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
        case "!":
            return [_TRUE - value for value in parts[0]]
        case "&":
            return list(map(min, *parts))
        case "|":
            return list(map(max, *parts))
        case "->":
            return [max(_TRUE - a, b) for a, b in zip(*parts, strict=True)]
        case "<->":
            return [min(max(_TRUE - a, b), max(a, _TRUE - b)) for a, b in zip(*parts, strict=True)]
        case "xor":
            return [max(min(a, _TRUE - b), min(_TRUE - a, b)) for a, b in zip(*parts, strict=True)]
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
