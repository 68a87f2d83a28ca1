"""From words to the grid's tasks, by the grammar in `gridlab.language`. Not an LLM."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from gridlab.errors import InstructionError
from gridlab.htn._domain import Typed
from gridlab.htn._tree import Task, task_text
from gridlab.htn.grid._methods import tour_request
from gridlab.htn.grid._state import cells, things
from gridlab.language import Clause, Meaning, Place, Step, interpret, refusal, say
from gridlab.world import Cell, GridState


@lru_cache(maxsize=64)  # a plan reads its task to decompose it, to check it and to say it
def read_tasks(state: GridState, text: str) -> tuple[Task, ...]:
    """All that the text asks for, in the order of doing."""

    def tasks(meaning: Meaning) -> list[Task]:
        if capability := _capability(state, meaning, ("go_to", "move", "drop")):
            return [capability]
        if all(map(_is_a_visit, meaning.steps)):
            meaning.request()
            tour_request(state.world, text, False, state.position)
            return [("tour", text)]
        return _TaskReader(state).tasks(meaning)

    return tuple(interpret(text, state.as_found, state.position, tasks, task_text))


@lru_cache(maxsize=64)
def read_capability(state: GridState, text: str) -> Typed | None:
    """move, go_to, pick or drop, in words or as a call. Whether it can be done is not asked here."""

    def capability(meaning: Meaning) -> Typed | None:
        return _capability(state, meaning, ("go_to", "move", "drop", "pick"))

    with suppress(InstructionError, ValueError):
        return interpret(text, state.as_found, None, capability, str)
    return None


def _capability(state: GridState, meaning: Meaning, among: tuple[str, ...]) -> Typed | None:
    if len(meaning.steps) != 1 or meaning.bans or meaning.rules or meaning.comes_back is not None:
        return None
    (step,), task = meaning.steps, None
    clause, place = step.clause, next(iter(step.clause.places), None)
    goes = clause.classes & {"GO", "RETURN"} and clause.classes & {"TO", "HOME"}
    if _is_a_visit(step) and goes and place and place.text and len(place.stops) == 1:
        task = _go_to(state, place)
    elif clause.act in ("move", "drop"):
        task = _TaskReader(state).task(clause)
    elif clause.act == "pick" and place and len(clause.places) == 1 and place.categories == {"item"}:
        task = None if place.every else ("pick", _kind(place, state.world.at(state.position).items))
    elif clause.act == "carry" and "pick" in among and state.carrying:
        # "Put the flower on the dog" is one action for an agent that stands there and carries it.
        name, what, where = _TaskReader(state).task(clause)
        in_hand = name == "bring" and things(state, what).found == ((state.carrying, state.picked_at),)
        task = ("drop", state.carrying) if in_hand and state.position in cells(state, where) else None
    return task if task and task[0] in among else None


class _TaskReader:
    """Steps that pick up and carry, done in order of mention unless words of order say otherwise."""

    def __init__(self, state: GridState) -> None:
        self._state, self._holding = state, state.carrying
        self._carried: set[Cell] = set()  # where the items lay that have been carried off
        self._got = False
        self._named: list[str] = []  # what "it" could be, while the hand is empty

    def tasks(self, meaning: Meaning) -> list[Task]:
        for clause in (*meaning.bans, *meaning.rules):
            raise refusal(clause, "It can avoid cells on a tour, but not while it picks up or carries.")
        handled = {step: self._follow(step) for step in meaning.steps}
        tasks: list[Task] = []
        for are_visits, run in groupby(_in_order(meaning), _is_a_visit):
            steps = list(run)
            tasks += [self._tour(meaning, steps)] if are_visits else [handled[step] for step in steps]
        return [*tasks, ("go_to", "the start")] if meaning.comes_back else tasks

    def task(self, clause: Clause) -> Typed:
        state = self._state
        if clause.act == "move":
            return "move", clause.tree.parts[-1].text.lower()
        if clause.act == "patrol":
            tour_request(state.world, text := clause.tree.parts[-1].text, True, state.position)
            return "patrol", text
        named = [_standing_alone(place, clause) for place in clause.places] or [self._it(clause)]
        if clause.act == "drop":
            place = next(iter(clause.places), None)
            if place and place.categories != {"item"}:
                raise refusal(clause, "Name just the item that is to be put down.")
            kind = _kind(place, [state.carrying]) if place else self._kind_in_hand(named[0])
            self._holding, self._named = None, self._if_unique(named[0]) if not place or place.cells else []
            return "drop", kind
        kinds = [things(state, name).kinds for name in named]
        for place in clause.places:
            if place.cells[1:] and not self._carried.isdisjoint(place.cells):
                raise refusal(clause, "It could be the same item again, or another. Name each by its cell.")
        self._carried.update(cell for place in clause.places for cell in place.cells if clause.act != "pick")
        if clause.act not in ("carry", "fetch"):
            if self._holding and not clause.places:
                raise refusal(clause, "The agent already carries something. Name the item.")
            if len(named) > 1:
                raise refusal(clause, "The agent carries only one item at a time.")
            self._holding = named[0]
            return "get", named[0]
        target = _standing_alone(clause.targets[0], clause) if clause.targets else "the start"
        cells(state, target)
        for name, own in zip(named, kinds, strict=True):
            if any(own & place.kinds for place in clause.targets):
                raise InstructionError(f"{name!r} could be {target!r} itself. Name the place by its cell.")
        self._holding, self._named = None, self._if_unique(named[0]) if len(named) == 1 else []
        return ("bring", named[0], target) if len(named) == 1 else ("bring_all", tuple(named), target)

    def _follow(self, step: Step) -> Typed:
        if not _is_a_visit(step):
            self._got = bool(step.place)
            return self.task(step.clause)
        if self._got and step.clause.act == "listed" and "TO" not in step.clause.classes:
            raise refusal(step.clause, "Give it a verb of its own.")
        self._named += [step.place.text] if step.place and step.place.kinds else []
        return ()

    def _tour(self, meaning: Meaning, steps: list[Step]) -> Typed:
        place = steps[0].place
        if len(steps) == 1 and place and place.text and len(place.stops) == 1:
            return _go_to(self._state, place)
        return "tour", say(meaning.part(steps).request(), self._state.as_found)

    def _it(self, clause: Clause) -> str:
        if self._holding or (len(set(self._named)) == 1 and self._named[0]):
            return self._holding or self._named[0]
        raise InstructionError(
            f"The baseline can't tell what 'it' is in {clause.tree.text!r}. Name the item."
        )

    def _kind_in_hand(self, name: str) -> str:
        kinds = {kind for kind, _ in things(self._state, name).found}
        if len(kinds) > 1:
            raise InstructionError(f"The baseline can't tell which kind of item {name!r} will be. Name it.")
        return kinds.pop()

    def _if_unique(self, name: str) -> list[str]:
        """Once an item is put down, nothing tells it from its twin."""
        kinds, world = things(self._state, name).kinds, self._state.as_found
        return [
            name if sum(item in kinds for held in world.cells.values() for item in held.items) == 1 else ""
        ]


def _is_a_visit(step: Step) -> bool:
    """A tour can only go to what it is told to "get". Here it is picked up."""
    gets = step.clause.classes == {"GET"} or step.clause.classes >= {"GO", "GET"}
    return bool(step.place) and not (gets and step.place in step.clause.places and step.place.kinds)


def _in_order(meaning: Meaning) -> list[Step]:
    left, steps = list(range(len(meaning.steps))), []
    while left:
        waiting = {late for early, late in meaning.before if early in left}
        left.remove(due := next(number for number in left if number not in waiting))
        steps.append(meaning.steps[due])
    return steps


def _go_to(state: GridState, place: Place) -> Typed:
    cells(state, place.text)
    return "go_to", place.text


def _standing_alone(place: Place, clause: Clause) -> str:
    if not place.text:
        raise refusal(clause, "Name each item and place in full.")
    return place.text


def _kind(place: Place, at_hand: Iterable[str | None]) -> str:
    """Of the kinds that the words could mean, the one at hand."""
    exact = {kind for kind in place.kinds if kind.replace("_", " ") == place.label}
    return min(place.kinds.intersection(at_hand) or exact or place.kinds)
