import re
import warnings
from collections import Counter

import pytest
from gymnasium.utils.env_checker import check_env
from support import plain_bfs

from gridlab import CustomGrid, World
from gridlab.errors import InputError, LimitError, WorldError
from gridlab.world import Action, Contents, builtin_worlds, maze, rooms


def test_classroom_has_every_item_two_dogs_and_a_detour():
    world = World.load("classroom")
    assert world.size == (4, 5)
    assert all(world.find(item) for item in world.items) and len(world.find("dog")) == 2
    assert plain_bfs(world, world.start)[0, 2] == 6


def test_edits_leave_the_original_alone():
    world = World((2, 2))
    edited = world.with_wall((0, 1), (0, 0)).with_item((1, 1), "Two Flowers").with_colour((1, 0), "Grün")
    assert world == World((2, 2)) != edited
    assert edited.has_wall((0, 0), (0, 1)) and edited.at((1, 0)).colour == "green"
    assert (
        edited.without_wall((0, 0), (0, 1)).without_item((1, 1), "two_flowers").with_colour((1, 0), None)
        == world
    )
    with pytest.raises(AttributeError):
        world.start = (1, 1)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda world: world.with_wall((0, 0), (1, 1)), "not neighbours"),
        (lambda world: world.with_item((-1, 0), "dog"), "outside"),
        (lambda world: world.with_item((2, 3), "dog"), "blocked"),
        (lambda world: world.with_item((0, 1), "cat"), "unknown item"),
        (lambda world: world.with_colour((0, 1), "url(#x)"), "unknown colour"),
        (lambda world: world.with_blocked((0, 2)), "holds something"),
        (lambda world: world.with_start((0.5, 1)), "not a cell"),
    ],
)
def test_bad_edits_name_their_cause(edit, cause):
    with pytest.raises(WorldError, match=cause):
        edit(World.load("classroom"))


def test_size_limit():
    assert World((256, 256)).rows == 256
    with pytest.raises(LimitError, match="256x256"):
        maze(10**9, 2)


@pytest.mark.parametrize("generate", [maze, rooms])
def test_generators_are_seeded_and_connected(generate):
    for seed in range(10):
        world = generate(9, 11, seed=seed)
        assert world == generate(9, 11, seed=seed) != generate(9, 11, seed=seed + 1)
        assert len(plain_bfs(world, world.start)) == 99


def test_a_maze_is_a_tree_until_it_gets_loops():
    assert len(maze(9, 11).walls) == 8 * 10
    assert len(maze(9, 11, loops=0.25).walls) == 60


@pytest.mark.parametrize("name", builtin_worlds())
@pytest.mark.parametrize("slip", [0.0, 0.3])
def test_gymnasium_accepts_the_environment(name, slip):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*not having a spec")
        check_env(CustomGrid(World.load(name), slip, render_mode="ansi"))


def test_slip_is_the_total_chance_of_going_sideways():
    env, landings = CustomGrid(World((3, 3), start=(1, 1)), slip=0.3), Counter()
    env.reset(seed=0)
    for _ in range(4000):
        env.reset()
        env.step(Action.UP)
        landings[env.position] += 1 / 4000
    assert landings == pytest.approx({(0, 1): 0.7, (1, 0): 0.15, (1, 2): 0.15}, abs=0.025)


def test_walls_stop_the_agent_and_the_goal_pays():
    env = CustomGrid(World.load("tiny"), goal=(1, 1))
    steps = [env.step(action) for action in (2, 2, 3, 1)]
    assert [tuple(step[0]["position"]) for step in steps] == [(0, 1), (0, 1), (0, 1), (1, 1)]
    assert [step[1:3] for step in steps] == [(-1, False)] * 3 + [(99, True)]
    with pytest.raises(InputError):
        env.step(4)


def test_pick_drop_and_reset():
    world = World.load("tiny")
    env = CustomGrid(world)
    env.step(Action.DOWN)
    env.pick("dog")
    assert env.world.find("dog") == [] and "carries an image of a dog" in env.get_grid_description()
    with pytest.raises(WorldError, match="already carries"):
        env.pick("dog")
    env.step(Action.RIGHT)
    env.drop("dog")
    assert env.world.find("dog") == [(1, 1)]
    env.reset()
    assert env.world == world


def test_the_goal_pays_once():
    env = CustomGrid(World((1, 3)), goal=(0, 1))
    outcomes = [env.step(action)[1:3] for action in (Action.RIGHT, Action.UP, Action.RIGHT, Action.LEFT)]
    assert outcomes == [(99, True), (0, True), (0, True), (0, True)]
    env.reset()
    assert env.step(Action.RIGHT)[1] == 99


def test_the_environment_refuses_what_it_would_ignore():
    with pytest.raises(InputError, match="no render_mode 'human'"):
        CustomGrid(World((2, 2)), render_mode="human")
    env = CustomGrid(World((2, 2)))
    env.reset(options={})
    with pytest.raises(InputError, match="'start' and 'goal'"):
        env.reset(options={"begin": (1, 1)})


def test_copies_share_their_geometry():
    world = World((9, 9), walls=[((0, 0), (0, 1))])
    for changed in (world.with_item((1, 1), "dog"), world.with_start((2, 2))):
        assert changed.successors is world.successors and changed.adjacency is world.adjacency
        assert changed.free_cells is world.free_cells and changed.walls is world.walls
    assert not world.cells
    assert world.without_wall((0, 0), (0, 1)).neighbours((0, 0)) == [(1, 0), (0, 1)]


@pytest.mark.parametrize("count", range(1, 10))
@pytest.mark.parametrize("overlays", [{}, {"values": [[1.0]]}])
def test_every_item_in_a_cell_is_drawn_or_counted(count, overlays):
    world = World((1, 1), cells={(0, 0): Contents(("dog",) * count)})
    svg = world.draw(**overlays).svg
    counted = re.findall(r">\+(\d)<", svg)
    assert svg.count("🐕") + sum(map(int, counted)) == count
    assert not counted or count > 4
