from threading import Event

import numpy as np
import pytest
from support import HOSTILE, Scripted, descendants, markup, needs_spot, shown
from ui.controls import click_on_page, press, tick

from gridlab import ColabGUI, CustomGrid, Llm, TaskPlanner, World
from gridlab.errors import LimitError
from gridlab.ui.gui import examples_for
from gridlab.world import builtin_worlds


def planned(text=None, llm=None, world=None, **options):
    gui = ColabGUI(TaskPlanner(CustomGrid(world or World.load("classroom")), llm), **options)
    gui.instruction.value = text or gui.instruction.value
    gui.plan_button.click()
    return gui


def test_plan_shows_the_checklist_both_lengths_and_the_reader():
    text = shown(planned())
    for words in (
        "○ 1. dog at (3, 0)",
        "Shortest tour: 18 steps",
        "mention: 20 steps",
        "baseline, not an LLM",
    ):
        assert words in text
    assert "plain=True" in text


def test_each_tick_is_one_step_and_stale_ticks_are_none():
    gui = planned()
    gui.execute_button.click()
    first = gui._board.frame
    tick(gui)
    tick(gui, first)
    assert gui.execution.steps == 1
    waiting = gui._board.frame
    gui.pause_button.click()
    tick(gui)
    gui.execute_button.click()
    tick(gui, waiting)
    assert gui.execution.steps == 1
    for _ in range(30):
        tick(gui)
    assert "Done in 18 steps" in shown(gui) and not gui._board.running


def test_the_checklist_ticks_on_arrival():
    gui = planned("Go to the Library")
    ticks = []
    for _ in range(4):
        gui.step_button.click()
        ticks.append(markup(gui).count('class="gridlab-done"'))
    assert ticks == [0, 1, 1, 2]


def test_reset_keeps_the_plan_and_the_edits_and_asks_nobody():
    gui = planned("Somewhere to read", Scripted({"stops": [{"label": "Library", "cells": [[2, 0]]}]}))
    gui.step_button.click()
    gui.toggle_wall((1, 0), (2, 0))
    gui.reset_button.click()
    assert gui.planner.env.position == (0, 0) and "8 steps (4 before the edits)" in shown(gui)
    press(gui, "Undo")
    assert (gui.plan.length, gui.planner.llm.usage.calls) == (4, 1)


def test_an_edit_that_leaves_no_way_stops_the_walk_until_it_is_mended():
    gui = planned("Go to the flower", world=World.load("tiny"))
    gui.execute_button.click()
    tick(gui)
    gui.toggle_wall((0, 2), (1, 2))
    assert (
        "flower at (0, 2). Open a way" in shown(gui)
        and gui.execute_button.disabled
        and not gui._board.running
    )
    gui.reset_button.click()
    assert "Open a way" in shown(gui)
    gui.toggle_wall((0, 2), (1, 2))
    assert gui.error is None and not gui.execute_button.disabled


def test_choosers():
    gui = planned()
    gui.slip.value = 0.25
    gui.show_values.value = True
    assert gui.planner.env.slip == 0.25 and ">100.0<" in markup(gui)
    gui.world_chooser.value = "campus"
    assert gui.planner.env.position == (3, 0) and gui.plan is None
    gui.item_chooser.value = "coffee"
    gui.toggle_item((3, 1))
    assert gui.planner.env.world.at((3, 1)).items == ("coffee",)


@pytest.mark.parametrize("name", builtin_worlds())
def test_the_examples_work_in_their_world(name):
    world = World.load(name)
    *readable, _ = examples_for(world)
    assert len(readable) >= 3 and all(planned(text, world=world).error is None for text in readable)


def test_a_failing_models_prompt_and_replies_are_shown_as_text():
    gui = planned(HOSTILE, Scripted(HOSTILE), World.load("tiny").with_sign((1, 1), HOSTILE))
    assert "no usable answer" in shown(gui) and "Raw reply 3" in shown(gui)
    assert f"Instruction: {HOSTILE}" in shown(gui)
    assert "<script" not in markup(gui) and "<img" not in markup(gui)


def test_a_models_label_stays_text():
    gui = planned("Go", Scripted({"stops": [{"label": HOSTILE, "cells": [[0, 1]]}]}))
    assert f"1. {HOSTILE}" in shown(gui) and "<script" not in markup(gui)


def test_an_unexpected_error_is_shown_too(monkeypatch):
    gui = planned()
    monkeypatch.setattr(gui.planner, "plan", lambda *_: 1 / 0)
    gui.plan_button.click()
    assert "ZeroDivisionError" in shown(gui) and gui.plan is None


