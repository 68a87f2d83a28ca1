from browsing import click_board, open_gui, press
from playwright.sync_api import expect

CODE = """
gui = gridlab.ui.HtnGUI(gridlab.htn.GridPlanner(planner.env))
gui.show()
"""


def test_expand_execute_add_a_wall_and_see_the_replan(jupyter, page):
    gui = open_gui(jupyter, page, CODE)
    status, first_move = gui.locator(".gridlab-status"), gui.get_by_text("move(down)").first
    gui.get_by_label("Task").fill("Bring the flower to the Exit")
    press(gui, "Plan")
    expect(status).to_contain_text("Ready: 13 actions")
    expect(first_move).to_be_hidden()
    gui.locator("summary", has_text="go_to((0, 2))").click()
    expect(first_move).to_be_visible()

    press(gui, "Step")
    expect(first_move).to_have_text("✓ move(down)")
    click_board(page, gui, 1, 2.5)
    press(gui, "Execute")
    expect(gui.locator(".gridlab-replan").first).to_contain_text("is shut. Re-planned go_to((0, 2))")
    expect(gui.get_by_text("✗ move(up)")).to_be_visible()
    expect(status).to_have_text("Done in 15 actions")
    expect(gui.locator("svg title", has_text="(3, 4): flower")).to_have_count(1)
    expect(first_move).to_be_visible()


def test_a_suggestion_leads_to_a_delivery_in_the_tour_panel(jupyter, page):
    gui = open_gui(jupyter, page, "gridlab.ColabGUI(planner).show()")
    gui.get_by_label("Instruction").fill("lug the flwoer to the Exit")
    press(gui, "Plan")
    expect(gui.get_by_text("Did you mean:")).to_be_visible()
    press(gui, "Bring the flower to the Exit.")
    expect(gui.locator(".gridlab-status")).to_contain_text("Ready: 13 actions")
    expect(gui.get_by_text("pick(flower)")).to_be_visible()
    expect(gui.get_by_text("Did you mean:")).to_be_hidden()
