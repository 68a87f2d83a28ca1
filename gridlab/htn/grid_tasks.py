"""From words to the grid's tasks, such as ("bring", "the cup", "the Kitchen")."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, islice

from gridlab.errors import InstructionError
from gridlab.htn.domain import Typed
from gridlab.htn.grid_methods import Listed, how_many, is_simple, task, tour_request
from gridlab.htn.jobs import Delivery, cells, stops, things
from gridlab.htn.tree import Task, task_text
from gridlab.language import say
from gridlab.language.clauses import Clause, refusal
from gridlab.language.meaning import Meaning, Step
from gridlab.language.parser import language_of
from gridlab.language.places import Place
from gridlab.language.reading import interpret
from gridlab.language.saying import read_request
from gridlab.language.suggestions import Gist, deliveries, suggest, tours
from gridlab.world import Cell, GridState


@lru_cache(maxsize=64)  # a plan reads its task to decompose it, to check it and to say it
def read_tasks(state: GridState, text: str) -> tuple[Task, ...]:
    """All that the text asks for, in the order of doing."""

    def tasks(meaning: Meaning) -> list[Task]:
        capability = _capability(state, meaning, ("go_to", "move", "drop"))
        if capability:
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


def suggest_tasks(state: GridState, text: str) -> tuple[str, ...]:
    """Return tasks that a refused text may have meant."""
    first_wording: dict[tuple[Task, ...], str] = {}

    def read(guess: str) -> str:
        tasks = read_tasks(state, guess)
        if all(each[0] in ("tour", "go_to") for each in tasks):  # a task comes home only if it says so
            request = read_request(guess, state.world, state.position, home_unasked=False)
            if not request.home:
                guess = say(replace(request, home=True), state.world, language_of(text))
        return first_wording.setdefault(tasks, f"{guess[0].upper()}{guess[1:].rstrip(' .')}.")

    def sentences(gist: Gist) -> list[str]:
        if gist.carries:
            return [*deliveries(gist), *islice(tours(gist), 1)]
        return [*islice(tours(gist), 2), *deliveries(gist)]

    return suggest(text, state.as_found, read, sentences)


def _capability(state: GridState, meaning: Meaning, among: tuple[str, ...]) -> Typed | None:
    if len(meaning.steps) != 1 or meaning.bans or meaning.rules or meaning.comes_back is not None:
        return None
    (step,), found = meaning.steps, None
    clause, place = step.clause, next(iter(step.clause.places), None)
    goes = clause.classes & {"GO", "RETURN"} and clause.classes & {"TO", "HOME"}
    if _is_a_visit(step) and goes and place and place.text and len(place.stops) == 1:
        found = _go_to(state, place)
    elif clause.act in ("move", "drop"):
        found = _TaskReader(state).task(clause)
    elif clause.act == "pick" and place and len(clause.places) == 1 and place.categories == {"item"}:
        if not place.every:
            found = ("pick", _kind(place, state.world.at(state.position).items))
    elif clause.act == "carry" and "pick" in among and state.load:
        # "Put the flower on the dog" is one action for an agent that stands there and carries it.
        name, what, where = _TaskReader(state).task(clause)
        items = things(state, what).found if name == "bring" else ()
        if len(items) == 1 and items[0] in state.load:
            first_place, *other_places = stops(state, where)
            if state.position in first_place and not other_places:
                found = ("drop", items[0][0])
    return found if found and found[0] in among else None


class _TaskReader:
    """Steps that pick up and carry, done in order of mention unless words of order say otherwise."""

    def __init__(self, state: GridState) -> None:
        self._state = state
        self._holding = list(state.carried)  # what "them" could be
        self._latest = self._holding  # what "it" could be
        self._has_picked = False
        self._carried: set[Cell] = set()  # where the items lay that have been carried off
        self._got: Clause | None = None
        self._named: list[str] = []  # what "it" could be, while the hands are empty
        self._first: Clause | None = None
        self._ban: list[str] = []

    def tasks(self, meaning: Meaning) -> list[Task]:
        for clause in meaning.rules:
            raise refusal(clause, "It can avoid places, but it follows no rule about time.")
        self._ban = [_standing_alone(place, ban) for ban in meaning.bans for place in ban.places]
        steps = _in_order(meaning)
        self._first = steps[0].clause
        handled = {step: self._follow(step) for step in meaning.steps}
        tasks: list[Task] = []
        for are_visits, run in groupby(steps, _is_a_visit):
            if are_visits:
                tasks.append(self._tour(meaning, list(run)))
            else:
                tasks += self._together([handled[step] for step in run if handled[step]], meaning)
        if meaning.comes_back:
            tasks.append(task("go_to", "the start", avoid=self._ban))
        return tasks

    def task(self, clause: Clause) -> Typed:
        state = self._state
        if clause.act in ("move", "patrol") and self._ban:
            raise refusal(clause, "It avoids places only on the way to somewhere. Say 'go to' or 'visit'.")
        if clause.act == "move":
            return "move", clause.tree.parts[-1].text.lower()
        if clause.act == "patrol":
            text = clause.tree.parts[-1].text
            tour_request(state.world, text, True, state.position)
            return "patrol", text
        named = [self._phrase(place, clause) for place in clause.places] or self._it(clause)
        if clause.act == "drop":
            return self._drop(clause, named)
        wanted = [things(state, name) for name in named]
        for place, items in zip(clause.places, wanted, strict=False):
            says_where = place.categories & {"room", "cell"}
            if len(items.found) > 1 and not says_where and not self._carried.isdisjoint(place.cells):
                raise refusal(
                    clause,
                    "It could be the same item again, or another. "
                    "Say where each one lies, as in 'a cup from the Kitchen' or 'the cup at (0, 1)'.",
                )
        self._carried.update(cell for place in clause.places for cell in place.cells if clause.act != "pick")
        fits = sum(len(each.found) if each.every else 1 for each in wanted) <= state.world.capacity
        if clause.act in ("carry", "fetch") or ("COLLECT" in clause.classes and not fits):
            return self._bring(clause, named)
        if self._holding and not clause.places:
            raise refusal(clause, "The agent already carries something. Name the item.")
        if not fits:
            raise refusal(clause, f"The agent carries {how_many(state.world)} at a time. Say 'fetch'.")
        self._holding = [*(self._holding if self._has_picked else []), *named][-state.world.capacity :]
        self._latest, self._has_picked = named, True
        return task("get", named[0] if len(named) == 1 else tuple(named), avoid=self._ban)

    def _drop(self, clause: Clause, named: list[str]) -> Typed:
        state, place = self._state, next(iter(clause.places), None)
        if place and place.categories != {"item"}:
            raise refusal(clause, "Name just the item that is to be put down.")
        is_several = place.every if place else len(named) > 1 or things(state, named[0]).every
        if is_several and state.world.capacity > 1:
            raise refusal(clause, "Drop one item at a time, or say where to bring them.")
        kind = _kind(place, state.carried) if place else self._kind_in_hand(named[0])
        self._holding, self._latest, self._named = [], [], []
        if not place or place.cells:
            self._named = self._if_unique(named[0])
        return "drop", kind

    def _bring(self, clause: Clause, named: list[str]) -> Typed:
        state = self._state
        target = _standing_alone(clause.targets[0], clause) if clause.targets else "the start"
        # "Medicine to every bed" is clear, but "the cups to the beds" is not.
        if len(stops(state, target)) > 1:
            is_plural = any(things(state, name).every for name in named)
            says_all = any(place.classes & {"EVERY", "BOTH", "EVERYTHING"} for place in clause.places)
            if not clause.places or says_all or (is_plural and "EVERY" not in clause.targets[0].classes):
                raise InstructionError(
                    f"{target!r} is several places. Name one, or say 'a ... to every ...'."
                )
        for name in named:
            if any(things(state, name).kinds & place.kinds for place in clause.targets):
                raise InstructionError(f"{name!r} could be {target!r} itself. Name the place by its cell.")
        self._holding, self._latest, self._named = [], [], []
        if len(named) > 1:
            return task("bring_all", tuple(named), target, avoid=self._ban)
        self._named = self._if_unique(named[0])
        return task("bring", named[0], target, avoid=self._ban)

    def _together(self, tasks: list[Typed], meaning: Meaning) -> list[Typed]:
        """Return deliveries as one task if they may be done in any order, and none affects another."""
        are_deliveries = all(name in ("bring", "bring_all") for name, *_ in tasks)
        if is_simple(self._state.world) or len(tasks) < 2 or meaning.before or not are_deliveries:
            return tasks
        merged = [Delivery((what,) if name == "bring" else what, where) for name, what, where, *_ in tasks]
        kinds = [kind for each in merged for name in each.things for kind in things(self._state, name).kinds]
        marks = {kind for step in meaning.steps for place in step.clause.targets for kind in place.kinds}
        if len(set(kinds)) < len(kinds) or marks.intersection(kinds):
            return tasks
        return [task("bring_each", Listed(merged), avoid=self._ban)]

    def _phrase(self, place: Place, clause: Clause) -> str:
        """ "The farthest cup" is measured now, so it is passed on by its cell."""
        if "NEAREST" in place.classes and clause is self._first and place.kinds and not place.every:
            options = zip(place.labels, place.cells, strict=True)
            return " or ".join(f"the {label} at {cell}" for label, cell in options)
        return _standing_alone(place, clause)

    def _follow(self, step: Step) -> Typed:
        if not _is_a_visit(step):
            if step.clause is self._got:  # "get the cups" is a step for each cup, and one task
                return ()
            self._got = step.clause if step.place else None
            return self.task(step.clause)
        if self._got and step.clause.act == "listed" and "TO" not in step.clause.classes:
            raise refusal(step.clause, "Give it a verb of its own.")
        if step.place and step.place.kinds:
            self._named.append(step.place.text)
        return ()

    def _tour(self, meaning: Meaning, steps: list[Step]) -> Typed:
        place = steps[0].place
        if len(steps) == 1 and place and place.text and len(place.stops) == 1:
            return task(*_go_to(self._state, place), avoid=self._ban)
        return "tour", say(replace(meaning.part(steps), bans=meaning.bans).request(), self._state.as_found)

    def _it(self, clause: Clause) -> list[str]:
        says_them = any(word.text.lower() == "them" for word in clause.tree.named("IT"))
        if says_them and self._holding:
            return self._holding
        if self._latest and (self._has_picked or len(self._latest) == 1):
            return self._latest
        if len(set(self._named)) == 1 and self._named[0] and not says_them:
            return self._named[:1]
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
        count = sum(item in kinds for held in world.cells.values() for item in held.items)
        if count != 1:
            return [""]
        return [name]


def _is_a_visit(step: Step) -> bool:
    """A tour can only go to what it is told to "get". Here it is picked up."""
    gets = step.clause.classes == {"GET"} or step.clause.classes >= {"GO", "GET"}
    return bool(step.place) and not (gets and step.place in step.clause.places and step.place.kinds)


def _in_order(meaning: Meaning) -> list[Step]:
    left, steps = list(range(len(meaning.steps))), []
    while left:
        waiting = {late for early, late in meaning.before if early in left}
        due = next(number for number in left if number not in waiting)
        left.remove(due)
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
