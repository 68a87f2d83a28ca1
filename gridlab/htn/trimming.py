"""Cutting out the steps of a proposal that lead back to where they began, if the goal holds without them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gridlab.htn.domain import Domain
from gridlab.htn.tree import Node, Task

_MOST_CHECKS = 200


def trim(root: Node, domain: Domain, goals: Sequence[Task]) -> None:
    """Mark the pointless actions below `root` as trimmed."""
    steps = root.steps()
    states = domain.states_along(root.before, steps)
    try:
        set(states)
    except TypeError:  # finding a repeat among unhashable states would take quadratic time
        return
    start = checks = 0
    while checks < _MOST_CHECKS:
        places = _first_repeat(states, start)
        if not places:
            break
        start = places[0]
        for end in reversed(places[1:]):  # the longest loop first
            checks += 1
            shorter = steps[:start] + steps[end:]
            shorter_states = domain.states_along(root.before, shorter)
            if not domain.unachieved(goals, shorter_states):
                steps, states = shorter, shorter_states
                break
        start += 1
    for step in set(root.steps()) - set(steps):
        step.status = "trimmed"
    _update_states(root, root.before)


def _first_repeat(states: list[Any], start: int) -> list[int]:
    """Return all the places of the first state from `start` on that comes again, or an empty list."""
    places = defaultdict(list)
    for place in range(start, len(states)):
        places[states[place]].append(place)
    return next((found for found in places.values() if len(found) > 1), [])


def _update_states(node: Node, state: Any) -> Any:
    """Set `before` and `after` in this part of the tree, and return the state after it."""
    node.before = state
    for child in node.children:
        state = _update_states(child, state)
    if node.children and all(child.status == "trimmed" for child in node.children):
        node.status = "trimmed"
    if not node.is_action or node.status == "trimmed":
        node.after = state
    return node.after
