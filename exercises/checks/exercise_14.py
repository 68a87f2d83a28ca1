"""Exercise 14: A* and PDDL."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import heappop, heappush
from itertools import count
from math import inf
from random import Random
from typing import Any

from gridlab.course import Calls, Case, Task
from gridlab.errors import GridlabError
from gridlab.solvers import distances_from
from gridlab.verify import check_plan
from gridlab.world import Cell, ItemKind, Picture, World, house

_ONE_DOOR = "only the last door counted: A room can lie behind another locked room, and then needs both keys."
_EVERY_DOOR = "every key taken for needed: A key is needed only if the cell is out of reach without it."

WANTED = {"apple": "🍎", "book": "📕", "hammer": "🔨"}
State = tuple[Cell, frozenset[str]]  # where the robot is, and what it carries


def _locked_house(random: Random, locks: int) -> World:
    return house(5, 9, seed=random.getrandbits(32), locks=locks, things=0)


def _keys_needed(random: Random) -> Iterator[Case]:
    corridor = World(
        (1, 4),
        start=(0, 1),
        doors={((0, 1), (0, 2)): "key", ((0, 2), (0, 3)): "card"},
        items=[
            ItemKind("key", "a key", "ein Schlüssel", "🔑"),
            ItemKind("card", "a card", "eine Karte", "💳"),
        ],
    )
    problems = [(corridor, cell) for cell in corridor.free_cells]
    for locks in [1, 2, 2, 3, 3, 4]:
        world = _locked_house(random, locks)
        problems += [(world, cell) for cell in random.sample(world.free_cells, 3)]
    for world, cell in problems:
        keys = set(world.doors.values())
        needed = {
            key for key in keys if distances_from(world.opened_by(keys - {key}), world.start)[cell] == inf
        }
        mistakes = {_ONE_DOOR: lambda got, needed=needed: len(got) == 1 < len(needed), _EVERY_DOOR: keys}
        yield Case((world, cell), needed, None, mistakes, world, {"targets": [cell]})


_DOMAIN = """(define (domain house) (:requirements :strips :typing :negative-preconditions)
  (:types room thing hand)
  (:predicates (robot-in ?r - room) (open ?a ?b - room) (locked ?a ?b - room ?t - thing)
    (lies ?t - thing ?r - room) (holding ?t - thing) (in-hand ?t - thing ?h - hand) (free ?h - hand))
  {})"""
_STEP = "(unlock hall study key left)"
_NEEDS = {"robot-in hall", "locked hall study key", "in-hand key left"}
_ADDS = {"open hall study", "open study hall", "free left"}
_DELETES = {"locked hall study key", "locked study hall key", "holding key", "in-hand key left"}
_BYSTANDERS = {"robot-in study", "free right", "holding card", "in-hand card right"}


def _unlock_fault(action: Any) -> str:
    """Return the first thing that the action does wrong, or an empty text."""

    def verdict(before: set[str], goal: str) -> Any:
        facts = " ".join(f"({fact})" for fact in sorted(before))
        objects = "hall study - room key card - thing left right - hand"
        problem = f"(define (problem p) (:domain house) (:objects {objects}) (:init {facts}) (:goal {goal}))"
        return check_plan(_DOMAIN.format(action), problem, _STEP)

    if not isinstance(action, str):
        return "Return the action as a text."
    if action.count("(") != action.count(")"):
        return f"It has {action.count('(')} opening brackets, and {action.count(')')} closing ones."
    ready = _NEEDS | _DELETES
    try:
        usual = verdict(ready, "(and)")
    except GridlabError as error:
        return f"The verifier can't read it. {error}"
    if not usual.ok:
        return f"With the key in its left hand, the robot in the hall can't do {_STEP}. {usual.reason}"
    for need in sorted(_NEEDS):
        if verdict(ready - {need}, "(and)").ok:
            return f"{_STEP} is possible although ({need}) is false."
    after = (ready - _DELETES) | _ADDS
    for fact in sorted(ready | _ADDS | _BYSTANDERS):
        if not verdict(ready, f"({fact})" if fact in after else f"(not ({fact}))").ok:
            return f"After {_STEP}, ({fact}) should be {'true' if fact in after else 'false'}."
    return ""


def _unlock(_: Random) -> Iterator[Case]:
    yield Case(
        (),
        "an action that does what the task says",
        lambda action: not _unlock_fault(action),
        explain=_unlock_fault,
    )


@dataclass(frozen=True)
class Hunt:
    """Collect the `WANTED` things and come home. The robot picks up whatever it steps on."""

    world: World

    @property
    def start(self) -> State:
        return self.world.start, frozenset()

    def is_goal(self, state: State) -> bool:
        return state[0] == self.world.start and state[1] >= WANTED.keys()

    @cached_property
    def successors(self) -> dict[State, list[State]]:
        """For each state that the robot can get into, those that are one step further."""
        opened_by, found, waiting = cache(self.world.opened_by), dict[State, list[State]](), [self.start]
        while waiting:
            here, carried = state = waiting.pop()
            if state not in found:
                nearby = opened_by(carried).neighbours(here)
                found[state] = [(near, carried.union(self.world.at(near).items)) for near in nearby]
                waiting += found[state]
        return found

    @cached_property
    def steps_left(self) -> dict[State, int]:
        """The true number of steps from each state, nearest the goal first."""
        predecessors: dict[State, list[State]] = {state: [] for state in self.successors}
        for state, following in self.successors.items():
            for after in following:
                predecessors[after].append(state)
        steps = {state: 0 for state in self.successors if self.is_goal(state)}
        queue = deque(steps)
        while queue:
            state = queue.popleft()
            for before in predecessors[state]:
                if before not in steps:
                    steps[before] = steps[state] + 1
                    queue.append(before)
        return steps

    def search(self, guesses: Sequence[float]) -> tuple[list[State], int]:
        """Return the states along the route that the lesson's A* finds, and how many it expands."""
        h: Mapping[State, float] = dict(zip(self.steps_left, guesses, strict=True))
        routes, expanded, arrival = {self.start: [self.start]}, 0, count()
        frontier = [(0.0, -1, next(arrival), self.start)]
        while True:
            _, minus_length, _, state = heappop(frontier)
            if -minus_length > len(routes[state]):
                continue  # a shorter way there has been found since
            expanded += 1
            if self.is_goal(state):
                return routes[state], expanded
            for after in self.successors[state]:
                route = [*routes[state], after]
                if after not in routes or len(route) < len(routes[after]):
                    routes[after] = route
                    heappush(frontier, (len(route) + h[after], -len(route), next(arrival), after))

    def fault(self, guesses: Sequence[Any]) -> str:
        for ((here, carried), steps), guess in zip(self.steps_left.items(), guesses, strict=True):
            guessed = f"At {here}, carrying {sorted(carried)}, your guess is {guess!r}."
            if not (isinstance(guess, int | float) and guess >= 0):
                return f"{guessed} It must be a number, and not negative."
            if guess > steps:
                return f"{guessed} That is too high. It must be at most the steps that are left: {steps}."
        return ""

    def score(self, guesses: Sequence[float]) -> float:
        return 100 * (1 - self.search(guesses)[1] / self.search([0] * len(guesses))[1])

    def film(self, guesses: Sequence[float]) -> list[Picture]:
        (route, expanded), blind = self.search(guesses), self.search([0] * len(guesses))[1]
        h, world, frames = dict(zip(self.steps_left, guesses, strict=True)), self.world, []
        for number, state in enumerate(route):
            here, carried = state
            for thing in world.at(here).items:
                world = world.without_item(here, thing)
            title = f"Guess {h[state]:g}, truth {self.steps_left[state]}. Expanded: {expanded}, not {blind}"
            trail = [cell for cell, _ in route[: number + 1]]
            frames.append(world.opened_by(carried).draw(agent=here, trail=trail, title=title, cell_size=60))
        return frames


