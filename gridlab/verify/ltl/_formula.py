"""LTL formulas: from text to a tree, and back. The operators and their binding are Spot's."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from gridlab.errors import InputError, LimitError

MAX_LENGTH, MAX_DEPTH = 2_000, 100
UNARY, TEMPORAL = ("!", "F", "G", "X", "WX"), ("U", "R", "W", "M")
_BINDING = {"->": 1, "<->": 1, "|": 2, "xor": 3, "&": 4, **dict.fromkeys([*TEMPORAL, "V"], 5)}
_OTHER_WAYS_TO_WRITE = {
    "!": "~ ¬",
    "&": "&& /\\ * ∧ ∩",
    "|": "|| \\/ + ∨ ∪",
    "xor": "^ ⊕",
    "->": "=> --> → ⟶ ⇒ ⟹",
    "<->": "<=> <--> ↔ ⇔",
    "F": "<> ◇ ⋄ ♢",
    "G": "[] □ ⬜ ◻",
    "X": "() ○ ◯",
}
_SPELLINGS = {other: op for op, others in _OTHER_WAYS_TO_WRITE.items() for other in others.split()}
_SYMBOLS = "|".join(map(re.escape, sorted([*_SPELLINGS, "->", "<->"], key=len, reverse=True)))
_BOUNDS = re.compile(r"\[\s*([0-9]+)\s*(?:(\.\.|:|,|to)\s*(?:([0-9]+)|\$|inf)?)?\s*(!?)\s*]")
_MISSPELT = {"not": "!", "f": "F", "g": "G", "x": "X", "eventually": "F", "always": "G", "next": "X"}
_CONSTANTS = {"true": "true", "1": "true", "false": "false", "0": "false"}


@dataclass(frozen=True)
class Formula:
    """`op` is an operator like "U" or "F[0..2]", "true", "false", or "name" for the proposition `name`."""

    op: str
    parts: tuple["Formula", ...] = ()
    name: str = ""

    def names(self) -> list[str]:
        """The propositions that occur, in order of appearance."""
        inner = (name for part in self.parts for name in part.names())
        return [self.name] if self.op == "name" else list(dict.fromkeys(inner))

    def bounds(self) -> tuple[int, int | None, bool] | None:
        """A bounded operator's first step, its last if it has one, and whether those steps must exist."""
        if not (found := _BOUNDS.fullmatch(self.op, 1)):
            return None
        last = found[3] if found[2] else found[1]
        return int(found[1]), int(last) if last else None, bool(found[4])

    def unrolled(self) -> "Formula":
        """A bounded operator in plain ones. As in Spot, its steps are weak unless it has a "!"."""
        if not (bounds := self.bounds()):
            return self
        (first, last, strong), (part,) = bounds, self.parts
        step, whole = "X" if strong else "WX", Formula(self.op[0], (part,)) if last is None else part
        for _ in range(first, last or 0):
            whole = Formula("|" if self.op[0] == "F" else "&", (part, Formula(step, (whole,))))
        for _ in range(first):
            whole = Formula(step, (whole,))
        return whole.unrolled()

    def written(self, spell: Callable[[str], str], ops: dict[str, str] | None = None) -> str:
        if not self.parts:
            return spell(self.name) if self.op == "name" else self.op
        op = (ops or {}).get(self.op, self.op)
        parts = [
            f"({part.written(spell, ops)})" if len(part.parts) > 1 else part.written(spell, ops)
            for part in self.parts
        ]
        if len(parts) > 1:
            return f" {op} ".join(parts)
        return f"{op}{'' if op == '!' or parts[0][0] == '(' else ' '}{parts[0]}"

    def __str__(self) -> str:
        reserved = {*UNARY, *_BINDING, *_CONSTANTS}
        return self.written(lambda n: n if re.fullmatch(r"\w+", n) and n not in reserved else f'"{n}"')


class Names:
    """The declared propositions, found in any letter case."""

    def __init__(self, propositions: Iterable[str]) -> None:
        self.all = [propositions] if isinstance(propositions, str) else list(dict.fromkeys(propositions))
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


def parse_formula(text: str, names: Names) -> Formula:
    if len(text) > MAX_LENGTH:
        raise LimitError(
            f"The formula is over the limit of {MAX_LENGTH:,} characters. Split it into several rules."
        )
    formula = _Parser(text, names).whole()
    if _unrolled_size(formula) > MAX_LENGTH:
        raise LimitError(
            f"Written out, the bounded operators pass the limit of {MAX_LENGTH:,} parts. Use smaller bounds."
        )
    return formula


def _unrolled_size(formula: Formula) -> int:
    first, last, _ = formula.bounds() or (0, 0, False)
    return first + (1 + (last or first) - first) * (1 + sum(map(_unrolled_size, formula.parts)))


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


