"""The final project: a robot that grants wishes, in three parts and as a whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import inf
from random import Random
from typing import Any

from gridlab.course import Case, Task, recording
from gridlab.course.task import same
from gridlab.evaluation import LabelledWish
from gridlab.evaluation.bank import chances_of_yes
from gridlab.evaluation.fetching import best_choice, fewest_moves, obstacle, shortest_tour, steps_along
from gridlab.evaluation.walking import OFFSETS, cell_after, steps_from
from gridlab.evaluation.wish_sets import Need, needs_of, random_wish
from gridlab.text import count_of
from gridlab.world import Picture

_NEEDS, _SPARE, _WISHES, _MOST_CALLS = 4, 4, 40, 24
_NEAREST = "the nearest thing taken for each need: Two far things can lie on one way. Try every choice."
_TOO_LATE = (
    "the battery checked too late: The robot is stranded as soon as the way home is longer than what is left."
)


@dataclass(frozen=True)
class Shelf:
    """Needs, and the model's chance of a yes for each of their wordings with each of their things."""

    needs: Sequence[Need]
    chances: Mapping[tuple[str, str], float]


@cache
def _tuning() -> Shelf:
    needs = needs_of("tuning")
    return Shelf(needs, chances_of_yes(recording("12_capstone.tuning", "SmolLM3-3B"), needs))


@dataclass
class Interview:
    """One wish, and what the student's function has asked the model about it."""

    wish: LabelledWish
    shelf: Shelf
    asked: list[tuple[str, str]] = field(default_factory=list)
    broken_rule: str = ""

    def ask(self, need: str, thing: str) -> float:
        if need not in self.wish.needs or thing not in self.wish.things:
            self.broken_rule = f"ask({need!r}, {thing!r}) must name one of the needs, and then a thing here."
        elif len(self.asked) == _MOST_CALLS:
            self.broken_rule = f"It made more than {_MOST_CALLS} calls."
        if self.broken_rule:
            raise ValueError(self.broken_rule)
        self.asked.append((need, thing))
        return self.shelf.chances[need, thing]


def sortings(shelf: Callable[[], Shelf], random: Random) -> Iterator[Case]:
    for _ in range(_WISHES):
        needs = random.sample(shelf().needs, _NEEDS)
        right = {random.choice(need["wordings"]): frozenset(need["things"]) for need in needs}
        others = [thing for need in shelf().needs if need not in needs for thing in need["things"]]
        things = sorted(set(random.sample(others, 4)).union(*right.values()))
        yield Case(
            (list(right), things, lambda need, thing: shelf().chances[need, thing]),
            "a dict from each need to a list of things",
            lambda answer, right=right: answer.keys() == right.keys(),  # type: ignore[misc]
            score=lambda answer, right=right: 100 * same(answer, right),  # type: ignore[misc]
        )


def _first_fault(wish: LabelledWish, steps: Sequence[str], *, looks_ahead: bool = True) -> Any:
    world, here, left, picked = wish.world, wish.world.start, wish.battery, set()
    way_home = steps_from(world, world.start, wish.avoid)
    for number, step in enumerate(steps):
        if step not in OFFSETS:
            thing = step.removeprefix("pick ")
            if thing in picked or thing not in world.at(here).items or world.items[thing].fixed:
                return number, "pick"
            picked.add(thing)
            continue
        there = cell_after(world, here, step)
        if there is None:
            return number, "wall"
        if there not in way_home:
            return number, "closed room"
        here, left = there, left - 1
        if left < (way_home[here] if looks_ahead else 0):
            return number, "stranded"
    return None if here == world.start else (len(steps), "not home")