def _heuristic(random: Random) -> Iterator[Case]:
    for _ in range(6):
        world = _locked_house(random, locks=2)
        kinds = [ItemKind(name, name, name, icon) for name, icon in WANTED.items()]
        world = world.with_changes(items=[*world.items.values(), *kinds])
        empty = [cell for cell in world.free_cells if cell != world.start and not world.at(cell)]
        behind_a_door = [cell for cell in empty if distances_from(world, world.start)[cell] == inf]
        first = random.choice(behind_a_door)
        others = random.sample([cell for cell in empty if cell != first], 2)
        for thing, cell in zip(WANTED, [first, *others], strict=True):
            world = world.with_item(cell, thing)
        hunt = Hunt(world)
        yield Case(
            Calls((world, here, carried) for here, carried in hunt.steps_left),
            "a number for each state",
            lambda guesses, hunt=hunt: not hunt.fault(guesses),  # type: ignore[misc]
            world=world,
            explain=hunt.fault,
            score=hunt.score,
            film=hunt.film,
        )


TASKS = [
    Task(
        "keys_needed",
        "14",
        2,
        10,
        _keys_needed,
        [
            "Try each key in turn: open the doors of all the other keys, and leave its own shut.",
            "The key is needed if the distance from house.start to the cell is then inf.",
        ],
        may_use=["solvers"],
    ),
    Task(
        "unlock",
        "14",
        2,
        10,
        _unlock,
        [
            "Start from the lesson's actions pass and drop.",
            "A door has two sides, so there are two facts to add for it, and two to delete.",
        ],
    ),
    Task(
        "heuristic",
        "14",
        8,
        30,
        _heuristic,
        [
            "Drop a rule, and solve what is left. With all doors open, the robot must still walk to the "
            "farthest missing thing, and from there home.",
            "It must fetch all the missing things, in some order. They are few, so try each order.",
            "A key that one of those things needs is missing too. Use your keys_needed, with cache.",
        ],
        may_use=["solvers"],
        thresholds=[10, 55, 75, 86],
        measure="how many fewer states A* expands with your heuristic than with a guess of 0",
    ),
    Task("wrong_goal", "14", 2, 10),
]
