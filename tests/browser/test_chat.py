from browsing import open_gui, press
from playwright.sync_api import expect
from support import HOSTILE

CODE = f"""
world = world.with_sign((2, 2), {HOSTILE!r})
gui = gridlab.ui.ChatGUI(gridlab.CustomGrid(world), gridlab.npc.load_npcs(world))
gui.speed.value = 10
gui.show()
"""


def test_a_conversation_and_take_me_there(jupyter, page):
    gui = open_gui(jupyter, page, CODE)
    status, go = gui.locator(".gridlab-status"), gui.get_by_role("button", name="Take me there")

    def say(text, expected):
        gui.get_by_label("Message").fill(text)
        gui.get_by_label("Message").press("Enter")
        expect(gui.locator(".gridlab-question").last).to_have_text(text)
        expect(gui.locator(".gridlab-answer").last).to_contain_text(expected)
        expect(gui.get_by_label("Message")).to_have_value("")

    press(gui, "Turn right")
    press(gui, "Forward")
    expect(status).to_have_text("At (1, 0), facing down")
    say("What can I see?", "Library")
    say(f"Where is {HOSTILE}", HOSTILE)
    assert gui.locator("img, script").count() == 0
    say("Where is the dog?", "Which one")
    expect(go).to_be_disabled()
    gui.get_by_text("1 tool call").last.click()
    say("the green one", "7 steps")
    expect(gui.get_by_text('find({"name": "the dog"})')).to_be_visible()
    go.click()
    expect(status).to_contain_text("Arrived after 7 steps. At (0, 4)")
