"""The code that lessons 14 to 16 build in their notebooks, against peers and its own promises."""

import subprocess
import sys
from itertools import pairwise
from random import Random

import nbformat
import pytest
from pyperplan.planner import search_plan
from pyperplan.search import breadth_first_search
from support import LESSONS, lesson_names, need_the_local_extra, random_world

from gridlab.solvers import distances_from
from gridlab.verify import check_plan
from gridlab.world import maze

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def house():
    return lesson_names("14", until="def read_goal")


def test_the_planner_agrees_with_pyperplan_in_plan_length(house, tmp_path):
    random, facts = Random(0), sorted(house["FACTS"])
    drawn = [set(random.sample(facts, random.randint(1, 3))) for _ in range(12)]
    domain, problem, impossible = tmp_path / "domain.pddl", tmp_path / "problem.pddl", 0
    domain.write_text(house["DOMAIN"])
    for goal in [*house["ERRANDS"].values(), *drawn]:
        problem.write_text(house["problem"](goal))
        theirs = search_plan(str(domain), str(problem), breadth_first_search, None)
        blind, guided = (house["solve"](goal, house[name])[0] for name in ("no_guess", "relaxed_plan"))
        if theirs is None:
            impossible += 1
            assert (blind, guided) == (None, None)
            continue
        assert len(blind) == len(theirs)
        assert len(guided) == len(theirs) or goal in drawn  # its heuristic isn't admissible
        assert check_plan(house["DOMAIN"], house["problem"](goal), "\n".join(guided)).ok
    assert 0 < impossible < len(drawn)


def test_a_star_finds_the_shortest_route_or_none(house):
    for world in map(random_world, range(100)):
        goal = world.free_cells[-1]
        steps, _ = house["route"](world, goal)
        assert (float("inf") if steps is None else len(steps)) == distances_from(world, world.start)[goal]


@pytest.mark.parametrize(
    "reply", ["", "(not (holding key))", "not (holding key)", "(holding dog)", "(holding key) (lies card"]
)
def test_a_goal_is_read_whole_or_not_at_all(house, reply):
    assert house["read_goal"](reply) is None


def test_frontier_search_finds_each_flower_that_can_be_reached_and_keeps_to_the_walls():
    names = lesson_names("15", until="def frontier_search")
    names["BATTERY"] = 200
    outcomes = set()
    for seed in range(100):
        world = maze(6, 6, seed=seed, loops=0.1, items=["flower"]).with_wall((2, 2), (2, 3))
        found, trail, _ = names["hunt"](world, names["frontier_search"])
        outcomes.add(found)
        assert found == (distances_from(world, world.start)[world.find("flower")[0]] < 99)
        assert all(b in world.neighbours(a) for a, b in pairwise(trail))
    assert outcomes == {True, False}


def test_interrupted_training_goes_on_to_the_same_weights(tmp_path):
    need_the_local_extra()
    names = lesson_names("16", until="def train(")
    pairs, loss_on, batches = [(f"Cell {n}", f"Visit {n}") for n in range(7 * 8)], names["loss_on"], []

    def interrupted_once(batch):
        batches.append(batch)
        if len(batches) == 7:
            raise KeyboardInterrupt
        return loss_on(batch)

    names.update(FOLDER=tmp_path / "whole", show_progress=lambda *_: None)
    whole = names["train"](pairs)
    names.update(FOLDER=tmp_path / "stopped", loss_on=interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        names["train"](pairs)
    resumed = names["train"](pairs)
    assert batches[7] == batches[5]  # the first step after the checkpoint
    assert all(resumed[name].allclose(whole[name], atol=1e-6) for name in whole)
    assert not any(whole[name].equal(names["BLANK"][name]) for name in whole)


def test_lora_agrees_with_peft_beside_colabs_old_torchao(tmp_path):
    need_the_local_extra()
    (tmp_path / "torchao.py").write_text("__version__ = '0.10.0'")
    (record := tmp_path / "torchao-0.10.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: torchao\nVersion: 0.10.0\n")
    sources = [cell.source for cell in nbformat.read(LESSONS[16], as_version=4).cells]
    cells = [each for each in sources if any(map(each.count, ["import peft", "class LoRA", "LoraConfig"]))]
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(cells)], cwd=tmp_path, capture_output=True, text=True
    )
    assert "The same as peft's: True" in done.stdout, done.stderr