def _spoiled(wish: LabelledWish, random: Random) -> Iterator[tuple[LabelledWish, list[str]]]:
    """Yield the best plan with a battery that is just enough, and then that plan with one change each."""
    things = best_choice(wish, [[each for each in some if not obstacle(wish, each)] for some in wish.labels])
    steps = steps_along(wish, shortest_tour(wish, things), things)
    wish = replace(wish, battery=wish.best)
    pick = steps.index(f"pick {things[0]}")
    yield wish, steps
    yield wish, steps[: random.randrange(pick + 1, len(steps))]
    yield replace(wish, battery=wish.best - random.randint(1, 4)), steps
    yield wish, [*steps[:pick], steps[pick], *steps[pick:]]
    yield wish, [steps[pick], *steps]
    yield wish, [*steps[:pick], *random.choices(list(OFFSETS), k=6)]
    # A walk to a thing in the closed room or to a heavy one, with a battery that is no obstacle.
    carefree = replace(wish, closed_room=None)
    for thing in wish.things:
        if obstacle(wish, thing):
            yield replace(wish, battery=200), steps_along(wish, shortest_tour(carefree, [thing]), [thing])


def _small_wishes(random: Random, counts: Sequence[int]) -> Iterator[LabelledWish]:
    """The first has a sofa within reach, which is too heavy."""
    tuning = needs_of("tuning")
    seats = next(need for need in tuning if "sofa" in need["things"])
    while True:
        wish = random_wish(tuning, 1, _SPARE, None, random)
        if wish.labels == (tuple(seats["things"]),) and wish.world.find("sofa")[0] not in wish.avoid:
            break
    yield wish
    for count in counts:
        yield random_wish(tuning, count, _SPARE, None, random)


def _plans(random: Random) -> Iterator[Case]:
    for original in _small_wishes(random, [1, 2, 2, 3]):
        for wish, steps in [(original, []), *_spoiled(original, random)]:
            yield Case(
                (wish.world, tuple(wish.avoid), wish.battery, steps),
                _first_fault(wish, steps),
                mistakes={_TOO_LATE: _first_fault(wish, steps, looks_ahead=False)},
                world=wish.world,
                overlays={"avoid": wish.avoid},
            )


def _route_fault(wish: LabelledWish, best: float, steps: Any) -> str:
    if best == inf:
        return "" if steps is None else "One of the lists has no thing that can be fetched."
    outcome, path = replace(wish, battery=10_000).judge(steps)
    if outcome != "ok":
        return f"The judge says: {outcome}."
    return f"It takes {len(path) - 1} moves, and {best} will do." if len(path) - 1 > best else ""


def _routes(random: Random) -> Iterator[Case]:
    for whole in _small_wishes(random, [1, 2, 2, 2, 3, 3, 3, 3, 4, 4]):
        alone = [[[thing]] for thing in whole.things if obstacle(whole, thing)]
        for candidates in [list(map(list, whole.labels)), *alone[:2], [[], list(whole.labels[0])], []]:
            wish = replace(whole, needs=("",) * len(candidates), labels=tuple(map(tuple, candidates)))
            best = fewest_moves(wish, candidates)
            fault = partial(_route_fault, wish, best)
            yield Case(
                (wish.world, tuple(wish.avoid), candidates),
                None if best == inf else f"steps with {count_of(int(best), 'move')}",
                lambda steps, fault=fault: not fault(steps),  # type: ignore[misc]
                {_NEAREST: partial(_fetches_the_nearest, wish)},
                wish.world,
                {"avoid": wish.avoid},
                fault,
            )


def _fetches_the_nearest(wish: LabelledWish, steps: Any) -> bool:
    picked = [step.removeprefix("pick ") for step in steps if step not in OFFSETS]
    is_nearest = [
        fewest_moves(wish, [list(set(some) & set(picked))]) == fewest_moves(wish, [some])
        for some in wish.labels
    ]
    moves = len(steps) - len(picked)
    return all(is_nearest) and moves == fewest_moves(wish, [[thing] for thing in picked])


def _plan_fault(interview: Interview, steps: Any) -> str:
    if interview.broken_rule or steps is None:
        return interview.broken_rule
    if not all(step in OFFSETS or step.startswith("pick ") for step in steps):
        return f"{steps!r} is not a list of moves and picks."
    if fault := _first_fault(interview.wish, steps):
        battery = interview.wish.battery
        return f"It let {list(steps)} through, with a battery of {battery}. The first fault is {fault}."
    picks = sum(step not in OFFSETS for step in steps)
    return "" if picks == _NEEDS else f"Its plan picks up {count_of(picks, 'thing')}, and not {_NEEDS}."


