"""The grid as an HTN domain: from words to its tasks, and a planner that is tied to an environment."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import Any

from gridlab.errors import InputError, InstructionError
from gridlab.htn import grid_methods as known
from gridlab.htn.decomposers import Decomposer
from gridlab.htn.domain import Domain, Function, Typed
from gridlab.htn.execution import HtnExecution
from gridlab.htn.grid_methods import cells, drop, move, pick, things, tour_request
from gridlab.htn.plan import HtnPlan
from gridlab.htn.planner import HtnPlanner, OnChange
from gridlab.htn.tree import Task, task_text
from gridlab.language import say
from gridlab.language.clauses import Clause, refusal
from gridlab.language.meaning import Meaning, Step
from gridlab.language.places import Place
from gridlab.language.reading import interpret
from gridlab.llm import Llm
from gridlab.text import and_list
from gridlab.world import Cell, CustomGrid, GridState, describe
from gridlab.world.cells import DIRECTIONS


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
        if place.every:
            task = None
        else:
            task = ("pick", _kind(place, state.world.at(state.position).items))
    elif clause.act == "carry" and "pick" in among and state.carrying:
        # "Put the flower on the dog" is one action for an agent that stands there and carries it.
        name, what, where = _TaskReader(state).task(clause)
        in_hand = name == "bring" and things(state, what).found == ((state.carrying, state.picked_at),)
        task = None
        if in_hand and state.position in cells(state, where):
            task = ("drop", state.carrying)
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
            if are_visits:
                tasks.append(self._tour(meaning, steps))
            else:
                tasks += [handled[step] for step in steps]
        if meaning.comes_back:
            tasks.append(("go_to", "the start"))
        return tasks

    def task(self, clause: Clause) -> Typed:
        state = self._state
        if clause.act == "move":
            return "move", clause.tree.parts[-1].text.lower()
        if clause.act == "patrol":
            text = clause.tree.parts[-1].text
            tour_request(state.world, text, True, state.position)
            return "patrol", text
        named = [_standing_alone(place, clause) for place in clause.places] or [self._it(clause)]
        if clause.act == "drop":
            place = next(iter(clause.places), None)
            if place and place.categories != {"item"}:
                raise refusal(clause, "Name just the item that is to be put down.")
            if place:
                kind = _kind(place, [state.carrying])
            else:
                kind = self._kind_in_hand(named[0])
            self._holding, self._named = None, []
            if not place or place.cells:
                self._named = self._if_unique(named[0])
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
        self._holding, self._named = None, []
        if len(named) > 1:
            return "bring_all", tuple(named), target
        self._named = self._if_unique(named[0])
        return "bring", named[0], target

    def _follow(self, step: Step) -> Typed:
        if not _is_a_visit(step):
            self._got = bool(step.place)
            return self.task(step.clause)
        if self._got and step.clause.act == "listed" and "TO" not in step.clause.classes:
            raise refusal(step.clause, "Give it a verb of its own.")
        if step.place and step.place.kinds:
            self._named.append(step.place.text)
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


_WORDING = {"go_to": "Go to {}.", "move": "Move {}.", "get": "Pick up {}.", "drop": "Drop the {}."}
_WORDING |= dict.fromkeys(("bring", "bring_all"), "Bring {} to {}.")


class GridDomain(Domain):
    """The grid's actions and methods, for a `GridState`. A task that is added can be typed by its name."""

    def __init__(self) -> None:
        tasks: dict[str, tuple[Any, Any]] = {
            "go_to": (known.shortest_way, known.arrived),
            "get": (known.go_and_pick, known.holding),
            "carry": (known.there_and_on, None),
            "bring": (known.nearest_first, known.delivered),
            "bring_all": (known.one_after_another, known.all_delivered),
            "tour": (known.shortest_tour, known.toured),
            "patrol": (known.shortest_round, known.patrolled),
        }
        methods = {name: [method] for name, (method, _) in tasks.items()}
        goals = {name: goal for name, (_, goal) in tasks.items() if goal}
        capabilities = ["go_to", "pick", "drop", "move"]
        super().__init__([move, pick, drop], methods, goals, capabilities=capabilities, name="grid")
        self._built_in = set(tasks)

    def read(self, state: GridState, text: str) -> list[Task]:
        for name in sorted(self.methods.keys() - self._built_in, key=len, reverse=True):
            typed_name = "[ _]".join(map(re.escape, name.split("_")))
            typed = re.fullmatch(rf"{typed_name}\b\s*(.*?)[.!]?", text.strip(), re.IGNORECASE)
            if typed:
                task = (name, *_typed_arguments(typed[1]))
                if not self.arguments_fit(task):
                    raise InstructionError(f"Write this task as {self.usage(name)}.")
                return [task]
        return list(read_tasks(state, text))

    def say(self, state: GridState, task: Task) -> str:
        name, *arguments = tuple(task)
        if name not in self._built_in and name not in self.actions:
            return super().say(state, task)
        if name in ("tour", "patrol"):
            return say(
                known.tour_request(state.world, arguments[0], name == "patrol", state.position), state.world
            )
        return _WORDING[name].format(*(and_list(a) if isinstance(a, tuple) else a for a in arguments))

    def translate(self, state: GridState, text: str) -> Typed | None:
        return read_capability(state, text)

    def describe(self, state: GridState) -> str:
        return describe(state.world, agent=state.position, carrying=state.carrying)

    def summarise(self, state: GridState) -> str:
        return repr(state)

    def examples(self) -> list[tuple[str, str, list[str]]]:
        steps = ["go to the key", "pick up the key", "go to the door", "drop the key"]
        return [("(1, 0): a key\n(2, 2): a door", "Bring the key to the door", steps)]


def _typed_arguments(text: str) -> list[Any]:
    """Return the phrases in "(the dog, the Exit)", or else the whole text as one. A cell stays one phrase."""
    phrases = [text]
    if re.fullmatch(r"\(.*\)", text) and not re.fullmatch(r"\(\d+, *\d+\)", text):
        phrases = re.split(r",(?! *\d+\))", text[1:-1])
    phrases = [phrase.strip() for phrase in phrases if phrase.strip()]
    return [int(phrase) if re.fullmatch(r"-?[0-9]{1,18}", phrase) else phrase for phrase in phrases]


class GridPlanner:
    """Plans and executes tasks for the agent in `env`. `proposer` and `options` are those of `HtnPlanner`."""

    def __init__(self, env: CustomGrid, proposer: Llm | Decomposer | None = None, **options: Any) -> None:
        if not isinstance(env, CustomGrid):
            raise InputError("Build a planner like this: GridPlanner(CustomGrid(world), connect()).")
        self.env, self.htn = env, HtnPlanner(GridDomain(), proposer, **options)

    def add_method(self, task: str, method: Function, goal: Function | None = None) -> None:
        """Teach the planner a task. `method(state, *arguments)` returns a list of subtasks."""
        self.htn.domain.add_method(task, method, goal)

    def plan(self, task: Task, *, on_change: OnChange = None) -> HtnPlan:
        """From where the agent stands, with what it carries."""
        return self.htn.plan(self.env.state, task, on_change=on_change)

    def execute(self, plan: HtnPlan, *, max_replans: int = 20) -> HtnExecution:
        """Set out on a plan. Walk it with the result's `step()` or `run()`."""
        return HtnExecution(self.htn, plan, lambda: self.env.state, self._perform, max_replans=max_replans)

    def _perform(self, action: Typed) -> None:
        name, argument = action
        if name == "move":
            self.env.step(DIRECTIONS[argument])
        elif name == "pick":
            self.env.pick(argument)
        else:
            self.env.drop(argument)
