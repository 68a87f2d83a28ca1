from itertools import pairwise
from xml.etree import ElementTree

from support import HOSTILE, ByPrompt, markup, shown
from ui.controls import press

from gridlab import CustomGrid, World
from gridlab.htn import Domain, GridPlanner, HtnPlanner, scenes
from gridlab.ui import HtnGUI, draw_tree

CLASSROOM = World.load("classroom")


def planned(task="", llm=None, **options):
    gui = HtnGUI(GridPlanner(CustomGrid(CLASSROOM), llm, methods_first=False), task, **options)
    gui.plan_button.click()
    return gui


def test_the_tree_grows_while_it_is_planned(monkeypatch):
    monkeypatch.setattr(scenes, "_SECONDS_BETWEEN_DRAFTS", -1)
    gui, sizes = planned(), []
    gui._checklist.observe(lambda change: sizes.append(change.new.count("<li")), "value")
    gui.plan_button.click()
    assert sizes == sorted(sizes) and len(set(sizes)) > 4 and "Ready: 10 actions" in shown(gui)


def test_reset_puts_the_items_back_and_keeps_new_walls():
    gui = planned(plain=True)
    for _ in range(8):
        gui.step_button.click()
    assert "It carries the flower" in markup(gui) and "8 done, 2 to go" in shown(gui)
    gui.toggle_wall((0, 0), (0, 1))
    gui.reset_button.click()
    env = gui.planner.env
    assert (env.world, env.position, env.carrying) == (CLASSROOM.with_wall((0, 0), (0, 1)), (0, 0), None)
    gui.speed.value = 20
    gui.execute_button.click()
    assert "Done in 10 actions" in shown(gui)


def test_a_failure_shows_its_tree_and_text_stays_text():
    gui = planned(llm=ByPrompt(split=[[HOSTILE]]))
    assert "No plan" in str(gui.error) and gui.execute_button.disabled
    assert HOSTILE in shown(gui) and "<script" not in markup(gui)
    assert "<script>" in "".join(ElementTree.fromstring(draw_tree(gui.plan).svg).itertext())


def test_pictures_say_what_they_show():
    plan = planned().plan
    assert "go_to((0, 4)) [→ →]; drop(flower)" in draw_tree(plan).alt


def test_a_tree_shows_what_was_given_up_on_request():
    steps = ["go to the flower", "pick up the flower", "go to the dog", "drop the flower"]
    plan = planned(llm=ByPrompt(split=[steps[3:], steps])).plan
    assert "✗ drop the flower [drop(flower): the agent isn't carrying" in draw_tree(plan, rejected=True).alt
    assert "✗" not in draw_tree(plan).alt


def test_words_for_an_action_are_square_whether_they_fail_or_not():
    steps = ["go to the flower", "pick up the flower", "go to the dog", "drop the flower"]
    planner = GridPlanner(CustomGrid(CLASSROOM), ByPrompt(split=[steps, steps]), methods_first=False)
    walk = planner.execute(planner.plan("Bring the flower to the dog"))
    for _ in range(6):
        walk.step()
    planner.env.set_world(CLASSROOM.without_item((0, 2), "flower").with_item((3, 1), "flower"))
    shapes = list(ElementTree.fromstring(draw_tree(walk.run()).svg).iter())
    corners = {label.text: box.get("rx") for box, label in pairwise(shapes) if box.tag.endswith("rect")}
    assert corners["✗ pick up the flower"] == corners["✓ pick up the flower"] != corners["✓ go to the flower"]


def test_a_snapshot_holds_the_board_and_the_tree(monkeypatch):
    displayed = []
    monkeypatch.setattr("gridlab.ui.player.display", lambda *parts: displayed.extend(parts))
    gui = planned()
    gui.step_button.click()
    gui.snapshot()
    board, panel = displayed
    assert "The agent is at (1, 0)" in board.alt and "1 done" in panel.data and "pick(flower)" in panel.data


def test_start_over_and_export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gui = planned()
    gui.execution.run()
    gui.task.value = "Go to the Library"
    gui.plan_button.click()
    press(gui, "Export HTML")
    assert (tmp_path / "htn-plan.html").read_text(encoding="utf-8") == gui.plan.to_html()
    press(gui, "Start over")
    assert (gui.planner.env.world, gui.planner.env.position, gui.state) == (CLASSROOM, (0, 0), "idle")


def test_being_stuck_lasts_until_a_way_is_open():
    gui = planned("Go to the Library")
    walls = [((2, 0), near) for near in CLASSROOM.neighbours((2, 0))]
    for wall in walls:
        gui.toggle_wall(*wall)
    for _ in range(2):
        gui.step_button.click()
    gui.toggle_item((2, 2))
    assert gui.state == "stuck"
    gui.toggle_wall(*walls[0])
    assert (gui.state, gui.error, gui.planner.env.position) == ("planned", None, (0, 0))


def test_a_models_failure_stays_without_its_advice_and_costs_no_more_calls():
    gui = planned("Cheer up the dog", llm := ByPrompt(split=["blah"]))
    calls = llm.usage.calls
    gui.toggle_wall((0, 0), (0, 1))
    gui.toggle_item((2, 2), "piano_music")
    assert (gui.state, llm.usage.calls) == ("failed", calls)
    assert "no list of subtasks" in shown(gui)
    assert "Answer with" not in shown(gui) + str(gui.plan)


def test_after_a_new_wall_reset_plans_round_it():
    gui = HtnGUI(GridPlanner(CustomGrid(CLASSROOM)), "Go to the Library")
    gui.plan_button.click()
    gui.toggle_wall((1, 0), (2, 0))
    gui.reset_button.click()
    assert len(gui.execution.ahead) == 4


def test_a_domain_of_your_own():
    def pour(litres, more):
        return litres + more if litres + more <= 5 else None

    def by_the_jug(litres, wanted):
        if litres == wanted:
            yield []
        yield [("pour", 2), ("fill", wanted)]

    gui = HtnGUI(HtnPlanner(Domain([pour], {"fill": [by_the_jug]})), "fill(4)", state=0)
    gui.plan_button.click()
    gui.step_button.click()
    assert "The state: 2" in markup(gui) and "✓ pour(2)" in shown(gui)
    gui.step_button.click()
    assert "Done in 2 actions" in shown(gui)
    gui.reset_button.click()
    assert "The state: 0" in markup(gui) and gui.state == "planned"
