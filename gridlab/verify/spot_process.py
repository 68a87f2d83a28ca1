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
    # "deterministic" is only a preference to Spot, so each state of ours is a set of its states.
    sets = [frozenset([finite.get_init_state_number()])]
    numbers, edges, size = {sets[0]: 0}, [], 0
    for states in sets:  # which grows as it is read
        leaving = []
        for guard, targets in _edges_from(finite, states):
            reached = frozenset(targets)
            if reached not in numbers:
                numbers[reached] = len(sets)
                sets.append(reached)
            leaving.append((guard, numbers[reached]))
            size += sum(map(len, guard))
        edges.append(leaving)
        if size > _MAX_SIZE:
            raise MemoryError
    accepting = [n for n, states in enumerate(sets) if any(map(finite.state_is_accepting, states))]
    return {"edges": edges, "accepting": accepting}


def _edges_from(automaton: Any, states: frozenset[int]) -> list[tuple[list[list[str]], list[int]]]:
    """Return guards that exclude each other, each with all the states that it leads to."""
    never = spot.buddy.bddfalse
    guards: dict[frozenset[int], Any] = {frozenset(): spot.buddy.bddtrue}
    for edge in (edge for state in states for edge in automaton.out(state)):
        split: dict[frozenset[int], Any] = {}  # each guard, into where this edge is taken and where it isn't
        for targets, guard in guards.items():
            for to, part in ((targets | {edge.dst}, guard & edge.cond), (targets, guard - edge.cond)):
                if part != never:
                    split[to] = split.get(to, never) | part
        guards = split
    return sorted((_alternatives(automaton, guard), sorted(targets)) for targets, guard in guards.items())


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
