"""Off the main path: a model that hangs, the keyboard alone, a narrow page, and Colab's themes."""

import re

import pytest
from browsing import open_gui, press, run_code
from playwright.sync_api import expect

HANGING = """
import time

class Hanging(gridlab.Llm):
    def complete(self, messages, tools):
        time.sleep(600 if self.usage.calls == 1 else 0)
        return '{"stops": [{"label": "call %d", "cells": [[2, 0]]}]}' % self.usage.calls

planner = gridlab.TaskPlanner(planner.env, Hanging())
"""
ALL_PANELS = """
from gridlab import ui, verify, htn, npc

gui = gridlab.ColabGUI(planner)
gui.rules.value, gui.show_values.value = "G !red", True
gui.plan_button.click()
gui.toggle_item(next(iter(world.blocked)))
tree = ui.HtnGUI(htn.GridPlanner(gridlab.CustomGrid(world)))
tree.plan_button.click()
tree.step_button.click()
chat = ui.ChatGUI(gridlab.CustomGrid(world), npc.load_npcs(world))
chat.message.value = "Where is the piano?"
chat.ask_button.click()
draft = verify.draft_specification("Avoid red", verify.LtlLanguage(["red"]))
referee = verify.RouteVerifier(world, "F dog")
game = ui.RepairGame(verify.RepairLoop(referee), referee.draw, "down")
game.check_button.click()
for panel in (gui, tree, chat, ui.Confirmation(draft), game):
    panel.show()
"""
# Colab's widget manager ties only these four of ipywidgets' variables to its theme. The rest stay light.
COLAB_THEME = """
.output_area, .output_area .output_subarea {{ background: {page}; color: {text}; }}
:root {{ --jp-widgets-color: {text}; --jp-ui-font-color1: {text}; --jp-layout-color2: {raised};
  --jp-widgets-input-background-color: {page}; }}
"""
THEMES = {
    "light": {"page": "#fff", "text": "#212121", "raised": "#eee"},
    "dark": {"page": "#383838", "text": "#d5d5d5", "raised": "#454545"},
}
# Each text's WCAG contrast with the translucent backgrounds behind it.
FAINT_TEXTS = """(gui) => {
    const rgba = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
    const over = ([r, g, b, a], below) => [r, g, b].map((part, k) => a * part + (1 - a) * below[k]);
    const behind = (at) => !at ? [255, 255, 255]
        : over(rgba(getComputedStyle(at).backgroundColor), behind(at.parentElement));
    const opacity = (at) => at ? getComputedStyle(at).opacity * opacity(at.parentElement) : 1;
    const light = (rgb) => rgb.map((part) => part / 255)
        .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, k) => sum + part * [0.2126, 0.7152, 0.0722][k], 0.05);
    const hasText = (at) => at.matches("input[type=text], input[type=number], textarea, select")
        || [...at.childNodes].some((node) => node.nodeType === 3 && /\\w/.test(node.data));
    const texts = [...gui.querySelectorAll(":not(svg *, style, option, :disabled)")]
        .filter((at) => hasText(at) && at.checkVisibility());
    return [texts.length, texts.flatMap((at) => {
        const [r, g, b, a] = rgba(getComputedStyle(at).color), back = behind(at);
        const pair = [light(over([r, g, b, a * opacity(at)], back)), light(back)];
        const ratio = Math.max(...pair) / Math.min(...pair);
        return ratio < 4.5 ? [`${ratio.toFixed(1)} ${at.outerHTML.slice(0, 80)}`] : [];
    })];
}"""


def test_a_hanging_model_is_timed_and_cancelled(jupyter, page):
    gui = open_gui(jupyter, page, HANGING + "gridlab.ColabGUI(planner).show()")
    plan = gui.get_by_role("button", name="Plan", exact=True)
    plan.dblclick()
    expect(gui.locator(".gridlab-status")).to_have_text(re.compile(r"Asking Hanging… [2-9] s"))
    press(gui, "Cancel")
    expect(gui.get_by_role("alert")).to_contain_text("Cancelled")
    plan.dblclick(delay=150)
    expect(gui.locator(".gridlab-status")).to_have_text("Ready: press Execute")
    press(gui, "Step")
    expect(gui.locator(".gridlab-status")).to_contain_text("Paused")
    expect(gui.locator(".gridlab-checklist")).to_contain_text("call 2")


def test_plain_mode_plans_on_enter_and_survives_an_interrupt(jupyter, page):
    run_code(jupyter, page, HANGING + "gridlab.ColabGUI(planner, plain=True).show()")
    gui = page.locator(".gridlab-gui")
    gui.get_by_label("Instruction").fill("Go")
    gui.get_by_label("Instruction").press("Enter")
    expect(gui).to_contain_text("interrupt the kernel")
    seconds = (
        "getComputedStyle(document.querySelector('.gridlab-clock')).getPropertyValue('--gridlab-seconds')"
    )
    page.wait_for_function(f"{seconds} >= 1")
    lab, classic = (
        "jupyterapp.commands.execute('notebook:interrupt-kernel')",
        "Jupyter.notebook.kernel.interrupt()",
    )
    page.evaluate(f"void {lab if jupyter.kind == 'lab' else classic}")
    expect(gui.get_by_role("alert")).to_contain_text("Interrupted")
    gui.get_by_label("Instruction").press("Enter")
    expect(gui.locator(".gridlab-status")).to_have_text("Ready: press Execute")


