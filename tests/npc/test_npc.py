import json
import re
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from support import Scripted, plain_bfs, random_world

from gridlab import CustomGrid, World
from gridlab.errors import InputError, RateLimitError
from gridlab.llm import Reply, ToolCall
from gridlab.npc import NPC, NPCConfig, Tools, field_of_view, load_npcs, observe
from gridlab.world import Action

CLASSROOM = World.load("classroom")
COMPASS = [(-1, 0), (0, 1), (1, 0), (0, -1)]  # clockwise


def guide(llm=None, world=CLASSROOM, **settings):
    return NPC(NPCConfig(name="Guide", **settings), world, llm)


def ask(npc, text, env=None, **names):
    (reply,) = npc.feed(observe(env or CustomGrid(npc.world), text, **names))
    return reply


def calling(name, arguments):
    return Reply(
        tool_calls=(ToolCall(name, arguments if isinstance(arguments, str) else json.dumps(arguments)),)
    )


@pytest.mark.parametrize("seed", range(80))
def test_the_baseline_against_independent_computation(seed):
    random, world = Random(seed), random_world(seed)
    flower, dogs = random.choice(world.free_cells), random.choices(world.free_cells, k=random.randint(0, 4))
    for cell, item in [(flower, "flower"), *((dog, "dog") for dog in dogs)]:
        world = world.with_item(cell, item)
    env, npc = CustomGrid(world), guide(world=world)
    env.position, env.heading = random.choice(world.free_cells), Action(seed % 4)
    here, facing, far = env.position, COMPASS.index(env.heading.offset), plain_bfs(world, env.position)

    assert re.match(rf"There (is|are) {len(dogs)}\b", ask(npc, "How many dogs are there?", env).text)
    assert ("Which one" in ask(npc, "How do I get to the dog?", env).text) == (len(set(dogs)) > 1)
    said, cell = ask(npc, "Where is the flower?", env).text, here
    for count, side in re.findall(r"(\d+) (ahead|to the right|behind|to the left)", said):
        down, right = COMPASS[(facing + ["ahead", "to the right", "behind", "to the left"].index(side)) % 4]
        cell = cell[0] + int(count) * down, cell[1] + int(count) * right
    assert cell == flower

    distance, way = ask(npc, "How far is the flower?", env), ask(npc, "How do I get there?", env)
    if flower not in far:
        assert "no way" in distance.text and "no way" in way.text and way.target is None
        return
    assert f" {far[flower]} step" in distance.text and way.target == flower
    walked = 0
    for turn, count in re.findall(r"(?:turn (\w+), )?go (\d+) step", way.text):
        facing = (facing + ["", "right", "around", "left"].index(turn)) % 4
        for _ in range(int(count)):
            env.step(next(action for action in Action if action.offset == COMPASS[facing]))
            walked += 1
    assert (env.position, walked) == (flower, far[flower])


@pytest.mark.parametrize("seed", range(40))
def test_sight_against_a_finely_sampled_ray(seed):
    world = random_world(seed, largest=6)
    start, heading = Random(seed).choice(world.free_cells), Action(seed % 4)
    seen = field_of_view(world, start, heading)
    for target in world.free_cells:
        down, right = target[0] - start[0], target[1] - start[1]
        in_cone = 2 * (down * heading.offset[0] + right * heading.offset[1]) >= abs(down) + abs(right)
        shares = [k / 199 for k in range(200)]  # none lands on a cell's side
        ray = [(int(start[0] + 0.5 + down * share), int(start[1] + 0.5 + right * share)) for share in shares]
        clear = all(
            any(
                all(x == y or y in world.neighbours(x) for x, y in ((a, corner), (corner, b)))
                for corner in ((a[0], b[1]), (b[0], a[1]))
            )
            for a, b in pairwise(ray)
        )
        assert (target in seen) == (in_cone and clear)


@pytest.mark.parametrize(
    ("choice", "cell"), [("The green one.", (0, 4)), ("the nearest", (3, 0)), ("the dog at (0,4)", (0, 4))]
)
def test_it_asks_back_and_remembers_each_robot_apart(choice, cell):
    npc = guide()
    assert ask(npc, "How do I get to the dog?").target is None
    assert "I don't know" in ask(npc, choice, robot="other").text
    reply = ask(npc, choice)
    assert reply.target == cell and "go 2 steps" in reply.text


@pytest.mark.parametrize(
    "question",
    [
        "Who won the cup?",
        "Where is the cat?",
        "How far is it from the flower?",
        "How many dogs are asleep?",
    ],
)
def test_the_baseline_says_when_it_does_not_know(question):
    reply = ask(guide(), question)
    assert reply.text.startswith("I don't know") and reply.target is None


@pytest.mark.parametrize(
    ("talk", "words"),
    [
        (["Is there a dog in the Library?"], "I don't know rooms"),
        (["Where is the piano?", "Where is the violin?", "Take me there"], "I don't know which"),
        (["Where is the piano?", "And the exit?", "How far is it?"], "I don't know which"),
        (["Where is the Exit?", "How do I get there?"], "To the Exit"),
        (["Where is the music?", "rock"], "The rock music at (2, 4)"),
        (["Where is the dog?", "How do I get to the nearest one?"], "To the dog at (3, 0)"),
        (["Where are you?"], "only a voice"),
    ],
)
def test_follow_ups_and_traps(talk, words):
    npc = NPC(NPCConfig(name="Voice"), CLASSROOM)
    assert words in [ask(npc, question) for question in talk][-1].text


