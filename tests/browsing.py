"""What the browser tests do on a page."""

import nbformat
from support import LESSONS

PLANNER = """
import gridlab
world = gridlab.World.load("classroom")
planner = gridlab.TaskPlanner(gridlab.CustomGrid(world))
"""


def run_code(jupyter, page, code=None):
    """The quickstart as it is shipped, or else a notebook of one cell."""
    notebook = nbformat.read(LESSONS[0], as_version=4)
    if code:
        notebook.cells = [nbformat.v4.new_code_cell(PLANNER + code)]
    jupyter.run_all(page, notebook)


def open_gui(jupyter, page, code=None):
    run_code(jupyter, page, code)
    gui = page.locator(".gridlab-gui")
    if not code and jupyter.kind == "lab":  # Run all leaves the page at its end
        page.get_by_text("Bring a language model").first.wait_for(state="attached")
        page.evaluate("void jupyterapp.shell.currentWidget.content.scrollToItem(2)")
    gui.locator(".gridlab-cells").wait_for()
    return gui


def press(gui, label):
    gui.get_by_role("button", name=label, exact=True).click()


def click_board(page, gui, row, col):
    page.mouse.click(*point_on_board(gui, row, col))


def point_on_board(gui, row, col):
    """Whole numbers are the lines between cells, so (0.5, 0.5) is the middle of the first cell."""
    board = gui.locator(".gridlab-board")  # each redraw replaces what is in it
    board.scroll_into_view_if_needed()
    find = """(board, [x, y]) => {
        const cells = board.querySelector(".gridlab-cells");
        const point = new DOMPoint(x, y).matrixTransform(cells.getScreenCTM());
        return [point.x, point.y];
    }"""
    return board.evaluate(find, [col * 100, row * 100])


def drag_on_board(page, gui, start, end):
    page.mouse.move(*point_on_board(gui, *start))
    page.mouse.down()
    page.mouse.move(*point_on_board(gui, *end), steps=30)
    page.mouse.up()