def test_dropdowns_and_the_slip_by_keyboard(jupyter, page):
    code = """
import ipywidgets
gui, label = gridlab.ColabGUI(planner), ipywidgets.Label()
gui.slip.observe(lambda _: setattr(label, "value", f"slip is {planner.env.slip}"), "value")
display(gui, label)
"""
    gui = open_gui(jupyter, page, code)
    instruction = gui.get_by_label("Instruction")
    instruction.fill("Go to the Library")
    press(gui, "Plan")
    instruction.fill("Go to the Exit")
    instruction.press("Tab")
    expect(gui).to_contain_text("This plan is for an earlier text")
    expect(gui.get_by_role("button", name="Execute")).to_be_disabled()

    for fold in ("World and items", "Slip and values"):
        gui.get_by_role("button", name=fold).press("Enter")
    worlds = gui.get_by_label("World", exact=True)
    for control in (worlds, gui.get_by_label("%")):
        expect(control).to_be_visible()  # the kernel opens a fold, and `press` doesn't wait for that
    worlds.press("ArrowDown")
    expect(instruction).not_to_have_value("Go to the Exit")
    worlds.press("ArrowUp")
    expect(instruction).to_have_value("Go to the Exit")
    gui.get_by_label("Examples").press("ArrowDown")
    expect(instruction).to_have_value("Visit the dog first, then the flowers")
    page.keyboard.press("ArrowDown")
    expect(instruction).to_have_value(re.compile("Visit the .* and the"))
    gui.get_by_label("Item", exact=True).press("ArrowDown")
    gui.locator(".gridlab-board").press("Enter")
    expect(gui.locator("svg title", has_text=re.compile(r"\(0, 0\): .*flower"))).to_have_count(1)

    gui.get_by_label("%").fill("30")
    gui.get_by_label("%").press("Enter")
    expect(page.get_by_text("slip is 0.3", exact=True)).to_be_visible()


def test_a_narrow_page_cuts_nothing_off(jupyter, page):
    page.set_viewport_size({"width": 800, "height": 1400})
    run_code(jupyter, page, ALL_PANELS + "gridlab.world.side_by_side(*[world.draw()] * 3)")
    picture = page.locator("img[alt*=grid]").last
    picture.wait_for()
    expect(page.locator(".gridlab-gui .gridlab-cells")).to_have_count(4)
    overflowing = """(area) => [...area.querySelectorAll(".gridlab-gui :not(svg *, option), img, svg")]
        .filter((at) => at.getBoundingClientRect().right > area.getBoundingClientRect().right + 1)
        .map((at) => at.outerHTML.slice(0, 80))"""
    assert page.locator(".jp-OutputArea, .output").first.evaluate(overflowing) == []


@pytest.mark.parametrize("theme", THEMES)
def test_each_panel_is_legible_in_a_theme(jupyter, page, theme):
    run_code(jupyter, page, ALL_PANELS)
    expect(page.locator(".gridlab-gui .gridlab-cells")).to_have_count(4)
    if jupyter.kind == "lab":
        name = f"JupyterLab {theme.title()}"
        page.evaluate(f"void jupyterapp.commands.execute('apputils:change-theme', {{theme: '{name}'}})")
        expect(page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
    else:
        page.add_style_tag(content=COLAB_THEME.format(**THEMES[theme]))
    paper = page.locator(".gridlab-board svg > rect").first
    expect(paper).to_have_css("fill", "rgb(28, 31, 38)" if theme == "dark" else "rgb(247, 245, 239)")
    for panel in page.locator(".gridlab-gui").all():
        count, faint = panel.evaluate(FAINT_TEXTS)
        assert count > 3
        assert faint == []


def test_a_film_plays_and_a_list_changes_its_table(jupyter, page):
    code = """
from gridlab.ui import Table, animation, picker

animation([world.draw(agent=(0, col % 2), title=f"Frame {col}") for col in range(3)])
picker(lambda word: Table(["word"], [[word.upper()]]), ["first", "second"], "Word")
"""
    run_code(jupyter, page, code)
    expect(page.get_by_role("img", name="Frame 0")).to_be_visible()
    page.locator(".widget-play button").first.click()
    expect(page.get_by_role("img", name="Frame 2")).to_be_visible()
    page.locator(".widget-dropdown select").select_option("second")
    expect(page.get_by_role("cell", name="SECOND", exact=True)).to_be_visible()
