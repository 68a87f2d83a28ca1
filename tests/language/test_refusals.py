"""Sentences that look like ones that the grammar reads, but mean something else."""

import pytest

from gridlab import CustomGrid, World
from gridlab.errors import InstructionError, LimitError
from gridlab.htn import GridPlanner
from gridlab.planning import BaselineReader

CLASSROOM = World.load("classroom")
read = BaselineReader().read


@pytest.mark.parametrize(
    "text",
    [
        "Pass on the piano and go to the exit",
        "Pass over the piano and go to the exit",
        "Besuche den Hund noch nicht, erst die Blume",
        "Besuche noch nicht den Hund, erst die Blume",
        "Move the flower",
        "Walk the dog",
        "Don't move the flower, go to the exit",
        "Go to the exit before you move the flower",
        "The piano or the library and the exit",
        "Visit the exit and the piano or the library",
    ],
)
def test_it_is_refused(text):
    with pytest.raises(InstructionError):
        read(text, CLASSROOM)
    assert not GridPlanner(CustomGrid(CLASSROOM)).plan(text)


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("The piano or the library, and the exit", [{(1, 1), (2, 0)}, {(3, 4)}]),
        ("Visit the exit and either the piano or the library", [{(3, 4)}, {(1, 1), (2, 0)}]),
        ("Move to the flower", [{(0, 2)}]),
        ("Besuche noch die Blume", [{(0, 2)}]),
        ("Go to the flower at (3, 3)", [{(3, 3)}]),
    ],
)
def test_its_clear_twin_is_read(text, stops):
    assert [set(stop.cells) for stop in read(text, CLASSROOM).stops] == stops


def test_a_hot_dog_is_not_a_dog():
    world = CLASSROOM.with_item_kind("hot_dog").with_item((1, 4), "hot_dog")
    world = world.with_item_kind("brown_dog").with_item((0, 3), "brown_dog")
    dogs = {(0, 3), (0, 4), (3, 0)}
    assert {stop.cells[0] for stop in read("Visit all dogs", world).stops} == dogs
    assert set(read("Go to the flower and avoid the dogs", world).avoid) == dogs
    assert [stop.cells for stop in read("Visit all hot dogs", world).stops] == [((1, 4),)]


@pytest.mark.parametrize("joint", [", ", " and ", ", then ", " "])
@pytest.mark.parametrize("frame", ["Visit {}", "Visit {}, and avoid red", "Avoid red and visit {}"])
def test_too_many_stops_are_refused_before_any_parsing(joint, frame, monkeypatch):
    monkeypatch.setattr("gridlab.language.parser._shapes", lambda *_: pytest.fail("it was parsed"))
    cells = joint.join(f"({number // 20}, {number % 20})" for number in range(201))
    with pytest.raises(LimitError, match="over the limit of 200"):
        read(frame.format(cells), World((20, 20)))
