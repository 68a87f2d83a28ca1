"""Working a panel as its page does."""

from ipywidgets import Button
from support import descendants


def buttons(gui):
    return {part.description: part for part in descendants(gui.widget) if isinstance(part, Button)}


def click_on_page(button):
    """Even if it is disabled, as the click may have been on its way."""
    button._handle_custom_msg({"event": "click"}, [])


def press(gui, label):
    buttons(gui)[label].click()


def tick(gui, frame=None):
    gui._board._handle_custom_msg({"tick": gui._board.frame if frame is None else frame}, [])