def test_plain_mode_uses_core_widgets_and_walks_to_the_end():
    gui = planned("Go to the Library", plain=True)
    assert all(type(part).__module__.startswith("ipywidgets") for part in descendants(gui.widget))
    assert gui.pause_button not in descendants(gui.widget)
    gui.speed.value = 20
    gui.execute_button.click()
    press(gui, "Toggle item")
    assert "Done in 4 steps" in shown(gui) and gui.planner.env.world.at((0, 0)).items == ("dog",)


def test_the_size_limit():
    assert planned(world=World((64, 64))).plan.length == 252
    with pytest.raises(LimitError, match="64x64"):
        planned(world=World((65, 2)))


def choosing(label, *cells):
    return Scripted({"stops": [{"label": label, "cells": [list(cell) for cell in cells]}]})


class Hanging(Llm):
    def __init__(self):
        self.released = Event()

    def complete(self, messages, tools):
        self.released.wait()
        return '{"stops": [{"label": "Library", "cells": [[2, 0]]}]}'


def test_a_hanging_model_is_named_asked_once_and_cancelled():
    gui = ColabGUI(TaskPlanner(CustomGrid(World.load("classroom")), llm := Hanging()))
    click_on_page(gui.plan_button)
    click_on_page(gui.plan_button)
    assert "Asking Hanging… " in shown(gui)
    assert llm.usage.calls == 1
    click_on_page(gui.cancel_button)
    assert gui.state == "failed"
    assert "Cancelled." in shown(gui)
    llm.released.set()
    gui.plan_button.click()
    assert gui.state == "planned"


def test_code_waits_for_the_model_and_says_how_to_interrupt():
    class Interrupted(Llm):
        def complete(self, messages, tools):
            meanwhile.append(shown(gui))
            raise KeyboardInterrupt

    gui, meanwhile = ColabGUI(TaskPlanner(CustomGrid(World.load("tiny")), Interrupted()), plain=True), []
    click_on_page(gui.plan_button)
    assert "interrupt the kernel" in meanwhile[0]
    assert "Interrupted." in shown(gui)
    assert not gui.plan_button.disabled


@pytest.mark.parametrize(("box", "text"), [("instruction", "Go to the Exit"), ("rules", "G !red")])
def test_a_plan_for_an_earlier_text_is_not_walked(box, text):
    gui = planned("Go to the Library")
    box, before = getattr(gui, box), getattr(gui, box).value
    gui.execute_button.click()
    box.value = text
    tick(gui)
    gui.execute_button.click()
    gui.step_button.click()
    assert (gui.state, gui.execution.steps) == ("outdated", 0)
    box.value = before
    assert gui.state == "planned"


@pytest.mark.parametrize(
    ("text", "stop", "edit", "asks"),
    [
        ("Go to the Library", ("Library", (2, 0)), ((2, 2), "dog"), False),
        ("Somewhere to read", ("Library", (2, 0)), ((2, 2), "piano_music"), False),
        ("See what barks", ("dog", (3, 0), (0, 4)), ((2, 2), "flower"), False),
        ("See what barks", ("dog", (3, 0), (0, 4)), ((2, 2), "dog"), True),
        ("See what barks", ("dog", (3, 0), (0, 4)), ((0, 4), "dog"), True),
        ("Visit the dog", ("dog", (3, 0), (0, 4)), ((2, 2), "piano_music"), False),
        ("Visit the dog", ("dog", (3, 0), (0, 4)), ((2, 2), "dog"), True),
    ],
)
def test_an_edit_asks_the_model_only_if_it_can_matter(text, stop, edit, asks):
    gui = planned(text, llm := choosing(*stop))
    assert llm.usage.calls == 1
    gui.toggle_item(*edit)
    assert (llm.usage.calls > 1) == asks
    assert ("was read again" if asks else "needed no new reading") in shown(gui)
    calls = llm.usage.calls
    gui.reset_button.click()
    press(gui, "Undo")
    assert (llm.usage.calls, gui.state) == (calls, "planned")


def test_a_reason_stays_until_it_no_longer_holds():
    gui = planned("Go to the flower", llm := choosing("flower", (0, 2)), World.load("tiny"))
    gui.toggle_wall((0, 2), (1, 2))
    for then in (gui.pause_button.click, gui.plan_button.click, gui.reset_button.click):
        then()
        gui.slip.value += 0.1
        gui.show_values.value ^= True
        assert "Open a way" in shown(gui)
    gui.toggle_wall((0, 2), (1, 2))
    assert (gui.state, gui.error, llm.usage.calls) == ("planned", None, 2)


