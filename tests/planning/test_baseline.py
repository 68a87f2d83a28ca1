import re
from dataclasses import replace

import pytest
from support import CASES, json_lines

from gridlab import CustomGrid, TaskPlanner, World
from gridlab.errors import InputError, LimitError, NoPlanError
from gridlab.planning import labelled_instructions, score

GARDEN = (CASES / "garden.yaml").read_text(encoding="utf-8")
RENAMED = {
    "two_flowers": "two_lamps",
    "flower": "lamp",
    "dog": "horse",
    "cactus": "statue",
    "den Kaktus": "die Statue",
    "ein Kaktus": "eine Statue",
    "Ziel": "Old Mill",
    "red": "yellow",
}
KINDS = """items:
  horse: {en: an image of a horse, de: ein Bild eines Pferdes}
  lamp: {en: a lamp, de: eine Lampe}
  two_lamps: {en: two lamps, de: zwei Lampen}
"""


def renamed(text):
    return re.sub("|".join(RENAMED), lambda found: RENAMED[found[0]], text)


def transposed(text):
    return re.sub(r"([(\[])(\d+), (\d+)([)\]])", r"\1\3, \2\4", text)


def planner_for(world):
    return TaskPlanner(CustomGrid(world))


@pytest.mark.parametrize("changed", [False, True], ids=["garden", "renamed and moved"])
@pytest.mark.parametrize(
    "case", json_lines(CASES / "instructions.jsonl"), ids=lambda case: case["instruction"]
)
def test_cases(case, changed, tmp_path):
    def text(words):
        return transposed(renamed(words)) if changed else words

    def cells(pairs):
        return sorted(tuple(pair[::-1] if changed else pair) for pair in pairs)

    (tmp_path / "world.yaml").write_text(text(GARDEN).replace("items:\n", KINDS), encoding="utf-8")
    planner = planner_for(World.load(tmp_path / "world.yaml" if changed else CASES / "garden.yaml"))
    if "error_names" in case:
        with pytest.raises(NoPlanError, match=re.escape(text(case["error_names"]))):
            planner.plan(text(case["instruction"]))
        return
    plan = planner.plan(text(case["instruction"]))
    stops = [sorted(stop.cells) for stop in plan.request.stops]
    assert sorted(stops) == sorted(map(cells, case["stops"]))
    order = [(cells(case["stops"][a]), cells(case["stops"][b])) for a, b in case.get("before", [])]
    assert sorted((stops[a], stops[b]) for a, b in plan.request.before) == sorted(order)
    assert list(plan.request.avoid) == cells(case.get("avoid", []))
    assert (plan.request.home, plan.length) == (case.get("home", True), case["length"])


PIANO, ROCK, LIBRARY, FLOWER = (1, 1), (2, 4), (2, 0), (0, 2)


@pytest.mark.parametrize(
    ("text", "order", "home"),
    [
        ("Visit the piano after the rock music", [ROCK, PIANO], True),
        ("After the rock music, visit the piano", [ROCK, PIANO], True),
        ("Go to the piano, but visit the rock music first", [ROCK, PIANO], True),
        ("Visit the piano. Before that, the rock music.", [ROCK, PIANO], True),
        ("Bevor du zur Klaviermusik gehst, besuche die Rockmusik", [ROCK, PIANO], True),
        ("End at the LIBRARY, and see the flower on the way", [FLOWER, LIBRARY], False),
        ("Go to the flower and don't come back", [FLOWER], False),
        ("Geh zur Blume und bleib dort", [FLOWER], False),
        ("Go to the green dog", [(0, 4)], True),
        ("the rock music or the piano", [PIANO], True),
        ("row 2, column 4", [ROCK], True),
        ("🎸 → 🎹", [ROCK, PIANO], True),
    ],
)
def test_wordings(text, order, home):
    plan = planner_for(World.load("classroom")).plan(text)
    assert ([stop.cell for stop in plan.stops], plan.request.home) == (order, home)


@pytest.mark.parametrize(
    "text",
    [
        "Go to the cell next to the flower",
        "Visit the flower twice",
        "Go to the blue dog",
        "Don't visit the dog before the flower",
        "Visit the flower and avoid the flower",
        "Visit the dog before the flower, and the flower before the dog",
        "Please go",
    ],
)
def test_what_it_cannot_read_it_refuses(text):
    with pytest.raises(NoPlanError):
        planner_for(World.load("classroom")).plan(text)


def test_targets_come_in_order_of_mention():
    assert planner_for(World.load("classroom")).identify_targets("rock music, piano, flower") == [
        ROCK,
        PIANO,
        FLOWER,
    ]


@pytest.mark.slow
def test_empty_and_overlong_instructions():
    planner = planner_for(World.load("classroom"))
    with pytest.raises(InputError, match="empty"):
        planner.plan("  ")
    with pytest.raises(LimitError, match="4,000"):
        planner.plan("dog " * 1001)
    with pytest.raises(LimitError, match="200"):
        planner.plan(" then ".join(["dog"] * 201))


def test_the_labelled_instructions_fit_the_classroom_and_the_splits_are_apart():
    tuning, test = labelled_instructions("tuning"), labelled_instructions("test")
    assert len({example.text.casefold() for example in tuning + test}) == 80
    planner = planner_for(World.load("classroom"))
    assert all(planner.plan(example.expected).stops for example in tuning + test if example.expected)


def test_the_scorer_judges_order_and_rules():
    examples = {example.text: example for example in labelled_instructions()}
    ordered = [example for example in examples.values() if example.expected and example.expected.before]
    assert score(lambda text: examples[text].expected, examples.values()).accuracy == 1
    assert score(lambda text: replace(examples[text].expected, before=()), ordered).count("wrong") == len(
        ordered
    )
    refusing = score(lambda text: [], examples.values())
    assert (refusing.count("right"), refusing.count("refused")) == (3, 37)
