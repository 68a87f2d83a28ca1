import json
import re

import numpy as np
import pytest
import yaml

from gridlab import CustomGrid, World
from gridlab.errors import WorldError
from gridlab.solvers import distances_from
from gridlab.world import describe, house, text_map
from gridlab_kit.grading import channel

HOUSE = World.load("house")
FILE = """format: 2
size: [2, 4]
capacity: 2
rooms:
  Hall: [[0, 0], [1, 1]]
  Pantry: [[1, 3], [0, 2]]
walls:
  - [[1, 1], [1, 2]]
doors:
  - {between: [[0, 2], [0, 1]], key: brass_key}
items:
  brass_key: {icon: 🔑}
  table: {de: ein Tisch, fixed: true}
aliases:
  Pantry: larder
  table: [desk]
cells:
  - {at: [0, 1], items: [brass_key]}
  - {at: [1, 0], items: [table, dog]}
"""
PLAN = """+---+---+---+---+
| S   k k       |
+   +   +   +   +
| t     |       |
+---+---+---+---+
k: brass_key
t: [table, dog]

format: 2
capacity: 2
rooms:
  Hall: [[0, 0], [1, 1]]
  Pantry: [[1, 3], [0, 2]]
items:
  brass_key: {icon: 🔑}
  table: {de: ein Tisch, fixed: true}
aliases: {Pantry: larder, table: desk}
"""
BUILT = (
    World((2, 4), walls=[((1, 1), (1, 2)), ((0, 1), (0, 2))])
    .with_capacity(2)
    .with_room("Hall", (0, 0), (1, 1))
    .with_room("Pantry", (0, 2), (1, 3))
    .with_item_kind("brass_key", icon="🔑")
    .with_item_kind("table", de="ein Tisch", fixed=True)
    .with_door((0, 1), (0, 2), "brass key")
    .with_alias("pantry", "larder")
    .with_alias("table", "desk")
    .with_item((0, 1), "brass_key")
    .with_item((1, 0), "table")
    .with_item((1, 0), "dog")
)


def loaded(text, folder, name="world.yaml"):
    (folder / name).write_text(text, encoding="utf-8")
    return World.load(folder / name)


def test_a_file_a_floor_plan_and_the_methods_give_one_world(tmp_path):
    assert loaded(FILE, tmp_path) == loaded(PLAN, tmp_path, "plan.txt") == BUILT
    assert loaded(PLAN.replace("\n", "\r\n"), tmp_path, "plan.txt") == BUILT
    across = loaded("+---+\n| d |\n+-d-+\n|   |\n+---+\nd: dog", tmp_path, "plan.txt")
    assert across.doors == {((0, 0), (1, 0)): "dog"}


@pytest.mark.parametrize("name", ["world.yaml", "world.json"])
def test_a_house_is_saved_whole_and_any_other_world_in_format_1(name, tmp_path):
    for world in (HOUSE, BUILT, house(seed=1), World.load("classroom")):
        world.save(tmp_path / name)
        assert World.load(tmp_path / name) == world
        assert yaml.safe_load((tmp_path / name).read_bytes())["format"] == (2 if world.rooms else 1)


