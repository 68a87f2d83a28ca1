import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, RecordVideo
from moviepy import VideoFileClip

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.htn import GridPlanner
from gridlab.solvers import value_iteration

HAZARDS = {(3, 2): 10, (1, 3): 10}


def make(**options):
    return gymnasium.make("gridlab/Grid-v0", **options)


@pytest.mark.parametrize("tabular", [False, True])
def test_gymnasium_accepts_it(tabular):
    env = make(world="tiny", tabular=tabular, render_mode="rgb_array")
    assert isinstance(env.unwrapped, CustomGrid) and make().unwrapped.world == World.load("classroom")
    check_env(env.unwrapped)


def test_a_start_holds_for_one_episode_and_a_goal_from_then_on():
    env = make(tabular=True)
    assert env.reset(options={"start": (1, 0), "goal": (0, 1)})[0] == 5
    assert env.reset()[0] == 0 and env.step(2)[1:3] == (99, True)


def test_a_tabular_q_learner_finds_the_values_of_value_iteration():
    env = make(goal=(3, 4), hazards=HAZARDS, tabular=True, max_episode_steps=50)
    q, random = np.zeros((env.observation_space.n, env.action_space.n)), np.random.default_rng(0)
    world = env.unwrapped.world
    for episode in range(200):
        state, _ = env.reset(options={"start": world.free_cells[episode % 18]})
        is_over = False
        while not is_over:
            action = random.integers(4)
            after, reward, terminated, truncated, _ = env.step(action)
            q[state, action] = reward + (0 if terminated else q[after].max())
            state, is_over = after, terminated or truncated
    assert q[0].max() == value_iteration(world, (3, 4), hazards=HAZARDS).values[0, 0]


@pytest.mark.slow
def test_a_planner_walks_through_the_wrappers_and_is_filmed(tmp_path):
    env = RecordVideo(make(world="tiny", render_mode="rgb_array"), str(tmp_path / "films"))
    planner = TaskPlanner(env)
    walk = planner.execute(planner.plan("Visit the dog")).run()
    env.close()
    with VideoFileClip(next((tmp_path / "films").glob("*.mp4"))) as film:
        first, away, back = (frame.astype(int) for frame in film.iter_frames())
    assert walk.steps == 2 and abs(first - back).mean() < abs(first - away).mean() / 2


def test_the_htn_and_a_plan_with_rules_step_through_the_wrappers_too():
    env = RecordEpisodeStatistics(make(world="tiny"))
    planner = GridPlanner(env)
    planner.execute(planner.plan("Go to the dog")).run()
    assert env.episode_lengths == 1
    planner = TaskPlanner(env)
    walk = planner.execute(planner.plan("the flower", ["F dog"])).run()
    assert env.episode_lengths == 1 + walk.steps
