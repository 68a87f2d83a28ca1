"""A script: formulas in, deterministic automata out, as JSON.

Spot runs in a process of its own because a translation that explodes can't be interrupted.
"""

import contextlib
import json
import resource
import sys
from typing import Any

import spot

_MAX_BYTES = 2**31
_MAX_SIZE = 200_000  # literals in all guards together


def translate(text: str) -> dict[str, Any]:
    """State 0 is the start. Each guard is a list of alternatives, each a list of literals such as "!p0"."""
    infinite = spot.translate(spot.from_ltlf(spot.formula(text)), "Buchi", "deterministic", "sbacc")
    finite = spot.to_finite(infinite)
    # "deterministic" is only a preference to Spot, so follow sets of states.
    sets = [frozenset([finite.get_init_state_number()])]
    numbers, edges, size = {sets[0]: 0}, [], 0
    for states in sets:
        cases: dict[frozenset[int], Any] = {frozenset(): spot.buddy.bddtrue}
        for edge in (edge for state in states for edge in finite.out(state)):
            split: dict[frozenset[int], Any] = {}
            for targets, guard in cases.items():
                for to, part in ((targets | {edge.dst}, guard & edge.cond), (targets, guard - edge.cond)):
                    if part != spot.buddy.bddfalse:
                        split[to] = split.get(to, spot.buddy.bddfalse) | part
            cases = split
        guards = sorted((_alternatives(finite, guard), sorted(targets)) for targets, guard in cases.items())
        for reached in (frozenset(targets) for _, targets in guards):
            if reached not in numbers:
                numbers[reached] = len(sets)
                sets.append(reached)
        edges.append([(guard, numbers[frozenset(targets)]) for guard, targets in guards])
        size += sum(len(literals) for guard, _ in guards for literals in guard)
        if size > _MAX_SIZE:
            raise MemoryError
    accepting = [n for n, states in enumerate(sets) if any(map(finite.state_is_accepting, states))]
    return {"edges": edges, "accepting": accepting}


def _alternatives(automaton: Any, guard: Any) -> list[list[str]]:
    text = spot.bdd_format_formula(automaton.get_dict(), guard).replace("(", "").replace(")", "")
    if text != "1":
        return sorted(sorted(part.split(" & ")) for part in text.split(" | "))
    return [[]]


if __name__ == "__main__":
    with contextlib.suppress(ValueError):  # macOS doesn't limit memory
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_BYTES, _MAX_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]), int(sys.argv[1])))
    json.dump([translate(text) for text in json.load(sys.stdin)], sys.stdout)