def _score(wish: LabelledWish, steps: Any) -> float:
    if steps is None:
        return 100 * (wish.best > wish.battery)
    return 100 * (wish.judge(steps)[0] == "ok")


def _film(interview: Interview, steps: Any) -> list[Picture]:
    wish, world = interview.wish, interview.wish.world
    frames = []
    for number, (need, thing) in enumerate(interview.asked, start=1):
        title = f"Call {number}: {thing}, {need}? {interview.shelf.chances[need, thing]:.2f}"
        frames.append(wish.draw(agent=world.start, targets=world.find(thing), title=title, cell_size=62))
    if steps is None:
        return [*frames, wish.draw(agent=world.start, title="No plan", cell_size=62)]
    outcome, path = wish.judge(map(str, steps))
    cell_of_pick = {f"pick {thing}": world.find(thing)[0] for thing in wish.things}
    stops = [cell_of_pick[step] for step in steps if step in cell_of_pick]
    for moves, here in enumerate(path):
        title = f"Battery: {max(0, wish.battery - moves)}"
        if moves == len(path) - 1:
            title += ". The wish is met." if outcome == "ok" else f". The judge says: {outcome}."
        frames.append(
            wish.draw(agent=here, trail=path[: moves + 1], targets=stops, title=title, cell_size=62)
        )
    return frames


def wishes_to_grant(shelf: Callable[[], Shelf], random: Random) -> Iterator[Case]:
    wishes = [random_wish(shelf().needs, _NEEDS, _SPARE, None, random) for _ in range(_WISHES)]
    wishes[-1] = replace(wishes[-1], battery=1)  # so that nothing is in reach
    for wish in wishes:
        interview = Interview(wish, shelf())
        yield Case(
            (
                wish.world,
                tuple(wish.avoid),
                wish.battery,
                list(wish.needs),
                lambda need, thing, model=interview: model.ask(need, thing),
            ),
            "a list of steps, or None",
            lambda steps, interview=interview: not _plan_fault(interview, steps),  # type: ignore[misc]
            world=wish.world,
            overlays={"avoid": wish.avoid},
            explain=partial(_plan_fault, interview),
            score=partial(_score, wish),
            film=partial(_film, interview),
        )


SORT_THINGS = Task(
    "sort_things",
    "12",
    4,
    20,
    partial(sortings, _tuning),
    [
        "No cut between yes and no fits every need. But you know how many things each need has.",
        "Go through all the pairs from the highest chance down. Skip a taken thing, and a full need.",
    ],
    may_use=["solvers"],
    thresholds=[25, 70],
    measure="the share of the wishes whose four lists are all right",
)
GRANT = Task(
    "grant",
    "12",
    9,
    90,
    partial(wishes_to_grant, _tuning),
    [
        "The best tour is short, so ask about the near things first.",
        "A need without any thing fails the wish. Ask about such needs before the others.",
    ],
    may_use=["solvers"],
    thresholds=[20, 50, 70],
    measure="the share of the wishes that your robot gets right",
)
TASKS = [
    SORT_THINGS,
    Task(
        "best_steps",
        "12",
        4,
        40,
        _routes,
        [
            "itertools.product gives every choice of one thing from each list, and permutations every order.",
            "First find the best order by its length alone. Then turn that one order into steps.",
        ],
        may_use=["solvers"],
    ),
    Task(
        "first_fault",
        "12",
        3,
        30,
        _plans,
        [
            "Walk through the steps, and keep the robot's cell, its battery, and what it has picked.",
            "After each move, compare what is left with distance[here, house.start].",
        ],
        may_use=["solvers"],
    ),
    GRANT,
    Task("report", "12", 6, 90),
    Task("own_project", "12", 26, 270, is_alternative=True),
]