class _Parser:
    """Where a word stands decides what it is, so a town may be called G: `G !G` never goes there."""

    def __init__(self, text: str, names: Names) -> None:
        self._text, self._names, self._last_run = text.strip(), names, ""
        odd = sorted((name for name in names.all if re.fullmatch(r"\w.*\W.*", name)), key=len, reverse=True)
        declared = "".join(rf"(?-i:[FGX]*){re.escape(name)}(?!\w)|" for name in odd)
        tokens = re.findall(
            rf"""{declared}"[^"]*"|'[^']*'|“[^”]*”|\w+|\[\s*[\d.][^]]*]|{_SYMBOLS}|\S""",
            text.replace("X[!]", "X "),
            re.I,
        )
        self._tokens = [_SPELLINGS.get(token, token) for token in reversed(tokens)]

    def whole(self) -> Formula:
        formula = self._formula(0, 0)
        if self._tokens:
            raise self._error(f"an operator is missing before {self._tokens[-1]!r}")
        return formula

    def _formula(self, loosest: int, depth: int) -> Formula:
        left = self._operand(depth)
        while (binding := _BINDING.get(op := self._peek(), 0)) > loosest:
            parts = [left]
            while self._peek() == op:  # & and | take any number of parts; the others group rightwards
                self._tokens.pop()
                parts.append(self._formula(binding - (op not in ("&", "|")), depth + 1))
            left = Formula("R" if op == "V" else op, tuple(parts))
        return left

    def _operand(self, depth: int) -> Formula:
        if depth > MAX_DEPTH:
            raise LimitError(
                f"The formula nests deeper than the limit of {MAX_DEPTH}. Split it into several rules."
            )
        if not self._tokens:
            raise self._error("it ends too early")
        word = self._tokens.pop()
        if word == "(":
            inside = self._formula(0, depth + 1)
            if self._peek() != ")":
                raise self._error(f"a bracket or an operator is missing before {self._peek() or 'the end'!r}")
            self._tokens.pop()
            return inside
        quoted = len(word) > 1 and word[0] in "\"'“"
        if not quoted and not re.match(r"\w|!", word):
            raise self._error(f"{word!r} can't stand there")
        name = None if word == "!" else self._names.find(word[1:-1] if quoted else word)
        if name is not None and not (re.fullmatch(r"(WX|[FGX])+", word) and self._operand_follows()):
            return Formula("name", name=name)
        if word.lower() in _CONSTANTS:
            return Formula(_CONSTANTS[word.lower()])
        if word.lower() in _MISSPELT and word not in UNARY and not quoted:
            raise self._error(f"{word!r} is not a proposition, and the operator is {_MISSPELT[word.lower()]}")
        op = next((op for op in UNARY if word.startswith(op)), None)
        if op is None or not self._ends_in_a_name(word[len(op) :]):
            raise self._names.unknown(word[1:-1] if quoted else word, f"the formula {self._text!r}")
        self._tokens += filter(None, [word[len(op) :]])
        if op in ("F", "G", "X") and self._peek().startswith("["):
            op, steps = self._bounded(op, self._tokens.pop())
            depth += steps
        return Formula(op, (self._operand(depth + 1),))

    def _bounded(self, op: str, bounds: str) -> tuple[str, int]:
        """The operator in one spelling, and how many steps ahead it looks."""
        if not (found := _BOUNDS.fullmatch(bounds)) or bool(found[2]) == (op == "X"):
            raise self._error(f"{op}{bounds} has no meaning. Bounds look like F[0..2], G[1..] and X[3]")
        numbers = sorted(int(number) for number in found.group(1, 3) if number)
        if numbers[-1] >= MAX_DEPTH:
            raise LimitError(f"{op}{bounds[:40]} is past the limit of {MAX_DEPTH - 1} steps.")
        span = "..".join(map(str, numbers)) + (".." if found[2] and not found[3] else "")
        return f"{op}[{span}{found[4]}]", numbers[-1]

    def _ends_in_a_name(self, rest: str) -> bool:
        """ "Garage" is an unknown name, and not G applied to "arage"."""
        if self._last_run.endswith(rest):  # a long run of operators is gone through once
            return True
        self._last_run = rest
        while rest and self._names.find(rest) is None and rest.lower() not in _CONSTANTS:
            if not (op := next((op for op in UNARY if rest.startswith(op)), None)):
                return False
            rest = rest[len(op) :]
        return True

    def _operand_follows(self) -> bool:
        ahead = [*self._tokens[:-3:-1], "", ""]
        begins = [bool(re.match(r"[\w(!\"'“[]", token)) for token in ahead]
        return begins[0] and not (ahead[0] in _BINDING and begins[1])

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _error(self, cause: str) -> InputError:
        example = "A formula looks like G !a & F(b & X c), with ! & | xor -> <-> F G X WX U R W M."
        return InputError(f"The formula {self._text!r} can't be read: {cause}. {example}")