def test_each_world_keeps_its_edits_and_can_be_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gui = planned("Go to the Library")
    gui.step_button.click()
    gui.toggle_wall((1, 0), (2, 0))
    edited = gui.planner.env.world
    gui.world_chooser.value = "tiny"
    assert gui.planner.env.world == World.load("tiny")
    gui.world_chooser.value = "classroom"
    assert (gui.instruction.value, gui.state, gui.planner.env.position) == (
        "Go to the Library",
        "paused",
        (1, 0),
    )
    press(gui, "Save world")
    press(gui, "Save world")
    assert "Saved as classroom-edited-2.yaml" in shown(gui)
    assert World.load("classroom-edited.yaml") == edited


def test_the_values_are_those_of_the_next_stop():
    gui = planned("Go to the Library")
    gui.show_values.value = True
    assert "next stop: Library at (2, 0)" in shown(gui)
    for caption in ("next stop: home at (0, 0)", "No values"):
        gui.step_button.click()
        gui.step_button.click()
        assert caption in shown(gui)


def test_advice_for_the_model_is_not_the_persons():
    llm = Scripted("Hello")
    gui = planned(llm=llm)
    assert "holds no JSON" in str(gui.error)
    assert "Answer with JSON" not in str(gui.error)
    assert "Answer with JSON" in llm.history[-1].messages[-1]["content"]


def test_a_wall_changes_which_dog_is_nearest():
    gui = planned("Visit the nearest dog")
    gui.toggle_wall((3, 0), (3, 1))
    assert (gui.state, gui.plan.stops[0].cell) == ("planned", (0, 4))


def test_a_kind_that_the_model_has_not_seen_can_matter():
    world = World.load("classroom").without_item((3, 0), "dog").without_item((0, 4), "dog")
    gui = planned("To the way out, clear of beasts", llm := choosing("Exit", (3, 4)), world)
    gui.toggle_item((3, 3), "dog")
    assert llm.usage.calls == 2


def test_a_reading_that_failed_is_not_said_to_be_done():
    gui = planned("See what barks", llm := choosing("dog", (3, 0)))
    llm.replies = [ConnectionError()]
    gui.toggle_item((2, 2), "dog")
    assert "needs a new reading" in shown(gui)
    gui.toggle_item((2, 2), "dog")
    assert "reading" not in gui._checklist.value
    assert gui.state == "planned"


def test_the_panel_says_why_the_robot_pushes_at_a_wall():
    gui = ColabGUI(TaskPlanner(CustomGrid(World.load("classroom"))))
    gui.instruction.value, gui.slip.value = "Go to the Exit and avoid red", 0.3
    gui.plan_button.click()
    env, pushes = gui.planner.env, 0
    env.np_random = np.random.default_rng(0)
    while gui.state != "done":
        here, said = env.position, shown(gui)
        gui.step_button.click()
        is_a_push = env.world.move(here, env.heading) == here
        assert is_a_push == ("pushes against the wall on purpose" in said)
        pushes += is_a_push
    assert pushes > 3


def test_a_suggestion_is_a_button_that_plans():
    gui = planned("walk to the flwoer")
    assert gui.state == "failed" and "language model" not in shown(gui)
    press(gui, "Visit the flower.")
    assert (gui.state, gui.instruction.value, gui.plan.length) == ("planned", "Visit the flower.", 12)
    assert all(each.disabled for each in gui.suggestion_buttons)


def test_an_instruction_that_carries_goes_to_the_htn_and_the_next_tour_finds_the_world_as_it_was():
    gui = planned("lug the flower to the dog")
    gui.suggestion_buttons[0].click()
    assert "pick(flower)" in markup(gui)
    while gui.state != "done":
        gui.step_button.click()
    assert gui.planner.env.world.find("flower") == [(0, 4)]
    gui.instruction.value = "Visit the flower"
    gui.plan_button.click()
    assert gui.plan.stops[0].cell == (0, 2) and "pick(flower)" not in markup(gui)


def test_undo_takes_back_one_edit():
    gui = planned("Visit the dog")
    gui.toggle_wall((0, 0), (0, 1))
    walled = gui.planner.env.world
    gui.toggle_item((0, 2), "flower")
    press(gui, "Undo")
    assert gui.planner.env.world == walled
    press(gui, "Undo"), press(gui, "Undo")
    assert gui.planner.env.world == World.load("classroom") and gui.error is None


