"""The meaning of a formula, straight from the definitions. It needs no Spot."""

from bisect import bisect_left
from collections.abc import Sequence

from gridlab.verify.ltl._formula import Formula

Trace = Sequence[frozenset[str]]
# With a value between false and true, "and" is min and "or" is max, also where the future is open.
_FALSE, _OPEN, _TRUE = 0, 1, 2


def holds(formula: Formula, trace: Trace) -> bool:
    return _values(formula, trace, may_go_on=False)[0] == _TRUE


def plainly_lost(formula: Formula, trace: Trace) -> bool:
    """True only if no continuation satisfies the formula. It misses conflicts in the future."""
    return _values(formula, trace, may_go_on=True)[0] == _FALSE


def diagnose(formula: Formula, trace: Trace) -> tuple[str, int | None]:
    """For a trace that fails: the kind of failure, and the step if it is certain."""
    step = bisect_left(range(len(trace)), True, key=lambda last: plainly_lost(formula, trace[: last + 1]))
    # That step is the first only if the trace up to it could still be mended, so look for a mend.
    names, wanted = formula.names(), _unnegated_names(formula)
    each = [frozenset([name]) for name in wanted]
    endings: list[Trace] = [[], [frozenset()], [frozenset(names)], [frozenset(wanted)], each, each[::-1]]
    endings += [[frozenset([name])] for name in names[:8]]
    if step and not any(holds(formula, [*trace[:step], *ending]) for ending in endings):
        return "violated", None
    return ("violated", step) if step < len(trace) else ("unfinished", None)


def _unnegated_names(formula: Formula) -> list[str]:
    if formula.op == "name":
        return [formula.name]
    parts = () if formula.op == "!" else formula.parts
    return list(dict.fromkeys(name for part in parts for name in _unnegated_names(part)))


def _values(formula: Formula, trace: Trace, may_go_on: bool) -> list[int]:
    """The formula's value from each state on."""
    formula = formula.unrolled()
    op, parts = formula.op, [_values(part, trace, may_go_on) for part in formula.parts]
    past_the_end = _OPEN if may_go_on else _TRUE if op in ("WX", "G", "W", "R") else _FALSE
    match op:
        case "name" | "true" | "false":
            return [
                _TRUE if op == "true" or (op == "name" and formula.name in state) else _FALSE
                for state in trace
            ]
        case "!":
            return [_TRUE - value for value in parts[0]]
        case "&" | "|":
            return list(map(min if op == "&" else max, *parts))
        case "->":
            return [max(_TRUE - a, b) for a, b in zip(*parts, strict=True)]
        case "<->":
            return [min(max(_TRUE - a, b), max(a, _TRUE - b)) for a, b in zip(*parts, strict=True)]
        case "xor":
            return [max(min(a, _TRUE - b), min(_TRUE - a, b)) for a, b in zip(*parts, strict=True)]
        case "X" | "WX":
            return [*parts[0][1:], past_the_end]
    left = parts[0] if len(parts) > 1 else [_TRUE if op == "F" else _FALSE] * len(trace)
    values = [past_the_end]
    for a, b in zip(reversed(left), reversed(parts[-1]), strict=True):
        values.append(max(b, min(a, values[-1])) if op in ("U", "W", "F") else min(b, max(a, values[-1])))
    return values[:0:-1]
