import pytest
from support import Scripted

from gridlab import ColabGUI, CustomGrid, TaskPlanner, World
from gridlab.errors import InputError, InstructionError, ModelError, ReplyError, UnreachableError

CLASSROOM = World.load("classroom")
FLOWER = {"label": "flower", "cells": [[0, 2]]}


def planner_with(*replies, world=CLASSROOM, **options):
    return TaskPlanner(CustomGrid(world), Scripted(*replies), **options)


def test_targets_use_the_prompt_and_the_description():
    planner = planner_with("[[2, 3]]", "[[3, 3], [0, 2]]", language="de", targets_prompt="Mine.")
    assert planner.identify_targets("Die Blumen") == [(3, 3), (0, 2)]
    first, second = planner.llm.history
    assert first.messages[0] == {"role": "system", "content": "Mine."}
    assert first.messages[1]["content"].startswith(planner.env.get_grid_description("de"))
    assert "(2, 3) is blocked" in second.messages[-1]["content"]


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ({"stops": [{"label": "flower", "cells": [[9, 9]]}]}, "outside"),
        ({"stops": [{"label": "flower", "cells": [[2, 0]]}]}, "no flower at (2, 0)"),
        ({"stops": [{"label": "flower", "cells": [[True, 2]]}]}, "whole numbers"),
        ({"stops": [{"label": "flower", "cells": []}]}, "no cell"),
        ({"stops": [FLOWER], "before": [[0, 1]]}, "isn't there"),
        ({"stops": [FLOWER], "before": [[0, 0]]}, "circle"),
        ({"stops": [FLOWER], "avoid": [[0, 2]]}, "visited and avoided"),
        ({"stops": [FLOWER], "avoids": [[1, 3]]}, "avoids"),
    ],
)
def test_a_request_is_checked_against_the_world(wrong, reason):
    planner = planner_with(wrong, {"stops": [FLOWER], "home": False})
    assert planner.plan("Go to the flower and stay").length == 6
    assert reason in planner.llm.history[1].messages[-1]["content"]


def test_what_is_missing_is_named():
    with pytest.raises(InstructionError, match="the cat"):
        planner_with({"stops": [FLOWER], "missing": ["the cat"]}).plan("The flower and the cat")


def test_an_unreachable_target_is_no_fault_of_the_model():
    planner = planner_with("[[0, 2]]", world=World.load("tiny").with_wall((0, 2), (1, 2)))
    with pytest.raises(UnreachableError):
        planner.identify_targets("The flower")
    assert planner.llm.usage.calls == 1


def test_an_empty_cell_gets_a_note():
    plan = planner_with({"stops": [{"label": "something nice", "cells": [[0, 1]]}]}).plan("Something nice")
    assert "empty" in plan.notes[0]


@pytest.mark.parametrize(("reply", "error"), [("No idea.", ReplyError), (OSError("down"), ModelError)])
def test_a_failing_model_never_becomes_the_baseline(reply, error):
    with pytest.raises(error):
        planner_with(reply).plan("Go to the flower")


def test_a_prompt_can_be_a_file(tmp_path):
    (tmp_path / "mine.txt").write_bytes(b"\xef\xbb\xbfMine,\r\nin two lines.\r\n")
    planner = planner_with("[[0, 2]]", targets_prompt=tmp_path / "mine.txt")
    planner.identify_targets("The flower")
    assert planner.llm.history[0].messages[0]["content"] == "Mine,\nin two lines."


def test_a_targets_prompt_alone_drives_the_plan():
    planner = planner_with("[[3, 4], [0, 2]]", targets_prompt="List the cells.")
    plan = planner.plan("The way out and a bloom")
    assert {visit.cell for visit in plan.stops} == {(0, 2), (3, 4)} and plan.path[-1] == (0, 0)
    assert [exchange.messages[0]["content"] for exchange in planner.llm.history] == ["List the cells."]
    assert planner.plan([[3, 4], (0, 2)]).path == plan.path and planner.llm.usage.calls == 1


def test_a_targets_prompt_drives_the_panel():
    gui = ColabGUI(planner_with("[[0, 2]]", targets_prompt="List the cells."))
    gui.plan_button.click()
    assert gui.state == "planned" and [visit.label for visit in gui.plan.stops] == ["flower"]


@pytest.mark.parametrize("cells", [7, (0, 2), [(9, 9)], ["dog"]])
def test_what_is_not_a_list_of_cells_is_refused(cells):
    with pytest.raises(InputError, match=r"cell|outside"):
        planner_with("unused").plan(cells)
