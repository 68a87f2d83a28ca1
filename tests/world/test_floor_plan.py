import pytest
from support import random_world

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.errors import WorldError
from gridlab.world import builtin_worlds, text_map

PLAN = """\
+---+---+---+
| d   S | L |
+   +---+   +
|###  r     |
+---+---+---+
d: dog
r: red
L: {text: Lab, items: [flower, dog]}
"""
WORLD = (
    World((2, 3), start=(0, 1), walls=[((0, 1), (0, 2)), ((0, 1), (1, 1))], blocked=[(1, 0)])
    .with_item((0, 0), "dog")
    .with_colour((1, 1), "red")
    .with_sign((0, 2), "Lab")
    .with_item((0, 2), "flower")
    .with_item((0, 2), "dog")
)


def loaded(tmp_path, text):
    (tmp_path / "lab.txt").write_bytes(text.encode())
    return World.load(tmp_path / "lab.txt")


@pytest.mark.parametrize(
    "text",
    [
        PLAN,
        "\ufeff" + PLAN.replace("\n", "  \r\n"),
        "My lab\n\n" + "".join(f"   {line}\n\n" for line in PLAN.splitlines()),
    ],
    ids=["clean", "windows", "indented and spaced"],
)
def test_a_typed_plan(tmp_path, text):
    assert loaded(tmp_path, text) == WORLD


def test_a_printed_map_gives_its_floor_back(tmp_path):
    for seed in range(100):
        world = random_world(seed, largest=13)
        assert loaded(tmp_path, text_map(world)) == world


def test_all_that_a_plan_prints_can_be_pasted(tmp_path):
    world = World.load("classroom")
    printed = str(TaskPlanner(CustomGrid(world), None).plan("Visit the dog and the Exit"))
    assert loaded(tmp_path, printed) == World(world.size, walls=world.walls, blocked=world.blocked)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("| d   S", "| d  S", "line 2 doesn't line up"),
        ("+   +---+", "+   +-- +", "line 3 doesn't line up"),
        ("| d   S", "|\td  S", "line 2 doesn't line up"),
        ("d: dog\n", "", "line 2: the legend lacks 'd'"),
        ("r: red", "d: flower", "'d' appears twice"),
        ("d: dog", "d: dgo", "dgo"),
        ("| d ", "| S ", "several starts"),
        ("+   +---+   +\n", "", "a line of walls round each row"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, words):
    with pytest.raises(WorldError, match=words):
        loaded(tmp_path, PLAN.replace(old, new))


def test_a_folder_of_worlds_adds_names(tmp_path, monkeypatch):
    loaded(tmp_path, PLAN)
    monkeypatch.setenv("GRIDLAB_WORLDS", str(tmp_path))
    assert "lab" in builtin_worlds()
    assert World.load("Lab") == WORLD


@pytest.mark.parametrize("legend", ["1: flower", "1 = flower", "1:flower", "1=Flower", " 1 : flower"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_legend_as_people_type_it(tmp_path, legend, encoding):
    text = f"+---+---+---+\r\n| 1   r   T |\r\n+---+---+---+\r\n{legend}\r\nr: Red\r\nT: {{text: Tür}}"
    (tmp_path / "plan.txt").write_bytes(text.encode(encoding))
    expected = World((1, 3)).with_item((0, 0), "flower").with_colour((0, 1), "red").with_sign((0, 2), "Tür")
    assert World.load(tmp_path / "plan.txt") == expected


@pytest.mark.parametrize("legend", ["1 - flower", "Legend: 1 = flower", "1 is a flower", ""])
def test_a_number_whose_legend_is_not_understood_is_never_lost(tmp_path, legend):
    (tmp_path / "plan.txt").write_text(f"+---+---+\n| S   1 |\n+---+---+\n{legend}")
    with pytest.raises(WorldError, match="the legend lacks '1'"):
        World.load(tmp_path / "plan.txt")
