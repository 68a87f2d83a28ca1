"""From the text of an LTL formula to a `Formula`. The operators, and how tightly they bind, are Spot's."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any, cast

from lark import Lark, Token
from lark.exceptions import UnexpectedToken

from gridlab.errors import InputError, LimitError
from gridlab.verify.formulas import BINARY, CONSTANTS, UNARY, Bounds, Formula, Names

MAX_LENGTH = 2_000
MAX_DEPTH = 100

# Each rule binds more tightly than the one above it. & and | take any number of parts; the others take two.
_GRAMMAR = """
    ?start: disjunction (IMPLIES start)?
    ?disjunction: exclusive (OR exclusive)*
    ?exclusive: conjunction (XOR exclusive)?
    ?conjunction: temporal (AND temporal)*
    ?temporal: unary (TEMPORAL temporal)?
    ?unary: UNARY unary | ATOM | _OPEN start _CLOSE
    %declare IMPLIES OR XOR AND TEMPORAL UNARY ATOM _OPEN _CLOSE
"""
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
SPELLINGS = {other: op for op, others in _OTHER_WAYS_TO_WRITE.items() for other in others.split()}
_SYMBOLS = "|".join(map(re.escape, sorted([*SPELLINGS, "->", "<->"], key=len, reverse=True)))
_WORD = rf""""[^"]*"|'[^']*'|“[^”]*”|\w+|\[\s*[\d.!][^]]*]|{_SYMBOLS}|\S"""
_BOUNDS = re.compile(
    r"\[\s*(?P<first>[0-9]+)\s*(?:(?P<range>\.\.|:|,|to)\s*(?:(?P<last>[0-9]+)|\$|inf)?)?\s*(?P<strong>!?)\s*]"
)
_BEGINS_AN_OPERAND = re.compile(r"[\w(!\"'“[]")
_MISSPELT = {"not": "!", "f": "F", "g": "G", "x": "X", "eventually": "F", "always": "G", "next": "X"}


def parse_formula(text: str, names: Names) -> Formula:
    if not isinstance(text, str):
        raise InputError(f"A formula must be a text, such as 'G !a & F b', and not a {type(text).__name__}.")
    if len(text) > MAX_LENGTH:
        raise LimitError(
            f"The formula is over the limit of {MAX_LENGTH:,} characters. Split it into several rules."
        )
    parser: Any = _lark().parse_interactive()
    open_brackets = 0
    try:
        for token in _Lexer(text, names).tokens():
            parser.feed_token(token)
            open_brackets += {"_OPEN": 1, "_CLOSE": -1}.get(token.type, 0)
        formula = _formula_of(parser.feed_eof(), depth=0)
    except UnexpectedToken as error:
        raise _unreadable(text, _cause_of(error, is_in_brackets=open_brackets > 0)) from None
    if _unrolled_size(formula) > MAX_LENGTH:
        raise LimitError(
            f"Written out, the bounded operators pass the limit of {MAX_LENGTH:,} parts. Use smaller bounds."
        )
    return formula


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _formula_of(tree: Any, depth: int) -> Formula:
    """Return the formula for a parse tree. The value of an ATOM or a UNARY token is a formula already."""
    if depth > MAX_DEPTH:
        raise LimitError(
            f"The formula nests deeper than the limit of {MAX_DEPTH}. Split it into several rules."
        )
    if isinstance(tree, Token):
        return cast(Formula, tree.value)
    if tree.data == "unary":
        token, part = tree.children
        operator: Formula = token.value
        if operator.bounds:
            depth += operator.bounds.last
        return replace(operator, parts=(_formula_of(part, depth + 1),))
    parts = tuple(_formula_of(part, depth + 1) for part in tree.children[::2])
    op = tree.children[1].value
    return Formula("R" if op == "V" else op, parts)


def _unrolled_size(formula: Formula) -> int:
    size = 1 + sum(map(_unrolled_size, formula.parts))
    if formula.bounds:
        copies = 1 + formula.bounds.last - formula.bounds.first
        return formula.bounds.first + copies * size
    return size