def test_each_user_message_gets_one_reply():
    chat = [{"type": kind, "message": "What can I see?"} for kind in ("user", "agent", "user")]
    boxes = {"data": np.array([[7, 120, 40, 300, 90]]), "info": {"idToLabels": {7: "sofa"}}}
    talking = {"position": np.array([0, 0]), "orientation": "Down", "web_chat": {"chat_control": chat}}
    obs = {
        "tour": {"mute": {"position": (0, 0)}, "blind": talking},
        "fetch": {"blind": {**talking, "camera": {"frame": {"bounding_box_2d_tight": boxes}}}},
    }
    replies = [(reply.task, reply.robot, reply.text) for reply in guide().feed(obs)]
    assert (
        replies
        == [("tour", "blind", "This robot has no camera.")] * 2 + [("fetch", "blind", "You see: sofa.")] * 2
    )


@pytest.mark.parametrize("change", [{"position": (9, 9)}, {"orientation": [1, 0, 0, 0]}, {"web_chat": "hi"}])
def test_a_bad_observation_is_named_before_anyone_is_asked(change):
    llm, obs = Scripted("Hello."), observe(CustomGrid(CLASSROOM), "Hello?")
    obs["task"]["odd"] = {**obs["task"]["robot"], **change}
    with pytest.raises(InputError, match="'odd'"):
        guide(llm).feed(obs)
    assert not llm.usage.calls


@pytest.mark.parametrize("native", [True, False])
def test_a_model_looks_things_up(native):
    call = calling("route", {"name": "Exit"}) if native else {"tool": "route", "arguments": {"name": "Exit"}}
    llm = Scripted(call, "<think>hm</think>Go to (0, 0).", tools=native)
    reply = ask(guide(llm), "The way out?")
    assert (reply.text, reply.target) == ("Go to (0, 0).", (3, 4))
    assert '"steps": 7' in llm.history[1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (calling("__init__", {}), "no tool"),
        (calling("find", "{'name"), "cut off"),
        (calling("find", {"name": ["dog"], "code": "1"}), "Bad arguments"),
        (calling("describe", {"row": -1, "column": 10**30}), "outside"),
        (calling("nearby", {"steps": 10**400}), '"count"'),
        (Reply(tool_calls=(ToolCall("in_view", ""),) * 50), '"count"'),
        (Reply("The dog is", cut_off=True), "cut off"),
        ("<think>", "cut off"),
    ],
)
def test_a_model_that_never_gets_there(reply, words):
    llm = Scripted(reply, tools=True)
    npc = guide(llm, max_interaction_turn=3)
    answer = ask(npc, "Where is the dog?")
    assert "within 3 turns" in answer.text and answer.error and answer.target is None and not npc.history()
    assert (
        llm.usage.calls == 3 and len(answer.lookups) <= 15 and words in llm.history[1].messages[-1]["content"]
    )


def test_a_failing_model_never_becomes_the_baseline():
    assert ask(guide(Scripted(RateLimitError("Wait."))), "Where is the Exit?").text == "No answer. Wait."


def test_history_is_bounded():
    llm = Scripted("Yes.", tools=True)
    npc = NPC(
        NPCConfig(name="A", max_interaction_turn=2, system_prompt="Be {name}."), CLASSROOM, llm, examples=[]
    )
    for number in range(5):
        ask(npc, f"Q{number}")
    assert [m["content"] for m in llm.history[-1].messages] == ["Be A.", "Q2", "Yes.", "Q3", "Yes.", "Q4"]


def test_a_tool_of_ones_own():
    class WithSize(Tools):
        names = (*Tools.names, "size")

        def size(self):
            """Rows and columns."""
            return {"size": self.world.size}

    npc = guide(Scripted(calling("size", {}), "Small.", tools=True))
    npc.tools = WithSize
    assert ask(npc, "How big?").lookups[0].result == {"size": (4, 5)}


def test_several_npcs_from_a_file(tmp_path, server, monkeypatch):
    class Moody(NPCConfig):
        mood: str = "calm"

    monkeypatch.setenv("OPENAI_API_KEY", "provider-secret")
    server.say("Hello.")
    remote = f"{{name: B, at: [1, 1], model_name: org/tiny:8b, api_base_url: '{server.url}'}}"
    (tmp_path / "w.yaml").write_text(f"size: [2, 2]\nnpc:\n  - {{Name: A, mood: cross}}\n  - {remote}\n")
    one, other = load_npcs(World.load(tmp_path / "w.yaml"), Moody)
    assert (one.config.mood, one.llm, ask(one, "Where is B?").target) == ("cross", None, (1, 1))
    assert ask(other, "Hi").text == "Hello." and len(one.history()) == len(other.history()) == 1
    assert server.requests[0]["model"] == "org/tiny:8b" and "secret" not in str(server.requests[0]["headers"])


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": "hunter2"},
        {"OpenAI-API-Key": "hunter2"},
        {"model_name": "gsk_hunter2hunter2hunter2"},
        {"api_base_url": "https://me:hunter2@example.org/v1"},
    ],
)
def test_a_key_in_the_file_is_refused(settings):
    with pytest.raises(InputError, match="GRIDLAB_API_KEY") as caught:
        NPCConfig(name="Guide", **settings)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("settings", "words"), [({"at": (2, 3)}, "blocked"), ({"modle": "x"}, "model_name")])
def test_bad_settings(settings, words):
    with pytest.raises(InputError, match=words):
        guide(**settings)


def test_load_npcs_builds_a_subclass():
    class Butler(NPC):
        pass

    world = World.load("classroom")
    assert [type(npc) for npc in load_npcs(world, npc=Butler)] == [Butler]
    with pytest.raises(InputError, match="npc=Butler"):
        load_npcs(world, Butler)
