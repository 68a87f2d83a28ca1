"""From words to the grid's tasks, such as ("bring", "the cup", "the Kitchen")."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby, islice

from gridlab.errors import InstructionError
from gridlab.htn.domain import Typed
from gridlab.htn.grid_methods import Listed, how_many, is_simple, task, tour_request
from gridlab.htn.jobs import Delivery, cells, stops, things
from gridlab.htn.tree import Task, task_text
from gridlab.htn.trips import HAND
from gridlab.language import say
from gridlab.language.clauses import Clause, refusal
from gridlab.language.meaning import Meaning, Step
from gridlab.language.places import Place
from gridlab.language.reading import interpret
from gridlab.language.saying import read_request
from gridlab.language.suggestions import Gist, deliveries, suggest, tours
from gridlab.language.tokens import language_of
from gridlab.world import Cell, GridState

_A_TWIN = ""  # stands for an item that has been put down, when nothing tells it from another of its kind


@lru_cache(maxsize=64)  # a plan reads its task to decompose it, to check it and to say it
def read_tasks(state: GridState, text: str) -> tuple[Task, ...]:
    """All that the text asks for, in the order of doing."""

    def tasks(meaning: Meaning) -> list[Task]:
        capability = _go_move_or_drop(state, meaning)
        if capability:
            return [capability]
        if all(map(_is_a_visit, meaning.steps)):
            meaning.request()
            tour_request(state.world, text, False, state.position)
            return [("tour", text)]
        return _TaskReader(state).tasks(meaning)

    try:
        return tuple(interpret(text, state.as_found, state.position, tasks, task_text))
    except InstructionError as error:
        error.suggest = partial(_suggestions, state, text)
        raise


@lru_cache(maxsize=64)
def read_capability(state: GridState, text: str) -> Typed | None:
    """move, go_to, pick or drop, in words or as a call. Whether it can be done is not asked here."""

    def capability(meaning: Meaning) -> Typed | None:
        return _go_move_or_drop(state, meaning) or _pick_or_put_here(state, meaning)

    with suppress(InstructionError, ValueError):
        return interpret(text, state.as_found, None, capability, str)
    return None


def _suggestions(state: GridState, text: str) -> tuple[str, ...]:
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


def _lone_clause(meaning: Meaning) -> Clause | None:
    """Return the clause of a text that asks for one step, and for nothing else."""
    if len(meaning.steps) != 1 or meaning.bans or meaning.rules or meaning.comes_back is not None:
        return None
    return meaning.steps[0].clause


def _go_move_or_drop(state: GridState, meaning: Meaning) -> Typed | None:
    clause = _lone_clause(meaning)
    if clause and clause.act in ("move", "drop"):
        return _TaskReader(state).task(clause)
    says_go_to = clause and clause.classes & {"GO", "RETURN"} and clause.classes & {"TO", "HOME"}
    if clause and clause.places and says_go_to and _is_a_visit(meaning.steps[0]):
        return _go_to(state, clause.places[0])
    return None


def _pick_or_put_here(state: GridState, meaning: Meaning) -> Typed | None:
    """As a task of its own, such a text also asks for the walk there. As a subtask, it is one action."""
    clause = _lone_clause(meaning)
    if clause and clause.act == "pick" and len(clause.places) == 1:
        (place,) = clause.places
        if place.categories == {"item"} and not place.every:
            return "pick", _kind(place, state.world.at(state.position).items)
    if clause and clause.act == "carry" and state.load:  # such as "put the flower on the dog"
        name, what, where = _TaskReader(state).task(clause)
        items = things(state, what).items if name == "bring" else []
        if len(items) == 1 and items[0].source is HAND:
            places = stops(state, where)
            if len(places) == 1 and state.position in places[0]:
                return "drop", items[0].kind
    return None


class _TaskReader:
    """Steps that pick up and carry, done in order of mention unless words of order say otherwise."""

    def __init__(self, state: GridState) -> None:
        self._state = state
        self._ban: list[str] = []
        self._first: Clause | None = None  # the one that is done first
        self._emptied: set[Cell] = set()  # where the items lay that have been carried off
        self._holding = list(state.carried)  # what "them" means
        self._picked: list[str] = []  # what "it" means, after something was picked up
        self._named: list[str] = []  # what "it" could mean otherwise

    def tasks(self, meaning: Meaning) -> list[Task]:
        for clause in meaning.rules:
            raise refusal(clause, "It can avoid places, but it follows no rule about time.")
        self._ban = [_standing_alone(place, ban) for ban in meaning.bans for place in ban.places]
        steps = _in_order(meaning)
        self._first = steps[0].clause
        handled = self._read_in_order_of_mention(meaning.steps)
        tasks: list[Task] = []
        for are_visits, run in groupby(steps, _is_a_visit):
            if are_visits:
                tasks.append(self._tour(meaning, list(run)))
            else:
                tasks += self._together([handled[step] for step in run if step in handled], meaning)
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
        for place, each in zip(clause.places, wanted, strict=False):
            says_where = place.categories & {"room", "cell"}
            if len(each.items) > 1 and not says_where and not self._emptied.isdisjoint(place.cells):
                raise refusal(
                    clause,
                    "It could be the same item again, or another. "
                    "Say where each one lies, as in 'a cup from the Kitchen' or 'the cup at (0, 1)'.",
                )
        if clause.act != "pick":
            self._emptied.update(cell for place in clause.places for cell in place.cells)
        fits = sum(each.how_many for each in wanted) <= state.world.capacity
        if clause.act in ("carry", "fetch") or ("COLLECT" in clause.classes and not fits):
            return self._bring(clause, named)
        if self._holding and not clause.places:
            raise refusal(clause, "The agent already carries something. Name the item.")
        if not fits:
            raise refusal(clause, f"The agent carries {how_many(state.world)} at a time. Say 'fetch'.")
        if not self._picked:  # "them" no longer means what the agent carried at first
            self._holding = []
        self._holding = [*self._holding, *named][-state.world.capacity :]
        self._picked = named
        return task("get", named[0] if len(named) == 1 else tuple(named), avoid=self._ban)

    def _drop(self, clause: Clause, named: list[str]) -> Typed:
        state, place = self._state, next(iter(clause.places), None)
        if place and place.categories != {"item"}:
            raise refusal(clause, "Name just the item that is to be put down.")
        is_several = place.every if place else len(named) > 1 or things(state, named[0]).every
        if is_several and state.world.capacity > 1:
            raise refusal(clause, "Drop one item at a time, or say where to bring them.")
        kind = _kind(place, state.carried) if place else self._kind_in_hand(named[0])
        self._put_down([] if place and not place.cells else named[:1])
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
        self._put_down(named)
        if len(named) > 1:
            return task("bring_all", tuple(named), target, avoid=self._ban)
        return task("bring", named[0], target, avoid=self._ban)

    def _put_down(self, named: list[str]) -> None:
        """Empty the hands. "It" can still mean what was put down, if that is the only one of its kind."""
        self._holding, self._picked, self._named = [], [], []
        if len(named) == 1:
            kinds, world = things(self._state, named[0]).kinds, self._state.as_found
            count = sum(item in kinds for held in world.cells.values() for item in held.items)
            self._named = [named[0] if count == 1 else _A_TWIN]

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

    def _read_in_order_of_mention(self, steps: list[Step]) -> dict[Step, Typed]:
        """Return the task of each step that is not a visit. "It" refers to what was mentioned before it."""
        tasks = {}
        getting = None  # "get the cups" is a step for each cup, and one task
        for step in steps:
            if _is_a_visit(step):
                if getting and step.clause.act == "listed" and "TO" not in step.clause.classes:
                    raise refusal(step.clause, "Give it a verb of its own.")
                if step.place and step.place.kinds:
                    self._named.append(step.place.text)
            elif step.clause is not getting:
                getting = step.clause if step.place else None
                tasks[step] = self.task(step.clause)
        return tasks

    def _tour(self, meaning: Meaning, steps: list[Step]) -> Typed:
        go_to = len(steps) == 1 and steps[0].place and _go_to(self._state, steps[0].place)
        if go_to:
            return task(*go_to, avoid=self._ban)
        return "tour", say(replace(meaning.part(steps), bans=meaning.bans).request(), self._state.as_found)

    def _it(self, clause: Clause) -> list[str]:
        says_them = any(word.text.lower() == "them" for word in clause.tree.named("IT"))
        if says_them and self._holding:
            return self._holding
        if self._picked or len(self._holding) == 1:
            return self._picked or self._holding
        if len(set(self._named)) == 1 and self._named[0] != _A_TWIN and not says_them:
            return self._named[:1]
        raise InstructionError(
            f"The baseline can't tell what 'it' is in {clause.tree.text!r}. Name the item."
        )

    def _kind_in_hand(self, name: str) -> str:
        kinds = {item.kind for item in things(self._state, name).items}
        if len(kinds) > 1:
            raise InstructionError(f"The baseline can't tell which kind of item {name!r} will be. Name it.")
        return kinds.pop()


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


def _go_to(state: GridState, place: Place) -> Typed | None:
    """Return None unless the words name one place by themselves. Raise if that place isn't free."""
    if not place.text or len(place.stops) != 1:
        return None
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
