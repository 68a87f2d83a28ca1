import re

from browsing import click_board, drag_on_board, open_gui, point_on_board, press
from playwright.sync_api import expect
from support import HOSTILE


def test_quickstart_plan_execute_pause_wall_and_finish(jupyter, page):
    gui = open_gui(jupyter, page)
    status, ticked = gui.locator(".gridlab-status"), gui.locator(".gridlab-done")
    gui.get_by_label("Instruction").fill("Visit the two flowers first, then the flower")
    press(gui, "Plan")
    expect(gui.locator(".gridlab-checklist li")).to_have_text(
        ["○ 1. two flowers at (3, 3)", "○ 2. flower at (0, 2)", "○ home at (0, 0)"]
    )
    expect(gui).to_contain_text("Understood as: Visit the two flowers, then the flower.")
    expect(gui).to_contain_text("Shortest tour: 16 steps")
    expect(gui).to_contain_text("rule-based baseline, not an LLM")

    press(gui, "Execute")
    expect(status).to_contain_text(re.compile(r"Walking: [1-9]"))
    press(gui, "Pause")
    expect(status).to_contain_text("Paused")
    paused = status.inner_text()
    page.wait_for_timeout(1200)
    assert status.inner_text() == paused

    click_board(page, gui, 1, 2.5)  # between (0, 2) and (1, 2), so the flower needs a detour
    expect(status).not_to_have_text(paused)
    press(gui, "Execute")
    expect(status).to_have_text("Done in 20 steps")
    expect(ticked).to_have_count(3)


def test_a_wall_in_mid_run_names_what_is_unreachable(jupyter, page):
    code = """
planner.env.set_world(world.with_wall((0, 2), (0, 3)))
gui = gridlab.ColabGUI(planner)
gui.speed.value = 1
gui.show()
"""
    gui = open_gui(jupyter, page, code)
    press(gui, "Plan")
    press(gui, "Execute")
    expect(gui.locator(".gridlab-status")).to_contain_text("Walking")
    click_board(page, gui, 1, 2.5)
    expect(gui.get_by_role("alert")).to_contain_text("flower at (0, 2)")
    click_board(page, gui, 1, 2.5)
    expect(gui.get_by_role("alert")).to_have_count(0)
    click_board(page, gui, 2.5, 2.5)
    expect(gui.locator("svg title", has_text="(2, 2): dog")).to_have_count(1)