def test_a_house_crosses_to_the_grader_whole():
    assert channel._untagged(json.loads(json.dumps(channel._tagged(HOUSE)))) == HOUSE


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[[1, 3], [0, 2]]", "[[1, 3], [0, 1]]", "'Pantry' overlaps 'Hall' at (0, 1)"),
        ("[[1, 3], [0, 2]]", "[[1, 4], [0, 2]]", "outside"),
        ("[[1, 3], [0, 2]]", "[1, 3]", "expected a pair"),
        ("  Pantry: [[", "  Table: [[", "can't be a room's name"),
        ("  Pantry: [[", "  hall: [[", "can't be a room's name"),
        ("capacity: 2", "capacity: 0", "can't carry 0"),
        ("capacity: 2", "capacity: two", "integer"),
        ("desk", "larder", "would mean both 'Pantry' and 'table'"),
        ("desk", "the Hall", "would mean both 'Hall' and 'table'"),
        ("desk", "red", "would mean both"),
        ("larder", "Tisch", "would mean both 'table' and 'Pantry'"),
        ("Pantry: larder", "Cellar: larder", "not an item, a sign or a room"),
    ],
)
@pytest.mark.parametrize(("text", "name"), [(FILE, "world.yaml"), (PLAN, "plan.txt")])
def test_an_error_names_the_line(old, new, words, text, name, tmp_path):
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(WorldError, match=f"line {line}: .*{re.escape(words)}"):
        loaded(text.replace(old, new), tmp_path, name)


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        (
            FILE.replace("key: brass_key", "key: iron_key"),
            "a.yaml",
            "line 10: doors: 'iron_key' is an unknown",
        ),
        (FILE.replace("key: brass_key", "key: table"), "a.yaml", "line 10: doors: the key 'table' is fixed"),
        (FILE.replace("[0, 2], [0, 1]", "[0, 3], [0, 1]"), "a.yaml", "line 10: doors: .* not neighbours"),
        (json.dumps({"size": [1, 2], "capacity": 0}, indent=1), "a.json", "line 6: capacity"),
        (PLAN.replace("k: brass_key", "k: iron_key"), "a.txt", "line 2: a door's key"),
        (PLAN.replace("k k", "k q"), "a.txt", "line 2: the legend lacks the door 'q'"),
        (PLAN.replace("format: 2\n", ""), "a.txt", "line 9: .*'format: 2'"),
        (PLAN + "size: [9, 9]", "a.txt", "'size'"),
    ],
)
def test_further_errors(text, name, words, tmp_path):
    with pytest.raises(WorldError, match=words):
        loaded(text, tmp_path, name)


def test_what_is_removed_takes_its_aliases_along():
    signed = BUILT.with_sign((0, 0), "Way In").with_alias("Way In", "entrance")
    assert signed.with_sign((0, 0), None) == BUILT
    assert list(BUILT.without_room("Pantry").aliases) == ["table"]
    assert BUILT.without_door((0, 2), (0, 1)).move((0, 1), 2) == (0, 2)


def test_the_rules_of_doors_and_carrying():
    env = CustomGrid(BUILT.with_item((0, 1), "flower").with_item((0, 1), "flower"))
    env.step(2), env.step(2)
    assert env.position == (0, 1)
    env.pick("brass_key"), env.pick("flower")
    with pytest.raises(WorldError, match="already carries the brass_key and the flower"):
        env.pick("flower")
    env.step(2), env.drop("brass_key"), env.step(0)
    assert (env.position, env.state.carried, env.carrying) == ((0, 2), ("flower",), "flower")
    env.reset(options={"start": (1, 0)})
    with pytest.raises(WorldError, match="fixed"):
        env.pick("table")


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        (
            "en",
            ["carry 2 things", '"Pantry" reaches from (0, 2) to (1, 3)', "must carry brass key", "carried)"],
        ),
        ("de", ["2 Dinge", "verschlossene Tür", 'im Raum "Hall": ein Tisch (nicht tragbar)', '"larder"']),
    ],
)
def test_the_description_has_each_rule(language, parts):
    assert [part for part in parts if part not in describe(BUILT, language)] == []


def test_the_picture_shows_rooms_doors_and_all_that_is_carried():
    svg = BUILT.with_capacity(5).draw(agent=(1, 0), carrying=["flower", "flower", "rock_music", "dog"]).svg
    assert ">Pantry<" in svg and "a door that needs the brass key" in svg and svg.count("🔑") == 2
    assert "Carrying 4 of 5: 🌷 flower ×2, 🎸 rock music, 🐕 dog" in svg
    assert "<b>" not in BUILT.without_room("Hall").with_room("<b>x", (0, 0), (1, 1)).draw().svg


def test_a_printed_house_loads_with_walls_for_its_doors(tmp_path):
    assert loaded(text_map(HOUSE), tmp_path, "plan.txt").walls == HOUSE.walls.union(HOUSE.doors)


def test_generated_houses():
    houses = [
        house(rows, cols, seed=rows * cols, locks=cols % 5) for rows in range(3, 9) for cols in range(3, 14)
    ]
    assert house(seed="a") == house(seed="a") != house(seed="b")
    assert len({item for each in houses for held in each.cells.values() for item in held.items}) >= 60 + 4
    assert len(house().cells) == 22
    for world in houses:
        assert len(world.doors) == world.cols % 5
        for _ in world.doors:
            far = distances_from(world, world.start)
            world = world.opened_by(key for key in world.doors.values() if far[world.find(key)[0]] < np.inf)
        assert np.isfinite(distances_from(world, world.start)).all()
