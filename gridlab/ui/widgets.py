"""Small tables and widgets, made only of what ipywidgets 7.7 (Colab's) and 8 both have."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

from IPython.display import display
from ipywidgets import (
    HTML,
    Button,
    Dropdown,
    HBox,
    IntSlider,
    Play,
    SelectionSlider,
    ToggleButton,
    VBox,
    Widget,
    jslink,
)

from gridlab.errors import GridlabError, InputError, InstructionError
from gridlab.jobs import Cancelled, Job
from gridlab.logs import redact
from gridlab.text import escape, table
from gridlab.ui.dark import dark_board_style
from gridlab.world import Cell, Picture, World
from gridlab.world.cells import as_cell


class Table:
    """Rows under a header. Every entry is shown as text, whatever it holds. ✓ and ✗ tint theirs."""

    def __init__(self, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
        self.header = [str(entry) for entry in header]
        self.rows = [[str(entry) for entry in row] for row in rows]

    def _repr_html_(self) -> str:
        return table([*map(escape, self.header)], ([*map(escape, row)] for row in self.rows))

    def __repr__(self) -> str:
        """In columns, for a terminal."""
        rows = [[" / ".join(entry.splitlines()) for entry in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


_INTERRUPT = "To stop, interrupt the kernel: Runtime > Interrupt execution on Colab, or Kernel > Interrupt."


def paragraph(text: str, kind: str = "hint") -> str:
    return f'<p class="gridlab-{kind}">{escape(text)}</p>'


def error_html(error: BaseException) -> str:
    if isinstance(error, Cancelled):
        text = "Cancelled."
    elif isinstance(error, KeyboardInterrupt):
        text = "Interrupted."
    elif isinstance(error, InstructionError) and error.suggestions:
        text = error.fault  # the panel offers the suggestions in place of advice
    elif isinstance(error, GridlabError):
        text = str(error)
    else:
        text = redact(f"{type(error).__name__}: {error}")
    return f'<p class="gridlab-error" role="alert"><b>⚠</b> {escape(text)}</p>'


def asking_html(job: Job) -> str:
    """While the kernel is busy, the style sheet counts the seconds."""
    if job.is_in_background:
        return paragraph(f"Asking {job.model}… {job.seconds:.0f} s", "status") + paragraph(job.news)
    clock = f'<span class="gridlab-clock" style="animation-delay:-{job.seconds:.0f}s"></span>'
    return f'<p class="gridlab-status">Asking {escape(job.model)}… {clock}</p>{paragraph(_INTERRUPT)}'


def folded(label: str, text: str) -> str:
    return f'<details><summary>{label}</summary><pre tabindex="0">{escape(text)}</pre></details>'


from_the_page = ContextVar("from_the_page", default=False)  # rather than from code
_KEYS = Path(__file__).with_name("keys.js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")


def labelled(label: str, width: str = "auto") -> dict[str, Any]:
    """The arguments for a control whose label takes only the room that it needs."""
    margin = "2px 14px 2px 2px"
    return {
        "description": label,
        "style": {"description_width": "initial"},
        "layout": {"width": width, "margin": margin},
    }


def button(label: str, tooltip: str, action: Callable[[], object], style: str = "") -> Button:
    made = Button(description=label, tooltip=tooltip, button_style=style)
    made.on_click(lambda _: action())
    made.on_msg(made._handle_button_msg, remove=True)  # it can't be told from code that calls click()
    on_message(made, lambda message: made.click() if message.get("event") == "click" else None)
    return made


def on_message(widget: Widget, receive: Callable[[dict[str, Any]], object]) -> None:
    def from_page(_: object, message: dict[str, Any], __: object) -> None:
        token = from_the_page.set(True)
        try:
            receive(message)
        finally:
            from_the_page.reset(token)

    widget.on_msg(from_page)


def set_class(widget: Widget, name: str, is_wanted: bool) -> None:
    if is_wanted:
        widget.add_class(name)
    else:
        widget.remove_class(name)


def styled(widget: Widget, kind: str) -> Widget:
    """Return the widget, with the class by which style.css and keys.js know it."""
    widget.add_class(f"gridlab-{kind}")
    return widget


def set_shown(widget: Widget, is_shown: bool) -> None:
    widget.layout.display = None if is_shown else "none"


class Fold:
    """Controls that stay hidden until their `button` is pressed. An Accordion wouldn't take the keyboard."""

    def __init__(self, label: str, *rows: Widget) -> None:
        self.button = styled(ToggleButton(description=label), "fold")
        self.body = styled(VBox(rows, layout={"display": "none"}), "unfolded")
        self.button.observe(lambda change: set_shown(self.body, change.new), "value")

    def open(self) -> None:
        self.button.value = True

    def open_on_change(self, *controls: Widget) -> None:
        """A setting that code has made shouldn't work unseen."""
        for control in controls:
            control.observe(lambda _: self.open(), "value")


def folds(*each: Fold) -> VBox:
    return VBox([row(*(fold.button for fold in each)), *(fold.body for fold in each)])


