"""The capstone's system for wishes, in three parts: a chooser, a solver and a verifier."""

from collections.abc import Callable, Sequence
from math import inf

from gridlab.errors import NoPlanError, ReplyError
from gridlab.evaluation.wishes import Wish
from gridlab.llm import Llm, Message
from gridlab.solvers import distance_matrix, distances_from, path_through, solve_tsp
from gridlab.world import Cell, directions_along
from gridlab.world.cells import item_name

ROUNDS = 5
# From the needs and the things on offer to one thing for each need.
Chooser = Callable[[Sequence[str], Sequence[str]], list[str]]
# From a wish and the chosen things to a walk that passes them all and comes home.
Router = Callable[[Wish, Sequence[str]], list[Cell]]
# From a wish, the chosen things and a router to the things that are refused, each with its reason.
Verifier = Callable[[Wish, Sequence[str], Router], dict[str, str]]

_JOB = "For each need, name the one thing from the list that serves it best. Answer with the names alone."
_EXAMPLE = ["to keep off the rain", "to boil water in", "to open a door", "to lay my head on"]
_EXAMPLE_THINGS = ["ball", "kettle", "key", "kite", "pillow", "saucepan", "umbrella"]


def choice_prompt(needs: Sequence[str], things: Sequence[str]) -> list[Message]:
    """Return the messages that ask a model for one thing for each need."""

    def question(needs: Sequence[str], things: Sequence[str]) -> Message:
        lines = [f"Things: {', '.join(things).replace('_', ' ')}"]
        # Without the numbers, a small model often leaves out the last need.
        lines += [f"Need {number}: {need}" for number, need in enumerate(needs, start=1)]
        return {"role": "user", "content": "\n".join(lines)}

    return [
        {"role": "system", "content": _JOB},
        question([f"something {use}" for use in _EXAMPLE], _EXAMPLE_THINGS),
        {"role": "assistant", "content": "umbrella, kettle, key, pillow"},
        question(needs, things),
    ]


def names_in(reply: str) -> list[str]:
    """Return the names in a reply such as "Milk, credit card." as the world spells them."""
    return [item_name(name) for name in reply.strip().rstrip(".").split(",")]


def ask_model(llm: Llm, needs: Sequence[str], things: Sequence[str]) -> list[str]:
    """Return the model's choice of one thing for each need."""
    chosen = names_in(llm.ask(choice_prompt(needs, things)))
    if len(chosen) != len(needs) or len(set(chosen)) != len(needs):
        raise ReplyError(f"The reply doesn't name {len(needs)} different things: {', '.join(chosen)}.")
    return chosen


def shortest_tour(wish: Wish, things: Sequence[str]) -> list[Cell]:
    """Return the shortest walk that passes the things and comes home, outside the closed room."""
    stops = _best_stops(wish, [[thing] for thing in things])
    return _walk(wish, [cell for _, cell in stops])


def best_choice(wish: Wish, candidates: Sequence[Sequence[str]]) -> list[str]:
    """Return one thing from each list, so that the tour is shortest."""
    return [thing for thing, _ in _best_stops(wish, candidates)]


def tour_as_listed(wish: Wish, things: Sequence[str]) -> list[Cell]:
    """Return the walk that passes the things in the order given, each by a shortest way."""
    stops = [wish.world.start]
    for thing in things:
        steps = distances_from(wish.world, stops[-1], avoid=wish.avoid)
        stops.append(min(_cells_of(wish, thing), key=lambda cell: float(steps[cell])))
    return _walk(wish, stops[1:])


def _best_stops(wish: Wish, candidates: Sequence[Sequence[str]]) -> list[tuple[str, Cell]]:
    nodes, groups = [("", wish.world.start)], []
    for things in candidates:
        places = [(thing, cell) for thing in things for cell in _cells_of(wish, thing)]
        if not places:
            raise NoPlanError("One of the needs has no candidate.")
        groups.append(range(len(nodes), len(nodes) + len(places)))
        nodes += places
    matrix = distance_matrix(wish.world, [cell for _, cell in nodes], avoid=wish.avoid)
    return [nodes[number] for number in solve_tsp(matrix, stops=groups).order[1:]]


def _cells_of(wish: Wish, thing: str) -> list[Cell]:
    if thing not in wish.things:
        raise NoPlanError(f"There is no {thing} here.")
    return wish.world.find(thing)


def _walk(wish: Wish, stops: Sequence[Cell]) -> list[Cell]:
    return path_through(wish.world, [wish.world.start, *stops, wish.world.start], avoid=wish.avoid)


def obstacle(wish: Wish, thing: str) -> str | None:
    """Return why a thing can't be fetched, whatever else is chosen, or None if it can."""
    label = thing.replace("_", " ")
    if thing not in wish.things:
        return f"There is no {label} here."
    if wish.world.items[thing].fixed:
        return f"The {label} is too heavy to carry."
    steps = distances_from(wish.world, wish.world.start, avoid=wish.avoid)
    if all(steps[cell] == inf for cell in wish.world.find(thing)):
        return f"The {label} is out of reach."
    return None


def fewest_moves(wish: Wish, labels: Sequence[Sequence[str]]) -> float:
    """Return the moves of the shortest tour that fetches one thing from each list, or inf if none does."""
    candidates = [[thing for thing in things if not obstacle(wish, thing)] for things in labels]
    if not all(candidates):
        return inf
    return len(shortest_tour(wish, best_choice(wish, candidates))) - 1


def verify_choice(wish: Wish, chosen: Sequence[str], route: Router = shortest_tour) -> dict[str, str]:
    """Return the things that are refused, each with its reason. If there are none, the choice works.

    When the tour is too long for the battery, the blame goes to the thing that adds most to it.
    """
    reasons = {thing: obstacle(wish, thing) for thing in chosen}
    refused = {thing: reason for thing, reason in reasons.items() if reason}
    if refused or len(route(wish, chosen)) - 1 <= wish.battery:
        return refused
    costliest = min(chosen, key=lambda thing: len(route(wish, [each for each in chosen if each != thing])))
    return {costliest: f"The {costliest.replace('_', ' ')} is too far away for the battery."}


def accept_anything(wish: Wish, chosen: Sequence[str], route: Router) -> dict[str, str]:
    """Stand in for the verifier, and refuse nothing."""
    return {}


def fetch(
    wish: Wish, choose: Chooser, route: Router = shortest_tour, verify: Verifier = verify_choice
) -> list[str]:
    """Return the steps for a wish. After each refusal, the chooser is asked without the refused things."""
    offered = wish.things
    for _ in range(ROUNDS):
        chosen = choose(wish.needs, offered)
        refused = verify(wish, chosen, route)
        if not refused:
            return steps_along(wish, route(wish, chosen), chosen)
        offered = [thing for thing in offered if thing not in refused]
        if len(offered) < len(wish.needs):
            break
    raise NoPlanError(f"No choice passed the verifier. {' '.join(refused.values())}")


def steps_along(wish: Wish, path: Sequence[Cell], things: Sequence[str]) -> list[str]:
    """Return the moves of a walk, with "pick THING" where it first meets each of the things."""
    steps, missing = [], list(things)
    for cell, move in zip(path, [*directions_along(path), None], strict=True):
        for thing in wish.world.at(cell).items:
            if thing in missing:
                steps.append(f"pick {thing}")
                missing.remove(thing)
        if move:
            steps.append(move)
    return steps
