"""The HTN planner in houses: how quick it is, and how far above the shortest plan."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from timing import shown, timed

from gridlab import CustomGrid, World
from gridlab.htn import GridPlanner

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from errands import fewest_actions, large_errand, small_errand


def _first_time(world: World, text: str) -> float:
    return timed(lambda: GridPlanner(CustomGrid(world)).plan(text), 1)


def deliveries() -> Iterator[str]:
    house = World.load("house")
    yield f"through two locked doors {shown(_first_time(house, 'Bring the hammer to the Kitchen'))}"
    yield f"everything {shown(_first_time(house, 'Bring everything to the Garden'))}"
    times = [_first_time(errand.world, errand.text) for errand in map(large_errand, range(500))]
    yield f"500 generated houses: median {shown(median(times))}, slowest {shown(max(times))}"


def detours() -> Iterator[str]:
    impossible, excess = 0, []
    for errand in map(small_errand, range(1000)):
        plan, fewest = GridPlanner(CustomGrid(errand.world)).plan(errand.text), fewest_actions(errand)
        assert plan.ok == (fewest is not None)
        impossible += fewest is None
        if fewest:
            excess.append(len(plan.actions) / fewest - 1)
    yield f"of 1000 errands, {impossible} have no plan and {len(excess)} need some action"
    yield f"{excess.count(0)} are shortest; {mean(excess):.1%} above on average, {max(excess):.0%} at worst"
