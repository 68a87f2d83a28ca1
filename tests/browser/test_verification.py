from browsing import open_gui, press, run_code
from playwright.sync_api import expect


def test_the_rules_box(jupyter, page):
    gui = open_gui(jupyter, page, "gui = gridlab.ColabGUI(planner)\ngui.speed.value = 12\ngui.show()")
    rules = gui.locator(".gridlab-rules li")
    gui.get_by_label("Instruction").fill("Go to the Exit")
    press(gui, "Rules")
    gui.get_by_label("Rules").fill("G !lava")
    press(gui, "Plan")
    expect(gui.get_by_role("alert")).to_contain_text("lava")
    gui.get_by_label("Rules").fill("G !red\nF library")
    press(gui, "Plan")
    expect(rules).to_have_text(["○ G !red: pending", "○ F library: pending"])
    press(gui, "Step")
    press(gui, "Step")
    expect(rules).to_have_text(["○ G !red: pending", "✓ F library: met"])
    press(gui, "Execute")
    expect(gui.locator(".gridlab-status")).to_have_text("Done in 22 steps")
    expect(rules).to_have_text(["✓ G !red: met", "✓ F library: met"])


def test_confirming_a_formula_and_playing_against_it(jupyter, page):
    code = """
from gridlab import ui, verify

draft = verify.draft_specification("Avoid red", verify.LtlLanguage(["red", "library"]))
confirmation = ui.Confirmation(draft)
confirmation.show()
ui.RuleGame(confirmation, lambda rule: verify.RouteVerifier(world, rule), verify.RouteVerifier.draw).show()
"""
    run_code(jupyter, page, code)
    panel, game = page.locator(".gridlab-gui").nth(0), page.locator(".gridlab-gui").nth(1)
    expect(panel).to_contain_text("At every step, you are not at red.")
    panel.get_by_label("Edit").fill("F red & G !red")
    press(panel, "Read back")
    expect(panel).to_contain_text("contradicts itself")
    press(panel, "Reject")
    expect(panel).to_contain_text("Rejected.")
    panel.get_by_label("Edit").fill("F library")
    press(panel, "Accept")
    expect(panel).to_contain_text("At some point, you are at library.")
    press(panel, "Accept")
    expect(panel).to_contain_text("Accepted.")

    game.get_by_label("Your plan").fill("down")
    game.get_by_role("button", name="Check").dblclick()
    expect(game).to_contain_text("F library is false")
    game.get_by_label("Your plan").fill("down\ndown")
    press(game, "Check")
    expect(game).to_contain_text("Verified in round 2.")
