import json

import pytest
import yaml
from support import CASES, HOSTILE

from gridlab import World
from gridlab.errors import InputError, LimitError
from gridlab.world import builtin_worlds

GARDEN = (CASES / "garden.yaml").read_text(encoding="utf-8")
LAUGHS = "size: [2, 2]\nnpc:\n  - a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"    a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, name="mine.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return World.load(tmp_path / name)

    return write_and_load


@pytest.mark.parametrize("suffix", [".yaml", ".json"])
@pytest.mark.parametrize("source", [*builtin_worlds(), CASES / "garden.yaml"])
def test_saving_loses_nothing(source, suffix, tmp_path):
    world = World.load(source)
    for cell, text in zip(
        world.free_cells, [HOSTILE, "No", "12:30", "null", "a: b # c", "Tür"], strict=False
    ):
        world = world.with_sign(cell, text)
    world.save(tmp_path / f"saved{suffix}")
    assert World.load(tmp_path / f"saved{suffix}") == world


def test_npc_entries_stay_plain_data(load, tmp_path):
    world = load("size: [1, 2]\nnpc:\n  - {name: Guide, at: [0, 1], max_interaction_turn: 3}")
    world.save(tmp_path / "again.yaml")
    assert World.load(tmp_path / "again.yaml").npc == [
        {"name": "Guide", "at": [0, 1], "max_interaction_turn": 3}
    ]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("\ufeff" + GARDEN.replace("\n", "\r\n"), "windows.yaml"),
        (GARDEN.replace("colour", "color").replace("size", "Size"), "AMERICAN.YML"),
        (GARDEN.replace("items: [flower]", "items: flower").replace("green", "Green"), "loose.yaml"),
        ("\ufeff" + json.dumps(yaml.safe_load(GARDEN), indent="\t"), "garden.json"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_files_as_people_save_them(load, text, name):
    assert load(text, name) == World.load(CASES / "garden.yaml")


@pytest.mark.parametrize(
    "text", ["No", "007", "12:30", "2026-01-01", "1.50", "Null", "NULL", "R&D", "C#", "(0, 1)"]
)
def test_a_sign_stays_as_typed(load, text):
    assert load(f"size: [1, 1]\ncells:\n  - at: [0, 0]\n    text: {text}").at((0, 0)).text == text


@pytest.mark.parametrize(
    "entry",
    [
        *(
            f"text: {text}"
            for text in ["Room # 3", "Room #3", "Hall # B2", "#1", "# 1", "#top", "Gate #north"]
        ),
        *(f"text: {text}" for text in ["&Co", "&Co Ltd", "*star", "!Wow", "@home", "%off"]),
        "colour: #ff0000",
        "color: #f00",
    ],
)
def test_what_yaml_would_swallow_is_refused_with_its_line(load, entry):
    with pytest.raises(InputError, match=r"line 4.*quotes"):
        load(f"size: [1, 1]\ncells:\n  - at: [0, 0]\n    {entry}\n")


def test_cells_in_round_brackets(load):
    typed = """
size: (2, 3)
start: (0, 1)
blocked: [(1, 0), (1,1)]
walls:
  - [(0, 0), (0, 1)]
  - ((0, 1), (0, 2))
cells:
  - {at: (0, 2), text: (1, 2)}
  - {text: Go (left), at: (1, 2)}
npc: [{name: Guide, at: (0, 0)}]
"""
    walls = [((0, 0), (0, 1)), ((0, 1), (0, 2))]
    npc = [{"name": "Guide", "at": [0, 0]}]
    meant = World((2, 3), start=(0, 1), blocked=[(1, 0), (1, 1)], walls=walls, npc=npc)
    assert load(typed) == meant.with_sign((0, 2), "(1, 2)").with_sign((1, 2), "Go (left)")


def test_anchors_merges_and_nulls_keep_their_meaning(load):
    typed = """
size: [1, 3]
start: null
cells:
  - &first {at: [0, 0], text: &name Gate, colour: red}
  - {<<: *first, at: [0, 1], colour: ~}
  - {at: [0, 2], text: *name}
"""
    assert [(held.text, held.colour) for held in load(typed).cells.values()] == [
        ("Gate", "red"),
        ("Gate", None),
        ("Gate", None),
    ]


def test_a_comment_after_a_sign_and_a_format_with_a_point(load):
    assert (
        load("format: 1.0\nsize: [1, 1]\ncells:\n- at: [0, 0]\n  text: Gate # north").at((0, 0)).text
        == "Gate"
    )


def test_the_start_defaults_to_the_first_free_cell(load):
    assert load("size: [2, 2]\nblocked: [[0, 0]]").start == (0, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size: [2, 2]\nwals: []", ["wals", "unknown key"]),
        ("size: [2, 2]\ncells: [{at: [0, 0], item: dog}]", ["cells", "'item'", "unknown key"]),
        ("size: [2, 2]\nwalls: [[[0, 0], [1, 1]]]", ["walls", "not neighbours"]),
        ("size: [2, 2]\ncells: [{at: [5, 0], text: x}]", ["cells", "(5, 0)", "outside"]),
        ("size: [2, 2]\nstart: [0, 0]\nblocked: [[0, 0]]", ["start", "blocked"]),
        ("size: [2, 2]\ncells: [{at: [0, 0], items: [cat]}]", ["cells", "cat"]),
        ("size: [2, 2]\nwalls: []\nwalls: []", ["walls", "twice"]),
        ("size: [2, 2]\nformat: 3", ["format", "Update"]),
        ("size: [300, 2]", ["size", "256x256"]),
        ("size: [1.5, 2]", ["size"]),
        ("```yaml\nsize: [2, 2]\n```", ["line 1", "Remove the lines with ```"]),
        ("format:\xa01\nsize: [2, 2]", ["no-break"]),
        ("", ["empty"]),
        (" \n\n", ["empty"]),
        ("# to do", ["size", "missing"]),
        ("size: [2, 2]\ncells:\n\t- at: [0, 0]", ["line 3", "tabs"]),
        ("size: !!python/object/apply:os.getpid []", ["YAML"]),
        pytest.param(LAUGHS, ["expands"], id="aliases of aliases"),
        ("size: [2, 2]\nnpc: &a [*a]", ["expands"]),
        pytest.param("size: " + "[" * 5000, ["line 1"], id="deep"),
        ("size: [2, 2]".encode("utf-16-le"), ["UTF-8"]),
        ("size: [2, 2]\nstart: (0, 1, 2)", ["start", "pair"]),
        ("size: [2, 2]\ncells: [{at: [0, 1], colour: #ff0000}]", ["quotes"]),
        ("size: [2, 2]\n---\nsize: [3, 3]", ["several"]),
        ("size: [2, 2]\ncells: [{at: [0, 1], text: Gate, north}]", ["'north'", "quotes"]),
        ("size: [2, 2]\ncells: [{at: [0, 1], text: Gate: north}]", ["line 2", "quotes"]),
        ("size: [2, 2]\ncells:\n  - at: [0, 1]\n    text: Room #3", ["line 4", "quotes"]),
        ("format: 1\nsize:[2, 2]\nstart: [0, 0]", ["space after each colon"]),
        ("size: [2, 2]\ncells:\n  at: [0, 1]", ["cells", "dash"]),
    ],
)
def test_a_wrong_file_names_the_file_the_key_and_the_cause(load, text, words):
    with pytest.raises(InputError) as caught:
        load(text)
    assert all(word in str(caught.value) for word in ["mine.yaml", *words]), caught.value


def test_the_file_limit(load):
    with pytest.raises(LimitError, match="5 MB"):
        load("#" * 5_000_001)


def test_a_missing_file_lists_the_builtin_worlds():
    with pytest.raises(InputError, match="classroom"):
        World.load("clasroom")


def test_moving_ai_map(load):
    text = "type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n@.T\r\n...\r\n"
    assert load(text, "a.map") == World((2, 3), blocked=[(0, 0), (0, 2)])
    assert load(text, "a.MAP.txt") == load(text, "a.map")
    with pytest.raises(InputError, match="line 6 has 2"):
        load(text.replace("...", ".."), "a.map")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_world_in_any_usual_encoding(load, encoding):
    world = load("size: [1, 2]\r\ncells: [{at: [0, 1], text: Café „Süß“}]".encode(encoding))
    assert world.at((0, 1)).text == "Café „Süß“"
