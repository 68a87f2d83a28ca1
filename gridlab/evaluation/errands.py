"""Seeded errands in mazes, their right answers, and their judge."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, permutations
from random import Random

from gridlab.errors import InputError, LimitError
from gridlab.evaluation.walking import OFFSETS, cell_after, steps_from
from gridlab.language import Request, Stop
from gridlab.planning import plan_request
from gridlab.text import and_list
from gridlab.world import Cell, Picture, World, maze

MAX_ERRANDS = 10_000
LEVELS = (1, 2, 3, 4, 5)
_SIDES = {1: 3, 2: 4, 3: 5, 4: 6, 5: 10}
_INDIRECTLY = {
    "dog": "the animal that barks",
    "flower": "the plant that blooms",
    "piano_music": "the sound of black and white keys",
    "rock_music": "the sound of electric guitars",
}


@dataclass(frozen=True)
class Question:
    """An errand without its answer key."""

    world: World = field(repr=False)
    text: str


@dataclass(frozen=True)
class Errand:
    """Visit the `items` and come home, never entering a cell in `avoid`. The shortest way takes `best` steps.

    If it is `ordered`, the first item is due before all others. An `indirect` text describes the items
    instead of naming them.
    """

    level: int
    world: World = field(repr=False)
    text: str
    items: tuple[str, ...]
    ordered: bool
    avoid: tuple[Cell, ...]
    best: int
    indirect: bool

    @property
    def stops(self) -> list[Cell]:
        return [self.world.find(item)[0] for item in self.items]

    @property
    def formula(self) -> str:
        """The same demands in LTL."""
        first, *others = self.items
        later = "".join(f" & F {item}" for item in others)
        if self.ordered:
            visits = f"F({first}{later})"
        else:
            visits = f"F {first}{later}"
        return f"{visits}{' & G !red' if self.avoid else ''} & F G start"

    @property
    def question(self) -> Question:
        return Question(self.world, self.text)

    def draw(self, **overlays: object) -> Picture:
        return self.world.draw(targets=self.stops, avoid=self.avoid, **overlays)

    def judge(self, moves: Iterable[str]) -> tuple[str, list[Cell]]:
        """Return "ok" or the first fault, and the cells walked up to it."""
        first, *others = self.stops
        path = [self.world.start]
        for move in moves:
            if not isinstance(move, str) or move not in OFFSETS:
                return "not a move", path
            there = cell_after(self.world, path[-1], move)
            if there is None:
                return "hit a wall", path
            path.append(there)
            if there in self.avoid:
                return "entered red", path
        if not {first, *others} <= set(path):
            return "missed a stop", path
        if self.ordered and not set(others) <= set(path[path.index(first) :]):
            return "wrong order", path
        if path[-1] != self.world.start:
            return "not home", path
        if not self._goes_straight_from_stop_to_stop(path):
            return "an extra stop", path
        return "ok", path

    def _goes_straight_from_stop_to_stop(self, path: Sequence[Cell]) -> bool:
        """Whether, for some order of the stops, the walk takes a shortest way from each to the next."""
        home = self.world.start
        steps = {cell: steps_from(self.world, cell, self.avoid) for cell in [home, *self.stops]}
        for order in permutations(self.stops):
            if self.ordered and order[0] != self.stops[0]:
                continue
            arrivals = list(accumulate(steps[a][b] for a, b in pairwise([home, *order, home])))
            if arrivals[-1] == len(path) - 1 and [path[time] for time in arrivals] == [*order, home]:
                return True
        return False


def make_errands(count: int, *, seed: int = 0, levels: int | Sequence[int] = LEVELS) -> list[Errand]:
    """The levels take turns, and every other round of them is worded indirectly.

    Level n has n stops, four at most, in a larger maze each time. An order comes in at level 3, and red
    cells to avoid at level 4. More errands with the same seed begin with the same ones.
    """
    levels = [levels] if isinstance(levels, int) else levels
    if count < 1 or not levels or not set(levels) <= set(LEVELS):
        raise InputError("Ask for at least one errand, at levels from 1 to 5.")
    if count > MAX_ERRANDS:
        raise LimitError(f"{count:,} errands are over the limit of {MAX_ERRANDS:,}. Ask for fewer.")
    return [
        _errand(levels[n % len(levels)], Random(f"{seed}/{n}"), indirect=n // len(levels) % 2 == 1)
        for n in range(count)
    ]


def _errand(level: int, random: Random, indirect: bool) -> Errand:
    world = maze(
        _SIDES[level], _SIDES[level], seed=random.getrandbits(32), loops=0.5, items=list(_INDIRECTLY)
    )
    items, ordered = tuple(random.sample(list(_INDIRECTLY), min(level, 4))), level >= 3
    cells = [world.find(item)[0] for item in items]
    stops = tuple(Stop(item, (cell,)) for item, cell in zip(items, cells, strict=True))
    before = tuple((0, later) for later in range(1, len(items)) if ordered)
    avoid = _cells_to_avoid(world, Request(stops, before), level - 2, random) if level >= 4 else []
    for cell in avoid:
        world = world.with_colour(cell, "red")
    names = [_INDIRECTLY[item] if indirect else f"the {world.items[item].label}" for item in items]
    if ordered:
        text = f"Visit {names[0]} first, then {and_list(names[1:])}."
    else:
        text = f"Visit {and_list(names)}."
    if avoid:
        text += " Avoid the red cells."
    text += " Then return home."
    best = plan_request(world, Request(stops, before, tuple(avoid))).length
    return Errand(level, world, text, items, ordered, tuple(sorted(avoid)), best, indirect)


def _cells_to_avoid(world: World, request: Request, most: int, random: Random) -> list[Cell]:
    """Return cells on the best route, where they make a difference. Every stop stays within reach."""
    route = sorted(set(plan_request(world, request).path) - {world.start, *world.cells})
    avoid: list[Cell] = []
    for cell in random.sample(route, len(route)):
        reached = steps_from(world, world.start, [*avoid, cell])
        if all(stop.cells[0] in reached for stop in request.stops):
            avoid.append(cell)
        if len(avoid) == most:
            break
    return avoid