def row(*widgets: Widget) -> HBox:
    """Side by side, wrapping on a narrow page."""
    return HBox(widgets, layout={"flex_flow": "row wrap", "align_items": "flex-start"})


def beside_board(board: Widget, *panels: Widget) -> HBox:
    picture = VBox(
        [board], layout={"flex": "9 1 320px", "max_width": "max-content", "margin": "0 12px 4px 0"}
    )
    return row(picture, VBox(panels, layout={"flex": "1 1 200px", "min_width": "0"}))


def frame(*rows: Widget) -> VBox:
    style = f'<style onload="{escape(_KEYS)}">{_STYLE}{dark_board_style()}</style>'
    return styled(VBox([HTML(style, layout={"display": "none"}), *rows]), "gui")


WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def show(widget: Widget, still: Picture | Table) -> None:
    """Display a widget, with a picture or table that stands in where widgets don't run, as on GitHub."""
    view = {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}
    if isinstance(still, Picture):
        standing_in = {"image/svg+xml": still.svg}
    else:
        standing_in = {"text/html": still._repr_html_()}
    display({WIDGET_VIEW: view, **standing_in, "text/plain": repr(still)}, raw=True)


Value = TypeVar("Value")


def slider(
    draw: Callable[[Value], Picture], values: Iterable[Value], label: str, *, start: Value | None = None
) -> None:
    """Show `draw(value)` under a slider over `values`, set to `start` or else to the first."""
    choices = list(values)
    if not choices or (start is not None and start not in choices):
        raise InputError("A slider needs at least one value, and `start` must be among them.")
    control = SelectionSlider(
        options=[(str(value), number) for number, value in enumerate(choices)],
        value=0 if start is None else choices.index(start),
        description=label,
        style={"description_width": "initial"},
        layout={"width": "420px", "max_width": "95%"},
    )
    _show_under(control, draw, choices)


def picker(draw: Callable[[Value], Picture | Table], values: Iterable[Value], label: str) -> None:
    """Show `draw(value)`, a picture or a table, under a list from which the reader picks the value."""
    choices = list(values)
    if not choices:
        raise InputError("A picker needs at least one value.")
    control = Dropdown(
        options=[(str(value), number) for number, value in enumerate(choices)],
        description=label,
        style={"description_width": "initial"},
        layout={"width": "max-content", "max_width": "95%"},
    )
    _show_under(control, draw, choices)


def animation(frames: Sequence[Picture]) -> None:
    """Show the pictures one after another, under a Play button and a slider."""
    play = Play(max=len(frames) - 1, interval=300)
    position = IntSlider(
        max=len(frames) - 1, description="Step", layout={"width": "320px", "max_width": "65%"}
    )
    jslink((play, "value"), (position, "value"))
    view = HTML(frames[0].svg)
    position.observe(lambda _: setattr(view, "value", frames[position.value].svg), "value")
    show(VBox([HBox([play, position]), view]), frames[-1])


def _show_under(control: Widget, draw: Callable[[Value], Picture | Table], choices: list[Value]) -> None:
    def html_of(drawn: Picture | Table) -> str:
        return drawn.svg if isinstance(drawn, Picture) else drawn._repr_html_()

    still = draw(choices[control.value])
    view = HTML(html_of(still))

    def redraw(_: object) -> None:
        try:
            view.value = html_of(draw(choices[control.value]))
        except Exception as error:  # JupyterLab would show nothing at all
            view.value = error_html(error)

    control.observe(redraw, "value")
    show(VBox([control, view]), still)


def wall_editor(draw: Callable[[World], Picture], world: World) -> None:
    """Show `draw(world)`, a picture of one board, and draw it again whenever the reader changes a wall.

    Clicking or dragging toggles the walls on lines, and blocks or frees the cells that are empty.
    """
    from gridlab.ui.board import Board  # the other panels' plain mode must work where anywidget doesn't

    edited = world

    def change(to: World) -> None:
        nonlocal edited
        try:
            board.value, message.value, edited = draw(to).svg, "", to
        except Exception as error:  # JupyterLab would show nothing at all
            message.value = error_html(error)

    def toggle_wall(a: Cell, b: Cell) -> None:
        if tuple(sorted(map(as_cell, (a, b)))) not in edited.doors:
            change(edited.without_wall(a, b) if edited.has_wall(a, b) else edited.with_wall(a, b))

    def toggle_block(cell: Cell) -> None:
        if as_cell(cell) in edited.blocked:
            change(edited.without_blocked(cell))
        elif as_cell(cell) != edited.start and not edited.at(cell):
            change(edited.with_blocked(cell))

    def take(gesture: dict[str, Any]) -> None:
        if "edge" in gesture:
            toggle_wall(*gesture["edge"])
        elif "cell" in gesture:
            toggle_block(gesture["cell"])

    board, message, still = Board(lambda: None, take), HTML(), draw(world)
    board.value, board.draws = still.svg, True
    show(frame(board, row(button("Reset", "Back to the first walls", lambda: change(world))), message), still)