def test_a_saved_world_is_in_the_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gui = planned("Visit the dog")
    gui.toggle_wall((0, 0), (0, 1))
    press(gui, "Save world"), press(gui, "Undo")
    assert gui.world_chooser.value == "classroom"
    gui.world_chooser.value = "classroom-edited"
    assert gui.planner.env.world.has_wall((0, 0), (0, 1))


@needs_spot
def test_a_broken_rule_shows_in_the_headline():
    gui = planned("Visit the Library", world=World.load("classroom").with_colour((0, 1), "red"))
    gui.rules.value = "G !red"
    gui.plan_button.click()
    gui.planner.env.slip = 1
    gui.planner.env.reset(seed=0)
    for _ in range(8):
        gui.step_button.click()
    assert "Broken: G !red" in gui._status.value


def walked(gui):
    while gui.state in ("planned", "paused"):
        gui.step_button.click()
    return gui


def test_dragging_moves_an_item_and_undo_moves_it_back():
    gui = planned("Visit the flower")
    gui.move_item((0, 2), (2, 0))
    assert (gui.plan.stops[0].cell, gui.plan.length) == ((2, 0), 4)
    gui.move_item((2, 0), next(iter(gui.planner.env.world.blocked)))
    assert "is blocked" in shown(gui) and gui.planner.env.world.find("flower") == [(2, 0)]
    press(gui, "Undo")
    assert gui.planner.env.world == World.load("classroom")


@pytest.mark.parametrize("text", ["Visit the Library", "Fetch the flower"])
def test_dragging_the_robot_moves_the_start_until_it_has_set_out(text):
    gui = planned(text)
    env = gui.planner.env
    gui.move_robot((2, 2))
    assert (env.world.start, walked(gui).state, env.position) == ((2, 2), "done", (2, 2))
    gui.reset_button.click()
    press(gui, "Undo")
    gui.step_button.click()
    gui.move_robot((3, 4))
    assert (env.world.start, env.position) == ((0, 0), (3, 4))
    assert (walked(gui).state, env.position) == ("done", (0, 0))


def test_undo_passes_over_an_item_that_the_robot_has_moved():
    gui = planned("Bring the flower to the Exit")
    gui.toggle_wall((0, 0), (0, 1))
    gui.move_item((0, 2), (2, 2))
    press(walked(gui), "Undo")
    world = gui.planner.env.world
    assert (world.find("flower"), world.walls, gui.error) == ([(3, 4)], World.load("classroom").walls, None)


def test_a_finished_walk_can_be_replayed():
    gui = planned("Go to the Library")
    assert gui.replay.max == 0
    assert walked(gui).replay.max == 4
    for step, cell, ticks in [(0, (0, 0), 0), (2, (2, 0), 1), (3, (1, 0), 1), (4, (0, 0), 2)]:
        gui.replay.value = step
        assert f"The agent is at {cell}" in markup(gui)
        assert markup(gui).count('class="gridlab-done"') == ticks
    assert "Done in 4 steps" in shown(gui)


def test_a_replayed_delivery_shows_what_was_carried():
    gui = walked(planned("Bring the flower to the dog"))
    gui.replay.value = 7
    assert "It carries the flower" in markup(gui) and "after step 7 of 10" in shown(gui)


def test_the_reader_list_offers_the_rules_the_local_model_and_each_key(monkeypatch):
    rules, local = planned().reader_chooser.options
    assert "not an LLM" in rules and "6.2 GB" in local and " s " in local
    monkeypatch.setenv("GROQ_API_KEY", "gsk_test")
    gui = planned()
    given = gui.planner
    assert gui.reader_chooser.options == (rules, "groq:openai/gpt-oss-120b", local)
    for choice, name in [(1, "groq:"), (2, "local:"), (0, "rule-based")]:
        gui.reader_chooser.index = choice
        assert gui.state == "idle" and f"Reader: {name}" in shown(gui)
    assert given.llm is None


def test_choosing_the_rules_leaves_the_model_alone():
    gui = planned("Go to the Library", llm := choosing("Exit", (3, 4)))
    gui.reader_chooser.index = 1
    gui.plan_button.click()
    assert (gui.plan.stops[0].cell, llm.usage.calls) == ((2, 0), 1)


def test_the_legend_spans_the_values():
    gui = planned("Go to the Library")
    gui.show_values.value = True
    lowest = np.nanmin(np.where(np.isinf(values := gui.execution.solution.values), np.nan, values))
    assert f"{lowest:.1f}  100.0" in shown(gui)