class _Lexer:
    """Where a word stands decides what it is, so a town may be called G: `G !G` never goes there."""

    def __init__(self, text: str, names: Names) -> None:
        self._text = text
        self._names = names
        # A declared name such as red-key is one word, also straight after an operator, as in Fred-key.
        odd_names = sorted(
            (name for name in names.all if re.fullmatch(r"\w.*\W.*", name)), key=len, reverse=True
        )
        patterns = [rf"(?-i:[FGX]*){re.escape(name)}(?!\w)" for name in odd_names]
        words = re.findall("|".join([*patterns, _WORD]), text, re.IGNORECASE)
        self._words = deque(SPELLINGS.get(word, word) for word in words)

    def tokens(self) -> Iterator[Token]:
        follows_an_operand = False
        while self._words:
            word = self._words.popleft()
            if word in ("(", ")"):
                tokens = [Token("_OPEN" if word == "(" else "_CLOSE", word)]
            elif follows_an_operand:
                tokens = [Token(BINARY.get(word, "OTHER"), word)]
            else:
                tokens = self._operand_tokens(word)
            yield from tokens
            follows_an_operand = tokens[-1].type in ("ATOM", "_CLOSE")

    def _operand_tokens(self, word: str) -> list[Token]:
        """Return the tokens in a word such as dog, G or GFdog: unary operators, and perhaps a name."""
        if len(word) > 1 and word[0] in "\"'“":
            name = self._names.find(word[1:-1])
            if name is None:
                raise self._unknown(word[1:-1])
            return [Token("ATOM", Formula("name", name=name))]
        if not re.match(r"\w|!", word):
            return [Token("OTHER", word)]
        tokens: list[Token] = []
        rest = word
        while rest:
            name = self._names.find(rest)
            is_an_operator = rest == "!" or (re.fullmatch(r"(WX|[FGX])+", rest) and self._operand_follows())
            if name is not None and not is_an_operator:
                return [*tokens, Token("ATOM", Formula("name", name=name))]
            if rest.lower() in CONSTANTS:
                return [*tokens, Token("ATOM", Formula(CONSTANTS[rest.lower()]))]
            op = next((op for op in UNARY if rest.startswith(op)), None)
            if op is None:
                raise self._unknown(word)  # "Garage" is an unknown name, and not G applied to "arage"
            rest = rest.removeprefix(op)
            bounds = None
            if not rest and op in ("F", "G", "X") and self._words and self._words[0].startswith("["):
                bounds = self._bounds(op, self._words.popleft())
            tokens.append(Token("UNARY", Formula(op, bounds=bounds)))
        return tokens

    def _operand_follows(self) -> bool:
        first, second, *_ = [*list(self._words)[:2], "", ""]
        is_binary = first in BINARY and _BEGINS_AN_OPERAND.match(second)
        return bool(_BEGINS_AN_OPERAND.match(first)) and not is_binary

    def _bounds(self, op: str, text: str) -> Bounds | None:
        if op == "X" and text == "[!]":  # Spot's way to write our X
            return None
        found = _BOUNDS.fullmatch(text)
        if not found or bool(found["range"]) == (op == "X"):
            cause = f"{op}{text} has no meaning. Bounds look like F[0..2], G[1..] and X[3]"
            raise _unreadable(self._text, cause)
        numbers = sorted(int(number) for number in found.group("first", "last") if number)
        if numbers[-1] >= MAX_DEPTH:
            raise LimitError(f"{op}{text[:40]} is past the limit of {MAX_DEPTH - 1} steps.")
        span = "..".join(map(str, numbers))
        is_endless = bool(found["range"] and not found["last"])
        if is_endless:
            span += ".."
        return Bounds(span + found["strong"], numbers[0], numbers[-1], is_endless, bool(found["strong"]))

    def _unknown(self, word: str) -> InputError:
        if word.lower() in _MISSPELT:
            cause = f"{word!r} is not a proposition, and the operator is {_MISSPELT[word.lower()]}"
            return _unreadable(self._text, cause)
        return self._names.unknown(word, f"the formula {self._text.strip()!r}")


def _cause_of(error: UnexpectedToken, is_in_brackets: bool) -> str:
    is_at_the_end = error.token.type == "$END"
    word = "the end" if is_at_the_end else error.token.value
    if "ATOM" in error.expected:
        if is_at_the_end:
            return "it ends too early"
        return f"{word!r} can't stand there"
    if is_in_brackets:
        return f"a bracket or an operator is missing before {word!r}"
    return f"an operator is missing before {word!r}"


def _unreadable(text: str, cause: str) -> InputError:
    example = "A formula looks like G !a & F(b & X c), with ! & | xor -> <-> F G X WX U R W M."
    return InputError(f"The formula {text.strip()!r} can't be read: {cause}. {example}")