def test_keyboard_alone(jupyter, page):
    gui = open_gui(jupyter, page, "gridlab.ColabGUI(planner).show()")
    gui.get_by_label("Instruction").focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Go to the Library")
    page.keyboard.press("Enter")
    expect(gui).to_contain_text("Shortest tour: 4 steps")
    for _ in range(6):  # Examples, Plan, Execute, Step, Reset, the board
        page.keyboard.press("Tab")
    expect(gui.locator(".gridlab-board")).to_be_focused()
    for key in ("ArrowDown", "Shift+ArrowDown", "ArrowUp", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(gui).to_contain_text("Shortest tour: 8 steps (4 before the edits)")
    expect(gui.locator("svg title", has_text="(0, 1): dog")).to_have_count(1)
    for key in ("ArrowRight", "r"):
        page.keyboard.press(key)
    expect(gui).to_contain_text("home at (0, 2)")

    gui.get_by_role("button", name="Execute").focus()
    for next_in_focus in ("Pause", "Execute", "Reset"):
        page.keyboard.press("Enter")
        expect(gui.get_by_role("button", name=next_in_focus, exact=True)).to_be_focused()


def test_plain_mode(jupyter, page):
    code = """
import sys
sys.modules["anywidget"] = None
gui = gridlab.ColabGUI(planner, plain=True)
gui.speed.value = 6
gui.show()
"""
    gui = open_gui(jupyter, page, code)
    expect(gui.get_by_role("button", name="Pause")).to_have_count(0)
    press(gui, "Plan")
    press(gui, "Execute")
    expect(gui.locator(".gridlab-status")).to_contain_text("Walking")
    expect(gui.locator(".gridlab-status")).to_have_text("Done in 18 steps")
    expect(gui.locator(".gridlab-done")).to_have_count(4)


def test_markup_stays_text_and_a_narrow_page_holds_the_gui(jupyter, page):
    alerts = []
    page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
    page.set_viewport_size({"width": 800, "height": 1400})
    code = f"""
planner.env.set_world(gridlab.World.load("campus").with_sign((0, 1), {HOSTILE!r}))
gridlab.ColabGUI(planner).show()
"""
    gui = open_gui(jupyter, page, code)
    gui.get_by_label("Instruction").fill(f"Go to {HOSTILE}")
    press(gui, "Plan")
    expect(gui.locator(".gridlab-checklist")).to_contain_text(HOSTILE)
    page.set_viewport_size({"width": 800, "height": 600})
    gui.get_by_label("Instruction").fill("Go to the moon")
    press(gui, "Plan")
    expect(gui.get_by_role("alert")).to_be_in_viewport()
    assert not alerts and gui.locator("img, script").count() == 0
    assert gui.evaluate(
        "gui => [gui, ...gui.children].every(part => part.scrollWidth <= gui.clientWidth + 1)"
    )


def test_dragging_in_the_wall_editor_blocks_cells_or_builds_one_straight_wall(jupyter, page):
    code = """
from gridlab.ui import wall_editor
wall_editor(lambda w: w.draw(title=f"{len(w.blocked)} blocks, {len(w.walls)} walls"), gridlab.World((4, 5)))
"""
    gui = open_gui(jupyter, page, code)

    drag_on_board(page, gui, (0.5, 1.5), (2.5, 1.5))
    expect(gui).to_contain_text("3 blocks, 0 walls")
    drag_on_board(page, gui, (0.5, 3.05), (3.5, 3.05))
    expect(gui).to_contain_text("3 blocks, 4 walls")
    page.mouse.move(*point_on_board(gui, 0.5, 4), steps=10)  # with the button up
    click_board(page, gui, 1.5, 1.5)
    expect(gui).to_contain_text("2 blocks, 4 walls")


def test_few_controls_at_first_then_a_near_miss_dragging_and_the_replay(jupyter, page):
    gui = open_gui(jupyter, page, "gui = gridlab.ColabGUI(planner)\ngui.speed.value = 20\ngui.show()")
    controls = gui.locator(":is(button, input, select, textarea):visible:not(.gridlab-fold)")
    expect(controls).to_have_count(4)  # Instruction, Examples, Plan, Execute
    gui.get_by_label("Instruction").fill("Visit the flower")
    press(gui, "Plan")
    click_board(page, gui, 1.3, 4.5)
    drag_on_board(page, gui, (0.5, 2.5), (2.5, 1.5))
    expect(gui).to_contain_text("1. flower at (2, 1)")
    expect(gui.locator("svg title", has_text="(1, 4)")).to_have_count(0)
    drag_on_board(page, gui, (0.5, 0.5), (0.5, 1.5))
    expect(gui).to_contain_text("home at (0, 1)")
    press(gui, "Execute")
    expect(gui.locator(".gridlab-status")).to_have_text("Done in 4 steps")
    replay = gui.locator(".gridlab-picture :is(.noUi-handle, .ui-slider-handle)")
    expect(replay).to_be_visible()
    replay.press("ArrowLeft")
    expect(gui.get_by_role("img", name="The agent is at (1, 1)")).to_be_visible()
    press(gui, "Undo")
    expect(gui).to_contain_text("home at (0, 0)")


def test_the_quickstarts_live_panel_is_in_the_first_screen(jupyter, page):
    page.set_viewport_size({"width": 1440, "height": 900})
    gui = open_gui(jupyter, page)
    if jupyter.kind == "lab":  # nbclassic can't fold the set-up cell
        page.evaluate("void jupyterapp.shell.currentWidget.content.scrollToItem(0)")
        expect(page.get_by_role("heading", name="Quickstart")).to_be_in_viewport()
        expect(gui.locator(".gridlab-board")).to_be_in_viewport(ratio=0.95)
    else:
        expect(gui.get_by_role("button", name="Plan", exact=True)).to_be_enabled()
